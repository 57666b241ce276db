//! Quick looks at a bounded part of a transcript, for hooks that cannot afford to fold it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use anyhow::{Context as _, Result};
use freeboard_agents::Reader;
use freeboard_core::event::{Detail, Event, Tokens};
use freeboard_memory::{MARKER, is_restoration, part_numbers};

use super::HookRun;
use crate::state::delivery::{Parts, bit};

/// A compaction's records, with the files that come back after it, fit in this many times over.
const SINCE_BYTES: u64 = 2 << 20;
const LAST_BYTES: u64 = 64 << 10;

impl HookRun<'_> {
    fn bytes(&self, from: impl FnOnce(u64) -> u64, most: u64) -> Result<Vec<u8>> {
        let read = || -> std::io::Result<_> {
            let mut file = File::open(&self.transcript.path)?;
            let size = file.metadata()?.len();
            let from = file.seek(SeekFrom::Start(from(size).min(size)))?;
            let mut bytes = Vec::with_capacity(most.min(size - from) as usize);
            file.take(most).read_to_end(&mut bytes).map(|_| bytes)
        };
        match read() {
            // The first prompt's hook comes before the file does.
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Vec::new()),
            outcome => {
                outcome.with_context(|| format!("cannot read {}", self.transcript.path.display()))
            }
        }
    }

    /// The events of each line, read by itself.
    fn events<'a>(
        &'a self,
        lines: impl Iterator<Item = &'a [u8]>,
        detail: Detail,
    ) -> impl Iterator<Item = Event> {
        lines.flat_map(move |line| {
            let mut entries = Vec::new();
            Reader::new(&self.transcript, false).read(1, line, detail, &mut entries);
            entries.into_iter().map(|entry| entry.event)
        })
    }

    pub(super) fn compacted_since(&self, offset: u64) -> Result<bool> {
        let bytes = self.bytes(|_| offset, SINCE_BYTES)?;
        Ok(self
            .events(lines(&bytes), Detail::Counts)
            .any(|event| matches!(event, Event::Compacted(_))))
    }

    /// Whether a compaction, or a new session's first turn, is written after `offset`. Its start's texts then are too.
    pub(super) fn moved_on_since(&self, offset: u64) -> Result<bool> {
        let bytes = self.bytes(|_| offset, SINCE_BYTES)?;
        let mut events = self.events(lines(&bytes), Detail::Counts);
        Ok(bytes.len() as u64 == SINCE_BYTES
            || events.any(|event| {
                matches!(event, Event::Compacted(_)) || (offset == 0 && event == Event::Pause)
            }))
    }

    /// The parts of a record that the transcript shows after `offset`. Past what is read, all are taken to be there.
    pub(super) fn arrived_since(&self, offset: u64) -> Result<Parts> {
        let bytes = self.bytes(|_| offset, SINCE_BYTES)?;
        let marked =
            lines(&bytes).filter(|line| memchr::memmem::find(line, MARKER.as_bytes()).is_some());
        let parts = |event| match event {
            Event::Injected(text) if is_restoration(&text) => part_numbers(&text)
                .map(bit)
                .reduce(|a, b| a | b)
                .unwrap_or(Parts::MAX),
            _ => 0,
        };
        let arrived = self
            .events(marked, Detail::Full)
            .map(parts)
            .fold(0, |all, parts| all | parts);
        Ok(if arrived == 0 && bytes.len() as u64 == SINCE_BYTES {
            Parts::MAX
        } else {
            arrived
        })
    }

    pub(super) fn last_bytes(&self) -> Result<Vec<u8>> {
        self.bytes(|size| size.saturating_sub(LAST_BYTES), LAST_BYTES)
    }

    /// The count at the last reply, if that is near the end.
    pub(super) fn last_tokens(&self) -> Result<Option<Tokens>> {
        let bytes = self.last_bytes()?;
        let tokens = |event| {
            if let Event::Reply(reply) = event {
                Some(reply.tokens)
            } else {
                None
            }
        };
        Ok(self
            .events(lines(&bytes).rev(), Detail::Counts)
            .find_map(tokens))
    }
}

fn lines(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.split(|byte| *byte == b'\n')
}
