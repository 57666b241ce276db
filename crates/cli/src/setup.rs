//! `install`, `uninstall`, `init` and `doctor`. None of them ever prompts.

use std::path::PathBuf;

use anyhow::Result;
use freeboard_core::text::one_line;
use freeboard_engine::doctor::Health;
use freeboard_engine::setup::{Applied, HookState, HookStatus, Plan, Reach};
use freeboard_engine::{Change, Engine};

use crate::Outcome;
use crate::style::{self, BAD, BOLD, GOOD, WARN, say, say_json};

/// The most characters that one of `doctor`'s findings takes.
const DETAIL_CHARS: usize = 1_000;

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
    Uninstall {
        #[command(flatten)]
        args: HookArgs,
        /// Also remove Freeboard's data: the archive, the history, pins and handoffs
        #[arg(long, conflicts_with = "project")]
        purge: bool,
    },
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
    /// Also print the lines that change in your files
    #[arg(long)]
    diff: bool,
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
        Command::Install { args, autopilot } => install(engine, &args, autopilot)?,
        Command::Uninstall { args, purge } => {
            uninstall(engine, &args, purge)?;
            match (purge, args.dry_run) {
                (true, true) => say(format_args!(
                    "Would remove Freeboard's data in {}.",
                    engine.context.data.display()
                ))?,
                (true, false) => remove_data(engine)?,
                (false, _) => show_what_stays(engine, args.reach())?,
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

fn install(engine: &Engine, args: &HookArgs, autopilot: bool) -> Result<()> {
    let plan = engine.setup.plan(args.reach(), true)?;
    warn_of_left_alone(engine, args, true);
    if args.dry_run {
        return show_plan("Would add:", &plan, &Applied::default(), true);
    }
    let applied = engine.setup.carry_out(&plan)?;
    show_plan("Added:", &plan, &applied, args.diff)?;
    engine.config.create()?;
    if autopilot {
        engine.config.set("autopilot.enabled", &true.into())?;
        say(format_args!("Autopilot is on.{AUTOPILOT_COST}"))?;
    }
    show_statuses(&engine.setup.hook_statuses(args.reach()))?;
    fill_archive(engine)?;
    show_next(&plan, &applied)
}

fn uninstall(engine: &Engine, args: &HookArgs, purge: bool) -> Result<()> {
    let plan = engine.setup.plan(args.reach(), false)?;
    warn_of_left_alone(engine, args, false);
    if plan.parts.is_empty() {
        return say("Freeboard's hooks are not installed there.");
    }
    if args.dry_run {
        return show_plan("Would remove:", &plan, &Applied::default(), true);
    }
    let mut applied = engine.setup.carry_out(&plan)?;
    // The backups are about to go with the rest of the data, so the user is not sent to them.
    if purge && applied.failures.is_empty() {
        applied.backups.clear();
    }
    show_plan("Removed:", &plan, &applied, args.diff)?;
    if applied.failures.is_empty() {
        say("Freeboard's hooks are removed.")?;
    }
    show_next(&plan, &applied)
}

/// Takes in the sessions that are there, and says what is kept. The hooks are in place by now, so a
/// fault is only told.
fn fill_archive(engine: &Engine) -> Result<()> {
    match engine.archive.update(style::progress("Archiving sessions")) {
        Ok(problems) => problems.iter().for_each(style::warn),
        Err(fault) => style::warn(format_args!("the archive could not be filled: {fault:#}")),
    }
    if let Err(fault) = engine
        .lessons
        .update(None, style::progress("Reading sessions for lessons"))
    {
        style::warn(format_args!("the lessons could not be gathered: {fault:#}"));
    }
    if !engine.archive.is_enabled() {
        return Ok(());
    }
    say(format_args!(
        "The archive keeps each conversation, masked and without file contents, after the agent \
         deletes it ({}). `[archive] enabled = false` stops that.",
        engine.archive.size()
    ))
}

fn show_what_stays(engine: &Engine, reach: Reach) -> Result<()> {
    let data = &engine.context.data;
    if reach == Reach::Project || !data.exists() {
        return Ok(());
    }
    say(format_args!(
        "The archive ({}), the history, pins and handoffs stay in {}. `freeboard uninstall \
         --purge` removes them.",
        engine.archive.size(),
        data.display()
    ))
}

fn remove_data(engine: &Engine) -> Result<()> {
    let context = &engine.context;
    let others = engine.eraser.purge(engine.memory.caller())?;
    say(format_args!(
        "Freeboard's data is removed from {}. If the app is running, quit it, or it starts afresh.",
        context.data.display()
    ))?;
    for path in others {
        say(format_args!(
            "Freeboard did not make {}, so it stays.",
            path.display()
        ))?;
    }
    if context.config_file.exists() {
        say(format_args!(
            "Your settings stay in {}.",
            context.config_file.display()
        ))?;
    }
    Ok(())
}

fn warn_of_left_alone(engine: &Engine, args: &HookArgs, install: bool) {
    if args.reach() == Reach::User {
        for fault in engine.setup.left_alone(install) {
            style::warn(format_args!("{fault:#}"));
        }
    }
}

/// The parts of the plan that did not fail, under `heading`.
fn show_plan(heading: &str, plan: &Plan, applied: &Applied, with_diffs: bool) -> Result<()> {
    let failed = |path: &PathBuf| applied.failures.iter().any(|(failed, _)| failed == path);
    let parts: Vec<_> = plan
        .parts
        .iter()
        .filter(|part| !failed(&part.path))
        .collect();
    if parts.is_empty() {
        return say("No change.");
    }
    say(heading)?;
    for part in parts {
        say(format_args!(
            "  {}: {BOLD}{}{BOLD:#}",
            part.what,
            part.path.display()
        ))?;
        let change = plan.changes.iter().find(|change| change.path == part.path);
        if with_diffs && let Some(change) = change {
            style::say_diff(&change.diff)?;
        }
    }
    if let Some(folder) = applied.backups.first().and_then(|backup| backup.parent()) {
        say(format_args!(
            "Your files as they were are in {}.",
            folder.display()
        ))?;
    }
    Ok(())
}

fn show_statuses(statuses: &[HookStatus]) -> Result<()> {
    for status in statuses {
        let is_sibling =
            |other: &HookStatus| other.agent_name == status.agent_name && other.path != status.path;
        let place = if statuses.iter().any(is_sibling) {
            format!(" ({})", status.path.display())
        } else {
            String::new()
        };
        let (style, words) = match status.state {
            HookState::Installed => (GOOD, "hooks are installed."),
            _ => (WARN, status.detail.as_str()),
        };
        say(format_args!(
            "{}{place}: {style}{words}{style:#}",
            status.agent_name
        ))?;
    }
    Ok(())
}

/// What to do next, or else what failed.
fn show_next(plan: &Plan, applied: &Applied) -> Result<()> {
    applied.check()?;
    plan.next
        .map_or(Ok(()), |next| say(format_args!("Next: {next}")))
}

/// Each change with its diff, and where the files were saved as they were.
pub fn show_made(changes: &[Change], backups: &[PathBuf], dry_run: bool) -> Result<()> {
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
                one_line(&check.detail, DETAIL_CHARS)
            ))?;
        }
    }
    Ok(Outcome::attention_if(
        checks.iter().any(|check| check.health == Health::Fault),
    ))
}
