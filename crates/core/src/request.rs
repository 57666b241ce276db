//! A request to compact a session, from the asking to its end: done, cancelled, expired or failed.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Whatever carries a waiting request out reports every two seconds or so. After this long a
/// silence, it has gone.
const LONGEST_SILENCE: SignedDuration = SignedDuration::from_secs(10);
/// No compaction takes this long. One that seems to has lost its client.
const LONGEST_RUN: SignedDuration = SignedDuration::from_mins(15);

/// How far a request has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RequestStage {
    /// The client has not taken it up yet.
    Sent,
    /// It waits for the turn to end.
    Queued,
    /// The client is compacting.
    Running,
    /// The session was compacted.
    Done,
    /// It ended with no compaction. Its [`Stop`] says how.
    Stopped,
}

/// How a request ended with no compaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "RequestStop")]
pub struct Stop {
    /// Which of the three ways it was.
    pub kind: StopKind,
    /// The cause, in the client's own words where it gave any.
    pub why: Option<String>,
}

/// The ways in which a request ends with no compaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum StopKind {
    /// The user took it back, or pressed Esc.
    Cancelled,
    /// Nothing was left to carry it out.
    Expired,
    /// The client tried, and could not.
    Failed,
}

/// One request. Only [`Request::step`] changes its stage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    stage: RequestStage,
    /// When it last moved, or was last reported on.
    at: Timestamp,
    /// How many compactions the session had had. Any further one answers the request.
    compactions: u64,
    /// The client's process, where it is known. A request is for the one that the user was looking
    /// at.
    #[serde(default)]
    process: Option<u32>,
    #[serde(default)]
    stop: Option<Stop>,
    #[serde(default)]
    method: Method,
}

/// How a session is compacted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "CompactMethod")]
pub enum Method {
    /// The client has the model write a summary.
    #[default]
    Summary,
    /// The record and the latest turns take the context's place, and no model request is made.
    Instant,
}

/// What can happen to a request.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// Whatever carries it out found the session in the middle of a turn.
    FoundBusy,
    /// Whatever carries it out found the session idle, and starts the compaction.
    FoundIdle,
    /// The session was compacted.
    Compacted,
    /// The user took it back.
    TakenBack,
    /// The user pressed Esc in the client.
    Escaped,
    /// The client could not compact, for this reason.
    Failed(String),
    /// The client's process ended, or another took its place.
    SessionEnded,
    /// No client took it up in the time that the asker could wait.
    Unanswered,
    /// Someone looks at it who does not carry it out, and so cannot tell whether anything still
    /// does.
    Looked,
}

impl RequestStage {
    /// Whether the compaction is still to start.
    pub fn waits(self) -> bool {
        matches!(self, Self::Sent | Self::Queued)
    }

    /// Whether the request has not ended yet.
    pub fn is_open(self) -> bool {
        self.waits() || self == Self::Running
    }
}

impl Stop {
    /// `The compaction failed: Credit balance is too low.`
    pub fn sentence(&self) -> String {
        let what = match self.kind {
            StopKind::Cancelled => "The compaction was cancelled",
            StopKind::Expired => "The request to compact expired",
            StopKind::Failed => "The compaction failed",
        };
        match &self.why {
            Some(why) => format!("{what}: {}.", why.trim_end_matches('.')),
            None => format!("{what}."),
        }
    }
}

impl Request {
    /// A request for a session that has had so many `compactions`.
    pub fn new(compactions: u64, process: Option<u32>, now: Timestamp) -> Self {
        Self {
            stage: RequestStage::Sent,
            at: now,
            compactions,
            process,
            stop: None,
            method: Method::Summary,
        }
    }

    /// The same request for a compaction by this method.
    pub fn by(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// How the session is to be compacted.
    pub fn method(&self) -> Method {
        self.method
    }

    /// How far it has come.
    pub fn stage(&self) -> RequestStage {
        self.stage
    }

    /// How it ended, once it is `Stopped`.
    pub fn stop(&self) -> Option<&Stop> {
        self.stop.as_ref()
    }

    /// When it last moved.
    pub fn at(&self) -> Timestamp {
        self.at
    }

    /// How many compactions the session had had when it was made.
    pub fn compactions(&self) -> u64 {
        self.compactions
    }

    /// Whether it was made for another process than this one. Where either is unknown, it was not.
    pub fn is_for_another(&self, process: Option<u32>) -> bool {
        self.process
            .zip(process)
            .is_some_and(|(then, now)| then != now)
    }

    /// Moves the request on. True if the input had any effect.
    pub fn step(&mut self, input: Input, now: Timestamp) -> bool {
        use RequestStage::{Done, Queued, Running, Sent, Stopped};
        let stopped = |kind, why: Option<&str>| {
            let why = why.map(String::from);
            (Stopped, Some(Stop { kind, why }))
        };
        let expired = |why| stopped(StopKind::Expired, Some(why));
        let silence = now.duration_since(self.at).abs();
        let (stage, stop) = match (self.stage, input) {
            (Done, _) => return false,
            (_, Input::Compacted) => (Done, None),
            (Stopped, _) => return false,
            (Sent, Input::Unanswered) => expired("the client did not take it up"),
            // A request that lay unseen must not fire later.
            (Sent, _) if silence >= LONGEST_SILENCE => expired("the client did not take it up"),
            (Sent | Queued, Input::FoundBusy) => (Queued, None),
            (Sent | Queued, Input::FoundIdle) => (Running, None),
            (Sent | Queued, Input::TakenBack) | (Running, Input::Escaped) => {
                stopped(StopKind::Cancelled, None)
            }
            (_, Input::Failed(why)) => stopped(StopKind::Failed, Some(&why)),
            (_, Input::SessionEnded) => expired("its session ended first"),
            (Queued, Input::Looked) if silence >= LONGEST_SILENCE => {
                expired("nothing is waiting to start it any more")
            }
            (Running, Input::Looked) if silence >= LONGEST_RUN => {
                expired("the client never said how it ended")
            }
            _ => return false,
        };
        self.stage = stage;
        self.stop = stop;
        self.at = now;
        true
    }
}

#[test]
fn each_request_ends_as_the_table_says() {
    use Input::{
        Compacted, Escaped, FoundBusy, FoundIdle, Looked, SessionEnded, TakenBack, Unanswered,
    };
    use RequestStage::{Done, Queued, Running, Sent, Stopped};
    use StopKind::{Cancelled, Expired, Failed};
    let refused = || Input::Failed("Credit balance is too low".into());
    // Each input comes so many seconds after the request.
    let table = [
        (vec![(1, Looked)], Sent, None),
        (
            vec![(1, FoundBusy), (3, FoundBusy), (12, Looked)],
            Queued,
            None,
        ),
        (
            vec![(1, FoundBusy), (3, FoundIdle), (80, Looked)],
            Running,
            None,
        ),
        (
            vec![(1, FoundBusy), (3, FoundIdle), (80, Compacted)],
            Done,
            None,
        ),
        (
            vec![(1, FoundIdle), (80, Compacted), (81, SessionEnded)],
            Done,
            None,
        ),
        (
            vec![(1, FoundBusy), (2, Compacted), (3, FoundIdle)],
            Done,
            None,
        ),
        // The machine slept, and what carries the request out is still there.
        (vec![(1, FoundBusy), (3_600, FoundIdle)], Running, None),
        (
            vec![(1, FoundIdle), (2, TakenBack), (3, FoundIdle)],
            Running,
            None,
        ),
        (vec![(1, FoundBusy), (6, Unanswered)], Queued, None),
        (
            vec![(1, FoundBusy), (2, TakenBack), (3, FoundIdle)],
            Stopped,
            Some(Cancelled),
        ),
        (vec![(1, FoundIdle), (2, Escaped)], Stopped, Some(Cancelled)),
        (
            vec![(1, FoundIdle), (2, refused()), (3, SessionEnded)],
            Stopped,
            Some(Failed),
        ),
        (
            vec![(6, Unanswered), (7, FoundIdle)],
            Stopped,
            Some(Expired),
        ),
        (vec![(60, FoundIdle)], Stopped, Some(Expired)),
        (
            vec![(1, FoundBusy), (2, SessionEnded), (3, FoundIdle)],
            Stopped,
            Some(Expired),
        ),
        (vec![(1, FoundBusy), (60, Looked)], Stopped, Some(Expired)),
        (
            vec![(1, FoundIdle), (3_600, Looked)],
            Stopped,
            Some(Expired),
        ),
    ];
    for (inputs, stage, kind) in table {
        let mut request = Request::new(0, None, Timestamp::UNIX_EPOCH);
        for (seconds, input) in inputs.clone() {
            request.step(input, Timestamp::from_second(seconds).unwrap());
        }
        let ended = request.stop().map(|stop| stop.kind);
        assert_eq!((request.stage(), ended), (stage, kind), "{inputs:?}");
    }
}
