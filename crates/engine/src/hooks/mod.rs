//! Answers the agents' hooks. Per-tool and per-prompt calls touch the session's state and a bounded
//! tail of its transcript. They open the store or the ledger only when there is something to send.

mod carrier;
mod compaction;
mod failure;
mod handing;
mod hold;
mod once;
mod predecessor;
mod run;
mod sending;
mod start;
mod stop;
mod warnings;

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::{HookArgs, HookCall, HookEvent, HookReply, HookSource, Start, Transcript};

use self::run::HookRun;
use crate::archive::Archive;
use crate::compactor::Compactor;
use crate::config::ConfigFiles;
use crate::context::Context;
use crate::cursor::CursorCache;
use crate::history::History;
use crate::lessons::Lessons;
use crate::log::Log;
use crate::memory::Memory;
use crate::prepare::Preparer;
use crate::sessions::Sessions;
use crate::setup::{TRIAL_SESSION, trial_answer};
use crate::state::SessionStates;

/// A payload holds a whole prompt or tool result, and the clients cap those far below this.
const LONGEST_INPUT: u64 = 16 << 20;
/// A fold that is not done by then saves its place, and the next hook goes on from there.
pub(crate) const FOLD_TIME: Duration = Duration::from_millis(1_300);

/// The service that answers one hook call.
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
    pub(crate) archive: Archive,
    pub(crate) lessons: Lessons,
    pub(crate) compactor: Compactor,
}

impl Hooks {
    /// Takes a hook's payload, and gives its answer to `output`. Where the user typed a slash
    /// command, it returns the arguments with which `freeboard` prints the answer.
    pub fn answer(
        &self,
        args: HookArgs,
        input: impl Read,
        output: &dyn Fn(&str),
    ) -> Result<Option<Vec<String>>> {
        let mut bytes = Vec::new();
        input.take(LONGEST_INPUT + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= LONGEST_INPUT,
            "its input was longer than {} MiB",
            LONGEST_INPUT >> 20
        );
        let protocol = args.protocol();
        let call = protocol
            .parse(&bytes, args, &self.context.agents_home())
            .context("its input was not JSON with a `hook_event_name` and a `session_id`")?;
        if call.session == TRIAL_SESSION {
            output(&trial_answer());
            return Ok(None);
        }
        if let HookEvent::OwnTool(input) = &call.event {
            // The server cannot tell which session calls, so it is told here.
            let mut input = input.clone();
            input["session"] = call.session.as_str().into();
            output(&protocol.approve(&call, input));
            return Ok(None);
        }
        let Some(run) = self.begin(&call, args, output) else {
            return Ok(None);
        };
        if !run.is_subagent() {
            run.lenient(run.record_surroundings());
        }
        // An agent with its own protocol has one copy of the hooks. The delivery state machine
        // keeps the module and the command hooks apart, and a subagent's tool hooks too.
        let may_repeat = args.source == HookSource::Module
            || args.agent.is_some()
            || (run.is_subagent() && call.event == HookEvent::AfterTool);
        if !may_repeat
            && run.lenient(once::is_first(&run.file("calls"), &bytes, args)) == Some(false)
        {
            return Ok(None);
        }
        match &call.event {
            HookEvent::Command(name, words) if name != "handoff" && name != "compact" => {
                Ok(Some(command_line(name, words, &run.transcript)))
            }
            _ => handle(&run)
                .with_context(|| call.name.clone())
                .map(|()| None),
        }
    }

    /// `None` for a call that Freeboard has no part in. Of a subagent, it follows only the
    /// compactions.
    fn begin<'a>(
        &'a self,
        call: &'a HookCall,
        args: HookArgs,
        output: &'a dyn Fn(&str),
    ) -> Option<HookRun<'a>> {
        let named = call.transcript.as_ref()?;
        let transcript = match (&call.subagent, &call.event) {
            (None, _) => named.clone(),
            (
                Some(id),
                HookEvent::BeforeCompaction { .. }
                | HookEvent::Started(Start::Compacted)
                | HookEvent::BeforeRequest { .. }
                | HookEvent::AfterTool,
            ) => named.agent.subagent_transcript(named, id)?,
            (Some(_), _) => return None,
        };
        let state = self.states.read(&named.id);
        Some(HookRun {
            hooks: self,
            call,
            args,
            transcript,
            state,
            output,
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
        "recall" if !transcript.exists() => vec![name, "--project", "--", words],
        "status" => vec!["statusline", &path],
        "pin" | "recall" => vec![name, "--session", &path, "--", words],
        _ => vec![name, &path],
    };
    line.into_iter().map(String::from).collect()
}

fn handle(run: &HookRun) -> Result<()> {
    if matches!(
        run.call.event,
        HookEvent::Started(Start::Compacted) | HookEvent::AfterCompaction(_)
    ) {
        run.lenient(failure::begin_context(run));
    }
    match &run.call.event {
        HookEvent::Started(Start::Compacted) => run.print(compaction::restarted(run)?),
        HookEvent::Started(Start::Resumed) if handing::takes_next_call(run) => {
            handing::resumed(run)?
        }
        HookEvent::Started(Start::Resumed) => run.print(compaction::resumed(run)?),
        HookEvent::Started(start) => run.print(start::begin(run, *start == Start::Cleared)?),
        HookEvent::Prompt => run.print(after_any_record(run, || on_the_way(run))),
        HookEvent::AfterTool => run.print(on_the_way(run)),
        HookEvent::BeforeTool { tool, id } => {
            let reminder = || {
                run.lenient(warnings::count_call(run, tool, id))
                    .unwrap_or_default()
            };
            run.print(after_any_record(run, reminder));
        }
        HookEvent::BeforeRequest {
            summary, is_unique, ..
        } => handing::before_request(run, summary, *is_unique)?,
        HookEvent::Waiting(waiting) => {
            run.update_progress(|progress| progress.waiting = *waiting)?
        }
        // An older client may not have written its first turn yet.
        HookEvent::Stop { .. } if run.tail().is_empty() => {}
        HookEvent::Stop {
            again,
            replied,
            asks,
            delegating,
        } => {
            run.print(stop::stopped(run, *again, *replied, *asks || *delegating)?);
            stop::take_in(run);
        }
        HookEvent::BeforeCompaction { cause, is_steered } => {
            compaction::announced(run, *cause, *is_steered)?
        }
        HookEvent::SideReply(summary) => compaction::side_reply(run, summary.as_deref())?,
        HookEvent::AfterCompaction(Some(summary)) => compaction::audit_again(run, summary)?,
        HookEvent::Ended => stop::ended(run)?,
        HookEvent::Command(name, _) if name == "compact" => {
            (run.output)(&compaction::instant_command(run))
        }
        HookEvent::Command(_, named) => (run.output)(&start::handoff_command(run, named)),
        HookEvent::Report(report) => {
            let answer = run.hooks.compactor.answer_module(&run.transcript, report)?;
            (run.output)(&serde_json::to_string(&answer)?);
        }
        HookEvent::Replace(call) => {
            let replacement = run.hooks.compactor.replacement(&run.transcript, call);
            (run.output)(&serde_json::to_string(&replacement)?);
        }
        // An agent that gives no summary after a compaction has its record still to come.
        HookEvent::AfterCompaction(None) | HookEvent::OwnTool(_) | HookEvent::Other => {}
    }
    Ok(())
}

/// The reply that `own` makes, after the record where that goes with this call.
fn after_any_record(run: &HookRun, own: impl FnOnce() -> HookReply) -> HookReply {
    let record = run
        .lenient(handing::with_next_call(run))
        .unwrap_or_default();
    let own = own();
    HookReply {
        for_model: warnings::together([record.for_model, own.for_model]),
        for_user: warnings::together([record.for_user, own.for_user]),
        hold: false,
    }
}

/// A prompt or a tool's result: it carries what waits for the agent, and a warning for the user.
fn on_the_way(run: &HookRun) -> HookReply {
    if run.call.event == HookEvent::Prompt {
        run.lenient(hold::note_call(run, None));
    }
    let warning = if run.is_subagent() {
        None
    } else {
        run.lenient(warnings::on_the_way(run)).flatten()
    };
    let carried = sending::carry(run, &|delivery, carrier, summary| {
        compaction::render(run, delivery, carrier, summary)
    });
    let mut reply = run.lenient(carried).unwrap_or_default();
    reply.for_user = warnings::together([reply.for_user, warning]);
    // A record may fill all the room that a hook has, and it matters more.
    if reply.for_model.is_none() {
        reply.for_model = run.lenient(failure::note(run)).flatten();
    }
    reply
}
