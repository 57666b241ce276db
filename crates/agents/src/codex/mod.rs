//! Codex CLI. Its behaviour was measured on 0.177.3; docs/codex.md has the figures.

#[cfg(unix)]
mod control;
mod discover;
mod knobs;
mod limits;
mod liveness;
mod plugin;
mod reader;
mod script;
mod tool_text;
mod tools;
mod trust;
mod usage;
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

pub(crate) struct Codex;

impl Adapter for Codex {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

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
        _: Option<&Knobs>,
        window: Option<Tokens>,
    ) -> Nominal {
        limits::nominal(transcript, gauge, settings, window)
    }

    fn registry_folder(&self, root: &Path) -> PathBuf {
        root.join(liveness::LOCKS)
    }

    fn registry(&self, root: &Path) -> Registry {
        liveness::registry(root)
    }

    fn consent(&self, file: &HookFile, path: &Path, root: &Path) -> Consent {
        trust::consent(file, path, root)
    }

    fn forbids_hooks(&self, root: &Path, system_root: &Path, project: &Path) -> Option<Ban> {
        knobs::forbids_hooks(root, system_root, project)
    }

    fn limits_plugin(&self, root: &Path, _: &Path) -> Option<String> {
        plugin::switched_off(root)
    }

    fn plugin_files(&self, location: Location) -> Result<Files, String> {
        plugin::files(location)
    }

    fn plugin_placement(&self, root: &Path, location: Location) -> Result<Placement, String> {
        plugin::placement(root, location)
    }

    fn register_plugin(&self, text: &str, root: &Path, wanted: bool) -> Result<String, String> {
        plugin::register(text, root, wanted)
    }

    #[cfg(unix)]
    fn control_socket(&self, root: &Path) -> Option<PathBuf> {
        root.join("app-server-control/app-server-control.sock")
            .canonicalize()
            .ok()
    }

    #[cfg(unix)]
    fn control(&self, socket: &Path) -> Result<Box<dyn crate::Control>, String> {
        Ok(Box::new(control::Connection::open(socket)?))
    }

    fn inherited(&self, transcript: &Transcript) -> Vec<(PathBuf, u64)> {
        discover::inherited(transcript)
    }

    fn is_archived(&self, transcript: &Transcript) -> bool {
        discover::is_archived(transcript)
    }
}

const PROFILE: Profile = Profile {
    id: "codex",
    name: "Codex",
    root_variable: "CODEX_HOME",
    root_folder: ".codex",
    session_variable: "CODEX_THREAD_ID",
    instruction_file: "AGENTS.md",
    resume_command: "codex resume",
    compact_command: "/compact",
    compact_takes_text: false,
    knob_variables: &[],
    process_variable: None,
    hook_file: "hooks.json",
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
    record_parts: 1,
    context_limit_key: Some("additionalContextLimit"),
    hook_text_size: char::len_utf8,
    plugin_registry: Some("config.toml"),
    own_tool_prefix: None,
    can_hold: false,
    how_to_enable_compacting: "this session is not open in the daemon that Codex's terminal interface starts",
    takes_steering: false,
    writes_before_hooks: true,
    hook_takes_args: false,
    why_hooks_are_ignored: None,
};
