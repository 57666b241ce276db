//! What is kept of a session as its transcript is read.

use freeboard_agents::Settings;
use freeboard_core::advice::Advisor;
use freeboard_core::event::{Detail, Entry, Event};
use freeboard_core::gauge::Gauge;
use freeboard_core::turn::LatestTurn;
use serde::{Deserialize, Serialize};

use super::arrival::Arrival;
use crate::cursor::{Cached, Fold};

/// Advice needs only the latest work, so text more than this many bytes from the end is not
/// decoded.
const DECODED_TAIL: u64 = 2 << 20;

/// The small state that is kept for every recent session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SessionFold {
    /// How full it is.
    pub gauge: Gauge,
    /// Where it is heading.
    pub advisor: Advisor,
    /// How its latest turn stands.
    pub turn: LatestTurn,
    /// The id of its latest compaction. It is empty before the first.
    pub compaction_id: String,
    /// How many times the user has gone back in it.
    pub rewinds: u64,
    /// Whether the record has arrived since the latest compaction.
    pub(super) arrival: Arrival,
    /// What has been read of its client's settings files.
    pub(super) settings: Settings,
    /// The count of turns when its process was first found gone. More turns after that mean that it
    /// runs elsewhere.
    pub(super) gone_at: Option<u64>,
}

impl Fold for SessionFold {
    const EXACT: bool = false;

    fn afresh(&self) -> Self {
        Self::default()
    }

    fn apply(&mut self, entry: &Entry) {
        self.gauge.apply(entry);
        self.advisor.apply(entry, &self.gauge);
        self.turn.apply(&entry.event);
        self.arrival.apply(&entry.event);
        match &entry.event {
            Event::Compacted(boundary) => self.compaction_id.clone_from(&boundary.id),
            Event::Rewind { .. } => self.rewinds += 1,
            _ => {}
        }
    }

    fn detail(&self, remaining: u64) -> Detail {
        if self.gauge.seeks_title() || self.arrival.is_expected() || remaining < DECODED_TAIL {
            Detail::Full
        } else {
            Detail::Counts
        }
    }
}

impl Cached for SessionFold {
    const NAME: &'static str = "gauge";
}
