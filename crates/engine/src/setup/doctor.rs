//! Checks each part of the set-up, and says how to mend what is wrong.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use freeboard_agents::{HookCall, InstalledHook};
use freeboard_core::snapshot::{ProblemKind, Snapshot};
use freeboard_core::text::counted;
use serde::Serialize;
use ts_rs::TS;

use super::{HookState, HookStatus, Reach};
use crate::files::private_folder;
use crate::hooks::{DOCTOR_SESSION, doctor_answer};
use crate::repo::Repo;
use crate::{Engine, Flags};

const HOOK_WAIT: Duration = Duration::from_secs(5);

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
        Self { subject: subject.into(), health, detail: detail.to_string() }
    }

    fn of(subject: &str, outcome: Result<String>, failing: Health, mend: &str) -> Self {
        match outcome {
            Ok(detail) => Self::new(subject, Health::Ok, detail),
            Err(error) => Self::new(subject, failing, format_args!("{error:#}. {mend}")),
        }
    }
}

impl Engine {
    pub fn doctor(&self) -> Vec<Checkup> {
        let snapshot = self.survey(Flags::default());
        let mut checks = check_folders(&snapshot);
        checks.push(Checkup::of("Config", self.check_config(), Health::Fault, "Correct that line, or remove it."));
        let mend = "Check that the folder is writable and the disk has room, or set FREEBOARD_HOME.";
        checks.push(Checkup::of("Store", self.check_store(), Health::Fault, mend));
        checks.extend(self.store_problems().iter().map(|problem| Checkup::new("Store", Health::Fault, problem)));
        let mend = "With hooks installed, warnings still appear in the agent's own window.";
        checks.push(Checkup::of("Notifications", crate::notify::service(), Health::Note, mend));

        let mut statuses = self.hook_statuses(Reach::User);
        let known = |status: &HookStatus| statuses.iter().any(|user| user.path == status.path);
        let project = self.hook_statuses(Reach::Project).into_iter();
        statuses
            .extend(project.filter(|status| status.state != HookState::Absent && !known(status)).collect::<Vec<_>>());
        checks.extend(statuses.iter().map(|status| self.check_hooks(status)));
        let ignored = self.ignored_hooks(&snapshot.sessions);
        checks.extend(ignored.map(|problem| Checkup::new("Hooks", Health::Fault, problem)));
        if let Some(last) = self.last_hook_fault() {
            let detail = format!("A hook gave up: {last}. Earlier causes are in {}.", self.hook_log().display());
            checks.push(Checkup::new("Hook log", Health::Note, detail));
        }
        checks
    }

    fn check_config(&self) -> Result<String> {
        self.config()?;
        let context = &self.context;
        if let Some(problem) = self.project_config(&context.cwd, &Repo::of(&context.cwd).top).problem {
            bail!("{problem}");
        }
        let absent = if context.config_file.exists() { "" } else { " (not there, so the defaults hold)" };
        Ok(format!("{}{absent}", context.config_file.display()))
    }

    fn check_store(&self) -> Result<String> {
        let data = &self.context.data;
        private_folder(data)
            .and_then(|()| tempfile::tempfile_in(data)?.write_all(b"?"))
            .with_context(|| format!("cannot write in {}", data.display()))?;
        self.verify_store()?;
        Ok(self.store_path().display().to_string())
    }

    fn check_hooks(&self, status: &HookStatus) -> Checkup {
        let subject = format!("{} hooks", status.agent_name);
        let stated =
            |health| Checkup::new(&subject, health, format_args!("{}: {}", status.path.display(), status.detail));
        match status.state {
            HookState::Absent | HookState::Awaiting => stated(Health::Note),
            HookState::Broken => stated(Health::Fault),
            HookState::Installed => {
                let run = |hook| self.try_hook(hook).with_context(|| format!("the {} hook failed", hook.event));
                let ran = status.hooks.iter().try_for_each(run);
                let ran = ran.map(|()| format!("{}: all {} ran", status.path.display(), status.hooks.len()));
                Checkup::of(&subject, ran, Health::Fault, "Run `freeboard install`.")
            }
        }
    }

    /// Runs it as the client would.
    fn try_hook(&self, hook: &InstalledHook) -> Result<()> {
        // A Windows command has a path that needs no quotes, so every shell there does the same as no shell.
        let (program, args) = match hook.shell_command.as_deref().filter(|_| cfg!(unix)) {
            Some(command) => (Path::new("/bin/sh"), vec!["-c", command]),
            None => (Path::new(&hook.program), vec!["hook"]),
        };
        let payload = HookCall::sample(&hook.event, DOCTOR_SESSION);
        let answer = crate::child::output(Command::new(program).args(args), &payload, HOOK_WAIT)?;
        ensure!(answer.trim() == doctor_answer(), "{} is not this version of Freeboard", hook.program);
        Ok(())
    }
}

fn check_folders(snapshot: &Snapshot) -> Vec<Checkup> {
    let found = format!("{} in {}", counted(snapshot.sessions.len(), "recent session"), snapshot.roots.join(", "));
    let mut checks = vec![Checkup::new("Folders", Health::Ok, found)];
    for problem in &snapshot.problems {
        checks.extend(match problem.kind {
            ProblemKind::Folder => {
                let detail = format!("{problem}. Mount it or let this user read it, or take it out of `roots`.");
                Some(Checkup::new("Folders", Health::Fault, detail))
            }
            ProblemKind::File | ProblemKind::Config => Some(Checkup::new("Files", Health::Note, problem)),
            ProblemKind::Store | ProblemKind::Hooks => None,
        });
    }
    checks
}
