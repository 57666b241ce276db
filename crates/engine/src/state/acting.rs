//! The part of a session's state that concerns compacting it: a request, the client's report, and what autopilot did.

use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::snapshot::RequestStage;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// A request that no client has taken up by then is void, so that it cannot fire later.
const TAKEN_UP_WITHIN: SignedDuration = SignedDuration::from_secs(10);
/// No compaction takes this long. One that seems to has lost its client.
const LONGEST_RUN: SignedDuration = SignedDuration::from_mins(15);
const ACTIONS_KEPT: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Acting {
    /// The user's choice for this one session.
    pub autopilot: Option<bool>,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub stage: RequestStage,
    pub at: Timestamp,
    /// How many compactions the session had had. Any further one answers the request.
    pub compactions: u64,
}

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

impl Acting {
    /// The request as it stands now. One that is over shows until the agent next replies.
    pub fn stage(&self, gauge: &Gauge, now: Timestamp) -> Option<RequestStage> {
        let Request {
            stage,
            at,
            compactions,
        } = self.request?;
        let age = now.duration_since(at).abs();
        match stage {
            _ if gauge.compactions != compactions => gauge.estimated.then_some(RequestStage::Done),
            RequestStage::Sent => (age < TAKEN_UP_WITHIN).then_some(stage),
            RequestStage::Queued => Some(stage),
            RequestStage::Running => (age < LONGEST_RUN).then_some(stage),
            RequestStage::Done | RequestStage::Stopped => gauge
                .last_active
                .is_none_or(|active| active <= at)
                .then_some(stage),
        }
    }

    pub fn advance(&mut self, stage: RequestStage) {
        self.request = self.request.map(|request| Request {
            stage,
            at: Timestamp::now(),
            ..request
        });
    }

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
