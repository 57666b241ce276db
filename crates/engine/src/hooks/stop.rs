//! The work that is done when the agent stops, and when its session ends.

use std::time::Duration;

use anyhow::Result;
use freeboard_agents::{HookReply, RecordRoute};
use freeboard_core::snapshot::State;
use freeboard_core::text::counted;
use freeboard_memory::{Assessment, Ledger, UserEdits};
use jiff::Timestamp;

use super::carrier::Carrier;
use super::sending::{self, Rendered};
use super::warnings::{self, signed};
use super::{HookRun, compaction};
use crate::config::{Severity, Validation};
use crate::delivery::Proof;
use crate::files;
use crate::sessions::SessionFold;

/// How long a stop waits for the last reply. The client writes on a timer of 100 ms, which fires
/// late on a busy machine. Now and then it writes only after the hook has ended, so a longer wait
/// gains nothing; the next prompt's hook warns.
const REPLY_WAIT: Duration = Duration::from_millis(300);

const HELD_BACK: &str = "\n\nBefore you end this turn, check your work since the compaction \
                         against this record. This holds you back only once: to bypass it, end \
                         your turn again.";

/// The agent ends its turn. It is `occupied` if it waits for an answer or for another agent.
pub fn stopped(run: &HookRun, again: bool, replied: bool, occupied: bool) -> Result<HookReply> {
    run.lenient(run.update_state(|state| {
        state.compactor.occupied = occupied;
        state.hooks.last_call = None;
        state.hooks.waiting = false;
    }));
    let mut cursor = run.hooks.cache.fold::<SessionFold>(&run.transcript)?;
    warnings::await_writes(run, &mut cursor, REPLY_WAIT, |fold| {
        fold.gauge.has_last_reply() || !replied
    })?;
    let session = warnings::assess(run, &mut cursor, State::Idle);
    // A missing record comes first, and advice keeps until the next pause.
    if let Some(Some(reply)) = run.lenient(catch_up(run, session.config.validation, again)) {
        return Ok(reply);
    }
    let acted = run.lenient(
        run.hooks
            .compactor
            .at_stop(&run.transcript, &session, &cursor.fold),
    );
    let told = warnings::tell(run, &session, Some(cursor.fold.advisor.stable()))?;
    let for_user = warnings::together([acted.flatten().map(signed), told]);
    Ok(HookReply {
        for_user,
        ..HookReply::default()
    })
}

/// Adds what is new in the session to the archive and to its repository's lessons.
pub fn take_in(run: &HookRun) {
    run.lenient(run.hooks.archive.take_in(&run.transcript));
    run.lenient(run.hooks.lessons.take_in(&run.transcript));
}

/// Archives a session that ends, and saves its handoff and its history.
pub fn ended(run: &HookRun) -> Result<()> {
    run.lenient(run.update_state(|state| {
        state.ended = Some(Timestamp::now());
        state.hooks.has_plugin = false;
        state.compactor.request = None;
        state.compactor.client = None;
    }));
    if !run.tail().is_empty() {
        take_in(run);
        bring_up_to_date(run)?;
        if !run.is_forgotten() {
            run.hooks.memory.save_handoff(&run.transcript)?;
        }
        run.hooks
            .history
            .record(&run.transcript, run.state.hooks.recorded)?;
    }
    if run.is_forgotten() {
        files::remove(&run.hooks.states.folder(&run.transcript.id))?;
    }
    run.hooks.history.prune()?;
    run.hooks.archive.expire(run.transcript.root.as_slice())
}

/// Writes the state file, and notes what the transcript shows to have arrived.
fn bring_up_to_date(run: &HookRun) -> Result<(Ledger, Option<UserEdits>)> {
    let ledger = run.ledger()?;
    let edits = run.edits();
    let now = Assessment::of_ledger(&ledger, &edits.clone().unwrap_or_default());
    run.save_state(&ledger, &now, run.state.hooks.marker.as_deref());
    if !run.delivery().letters().is_empty() {
        run.lenient(sending::with_delivery(run, |delivery| {
            sending::confirm(run, delivery)
        }));
    }
    if edits.is_some() {
        run.lenient(run.hooks.memory.settle_handoffs(Some(&run.transcript.id)));
    }
    Ok((ledger, edits))
}

/// Brings the state file and the history up to date, and deals with a compaction whose record was
/// not given back.
fn catch_up(run: &HookRun, validation: Validation, again: bool) -> Result<Option<HookReply>> {
    let (ledger, edits) = bring_up_to_date(run)?;
    let progress = &run.state.hooks;
    let number = ledger.compactions();
    // This is tried once for each compaction, since `stats` and the app make up for a failure.
    if number != progress.recorded
        && run
            .lenient(run.update_progress(|progress| progress.recorded = number))
            .is_some()
    {
        run.lenient(run.hooks.history.record(&run.transcript, progress.recorded));
    }
    // By any other route, a record that has not gone is still to go with the next request.
    if run.transcript.agent.profile().record_route != RecordRoute::AtStart {
        return Ok(None);
    }
    let is_new = progress.checked != number;
    let may_block =
        validation.severity == Severity::Blocker && progress.blocked != number && !again;
    if !validation.enabled || !(is_new || may_block) {
        return Ok(None);
    }
    let Some(assessment) = ledger.latest_assessment(&edits.clone().unwrap_or_default()) else {
        return Ok(None);
    };
    let lost = assessment
        .alarms()
        .filter(|found| found.is_unrestored())
        .count();
    let is_owed = is_new && sending::is_record_owed(run, &mut run.delivery())?;
    let blocks = may_block && lost > 0;
    // This is recorded before anything is said, since a block that could not be recorded would come
    // again at every stop.
    run.update_progress(|progress| {
        progress.checked = number;
        if blocks {
            progress.blocked = number;
        }
    })?;
    if lost == 0 && !is_owed {
        return Ok(None);
    }
    let ending = if blocks { HELD_BACK } else { "" };
    let mut texts =
        compaction::record_texts(run, &assessment, Carrier::Hooks(1), edits.is_some(), ending)
            .texts;
    // A stop's answer reaches the agent only by holding it back. Otherwise the record waits for the
    // next prompt.
    let for_model = if blocks { texts.pop() } else { None };
    let pins = edits.as_ref().map(compaction::standing_pins);
    let rendered = Rendered {
        texts,
        number,
        proof: Proof::TurnEnd,
        pins,
        for_user: None,
    };
    sending::with_delivery(run, |delivery| Ok(rendered.enter(delivery)))?;
    let lack = match lost {
        0 => String::new(),
        _ => format!(", and the summary may lack {}", counted(lost, "item")),
    };
    let remedy = if blocks {
        "The agent was held back once to get it."
    } else {
        "The agent gets it with your next prompt."
    };
    let for_user = Some(signed(format!(
        "the record was not given back after the last compaction{lack}. {remedy}"
    )));
    Ok(Some(HookReply {
        for_model,
        for_user,
        hold: false,
    }))
}
