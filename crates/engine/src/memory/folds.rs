//! The ledger and its history, as folds over a transcript's live branch.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_core::event::{Detail, Entry, Event};
use freeboard_memory::{CompactionFacts, History, Ledger};

use super::Memory;
use crate::cursor::{Cached, Cursor, Fold};

impl Fold for Ledger {
    const EXACT: bool = true;

    fn afresh(&self) -> Self {
        Self::default()
    }

    fn apply(&mut self, entry: &Entry) {
        self.apply(entry);
    }
}

impl Cached for Ledger {
    const NAME: &'static str = "ledger";
}

impl Fold for History {
    const EXACT: bool = true;

    fn afresh(&self) -> Self {
        self.emptied()
    }

    fn apply(&mut self, entry: &Entry) {
        self.apply(entry);
    }
}

/// A history that is shown no words, and so has the compactions' facts alone.
struct Outline(History);

impl Fold for Outline {
    const EXACT: bool = true;

    fn afresh(&self) -> Self {
        Self(History::default())
    }

    fn apply(&mut self, entry: &Entry) {
        if matches!(
            entry.event,
            Event::Compacted(_) | Event::Reply(_) | Event::Added { .. }
        ) {
            self.0.apply(entry);
        }
    }

    fn detail(&self, _: u64) -> Detail {
        Detail::Counts
    }
}

pub(super) fn outline(transcript: &Transcript) -> Result<History> {
    Ok(Cursor::read(transcript, Outline(History::default()))?.0)
}

/// `None` if `work` panics: a fault in the audit must cost no more than the verdict.
pub(super) fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

impl Memory {
    /// The session's ledger, read on from where the last command or hook left it.
    pub(crate) fn ledger(&self, transcript: &Transcript) -> Result<Ledger> {
        let mut cursor = self.cache.fold::<Ledger>(transcript)?;
        cursor.ensure_transcript()?;
        cursor.fold.add_record(self.handed_records(transcript));
        Ok(cursor.fold)
    }

    /// Gives the record of a compaction, where the client was handed it and does not log it.
    pub(super) fn handed_records(
        &self,
        transcript: &Transcript,
    ) -> impl Fn(&CompactionFacts) -> Option<String> {
        |compaction| {
            let handed = self.deliveries.handed(transcript, compaction.number)?;
            handed.is_for(&compaction.id).then_some(handed.text)
        }
    }
}

/// The compactions from the one with this number on. They share most of their text, which a file
/// could not keep, so this fold is not cached.
pub(super) fn history(transcript: &Transcript, first: u32) -> Result<Cursor<History>> {
    Cursor::read_checked(transcript, History::since(first))
}

#[cfg(test)]
mod tests {
    use freeboard_agents::Agent;
    use freeboard_agents::claude_code::builder::TranscriptBuilder;
    use freeboard_core::snapshot::Verdict;
    use freeboard_memory::UserEdits;

    use super::*;

    #[test]
    fn after_a_panic_the_outline_still_names_each_compaction_as_unverifiable() {
        let root = tempfile::tempdir().unwrap();
        let mut session = TranscriptBuilder::new("s1", "/shop", jiff::Timestamp::UNIX_EPOCH);
        session
            .prompt("Never push to main.")
            .reply("Understood.", 150_000)
            .compact("auto", "Nothing much.");
        let transcript = Agent::transcript_at(session.append(root.path()).unwrap());
        assert_eq!(guarded(|| panic!("a fault")), None::<()>);
        let audits = outline(&transcript)
            .unwrap()
            .audits(&UserEdits::default(), None);
        assert_eq!(
            (
                audits[0].facts.line,
                audits[0].facts.turn,
                audits[0].verdict
            ),
            (3, 2, Verdict::Unverifiable)
        );
    }
}
