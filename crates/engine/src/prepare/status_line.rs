//! One line for the agent's own status bar.

use std::io::Read;

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::{Agent, Transcript, status_line_transcript};
use freeboard_core::snapshot::SessionView;

use crate::setup::plan_hook_file;
use crate::{Change, Engine, Flags};

/// The client's input is about 1.5 KB.
const LONGEST_INPUT: u64 = 1 << 20;

impl Engine {
    /// The session that a client's status-line input names; `None` where there is no input.
    pub fn status_line_session(&self, input: impl Read) -> Result<Option<Transcript>> {
        let mut bytes = Vec::new();
        input.take(LONGEST_INPUT + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= LONGEST_INPUT, "the input is longer than {} MiB", LONGEST_INPUT >> 20);
        if bytes.trim_ascii().is_empty() {
            return Ok(None);
        }
        let transcript = status_line_transcript(&bytes).context("the input is not JSON with a `transcript_path`")?;
        // This runs in the client's environment, so it sees what only a hook otherwise would.
        let knobs = Some(self.shell_knobs(transcript.agent));
        if self.notes(&transcript.id).knobs != knobs {
            self.update_notes(&transcript.id, |notes| notes.knobs = knobs).ok();
        }
        Ok(Some(transcript))
    }

    /// `None` before the first prompt, when there is no transcript yet.
    pub fn status(&self, transcript: &Transcript) -> Result<Option<SessionView>> {
        transcript.path.exists().then(|| Ok(self.session(transcript, Flags::default())?.0.view)).transpose()
    }

    /// Changes nothing; `apply` does. It is an error where the user has a status line of their own.
    pub fn plan_status_line(&self) -> Result<Change> {
        let (agent, program) = (Agent::ClaudeCode, self.lasting_program()?);
        plan_hook_file(&self.own_root(agent).join(agent.profile().hook_file), |file| file.with_status_line(program))
    }
}
