//! What Freeboard knows about each coding agent. Nothing outside this crate knows an agent's formats.

mod adapter;
mod agent;
pub mod claude_code;
mod codex;
mod compressed;
mod hook;
mod hook_command;
mod hook_file;
mod json;
mod module;
mod output;
mod plugin;
mod process;
mod settings;
mod status_command;
mod tool_text;
mod transcript;
mod worktree;

pub use adapter::{Adapter, Control, Profile};
pub use agent::{Agent, Reader};
pub use compressed::{is_compressed, read_from};
pub use hook::{HOOK_OUTPUT_LIMIT, HookCall, HookEvent, HookReply, Start, status_line_transcript};
pub use hook_command::{HookArgs, HookSource, InstalledHook, Location};
pub use hook_file::{Ban, Consent, HookFile};
pub use json::is_complete;
pub use module::{ModuleAnswer, ModuleReport, Occasion};
pub use plugin::{PLACED_MARK, Placement, TOOLS};
pub use settings::{Knobs, Settings};
pub use tool_text::ToolText;
pub use transcript::{Listing, Presence, Registry, Running, Stamp, Transcript};
pub use worktree::main_of_linked;
