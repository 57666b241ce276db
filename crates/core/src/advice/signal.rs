//! The reasons to compact: how strong each is, how it is put, and its switch.

use serde::{Deserialize, Serialize};

use crate::event::Line;

/// A reason to think that now is a good moment to compact. The strongest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    /// A plan is approved, and nothing is edited yet.
    Plan,
    /// The last open task is done.
    TasksDone,
    /// The work is committed.
    Commit,
    /// The user's message opens another task.
    NewTask,
    /// An approach was given up or reverted.
    Abandoned,
    /// Tests passed after edits, or after a failure.
    TestsPassed,
    /// The agent has read a lot in this turn, and edited nothing.
    Exploration,
    /// The edits have moved to other folders.
    NewArea,
    /// The agent asked what the user had already answered.
    RepeatedQuestion,
    /// The agent ran a failed command again, and got the same error.
    RepeatedFailure,
    /// The agent gave the same explanation twice.
    RepeatedExplanation,
    /// The agent read unchanged files again.
    Rereading,
}

/// A signal, and the transcript line that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sign {
    /// What was noticed.
    pub signal: Signal,
    /// Where it was noticed.
    pub line: Line,
}

impl Signal {
    /// The fullness, in per cent of the trigger, from which this signal alone is worth a message.
    pub(super) fn worth_from(self) -> u64 {
        match self {
            Self::Plan => 40,
            Self::TasksDone | Self::Commit | Self::NewTask | Self::Abandoned => 50,
            _ => 60,
        }
    }

    fn is_staleness(self) -> bool {
        self >= Self::RepeatedQuestion
    }

    fn words(self) -> &'static str {
        match self {
            Self::Plan => "The plan is approved and nothing is edited yet",
            Self::TasksDone => "All tasks are done",
            Self::Commit => "The work is committed",
            Self::NewTask => "You have moved on to another task",
            Self::Abandoned => "An approach was dropped",
            Self::TestsPassed => "Tests just passed",
            Self::Exploration => "The exploring is done and nothing is edited yet",
            Self::NewArea => "Work has moved to another part of the code",
            Self::RepeatedQuestion => "The agent asked what you had already answered",
            Self::RepeatedFailure => "The agent repeated a command that had failed",
            Self::RepeatedExplanation => "The agent repeated an explanation",
            Self::Rereading => "The agent is re-reading unchanged files",
        }
    }
}

/// Names the strongest phase and the strongest staleness among `signs`, which come strongest first.
pub fn sentence(signs: &[Sign]) -> String {
    let strongest = |stale| {
        signs
            .iter()
            .map(|sign| sign.signal)
            .find(|signal| signal.is_staleness() == stale)
    };
    let phase = strongest(false).map(|signal| format!("{}: a good moment.", signal.words()));
    let stale = strongest(true)
        .map(|signal| format!("{}: its context may be going stale.", signal.words()));
    phase.into_iter().chain(stale).collect::<Vec<_>>().join(" ")
}

/// A switch for each signal. One that was right in under 80% of its labelled calls is off (see
/// docs/measurements.md).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(default, deny_unknown_fields)]
pub struct Signals {
    /// The switch of [`Signal::Plan`].
    pub plan: bool,
    /// The switch of [`Signal::TasksDone`].
    pub tasks_done: bool,
    /// The switch of [`Signal::Commit`].
    pub commit: bool,
    /// The switch of [`Signal::NewTask`].
    pub new_task: bool,
    /// The switch of [`Signal::Abandoned`].
    pub abandoned: bool,
    /// The switch of [`Signal::TestsPassed`].
    pub tests_passed: bool,
    /// The switch of [`Signal::Exploration`].
    pub exploration: bool,
    /// The switch of [`Signal::NewArea`].
    pub new_area: bool,
    /// The switch of [`Signal::RepeatedQuestion`].
    pub repeated_question: bool,
    /// The switch of [`Signal::RepeatedFailure`].
    pub repeated_failure: bool,
    /// The switch of [`Signal::RepeatedExplanation`].
    pub repeated_explanation: bool,
    /// The switch of [`Signal::Rereading`].
    pub rereading: bool,
}

impl Default for Signals {
    fn default() -> Self {
        let mut signals = Self::ALL;
        signals.new_area = false;
        signals
    }
}

impl Signals {
    /// Every signal switched on.
    pub const ALL: Self = Self {
        plan: true,
        tasks_done: true,
        commit: true,
        new_task: true,
        abandoned: true,
        tests_passed: true,
        exploration: true,
        new_area: true,
        repeated_question: true,
        repeated_failure: true,
        repeated_explanation: true,
        rereading: true,
    };

    /// Whether this signal is switched on.
    pub fn allows(&self, signal: Signal) -> bool {
        match signal {
            Signal::Plan => self.plan,
            Signal::TasksDone => self.tasks_done,
            Signal::Commit => self.commit,
            Signal::NewTask => self.new_task,
            Signal::Abandoned => self.abandoned,
            Signal::TestsPassed => self.tests_passed,
            Signal::Exploration => self.exploration,
            Signal::NewArea => self.new_area,
            Signal::RepeatedQuestion => self.repeated_question,
            Signal::RepeatedFailure => self.repeated_failure,
            Signal::RepeatedExplanation => self.repeated_explanation,
            Signal::Rereading => self.rereading,
        }
    }
}

/// The latest sign of each signal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signs(Vec<Sign>);

impl Signs {
    pub fn raise(&mut self, signal: Signal, line: Line) {
        self.lower(&[signal]);
        self.0.push(Sign { signal, line });
    }

    pub fn lower(&mut self, signals: &[Signal]) {
        self.0.retain(|sign| !signals.contains(&sign.signal));
    }

    pub fn iter(&self) -> impl Iterator<Item = Sign> {
        self.0.iter().copied()
    }
}
