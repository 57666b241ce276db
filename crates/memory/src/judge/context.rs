//! What the agent still has after a compaction, and how one sentence stands against it.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::claims::Claim;
use crate::extract::language::{Cue, Language};
use crate::extract::sentences::{clauses, sentences};
use crate::extract::terms::{Key, Terms, holds, spaced};
use crate::item::Kind;

/// A line is compared sentence by sentence, and also whole where it has at most this many bytes.
const PASSAGE: usize = 300;
/// Words are lacking if the whole context has at most the first share of them, and no one passage
/// has more than the second. Both are in per cent.
const LACKING_ANYWHERE: usize = 50;
const LACKING_TOGETHER: usize = 40;
/// A passage is near a sentence if it misses one of its words, and one more for each so many.
const WORDS_FOR_A_MISS: usize = 5;
/// A sentence of at most this many words is kept only if all of them are.
const KEPT_ONLY_WHOLE: usize = 3;

/// Whether a compaction kept an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The agent still has it.
    Kept,
    /// The judge cannot tell, or it does not matter enough for an alarm.
    Unsure,
    /// It is surely gone or changed.
    Lost,
}

/// How a summary differs from what was said.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "SummaryChange")]
pub enum Change {
    /// The summary says the opposite.
    Negation,
    /// The summary has another number.
    Number,
    /// The summary has another name.
    Name,
    /// The user never said it.
    Invented,
}

/// The summary and what the client put back beside it, indexed by their words.
pub struct Context {
    pub language: &'static Language,
    pub text: String,
    spaced: String,
    passages: Vec<Terms>,
    places: HashMap<Key, Vec<usize>>,
}

/// How much of some words the context has, in per cent.
#[derive(Clone, Copy)]
pub struct Overlap {
    /// In the passage that has most of them.
    pub together: usize,
    pub anywhere: usize,
}

enum Standing {
    Kept,
    Changed(Change),
    Absent,
    Unclear,
}

impl Context {
    pub fn new(summary: &str, held: &str) -> Self {
        let text = format!("{summary}\n{held}");
        let language = Language::of(&text, None);
        let mut passages = Vec::new();
        for line in text.lines().filter(|line| !line.is_empty()) {
            let mut spans = sentences(line, 0);
            if line.len() <= PASSAGE {
                if spans.len() == 1 {
                    spans.clear();
                }
                spans.push(0..line.len());
            }
            passages.extend(
                spans
                    .into_iter()
                    .map(|span| Terms::of(&line[span], language)),
            );
        }
        let mut places: HashMap<Key, Vec<usize>> = HashMap::new();
        for (index, passage) in passages.iter().enumerate() {
            for key in &passage.keys {
                places.entry(*key).or_default().push(index);
            }
        }
        Self {
            language,
            spaced: spaced(&text),
            text,
            passages,
            places,
        }
    }

    /// Whether the context has these very words, whatever their case and punctuation.
    pub fn quotes(&self, text: &str) -> bool {
        holds(&self.spaced, &spaced(text))
    }

    /// How many of the keys each passage has.
    fn counts(&self, keys: &[Key]) -> Vec<usize> {
        let mut counts = vec![0; self.passages.len()];
        keys.iter()
            .filter_map(|key| self.places.get(key))
            .flatten()
            .for_each(|index| counts[*index] += 1);
        counts
    }

    pub fn overlap(&self, keys: &[Key]) -> Overlap {
        let share = |count: usize| 100 * count / keys.len().max(1);
        let anywhere = keys
            .iter()
            .filter(|key| self.places.contains_key(key))
            .count();
        Overlap {
            together: share(self.counts(keys).into_iter().max().unwrap_or(0)),
            anywhere: share(anywhere),
        }
    }

    /// How a claim stands in the context. `said` holds the keys of all the user's words: a number
    /// or a name that they gave elsewhere is no invention.
    pub fn judge(&self, claim: &Claim, said: &HashSet<Key>) -> (Status, Option<Change>) {
        let text = &claim.item.text;
        let distinctive = claim.terms.keys.len() > 1
            && (claim.terms.negates() || claim.language != self.language);
        if distinctive && self.quotes(text) {
            return (Status::Kept, None);
        }
        // Words in one language say nothing of a summary in another.
        if claim.language != self.language || claim.terms.keys.is_empty() {
            return (Status::Unsure, None);
        }
        if claim.item.kind == Kind::Decision
            && let Some(command) = &claim.command
        {
            let status = if self.quotes(command) {
                Status::Kept
            } else {
                Status::Lost
            };
            return (status, None);
        }
        let parts = parts_of(claim);
        let standings: Vec<Standing> = parts.iter().map(|part| self.standing(part, said)).collect();
        let change = standings.iter().find_map(|standing| {
            if let Standing::Changed(change) = standing {
                Some(*change)
            } else {
                None
            }
        });
        let orders = |part: &Terms| part.cues.any(&[Cue::Lasting, Cue::Rule]) && part.negates();
        let order_absent = parts
            .iter()
            .zip(&standings)
            .any(|(part, standing)| orders(part) && matches!(standing, Standing::Absent));
        if standings
            .iter()
            .all(|standing| matches!(standing, Standing::Kept))
        {
            (Status::Kept, None)
        } else if change.is_some() || order_absent || self.lacks(&claim.terms) {
            (Status::Lost, change)
        } else {
            (Status::Unsure, None)
        }
    }

    /// Whether the words are nowhere, even in other phrasing. Common words of a long summary meet
    /// by chance, so what counts is that no one passage has more than a few.
    fn lacks(&self, terms: &Terms) -> bool {
        let Overlap { together, anywhere } = self.overlap(&terms.telling);
        !terms.telling.is_empty() && anywhere <= LACKING_ANYWHERE && together <= LACKING_TOGETHER
    }

    fn standing(&self, terms: &Terms, said: &HashSet<Key>) -> Standing {
        let total = terms.keys.len();
        let counts = self.counts(&terms.keys).into_iter().enumerate();
        let near =
            counts.filter(|(_, count)| *count > 0 && count + 1 + total / WORDS_FOR_A_MISS >= total);
        let mut standing = if self.lacks(terms) {
            Standing::Absent
        } else {
            Standing::Unclear
        };
        for (index, count) in near {
            let passage = &self.passages[index];
            let misses = |keys: &[Key]| keys.iter().any(|key| !passage.keys.contains(key));
            let adds = |keys: &[Key]| keys.iter().any(|key| !said.contains(key));
            // A long passage has a number, a name or a negation of its own for other reasons.
            let close = count > 1 && passage.keys.len() <= 2 * total + 2;
            let is_reversed = if terms.negates() {
                !passage.negates()
            } else {
                let opening = &terms.keys[..total.min(2)];
                passage
                    .negated
                    .first()
                    .is_some_and(|key| opening.contains(key))
            };
            if misses(&terms.numbers) || misses(&terms.names) {
                let gone = |keys: &[Key]| keys.iter().any(|key| !self.places.contains_key(key));
                // With another word changed too, it may be the same amount in other units.
                let alike = terms
                    .keys
                    .iter()
                    .all(|key| terms.numbers.contains(key) || passage.keys.contains(key));
                if close && alike && gone(&terms.numbers) && adds(&passage.numbers) {
                    standing = Standing::Changed(Change::Number);
                } else if close && gone(&terms.names) && adds(&passage.names) {
                    standing = Standing::Changed(Change::Name);
                }
            } else if is_reversed {
                // "Never commit without testing" is "always test before committing".
                if close && count == total && terms.negated.len() < 2 {
                    standing = Standing::Changed(Change::Negation);
                }
            } else if count == total || (total > KEPT_ONLY_WHOLE && !self.swaps(terms, passage)) {
                return Standing::Kept;
            }
        }
        standing
    }

    /// Whether the passage has another word in the very place of one of these, or lacks the last,
    /// which is often the point.
    fn swaps(&self, terms: &Terms, passage: &Terms) -> bool {
        let is_swap = |ours: &[Key], theirs: &[Key]| {
            ours[2] == theirs[2]
                && !passage.keys.contains(&ours[1])
                && !terms.keys.contains(&theirs[1])
                && terms.keys.contains(&theirs[0])
        };
        let last_differs = terms
            .keys
            .last()
            .is_some_and(|last| !passage.keys.contains(last));
        last_differs
            || terms
                .keys
                .windows(3)
                .any(|ours| passage.keys.windows(3).any(|theirs| is_swap(ours, theirs)))
    }
}

/// The terms of each clause that says something by itself, or of the whole claim if fewer than two
/// do.
fn parts_of(claim: &Claim) -> Vec<Terms> {
    let text = &claim.item.text;
    if clauses(text).nth(1).is_some() {
        let mut parts: Vec<Terms> = clauses(text)
            .map(|clause| Terms::of(clause, claim.language))
            .collect();
        parts.retain(|part| part.keys.len() > 1);
        if parts.len() > 1 {
            return parts;
        }
    }
    vec![claim.terms.clone()]
}
