//! The arguments after `freeboard hook`, which say who calls and for what.

use serde::{Deserialize, Serialize};

use crate::common_protocol::CommonProtocol;
use crate::{Agent, HookProtocol};

/// No client is given more hooks than this for the record.
const MOST_PARTS: u8 = 8;

/// Which copy of the hooks made a call. A client runs every copy that it finds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum HookSource {
    /// The user's settings.
    #[default]
    User,
    /// A project's settings.
    Project,
    /// The plugin's hooks.
    Plugin,
    /// The plugin's module, which has no limit on its text.
    Module,
}

/// What follows `freeboard hook`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HookArgs {
    /// Which part of the record this hook carries, from 1. Hooks from the first release name none,
    /// and carry it alone.
    pub part: Option<u8>,
    /// Which copy of the hooks calls.
    pub source: HookSource,
    /// The agent whose protocol it speaks. Hooks of Claude Code and Codex name none.
    pub agent: Option<Agent>,
    /// The event, for a client that does not say in the payload which it is.
    pub event: Option<&'static str>,
}

impl HookArgs {
    /// Anything unknown is ignored, since a hook must never fail.
    pub fn parse(words: &[String]) -> Self {
        let value = |flag: &str| {
            words
                .iter()
                .skip_while(|word| *word != flag)
                .nth(1)
                .map(String::as_str)
        };
        let source = match value("--from") {
            Some("project") => HookSource::Project,
            Some("plugin") => HookSource::Plugin,
            Some("module") => HookSource::Module,
            _ => HookSource::User,
        };
        let agent = value("--agent").and_then(Agent::with_id);
        let events = agent.map_or(&[][..], |agent| agent.profile().hook_events);
        Self {
            agent,
            event: events
                .iter()
                .copied()
                .find(|event| value("--event") == Some(event)),
            part: value("--part")
                .and_then(|part| part.parse().ok())
                .filter(|part| (1..=MOST_PARTS).contains(part)),
            source,
        }
    }

    /// The JSON in which the hook is called.
    pub fn protocol(self) -> &'static dyn HookProtocol {
        self.agent.map_or(&CommonProtocol, |agent| agent.protocol())
    }

    pub(crate) fn words(self) -> String {
        let from = match self.source {
            HookSource::User => "",
            HookSource::Project => " --from project",
            HookSource::Plugin => " --from plugin",
            HookSource::Module => " --from module",
        };
        let flag = |name: &str, value: Option<String>| {
            value.map_or(String::new(), |value| format!(" --{name} {value}"))
        };
        let part = flag("part", self.part.map(|part| part.to_string()));
        let agent = flag("agent", self.agent.map(|agent| agent.profile().id.into()));
        let event = flag("event", self.event.map(String::from));
        format!("hook{part}{from}{agent}{event}")
    }
}
