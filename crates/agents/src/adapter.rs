//! What Freeboard needs to know about an agent. Each agent's folder implements it once.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use freeboard_core::event::{Entry, Line, Tokens};
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::Nominal;

use crate::{
    ClientInProject, Control, Home, HookProtocol, Installer, InstructionFile, Knobs, Profile,
    Settings, Source, Transcript,
};

/// One coding agent: its sessions, its set-up, its hooks and its limits.
pub trait Adapter: Source + Installer {
    /// What it can do, and its words for it.
    fn profile(&self) -> &'static Profile;

    /// The folder in which it keeps its sessions when it is started with this home.
    fn own_root(&self, home: &Home) -> PathBuf;

    /// How its hooks are called and answered.
    fn protocol(&self) -> &'static dyn HookProtocol;

    /// The trigger that the agent's tables and settings suggest. `shell` is the session's
    /// environment, where a hook has seen it, and `window` is one that the user forces.
    fn nominal(
        &self,
        transcript: &Transcript,
        gauge: &Gauge,
        settings: &mut Settings,
        shell: Option<&Knobs>,
        window: Option<Tokens>,
    ) -> Nominal;

    /// The file in which a rule for the whole project reaches this client.
    fn instruction_file(&self, client: ClientInProject, settings: &mut Settings)
    -> InstructionFile;

    /// The socket through which another program can compact this agent's sessions, where it has
    /// one.
    fn control_socket(&self, _root: &Path) -> Option<PathBuf> {
        None
    }

    /// Connects to that socket.
    fn control(&self, _socket: &Path) -> Result<Box<dyn Control>> {
        bail!("this agent has no control socket")
    }

    /// Whether this version of the client says, in the hooks of a compaction, that it is a
    /// subagent's.
    fn names_subagents(&self, _version: Option<&str>) -> bool {
        true
    }
}

/// What only some readers need or can offer. `Reader` says what each means.
pub(crate) trait Shortcuts {
    fn is_only_tool_output(&self, _line: &[u8]) -> bool {
        false
    }

    fn at_end(&mut self, _line: Line, _entries: &mut Vec<Entry>) {}

    fn lacks_count(&self) -> bool {
        false
    }

    fn forget_old(&mut self) {}

    fn needs_what_it_forgot(&self) -> bool {
        false
    }
}
