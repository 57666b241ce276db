//! The commands that show what a session knows and what it lost, and that mark its items.

mod report;

use anyhow::{Context as _, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use freeboard_core::memory::{Dismissal, Item, Kind, Origin, Speaker};
use freeboard_engine::{Engine, Intent};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::Outcome;
use crate::style::{self, BOLD, DIM, say, say_json};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show what each compaction kept and lost; exit 1 if the latest has a loss not yet restored
    Audit {
        #[command(flatten)]
        shown: Shown,
        /// List every item, not only the important ones
        #[arg(long)]
        all: bool,
        /// Print only the latest brief, to paste to the agent
        #[arg(long, conflicts_with_all = ["all", "json"])]
        brief: bool,
    },
    /// Print a session's working state as Markdown
    State(Shown),
    /// Print and save the note for the next session
    Handoff(Shown),
    /// Search the messages that compactions removed
    Recall {
        #[arg(required = true)]
        query: Vec<String>,
        #[command(flatten)]
        which: Which,
        /// The most excerpts to print
        #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u8).range(1..))]
        limit: u8,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Have something restored after every compaction
    Pin {
        /// The words to keep, or an item's id
        #[arg(required = true)]
        text: Vec<String>,
        /// What it is. A rule, objective or request that the agent pins is kept as its note
        #[arg(long, default_value = "rule", value_parser = kinds())]
        kind: Kind,
        #[command(flatten)]
        which: Which,
    },
    /// Remove a pin
    Unpin(Chosen),
    /// Stop reporting and restoring an item
    Dismiss {
        #[command(flatten)]
        chosen: Chosen,
        /// Why it no longer matters
        #[arg(long, value_enum)]
        reason: Option<Reason>,
        /// Report it again
        #[arg(long, conflicts_with = "reason")]
        undo: bool,
    },
    /// Add one of your rules to the project's instruction file
    Promote {
        #[command(flatten)]
        chosen: Chosen,
        /// Show the change without making it
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(clap::Args)]
pub struct Shown {
    session: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Which {
    /// An id, a unique prefix or a transcript's path
    #[arg(long)]
    session: Option<String>,
}

#[derive(clap::Args)]
pub struct Chosen {
    /// An id that `audit` or `state` shows, or a unique prefix
    item: String,
    #[command(flatten)]
    which: Which,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Reason {
    Done,
    Changed,
    #[value(alias = "not_needed", alias = "not needed")]
    NotNeeded,
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    let names = Kind::ALL.map(|kind| clap::builder::PossibleValue::new(kind.name()).alias(kind.noun()));
    PossibleValuesParser::new(names).try_map(|name| {
        Kind::ALL.into_iter().find(|kind| name == kind.name() || name == kind.noun()).context("no such kind")
    })
}

pub fn run(engine: &Engine, command: Command) -> Result<Outcome> {
    engine.config()?;
    let to_read = |session: &Option<String>| engine.locate(session.as_deref(), Intent::Read);
    let to_change = |which: &Which| engine.locate(which.session.as_deref(), Intent::Write);
    match command {
        Command::Audit { shown, all, brief } => {
            let review = engine.review(&to_read(&shown.session)?)?;
            if brief {
                say(&review.compactions.last().context("this session has not been compacted")?.brief)?;
                return Ok(Outcome::Fine);
            }
            if shown.json { say_json(&review) } else { say(report::write(&review, all)) }?;
            return Ok(Outcome::attention_if(review.needs_attention()));
        }
        Command::State(shown) => {
            let state = engine.working_state(&to_read(&shown.session)?)?;
            if shown.json { say_json(&state) } else { say(state.markdown.trim_end()) }
        }
        Command::Handoff(shown) => {
            let transcript = to_read(&shown.session)?;
            let saved = engine.save_handoff(&transcript);
            match &saved {
                Ok(handoff) => style::warn(format_args!("saved as {}", handoff.path.display())),
                Err(error) => style::warn(format_args!("not saved: {error:#}")),
            }
            let handoff = saved.or_else(|_| engine.handoff(&transcript))?;
            if shown.json { say_json(&handoff) } else { say(handoff.markdown.trim_end()) }
        }
        Command::Recall { query, which, limit, json } => {
            let found = engine.recall(&to_read(&which.session)?, &query.join(" "), limit.into())?;
            if json { say_json(&found) } else { say(excerpts(&found)) }
        }
        Command::Pin { text, kind, which } => {
            let (transcript, text) = (to_change(&which)?, text.join(" "));
            let known = Item::is_id(&text) && engine.item(&transcript, &text).is_ok();
            let item = if known {
                engine.pin_item(&transcript, &text)
            } else {
                engine.pin(&transcript, &text, kind, engine.caller())
            };
            confirm("Pinned", &item?)
        }
        Command::Unpin(chosen) => confirm("Unpinned", &engine.unpin(&to_change(&chosen.which)?, &chosen.item)?),
        Command::Dismiss { chosen, undo: true, .. } => {
            confirm("Reporting again", &engine.undismiss(&to_change(&chosen.which)?, &chosen.item)?)
        }
        Command::Dismiss { chosen, reason, .. } => {
            let reason = match reason {
                Some(Reason::Done) => Dismissal::Done,
                Some(Reason::Changed) => Dismissal::Changed,
                Some(Reason::NotNeeded) => Dismissal::NotNeeded,
                None => Dismissal::Unstated,
            };
            confirm("Dismissed", &engine.dismiss(&to_change(&chosen.which)?, &chosen.item, reason)?)
        }
        Command::Promote { chosen, dry_run } => {
            let transcript = to_change(&chosen.which)?;
            let make = if dry_run { Engine::promotion } else { Engine::promote };
            let change = make(engine, &transcript, &chosen.item)?;
            let path = change.path.display();
            match (change.is_empty(), dry_run) {
                (true, _) => say(format_args!("{path} already has this rule.")),
                (false, true) => say(format_args!("Would add to {path}:")),
                (false, false) => say(format_args!("Added to {path}:")),
            }
            .and_then(|()| crate::style::say_diff(&change.diff))
        }
    }
    .map(|()| Outcome::Fine)
}

fn confirm(done: &str, item: &Item) -> Result<()> {
    let whose = if item.speaker == Speaker::User { "your" } else { "the agent's" };
    say(format_args!("{done} {BOLD}{}{BOLD:#}, {whose} {}: {}", item.id, item.kind.noun(), item.wording()))
}

fn excerpts(found: &freeboard_engine::Recalled) -> String {
    let rows = found.excerpts.iter().map(|excerpt| {
        let origin = match excerpt.origin {
            Origin::User => "the user",
            Origin::Agent => "the agent",
            Origin::Command => "a tool call",
            Origin::Tool => "a tool's output",
            Origin::Summary => "an earlier summary",
        };
        format!("{DIM}{}{DIM:#}\n  {}", source(origin, excerpt.at, excerpt.line), excerpt.text)
    });
    match (found.compactions, found.excerpts.len()) {
        (0, _) => "This session has not been compacted, so nothing has been removed.".into(),
        (_, 0) => "Nothing that was removed has those words.".into(),
        _ => rows.collect::<Vec<_>>().join("\n"),
    }
}

/// `the user, 2026-03-02 09:14, line 57`.
fn source(who: &str, at: Option<Timestamp>, line: u64) -> String {
    let at = at.map(|at| at.to_zoned(TimeZone::system()).strftime("%F %R").to_string());
    let parts = [Some(who.to_owned()), at, (line > 0).then(|| format!("line {line}"))];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
