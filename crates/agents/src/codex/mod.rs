//! Codex CLI. Its behaviour was measured on 0.177.3; docs/codex.md has the figures.

pub(crate) mod discover;
mod knobs;
pub(crate) mod limits;
pub(crate) mod liveness;
mod reader;
mod script;
mod tools;
pub(crate) mod trust;
mod usage;

pub use reader::Reader;

use crate::Profile;

pub(crate) const PROFILE: Profile = Profile {
    id: "codex",
    name: "Codex",
    root_variable: "CODEX_HOME",
    root_folder: ".codex",
    session_variable: "CODEX_THREAD_ID",
    instruction_file: "AGENTS.md",
    resume_command: "codex resume",
    compact_takes_text: false,
    knob_variables: &[],
    process_variable: None,
    hook_file: "hooks.json",
    hook_events: &["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "PreCompact", "SessionEnd"],
    hook_timeout: 3,
    takes_steering: false,
    writes_before_hooks: true,
};
