//! What an earlier release stored opens whole. A fixture is never edited: a new format gets a new one.

use std::fs;

use serde_json::json;

use crate::sandbox::{Sandbox, checkout, context_of};

#[test]
fn format_1_opens_whole() {
    let sandbox = Sandbox::new();
    let fixture = checkout().join("tests/fixtures/format-1");
    for name in ["config.toml", "freeboard.db", "sessions/s1/notes.json"] {
        sandbox.write(sandbox.own.join(name), fs::read(fixture.join(name)).unwrap());
    }
    // With no transcript, these come from the store alone.
    let metrics = sandbox.run(&["stats", "--json"]).exits(0).json()["metrics"].clone();
    assert_eq!([&metrics["compaction.detected"], &metrics["compaction.validation.passed"]], [1, 1]);

    let sketch = sandbox.sketch("s1");
    sandbox.write(sketch.path(&sandbox.root), fs::read(fixture.join("s1.jsonl")).unwrap());
    let session = sandbox.session("s1");
    assert_eq!([&session["trigger"], &session["warning_at"]], [250_000, 175_000]);
    let audit = sandbox.run(&["audit", "s1", "--json"]).exits(0).json()["compactions"][0].clone();
    let dismissed = audit["items"].as_array().unwrap().iter().find(|item| item["dismissed"] == "changed").unwrap();
    assert_eq!(dismissed["text"], "Never touch the payments table.");
    let brief = context_of(&sandbox.hook(&sketch, "SessionStart", json!({"source": "compact"})));
    assert!(brief.contains("Coupons expire at midnight UTC."), "{brief}");
}
