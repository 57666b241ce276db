//! The reminder that comes after so many tool calls, whatever the transcript shows.

use serde::{Deserialize, Serialize};

use super::QUIET_BELOW;
use crate::text::counted;

/// The settings of the reminder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(default, deny_unknown_fields)]
pub struct ReminderRules {
    /// Whether there is a reminder at all.
    pub enabled: bool,
    /// The names of the tools that count, between bars, or `*` for all.
    pub tools: String,
    /// The call on which the first reminder falls due.
    pub first: u64,
    /// The calls between later reminders; with 0 there is only the first.
    pub every: u64,
    /// Replaces `first`, and has the reminder spoken on that very call, however empty the context.
    pub threshold: Option<u64>,
}

impl Default for ReminderRules {
    fn default() -> Self {
        Self {
            enabled: true,
            tools: "Edit|Write".into(),
            first: 50,
            every: 25,
            threshold: None,
        }
    }
}

impl ReminderRules {
    /// Whether a call of this tool counts towards the reminder.
    pub fn counts(&self, tool: &str) -> bool {
        self.enabled
            && self
                .tools
                .split('|')
                .map(str::trim)
                .any(|name| name == "*" || name == tool)
    }

    fn falls_on(&self, calls: u64) -> bool {
        let since_first = calls.checked_sub(self.threshold.unwrap_or(self.first).max(1));
        since_first.is_some_and(|since| since.is_multiple_of(self.every))
    }
}

/// One context's count of calls. A compaction replaces it with the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reminder {
    /// How many calls have counted in this context.
    calls: u64,
    due: bool,
}

impl Reminder {
    /// How many calls have counted in this context.
    pub fn calls(&self) -> u64 {
        self.calls
    }

    /// Counts a call of the main conversation. Gives the message if it is to be spoken on this very
    /// call.
    pub fn count(&mut self, tool: &str, rules: &ReminderRules, command: &str) -> Option<String> {
        if !rules.counts(tool) {
            return None;
        }
        self.calls += 1;
        let due = rules.falls_on(self.calls);
        if rules.threshold.is_some() {
            return due.then(|| {
                format!(
                    "{}: consider {command} when this step is done.",
                    self.tally()
                )
            });
        }
        self.due |= due;
        None
    }

    /// Gives the message if one is due and this pause suits it; otherwise it stays due.
    pub fn at_pause(
        &mut self,
        percent: u64,
        stable: bool,
        rules: &ReminderRules,
        command: &str,
    ) -> Option<String> {
        if !(self.due && rules.enabled && stable && percent >= QUIET_BELOW) {
            return None;
        }
        self.due = false;
        let tally = self.tally();
        Some(format!(
            "{tally}, now {percent}% full: a good moment for {command}."
        ))
    }

    fn tally(&self) -> String {
        format!(
            "{} in this context",
            counted(self.calls as usize, "tool call")
        )
    }
}
