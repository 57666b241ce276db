//! Where an agent keeps its sessions, and how one is read.
//!
//! Whatever holds a session, it is read as numbered lines of JSON text, which the agent's
//! [`Reader`] turns into events.

pub(crate) mod compressed;
mod files;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub(crate) use self::files::Files;
use crate::{Listing, ParentsPart, Reader, Registry, Sample, Stamp, ToolText, Transcript};

/// The longest line that is read. A pasted image makes one of a few megabytes.
pub const LONGEST_LINE: usize = 32 << 20;

/// Finds an agent's sessions, and says what their lines mean.
pub trait Source {
    /// Whether `root` looks like the folder in which this agent keeps its sessions.
    fn owns_root(&self, root: &Path) -> bool;

    /// Further roots that exist inside `app_data`, a folder in which desktop apps keep their data.
    fn app_roots(&self, _app_data: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The transcript at `path`, if that is named like one of this agent's.
    fn transcript(&self, path: &Path) -> Option<Transcript>;

    /// The transcripts under a root.
    fn list(&self, root: &Path) -> Listing;

    /// What holds the lines of its sessions.
    fn storage(&self) -> &'static dyn Storage {
        &Files
    }

    /// An `exact` reader remembers every record, so it knows a repeat or a rewind however far back
    /// that points. The other kind stays a few kilobytes.
    fn reader(&self, transcript: &Transcript, exact: bool) -> Reader;

    /// The tool calls and results on one line, uncut. It needs none of the lines before.
    fn tool_texts(&self, line: &[u8]) -> Vec<ToolText>;

    /// A reader that is shown only some lines must also see those that hold one of these, to know
    /// who spoke. A search takes each for a regular expression too, so none has a character that is
    /// special there.
    fn context_marks(&self) -> &'static [&'static str];

    /// The folder whose changes mean that a session started, ended or changed state, where there is
    /// one.
    fn registry_folder(&self, _root: &Path) -> Option<PathBuf> {
        None
    }

    /// Which sessions the client says are running.
    fn registry(&self, _root: &Path) -> Registry {
        Registry::default()
    }

    /// Whether the last lines of a transcript end in a request that has had no answer. `None` where
    /// the client logs no requests.
    fn awaits_answer(&self, _tail: &[u8]) -> Option<bool> {
        None
    }

    /// Whether the last lines of a transcript show that the user switched plan mode on or off after
    /// the last turn.
    fn switched_planning(&self, _tail: &[u8]) -> Option<bool> {
        None
    }

    /// The earlier files that a session goes on from, oldest first, each with the number of its
    /// bytes that count. The storage reads them before the session's own.
    fn inherited(&self, _transcript: &Transcript) -> Vec<(PathBuf, u64)> {
        Vec::new()
    }

    /// The id of the session that this one is a fork of.
    fn forked_from(&self, _transcript: &Transcript) -> Option<String> {
        None
    }

    /// When the session was made, where that is known. For a fork, that is when it was forked.
    fn created(&self, transcript: &Transcript) -> Option<Timestamp> {
        let created = transcript.path.metadata().ok()?.created().ok()?;
        created.try_into().ok()
    }

    /// What a fork begins with. `None` for a session that is no fork.
    fn parents_part(&self, transcript: &Transcript) -> Option<ParentsPart> {
        Some(ParentsPart {
            parent: self.forked_from(transcript)?,
            before: self.created(transcript)?,
        })
    }

    /// The transcript of the subagent with this id, from the one that its hook named. `None` for an
    /// id that is no file's.
    fn subagent_transcript(&self, named: &Transcript, _id: &str) -> Option<Transcript> {
        Some(named.clone())
    }

    /// The transcripts of a session's subagents that `list` leaves out, each with what it was
    /// started for.
    fn subagents(&self, _transcript: &Transcript) -> Vec<(Transcript, String)> {
        Vec::new()
    }

    /// Writes an invented session under a scratch root, and gives its transcript's path. Claude
    /// Code has a builder of its own.
    fn write_sample(&self, _root: &Path, _sample: &Sample) -> anyhow::Result<PathBuf> {
        anyhow::bail!("this agent writes no samples")
    }

    /// Whether the user has archived the session in its client.
    fn is_archived(&self, _transcript: &Transcript) -> bool {
        false
    }

    /// For how many days the user or their organisation has told the client to keep its sessions.
    /// `None` where nobody has.
    fn retention_days(&self, _root: &Path, _system_root: &Path) -> Option<u64> {
        None
    }
}

/// A place between two lines of a session. Only the [`Storage`] that gave it knows what it holds.
/// The default is the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// How much lies before it: the bytes of a file, or the messages in a database.
    pub(crate) offset: u64,
    /// How many lines have been taken of what comes next.
    pub(crate) taken: u32,
    /// A hash that changes if what lies before it is replaced.
    pub(crate) fingerprint: u64,
}

/// Takes a line, and about how many bytes of the session come after it.
pub type LineSink<'a> = &'a mut dyn FnMut(&[u8], u64);

/// Gives the lines of sessions. A session that does not exist is an error of the kind `NotFound`.
pub trait Storage {
    /// Changes whenever the session does, and costs far less than reading it.
    fn stamp(&self, transcript: &Transcript) -> io::Result<Stamp>;

    /// Whether the lines before `position` are still those that were read. `before` is the stamp of
    /// the last whole read.
    fn is_intact(
        &self,
        transcript: &Transcript,
        position: Position,
        before: Option<Stamp>,
        now: Stamp,
    ) -> io::Result<bool>;

    /// Gives the lines from `position` on, moves it past them, and stops after about `budget`
    /// bytes. True at the end.
    fn read(
        &self,
        transcript: &Transcript,
        position: &mut Position,
        budget: u64,
        sink: LineSink,
    ) -> io::Result<bool>;

    /// All the lines as one text, numbered as `read` gives them.
    fn open(&self, transcript: &Transcript) -> io::Result<Box<dyn Read>>;

    /// Where what the client writes from now on will begin. It serves `text_after`, and no other
    /// method.
    fn end(&self, transcript: &Transcript) -> io::Result<Position>;

    /// The lines after `position` as one text, cut at `most` bytes.
    fn text_after(
        &self,
        transcript: &Transcript,
        position: Position,
        most: u64,
    ) -> io::Result<Vec<u8>>;

    /// The last lines as one text of about `most` bytes. The first of them may lack its start.
    fn last_text(&self, transcript: &Transcript, most: u64) -> io::Result<Vec<u8>>;

    /// About how many bytes come after `position`.
    fn bytes_after(&self, transcript: &Transcript, position: Position) -> io::Result<u64>;
}
