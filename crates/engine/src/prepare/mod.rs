//! Compacting on the user's terms: a checkpoint, a ready command, and what is worth doing first.

mod checkpoint;
mod git;

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_core::advice::{self, Chore};
use freeboard_core::event::Tokens;
use freeboard_core::snapshot::SessionView;
use freeboard_core::text::one_line;
use freeboard_memory::{Assessment, write_down_prompt};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::checkpoint::Checkpoint;
pub use self::git::GitStatus;
use crate::files::read_text;
use crate::memory::Memory;
use crate::sessions::{Flags, Session, Sessions};
use crate::state::SessionStates;

/// The most characters that the description of a terminal takes.
const TERMINAL_CHARS: usize = 200;

/// All that the user needs to compact a session themselves.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Preparation {
    /// The session as it is now.
    pub session: SessionView,
    /// The command that compacts, to be pasted into `terminal`.
    pub command: String,
    /// The session's name, and its tty or tmux pane where that is known.
    pub terminal: String,
    /// What is worth doing first.
    pub chores: Vec<Chore>,
    /// A prompt that asks the agent to write down what it has learned.
    pub write_down: String,
    /// What each prompt would stop resending.
    pub saving: Tokens,
    /// The checkpoint that was just saved.
    pub checkpoint: Checkpoint,
}

/// The service behind `freeboard prepare`.
#[derive(Clone)]
pub struct Preparer {
    pub(crate) states: SessionStates,
    pub(crate) sessions: Sessions,
    pub(crate) memory: Memory,
}

impl Preparer {
    /// Saves a checkpoint, and writes the command that compacts the session.
    pub fn prepare(&self, transcript: &Transcript) -> Result<Preparation> {
        let (session, fold) = self.sessions.current(transcript, Flags::default())?;
        let ledger = self.memory.ledger(transcript)?;
        let now = Assessment::of_ledger(&ledger, &self.memory.edits(transcript)?);
        let checkpoint = self.checkpoint(
            &session,
            &now.state(&ledger.headline(), self.memory.room(transcript)),
        )?;
        let profile = transcript.agent.profile();
        let instructions = read_text(&session.instructions.path).unwrap_or_default();
        let file_name = session.instructions.name();
        let (changed, count) = checkpoint
            .git
            .as_ref()
            .map_or((&[][..], 0), |git| (&git.changed, git.changed_count));
        let mut chores = now.chores(&ledger, &instructions, &file_name);
        chores.extend(Chore::new(changed, count, "uncommitted file", ""));
        let keep = if profile.compact_takes_text {
            now.compact_instructions()
        } else {
            String::new()
        };
        Ok(Preparation {
            command: format!("{} {keep}", profile.compact_command)
                .trim_end()
                .into(),
            terminal: self.terminal(&session),
            write_down: write_down_prompt(&file_name),
            saving: advice::saving(&fold.gauge),
            session: session.view,
            chores,
            checkpoint,
        })
    }

    fn terminal(&self, session: &Session) -> String {
        let running = session.running.as_ref();
        let name = running
            .and_then(|running| running.name.clone())
            .unwrap_or_else(|| session.view.name());
        let place = self
            .states
            .read(&session.view.id)
            .terminal
            .or_else(|| tty(running?.pid?));
        let words = match place {
            Some(place) => format!("{name}, on {place}"),
            None => name,
        };
        one_line(&words, TERMINAL_CHARS)
    }
}

/// The terminal that a process reads from. Only Linux tells this without a hook.
fn tty(pid: u32) -> Option<String> {
    let input = std::fs::read_link(format!("/proc/{pid}/fd/0"))
        .ok()?
        .into_os_string()
        .into_string()
        .ok()?;
    (input.starts_with("/dev/pts/") || input.starts_with("/dev/tty")).then_some(input)
}
