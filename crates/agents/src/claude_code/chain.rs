//! Which records have been seen, and on which line, to know a repeat, a rewind and a preserved
//! message.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use freeboard_core::event::Line;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A bounded chain knows the latest records, between this many and twice as many, and every
/// boundary. A repeat of anything older is read as new, and ends on the same count as the original
/// did.
const RECENT: usize = 128;
/// An exact chain that is asked to forget keeps between this many lines and twice as many, and
/// every boundary.
const KEPT_LINES: Line = 1_024;

type Lines = HashMap<u64, Line, BuildHasherDefault<AlreadyHashed>>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    exact: bool,
    newer: Lines,
    older: Lines,
    boundaries: Lines,
    latest: Timestamp,
    /// Two lines at least `KEPT_LINES` apart, each with the latest time up to it.
    marks: [(Line, Timestamp); 2],
    /// No record that an exact chain has forgotten is later than this.
    forgot_until: Option<Timestamp>,
    /// It was asked about a record that it may have forgotten.
    pub in_doubt: bool,
}

impl Chain {
    pub fn new(exact: bool) -> Self {
        Self {
            exact,
            ..Self::default()
        }
    }

    pub fn line_of(&mut self, uuid: &[u8]) -> Option<Line> {
        let line = self.find(hash(uuid));
        self.in_doubt |= line.is_none() && !uuid.is_empty() && self.forgot_until.is_some();
        line
    }

    /// Whether none of the records that it remembers has this uuid. That settles it for one that
    /// would be recent.
    pub fn never_saw(&self, uuid: &[u8]) -> bool {
        self.find(hash(uuid)).is_none()
    }

    /// Whether a uuid that `line_of` does not know was really never seen.
    pub fn is_whole(&self) -> bool {
        self.older.is_empty()
    }

    /// False if the record was seen before. A repeat has its original's time.
    pub fn add(&mut self, uuid: &[u8], line: Line, at: Option<Timestamp>, boundary: bool) -> bool {
        let key = hash(uuid);
        if self.find(key).is_some() {
            return false;
        }
        if self.exact {
            self.in_doubt |= at.is_some() && at < self.forgot_until;
            self.latest = self.latest.max(at.unwrap_or_default());
            if line >= self.marks[1].0 + KEPT_LINES {
                self.marks = [self.marks[1], (line, self.latest)];
            }
        } else if self.newer.len() == RECENT {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        if boundary {
            &mut self.boundaries
        } else {
            &mut self.newer
        }
        .insert(key, line);
        true
    }

    pub fn forget_old(&mut self) {
        let (first, until) = self.marks[0];
        if first > 0 {
            self.newer.retain(|_, line| *line >= first);
            self.forgot_until = Some(until);
        }
    }

    fn find(&self, key: u64) -> Option<Line> {
        [&self.newer, &self.older, &self.boundaries]
            .iter()
            .find_map(|lines| lines.get(&key))
            .copied()
    }
}

/// A quick hash of a record's id, which is kept in place of the id. It folds eight bytes at a time
/// into one wide multiplication.
fn hash(uuid: &[u8]) -> u64 {
    /// Any two numbers with well-mixed bits will do. These are the digits of pi and the golden
    /// ratio.
    const SEED: u64 = 0x243f_6a88_85a3_08d3;
    const MULTIPLIER: u128 = 0x9e37_79b9_7f4a_7c15;
    let (words, rest) = uuid.as_chunks();
    let words = words
        .iter()
        .map(|word| u64::from_le_bytes(*word))
        .chain(rest.iter().map(|byte| u64::from(*byte)));
    words.fold(uuid.len() as u64, |hash, word| {
        let wide = u128::from(hash ^ word ^ SEED) * MULTIPLIER;
        wide as u64 ^ (wide >> 64) as u64
    })
}

#[derive(Default)]
struct AlreadyHashed(u64);

impl Hasher for AlreadyHashed {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = hash(bytes);
    }

    fn write_u64(&mut self, key: u64) {
        self.0 = key;
    }
}
