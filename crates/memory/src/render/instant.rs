//! The record that takes the context's place in an instant compaction.

use freeboard_core::event::Line;

use super::restore::Earlier;
use super::room::Room;
use super::standing::Frame;
use crate::audit::{Assessment, UserEdits};
use crate::ledger::Ledger;

impl Ledger {
    /// The record for a context that keeps the real turns from the line `kept_from` on. `None`
    /// where any of the user's words would have to be cut, since no summary will hold them either.
    pub fn instant_record(
        &self,
        edits: &UserEdits,
        kept_from: Option<Line>,
        room: Room,
        earlier: &[Earlier],
    ) -> Option<String> {
        let mut now = Assessment::of_ledger(self, edits);
        if let Some(first) = kept_from {
            let said = now
                .memory
                .record
                .messages
                .iter()
                .map(|message| message.line);
            let done = now.memory.work.steps.iter().map(|step| step.line);
            now.preserved = said.chain(done).filter(|line| *line >= first).collect();
        }
        let record = now.framed(Frame::Instant, room, earlier);
        (record.shortened.messages == 0 && !record.text.is_empty()).then_some(record.text)
    }
}
