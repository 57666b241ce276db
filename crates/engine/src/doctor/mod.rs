//! Checks each part of the set-up, and says how to mend what is wrong.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use freeboard_agents::InstalledHook;
use freeboard_core::snapshot::{ProblemKind, Snapshot};
use freeboard_core::text::counted;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use ts_rs::TS;

use crate::config::ConfigFiles;
use crate::context::Context;
use crate::files::private_folder;
use crate::log::Log;
use crate::repo::Repo;
use crate::sessions::Flags;
use crate::setup::{HookState, HookStatus, Reach, Setup, Trial};
use crate::store::Store;
use crate::watch::Scanner;

/// An older line in the hooks' log is not brought up.
const FAULTS_MATTER_FOR: SignedDuration = SignedDuration::from_hours(72);
const PLUGIN_ADDS: &str = "adds the agent's tools, the slash commands and one-click compaction";

/// The result of one check.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Checkup {
    /// What was checked.
    pub subject: String,
    /// How it stands.
    pub health: Health,
    /// What was found, and for a fault, how to mend it.
    pub detail: String,
    /// The same for the window, where `detail` names a command.
    #[serde(skip)]
    in_window: Option<String>,
}

/// How a part of the set-up stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    /// It works.
    Ok,
    /// Freeboard works, with less than it could.
    Note,
    /// It does not work, and needs mending.
    Fault,
}

impl Checkup {
    fn new(subject: &str, health: Health, detail: impl ToString) -> Self {
        Self {
            subject: subject.into(),
            health,
            detail: detail.to_string(),
            in_window: None,
        }
    }

    fn in_window(self, detail: impl ToString) -> Self {
        Self {
            in_window: Some(detail.to_string()),
            ..self
        }
    }

    /// The check as the window shows it, which has buttons in place of commands.
    pub(crate) fn for_window(mut self) -> Self {
        if let Some(detail) = self.in_window.take() {
            self.detail = detail;
        }
        self
    }

    fn of(subject: &str, outcome: Result<String>, failing: Health, mend: &str) -> Self {
        match outcome {
            Ok(detail) => Self::new(subject, Health::Ok, detail),
            Err(error) => Self::new(subject, failing, format_args!("{error:#}. {mend}")),
        }
    }
}

/// The service behind `freeboard doctor`.
#[derive(Clone)]
pub struct Doctor {
    pub(crate) context: Arc<Context>,
    pub(crate) config: ConfigFiles,
    pub(crate) store: Store,
    pub(crate) setup: Setup,
    pub(crate) scanner: Scanner,
}

impl Doctor {
    /// Runs every check. That includes trying each installed hook and each remote.
    pub fn run(&self) -> Vec<Checkup> {
        self.scanner.remotes.forget_refusals();
        let snapshot = self.scanner.survey(Flags::default());
        let mut checks = check_folders(&snapshot);
        checks.push(Checkup::of(
            "Config",
            self.check_config(),
            Health::Fault,
            "Correct that line, or remove it.",
        ));
        let mend =
            "Check that the folder is writable and the disk has room, or set FREEBOARD_HOME.";
        checks.push(Checkup::of(
            "Store",
            self.check_store(),
            Health::Fault,
            mend,
        ));
        checks.extend(self.check_pins());
        checks.extend(
            self.store
                .problems()
                .iter()
                .map(|problem| Checkup::new("Store", Health::Fault, problem)),
        );
        let mend = "With hooks installed, warnings still appear in the agent's own window.";
        checks.push(Checkup::of(
            "Notifications",
            crate::notify::service(),
            Health::Note,
            mend,
        ));

        checks.extend(
            self.statuses()
                .iter()
                .map(|status| self.check_hooks(status)),
        );
        checks.extend(self.check_plugin());
        let ignored = self.setup.ignored_hooks(&snapshot.sessions);
        checks.extend(ignored.map(|problem| Checkup::new("Hooks", Health::Fault, problem)));
        for (why, is_live) in self.setup.distrusted_folders(&snapshot.sessions) {
            let health = if is_live { Health::Fault } else { Health::Note };
            checks.push(Checkup::new("Hooks", health, why));
        }
        let hook_log = Log::hooks(&self.context);
        if let Some(last) = hook_log.last_line(Timestamp::now() - FAULTS_MATTER_FOR) {
            let detail = format!(
                "A hook gave up: {last}. Earlier causes are in {}.",
                hook_log.path.display()
            );
            checks.push(Checkup::new("Hook log", Health::Note, detail));
        }
        checks.push(Checkup::new(
            "App log",
            Health::Ok,
            Log::tray(&self.context).path.display(),
        ));
        checks
    }

    /// The user's hooks, and those that this project has besides.
    fn statuses(&self) -> Vec<HookStatus> {
        let mut statuses = self.setup.hook_statuses(Reach::User);
        for status in self.setup.hook_statuses(Reach::Project) {
            let is_known = statuses.iter().any(|known| known.path == status.path);
            if status.state != HookState::Absent && !is_known {
                statuses.push(status);
            }
        }
        statuses
    }

    fn check_plugin(&self) -> Vec<Checkup> {
        let mut checks = Vec::new();
        for (folder, is_placed) in self.setup.plugin_folders().unwrap_or_default() {
            let folder = folder.display();
            checks.push(if is_placed {
                Checkup::new("Plugin", Health::Ok, folder)
            } else {
                let found = format!("{folder} is missing or out of date.");
                let detail = format!("{found} `freeboard install` {PLUGIN_ADDS}.");
                Checkup::new("Plugin", Health::Note, detail)
                    .in_window(format_args!("{found} Installing it {PLUGIN_ADDS}."))
            });
        }
        for why in self.setup.plugin_limits() {
            checks.push(Checkup::new("Plugin", Health::Note, why));
        }
        checks
    }

    fn check_config(&self) -> Result<String> {
        self.config.user()?;
        let context = &self.context;
        if let Some(problem) = self
            .config
            .project(&context.cwd, &Repo::of(&context.cwd).top)
            .problem
        {
            bail!("{problem}");
        }
        let absent = if context.config_file.exists() {
            ""
        } else {
            " (not there, so the defaults hold)"
        };
        Ok(format!("{}{absent}", context.config_file.display()))
    }

    fn check_pins(&self) -> Option<Checkup> {
        let damaged = self.store.read(crate::store::pins::count_unreadable).ok()?;
        if damaged == 0 {
            return None;
        }
        let pins = counted(damaged, "stored pin");
        let found = format!("{pins} cannot be read and will not be given to the agent");
        let detail = format!("{found}; `freeboard pins` lists the rest");
        Some(
            Checkup::new("Pins", Health::Note, detail)
                .in_window(format_args!("{found}; Pins lists the rest")),
        )
    }

    fn check_store(&self) -> Result<String> {
        let data = &self.context.data;
        private_folder(data)
            .and_then(|()| tempfile::tempfile_in(data)?.write_all(b"?"))
            .with_context(|| format!("cannot write in {}", data.display()))?;
        self.store.verify()?;
        Ok(self.store.path().display().to_string())
    }

    fn check_hooks(&self, status: &HookStatus) -> Checkup {
        let subject = format!("{} hooks", status.agent_name);
        let stated = |health| {
            Checkup::new(
                &subject,
                health,
                format_args!("{}: {}", status.path.display(), status.detail),
            )
            .in_window(format_args!("{}: {}", status.path.display(), status.cause))
        };
        match status.state {
            HookState::Absent if status.forbidden => stated(Health::Fault),
            // The plugin has checks of its own.
            HookState::Installed | HookState::Limited if status.hooks.is_empty() => {
                stated(Health::Ok)
            }
            HookState::Absent
            | HookState::Elsewhere
            | HookState::Awaiting
            | HookState::Outdated => stated(Health::Note),
            HookState::Broken => stated(Health::Fault),
            HookState::Installed | HookState::Limited => {
                let ran = status
                    .hooks
                    .iter()
                    .try_for_each(|hook| try_hook(hook, &self.context.home));
                let path = status.path.display();
                match (ran, status.hooks.len()) {
                    (Ok(()), 1) => Checkup::new(&subject, Health::Ok, format!("{path}: it ran")),
                    (Ok(()), count) => {
                        Checkup::new(&subject, Health::Ok, format!("{path}: all {count} ran"))
                    }
                    (Err(error), _) => {
                        let detail = format!("{error:#}. Run `freeboard install`.");
                        Checkup::new(&subject, Health::Fault, detail)
                            .in_window(format_args!("{error:#}. Install the hooks again."))
                    }
                }
            }
        }
    }
}

fn try_hook(hook: &InstalledHook, home: &Path) -> Result<()> {
    let why = match Trial::of(hook, home) {
        Trial::Answered => return Ok(()),
        Trial::OtherVersion => format!("{} is not this version of Freeboard", hook.program),
        Trial::Failed(why) => why,
    };
    bail!("the {} hook failed: {why}", hook.event)
}

fn check_folders(snapshot: &Snapshot) -> Vec<Checkup> {
    let found = format!(
        "{} in {}",
        counted(snapshot.sessions.len(), "recent session"),
        snapshot.roots.join(", ")
    );
    let mut checks = vec![Checkup::new("Folders", Health::Ok, found)];
    for problem in &snapshot.problems {
        checks.extend(match problem.kind {
            ProblemKind::Folder => {
                let detail = format!(
                    "{problem}. Mount it or let this user read it, or take it out of `roots`."
                );
                Some(Checkup::new("Folders", Health::Fault, detail))
            }
            ProblemKind::File | ProblemKind::Config => {
                Some(Checkup::new("Files", Health::Note, problem))
            }
            // A remote that answers passes on its own problems, by `NAME:PATH`, and its own
            // `doctor` weighs them.
            ProblemKind::Remote if problem.path.contains(':') => {
                Some(Checkup::new("Remotes", Health::Note, problem))
            }
            ProblemKind::Remote => Some(Checkup::new("Remotes", Health::Fault, problem)),
            ProblemKind::Store | ProblemKind::Hooks => None,
        });
    }
    checks
}

#[test]
fn the_window_is_told_of_no_command() {
    let home = tempfile::tempdir().unwrap();
    let doctor = crate::Engine::new(Context::scratch(home.path())).doctor;
    let check = doctor.check_hooks(&doctor.statuses()[0]);
    assert!(check.detail.contains("`freeboard install`"), "{check:?}");
    assert!(check.for_window().detail.ends_with(": Not installed."));
}
