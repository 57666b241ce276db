//! A place in a transcript and the state folded up to it, so that the next read takes only new bytes.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::{Agent, Reader, Stamp, Transcript, is_complete};
use freeboard_core::event::{Detail, Entry, Event, Line};
use freeboard_core::text::stable_hash;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Engine;
use crate::files::write_private;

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

/// A fold whose cursor commands keep on disk.
pub trait Cached: Fold + Default + Serialize + DeserializeOwned {
    const NAME: &'static str;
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
    /// A rewind was met, so the fold is void. The read goes on to find any others before it starts again.
    void: bool,
}

impl<F: Fold> Cursor<F> {
    pub fn new(transcript: &Transcript, fold: F) -> Self {
        let (skipped, offset, line, within_line, fingerprint, seen, abandoned, void) = Default::default();
        let (transcript, reader) = (transcript.clone(), Reader::new(transcript, F::EXACT));
        Self { transcript, fold, skipped, reader, offset, line, within_line, fingerprint, seen, abandoned, void }
    }

    /// Reads a whole transcript.
    pub fn read(transcript: &Transcript, fold: F) -> Result<F> {
        let mut cursor = Self::new(transcript, fold);
        cursor.finish()?;
        Ok(cursor.fold)
    }

    pub fn finish(&mut self) -> Result<()> {
        self.advance(u64::MAX).map(drop).with_context(|| self.unreadable())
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

    pub fn line(&self) -> Line {
        self.line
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
        let mut file = File::open(&self.transcript.path)?;
        let rewritten = self.seen.take().is_some_and(|seen| seen.size == stamp.size);
        if self.offset > 0 && (rewritten || stamp.size < self.offset || self.sample(&mut file)? != self.fingerprint) {
            *self = Self::new(&self.transcript, self.fold.afresh());
        }
        if self.line == 0 {
            self.inherit().inspect_err(|_| *self = Self::new(&self.transcript, self.fold.afresh()))?;
        }
        let mut ended = self.take(&mut file, stamp.size, budget)?;
        while ended && self.void {
            *self = Self {
                abandoned: std::mem::take(&mut self.abandoned),
                ..Self::new(&self.transcript, self.fold.afresh())
            };
            ended = self.take(&mut file, stamp.size, budget)?;
        }
        self.fingerprint = self.sample(&mut file)?;
        self.seen = ended.then_some(stamp);
        Ok(ended)
    }

    /// Reads what the session took over from earlier files. Its own lines are numbered on from theirs.
    fn inherit(&mut self) -> io::Result<()> {
        for (path, end) in Agent::inherited(&self.transcript) {
            self.take(&mut File::open(path)?, end, u64::MAX)?;
            (self.offset, self.within_line) = (0, false);
        }
        Ok(())
    }

    fn sample(&self, file: &mut File) -> io::Result<u64> {
        let length = FINGERPRINT.min(self.offset);
        let mut bytes = Vec::with_capacity(2 * length as usize);
        for start in [0, self.offset - length] {
            file.seek(SeekFrom::Start(start))?;
            file.take(length).read_to_end(&mut bytes)?;
        }
        Ok(stable_hash(&bytes))
    }

    fn take(&mut self, file: &mut File, size: u64, budget: u64) -> io::Result<bool> {
        file.seek(SeekFrom::Start(self.offset))?;
        let stop = self.offset.saturating_add(budget);
        let mut file = file.take(size - self.offset);
        let mut buffer = vec![0; CHUNK.min((size - self.offset) as usize + 1)];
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
        let detail = if self.void { Detail::Counts } else { self.fold.detail(size - self.offset) };
        let read = bytes.len() <= LONGEST_LINE && self.reader.read(self.line, bytes, detail, entries);
        if !read && !bytes.trim_ascii().is_empty() {
            self.skipped.get_or_insert((0, self.line)).0 += 1;
        }
        for entry in entries.drain(..) {
            if let Event::Rewind { after, before } = entry.event
                && F::EXACT
                && !self.abandoned.contains(&(after, before))
            {
                self.abandoned.push((after, before));
                self.void = true;
            }
            // Where a session runs and what it is called are sent once, so they outlive the lines they came on.
            let lasting = matches!(entry.event, Event::Place(_) | Event::Title { .. } | Event::Model(_));
            let dead = self.abandoned.iter().any(|(after, before)| (after + 1..*before).contains(&entry.line));
            if !self.void && (lasting || !dead) {
                self.fold.apply(&entry);
            }
        }
    }
}

impl Engine {
    pub(crate) fn cache_path<F: Cached>(&self, transcript: &Transcript) -> PathBuf {
        let key = format!("{} {} {}", env!("CARGO_PKG_VERSION"), Reader::VERSION, transcript.path.display());
        self.context.data.join("cache").join(format!("{}-{:016x}.json", F::NAME, stable_hash(key.as_bytes())))
    }

    /// The cursor where a command last left it, or a new one.
    pub(crate) fn cached<F: Cached>(&self, transcript: &Transcript) -> Cursor<F> {
        let bytes = fs::read(self.cache_path::<F>(transcript)).unwrap_or_default();
        let cursor = serde_json::from_slice::<Cursor<F>>(&bytes).ok().filter(|cursor| cursor.transcript == *transcript);
        cursor.unwrap_or_else(|| Cursor::new(transcript, F::default()))
    }

    /// A cache that cannot be written only makes the next read slower.
    pub(crate) fn keep<F: Cached>(&self, cursor: &Cursor<F>) {
        if let Ok(bytes) = serde_json::to_vec(cursor) {
            write_private(&self.cache_path::<F>(&cursor.transcript), &bytes).ok();
        }
    }

    /// The cached cursor, brought up to date and kept.
    pub(crate) fn fold<F: Cached>(&self, transcript: &Transcript) -> Result<Cursor<F>> {
        let mut cursor = self.cached(transcript);
        let before = cursor.seen;
        cursor.advance_until(self.deadline).with_context(|| cursor.unreadable())?;
        if cursor.seen.is_none() || cursor.seen != before {
            self.keep(&cursor);
        }
        ensure!(
            cursor.seen.is_some(),
            "{} is too long to read in time; the next hook reads on",
            transcript.path.display()
        );
        Ok(cursor)
    }
}

#[cfg(test)]
mod tests;
