//! The one door to each agent's folder.

use std::path::{Path, PathBuf};

use freeboard_core::event::{Detail, Entry, Line, Tokens};
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::Nominal;
use serde::{Deserialize, Serialize};

use crate::{Consent, HookFile, Knobs, Listing, Registry, Settings, Transcript, claude_code, codex};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Agent {
    ClaudeCode,
    Codex,
}

/// The fixed facts about an agent.
pub struct Profile {
    pub id: &'static str,
    pub name: &'static str,
    /// The variable that moves its config folder, and that folder's name in the home folder otherwise.
    pub root_variable: &'static str,
    pub root_folder: &'static str,
    /// The variable that names the session in the agent's own shell.
    pub session_variable: &'static str,
    /// The project file whose rules it reads again after every compaction.
    pub instruction_file: &'static str,
    /// Followed by a session's id, the command that resumes it.
    pub resume_command: &'static str,
    /// Whether `/compact` may be followed by what to keep.
    pub compact_takes_text: bool,
    /// The variables that bear on its trigger.
    pub knob_variables: &'static [&'static str],
    /// The variable that gives a hook the client's process id.
    pub process_variable: Option<&'static str>,
    /// The file in its config folder that holds hooks, and the events that Freeboard answers.
    pub hook_file: &'static str,
    pub hook_events: &'static [&'static str],
    /// Seconds. Freeboard stops itself after two; a client's own default can be shorter, and Codex complains past three.
    pub hook_timeout: u64,
    /// Whether what a hook prints before a compaction reaches the summariser.
    pub takes_steering: bool,
    /// Whether a reply or a compaction is surely on disk when the next hook runs, as a turn's last reply at Stop.
    pub writes_before_hooks: bool,
}

impl Agent {
    pub const ALL: [Self; 2] = [Self::ClaudeCode, Self::Codex];

    pub fn profile(self) -> &'static Profile {
        match self {
            Self::ClaudeCode => &claude_code::PROFILE,
            Self::Codex => &codex::PROFILE,
        }
    }

    /// Whose config folder `root` is.
    pub fn of_root(root: &Path) -> Self {
        if codex::discover::is_root(root) { Self::Codex } else { Self::ClaudeCode }
    }

    /// The transcript at a path that the user or a hook gave.
    pub fn transcript_at(path: PathBuf) -> Transcript {
        codex::discover::at(&path).unwrap_or_else(|| claude_code::discover::at(path))
    }

    pub fn list(self, root: &Path) -> Listing {
        match self {
            Self::ClaudeCode => claude_code::discover::list(root),
            Self::Codex => codex::discover::list(root),
        }
    }

    /// The earlier files that a session goes on from, oldest first, each with the number of its bytes that count.
    pub fn inherited(transcript: &Transcript) -> Vec<(PathBuf, u64)> {
        match transcript.agent {
            Self::ClaudeCode => Vec::new(),
            Self::Codex => codex::discover::inherited(transcript),
        }
    }

    /// Whether the user has put the session away.
    pub fn is_archived(transcript: &Transcript) -> bool {
        match transcript.agent {
            Self::ClaudeCode => false,
            Self::Codex => codex::discover::is_archived(transcript),
        }
    }

    /// The transcripts of a session's subagents, each with what it was started for.
    pub fn subagents(transcript: &Transcript) -> Vec<(Transcript, String)> {
        match transcript.agent {
            Self::ClaudeCode => claude_code::discover::subagents(transcript),
            // Each is a thread, listed like any other.
            Self::Codex => Vec::new(),
        }
    }

    /// The folder whose changes mean that a session started, ended or changed state.
    pub fn registry_folder(self, root: &Path) -> PathBuf {
        match self {
            Self::ClaudeCode => root.join("sessions"),
            Self::Codex => root.join(codex::liveness::LOCKS),
        }
    }

    pub fn registry(self, root: &Path) -> Registry {
        match self {
            Self::ClaudeCode => claude_code::liveness::registry(&self.registry_folder(root)),
            Self::Codex => codex::liveness::registry(root),
        }
    }

    /// Whether the agent will run the hooks in `file`, which lies at `path`. `root` is its config folder.
    pub fn consent(self, file: &HookFile, path: &Path, root: &Path) -> Consent {
        match self {
            Self::ClaudeCode if file.is_on("disableAllHooks") => {
                Consent::Refused("`disableAllHooks` keeps Freeboard's hooks from running. Remove it.".into())
            }
            Self::ClaudeCode => Consent::Given,
            Self::Codex => codex::trust::consent(file, path, root),
        }
    }

    /// `shell` is the session's environment, where a hook has seen it; `window` is one that the user forces.
    pub fn nominal(
        transcript: &Transcript,
        gauge: &Gauge,
        settings: &mut Settings,
        shell: Option<&Knobs>,
        window: Option<Tokens>,
    ) -> Nominal {
        match transcript.agent {
            Self::ClaudeCode => claude_code::limits::nominal(transcript, gauge, settings, shell, window),
            Self::Codex => codex::limits::nominal(transcript, gauge, settings, window),
        }
    }
}

/// Turns a transcript's lines, in order, into events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reader {
    ClaudeCode(claude_code::Reader),
    Codex(codex::Reader),
}

impl Reader {
    /// Raise this with any change to what a reader or a fold keeps: cached cursors are then made again.
    pub const VERSION: u32 = 1;

    /// An `exact` reader remembers every record, to know a repeat or a rewind however far back it points.
    /// The other kind stays a few kilobytes.
    pub fn new(transcript: &Transcript, exact: bool) -> Self {
        match transcript.agent {
            Agent::ClaudeCode => Self::ClaudeCode(claude_code::Reader::new(transcript, exact)),
            Agent::Codex => Self::Codex(codex::Reader::default()),
        }
    }

    /// Adds the line's events to `entries`. False if it is not a JSON record.
    pub fn read(&mut self, line: Line, bytes: &[u8], detail: Detail, entries: &mut Vec<Entry>) -> bool {
        match self {
            Self::ClaudeCode(reader) => reader.read(line, bytes, detail, entries),
            Self::Codex(reader) => reader.read(line, bytes, detail, entries),
        }
    }
}
