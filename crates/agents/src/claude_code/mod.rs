//! Claude Code. Its behaviour was measured on 2.1.358; docs/limits.md has the figures.

pub mod builder;
mod cache;
mod chain;
mod discover;
mod fork;
mod instant;
mod instructions;
mod knobs;
mod limits;
mod liveness;
mod managed;
mod models;
mod overflow;
mod plugin;
mod reader;
mod record;
mod relayed;
mod setting_types;
mod tool_text;
mod tools;
mod user;
mod wrappers;

use std::path::{Path, PathBuf};

use anyhow::Result;
use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::Nominal;

pub(crate) use self::instant::context_rows;
pub use self::reader::Reader;
use crate::common_protocol::CommonProtocol;
use crate::plugin::{Files, Placement};
use crate::transcript::Version;
use crate::{
    Adapter, Agent, Ban, ClientInProject, Consent, Home, HookFile, HookProtocol, HookSource,
    Installer, InstructionFile, Knobs, Listing, Location, Profile, RecordRoute, Registry, Settings,
    Source, Transcript,
};

pub(crate) struct ClaudeCode;

impl Adapter for ClaudeCode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn own_root(&self, home: &Home) -> PathBuf {
        home.folder(ROOT_VARIABLE, PROFILE.root_folder)
    }

    fn protocol(&self) -> &'static dyn HookProtocol {
        &CommonProtocol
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

    fn instruction_file(&self, client: ClientInProject, _: &mut Settings) -> InstructionFile {
        instructions::file(client)
    }

    fn names_subagents(&self, version: Option<&str>) -> bool {
        /// Client 2.1.280 does not, and this is the oldest that was seen to.
        const SINCE: Version = [2, 1, 358];
        version
            .and_then(crate::transcript::version)
            .is_none_or(|version| version >= SINCE)
    }
}

impl Source for ClaudeCode {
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

    fn parents_part(&self, transcript: &Transcript) -> Option<crate::ParentsPart> {
        fork::parents_part(transcript)
    }

    fn tool_texts(&self, line: &[u8]) -> Vec<crate::ToolText> {
        tool_text::of_line(line)
    }

    fn context_marks(&self) -> &'static [&'static str] {
        tool_text::CONTEXT_MARKS
    }

    fn registry_folder(&self, root: &Path) -> Option<PathBuf> {
        Some(root.join(liveness::SESSIONS))
    }

    fn registry(&self, root: &Path) -> Registry {
        liveness::registry(&root.join(liveness::SESSIONS))
    }

    fn retention_days(&self, root: &Path, system_root: &Path) -> Option<u64> {
        managed::retention_days(root, system_root)
    }

    fn app_roots(&self, app_data: &Path) -> Vec<PathBuf> {
        discover::cowork_roots(app_data)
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

    fn switched_planning(&self, tail: &[u8]) -> Option<bool> {
        instant::switched_planning(tail)
    }

    fn subagent_transcript(&self, parent: &Transcript, id: &str) -> Option<Transcript> {
        discover::subagent(parent, id)
    }

    fn subagents(&self, transcript: &Transcript) -> Vec<(Transcript, String)> {
        discover::subagents(transcript)
    }
}

impl Installer for ClaudeCode {
    fn with_hooks(&self, text: &str, location: Location, source: HookSource) -> Result<String> {
        HookFile::parse(text)?.with_hooks(Agent::ClaudeCode, location, source)
    }

    fn consent(&self, text: &str, _: &Path, _: &Path) -> Result<Consent> {
        let file = HookFile::parse(text)?;
        if file
            .setting("disableAllHooks")
            .is_some_and(|on| *on == true)
        {
            return Ok(Consent::Refused(
                "`disableAllHooks` keeps Freeboard's hooks from running. Remove it.".into(),
            ));
        }
        Ok(setting_types::fault(&file).map_or(Consent::Given, Consent::Refused))
    }

    fn forbids_hooks(&self, root: &Path, system_root: &Path, project: &Path) -> Option<Ban> {
        managed::forbids_hooks(root, system_root, project)
    }

    fn has_plugin_with_hooks(&self, root: &Path) -> bool {
        plugin::is_from_marketplace(root)
    }

    fn limits_plugin(&self, root: &Path, system_root: &Path) -> Option<String> {
        let placed = !plugin::is_from_marketplace(root);
        plugin::switched_off(root).or_else(|| managed::limits_plugin(root, system_root, placed))
    }

    fn plugin_files(&self, location: Location) -> Result<Files> {
        plugin::files(location)
    }

    fn plugin_placement(&self, root: &Path, location: Location) -> Result<Placement> {
        plugin::placement(root, location)
    }
}

/// The variable that moves its config folder.
const ROOT_VARIABLE: &str = "CLAUDE_CONFIG_DIR";

const PROFILE: Profile = Profile {
    id: "claude-code",
    name: "Claude Code",
    folder_variables: &[ROOT_VARIABLE],
    root_folder: ".claude",
    session_variable: "CLAUDE_CODE_SESSION_ID",
    shell_variable: "CLAUDE_CODE_SESSION_ID",
    instruction_file: "CLAUDE.md",
    resume_command: "claude --resume",
    compact_command: "/compact",
    compact_takes_text: true,
    knob_variables: &knobs::VARIABLES,
    process_variable: Some("CLAUDE_PID"),
    starts_hooks_itself: false,
    script_variable: Some(("CLAUDE_CODE_ENTRYPOINT", "sdk")),
    hook_file: "settings.json",
    owns_hook_file: false,
    hook_events: &[
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "Stop",
        "PreCompact",
        "SubagentStop",
        "PostCompact",
        "SessionEnd",
    ],
    hook_timeout: 5,
    announces_compaction: true,
    record_route: RecordRoute::AtStart,
    record_parts: 4,
    context_limit_key: None,
    hook_text_size: char::len_utf16,
    plugin_entries: &[],
    own_tool_prefix: Some("mcp__plugin_freeboard_freeboard__"),
    takes_commands: true,
    can_hold: true,
    compacts_instantly: true,
    how_to_enable_compacting: "Freeboard's plugin is not running in this session. It needs the \
                               plugin installed, Claude Code 2.1.287 or later with modules \
                               allowed, and a session started since",
    takes_steering: true,
    writes_before_hooks: false,
    hook_takes_args: true,
    why_hooks_are_ignored: Some(
        "The client ignores a file in which any setting has the wrong type: run /doctor in a new \
         session",
    ),
};
