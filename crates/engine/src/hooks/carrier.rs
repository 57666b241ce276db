//! How much the hooks of one event can carry between them, and how a text is made to fit.

use freeboard_agents::{HOOK_OUTPUT_LIMIT, HookSource};
use freeboard_memory::{Room, capacity, parts};

use super::HookRun;

/// A text that does not fit is tried again with one part in this many less room.
const SHRINK: usize = 12;
/// With less room than this there is no point in trying again.
const HOPELESS: usize = 1_000;

/// What carries a text to the agent.
#[derive(Clone, Copy)]
pub enum Carrier {
    /// One answer with no limit.
    Whole,
    /// This many hooks, each within the client's limit.
    Hooks(u8),
}

impl Carrier {
    /// The hooks of a session's start.
    pub fn at_start(run: &HookRun) -> Self {
        let profile = run.transcript.agent.profile();
        // Hooks that an early release installed name no part, and lift no limit.
        let names_part = run.args.part.is_some();
        let lifts_limit = profile.context_limit_key.is_some();
        let has_no_limit = run.args.source == HookSource::Module || profile.record_parts == 0;
        if has_no_limit || (lifts_limit && names_part) {
            Self::Whole
        } else if !lifts_limit && (names_part || run.state.hooks.has_parts) {
            Self::Hooks(profile.record_parts)
        } else {
            Self::Hooks(1)
        }
    }

    /// The most of what `write` gives that can be carried, as one text for each hook. Some clients
    /// count bytes, so it may take a few tries. The last try is the one that is given.
    pub fn fit(
        self,
        run: &HookRun,
        mut room: Room,
        mut write: impl FnMut(Room) -> String,
    ) -> Vec<String> {
        let measure = run.transcript.agent.profile().hook_text_size;
        let Self::Hooks(count) = self else {
            return parts(&write(room), usize::MAX, measure);
        };
        room = room.within(capacity(count.into(), HOOK_OUTPUT_LIMIT));
        loop {
            let texts = parts(&write(room), HOOK_OUTPUT_LIMIT, measure);
            if texts.len() <= count.into() || room.carried < HOPELESS {
                return texts;
            }
            room = room.within(room.carried - room.carried / SHRINK);
        }
    }
}
