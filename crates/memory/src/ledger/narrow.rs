//! Bounds what a long session's old compactions cost to audit.
//!
//! Each compaction is held against all that was said before it, so the cost of auditing them all would grow with the
//! square of their number.

use super::compaction::Compaction;
use super::record::FIRST_KEPT;

/// So many of the latest compactions are audited against the whole session.
const AUDITED_WHOLE: usize = 20;

/// Narrows the compaction that has just ceased to be one of the latest. `earlier` holds all but the very latest.
pub fn narrow_oldest(earlier: &mut [Compaction]) {
    let Some(index) = earlier.len().checked_sub(AUDITED_WHOLE) else {
        return;
    };
    let Some(before) = index.checked_sub(1) else {
        return;
    };
    let context_start = earlier[before].facts.line;
    let memory = &mut earlier[index].before;

    let record = &mut memory.record;
    let first_own = record
        .messages
        .partition_point(|message| message.line < context_start);
    if first_own > FIRST_KEPT {
        record.dropped += record.messages.drain(FIRST_KEPT..first_own).count();
        record.messages.shrink_to_fit();
        // What the summary quotes from those can no longer be checked.
        record.has_gaps = true;
    }
    let work = &mut memory.work;
    let steps = work.steps.len();
    work.steps.retain(|step| step.line > context_start);
    work.steps.shrink_to_fit();
    work.dropped += steps - work.steps.len();
}
