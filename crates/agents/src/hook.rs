//! A hook call and its answer, in words that fit every agent. Each [`HookProtocol`] has its own
//! JSON for them.

use std::path::PathBuf;

use freeboard_core::event::Cause;
use serde_json::Value;

use crate::json::Json;
use crate::{Home, HookArgs, ModuleReport, Profile, ReplaceCall, TOOLS, Transcript};

/// Longer text is replaced by a preview. Each agent's profile says what it counts.
pub const HOOK_OUTPUT_LIMIT: usize = 10_000;

/// What a client tells a hook.
#[derive(Clone, Debug)]
pub struct HookCall {
    /// The client's id for the session.
    pub session: String,
    /// `None` for a session that keeps no transcript. The file may not exist yet.
    pub transcript: Option<Transcript>,
    /// The folder in which the session works.
    pub cwd: PathBuf,
    /// The id of the subagent that the call is about. Its session and transcript may still be its
    /// parent's.
    pub subagent: Option<String>,
    /// What has happened.
    pub event: HookEvent,
    /// The agent's name for the event.
    pub name: String,
    /// After a tool has run: the command, if it was one that has failed or may have.
    pub ran: Option<RanCommand>,
}

/// A command that has ended.
#[derive(Clone, Debug)]
pub struct RanCommand {
    /// The id of its call.
    pub id: String,
    /// The command line.
    pub command: String,
    /// What it printed, without colour codes.
    pub output: String,
    /// The client says that it failed. Otherwise only the transcript can tell.
    pub has_failed: bool,
}

impl RanCommand {
    /// One that the client says has failed.
    pub(crate) fn failed(command: String, output: &str) -> Self {
        Self {
            id: String::new(),
            command,
            output: crate::output::tool_output(output.into()),
            has_failed: true,
        }
    }
}

/// The moments at which Freeboard is called.
#[derive(Clone, Debug, PartialEq)]
pub enum HookEvent {
    /// A session or a context begins.
    Started(Start),
    /// The user has sent a prompt, and the model has not seen it yet.
    Prompt,
    /// The user typed one of Freeboard's slash commands: its name and its arguments.
    Command(String, String),
    /// A call of one of Freeboard's own tools, with its arguments.
    OwnTool(Value),
    /// The plugin reports from inside the client.
    Report(ModuleReport),
    /// The module asks what to put in the context's place.
    Replace(ReplaceCall),
    /// A tool is about to run.
    BeforeTool {
        /// The tool's name.
        tool: String,
        /// The call's id, where the client gives one.
        id: String,
    },
    /// A tool has run.
    AfterTool,
    /// The client begins, or ceases, to wait for the user's permission.
    Waiting(bool),
    /// A request that holds a summary is about to go to the model.
    BeforeRequest {
        /// A mark for that summary. The id of its compaction ends with this.
        summary: String,
        /// No other compaction of the session can have that mark, even with the same words. Nor can
        /// the turns before that summary be undone while it stands.
        is_unique: bool,
        /// The part of the request that the protocol has to give back with its answer.
        request: String,
    },
    /// The agent ends its turn.
    Stop {
        /// A hook has already held it back.
        again: bool,
        /// It said something.
        replied: bool,
        /// What it said ended in a question.
        asks: bool,
        /// Another agent works for it in the background.
        delegating: bool,
    },
    /// A compaction is about to begin.
    BeforeCompaction {
        /// What started it.
        cause: Cause,
        /// It was asked for with Freeboard's own instructions.
        is_steered: bool,
    },
    /// Some background request ended, which may have been a compaction's. The text is there if it
    /// looks like a summary.
    SideReply(Option<String>),
    /// A compaction has ended, with this summary if the client gives it.
    AfterCompaction(Option<String>),
    /// The session is closed.
    Ended,
    /// An event that Freeboard has no part in.
    Other,
}

impl HookEvent {
    /// A call of one of Freeboard's own tools. Arguments that are no object count as none.
    pub(crate) fn own_tool(input: Json) -> Self {
        let arguments = serde_json::from_slice(input.bytes()).unwrap_or_default();
        Self::OwnTool(Value::Object(arguments))
    }
}

/// How a session or a context begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// With a new session.
    Fresh,
    /// In place of a session that was cleared.
    Cleared,
    /// With an earlier session.
    Resumed,
    /// After a compaction.
    Compacted,
}

/// Freeboard's answer to a call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HookReply {
    /// For the model's next request. Before a compaction that is the summariser's, and at a stop it
    /// holds the agent back.
    pub for_model: Option<String>,
    /// A line for the user, in the client's own window.
    pub for_user: Option<String>,
    /// Before a compaction, put it off.
    pub hold: bool,
}

/// The JSON in which one client calls its hooks and takes their answers.
pub trait HookProtocol {
    /// `None` if the payload is not a hook's. `args` are the hook's own, and `home` is the
    /// client's.
    fn parse(&self, payload: &[u8], args: HookArgs, home: &Home) -> Option<HookCall>;

    /// What to print, by the only routes that this event has. Anything else would be dropped, or
    /// land in the wrong place.
    fn render(&self, call: &HookCall, reply: HookReply) -> Option<String>;

    /// Lets a call of Freeboard's own tool run unasked, with `input` as its arguments.
    fn approve(&self, call: &HookCall, input: Value) -> String;

    /// Shows a slash command's output in place of sending its prompt. `context` is a text for the
    /// model's next request, which only a plugin's module can carry as well.
    fn command_output(&self, text: &str, context: Option<&str>) -> String;

    /// A payload as the client would send it, with no session behind it.
    fn sample(&self, event: &str, session: &str) -> String;
}

/// The command of Freeboard's that a prompt is. Some clients refuse a slash command that they do
/// not know, so the slash may be left out.
pub(crate) fn slash_command(prompt: Json) -> Option<HookEvent> {
    let opening = prompt.raw();
    let opening = opening.strip_prefix(b"/").unwrap_or(opening);
    if !opening.starts_with(b"freeboard:") {
        return None;
    }
    let text = prompt.text();
    let typed = text.split_once(':')?.1;
    let (name, arguments) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    ["status", "pin", "recall", "audit", "handoff", "compact"]
        .contains(&name)
        .then(|| HookEvent::Command(name.into(), arguments.trim().into()))
}

/// Whether the last line of a reply is a question.
pub(crate) fn ends_with_question(text: &str) -> bool {
    text.lines()
        .rfind(|line| !line.trim().is_empty())
        .is_some_and(|line| {
            line.trim_end_matches(['*', ' ', ')'])
                .ends_with(['?', '？'])
        })
}

/// By its exact name, so that no other server's tool and no shell command is ever approved.
pub(crate) fn is_own_tool(profile: &Profile, name: &str) -> bool {
    let tool = profile
        .own_tool_prefix
        .and_then(|prefix| name.strip_prefix(prefix));
    tool.is_some_and(|tool| TOOLS.contains(&tool))
}

/// The events whose hooks an earlier release did not install. Without them only the note after a
/// failed command is lost.
pub const OPTIONAL_HOOK_EVENTS: [&str; 1] = ["PostToolUseFailure"];
