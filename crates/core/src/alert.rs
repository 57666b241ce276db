//! When a session is worth a notification, and what it says.

use serde::{Deserialize, Serialize};

use crate::advice::Chore;
use crate::limit::AtTrigger;
use crate::snapshot::{Risk, SessionView, State};
use crate::text::{counted, short_tokens};

/// How far a count must fall below the warning line to arm a session again without a compaction (a rewind, a larger
/// window). Counts wobble by up to 25,000 between prompts, which this share of any real trigger exceeds.
const REARM_BELOW: f64 = 0.7;
const NAMED_IN_A_MERGE: usize = 4;

/// The highest risk that the user has been told of in a session's present context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Told {
    pub compactions: u64,
    pub risk: Risk,
}

impl Told {
    /// Takes in the session as it is now. True if it has crossed a line that the user has not been told of.
    pub fn crossed(&mut self, session: &SessionView) -> bool {
        let emptied = session.risk == Risk::Ok && (session.load() as f64) < session.warning_at as f64 * REARM_BELOW;
        if self.risk > Risk::Ok && (emptied || session.compactions != self.compactions) {
            *self = Self::default();
        }
        let crossed = session.risk > self.risk;
        if crossed {
            *self = Self { compactions: session.compactions, risk: session.risk };
        }
        crossed
    }
}

/// A notification, as plain text.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub title: String,
    pub body: String,
    pub risk: Risk,
    pub about: About,
}

#[derive(Clone, Debug, PartialEq)]
pub enum About {
    /// The session with this id is filling.
    Room(String),
    /// A compaction of the session with this id lost something.
    Loss(String),
    /// Several sessions, or none.
    General,
}

impl Notice {
    /// One notice for all the sessions that crossed a line together.
    pub fn crossings(sessions: &[&SessionView]) -> Option<Self> {
        let risk = sessions.iter().map(|session| session.risk).max()?;
        if let [session] = sessions {
            let title = format!("{} · {}", risk.words(), session.name());
            return Some(Self { title, body: warning(session), risk, about: About::Room(session.id.clone()) });
        }
        let row = |session: &&SessionView| format!("{}, {} left", session.name(), short_tokens(session.room()));
        let mut rows: Vec<_> = sessions.iter().take(NAMED_IN_A_MERGE).map(row).collect();
        if sessions.len() > NAMED_IN_A_MERGE {
            rows.push(format!("and {} more", sessions.len() - NAMED_IN_A_MERGE));
        }
        let title = format!("{} are close to compaction", counted(sessions.len(), "session"));
        Some(Self { title, body: rows.join("\n"), risk, about: About::General })
    }

    /// A good moment in a session that is already known to be at risk.
    pub fn moment(session: &SessionView) -> Self {
        let title = format!("Good moment to compact · {}", session.name());
        Self { title, body: warning(session), risk: session.risk, about: About::Room(session.id.clone()) }
    }

    /// After "Copy /compact" on a notification, where no window can say it.
    pub fn copied(terminal: &str, chores: &[Chore]) -> Self {
        let first: String = chores.iter().map(|chore| format!("\nFirst: {}", chore.title)).collect();
        let body = format!("Paste it into {terminal}.{first}");
        Self { title: "Checkpoint saved and /compact copied".into(), body, risk: Risk::Ok, about: About::General }
    }

    pub fn loss(session: &SessionView, lost: usize) -> Self {
        Self {
            title: format!("Compaction lost {} · {}", counted(lost, "item"), session.name()),
            body: "Open Freeboard, or run `freeboard audit`, to give back what the agent no longer has.".into(),
            risk: Risk::Warning,
            about: About::Loss(session.id.clone()),
        }
    }
}

/// The room left and what to do about it.
pub fn warning(session: &SessionView) -> String {
    let outcome = match session.at_trigger {
        AtTrigger::Compacts | AtTrigger::CompactsWhenRefused => "it compacts",
        AtTrigger::Stops => "it stops: auto-compaction is off",
    };
    let forecast = session.forecast.as_ref().map(|forecast| format!(", {}", forecast.text)).unwrap_or_default();
    let action = next_step(session);
    format!("{} left before {outcome} ({}{forecast}). {action}", short_tokens(session.room()), session.fill())
}

pub fn next_step(session: &SessionView) -> &str {
    match (&session.advice, session.state, session.risk) {
        (_, State::Busy | State::Waiting, _) => "Run /compact at its next pause.",
        (Some(advice), _, _) => &advice.text,
        (_, _, Risk::Critical) => "Run /compact now.",
        _ => "Run /compact soon.",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn session(tokens: u64, compactions: u64) -> SessionView {
        let (warning_at, critical_at, trigger) = (133_600, 150_300, 167_000);
        let risk = Risk::of(tokens, warning_at, critical_at);
        let project = "shop".into();
        SessionView { project, tokens, compactions, warning_at, critical_at, trigger, risk, ..SessionView::default() }
    }

    #[test]
    fn each_upward_crossing_is_told_once() {
        let day = [
            (100_000, 0, false),
            (135_000, 0, true),
            (110_000, 0, false),
            (136_000, 0, false),
            (151_000, 0, true),
            (140_000, 0, false),
            (160_000, 0, false),
            (140_000, 1, true),
            (40_000, 1, false),
            (155_000, 1, true),
        ];
        let mut told = Told::default();
        for (tokens, compactions, expected) in day {
            assert_eq!(told.crossed(&session(tokens, compactions)), expected, "at {tokens}");
        }
    }

    #[test]
    fn a_busy_session_is_told_to_wait_for_its_pause() {
        let busy = SessionView { state: State::Busy, at_trigger: AtTrigger::Stops, ..session(151_000, 0) };
        let body = Notice::crossings(&[&busy]).unwrap().body;
        assert!(body.starts_with("16k left before it stops"), "{body}");
        assert!(body.ends_with("at its next pause."), "{body}");
    }

    #[test]
    fn crossings_that_come_together_are_merged() {
        let (a, b) = (session(140_000, 0), session(160_000, 0));
        let notice = Notice::crossings(&[&b, &a]).unwrap();
        assert_eq!((notice.risk, notice.body.as_str()), (Risk::Critical, "shop, 7k left\nshop, 27k left"));
    }
}
