//! OpenCode's tool calls and their results.

use freeboard_core::event::{Action, Call, Ending, Event, Outcome, Relayed, Said, Sender, Via};

use super::reader::time_of;
use crate::calls;
use crate::json::Json;
use crate::output::{self, Output, tagged, tool_output};
use crate::tool_text::{ToolText, arguments};

/// How the error begins of a call that the user refused, and what stands before their reason.
const REFUSED: &str = "The user rejected permission to use this specific tool call";
const REASON: &str = " with the following feedback: ";
const DISMISSED: &str = "The user dismissed this question";
const ABORTED: &str = "Tool execution aborted";
/// The client's own tools that none of the actions fits.
const OTHERS: [&[u8]; 7] = [
    b"todowrite",
    b"todoread",
    b"list",
    b"lsp",
    b"invalid",
    b"plan_enter",
    b"plan_exit",
];

pub fn call(record: Json, out: &mut Output) {
    let tool = record.get("tool");
    let input = record.get("input");
    for (index, action) in actions(tool.raw(), input).into_iter().enumerate() {
        out.push(Event::Call(Call {
            id: calls::part_id(&record.get("callID").text(), index),
            tool: tool.string(),
            action,
        }));
    }
    if tool.raw() == b"todowrite" {
        out.push(calls::todos(input.get("todos"), "content"));
    }
}

fn actions(tool: &[u8], input: Json) -> Vec<Action> {
    let text = |key| input.get(key).string();
    let action = match tool {
        b"read" => calls::read(
            input.get("filePath"),
            &[input.get("offset"), input.get("limit")],
        ),
        b"edit" | b"multiedit" => Action::Edit {
            path: text("filePath"),
        },
        b"write" => Action::Write {
            path: text("filePath"),
        },
        b"apply_patch" => match calls::patched_files(&text("patchText")) {
            files if files.is_empty() => Action::Other,
            files => return files,
        },
        b"bash" => Action::Run {
            command: text("command"),
        },
        b"grep" | b"glob" => Action::Search {
            query: text("pattern"),
            path: text("path"),
        },
        b"webfetch" => Action::Fetch {
            address: text("url"),
        },
        b"websearch" | b"codesearch" => Action::Fetch {
            address: text("query"),
        },
        b"task" => Action::Delegate {
            task: text("description"),
        },
        b"skill" => Action::Skill { name: text("name") },
        b"question" => Action::Ask {
            questions: calls::questions(input),
        },
        _ if OTHERS.contains(&tool) => Action::Other,
        _ => calls::external(input),
    };
    vec![action]
}

/// Whether the client stops the turn after this result, as it does when the user refuses with no
/// reason.
pub fn ends_turn(result: &Json) -> bool {
    let error = result.get("error").text();
    (error.starts_with(REFUSED) && !error.contains(REASON)) || error.starts_with(DISMISSED)
}

pub fn result(result: Json, out: &mut Output) {
    let said = said_by(result);
    if out.full() {
        outcome(result, said, out);
    }
    out.push(Event::Added {
        bytes: said.size(),
        message: true,
    });
}

/// What the model is told of a call.
fn said_by(result: Json) -> Json {
    match result.get("status").raw() {
        b"completed" => result.get("output"),
        _ => result.get("error"),
    }
}

fn outcome(result: Json, said: Json, out: &mut Output) {
    let tool = result.get("tool").raw();
    let added = result.get("freeboard").some_text();
    let whole = said.text();
    let text = added.as_ref().and_then(|added| whole.strip_suffix(added));
    let text = text.unwrap_or(&whole).trim_end();
    // A command that failed is `completed` too. One that was killed has a null code.
    let exit = result.get("exit");
    let code = exit.source().parse().ok();
    let is_refused = [REFUSED, DISMISSED, ABORTED]
        .iter()
        .any(|start| text.starts_with(start));
    let ending = match result.get("status").raw() {
        b"completed" if exit.exists() && code != Some(0) => Ending::Failed,
        b"completed" => Ending::Succeeded,
        b"error" if !is_refused => Ending::Failed,
        _ => Ending::Refused,
    };
    let outcome = Outcome {
        id: result.get("callID").string(),
        ending,
        exit: code,
        bytes: said.size(),
        text: match tool {
            b"task" => output::report(tagged(text, "task_result").unwrap_or(text).into()),
            _ => tool_output(text.into()),
        },
    };
    let actions = actions(tool, result.get("input"));
    out.extend(calls::outcomes(outcome, actions.len()));
    if ending == Ending::Refused {
        out.extend(refusal(text, &actions));
    }
    let questions = calls::questions(result.get("input"));
    for (question, chosen) in questions.into_iter().zip(result.get("answers").items()) {
        let labels: Vec<_> = chosen.items().into_iter().map(Json::string).collect();
        if !labels.is_empty() {
            out.push(calls::answer(question, labels.join(", ")));
        }
    }
    out.extend(added.map(Event::Injected));
}

/// What the user said in refusing a call. Another program words its own errors, and the client
/// stores them just like a refusal, so there the words are nobody's.
fn refusal(error: &str, actions: &[Action]) -> Option<Event> {
    let reason = error.strip_prefix(REFUSED)?.strip_prefix(REASON);
    if matches!(actions, [Action::External { .. }]) {
        return reason.map(|_| Event::Gap);
    }
    Some(Event::Said(Said {
        text: reason.unwrap_or_default().into(),
        via: Via::Refusal,
    }))
}

/// A command that the user ran with `!`.
pub fn run_by_user(record: Json, out: &mut Output) {
    out.push(Event::Said(Said {
        text: record.get("command").string(),
        via: Via::Local("!".into()),
    }));
}

/// What such a command printed, which the agent is given too.
pub fn shown_to_user(record: Json, out: &mut Output) {
    let output = record.get("output");
    if out.full() {
        out.push(Event::Relayed(Relayed {
            from: Sender::Shell,
            text: tool_output(output.string()),
        }));
    }
    out.push(Event::Added {
        bytes: output.size(),
        message: true,
    });
}

/// The call or the results on one line, uncut.
pub fn texts(line: &[u8]) -> Vec<ToolText> {
    let record = Json::unchecked(line);
    let at = time_of(record);
    if record.get("type").raw() == b"call" {
        return vec![ToolText {
            at,
            tool: Some(record.get("tool").string()),
            text: arguments(record.get("input")),
        }];
    }
    if record.get("type").raw() == b"shell_result" {
        return vec![ToolText {
            at,
            tool: None,
            text: record.get("output").string(),
        }];
    }
    let output = |result| ToolText {
        at,
        tool: None,
        text: said_by(result).string(),
    };
    record
        .get("results")
        .items()
        .into_iter()
        .map(output)
        .collect()
}
