//! Briefs that wait for the agent's next prompt or tool result, each as a file.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use freeboard_agents::{HOOK_OUTPUT_LIMIT, Transcript};
use freeboard_core::memory::{Item, Ledger, Marks};

use super::Visit;
use super::compaction::SENT;
use crate::Engine;
use crate::files::{read_text, write_private};

impl Engine {
    fn letter(&self, session: &str, name: &str) -> PathBuf {
        self.outbox(session).join(format!("{name}.txt"))
    }

    fn outbox(&self, session: &str) -> PathBuf {
        self.session_folder(session).join("outbox")
    }

    pub(super) fn post(&self, session: &str, name: &str, text: &str) -> Result<()> {
        write_private(&self.letter(session, name), text.as_bytes())
    }

    pub(super) fn empty_outbox(&self, session: &str) {
        fs::remove_dir_all(self.outbox(session)).ok();
    }

    pub(crate) fn post_item(&self, transcript: &Transcript, item: &Item) -> Result<()> {
        let (marks, pointers) =
            (Marks { pins: vec![item.clone()], ..Marks::default() }, self.pointers(transcript, None));
        let brief = Ledger::default().audit_ahead(None, &marks, &pointers).follow_up(&pointers, |_| true);
        brief.map_or(Ok(()), |brief| self.post(&transcript.id, &format!("pin-{}", item.id), &brief.text))
    }

    pub(crate) fn withdraw_item(&self, session: &str, item: &Item) {
        fs::remove_file(self.letter(session, &format!("pin-{}", item.id))).ok();
    }
}

impl Visit<'_> {
    /// A brief that the transcript does not show goes to the outbox, once.
    pub(super) fn confirm(&self) -> Result<()> {
        let Some(offset) = self.notes.relay.unconfirmed else { return Ok(()) };
        // Claude Code writes the compaction and the brief together, and a quick tool's hook can come before both.
        // The brief is looked for second: a write between the two reads must not make it seem missed.
        let written = self.transcript.agent.profile().writes_before_hooks || self.compacted_since(offset)?;
        let arrived = self.briefed_since(offset)?;
        if !written && !arrived {
            return Ok(());
        }
        if self.relay(|relay| relay.unconfirmed.take())?.is_some() && !arrived {
            self.engine.post(&self.transcript.id, "again", &read_text(&self.file(SENT))?)?;
        }
        Ok(())
    }

    /// As many waiting briefs as one answer can carry.
    pub(super) fn deliver(&self) -> Option<String> {
        self.lenient(self.confirm());
        let entries = fs::read_dir(self.engine.outbox(&self.transcript.id)).ok()?.flatten();
        let mut letters: Vec<_> =
            entries.map(|entry| entry.path()).filter(|path| path.extension() == Some("txt".as_ref())).collect();
        letters.sort();
        letters.first()?;
        // Under the notes' lock, so that hooks that run together send none twice: on Windows two can delete one file.
        self.lenient(self.relay(|_| take(letters)))?
    }
}

fn take(letters: Vec<PathBuf>) -> Option<String> {
    let mut text = String::new();
    for path in letters {
        let letter = read_text(&path).unwrap_or_default();
        let fits = text.is_empty() || text.len() + letter.len() + 2 <= HOOK_OUTPUT_LIMIT;
        if fits && !letter.is_empty() && fs::remove_file(&path).is_ok() {
            text = if text.is_empty() { letter } else { format!("{text}\n\n{letter}") };
        }
    }
    Some(text).filter(|text| !text.is_empty())
}
