//! What Freeboard knows about each coding agent. Nothing outside this crate knows an agent's
//! formats.

#![warn(missing_docs)]

mod adapter;
mod agent;
pub mod archived;
mod calls;
pub mod claude_code;
mod codex;
mod common_protocol;
mod control;
mod copilot;
mod gemini;
mod home;
mod hook;
mod hook_args;
mod hook_command;
mod hook_file;
mod installer;
mod instructions;
mod json;
mod module;
mod opencode;
mod output;
mod plugin;
mod process;
mod profile;
mod prompt_cache;
mod sample;
mod script;
mod settings;
mod source;
mod status_command;
mod tool_text;
mod transcript;
mod worktree;

pub use adapter::Adapter;
pub use agent::{Agent, Reader};
pub use common_protocol::status_line_transcript;
pub use control::Control;
pub use home::Home;
pub use hook::OPTIONAL_HOOK_EVENTS;
pub use hook::RanCommand;
pub use hook::{HOOK_OUTPUT_LIMIT, HookCall, HookEvent, HookProtocol, HookReply, Start};
pub use hook_args::{HookArgs, HookSource};
pub use hook_command::{InstalledHook, Location};
pub use hook_file::{Ban, Consent, HookFile};
pub use installer::Installer;
pub use instructions::{ClientInProject, InstructionFile};
pub use module::{
    ContextRow, LastStop, ModuleAnswer, ModuleReport, Occasion, ReplaceCall, Replacement, Replacing,
};
pub use output::without_colours;
pub use plugin::{PLACED_MARK, Placement, TOOLS};
pub use process::Process;
pub use profile::{KeptPrompts, Profile, RecordRoute};
pub use sample::{Sample, SampleTurn};
pub use settings::{Knobs, Settings};
pub use source::{LONGEST_LINE, LineSink, Position, Source, Storage};
pub use tool_text::ToolText;
pub use transcript::{
    Listing, ParentsPart, Presence, Registry, Running, SessionKey, Stamp, Transcript,
};
pub use worktree::main_of_linked;
