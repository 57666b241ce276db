//! Scores the best hits again, by the turn and the session around each. A question and its answer
//! then count together.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_core::event::Line;
use freeboard_memory::{Counts, Frequencies, Origin, Query};

use super::best::{Found, by_session};
use crate::conversation::lines::{self, LineReader};

/// Summaries, calls and outputs mention many things in passing, so short of the phrase they get
/// only this share of their further points.
const UNSPOKEN_PERCENT: u32 = 80;

/// What was said in one session, as counts of a query's terms.
#[derive(Default)]
struct Turns {
    /// In order.
    turns: Vec<Turn>,
    messages: Frequencies,
}

/// The user's message and the agent's last words before the next one, each with its line.
#[derive(Default)]
struct Turn {
    prompt: (Line, Counts),
    last_words: (Line, Counts),
}

/// A hit with its second score.
struct Scored {
    found: Found,
    /// The line with which its turn ended. Two hits with the same one lead to the same answer.
    ending: Line,
    is_literal: bool,
}

impl Turns {
    /// A session that cannot be read gives what was read of it.
    fn of(transcript: &Transcript, query: &Query) -> Self {
        let mut session = Self {
            turns: vec![Turn::default()],
            ..Self::default()
        };
        let mut reader = LineReader::new(transcript);
        let read = |line, bytes: &[u8]| {
            if !reader.is_only_tool_output(bytes) {
                for passage in reader.speech(line, bytes) {
                    session.add(passage.origin, passage.line, query.count(&passage.text));
                }
            }
            ControlFlow::Continue(())
        };
        lines::each(transcript, read).ok();
        session
    }

    fn add(&mut self, origin: Origin, line: Line, counts: Counts) {
        match (origin, self.turns.last_mut()) {
            (Origin::User, _) => self.turns.push(Turn {
                prompt: (line, counts),
                ..Turn::default()
            }),
            (Origin::Agent, Some(turn)) => turn.last_words = (line, counts),
            _ => return,
        }
        self.messages.add(counts);
    }

    /// The further points of a hit, and the line with which its turn ended.
    fn around(&self, found: &Found, query: &Query) -> (u32, Line) {
        let line = found.excerpt.line;
        let mut counts = found.counts;
        let mut ending = line;
        // A summary stands for many turns, and belongs to none.
        if found.excerpt.origin != Origin::Summary
            && let Some(turn) = self.turns.iter().rfind(|turn| turn.prompt.0 <= line)
        {
            for (other_line, other) in [turn.prompt, turn.last_words] {
                if other_line != line {
                    counts = counts + other;
                }
            }
            ending = line.max(turn.last_words.0);
        }
        let points = query.score_around(counts, &self.messages);
        let origin = found.excerpt.origin;
        match origin {
            _ if query.is_phrase(found.excerpt.score - origin.points()) => (points, ending),
            Origin::User | Origin::Agent => (points, ending),
            Origin::Summary | Origin::Command | Origin::Tool => {
                (points * UNSPOKEN_PERCENT / 100, ending)
            }
        }
    }
}

/// The best `most` by the second score, best first. Where there are more, those that lead to a
/// better hit's answer go first.
pub fn best(found: Vec<Found>, query: &Query, most: usize) -> Result<Vec<Found>> {
    let around = by_session(&found, |transcript, found| {
        let session = Turns::of(transcript, query);
        found
            .iter()
            .map(|found| session.around(found, query))
            .collect()
    })?;
    let mut scored = Vec::new();
    for (mut found, (points, ending)) in found.into_iter().zip(around) {
        let is_literal = query.is_literal(found.excerpt.score - found.excerpt.origin.points());
        found.excerpt.score += points;
        scored.push(Scored {
            found,
            ending,
            is_literal,
        });
    }
    // The sort is stable, so of equal hits the later still comes first.
    scored.sort_by_key(|hit| Reverse((hit.is_literal, hit.found.excerpt.score)));
    while scored.len() > most {
        let repeats = |index: &usize| {
            scored[..*index]
                .iter()
                .any(|better| better.has_ending_of(&scored[*index]))
        };
        let surplus = (0..scored.len()).rfind(repeats).unwrap_or(scored.len() - 1);
        scored.remove(surplus);
    }
    Ok(scored.into_iter().map(|hit| hit.found).collect())
}

impl Scored {
    fn has_ending_of(&self, other: &Self) -> bool {
        self.ending == other.ending && self.found.transcript.id == other.found.transcript.id
    }
}
