//! Adds and removes the hooks, and says what state they are in.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use freeboard_agents::{Agent, Consent, HookFile, InstalledHook, Stamp};
use freeboard_core::snapshot::{Problem, ProblemKind, SessionView, State};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use ts_rs::TS;

use crate::files::read_text;
use crate::repo::Repo;
use crate::{Change, Engine};

/// A running Claude Code takes up new hooks in under two seconds.
const TAKEN_UP_WITHIN: SignedDuration = SignedDuration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    User,
    /// The worktree that the command runs in.
    Project,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct HookStatus {
    pub agent_name: &'static str,
    pub path: PathBuf,
    pub state: HookState,
    /// The state in words, and for a fault, how to mend it.
    pub detail: String,
    #[serde(skip)]
    pub(super) hooks: Vec<InstalledHook>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HookState {
    Absent,
    Installed,
    /// The agent runs them only once the user has approved them there.
    Awaiting,
    Broken,
}

impl Engine {
    /// Claude Code's file, and that of each other agent that has been used here.
    fn hook_files(&self, reach: Reach) -> Vec<(Agent, PathBuf)> {
        let present = |agent: &Agent| *agent == Agent::ClaudeCode || self.own_root(*agent).is_dir();
        let file = |agent: Agent| match reach {
            Reach::User => self.own_root(agent),
            Reach::Project => Repo::of(&self.context.cwd).top.join(agent.profile().root_folder),
        };
        Agent::ALL
            .into_iter()
            .filter(present)
            .map(|agent| (agent, file(agent).join(agent.profile().hook_file)))
            .collect()
    }

    /// The `freeboard` command, if a settings file can rely on its path.
    pub(crate) fn lasting_program(&self) -> Result<&Path> {
        let program = &self.context.program;
        if let Some(reason) = fleeting(program) {
            bail!("nothing was installed: {reason}");
        }
        ensure!(program.is_file(), "the `freeboard` command is missing from {}", program.display());
        Ok(program)
    }

    /// Changes nothing; `apply` does.
    pub fn plan_install(&self, reach: Reach) -> Result<Vec<Change>> {
        let program = self.lasting_program()?;
        let plan = |(agent, path): (Agent, PathBuf)| plan(&path, |file| file.with_hooks(agent, program));
        self.hook_files(reach).into_iter().map(plan).collect()
    }

    pub fn plan_uninstall(&self, reach: Reach) -> Result<Vec<Change>> {
        let held = |(_, path): &(Agent, PathBuf)| read_text(path).map_or(true, |text| !text.trim().is_empty());
        self.hook_files(reach).into_iter().filter(held).map(|(_, path)| plan(&path, HookFile::without_hooks)).collect()
    }

    /// Makes planned changes to hook files, each after a backup. Gives the backups' paths.
    pub fn apply(&self, changes: &[Change]) -> Result<Vec<PathBuf>> {
        let mut backups = Vec::new();
        for change in changes {
            backups.extend(change.back_up(&self.context.data.join("backups"))?);
            change.apply()?;
        }
        Ok(backups)
    }

    pub fn hook_statuses(&self, reach: Reach) -> Vec<HookStatus> {
        self.hook_files(reach)
            .into_iter()
            .map(|(agent, path)| status(agent, path, &self.own_root(agent), reach))
            .collect()
    }

    /// Hooks that look right can still be ignored, as they are when any other setting in their file has the wrong type.
    /// The sign is that sessions have worked since the file last changed, and no hook saw any of them.
    pub(crate) fn ignored_hooks(&self, sessions: &[SessionView]) -> Option<Problem> {
        // Codex says for itself which hooks it runs.
        let agent = Agent::ClaudeCode;
        let root = self.own_root(agent);
        let path = root.join(agent.profile().hook_file);
        let since = Stamp::of(&path)?.time().checked_add(TAKEN_UP_WITHIN).ok()?..Timestamp::now();
        let own = |session: &&SessionView| Path::new(&session.transcript).starts_with(&root) && !session.headless;
        let worked = |session: &&SessionView| {
            session.state != State::Unknown && session.tokens > 0 && since.contains(&session.last_active)
        };
        let seen =
            sessions.iter().filter(own).filter(worked).map(|session| self.notes(&session.id).knobs.is_some()).max();
        let cause = "The hooks are installed, but no session since has run them. The client ignores a file in which any \
                     setting has the wrong type: run /doctor in a new session";
        let ignored =
            seen == Some(false) && status(agent, path.clone(), &root, Reach::User).state == HookState::Installed;
        ignored.then(|| Problem::new(ProblemKind::Hooks, path.display(), cause))
    }

    /// For the app, which must show hooks that no longer work.
    pub(crate) fn hook_problem(&self, agent: Agent) -> Option<Problem> {
        let root = self.own_root(agent);
        let status = status(agent, root.join(agent.profile().hook_file), &root, Reach::User);
        (status.state == HookState::Broken)
            .then(|| Problem::new(ProblemKind::Hooks, status.path.display(), status.detail))
    }
}

pub(crate) fn plan(path: &Path, edit: impl FnOnce(&HookFile) -> Result<String, String>) -> Result<Change> {
    let edit = |text: &str| HookFile::parse(text).and_then(|file| edit(&file)).map_err(|cause| anyhow!(cause));
    Change::plan(path, edit).with_context(|| format!("{} was left alone", path.display()))
}

fn status(agent: Agent, path: PathBuf, root: &Path, reach: Reach) -> HookStatus {
    let install = if reach == Reach::User { "freeboard install" } else { "freeboard install --project" };
    let file = read_text(&path).map_err(|error| error.root_cause().to_string()).and_then(|text| HookFile::parse(&text));
    let hooks = file.as_ref().map(HookFile::installed).unwrap_or_default();
    let gone =
        hooks.iter().map(|hook| Path::new(&hook.program)).find(|program| program.is_absolute() && !program.is_file());
    let missing = agent.profile().hook_events.iter().find(|event| hooks.iter().all(|hook| hook.event != **event));
    let (state, detail) = match (file.as_ref().map(|file| agent.consent(file, &path, root)), gone, missing) {
        (Err(cause), ..) => (HookState::Broken, format!("No hook in this file runs: {cause}. Correct the file.")),
        _ if hooks.is_empty() => (HookState::Absent, format!("Not installed. `{install}` adds them.")),
        (Ok(Consent::Refused(why)), ..) => (HookState::Broken, why),
        (_, Some(program), _) => {
            (HookState::Broken, format!("The hooks run {}, which has moved. Run `{install}`.", program.display()))
        }
        (.., Some(event)) => (HookState::Broken, format!("The {event} hook is missing. Run `{install}`.")),
        (Ok(Consent::Awaited), ..) => {
            let name = agent.profile().name;
            (
                HookState::Awaiting,
                format!("Installed, and awaiting your approval in {name}: it asks when it next starts."),
            )
        }
        _ => (HookState::Installed, "Installed.".into()),
    };
    HookStatus { agent_name: agent.profile().name, path, state, detail, hooks }
}

/// Why a hook or a link that names this program would soon point at nothing.
pub fn fleeting(program: &Path) -> Option<&'static str> {
    let names = program.components().filter(|part| matches!(part, Component::Normal(_)));
    let names: Vec<_> = names.map(|part| part.as_os_str().to_string_lossy()).collect();
    match names.as_slice() {
        _ if names.iter().any(|name| name == "AppTranslocation") => {
            Some("macOS is running Freeboard from a temporary copy. Move it to Applications and open it again")
        }
        [volumes, _, bundle, ..] if volumes == "Volumes" && bundle.ends_with(".app") => {
            Some("Freeboard is running from its disk image. Drag it to Applications and open it from there")
        }
        _ if names.iter().any(|name| name.starts_with(".mount_")) => Some(
            "an AppImage has a new path at each start. Unpack it with `--appimage-extract` and run that copy, or \
             install the .deb",
        ),
        _ => None,
    }
}

#[test]
fn a_program_that_is_about_to_vanish_is_known() {
    let is_fleeting = |path: &str| fleeting(Path::new(path)).is_some();
    assert!(is_fleeting("/Volumes/Freeboard/Freeboard.app/Contents/MacOS/freeboard"));
    assert!(is_fleeting("/private/var/folders/x/T/AppTranslocation/1F/d/Freeboard.app/Contents/MacOS/freeboard"));
    assert!(is_fleeting("/tmp/.mount_FreeboX1/usr/bin/freeboard"));
    assert!(!is_fleeting("/Volumes/Disk/Applications/Freeboard.app/Contents/MacOS/freeboard"));
    assert!(!is_fleeting("/usr/bin/freeboard"));
}
