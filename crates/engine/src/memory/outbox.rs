//! Texts that wait for the agent's next prompt or tool result, each as a file.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_memory::{Item, pins_note};

use super::Memory;
use crate::files::write_private;

impl Memory {
    fn letter(&self, session: &str, name: &str) -> PathBuf {
        self.outbox(session).join(format!("{name}.txt"))
    }

    pub(crate) fn outbox(&self, session: &str) -> PathBuf {
        self.states.folder(session).join("outbox")
    }

    pub(crate) fn post(&self, session: &str, name: &str, text: &str) -> Result<()> {
        write_private(&self.letter(session, name), text.as_bytes())
    }

    pub(crate) fn empty_outbox(&self, session: &str) {
        fs::remove_dir_all(self.outbox(session)).ok();
    }

    pub(super) fn post_item(&self, transcript: &Transcript, item: &Item) -> Result<()> {
        self.post(
            &transcript.id,
            &format!("pin-{}", item.id),
            &pins_note(std::slice::from_ref(item)),
        )
    }

    pub(crate) fn post_pins(&self, transcript: &Transcript) -> Result<()> {
        let edits = self.edits(transcript)?;
        let mut standing = edits
            .pins
            .iter()
            .filter(|pin| !edits.dismissed.contains_key(&pin.id));
        standing.try_for_each(|pin| self.post_item(transcript, pin))
    }

    pub(super) fn withdraw_item(&self, session: &str, item: &Item) {
        fs::remove_file(self.letter(session, &format!("pin-{}", item.id))).ok();
    }
}
