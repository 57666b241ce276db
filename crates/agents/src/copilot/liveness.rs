//! `<root>/open-sessions-state.json` lists the open sessions, and each has a file
//! `inuse.<pid>.lock` in its folder.

use std::fs;
use std::path::Path;

use freeboard_core::snapshot::State;
use jiff::Timestamp;

use super::discover;
use crate::json::Json;
use crate::settings::text_of;
use crate::transcript::Version;
use crate::{Presence, Registry, Running, Stamp, Transcript, process};

const OPEN_SESSIONS: &str = "open-sessions-state.json";
/// The oldest client measured to keep that list.
const KEPT_SINCE: Version = [1, 0, 102];
/// An open request for permission is among the last lines, within this many bytes.
const REQUEST_WITHIN: u64 = 64 << 10;

pub fn registry(root: &Path) -> Registry {
    let path = root.join(OPEN_SESSIONS);
    let text = text_of(&path).unwrap_or_default();
    let open = Json::parse(text.as_bytes());
    let mut registry = Registry {
        kept_since: KEPT_SINCE,
        ..Registry::default()
    };
    // A file that was caught in the middle of a write says nothing of who is missing from it.
    if open.exists() {
        registry.changed = Stamp::of(&path).map(Stamp::time);
    }
    for (id, entry) in open.entries() {
        if let Some(transcript) = discover::with_id(root, &id) {
            let presence = presence(&transcript, entry.get("working").is_true());
            registry.entries.insert(id, presence);
        }
    }
    registry
}

/// A client that is killed leaves both its entry and its lock behind.
fn presence(transcript: &Transcript, is_working: bool) -> Presence {
    let files = fs::read_dir(transcript.path.with_file_name(""))
        .into_iter()
        .flatten()
        .flatten();
    let holder = |file: fs::DirEntry| {
        let name = file.file_name();
        let pid = name
            .to_str()?
            .strip_prefix("inuse.")?
            .strip_suffix(".lock")?
            .parse()
            .ok()?;
        let locked = Stamp::of(&file.path())?.time().as_millisecond();
        let start = process::Start {
            stamp: None,
            session: locked.try_into().ok(),
        };
        process::is_alive(pid, &start).then_some(pid)
    };
    let Some(pid) = files.into_iter().find_map(holder) else {
        return Presence::Gone(Timestamp::MAX);
    };
    let state = if !is_working {
        State::Idle
    } else if awaits_permission(transcript) {
        State::Waiting
    } else {
        State::Busy
    };
    Presence::Running(Running {
        state: Some(state),
        pid: Some(pid),
        name: None,
    })
}

fn awaits_permission(transcript: &Transcript) -> bool {
    let tail = transcript
        .storage()
        .last_text(transcript, REQUEST_WITHIN)
        .unwrap_or_default();
    let mut latest = tail
        .rsplit(|byte| *byte == b'\n')
        .map(|line| Json::unchecked(line).get("type").raw());
    let decides = |kind: &&[u8]| {
        matches!(
            *kind,
            b"permission.requested" | b"permission.completed" | b"assistant.turn_start"
        )
    };
    latest.find(decides) == Some(b"permission.requested")
}
