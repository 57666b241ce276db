//! What a session's compactions kept and lost, its working state, and what the user does about them.

mod edits;
mod folds;
mod handoff;
mod outbox;
mod pins;
mod promote;
mod row;

use std::sync::Arc;

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_memory::{Assessment, Audit, Finding, Room, Turn, UserEdits, with_handed_over};
use serde::Serialize;
use ts_rs::TS;

pub use self::handoff::Handoff;
pub(crate) use self::handoff::Source;
pub(crate) use self::pins::unreadable_pins;
pub use self::pins::{PinGroup, PinOwner};
pub(crate) use self::row::RowAudit;
use crate::context::Context;
use crate::cursor::CursorCache;
use crate::sessions::Sessions;
use crate::state::SessionStates;
use crate::store::Store;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Review {
    pub session: String,
    /// Oldest first.
    pub compactions: Vec<Audit>,
    /// The audit met an internal error, so every verdict is `unverifiable`.
    pub crashed: bool,
    /// Lines of the transcript that could not be read.
    pub skipped_lines: u64,
    /// The name of the file that `promote` writes to.
    pub instruction_file: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct WorkingState {
    /// Pins first, then in the order they were said; the dismissed too. Nothing is judged, so `status` says nothing.
    pub items: Vec<Finding>,
    /// The record so far.
    pub conversation: Vec<Turn>,
    pub markdown: String,
}

impl Review {
    /// Whether the latest compaction has a sure loss that is neither restored nor dismissed.
    pub fn needs_attention(&self) -> bool {
        self.compactions
            .last()
            .is_some_and(|audit| audit.note().unrestored > 0)
    }
}

#[derive(Clone)]
pub struct Memory {
    pub(crate) context: Arc<Context>,
    pub(crate) store: Store,
    pub(crate) states: SessionStates,
    pub(crate) cache: CursorCache,
    pub(crate) sessions: Sessions,
}

impl Memory {
    pub fn review(&self, transcript: &Transcript) -> Result<Review> {
        let edits = self.edits(transcript)?;
        let audit = || -> Result<_> {
            let cursor = self.history(transcript)?;
            let mut audits = cursor.fold.audits(&edits);
            if let Some(Audit { restoration, .. }) = audits.last_mut() {
                let earlier = self.handed_over(transcript).unwrap_or_default();
                *restoration = with_handed_over(std::mem::take(restoration), &earlier, Room::FULL);
            }
            Ok((audits, cursor.skipped.map_or(0, |(count, _)| count)))
        };
        let outcome = folds::guarded(audit).transpose()?;
        let crashed = outcome.is_none();
        let (compactions, skipped_lines) = match outcome {
            Some(outcome) => outcome,
            None => (folds::outline(transcript)?.audits(&UserEdits::default()), 0),
        };
        let instruction_file = transcript.agent.profile().instruction_file.into();
        Ok(Review {
            session: transcript.id.clone(),
            compactions,
            crashed,
            skipped_lines,
            instruction_file,
        })
    }

    pub fn working_state(&self, transcript: &Transcript) -> Result<WorkingState> {
        let ledger = self.ledger(transcript)?;
        let mut now = Assessment::of_ledger(&ledger, &self.edits(transcript)?);
        let (markdown, conversation) = (now.state(&ledger.headline()), now.turns());
        now.items.sort_by_key(|found| !found.pinned);
        Ok(WorkingState {
            items: now.items,
            conversation,
            markdown,
        })
    }
}
