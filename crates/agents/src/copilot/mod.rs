//! GitHub Copilot CLI. Its behaviour was measured on 1.0.102; docs/agents.md has the figures.

mod discover;
mod hooks;
mod limits;
mod liveness;
mod reader;
mod sample;
mod setup;
mod tools;

use std::path::{Path, PathBuf};

use anyhow::Result;
use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::Nominal;

pub use self::reader::Reader;
use crate::{
    Adapter, Ban, ClientInProject, Home, HookProtocol, HookSource, Installer, InstructionFile,
    KeptPrompts, Knobs, Listing, Location, Profile, RecordRoute, Registry, Sample, Settings,
    Source, ToolText, Transcript,
};

pub(crate) struct Copilot;

impl Adapter for Copilot {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn own_root(&self, home: &Home) -> PathBuf {
        home.folder(ROOT_VARIABLE, PROFILE.root_folder)
    }

    fn protocol(&self) -> &'static dyn HookProtocol {
        &hooks::Protocol
    }

    fn nominal(
        &self,
        _: &Transcript,
        gauge: &Gauge,
        _: &mut Settings,
        shell: Option<&Knobs>,
        window: Option<Tokens>,
    ) -> Nominal {
        limits::nominal(gauge, shell, window)
    }

    /// It loads all of these, so the rule goes in one that the project has.
    fn instruction_file(&self, client: ClientInProject, _: &mut Settings) -> InstructionFile {
        let names = [
            PROFILE.instruction_file,
            ".github/copilot-instructions.md",
            "CLAUDE.md",
        ];
        InstructionFile::first_of(client.top, &names)
    }
}

impl Source for Copilot {
    fn owns_root(&self, root: &Path) -> bool {
        root.join(discover::SESSIONS).is_dir()
    }

    fn transcript(&self, path: &Path) -> Option<Transcript> {
        discover::at(path)
    }

    fn list(&self, root: &Path) -> Listing {
        discover::list(root)
    }

    fn reader(&self, transcript: &Transcript, _: bool) -> crate::Reader {
        crate::Reader::Copilot(Reader::new(transcript))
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

    fn registry_folder(&self, root: &Path) -> Option<PathBuf> {
        Some(root.into())
    }

    fn registry(&self, root: &Path) -> Registry {
        liveness::registry(root)
    }

    fn subagents(&self, transcript: &Transcript) -> Vec<(Transcript, String)> {
        discover::subagents(transcript)
    }
}

impl Installer for Copilot {
    fn with_hooks(&self, _: &str, location: Location, _: HookSource) -> Result<String> {
        setup::hooks(location)
    }

    fn without_hooks(&self, _: &str) -> Result<String> {
        Ok(String::new())
    }

    fn forbids_hooks(&self, root: &Path, _: &Path, project: &Path) -> Option<Ban> {
        setup::forbids_hooks(root, project)
    }

    fn plugin_entry(
        &self,
        name: &str,
        text: &str,
        root: &Path,
        location: Option<Location>,
    ) -> Result<String> {
        match location {
            Some(location) if name == setup::SERVERS => setup::with_server(text, location),
            None if name == setup::SERVERS => {
                setup::without_server(text, root.join(name).is_symlink())
            }
            Some(location) => setup::extension(location),
            None => Ok(String::new()),
        }
    }
}

/// The variable that moves its config folder.
const ROOT_VARIABLE: &str = "COPILOT_HOME";
/// It was seen to keep 19 prompts, and 23,000 characters of them. Past either it leaves out those
/// in the middle.
const KEPT_PROMPTS: KeptPrompts = KeptPrompts {
    count: 12,
    bytes: 12_000,
};

const PROFILE: Profile = Profile {
    id: "copilot",
    name: "Copilot CLI",
    folder_variables: &[ROOT_VARIABLE],
    root_folder: ".copilot",
    session_variable: "COPILOT_AGENT_SESSION_ID",
    shell_variable: "COPILOT_AGENT_SESSION_ID",
    instruction_file: "AGENTS.md",
    resume_command: "copilot --resume",
    compact_command: "/compact",
    compact_takes_text: true,
    knob_variables: &[limits::SHARE_VARIABLE],
    process_variable: None,
    starts_hooks_itself: false,
    script_variable: None,
    hook_file: setup::HOOKS,
    owns_hook_file: true,
    hook_events: &[
        "sessionStart",
        "userPromptSubmitted",
        "preToolUse",
        "postToolUse",
        "agentStop",
        "preCompact",
        "sessionEnd",
    ],
    hook_timeout: 5,
    announces_compaction: true,
    record_route: RecordRoute::NextCall(KEPT_PROMPTS),
    record_parts: 0,
    context_limit_key: None,
    hook_text_size: char::len_utf8,
    plugin_entries: &[setup::EXTENSION, setup::SERVERS],
    own_tool_prefix: Some("freeboard-"),
    takes_commands: true,
    can_hold: false,
    compacts_instantly: false,
    how_to_enable_compacting: "Freeboard's extension is not running in this session. It needs the \
                               hooks installed, and Copilot CLI started since with \
                               `--experimental`",
    takes_steering: false,
    writes_before_hooks: false,
    hook_takes_args: false,
    why_hooks_are_ignored: None,
};
