//! What the agent's tool calls show was done, failed or is still running. A fact states what
//! happened, and no more.

use std::collections::VecDeque;

use freeboard_core::advice::shell;
use freeboard_core::event::{Action, Call, Ending, Line, Outcome, Task, TaskChange, TaskStatus};
use freeboard_core::queue::push_bounded;
use freeboard_core::secret::mask;
use freeboard_core::text::{clip, one_line, printable};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::text::short;
use crate::extract::command::{self, Command};
use crate::extract::{effects, output};
use crate::item::Stage;

/// Branches whose name is no news.
const TRUNKS: [&str; 4] = ["main", "master", "trunk", "develop"];
/// What is added to a test's result once the code has changed.
const OUTDATED: &str = ". Files have changed since that run.";
/// How many calls may wait for their outcome at once.
const CALLS_KEPT: usize = 32;
/// The most characters that are held of each sort of text.
const LONGEST_PLAN: usize = 8_000;
const LONGEST_PATH: usize = 300;
const LONGEST_TASK: usize = 300;
const LONGEST_TITLE: usize = 200;
const LONGEST_NAME: usize = 100;
const LONGEST_TOOL: usize = 80;
const LONGEST_TASK_ID: usize = 60;
const LONGEST_STATUS: usize = 20;
/// A commit is known by this many digits of its id, however many git printed.
const COMMIT_DIGITS: usize = 7;

/// What a fact is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Topic {
    Goal,
    Running,
    /// Something done outside the working copy: a commit, a push, a migration, a message.
    Effect,
    Task,
    DoneTask,
    Plan,
    Test,
    Command,
    Skill,
    /// The branch, a pull request or the plan's file.
    Name,
    Written,
    Edited,
}

/// One thing that the agent's calls show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    pub topic: Topic,
    /// What stands for it: a path, a command, a name or an id. A later fact with the same key
    /// replaces it.
    pub key: String,
    pub text: String,
    pub stage: Option<Stage>,
    pub line: Line,
    pub at: Option<Timestamp>,
}

/// The latest facts on each topic.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// Oldest first.
    pub list: Vec<Fact>,
    /// Where the fold stands.
    pub line: Line,
    pub at: Option<Timestamp>,
    pub cwd: String,
    /// The folder in which the session began. The record's paths all start from it.
    pub home: String,
    /// The session is a subagent's.
    pub delegated: bool,
    branch: Option<String>,
    /// Calls whose outcome has not come.
    calls: VecDeque<(String, Line, Attempt)>,
    /// The latest call that ended, and where it was made.
    last_call: Option<(Line, Attempt)>,
}

/// What a call sets out to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Attempt {
    Run(Command),
    Change(Topic, String),
    Skill(String),
    /// A call of another program's tool that changes something.
    Effect(String),
    Other(String),
}

impl Topic {
    /// How many are held. Past that the oldest go.
    fn room(self) -> usize {
        match self {
            Self::Goal | Self::Plan | Self::Test => 1,
            Self::Skill => 3,
            Self::Command | Self::Name => 6,
            Self::Edited | Self::Written | Self::DoneTask => 12,
            Self::Running | Self::Effect => 20,
            Self::Task => 60,
        }
    }
}

impl Attempt {
    fn words(&self) -> String {
        match self {
            Self::Run(command) => format!("`{}`", command.shown),
            Self::Change(_, path) => format!("a change to {path}"),
            Self::Skill(name) => format!("the skill {name}"),
            Self::Effect(words) | Self::Other(words) => words.clone(),
        }
    }
}

impl Facts {
    pub fn of(&self, topic: Topic) -> impl DoubleEndedIterator<Item = &Fact> {
        self.list.iter().filter(move |fact| fact.topic == topic)
    }

    pub fn put(&mut self, topic: Topic, key: &str, text: String, stage: Option<Stage>) {
        self.remove(topic, key);
        if self.of(topic).count() >= topic.room() {
            self.list.extract_if(.., |fact| fact.topic == topic).next();
        }
        self.list.push(Fact {
            topic,
            key: key.into(),
            text,
            stage,
            line: self.line,
            at: self.at,
        });
    }

    pub fn remove(&mut self, topic: Topic, key: &str) -> Option<Fact> {
        let position = self
            .list
            .iter()
            .position(|fact| fact.topic == topic && fact.key == key)?;
        Some(self.list.remove(position))
    }

    pub fn clear(&mut self, topic: Topic) {
        self.list.retain(|fact| fact.topic != topic);
    }

    /// The latest call that ended, in words.
    pub fn last_call(&self) -> String {
        self.last_call
            .as_ref()
            .map_or_else(|| "a tool call".into(), |(_, attempt)| attempt.words())
    }

    /// Whether the present line shows a change to a file, or to something outside the working copy.
    pub fn has_just_changed(&self) -> bool {
        let mut latest = self
            .list
            .iter()
            .rev()
            .take_while(|fact| fact.line == self.line);
        latest.any(|fact| matches!(fact.topic, Topic::Effect | Topic::Written | Topic::Edited))
    }

    pub fn pending_call(&self) -> Option<String> {
        self.calls.back().map(|(_, _, attempt)| attempt.words())
    }

    pub fn enter(&mut self, cwd: &str, branch: Option<&str>) {
        cwd.clone_into(&mut self.cwd);
        if self.home.is_empty() {
            cwd.clone_into(&mut self.home);
        }
        let Some(branch) = branch
            .map(|branch| short(branch, LONGEST_TITLE))
            .filter(|new| self.branch.as_ref() != Some(new))
        else {
            return;
        };
        if let Some(left) = self.branch.replace(branch.clone()) {
            self.remove(Topic::Name, &left);
        }
        if !TRUNKS.contains(&branch.as_str()) {
            self.put(Topic::Name, &branch, format!("branch {branch}"), None);
        }
    }

    pub fn link(&mut self, url: &str) {
        let url = short(url, LONGEST_TITLE);
        let number = url.rsplit('/').next().unwrap_or_default();
        self.put(
            Topic::Name,
            &format!("#{number}"),
            format!("PR {url}"),
            None,
        );
    }

    pub fn use_skill(&mut self, name: &str) {
        let name = short(name.trim_start_matches('/'), LONGEST_NAME);
        self.put(
            Topic::Skill,
            &name,
            format!("skill or command {name}"),
            None,
        );
    }

    /// Holds an approved plan, and gives its title.
    pub fn adopt_plan(&mut self, text: &str, path: Option<&str>) -> String {
        let text = clip(printable(&mask(text)).trim(), LONGEST_PLAN).into_owned();
        let title = text
            .lines()
            .map(|line| line.trim_matches(['#', ' ']))
            .find(|line| !line.is_empty());
        let title = one_line(title.unwrap_or_default(), LONGEST_TITLE);
        self.put(Topic::Plan, &title, text, None);
        if let Some(path) = path.map(|path| short(path, LONGEST_PATH)) {
            self.put(Topic::Name, &path, format!("plan file {path}"), None);
        }
        title
    }

    /// `read` is what was read of a command line, where it does more than look around.
    pub fn start_call(&mut self, call: &Call, read: Option<Command>) {
        let tool = short(&call.tool, LONGEST_TOOL);
        let about = |subject: &str| {
            if subject.is_empty() {
                tool.clone()
            } else {
                format!("{tool} “{}”", short(subject, LONGEST_NAME))
            }
        };
        let attempt = match &call.action {
            Action::Run { command } => read.map_or_else(
                || Attempt::Other(format!("`{}`", command::tidy(command))),
                Attempt::Run,
            ),
            Action::Edit { path } => Attempt::Change(Topic::Edited, self.relative(path)),
            Action::Write { path } => Attempt::Change(Topic::Written, self.relative(path)),
            Action::Skill { name } => Attempt::Skill(short(name, LONGEST_NAME)),
            Action::External { subject, .. } if effects::tool_has_effect(&call.tool) => {
                Attempt::Effect(about(subject))
            }
            Action::External { subject, .. } | Action::Delegate { task: subject } => {
                Attempt::Other(about(subject))
            }
            _ => Attempt::Other(tool),
        };
        let open = (call.id.clone(), self.line, attempt);
        push_bounded(&mut self.calls, open, CALLS_KEPT);
    }

    pub fn end_call(&mut self, outcome: &Outcome) {
        let position = self.calls.iter().position(|(id, ..)| *id == outcome.id);
        self.last_call = position
            .and_then(|position| self.calls.remove(position))
            .map(|(_, line, attempt)| (line, attempt));
        let Some((_, attempt)) = self.last_call.clone() else {
            return;
        };
        match (attempt, outcome.ending) {
            (_, Ending::Refused) => {}
            (Attempt::Run(command), _) => self.ran(&command, outcome),
            (Attempt::Change(topic, path), Ending::Succeeded) => {
                let written = self
                    .remove(Topic::Written, &path)
                    .map_or(topic, |fact| fact.topic);
                self.remove(Topic::Edited, &path);
                self.put(written, &path, path.clone(), Some(Stage::Changed));
                // Plans and notes are Markdown, and no test depends on them.
                let is_outdated =
                    |fact: &&mut Fact| fact.topic == Topic::Test && !path.ends_with(".md");
                if let Some(test) = self
                    .list
                    .iter_mut()
                    .find(is_outdated)
                    .filter(|test| !test.text.ends_with(OUTDATED))
                {
                    test.text += OUTDATED;
                }
            }
            (Attempt::Skill(name), Ending::Succeeded) => self.use_skill(&name),
            (Attempt::Effect(call), Ending::Succeeded) => {
                self.did(&format!("{call} succeeded"), outcome)
            }
            _ => {}
        }
    }

    fn ran(&mut self, command: &Command, outcome: &Outcome) {
        let result = command.ended(outcome);
        let receipts: Vec<_> = if command.commits {
            let lines = outcome.text.lines();
            lines
                .filter_map(|line| Some((shell::commit_id(line)?, line)))
                .collect()
        } else {
            Vec::new()
        };
        for (id, line) in &receipts {
            let text = format!("Committed {}", command::excerpt(line));
            self.put(Topic::Effect, &id[..COMMIT_DIGITS], text, None);
        }
        let text = format!("`{}` {}", command.shown, result.text);
        let stage = result.failed.then_some(Stage::Failing);
        let went_well = !result.failed && !result.doubtful;
        let done = if went_well {
            command.effect.as_ref()
        } else {
            None
        };
        if let Some(steps) = done {
            self.did(&format!("`{steps}` {}", command.rest_ended()), outcome);
        }
        let committed = command.commits && !result.failed && shell::committed(outcome);
        if committed && receipts.is_empty() {
            self.did(
                &format!("`{}` {}", command.shown, command.rest_ended()),
                outcome,
            );
        }
        if command.tests {
            self.note_test(command, text, stage);
        } else if done.is_some() || committed || result.unknown {
            self.remove(Topic::Command, &command.shown);
        } else {
            self.put(Topic::Command, &command.shown, text, stage);
        }
        while self.of(Topic::Command).count() > Topic::Command.room() {
            self.list
                .extract_if(.., |fact| fact.topic == Topic::Command)
                .next();
        }
    }

    /// The run before stays among the commands, since it may have been of other tests.
    fn note_test(&mut self, command: &Command, text: String, stage: Option<Stage>) {
        let is_other_run =
            |fact: &&mut Fact| fact.topic == Topic::Test && fact.key != command.shown;
        if let Some(before) = self.list.iter_mut().find(is_other_run) {
            before.topic = Topic::Command;
        }
        self.remove(Topic::Command, &command.shown);
        self.put(Topic::Test, &command.shown, text, stage);
    }

    fn did(&mut self, words: &str, outcome: &Outcome) {
        match command::address(&outcome.text) {
            Some(url) => self.put(Topic::Effect, &url, format!("{words}: {url}"), None),
            None => self.put(Topic::Effect, words, words.into(), None),
        }
    }

    /// The call that has just "succeeded" has only begun, so what was noted of its outcome is taken
    /// back.
    pub fn background(&mut self, task: &str) {
        let task = short(task, LONGEST_TASK_ID);
        let line = self.line;
        self.list.retain(|fact| {
            fact.line != line || !matches!(fact.topic, Topic::Command | Topic::Test | Topic::Effect)
        });
        self.put(
            Topic::Running,
            &task,
            format!("{}, id {task}", self.last_call()),
            Some(Stage::Active),
        );
    }

    pub fn finish(&mut self, task: &str, status: &str) {
        if let Some(fact) = self
            .remove(Topic::Running, task)
            .filter(|fact| fact.text.starts_with('`'))
        {
            let stage = (status == "failed").then_some(Stage::Failing);
            self.put(
                Topic::Command,
                task,
                format!(
                    "{}, ended in the background as {}",
                    fact.text,
                    short(status, LONGEST_STATUS)
                ),
                stage,
            );
        }
    }

    pub fn change_tasks(&mut self, change: &TaskChange) {
        match change {
            TaskChange::Replace(tasks) => {
                let before: Vec<Fact> = self
                    .list
                    .extract_if(.., |fact| fact.topic == Topic::Task)
                    .collect();
                for task in tasks {
                    let text = short(&task.text, LONGEST_TASK);
                    let same = before.iter().find(|fact| fact.text == text);
                    self.set_task(task, same.map_or(self.line, |fact| fact.line));
                }
            }
            // Its id comes with the outcome, but its words were in the call.
            TaskChange::Add(task) => self.set_task(
                task,
                self.last_call.as_ref().map_or(self.line, |(line, _)| *line),
            ),
            TaskChange::Update { id, text, status } => {
                let Some(old) = self.remove(Topic::Task, id) else {
                    return;
                };
                let was = if old.stage.is_some() {
                    TaskStatus::Active
                } else {
                    TaskStatus::Open
                };
                let task = Task {
                    id: id.clone(),
                    text: text.clone().unwrap_or(old.text),
                    status: status.unwrap_or(was),
                };
                self.set_task(&task, old.line);
            }
        }
    }

    fn set_task(&mut self, task: &Task, line: Line) {
        let text = short(&task.text, LONGEST_TASK);
        // The fact takes its line from the fold, so that is set back for a moment.
        let now = std::mem::replace(&mut self.line, line);
        match task.status {
            TaskStatus::Deleted => {}
            TaskStatus::Done => self.put(Topic::DoneTask, &text.clone(), text, None),
            status => self.put(
                Topic::Task,
                &task.id,
                text,
                (status == TaskStatus::Active).then_some(Stage::Active),
            ),
        }
        self.line = now;
        self.list.sort_by_key(|fact| fact.line);
    }

    fn relative(&self, path: &str) -> String {
        short(output::relative(path, &self.cwd), LONGEST_PATH)
    }
}
