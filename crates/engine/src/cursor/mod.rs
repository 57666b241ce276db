//! A place in a transcript and the state folded up to it, so that the next read takes only what is
//! new.

mod cache;
mod tail;

use std::io;
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
pub use freeboard_agents::LONGEST_LINE;
use freeboard_agents::{Position, Reader, Stamp, Transcript};
use freeboard_core::event::{Detail, Entry, Event, Line};

use serde::{Deserialize, Serialize};

pub use self::cache::{Cached, CursorCache};
pub use self::tail::{Since, Tail};

/// How much is read between two looks at a deadline.
const STEP: u64 = 4 << 20;

/// State that is built from a transcript's events.
pub trait Fold {
    /// Whether it holds the live branch only. After a rewind it is then folded again without the
    /// abandoned lines.
    const EXACT: bool;

    /// The fold as it was before its first event, for a file that must be read again.
    fn afresh(&self) -> Self;

    /// Takes the session's next event.
    fn apply(&mut self, entry: &Entry);

    /// How much to decode of a line that has `remaining` bytes after it.
    fn detail(&self, _remaining: u64) -> Detail {
        Detail::Full
    }
}

/// A fold, and how far into a transcript it has read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cursor<F> {
    /// What it reads.
    pub transcript: Transcript,
    /// The state after the lines that it has read.
    pub fold: F,
    /// Lines that were no record or were too long: how many, and the first.
    pub skipped: Option<(u64, Line)>,
    reader: Reader,
    position: Position,
    /// The number of the last line that was read.
    line: Line,
    /// The transcript when it was last read to its end.
    seen: Option<Stamp>,
    /// Ranges of lines, both ends left out, that a rewind abandoned.
    abandoned: Vec<(Line, Line)>,
    /// A rewind, or a record that the reader forgot, made the fold wrong. The read goes on to its
    /// end, and starts again.
    needs_refold: bool,
}

impl<F: Fold> Cursor<F> {
    /// A cursor at the transcript's start.
    pub fn new(transcript: &Transcript, fold: F) -> Self {
        Self {
            transcript: transcript.clone(),
            fold,
            skipped: None,
            reader: Reader::new(transcript, F::EXACT),
            position: Position::default(),
            line: 0,
            seen: None,
            abandoned: Vec::new(),
            needs_refold: false,
        }
    }

    /// Reads a whole transcript.
    pub fn read(transcript: &Transcript, fold: F) -> Result<F> {
        let mut cursor = Self::new(transcript, fold);
        cursor.finish()?;
        Ok(cursor.fold)
    }

    /// Reads a whole transcript, and fails if it is some other kind of file.
    pub fn read_checked(transcript: &Transcript, fold: F) -> Result<Self> {
        let mut cursor = Self::new(transcript, fold);
        cursor.finish()?;
        cursor.ensure_transcript()?;
        Ok(cursor)
    }

    /// Reads on to the end.
    pub fn finish(&mut self) -> Result<()> {
        self.advance(u64::MAX)
            .map(drop)
            .with_context(|| self.unreadable())
    }

    /// Fails if most of what was read is no records.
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

    /// The ranges of lines, both ends left out, that rewinds have abandoned.
    pub fn abandoned(&self) -> &[(Line, Line)] {
        &self.abandoned
    }

    /// Whether a rewind has abandoned this line.
    pub fn is_abandoned(&self, line: Line) -> bool {
        is_between(&self.abandoned, line)
    }

    /// Whether the latest reply has no count of tokens in a form that the reader knows.
    pub fn lacks_count(&self) -> bool {
        self.reader.lacks_count()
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

    /// The transcript as it was when last read to its end; `None` while the cursor is behind.
    pub fn seen(&self) -> Option<Stamp> {
        self.seen
    }

    /// About how many bytes of the transcript it has not read.
    pub fn bytes_behind(&self) -> u64 {
        let storage = self.transcript.storage();
        let behind = storage.bytes_after(&self.transcript, self.position);
        behind.unwrap_or(0)
    }

    /// Reads about `budget` bytes at most. True once the end is reached.
    pub fn advance(&mut self, budget: u64) -> io::Result<bool> {
        let storage = self.transcript.storage();
        let stamp = storage.stamp(&self.transcript)?;
        if self.seen == Some(stamp) {
            return Ok(true);
        }
        let before = self.seen.take();
        if self.line > 0 && !storage.is_intact(&self.transcript, self.position, before, stamp)? {
            self.restart();
        }
        let has_ended = loop {
            let has_ended = self.take_lines(budget)?;
            if !has_ended || !self.needs_refold {
                break has_ended;
            }
            let abandoned = std::mem::take(&mut self.abandoned);
            self.restart();
            self.abandoned = abandoned;
        };
        if has_ended {
            let mut entries = Vec::new();
            self.reader.at_end(self.line, &mut entries);
            self.apply(&mut entries);
            self.seen = Some(stamp);
        }
        Ok(has_ended)
    }

    fn restart(&mut self) {
        *self = Self::new(&self.transcript, self.fold.afresh());
    }

    /// Folds about `budget` bytes of lines. True at the end.
    fn take_lines(&mut self, budget: u64) -> io::Result<bool> {
        let transcript = self.transcript.clone();
        let mut position = self.position;
        let mut entries = Vec::new();
        let mut sink = |bytes: &[u8], remaining| self.take_line(bytes, remaining, &mut entries);
        let outcome = transcript
            .storage()
            .read(&transcript, &mut position, budget, &mut sink);
        self.position = position;
        if outcome.is_err() {
            // The position may not match the lines that were folded.
            self.restart();
        }
        outcome
    }

    fn take_line(&mut self, bytes: &[u8], remaining: u64, entries: &mut Vec<Entry>) {
        self.line += 1;
        let detail = if self.needs_refold {
            Detail::Counts
        } else {
            self.fold.detail(remaining)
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
        self.apply(entries);
    }

    /// Takes the entries out of the list, and folds those of the live branch.
    fn apply(&mut self, entries: &mut Vec<Entry>) {
        for entry in entries.drain(..) {
            if let Event::Rewind { after, before } = entry.event
                && F::EXACT
                && !self.abandoned.contains(&(after, before))
            {
                self.abandoned.push((after, before));
                self.needs_refold = true;
            }
            // Where a session runs and what it is called are sent once, so they outlive the lines
            // they came on.
            let lasting = matches!(
                entry.event,
                Event::Place(_) | Event::Title { .. } | Event::Model(_)
            );
            let dead = self.is_abandoned(entry.line);
            if !self.needs_refold && (lasting || !dead) {
                self.fold.apply(&entry);
            }
        }
    }
}

/// Whether a line lies in one of these ranges, of which both ends are left out.
pub fn is_between(ranges: &[(Line, Line)], line: Line) -> bool {
    ranges
        .iter()
        .any(|(after, before)| (after + 1..*before).contains(&line))
}

#[cfg(test)]
mod tests;
