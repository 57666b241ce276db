//! Compacts through a client's control socket. That would end a turn, so a process of its own waits for the session to
//! be idle. It needs no app, and it ends with the connection, so a request cannot reach a later run of the client.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow};
use freeboard_agents::{Control, Transcript};
use freeboard_core::autopilot::Decision;
use freeboard_core::snapshot::RequestStage;
use jiff::Timestamp;

use super::{Compactor, decide};
use crate::sessions::{Flags, Session, SessionFold};

const POLL: Duration = Duration::from_millis(250);
/// A compaction that has not made the session busy or shown in the transcript by then did not start.
const START_WAIT: Duration = Duration::from_secs(3);

impl Compactor {
    pub(super) fn socket(&self, transcript: &Transcript) -> Option<PathBuf> {
        transcript.agent.control_socket(transcript.root.as_ref()?)
    }

    /// Why the session's socket is of no use, where it has one.
    pub(super) fn socket_fault(&self, transcript: &Transcript) -> Option<String> {
        let open = transcript
            .agent
            .control(&self.socket(transcript)?)
            .and_then(|mut control| control.is_idle(&transcript.id));
        open.and_then(|open| {
            open.ok_or_else(|| transcript.agent.profile().how_to_enable_compacting.into())
        })
        .err()
    }

    pub(super) fn spawn_attendant(&self, transcript: &Transcript) -> Result<()> {
        let mut command = Command::new(&self.context.program);
        command
            .args(["compact", "--attend"])
            .arg(&transcript.path)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        // A client ends its hook's process group, and Ctrl-C a terminal's.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot start {}", self.context.program.display()))?;
        std::thread::spawn(move || child.wait());
        Ok(())
    }

    /// Autopilot's turn at the end of one of the agent's, for a client with a socket. Gives its line if it compacts.
    pub(crate) fn at_stop(
        &self,
        transcript: &Transcript,
        session: &Session,
        fold: &SessionFold,
    ) -> Result<Option<String>> {
        let (view, acting) = (&session.view, self.states.read(&transcript.id).acting);
        let pending = matches!(
            view.compaction,
            Some(RequestStage::Sent | RequestStage::Queued | RequestStage::Running)
        );
        let Decision::Compact(reason) = decide(session, fold, &acting, true, pending) else {
            return Ok(None);
        };
        if self.socket(transcript).is_none() || self.socket_fault(transcript).is_some() {
            return Ok(None);
        }
        let line = reason.line(view.load());
        self.update(transcript, |acting| acting.log(view.compactions, &line))?;
        self.send(transcript, view.compactions).map(|()| Some(line))
    }

    /// Sees the session's request through.
    pub fn attend(&self, transcript: &Transcript) -> Result<()> {
        let socket = self
            .socket(transcript)
            .context("this session has no control socket")?;
        let outcome = transcript
            .agent
            .control(&socket)
            .map_err(|why| anyhow!(why))
            .and_then(|mut control| self.see_through(transcript, &mut *control));
        if outcome.is_err() {
            self.update(transcript, |acting| acting.advance(RequestStage::Stopped))?;
        }
        outcome
    }

    fn see_through(&self, transcript: &Transcript, control: &mut dyn Control) -> Result<()> {
        let is_idle = |control: &mut dyn Control| {
            control
                .is_idle(&transcript.id)
                .map_err(|why| anyhow!(why))?
                .context("the session was closed")
        };
        let gauge =
            || Ok::<_, anyhow::Error>(self.sessions.current(transcript, Flags::default())?.1.gauge);
        let before = loop {
            let (gauge, idle) = (gauge()?, is_idle(control)?);
            let waits = self.update(transcript, |acting| {
                let stage = acting.stage(&gauge, Timestamp::now());
                if stage == Some(RequestStage::Sent)
                    || (idle && stage == Some(RequestStage::Queued))
                {
                    acting.advance(if idle {
                        RequestStage::Running
                    } else {
                        RequestStage::Queued
                    });
                }
                matches!(stage, Some(RequestStage::Sent | RequestStage::Queued))
            })?;
            match (waits, idle) {
                (false, _) => return Ok(()),
                (true, true) => break gauge,
                (true, false) => std::thread::sleep(POLL),
            }
        };
        control
            .start_compaction(&transcript.id)
            .map_err(|why| anyhow!(why))?;
        let started = Instant::now();
        let done = loop {
            std::thread::sleep(POLL);
            let over = is_idle(control)? && started.elapsed() > START_WAIT;
            let done = gauge()?.compactions != before.compactions;
            if done || over {
                break done;
            }
        };
        self.update(transcript, |acting| {
            acting.advance(if done {
                RequestStage::Done
            } else {
                RequestStage::Stopped
            });
            acting.declined_at = (!done).then(|| before.load());
        })
    }
}
