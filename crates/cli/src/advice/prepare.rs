//! `freeboard prepare`: everything for a compaction that the user asks for.

use anyhow::Result;
use freeboard_core::snapshot::State;
use freeboard_core::text::short_tokens;
use freeboard_engine::{Engine, Intent};

use crate::style::{BOLD, DIM, say, say_json};

#[derive(clap::Args)]
pub struct Args {
    session: Option<String>,
    /// Print only the /compact line, for a pipe to the clipboard
    #[arg(long, group = "form")]
    line: bool,
    /// Print only a prompt that asks the agent to write down what it has learned
    #[arg(long, group = "form")]
    write_down: bool,
    /// Print JSON
    #[arg(long, group = "form")]
    json: bool,
}

pub fn run(engine: &Engine, args: &Args) -> Result<()> {
    engine.config.user()?;
    let ready = engine.preparer.prepare(
        &engine
            .sessions
            .locate(args.session.as_deref(), Intent::Write)?,
    )?;
    if args.json {
        return say_json(&ready);
    }
    if args.line || args.write_down {
        return say(if args.line {
            ready.command
        } else {
            ready.write_down
        });
    }
    let session = &ready.session;
    say(format_args!(
        "{BOLD}{}{BOLD:#}  {}%, {}",
        session.name(),
        session.percent,
        session.fill()
    ))?;
    if ready.saving > 0 {
        say(format_args!(
            "After {}, each prompt would resend about {} fewer tokens.",
            session.compact_command,
            short_tokens(ready.saving)
        ))?;
    }
    say(format_args!(
        "{DIM}Checkpoint saved in {}{DIM:#}",
        ready.checkpoint.path.display()
    ))?;
    if !ready.chores.is_empty() {
        say(format_args!("\n{BOLD}Worth doing first{BOLD:#}"))?;
    }
    for chore in &ready.chores {
        say(format_args!("  {}", chore.title))?;
        chore
            .examples
            .iter()
            .try_for_each(|example| say(format_args!("    {example}")))?;
        if chore.count > chore.examples.len() {
            say(format_args!(
                "    {DIM}and {} more{DIM:#}",
                chore.count - chore.examples.len()
            ))?;
        }
    }
    let when = match session.state {
        State::Busy | State::Waiting => "At its next pause, paste",
        State::Ended => "Once it is resumed, paste",
        State::Idle | State::Unknown => "Paste",
    };
    say(format_args!(
        "\n{BOLD}{when} this into {}{BOLD:#}\n{}",
        ready.terminal, ready.command
    ))?;
    say(format_args!(
        "\n{DIM}With --write-down: a prompt that has the agent save what it has learned \
         first.{DIM:#}"
    ))
}
