//! What each agent can do. The rest of Freeboard reads these, and never asks which agent it has
//! before it.

/// What an agent can do, and its words for it.
pub struct Profile {
    /// Its name in JSON and in commands.
    pub id: &'static str,
    /// Its name for people.
    pub name: &'static str,
    /// The variables that move its folders.
    pub folder_variables: &'static [&'static str],
    /// The folder in which it usually keeps its sessions, inside the home folder.
    pub root_folder: &'static str,
    /// The variable that names the session in the agent's own shell.
    pub session_variable: &'static str,
    /// A variable that is set for every command that the agent runs, with or without Freeboard's
    /// hooks.
    pub shell_variable: &'static str,
    /// The usual name of the project file whose rules it reads again after every compaction.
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
    /// Whether a hook's parent is the process that has the session open, where no registry tells
    /// which that is.
    pub starts_hooks_itself: bool,
    /// A variable of a hook's, and how its value starts where a script runs the session.
    pub script_variable: Option<(&'static str, &'static str)>,
    /// The file in its config folder that holds hooks.
    pub hook_file: &'static str,
    /// Whether that file is Freeboard's alone. It is then written and removed whole, and a project
    /// has none.
    pub owns_hook_file: bool,
    /// The events that Freeboard answers, by the client's names.
    pub hook_events: &'static [&'static str],
    /// Seconds. Freeboard stops itself after two; a client's own default can be shorter, and Codex
    /// complains past three.
    pub hook_timeout: u64,
    /// Whether a hook says when a compaction is about to begin.
    pub announces_compaction: bool,
    /// How the record reaches the model after a compaction.
    pub record_route: RecordRoute,
    /// How many hooks share the record at a session's start, each within `HOOK_OUTPUT_LIMIT`. With
    /// 0, one hook carries any length.
    pub record_parts: u8,
    /// The key with which a hook lifts that limit, where the client has one.
    pub context_limit_key: Option<&'static str>,
    /// What a character counts for against that limit.
    pub hook_text_size: fn(char) -> usize,
    /// The files in its config folder in which the plugin is entered, where a folder alone is not
    /// enough.
    pub plugin_entries: &'static [&'static str],
    /// What it puts before the names of the plugin's tools, where a hook has to approve them.
    pub own_tool_prefix: Option<&'static str>,
    /// Whether a hook can answer a prompt such as `freeboard:pin` in the model's place.
    pub takes_commands: bool,
    /// Whether a hook can put off an automatic compaction.
    pub can_hold: bool,
    /// Whether its plugin can put the record in place of the context, with no summary.
    pub compacts_instantly: bool,
    /// What makes one-click compaction possible, for a session where it is not.
    pub how_to_enable_compacting: &'static str,
    /// Whether what a hook prints before a compaction reaches the summariser.
    pub takes_steering: bool,
    /// Whether a reply or a compaction is surely on disk when the next hook runs, as a turn's last
    /// reply at Stop.
    pub writes_before_hooks: bool,
    /// Whether a hook can be given as a program with a list of arguments, so that no shell reads
    /// it.
    pub hook_takes_args: bool,
    /// Why it may ignore hooks that look right, and what to do then. `None` if it records which
    /// hooks it runs.
    pub why_hooks_are_ignored: Option<&'static str>,
}

impl Profile {
    /// The variables by which a command is known to be the agent's, and not the user's.
    pub fn own_variables(&self) -> [&'static str; 2] {
        [self.session_variable, self.shell_variable]
    }
}

/// How the record reaches the model after a compaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordRoute {
    /// The client starts the new context with hooks, and its transcript shows what they gave.
    AtStart,
    /// A hook adds it to the summary before every request. The client stores none of it.
    EveryRequest,
    /// No hook follows a compaction, so it goes with the first prompt or tool call after the
    /// announcement. The client keeps all that comes after that, and these prompts from before.
    NextCall(KeptPrompts),
}

/// A client carries the user's prompts over a compaction word for word, while they are no more than
/// this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeptPrompts {
    /// How many there may be.
    pub count: usize,
    /// Their size in all.
    pub bytes: u64,
}

impl KeptPrompts {
    /// Whether the client keeps all of so many prompts, of this size in all.
    pub fn holds(self, count: usize, bytes: u64) -> bool {
        count <= self.count && bytes <= self.bytes
    }
}
