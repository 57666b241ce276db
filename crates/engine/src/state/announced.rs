//! What the user has already been told about a session, so that nothing is said twice.

use freeboard_core::alert::Told;
use freeboard_core::event::Line;
use freeboard_core::snapshot::SessionView;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Announced {
    pub told: Told,
    /// The last good moment that was pointed out.
    pub moment: Option<u64>,
    /// The last compaction whose loss was reported.
    loss: Line,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct News {
    pub crossed: bool,
    pub moment: bool,
    pub lost: u32,
}

impl Announced {
    /// Returns what is new about the session, and records it as announced.
    pub fn take(&mut self, session: &SessionView) -> News {
        let crossed = self.told.crossed(session);
        let moment = session
            .advice
            .as_ref()
            .filter(|_| session.at_risk() && !session.is_handled())
            .map(|advice| advice.moment);
        let new_moment = moment.is_some() && std::mem::replace(&mut self.moment, moment) != moment;
        let loss = session
            .audit
            .filter(|audit| audit.unrestored > 0 && !audit.briefed && audit.line != self.loss);
        self.loss = loss.map_or(self.loss, |audit| audit.line);
        News {
            crossed,
            moment: new_moment && !crossed,
            lost: loss.map_or(0, |audit| audit.unrestored),
        }
    }
}
