//! The latest verdict of a followed session, kept up to date at next to no cost between
//! compactions.

use freeboard_agents::{Stamp, Transcript};
use freeboard_core::snapshot::{AuditNote, SessionView, State, Verdict};
use freeboard_memory::Ledger;

use super::Memory;
use super::folds::guarded;
use crate::cursor::Cursor;

/// What one pass folds of one transcript, so that a huge one does not hold up the rest.
const BUDGET: u64 = 16 << 20;

/// For this many turns after a compaction its summary, attachments and record may still be
/// arriving.
const SETTLING: u64 = 20;

/// The audit that one session's row shows.
#[derive(Default)]
pub struct RowAudit {
    pub note: Option<AuditNote>,
    /// Held only while it is behind or the compaction is settling.
    cursor: Option<Cursor<Ledger>>,
    /// What the note was made from: the count of compactions, the count of edits, and the ledger
    /// that hooks keep.
    basis: (u64, u64, Option<Stamp>),
}

impl RowAudit {
    /// Brings the note up to date. `edit_count` is the count in the session's state.
    pub fn update(
        &mut self,
        memory: &Memory,
        transcript: &Transcript,
        view: &SessionView,
        edit_count: u64,
    ) {
        if view.compactions == 0 {
            *self = Self::default();
            return;
        }
        let basis = (
            view.compactions,
            edit_count,
            Stamp::of(&memory.cache.path::<Ledger>(transcript)),
        );
        let moved = std::mem::replace(&mut self.basis, basis) != basis;
        if (moved || self.cursor.is_some())
            && guarded(|| self.read(memory, transcript, view, moved)).is_none()
        {
            let verdict = Verdict::Unverifiable;
            self.note = Some(AuditNote {
                line: 0,
                verdict,
                unrestored: 0,
                restored: 0,
                briefed: false,
            });
        }
    }

    pub fn is_behind(&self) -> bool {
        self.cursor
            .as_ref()
            .is_some_and(|cursor| cursor.seen().is_none())
    }

    fn read(&mut self, memory: &Memory, transcript: &Transcript, view: &SessionView, moved: bool) {
        let mut cursor = self
            .cursor
            .take()
            .unwrap_or_else(|| memory.cache.load(transcript));
        let seen = cursor.seen();
        let Ok(caught_up) = cursor.advance(BUDGET) else {
            return;
        };
        if caught_up && (moved || seen != cursor.seen()) {
            cursor.fold.add_record(memory.handed_records(transcript));
            self.note = cursor
                .fold
                .latest_note(&memory.edits(transcript).unwrap_or_default());
        }
        let settling = cursor.fold.turns_since_compaction() < SETTLING
            && view.state != State::Ended
            && !view.parked;
        if !caught_up || settling {
            self.cursor = Some(cursor);
        }
    }
}
