//! The part of a session's state that concerns compacting it: a request, the client's report, and
//! what autopilot did.

use freeboard_core::autopilot::COMPACTS;
use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::request::{Input, Request, RequestStage};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// How many of autopilot's earlier lines a session keeps.
const ACTIONS_KEPT: usize = 8;
/// A waiting request is reported on this often, so a line written this soon after may have come
/// before its end.
const ENDING_LAG: SignedDuration = SignedDuration::from_secs(3);

/// What the compactor remembers of one session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CompactorState {
    /// The user's choice for this one session.
    pub autopilot: Option<bool>,
    /// The latest request to compact it.
    pub request: Option<Request>,
    /// It is there while the plugin's module runs in the session.
    pub client: Option<ClientReport>,
    /// The load at which the user last said no.
    pub declined_at: Option<Tokens>,
    /// The contexts in which a compaction was held, by the number of compactions before each.
    pub held: Vec<u64>,
    /// Why autopilot acted, by the number of the compaction.
    pub actions: Vec<(u64, String)>,
    /// The last turn ended with a question, or left another agent at work.
    pub occupied: bool,
    /// What the user is told once the instant compaction that is under way has taken place.
    pub instant_line: Option<String>,
}

/// What the plugin's module last said of its client.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClientReport {
    /// The compaction window and the trigger.
    pub limits: Option<(Tokens, Tokens)>,
    pub cache_expires_at: Option<Timestamp>,
    /// The figures hold until the model changes or the session is compacted.
    pub model: Option<String>,
    pub compactions: u64,
}

impl CompactorState {
    /// The request as a person should see it now. One that is over shows until the session next
    /// moves.
    ///
    /// `has_ended` and `process` tell of the session's client.
    pub fn shown_request(
        &self,
        gauge: &Gauge,
        has_ended: bool,
        process: Option<u32>,
    ) -> Option<Request> {
        let mut request = self.request.clone()?;
        let now = Timestamp::now();
        let last_moved = request.at();
        if gauge.compactions != request.compactions() {
            request.step(Input::Compacted, now);
            return (gauge.estimated && !has_ended).then_some(request);
        }
        if has_ended || request.is_for_another(process) {
            request.step(Input::SessionEnded, now);
        }
        request.step(Input::Looked, now);
        let is_latest = gauge
            .last_active
            .is_none_or(|active| active <= last_moved + ENDING_LAG);
        (request.stage().is_open() || is_latest).then_some(request)
    }

    /// Moves the request on, if there is one. Gives its new stage if that had any effect.
    pub fn step(&mut self, input: Input) -> Option<RequestStage> {
        let request = self.request.as_mut()?;
        let was_open = request.stage().is_open();
        if !request.step(input, Timestamp::now()) {
            return None;
        }
        if was_open && request.stage() == RequestStage::Stopped {
            // Autopilot is not to be credited with whatever compacts the session later.
            let number = request.compactions() + 1;
            self.actions
                .retain(|(of, line)| *of != number || !line.starts_with(COMPACTS));
        }
        Some(request.stage())
    }

    /// Takes the request up for whatever carries it out, which finds the session `idle` or not.
    /// Gives its stage if it was still waiting.
    pub fn take_up(&mut self, gauge: &Gauge, idle: bool) -> Option<RequestStage> {
        if self.request.as_ref()?.compactions() != gauge.compactions {
            self.step(Input::Compacted);
        }
        let input = if idle {
            Input::FoundIdle
        } else {
            Input::FoundBusy
        };
        self.step(input).filter(|stage| stage.is_open())
    }

    /// The client's report, while it is of the present model and context.
    pub fn report(&self, gauge: &Gauge) -> Option<&ClientReport> {
        self.client
            .as_ref()
            .filter(|report| report.model == gauge.model && report.compactions == gauge.compactions)
    }

    /// Notes why autopilot acts on the compaction after this many.
    pub fn log(&mut self, compactions: u64, line: &str) {
        self.actions
            .drain(..self.actions.len().saturating_sub(ACTIONS_KEPT));
        self.actions.push((compactions + 1, line.into()));
    }
}
