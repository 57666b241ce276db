//! `install`, `uninstall`, `init` and `doctor`. None of them ever prompts.

use anyhow::Result;
use freeboard_core::text::one_line;
use freeboard_engine::setup::{Health, HookState, Reach};
use freeboard_engine::{Change, Engine};

use crate::Outcome;
use crate::style::{self, BAD, BOLD, GOOD, WARN, say, say_json};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add the hooks that checkpoint before a compaction and restore after it
    Install(HookArgs),
    /// Remove Freeboard's hooks, and no others
    Uninstall(HookArgs),
    /// Add compaction instructions and a .freeboard.toml to this project
    Init {
        /// Show the change without making it
        #[arg(long)]
        dry_run: bool,
    },
    /// Check the set-up and say how to mend it; exit 1 on a fault
    Doctor {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
pub struct HookArgs {
    /// In this project's settings, not your own
    #[arg(long)]
    project: bool,
    /// Show the change without making it
    #[arg(long)]
    dry_run: bool,
}

impl HookArgs {
    fn reach(&self) -> Reach {
        if self.project { Reach::Project } else { Reach::User }
    }
}

pub fn run(engine: &Engine, command: Command) -> Result<Outcome> {
    match command {
        Command::Install(args) => {
            if change_hooks(engine, &engine.plan_install(args.reach())?, args.dry_run)? {
                engine.create_config()?;
                for status in engine.hook_statuses(args.reach()) {
                    let fine = status.state == HookState::Installed;
                    say(format_args!(
                        "{}: {}",
                        status.agent_name,
                        if fine { "hooks are installed." } else { &status.detail }
                    ))?;
                }
            }
        }
        Command::Uninstall(args) => {
            if change_hooks(engine, &engine.plan_uninstall(args.reach())?, args.dry_run)? {
                say("Freeboard's hooks are not installed there.")?;
            }
        }
        Command::Init { dry_run } => {
            let changes = engine.plan_init()?;
            if !dry_run {
                engine.init(&changes)?;
            }
            show(&changes, dry_run)?;
        }
        Command::Doctor { json } => return doctor(engine, json),
    }
    Ok(Outcome::Fine)
}

/// False for a dry run.
pub fn change_hooks(engine: &Engine, changes: &[Change], dry_run: bool) -> Result<bool> {
    let backups = if dry_run { Vec::new() } else { engine.apply(changes)? };
    show(changes, dry_run)?;
    backups.iter().try_for_each(|backup| say(format_args!("The file as it was: {}", backup.display())))?;
    Ok(!dry_run)
}

fn show(changes: &[Change], dry_run: bool) -> Result<()> {
    for change in changes {
        let verb = match (change.is_empty(), dry_run) {
            (true, _) => "No change to",
            (false, true) => "Would change",
            (false, false) => "Changed",
        };
        say(format_args!("{verb} {BOLD}{}{BOLD:#}", change.path.display()))?;
        style::say_diff(&change.diff)?;
    }
    Ok(())
}

fn doctor(engine: &Engine, json: bool) -> Result<Outcome> {
    let checks = engine.doctor();
    if json {
        say_json(&serde_json::json!({"checks": checks}))?;
    } else {
        for check in &checks {
            let (style, word) = match check.health {
                Health::Ok => (GOOD, "ok"),
                Health::Note => (WARN, "note"),
                Health::Fault => (BAD, "FAULT"),
            };
            say(format_args!("{style}{word:5}{style:#}  {:17}  {}", check.subject, one_line(&check.detail, 1_000)))?;
        }
    }
    Ok(Outcome::attention_if(checks.iter().any(|check| check.health == Health::Fault)))
}
