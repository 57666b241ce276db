//! Whether the record has reached the agent since a session's latest compaction.

use freeboard_core::event::Event;
use freeboard_core::snapshot::RecordState;
use freeboard_memory::{MARKER, is_record};
use serde::{Deserialize, Serialize};

/// The hooks send a record that went missing again within a few replies.
const RESENT_WITHIN: u32 = 20;

/// Follows a session's events, without the ledger that an audit needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Arrival {
    /// The session has never been compacted.
    #[default]
    NotCompacted,
    /// The agent has made this many replies since the compaction, without the record.
    Awaited(u32),
    /// A hook gave it, or the user pasted it.
    Arrived,
}

impl Arrival {
    /// Takes in the session's next event.
    pub fn apply(&mut self, event: &Event) {
        *self = match (*self, event) {
            (_, Event::Compacted(_)) => Self::Awaited(0),
            (Self::Awaited(_), Event::Injected(text)) if is_record(text) => Self::Arrived,
            (Self::Awaited(_), Event::Said(said))
                if said.text.starts_with(MARKER) && is_record(&said.text) =>
            {
                Self::Arrived
            }
            (Self::Awaited(replies), Event::Reply(reply)) if !reply.continues => {
                Self::Awaited(replies.saturating_add(1))
            }
            _ => return,
        };
    }

    /// Whether the record is likely to be in the lines that come next, so that their text must be
    /// decoded.
    pub fn is_expected(self) -> bool {
        matches!(self, Self::Awaited(replies) if replies < RESENT_WITHIN)
    }

    /// What a person is told. `has_hooks` says whether anything is there to give a record that has
    /// not come.
    pub fn state(self, has_hooks: bool) -> Option<RecordState> {
        match self {
            Self::NotCompacted => None,
            Self::Arrived => Some(RecordState::GivenBack),
            Self::Awaited(0) if has_hooks => Some(RecordState::Due),
            Self::Awaited(_) => Some(RecordState::NotGivenBack),
        }
    }
}
