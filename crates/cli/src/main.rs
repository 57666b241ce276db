//! The `freeboard` command: arguments in, text out. Every decision is the engine's.

mod advice;
mod check;
mod explain;
mod hook;
mod lessons;
mod manual;
mod mcp;
mod prometheus;
mod read;
mod recall;
mod remote;
mod report;
mod review;
mod scope;
mod setup;
mod stats;
mod style;
mod usage;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use freeboard_engine::{Context, Engine, HookArgs, since};

/// Shows how near each coding-agent session is to compaction, and gives back what one drops.
#[derive(Parser)]
#[command(name = "freeboard", version, after_help = AFTER_HELP)]
#[command(args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: check::Args,
}

/// The exit code of a command that could not do its work.
const FAILED: u8 = 2;

const AFTER_HELP: &str = "With no command, it runs `check`. SESSION is an id, a unique prefix or a \
                          transcript's path; left out, it is the calling agent's session, else \
                          this folder's latest. NAME:SESSION is one on the remote called \
                          NAME.\n\nExit 0: fine. Exit 1: something needs attention. Exit 2: an \
                          error.";

#[derive(Subcommand)]
enum Command {
    /// List sessions, worst first; exit 1 if one is at risk
    Check(check::Args),
    /// Show how a session's trigger was derived
    Explain(explain::Args),
    #[command(flatten)]
    Review(review::Command),
    #[command(flatten)]
    Read(read::Command),
    #[command(flatten)]
    Advice(advice::Command),
    /// Show what each session did and lost while you were away; exit 1 if one needs you
    Report(report::Args),
    /// Show what filled the context, and what was paid for twice
    Usage(usage::Args),
    /// List the errors and instructions that keep coming back in this repository
    Lessons {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show compaction metrics and their alerts; exit 1 on a critical one
    Stats(stats::Args),
    #[command(flatten)]
    Setup(setup::Command),
    /// Answer an agent's hook: payload on stdin, and always exit 0
    Hook,
    /// Serve the agent's tools over the Model Context Protocol, on stdin and stdout
    Mcp,
    /// Answer another machine's Freeboard on stdin and stdout
    #[command(hide = true)]
    Serve,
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
        if needed {
            Self::NeedsAttention
        } else {
            Self::Fine
        }
    }
}

fn main() -> ExitCode {
    // Before the arguments are parsed: to a client, exit 2 from a hook means "block".
    let words: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into())
        .collect();
    if words.first().is_some_and(|word| word == "hook") && words.iter().all(|word| word != "--help")
    {
        // Under `ulimit -f`, a write must fail and not kill the hook.
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default()).ok();
        hook::run(HookArgs::parse(&words));
        return ExitCode::SUCCESS;
    }
    run_here_or_there(&words).unwrap_or_else(|error| {
        style::warn(format_args!("{error:#}"));
        ExitCode::from(FAILED)
    })
}

fn run_here_or_there(words: &[String]) -> Result<ExitCode> {
    // No flag is made of signs alone, so `->` is text. The space hides it from the parser, and a
    // query is trimmed.
    let is_signs = |word: &str| {
        word.starts_with('-')
            && word.contains(|c| c != '-')
            && !word.contains(char::is_alphanumeric)
    };
    let recalls = words.first().is_some_and(|word| word == "recall");
    let matches =
        Cli::command().get_matches_from(std::env::args_os().map(|word| match word.to_str() {
            Some(signs) if recalls && is_signs(signs) => format!(" {signs}").into(),
            _ => word,
        }));
    let args = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let engine = Engine::new(Context::from_process()?);
    let session = matches
        .subcommand()
        .and_then(|(_, args)| args.try_get_one::<String>("session").ok()?);
    if let Some(session) = session
        && let Some(code) = remote::run_there(&engine, session, words)?
    {
        return Ok(code);
    }
    let outcome = match args.command {
        Some(command) => run(&engine, command)?,
        None => check::run(&engine, &args.check.with_welcome(words.is_empty()))?,
    };
    Ok(ExitCode::from(u8::from(outcome == Outcome::NeedsAttention)))
}

fn run(engine: &Engine, command: Command) -> Result<Outcome> {
    match command {
        Command::Check(args) => check::run(engine, &args),
        Command::Explain(args) => explain::run(engine, &args),
        Command::Review(command) => review::run(engine, command),
        Command::Advice(command) => advice::run(engine, &command),
        Command::Read(command) => read::run(engine, command).map(|()| Outcome::Fine),
        Command::Mcp => mcp::serve(engine.tools.clone()).map(|()| Outcome::Fine),
        Command::Report(args) => report::run(engine, &args),
        Command::Usage(args) => usage::run(engine, &args).map(|()| Outcome::Fine),
        Command::Lessons { json } => lessons::list(engine, json).map(|()| Outcome::Fine),
        Command::Stats(args) => stats::run(engine, &args),
        Command::Setup(command) => setup::run(engine, command),
        Command::Serve => remote::serve(engine).map(|()| Outcome::Fine),
        Command::Hook => unreachable!("answered before the arguments are parsed"),
        Command::Completions { shell } => {
            style::say(manual::completions(Cli::command(), shell)?).map(|()| Outcome::Fine)
        }
        Command::Manual { folder } => {
            manual::write_all(Cli::command(), &folder).map(|()| Outcome::Fine)
        }
    }
}
