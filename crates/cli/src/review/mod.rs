//! The commands that show what a session knows and what it lost, and that mark its items.

mod audit;
mod handoff;
mod items;

use anyhow::{Context as _, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use freeboard_engine::{Engine, Intent, Transcript, local_time};
use freeboard_memory::Kind;
use jiff::Timestamp;

use crate::Outcome;
use crate::style::{say, say_json};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show what each compaction kept and lost; exit 1 if the latest has a loss not yet restored
    Audit {
        #[command(flatten)]
        shown: Shown,
        /// List every item, not only the important ones
        #[arg(long)]
        all: bool,
        /// Print only what the latest summary lacks
        #[arg(long, conflicts_with_all = ["all", "json"])]
        brief: bool,
        /// Print only the record that the hooks give after the latest compaction, to paste to the
        /// agent
        #[arg(long, conflicts_with_all = ["all", "json", "brief"])]
        record: bool,
    },
    /// Print a session's working state as Markdown
    State(Shown),
    /// Print and save the note for the next session
    Handoff(handoff::Options),
    /// Have something restored after every compaction
    Pin {
        /// The words to keep, or an item's id
        #[arg(required = true)]
        text: Vec<String>,
        /// What it is. A rule, objective or request that the agent pins is kept as its note
        #[arg(long, default_value = "rule", value_parser = kinds())]
        kind: Kind,
        /// Give it to every session of this repository, at its start and after each compaction
        #[arg(long, conflicts_with = "session")]
        project: bool,
        #[command(flatten)]
        which: Which,
    },
    /// Remove a pin
    Unpin {
        #[command(flatten)]
        chosen: Chosen,
        /// It is one of this repository's pins
        #[arg(long, conflicts_with = "session")]
        project: bool,
    },
    /// List the pins of every project and session
    Pins {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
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
    /// An id that `audit`, `state` or `lessons` shows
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
    let names =
        Kind::ALL.map(|kind| clap::builder::PossibleValue::new(kind.name()).alias(kind.noun()));
    PossibleValuesParser::new(names).try_map(|name| {
        Kind::ALL
            .into_iter()
            .find(|kind| name == kind.name() || name == kind.noun())
            .context("no such kind")
    })
}

pub fn run(engine: &Engine, command: Command) -> Result<Outcome> {
    engine.config.user()?;

    match command {
        Command::Audit {
            shown,
            brief,
            record,
            ..
        } if brief || record => {
            let latest = engine.memory.latest_audit(&shown.locate(engine)?)?;
            say(if brief {
                latest.brief
            } else {
                latest.restoration
            })?;
        }
        Command::Audit { shown, all, .. } => return show_audits(engine, &shown, all),
        Command::State(shown) => {
            let state = engine.memory.working_state(&shown.locate(engine)?)?;
            if shown.json {
                say_json(&state)?;
            } else {
                say(state.markdown.trim_end())?;
            }
        }
        Command::Handoff(options) => handoff::run(engine, options)?,
        Command::Pins { json } => items::list_pins(engine, json)?,
        Command::Pin {
            text,
            kind,
            project: true,
            ..
        } => items::pin_project(engine, &text.join(" "), kind)?,
        Command::Pin {
            text, kind, which, ..
        } => items::pin(engine, &which, &text.join(" "), kind)?,
        Command::Unpin { chosen, project } => items::unpin(engine, &chosen, project)?,
        Command::Dismiss {
            chosen, undo: true, ..
        } => items::undismiss(engine, &chosen)?,
        Command::Dismiss { chosen, reason, .. } => items::dismiss(engine, &chosen, reason)?,
        Command::Promote { chosen, dry_run } => items::promote(engine, &chosen, dry_run)?,
    }
    Ok(Outcome::Fine)
}

fn show_audits(engine: &Engine, shown: &Shown, all: bool) -> Result<Outcome> {
    let transcript = shown.locate(engine)?;
    let review = if shown.json {
        engine.memory.review(&transcript)?
    } else {
        engine.memory.findings_since(&transcript, 0)?
    };
    if shown.json {
        say_json(&review)?;
    } else {
        say(audit::write(&review, all))?;
    }
    Ok(Outcome::attention_if(review.needs_attention()))
}

impl Shown {
    fn locate(&self, engine: &Engine) -> Result<Transcript> {
        engine
            .sessions
            .locate(self.session.as_deref(), Intent::Read)
    }
}

impl Which {
    fn locate(&self, engine: &Engine) -> Result<Transcript> {
        engine
            .sessions
            .locate(self.session.as_deref(), Intent::Write)
    }
}

/// `the user, 2026-03-02 09:14, line 57`.
fn source(who: &str, at: Option<Timestamp>, line: u64) -> String {
    let at = at.map(local_time);
    let parts = [
        Some(who.to_owned()),
        at,
        (line > 0).then(|| format!("line {line}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
