//! Where sessions lie: `<root>/session-state/<id>/events.jsonl`. A subagent's events are in its
//! parent's file.

use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::json::Json;
use crate::{Agent, Listing, Stamp, Transcript};

pub const SESSIONS: &str = "session-state";
const LOG: &str = "events.jsonl";
/// Each session has a folder, and the system allows only so many watches. An older session shows in
/// the registry when it is resumed.
const WATCHED_FOR: Duration = Duration::from_hours(48);

pub fn at(path: &Path) -> Option<Transcript> {
    if path.file_name()? != LOG {
        return None;
    }
    let folder = path.parent()?;
    let sessions = folder.parent().filter(|above| above.ends_with(SESSIONS));
    Some(Transcript {
        agent: Agent::Copilot,
        id: folder.file_name()?.to_str()?.into(),
        path: path.into(),
        root: sessions.and_then(Path::parent).map(PathBuf::from),
    })
}

/// The transcript of the session with this id. The id becomes a folder's name, so it may not leave
/// the root.
pub fn with_id(root: &Path, id: &str) -> Option<Transcript> {
    if id.contains(['/', '\\', ':', '.']) {
        return None;
    }
    at(&root.join(SESSIONS).join(id).join(LOG))
}

/// The id of the subagent whose transcript this is. Its path is its parent's.
pub fn subagent_of(transcript: &Transcript) -> Option<&str> {
    let is_parents = transcript.path.parent()?.ends_with(&transcript.id);
    (!is_parents).then_some(&transcript.id)
}

pub fn list(root: &Path) -> Listing {
    let mut listing = Listing::default();
    for folder in listing.subfolders(&root.join(SESSIONS)) {
        let path = folder.join(LOG);
        let stamp = match path.metadata() {
            Ok(file) if file.is_file() => {
                let stamp = Stamp::from(&file);
                listing.found.extend(at(&path).map(|found| (found, stamp)));
                Some(stamp)
            }
            Ok(_) => {
                listing
                    .failures
                    .push((path, io::Error::other("not a file")));
                None
            }
            // The folder is made at the client's start, and the log with the first prompt.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Stamp::of(&folder),
            Err(error) => {
                listing.failures.push((path, error));
                None
            }
        };
        if stamp.is_some_and(|stamp| stamp.modified.elapsed().unwrap_or_default() < WATCHED_FOR) {
            listing.folders.push(folder);
        }
    }
    listing
}

pub fn subagents(parent: &Transcript) -> Vec<(Transcript, String)> {
    let Ok(text) = parent.open() else {
        return Vec::new();
    };
    let started = |line: Vec<u8>| {
        let record = Json::unchecked(&line);
        if record.get("type").raw() != b"subagent.started" {
            return None;
        }
        let transcript = Transcript {
            id: record.get("agentId").some_text()?,
            ..parent.clone()
        };
        Some((
            transcript,
            record.get("data").get("agentDescription").string(),
        ))
    };
    let lines = BufReader::new(text).split(b'\n').map_while(Result::ok);
    lines.filter_map(started).collect()
}
