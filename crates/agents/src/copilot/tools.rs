//! Copilot CLI's tool calls and their results.

use freeboard_core::event::{Action, Call, Ending, Event, Outcome, Said, Via};
use serde::{Deserialize, Serialize};

use super::reader::RawRecord;
use crate::json::Json;
use crate::output::{Output, report, tool_output};
use crate::tool_text::{ToolText, arguments};
use crate::{RanCommand, calls};

/// The last line of a command's output, as in `<shellId: 0 completed with exit code 3>`.
const SHELL_TRAILER: &str = "<shellId: ";
const HOOK_TEXT: &str = " Additional guidance from postToolUse hooks:\n";
const ANSWER_OPENINGS: [&str; 2] = ["User selected: ", "User responded: "];
const REASON: &str = "User feedback: ";
/// A call whose result never comes is forgotten after this many others.
const MOST_OPEN: usize = 64;

/// The calls that have no result yet, and whose result is read in a way of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OpenCalls(Vec<(String, Kind)>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Kind {
    Subagent,
    Question(String),
    /// A patch, which counts as one call for each of this many files.
    Patch(usize),
    /// A command that outlasted its call. The entry is under its shell's id.
    Running,
}

impl OpenCalls {
    pub fn begin(&mut self, call: Json, out: &mut Output) {
        if !out.full() {
            return;
        }
        let id = call.get("toolCallId").string();
        let actions = actions(call);
        let kind = match &actions[..] {
            [Action::Delegate { .. }] => Some(Kind::Subagent),
            [Action::Ask { questions }] => Some(Kind::Question(questions.join(" "))),
            [_] => None,
            files => Some(Kind::Patch(files.len())),
        };
        for (index, action) in actions.into_iter().enumerate() {
            let tool = call.get("toolName").string();
            out.push(Event::Call(Call {
                id: calls::part_id(&id, index),
                tool,
                action,
            }));
        }
        self.0.drain(..self.0.len().saturating_sub(MOST_OPEN));
        self.0.extend(kind.map(|kind| (id, kind)));
    }

    pub fn end(&mut self, result: Json, out: &mut Output) {
        let id = result.get("toolCallId").string();
        let kind = self.0.extract_if(.., |(open, _)| *open == id).last();
        let said = said_by(result);
        if out.full() && !result.get("isUserRequested").is_true() {
            let whole = said.text();
            outcome(id, kind.map(|(_, kind)| kind), result, &whole, out);
            self.follow_shell(result, &whole, out);
        }
        out.push(Event::Added {
            bytes: said.size(),
            message: true,
        });
    }

    /// A command that takes too long goes on in the background. A later call can read its end.
    fn follow_shell(&mut self, result: Json, whole: &str, out: &mut Output) {
        let last = own_text(whole, false).lines().last().unwrap_or_default();
        let Some(shell) = last
            .split_once("shellId: ")
            .and_then(|(_, rest)| rest.split([' ', '>']).next())
        else {
            return;
        };
        let exit = result.get("shellExecution").get("exitCode");
        let task = format!("shell {shell}");
        if exit.exists() {
            self.finish(task, exit, out);
        } else if last.starts_with("<command ") && self.0.iter().all(|(open, _)| *open != task) {
            self.0.push((task.clone(), Kind::Running));
            out.push(Event::Backgrounded(task));
        }
    }

    /// The client tells the agent of something, such as the end of a command in the background.
    pub fn notified(&mut self, notification: Json, out: &mut Output) {
        let about = notification.get("kind");
        if let Some(shell) = about.get("shellId").some_text() {
            self.finish(format!("shell {shell}"), about.get("exitCode"), out);
        }
        out.push(Event::Added {
            bytes: notification.get("content").size(),
            message: false,
        });
    }

    fn finish(&mut self, task: String, exit: Json, out: &mut Output) {
        if self.0.extract_if(.., |(open, _)| *open == task).count() > 0 {
            let has_failed = exit.exists() && exit.number() != Some(0);
            let status = if has_failed { "failed" } else { "completed" }.into();
            out.push(Event::Finished { task, status });
        }
    }
}

fn actions(call: Json) -> Vec<Action> {
    let input = call.get("arguments");
    let text = |key| input.get(key).string();
    let action = match call.get("toolName").raw() {
        b"view" => calls::read(input.get("path"), &[input.get("view_range")]),
        b"edit" => Action::Edit { path: text("path") },
        b"create" => Action::Write { path: text("path") },
        b"apply_patch" => match calls::patched_files(&arguments(input)) {
            files if files.is_empty() => Action::Other,
            files => return files,
        },
        b"bash" | b"powershell" => Action::Run {
            command: text("command"),
        },
        b"grep" | b"rg" | b"glob" => Action::Search {
            query: text("pattern"),
            path: text("path"),
        },
        b"web_fetch" => Action::Fetch {
            address: text("url"),
        },
        b"web_search" => Action::Fetch {
            address: text("query"),
        },
        b"task" => Action::Delegate {
            task: text("description"),
        },
        b"skill" => Action::Skill {
            name: text("skill"),
        },
        b"ask_user" => {
            let mut questions = calls::questions(input);
            questions.extend(input.get("message").some_text());
            Action::Ask { questions }
        }
        _ if call.get("mcpServerName").exists() => calls::external(input),
        _ => Action::Other,
    };
    vec![action]
}

/// What the model is told of a call.
fn said_by(result: Json) -> Json {
    match result.within("result").get("content") {
        content if content.exists() => content,
        _ => result.get("error").get("message"),
    }
}

/// The client calls a failed command a success, and gives its exit code apart.
fn outcome(id: String, kind: Option<Kind>, result: Json, whole: &str, out: &mut Output) {
    let exit = result
        .get("shellExecution")
        .get("exitCode")
        .source()
        .parse()
        .ok();
    let text = own_text(whole, exit.is_some());
    let code = result.get("error").get("code").raw();
    let ending = if matches!(code, b"denied" | b"rejected") {
        Ending::Refused
    } else if result.get("success").is_true() && exit.is_none_or(|exit: i64| exit == 0) {
        Ending::Succeeded
    } else {
        Ending::Failed
    };
    let outcome = Outcome {
        id,
        ending,
        exit,
        bytes: said_by(result).size(),
        text: if kind == Some(Kind::Subagent) {
            report(text.into())
        } else {
            tool_output(text.into())
        },
    };
    let parts = if let Some(Kind::Patch(files)) = kind {
        files
    } else {
        1
    };
    out.extend(calls::outcomes(outcome, parts));
    if code == b"rejected" {
        let reason = text.split_once(REASON).map_or("", |(_, reason)| reason);
        out.push(Event::Said(Said {
            text: reason.trim().into(),
            via: Via::Refusal,
        }));
    }
    if let Some(Kind::Question(question)) = kind {
        let answer = ANSWER_OPENINGS
            .iter()
            .find_map(|opening| text.strip_prefix(opening));
        out.extend(answer.map(|answer| calls::answer(question, answer.into())));
    }
}

/// A result without what the client and hooks add to its end.
fn own_text(whole: &str, is_command: bool) -> &str {
    let before_hooks = whole
        .split_once(HOOK_TEXT)
        .and_then(|(before, _)| before.rsplit_once("\n\nTool \""));
    let text = before_hooks.map_or(whole, |(own, _)| own);
    match text.rsplit_once(SHELL_TRAILER) {
        Some((output, _)) if is_command => output.trim_end(),
        _ => text,
    }
}

/// The command in the payload of `postToolUse`, if it failed. Only the result's last line tells.
pub fn failed_command(payload: Json) -> Option<RanCommand> {
    let command = payload.get("toolArgs").get("command").some_text()?;
    let result = payload.get("toolResult").get("textResultForLlm").text();
    let (output, trailer) = result.rsplit_once(SHELL_TRAILER)?;
    let (_, code) = trailer.split_once(" exit code ")?;
    (!code.starts_with("0>")).then(|| RanCommand::failed(command, output.trim_end()))
}

/// A command that the user ran with `!`.
pub fn run_by_user(call: Json, out: &mut Output) {
    let said = |text| {
        Event::Said(Said {
            text,
            via: Via::Local("!".into()),
        })
    };
    out.extend(call.get("arguments").get("command").some_text().map(said));
}

/// The call or the result on one line, uncut.
pub fn texts(line: &[u8]) -> Vec<ToolText> {
    let Some(RawRecord {
        kind,
        data,
        timestamp,
        ..
    }) = RawRecord::parse(line)
    else {
        return Vec::new();
    };
    let (tool, text) = match kind.raw() {
        b"tool.execution_start" => (
            Some(data.get("toolName").string()),
            arguments(data.get("arguments")),
        ),
        b"tool.execution_complete" => (None, said_by(data).string()),
        _ => return Vec::new(),
    };
    vec![ToolText::new(timestamp.raw(), tool, text)]
}
