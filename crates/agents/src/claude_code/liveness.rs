//! The session registry, `<root>/sessions/<pid>.json`. The `*.key` files beside the entries are
//! never opened.

use std::fs;
use std::path::Path;

use freeboard_core::snapshot::State;
use jiff::Timestamp;

use crate::json::Json;
use crate::transcript::{Version, version};
use crate::{Presence, Registry, Running, Stamp, process};

/// The registry's folder in a root.
pub const SESSIONS: &str = "sessions";
/// The oldest client measured to keep a registry. An entry from an older one shows that it does
/// too.
const KEPT_SINCE: Version = [2, 1, 358];

pub fn registry(folder: &Path) -> Registry {
    let mut registry = Registry {
        changed: Stamp::of(folder).map(Stamp::time),
        kept_since: KEPT_SINCE,
        ..Registry::default()
    };
    let paths = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    for path in paths.filter(|path| {
        path.extension()
            .is_some_and(|extension| extension == "json")
    }) {
        let bytes = fs::read(&path).unwrap_or_default();
        let entry = Json::parse(&bytes);
        let Some(id) = entry.get("sessionId").some_text() else {
            // Caught in the middle of a write: it could be any session's entry, so none is known to
            // be missing.
            registry.changed = None;
            continue;
        };
        registry.kept_since = registry
            .kept_since
            .min(version(&entry.get("version").text()).unwrap_or(KEPT_SINCE));
        for former in entry.get("formerNames").items() {
            let until = former
                .get("until")
                .number()
                .and_then(|ms| Timestamp::from_millisecond(ms as i64).ok());
            if let (Some(former), Some(until)) = (former.get("sessionId").some_text(), until)
                && former != id
            {
                // `until` is when the name went, which may be well before the session did.
                registry
                    .entries
                    .entry(former)
                    .or_insert(Presence::Gone(until.max(registry.changed.unwrap_or(until))));
            }
        }
        if !registry.is_running(&id) {
            registry.entries.insert(id, presence(entry));
        }
    }
    registry
}

fn presence(entry: Json) -> Presence {
    let foreign = entry
        .get("pidDomain")
        .some_text()
        .is_some_and(|domain| !process::is_local(&domain));
    if foreign {
        return Presence::Unknown;
    }
    let Some(pid) = entry
        .get("pid")
        .number()
        .and_then(|pid| u32::try_from(pid).ok())
    else {
        return Presence::Unknown;
    };
    let start = process::Start {
        stamp: entry.get("procStart").scalar(),
        session: entry.get("startedAt").number(),
    };
    if !process::is_alive(pid, &start) {
        return Presence::Gone(Timestamp::MAX);
    }
    let state = match entry.get("status").raw() {
        b"busy" => Some(State::Busy),
        b"idle" => Some(State::Idle),
        b"waiting" => Some(State::Waiting),
        _ => None,
    };
    Presence::Running(Running {
        state,
        pid: Some(pid),
        name: entry.get("name").some_text(),
    })
}
