//! A snapshot as the pages get it, with the wording and judgements already made.

use freeboard_core::alert;
use freeboard_core::snapshot::{Need, Problem, Risk, SessionView, Snapshot};
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use crate::icon::Face;
use crate::switches::Switches;

/// All that a page draws without asking.
#[derive(Clone, Serialize, TS)]
pub struct ViewModel {
    /// Grows with every change, so that a page can tell a late answer from a newer event.
    pub revision: u64,
    /// One line on all the sessions.
    pub headline: String,
    /// The sessions, most pressing first.
    pub rows: Vec<Row>,
    /// What cannot be read or is broken.
    pub problems: Vec<Problem>,
    /// The folders that are searched.
    pub roots: Vec<String>,
    /// When the last full check was.
    #[ts(type = "string")]
    pub checked_at: Timestamp,
    /// What the popout shows.
    pub dial: Dial,
    /// The menu's on-off choices.
    pub switches: Switches,
    /// The progress of an update of the history, while one runs.
    pub scan: Option<Scan>,
    /// Whether the sessions are invented.
    pub demo: bool,
}

/// A session, with the words that the pages show for it.
#[derive(Clone, Serialize, TS)]
pub struct Row {
    #[serde(flatten)]
    pub session: SessionView,
    /// Its project, branch and title.
    pub name: String,
    /// Its tokens and its trigger, as "345k of 367k".
    pub fill: String,
    /// What its room runs out before, such as "it compacts".
    pub deadline: &'static str,
    /// Its risk in words.
    pub risk_words: &'static str,
    /// Its state in a word.
    pub state_word: &'static str,
    /// It is at risk, and neither muted, parked, stale nor ended.
    pub urgent: bool,
    /// Whether it can colour the icon.
    pub counts: bool,
    /// Why it needs the user, if it does.
    pub need: Option<Need>,
    /// That reason in a word or two.
    pub need_label: Option<&'static str>,
    /// It has ended, or is taken to have.
    pub over: bool,
    /// Why or when to compact, where that is worth saying.
    pub prompt: Option<String>,
}

/// How many of the transcripts that are due have been read.
#[derive(Clone, Copy, PartialEq, Serialize, TS)]
pub struct Scan {
    pub done: usize,
    pub total: usize,
}

/// What the popout shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Dial {
    /// The colour of the ring, where there is one.
    pub risk: Option<Risk>,
    /// How much of the ring is filled.
    pub percent: u64,
    /// What stands in the middle.
    pub text: String,
    /// The tooltip.
    pub description: String,
}

impl ViewModel {
    /// The view model of a snapshot and the app's own state.
    pub fn new(
        snapshot: &Snapshot,
        revision: u64,
        switches: Switches,
        scan: Option<Scan>,
        demo: bool,
    ) -> Self {
        Self {
            revision,
            headline: snapshot.headline(),
            rows: snapshot.sessions.iter().map(Row::of).collect(),
            problems: snapshot.problems.clone(),
            roots: snapshot.roots.clone(),
            checked_at: snapshot.checked_at,
            dial: Dial::of(snapshot),
            switches,
            scan,
            demo,
        }
    }
}

impl Row {
    /// The row of a session.
    pub fn of(session: &SessionView) -> Self {
        let pressing = session.advice.is_some() || session.at_risk();
        let is_in_reach =
            session.counts() || (session.parked && session.may_be_live() && !session.muted);
        let was_asked = session.compaction.is_some() && session.may_be_live();
        let need = session.need();
        Self {
            session: session.clone(),
            name: session.name(),
            fill: session.fill(),
            deadline: alert::deadline(session),
            risk_words: session.risk.words(),
            state_word: session.state.word(),
            urgent: session.counts() && session.at_risk(),
            counts: session.counts(),
            need_label: need.as_ref().map(|need| need.kind.label()),
            need,
            over: !session.may_be_live(),
            prompt: (was_asked || (is_in_reach && pressing)).then(|| alert::next_step(session)),
        }
    }
}

impl Dial {
    /// The dial of a snapshot.
    pub fn of(snapshot: &Snapshot) -> Self {
        let (risk, percent, text) = match (Face::of(snapshot), snapshot.worst()) {
            (Face::Gauge { risk, .. }, Some(worst)) => {
                (Some(risk), worst.percent, format!("{}%", worst.percent))
            }
            (Face::Calling, _) => (Some(Risk::Warning), 0, "!".into()),
            (Face::Blind, _) => (None, 0, "?".into()),
            _ => (None, 0, "–".into()),
        };
        Self {
            risk,
            percent,
            text,
            description: crate::menu::tooltip(snapshot),
        }
    }
}
