//! When a session is worth a notification, and what it says.

use serde::{Deserialize, Serialize};

use crate::advice::Chore;
use crate::limit::{AtTrigger, Source};
use crate::request::RequestStage;
use crate::snapshot::{Need, NeedKind, Risk, SessionView, State};
use crate::text::{counted, short_tokens};

/// How far a count must fall below the warning line to arm a session again without a compaction (a
/// rewind, a larger window). Counts wobble by up to 25,000 between prompts, which this share of any
/// real trigger exceeds.
const REARM_BELOW: f64 = 0.7;
/// How many sessions a notice about several of them names.
const NAMED_IN_A_MERGE: usize = 4;

/// The highest risk that the user has been told of in a session's present context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Told {
    /// How many compactions the session had had then.
    pub compactions: u64,
    /// The risk that the user was told of.
    pub risk: Risk,
}

impl Told {
    /// Takes in the session as it is now. True if it has crossed a line that the user has not been
    /// told of, and can act on.
    pub fn crossed(&mut self, session: &SessionView) -> bool {
        self.rose(session) && !session.is_handled() && !session.is_too_late()
    }

    /// The same, whether or not anything can be done about it.
    pub fn rose(&mut self, session: &SessionView) -> bool {
        let emptied = session.risk == Risk::Ok
            && (session.load() as f64) < session.warning_at as f64 * REARM_BELOW;
        if self.risk > Risk::Ok && (emptied || session.compactions != self.compactions) {
            *self = Self::default();
        }
        let crossed = session.risk > self.risk;
        if crossed {
            *self = Self {
                compactions: session.compactions,
                risk: session.risk,
            };
        }
        crossed
    }
}

/// A notification, as plain text.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    /// The first line.
    pub title: String,
    /// The rest, which may have several lines.
    pub body: String,
    /// How urgent it is.
    pub risk: Risk,
    /// What its buttons act on.
    pub about: About,
}

/// What a notice is about.
#[derive(Clone, Debug, PartialEq)]
pub enum About {
    /// A session is filling.
    Room {
        /// The session's id.
        id: String,
        /// What the user types there to compact.
        command: String,
        /// Whether Freeboard can compact it itself.
        direct: bool,
    },
    /// The session with this id needs the user for something else.
    Session(String),
    /// Several sessions, or none.
    General,
}

impl About {
    fn room(session: &SessionView) -> Self {
        Self::Room {
            id: session.id.clone(),
            command: session.compact_command.clone(),
            direct: session.can_compact,
        }
    }
}

impl Notice {
    /// One notice for all the sessions that crossed a line together.
    pub fn crossings(sessions: &[&SessionView]) -> Option<Self> {
        let risk = sessions.iter().map(|session| session.risk).max()?;
        if let [session] = sessions {
            let title = format!("{} · {}", risk.words(), session.name());
            return Some(Self {
                title,
                body: warning(session),
                risk,
                about: About::room(session),
            });
        }
        let row = |session: &&SessionView| {
            format!("{}, {} left", session.name(), short_tokens(session.room()))
        };
        let title = format!(
            "{} are close to compaction",
            counted(sessions.len(), "session")
        );
        Some(Self {
            title,
            body: merged(sessions.iter().map(row).collect()),
            risk,
            about: About::General,
        })
    }

    /// A good moment in a session that is already known to be at risk.
    pub fn moment(session: &SessionView) -> Self {
        let title = format!("Good moment to compact · {}", session.name());
        Self {
            title,
            body: warning(session),
            risk: session.risk,
            about: About::room(session),
        }
    }

    /// Confirms a press of a button that could only copy, when no window is there to do so.
    pub fn copied(command: &str, why: &str, terminal: &str, chores: &[Chore]) -> Self {
        let first: String = chores
            .iter()
            .map(|chore| format!("\nFirst: {}", chore.title))
            .collect();
        let body = format!("Paste it into {terminal}. Freeboard cannot compact it: {why}.{first}");
        Self {
            title: format!("Checkpoint saved and {command} copied"),
            body,
            risk: Risk::Ok,
            about: About::General,
        }
    }

    /// One notice for all the sessions that came to need the user together, for anything but room.
    pub fn needs(needs: &[(&SessionView, Need)]) -> Option<Self> {
        let row = |(session, need): &(&SessionView, Need)| {
            format!("{}, {}", session.name(), need.kind.label())
        };
        let (title, body, about) = match needs {
            [] => return None,
            [(session, need)] => {
                let (heading, advice) = match need.kind {
                    NeedKind::NotGivenBack => (
                        "Not given back",
                        ". Open Freeboard to copy it for the agent.",
                    ),
                    _ => ("Needs you", ""),
                };
                (
                    format!("{heading} · {}", session.name()),
                    format!("{}{advice}", need.text),
                    About::Session(session.id.clone()),
                )
            }
            _ => (
                format!("{} sessions need you", needs.len()),
                merged(needs.iter().map(row).collect()),
                About::General,
            ),
        };
        Some(Self {
            title,
            body,
            risk: Risk::Warning,
            about,
        })
    }
}

/// The first few rows, and how many more there are.
fn merged(mut rows: Vec<String>) -> String {
    if rows.len() > NAMED_IN_A_MERGE {
        let more = rows.split_off(NAMED_IN_A_MERGE).len();
        rows.push(format!("and {more} more"));
    }
    rows.join("\n")
}

/// What the session's room runs out before. An override moves only Freeboard's figure, so nothing
/// need happen there.
pub fn deadline(session: &SessionView) -> &'static str {
    match session.at_trigger {
        _ if session.source == Source::Override => "the trigger that you set",
        AtTrigger::Compacts | AtTrigger::CompactsWhenRefused => "it compacts",
        AtTrigger::Stops => "it stops without compacting",
    }
}

/// The room left and what to do about it.
pub fn warning(session: &SessionView) -> String {
    let outcome = deadline(session);
    let forecast = session
        .forecast
        .as_ref()
        .map(|forecast| format!(", {}", forecast.text))
        .unwrap_or_default();
    let action = next_step(session);
    format!(
        "{} left before {outcome} ({}{forecast}). {action}",
        short_tokens(session.room()),
        session.fill()
    )
}

/// One line for the agent at a threshold. It must not make the agent hurry or stop.
pub fn for_agent(session: &SessionView) -> String {
    format!(
        "[Freeboard] Your context is {}% of the way to a compaction, which is routine and keeps \
         the user's words. Carry on at your usual pace and depth, and do not stop early. When you \
         next finish a step, state any finding or decision that only you know, so that it is \
         kept.",
        session.percent
    )
}

/// What happens next to a session that is filling, or what the user should do about it.
pub fn next_step(session: &SessionView) -> String {
    if let Some(stop) = &session.compaction_stop {
        return stop.sentence();
    }
    match session.compaction {
        Some(RequestStage::Sent | RequestStage::Queued) => {
            return "Queued: it compacts when this turn ends.".into();
        }
        Some(RequestStage::Running) => return "Compacting…".into(),
        Some(RequestStage::Done) => return "Compacted.".into(),
        _ if session.is_handled() => return "Autopilot will compact it at a good moment.".into(),
        _ if session.is_too_late() => return "It is about to compact by itself.".into(),
        _ => {}
    }
    let when = match (&session.advice, session.state, session.risk) {
        (_, State::Busy | State::Waiting, _) => "at its next pause",
        (Some(advice), _, _) => return advice.text.clone(),
        (_, _, Risk::Critical) => "now",
        _ => "soon",
    };
    format!("Run {} {when}.", session.compact_command)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn session(tokens: u64, compactions: u64) -> SessionView {
        let warning_at = 133_600;
        let critical_at = 150_300;
        let trigger = 167_000;
        let risk = Risk::of(tokens, warning_at, critical_at);
        let project = "shop".into();
        SessionView {
            project,
            tokens,
            compactions,
            warning_at,
            critical_at,
            trigger,
            risk,
            ..SessionView::default()
        }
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
            assert_eq!(
                told.crossed(&session(tokens, compactions)),
                expected,
                "at {tokens}"
            );
        }
    }

    #[test]
    fn a_busy_session_is_told_to_wait_for_its_pause() {
        let busy = SessionView {
            state: State::Busy,
            at_trigger: AtTrigger::Stops,
            ..session(151_000, 0)
        };
        let body = Notice::crossings(&[&busy]).unwrap().body;
        assert!(body.starts_with("16k left before it stops"), "{body}");
        assert!(body.ends_with("at its next pause."), "{body}");
    }

    #[test]
    fn needs_that_come_together_are_one_notice() {
        let waiting = SessionView {
            state: State::Waiting,
            ..session(40_000, 1)
        };
        let notice = Notice::needs(&vec![(&waiting, waiting.need().unwrap()); 20]).unwrap();
        assert_eq!(notice.title, "20 sessions need you");
        assert!(notice.body.ends_with("shop, waiting\nand 16 more"));
    }

    #[test]
    fn crossings_that_come_together_are_merged() {
        let a = session(140_000, 0);
        let b = session(160_000, 0);
        let notice = Notice::crossings(&[&b, &a]).unwrap();
        assert_eq!(
            (notice.risk, notice.body.as_str()),
            (Risk::Critical, "shop, 7k left\nshop, 27k left")
        );
    }
}
