//! OpenCode. Its behaviour was measured on 1.19.5; docs/agents.md has the figures.

mod database;
mod discover;
mod folders;
mod limits;
mod lines;
mod plugin;
mod reader;
mod sample;
mod storage;
mod tools;

use std::path::{Path, PathBuf};

use anyhow::Result;
use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::Nominal;
use jiff::Timestamp;

pub use self::reader::Reader;
use crate::{
    Adapter, ClientInProject, Home, HookProtocol, HookSource, InstalledHook, Installer,
    InstructionFile, Knobs, Listing, Location, Profile, RecordRoute, Sample, Settings, Source,
    Storage, ToolText, Transcript,
};

pub(crate) struct OpenCode;

impl Adapter for OpenCode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn own_root(&self, home: &Home) -> PathBuf {
        folders::data(home)
    }

    fn protocol(&self) -> &'static dyn HookProtocol {
        &plugin::Protocol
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

    /// It loads only the first of these names that a project has, so a new AGENTS.md would hide the
    /// others.
    fn instruction_file(&self, client: ClientInProject, _: &mut Settings) -> InstructionFile {
        let names = [PROFILE.instruction_file, "CLAUDE.md", "CONTEXT.md"];
        InstructionFile::first_of(client.top, &names)
    }
}

impl Source for OpenCode {
    fn owns_root(&self, root: &Path) -> bool {
        discover::databases(root).is_ok_and(|databases| !databases.is_empty())
    }

    fn transcript(&self, path: &Path) -> Option<Transcript> {
        discover::at(path)
    }

    fn list(&self, root: &Path) -> Listing {
        discover::list(root)
    }

    fn storage(&self) -> &'static dyn Storage {
        &storage::Rows
    }

    fn reader(&self, _: &Transcript, exact: bool) -> crate::Reader {
        crate::Reader::OpenCode(Reader::new(exact))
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

    fn forked_from(&self, transcript: &Transcript) -> Option<String> {
        discover::parent(transcript)
    }

    fn created(&self, transcript: &Transcript) -> Option<Timestamp> {
        discover::created(transcript)
    }

    fn is_archived(&self, transcript: &Transcript) -> bool {
        database::session(transcript).is_ok_and(|session| session.is_archived)
    }
}

impl Installer for OpenCode {
    fn config_folder(&self, root: &Path, home: &Home) -> PathBuf {
        folders::config(root, home)
    }

    fn installed_hooks(&self, text: &str) -> Result<Vec<InstalledHook>> {
        plugin::installed(text)
    }

    fn with_hooks(&self, text: &str, location: Location, _: HookSource) -> Result<String> {
        plugin::installed(text)?;
        plugin::text(location)
    }

    fn without_hooks(&self, text: &str) -> Result<String> {
        plugin::installed(text)?;
        Ok(String::new())
    }
}

const PROFILE: Profile = Profile {
    id: "opencode",
    name: "OpenCode",
    folder_variables: &folders::VARIABLES,
    root_folder: ".local/share/opencode",
    session_variable: "OPENCODE_SESSION_ID",
    shell_variable: "OPENCODE_PID",
    instruction_file: "AGENTS.md",
    resume_command: "opencode --session",
    compact_command: "/compact",
    compact_takes_text: false,
    knob_variables: &limits::VARIABLES,
    process_variable: None,
    starts_hooks_itself: true,
    script_variable: None,
    hook_file: "plugins/freeboard.js",
    owns_hook_file: true,
    hook_events: &["plugin"],
    hook_timeout: 5,
    announces_compaction: true,
    record_route: RecordRoute::EveryRequest,
    record_parts: 0,
    context_limit_key: None,
    hook_text_size: char::len_utf16,
    plugin_entries: &[],
    own_tool_prefix: Some("freeboard_"),
    takes_commands: false,
    can_hold: false,
    compacts_instantly: false,
    how_to_enable_compacting: "Freeboard's plugin is not running in this session. It needs the \
                               plugin installed, OpenCode started since, and a prompt sent to the \
                               session",
    takes_steering: true,
    writes_before_hooks: true,
    hook_takes_args: true,
    why_hooks_are_ignored: None,
};
