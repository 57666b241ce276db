//! Says what state the hooks are in, for each folder.

use std::path::{Path, PathBuf};

use freeboard_agents::{Agent, Consent, HookFile, InstalledHook, Stamp};
use freeboard_core::snapshot::{Problem, ProblemKind, SessionView, State};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use ts_rs::TS;

use super::{Reach, Setup};
use crate::context::Context;
use crate::files::read_text;
use crate::repo::Repo;
use crate::roots::{Root, own_root, system_root};

/// A running Claude Code takes up new hooks in under two seconds.
const TAKEN_UP_WITHIN: SignedDuration = SignedDuration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct HookStatus {
    pub agent_name: &'static str,
    pub path: PathBuf,
    pub state: HookState,
    /// The state in words, and for a fault, how to mend it.
    pub detail: String,
    /// Whether installing would add, update or mend them.
    pub install_helps: bool,
    #[serde(skip)]
    pub(crate) agent: Agent,
    /// The file's, so that a status differs after any change to it.
    #[serde(skip)]
    stamp: Option<Stamp>,
    #[serde(skip)]
    pub(crate) hooks: Vec<InstalledHook>,
    /// An organisation's settings keep any hook from running.
    #[serde(skip)]
    pub(crate) forbidden: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HookState {
    Absent,
    Installed,
    /// The agent runs them only once the user has approved them there.
    Awaiting,
    /// They work, but an earlier release wrote them and they carry less than they could.
    Outdated,
    Broken,
    /// They belong to another machine, whose folder is synced or mounted here.
    Elsewhere,
}

impl HookStatus {
    pub(crate) fn problem(&self) -> Option<Problem> {
        (self.state == HookState::Broken)
            .then(|| Problem::new(ProblemKind::Hooks, self.path.display(), &self.detail))
    }

    /// Takes in what only watching the sessions shows: that hooks which look right are not run.
    pub fn with_problems(self, problems: &[Problem]) -> Self {
        let about = |problem: &&Problem| {
            problem.kind == ProblemKind::Hooks && Path::new(&problem.path) == self.path
        };
        match problems.iter().find(about).filter(|_| self.works()) {
            Some(problem) => Self {
                state: HookState::Broken,
                detail: problem.cause.clone(),
                install_helps: false,
                ..self
            },
            None => self,
        }
    }

    pub(crate) fn works(&self) -> bool {
        matches!(self.state, HookState::Installed | HookState::Outdated)
    }
}

impl Setup {
    pub fn hook_statuses(&self, reach: Reach) -> Vec<HookStatus> {
        let in_project = |agent: Agent| {
            let folder = Repo::of(&self.context.cwd)
                .top
                .join(agent.profile().root_folder);
            status(
                &self.context,
                agent,
                folder.join(agent.profile().hook_file),
                reach,
            )
        };
        match reach {
            Reach::User => self
                .agent_folders()
                .iter()
                .map(|(agent, folder)| self.status_in(*agent, folder))
                .collect(),
            Reach::Project => self.agents().map(in_project).collect(),
        }
    }

    /// `None` for a root that Freeboard found by itself, such as one in WSL.
    pub(crate) fn status_of(&self, root: &Root) -> Option<HookStatus> {
        (root.own.is_some() || self.listed_folders().contains(&root.path))
            .then(|| self.status_in(root.agent(), &root.path))
    }

    /// A listed folder may be synced from another machine. The sign is hooks that run a program which is not here, and
    /// which this machine's own hooks never ran.
    fn status_in(&self, agent: Agent, folder: &Path) -> HookStatus {
        let (context, own) = (&*self.context, own_root(&self.context, agent));
        let of = |folder: &Path| {
            status(
                context,
                agent,
                folder.join(agent.profile().hook_file),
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
                HookStatus {
                    state: HookState::Elsewhere,
                    detail,
                    install_helps: false,
                    ..found
                }
            }
            None => found,
        }
    }

    /// Hooks that look right can still be ignored, as they are when any other setting in their file has the wrong type.
    /// The sign is that sessions have worked since the file last changed, and no hook saw any of them.
    pub(crate) fn ignored_hooks(&self, sessions: &[SessionView]) -> Option<Problem> {
        Agent::ALL
            .into_iter()
            .find_map(|agent| self.hooks_ignored_by(agent, sessions))
    }

    fn hooks_ignored_by(&self, agent: Agent, sessions: &[SessionView]) -> Option<Problem> {
        let why = agent.profile().why_hooks_are_ignored?;
        let root = own_root(&self.context, agent);
        let path = root.join(agent.profile().hook_file);
        let since = Stamp::of(&path)?.time().checked_add(TAKEN_UP_WITHIN).ok()?..Timestamp::now();
        let own = |session: &&SessionView| {
            Path::new(&session.transcript).starts_with(&root) && !session.headless
        };
        let worked = |session: &&SessionView| {
            session.state != State::Unknown
                && session.tokens > 0
                && since.contains(&session.last_active)
        };
        let seen = sessions
            .iter()
            .filter(own)
            .filter(worked)
            .map(|session| self.states.read(&session.id).knobs.is_some())
            .max();
        let cause = format!("The hooks are installed, but no session since has run them. {why}");
        let ignored = seen == Some(false) && self.status_in(agent, &root).works();
        ignored.then(|| Problem::new(ProblemKind::Hooks, path.display(), cause))
    }
}

fn status(context: &Context, agent: Agent, path: PathBuf, reach: Reach) -> HookStatus {
    let own = own_root(context, agent);
    let root = path
        .parent()
        .filter(|_| reach == Reach::User)
        .unwrap_or(&own);
    // A client that is started in a subfolder reads that folder's settings.
    let projects = [context.cwd.clone(), Repo::of(&context.cwd).top];
    let ban = projects
        .iter()
        .find_map(|project| agent.forbids_hooks(root, &system_root(context), project));
    let consent = |file| {
        ban.as_ref().map_or_else(
            || agent.consent(file, &path, root),
            |ban| Consent::Refused(ban.to_string()),
        )
    };
    let install = if reach == Reach::User {
        "freeboard install"
    } else {
        "freeboard install --project"
    };
    let file = read_text(&path)
        .map_err(|error| error.root_cause().to_string())
        .and_then(|text| HookFile::parse(&text));
    let hooks = file.as_ref().map(HookFile::installed).unwrap_or_default();
    // Hooks that were synced from another machine look further, and may well find this machine's program.
    let others = |hook: &InstalledHook| {
        hook.other_paths(&context.home, context.variable("PATH").unwrap_or_default())
    };
    let gone = missing_program(&hooks, context).filter(|_| {
        !hooks
            .iter()
            .take(1)
            .flat_map(others)
            .any(|path| is_executable(&path))
    });
    let by_plugin = hooks.is_empty() && reach == Reach::User && agent.has_plugin_with_hooks(root);
    let locked = hooks
        .iter()
        .filter_map(|hook| hook.path(&context.home))
        .find(|path| path.is_file() && !is_executable(path));
    let parts = hooks
        .iter()
        .filter(|hook| hook.args().part.is_some())
        .count();
    let missing = agent
        .profile()
        .hook_events
        .iter()
        .find(|event| hooks.iter().all(|hook| hook.event != **event));
    let consent = file.as_ref().map(consent);
    let beyond_install = consent.is_err()
        || locked.is_some()
        || ((by_plugin || !hooks.is_empty()) && matches!(consent, Ok(Consent::Refused(_))));
    let (state, detail) = match (consent, gone, missing) {
        (Err(cause), ..) => (
            HookState::Broken,
            format!("No hook in this file runs: {cause}. Correct the file."),
        ),
        (Ok(Consent::Refused(why)), ..) if by_plugin || !hooks.is_empty() => {
            (HookState::Broken, why)
        }
        (Ok(Consent::Refused(why)), ..) => (
            HookState::Absent,
            format!("Not installed, and they would not run: {why}"),
        ),
        _ if by_plugin => (HookState::Installed, "Installed with the plugin.".into()),
        _ if hooks.is_empty() => (
            HookState::Absent,
            format!("Not installed. `{install}` adds them."),
        ),
        _ if locked.is_some() => {
            let program = locked.unwrap_or_default();
            (
                HookState::Broken,
                format!(
                    "The hooks run {}, which is not executable. Run `chmod +x` on it.",
                    program.display()
                ),
            )
        }
        (_, Some(program), _) => (
            HookState::Broken,
            format!(
                "The hooks run {}, which has moved. Run `{install}`.",
                program.display()
            ),
        ),
        (.., Some(event)) => (
            HookState::Broken,
            format!("The {event} hook is missing. Run `{install}`."),
        ),
        (Ok(Consent::Awaited), ..) => {
            let name = agent.profile().name;
            (
                HookState::Awaiting,
                format!(
                    "Installed, and awaiting your approval in {name}: it asks when it next starts."
                ),
            )
        }
        _ if parts < agent.profile().record_parts.into() => (
            HookState::Outdated,
            format!(
                "These hooks give back at most 10,000 characters of the record. `{install}` updates them."
            ),
        ),
        _ => (HookState::Installed, "Installed.".into()),
    };
    let install_helps =
        !beyond_install && !matches!(state, HookState::Installed | HookState::Awaiting);
    HookStatus {
        agent_name: agent.profile().name,
        stamp: Stamp::of(&path),
        path,
        state,
        detail,
        install_helps,
        agent,
        hooks,
        forbidden: ban.is_some_and(|ban| ban.managed),
    }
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
