//! Gemini CLI. Its behaviour was measured on 0.72.0; docs/agents.md has the figures.

mod compaction;
mod discover;
mod extension;
mod hooks;
mod limits;
mod prompt;
mod reader;
mod sample;
mod settings;
mod tools;

use std::path::{Path, PathBuf};

use anyhow::Result;
use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::Nominal;

pub use self::reader::Reader;
use crate::{
    Adapter, Ban, ClientInProject, Home, HookProtocol, HookSource, Installer, InstructionFile,
    Knobs, Listing, Location, Profile, RecordRoute, Sample, Settings, Source, ToolText, Transcript,
};

pub(crate) struct Gemini;

impl Adapter for Gemini {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn own_root(&self, home: &Home) -> PathBuf {
        home.folder(HOME_VARIABLE, "").join(PROFILE.root_folder)
    }

    fn protocol(&self) -> &'static dyn HookProtocol {
        &hooks::Protocol
    }

    fn nominal(
        &self,
        transcript: &Transcript,
        gauge: &Gauge,
        settings: &mut Settings,
        shell: Option<&Knobs>,
        window: Option<Tokens>,
    ) -> Nominal {
        limits::nominal(transcript, gauge, settings, shell.is_some(), window)
    }

    fn instruction_file(
        &self,
        client: ClientInProject,
        settings: &mut Settings,
    ) -> InstructionFile {
        settings::instruction_file(client, settings)
    }
}

impl Source for Gemini {
    fn owns_root(&self, root: &Path) -> bool {
        discover::is_root(root)
    }

    fn transcript(&self, path: &Path) -> Option<Transcript> {
        discover::at(path)
    }

    fn list(&self, root: &Path) -> Listing {
        discover::list(root)
    }

    fn reader(&self, transcript: &Transcript, exact: bool) -> crate::Reader {
        crate::Reader::Gemini(Reader::new(transcript, exact))
    }

    fn write_sample(&self, root: &Path, sample: &Sample) -> Result<PathBuf> {
        sample::write(root, sample)
    }

    fn tool_texts(&self, line: &[u8]) -> Vec<ToolText> {
        tools::texts(line)
    }

    fn context_marks(&self) -> &'static [&'static str] {
        reader::CONTEXT_MARKS
    }

    fn subagents(&self, transcript: &Transcript) -> Vec<(Transcript, String)> {
        discover::subagents(transcript)
    }

    fn retention_days(&self, root: &Path, system_root: &Path) -> Option<u64> {
        settings::retention_days(root, system_root)
    }
}

impl Installer for Gemini {
    fn with_hooks(&self, _: &str, location: Location, _: HookSource) -> Result<String> {
        extension::hooks(location)
    }

    fn without_hooks(&self, _: &str) -> Result<String> {
        Ok(String::new())
    }

    fn forbids_hooks(&self, root: &Path, system_root: &Path, project: &Path) -> Option<Ban> {
        settings::forbids_hooks(root, system_root, project)
    }

    fn distrusts(&self, root: &Path, system_root: &Path, folder: &Path) -> Option<String> {
        settings::distrusts(root, system_root, folder)
    }

    fn plugin_entry(
        &self,
        name: &str,
        _: &str,
        _: &Path,
        location: Option<Location>,
    ) -> Result<String> {
        match location {
            Some(location) if name == extension::MANIFEST => extension::manifest(location),
            Some(_) => Ok(extension::policy()),
            None => Ok(String::new()),
        }
    }
}

/// The variable that takes the place of the home folder.
const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";

const PROFILE: Profile = Profile {
    id: "gemini",
    name: "Gemini CLI",
    folder_variables: &[HOME_VARIABLE],
    root_folder: ".gemini",
    session_variable: "GEMINI_SESSION_ID",
    shell_variable: "GEMINI_CLI",
    instruction_file: "GEMINI.md",
    resume_command: "gemini --resume",
    compact_command: "/compress",
    compact_takes_text: false,
    knob_variables: &[],
    process_variable: None,
    starts_hooks_itself: true,
    script_variable: None,
    hook_file: extension::HOOKS,
    owns_hook_file: true,
    hook_events: &[
        "SessionStart",
        "BeforeAgent",
        "BeforeModel",
        "BeforeTool",
        "AfterTool",
        "AfterAgent",
        "SessionEnd",
    ],
    hook_timeout: 5,
    announces_compaction: false,
    record_route: RecordRoute::EveryRequest,
    record_parts: 0,
    context_limit_key: None,
    hook_text_size: char::len_utf16,
    plugin_entries: &[extension::MANIFEST, extension::POLICY],
    own_tool_prefix: Some("mcp_freeboard_"),
    takes_commands: true,
    can_hold: false,
    compacts_instantly: false,
    how_to_enable_compacting: "Gemini CLI lets no other program compact a session",
    takes_steering: false,
    writes_before_hooks: true,
    hook_takes_args: false,
    why_hooks_are_ignored: None,
};
