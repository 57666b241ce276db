//! `freeboard usage`.

use anyhow::Result;
use freeboard_core::text::{counted, grouped, short_tokens};
use freeboard_core::usage::{Source, Usage};
use freeboard_engine::{Engine, since};
use jiff::Timestamp;

use crate::style::{self, BOLD, DIM, PLAIN, say, say_json};

/// How many sources have a row of their own, and how many results and files are listed.
const SOURCES: usize = 8;
const LISTED: usize = 5;
/// The length of the longest bar, in characters.
const BAR: u64 = 24;
/// So many characters of a session's id are enough to name it.
const SHORT_ID: usize = 13;

#[derive(clap::Args)]
pub struct Args {
    session: Option<String>,
    /// Every session of this repository
    #[arg(long, conflicts_with = "session")]
    project: bool,
    /// Every session
    #[arg(long, conflicts_with_all = ["session", "project"])]
    all: bool,
    /// Only since a date (2026-12-01), a time, or so long ago (7d, 12h)
    #[arg(long, value_name = "WHEN", value_parser = since::parse)]
    since: Option<Timestamp>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(engine: &Engine, args: &Args) -> Result<()> {
    engine.config.user()?;
    let scope = crate::scope::chosen(engine, args.all, args.project, args.session.as_deref())?;
    let usage = engine.usages.measure(&scope, args.since)?;
    for cause in &usage.unreadable {
        style::warn(format_args!("not counted: {cause}"));
    }
    if args.json {
        return say_json(&usage);
    }
    if usage.tokens == 0 {
        return say("No request with a count of its tokens was found.");
    }
    let sections = [
        headline(&usage),
        sources(&usage),
        largest(&usage),
        paid_twice(&usage),
        findings(&usage),
    ];
    let sections: Vec<_> = sections
        .into_iter()
        .filter(|section| !section.is_empty())
        .collect();
    say(sections.join("\n\n"))
}

fn headline(usage: &Usage) -> String {
    let sessions = if usage.sessions > 1 {
        format!(" of {} sessions", grouped(usage.sessions as u64))
    } else {
        String::new()
    };
    let requests = if usage.requests == 1 {
        "request"
    } else {
        "requests"
    };
    format!(
        "{BOLD}{} tokens{BOLD:#} entered the context, in {} {requests}{sessions}.",
        short_tokens(usage.tokens),
        grouped(usage.requests)
    )
}

fn sources(usage: &Usage) -> String {
    let (own, rest) = usage.sources.split_at(usage.sources.len().min(SOURCES));
    let others = Source {
        name: counted(rest.len(), "other"),
        tokens: rest.iter().map(|source| source.tokens).sum(),
    };
    let most = own.first().map_or(1, |source| source.tokens);
    let row = |source: &Source| {
        let percent = 100.0 * source.tokens as f64 / usage.tokens as f64;
        [
            (PLAIN, source.name.clone()),
            (PLAIN, short_tokens(source.tokens)),
            (PLAIN, format!("{percent:.0}%")),
            (
                DIM,
                "█".repeat((source.tokens * BAR / most).min(BAR) as usize),
            ),
        ]
    };
    let rows: Vec<_> = own
        .iter()
        .chain([&others])
        .filter(|source| source.tokens > 0)
        .map(row)
        .collect();
    style::table(["SOURCE", ">TOKENS", ">SHARE", ""], &rows)
}

fn largest(usage: &Usage) -> String {
    let mut rows = Vec::new();
    for result in usage.largest.iter().take(LISTED) {
        let session: String = result.session.chars().take(SHORT_ID).collect();
        let place = if usage.sessions > 1 {
            format!("{session}, line {}", result.line)
        } else {
            format!("line {}", result.line)
        };
        rows.push([
            (PLAIN, short_tokens(result.tokens)),
            (DIM, place),
            (PLAIN, result.what.clone()),
        ]);
    }
    if rows.is_empty() {
        String::new()
    } else {
        style::table([">TOKENS", "WHERE", "LARGEST RESULTS"], &rows)
    }
}

fn paid_twice(usage: &Usage) -> String {
    let mut parts = Vec::new();
    let mut rows = Vec::new();
    for file in usage.rereads.iter().take(LISTED) {
        rows.push([
            (PLAIN, short_tokens(file.tokens)),
            (PLAIN, file.times.to_string()),
            (PLAIN, file.path.clone()),
        ]);
    }
    if !rows.is_empty() {
        parts.push(style::table(
            [">TOKENS", ">TIMES", "READ AGAIN UNCHANGED"],
            &rows,
        ));
    }
    if usage.cold_cache_tokens > 0 {
        parts.push(format!(
            "Written again to an expired cache: {} tokens.",
            short_tokens(usage.cold_cache_tokens)
        ));
    }
    parts.join("\n\n")
}

fn findings(usage: &Usage) -> String {
    let rows = usage
        .findings
        .iter()
        .map(|finding| format!("{BOLD}{}{BOLD:#}\n  {}", finding.text, finding.advice));
    rows.collect::<Vec<_>>().join("\n")
}
