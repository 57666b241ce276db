//! Quick looks at a bounded part of a transcript, for hooks that cannot afford to fold it.

use std::io;

use anyhow::{Context as _, Result};
use freeboard_agents::{Position, Reader, Transcript};
use freeboard_core::event::{Detail, Ending, Entry, Event, Tokens};
use freeboard_memory::MARKER;

/// A compaction's records, with the files that come back after it, fit in this many bytes many
/// times over.
const SINCE_BYTES: u64 = 2 << 20;
/// How many bytes of the end are read for the last reply.
const LAST_BYTES: u64 = 64 << 10;

/// The end of a transcript, which may not exist yet.
#[derive(Clone, Copy)]
pub struct Tail<'a>(pub &'a Transcript);

/// What a transcript shows after some position.
#[derive(Default)]
pub struct Since {
    /// A compaction has been written.
    pub compacted: bool,
    /// One has ended with no summary.
    pub compaction_failed: bool,
    /// A turn has ended.
    pub paused: bool,
    /// The texts of Freeboard's that reached the agent.
    pub injected: Vec<String>,
    /// There is more than was read.
    pub is_partial: bool,
}

impl Tail<'_> {
    /// How far the transcript has been written.
    pub fn position(self) -> Position {
        self.0.storage().end(self.0).unwrap_or_default()
    }

    /// Whether nothing has been written yet.
    pub fn is_empty(self) -> bool {
        self.0.stamp().is_none_or(|stamp| stamp.size == 0)
    }

    /// What has been written since it stood at `position`.
    pub fn since(self, position: Position) -> Result<Since> {
        let bytes = self.or_nothing(self.0.storage().text_after(self.0, position, SINCE_BYTES))?;
        let mut since = Since {
            is_partial: bytes.len() as u64 == SINCE_BYTES,
            ..Since::default()
        };
        let marker = memchr::memmem::Finder::new(MARKER.trim_end());
        for line in lines(&bytes) {
            let detail = if marker.find(line).is_some() {
                Detail::Full
            } else {
                Detail::Counts
            };
            for event in self.events(line, detail) {
                match event {
                    Event::Compacted(_) => since.compacted = true,
                    Event::CompactionFailed => since.compaction_failed = true,
                    Event::Pause => since.paused = true,
                    Event::Injected(text) => since.injected.push(text),
                    _ => {}
                }
            }
        }
        Ok(since)
    }

    /// Whether it ends with a request that has had no answer. `None` where the client logs no
    /// requests.
    pub fn awaits_answer(self) -> Result<Option<bool>> {
        Ok(self.0.agent.awaits_answer(&self.last_bytes()?))
    }

    /// Whether the user has switched plan mode on or off since the last turn.
    pub fn switched_planning(self) -> Result<Option<bool>> {
        Ok(self.0.agent.switched_planning(&self.last_bytes()?))
    }

    /// The count at the last reply, if that is near the end.
    pub fn last_tokens(self) -> Result<Option<Tokens>> {
        let bytes = self.last_bytes()?;
        let mut events = lines(&bytes)
            .rev()
            .flat_map(|line| self.events(line, Detail::Counts));
        Ok(events.find_map(|event| match event {
            Event::Reply(reply) => Some(reply.tokens),
            _ => None,
        }))
    }

    /// Whether the call with this id has failed, where its outcome is near the end.
    pub fn shows_failure(self, call: &str) -> Result<bool> {
        let bytes = self.last_bytes()?;
        let id = memchr::memmem::Finder::new(call);
        let mut reader = Reader::new(self.0, false);
        let mut entries = Vec::new();
        for line in lines(&bytes).filter(|line| id.find(line).is_some()) {
            reader.read(1, line, Detail::Full, &mut entries);
        }
        let is_failure = |entry: &Entry| match &entry.event {
            Event::Outcome(outcome) => outcome.ending == Ending::Failed,
            _ => false,
        };
        Ok(entries.iter().any(is_failure))
    }

    fn last_bytes(self) -> Result<Vec<u8>> {
        self.or_nothing(self.0.storage().last_text(self.0, LAST_BYTES))
    }

    fn or_nothing(self, text: io::Result<Vec<u8>>) -> Result<Vec<u8>> {
        match text {
            // The first prompt's hook comes before the file does.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            outcome => outcome.with_context(|| format!("cannot read {}", self.0.path.display())),
        }
    }

    /// The events of one line, read by itself.
    fn events(self, line: &[u8], detail: Detail) -> impl Iterator<Item = Event> + use<> {
        let mut entries = Vec::new();
        let mut reader = Reader::new(self.0, false);
        reader.read(1, line, detail, &mut entries);
        reader.at_end(1, &mut entries);
        entries.into_iter().map(|entry| entry.event)
    }
}

fn lines(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.split(|byte| *byte == b'\n')
}
