//! What the agent's tool calls show: files, tasks, failed commands and what worked instead, and test results.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::item::{Kind, Speaker, Spot, Stage, Tracked};
use super::ledger::Ledger;
use super::{mask, names, words};
use crate::event::{Action, Call, Ending, Line, Outcome, Task, TaskChange, TaskStatus};
use crate::text::{file_name, one_line};

/// Programs that only look around. Their failure is an answer, and their success repairs nothing.
const LOOKERS: &str = "ls|cat|grep|rg|find|head|tail|wc|which|echo|pwd|sed|awk|diff|test|[|sleep|stat|file|tree|ps|\
                       lsof|for|if|git status|git diff|git log|git show|git branch|git add|git cat-file|\
                       git ls-files|git rev-parse";

/// After this many commits with no change to the task list, its open tasks may well be done.
const NEGLECTED: u32 = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Work {
    /// Calls whose outcome has not come.
    running: VecDeque<(String, Action, Line)>,
    /// Where the latest call that ended was made.
    called_on: Line,
    /// Commits since the task list last changed.
    commits_unlisted: u32,
    /// The latest call that ended, as it would follow "may I".
    last_call: Option<String>,
    /// A failed command and its error, for as long as no file has changed since.
    failure: Option<(String, String)>,
    pub last_change: Line,
    /// Finished tasks, commits and pull requests, oldest first.
    pub done: VecDeque<String>,
}

impl Work {
    pub fn last_call(&self) -> Option<&str> {
        self.last_call.as_deref()
    }

    fn finish(&mut self, what: String) {
        if !self.done.contains(&what) {
            self.done.push_back(what);
            if self.done.len() > 30 {
                self.done.pop_front();
            }
        }
    }
}

impl Ledger {
    pub(super) fn start_call(&mut self, call: &Call) {
        let action = match &call.action {
            Action::Run { command } => Action::Run { command: tidy(command) },
            Action::Read { .. } | Action::Edit { .. } | Action::Write { .. } => call.action.clone(),
            _ => Action::Other,
        };
        self.work.running.push_back((call.id.clone(), action, self.spot.line));
        if self.work.running.len() > 32 {
            self.work.running.pop_front();
        }
    }

    pub(super) fn end_call(&mut self, outcome: &Outcome) {
        let position = self.work.running.iter().position(|(id, ..)| *id == outcome.id);
        let Some((_, action, line)) = position.and_then(|position| self.work.running.remove(position)) else { return };
        self.work.called_on = line;
        match (action, outcome.ending) {
            (action, Ending::Refused) => {
                self.work.last_call = match action {
                    Action::Run { command } => Some(format!("run `{}`", one_line(&command, 100))),
                    Action::Edit { path } | Action::Write { path } => Some(format!("change {}", self.relative(&path))),
                    _ => None,
                };
            }
            (Action::Run { command }, _) => self.ran(&command, outcome),
            (Action::Read { path, .. }, Ending::Succeeded) => self.touch(&path, None),
            (Action::Edit { path }, Ending::Succeeded) => self.changed(&path, false),
            (Action::Write { path }, Ending::Succeeded) => self.changed(&path, true),
            _ => {}
        }
    }

    pub(super) fn relative(&self, path: &str) -> String {
        let inside = path.strip_prefix(&self.cwd).and_then(|rest| rest.strip_prefix(['/', '\\']));
        one_line(inside.filter(|_| !self.cwd.is_empty()).unwrap_or(path), 300)
    }

    fn touch(&mut self, path: &str, stage: Option<Stage>) {
        let path = self.relative(path);
        let weight = if stage.is_some() { 44 } else { 20 };
        self.shelf
            .put(Tracked::new(Kind::File, Speaker::Agent, path.clone(), self.spot, weight).keyed(path).staged(stage));
    }

    fn changed(&mut self, path: &str, whole: bool) {
        self.touch(path, Some(Stage::Changed));
        let path = self.relative(path);
        let prose = [".md", ".mdx", ".rst", ".txt", ".adoc"].iter().any(|end| path.ends_with(end));
        if names::is_notes_file(&path) || (whole && path.ends_with(".md")) {
            self.name("notes file", &path, Speaker::Agent, 70);
        }
        if whole && (path.ends_with(".sh") || path.starts_with("scripts/")) {
            self.name("script", &path, Speaker::Agent, 56);
        }
        if prose || file_name(&path).starts_with("CHANGELOG") {
            let written = words::stems(&words::split(&path));
            let general = words::stems(&words::split("docs documentation"));
            let documents = !path.to_ascii_lowercase().contains("changelog");
            self.shelf.discard(|old| {
                let names = |stems: &[words::Stem]| old.stems().iter().any(|stem| stems.contains(stem) && *stem != MD);
                old.item.stage == Some(Stage::Owed) && (names(&written) || (documents && names(&general)))
            });
        } else {
            (self.work.failure, self.work.last_change) = (None, self.spot.line);
        }
    }

    fn ran(&mut self, command: &str, outcome: &Outcome) {
        self.find_names(command, Speaker::Agent);
        if LOOKERS.split('|').any(|looker| command.strip_prefix(looker).is_some_and(ends_word)) {
            return;
        }
        let (job, tests) = (job(command), runs_tests(command));
        let shown = one_line(command, 140);
        let failed = outcome.ending == Ending::Failed || (tests && outcome.text.lines().any(reports_failure));
        if tests {
            let result = if failed { "failed" } else { "passed" };
            let tally = outcome.text.lines().rev().take(12).find(|line| is_tally(line));
            let tally = tally.map(|line| format!(" ({})", excerpt(line.trim_matches(['=', ' '])))).unwrap_or_default();
            let text = format!("`{shown}` {result}{tally}");
            self.shelf.discard(|old| old.is(Kind::TestResult));
            let new = Tracked::new(Kind::TestResult, Speaker::Agent, text, self.spot, if failed { 70 } else { 40 });
            self.shelf.put(new.keyed(command).staged(failed.then_some(Stage::Failing)));
        }
        let same_job =
            |old: &Tracked| old.key.as_deref().is_some_and(|key| self::job(key) == job || tests && runs_tests(key));
        self.shelf.discard(|old| old.is(Kind::Blocker) && same_job(old));
        if failed {
            let error = error_line(&outcome.text);
            let text = format!("`{shown}` failed: {error}");
            self.shelf.put(Tracked::new(Kind::Blocker, Speaker::Agent, text, self.spot, 52).keyed(command));
            self.work.failure = Some((command.into(), error));
            return;
        }
        self.shelf.discard(|old| old.is(Kind::DeadEnd) && old.key.as_deref() == Some(command));
        if let Some((before, error)) = self.work.failure.take().filter(|(before, _)| before != command) {
            self.shelf.discard(|old| old.is(Kind::Blocker) && old.key.as_ref() == Some(&before));
            let text = format!("`{}` failed ({error}); `{shown}` worked", one_line(&before, 140));
            self.shelf.put(Tracked::new(Kind::DeadEnd, Speaker::Agent, text, self.spot, 62).keyed(before));
        }
        if command.contains("git commit") {
            self.work.commits_unlisted += 1;
            if self.work.commits_unlisted == NEGLECTED {
                let tasks = self.shelf.iter_mut().filter(|old| old.is(Kind::Todo) && !old.by_user());
                tasks.for_each(|task| (task.firm, task.weight) = (false, task.weight.min(60)));
            }
            let made = outcome.text.lines().find(|line| line.starts_with('[') && is_commit_line(line));
            made.into_iter().for_each(|line| self.work.finish(format!("Committed {}", excerpt(line))));
        }
        if command.contains("pr create") || command.contains("mr create") {
            for url in outcome.text.split_whitespace().filter(|word| word.starts_with("https://")).take(3) {
                self.name_link(&mask(url), Speaker::Agent);
                self.work.finish(format!("Opened {}", excerpt(url)));
            }
        }
    }

    pub(super) fn change_tasks(&mut self, change: &TaskChange) {
        self.work.commits_unlisted = 0;
        match change {
            TaskChange::Replace(tasks) => {
                let open: Vec<String> = tasks.iter().filter(|task| is_open(task.status)).map(task_text).collect();
                self.shelf.discard(|old| old.is(Kind::Todo) && old.key.is_some() && !open.contains(&old.item.text));
                tasks.iter().for_each(|task| self.set_task(task, self.spot));
            }
            // Its id comes with the outcome, but its words were in the call.
            TaskChange::Add(task) => {
                let line = if self.work.called_on > 0 { self.work.called_on } else { self.spot.line };
                self.set_task(task, Spot { line, ..self.spot });
            }
            TaskChange::Update { id, text, status } => {
                let is_it = |old: &Tracked| old.is(Kind::Todo) && old.key.as_ref() == Some(id);
                let Some(old) = self.shelf.iter().rev().find(|old| is_it(old)) else { return };
                let was = if old.item.stage == Some(Stage::Active) { TaskStatus::Active } else { TaskStatus::Open };
                let text = text.clone().unwrap_or_else(|| old.item.text.clone());
                let task = Task { id: id.clone(), text, status: status.unwrap_or(was) };
                self.shelf.discard(|old| is_it(old) && !(is_open(task.status) && old.item.text == task.text));
                self.set_task(&task, self.spot);
            }
        }
    }

    fn set_task(&mut self, task: &Task, spot: Spot) {
        if task.status == TaskStatus::Done {
            self.work.finish(task_text(task));
        } else if is_open(task.status) {
            let mut new = Tracked::new(Kind::Todo, Speaker::Agent, task_text(task), spot, 86).keyed(&task.id);
            new.firm = true;
            self.shelf.put(new.staged((task.status == TaskStatus::Active).then_some(Stage::Active)));
        }
    }
}

const MD: words::Stem = u16::from_le_bytes(*b"md") as u64;

fn is_open(status: TaskStatus) -> bool {
    matches!(status, TaskStatus::Open | TaskStatus::Active)
}

fn task_text(task: &Task) -> String {
    one_line(&mask(&task.text), 300)
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(' ')
}

/// A command without what only prepares it or trims its output, so that two runs of it compare equal.
pub(super) fn tidy(command: &str) -> String {
    let mut command = command[..command.floor_char_boundary(2_000)].trim();
    while let Some((_, rest)) =
        command.split_once("&&").filter(|(first, _)| first.starts_with("cd ") || first.starts_with("git add "))
    {
        command = rest.trim_start();
    }
    let end = [" 2>&1", " | tail", " | head"].iter().filter_map(|trim| command.find(trim)).min();
    let end = end.filter(|end| !command[*end..].contains("&&"));
    one_line(&mask(&command[..end.unwrap_or(command.len())]), 300)
}

/// The program and what it is asked to do: `cargo build`, `npm run lint`.
fn job(command: &str) -> Vec<&str> {
    let words = command.split(' ').filter(|word| !word.contains('=') && !matches!(*word, "run" | "exec" | "-m"));
    words.take(2).collect()
}

fn runs_tests(command: &str) -> bool {
    const RUNNERS: [&str; 9] = ["pytest", "jest", "vitest", "rspec", "phpunit", "ctest", "tox", "nextest", "unittest"];
    command.split(['&', ';']).any(|part| {
        let words = || part.split_whitespace().filter(|word| !word.contains('=')).take(4);
        let plain =
            words().next().is_some_and(|first| !matches!(first, "git" | "gh" | "mkdir" | "rm" | "test" | "pip"));
        plain
            && !words().any(|word| word == "install")
            && words().any(|word| word == "test" || word.starts_with("test:") || RUNNERS.contains(&file_name(word)))
    })
}

/// A pipe hides a test run's exit code, so the output has to say it.
fn reports_failure(line: &str) -> bool {
    let counted = line.split_once(" failed").and_then(|(before, _)| before.rsplit(' ').next()?.parse::<u32>().ok());
    line.trim_start_matches(['-', ' ']).starts_with("FAIL") || counted.is_some_and(|count| count > 0)
}

fn is_tally(line: &str) -> bool {
    line.contains(|c: char| c.is_ascii_digit())
        && [" passed", " failed", " failures"].iter().any(|end| line.contains(end))
}

/// `[main 1a2b3c4] Subject`.
fn is_commit_line(line: &str) -> bool {
    let hash = line.split_once("] ").and_then(|(head, _)| head.rsplit(' ').next());
    hash.is_some_and(|hash| hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn error_line(output: &str) -> String {
    const SIGNS: [&str; 8] = ["rror", "FAIL", "ERR", "fatal", "not found", "denied", "No such", "failed"];
    let lines = || output.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("Exit code"));
    let telling = lines().find(|line| SIGNS.iter().any(|sign| line.contains(sign)));
    telling.or_else(|| lines().next()).map_or_else(|| "no output".into(), excerpt)
}

fn excerpt(line: &str) -> String {
    one_line(&mask(&line[..line.floor_char_boundary(1_000)]), 100)
}
