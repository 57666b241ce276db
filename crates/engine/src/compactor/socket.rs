//! Compacts through a client's control socket. That would end a turn, so a process of its own waits
//! for the session to be idle. It needs no app, and it ends with the connection, so a request
//! cannot reach a later run of the client.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use freeboard_agents::{Control, Transcript};
use freeboard_core::autopilot::Decision;
use freeboard_core::request::{Input, RequestStage};
use freeboard_core::turn::{TurnState, quoted};

use super::{Compactor, decide};
use crate::sessions::{Flags, Session, SessionFold};

const POLL: Duration = Duration::from_millis(250);
/// A compaction that has not made the session busy or shown in the transcript by then did not
/// start.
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
        match open {
            Ok(Some(_)) => None,
            Ok(None) => Some(transcript.agent.profile().how_to_enable_compacting.into()),
            Err(fault) => Some(fault.to_string()),
        }
    }

    /// Starts a `freeboard` process that outlives this one, and carries the request out.
    pub(super) fn spawn_request_runner(&self, transcript: &Transcript) -> Result<()> {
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
        crate::child::hide_console(&mut command);
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot start {}", self.context.program.display()))?;
        std::thread::spawn(move || child.wait());
        Ok(())
    }

    /// Lets autopilot decide as the agent ends its turn, for a client with a socket. Gives
    /// autopilot's line if it compacts.
    pub(crate) fn at_stop(
        &self,
        transcript: &Transcript,
        session: &Session,
        fold: &SessionFold,
    ) -> Result<Option<String>> {
        let view = &session.view;
        let saved = self.states.read(&transcript.id).compactor;
        let pending = view.compaction.is_some_and(RequestStage::is_open);
        let Decision::Compact(reason) = decide(session, fold, &saved, true, pending) else {
            return Ok(None);
        };
        if self.socket(transcript).is_none() || self.socket_fault(transcript).is_some() {
            return Ok(None);
        }
        let line = reason.line(view.load());
        self.update(transcript, |saved| saved.log(view.compactions, &line))?;
        self.send(transcript, super::new_request(session))
            .map(|()| Some(line))
    }

    /// Carries out the session's request, and records how it ended.
    pub fn run_request(&self, transcript: &Transcript) -> Result<()> {
        let socket = self
            .socket(transcript)
            .context("this session has no control socket")?;
        let ending = transcript
            .agent
            .control(&socket)
            .and_then(|mut control| self.carry_out(transcript, &mut *control))
            .unwrap_or_else(|fault| Some(Input::Failed(quoted(&format!("{fault:#}")))));
        let Some(ending) = ending else {
            return Ok(());
        };
        let load = self.fold(transcript).map(|fold| fold.gauge.load());
        self.update(transcript, |saved| {
            if saved.step(ending) == Some(RequestStage::Stopped) {
                saved.declined_at = load.ok();
            }
        })
    }

    /// Waits for the session to be idle, and compacts it. `None` if the request ended meanwhile.
    fn carry_out(
        &self,
        transcript: &Transcript,
        control: &mut dyn Control,
    ) -> Result<Option<Input>> {
        let compactions = loop {
            let gauge = self.fold(transcript)?.gauge;
            // A connection that breaks has lost the client too.
            let Ok(Some(idle)) = control.is_idle(&transcript.id) else {
                return Ok(Some(Input::SessionEnded));
            };
            match self.update(transcript, |saved| saved.take_up(&gauge, idle))? {
                Some(RequestStage::Running) => break gauge.compactions,
                Some(_) => std::thread::sleep(POLL),
                None => return Ok(None),
            }
        };
        control.start_compaction(&transcript.id)?;
        self.await_ending(transcript, control, compactions)
            .map(Some)
    }

    /// Follows a compaction that was started when the session had had so many.
    fn await_ending(
        &self,
        transcript: &Transcript,
        control: &mut dyn Control,
        compactions: u64,
    ) -> Result<Input> {
        let started = Instant::now();
        loop {
            std::thread::sleep(POLL);
            let idle = control.is_idle(&transcript.id).ok().flatten();
            let fold = self.fold(transcript)?;
            if fold.gauge.compactions != compactions {
                return Ok(Input::Compacted);
            }
            match idle {
                None => return Ok(Input::SessionEnded),
                Some(true) if started.elapsed() > START_WAIT => {}
                Some(_) => continue,
            }
            return Ok(match fold.turn.state {
                TurnState::Failed(error) => Input::Failed(error),
                TurnState::Interrupted => Input::Escaped,
                _ => Input::Failed("the client did not start it".into()),
            });
        }
    }

    fn fold(&self, transcript: &Transcript) -> Result<SessionFold> {
        Ok(self.sessions.current(transcript, Flags::default())?.1)
    }
}
