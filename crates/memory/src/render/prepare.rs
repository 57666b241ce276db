//! What to do and to tell the summariser before a compaction.

use freeboard_core::advice::{Chore, KEEP_OPENING};
use freeboard_core::text::one_line;

use super::record::heading;
use crate::audit::{Assessment, Finding};
use crate::extract::terms::spaced;
use crate::item::Speaker;
use crate::ledger::Ledger;
use crate::ledger::facts::Topic;

/// The most characters that the command for compacting takes. A longer paste may be folded into an
/// attachment, which is no longer a command.
const LONGEST_COMMAND: usize = 780;
/// The most characters that a hook tells the summariser.
const LONGEST_STEERING: usize = 1_490;
/// How many open tasks and how many background tasks are named.
const TASKS_NAMED: usize = 5;
const RUNNING_NAMED: usize = 3;
/// What the command for compacting takes before its instructions.
const COMMAND_NAME: usize = 10;

const GUIDANCE: &str = ", with any later change. Ascribe to the user only what they wrote. Keep \
                        apart what is done, what failed and what is still open. State what you \
                        concluded from the files and outputs that you read, your present \
                        hypothesis, and the next step.";

/// What the summariser is told where the record will follow the summary. It needs nothing of the
/// session.
pub const PLAIN_STEERING: &str = "A record of the user's messages, the agent's words and its \
                                  commands will follow this summary, but not the files and outputs \
                                  that were read. So state the conclusions drawn from those, the \
                                  present hypothesis, and the next step. Ascribe to the user only \
                                  what they wrote, with any later change. Keep apart what is done, \
                                  what failed and what is still open.";

/// Instructions for the summariser, which grow row by row while there is room.
struct Instructions {
    rows: Vec<String>,
    room: usize,
    separator: &'static str,
}

impl Instructions {
    /// Adds a row at `place` if it fits whole, since half a rule may say the opposite.
    fn insert(&mut self, place: usize, row: &str) -> bool {
        let row = format!("{}{}", self.separator, one_line(row, usize::MAX));
        let Some(left) = self.room.checked_sub(row.chars().count()) else {
            return false;
        };
        self.room = left;
        self.rows.insert(place, row);
        true
    }

    /// Adds the user's messages from the last one back, so that none comes without the later ones.
    fn add_latest_messages(&mut self, assessment: &Assessment) {
        let place = self.rows.len();
        let messages = assessment.memory.record.messages.iter().enumerate();
        for (index, message) in messages.rev().filter(|(_, message)| !message.is_aside()) {
            let text = assessment.without_dismissed(index);
            let is_all_dismissed = text.trim().is_empty() && !message.text.is_empty();
            let words = if text.is_empty() {
                ".".into()
            } else {
                format!(": \"{}\"", text.trim())
            };
            let added =
                !is_all_dismissed && self.insert(place, &format!("{}{words}", heading(message)));
            // What was dismissed may have changed an earlier message.
            if !added || text != *message.text {
                break;
            }
        }
    }

    fn add_all<'a>(&mut self, label: &str, findings: impl Iterator<Item = &'a Finding>) {
        for found in findings {
            self.insert(
                self.rows.len(),
                &format!("{label}: \"{}\"", found.item.wording()),
            );
        }
    }
}

/// A prompt that asks the agent to write down what it has learned.
pub fn write_down_prompt(instruction_file: &str) -> String {
    format!(
        "I am about to compact this conversation. First write down what you have learned that the \
         code does not show: decisions and their reasons, approaches that failed, commands that \
         work, and what is left to do, with any notes or changelog entries that you promised. Use \
         the notes file that this work already has, or NOTES.md; lasting rules of mine go in \
         {instruction_file}. Change nothing else, and tell me which files you wrote."
    )
}

impl Assessment {
    /// What is worth seeing to before a compaction. `instructions` is the text of the project's
    /// `file` of rules.
    pub fn chores(&self, ledger: &Ledger, instructions: &str, file: &str) -> Vec<Chore> {
        let written: String = ledger
            .instructions
            .texts()
            .chain([instructions])
            .map(spaced)
            .collect();
        let chore = |wanted: &dyn Fn(&Finding) -> bool, noun: &str, rest: &str| {
            let found = self
                .items
                .iter()
                .filter(|found| found.dismissed.is_none() && wanted(found));
            let texts: Vec<_> = found.map(|found| found.item.text.clone()).collect();
            Chore::new(&texts, texts.len(), noun, rest)
        };
        let chores = [
            chore(
                &|found| found.topic() == Some(Topic::Running),
                "background task",
                " still running",
            ),
            chore(&|found| found.topic() == Some(Topic::Task), "open task", ""),
            chore(
                &|found| found.lasting && !written.contains(&spaced(&found.item.text)),
                "rule",
                &format!(" not yet in {file}"),
            ),
        ];
        chores.into_iter().flatten().collect()
    }

    /// Tells the summariser what to keep. `None` where the user has said nothing.
    pub fn steering(&self, record_follows: bool) -> Option<String> {
        let opening = if record_follows {
            PLAIN_STEERING.into()
        } else {
            [KEEP_OPENING, GUIDANCE].concat()
        };
        (self.messages() > 0).then(|| self.instructions(opening, LONGEST_STEERING, "\n- "))
    }

    /// The same on one line, to follow the agent's command for compacting. It works without the
    /// hooks.
    pub fn compact_instructions(&self) -> String {
        self.instructions(
            [KEEP_OPENING, GUIDANCE].concat(),
            LONGEST_COMMAND - COMMAND_NAME,
            " ",
        )
    }

    fn instructions(&self, opening: String, room: usize, separator: &'static str) -> String {
        let mut told = Instructions {
            rows: Vec::new(),
            room: room - opening.len(),
            separator,
        };
        let standing = || self.items.iter().filter(|found| found.dismissed.is_none());
        let of = |topic| standing().filter(move |found| found.topic() == Some(topic));
        let is_pin = |found: &&Finding| {
            found.pinned && found.item.speaker == Speaker::User && found.superseded_by.is_none()
        };
        told.add_all("Pinned by the user", standing().filter(is_pin));
        told.add_all("Still running", of(Topic::Running).take(RUNNING_NAMED));
        told.add_all("Open task", of(Topic::Task).take(TASKS_NAMED));
        told.add_latest_messages(self);
        opening + &told.rows.concat()
    }

    fn without_dismissed(&self, index: usize) -> String {
        let places = self
            .items
            .iter()
            .filter(|found| found.dismissed.is_some())
            .flat_map(|found| &found.places);
        let spans: Vec<_> = places
            .filter(|place| place.0 == index)
            .map(|place| &place.1)
            .collect();
        let letters = self.memory.record.messages[index].text.char_indices();
        letters
            .filter(|(at, _)| !spans.iter().any(|span| span.contains(at)))
            .map(|(_, letter)| letter)
            .collect()
    }
}
