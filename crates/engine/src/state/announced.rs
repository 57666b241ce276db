//! What the user has already been told about a session, so that nothing is said twice.

use freeboard_core::alert::Told;
use freeboard_core::snapshot::{NeedKind, SessionView};
use serde::{Deserialize, Serialize};

/// The last of each kind of news that was sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Announced {
    /// The highest risk.
    pub told: Told,
    /// The last good moment that was pointed out.
    pub moment: Option<u64>,
    /// The last compaction, by number, that was said not to have been given back.
    not_given_back: Option<u64>,
    /// How many messages the session had when it was last said to stand still.
    standstill: Option<u64>,
    /// The same, when a compaction was last said to have failed.
    failure: Option<u64>,
}

/// What the user has not been told yet.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct News {
    /// The session crossed a threshold.
    pub crossed: bool,
    /// It is at a good moment to compact.
    pub moment: bool,
    /// It needs the user for something other than room.
    pub need: bool,
}

impl Announced {
    /// Returns what is new about the session, and records it as announced.
    pub fn take(&mut self, session: &SessionView) -> News {
        let crossed = session.counts() && self.told.crossed(session);
        let moment = session.counts() && self.take_moment(session);
        News {
            crossed,
            moment: moment && !crossed,
            need: self.take_need(session),
        }
    }

    fn take_moment(&mut self, session: &SessionView) -> bool {
        let Some(advice) = &session.advice else {
            return false;
        };
        session.at_risk() && !session.is_handled() && is_new(&mut self.moment, advice.moment)
    }

    fn take_need(&mut self, session: &SessionView) -> bool {
        match session.need_kind() {
            // A user who is there answers within minutes, and needs no telling.
            Some(kind) if kind.is_standstill() && session.rested => {
                is_new(&mut self.standstill, session.messages)
            }
            Some(NeedKind::CompactionFailed) => is_new(&mut self.failure, session.messages),
            Some(NeedKind::NotGivenBack) if session.counts() => {
                is_new(&mut self.not_given_back, session.compactions)
            }
            _ => false,
        }
    }
}

/// Notes `now` as told. True if it had not been.
fn is_new(told: &mut Option<u64>, now: u64) -> bool {
    told.replace(now) != Some(now)
}

#[test]
fn a_session_that_stands_still_is_announced_once_and_not_while_its_user_may_be_there() {
    let mut session = SessionView {
        state: freeboard_core::snapshot::State::Waiting,
        ..SessionView::default()
    };
    let mut announced = Announced::default();
    for (messages, rested, is_news) in [
        (4, false, false),
        (4, true, true),
        (4, true, false),
        (9, true, true),
    ] {
        session.messages = messages;
        session.rested = rested;
        session.parked = rested;
        assert_eq!(
            announced.take(&session).need,
            is_news,
            "{messages} {rested}"
        );
    }
}
