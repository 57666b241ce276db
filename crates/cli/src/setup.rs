//! `install`, `uninstall`, `init` and `doctor`. None of them ever prompts.

use anyhow::Result;
use freeboard_core::text::one_line;
use freeboard_engine::doctor::Health;
use freeboard_engine::setup::{HookState, Reach};
use freeboard_engine::{Change, Engine};

use crate::Outcome;
use crate::style::{self, BAD, BOLD, GOOD, WARN, say, say_json};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add the hooks and the plugin, which give back what a compaction drops
    Install {
        #[command(flatten)]
        args: HookArgs,
        /// Also let Freeboard compact at good moments, which spends tokens
        #[arg(long, conflicts_with = "project")]
        autopilot: bool,
    },
    /// Remove Freeboard's hooks and plugin, and no others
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

pub const AUTOPILOT_COST: &str =
    " Each compaction costs tokens, and autopilot spends them for you.";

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
        if self.project {
            Reach::Project
        } else {
            Reach::User
        }
    }
}

pub fn run(engine: &Engine, command: Command) -> Result<Outcome> {
    match command {
        Command::Install { args, autopilot } => {
            if set_installed(
                engine,
                &engine.setup.plan_install(args.reach())?,
                &args,
                true,
            )? {
                engine.config.create()?;
                if autopilot {
                    engine.config.set("autopilot.enabled", &true.into())?;
                    say(format_args!("Autopilot is on.{AUTOPILOT_COST}"))?;
                }
                let statuses = engine.setup.hook_statuses(args.reach());
                for status in &statuses {
                    let several = statuses
                        .iter()
                        .filter(|other| other.agent_name == status.agent_name)
                        .count()
                        > 1;
                    let place = if several {
                        format!(" ({})", status.path.display())
                    } else {
                        String::new()
                    };
                    let fine = status.state == HookState::Installed;
                    say(format_args!(
                        "{}{place}: {}",
                        status.agent_name,
                        if fine {
                            "hooks are installed."
                        } else {
                            &status.detail
                        }
                    ))?;
                }
            }
        }
        Command::Uninstall(args) => {
            let changes = engine.setup.plan_uninstall(args.reach())?;
            if set_installed(engine, &changes, &args, false)? {
                let had_none = changes.iter().all(Change::is_empty);
                say(if had_none {
                    "Freeboard's hooks are not installed there."
                } else {
                    "Freeboard's hooks are removed."
                })?;
            }
        }
        Command::Init { dry_run } => {
            let changes = engine.setup.plan_init()?;
            if !dry_run {
                engine.setup.init(&changes)?;
            }
            show(&changes, dry_run)?;
        }
        Command::Doctor { json } => return doctor(engine, json),
    }
    Ok(Outcome::Fine)
}

/// False for a dry run.
fn set_installed(
    engine: &Engine,
    changes: &[Change],
    args: &HookArgs,
    wanted: bool,
) -> Result<bool> {
    let backups = if args.dry_run {
        Vec::new()
    } else {
        engine.setup.set_installed(changes, args.reach(), wanted)?
    };
    show_made(changes, &backups, args.dry_run)?;
    for (folder, _) in if wanted && !args.project {
        engine.setup.plugin_folders()?
    } else {
        Vec::new()
    } {
        let verb = if args.dry_run {
            "would go in"
        } else {
            "loads in new sessions from"
        };
        say(format_args!("The plugin {verb} {}", folder.display()))?;
    }
    for fault in if args.project {
        Vec::new()
    } else {
        engine.setup.left_alone(wanted)
    } {
        style::warn(format_args!("{fault:#}"));
    }
    Ok(!args.dry_run)
}

pub fn show_made(changes: &[Change], backups: &[std::path::PathBuf], dry_run: bool) -> Result<()> {
    show(changes, dry_run)?;
    backups
        .iter()
        .try_for_each(|backup| say(format_args!("The file as it was: {}", backup.display())))
}

fn show(changes: &[Change], dry_run: bool) -> Result<()> {
    for change in changes {
        let verb = match (change.is_empty(), dry_run) {
            (true, _) => "No change to",
            (false, true) => "Would change",
            (false, false) => "Changed",
        };
        say(format_args!(
            "{verb} {BOLD}{}{BOLD:#}",
            change.path.display()
        ))?;
        style::say_diff(&change.diff)?;
    }
    Ok(())
}

fn doctor(engine: &Engine, json: bool) -> Result<Outcome> {
    let checks = engine.doctor.run();
    if json {
        say_json(&serde_json::json!({"checks": checks}))?;
    } else {
        for check in &checks {
            let (style, word) = match check.health {
                Health::Ok => (GOOD, "ok"),
                Health::Note => (WARN, "note"),
                Health::Fault => (BAD, "FAULT"),
            };
            say(format_args!(
                "{style}{word:5}{style:#}  {:17}  {}",
                check.subject,
                one_line(&check.detail, 1_000)
            ))?;
        }
    }
    Ok(Outcome::attention_if(
        checks.iter().any(|check| check.health == Health::Fault),
    ))
}
