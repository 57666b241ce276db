//! What a session's compactions kept and lost, its working state, and what the user does about
//! them.

mod edits;
mod folds;
mod handoff;
mod handoff_routes;
mod items;
mod pin_text;
mod pins;
mod promote;
mod row;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use freeboard_agents::Transcript;
use freeboard_memory::{Assessment, Audit, Finding, Room, Texts, Turn, UserEdits};
use serde::Serialize;
use ts_rs::TS;

pub(crate) use self::handoff::HandedSession;
pub use self::handoff::Handoff;
pub use self::handoff_routes::{HandoffState, SentHandoff};
pub use self::items::Items;
pub use self::pins::{PinGroup, PinOwner};
pub(crate) use self::promote::{plan_rule, states as states_rule};
pub(crate) use self::row::RowAudit;
use crate::context::Context;
use crate::cursor::CursorCache;
use crate::delivery::Deliveries;
use crate::projects::Projects;
use crate::sessions::{Flags, Sessions};
use crate::state::SessionStates;
use crate::store::Store;

/// The audits of one session's compactions.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Review {
    /// The session's id.
    pub session: String,
    /// Each audit, oldest first.
    pub compactions: Vec<Audit>,
    /// The audit met an internal error, so every verdict is `unverifiable`.
    pub crashed: bool,
    /// Lines of the transcript that could not be read.
    pub skipped_lines: u64,
    /// The name of the file that `promote` writes to.
    pub instruction_file: String,
}

/// What a session knows now.
#[derive(Clone, Debug, Serialize, TS)]
pub struct WorkingState {
    /// Pins first, then in the order they were said; the dismissed too. Nothing is judged, so
    /// `status` says nothing.
    pub items: Vec<Finding>,
    /// The record so far.
    pub conversation: Vec<Turn>,
    /// All of it as one page.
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

/// The service that reads what a session knows and lost, and that writes and sends handoffs.
#[derive(Clone)]
pub struct Memory {
    pub(crate) context: Arc<Context>,
    pub(crate) store: Store,
    pub(crate) states: SessionStates,
    pub(crate) deliveries: Deliveries,
    pub(crate) cache: CursorCache,
    pub(crate) sessions: Sessions,
    pub(crate) projects: Projects,
}

impl Memory {
    /// Every compaction's audit, with all its texts.
    pub fn review(&self, transcript: &Transcript) -> Result<Review> {
        let earlier = self.handed_over(transcript).unwrap_or_default();
        let texts = Texts {
            room: self.room(transcript),
            earlier: &earlier,
        };
        self.review_since(transcript, 0, Some(texts))
    }

    /// The audits from the compaction with this number on. Their records and other texts are left
    /// empty.
    pub fn findings_since(&self, transcript: &Transcript, first: u32) -> Result<Review> {
        self.review_since(transcript, first, None)
    }

    /// The latest compaction's audit, with all its texts. It costs the same however many came
    /// before.
    pub fn latest_audit(&self, transcript: &Transcript) -> Result<Audit> {
        let earlier = self.handed_over(transcript).unwrap_or_default();
        let texts = Texts {
            room: self.room(transcript),
            earlier: &earlier,
        };
        let audit = self
            .ledger(transcript)?
            .latest_audit(&self.edits(transcript)?, texts);
        audit.context("this session has not been compacted")
    }

    /// The room of a session's record. One whose trigger cannot be worked out gets that of a
    /// 200,000-token model.
    pub(crate) fn room(&self, transcript: &Transcript) -> Room<'static> {
        const UNKNOWN: usize = 33_400;
        let mut room = match self.sessions.current(transcript, Flags::default()) {
            Ok((session, _)) => {
                Room::for_trigger(session.view.trigger, session.config.record.percent)
            }
            Err(_) => Room::of(UNKNOWN),
        };
        room.file_exists = |path| Path::new(path).is_file();
        if self.states.read(&transcript.id).hooks.has_plugin {
            room.reader = Some("Freeboard's `read` tool");
        }
        room
    }

    fn review_since(
        &self,
        transcript: &Transcript,
        first: u32,
        texts: Option<Texts>,
    ) -> Result<Review> {
        let edits = self.edits(transcript)?;
        let audit = || -> Result<_> {
            let mut cursor = folds::history(transcript, first)?;
            cursor.fold.add_records(self.handed_records(transcript));
            Ok((
                cursor.fold.audits(&edits, texts),
                cursor.skipped.map_or(0, |(count, _)| count),
            ))
        };
        let outcome = folds::guarded(audit).transpose()?;
        let crashed = outcome.is_none();
        let (compactions, skipped_lines) = match outcome {
            Some(outcome) => outcome,
            None => (
                folds::outline(transcript)?.audits(&UserEdits::default(), None),
                0,
            ),
        };
        let instruction_file = crate::sessions::instruction_file_name(transcript);
        Ok(Review {
            session: transcript.id.clone(),
            compactions,
            crashed,
            skipped_lines,
            instruction_file,
        })
    }

    /// What the session knows now, with the user's pins and dismissals applied.
    pub fn working_state(&self, transcript: &Transcript) -> Result<WorkingState> {
        let ledger = self.ledger(transcript)?;
        let mut now = Assessment::of_ledger(&ledger, &self.edits(transcript)?);
        let markdown = now.state(&ledger.headline(), self.room(transcript));
        let conversation = now.turns();
        now.items.sort_by_key(|found| !found.pinned);
        Ok(WorkingState {
            items: now.items,
            conversation,
            markdown,
        })
    }
}
