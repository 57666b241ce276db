//! Checks each part of the set-up, and says how to mend what is wrong.

use std::io::Write;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use freeboard_agents::{HookCall, InstalledHook};
use freeboard_core::snapshot::{ProblemKind, Snapshot};
use freeboard_core::text::counted;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use ts_rs::TS;

use crate::config::ConfigFiles;
use crate::context::Context;
use crate::files::private_folder;
use crate::hooks::{DOCTOR_SESSION, doctor_answer};
use crate::log::Log;
use crate::memory::unreadable_pins;
use crate::repo::Repo;
use crate::sessions::Flags;
use crate::setup::{HookState, HookStatus, Reach, Setup};
use crate::store::Store;
use crate::watch::Scanner;

const HOOK_WAIT: Duration = Duration::from_secs(5);
const FAULTS_MATTER_FOR: SignedDuration = SignedDuration::from_hours(72);

#[derive(Clone, Debug, Serialize, TS)]
pub struct Checkup {
    pub subject: String,
    pub health: Health,
    /// What was found, and for a fault, how to mend it.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// Freeboard works, with less than it could.
    Note,
    Fault,
}

impl Checkup {
    fn new(subject: &str, health: Health, detail: impl ToString) -> Self {
        Self {
            subject: subject.into(),
            health,
            detail: detail.to_string(),
        }
    }

    fn of(subject: &str, outcome: Result<String>, failing: Health, mend: &str) -> Self {
        match outcome {
            Ok(detail) => Self::new(subject, Health::Ok, detail),
            Err(error) => Self::new(subject, failing, format_args!("{error:#}. {mend}")),
        }
    }
}

#[derive(Clone)]
pub struct Doctor {
    pub(crate) context: Arc<Context>,
    pub(crate) config: ConfigFiles,
    pub(crate) store: Store,
    pub(crate) setup: Setup,
    pub(crate) scanner: Scanner,
}

impl Doctor {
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
        checks.extend(
            self.damaged_pins()
                .map(|found| Checkup::new("Pins", Health::Note, &found)),
        );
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

        let mut statuses = self.setup.hook_statuses(Reach::User);
        let known = |status: &HookStatus| statuses.iter().any(|user| user.path == status.path);
        let project = self.setup.hook_statuses(Reach::Project).into_iter();
        statuses.extend(
            project
                .filter(|status| status.state != HookState::Absent && !known(status))
                .collect::<Vec<_>>(),
        );
        checks.extend(statuses.iter().map(|status| self.check_hooks(status)));
        let plugin = self.setup.plugin_folders().unwrap_or_default().into_iter().map(|(folder, placed)| match placed {
            true => Checkup::new("Plugin", Health::Ok, folder.display()),
            false => {
                let mend = "`freeboard install` adds the agent's tools, the slash commands and one-click compaction";
                Checkup::new(
                    "Plugin",
                    Health::Note,
                    format_args!("{} is missing or out of date. {mend}.", folder.display()),
                )
            }
        });
        checks.extend(plugin);
        checks.extend(
            self.setup
                .plugin_limits()
                .iter()
                .map(|why| Checkup::new("Plugin", Health::Note, why)),
        );
        let ignored = self.setup.ignored_hooks(&snapshot.sessions);
        checks.extend(ignored.map(|problem| Checkup::new("Hooks", Health::Fault, problem)));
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

    fn damaged_pins(&self) -> Option<String> {
        let damaged = self.store.read(unreadable_pins).ok()?;
        let pins = counted(damaged, "stored pin");
        (damaged > 0).then(|| {
            format!("{pins} cannot be read and will not be given to the agent; `freeboard pins` lists the rest")
        })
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
        };
        match status.state {
            HookState::Absent if status.forbidden => stated(Health::Fault),
            HookState::Installed if status.hooks.is_empty() => stated(Health::Ok),
            HookState::Absent
            | HookState::Elsewhere
            | HookState::Awaiting
            | HookState::Outdated => stated(Health::Note),
            HookState::Broken => stated(Health::Fault),
            HookState::Installed => {
                let run = |hook| {
                    self.try_hook(hook)
                        .with_context(|| format!("the {} hook failed", hook.event))
                };
                let ran = status.hooks.iter().try_for_each(run);
                let ran = ran
                    .map(|()| format!("{}: all {} ran", status.path.display(), status.hooks.len()));
                Checkup::of(&subject, ran, Health::Fault, "Run `freeboard install`.")
            }
        }
    }

    /// Runs it as the client would.
    fn try_hook(&self, hook: &InstalledHook) -> Result<()> {
        let mut command = match &hook.shell_command {
            Some(line) if cfg!(windows) && line.starts_with('&') => {
                shell("powershell", "-Command", line)
            }
            Some(line) if cfg!(unix) || line.contains("PATH=") => {
                shell(if cfg!(unix) { "/bin/sh" } else { "bash" }, "-c", line)
            }
            _ => {
                let mut direct = Command::new(&hook.program);
                direct.args(&hook.arguments);
                direct
            }
        };
        let payload = HookCall::sample(&hook.event, DOCTOR_SESSION);
        let answer = crate::child::output(&mut command, &payload, HOOK_WAIT)?;
        ensure!(
            !answer.trim().is_empty(),
            "it found no `freeboard` that it can run; put the program on your PATH"
        );
        ensure!(
            answer.trim() == doctor_answer(),
            "{} is not this version of Freeboard",
            hook.program
        );
        Ok(())
    }
}

fn shell(program: &str, flag: &str, line: &str) -> Command {
    let mut command = Command::new(program);
    command.args([flag, line]);
    command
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
            // A remote that answers passes on its own problems, by `NAME:PATH`, and its own `doctor` weighs them.
            ProblemKind::Remote if problem.path.contains(':') => {
                Some(Checkup::new("Remotes", Health::Note, problem))
            }
            ProblemKind::Remote => Some(Checkup::new("Remotes", Health::Fault, problem)),
            ProblemKind::Store | ProblemKind::Hooks => None,
        });
    }
    checks
}
