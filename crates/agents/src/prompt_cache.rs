//! What a request wrote to the prompt cache, for clients that talk to many providers.

use freeboard_core::event::{Event, Tokens};
use serde::{Deserialize, Serialize};

use crate::output::Output;

/// Whether a session's provider has a prompt cache. One that has none counts every request as sent
/// in full.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PromptCache {
    was_used: bool,
}

/// A request's whole input, and the parts of it that were read from the cache and written to it.
pub struct Counts {
    pub input: Tokens,
    pub read: Tokens,
    pub written: Tokens,
}

impl PromptCache {
    /// Takes the counts of the reply that was just given.
    pub fn take(&mut self, counts: Counts, out: &mut Output) {
        self.was_used |= counts.read > 0 || counts.written > 0;
        if self.was_used && out.full() {
            out.push(Event::CacheWritten(match counts.written {
                0 => counts.input.saturating_sub(counts.read),
                written => written,
            }));
        }
    }
}
