//! Transcripts that the real client wrote.

use std::fs;
use std::path::Path;

use freeboard_agents::Agent;
use freeboard_memory::{Assessment, Kind, UserEdits};
use serde_json::{Value, json};

use crate::session::*;

#[test]
fn the_recorded_losses_and_open_tasks_are_found() {
    for name in ["tasks-lost", "todos-kept"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../../tests/recordings/claude-code")
            .join(name);
        let expected: Value =
            serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
        let (transcript, _) = Agent::ClaudeCode
            .list(&folder.join("config"))
            .found
            .remove(0);
        let history = fold(&entries(&fs::read_to_string(transcript.path).unwrap()));
        let audit = history.audits(&UserEdits::default(), TEXTS).remove(0);
        let mut lost = lost(&audit);
        lost.sort_unstable_by_key(|text| text.to_lowercase().replace(' ', ""));
        assert_eq!(json!(lost), expected["sessions"][0]["lost"]);
        let now = Assessment::of_ledger(&history.ledger, &UserEdits::default()).items;
        let open: Vec<_> = now
            .iter()
            .filter(|found| found.item.kind == Kind::Todo)
            .map(|task| &task.item.text)
            .collect();
        assert_eq!(json!(open), expected["sessions"][0]["open_tasks"]);
        assert!(
            lost.iter()
                .all(|text| audit.brief.contains(text) && audit.restoration.contains(text)),
            "{}",
            audit.brief
        );
    }
}
