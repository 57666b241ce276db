//! The short texts that stand by themselves: what a summary lacks, and news of pins.

use super::record::Layout;
use super::restore::NO_REQUEST;
use super::room::Room;
use super::sections::{self, Section, Written, is_wanted};
use super::shorten::size;
use crate::audit::{Assessment, Finding};
use crate::extract::terms::holds;
use crate::item::{Item, Speaker};
use crate::judge::Status;

/// The most characters that a brief takes.
pub const BRIEF_LIMIT: usize = 6_000;
/// The room in a brief for the user's words from a sure loss on, and from a doubtful one on.
const LOST_WORDS: usize = 3_000;
const UNSURE_WORDS: usize = 600;
/// What a message's heading takes, about.
const HEADING: usize = 20;
/// What the brief's opening takes at most, and what the sentences before the user's words take.
const OPENING: usize = 140;
const WORDS_OPENING: usize = 460;

const BRIEF: &str = "[Freeboard brief]";

impl Assessment {
    /// The sure losses that are not in `given`, a record that was written without the real summary
    /// in hand.
    pub fn still_missing(&self, given: &str, room: usize) -> Option<String> {
        let opening = format!("{BRIEF}\nThe summary may also lack the following.");
        let is_new = |found: &&Finding| {
            is_wanted(found) && found.alarms() && !holds(given, &format!("\n- {}", found.item.text))
        };
        let Written { text, .. } = sections::plain(
            self.all().filter(is_new),
            room.saturating_sub(opening.len()),
        );
        (!text.is_empty()).then(|| opening + &text)
    }

    /// What the summary lacks, to be read alone, and the ids of the items in it. `checked` is
    /// whether the summary could be read.
    pub fn brief(&self, checked: bool) -> (String, Vec<String>) {
        let words = self.missing_words(checked);
        let is_quoted =
            |found: &&Finding| !found.places.is_empty() && holds(&words, &found.item.text);
        let wanted = || self.all().filter(|found| is_wanted(found));
        let Written {
            text: rest,
            mut ids,
        } = sections::plain(
            wanted().filter(|found| !is_quoted(found)),
            BRIEF_LIMIT - size(&words) - OPENING,
        );
        ids.extend(
            wanted()
                .filter(is_quoted)
                .map(|found| found.item.id.clone()),
        );
        let opening = if !checked {
            "The conversation was compacted; the summary could not be checked."
        } else if words.is_empty() && rest.is_empty() {
            "The conversation was compacted, and nothing was found missing from the summary."
        } else {
            "The conversation was compacted, and the summary may lack the following."
        };
        (format!("{BRIEF}\n{opening}{words}{rest}"), ids)
    }

    /// The user's words from the first that may be missing on, so that a change of mind cannot be
    /// left out.
    fn missing_words(&self, checked: bool) -> String {
        let messages = &self.memory.record.messages;
        let is_near_end = |from: &usize| {
            let later = messages[*from..]
                .iter()
                .map(|message| message.text.len() + HEADING);
            later.sum::<usize>() <= UNSURE_WORDS
        };
        let doubtful =
            messages_with(&self.items, Status::Unsure).filter(|from| !checked || is_near_end(from));
        let Some(from) = messages_with(&self.items, Status::Lost)
            .chain(doubtful)
            .min()
        else {
            return String::new();
        };
        let pins = self.all().filter(|found| found.pinned && is_wanted(found));
        let taken = size(&sections::plain(pins, BRIEF_LIMIT).text) + OPENING + WORDS_OPENING;
        let room = Room::of(LOST_WORDS.min(BRIEF_LIMIT.saturating_sub(taken)));
        let list = self
            .list(Layout {
                from,
                ..Layout::users_side(room)
            })
            .text;
        format!(
            "\n\nThe user's words from the first that may be missing on. {NO_REQUEST}\n\n{list}"
        )
    }
}

/// The indexes of the messages that have a standing sentence with this status.
fn messages_with(items: &[Finding], status: Status) -> impl Iterator<Item = usize> {
    items
        .iter()
        .filter(move |found| {
            found.status == status && is_wanted(found) && found.superseded_by.is_none()
        })
        .filter(|found| !found.item.text.is_empty())
        .filter_map(|found| Some(found.places.first()?.0))
}

/// Gives the agent a pin outside a compaction.
pub fn pin_note(pin: &Item) -> String {
    let section = match pin.speaker {
        Speaker::User => Section::Pins,
        Speaker::Agent => Section::Notes,
    };
    format!(
        "{BRIEF}\n{}:\n{}",
        section.heading(),
        sections::row(pin, section)
    )
}

/// Tells the agent that a pin which it was given no longer holds.
pub fn withdrawn_note(pin: &Item) -> String {
    let row = sections::row(pin, Section::Notes);
    format!("[Freeboard] This pin has been withdrawn or replaced, and no longer holds:\n{row}")
}
