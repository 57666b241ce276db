//! What Freeboard needs to know about an agent. Each agent's folder implements it once.

use std::path::{Path, PathBuf};

use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::Nominal;

use crate::plugin::{Files, Placement};
use crate::{
    Ban, Consent, HookFile, Knobs, Listing, Location, Reader, Registry, Settings, Transcript,
};

pub trait Adapter {
    fn profile(&self) -> &'static Profile;

    /// Whether `root` looks like this agent's config folder.
    fn owns_root(&self, root: &Path) -> bool;

    /// The transcript at `path`, if that is named like one of this agent's.
    fn transcript(&self, path: &Path) -> Option<Transcript>;

    /// The transcripts under a config folder.
    fn list(&self, root: &Path) -> Listing;

    /// An `exact` reader remembers every record, so it knows a repeat or a rewind however far back that points.
    /// The other kind stays a few kilobytes.
    fn reader(&self, transcript: &Transcript, exact: bool) -> Reader;

    /// The tool calls and results on one line, uncut. It needs none of the lines before.
    fn tool_texts(&self, line: &[u8]) -> Vec<crate::ToolText>;

    /// A reader that is shown only some lines must also see those that hold one of these, to know who spoke.
    fn context_marks(&self) -> &'static [&'static str];

    /// The trigger that the agent's tables and settings suggest. `shell` is the session's environment, where a hook has
    /// seen it, and `window` is one that the user forces.
    fn nominal(
        &self,
        transcript: &Transcript,
        gauge: &Gauge,
        settings: &mut Settings,
        shell: Option<&Knobs>,
        window: Option<Tokens>,
    ) -> Nominal;

    /// The folder whose changes mean that a session started, ended or changed state.
    fn registry_folder(&self, root: &Path) -> PathBuf;

    /// Which sessions are running.
    fn registry(&self, root: &Path) -> Registry;

    /// Whether the agent will run the hooks in `file`, which lies at `path`. `root` is its config folder.
    fn consent(&self, file: &HookFile, path: &Path, root: &Path) -> Consent;

    /// The setting, in any layer of the agent's, that keeps hooks from running in `project`.
    fn forbids_hooks(&self, root: &Path, system_root: &Path, project: &Path) -> Option<Ban>;

    /// Whether the user has the plugin from a marketplace and switched on. That copy has all the hooks.
    fn has_plugin_with_hooks(&self, _root: &Path) -> bool {
        false
    }

    /// Why the plugin does less than it could where it is in place, if some setting has that effect.
    fn limits_plugin(&self, root: &Path, system_root: &Path) -> Option<String>;

    /// Further roots that exist inside `app_data`, a folder in which desktop apps keep their data.
    fn app_roots(&self, _app_data: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The agent's part of the plugin, by paths inside the plugin's folder.
    fn plugin_files(&self, location: Location) -> Result<Files, String>;

    /// The folders under `root` that put the plugin in place. One with no files is not wanted there.
    fn plugin_placement(&self, root: &Path, location: Location) -> Result<Placement, String>;

    /// The text of the profile's `plugin_registry` with the plugin entered, or taken out.
    fn register_plugin(&self, text: &str, _root: &Path, _wanted: bool) -> Result<String, String> {
        Ok(text.into())
    }

    /// The socket through which another program can compact this agent's sessions, where it has one.
    fn control_socket(&self, _root: &Path) -> Option<PathBuf> {
        None
    }

    fn control(&self, _socket: &Path) -> Result<Box<dyn Control>, String> {
        Err("this agent has no control socket".into())
    }

    /// Whether the end of a transcript is a request that has had no answer. `None` where the client logs no requests.
    fn awaits_answer(&self, _tail: &[u8]) -> Option<bool> {
        None
    }

    /// The earlier files that a session goes on from, oldest first, each with the number of its bytes that count.
    fn inherited(&self, _transcript: &Transcript) -> Vec<(PathBuf, u64)> {
        Vec::new()
    }

    /// The id of the session that this one is a fork of.
    fn forked_from(&self, transcript: &Transcript) -> Option<String>;

    /// Whether the user has archived the session.
    fn is_archived(&self, _transcript: &Transcript) -> bool {
        false
    }

    /// The transcripts of a session's subagents that `list` leaves out, each with what it was started for.
    fn subagents(&self, _transcript: &Transcript) -> Vec<(Transcript, String)> {
        Vec::new()
    }
}

/// What a reader can offer to save time. It is right without any of them; `Reader` says what each means.
pub(crate) trait Shortcuts {
    fn is_only_tool_output(&self, _line: &[u8]) -> bool {
        false
    }

    fn forget_old(&mut self) {}

    fn needs_what_it_forgot(&self) -> bool {
        false
    }
}

/// A connection to a running client.
pub trait Control {
    /// `None` where the client does not have the session open.
    fn is_idle(&mut self, session: &str) -> Result<Option<bool>, String>;

    /// This ends a turn that is under way, so it is only for an idle session.
    fn start_compaction(&mut self, session: &str) -> Result<(), String>;
}

/// What an agent can do, and its words for it.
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
    /// What the user types to compact a session.
    pub compact_command: &'static str,
    /// Whether that command may be followed by what to keep.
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
    /// How many hooks share the record at a session's start, each within `HOOK_OUTPUT_LIMIT`.
    pub record_parts: u8,
    /// The key with which a hook lifts that limit, where the client has one.
    pub context_limit_key: Option<&'static str>,
    /// What a character counts for against that limit.
    pub hook_text_size: fn(char) -> usize,
    /// The file in its config folder that lists plugins, where a folder alone is not enough.
    pub plugin_registry: Option<&'static str>,
    /// What it puts before the names of the plugin's tools, where a hook has to approve them.
    pub own_tool_prefix: Option<&'static str>,
    /// Whether a hook can put off an automatic compaction.
    pub can_hold: bool,
    /// What makes one-click compaction possible, for a session where it is not.
    pub how_to_enable_compacting: &'static str,
    /// Whether what a hook prints before a compaction reaches the summariser.
    pub takes_steering: bool,
    /// Whether a reply or a compaction is surely on disk when the next hook runs, as a turn's last reply at Stop.
    pub writes_before_hooks: bool,
    /// Whether a hook can be given as a program with a list of arguments, so that no shell reads it.
    pub hook_takes_args: bool,
    /// Why it may ignore hooks that look right, and what to do then. `None` if it records which hooks it runs.
    pub why_hooks_are_ignored: Option<&'static str>,
}
