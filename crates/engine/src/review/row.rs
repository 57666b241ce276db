//! The latest verdict of a followed session, kept up to date at next to no cost between compactions.

use freeboard_agents::{Stamp, Transcript};
use freeboard_core::memory::{Ledger, Pointers};
use freeboard_core::snapshot::{AuditNote, SessionView, State, Verdict};

use super::folds::guarded;
use crate::Engine;
use crate::cursor::Cursor;

/// What one pass folds of one transcript, so that a huge one does not hold up the rest.
const BUDGET: u64 = 16 << 20;

/// For this many turns after a compaction its summary, attachments and briefs may still be arriving.
const SETTLING: u64 = 20;

#[derive(Default)]
pub struct RowAudit {
    pub note: Option<AuditNote>,
    /// Held only while it is behind or the compaction is settling.
    cursor: Option<Cursor<Ledger>>,
    /// What the note was made from: the count of compactions, the count of marks, and the ledger that hooks keep.
    basis: (u64, u64, Option<Stamp>),
}

impl RowAudit {
    /// `marked` is the count in the session's notes.
    pub fn update(&mut self, engine: &Engine, transcript: &Transcript, view: &SessionView, marked: u64) {
        if view.compactions == 0 || (view.state == State::Ended && self.note.is_none()) {
            return *self = Self::default();
        }
        let basis = (view.compactions, marked, Stamp::of(&engine.cache_path::<Ledger>(transcript)));
        let moved = std::mem::replace(&mut self.basis, basis) != basis;
        if (moved || self.cursor.is_some()) && guarded(|| self.read(engine, transcript, view, moved)).is_none() {
            let verdict = Verdict::Unverifiable;
            self.note = Some(AuditNote { line: 0, verdict, unrestored: 0, restored: 0, briefed: false });
        }
    }

    pub fn is_behind(&self) -> bool {
        self.cursor.as_ref().is_some_and(|cursor| cursor.seen().is_none())
    }

    fn read(&mut self, engine: &Engine, transcript: &Transcript, view: &SessionView, moved: bool) {
        let mut cursor = self.cursor.take().unwrap_or_else(|| engine.cached(transcript));
        let seen = cursor.seen();
        let Ok(caught_up) = cursor.advance(BUDGET) else { return };
        if caught_up && (moved || seen != cursor.seen()) {
            let marks = engine.marks(&transcript.id).unwrap_or_default();
            self.note = cursor.fold.latest_audit(&marks, &Pointers::default()).map(|audit| audit.note());
        }
        let settling = cursor.fold.turns_since_compaction() < SETTLING && view.state != State::Ended && !view.parked;
        self.cursor = Some(cursor).filter(|_| !caught_up || settling);
    }
}
