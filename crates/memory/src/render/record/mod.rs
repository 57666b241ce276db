//! The record's list: the user's messages and the agent's work in the order they happened, within a
//! given room.
//!
//! A draft starts with everything whole. The stages in `stages.rs` then shorten it, one after
//! another, until it fits.

mod draft;
mod messages;
mod stages;
mod steps;

use freeboard_core::event::Line;
use serde::Serialize;
use ts_rs::TS;

use self::draft::Draft;
pub use self::messages::heading;
pub use self::steps::{call_line, quoted};
use super::room::Room;
use super::shorten::size;
use crate::audit::Assessment;

/// What to put in a list.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    /// Its budget is for the list alone.
    pub room: Room<'a>,
    /// The index of the first message to give. All later ones follow.
    pub from: usize,
    /// Give the agent's work too. Without it, the agent's words come only where a terse message
    /// answers them.
    pub work: bool,
    /// What becomes of the entries that the agent still has.
    pub preserved: Preserved,
}

impl Layout<'_> {
    /// Whether the words on this line are left out, because the agent still has them.
    fn omits(self, assessment: &Assessment, line: Line) -> bool {
        self.preserved != Preserved::Given && assessment.preserved.contains(&line)
    }
}

/// What a list does with the entries that stay in the agent's context.
#[derive(Clone, Copy, PartialEq)]
pub enum Preserved {
    /// It gives them like any other.
    Given,
    /// It leaves such steps out, and points to such messages in their place in the order.
    PointedTo,
    /// They are the latest turns, and follow the list whole, so it ends before them.
    Following,
}

/// A list as it is given.
#[derive(Default)]
pub struct List {
    pub text: String,
    pub shortened: Shortened,
    /// How many of the user's messages have an entry in it.
    pub messages: usize,
}

/// What a record lost to fit its room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub struct Shortened {
    /// How many of the user's messages were cut or left out.
    pub messages: usize,
    /// How many of the agent's steps were.
    pub steps: usize,
}

impl Shortened {
    /// A loss on both sides, for measuring the longest wording of a record's frame.
    pub(super) const SOME: Self = Self {
        messages: 1,
        steps: 1,
    };
    /// A sentence that says how much was shortened.
    pub fn sentence(self) -> String {
        let messages = format!("{} of your messages", self.messages);
        let steps = format!("{} of the agent's steps", self.steps);
        match (self.messages, self.steps) {
            (0, 0) => "Nothing had to be shortened.".into(),
            (0, _) => {
                format!("Your messages are whole, and {steps} had to be shortened or left out.")
            }
            (_, 0) => format!("{messages} had to be shortened or left out."),
            _ => format!("{messages} and {steps} had to be shortened or left out."),
        }
    }
}

impl<'a> Layout<'a> {
    /// The whole conversation.
    pub fn whole(room: Room<'a>) -> Self {
        Self {
            room,
            from: 0,
            work: true,
            preserved: Preserved::Given,
        }
    }

    /// The user's side alone.
    pub fn users_side(room: Room<'a>) -> Self {
        Self {
            work: false,
            ..Self::whole(room)
        }
    }
}

impl Assessment {
    /// The list alone, with no opening or closing. It is empty where not even one message fits.
    pub(super) fn list(&self, layout: Layout) -> List {
        let room = layout.room.budget;
        let mut draft = Draft::new(self, layout);
        loop {
            let fits = stages::shorten(&mut draft);
            let text = draft.write();
            let excess = size(&text).saturating_sub(room);
            if excess == 0 || !fits {
                let mut list = List {
                    shortened: draft.shortened(),
                    ..List::default()
                };
                if excess == 0 {
                    list.text = text;
                    list.messages = draft.messages_given();
                }
                return list;
            }
            // A draft does not count the marks of gaps exactly, so it may have to aim lower.
            draft.room = draft.size().saturating_sub(excess);
        }
    }
}
