//! Claude Code. Its behaviour was measured on 2.1.358; docs/limits.md has the figures.

mod chain;
pub(crate) mod discover;
mod knobs;
pub(crate) mod limits;
pub(crate) mod liveness;
mod models;
mod reader;
mod record;
pub mod sketch;
mod tools;
mod user;

pub use reader::Reader;

use crate::Profile;

pub(crate) const PROFILE: Profile = Profile {
    id: "claude-code",
    name: "Claude Code",
    root_variable: "CLAUDE_CONFIG_DIR",
    root_folder: ".claude",
    session_variable: "CLAUDE_CODE_SESSION_ID",
    instruction_file: "CLAUDE.md",
    resume_command: "claude --resume",
    compact_takes_text: true,
    knob_variables: &knobs::VARIABLES,
    process_variable: Some("CLAUDE_PID"),
    hook_file: "settings.json",
    hook_events: &[
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "Stop",
        "PreCompact",
        "SubagentStop",
        "PostCompact",
        "SessionEnd",
    ],
    hook_timeout: 5,
    takes_steering: true,
    writes_before_hooks: false,
};
