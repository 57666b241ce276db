//! The part of a session's state that only hooks use.

use freeboard_agents::Process;
use freeboard_core::advice::Reminder;
use freeboard_core::alert::Told;
use freeboard_core::event::Tokens;
use serde::{Deserialize, Serialize};

use super::announced::Announced;

/// What one hook leaves for the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HookProgress {
    /// The ids of the errors that the agent has had a note on in this context.
    pub noted: std::collections::BTreeSet<String>,
    /// The client's process, which a `/clear` keeps.
    pub process: Option<u32>,
    /// The process that has the session open, for a client that keeps no registry.
    pub client: Option<Process>,
    /// The client waits for the user's permission.
    pub waiting: bool,
    /// The number of the last compaction whose record was handed to a client that does not log it.
    pub handed: Option<u32>,
    /// That compaction's id, if it had one by then.
    pub handed_id: Option<String>,
    pub reminder: Reminder,
    /// What the agent's own window has been told.
    pub shown: Announced,
    /// The count of tokens below which there is nothing new to warn of.
    pub quiet_below: Tokens,
    /// A hook for a later part of the record has run, so a hook that names no part is not alone.
    pub has_parts: bool,
    /// The plugin is loaded, so the agent has Freeboard's tools.
    pub has_plugin: bool,
    /// The id of the latest tool call since the last prompt, stop or announced compaction, kept
    /// only under autopilot.
    pub last_call: Option<String>,
    /// A line for the user from a hook that has no way to show one.
    pub notice: Option<String>,
    /// The highest risk that the agent has been told of.
    pub agent_told: Told,
    /// The number of the last compaction that a stop has dealt with.
    #[serde(rename = "briefed")]
    pub checked: u32,
    /// The number of the last compaction that held the agent back.
    pub blocked: u32,
    /// How many compactions are in the history.
    pub recorded: u32,
    /// When the last compaction began, which ends the state file.
    pub marker: Option<String>,
}

impl HookProgress {
    /// Whether the last record that was handed over is that of the compaction with this number and
    /// id.
    pub fn has_handed(&self, number: u64, id: &str) -> bool {
        self.handed.map(u64::from) == Some(number)
            && self.handed_id.as_ref().is_none_or(|handed| handed == id)
    }

    /// Begins the context after the compaction with this number, whose record has been seen to.
    pub fn start_context(&mut self, number: u32) {
        self.reminder = Reminder::default();
        self.quiet_below = 0;
        self.checked = number;
    }
}
