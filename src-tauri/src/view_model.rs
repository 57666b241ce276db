//! A snapshot as the pages get it, with the wording and judgements already made.

use freeboard_core::alert;
use freeboard_core::snapshot::{Problem, RequestStage, Risk, SessionView, Snapshot};
use freeboard_engine::Agent;
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use crate::icon::Face;
use crate::switches::Switches;

#[derive(Clone, Serialize, TS)]
pub struct ViewModel {
    /// Grows with every change, so that a page can tell a late answer from a newer event.
    pub revision: u64,
    pub headline: String,
    pub rows: Vec<Row>,
    pub problems: Vec<Problem>,
    pub roots: Vec<String>,
    #[ts(type = "string")]
    pub checked_at: Timestamp,
    pub dial: Dial,
    pub switches: Switches,
    pub scan: Option<Scan>,
    pub demo: bool,
}

#[derive(Clone, Serialize, TS)]
pub struct Row {
    #[serde(flatten)]
    pub session: SessionView,
    pub name: String,
    pub fill: String,
    pub risk_words: &'static str,
    pub state_word: &'static str,
    /// It is at risk, and neither muted, parked, stale nor ended.
    pub urgent: bool,
    pub counts: bool,
    /// Why or when to compact, where that is worth saying.
    pub prompt: Option<String>,
    /// The name of the file from which its agent reads a project's rules.
    pub instructions: &'static str,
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
    pub risk: Option<Risk>,
    pub percent: u64,
    pub text: String,
    pub description: String,
}

impl ViewModel {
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
    pub fn of(session: &SessionView) -> Self {
        let pressing = session.advice.is_some() || session.risk == Risk::Critical;
        let is_in_reach =
            session.counts() || (session.parked && session.may_be_live() && !session.muted);
        let is_under_way = session
            .compaction
            .is_some_and(|stage| stage != RequestStage::Stopped);
        let agent = Agent::with_id(&session.agent).map(|agent| agent.profile());
        Self {
            session: session.clone(),
            name: session.name(),
            fill: session.fill(),
            risk_words: session.risk.words(),
            state_word: session.state.word(),
            urgent: session.counts() && session.at_risk(),
            counts: session.counts(),
            prompt: (is_under_way || (is_in_reach && pressing)).then(|| alert::next_step(session)),
            instructions: agent.map_or("", |profile| profile.instruction_file),
        }
    }
}

impl Dial {
    pub fn of(snapshot: &Snapshot) -> Self {
        let (risk, percent, text) = match (Face::of(snapshot), snapshot.worst()) {
            (Face::Gauge { risk, .. }, Some(worst)) => {
                (Some(risk), worst.percent, format!("{}%", worst.percent))
            }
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
