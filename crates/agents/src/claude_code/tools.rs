//! Claude Code's tool calls and their results, as actions, tasks, plans and the user's answers.

use freeboard_core::event::{
    Action, Call, Detail, Ending, Event, Outcome, Said, Task, TaskChange, TaskStatus, Via,
};
use serde::{Deserialize, Serialize};

use super::record::{Block, RawRecord};
use super::{relayed, user, wrappers};
use crate::calls::{self, questions};
use crate::json::Json;
use crate::output::{self, Output};

const REFUSAL: &str = "The user doesn't want to proceed with this tool use";
const REFUSAL_REASON: &str = "the user said:\n";
/// The client writes this reason itself, when the user leaves a set of questions to talk about
/// them.
const CLARIFYING: &str = "The user wants to clarify these questions.";

/// The client adds this to a refusal, after the user's reason.
const REFUSAL_NOTE: &str = "\n\nNote: The user's next message";

/// The calls that have no result yet, and whose result is read in a way of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OpenCalls(Vec<(String, Callee)>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Callee {
    /// An MCP server writes the whole of its result, so it can imitate any other.
    Server,
    /// A server's tool that puts these questions to the user.
    ServerAsking(Vec<String>),
    Subagent,
}

impl OpenCalls {
    const MOST: usize = 64;

    fn add(&mut self, id: String, callee: Callee) {
        self.0.drain(..self.0.len().saturating_sub(Self::MOST));
        self.0.push((id, callee));
    }

    fn take(&mut self, id: &str) -> Option<Callee> {
        let (_, callee) = self.0.extract_if(.., |(held, _)| held == id).last()?;
        Some(callee)
    }
}

pub fn call(block: &Block, open: &mut OpenCalls, out: &mut Output) {
    let served = block.name.raw().starts_with(b"mcp__");
    let asks = block
        .name
        .text()
        .replace('_', "")
        .to_ascii_lowercase()
        .ends_with("askuserquestion");
    if served && asks {
        open.add(
            block.id.string(),
            Callee::ServerAsking(questions(block.input)),
        );
    } else if served {
        open.add(block.id.string(), Callee::Server);
    } else if matches!(block.name.raw(), b"Task" | b"Agent") {
        open.add(block.id.string(), Callee::Subagent);
    }
    let input = |key| block.input.get(key);
    let action = match block.name.raw() {
        b"Read" => {
            let part = ["offset", "limit", "pages"].map(|key| input(key).scalar());
            let part = part
                .iter()
                .any(Option::is_some)
                .then(|| part.map(Option::unwrap_or_default).join(":"));
            Action::Read {
                path: input("file_path").string(),
                part,
            }
        }
        b"Edit" | b"MultiEdit" => Action::Edit {
            path: input("file_path").string(),
        },
        b"NotebookEdit" => Action::Edit {
            path: input("notebook_path").string(),
        },
        b"Write" => Action::Write {
            path: input("file_path").string(),
        },
        b"Bash" | b"PowerShell" => Action::Run {
            command: input("command").string(),
        },
        b"Grep" | b"Glob" => Action::Search {
            query: input("pattern").string(),
            path: input("path").string(),
        },
        b"WebSearch" => Action::Fetch {
            address: input("query").string(),
        },
        b"WebFetch" => Action::Fetch {
            address: input("url").string(),
        },
        b"Task" | b"Agent" => Action::Delegate {
            task: input("description").string(),
        },
        b"Skill" => Action::Skill {
            name: input("skill").string(),
        },
        _ if asks => Action::Ask {
            questions: questions(block.input),
        },
        name if served || name == b"SendMessage" => calls::external(block.input),
        _ => Action::Other,
    };
    out.push(Event::Call(Call {
        id: block.id.string(),
        tool: block.name.string(),
        action,
    }));
    match block.name.raw() {
        b"TodoWrite" => {
            let task = |(index, todo): (usize, Json)| Task {
                id: index.to_string(),
                text: todo.get("content").string(),
                status: status(todo.get("status")).unwrap_or(TaskStatus::Open),
            };
            out.push(Event::Tasks(TaskChange::Replace(
                input("todos")
                    .items()
                    .into_iter()
                    .enumerate()
                    .map(task)
                    .collect(),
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

/// Whether `outcome` would find no words of the user's and no plan in it. The client words each
/// such result itself.
pub fn is_only_output(record: &RawRecord) -> bool {
    let plain = |block: &Block| {
        let first = || {
            block
                .content
                .items()
                .first()
                .map(|item| item.get("text"))
                .unwrap_or_default()
        };
        let text = if block.content.is_text() {
            block.content
        } else {
            first()
        }
        .raw();
        let opening = &text[..text.len().min(80)];
        let addressed = opening
            .windows(4)
            .any(|word| word.eq_ignore_ascii_case(b"user"))
            || opening.starts_with(b"Your questions");
        block.kind == b"tool_result" && !addressed
    };
    let asks =
        || record.result.begins_with_key("questions") || record.result.begins_with_key("answers");
    !record.blocks.is_empty() && record.blocks.iter().all(plain) && !asks()
}

pub fn outcome(block: &Block, record: &RawRecord, open: &mut OpenCalls, out: &mut Output) {
    if block.kind != b"tool_result" || !out.full() {
        return;
    }
    // Decoding outputs is most of the work of reading a transcript.
    if out.detail == Detail::Calls && !block.is_error {
        let id = block.id.string();
        open.take(&id);
        let bytes = user::weight(block);
        out.push(Event::Outcome(Outcome {
            id,
            ending: Ending::Succeeded,
            exit: None,
            bytes,
            text: String::new(),
        }));
        return;
    }
    let text = block.content.prose();
    let refused =
        block.is_error && (text.starts_with(REFUSAL) || text.starts_with(user::INTERRUPT));
    let result = record.result;
    let callee = open.take(&block.id.text());
    let served = matches!(callee, Some(Callee::Server | Callee::ServerAsking(_)));
    let by_user = match record.permission.get("decision").raw() {
        b"" => !served,
        decision => decision == b"reject" && record.permission.get("source").raw() != b"hook",
    };
    let ending = match (refused, block.is_error) {
        (true, _) => Ending::Refused,
        (_, true) => Ending::Failed,
        _ => Ending::Succeeded,
    };
    let said = match &callee {
        _ if refused && by_user && text.starts_with(REFUSAL) => refusal(&text),
        Some(Callee::ServerAsking(questions)) if !block.is_error => {
            served_answers(&text, questions)
        }
        _ => Vec::new(),
    };
    if refused && !by_user && text.contains(REFUSAL_REASON) {
        out.push(Event::Gap);
    }
    let openings = [
        text.starts_with("User has answered") || text.contains("questions have been answered"),
        text.starts_with("User has approved"),
        text.starts_with("Task #"),
    ];
    let stated = if block.is_error {
        text.strip_prefix("Exit code ")
    } else {
        None
    };
    let exit = stated.and_then(|rest| rest.split_whitespace().next()?.parse().ok());
    let text = match callee {
        Some(Callee::Subagent) => output::report(relayed::without_usage(text)),
        _ => output::tool_output(text),
    };
    out.push(Event::Outcome(Outcome {
        id: block.id.string(),
        ending,
        exit,
        bytes: user::weight(block),
        text,
    }));
    said.into_iter()
        .for_each(|said| out.push(Event::Said(said)));
    if !served && !refused {
        details(result, openings, out);
        out.extend(relayed::awaited_report(result));
        out.extend(background(result));
    }
}

/// The reason is empty where the user only pressed the button.
fn refusal(text: &str) -> Vec<Said> {
    let reason = text
        .split_once(REFUSAL_REASON)
        .map_or("", |(_, reason)| reason);
    let reason = reason
        .split_once(REFUSAL_NOTE)
        .map_or(reason, |(reason, _)| reason)
        .trim();
    if reason.starts_with(CLARIFYING) {
        return partial_answers(reason).collect();
    }
    vec![Said {
        text: wrappers::typed(reason).unwrap_or_default(),
        via: Via::Refusal,
    }]
}

/// Another program's question tool gives the answers after a heading, numbered like the questions.
fn served_answers(text: &str, questions: &[String]) -> Vec<Said> {
    let Some(list) = text.trim().strip_prefix("User responses:").map(str::trim) else {
        return Vec::new();
    };
    let mut rest = list.strip_prefix("1. ");
    let numbered = (2..).zip(questions).map_while(|(next, question)| {
        let parts = if next <= questions.len() {
            rest?.split_once(&format!("\n{next}. "))
        } else {
            None
        };
        let text = parts.map_or(rest?, |(answer, _)| answer).trim().into();
        rest = parts.map(|(_, others)| others);
        Some(Said {
            text,
            via: Via::Answer(question.clone()),
        })
    });
    let answers: Vec<Said> = numbered.collect();
    if answers.is_empty() {
        vec![Said {
            text: list.into(),
            via: Via::Answer(questions.join(" ")),
        }]
    } else {
        answers
    }
}

/// What a result says of a background task: that one began, was stopped, or was seen to have ended.
fn background(result: Json) -> Option<Event> {
    let fields = result.entries();
    let field = |key: &str| {
        fields
            .iter()
            .find(|(name, _)| name == key)
            .map_or(Json::default(), |field| field.1)
    };
    if let Some(task) = field("backgroundTaskId").some_text() {
        return Some(Event::Backgrounded(task));
    }
    if field("status").raw() == b"async_launched" {
        return field("agentId")
            .some_text()
            .or_else(|| field("taskId").some_text())
            .map(Event::Backgrounded);
    }
    if let Some(task) = field("task_id")
        .some_text()
        .or_else(|| field("shell_id").some_text())
    {
        return Some(Event::Finished {
            task,
            status: "stopped".into(),
        });
    }
    let task = field("task").get("task_id").some_text()?;
    let status = field("task").get("status").some_text()?;
    (!matches!(status.as_str(), "running" | "pending")).then_some(Event::Finished { task, status })
}

/// `result` is the record's `toolUseResult`, which for the client's own tools it writes itself.
fn details(result: Json, [answered, planned, created]: [bool; 3], out: &mut Output) {
    if answered || (result.size() < 20_000 && result.get("questions").exists()) {
        for (question, answer) in result.get("answers").entries() {
            let picked = answer.prose();
            let notes = result.get("annotations").entries();
            let note = notes
                .iter()
                .find(|(asked, _)| *asked == question)
                .and_then(|(_, note)| note.get("notes").some_text());
            let note = note.filter(|note| !picked.contains(note.trim()));
            let via = Via::Answer(with_option(question, &picked, result));
            out.push(Event::Said(Said {
                via,
                text: note.map_or(picked.clone(), |note| format!("{picked}\n{note}")),
            }));
        }
    } else if planned && let Some(text) = result.get("plan").some_text() {
        out.push(Event::Plan {
            text,
            path: result.get("filePath").some_text(),
        });
    } else if created && let Some(id) = result.get("task").get("id").scalar() {
        let text = result.get("task").get("subject").string();
        out.push(Event::Tasks(TaskChange::Add(Task {
            id,
            text,
            status: TaskStatus::Open,
        })));
    }
}

/// The answers that were given before the user broke off.
fn partial_answers(text: &str) -> impl Iterator<Item = Said> {
    text.split("\n- \"").filter_map(|entry| {
        let (question, answer) = entry.split_once("\"\n  Answer: ")?;
        Some(Said {
            text: answer.trim().into(),
            via: Via::Answer(question.into()),
        })
    })
}

/// A short label ("Hybrid") means little without what the agent wrote under it.
fn with_option(question: String, answer: &str, result: Json) -> String {
    let asked = result
        .get("questions")
        .items()
        .into_iter()
        .filter(|asked| asked.get("question").text() == question);
    let picked = asked
        .flat_map(|asked| asked.get("options").items())
        .find(|option| option.get("label").text() == answer);
    match picked.and_then(|option| option.get("description").some_text()) {
        Some(description) if answer.chars().count() <= 40 => {
            format!("{question} {answer}: {description}")
        }
        _ => question,
    }
}
