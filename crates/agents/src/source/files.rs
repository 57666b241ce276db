//! The storage of sessions that are files with a record on each line, plain or compressed.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use freeboard_core::text::stable_hash;

use super::compressed::{is_compressed, read_from};
use super::{LONGEST_LINE, LineSink, Position, Storage};
use crate::json::is_complete;
use crate::{Stamp, Transcript};

/// How many bytes are read at once, and by how many the buffer grows for a long line.
const CHUNK: usize = 128 << 10;
const GROWTH: usize = 8 * CHUNK;
/// How much of a file's start, and of what was read last, must be unchanged for it to be the same
/// file.
const FINGERPRINT: u64 = 2_048;

/// A position's `offset` counts bytes. Its `taken` is 1 where the line at that offset was already
/// taken or given up on, and only its end is awaited.
pub(crate) struct Files;

impl Storage for Files {
    fn stamp(&self, transcript: &Transcript) -> io::Result<Stamp> {
        Ok(Stamp::from(&fs::metadata(&transcript.path)?))
    }

    fn is_intact(
        &self,
        transcript: &Transcript,
        position: Position,
        before: Option<Stamp>,
        now: Stamp,
    ) -> io::Result<bool> {
        let path = &transcript.path;
        let is_rewritten = before.is_some_and(|before| before.size == now.size);
        let has_shrunk = !is_compressed(path) && now.size < position.offset;
        if is_rewritten || has_shrunk {
            return Ok(false);
        }
        Ok(fingerprint(path, position.offset)? == position.fingerprint)
    }

    fn read(
        &self,
        transcript: &Transcript,
        position: &mut Position,
        mut budget: u64,
        sink: LineSink,
    ) -> io::Result<bool> {
        let path = &transcript.path;
        let mut size = self.stamp(transcript)?.size;
        if is_compressed(path) {
            size = u64::MAX;
            // It is decoded from its start at every call, so each call reads as much as all before
            // it.
            budget = budget.max(position.offset);
        }
        if position.offset == 0 {
            for (earlier, end) in transcript.agent.inherited(transcript) {
                split(&earlier, end, &mut Position::default(), u64::MAX, sink)?;
            }
        }
        let has_ended = split(path, size, position, budget, sink)?;
        position.fingerprint = fingerprint(path, position.offset)?;
        Ok(has_ended)
    }

    fn open(&self, transcript: &Transcript) -> io::Result<Box<dyn Read>> {
        let mut bytes = read_from(&transcript.path, 0)?;
        for (path, end) in transcript.agent.inherited(transcript).into_iter().rev() {
            bytes = Box::new(read_from(&path, 0)?.take(end).chain(bytes));
        }
        Ok(bytes)
    }

    fn end(&self, transcript: &Transcript) -> io::Result<Position> {
        Ok(Position {
            offset: self.stamp(transcript)?.size,
            ..Position::default()
        })
    }

    fn text_after(
        &self,
        transcript: &Transcript,
        position: Position,
        most: u64,
    ) -> io::Result<Vec<u8>> {
        bytes_at(&transcript.path, position.offset, most)
    }

    fn last_text(&self, transcript: &Transcript, most: u64) -> io::Result<Vec<u8>> {
        let size = self.stamp(transcript)?.size;
        bytes_at(&transcript.path, size.saturating_sub(most), most)
    }

    fn bytes_after(&self, transcript: &Transcript, position: Position) -> io::Result<u64> {
        Ok(self.stamp(transcript)?.size.saturating_sub(position.offset))
    }
}

fn bytes_at(path: &Path, offset: u64, most: u64) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let there = file.metadata()?.len().saturating_sub(offset);
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = Vec::with_capacity(most.min(there) as usize);
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A hash that changes if the first `read` bytes of the file are replaced.
fn fingerprint(path: &Path, read: u64) -> io::Result<u64> {
    let mut file = File::open(path)?;
    if is_compressed(path) {
        return Ok(file.metadata()?.len());
    }
    let length = FINGERPRINT.min(read);
    let mut bytes = Vec::with_capacity(2 * length as usize);
    for start in [0, read - length] {
        file.seek(SeekFrom::Start(start))?;
        (&file).take(length).read_to_end(&mut bytes)?;
    }
    Ok(stable_hash(&bytes))
}

/// Gives the lines from `position` up to byte `size`, and stops early after about `budget` bytes.
/// True at the end.
fn split(
    path: &Path,
    size: u64,
    position: &mut Position,
    budget: u64,
    sink: LineSink,
) -> io::Result<bool> {
    let stop = position.offset.saturating_add(budget);
    let unread = size.saturating_sub(position.offset);
    let mut file = read_from(path, position.offset)?.take(unread);
    let mut buffer = vec![0; unread.min(CHUNK as u64) as usize + 1];
    // How many bytes at the buffer's start belong to a line whose end has not come.
    let mut held = 0;
    loop {
        if held == buffer.len() {
            buffer.resize(held + GROWTH, 0);
        }
        let room = buffer.len().min(held + CHUNK);
        let filled = held + file.read(&mut buffer[held..room])?;
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &buffer[held..filled]).map(|at| held + at) {
            take(&buffer[start..end], size, position, sink);
            position.offset += 1;
            position.taken = 0;
            start = end + 1;
        }
        let rest = &buffer[start..filled];
        let has_ended = filled == held;
        // A half-written line waits for its end, but a whole record needs no newline.
        if position.taken > 0 || rest.len() > LONGEST_LINE || (has_ended && is_complete(rest)) {
            take(rest, size, position, sink);
            position.taken = 1;
            start = filled;
        }
        if has_ended || (position.offset >= stop && position.offset < size) {
            return Ok(has_ended);
        }
        if start > 0 {
            buffer.copy_within(start..filled, 0);
        }
        held = filled - start;
    }
}

/// Moves past these bytes, and gives them as a line unless they are the rest of one that was
/// already taken.
fn take(bytes: &[u8], size: u64, position: &mut Position, sink: LineSink) {
    position.offset += bytes.len() as u64;
    if position.taken == 0 {
        sink(bytes, size - position.offset);
    }
}
