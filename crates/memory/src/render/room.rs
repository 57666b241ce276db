//! How much the agent can be given.

use freeboard_core::event::Tokens;

/// The most characters that a record takes, however large the context.
pub const LARGEST_RECORD: usize = 60_000;
/// The least, however small. It holds the frame and the latest messages.
const SMALLEST_RECORD: usize = 3_000;
const CHARACTERS_PER_TOKEN: f64 = 4.0;

/// How much the agent can be given, and how it reaches the rest.
#[derive(Clone, Copy, Debug)]
pub struct Room<'a> {
    /// The characters that the record aims to stay within. Only pins can take it past this.
    pub budget: usize,
    /// The characters that the client can carry, which nothing passes.
    pub carried: usize,
    /// What reads a line of the transcript whole, where the agent has such a tool.
    pub reader: Option<&'a str>,
    /// Whether a file is still there. An image is named only while it is.
    pub file_exists: fn(&str) -> bool,
}

impl Room<'_> {
    /// This many characters, for an agent with no tools.
    pub const fn of(budget: usize) -> Self {
        Self {
            budget,
            carried: usize::MAX,
            reader: None,
            file_exists: |_| false,
        }
    }

    /// This share of a session's trigger.
    pub fn for_trigger(trigger: Tokens, percent: f64) -> Self {
        let characters = trigger as f64 * percent / 100.0 * CHARACTERS_PER_TOKEN;
        Self::of((characters as usize).clamp(SMALLEST_RECORD, LARGEST_RECORD))
    }

    /// Narrowed to what the client can carry.
    pub fn within(self, carried: usize) -> Self {
        let carried = self.carried.min(carried);
        Self {
            budget: self.budget.min(carried),
            carried,
            ..self
        }
    }

    /// What is left after this many characters.
    pub fn less(self, taken: usize) -> Self {
        Self {
            budget: self.budget.saturating_sub(taken),
            carried: self.carried.saturating_sub(taken),
            ..self
        }
    }
}
