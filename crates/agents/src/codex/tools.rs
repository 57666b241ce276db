//! Codex's tool calls and their results, as actions, tasks and the user's answers.
//!
//! A paginated rollout has an item for each finished command and patch, in code mode too. A legacy
//! one has that for patches only, so its commands come from the calls and their exit codes from the
//! output's text.

use std::collections::VecDeque;

use freeboard_core::event::{
    Action, Call, Ending, Event, Outcome, Said, Task, TaskChange, TaskStatus, Via,
};
use freeboard_core::queue::push_bounded;
use freeboard_core::secret::mask;
use freeboard_core::text::clip;
use serde::{Deserialize, Serialize};

use super::script;
use crate::json::Json;
use crate::output::{Output, tool_output};

const WAITING_KEPT: usize = 16;
/// How many characters of a call's arguments wait with it for its result.
const ARGUMENTS_KEPT: usize = 4_000;
const COMMAND: &str = "exec_command";
const PATCH: &str = "apply_patch";
const SUCCESS: (Ending, Option<i64>) = (Ending::Succeeded, None);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tools {
    pub paginated: bool,
    /// Calls by their ids, and commands that outlasted their call by their process numbers.
    waiting: VecDeque<(String, Waiting)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Waiting {
    Tool(String, Action),
    Command(String),
    /// The commands of a script.
    Script(Vec<String>),
}

impl Tools {
    pub fn call(&mut self, call: Json, out: &mut Output) {
        let name = call.get("name").string();
        let arguments = call.get("arguments").string();
        let argument = |key| Json::parse(arguments.as_bytes()).get(key);
        let waiting = match name.as_str() {
            "exec" => self.script(&call.get("input").text(), out),
            PATCH => None,
            COMMAND | "write_stdin" | "shell" | "shell_command" if self.paginated => None,
            COMMAND => Some(Waiting::Command(argument("cmd").string())),
            "shell" | "shell_command" => Some(Waiting::Command(command_line(argument("command")))),
            "write_stdin" => argument("session_id")
                .scalar()
                .and_then(|process| self.take(&process)),
            "update_plan" => {
                let steps = argument("plan").items();
                plan(
                    steps
                        .iter()
                        .map(|step| (step.get("step").string(), step.get("status").string())),
                    out,
                );
                None
            }
            "spawn_agent" => Some(Waiting::Tool(
                name,
                Action::Delegate {
                    task: argument("task_name").string(),
                },
            )),
            "request_user_input" => {
                let questions = argument("questions")
                    .items()
                    .iter()
                    .map(|one| one.get("question").string())
                    .collect();
                out.push(Event::Call(Call {
                    id: call.get("call_id").string(),
                    tool: name,
                    action: Action::Ask { questions },
                }));
                None
            }
            _ if name.starts_with("mcp__") || call.get("namespace").raw().starts_with(b"mcp__") => {
                let subject = ["title", "subject", "name"]
                    .iter()
                    .find_map(|key| argument(key).some_text());
                Some(Waiting::Tool(
                    name,
                    Action::External {
                        subject: mask(&subject.unwrap_or_default()).into(),
                        arguments: mask(&clip(&arguments, ARGUMENTS_KEPT)).into(),
                    },
                ))
            }
            _ => Some(Waiting::Tool(name, Action::Other)),
        };
        waiting
            .into_iter()
            .for_each(|waiting| self.wait(call.get("call_id").string(), waiting));
    }

    fn script(&self, source: &str, out: &mut Output) -> Option<Waiting> {
        let values = |fields: &[(String, String)], wanted| -> Vec<String> {
            fields
                .iter()
                .filter(|(key, _)| key == wanted)
                .map(|(_, value)| value.clone())
                .collect()
        };
        if let Some(fields) = script::calls(source, "update_plan").pop() {
            let steps = values(&fields, "step");
            let statuses = values(&fields, "status");
            if !steps.is_empty() && steps.len() == statuses.len() {
                plan(steps.into_iter().zip(statuses), out);
            }
        }
        let commands = script::calls(source, COMMAND);
        if commands.is_empty() {
            return (!source.contains(PATCH)).then(|| Waiting::Tool("exec".into(), Action::Other));
        }
        (!self.paginated).then(|| {
            Waiting::Script(
                commands
                    .iter()
                    .map(|call| values(call, "cmd").concat())
                    .collect(),
            )
        })
    }

    /// Commands are masked, since a reader is cached on disk.
    fn wait(&mut self, id: String, mut waiting: Waiting) {
        let commands = match &mut waiting {
            Waiting::Command(command) => std::slice::from_mut(command),
            Waiting::Script(commands) => commands,
            Waiting::Tool(..) => &mut [][..],
        };
        commands
            .iter_mut()
            .for_each(|command| *command = mask(command).into_owned());
        push_bounded(&mut self.waiting, (id, waiting), WAITING_KEPT);
    }

    fn take(&mut self, id: &str) -> Option<Waiting> {
        Some(
            self.waiting
                .remove(self.waiting.iter().position(|(held, _)| held == id)?)?
                .1,
        )
    }

    pub fn output(&mut self, record: Json, out: &mut Output) {
        let id = record.get("call_id").string();
        let output = record.get("output");
        match self.take(&id) {
            Some(Waiting::Tool(tool, action)) => {
                done(id, &tool, action, SUCCESS, output.prose(), out)
            }
            Some(Waiting::Command(command)) => {
                self.command_output(id, command, &output.prose(), out)
            }
            Some(Waiting::Script(commands)) => script_output(&id, commands, output, out),
            None => {}
        }
    }

    fn command_output(&mut self, id: String, command: String, output: &str, out: &mut Output) {
        let (header, text) = output.split_once("Output:\n").unwrap_or(("", output));
        let stated = |opening| header.lines().find_map(|line| line.strip_prefix(opening));
        if let Some(process) = stated("Process running with session ID ") {
            return self.wait(process.into(), Waiting::Command(command));
        }
        let code = stated("Process exited with code ").or_else(|| stated("Exit code: "));
        let ending = code.map_or((Ending::Refused, None), exited);
        done(
            id,
            COMMAND,
            Action::Run { command },
            ending,
            text.into(),
            out,
        );
    }
}

/// A script prints what it likes. Its commands are known only where it printed one whole result for
/// each.
fn script_output(id: &str, commands: Vec<String>, output: Json, out: &mut Output) {
    let printed: Vec<_> = output
        .items()
        .iter()
        .map(|part| part.get("text").string())
        .collect();
    let mut results: Vec<_> = printed
        .iter()
        .map(|text| Json::parse(text.as_bytes()))
        .collect();
    results.retain(|result| result.get("chunk_id").exists());
    if results.len() != commands.len() || commands.iter().any(String::is_empty) {
        return done(
            id.into(),
            "exec",
            Action::Other,
            SUCCESS,
            output.prose(),
            out,
        );
    }
    for (index, (command, result)) in commands.into_iter().zip(results).enumerate() {
        let code = result.get("exit_code");
        if code.exists() && !code.is_null() {
            let ending = exited(&code.scalar().unwrap_or_default());
            done(
                format!("{id}.{index}"),
                COMMAND,
                Action::Run { command },
                ending,
                result.get("output").string(),
                out,
            );
        }
    }
}

/// A `CommandExecution` item. Codex reads files through the shell, and says which commands do only
/// that.
pub fn command(item: Json, cwd: &str, out: &mut Output) {
    let command = command_line(item.get("command"));
    let action = match item.get("parsed_cmd").items()[..] {
        [only] if only.get("type").raw() == b"read" && !command.contains(['>', ';', '&']) => {
            let here = item.get("cwd").text();
            let folder = here
                .strip_prefix("file://")
                .filter(|folder| !folder.contains(['%', ':']))
                .unwrap_or(cwd);
            let path = std::path::Path::new(folder)
                .join(&*only.get("path").text())
                .to_string_lossy()
                .into();
            Action::Read {
                path,
                part: Some(command).filter(|command| !command.starts_with("cat ")),
            }
        }
        _ => Action::Run { command },
    };
    done(
        item.get("id").string(),
        COMMAND,
        action,
        ending(item),
        item.get("aggregated_output").string(),
        out,
    );
}

/// A `FileChange` item or a `patch_apply_end` event.
pub fn patch(item: Json, out: &mut Output) {
    for (index, (path, change)) in item.get("changes").entries().into_iter().enumerate() {
        let path = change.get("move_path").some_text().unwrap_or(path);
        let action = if change.get("type").raw() == b"add" {
            Action::Write { path }
        } else {
            Action::Edit { path }
        };
        done(
            format!("{}.{index}", out.line),
            PATCH,
            action,
            ending(item),
            item.get("stderr").string(),
            out,
        );
    }
}

/// A `verified_answer` record, which the client writes and a tool's output cannot forge.
pub fn answers(record: Json, out: &mut Output) {
    let id = record.get("call_id").string();
    out.push(Event::Outcome(Outcome {
        id,
        ending: Ending::Succeeded,
        exit: None,
        bytes: 0,
        text: String::new(),
    }));
    for answered in record.get("questions").items() {
        // The chosen option's description follows on a line of its own.
        let question = answered
            .get("question")
            .text()
            .lines()
            .next()
            .unwrap_or_default()
            .to_owned();
        out.push(Event::Said(Said {
            text: answered.get("answer").string(),
            via: Via::Answer(question),
        }));
    }
}

fn plan(steps: impl Iterator<Item = (String, String)>, out: &mut Output) {
    let task = |(index, (text, status)): (usize, (String, String))| {
        let status = match status.as_str() {
            "completed" => TaskStatus::Done,
            "in_progress" => TaskStatus::Active,
            _ => TaskStatus::Open,
        };
        Task {
            id: index.to_string(),
            text,
            status,
        }
    };
    out.push(Event::Tasks(TaskChange::Replace(
        steps.enumerate().map(task).collect(),
    )));
}

fn exited(code: &str) -> (Ending, Option<i64>) {
    (
        if code == "0" {
            Ending::Succeeded
        } else {
            Ending::Failed
        },
        code.parse().ok(),
    )
}

fn ending(item: Json) -> (Ending, Option<i64>) {
    let ending = match item.get("status").raw() {
        b"declined" => Ending::Refused,
        b"failed" => Ending::Failed,
        _ if item.get("success").is_false() => Ending::Failed,
        _ => Ending::Succeeded,
    };
    (
        ending,
        item.get("exit_code")
            .scalar()
            .and_then(|code| code.parse().ok()),
    )
}

/// What the model wrote, without the shell that the client put before it.
pub fn command_line(command: Json) -> String {
    match &command.items()[..] {
        [] => command.string(),
        [_, .., flag, script] if matches!(flag.raw(), b"-lc" | b"-c" | b"-Command") => {
            script.string()
        }
        words => words
            .iter()
            .map(|word| word.text())
            .collect::<Vec<_>>()
            .join(" "),
    }
}

/// A call is told together with its outcome, since the count of its reply comes between the two.
fn done(
    id: String,
    tool: &str,
    action: Action,
    (ending, exit): (Ending, Option<i64>),
    text: String,
    out: &mut Output,
) {
    out.push(Event::Call(Call {
        id: id.clone(),
        tool: tool.into(),
        action,
    }));
    out.push(Event::Outcome(Outcome {
        id,
        ending,
        exit,
        bytes: text.len() as u64,
        text: tool_output(text),
    }));
}
