//! Answers the agents' hooks. Per-tool and per-prompt calls touch the session's state and a bounded tail of its
//! transcript, and never the store or the ledger.

mod compaction;
mod delivery;
mod handover;
mod hold;
mod once;
mod pause;
mod tail;

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::{HookArgs, HookCall, HookEvent, HookReply, HookSource, Start, Transcript};
use freeboard_core::text::one_line;

use crate::compactor::Compactor;
use crate::config::ConfigFiles;
use crate::context::Context;
use crate::cursor::CursorCache;
use crate::history::History;
use crate::log::Log;
use crate::memory::Memory;
use crate::prepare::Preparer;
use crate::repo::Repo;
use crate::sessions::Sessions;
use crate::state::delivery::Input;
use crate::state::{HookProgress, SessionState, SessionStates};

/// A payload holds a whole prompt or tool result, and the clients cap those far below this.
const LONGEST_INPUT: u64 = 16 << 20;
/// A fold that is not done by then saves its place, and the next hook goes on from there.
pub(crate) const FOLD_TIME: Duration = Duration::from_millis(1_300);

/// `doctor` calls the installed hooks under this session id, which changes nothing.
pub(crate) const DOCTOR_SESSION: &str = "freeboard-doctor";

pub(crate) fn doctor_answer() -> String {
    serde_json::json!({"systemMessage": concat!("Freeboard ", env!("CARGO_PKG_VERSION"))})
        .to_string()
}

/// One call of the main conversation, for a session that has a transcript.
struct HookRun<'a> {
    hooks: &'a Hooks,
    call: &'a HookCall,
    args: HookArgs,
    transcript: Transcript,
    /// As it was when the call began.
    state: SessionState,
}

#[derive(Clone)]
pub struct Hooks {
    pub(crate) context: Arc<Context>,
    pub(crate) config: ConfigFiles,
    pub(crate) states: SessionStates,
    pub(crate) cache: CursorCache,
    pub(crate) sessions: Sessions,
    pub(crate) memory: Memory,
    pub(crate) preparer: Preparer,
    pub(crate) history: History,
    pub(crate) compactor: Compactor,
}

pub enum Answer {
    Print(Option<String>),
    /// The user typed a slash command, whose answer is the output of `freeboard` with these arguments.
    Run(Vec<String>),
}

impl Hooks {
    /// Takes a hook's payload and says what to answer.
    pub fn answer(&self, args: HookArgs, input: impl Read) -> Result<Answer> {
        let mut bytes = Vec::new();
        input.take(LONGEST_INPUT + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= LONGEST_INPUT,
            "its input was longer than {} MiB",
            LONGEST_INPUT >> 20
        );
        let call = HookCall::parse(&bytes)
            .context("its input was not JSON with a `hook_event_name` and a `session_id`")?;
        if call.session == DOCTOR_SESSION {
            return Ok(Answer::Print(Some(doctor_answer())));
        }
        if let HookEvent::OwnTool(input) = &call.event {
            return Ok(Answer::Print(Some(call.approve(input.clone()))));
        }
        let Some(transcript) = call.transcript.clone().filter(|_| !call.from_subagent) else {
            return Ok(Answer::Print(None));
        };
        let state = self.states.read(&transcript.id);
        let run = HookRun {
            hooks: self,
            call: &call,
            args,
            transcript,
            state,
        };
        run.lenient(run.record_surroundings());
        // The delivery state machine keeps the module and the command hooks apart.
        if args.source != HookSource::Module
            && run.lenient(once::is_first(&run.file("calls"), &bytes, args)) == Some(false)
        {
            return Ok(Answer::Print(None));
        }
        Ok(match &call.event {
            HookEvent::Command(name, words) if name == "handoff" => {
                Answer::Print(Some(run.handoff_command(words)))
            }
            HookEvent::Command(name, words) => {
                Answer::Run(command_line(name, words, &run.transcript))
            }
            HookEvent::Report(report) => Answer::Print(Some(serde_json::to_string(
                &self
                    .compactor
                    .answer_module(&run.transcript, *report)
                    .context("ModuleReport")?,
            )?)),
            _ => Answer::Print(call.render(run.answer().with_context(|| call.name.clone())?)),
        })
    }

    /// Records why a hook gave up, for `doctor`. A cause never holds transcript text.
    pub fn log_fault(&self, fault: &anyhow::Error) {
        Log::hooks(&self.context).append(&format!("{fault:#}"));
    }
}

fn command_line(name: &str, words: &str, transcript: &Transcript) -> Vec<String> {
    let path = transcript.path.to_string_lossy();
    let (flag, rest) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
    let line = match name {
        "pin" | "recall" if flag == "--project" || (name, flag) == ("recall", "--all") => {
            vec![name, flag, "--", rest]
        }
        "recall" if !transcript.path.exists() => vec![name, "--project", "--", words],
        "status" => vec!["statusline", &path],
        "pin" | "recall" => vec![name, "--session", &path, "--", words],
        _ => vec![name, &path],
    };
    line.into_iter().map(String::from).collect()
}

impl HookRun<'_> {
    fn answer(&self) -> Result<HookReply> {
        let part = self.args.part.unwrap_or(1);
        match &self.call.event {
            HookEvent::Started(Start::Compacted) => self.restore(Input::Asked { part }),
            HookEvent::Started(Start::Resumed) => {
                self.lenient(if part == 1 {
                    self.catch_up_on_pins()
                } else {
                    Ok(())
                });
                self.restore(Input::Resumed {
                    part,
                    owed: self.owes_record()?,
                })
            }
            HookEvent::Started(start @ (Start::Fresh | Start::Cleared)) => {
                self.begin(*start == Start::Cleared, part)
            }
            HookEvent::Prompt | HookEvent::AfterTool => {
                if self.call.event == HookEvent::Prompt {
                    self.lenient(self.note_call(None));
                }
                let for_user = self.lenient(self.warn_on_the_way()).flatten();
                Ok(HookReply {
                    for_model: self.deliver(),
                    for_user,
                    hold: false,
                })
            }
            HookEvent::BeforeTool { tool, id } => self.count_call(tool, id),
            // An older client may not have written its first turn yet.
            HookEvent::Stop { .. } if self.length() == 0 => Ok(HookReply::default()),
            HookEvent::Stop {
                again,
                replied,
                asks,
                delegating,
            } => self.pause(*again, *replied, *asks || *delegating),
            HookEvent::BeforeCompaction(cause) => self.before_compaction(*cause),
            HookEvent::SideReply(summary) => self
                .note_candidate(summary.as_deref())
                .map(|()| HookReply::default()),
            HookEvent::AfterCompaction(summary) => self
                .audit_again(summary.as_deref())
                .map(|()| HookReply::default()),
            HookEvent::Ended => self.hand_off().map(|()| HookReply::default()),
            HookEvent::Command(..)
            | HookEvent::OwnTool(_)
            | HookEvent::Report(_)
            | HookEvent::Other => Ok(HookReply::default()),
        }
    }

    /// For a step whose failure must not cost the rest, such as a file that cannot be written before the record goes out.
    fn lenient<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome
            .map_err(|fault| self.hooks.log_fault(&fault.context(self.call.name.clone())))
            .ok()
    }

    fn update_progress<T>(&self, change: impl FnOnce(&mut HookProgress) -> T) -> Result<T> {
        self.hooks
            .states
            .update(&self.transcript.id, |state| change(&mut state.hooks))
    }

    fn file(&self, name: &str) -> PathBuf {
        self.hooks.states.folder(&self.transcript.id).join(name)
    }

    fn process(&self) -> Option<u32> {
        self.hooks
            .context
            .variable(self.transcript.agent.profile().process_variable?)?
            .parse()
            .ok()
    }

    fn record_surroundings(&self) -> Result<()> {
        let agent = self.transcript.agent;
        if matches!(self.args.source, HookSource::Plugin | HookSource::Module)
            && !self.state.hooks.has_plugin
        {
            self.update_progress(|progress| progress.has_plugin = true)?;
        }
        // The module's environment is not the one that the client gives its hooks.
        if self.args.source == HookSource::Module {
            return Ok(());
        }
        // Where a shared daemon runs the hooks, the pane is that of whichever session started it.
        let pane = agent
            .profile()
            .process_variable
            .and(self.hooks.context.variable("TMUX_PANE"));
        let terminal = pane.map(|pane| format!("tmux pane {}", one_line(pane, 40)));
        let now = (
            Some(self.hooks.sessions.shell_knobs(agent)),
            terminal,
            self.process(),
        );
        let SessionState {
            knobs,
            terminal,
            hooks: progress,
            ended,
            ..
        } = &self.state;
        let has_parts = progress.has_parts || self.args.part.is_some_and(|part| part > 1);
        if (knobs, terminal, &progress.process, progress.has_parts)
            == (&now.0, &now.1, &now.2, has_parts)
            && ended.is_none()
        {
            return Ok(());
        }
        self.hooks.states.update(&self.transcript.id, |state| {
            // A request was for the process that the user was looking at.
            if state.hooks.process != now.2 {
                state.acting.request = None;
            }
            (state.knobs, state.terminal, state.hooks.process) = now;
            (state.ended, state.hooks.quiet_below) = (None, 0);
            state.hooks.has_parts |= has_parts;
        })
    }

    /// The project's settings, found without reading the transcript.
    fn config(&self) -> Arc<crate::config::Config> {
        self.hooks
            .config
            .project(&self.call.cwd, &Repo::of(&self.call.cwd).top)
            .config
    }
}
