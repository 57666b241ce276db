//! A compaction's hooks, in order: steer and checkpoint, catch the summary, give the record, and
//! audit again.

use anyhow::Result;
use freeboard_agents::{HOOK_OUTPUT_LIMIT, HookReply, RecordRoute};
use freeboard_core::event::{Cause, Line};
use freeboard_core::request::Method;
use freeboard_core::secret::mask;
use freeboard_core::text::{ID_CHARS, counted, one_line};
use freeboard_memory::{Assessment, Change, Ledger, MessageCount, PLAIN_STEERING, UserEdits};
use jiff::Timestamp;

use super::carrier::Carrier;
use super::sending::{self, Rendered};
use super::{HookRun, handing, hold};
use crate::compactor::Outcome;
use crate::delivery::{Delivery, Input, Proof, Stage, Topic};
use crate::files::append_line;
use crate::sessions::Flags;

/// The size at which the log of compactions starts again.
const LOG_BYTES: u64 = 1 << 20;
/// The most that is sent after the record, once the real summary is known.
const SUPPLEMENT: usize = HOOK_OUTPUT_LIMIT / 4;
/// How many characters of a lost sentence the user's line quotes.
const QUOTED_LOSS: usize = 70;

/// Answers the hook before a compaction: holds it, or steers it and saves a checkpoint. The answer
/// is printed before the checkpoint is made, since git may take longer than a hook has.
pub fn announced(run: &HookRun, cause: Cause, is_steered: bool) -> Result<()> {
    if !run.is_subagent() && run.lenient(hold::holds(run, cause)) == Some(true) {
        run.print(HookReply {
            hold: true,
            ..HookReply::default()
        });
        return Ok(());
    }
    if !adds_to_every_request(run) {
        let at = run.tail().position();
        run.lenient(run.step(Input::Announced { at, cause }));
    }
    let config = run.config();
    let ledger = if run.is_subagent() {
        None
    } else {
        run.lenient(run.ledger())
    };
    if let Some(ledger) = &ledger {
        run.lenient(handing::begin_compaction(run, ledger.compactions() + 1));
    }
    let now = ledger
        .as_ref()
        .map(|ledger| Assessment::of_ledger(ledger, &run.edits().unwrap_or_default()));
    if config.hooks.steer && !is_steered {
        let is_own = ledger
            .as_ref()
            .is_some_and(|ledger| !may_be_a_subagents(run, ledger, cause));
        let for_model = match &now {
            Some(now) if is_own => now.steering(config.validation.enabled),
            _ if config.validation.enabled && !run.tail().is_empty() => Some(PLAIN_STEERING.into()),
            _ => None,
        };
        run.print(HookReply {
            for_model,
            ..HookReply::default()
        });
    }
    match (&ledger, &now) {
        (Some(ledger), Some(now)) => checkpoint(run, ledger, now, cause),
        _ => Ok(()),
    }
}

/// Whether the client asks for the record with each request that holds a summary. Such a client
/// needs no announcement.
fn adds_to_every_request(run: &HookRun) -> bool {
    run.transcript.agent.profile().record_route == RecordRoute::EveryRequest
}

/// Whether the compaction could be a subagent's. Older clients give a subagent's compaction the
/// parent's hooks, with nothing to tell the two apart.
fn may_be_a_subagents(run: &HookRun, ledger: &Ledger, cause: Cause) -> bool {
    let names_them = run
        .transcript
        .agent
        .names_subagents(ledger.client_version());
    !names_them && !run.is_subagent() && cause != Cause::Manual && ledger.is_delegating()
}

/// Saves the state file and the checkpoint, and logs the compaction.
pub fn checkpoint(run: &HookRun, ledger: &Ledger, now: &Assessment, cause: Cause) -> Result<()> {
    if run.is_forgotten() {
        return Ok(());
    }
    let (session, _) = run
        .hooks
        .sessions
        .current(&run.transcript, Flags::default())?;
    let view = &session.view;
    let cause = if cause == Cause::Manual {
        "manual"
    } else {
        "auto"
    };
    let marker = format!("{:.0} {cause} at {}", Timestamp::now(), view.fill());
    let state = run.save_state(ledger, now, Some(&marker));
    let line = format!(
        "{marker}, session {} in {}",
        one_line(&view.id, ID_CHARS),
        view.place()
    );
    let log = run.hooks.context.data.join("compactions.log");
    run.lenient(append_line(&log, &line, LOG_BYTES));
    run.lenient(run.update_progress(|progress| progress.marker = Some(marker)));
    run.hooks.preparer.checkpoint(&session, &state).map(drop)
}

/// Keeps the summary that a request beside the conversation has brought, while a compaction is
/// under way.
pub fn side_reply(run: &HookRun, summary: Option<&str>) -> Result<()> {
    if !matches!(run.delivery().stage(), Stage::Compacting { .. }) {
        return Ok(());
    }
    run.step(Input::SideReply(
        summary.map(|summary| mask(summary).into()),
    ))?;
    // A very long transcript that the announcement could not finish is read on here.
    run.ledger().map(drop)
}

/// A session starts again after a compaction.
pub fn restarted(run: &HookRun) -> Result<HookReply> {
    // Codex can run the hooks of several compactions together, after the last of them.
    let is_due = |delivery: &Delivery| {
        let is_written = run.transcript.agent.profile().writes_before_hooks;
        let is_announced = matches!(delivery.stage(), Stage::Compacting { .. });
        Ok(!is_written
            || is_announced
            || delivery.given() == 0
            || run.ledger()?.compactions() != delivery.given())
    };
    sending::give_part(run, is_due, &|delivery, carrier, summary| {
        render(run, delivery, carrier, summary)
    })
}

/// After a manual compaction Codex asks for the record only with the next prompt, and the user may
/// have quit first.
pub fn resumed(run: &HookRun) -> Result<HookReply> {
    let is_due = |delivery: &Delivery| sending::is_record_owed(run, &mut delivery.clone());
    sending::give_part(run, is_due, &|delivery, carrier, summary| {
        render(run, delivery, carrier, summary)
    })
}

/// Writes out the record of the compaction in hand. Some agents have written that to the transcript
/// by now, and others write it only after these hooks.
pub fn render(
    run: &HookRun,
    delivery: &Delivery,
    carrier: Carrier,
    summary: Option<&str>,
) -> Result<Option<Rendered>> {
    let ledger = run.ledger()?;
    let is_written = match *delivery.stage() {
        Stage::Compacting { from, .. } => run.tail().since(from)?.compacted,
        _ => adds_to_every_request(run) || ledger.is_just_compacted(),
    };
    // In doubt the record waits until the parent's own transcript shows the compaction.
    let in_doubt = !is_written && may_be_a_subagents(run, &ledger, delivery.cause());
    if in_doubt || (run.is_subagent() && !ledger.is_delegated()) {
        return Ok(None);
    }
    let number = ledger.compactions() + u32::from(!is_written);
    let proof = if run.transcript.agent.profile().writes_before_hooks {
        Proof::NextHook
    } else if is_written {
        Proof::TurnEnd
    } else {
        Proof::Compaction
    };
    if !run.is_subagent() {
        run.lenient(run.update_progress(|progress| progress.start_context(number)));
    }
    if !run.config().validation.enabled {
        return Ok(Some(Rendered {
            texts: Vec::new(),
            number,
            proof,
            pins: None,
            for_user: None,
        }));
    }
    let edits = run.edits();
    let known = edits.clone().unwrap_or_default();
    let latest = if is_written {
        ledger.latest_assessment(&known)
    } else {
        None
    };
    let assessment = latest.unwrap_or_else(|| {
        let kept = kept_prompts(run, &ledger);
        Assessment::ahead(&ledger, kept, delivery.cause(), summary, &known)
    });
    let RecordTexts { texts, messages } =
        record_texts(run, &assessment, carrier, edits.is_some(), "");
    let for_user = if run.is_subagent() || texts.is_empty() {
        None
    } else {
        Some(given_back(&assessment, messages))
    };
    let pins = edits.as_ref().map(standing_pins);
    Ok(Some(Rendered {
        texts,
        number,
        proof,
        pins,
        for_user,
    }))
}

/// The lines of the prompts that the client is sure to carry over a compaction that it has not
/// finished.
fn kept_prompts(run: &HookRun, ledger: &Ledger) -> Vec<Line> {
    let RecordRoute::NextCall(kept) = run.transcript.agent.profile().record_route else {
        return Vec::new();
    };
    let messages = ledger.messages();
    let bytes = messages.iter().map(|message| message.text.len() as u64);
    if !kept.holds(messages.len(), bytes.sum()) {
        return Vec::new();
    }
    let prompts = messages.iter().filter(|message| message.starts_turn());
    prompts.map(|message| message.line).collect()
}

pub fn standing_pins(edits: &UserEdits) -> Vec<freeboard_memory::Item> {
    edits.standing_pins().cloned().collect()
}

/// A record that is written out for its carrier.
pub struct RecordTexts {
    /// One for each hook that carries it.
    pub texts: Vec<String>,
    pub messages: MessageCount,
}

/// The record with `ending` after it, as the carrier's texts. A store that has just failed is not
/// asked for the earlier sessions, since each wait for it takes from the hook's time.
pub fn record_texts(
    run: &HookRun,
    assessment: &Assessment,
    carrier: Carrier,
    store_works: bool,
    ending: &str,
) -> RecordTexts {
    let memory = &run.hooks.memory;
    let earlier = if store_works && !run.is_subagent() {
        run.lenient(memory.handed_over(&run.transcript))
    } else {
        None
    };
    let earlier = earlier.unwrap_or_default();
    let by_path = format!(
        "`freeboard show '{}' --line N`",
        run.transcript.path.display()
    );
    let mut room = memory.room(&run.transcript);
    if run.is_subagent() {
        // The agent's tools read the parent's session.
        room.reader = Some(&by_path);
    }
    let mut messages = MessageCount::default();
    let texts = carrier.fit(run, room, |room| {
        let (record, count) = assessment.counted_restoration(room.less(ending.len()), &earlier);
        messages = count;
        record + ending
    });
    RecordTexts { texts, messages }
}

/// Audits the real summary, once the record has gone. Nothing printed here reaches the agent, so
/// what is still missing waits for its next prompt or tool result.
pub fn audit_again(run: &HookRun, summary: &str) -> Result<()> {
    let delivery = run.delivery();
    let record = delivery.record();
    // A hook that changed the compaction can bring this event before the start, which then gives
    // everything.
    if !matches!(delivery.stage(), Stage::Offered { .. }) || record.is_empty() {
        return Ok(());
    }
    let edits = run.edits().unwrap_or_default();
    let assessment = Assessment::ahead(
        &run.ledger()?,
        Vec::new(),
        delivery.cause(),
        Some(summary),
        &edits,
    );
    match assessment.still_missing(&record, SUPPLEMENT) {
        Some(text) => sending::post(run, Topic::Supplement, text),
        None => Ok(()),
    }
}

/// `/freeboard:compact`, with its answer ready to print. The module takes the request up once this
/// command has ended.
pub fn instant_command(run: &HookRun) -> String {
    let said = match run
        .hooks
        .compactor
        .send_request(&run.transcript, Method::Instant)
    {
        Ok(Some(Outcome::Refused(why))) => {
            format!("Freeboard cannot compact in an instant: {why}.")
        }
        Ok(_) => "Freeboard compacts this session in an instant.".into(),
        Err(error) => format!("Freeboard: {error:#}"),
    };
    run.command_output(&said)
}

/// The user's line. It leads with the fact, and the audit's guess follows.
fn given_back(assessment: &Assessment, messages: MessageCount) -> String {
    let said = counted(messages.said, "message");
    let fact = match messages.given {
        0 => "Freeboard: the record was given back.".into(),
        given if given < messages.said => {
            format!("Freeboard: the record was given back, with {given} of your {said}.")
        }
        _ => format!("Freeboard: the record was given back, with your {said}."),
    };
    let Some(worst) = assessment.alarms().max_by_key(|found| found.rank) else {
        return fact;
    };
    let fault = match worst.change {
        Some(Change::Invented) => "have invented",
        Some(_) => "have changed",
        None => "lack",
    };
    let others = match assessment.alarms().count() {
        1 => String::new(),
        count => format!(", one of {count} findings"),
    };
    format!(
        "{fact} The summary may {fault} “{}”{others}",
        one_line(&worst.item.text, QUOTED_LOSS)
    )
}
