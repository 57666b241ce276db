//! The commands that show what a session knows and what it lost, and that mark its items.

mod report;

use anyhow::{Context as _, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use freeboard_core::text::one_line;
use freeboard_engine::{Engine, Intent, Memory, PinGroup, PinOwner, local_time};
use freeboard_memory::{Dismissal, Item, Kind, Speaker};
use jiff::Timestamp;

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
        /// Print only what the latest summary lacks
        #[arg(long, conflicts_with_all = ["all", "json"])]
        brief: bool,
        /// Print only the record and facts that the hooks give after the latest compaction, to paste to the agent
        #[arg(long, conflicts_with_all = ["all", "json", "brief"])]
        record: bool,
    },
    /// Print a session's working state as Markdown
    State(Shown),
    /// Print and save the note for the next session
    Handoff {
        #[command(flatten)]
        shown: Shown,
        /// Give it in full to the next session that starts in this folder, in either agent
        #[arg(long, value_name = "DIR")]
        to: Option<String>,
        /// Take back the handoff that waits in that folder
        #[arg(long, requires = "to", conflicts_with_all = ["session", "json"])]
        cancel: bool,
    },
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
    let to_read =
        |session: &Option<String>| engine.sessions.locate(session.as_deref(), Intent::Read);
    let to_change = |which: &Which| {
        engine
            .sessions
            .locate(which.session.as_deref(), Intent::Write)
    };
    match command {
        Command::Audit { shown, all, brief, record } => {
            let review = engine.memory.review(&to_read(&shown.session)?)?;
            if brief || record {
                let latest = review.compactions.last().context("this session has not been compacted")?;
                say(if brief { &latest.brief } else { &latest.restoration })?;
                return Ok(Outcome::Fine);
            }
            if shown.json { say_json(&review) } else { say(report::write(&review, all)) }?;
            return Ok(Outcome::attention_if(review.needs_attention()));
        }
        Command::State(shown) => {
            let state = engine.memory.working_state(&to_read(&shown.session)?)?;
            if shown.json { say_json(&state) } else { say(state.markdown.trim_end()) }
        }
        Command::Handoff { to: Some(folder), cancel: true, .. } => {
            let waited = engine.memory.cancel_handoff(&engine.context.resolve(&folder))?;
            say(if waited { "The handoff is taken back." } else { "No handoff was waiting there." })
        }
        Command::Handoff { shown, to: Some(folder), .. } => {
            let transcript = to_read(&shown.session)?;
            let folder = engine.memory.send_handoff(&transcript, &engine.context.resolve(&folder))?;
            let handoff = engine.memory.save_handoff(&transcript)?;
            let headline = &handoff.headline;
            if shown.json { say_json(&handoff) } else { say(format_args!("The next session that starts in {folder} gets “{headline}” in full. It needs the hooks, and waits for a week.")) }
        }
        Command::Handoff { shown, .. } => {
            let transcript = to_read(&shown.session)?;
            let saved = engine.memory.save_handoff(&transcript);
            match &saved {
                Ok(handoff) => style::warn(format_args!("saved as {}", handoff.path.display())),
                Err(error) => style::warn(format_args!("not saved: {error:#}")),
            }
            let handoff = saved.or_else(|_| engine.memory.handoff(&transcript))?;
            if shown.json { say_json(&handoff) } else { say(handoff.markdown.trim_end()) }
        }
        Command::Pins { json: true } => say_json(&engine.memory.all_pins()?),
        Command::Pins { .. } => say(pins(&engine.memory.all_pins()?)),
        Command::Pin { text, kind, project: true, .. } => {
            let text = text.join(" ");
            let item = Item::is_id(&text).then(|| engine.memory.item(&to_read(&None).ok()?, &text).ok()).flatten();
            let (text, kind) = item.map_or((text, kind), |item| (item.wording(), item.kind));
            let pin = engine.memory.pin_project(&engine.context.cwd, &text, kind, engine.memory.caller())?;
            confirm("Pinned for every session of this repository:", &pin)
        }
        Command::Unpin { chosen, project: true } => {
            confirm("Unpinned", &engine.memory.unpin_project(&engine.context.cwd, &chosen.item, engine.memory.caller())?)
        }
        Command::Pin { text, kind, which, .. } => {
            let (transcript, text) = (to_change(&which)?, text.join(" "));
            let known = Item::is_id(&text) && engine.memory.item(&transcript, &text).is_ok();
            let item = if known {
                engine.memory.pin_item(&transcript, &text)
            } else {
                engine.memory.pin(&transcript, &text, kind, engine.memory.caller())
            };
            confirm("Pinned", &item?)
        }
        Command::Unpin { chosen, .. } => {
            confirm("Unpinned", &engine.memory.unpin(&to_change(&chosen.which)?, &chosen.item, engine.memory.caller())?)
        }
        Command::Dismiss { chosen, undo: true, .. } => {
            confirm("Reporting again", &engine.memory.undismiss(&to_change(&chosen.which)?, &chosen.item)?)
        }
        Command::Dismiss { chosen, reason, .. } => {
            let reason = match reason {
                Some(Reason::Done) => Dismissal::Done,
                Some(Reason::Changed) => Dismissal::Changed,
                Some(Reason::NotNeeded) => Dismissal::NotNeeded,
                None => Dismissal::Unstated,
            };
            confirm(
                "Dismissed",
                &engine.memory.dismiss(&to_change(&chosen.which)?, &chosen.item, reason, engine.memory.caller())?,
            )
        }
        Command::Promote { chosen, dry_run } => {
            let transcript = to_change(&chosen.which)?;
            let make = if dry_run { Memory::promotion } else { Memory::promote };
            let change = make(&engine.memory, &transcript, &chosen.item)?;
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
    let whose = if item.speaker == Speaker::User {
        "your"
    } else {
        "the agent's"
    };
    say(format_args!(
        "{done} {BOLD}{}{BOLD:#}, {whose} {}: {}",
        item.id,
        item.kind.noun(),
        item.wording()
    ))
}

fn pins(groups: &[PinGroup]) -> String {
    let group = |group: &PinGroup| {
        let owner = match &group.owner {
            PinOwner::Project(folder) => format!("every session in {}", one_line(folder, 300)),
            PinOwner::Session(id) => format!("session {}", one_line(id, 80)),
        };
        let row = |pin: &Item| {
            let whose = if pin.speaker == Speaker::User {
                ""
            } else {
                " (the agent's)"
            };
            format!("\n  {DIM}{}{DIM:#}  {}{whose}", pin.id, pin.wording())
        };
        format!(
            "{BOLD}{}{BOLD:#}  {DIM}{owner}{DIM:#}{}",
            group.name,
            group.pins.iter().map(row).collect::<String>()
        )
    };
    let listed = groups
        .iter()
        .map(group)
        .reduce(|all, next| format!("{all}\n\n{next}"));
    listed.unwrap_or_else(|| {
        "Nothing is pinned. `freeboard pin TEXT` pins for a session, and --project for all of a repository's.".into()
    })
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
