//! A place in a transcript and the state folded up to it, so that the next read takes only new bytes.

mod cache;

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::{Reader, Stamp, Transcript, is_complete, is_compressed, read_from};
use freeboard_core::event::{Detail, Entry, Event, Line};
use freeboard_core::text::stable_hash;
use serde::{Deserialize, Serialize};

pub use self::cache::{Cached, CursorCache};

/// The longest line that is read. A pasted image makes one of a few megabytes.
pub const LONGEST_LINE: usize = 32 << 20;
/// How much is read between two looks at a deadline.
const STEP: u64 = 4 << 20;
const CHUNK: usize = 128 << 10;
/// How much of a file's start, and of what was read last, must be unchanged for it to be the same file.
const FINGERPRINT: u64 = 2_048;

/// State that is built from a transcript's events.
pub trait Fold {
    /// Whether it holds the live branch only. After a rewind it is then folded again without the abandoned lines.
    const EXACT: bool;

    /// The fold as it was before its first event, for a file that must be read again.
    fn afresh(&self) -> Self;

    fn apply(&mut self, entry: &Entry);

    /// How much to decode of a line that has `remaining` bytes after it.
    fn detail(&self, _remaining: u64) -> Detail {
        Detail::Full
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cursor<F> {
    pub transcript: Transcript,
    pub fold: F,
    /// Lines that were no record or were too long: how many, and the first.
    pub skipped: Option<(u64, Line)>,
    reader: Reader,
    offset: u64,
    line: Line,
    /// The line at `offset` was already taken or given up on; only its end is awaited.
    within_line: bool,
    fingerprint: u64,
    /// The file when it was last read to its end.
    seen: Option<Stamp>,
    /// Ranges of lines, both ends left out, that a rewind abandoned.
    abandoned: Vec<(Line, Line)>,
    /// A rewind, or a record that the reader forgot, made the fold wrong. The read goes on to its end, and starts again.
    needs_refold: bool,
}

impl<F: Fold> Cursor<F> {
    pub fn new(transcript: &Transcript, fold: F) -> Self {
        let (skipped, offset, line, within_line, fingerprint, seen, abandoned, needs_refold) =
            Default::default();
        let (transcript, reader) = (transcript.clone(), Reader::new(transcript, F::EXACT));
        Self {
            transcript,
            fold,
            skipped,
            reader,
            offset,
            line,
            within_line,
            fingerprint,
            seen,
            abandoned,
            needs_refold,
        }
    }

    /// Reads a whole transcript.
    pub fn read(transcript: &Transcript, fold: F) -> Result<F> {
        let mut cursor = Self::new(transcript, fold);
        cursor.finish()?;
        Ok(cursor.fold)
    }

    pub fn finish(&mut self) -> Result<()> {
        self.advance(u64::MAX)
            .map(drop)
            .with_context(|| self.unreadable())
    }

    pub fn ensure_transcript(&self) -> Result<()> {
        let foreign = self
            .skipped
            .is_some_and(|(count, first)| first == 1 && count * 2 > self.line);
        ensure!(
            !foreign,
            "{} is not a transcript: its lines are not JSON records",
            self.transcript.path.display()
        );
        Ok(())
    }

    pub fn abandoned(&self) -> &[(Line, Line)] {
        &self.abandoned
    }

    fn unreadable(&self) -> String {
        format!("cannot read {}", self.transcript.path.display())
    }

    /// True if the end is reached before the deadline.
    pub fn advance_until(&mut self, deadline: Option<Instant>) -> io::Result<bool> {
        while !self.advance(STEP)? {
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The file as it was when last read to its end; `None` while the cursor is behind.
    pub fn seen(&self) -> Option<Stamp> {
        self.seen
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Reads about `budget` bytes at most. True once the end is reached.
    pub fn advance(&mut self, budget: u64) -> io::Result<bool> {
        let stamp = Stamp::from(&fs::metadata(&self.transcript.path)?);
        if self.seen == Some(stamp) {
            return Ok(true);
        }
        let path = self.transcript.path.clone();
        // A compressed file is decoded from its start at every call, so each call reads as much as all before it.
        let (size, budget) = if is_compressed(&path) {
            (u64::MAX, budget.max(self.offset))
        } else {
            (stamp.size, budget)
        };
        let rewritten = self.seen.take().is_some_and(|seen| seen.size == stamp.size);
        if self.offset > 0
            && (rewritten || size < self.offset || self.sample()? != self.fingerprint)
        {
            *self = Self::new(&self.transcript, self.fold.afresh());
        }
        let ended = loop {
            if self.line == 0 {
                self.inherit()
                    .inspect_err(|_| *self = Self::new(&self.transcript, self.fold.afresh()))?;
            }
            let ended = self.take(&path, size, budget)?;
            if !ended || !self.needs_refold {
                break ended;
            }
            *self = Self {
                abandoned: std::mem::take(&mut self.abandoned),
                ..Self::new(&self.transcript, self.fold.afresh())
            };
        };
        self.fingerprint = self.sample()?;
        self.seen = ended.then_some(stamp);
        Ok(ended)
    }

    /// Reads what the session took over from earlier files. Its own lines are numbered on from theirs.
    fn inherit(&mut self) -> io::Result<()> {
        for (path, end) in self.transcript.agent.inherited(&self.transcript) {
            self.take(&path, end, u64::MAX)?;
            (self.offset, self.within_line) = (0, false);
        }
        Ok(())
    }

    /// A hash that changes if the part of the file that has been read is replaced.
    fn sample(&self) -> io::Result<u64> {
        let mut file = File::open(&self.transcript.path)?;
        if is_compressed(&self.transcript.path) {
            return Ok(file.metadata()?.len());
        }
        let length = FINGERPRINT.min(self.offset);
        let mut bytes = Vec::with_capacity(2 * length as usize);
        for start in [0, self.offset - length] {
            file.seek(SeekFrom::Start(start))?;
            (&file).take(length).read_to_end(&mut bytes)?;
        }
        Ok(stable_hash(&bytes))
    }

    /// Folds the lines from `offset` up to `size`, and stops early after about `budget` bytes. True at the end.
    fn take(&mut self, path: &Path, size: u64, budget: u64) -> io::Result<bool> {
        let stop = self.offset.saturating_add(budget);
        let mut file = read_from(path, self.offset)?.take(size - self.offset);
        let mut buffer = vec![0; (size - self.offset).min(CHUNK as u64) as usize + 1];
        let (mut held, mut entries) = (0, Vec::new());
        loop {
            if held == buffer.len() {
                buffer.resize(held + CHUNK * 8, 0);
            }
            let room = buffer.len().min(held + CHUNK);
            let filled = held + file.read(&mut buffer[held..room])?;
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', &buffer[held..filled]).map(|at| held + at) {
                self.take_line(&buffer[start..end], size, &mut entries);
                (self.offset, self.within_line, start) = (self.offset + 1, false, end + 1);
            }
            let (rest, ended) = (&buffer[start..filled], filled == held);
            // A half-written line waits for its end, but a whole record needs no newline.
            if self.within_line || rest.len() > LONGEST_LINE || (ended && is_complete(rest)) {
                self.take_line(rest, size, &mut entries);
                (self.within_line, start) = (true, filled);
            }
            if ended || (self.offset >= stop && self.offset < size) {
                return Ok(ended);
            }
            if start > 0 {
                buffer.copy_within(start..filled, 0);
            }
            held = filled - start;
        }
    }

    fn take_line(&mut self, bytes: &[u8], size: u64, entries: &mut Vec<Entry>) {
        self.offset += bytes.len() as u64;
        if self.within_line {
            return;
        }
        self.line += 1;
        let detail = if self.needs_refold {
            Detail::Counts
        } else {
            self.fold.detail(size - self.offset)
        };
        let read =
            bytes.len() <= LONGEST_LINE && self.reader.read(self.line, bytes, detail, entries);
        if !read && !bytes.trim_ascii().is_empty() {
            self.skipped.get_or_insert((0, self.line)).0 += 1;
        }
        if F::EXACT && self.reader.needs_what_it_forgot() {
            self.needs_refold = true;
            entries.clear();
        }
        for entry in entries.drain(..) {
            if let Event::Rewind { after, before } = entry.event
                && F::EXACT
                && !self.abandoned.contains(&(after, before))
            {
                self.abandoned.push((after, before));
                self.needs_refold = true;
            }
            // Where a session runs and what it is called are sent once, so they outlive the lines they came on.
            let lasting = matches!(
                entry.event,
                Event::Place(_) | Event::Title { .. } | Event::Model(_)
            );
            let dead = self
                .abandoned
                .iter()
                .any(|(after, before)| (after + 1..*before).contains(&entry.line));
            if !self.needs_refold && (lasting || !dead) {
                self.fold.apply(&entry);
            }
        }
    }
}

#[cfg(test)]
mod tests;
