//! Compacts a session, when the user asks or when autopilot decides to.
//!
//! A request is kept in the session's state. Claude Code's plugin module takes it up in `module`; for a client with a
//! control socket, a process of Freeboard's own does in `socket`.

mod module;
mod socket;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use freeboard_agents::Transcript;
use freeboard_core::advice::saving;
use freeboard_core::autopilot::{self, Decision, Fill, Rest};
use freeboard_core::snapshot::{RequestStage, State};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::context::Context;
use crate::files::write_private;
use crate::memory::Memory;
use crate::sessions::{Flags, Session, SessionFold, Sessions};
use crate::state::{Acting, Request, SessionStates};

/// The module looks twice a second.
const ANSWER_WAIT: Duration = Duration::from_secs(6);
const POLL: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub struct Compactor {
    pub(crate) context: Arc<Context>,
    pub(crate) states: SessionStates,
    pub(crate) sessions: Sessions,
    pub(crate) memory: Memory,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "CompactOutcome")]
pub enum Outcome {
    Accepted(RequestStage),
    /// Why Freeboard cannot compact this session.
    Refused(String),
}

impl Compactor {
    /// Compacts now if the session is idle, and else when its turn ends. It returns once the client has the request.
    pub fn request(&self, transcript: &Transcript) -> Result<Outcome> {
        let view = self.sessions.current(transcript, Flags::default())?.0.view;
        let unreachable =
            || Outcome::Refused(transcript.agent.profile().how_to_enable_compacting.into());
        match view.compaction {
            _ if view.state == State::Ended => {
                return Ok(Outcome::Refused("this session has ended".into()));
            }
            Some(stage @ (RequestStage::Queued | RequestStage::Running)) => {
                return Ok(Outcome::Accepted(stage));
            }
            _ if !view.can_compact => return Ok(unreachable()),
            _ => {}
        }
        if let Some(why) = self.socket_fault(transcript) {
            return Ok(Outcome::Refused(why));
        }
        self.send(transcript, view.compactions)?;
        let deadline = Instant::now() + ANSWER_WAIT;
        let stage = || {
            self.states
                .read(&transcript.id)
                .acting
                .request
                .map(|request| request.stage)
        };
        while stage() == Some(RequestStage::Sent) && Instant::now() < deadline {
            std::thread::sleep(POLL);
        }
        // Under the lock, so that a client cannot take up a request that is reported as refused.
        self.update(transcript, |acting| {
            if acting
                .request
                .take_if(|request| request.stage == RequestStage::Sent)
                .is_some()
            {
                acting.client = None;
            }
            acting
                .request
                .map_or_else(unreachable, |request| Outcome::Accepted(request.stage))
        })
    }

    pub fn cancel(&self, transcript: &Transcript) -> Result<()> {
        let view = self.sessions.current(transcript, Flags::default())?.0.view;
        let waits = |request: &mut Request| {
            matches!(request.stage, RequestStage::Sent | RequestStage::Queued)
        };
        let cancelled = self.update(transcript, |acting| {
            let cancelled = view.compaction.is_some() && acting.request.take_if(waits).is_some();
            acting.declined_at = acting.declined_at.max(cancelled.then(|| view.load()));
            cancelled
        })?;
        ensure!(
            cancelled,
            "no compaction is queued; Esc in the session stops one that is running"
        );
        Ok(())
    }

    /// For this one session. `None` goes back to the setting.
    pub fn set_autopilot(&self, transcript: &Transcript, on: Option<bool>) -> Result<()> {
        self.update(transcript, |acting| acting.autopilot = on)?;
        self.wake(transcript)
    }

    fn send(&self, transcript: &Transcript, compactions: u64) -> Result<()> {
        let request = Request {
            stage: RequestStage::Sent,
            at: Timestamp::now(),
            compactions,
        };
        self.update(transcript, |acting| {
            (acting.request, acting.declined_at) = (Some(request), None)
        })?;
        if self.socket(transcript).is_some() {
            self.spawn_attendant(transcript)
        } else {
            self.wake(transcript)
        }
    }

    fn update<T>(
        &self,
        transcript: &Transcript,
        change: impl FnOnce(&mut Acting) -> T,
    ) -> Result<T> {
        self.states
            .update(&transcript.id, |state| change(&mut state.acting))
    }

    /// The module reports whenever this file changes.
    fn wake_file(&self, transcript: &Transcript) -> PathBuf {
        self.states.folder(&transcript.id).join("wake")
    }

    fn wake(&self, transcript: &Transcript) -> Result<()> {
        write_private(&self.wake_file(transcript), b"")
    }
}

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

/// What autopilot does with a session between turns. A run with nobody at the keyboard may have no next turn.
fn decide(
    session: &Session,
    fold: &SessionFold,
    acting: &Acting,
    turn_just_ended: bool,
    occupied: bool,
) -> Decision {
    let view = &session.view;
    if !view.autopilot || view.headless {
        return Decision::Wait(None);
    }
    let signs = fold.advisor.signs(&fold.gauge, State::Idle);
    let rest = Rest {
        turn_just_ended,
        good_moment: signs
            .iter()
            .any(|sign| session.config.advice.signals.allows(sign.signal)),
        occupied: occupied || acting.occupied,
        declined_at: acting.declined_at,
        cache_expires_at: view.cache_expires_at,
    };
    autopilot::at_rest(fill(session, fold), rest, Timestamp::now())
}
