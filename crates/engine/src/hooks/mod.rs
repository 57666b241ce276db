//! Answers the agents' hooks. Per-tool and per-prompt calls touch the session's notes and a bounded tail of its
//! transcript, and never the store or the ledger.

mod compaction;
mod handover;
mod outbox;
mod pause;
mod tail;

use std::io::Read;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::{Agent, HookCall, HookEvent, HookReply, Knobs, Start, Transcript};
use freeboard_core::advice::Reminder;
use freeboard_core::event::Tokens;
use freeboard_core::text::one_line;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use self::compaction::Underway;
use crate::Engine;
use crate::announce::Announced;
use crate::files::{append_line, read_text};
use crate::notes::Notes;
use crate::repo::Repo;

/// A payload holds a whole prompt or tool result, and the clients cap those far below this.
const LONGEST_INPUT: u64 = 16 << 20;
/// A fold that is not done by then saves its place, and the next hook goes on from there.
const FOLD_TIME: Duration = Duration::from_millis(1_100);
const LOG_BYTES: u64 = 256 << 10;
const FAULTS_MATTER_FOR: SignedDuration = SignedDuration::from_hours(72);

/// `doctor` calls the installed hooks under this session id, which changes nothing.
pub(crate) const DOCTOR_SESSION: &str = "freeboard-doctor";

pub(crate) fn doctor_answer() -> String {
    serde_json::json!({"systemMessage": concat!("Freeboard ", env!("CARGO_PKG_VERSION"))}).to_string()
}

/// What one hook leaves for the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Relay {
    /// The client's process, which a `/clear` keeps.
    process: Option<u32>,
    reminder: Reminder,
    /// What the agent's own window has been told.
    shown: Announced,
    /// The count of tokens below which there is nothing new to warn of.
    quiet_below: Tokens,
    underway: Option<Underway>,
    /// The last compaction, by number, that was given a brief; and the last that held the agent back.
    briefed: u32,
    blocked: u32,
    /// The transcript's length when a brief was sent that has not been seen to arrive.
    unconfirmed: Option<u64>,
    /// How many compactions are in the history.
    recorded: u32,
    /// When the last compaction began, which ends the state file.
    marker: Option<String>,
}

/// One call of the main conversation, for a session that has a transcript.
struct Visit<'a> {
    engine: Engine,
    call: &'a HookCall,
    transcript: Transcript,
    /// As they were when the call began.
    notes: Notes,
}

impl Engine {
    /// Takes a hook's payload and gives what to print.
    pub fn hook(&self, input: impl Read) -> Result<Option<String>> {
        let engine = Self { deadline: Some(Instant::now() + FOLD_TIME), ..self.clone() };
        let mut bytes = Vec::new();
        input.take(LONGEST_INPUT + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= LONGEST_INPUT, "its input was longer than {} MiB", LONGEST_INPUT >> 20);
        let call =
            HookCall::parse(&bytes).context("its input was not JSON with a `hook_event_name` and a `session_id`")?;
        if call.session == DOCTOR_SESSION {
            return Ok(Some(doctor_answer()));
        }
        let Some(transcript) = call.transcript.clone().filter(|_| !call.from_subagent) else { return Ok(None) };
        let notes = engine.notes(&transcript.id);
        let visit = Visit { engine, call: &call, transcript, notes };
        visit.lenient(visit.record_surroundings());
        Ok(call.render(visit.answer().with_context(|| call.name.clone())?))
    }

    /// The compaction knobs by name, and nothing else of the environment: it also holds credentials.
    pub(crate) fn shell_knobs(&self, agent: Agent) -> Knobs {
        let knob = |name: &&str| Some(((*name).into(), one_line(self.context.variable(name)?, 40)));
        agent.profile().knob_variables.iter().filter_map(knob).collect()
    }

    pub(crate) fn hook_log(&self) -> PathBuf {
        self.context.data.join("hooks.log")
    }

    /// For `doctor`. A cause never holds transcript text.
    pub fn log_hook_fault(&self, fault: &anyhow::Error) {
        let line = format!("{:.0} {}", Timestamp::now(), one_line(&format!("{fault:#}"), 500));
        append_line(&self.hook_log(), &line, LOG_BYTES).ok();
    }

    pub(crate) fn last_hook_fault(&self) -> Option<String> {
        let line = read_text(&self.hook_log()).ok()?.lines().next_back()?.to_owned();
        let time: Timestamp = line.split(' ').next()?.parse().ok()?;
        (Timestamp::now().duration_since(time) < FAULTS_MATTER_FOR).then_some(line)
    }
}

impl Visit<'_> {
    fn answer(&self) -> Result<HookReply> {
        match &self.call.event {
            HookEvent::Started(Start::Compacted) => self.restore(),
            HookEvent::Started(start @ (Start::Fresh | Start::Cleared)) => self.offer_handoff(*start == Start::Cleared),
            HookEvent::Prompt | HookEvent::AfterTool => {
                let for_user = self.lenient(self.warn_on_the_way()).flatten();
                Ok(HookReply { for_model: self.deliver(), for_user })
            }
            HookEvent::BeforeTool(tool) => self.count_call(tool),
            // An older client may not have written its first turn yet.
            HookEvent::Stop { .. } if self.length() == 0 => Ok(HookReply::default()),
            HookEvent::Stop { again, replied } => self.pause(*again, *replied),
            HookEvent::BeforeCompaction(cause) => self.before_compaction(*cause),
            HookEvent::SideReply(summary) => self.note_candidate(summary.as_deref()).map(|()| HookReply::default()),
            HookEvent::AfterCompaction(summary) => self.audit_again(summary.as_deref()).map(|()| HookReply::default()),
            HookEvent::Ended => self.hand_off().map(|()| HookReply::default()),
            HookEvent::Started(Start::Resumed) if self.owes_brief()? => self.restore(),
            HookEvent::Started(Start::Resumed) | HookEvent::Other => Ok(HookReply::default()),
        }
    }

    /// For a step whose failure must not cost the rest, such as a file that cannot be written before a brief goes out.
    fn lenient<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|fault| self.engine.log_hook_fault(&fault.context(self.call.name.clone()))).ok()
    }

    fn relay<T>(&self, change: impl FnOnce(&mut Relay) -> T) -> Result<T> {
        self.engine.update_notes(&self.transcript.id, |notes| change(&mut notes.relay))
    }

    fn file(&self, name: &str) -> PathBuf {
        self.engine.session_folder(&self.transcript.id).join(name)
    }

    fn process(&self) -> Option<u32> {
        self.engine.context.variable(self.transcript.agent.profile().process_variable?)?.parse().ok()
    }

    fn record_surroundings(&self) -> Result<()> {
        let agent = self.transcript.agent;
        // Where a shared daemon runs the hooks, the pane is that of whichever session started it.
        let pane = agent.profile().process_variable.and(self.engine.context.variable("TMUX_PANE"));
        let terminal = pane.map(|pane| format!("tmux pane {}", one_line(pane, 40)));
        let now = (Some(self.engine.shell_knobs(agent)), terminal, self.process());
        let Notes { knobs, terminal, relay, ended, .. } = &self.notes;
        if (knobs, terminal, &relay.process) == (&now.0, &now.1, &now.2) && ended.is_none() {
            return Ok(());
        }
        self.engine.update_notes(&self.transcript.id, |notes| {
            (notes.knobs, notes.terminal, notes.relay.process) = now;
            (notes.ended, notes.relay.quiet_below) = (None, 0);
        })
    }

    /// The project's settings, found without reading the transcript.
    fn config(&self) -> std::sync::Arc<crate::Config> {
        self.engine.project_config(&self.call.cwd, &Repo::of(&self.call.cwd).top).config
    }
}
