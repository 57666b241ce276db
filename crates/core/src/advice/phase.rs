//! Where the work stands: exploring, editing, or at a point where little of the context is still
//! needed.

use serde::{Deserialize, Serialize};

use super::recent::{Mark, Recent, mark};
use super::shell::{self, Purpose, TestRun};
use super::signal::{Sign, Signal, Signs};
use super::wording;
use crate::event::{
    Action, Call, Ending, Entry, Event, Line, Outcome, Said, TaskChange, TaskStatus, Via,
};
use crate::text::file_name;

/// Reads and searches in a turn that make it an exploration. A subagent's search counts for
/// several.
const EXPLORING: u32 = 8;
const DELEGATED_LOOKS: u32 = 4;
/// A failure that nobody has run again in this many prompts is no longer being worked on.
const FAILURE_PROMPTS: u8 = 5;
/// Fewer edits than this do not show where the work is.
const EDITS_IN_AN_AREA: u32 = 3;
/// What the next edit puts an end to.
const UNTIL_AN_EDIT: &[Signal] = &[
    Signal::Plan,
    Signal::Exploration,
    Signal::TestsPassed,
    Signal::Commit,
    Signal::TasksDone,
];

/// Follows edits, test runs, commits and tasks, to tell where the work stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Phase {
    /// Calls by their ids.
    waiting: Recent<(Mark, Step), 12>,
    /// The ids of the latest calls, answered or not.
    called: Recent<Mark, 12>,
    edits: Edits,
    /// Something was edited since the last passing run.
    untested: bool,
    /// Something was edited since the last commit.
    uncommitted: bool,
    /// The names of the files and folders last edited.
    edited: Recent<Mark, 16>,
    failure: Option<Failure>,
    /// The tasks not yet done, by their ids, and whether each is under way.
    open_tasks: Recent<(Mark, bool), 32>,
    tasks_done: u32,
    /// The folders edited in this context's earlier turns, and how many edits that was.
    areas: Recent<Mark, 16>,
    earlier_edits: u32,
    turn: Turn,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Turn {
    looks: u32,
    edits: u32,
    areas: Recent<Mark, 8>,
    /// The agent has said nothing since its latest call.
    unreported: bool,
    /// The user stopped the agent, and it has made no call since.
    cut_short: bool,
    signs: Signs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Edits {
    #[default]
    Settled,
    /// No passing run, commit or finished turn has followed the last edit.
    UnderWay,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Failure {
    command: Mark,
    edited_since: bool,
    prompts_since: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Step {
    Edit { area: Mark, names: [Mark; 2] },
    Look(u32),
    Run(Mark, Purpose),
    Other,
}

impl Phase {
    pub fn apply(&mut self, entry: &Entry) {
        match &entry.event {
            Event::Said(said) => self.hear(said, entry.line),
            Event::Reply(reply) if !reply.continues => self.waiting.clear(),
            Event::Text(_) => self.turn.unreported = false,
            Event::Call(call) => {
                self.turn.unreported = true;
                self.turn.cut_short = false;
                let id = mark(&call.id);
                self.called.push(id);
                self.waiting.push((id, step(call, &self.edited)));
            }
            Event::Pause => self.turn.cut_short |= self.turn.unreported,
            Event::Outcome(outcome) => self.outcome(outcome, entry.line),
            Event::Tasks(change) => self.change_tasks(change, entry.line),
            Event::Plan { .. } => {
                self.edits = Edits::Settled;
                self.turn.signs.raise(Signal::Plan, entry.line);
            }
            Event::Compacted(_) => {
                self.turn = Turn::default();
                self.areas = Recent::default();
                self.earlier_edits = 0;
                self.waiting.clear();
            }
            Event::Rewind { .. } => *self = Self::default(),
            _ => {}
        }
    }

    pub fn has_call(&self, id: &str) -> bool {
        self.called.contains(&mark(id))
    }

    /// Whether a test failed in the latest turn, and has not passed since.
    pub fn leaves_test_failing(&self) -> bool {
        self.failure
            .is_some_and(|failure| failure.prompts_since == 0)
    }

    /// Whether no call waits, no test fails and no edits are half done.
    pub fn stable(&self, paused: bool) -> bool {
        self.waiting.is_empty() && self.failure.is_none() && !self.mid_edits(paused)
    }

    /// A pause ends a run of edits, unless the user forced it or the agent's task is still under
    /// way.
    fn mid_edits(&self, paused: bool) -> bool {
        let unfinished = self.turn.cut_short || self.open_tasks.iter().any(|(_, active)| *active);
        self.edits == Edits::UnderWay && (!paused || unfinished)
    }

    /// The signs that this turn has raised. A turn that the user had to stop has none.
    pub fn signs(&self) -> impl Iterator<Item = Sign> {
        let signs = if self.turn.cut_short {
            None
        } else {
            Some(&self.turn.signs)
        };
        signs.into_iter().flat_map(Signs::iter)
    }

    fn hear(&mut self, said: &Said, line: Line) {
        if said.via.starts_turn() {
            if !self.mid_edits(true) || self.turn.edits == 0 {
                self.edits = Edits::Settled;
            }
            let turn = std::mem::take(&mut self.turn);
            for area in turn.areas.iter() {
                self.areas.refresh(*area);
            }
            self.earlier_edits += turn.edits;
            self.waiting.clear();
            let older = |failure: Failure| Failure {
                prompts_since: failure.prompts_since + 1,
                ..failure
            };
            self.failure = self
                .failure
                .map(older)
                .filter(|failure| failure.prompts_since <= FAILURE_PROMPTS);
        }
        if matches!(said.via, Via::Answer(_)) {
            return;
        }
        if wording::starts_new_task(&said.text) {
            self.turn.signs.raise(Signal::NewTask, line);
        }
        if self.earlier_edits + self.turn.edits > 0 && wording::gives_up(&said.text) {
            self.turn.signs.raise(Signal::Abandoned, line);
        }
    }

    fn outcome(&mut self, outcome: &Outcome, line: Line) {
        let id = mark(&outcome.id);
        let Some((_, step)) = self.waiting.take(|(waiting, _)| *waiting == id) else {
            return;
        };
        match (step, outcome.ending) {
            (_, Ending::Refused) => self.turn.cut_short = true,
            (Step::Edit { area, names }, Ending::Succeeded) => {
                for name in names {
                    self.edited.refresh(name);
                }
                self.edit(area, line);
            }
            (Step::Look(weight), Ending::Succeeded) => self.look(weight, line),
            (Step::Run(command, purpose), _) => self.ran(command, purpose, outcome, line),
            _ => {}
        }
    }

    fn edit(&mut self, area: Mark, line: Line) {
        self.edits = Edits::UnderWay;
        self.untested = true;
        self.uncommitted = true;
        if let Some(failure) = &mut self.failure {
            failure.edited_since = true;
        }
        self.turn.edits += 1;
        self.turn.areas.refresh(area);
        self.turn.signs.lower(UNTIL_AN_EDIT);
        let elsewhere = !self.turn.areas.iter().any(|area| self.areas.contains(area));
        if elsewhere && self.earlier_edits.min(self.turn.edits) >= EDITS_IN_AN_AREA {
            self.turn.signs.raise(Signal::NewArea, line);
        } else {
            self.turn.signs.lower(&[Signal::NewArea]);
        }
    }

    fn look(&mut self, weight: u32, line: Line) {
        self.turn.looks += weight;
        if self.turn.looks >= EXPLORING && self.turn.edits == 0 && !self.uncommitted {
            self.turn.signs.raise(Signal::Exploration, line);
        }
    }

    fn ran(&mut self, command: Mark, purpose: Purpose, outcome: &Outcome, line: Line) {
        if purpose.reverts && self.uncommitted && outcome.ending == Ending::Succeeded {
            self.edits = Edits::Settled;
            self.failure = None;
            self.turn.signs.lower(UNTIL_AN_EDIT);
            self.turn.signs.raise(Signal::Abandoned, line);
        }
        let test_run = if purpose.tests {
            shell::test_run(outcome, purpose.hides_exit)
        } else {
            None
        };
        match test_run {
            Some(TestRun::Failed) => {
                self.failure = Some(Failure {
                    command,
                    edited_since: false,
                    prompts_since: 0,
                });
                self.turn.signs.lower(&[Signal::TestsPassed]);
            }
            Some(TestRun::Passed) => self.passed(command, line),
            None => {}
        }
        if purpose.commits && shell::committed(outcome) {
            self.edits = Edits::Settled;
            self.uncommitted = false;
            self.turn.signs.lower(&[Signal::Exploration]);
            self.turn.signs.raise(Signal::Commit, line);
        } else if purpose.looks && outcome.ending == Ending::Succeeded {
            self.look(1, line);
        }
    }

    fn passed(&mut self, command: Mark, line: Line) {
        // With nothing edited, other tests passing says nothing about those that failed.
        if self
            .failure
            .is_some_and(|failure| failure.command != command && !failure.edited_since)
        {
            return;
        }
        let turned_green = self.failure.take().is_some();
        if std::mem::take(&mut self.untested) || turned_green {
            self.edits = Edits::Settled;
            self.turn.signs.raise(Signal::TestsPassed, line);
        }
    }

    fn change_tasks(&mut self, change: &TaskChange, line: Line) {
        let had_open = !self.open_tasks.is_empty();
        match change {
            TaskChange::Replace(tasks) => {
                self.open_tasks = Recent::default();
                self.tasks_done = 0;
                tasks
                    .iter()
                    .for_each(|task| self.file_task(mark(&task.id), task.status));
            }
            TaskChange::Add(task) => self.file_task(mark(&task.id), task.status),
            TaskChange::Update {
                id,
                status: Some(status),
                ..
            } => {
                let id = mark(id);
                if self.open_tasks.take(|(open, _)| *open == id).is_some()
                    || *status != TaskStatus::Done
                {
                    self.file_task(id, *status);
                }
            }
            TaskChange::Update { .. } => {}
        }
        if !self.open_tasks.is_empty() {
            self.turn.signs.lower(&[Signal::TasksDone]);
        } else if std::mem::take(&mut self.tasks_done) > 0 && had_open {
            self.edits = Edits::Settled;
            self.turn.signs.raise(Signal::TasksDone, line);
        }
    }

    fn file_task(&mut self, id: Mark, status: TaskStatus) {
        match status {
            TaskStatus::Open | TaskStatus::Active => {
                self.open_tasks.push((id, status == TaskStatus::Active))
            }
            TaskStatus::Done => self.tasks_done += 1,
            TaskStatus::Deleted => {}
        }
    }
}

fn step<const N: usize>(call: &Call, edited: &Recent<Mark, N>) -> Step {
    match &call.action {
        Action::Edit { path } | Action::Write { path } => {
            let folder = path
                .rsplit_once(['/', '\\'])
                .map_or("", |(folder, _)| folder);
            // Writing the plan is part of planning.
            if file_name(folder) == "plans" {
                return Step::Other;
            }
            Step::Edit {
                area: mark(folder),
                names: [folder, path].map(|path| mark(file_name(path))),
            }
        }
        Action::Read { .. } | Action::Search { .. } | Action::Fetch { .. } => Step::Look(1),
        Action::Delegate { .. } => Step::Look(DELEGATED_LOOKS),
        // A test that passes once a variable is set for it is the same test.
        Action::Run { command } => Step::Run(
            mark(shell::without_variables(command)),
            shell::purpose(command, |name| edited.contains(&mark(name))),
        ),
        Action::Ask { .. } | Action::Skill { .. } | Action::External { .. } | Action::Other => {
            Step::Other
        }
    }
}
