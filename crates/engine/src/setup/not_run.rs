//! Finds hooks that are installed, and that an agent's sessions still do not run.

use std::collections::BTreeMap;
use std::path::Path;

use freeboard_agents::{Agent, Stamp};
use freeboard_core::snapshot::{Problem, ProblemKind, SessionView, State};
use jiff::{SignedDuration, Timestamp};

use super::{Reach, Setup};
use crate::roots::{hook_file, own_root, system_root};

/// A running Claude Code takes up new hooks in under two seconds.
const TAKEN_UP_WITHIN: SignedDuration = SignedDuration::from_secs(10);

impl Setup {
    /// For each folder in which installed hooks do not run because their agent does not trust it,
    /// why. The folders are those of `sessions`, and the one that this command runs in. Each comes
    /// with whether a session may be live there.
    pub(crate) fn distrusted_folders(&self, sessions: &[SessionView]) -> BTreeMap<String, bool> {
        let system = system_root(&self.context);
        let mut found = BTreeMap::new();
        for status in self
            .statuses_of_files(Reach::User)
            .iter()
            .filter(|status| status.works())
        {
            let is_its_own = |session: &&SessionView| {
                Path::new(&session.transcript).starts_with(&status.root)
                    && session.host.is_none()
                    && !session.cwd.is_empty()
            };
            let of_sessions = sessions
                .iter()
                .filter(is_its_own)
                .map(|session| (Path::new(&session.cwd), session.may_be_live()));
            let here = self.context.cwd.as_path();
            // The app starts in the home folder or above it, where nobody runs an agent.
            let here = (!self.context.home.starts_with(here)).then_some((here, false));
            for (folder, is_live) in of_sessions.chain(here) {
                if let Some(why) = status.agent.distrusts(&status.root, &system, folder) {
                    *found.entry(why).or_default() |= is_live;
                }
            }
        }
        found
    }

    /// Hooks that look right can still be ignored, as they are when any other setting in their file
    /// has the wrong type. The sign is that sessions have worked since the file last changed, and
    /// no hook saw any of them.
    pub(crate) fn ignored_hooks(&self, sessions: &[SessionView]) -> Option<Problem> {
        Agent::ALL
            .into_iter()
            .find_map(|agent| self.hooks_ignored_by(agent, sessions))
    }

    fn hooks_ignored_by(&self, agent: Agent, sessions: &[SessionView]) -> Option<Problem> {
        let why = agent.profile().why_hooks_are_ignored?;
        let root = own_root(&self.context, agent);
        let path = hook_file(&self.context, agent, &root);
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
