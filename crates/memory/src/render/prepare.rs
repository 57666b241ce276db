//! What to do and to tell the summariser before a compaction.

use freeboard_core::advice::{Chore, KEEP_OPENING};
use freeboard_core::text::one_line;

use super::record::heading;
use crate::audit::{Assessment, Finding};
use crate::extract::terms::spaced;
use crate::item::Speaker;
use crate::ledger::Ledger;
use crate::ledger::facts::Topic;

/// In characters. A longer paste may be folded into an attachment, which is no longer a command.
const LONGEST_COMMAND: usize = 780;
const LONGEST_STEERING: usize = 1_490;
const NAMED: usize = 5;

const GUIDANCE: &str = ", with any later change. Ascribe to \
                        the user only what they wrote. Keep apart what is done, what failed and what is still open.";

/// A prompt that asks the agent to write down what it has learned.
pub fn write_down_prompt(instruction_file: &str) -> String {
    format!(
        "I am about to compact this conversation. First write down what you have learned that the code does not show: \
         decisions and their reasons, approaches that failed, commands that work, and what is left to do, with any \
         notes or changelog entries that you promised. Use the notes file that this work already has, or NOTES.md; \
         lasting rules of mine go in {instruction_file}. Change nothing else, and tell me which files you wrote."
    )
}

impl Assessment {
    /// `instructions` is the text of the project's `file` of rules.
    pub fn chores(&self, ledger: &Ledger, instructions: &str, file: &str) -> Vec<Chore> {
        let written: String = ledger
            .instructions
            .iter()
            .map(|(_, text)| text.as_str())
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
    pub fn steering(&self) -> Option<String> {
        (self.messages() > 0).then(|| self.to_keep(LONGEST_STEERING, "\n- "))
    }

    /// The same on one line, to follow the agent's command for compacting.
    pub fn compact_instructions(&self) -> String {
        self.to_keep(LONGEST_COMMAND - 10, " ")
    }

    /// Nothing is cut short, since half a rule may say the opposite, and no message comes without the later ones.
    fn to_keep(&self, mut room: usize, separator: &str) -> String {
        room -= KEEP_OPENING.len() + GUIDANCE.len();
        let mut take = |row: String| {
            let row = format!("{separator}{}", one_line(&row, usize::MAX));
            room = room.checked_sub(row.chars().count())?;
            Some(row)
        };
        let standing = || self.items.iter().filter(|found| found.dismissed.is_none());
        let mut rows = |label: &str, wanted: &dyn Fn(&Finding) -> bool, most: usize| -> String {
            let found = standing().filter(|found| wanted(found)).take(most);
            found
                .filter_map(|found| take(format!("{label}: \"{}\"", found.item.wording())))
                .collect()
        };
        let is_pin = |found: &Finding| {
            found.pinned && found.item.speaker == Speaker::User && found.superseded_by.is_none()
        };
        let facts = rows("Pinned by the user", &is_pin, usize::MAX)
            + &rows(
                "Still running",
                &|found| found.topic() == Some(Topic::Running),
                3,
            )
            + &rows(
                "Open task",
                &|found| found.topic() == Some(Topic::Task),
                NAMED,
            );
        let mut latest = Vec::new();
        let messages = self.memory.record.messages.iter().enumerate();
        for (index, message) in messages.rev().filter(|(_, message)| !message.is_aside()) {
            let text = self.without_dismissed(index);
            let words = if text.is_empty() {
                ".".into()
            } else {
                format!(": \"{}\"", text.trim())
            };
            let is_spent = text.trim().is_empty() && !message.text.is_empty();
            let Some(row) = take(format!("{}{words}", heading(message))).filter(|_| !is_spent)
            else {
                break;
            };
            latest.push(row);
            // What was dismissed may have changed an earlier message.
            if text != message.text {
                break;
            }
        }
        latest.reverse();
        [KEEP_OPENING, GUIDANCE, &facts, &latest.concat()].concat()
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
