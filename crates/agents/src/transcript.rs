//! What every agent's discovery and liveness report.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Agent;
use freeboard_core::snapshot::State;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transcript {
    pub agent: Agent,
    pub id: String,
    pub path: PathBuf,
    /// The agent's config folder, where the transcript lies in one.
    pub root: Option<PathBuf>,
}

/// Enough of a file's metadata to tell that it changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    pub modified: SystemTime,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path)
            .ok()
            .map(|metadata| Self::from(&metadata))
    }

    pub fn time(self) -> Timestamp {
        self.modified.try_into().unwrap_or_default()
    }
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            modified: metadata.modified().unwrap_or(UNIX_EPOCH).max(UNIX_EPOCH),
        }
    }
}

/// The transcripts under one root. None was opened to make it.
#[derive(Debug, Default)]
pub struct Listing {
    pub found: Vec<(Transcript, Stamp)>,
    /// Where a new or growing session would show.
    pub folders: Vec<PathBuf>,
    pub failures: Vec<(PathBuf, io::Error)>,
}

impl Listing {
    /// Lists the files that lie `depth` folders below `folder` and that `keep` takes for transcripts.
    pub(crate) fn walk(
        &mut self,
        folder: &Path,
        depth: usize,
        keep: &mut impl FnMut(Found) -> Option<(Transcript, Stamp)>,
    ) {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return,
            Err(error) => return self.failures.push((folder.into(), error)),
        };
        self.folders.push(folder.into());
        for entry in entries.flatten() {
            let path = entry.path();
            if depth > 0 {
                if entry.file_type().is_ok_and(|kind| !kind.is_file()) {
                    self.walk(&path, depth - 1, keep);
                }
            } else if [".jsonl", ".jsonl.zst"].iter().any(|end| {
                entry
                    .file_name()
                    .as_encoded_bytes()
                    .ends_with(end.as_bytes())
            }) {
                // Windows keeps a listing's sizes stale while a writer holds the file, and a listing follows no link.
                let listed = entry
                    .metadata()
                    .ok()
                    .filter(|metadata| cfg!(unix) && metadata.is_file());
                match listed.map_or_else(|| fs::metadata(&path), Ok) {
                    Ok(metadata) if !metadata.is_file() => {
                        self.failures.push((path, io::Error::other("not a file")))
                    }
                    Ok(metadata) => self.found.extend(keep((path, Stamp::from(&metadata)))),
                    Err(error) => self.failures.push((path, error)),
                }
            }
        }
    }
}

pub(crate) type Found = (PathBuf, Stamp);

/// Which sessions an agent says are running under one root.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Registry {
    pub(crate) entries: HashMap<String, Presence>,
    /// When an entry last came or went; `None` where there is no registry.
    pub(crate) changed: Option<Timestamp>,
    /// The oldest client known to enter its sessions here.
    pub(crate) kept_since: Version,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Presence {
    Running(Running),
    /// Gone, unless the conversation has moved on since this time.
    Gone(Timestamp),
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Running {
    /// `None` where only the transcript can tell.
    pub state: Option<State>,
    pub pid: Option<u32>,
    /// What the client calls the session in its terminal's title.
    pub name: Option<String>,
}

/// A dotted version, which compares part by part.
pub(crate) type Version = [u32; 3];

pub(crate) fn version(text: &str) -> Option<Version> {
    let mut parts = text.split(['.', '-', '+']).map(|part| part.parse().ok());
    Some([parts.next()??, parts.next()??, parts.next()??])
}

impl Registry {
    /// What a hook knows without looking: its own session is running.
    pub fn only(id: &str, state: State) -> Self {
        let running = Presence::Running(Running {
            state: Some(state),
            pid: None,
            name: None,
        });
        Self {
            entries: [(id.into(), running)].into(),
            ..Self::default()
        }
    }

    pub fn presence(&self, id: &str, place: &freeboard_core::event::Place) -> Presence {
        let registers = place
            .version
            .as_deref()
            .and_then(version)
            .is_some_and(|client| client >= self.kept_since);
        match (self.entries.get(id), self.changed) {
            (Some(presence), _) => presence.clone(),
            (None, Some(changed)) if registers && !place.embedded => Presence::Gone(changed),
            _ => Presence::Unknown,
        }
    }

    pub fn running(&self) -> impl Iterator<Item = &str> {
        self.entries
            .keys()
            .map(String::as_str)
            .filter(|id| self.is_running(id))
    }

    pub fn is_running(&self, id: &str) -> bool {
        matches!(self.entries.get(id), Some(Presence::Running(_)))
    }
}
