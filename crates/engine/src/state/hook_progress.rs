//! The part of a session's state that only hooks use.

use freeboard_core::advice::Reminder;
use freeboard_core::alert::Told;
use freeboard_core::event::{Cause, Tokens};
use serde::{Deserialize, Serialize};

use super::announced::Announced;
use super::delivery::Delivery;

/// What one hook leaves for the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HookProgress {
    /// The client's process, which a `/clear` keeps.
    pub process: Option<u32>,
    pub reminder: Reminder,
    /// What the agent's own window has been told.
    pub shown: Announced,
    /// The count of tokens below which there is nothing new to warn of.
    pub quiet_below: Tokens,
    pub delivery: Delivery,
    /// Of the last compaction that was announced.
    pub cause: Option<Cause>,
    /// A hook for a later part of the record has run, so a hook that names no part is not alone.
    pub has_parts: bool,
    /// The plugin is loaded, so the agent has Freeboard's tools.
    pub has_plugin: bool,
    /// The id of the latest tool call since the last prompt, stop or announced compaction, kept only under autopilot.
    pub last_call: Option<String>,
    /// A line for the user from a hook that has no way to show one.
    pub notice: Option<String>,
    /// The highest risk that the agent has been told of.
    pub agent_told: Told,
    /// The store could not be read when the pins were due.
    pub owes_pins: bool,
    /// The last compaction, by number, that was given the record; and the last that held the agent back.
    pub briefed: u32,
    pub blocked: u32,
    /// How many compactions are in the history.
    pub recorded: u32,
    /// When the last compaction began, which ends the state file.
    pub marker: Option<String>,
}
