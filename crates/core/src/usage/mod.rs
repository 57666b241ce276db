//! What filled a context, and what was paid for twice. Every figure is a share of what the API
//! counted.

mod meter;
mod tally;

use std::cmp::Reverse;

use serde::Serialize;
use ts_rs::TS;

pub use self::meter::Meter;
pub use self::tally::{Large, Tally};
use crate::event::Tokens;
use crate::text::{counted, one_line, short_tokens};

/// How many files that were read again are listed, and how many findings.
const REREADS: usize = 10;
const FINDINGS: usize = 3;
/// The length of a source's name, in characters.
const NAME: usize = 80;

/// A file is a finding once it was read again so often, or for so many tokens.
const OFTEN_AGAIN: u64 = 3;
const MUCH_AGAIN: Tokens = 10_000;
/// Below these, a result, a cold cache and a start-up are what any session has.
const LARGE_RESULT: Tokens = 15_000;
const MUCH_COLD: Tokens = 100_000;
const LARGE_START_UP: Tokens = 50_000;

/// The answer of `freeboard usage`. Each list is largest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Usage {
    /// How many sessions had a request that was counted.
    pub sessions: usize,
    /// How many requests those were.
    pub requests: u64,
    /// The sum of the sources: the size that each context grew to.
    pub tokens: Tokens,
    /// What the contexts grew by.
    pub sources: Vec<Source>,
    /// The largest results of tools.
    pub largest: Vec<Large>,
    /// The files that were read again, unchanged, in a context that still had them.
    pub rereads: Vec<Reread>,
    /// The tokens that were written to the prompt cache again after it had expired.
    pub cold_cache_tokens: Tokens,
    /// At most three things that the user can act on.
    pub findings: Vec<Finding>,
    /// The transcripts that could not be read, each with its cause.
    pub unreadable: Vec<String>,
}

/// One cause of growth.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "UsageSource")]
pub struct Source {
    /// A tool's name, `start-up`, `user` or `agent`.
    pub name: String,
    /// What it added.
    pub tokens: Tokens,
}

/// A file that was read again.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Reread {
    /// Its path, from the session's folder where it lies in that.
    pub path: String,
    /// How often, not counting the first read of each context.
    pub times: u64,
    /// What those reads added.
    pub tokens: Tokens,
}

/// Something that the user can act on.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "UsageFinding")]
pub struct Finding {
    /// What happened, with its figure.
    pub text: String,
    /// What to do about it.
    pub advice: String,
    /// The tokens at stake.
    pub tokens: Tokens,
}

impl Usage {
    /// The answer for the sums of so many sessions.
    pub fn of(mut tally: Tally, sessions: usize) -> Self {
        let source = |(name, tokens): (String, Tokens)| Source {
            name: one_line(&name, NAME),
            tokens,
        };
        let mut sources: Vec<_> = tally.sources.drain().map(source).collect();
        sources.sort_by_cached_key(|source| (Reverse(source.tokens), source.name.clone()));
        let reread = |(path, (times, tokens))| Reread {
            path,
            times,
            tokens,
        };
        let mut rereads: Vec<_> = tally.rereads.drain().map(reread).collect();
        rereads.sort_by_cached_key(|file| (Reverse(file.tokens), file.path.clone()));

        let all = [
            read_again(&rereads),
            large_result(&tally),
            cold_cache(&tally),
            large_start_up(&mut tally.start_ups),
        ];
        let mut findings: Vec<_> = all.into_iter().flatten().collect();
        findings.sort_by_key(|finding| Reverse(finding.tokens));
        findings.truncate(FINDINGS);
        rereads.truncate(REREADS);
        Self {
            sessions,
            requests: tally.requests,
            tokens: sources.iter().map(|source| source.tokens).sum(),
            sources,
            largest: tally.largest,
            rereads,
            cold_cache_tokens: tally.cold_tokens,
            findings,
            unreadable: Vec::new(),
        }
    }
}

fn read_again(rereads: &[Reread]) -> Option<Finding> {
    let file = rereads
        .iter()
        .find(|file| file.times >= OFTEN_AGAIN || file.tokens >= MUCH_AGAIN)?;
    Some(Finding {
        text: format!(
            "{} was read again {} while unchanged, for {} tokens.",
            file.path,
            counted(file.times as usize, "time"),
            short_tokens(file.tokens)
        ),
        advice: "Ask the agent to search it or to read only a part, or split the file.".into(),
        tokens: file.tokens,
    })
}

fn large_result(tally: &Tally) -> Option<Finding> {
    let result = tally
        .largest
        .first()
        .filter(|result| result.tokens >= LARGE_RESULT)?;
    Some(Finding {
        text: format!(
            "One result took {} tokens: {}",
            short_tokens(result.tokens),
            result.what
        ),
        advice: "Ask for a part of it, or have a subagent read it and report.".into(),
        tokens: result.tokens,
    })
}

fn cold_cache(tally: &Tally) -> Option<Finding> {
    let tokens = tally.cold_tokens;
    (tokens >= MUCH_COLD).then(|| Finding {
        text: format!(
            "After {}, {} tokens were written again to a cache that had expired.",
            counted(tally.cold_requests as usize, "break"),
            short_tokens(tokens)
        ),
        advice: "Compact or hand off before you leave a large session.".into(),
        tokens,
    })
}

fn large_start_up(start_ups: &mut [Tokens]) -> Option<Finding> {
    start_ups.sort_unstable();
    let median = *start_ups.get(start_ups.len() / 2)?;
    let subject = if start_ups.len() == 1 {
        "The session began"
    } else {
        "Half of the sessions began"
    };
    let at_least = if start_ups.len() == 1 {
        ""
    } else {
        "at least "
    };
    (median >= LARGE_START_UP).then(|| Finding {
        text: format!(
            "{subject} with {at_least}{} tokens before the first prompt.",
            short_tokens(median)
        ),
        advice:
            "Switch off the MCP servers and plugins that this project does not use, and shorten \
             its instruction file."
                .into(),
        tokens: median * start_ups.len() as Tokens,
    })
}
