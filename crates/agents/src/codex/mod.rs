//! Codex CLI. Its behaviour was measured on 0.177.3; docs/agents.md has the figures.

mod control;
mod discover;
mod instructions;
mod knobs;
mod limits;
mod liveness;
mod plugin;
mod reader;
mod sample;
mod script;
mod tool_text;
mod tools;
mod trust;
mod usage;
mod wrappers;

use std::path::{Path, PathBuf};

use anyhow::Result;
use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::Nominal;

pub use self::reader::Reader;
use crate::common_protocol::CommonProtocol;
use crate::plugin::{Files, Placement};
use crate::{
    Adapter, Agent, Ban, ClientInProject, Consent, Home, HookFile, HookProtocol, HookSource,
    Installer, InstructionFile, Knobs, Listing, Location, Profile, RecordRoute, Registry, Sample,
    Settings, Source, Transcript,
};

pub(crate) struct Codex;

impl Adapter for Codex {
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
        _: Option<&Knobs>,
        window: Option<Tokens>,
    ) -> Nominal {
        limits::nominal(transcript, gauge, settings, window)
    }

    fn instruction_file(
        &self,
        client: ClientInProject,
        settings: &mut Settings,
    ) -> InstructionFile {
        instructions::file(client, settings)
    }

    fn control_socket(&self, root: &Path) -> Option<PathBuf> {
        control::socket(root)
    }

    fn control(&self, socket: &Path) -> Result<Box<dyn crate::Control>> {
        Ok(Box::new(control::Connection::open(socket)?))
    }
}

impl Source for Codex {
    fn owns_root(&self, root: &Path) -> bool {
        discover::is_root(root)
    }

    fn transcript(&self, path: &Path) -> Option<Transcript> {
        discover::at(path)
    }

    fn list(&self, root: &Path) -> Listing {
        discover::list(root)
    }

    fn reader(&self, _: &Transcript, _: bool) -> crate::Reader {
        crate::Reader::Codex(Reader::default())
    }

    fn forked_from(&self, transcript: &Transcript) -> Option<String> {
        discover::parent(transcript)
    }

    fn parents_part(&self, transcript: &Transcript) -> Option<crate::ParentsPart> {
        Some(crate::ParentsPart {
            parent: discover::parent(transcript)?,
            before: discover::begun(transcript)?,
        })
    }

    fn write_sample(&self, root: &Path, sample: &Sample) -> Result<PathBuf> {
        sample::write(root, sample)
    }

    fn tool_texts(&self, line: &[u8]) -> Vec<crate::ToolText> {
        tool_text::of_line(line)
    }

    fn context_marks(&self) -> &'static [&'static str] {
        tool_text::CONTEXT_MARKS
    }

    fn registry_folder(&self, root: &Path) -> Option<PathBuf> {
        Some(root.join(liveness::LOCKS))
    }

    fn registry(&self, root: &Path) -> Registry {
        liveness::registry(root)
    }

    fn inherited(&self, transcript: &Transcript) -> Vec<(PathBuf, u64)> {
        discover::inherited(transcript)
    }

    fn is_archived(&self, transcript: &Transcript) -> bool {
        discover::is_archived(transcript)
    }
}

impl Installer for Codex {
    fn with_hooks(&self, text: &str, location: Location, source: HookSource) -> Result<String> {
        HookFile::parse(text)?.with_hooks(Agent::Codex, location, source)
    }

    fn consent(&self, text: &str, path: &Path, root: &Path) -> Result<Consent> {
        Ok(trust::consent(&HookFile::parse(text)?, path, root))
    }

    fn forbids_hooks(&self, root: &Path, system_root: &Path, project: &Path) -> Option<Ban> {
        knobs::forbids_hooks(root, system_root, project)
    }

    fn limits_plugin(&self, root: &Path, _: &Path) -> Option<String> {
        plugin::switched_off(root)
    }

    fn plugin_files(&self, location: Location) -> Result<Files> {
        plugin::files(location)
    }

    fn plugin_placement(&self, root: &Path, location: Location) -> Result<Placement> {
        plugin::placement(root, location)
    }

    fn plugin_entry(
        &self,
        _: &str,
        text: &str,
        root: &Path,
        location: Option<Location>,
    ) -> Result<String> {
        plugin::register(text, root, location.is_some())
    }
}

/// The variable that moves its config folder.
const ROOT_VARIABLE: &str = "CODEX_HOME";

const PROFILE: Profile = Profile {
    id: "codex",
    name: "Codex",
    folder_variables: &[ROOT_VARIABLE],
    root_folder: ".codex",
    session_variable: "CODEX_THREAD_ID",
    shell_variable: "CODEX_THREAD_ID",
    instruction_file: "AGENTS.md",
    resume_command: "codex resume",
    compact_command: "/compact",
    compact_takes_text: false,
    knob_variables: &[],
    process_variable: None,
    starts_hooks_itself: false,
    script_variable: None,
    hook_file: "hooks.json",
    owns_hook_file: false,
    hook_events: &[
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "Stop",
        "PreCompact",
        "SessionEnd",
    ],
    hook_timeout: 3,
    announces_compaction: true,
    record_route: RecordRoute::AtStart,
    record_parts: 1,
    context_limit_key: Some("additionalContextLimit"),
    hook_text_size: char::len_utf8,
    plugin_entries: &["config.toml"],
    own_tool_prefix: None,
    takes_commands: true,
    can_hold: false,
    compacts_instantly: false,
    how_to_enable_compacting: "this session is not open in the daemon that Codex's terminal \
                               interface starts",
    takes_steering: false,
    writes_before_hooks: true,
    hook_takes_args: false,
    why_hooks_are_ignored: None,
};
