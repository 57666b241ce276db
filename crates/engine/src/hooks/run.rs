//! One hook call, with what every handler needs.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use freeboard_agents::{HookArgs, HookCall, HookEvent, HookReply, HookSource, Process, Transcript};
use freeboard_core::text::{LABEL_CHARS, one_line};
use freeboard_memory::{Assessment, Ledger, UserEdits};

use super::Hooks;
use crate::config::Config;
use crate::cursor::Tail;
use crate::delivery::{Action, Delivery, Input};
use crate::files::write_private;
use crate::repo::Repo;
use crate::state::{HookProgress, SessionState};

/// One call for a session that has a transcript.
pub struct HookRun<'a> {
    pub hooks: &'a Hooks,
    pub call: &'a HookCall,
    pub args: HookArgs,
    /// For a subagent's call, its own.
    pub transcript: Transcript,
    /// The state of the session that the call names, as it was when the call began.
    pub state: SessionState,
    /// Writes a line to the client.
    pub output: &'a dyn Fn(&str),
}

impl HookRun<'_> {
    /// Answers the client. A handler may go on working afterwards, since the time limit then costs
    /// it nothing.
    pub fn print(&self, reply: HookReply) {
        if let Some(text) = self.args.protocol().render(self.call, reply) {
            (self.output)(&text);
        }
    }

    /// What to print so that the client shows a slash command's output in place of sending its
    /// prompt.
    pub fn command_output(&self, text: &str) -> String {
        self.args.protocol().command_output(text, None)
    }

    /// For a step whose failure must not cost the rest, such as a file that cannot be written
    /// before the record goes out.
    pub fn lenient<T>(&self, outcome: Result<T>) -> Option<T> {
        let log =
            |fault: anyhow::Error| self.hooks.log_fault(&fault.context(self.call.name.clone()));
        outcome.map_err(log).ok()
    }

    pub fn is_subagent(&self) -> bool {
        self.call.subagent.is_some()
    }

    /// Whether the user has had the session forgotten. It still gets its record, but none of its
    /// text is saved.
    pub fn is_forgotten(&self) -> bool {
        self.hooks.sessions.forgotten.has(&self.transcript.id)
    }

    pub fn tail(&self) -> Tail<'_> {
        Tail(&self.transcript)
    }

    pub fn ledger(&self) -> Result<Ledger> {
        self.hooks.memory.ledger(&self.transcript)
    }

    /// The pins and dismissals. `None` where the store cannot be read, which delays the pins and
    /// costs nothing else.
    pub fn edits(&self) -> Option<UserEdits> {
        if self.is_subagent() {
            return Some(UserEdits::default());
        }
        self.lenient(
            self.hooks
                .memory
                .edits_in(&self.transcript, Some(&self.call.cwd)),
        )
    }

    /// The delivery as it stands, to look at.
    pub fn delivery(&self) -> Delivery {
        self.hooks
            .memory
            .deliveries
            .read(&self.transcript.id)
            .unwrap_or_default()
    }

    pub fn step(&self, input: Input) -> Result<Action> {
        self.hooks
            .memory
            .deliveries
            .step(&self.transcript.id, input)
    }

    pub fn update_state<T>(&self, change: impl FnOnce(&mut SessionState) -> T) -> Result<T> {
        self.hooks.states.update(&self.transcript.id, change)
    }

    pub fn update_progress<T>(&self, change: impl FnOnce(&mut HookProgress) -> T) -> Result<T> {
        self.update_state(|state| change(&mut state.hooks))
    }

    /// A file in the session's own folder.
    pub fn file(&self, name: &str) -> PathBuf {
        self.hooks.states.folder(&self.transcript.id).join(name)
    }

    /// The client's process id, where it tells its hooks.
    pub fn process(&self) -> Option<u32> {
        match self.transcript.agent.profile().process_variable {
            Some(variable) => self.hooks.context.variable(variable)?.parse().ok(),
            None => Some(self.client()?.pid),
        }
    }

    /// The client's process, where it starts its hooks itself.
    fn client(&self) -> Option<Process> {
        if !self.transcript.agent.profile().starts_hooks_itself {
            return None;
        }
        // The client may exit without waiting for the other hooks, whose parent is then whoever
        // adopts them.
        match self.call.event {
            HookEvent::Started(_) | HookEvent::Prompt => Process::parent(),
            _ => self.state.hooks.client.clone(),
        }
    }

    /// The project's settings, found without reading the transcript.
    pub fn config(&self) -> Arc<Config> {
        let cwd = &self.call.cwd;
        self.hooks.config.project(cwd, &Repo::of(cwd).top).config
    }

    /// Brings the state file up to date, and gives its text. `marker` says when the last compaction
    /// began.
    pub fn save_state(&self, ledger: &Ledger, now: &Assessment, marker: Option<&str>) -> String {
        let state = now.state(&ledger.headline(), self.hooks.memory.room(&self.transcript));
        let footer = marker.map(|marker| format!("\n---\n\nLast compaction: {marker}\n"));
        let page = format!("{state}{}", footer.unwrap_or_default());
        if !self.is_forgotten() {
            self.lenient(write_private(&self.file("state.md"), page.as_bytes()));
        }
        state
    }

    /// Notes what only a hook can see: the client's variables, its process and its terminal.
    pub fn record_surroundings(&self) -> Result<()> {
        let known = &self.state;
        if matches!(self.args.source, HookSource::Plugin | HookSource::Module)
            && !known.hooks.has_plugin
        {
            self.update_progress(|progress| progress.has_plugin = true)?;
        }
        // The module's environment is not the one that the client gives its hooks.
        if self.args.source == HookSource::Module {
            return Ok(());
        }
        let knobs = Some(self.hooks.sessions.shell_knobs(self.transcript.agent));
        let terminal = self.terminal();
        let process = self.process();
        let client = self.client();
        let has_parts = known.hooks.has_parts || self.args.part.is_some_and(|part| part > 1);
        let is_known = known.knobs == knobs
            && known.terminal == terminal
            && known.hooks.process == process
            && known.hooks.client == client
            && known.hooks.has_parts == has_parts;
        if is_known && known.ended.is_none() {
            return Ok(());
        }
        self.update_state(|state| {
            state.knobs = knobs;
            state.terminal = terminal;
            state.ended = None;
            state.hooks.process = process;
            state.hooks.client = client;
            state.hooks.waiting = false;
            state.hooks.quiet_below = 0;
            state.hooks.has_parts |= has_parts;
        })
    }

    /// Where a shared daemon runs the hooks, the pane is that of whichever session started it, so
    /// none is named.
    fn terminal(&self) -> Option<String> {
        let profile = self.transcript.agent.profile();
        if profile.process_variable.is_none() && !profile.starts_hooks_itself {
            return None;
        }
        let pane = self.hooks.context.variable("TMUX_PANE")?;
        Some(format!("tmux pane {}", one_line(pane, LABEL_CHARS)))
    }
}
