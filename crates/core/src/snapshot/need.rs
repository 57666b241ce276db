//! The one rule for whether a session needs its user. The tray, the pages, the terminal and
//! notifications all ask it.

use serde::Serialize;
use ts_rs::TS;

use super::{RecordState, SessionView, State};
use crate::request::StopKind;
use crate::text::short_tokens;
use crate::turn::TurnState;

/// Why a session needs its user.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Need {
    /// Which of the reasons it is.
    pub kind: NeedKind,
    /// The reason in words, with the call, question or error that it concerns.
    pub text: String,
}

/// The reasons. A session that has several is known by the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum NeedKind {
    /// The client has a dialog open.
    Approval,
    /// A compaction that was asked for failed.
    CompactionFailed,
    /// The turn ended on an error, such as a rate limit.
    Error,
    /// The agent asked something.
    Question,
    /// The session stopped in the middle of a turn.
    CutShort,
    /// The record did not reach the agent after the latest compaction.
    NotGivenBack,
    /// It is near its trigger, and nothing will compact it.
    Filling,
    /// The agent stopped with a test failing.
    FailingTest,
}

impl NeedKind {
    /// Whether the work stands still until the user comes.
    pub fn is_standstill(self) -> bool {
        matches!(
            self,
            Self::Approval | Self::Error | Self::Question | Self::CutShort
        )
    }

    /// A word or two, for a menu or a table.
    pub fn label(self) -> &'static str {
        match self {
            Self::Approval => "waiting",
            Self::CompactionFailed => "compaction failed",
            Self::Error => "error",
            Self::Question => "question",
            Self::CutShort => "cut short",
            Self::NotGivenBack => "not given back",
            Self::Filling => "nearly full",
            Self::FailingTest => "test failing",
        }
    }
}

impl SessionView {
    /// Why the session needs its user, if it does.
    pub fn need(&self) -> Option<Need> {
        let kind = self.need_kind()?;
        let text = match kind {
            NeedKind::Approval | NeedKind::Error | NeedKind::Question | NeedKind::CutShort => {
                self.outcome()
            }
            NeedKind::CompactionFailed => self.compaction_stop.as_ref()?.sentence(),
            NeedKind::NotGivenBack => "The record was not given back after its compaction".into(),
            NeedKind::Filling => format!(
                "It has {} tokens left before its trigger",
                short_tokens(self.room())
            ),
            NeedKind::FailingTest => "It stopped with a test failing".into(),
        };
        Some(Need { kind, text })
    }

    /// The rule itself.
    pub fn need_kind(&self) -> Option<NeedKind> {
        if self.muted || self.stale || (self.seen && !self.may_be_live()) {
            return None;
        }
        let standstill = self.standstill();
        let stop = self.compaction_stop.as_ref().map(|stop| stop.kind);
        let is_at_work = self.state == State::Busy || matches!(self.turn, TurnState::Working(_));
        if stop == Some(StopKind::Failed) && standstill != Some(NeedKind::Approval) {
            Some(NeedKind::CompactionFailed)
        } else if standstill.is_some() {
            standstill
        } else if self.record == Some(RecordState::NotGivenBack) {
            Some(NeedKind::NotGivenBack)
        } else if self.counts() && self.at_risk() && !self.is_handled() {
            Some(NeedKind::Filling)
        } else if self.test_failing && !is_at_work {
            Some(NeedKind::FailingTest)
        } else {
            None
        }
    }

    fn standstill(&self) -> Option<NeedKind> {
        match (self.state, &self.turn) {
            (_, TurnState::Asked(_)) => Some(NeedKind::Question),
            (State::Waiting, _) => Some(NeedKind::Approval),
            (State::Busy, _) => None,
            (_, TurnState::Failed(_)) => Some(NeedKind::Error),
            // At the keyboard, it is the user who interrupts.
            (_, TurnState::Interrupted) if self.headless => Some(NeedKind::CutShort),
            (State::Ended, TurnState::Working(_)) => Some(NeedKind::CutShort),
            // A client calls itself idle a moment before it writes the end of its turn. With no
            // call left open, the turn may have been ended by Esc before its reply began.
            (State::Idle, TurnState::Working(Some(_))) if self.rested => Some(NeedKind::CutShort),
            _ => None,
        }
    }

    /// How the session ended, or what it is doing or waiting for.
    pub fn outcome(&self) -> String {
        let (words, subject) = match (self.state, &self.turn) {
            (State::Ended, TurnState::Asked(question)) => {
                ("Ended with a question for you", Some(question))
            }
            (_, TurnState::Asked(question)) => {
                ("Waiting for your answer to its question", Some(question))
            }
            (State::Waiting, TurnState::Working(call)) => {
                ("Waiting for your approval or answer", call.as_ref())
            }
            (State::Waiting, _) => ("Waiting for your approval or answer", None),
            (State::Busy, TurnState::Working(call)) => ("Still working", call.as_ref()),
            (State::Busy, _) => ("Still working", None),
            (_, TurnState::Failed(error)) => ("Stopped on an error", Some(error)),
            (_, TurnState::Interrupted) => ("Cut short by an interruption", None),
            (State::Ended, TurnState::Working(call)) => {
                ("Ended in the middle of its turn", call.as_ref())
            }
            (State::Idle, TurnState::Working(call)) => {
                ("Stopped in the middle of its turn", call.as_ref())
            }
            (State::Unknown, TurnState::Working(call)) => {
                ("Last seen in the middle of its turn", call.as_ref())
            }
            (State::Ended, TurnState::Finished) => ("Finished its turn and ended", None),
            (_, TurnState::Finished) => ("Finished its turn", None),
        };
        subject.map_or_else(|| words.into(), |subject| format!("{words}: {subject}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::snapshot::{Risk, Snapshot};

    /// A session that has stood like this all night.
    fn parked(state: State, turn: TurnState) -> SessionView {
        SessionView {
            state,
            turn,
            rested: true,
            parked: true,
            ..SessionView::default()
        }
    }

    #[test]
    fn a_session_that_stands_still_needs_its_user_however_long_ago_it_stopped() {
        use NeedKind::{Approval, CutShort, Error, Question};
        let working = || TurnState::Working(None);
        let failed = || TurnState::Failed("429".into());
        let table = [
            (State::Waiting, working(), Some(Approval)),
            (State::Idle, failed(), Some(Error)),
            (State::Ended, failed(), Some(Error)),
            (State::Busy, failed(), None),
            (
                State::Idle,
                TurnState::Asked("Push?".into()),
                Some(Question),
            ),
            (State::Ended, working(), Some(CutShort)),
            (State::Unknown, working(), None),
            (State::Idle, working(), None),
            (
                State::Idle,
                TurnState::Working(Some("make".into())),
                Some(CutShort),
            ),
            (State::Idle, TurnState::Interrupted, None),
            (State::Idle, TurnState::Finished, None),
        ];
        for (state, turn, kind) in table {
            let mut session = parked(state, turn);
            assert_eq!(session.need_kind(), kind, "{state:?} {:?}", session.turn);
            session.seen = true;
            assert_eq!(
                session.need_kind().is_some(),
                kind.is_some() && state != State::Ended
            );
            session.muted = true;
            assert_eq!(session.need_kind(), None);
        }
    }

    #[test]
    fn it_comes_first_and_the_fullest_still_colours_the_icon() {
        let full = SessionView {
            state: State::Busy,
            risk: Risk::Critical,
            ..SessionView::default()
        };
        let waiting = parked(State::Waiting, TurnState::Working(None));
        let mut snapshot = Snapshot {
            sessions: vec![full.clone(), waiting.clone()],
            ..Snapshot::default()
        };
        snapshot.sort();
        assert_eq!(snapshot.headline(), "2 sessions need you");
        assert_eq!(snapshot.sessions[0], waiting);
        assert_eq!(snapshot.worst(), Some(&full));
    }
}
