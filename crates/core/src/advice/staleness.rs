//! Signs that the agent is losing track of what its context already holds.

use serde::{Deserialize, Serialize};

use super::recent::{Mark, Recent, mark};
use super::signal::{Sign, Signal, Signs};
use super::wording::{MinHash, closing_question};
use crate::event::{Action, Call, Ending, Entry, Event, Line, Outcome, Via};

/// One file read again is a habit; this many in a turn is a sign.
const REREADS: u32 = 2;
/// A reply of fewer words than this is no explanation.
const EXPLANATION_WORDS: usize = 40;
/// Shorter questions ("Shall I go on?") are rightly asked again.
const QUESTION_WORDS: usize = 6;
/// An agent may answer a needless read with a note this short in place of the file.
const NOTE_BYTES: u64 = 300;

/// Remembers what the agent has read, run, explained and asked, to notice when it repeats itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Staleness {
    /// Calls by their ids.
    waiting: Recent<(Mark, Attempt), 12>,
    /// Each stands for a path, a range and the text that came back.
    reads: Recent<Mark, 48>,
    rereads: u32,
    /// Each stands for a command and its error, with nothing done since that could have put it
    /// right.
    failures: Recent<Mark, 8>,
    explanations: Recent<MinHash, 12>,
    /// These outlast a compaction: the user has answered all the same.
    answered: Recent<MinHash, 12>,
    /// The question that the agent's latest prose ended with.
    asked: Option<MinHash>,
    signs: Signs,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Attempt {
    Read(Mark),
    Run(Mark),
}

impl Staleness {
    pub fn apply(&mut self, entry: &Entry) {
        match &entry.event {
            Event::Call(call) => self.call(call, entry.line),
            Event::Outcome(outcome) => self.outcome(outcome, entry.line),
            Event::Text(text) => {
                self.explain(text, entry.line);
                self.asked =
                    closing_question(text).and_then(|question| self.ask(question, entry.line));
            }
            Event::Said(said) => {
                self.failures.clear();
                let question = match &said.via {
                    Via::Answer(question) => MinHash::of(question, QUESTION_WORDS),
                    // A question in return is no answer.
                    _ if said.text.contains('?') => {
                        self.asked = None;
                        None
                    }
                    _ => self.asked.take(),
                };
                if let Some(question) = question {
                    self.answered.refresh(question);
                }
            }
            Event::Compacted(_) => {
                *self = Self {
                    answered: std::mem::take(&mut self.answered),
                    ..Self::default()
                }
            }
            Event::Rewind { .. } => *self = Self::default(),
            _ => {}
        }
    }

    pub fn signs(&self) -> impl Iterator<Item = Sign> {
        self.signs.iter()
    }

    pub fn forget_signs(&mut self) {
        self.signs = Signs::default();
        self.rereads = 0;
    }

    fn call(&mut self, call: &Call, line: Line) {
        match &call.action {
            Action::Read { path, part } => {
                let range = mark(&format!("{path}\n{}", part.as_deref().unwrap_or_default()));
                self.waiting.push((mark(&call.id), Attempt::Read(range)));
            }
            Action::Run { command } => self
                .waiting
                .push((mark(&call.id), Attempt::Run(mark(command.trim())))),
            // After a change, the same command may work and the same words may describe something
            // new.
            Action::Edit { .. } | Action::Write { .. } | Action::Delegate { .. } => {
                self.failures.clear();
                self.explanations.clear();
            }
            Action::Ask { questions } => {
                for question in questions {
                    self.ask(question, line);
                }
            }
            Action::Search { .. }
            | Action::Fetch { .. }
            | Action::Skill { .. }
            | Action::External { .. }
            | Action::Other => {}
        }
    }

    /// Raises a sign if the user has answered this question before. Gives its hash, unless it is
    /// too short for one.
    fn ask(&mut self, question: &str, line: Line) -> Option<MinHash> {
        let question = MinHash::of(question, QUESTION_WORDS)?;
        if self
            .answered
            .iter()
            .any(|earlier| earlier.resembles(question))
        {
            self.signs.raise(Signal::RepeatedQuestion, line);
        }
        Some(question)
    }

    fn outcome(&mut self, outcome: &Outcome, line: Line) {
        let id = mark(&outcome.id);
        let Some((_, attempt)) = self.waiting.take(|(waiting, _)| *waiting == id) else {
            return;
        };
        let with_output =
            |attempt: Mark| attempt.rotate_left(1) ^ mark(&outcome.text) ^ outcome.bytes as Mark;
        match (attempt, outcome.ending) {
            // A picture comes back as no text, which says nothing about whether it has changed.
            (Attempt::Read(range), Ending::Succeeded) if !outcome.text.is_empty() => {
                let noted = outcome.bytes < NOTE_BYTES && outcome.text.contains("unchanged since");
                if noted || self.reads.refresh(with_output(range)) {
                    self.rereads += 1;
                    if self.rereads >= REREADS {
                        self.signs.raise(Signal::Rereading, line);
                    }
                }
            }
            (Attempt::Run(command), Ending::Failed) => {
                let repeated = self.failures.refresh(with_output(command));
                if repeated {
                    self.signs.raise(Signal::RepeatedFailure, line);
                }
            }
            (Attempt::Run(_), Ending::Succeeded) => self.failures.clear(),
            _ => {}
        }
    }

    fn explain(&mut self, text: &str, line: Line) {
        let Some(hash) = MinHash::of(text, EXPLANATION_WORDS) else {
            return;
        };
        if self
            .explanations
            .take(|earlier| earlier.resembles(hash))
            .is_some()
        {
            self.signs.raise(Signal::RepeatedExplanation, line);
        }
        self.explanations.push(hash);
    }
}
