//! The agent's side of the record: its words, the reports that it got, its calls and the files that
//! it touched.

use std::collections::VecDeque;
use std::sync::Arc;

use freeboard_core::event::{Line, Outcome, Relayed, Sender};
use freeboard_core::queue::push_bounded;
use serde::{Deserialize, Serialize};

use super::calls::{Called, Form, OpenCall, Role};
use super::text::{both_ends, held, short};

/// The most that is held of one reply or report, in bytes.
pub const LONGEST_WORDS: usize = 12_000;
/// Past `FULL` bytes the list is trimmed to `TRIMMED`, which is half as much again as the largest
/// record.
const FULL: usize = 240_000;
const TRIMMED: usize = 180_000;
/// Trimming leaves this many of the latest bytes alone.
const LATEST: usize = 60_000;
/// What trimming leaves of an old reply before it drops any, in bytes.
const OLD_WORDS: usize = 700;
/// About what a step takes besides its texts, in bytes.
const OVERHEAD: usize = 30;
/// A turn can run a few dozen calls at once.
const OPEN_KEPT: usize = 32;
/// How many failed programs wait for the call that mends them.
const FAILURES_KEPT: usize = 4;
/// One sentence of at most this many characters, said in the middle of a turn, only announces the
/// next call.
const NARRATION: usize = 60;
/// The most that is held of a sender's name or a task's status, in characters.
const LONGEST_NAME: usize = 100;

/// One entry of the agent's side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub line: Line,
    pub deed: Deed,
}

/// What happened in a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Deed {
    Words { text: String, ends_turn: bool },
    Relayed { from: Sender, text: String },
    Call(Called),
    File { path: String, changed: bool },
}

/// How long a step keeps its place when room is short, from the first to go to the last. Only its
/// shape decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worth {
    /// A line that announces the next call.
    Narration,
    /// A search, a file that was read, or a command that only looked.
    Look,
    /// A line of a few sentences that ends by announcing the next call.
    Remark,
    /// Any other call that went well.
    Routine,
    /// What the agent said in the middle of a turn, and the files that it changed.
    Finding,
    /// The words that ended a turn, and another agent's report.
    Report,
    /// A failure, the call that mended it, and what was done outside the working copy.
    Lesson,
    /// A host app's standing orders.
    Orders,
}

/// The steps, oldest first. Each compaction keeps a copy of the list, so the steps are shared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub steps: Vec<Arc<Step>>,
    /// How many were let go for room.
    pub dropped: usize,
    /// The calls of the present turn that have no outcome yet.
    pub open: VecDeque<OpenCall>,
    bytes: usize,
    /// The latest call that ended, which may yet turn out to go on in the background.
    last_call: Option<(Line, Called)>,
    /// Calls that run in the background, by the ids of their tasks.
    background: VecDeque<(String, Called)>,
    /// The programs that have failed in this turn and not succeeded since.
    failing: VecDeque<String>,
    /// The latest command that did more than look has failed.
    just_failed: bool,
}

impl Step {
    pub fn worth(&self) -> Worth {
        match &self.deed {
            Deed::Words {
                ends_turn: true, ..
            } => Worth::Report,
            Deed::Words { text, .. } if is_narration(text) => Worth::Narration,
            Deed::Words { text, .. } if leads_up_to_call(text) => Worth::Remark,
            Deed::Words { .. } | Deed::File { changed: true, .. } => Worth::Finding,
            Deed::Relayed {
                from: Sender::Host, ..
            } => Worth::Orders,
            Deed::Relayed {
                from: Sender::Shell,
                ..
            } => Worth::Routine,
            Deed::Relayed { .. } => Worth::Report,
            Deed::File { .. } => Worth::Look,
            Deed::Call(call) => match call.role {
                // A look that finds nothing fails too, and prints no error.
                Role::Look if !call.failed || call.output.is_empty() => Worth::Look,
                Role::Effect | Role::Mend => Worth::Lesson,
                _ if call.failed => Worth::Lesson,
                _ => Worth::Routine,
            },
        }
    }

    fn bytes(&self) -> usize {
        let texts = match &self.deed {
            Deed::Words { text, .. } | Deed::Relayed { text, .. } => text.len(),
            Deed::Call(call) => call.text.len() + call.output.len(),
            Deed::File { path, .. } => path.len(),
        };
        texts + OVERHEAD
    }
}

/// One sentence that is short, or that leads up to the call with a colon.
fn is_narration(text: &str) -> bool {
    let is_one_sentence = !text.contains('\n') && !text.contains(". ");
    is_one_sentence && (text.ends_with([':', '：']) || text.len() <= NARRATION)
}

fn leads_up_to_call(text: &str) -> bool {
    !text.contains('\n') && text.len() <= 2 * NARRATION && text.ends_with([':', '：'])
}

impl Work {
    /// Adds the agent's prose.
    pub fn say(&mut self, line: Line, text: &str) {
        let text = held(text, LONGEST_WORDS);
        self.push(
            line,
            Deed::Words {
                text,
                ends_turn: false,
            },
        );
    }

    /// Adds another speaker's text. A host app repeats its orders with every prompt, and they are
    /// held once.
    pub fn relay(&mut self, line: Line, Relayed { from, text }: &Relayed) {
        let from = match from {
            // A command that has ended has an empty id, which must not name an unnamed agent.
            Sender::Agent(name) if !name.is_empty() => {
                let task = self.background.iter().find(|(task, _)| task == name);
                Sender::Agent(short(
                    task.map_or(name, |(_, call)| &call.text),
                    LONGEST_NAME,
                ))
            }
            other => other.clone(),
        };
        let text = held(text, LONGEST_WORDS);
        let deed = Deed::Relayed { from, text };
        if self.steps.iter().all(|step| step.deed != deed) {
            self.push(line, deed);
        }
    }

    pub fn start_call(&mut self, call: OpenCall) {
        push_bounded(&mut self.open, call, OPEN_KEPT);
    }

    pub fn end_call(&mut self, outcome: &Outcome, folder: &str) {
        self.last_call = None;
        let place = self.open.iter().position(|call| call.id == outcome.id);
        let Some(call) = place.and_then(|place| self.open.remove(place)) else {
            return;
        };
        let line = call.line;
        self.last_call = call.called().map(|called| (line, called));
        if let Some(mut deed) = call.end(outcome, folder) {
            if let Deed::Call(called) = &mut deed {
                self.follow_failures(called);
            }
            self.push(line, deed);
        }
    }

    /// A call mends a failure if it is the next to succeed, or the next run of the same program to
    /// do so.
    fn follow_failures(&mut self, call: &mut Called) {
        if call.role == Role::Look || !matches!(call.form, Form::Command | Form::Tool) {
            return;
        }
        let program = call
            .text
            .split_whitespace()
            .find(|word| !word.contains('='));
        let program = program.unwrap_or_default().to_owned();
        let was_failing = self.failing.contains(&program);
        self.failing.retain(|failing| *failing != program);
        if call.failed {
            push_bounded(&mut self.failing, program, FAILURES_KEPT);
        } else if (was_failing || self.just_failed) && call.role == Role::Work {
            call.role = Role::Mend;
        }
        self.just_failed = call.failed;
    }

    /// The call that has just "succeeded" has only begun, so what was noted of its outcome is taken
    /// back.
    pub fn background(&mut self, task: &str) {
        let Some((line, call)) = self.last_call.take() else {
            return;
        };
        self.take_back(line);
        let status = "started in the background".into();
        self.push(
            line,
            Deed::Call(Called {
                status,
                ..call.clone()
            }),
        );
        push_bounded(&mut self.background, (task.into(), call), OPEN_KEPT);
    }

    /// Notes how a command that ran in the background ended. A subagent's report says that by
    /// itself.
    pub fn finish(&mut self, line: Line, task: &str, status: &str) {
        let Some((id, call)) = self.background.iter_mut().find(|(id, _)| id == task) else {
            return;
        };
        if call.form == Form::Delegation {
            // Its report may still come, and is then named by this entry.
            call.status = short(status, LONGEST_NAME);
            return;
        }
        id.clear();
        let ended = Called {
            status: format!("ended in the background as {}", short(status, LONGEST_NAME)),
            failed: status == "failed",
            ..call.clone()
        };
        self.push(line, Deed::Call(ended));
    }

    /// Whether a subagent has been started and has not reported back.
    pub fn is_delegating(&self) -> bool {
        let runs =
            |(_, call): &(String, Called)| call.form == Form::Delegation && call.status.is_empty();
        self.open.iter().any(OpenCall::delegates) || self.background.iter().any(runs)
    }

    /// The user's side of the record names the call that they have just turned down, so it is not a
    /// step too.
    pub fn forget_refused(&mut self) {
        if let Some((line, _)) = self.last_call.take() {
            self.take_back(line);
        }
    }

    fn take_back(&mut self, line: Line) {
        if let Some(step) = self.steps.pop_if(|step| step.line == line) {
            self.bytes -= step.bytes();
        }
    }

    /// Marks the agent's last words as the end of its turn.
    pub fn end_turn(&mut self) {
        if let Some(step) = self.steps.last_mut()
            && let Deed::Words { ends_turn, .. } = &mut Arc::make_mut(step).deed
        {
            *ends_turn = true;
        }
    }

    /// Forgets the calls that the last turn left open or failing.
    pub fn start_turn(&mut self) {
        self.open.clear();
        self.failing.clear();
        self.just_failed = false;
    }

    /// The agent's latest words after this line.
    pub fn last_words_after(&self, line: Line) -> Option<&str> {
        let mut later = self.steps.iter().rev().take_while(|step| step.line > line);
        later.find_map(|step| match &step.deed {
            Deed::Words { text, .. } => Some(text.as_str()),
            _ => None,
        })
    }

    fn push(&mut self, line: Line, deed: Deed) {
        let step = Step { line, deed };
        self.bytes += step.bytes();
        self.steps.push(Arc::new(step));
        if self.bytes > FULL {
            self.trim();
        }
    }

    /// Brings the list down to `TRIMMED` bytes. Old steps go in the order in which a record would
    /// leave them out, and each stage does nothing once the list is small enough.
    fn trim(&mut self) {
        self.drop_old(Worth::Look);
        self.drop_old(Worth::Routine);
        self.shorten_old();
        for worth in [Worth::Finding, Worth::Report, Worth::Lesson, Worth::Orders] {
            self.drop_old(worth);
        }
    }

    /// How many steps come before the latest ones.
    fn count_old(&self) -> usize {
        let mut latest = 0;
        let is_latest = |step: &&Arc<Step>| {
            latest += step.bytes();
            latest <= LATEST
        };
        self.steps.len() - self.steps.iter().rev().take_while(is_latest).count()
    }

    fn drop_old(&mut self, up_to: Worth) {
        let latest = self.steps.split_off(self.count_old());
        self.steps.retain(|step| {
            let stays = self.bytes <= TRIMMED || step.worth() > up_to;
            if !stays {
                self.bytes -= step.bytes();
                self.dropped += 1;
            }
            stays
        });
        self.steps.extend(latest);
    }

    fn shorten_old(&mut self) {
        let old = self.count_old();
        for step in &mut self.steps[..old] {
            let before = step.bytes();
            if self.bytes <= TRIMMED
                || before <= OLD_WORDS + OVERHEAD
                || step.worth() > Worth::Report
            {
                continue;
            }
            if let Deed::Words { text, .. } | Deed::Relayed { text, .. } =
                &mut Arc::make_mut(step).deed
            {
                *text = both_ends(text, OLD_WORDS);
            }
            self.bytes = self.bytes - before + step.bytes();
        }
    }
}
