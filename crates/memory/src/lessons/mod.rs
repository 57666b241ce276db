//! What one session has that could become a lesson: the errors that it met and how it mended them,
//! and its instructions.
//!
//! A mend is known by its shape. A command fails, no file is changed, and soon a command like it
//! succeeds. A failing test or a compile error is mended by a change to a file, and so never
//! counts.

mod error;
mod mend;
mod preparation;
mod rule;
mod safeguard;

use std::collections::BTreeMap;

use freeboard_core::advice::shell::TestRun;
use freeboard_core::event::{Action, Call, Ending, Entry, Event, Outcome, Said, Via};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::error::KnownError;
use self::mend::{Retry, untrimmed};
use self::preparation::Part;
use crate::extract::command::{Command, killed};

/// A mend comes within this many commands that do more than look.
const PATIENCE: usize = 4;
/// The most that one session holds, of sightings and of commands with no outcome yet.
const MOST_SIGHTINGS: usize = 300;
const MOST_OPEN: usize = 64;
/// The exit code of a shell that does not find a program.
const NOT_FOUND: i64 = 127;

/// What kind of thing keeps happening.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LessonKind {
    /// A command fails with the same error.
    Error,
    /// The user types the same instruction.
    Rule,
}

/// One session's meeting with an error or an instruction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    /// Which of the two it is.
    pub kind: LessonKind,
    /// The error's line or the instruction, masked.
    pub text: String,
    /// The command that failed.
    pub failed: Option<String>,
    /// The command that then worked.
    pub worked: Option<String>,
    /// When it happened.
    pub at: Option<Timestamp>,
}

impl Sighting {
    /// Whether its mend can be of use to another `command` that has failed with the same error.
    pub fn applies_to(&self, command: &str) -> bool {
        self.failed
            .as_ref()
            .is_some_and(|failed| mend::can_share(failed, command))
    }
}

/// The fold that gathers a session's sightings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sightings {
    /// By the ids of their lessons.
    pub found: BTreeMap<String, Sighting>,
    /// The folder in which the session began, and the one that it is in now.
    home: String,
    cwd: String,
    branch: Option<String>,
    /// A script or another agent writes its prompts.
    unattended: bool,
    /// The commands that have no outcome yet, by their calls' ids.
    running: BTreeMap<String, String>,
    /// The failures that a coming command may still mend.
    unmended: Vec<Failure>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Failure {
    id: String,
    command: String,
    /// The commands that have succeeded since, and may have prepared for its success.
    since: Vec<String>,
    /// Another command has succeeded since, which may have been the mend.
    is_unclear: bool,
    /// How many commands have run since.
    age: usize,
}

impl Failure {
    /// Takes a command that has succeeded since, and is not another try.
    fn note_step(&mut self, command: &str) {
        match Part::of(command, &self.command) {
            Part::Prepares => self.since.push(command.into()),
            Part::Aside => {}
            Part::Unknown => self.is_unclear = true,
        }
    }
}

impl Sightings {
    /// Takes the session's next event.
    pub fn apply(&mut self, entry: &Entry) {
        match &entry.event {
            Event::Place(place) => {
                if self.home.is_empty() {
                    self.home.clone_from(&place.cwd);
                }
                self.cwd.clone_from(&place.cwd);
                self.branch.clone_from(&place.branch);
                self.unattended = place.headless || place.delegated;
            }
            Event::Said(said) => self.hear(said, entry.at),
            Event::Call(call) => self.take_call(call),
            Event::Outcome(outcome) => {
                if let Some(command) = self.running.remove(&outcome.id) {
                    self.take_outcome(command, outcome, entry.at);
                }
            }
            _ => {}
        }
    }

    fn take_call(&mut self, call: &Call) {
        let command = match &call.action {
            Action::Run { command } => mend::plain(command),
            Action::Edit { .. } | Action::Write { .. } | Action::Delegate { .. } => None,
            _ => return,
        };
        let Some(command) = command else {
            return self.unmended.clear();
        };
        if self.running.len() >= MOST_OPEN {
            self.running.pop_first();
        }
        self.running.insert(call.id.clone(), command);
    }

    /// A command as it is shown to a later session, which may be in another worktree and on another
    /// branch.
    fn for_anywhere(&self, command: &str) -> String {
        let own_branch = self
            .branch
            .as_deref()
            .filter(|branch| !matches!(*branch, "main" | "master" | "HEAD"));
        let word = |word: &str| match word.strip_prefix(&self.home) {
            Some(rest) if self.home.len() > 1 && (rest.is_empty() || rest.starts_with('/')) => {
                format!(".{rest}")
            }
            _ if Some(word) == own_branch && command.contains("git ") => "<branch>".into(),
            _ => word.into(),
        };
        untrimmed(command)
            .split(' ')
            .map(word)
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn hear(&mut self, said: &Said, at: Option<Timestamp>) {
        // The user may have mended it by hand meanwhile, so the same command's success would show
        // nothing.
        self.unmended
            .iter_mut()
            .for_each(|failure| failure.since.clear());
        let is_typed = matches!(
            said.via,
            Via::Prompt | Via::MidTurn | Via::Refusal | Via::Channel(_)
        );
        if is_typed && !self.unattended {
            for (id, text) in rule::instructions(&said.text) {
                self.add(
                    id,
                    Sighting {
                        kind: LessonKind::Rule,
                        text,
                        failed: None,
                        worked: None,
                        at,
                    },
                );
            }
        }
    }

    fn add(&mut self, id: String, sighting: Sighting) {
        if self.found.len() < MOST_SIGHTINGS {
            self.found.entry(id).or_insert(sighting);
        }
    }

    fn take_outcome(&mut self, line: String, outcome: &Outcome, at: Option<Timestamp>) {
        let command = Command::of(&line);
        let only_looks = command.is_none() && outcome.exit != Some(NOT_FOUND);
        if was_stopped(outcome) {
            return;
        }
        let seems_failed = |command: &Command| {
            let run = command.test_run(outcome);
            run == Some(TestRun::Failed) || command.is_doubtful(outcome, run)
        };
        if outcome.ending == Ending::Succeeded && !command.as_ref().is_some_and(seems_failed) {
            self.take_success(&line, only_looks, &outcome.text, at);
        } else if !only_looks && let Some(error) = KnownError::of(&outcome.text, &self.cwd) {
            let failed = Some(self.for_anywhere(&line));
            self.add(
                error.id.clone(),
                Sighting {
                    kind: LessonKind::Error,
                    text: error.line,
                    failed,
                    worked: None,
                    at,
                },
            );
            self.unmended.retain(|failure| failure.id != error.id);
            self.unmended.push(Failure {
                id: error.id,
                command: line,
                since: Vec::new(),
                is_unclear: false,
                age: 0,
            });
        }
        if !only_looks {
            self.unmended
                .iter_mut()
                .for_each(|failure| failure.age += 1);
            self.unmended.retain(|failure| failure.age <= PATIENCE);
        }
    }

    fn take_success(&mut self, line: &str, only_looks: bool, output: &str, at: Option<Timestamp>) {
        if self.unmended.is_empty() {
            return;
        }
        let printed = KnownError::of(output, &self.cwd).map(|error| error.id);
        let shown = self.for_anywhere(line);
        for mut failure in std::mem::take(&mut self.unmended) {
            // A pipe can hide that the command failed in the same way again.
            if printed.as_ref() == Some(&failure.id) {
                self.unmended.push(failure);
                continue;
            }
            let is_mere_look = only_looks && Command::of(&failure.command).is_some();
            let worked = match mend::retry(&failure.command, line) {
                // With nothing done in between, it was chance.
                Retry::Same if failure.since.is_empty() => continue,
                Retry::Same if failure.is_unclear => continue,
                Retry::Same => format!("{} && {shown}", failure.since.join(" && ")),
                Retry::Changed if !is_mere_look => shown.clone(),
                Retry::Changed | Retry::No => {
                    if !only_looks {
                        failure.note_step(&shown);
                    }
                    self.unmended.push(failure);
                    continue;
                }
            };
            if let Some(sighting) = self.found.get_mut(&failure.id) {
                sighting.worked = Some(worked);
                sighting.at = at;
            }
        }
    }
}

/// Whether a command was killed, or kept from running. A way round the user's permissions is no
/// lesson.
fn was_stopped(outcome: &Outcome) -> bool {
    const GUARDS: [&str; 6] = [
        "approval",
        "permission",
        "denied",
        "blocked",
        "hook",
        "sandbox",
    ];
    let is_guarded = || {
        let text = outcome.text.to_lowercase();
        GUARDS.iter().any(|word| text.contains(word))
    };
    let never_ran = outcome.ending == Ending::Failed && outcome.exit.is_none() && is_guarded();
    never_ran || outcome.ending == Ending::Refused || killed(outcome).is_some()
}
