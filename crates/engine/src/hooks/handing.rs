//! Gives the record to clients that start no new context after a compaction, and whose transcripts
//! do not show it.

use anyhow::Result;
use freeboard_agents::{HookReply, RecordRoute};
use freeboard_memory::{Assessment, UserEdits};

use super::carrier::Carrier;
use super::{HookRun, compaction, failure};
use crate::delivery::{Delivery, HandedRecord, Input, Revision, Stage};
use crate::sessions::SessionFold;

/// The record for a request that holds this summary. It is repeated word for word, so that the
/// prompt cache holds, until a rewind or a dismissal has it written again. Any fault leaves the
/// request as it was.
pub fn before_request(run: &HookRun, summary: &str, is_unique: bool) -> Result<()> {
    let deliveries = &run.hooks.memory.deliveries;
    let mut revision = Revision {
        dismissals: run.state.dismissal_count,
        rewinds: 0,
    };
    let goes_with_it = |handed: &HandedRecord| handed.summary.as_deref() == Some(summary);
    // A unique mark spares reading the session.
    if is_unique
        && let Some(number) = run.state.hooks.handed
        && let Some(handed) = deliveries.handed(&run.transcript, number)
        && goes_with_it(&handed)
    {
        return repeat(run, number, handed, revision);
    }
    let session = run.hooks.cache.fold::<SessionFold>(&run.transcript)?.fold;
    revision.rewinds = session.rewinds;
    let number = session.gauge.compactions.try_into()?;
    if let Some(handed) = deliveries.handed(&run.transcript, number)
        && goes_with_it(&handed)
        && handed.is_for(&session.compaction_id)
    {
        // An undo can make an earlier compaction the latest again.
        if run.state.hooks.handed != Some(number) {
            run.lenient(deliveries.note_handed(&run.transcript.id, number, &handed));
        }
        return repeat(run, number, handed, revision);
    }
    give_first(run, summary, revision)
}

/// Gives the record with the first request that holds this summary.
fn give_first(run: &HookRun, summary: &str, revision: Revision) -> Result<()> {
    // A subagent's request can come under its parent's name, with a summary of its own.
    let ledger = run.ledger()?;
    let Some(latest) = ledger
        .latest_facts()
        .filter(|latest| latest.id.ends_with(summary))
    else {
        return Ok(());
    };
    let mut held = run.hooks.memory.deliveries.hold(&run.transcript.id)?;
    let blank = HandedRecord {
        compaction: Some(latest.id.clone()),
        summary: Some(summary.into()),
        text: String::new(),
        revision,
    };
    run.print(hand_over(run, &mut held.state, blank)?);
    run.lenient(held.save());
    if run.transcript.agent.profile().announces_compaction {
        return Ok(());
    }
    // This is the first sign of the compaction, and no file has changed since it began.
    let now = Assessment::of_ledger(&ledger, &run.edits().unwrap_or_default());
    compaction::checkpoint(run, &ledger, &now, latest.cause)
}

/// Gives a record that has gone before, as it should be at this revision.
fn repeat(run: &HookRun, number: u32, mut handed: HandedRecord, revision: Revision) -> Result<()> {
    if run.is_forgotten() {
        // No copy is kept of a forgotten session's record.
        handed.text = written_anew(run, run.edits())?;
    } else if handed.revision != revision {
        // The old record is better than none, and the next request tries again.
        if let Some(edits) = run.edits()
            && let Some(text) = run.lenient(written_anew(run, Some(edits)))
        {
            handed.text = text;
            handed.revision = revision;
            let deliveries = &run.hooks.memory.deliveries;
            run.lenient(deliveries.keep_handed(&run.transcript.id, number, &handed));
        }
    }
    run.print(reply(handed.text, None));
    Ok(())
}

/// The record of the latest compaction. `edits` is `None` where the store cannot be read.
fn written_anew(run: &HookRun, edits: Option<UserEdits>) -> Result<String> {
    let store_works = edits.is_some();
    let latest = run.ledger()?.latest_assessment(&edits.unwrap_or_default());
    Ok(match latest {
        Some(latest) if run.config().validation.enabled => {
            compaction::record_texts(run, &latest, Carrier::Whole, store_works, "")
                .texts
                .concat()
        }
        _ => String::new(),
    })
}

/// The record for the first prompt or tool call since a compaction was announced, by the route of
/// that name. It is empty for any other call or route.
pub fn with_next_call(run: &HookRun) -> Result<HookReply> {
    let is_due = |delivery: &Delivery| matches!(delivery.stage(), Stage::Compacting { .. });
    if !takes_next_call(run) || !is_due(&run.delivery()) {
        return Ok(HookReply::default());
    }
    // Several calls can run at once, and only one of them is to carry it.
    let mut held = run.hooks.memory.deliveries.hold(&run.transcript.id)?;
    let Stage::Compacting { from, .. } = *held.state.stage() else {
        return Ok(HookReply::default());
    };
    let since = run.tail().since(from)?;
    let mut reply = HookReply::default();
    if since.compaction_failed && !since.compacted {
        held.state.step(Input::Abandoned);
    } else {
        reply = hand_over(run, &mut held.state, HandedRecord::default())?;
    }
    held.save()?;
    Ok(reply)
}

/// A session by that route is resumed. A compaction that its last process did not finish will never
/// come.
pub fn resumed(run: &HookRun) -> Result<()> {
    if let Stage::Compacting { from, .. } = *run.delivery().stage()
        && !run.tail().since(from)?.compacted
    {
        run.step(Input::Abandoned)?;
    }
    Ok(())
}

/// Whether the record goes with the next prompt or tool call.
pub fn takes_next_call(run: &HookRun) -> bool {
    matches!(
        run.transcript.agent.profile().record_route,
        RecordRoute::NextCall(_)
    )
}

/// A compaction is announced that will have this number. Whatever was handed over under it before
/// is not in the new context.
pub fn begin_compaction(run: &HookRun, number: u32) -> Result<()> {
    if !takes_next_call(run) {
        return Ok(());
    }
    let deliveries = &run.hooks.memory.deliveries;
    deliveries.drop_handed(&run.transcript.id, number)
}

/// Writes the record out, and keeps a copy of it in `handed` before the client has it.
fn hand_over(
    run: &HookRun,
    delivery: &mut Delivery,
    mut handed: HandedRecord,
) -> Result<HookReply> {
    let Some(mut rendered) = compaction::render(run, delivery, Carrier::Whole, None)? else {
        return Ok(HookReply::default());
    };
    let record = std::mem::take(&mut rendered.texts).concat();
    if !run.is_forgotten() {
        handed.text.clone_from(&record);
    }
    let deliveries = &run.hooks.memory.deliveries;
    deliveries.keep_handed(&run.transcript.id, rendered.number, &handed)?;
    run.lenient(failure::begin_context(run));
    Ok(reply(record, rendered.enter(delivery)))
}

fn reply(record: String, for_user: Option<String>) -> HookReply {
    HookReply {
        for_model: Some(record).filter(|record| !record.is_empty()),
        for_user,
        hold: false,
    }
}
