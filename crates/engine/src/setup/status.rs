//! Decides whether Freeboard is installed in a folder. The window, the tray, `install` and `doctor`
//! all ask here.

use std::path::{Path, PathBuf};

use anyhow::Result;
use freeboard_agents::{Agent, Consent, InstalledHook, Stamp};
use freeboard_core::snapshot::{Problem, ProblemKind};
use serde::Serialize;
use ts_rs::TS;

use super::{Reach, Setup, Trial};
use crate::context::Context;
use crate::files::read_text;
use crate::repo::Repo;
use crate::roots::{Root, hook_file, own_root, system_root};

/// How Freeboard's hooks stand in one file of an agent's.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct HookStatus {
    /// The agent's name as people write it.
    pub agent_name: &'static str,
    /// The file.
    pub path: PathBuf,
    /// How they stand.
    pub state: HookState,
    /// The state in words, and for a fault that installing does not mend, how to mend it.
    pub cause: String,
    /// The same for a terminal, with the command that helps.
    pub detail: String,
    /// Whether installing would add, update or mend them.
    pub install_helps: bool,
    #[serde(skip)]
    pub(crate) agent: Agent,
    /// The folder of the sessions that the hooks are for.
    pub root: PathBuf,
    /// The file's, so that a status differs after any change to it.
    #[serde(skip)]
    stamp: Option<Stamp>,
    #[serde(skip)]
    pub(crate) hooks: Vec<InstalledHook>,
    /// An organisation's settings keep any hook from running.
    #[serde(skip)]
    pub(crate) forbidden: bool,
}

/// How the hooks in one file stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HookState {
    /// The file has none of them.
    Absent,
    /// They are all there, and nothing is known against them.
    Installed,
    /// The hooks work, but the plugin is missing or may not do all that it could.
    Limited,
    /// The agent runs them only once the user has approved them there.
    Awaiting,
    /// They work, but an earlier release wrote them and they carry less than they could.
    Outdated,
    /// They are there, and some or all cannot run.
    Broken,
    /// They belong to another machine, whose folder is synced or mounted here.
    Elsewhere,
}

impl HookStatus {
    pub(crate) fn problem(&self) -> Option<Problem> {
        (self.state == HookState::Broken)
            .then(|| Problem::new(ProblemKind::Hooks, self.path.display(), &self.cause))
    }

    /// Takes in what only watching the sessions shows: that hooks which look right are not run.
    pub fn with_problems(self, problems: &[Problem]) -> Self {
        let about = |problem: &&Problem| {
            problem.kind == ProblemKind::Hooks && Path::new(&problem.path) == self.path
        };
        match problems.iter().find(about) {
            Some(problem) if self.works() => {
                self.with_finding(Finding::new(HookState::Broken, &problem.cause), Reach::User)
            }
            _ => self,
        }
    }

    pub(crate) fn works(&self) -> bool {
        matches!(
            self.state,
            HookState::Installed | HookState::Limited | HookState::Outdated
        )
    }

    /// The status with this finding in place of the one that it had.
    fn with_finding(self, finding: Finding, reach: Reach) -> Self {
        let Finding {
            state,
            mut cause,
            mut install_does,
        } = finding;
        let is_read_only = self
            .path
            .metadata()
            .is_ok_and(|file| file.permissions().readonly());
        if is_read_only && state != HookState::Limited && install_does.take().is_some() {
            cause += " The file is read-only: make it writable first.";
        }
        let flag = if reach == Reach::User {
            ""
        } else {
            " --project"
        };
        let detail = match install_does {
            Some(effect) => format!("{cause} `freeboard install{flag}` {effect}."),
            None => cause.clone(),
        };
        Self {
            state,
            cause,
            detail,
            install_helps: install_does.is_some(),
            ..self
        }
    }
}

/// A state and its cause.
struct Finding {
    state: HookState,
    cause: String,
    /// What installing would do about it, such as `adds them`.
    install_does: Option<&'static str>,
}

impl Finding {
    /// One that installing would not change.
    fn new(state: HookState, cause: impl ToString) -> Self {
        Self {
            state,
            cause: cause.to_string(),
            install_does: None,
        }
    }

    fn install_does(self, effect: &'static str) -> Self {
        Self {
            install_does: Some(effect),
            ..self
        }
    }
}

impl Setup {
    /// Whether Freeboard is installed, for each folder in `reach`.
    pub fn hook_statuses(&self, reach: Reach) -> Vec<HookStatus> {
        let statuses = self.statuses_of_files(reach).into_iter();
        match reach {
            Reach::User => statuses
                .map(|status| self.with_plugin(self.tried(status)))
                .collect(),
            Reach::Project => statuses.collect(),
        }
    }

    /// The status of hooks that read right, once one of them has been run.
    fn tried(&self, status: HookStatus) -> HookStatus {
        let reads_right = status.works() || status.state == HookState::Awaiting;
        let Some(hook) = status.hooks.first() else {
            return status;
        };
        if !reads_right {
            return status;
        }
        let finding = match Trial::recent(hook, &self.context.home) {
            Trial::Answered => return status,
            Trial::OtherVersion => {
                let cause = format!(
                    "The hooks run {}, which is not this version of Freeboard.",
                    hook.program
                );
                Finding::new(HookState::Outdated, cause).install_does("updates them")
            }
            Trial::Failed(why) => {
                let cause = format!("The hooks run {}, and {why}.", hook.program);
                Finding::new(HookState::Broken, cause).install_does("mends them")
            }
        };
        status.with_finding(finding, Reach::User)
    }

    /// The status of hooks that work, once the plugin beside them has been looked at.
    fn with_plugin(&self, status: HookStatus) -> HookStatus {
        if status.state != HookState::Installed {
            return status;
        }
        let root = &status.root;
        let program = status
            .hooks
            .first()
            .and_then(|hook| hook.path(&self.context.home));
        let finding = match status
            .agent
            .limits_plugin(root, &system_root(&self.context))
        {
            Some(why) => Finding::new(
                HookState::Limited,
                format_args!("The hooks are installed. {why}"),
            ),
            None if program
                .as_ref()
                .is_some_and(|program| self.plugin().has_stale_files(&status, program)) =>
            {
                let cause =
                    "The plugin's files are not all as this version of Freeboard writes them.";
                Finding::new(HookState::Outdated, cause).install_does("updates them")
            }
            None if program.is_some_and(|program| {
                self.plugin().lacks_plugin(status.agent, root, &program)
            }) =>
            {
                let cause = "The hooks are installed, but the plugin is missing or out of date.";
                Finding::new(HookState::Limited, cause).install_does("adds it")
            }
            None => return status,
        };
        status.with_finding(finding, Reach::User)
    }

    /// The statuses as far as reading the hooks' files shows.
    pub(super) fn statuses_of_files(&self, reach: Reach) -> Vec<HookStatus> {
        let in_project = |agent: Agent| {
            let folder = Repo::of(&self.context.cwd)
                .top
                .join(agent.profile().root_folder);
            let root = own_root(&self.context, agent);
            let path = folder.join(agent.profile().hook_file);
            status(&self.context, agent, &root, path, reach)
        };
        match reach {
            Reach::User => self
                .folders()
                .agent_folders()
                .iter()
                .map(|(agent, folder)| self.status_in(*agent, folder))
                .collect(),
            Reach::Project => self
                .folders()
                .with_default()
                .into_iter()
                .filter(|agent| !agent.profile().owns_hook_file)
                .map(in_project)
                .collect(),
        }
    }

    /// `None` for a root that Freeboard found by itself, such as one in WSL.
    pub(crate) fn status_of(&self, root: &Root) -> Option<HookStatus> {
        (root.own.is_some() || self.folders().listed_folders().contains(&root.path))
            .then(|| self.tried(self.status_in(root.agent(), &root.path)))
    }

    /// A listed folder may be synced from another machine. The sign is hooks that run a program
    /// which is not here, and which this machine's own hooks never ran.
    pub(super) fn status_in(&self, agent: Agent, folder: &Path) -> HookStatus {
        let context = &*self.context;
        let own = own_root(context, agent);
        let of = |folder: &Path| {
            status(
                context,
                agent,
                folder,
                hook_file(context, agent, folder),
                Reach::User,
            )
        };
        let found = of(folder);
        let gone = missing_program(&found.hooks, context);
        match gone.filter(|gone| {
            folder != own && missing_program(&of(&own).hooks, context).as_ref() != Some(gone)
        }) {
            Some(program) => {
                let detail = format!(
                    "Left alone: its hooks run {}, so they seem to be another machine's.",
                    program.display()
                );
                found.with_finding(Finding::new(HookState::Elsewhere, detail), Reach::User)
            }
            None => found,
        }
    }
}

/// The status of the hook file at `path`, for the agent whose sessions lie in `root`.
fn status(context: &Context, agent: Agent, root: &Path, path: PathBuf, reach: Reach) -> HookStatus {
    // A client that is started in a subfolder reads that folder's settings.
    let projects = [context.cwd.clone(), Repo::of(&context.cwd).top];
    let ban = projects
        .iter()
        .find_map(|project| agent.forbids_hooks(root, &system_root(context), project));
    let text = read_text(&path);
    let (hooks, consent) = match text.and_then(|text| read_hooks(agent, &text, &path, root)) {
        Ok((hooks, consent)) => {
            let refusal = ban.as_ref().map(|ban| Consent::Refused(ban.to_string()));
            (hooks, Ok(refusal.unwrap_or(consent)))
        }
        Err(fault) => (Vec::new(), Err(fault)),
    };
    let by_plugin = hooks.is_empty() && reach == Reach::User && agent.has_plugin_with_hooks(root);
    let finding = match consent {
        Err(fault) => Finding::new(
            HookState::Broken,
            format_args!(
                "No hook in this file runs: {}. Correct the file.",
                fault.root_cause()
            ),
        ),
        Ok(Consent::Refused(why)) if by_plugin || !hooks.is_empty() => {
            Finding::new(HookState::Broken, why)
        }
        Ok(Consent::Refused(why)) => Finding::new(
            HookState::Absent,
            format_args!("Not installed, and they would not run: {why}"),
        ),
        _ if by_plugin => Finding::new(HookState::Installed, "Installed with the plugin."),
        _ if hooks.is_empty() => {
            Finding::new(HookState::Absent, "Not installed.").install_does("adds them")
        }
        Ok(consent) => judge(context, agent, &hooks, &consent),
    };
    let status = HookStatus {
        agent_name: agent.profile().name,
        stamp: Stamp::of(&path),
        path,
        state: finding.state,
        cause: String::new(),
        detail: String::new(),
        install_helps: false,
        agent,
        root: root.into(),
        hooks,
        forbidden: ban.is_some_and(|ban| ban.managed),
    };
    status.with_finding(finding, reach)
}

/// Freeboard's hooks in a file's text, and whether the agent runs them.
fn read_hooks(
    agent: Agent,
    text: &str,
    path: &Path,
    root: &Path,
) -> Result<(Vec<InstalledHook>, Consent)> {
    Ok((
        agent.installed_hooks(text)?,
        agent.consent(text, path, root)?,
    ))
}

/// The state of hooks that are in their file, and that no setting forbids.
fn judge(context: &Context, agent: Agent, hooks: &[InstalledHook], consent: &Consent) -> Finding {
    let profile = agent.profile();
    let mut programs = hooks.iter().filter_map(|hook| hook.path(&context.home));
    if let Some(program) = programs.find(|path| path.is_file() && !is_executable(path)) {
        let cause = format!(
            "The hooks run {}, which is not executable. Run `chmod +x` on it.",
            program.display()
        );
        return Finding::new(HookState::Broken, cause);
    }
    // Hooks that were synced from another machine look further, and may well find this machine's
    // program.
    let finds_another = |hook: &InstalledHook| {
        let others = hook.other_paths(&context.home, context.variable("PATH").unwrap_or_default());
        others.into_iter().any(|path| is_executable(&path))
    };
    if let Some(program) = missing_program(hooks, context)
        && !hooks.first().is_some_and(finds_another)
    {
        let cause = format!("The hooks run {}, which has moved.", program.display());
        return Finding::new(HookState::Broken, cause).install_does("mends them");
    }
    let is_missing = |event: &&&str| {
        !freeboard_agents::OPTIONAL_HOOK_EVENTS.contains(event)
            && hooks.iter().all(|hook| hook.event != **event)
    };
    if let Some(event) = profile.hook_events.iter().find(is_missing) {
        let cause = format!("The {event} hook is missing.");
        return Finding::new(HookState::Broken, cause).install_does("adds it");
    }
    if matches!(consent, Consent::Awaited) {
        let cause = format!(
            "Installed, and awaiting your approval in {}: it asks when it next starts.",
            profile.name
        );
        return Finding::new(HookState::Awaiting, cause);
    }
    let parts = hooks.iter().filter(|hook| hook.args().part.is_some());
    if parts.count() < profile.record_parts.into() {
        let cause = "These hooks give back at most 10,000 characters of the record.";
        return Finding::new(HookState::Outdated, cause).install_does("updates them");
    }
    Finding::new(HookState::Installed, "Installed.")
}

fn missing_program(hooks: &[InstalledHook], context: &Context) -> Option<PathBuf> {
    hooks
        .iter()
        .filter_map(|hook| hook.path(&context.home))
        .find(|program| !program.is_file())
}

#[cfg(unix)]
fn is_executable(program: &Path) -> bool {
    program
        .metadata()
        .is_ok_and(|file| std::os::unix::fs::PermissionsExt::mode(&file.permissions()) & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(program: &Path) -> bool {
    program.is_file()
}
