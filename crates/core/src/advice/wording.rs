//! What a message says about the course of the work, and whether two messages say the same. English
//! only.

use serde::{Deserialize, Serialize};

use super::recent::mark;
use crate::text::clip;

/// People change the subject at the start of a message; what comes later is often pasted.
const OPENING_CHARS: usize = 160;
/// A negation this many words before a phrase still applies to it.
const NEGATION_REACH: usize = 3;
const HASHED_WORDS: usize = 300;
const HASH_FUNCTIONS: usize = 16;

const NEW_TASK: &[&str] = &[
    "move on to",
    "let s move on",
    "let s tackle",
    "next problem",
    "moving on",
    "next task",
    "new task",
    "another task",
    "different task",
    "next feature",
    "new topic",
    "different topic",
    "switch gears",
    "switching gears",
    "unrelated question",
    "unrelated to this",
    "separate issue",
    "next issue",
    "next ticket",
    "now for something",
    "something else now",
    "on a different note",
    "now let s work on",
];
const GIVING_UP: &[&str] = &[
    "scrap that",
    "scrap this",
    "start over",
    "different approach",
    "another approach",
    "wrong approach",
    "revert that",
    "revert this",
    "revert it",
    "revert the",
    "revert those",
    "revert these",
    "let s revert",
    "let s roll back",
    "let s abandon",
    "revert all",
    "revert everything",
    "undo that",
    "undo this",
    "undo the",
    "roll that back",
    "roll it back",
    "abandon this",
    "abandon that",
];
const ASKS_FOR_A_FACT: &[&str] = &["which", "what", "where", "when", "who", "how"];
/// A question with one of these asks what to do now, and is rightly asked again.
const ASKS_FOR_ORDERS: &[&str] = &[
    "next", "now", "else", "like", "proceed", "help", "think", "look", "sound",
];
const NEGATIONS: &[&str] = &["not", "t", "never", "before", "without", "if", "whether"];

fn words(text: &str) -> impl Iterator<Item = String> {
    crate::text::words(text)
        .flat_map(|word| word.split(['\'', '’']))
        .map(str::to_lowercase)
}

fn opens_with_any(text: &str, phrases: &[&str]) -> bool {
    let opening: Vec<_> = words(&clip(text, OPENING_CHARS)).collect();
    let stands_at = |at: usize, phrase: &str| {
        let mut following = opening[at..].iter();
        phrase.starts_with(&opening[at])
            && phrase
                .split(' ')
                .all(|word| following.next().is_some_and(|next| next == word))
    };
    let negated = |at: usize| {
        opening[..at]
            .iter()
            .rev()
            .take(NEGATION_REACH)
            .any(|word| NEGATIONS.contains(&word.as_str()))
    };
    (0..opening.len()).any(|at| phrases.iter().any(|phrase| stands_at(at, phrase)) && !negated(at))
}

pub fn starts_new_task(prompt: &str) -> bool {
    opens_with_any(prompt, NEW_TASK)
}

pub fn gives_up(prompt: &str) -> bool {
    opens_with_any(prompt, GIVING_UP)
}

/// The question that a reply ends with, if its answer should last. Offers (`Shall I commit?`) do
/// not count.
pub fn closing_question(reply: &str) -> Option<&str> {
    let text = reply.trim_end().trim_end_matches('*').strip_suffix('?')?;
    let question = text.lines().next_back()?.rsplit(". ").next()?;
    let opens_well = words(question)
        .next()
        .is_some_and(|word| ASKS_FOR_A_FACT.contains(&word.as_str()));
    (opens_well && words(question).all(|word| !ASKS_FOR_ORDERS.contains(&word.as_str())))
        .then_some(question)
}

/// A MinHash of a text's pairs of words, a byte for each hash function: the share of bytes that two
/// hashes have in common estimates the share of pairs that the texts do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MinHash([u64; 2]);

impl MinHash {
    /// `None` for a text of fewer than `least_words`.
    pub fn of(text: &str, least_words: usize) -> Option<Self> {
        let marks: Vec<_> = words(text)
            .take(HASHED_WORDS)
            .map(|word| u64::from(mark(&word)))
            .collect();
        if marks.len() < least_words {
            return None;
        }
        let mut bytes = [0; HASH_FUNCTIONS];
        for (seed, byte) in (1..).zip(&mut bytes) {
            *byte = marks
                .windows(2)
                .map(|pair| scramble(pair[0] << 32 | pair[1], seed))
                .min()? as u8;
        }
        let packed = u128::from_le_bytes(bytes);
        Some(Self([packed as u64, (packed >> 64) as u64]))
    }

    /// Whether about three quarters of the wording is shared.
    pub fn resembles(self, other: Self) -> bool {
        let differences = self
            .0
            .iter()
            .zip(other.0)
            .flat_map(|(ours, theirs)| (ours ^ theirs).to_le_bytes());
        differences.filter(|byte| *byte == 0).count() * 4 >= HASH_FUNCTIONS * 3
    }
}

fn scramble(value: u64, seed: u64) -> u64 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let round = |value: u64| (value ^ (value >> 29)).wrapping_mul(GOLDEN);
    round(round(value ^ seed.wrapping_mul(GOLDEN)))
}
