//! Searches the messages that compactions removed, in one pass and bounded memory.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{mask, words};
use crate::event::{Action, Entry, Event, Line};
use crate::text::one_line;

/// In bytes, before it is cut to `EXCERPT` characters.
const PASSAGE: usize = 240;
const EXCERPT: usize = 280;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "RecallOrigin")]
pub enum Origin {
    User,
    Agent,
    Command,
    Tool,
    Summary,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Excerpt {
    pub line: Line,
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    pub origin: Origin,
    pub text: String,
    pub score: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recall {
    phrase: String,
    terms: Vec<String>,
    most: usize,
    removed: Vec<Excerpt>,
    /// Still in the context, unless another compaction comes.
    present: Vec<Excerpt>,
    pub compactions: u32,
}

impl Recall {
    pub fn new(query: &str, most: usize) -> Self {
        let phrase = query.trim().to_lowercase();
        let all = || phrase.split_whitespace().map(|term| term.trim_matches(['"', '\'', '?', ',', '.', '`']));
        let mut terms: Vec<&str> = all().filter(|term| !words::stems(&words::split(term)).is_empty()).collect();
        if terms.is_empty() {
            terms = all().filter(|term| !term.is_empty()).collect();
        }
        let terms = terms.into_iter().take(16).map(|term| root(term).into()).collect();
        Self { phrase, terms, most, ..Self::default() }
    }

    /// The same search with nothing found yet.
    pub fn again(&self) -> Self {
        Self::new(&self.phrase, self.most)
    }

    pub fn apply(&mut self, entry: &Entry) {
        let (origin, text) = match &entry.event {
            Event::Said(said) => (Origin::User, &said.text),
            Event::Text(text) | Event::Plan { text, .. } => (Origin::Agent, text),
            Event::Call(call) => match &call.action {
                Action::Run { command } => (Origin::Command, command),
                Action::Edit { path } | Action::Write { path } => (Origin::Command, path),
                _ => return,
            },
            Event::Outcome(outcome) => (Origin::Tool, &outcome.text),
            Event::Summary(text) => (Origin::Summary, text),
            Event::Compacted(boundary) => {
                self.compactions += 1;
                self.removed.extend(self.present.extract_if(.., |hit| !boundary.preserved.contains(&hit.line)));
                return keep_best(&mut self.removed, self.most);
            }
            _ => return,
        };
        if let Some((score, text)) = self.best_passage(text) {
            let voice = match origin {
                Origin::User => 30,
                Origin::Agent => 20,
                Origin::Command | Origin::Summary => 10,
                Origin::Tool => 0,
            };
            self.present.push(Excerpt { line: entry.line, at: entry.at, origin, text, score: score + voice });
            // With some to spare, for those that the next compaction preserves.
            keep_best(&mut self.present, self.most + 8);
        }
    }

    /// Best first.
    pub fn excerpts(self) -> Vec<Excerpt> {
        self.removed
    }

    fn best_passage(&self, text: &str) -> Option<(u32, String)> {
        let lower = text.to_lowercase();
        if !self.terms.iter().any(|term| lower.contains(term)) {
            return None;
        }
        // Masked first, so that neither a cut nor a search can reveal part of a credential.
        let text = mask(text);
        let lower = same_length_lowercase(&text);
        let mut hits: Vec<(usize, usize)> = Vec::new();
        for (index, term) in self.terms.iter().enumerate() {
            let starts_word = |at: &usize| !lower[..*at].ends_with(|c: char| c.is_ascii_alphabetic());
            let humped = |at: &usize| text[*at..].starts_with(char::is_uppercase);
            let places = lower.match_indices(term).map(|(at, _)| at).filter(|at| starts_word(at) || humped(at));
            hits.extend(places.take(50).map(|at| (at, index)));
        }
        hits.sort_unstable();
        let distinct = |hits: &[(usize, usize)], reach: usize| {
            let near = hits.iter().take_while(|(at, _)| at - hits[0].0 < reach);
            near.fold(0_u32, |terms, (_, index)| terms | 1 << index).count_ones()
        };
        let first = (0..hits.len()).rev().max_by_key(|first| distinct(&hits[*first..], PASSAGE))?;
        let phrase = lower.find(&self.phrase).filter(|_| self.terms.len() > 1);
        let score = 100 * distinct(&hits[first..], PASSAGE)
            + 10 * distinct(&hits, usize::MAX)
            + 50 * u32::from(phrase.is_some());
        let at = phrase.unwrap_or(hits[first].0);
        let from = text.floor_char_boundary(at.saturating_sub(60));
        let start = match text[from..at].rfind('\n').or_else(|| text[from..at].find(' ').filter(|_| from > 0)) {
            Some(gap) => from + gap + 1,
            None => from,
        };
        let lead = if start > 0 && !text[..start].ends_with('\n') { "…" } else { "" };
        Some((score, format!("{lead}{}", one_line(&text[start..text.floor_char_boundary(start + 4_000)], EXCERPT))))
    }
}

fn keep_best(excerpts: &mut Vec<Excerpt>, most: usize) {
    excerpts.sort_by_key(|excerpt| Reverse((excerpt.score, excerpt.line)));
    excerpts.dedup_by(|a, b| a.text == b.text);
    excerpts.truncate(most);
}

/// So that "migrations" finds "migration" and "failing" finds "failed".
fn root(term: &str) -> &str {
    let roots = ["ing", "ies", "ed", "es", "s"].into_iter().filter_map(|ending| term.strip_suffix(ending));
    { roots }.find(|root| root.len() >= 4).unwrap_or(term)
}

/// Offsets into the result are offsets into `text`.
fn same_length_lowercase(text: &str) -> String {
    text.chars()
        .map(|c| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c))
        .collect()
}
