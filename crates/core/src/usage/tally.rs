//! The sums of one session or of many.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;
use ts_rs::TS;

use crate::event::{Line, Tokens};

/// The names of the sources that are no tool.
pub const START_UP: &str = "start-up";
pub const USER: &str = "user";
pub const AGENT: &str = "agent";
/// How many of the largest results are kept.
const LARGEST: usize = 10;

/// What some requests added to their contexts.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// How many requests were counted.
    pub requests: u64,
    pub(super) sources: HashMap<String, Tokens>,
    /// Largest first.
    pub(super) largest: Vec<Large>,
    /// How often each file was read again and what that took, by its path.
    pub(super) rereads: HashMap<String, (u64, Tokens)>,
    pub(super) cold_tokens: Tokens,
    pub(super) cold_requests: u64,
    /// The size of each session's own start-up, where its transcript shows that.
    pub(super) start_ups: Vec<Tokens>,
}

/// One large result of a tool.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "LargeResult")]
pub struct Large {
    /// The id of its session.
    pub session: String,
    /// The line of the transcript that holds it.
    pub line: Line,
    /// What it added to the context.
    pub tokens: Tokens,
    /// The tool with its file, command or query.
    pub what: String,
}

impl Tally {
    pub(super) fn add(&mut self, source: &str, tokens: Tokens) {
        match self.sources.get_mut(source) {
            Some(sum) => *sum += tokens,
            None if tokens > 0 => _ = self.sources.insert(source.into(), tokens),
            None => {}
        }
    }

    pub(super) fn add_reread(&mut self, path: String, tokens: Tokens) {
        let (times, sum) = self.rereads.entry(path).or_default();
        *times += 1;
        *sum += tokens;
    }

    pub(super) fn add_cold(&mut self, tokens: Tokens) {
        self.cold_tokens += tokens;
        self.cold_requests += u64::from(tokens > 0);
    }

    pub(super) fn is_among_largest(&self, tokens: Tokens) -> bool {
        tokens > self.largest.get(LARGEST - 1).map_or(0, |last| last.tokens)
    }

    pub(super) fn add_large(&mut self, result: Large) {
        self.largest.push(result);
        self.largest.sort_by(|a, b| {
            (Reverse(a.tokens), &a.session, a.line).cmp(&(Reverse(b.tokens), &b.session, b.line))
        });
        self.largest.truncate(LARGEST);
    }

    /// Adds the sums of other sessions.
    pub fn merge(&mut self, other: Self) {
        self.requests += other.requests;
        for (source, tokens) in other.sources {
            self.add(&source, tokens);
        }
        for result in other.largest {
            self.add_large(result);
        }
        for (path, (times, tokens)) in other.rereads {
            let sums = self.rereads.entry(path).or_default();
            sums.0 += times;
            sums.1 += tokens;
        }
        self.cold_tokens += other.cold_tokens;
        self.cold_requests += other.cold_requests;
        self.start_ups.extend(other.start_ups);
    }
}
