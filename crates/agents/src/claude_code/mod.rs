//! Claude Code. Its behaviour was measured on 2.1.358; docs/limits.md has the figures.

pub mod builder;
mod cache;
mod chain;
mod discover;
mod fork;
mod knobs;
mod limits;
mod liveness;
mod managed;
mod models;
mod overflow;
mod plugin;
mod reader;
mod record;
mod setting_types;
mod tool_text;
mod tools;
mod user;
mod wrappers;

use std::path::{Path, PathBuf};

use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::Nominal;

pub use self::reader::Reader;
use crate::plugin::{Files, Placement};
use crate::{
    Adapter, Ban, Consent, HookFile, Knobs, Listing, Location, Profile, Registry, Settings,
    Transcript,
};

pub(crate) struct ClaudeCode;

impl Adapter for ClaudeCode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn owns_root(&self, root: &Path) -> bool {
        root.join("projects").exists()
    }

    fn transcript(&self, path: &Path) -> Option<Transcript> {
        Some(discover::at(path.into()))
    }

    fn list(&self, root: &Path) -> Listing {
        discover::list(root)
    }

    fn reader(&self, transcript: &Transcript, exact: bool) -> crate::Reader {
        crate::Reader::ClaudeCode(Reader::new(transcript, exact))
    }

    fn forked_from(&self, transcript: &Transcript) -> Option<String> {
        fork::parent(transcript)
    }

    fn tool_texts(&self, line: &[u8]) -> Vec<crate::ToolText> {
        tool_text::of_line(line)
    }

    fn context_marks(&self) -> &'static [&'static str] {
        tool_text::CONTEXT_MARKS
    }

    fn nominal(
        &self,
        transcript: &Transcript,
        gauge: &Gauge,
        settings: &mut Settings,
        shell: Option<&Knobs>,
        window: Option<Tokens>,
    ) -> Nominal {
        limits::nominal(transcript, gauge, settings, shell, window)
    }

    fn registry_folder(&self, root: &Path) -> PathBuf {
        root.join("sessions")
    }

    fn registry(&self, root: &Path) -> Registry {
        liveness::registry(&self.registry_folder(root))
    }

    fn consent(&self, file: &HookFile, _: &Path, _: &Path) -> Consent {
        if file
            .setting("disableAllHooks")
            .is_some_and(|on| *on == true)
        {
            return Consent::Refused(
                "`disableAllHooks` keeps Freeboard's hooks from running. Remove it.".into(),
            );
        }
        setting_types::fault(file).map_or(Consent::Given, Consent::Refused)
    }

    fn forbids_hooks(&self, root: &Path, system_root: &Path, project: &Path) -> Option<Ban> {
        managed::forbids_hooks(root, system_root, project)
    }

    fn has_plugin_with_hooks(&self, root: &Path) -> bool {
        plugin::is_from_marketplace(root)
    }

    fn limits_plugin(&self, root: &Path, system_root: &Path) -> Option<String> {
        plugin::switched_off(root).or_else(|| managed::forbids_modules(root, system_root))
    }

    fn app_roots(&self, app_data: &Path) -> Vec<PathBuf> {
        Some(app_data.join("Claude").join(discover::COWORK))
            .into_iter()
            .filter(|folder| folder.is_dir())
            .collect()
    }

    fn plugin_files(&self, location: Location) -> Result<Files, String> {
        plugin::files(location)
    }

    fn plugin_placement(&self, root: &Path, location: Location) -> Result<Placement, String> {
        plugin::placement(root, location)
    }

    fn awaits_answer(&self, tail: &[u8]) -> Option<bool> {
        let is_request = |line: &[u8]| line.starts_with(br#"{"type":"api-request","#);
        let mut lines = tail
            .trim_ascii_end()
            .split(|byte| *byte == b'\n')
            .rev()
            .peekable();
        let unanswered = lines.peek().is_some_and(|last| is_request(last));
        lines.any(is_request).then_some(unanswered)
    }

    fn subagents(&self, transcript: &Transcript) -> Vec<(Transcript, String)> {
        discover::subagents(transcript)
    }
}

const PROFILE: Profile = Profile {
    id: "claude-code",
    name: "Claude Code",
    root_variable: "CLAUDE_CONFIG_DIR",
    root_folder: ".claude",
    session_variable: "CLAUDE_CODE_SESSION_ID",
    instruction_file: "CLAUDE.md",
    resume_command: "claude --resume",
    compact_command: "/compact",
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
    record_parts: 4,
    context_limit_key: None,
    hook_text_size: char::len_utf16,
    plugin_registry: None,
    own_tool_prefix: Some("mcp__plugin_freeboard_freeboard__"),
    can_hold: true,
    how_to_enable_compacting: "Freeboard's plugin is not running in this session. It needs `freeboard install`, Claude \
                               Code 2.1.287 or later with modules allowed, and a session started since",
    takes_steering: true,
    writes_before_hooks: false,
    hook_takes_args: true,
    why_hooks_are_ignored: Some(
        "The client ignores a file in which any setting has the wrong type: run /doctor in a new session",
    ),
};
