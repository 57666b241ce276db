//! Turns a tool call and its outcome into a step of the record.

use freeboard_core::advice::shell::TestRun;
use freeboard_core::event::{Action, Call, Ending, Line, Outcome, Sender};
use serde::{Deserialize, Serialize};

use super::compaction::MARKER;
use super::text::{held, short};
use super::work::{Deed, LONGEST_WORDS};
use crate::extract::command::{self, Command, Prints};
use crate::extract::effects::{tool_fetches, tool_has_effect};
use crate::extract::output;

/// The most that is held of a command or of a tool's arguments, in bytes.
const LONGEST_CALL: usize = 2_000;
/// The most that is held of a path, a query or a name, in characters.
const LONGEST_NAME: usize = 300;

/// How the record writes a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    Command,
    /// A tool of another program.
    Tool,
    Search,
    Fetch,
    /// Work that was handed to a subagent.
    Delegation,
}

/// What a call was for, as far as its shape shows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Look,
    Work,
    Test,
    /// It commits, or changes something outside the working copy.
    Effect,
    /// It is the first to succeed after a failure.
    Mend,
}

/// A call with its outcome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Called {
    pub form: Form,
    pub role: Role,
    /// The command, or the tool with its arguments.
    pub text: String,
    /// How it ended, such as `ok` or `exit 2`. It is empty where that goes without saying.
    pub status: String,
    /// It failed, or it printed an error that its exit code may hide.
    pub failed: bool,
    /// What is held of its output.
    pub output: String,
}

/// A call that has no outcome yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenCall {
    pub id: String,
    pub line: Line,
    text: String,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Kind {
    /// The first field is `None` for a command that only looks around.
    Command(Option<Command>, Prints),
    Tool(Role),
    WebTool,
    Search,
    Fetch,
    Delegation,
    Read,
    Change,
    /// One of the client's own tools, which is news only where it fails.
    Routine,
}

impl OpenCall {
    /// `None` for a call that the record leaves out. `command` is what was read of a command line.
    pub fn new(call: &Call, command: Option<Command>, line: Line, folder: &str) -> Option<Self> {
        let name = |text: &str| short(text, LONGEST_NAME);
        let path = |path: &str| name(output::relative(path, folder));
        let (kind, text) = match &call.action {
            Action::Run { command: line } => {
                let text = held(without_cd(line, folder), LONGEST_CALL);
                (Kind::Command(command, Prints::of(line)), text)
            }
            Action::External { arguments, .. } => {
                let text = format!("{} {}", name(&call.tool), held(arguments, LONGEST_CALL));
                (tool_kind(&call.tool), text)
            }
            Action::Search { query, path: place } if place.is_empty() || place == folder => {
                (Kind::Search, name(query))
            }
            Action::Search { query, path: place } => {
                (Kind::Search, format!("{} in {}", name(query), path(place)))
            }
            Action::Fetch { address } => (Kind::Fetch, name(address)),
            Action::Delegate { task } => (Kind::Delegation, name(task)),
            Action::Read { path: file, .. } => (Kind::Read, path(file)),
            Action::Edit { path: file } | Action::Write { path: file } => {
                (Kind::Change, path(file))
            }
            Action::Skill { name: skill } => (
                Kind::Routine,
                format!("{} {}", name(&call.tool), name(skill)),
            ),
            Action::Other => (Kind::Routine, name(&call.tool)),
            Action::Ask { .. } => return None,
        };
        Some(Self {
            id: call.id.clone(),
            line,
            text,
            kind,
        })
    }

    /// Whether it waits for a subagent.
    pub fn delegates(&self) -> bool {
        self.kind == Kind::Delegation
    }

    /// The call as a step with no outcome. `None` for one that reads or changes a file.
    pub fn called(&self) -> Option<Called> {
        let (form, role) = match &self.kind {
            Kind::Command(command, _) => (Form::Command, command_role(command.as_ref())),
            Kind::Tool(role) => (Form::Tool, *role),
            Kind::WebTool => (Form::Tool, Role::Work),
            Kind::Routine => (Form::Tool, Role::Look),
            Kind::Search => (Form::Search, Role::Look),
            Kind::Fetch => (Form::Fetch, Role::Work),
            Kind::Delegation => (Form::Delegation, Role::Work),
            Kind::Read | Kind::Change => return None,
        };
        Some(Called {
            form,
            role,
            text: self.text.clone(),
            status: String::new(),
            failed: false,
            output: String::new(),
        })
    }

    /// What the call came to. A refusal is in the user's side of the record, and a failed edit
    /// changed nothing.
    pub fn end(self, outcome: &Outcome, folder: &str) -> Option<Deed> {
        let succeeded = outcome.ending == Ending::Succeeded;
        let Some(mut called) = self.called() else {
            let changed = self.kind == Kind::Change;
            return succeeded.then_some(Deed::File {
                path: self.text,
                changed,
            });
        };
        called.failed = outcome.ending == Ending::Failed;
        called.status = status(outcome);
        match &self.kind {
            Kind::Routine if !called.failed => return None,
            _ if outcome.ending == Ending::Refused => {}
            Kind::Command(command, prints) => {
                end_command(&mut called, command.as_ref(), *prints, outcome, folder)
            }
            Kind::Delegation if succeeded => {
                let text = held(&outcome.text, LONGEST_WORDS);
                return Some(Deed::Relayed {
                    from: Sender::Agent(self.text),
                    text,
                });
            }
            Kind::Search if succeeded => {
                called.status.clear();
                called.output = output::places(&outcome.text, folder);
            }
            // Anyone can write a web page, and a page can also be the text of an error.
            Kind::Fetch | Kind::WebTool => {}
            _ if succeeded => called.output = output::of_success(&outcome.text),
            _ => called.output = output::of_failure(&outcome.text),
        }
        // Freeboard's own answers quote the session, which the record already holds.
        if outcome.text.contains(MARKER.trim_end()) {
            called.output.clear();
        }
        Some(Deed::Call(called))
    }
}

fn tool_kind(tool: &str) -> Kind {
    if tool_fetches(tool) {
        Kind::WebTool
    } else if tool_has_effect(tool) {
        Kind::Tool(Role::Effect)
    } else {
        Kind::Tool(Role::Work)
    }
}

fn command_role(command: Option<&Command>) -> Role {
    match command {
        None => Role::Look,
        Some(command) if command.commits || command.effect.is_some() => Role::Effect,
        Some(command) if command.tests => Role::Test,
        Some(_) => Role::Work,
    }
}

fn status(outcome: &Outcome) -> String {
    match (outcome.ending, outcome.exit, command::killed(outcome)) {
        (Ending::Succeeded, ..) => "ok".into(),
        (Ending::Refused, ..) => "refused or interrupted".into(),
        (Ending::Failed, Some(code), Some(killed)) => format!("exit {code}, {killed}"),
        (Ending::Failed, Some(code), None) => format!("exit {code}"),
        (Ending::Failed, None, _) => "failed".into(),
    }
}

fn end_command(
    called: &mut Called,
    command: Option<&Command>,
    prints: Prints,
    outcome: &Outcome,
    folder: &str,
) {
    let run = command.and_then(|command| command.test_run(outcome));
    // Where a pipe decides the exit code, the command is not said to have gone well.
    if let Some(command) = command.filter(|command| command.hidden && !called.failed) {
        called.failed = command.is_doubtful(outcome, run);
        called.status = "ran".into();
    }
    if outcome.ending == Ending::Succeeded && run == Some(TestRun::Failed) {
        called.failed = true;
        called.status = "failed".into();
    }
    let text = &outcome.text;
    called.output = match prints {
        _ if command.is_some_and(|command| command.tests) => output::of_tests(text, called.failed),
        Prints::Other if called.failed => output::of_failure(text),
        Prints::Other => output::of_success(text),
        // What a later step printed cannot be told from the files' text, but for its errors.
        Prints::Contents | Prints::Matches if outcome.ending == Ending::Failed => {
            let errors: Vec<_> = text
                .lines()
                .filter(|line| command::is_error_line(line))
                .collect();
            output::of_failure(&errors.join("\n"))
        }
        Prints::Contents => String::new(),
        Prints::Matches if output::is_short(text) => output::of_success(text),
        Prints::Matches => output::places(text, folder),
    };
}

/// A command without the `cd` into the folder that the session is in anyway.
fn without_cd<'a>(command: &'a str, folder: &str) -> &'a str {
    match command
        .strip_prefix("cd ")
        .and_then(|rest| rest.split_once(" && "))
    {
        Some((target, rest)) if target.trim_matches(['"', '\'']) == folder => rest,
        _ => command,
    }
}
