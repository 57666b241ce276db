//! Claude Code's tool calls and their results, as actions, tasks, plans and the user's answers.

use freeboard_core::event::{Action, Call, Ending, Event, Outcome, Said, Task, TaskChange, TaskStatus, Via};
use serde::{Deserialize, Serialize};

use super::record::{Block, Record};
use super::user;
use crate::json::Json;
use crate::output::{Output, both_ends};

const REFUSAL: &str = "The user doesn't want to proceed with this tool use";
const REFUSAL_REASON: &str = "the user said:\n";
/// The client writes this reason itself, when the user leaves a set of questions to talk about them.
const CLARIFYING: &str = "The user wants to clarify these questions.";

/// The ids of the MCP calls that have no result yet. A server writes the whole of its result, so it can imitate any.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ServerCalls(Vec<String>);

impl ServerCalls {
    const MOST: usize = 64;

    fn add(&mut self, id: String) {
        self.0.drain(..self.0.len().saturating_sub(Self::MOST));
        self.0.push(id);
    }

    fn take(&mut self, id: &str) -> bool {
        self.0.extract_if(.., |held| held == id).count() > 0
    }
}

pub fn call(block: &Block, servers: &mut ServerCalls, out: &mut Output) {
    if block.name.raw().starts_with(b"mcp__") {
        servers.add(block.id.string());
    }
    let input = |key| block.input.get(key);
    let action = match block.name.raw() {
        b"Read" => {
            let part = ["offset", "limit", "pages"].map(|key| input(key).scalar());
            let part = part.iter().any(Option::is_some).then(|| part.map(Option::unwrap_or_default).join(":"));
            Action::Read { path: input("file_path").string(), part }
        }
        b"Edit" | b"MultiEdit" => Action::Edit { path: input("file_path").string() },
        b"NotebookEdit" => Action::Edit { path: input("notebook_path").string() },
        b"Write" => Action::Write { path: input("file_path").string() },
        b"Bash" | b"PowerShell" => Action::Run { command: input("command").string() },
        b"Grep" | b"Glob" => Action::Search { query: input("pattern").string() },
        b"WebSearch" => Action::Search { query: input("query").string() },
        b"WebFetch" => Action::Search { query: input("url").string() },
        b"Task" | b"Agent" => Action::Delegate { task: input("description").string() },
        b"AskUserQuestion" => {
            Action::Ask { questions: input("questions").items().iter().map(|q| q.get("question").string()).collect() }
        }
        _ => Action::Other,
    };
    out.push(Event::Call(Call { id: block.id.string(), tool: block.name.string(), action }));
    match block.name.raw() {
        b"TodoWrite" => {
            let task = |(index, todo): (usize, Json)| Task {
                id: index.to_string(),
                text: todo.get("content").string(),
                status: status(todo.get("status")).unwrap_or(TaskStatus::Open),
            };
            out.push(Event::Tasks(TaskChange::Replace(
                input("todos").items().into_iter().enumerate().map(task).collect(),
            )));
        }
        b"TaskUpdate" => out.push(Event::Tasks(TaskChange::Update {
            id: input("taskId").scalar().unwrap_or_default(),
            text: input("subject").some_text(),
            status: status(input("status")),
        })),
        _ => {}
    }
}

fn status(status: Json) -> Option<TaskStatus> {
    match status.raw() {
        b"pending" => Some(TaskStatus::Open),
        b"in_progress" => Some(TaskStatus::Active),
        b"completed" => Some(TaskStatus::Done),
        b"deleted" => Some(TaskStatus::Deleted),
        _ => None,
    }
}

pub fn outcome(block: &Block, record: &Record, servers: &mut ServerCalls, out: &mut Output) {
    if block.kind != b"tool_result" || !out.full() {
        return;
    }
    let text = block.content.prose();
    let refused = block.is_error && (text.starts_with(REFUSAL) || text.starts_with(user::INTERRUPT));
    let (result, served) = (record.result, servers.take(&block.id.text()));
    let by_user = match record.permission.get("decision").raw() {
        b"" => !served,
        decision => decision == b"reject" && record.permission.get("source").raw() != b"hook",
    };
    let reason =
        text.split_once(REFUSAL_REASON).filter(|_| refused && by_user).map(|(_, reason)| reason.trim().to_owned());
    let ending = match (refused, block.is_error) {
        (true, _) => Ending::Refused,
        (_, true) => Ending::Failed,
        _ => Ending::Succeeded,
    };
    let openings = [
        text.starts_with("User has answered") || text.contains("questions have been answered"),
        text.starts_with("User has approved"),
        text.starts_with("Task #"),
    ];
    let (id, bytes) = (block.id.string(), user::weight(block));
    out.push(Event::Outcome(Outcome { id, ending, bytes, text: both_ends(text) }));

    if let Some(text) = reason {
        if text.starts_with(CLARIFYING) {
            partial_answers(&text).for_each(|said| out.push(Event::Said(said)));
        } else {
            out.push(Event::Said(Said { text, via: Via::Refusal }));
        }
    } else if !served {
        details(result, openings, out);
    }
}

/// `result` is the record's `toolUseResult`, which for the client's own tools it writes itself.
fn details(result: Json, [answered, planned, created]: [bool; 3], out: &mut Output) {
    if answered || (result.size() < 20_000 && result.get("questions").exists()) {
        for (question, answer) in result.get("answers").entries() {
            let text = answer.prose();
            out.push(Event::Said(Said { via: Via::Answer(with_option(question, &text, result)), text }));
        }
    } else if let Some(text) = planned.then(|| result.get("plan").some_text()).flatten() {
        out.push(Event::Plan { text, path: result.get("filePath").some_text() });
    } else if let Some(id) = created.then(|| result.get("task").get("id").scalar()).flatten() {
        let text = result.get("task").get("subject").string();
        out.push(Event::Tasks(TaskChange::Add(Task { id, text, status: TaskStatus::Open })));
    }
}

/// The answers that were given before the user broke off.
fn partial_answers(text: &str) -> impl Iterator<Item = Said> {
    text.split("\n- \"").filter_map(|entry| {
        let (question, answer) = entry.split_once("\"\n  Answer: ")?;
        Some(Said { text: answer.trim().into(), via: Via::Answer(question.into()) })
    })
}

/// A label of a word or two ("Hybrid") means little without what the agent wrote under it.
fn with_option(question: String, answer: &str, result: Json) -> String {
    let asked = result.get("questions").items().into_iter().filter(|asked| asked.get("question").text() == question);
    let picked =
        asked.flat_map(|asked| asked.get("options").items()).find(|option| option.get("label").text() == answer);
    match picked.and_then(|option| option.get("description").some_text()) {
        Some(description) if answer.split(' ').count() <= 2 => format!("{question} {answer}: {description}"),
        _ => question,
    }
}
