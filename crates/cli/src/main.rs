//! The `freeboard` command: arguments in, text out. Every decision is the engine's.

mod advice;
mod check;
mod explain;
mod review;
mod style;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use freeboard_engine::{Context, Engine};

/// Shows how near each coding-agent session is to compaction, and gives back what one drops.
#[derive(Parser)]
#[command(name = "freeboard", version, args_conflicts_with_subcommands = true, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: check::Args,
}

const AFTER_HELP: &str = "With no command, it runs `check`. SESSION is an id, a unique prefix or a transcript's path; \
                          left out, it is the calling agent's session, else this folder's latest.\n\n\
                          Exit 0: fine. Exit 1: something needs attention. Exit 2: an error.";

#[derive(Subcommand)]
enum Command {
    /// List sessions, worst first; exit 1 if one is at risk
    Check(check::Args),
    /// Show how a session's trigger was derived
    Explain(explain::Args),
    #[command(flatten)]
    Review(review::Command),
    #[command(flatten)]
    Advice(advice::Command),
}

/// How a command that ran to its end exits.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Fine,
    NeedsAttention,
}

impl Outcome {
    fn attention_if(needed: bool) -> Self {
        if needed { Self::NeedsAttention } else { Self::Fine }
    }
}

fn main() -> ExitCode {
    let args = Cli::parse();
    match run(args.command.unwrap_or(Command::Check(args.check))) {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::NeedsAttention) => ExitCode::from(1),
        Err(error) => {
            style::warn(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(command: Command) -> Result<Outcome> {
    let engine = Engine::new(Context::from_process()?);
    match command {
        Command::Check(args) => check::run(&engine, &args),
        Command::Explain(args) => explain::run(&engine, &args),
        Command::Review(command) => review::run(&engine, command),
        Command::Advice(command) => advice::run(&engine, &command),
    }
}
