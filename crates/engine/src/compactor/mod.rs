//! Compacts a session, when the user asks or when autopilot decides to.
//!
//! A request is kept in the session's state. Claude Code's plugin module takes it up in `module`;
//! for a client with a control socket, a process of Freeboard's own does in `socket`.

mod instant;
mod module;
mod socket;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use freeboard_agents::Transcript;
use freeboard_core::advice::saving;
use freeboard_core::autopilot::{self, Decision, Fill, Rest};
use freeboard_core::request::{Input, Method, Request, RequestStage, Stop};
use freeboard_core::snapshot::State;
use freeboard_core::turn::TurnState;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::config::ConfigFiles;
use crate::context::Context;
use crate::files::write_private;
use crate::memory::Memory;
use crate::sessions::{Flags, Session, SessionFold, Sessions};
use crate::state::{CompactorState, SessionStates};

/// The module looks twice a second.
const ANSWER_WAIT: Duration = Duration::from_secs(6);
/// An API that refuses the summary's request usually does so within this time.
const REFUSAL_WAIT: Duration = Duration::from_millis(1_200);
const POLL: Duration = Duration::from_millis(50);

/// The service that compacts sessions.
#[derive(Clone)]
pub struct Compactor {
    pub(crate) context: Arc<Context>,
    pub(crate) config: ConfigFiles,
    pub(crate) states: SessionStates,
    pub(crate) sessions: Sessions,
    pub(crate) memory: Memory,
}

/// What came of asking for a compaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "CompactOutcome")]
pub enum Outcome {
    /// The client has the request, which has come this far.
    Accepted(RequestStage),
    /// The client took the request, and it has already ended with no compaction.
    Stopped(Stop),
    /// Why Freeboard cannot compact this session.
    Refused(String),
}

impl Compactor {
    /// Compacts now if the session is idle, and else when its turn ends. It returns once the client
    /// has the request.
    pub fn request(&self, transcript: &Transcript, method: Method) -> Result<Outcome> {
        if let Some(outcome) = self.send_request(transcript, method)? {
            return Ok(outcome);
        }
        let unreachable =
            Outcome::Refused(transcript.agent.profile().how_to_enable_compacting.into());
        self.wait_while(transcript, RequestStage::Sent, ANSWER_WAIT);
        // Under the lock, so that a client cannot take up a request that is reported as refused.
        let unanswered = self.update(transcript, |saved| {
            let unanswered = saved.step(Input::Unanswered).is_some();
            if unanswered {
                saved.client = None;
            }
            unanswered
        })?;
        if unanswered {
            return Ok(unreachable);
        }
        let longest = if method == Method::Instant {
            ANSWER_WAIT
        } else {
            REFUSAL_WAIT
        };
        let Some(request) = self.wait_while(transcript, RequestStage::Running, longest) else {
            return Ok(unreachable);
        };
        Ok(match request.stop() {
            Some(stop) => Outcome::Stopped(stop.clone()),
            None => Outcome::Accepted(request.stage()),
        })
    }

    /// Leaves a request for the client, and does not wait. It gives an outcome only where there is
    /// nothing to wait for.
    pub(crate) fn send_request(
        &self,
        transcript: &Transcript,
        method: Method,
    ) -> Result<Option<Outcome>> {
        let (session, _) = self.sessions.current(transcript, Flags::default())?;
        let view = &session.view;
        let profile = transcript.agent.profile();
        let outcome = if view.state == State::Ended {
            Outcome::Refused("this session has ended".into())
        } else if method == Method::Instant && !profile.compacts_instantly {
            Outcome::Refused(format!(
                "{} lets no other program replace its context",
                profile.name
            ))
        } else if let Some(stage @ (RequestStage::Queued | RequestStage::Running)) = view.compaction
        {
            Outcome::Accepted(stage)
        } else if !view.can_compact {
            Outcome::Refused(profile.how_to_enable_compacting.into())
        } else if let Some(why) = self.socket_fault(transcript) {
            Outcome::Refused(why)
        } else {
            return self
                .send(transcript, new_request(&session).by(method))
                .map(|()| None);
        };
        Ok(Some(outcome))
    }

    /// Gives the request once it has left `stage`, or after `longest`.
    fn wait_while(
        &self,
        transcript: &Transcript,
        stage: RequestStage,
        longest: Duration,
    ) -> Option<Request> {
        let deadline = Instant::now() + longest;
        loop {
            let request = self.states.read(&transcript.id).compactor.request?;
            if request.stage() != stage || Instant::now() >= deadline {
                return Some(request);
            }
            std::thread::sleep(POLL);
        }
    }

    /// Takes back a request whose compaction has not started.
    pub fn cancel(&self, transcript: &Transcript) -> Result<()> {
        let view = self.sessions.current(transcript, Flags::default())?.0.view;
        let cancelled = view.compaction.is_some_and(RequestStage::waits)
            && self.update(transcript, |saved| {
                let cancelled = saved.step(Input::TakenBack).is_some();
                if cancelled {
                    saved.declined_at = Some(view.load());
                }
                cancelled
            })?;
        ensure!(
            cancelled,
            "no compaction is queued; Esc in the session stops one that is running"
        );
        Ok(())
    }

    /// Switches autopilot for one session. `None` goes back to the setting.
    pub fn set_autopilot(&self, transcript: &Transcript, on: Option<bool>) -> Result<()> {
        self.update(transcript, |saved| saved.autopilot = on)?;
        self.wake(transcript)
    }

    fn send(&self, transcript: &Transcript, request: Request) -> Result<()> {
        self.update(transcript, |saved| {
            saved.request = Some(request);
            saved.declined_at = None;
        })?;
        if self.socket(transcript).is_some() {
            self.spawn_request_runner(transcript)
        } else {
            self.wake(transcript)
        }
    }

    fn update<T>(
        &self,
        transcript: &Transcript,
        change: impl FnOnce(&mut CompactorState) -> T,
    ) -> Result<T> {
        self.states
            .update(&transcript.id, |state| change(&mut state.compactor))
    }

    /// The file that the plugin's module watches. It reports whenever this changes.
    fn wake_file(&self, transcript: &Transcript) -> PathBuf {
        self.states.folder(&transcript.id).join("wake")
    }

    fn wake(&self, transcript: &Transcript) -> Result<()> {
        write_private(&self.wake_file(transcript), b"")
    }
}

fn new_request(session: &Session) -> Request {
    let process = session.running.as_ref().and_then(|running| running.pid);
    Request::new(session.view.compactions, process, Timestamp::now())
}

/// How full a session is, as autopilot needs to know it.
pub(crate) fn fill(session: &Session, fold: &SessionFold) -> Fill {
    let view = &session.view;
    Fill {
        load: view.load(),
        trigger: view.trigger,
        warning_at: view.warning_at,
        saving: saving(&fold.gauge),
        next_turn: fold.advisor.long_turn(),
    }
}

/// What autopilot does with a session between turns. A run with nobody at the keyboard may have no
/// next turn.
fn decide(
    session: &Session,
    fold: &SessionFold,
    saved: &CompactorState,
    turn_just_ended: bool,
    occupied: bool,
) -> Decision {
    let view = &session.view;
    if !view.autopilot || view.headless {
        return Decision::Wait(None);
    }
    let signs = fold.advisor.signs(&fold.gauge, State::Idle);
    // Some clients do not tell their hooks how the last reply ended.
    let asks = matches!(fold.turn.state, TurnState::Asked(_));
    let rest = Rest {
        turn_just_ended,
        good_moment: signs
            .iter()
            .any(|sign| session.config.advice.signals.allows(sign.signal)),
        occupied: occupied || saved.occupied || asks,
        declined_at: saved.declined_at,
        cache_expires_at: view.cache_expires_at,
    };
    autopilot::at_rest(fill(session, fold), rest, Timestamp::now())
}
