//! The best hits so far, which all of a search's threads share.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_memory::{Counts, Excerpt, Origin};
use jiff::Timestamp;

use crate::cores;

/// A passage that tools print this often is a banner or a log line, and reading every copy would
/// take most of a search.
const MOST_REPEATS: usize = 300;

/// A score with the time that breaks a tie.
type Rank = (u32, Option<Timestamp>);

/// An excerpt with the session that it is from.
pub struct Found {
    pub excerpt: Excerpt,
    pub transcript: Transcript,
    /// The key of the session's repository. The same words are one hit in each repository.
    pub repository: String,
    /// The terms in the whole text that the excerpt is from.
    pub counts: Counts,
}

/// The best excerpts so far, best first.
pub struct Best {
    /// It holds one more than is asked for, which tells whether there are more.
    room: usize,
    found: Mutex<Vec<Found>>,
    repeats: Mutex<Repeats>,
    /// One of the texts that were found had every term.
    complete: AtomicBool,
}

/// The tools' outputs that repeated a passage which was found already.
#[derive(Clone, Copy, Default)]
struct Repeats {
    count: usize,
    best: Rank,
}

impl Best {
    /// A list for `most` hits.
    pub fn new(most: usize) -> Self {
        Self {
            room: most + 1,
            found: Mutex::default(),
            repeats: Mutex::default(),
            complete: AtomicBool::default(),
        }
    }

    fn found(&self) -> MutexGuard<'_, Vec<Found>> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn repeats(&self) -> MutexGuard<'_, Repeats> {
        self.repeats.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether a text with this score, written no later than `at`, could be among the best.
    pub fn has_room(&self, score: u32, at: Option<Timestamp>) -> bool {
        self.found()
            .get(self.room - 1)
            .is_none_or(|last| (score, at) >= (last.excerpt.score, last.excerpt.at))
    }

    /// The same for a text of this origin. After many repeats, only a better or later output is
    /// still looked at.
    pub fn wants(&self, origin: Origin, score: u32, at: Option<Timestamp>) -> bool {
        if !self.has_room(score + origin.points(), at) {
            return false;
        }
        let repeats = *self.repeats();
        origin != Origin::Tool || repeats.count <= MOST_REPEATS || (score, at) > repeats.best
    }

    /// Of several equal passages, as in a fork or a repeated command, the best stands for all.
    pub fn add(&self, new: Found) {
        let mut found = self.found();
        let excerpt = &new.excerpt;
        if excerpt.origin == Origin::Tool
            && found.iter().any(|known| known.excerpt.text == excerpt.text)
        {
            let mut repeats = self.repeats();
            repeats.count += 1;
            repeats.best = repeats.best.max((excerpt.score, excerpt.at));
        }
        found.push(new);
        found.sort_by_cached_key(
            |Found {
                 excerpt,
                 transcript,
                 ..
             }| {
                (
                    Reverse((excerpt.score, excerpt.at, excerpt.line)),
                    transcript.id.clone(),
                )
            },
        );
        let mut seen = HashSet::new();
        found.retain(|found| seen.insert((found.excerpt.text.clone(), found.repository.clone())));
        found.truncate(self.room);
    }

    /// Whether there are more hits than it was asked for, or may be.
    pub fn has_more(&self) -> bool {
        self.found().len() == self.room || self.repeats().count > MOST_REPEATS
    }

    /// Whether a text with every term was found.
    pub fn is_complete(&self) -> bool {
        self.complete.load(Ordering::Relaxed)
    }

    /// Notes that one was.
    pub fn note_complete(&self) {
        self.complete.store(true, Ordering::Relaxed);
    }

    /// The hits, best first.
    pub fn take(self) -> Vec<Found> {
        self.found().drain(..).take(self.room - 1).collect()
    }
}

/// Has `work` give one value for each of a session's finds, on all cores. The values come in the
/// order of `found`.
pub fn by_session<T: Send>(
    found: &[Found],
    work: impl Fn(&Transcript, &[&Found]) -> Vec<T> + Sync,
) -> Result<Vec<T>> {
    let mut groups: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, found) in found.iter().enumerate() {
        groups.entry(&found.transcript.id).or_default().push(index);
    }
    let groups: Vec<_> = groups.into_values().collect();
    let of_group = |indices: &Vec<usize>| {
        let own: Vec<_> = indices.iter().map(|index| &found[*index]).collect();
        indices
            .iter()
            .copied()
            .zip(work(&own[0].transcript, &own))
            .collect::<Vec<_>>()
    };
    let mut values: Vec<_> = cores::map(&groups, of_group)?
        .into_iter()
        .flatten()
        .collect();
    values.sort_by_key(|(index, _)| *index);
    Ok(values.into_iter().map(|(_, value)| value).collect())
}
