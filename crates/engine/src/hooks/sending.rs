//! Connects the hooks to the delivery state machine: it tells the machine what the transcript and
//! the store show, and prints what the machine hands out.

use anyhow::Result;
use freeboard_agents::{HookEvent, HookReply, HookSource, RecordRoute};
use freeboard_memory::{Item, is_record};

use super::HookRun;
use super::carrier::Carrier;
use crate::cursor::Since;
use crate::delivery::{
    Action, Asker, Delivery, Input, Letter, PinsMark, Proof, Sight, Stage, Topic,
};

/// A record that is ready to go.
pub struct Rendered {
    /// One for each hook that carries it.
    pub texts: Vec<String>,
    /// The number of its compaction, or 0 for a handoff.
    pub number: u32,
    pub proof: Proof,
    /// The pins that it holds. `None` where the store could not be read.
    pub pins: Option<Vec<Item>>,
    pub for_user: Option<String>,
}

/// Writes a record out, given the delivery's state and the summary if that is known. `None` puts it
/// off.
pub type Render<'a> = &'a dyn Fn(&Delivery, Carrier, Option<&str>) -> Result<Option<Rendered>>;

impl Rendered {
    /// Hands it to the machine, and gives the line for the user.
    pub fn enter(self, delivery: &mut Delivery) -> Option<String> {
        let Self {
            texts,
            number,
            proof,
            pins,
            for_user,
        } = self;
        delivery.step(Input::Rendered {
            texts,
            number,
            proof,
            pins,
        });
        for_user
    }
}

/// Runs `work` on the session's delivery and saves it. Where nothing can be written, it runs on a
/// blank one.
pub fn with_delivery<T>(run: &HookRun, work: impl FnOnce(&mut Delivery) -> Result<T>) -> Result<T> {
    let Some(mut held) = run.lenient(run.hooks.memory.deliveries.hold(&run.transcript.id)) else {
        return work(&mut Delivery::default());
    };
    let outcome = work(&mut held.state);
    run.lenient(held.save());
    outcome
}

/// Queues a text for the next prompt or tool result.
pub fn post(run: &HookRun, topic: Topic, text: String) -> Result<()> {
    run.step(Input::Posted { topic, text }).map(drop)
}

/// This hook's part of what a session is given at its start. Its siblings run at the same time, and
/// the first to come renders for all of them.
pub fn give_part(
    run: &HookRun,
    is_due: impl FnOnce(&Delivery) -> Result<bool>,
    render: Render,
) -> Result<HookReply> {
    let by = match run.args.source {
        HookSource::Module => Asker::Module,
        _ => Asker::Part(run.args.part.unwrap_or(1)),
    };
    with_delivery(run, |delivery| {
        let asked = Input::Asked {
            by,
            at: run.tail().position(),
            due: is_due(delivery)?,
        };
        let mut reply = HookReply::default();
        let mut action = delivery.step(asked.clone());
        if let Action::Render { summary } = &action
            && let Some(rendered) = render(delivery, Carrier::at_start(run), summary.as_deref())?
        {
            reply.for_user = rendered.enter(delivery);
            action = delivery.step(asked);
        }
        if let Action::Give(text) = action {
            reply.for_model = Some(text);
        }
        Ok(reply)
    })
}

/// What a prompt's or a tool's hook carries: a record that its own hooks did not give, and the
/// letters that wait.
pub fn carry(run: &HookRun, render: Render) -> Result<HookReply> {
    let known = run.delivery();
    let mark = pins_mark(run, &known);
    let is_compacting = matches!(known.stage(), Stage::Compacting { .. });
    if known.letters().is_empty() && !is_compacting && mark == known.pins_mark() {
        return Ok(HookReply::default());
    }
    // Without the saved state every hook would send the same again, so nothing is sent.
    let mut held = run.hooks.memory.deliveries.hold(&run.transcript.id)?;
    let delivery = &mut held.state;
    let mut reply = HookReply::default();
    run.lenient(confirm(run, delivery));
    if run.lenient(is_record_owed(run, delivery)) == Some(true)
        && let Some(Some(rendered)) = run.lenient(render(delivery, Carrier::Hooks(1), None))
    {
        reply.for_user = rendered.enter(delivery);
    }
    if mark != delivery.pins_mark()
        && let Some(edits) = run.edits()
    {
        delivery.step(Input::PinsRead { edits, mark });
    }
    reply.for_model = take_letters(run, delivery);
    held.save()?;
    Ok(reply)
}

/// As many waiting letters as this hook can carry.
pub fn take_letters(run: &HookRun, delivery: &mut Delivery) -> Option<String> {
    let measure = run.transcript.agent.profile().hook_text_size;
    match delivery.step(Input::Carrying {
        at: run.tail().position(),
        measure,
    }) {
        Action::Give(text) => Some(text),
        _ => None,
    }
}

/// A tool's hook goes by the session's count of edits alone. A prompt's also asks the store, which
/// covers a command that was killed before it counted its edit, and a project's pin that was made
/// while the session lay idle.
fn pins_mark(run: &HookRun, delivery: &Delivery) -> PinsMark {
    let last = delivery.pins_mark();
    if run.is_subagent() {
        return last;
    }
    let store = match run.call.event {
        HookEvent::Prompt => run.hooks.memory.store.change_count(),
        _ => last.store,
    };
    PinsMark {
        edits: run.state.edit_count,
        store,
    }
}

/// Whether an announced compaction has been written with no record after it. One that never came is
/// forgotten.
pub fn is_record_owed(run: &HookRun, delivery: &mut Delivery) -> Result<bool> {
    let Stage::Compacting { from, .. } = *delivery.stage() else {
        return Ok(false);
    };
    if run.transcript.agent.profile().record_route != RecordRoute::AtStart {
        return Ok(false);
    }
    let since = run.tail().since(from)?;
    let has_arrived = since.injected.iter().any(|text| is_record(text));
    let is_owed = since.compacted && !has_arrived;
    if !is_owed && (has_arrived || since.paused || since.is_partial) {
        delivery.step(Input::Abandoned);
    }
    Ok(is_owed)
}

/// Tells the machine what the transcript shows of each letter that was sent.
pub fn confirm(run: &HookRun, delivery: &mut Delivery) -> Result<()> {
    let sent: Vec<Letter> = delivery
        .letters()
        .iter()
        .filter(|letter| letter.sent.is_some())
        .cloned()
        .collect();
    for together in sent.chunk_by(|a, b| a.sent == b.sent) {
        let since = run.tail().since(together[0].sent.unwrap_or_default())?;
        for letter in together {
            if let Some(sight) = sight(letter, &since, &run.call.event) {
                delivery.step(Input::Seen {
                    topic: letter.topic.clone(),
                    sight,
                });
            }
        }
    }
    Ok(())
}

/// `None` while the client may still write the letter.
fn sight(letter: &Letter, since: &Since, event: &HookEvent) -> Option<Sight> {
    // Past what is read, a letter is taken to be there.
    if since.is_partial
        || since
            .injected
            .iter()
            .any(|text| text.contains(letter.sample()))
    {
        return Some(Sight::Shown);
    }
    // A tool's hook can run before the client has written what a sibling sent.
    let turn_ended = since.paused && *event != HookEvent::AfterTool;
    match letter.proof {
        Proof::NextHook => Some(Sight::Missing),
        Proof::Compaction if since.compacted => Some(Sight::Missing),
        Proof::Compaction => turn_ended.then_some(Sight::Obsolete),
        Proof::TurnEnd => turn_ended.then_some(Sight::Missing),
    }
}
