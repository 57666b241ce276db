//! Gemini CLI's tool calls and their results.

use freeboard_core::event::{Action, Call, Ending, Event, Outcome, Said, Via};
use freeboard_core::text::stable_hash;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::prompt::split_hook_context;
use crate::json::Json;
use crate::output::{Output, parse_time, report, tool_output};
use crate::tool_text::{ToolText, arguments};
use crate::{RanCommand, calls};

/// An image or a document costs about this much, however long its base64 is.
const MEDIA_BYTES: u64 = 4_400;
const SHELL: &[u8] = b"run_shell_command";
/// The lines that the client puts after a command's output.
const EXIT_CODE: &str = "Exit Code: ";
const SIGNAL: &str = "Signal: ";
const TRAILERS: [&str; 4] = [
    EXIT_CODE,
    SIGNAL,
    "Background PIDs: ",
    "Process Group PGID: ",
];
const TIMED_OUT: &str = "Command was automatically cancelled";
const CANCELLED: &str = "Command was cancelled by user";
/// How the result begins of a command that goes on running. Its process id follows.
const IN_BACKGROUND: [&str; 2] = [
    "Command moved to background (PID: ",
    "Command is running in background. PID: ",
];
/// How the line begins that the client puts before a result whose middle it has cut out.
const MIDDLE_CUT: &str = "Output too large. Showing first ";
/// How the last line begins of a result whose end the client has cut off.
const END_CUT: &str = "... [Tool output truncated to conserve memory";
const PLAN_REFUSED: &str = "Plan rejected. User feedback: ";

/// The calls of one reply that have been taken, by hashes of their ids.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Calls {
    begun: Vec<u64>,
    ended: Vec<u64>,
}

impl Calls {
    pub fn has_new(&self, calls: &[Json]) -> bool {
        calls.iter().any(|call| !self.begun.contains(&id_of(*call)))
    }

    /// Gives the events of each call that has begun or ended since the reply was last written.
    pub fn take(&mut self, calls: &[Json], out: &mut Output) {
        for call in calls {
            let id = id_of(*call);
            if !self.begun.contains(&id) {
                self.begun.push(id);
                begin(*call, out);
            }
        }
        for call in calls.iter().filter(|call| has_ended(**call)) {
            let id = id_of(*call);
            if !self.ended.contains(&id) {
                self.ended.push(id);
                end(*call, out);
            }
        }
    }
}

fn id_of(call: Json) -> u64 {
    stable_hash(call.get("id").raw())
}

fn has_ended(call: Json) -> bool {
    matches!(
        call.get("status").raw(),
        b"success" | b"error" | b"cancelled"
    )
}

pub fn is_cancelled(call: &Json) -> bool {
    call.get("status").raw() == b"cancelled"
}

pub fn time_of(record: Json) -> Option<Timestamp> {
    parse_time(record.get("timestamp").raw())
}

fn begin(call: Json, out: &mut Output) {
    if !out.full() {
        return;
    }
    let tool = call.get("name");
    let input = call.get("args");
    out.push(Event::Call(Call {
        id: call.get("id").string(),
        tool: tool.string(),
        action: action(tool.raw(), input),
    }));
    if tool.raw() == b"write_todos" {
        out.push(calls::todos(input.get("todos"), "description"));
    }
}

fn action(tool: &[u8], input: Json) -> Action {
    let text = |key| input.get(key).string();
    match tool {
        b"read_file" => calls::read(
            input.get("file_path"),
            &[input.get("start_line"), input.get("end_line")],
        ),
        b"replace" => Action::Edit {
            path: text("file_path"),
        },
        b"write_file" => Action::Write {
            path: text("file_path"),
        },
        SHELL => Action::Run {
            command: text("command"),
        },
        b"grep_search" | b"glob" => Action::Search {
            query: text("pattern"),
            path: text("dir_path"),
        },
        b"google_web_search" => Action::Fetch {
            address: text("query"),
        },
        b"web_fetch" => Action::Fetch {
            address: input
                .get("url")
                .some_text()
                .unwrap_or_else(|| text("prompt")),
        },
        b"invoke_agent" => Action::Delegate {
            task: text("prompt"),
        },
        b"activate_skill" => Action::Skill { name: text("name") },
        b"ask_user" => Action::Ask {
            questions: calls::questions(input),
        },
        _ if tool.starts_with(b"mcp_") => calls::external(input),
        _ => Action::Other,
    }
}

/// What the model is told of a call.
fn response(call: Json) -> Json {
    let mut parts = call.get("result").items().into_iter();
    let response = parts.find(|part| part.begins_with_key("functionResponse"));
    let response = response
        .unwrap_or_default()
        .within("functionResponse")
        .within("response");
    match response.get("output") {
        output if output.exists() => output,
        _ => response.get("error"),
    }
}

fn end(call: Json, out: &mut Output) {
    if !out.full() {
        return;
    }
    let said = response(call);
    let whole = said.text();
    let (text, added) = split_hook_context(&whole);
    let text = unwrapped(text);
    let mut outcome = Outcome {
        id: call.get("id").string(),
        ending: match call.get("status").raw() {
            b"success" => Ending::Succeeded,
            b"cancelled" => Ending::Refused,
            _ => Ending::Failed,
        },
        exit: None,
        bytes: said.size(),
        text: String::new(),
    };
    let tool = call.get("name").raw();
    // The exit code was in the part that is cut off, so the command may well have failed.
    if tool == SHELL && outcome.ending == Ending::Succeeded && lacks_end(text) {
        return;
    }
    outcome.text = match tool {
        SHELL => {
            let ended = Ended::of(text);
            outcome.exit = ended.exit;
            if ended.has_failed && outcome.ending == Ending::Succeeded {
                outcome.ending = Ending::Failed;
            }
            if text.starts_with(TIMED_OUT) {
                outcome.ending = Ending::Failed;
            }
            if text.starts_with(CANCELLED) {
                outcome.ending = Ending::Refused;
            }
            tool_output(ended.output.into())
        }
        b"invoke_agent" => report(
            text.split_once("\nResult:\n")
                .map_or(text, |(_, result)| result)
                .into(),
        ),
        _ => tool_output(text.into()),
    };
    out.push(Event::Outcome(outcome));
    match tool {
        SHELL => out.extend(background_task(text).map(Event::Backgrounded)),
        b"ask_user" => answers(call, text, out),
        b"exit_plan_mode" => plan_refusal(text, out),
        _ => {}
    }
    out.extend(added.map(Event::Injected));
}

/// A result without the client's wrapper and its note of a cut, which can stand on either side of
/// the wrapper's opening.
fn unwrapped(result: &str) -> &str {
    let result = after_note_of_cut(result);
    // The opening tag names a source where the output came from the network.
    let Some((_, inside)) = result
        .strip_prefix("<untrusted_context")
        .and_then(|rest| rest.split_once('>'))
    else {
        return result;
    };
    let inside = inside
        .rsplit_once("</untrusted_context>")
        .map_or(inside, |(inside, _)| inside);
    after_note_of_cut(inside.trim())
}

fn after_note_of_cut(result: &str) -> &str {
    match result.split_once('\n') {
        Some((first, rest)) if first.starts_with(MIDDLE_CUT) => rest,
        _ => result,
    }
}

fn lacks_end(result: &str) -> bool {
    let last = result.lines().next_back().unwrap_or_default();
    last.starts_with(END_CUT)
}

/// The name of the task, if the result says that its command is still running.
fn background_task(result: &str) -> Option<String> {
    let rest = IN_BACKGROUND
        .iter()
        .find_map(|opening| result.strip_prefix(opening))?;
    let (process, _) = rest.split_once([')', '.'])?;
    Some(format!("process {process}"))
}

/// How a command ended. The client calls a failed command a success, and adds its exit code unless
/// that is 0.
struct Ended<'a> {
    output: &'a str,
    exit: Option<i64>,
    has_failed: bool,
}

impl<'a> Ended<'a> {
    fn of(result: &'a str) -> Self {
        let Some(mut output) = result.strip_prefix("Output: ") else {
            return Self {
                output: result,
                exit: None,
                has_failed: false,
            };
        };
        let mut exit = Some(0);
        // Each comes once and in this order, so a line of the output that looks like one is left
        // where it is.
        for trailer in TRAILERS.into_iter().rev() {
            let Some((rest, last)) = output.rsplit_once('\n') else {
                break;
            };
            let Some(value) = last.strip_prefix(trailer) else {
                continue;
            };
            output = rest;
            match trailer {
                EXIT_CODE => exit = value.parse().ok(),
                SIGNAL => exit = None,
                _ => {}
            }
        }
        Self {
            output: if output == "(empty)" { "" } else { output },
            exit,
            has_failed: exit != Some(0),
        }
    }
}

/// The command in the payload of `AfterTool`, if it failed.
pub fn failed_command(payload: Json) -> Option<RanCommand> {
    if payload.get("tool_name").raw() != SHELL {
        return None;
    }
    let result = payload.get("tool_response").get("llmContent").text();
    let ended = Ended::of(unwrapped(&result));
    let command = payload.get("tool_input").get("command").some_text()?;
    ended
        .has_failed
        .then(|| RanCommand::failed(command, ended.output))
}

/// The result is `{"answers": {"0": "…"}}`, by the places of the questions.
fn answers(call: Json, result: &str, out: &mut Output) {
    let given = Json::parse(result.as_bytes()).get("answers");
    for (place, question) in calls::questions(call.get("args")).into_iter().enumerate() {
        let answer = given.get(&place.to_string()).some_text();
        out.extend(answer.map(|text| calls::answer(question, text)));
    }
}

fn plan_refusal(result: &str, out: &mut Output) {
    if let Some(rest) = result.strip_prefix(PLAN_REFUSED) {
        let reason = rest
            .rsplit_once("\n\nThe plan is stored at")
            .map_or(rest, |(reason, _)| reason);
        out.push(Event::Said(Said {
            text: reason.into(),
            via: Via::Refusal,
        }));
    }
}

/// The bytes that a message's content adds to the context.
pub fn weight(content: Json) -> u64 {
    let part = |part: Json| {
        let response = part.within("functionResponse").get("response");
        let is_media = part.within("inlineData").exists();
        part.get("text").size() + response.size() + if is_media { MEDIA_BYTES } else { 0 }
    };
    if content.is_text() {
        content.size()
    } else {
        content.items().into_iter().map(part).sum()
    }
}

/// The calls and results on one line, uncut.
pub fn texts(line: &[u8]) -> Vec<ToolText> {
    let mut texts = Vec::new();
    for call in Json::unchecked(line).get("toolCalls").items() {
        let at = time_of(call);
        texts.push(ToolText {
            at,
            tool: Some(call.get("name").string()),
            text: arguments(call.get("args")),
        });
        texts.extend(response(call).some_text().map(|text| ToolText {
            at,
            tool: None,
            text,
        }));
    }
    texts
}
