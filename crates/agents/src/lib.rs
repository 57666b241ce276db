//! What Freeboard knows about each coding agent. Nothing outside this crate knows an agent's formats.

mod agent;
pub mod claude_code;
mod codex;
mod hook;
mod hook_file;
mod json;
mod output;
mod process;
mod settings;
mod transcript;

pub use agent::{Agent, Profile, Reader};
pub use hook::{HOOK_OUTPUT_LIMIT, HookCall, HookEvent, HookReply, Start, status_line_transcript};
pub use hook_file::{Consent, HookFile, InstalledHook};
pub use json::is_complete;
pub use settings::{Knobs, Settings};
pub use transcript::{Listing, Presence, Registry, Running, Stamp, Transcript};
