//! One line for the agent's own status bar.

use std::io::Read;

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::{Transcript, status_line_transcript};
use freeboard_core::snapshot::SessionView;

use super::{Flags, Sessions};

/// The client's input is about 1.5 KB.
const LONGEST_INPUT: u64 = 1 << 20;

impl Sessions {
    /// The session that a client's status-line input names; `None` where there is no input.
    pub fn status_line_session(&self, input: impl Read) -> Result<Option<Transcript>> {
        let mut bytes = Vec::new();
        input.take(LONGEST_INPUT + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= LONGEST_INPUT,
            "the input is longer than {} MiB",
            LONGEST_INPUT >> 20
        );
        if bytes.trim_ascii().is_empty() {
            return Ok(None);
        }
        let transcript = status_line_transcript(&bytes)
            .context("the input is not JSON with a `transcript_path`")?;
        // This runs in the client's environment, so it sees what only a hook otherwise would.
        let knobs = Some(self.shell_knobs(transcript.agent));
        if self.states.read(&transcript.id).knobs != knobs {
            self.states
                .update(&transcript.id, |state| state.knobs = knobs)
                .ok();
        }
        Ok(Some(transcript))
    }

    /// `None` before the first prompt, when there is no transcript yet.
    pub fn status(&self, transcript: &Transcript) -> Result<Option<SessionView>> {
        if !transcript.path.exists() {
            return Ok(None);
        }
        let (session, _) = self.current(transcript, Flags::default())?;
        session.ensure_counted()?;
        Ok(Some(session.view))
    }
}
