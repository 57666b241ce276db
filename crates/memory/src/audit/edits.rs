//! What the user has said about a session's items: pins and dismissals.

use std::collections::BTreeMap;

use freeboard_core::event::Line;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::item::Item;

/// The pins and dismissals that apply to one session.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserEdits {
    /// The items that are given back after every compaction.
    pub pins: Vec<Item>,
    /// The dismissed items by id, each with its reason and the line that the transcript had
    /// reached.
    pub dismissed: BTreeMap<String, (Dismissal, Line)>,
}

/// Why the user dismissed an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Dismissal {
    /// It has been carried out.
    Done,
    /// They have changed their mind.
    Changed,
    /// It no longer matters.
    NotNeeded,
    /// They gave no reason.
    Unstated,
}

impl UserEdits {
    /// The pins that the user has not dismissed.
    pub fn standing_pins(&self) -> impl Iterator<Item = &Item> {
        self.pins
            .iter()
            .filter(|pin| !self.dismissed.contains_key(&pin.id))
    }
}
