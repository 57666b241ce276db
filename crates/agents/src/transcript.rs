//! What every agent's discovery and liveness report.

use std::collections::HashMap;
use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use freeboard_core::snapshot::State;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::source::Files;
use crate::{Agent, Storage};

/// Which session is meant. Copies of its transcript in several places have the same key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SessionKey {
    /// The agent's id for the session.
    pub id: String,
    /// The agent that runs it.
    pub agent: Agent,
}

/// One copy of a session's records.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transcript {
    /// The agent that runs the session.
    pub agent: Agent,
    /// The agent's id for the session.
    pub id: String,
    /// Its name, from which [`Agent::transcript_at`] finds it again. It need not be a file's, so
    /// only its storage opens it.
    pub path: PathBuf,
    /// The folder in which the agent keeps its sessions, where the transcript lies in one.
    pub root: Option<PathBuf>,
}

/// The start of a fork, which happened in its parent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParentsPart {
    /// The parent's id.
    pub parent: String,
    /// All of it is from before this time, and all that is the fork's own is not.
    pub before: Timestamp,
}

impl Transcript {
    /// Which session it is of.
    pub fn key(&self) -> SessionKey {
        SessionKey {
            id: self.id.clone(),
            agent: self.agent,
        }
    }

    /// What holds its lines.
    pub fn storage(&self) -> &'static dyn Storage {
        if self.is_from_archive() {
            &Files
        } else {
            self.agent.storage()
        }
    }

    /// Changes whenever the session does. `None` where it does not exist or cannot be read.
    pub fn stamp(&self) -> Option<Stamp> {
        self.storage().stamp(self).ok()
    }

    /// Whether the client has begun to write it.
    pub fn exists(&self) -> bool {
        self.stamp().is_some()
    }

    /// Its records as lines of JSON text, numbered as a cursor's are.
    pub fn open(&self) -> io::Result<Box<dyn io::Read>> {
        self.storage().open(self)
    }

    /// Whether this is the copy in Freeboard's archive, and not the agent's own.
    pub fn is_from_archive(&self) -> bool {
        self.path
            .as_os_str()
            .as_encoded_bytes()
            .ends_with(crate::archived::ENDING.as_bytes())
    }

    /// A reader that is shown only some lines must also see those that hold one of these, to know
    /// who spoke.
    pub fn context_marks(&self) -> &'static [&'static str] {
        if self.is_from_archive() {
            crate::archived::CONTEXT_MARKS
        } else {
            self.agent.context_marks()
        }
    }

    /// What it begins with, if it is a fork.
    pub fn parents_part(&self) -> Option<ParentsPart> {
        if self.is_from_archive() {
            crate::archived::origin(self)?.parents_part
        } else {
            self.agent.parents_part(self)
        }
    }

    /// The tool calls and results on one line, uncut where the agent's own transcript is read.
    pub fn tool_texts(&self, line: &[u8]) -> Vec<crate::ToolText> {
        if self.is_from_archive() {
            crate::archived::tool_texts(line)
        } else {
            self.agent.tool_texts(line)
        }
    }
}

/// Enough of a file or a session to tell that it changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    /// In bytes. For a session that is no file, it is an estimate.
    pub size: u64,
    /// When it last changed.
    pub modified: SystemTime,
}

impl Stamp {
    /// The stamp of a file or folder. A session's comes from [`Transcript::stamp`].
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path)
            .ok()
            .map(|metadata| Self::from(&metadata))
    }

    /// When it last changed.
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

/// The transcripts under one root.
#[derive(Debug, Default)]
pub struct Listing {
    /// Each transcript, with its stamp.
    pub found: Vec<(Transcript, Stamp)>,
    /// Where a new or growing session would show.
    pub folders: Vec<PathBuf>,
    /// Files that hold many sessions, so that any change to one may be a new session. Each has its
    /// stamp from before it was read.
    pub indexes: Vec<(PathBuf, Option<Stamp>)>,
    /// The folders and files that could not be listed, each with its cause.
    pub failures: Vec<(PathBuf, io::Error)>,
}

impl Listing {
    /// The folders directly inside `folder`.
    pub(crate) fn subfolders(&mut self, folder: &Path) -> Vec<PathBuf> {
        let is_folder = |entry: &DirEntry| entry.file_type().is_ok_and(|kind| !kind.is_file());
        self.entries(folder)
            .filter(is_folder)
            .map(|entry| entry.path())
            .collect()
    }

    /// What a folder holds. It is noted as one to watch, or as a failure, unless it does not exist.
    fn entries(&mut self, folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => {
                self.folders.push(folder.into());
                Some(entries)
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => {
                self.failures.push((folder.into(), error));
                None
            }
        };
        entries.into_iter().flatten().flatten()
    }

    /// Lists the files that lie `depth` folders below `folder` and that `keep` takes for
    /// transcripts.
    pub(crate) fn walk(
        &mut self,
        folder: &Path,
        depth: usize,
        keep: &mut impl FnMut(Found) -> Option<(Transcript, Stamp)>,
    ) {
        for entry in self.entries(folder) {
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
                // Windows keeps a listing's sizes stale while a writer holds the file, and a
                // listing follows no link.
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

/// What a registry says of one session.
#[derive(Clone, Debug, PartialEq)]
pub enum Presence {
    /// A live process has it open.
    Running(Running),
    /// Gone, unless the conversation has moved on since this time.
    Gone(Timestamp),
    /// The registry does not tell.
    Unknown,
}

/// A session that a live process has open.
#[derive(Clone, Debug, PartialEq)]
pub struct Running {
    /// `None` where only the transcript can tell.
    pub state: Option<State>,
    /// That process, where it is known.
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

    /// What is known of the session with this id, which runs at `place`.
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

    /// The ids of the running sessions.
    pub fn running(&self) -> impl Iterator<Item = &str> {
        self.entries
            .keys()
            .map(String::as_str)
            .filter(|id| self.is_running(id))
    }

    /// Whether the session with this id is running.
    pub fn is_running(&self, id: &str) -> bool {
        matches!(self.entries.get(id), Some(Presence::Running(_)))
    }
}
