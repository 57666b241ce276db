//! The `freeboard` command: arguments in, text out. Every decision is the engine's.

mod advice;
mod check;
mod explain;
mod hook;
mod manual;
mod review;
mod setup;
mod stats;
mod style;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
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
    /// Show compaction metrics and their alerts; exit 1 on a critical one
    Stats(stats::Args),
    #[command(flatten)]
    Setup(setup::Command),
    /// Answer an agent's hook: payload on stdin, and always exit 0
    Hook,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Write the manual page and the completions to a folder, for a package
    #[command(hide = true)]
    Manual { folder: std::path::PathBuf },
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
    // Before the arguments are parsed: to a client, exit 2 from a hook means "block".
    let mut words = std::env::args_os().skip(1);
    if words.next().is_some_and(|word| word == "hook") && words.all(|word| word != "--help") {
        hook::run();
        return ExitCode::SUCCESS;
    }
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
        Command::Stats(args) => stats::run(&engine, &args),
        Command::Setup(command) => setup::run(&engine, command),
        Command::Hook => unreachable!("answered before the arguments are parsed"),
        Command::Completions { shell } => {
            style::say(manual::completions(Cli::command(), shell)?).map(|()| Outcome::Fine)
        }
        Command::Manual { folder } => manual::write_all(Cli::command(), &folder).map(|()| Outcome::Fine),
    }
}
