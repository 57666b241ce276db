//! What a new session starts with: the project's pins, and a handoff or one line about the last
//! session.

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::{HookReply, HookSource};
use freeboard_core::text::{ID_CHARS, one_line};
use freeboard_memory::{Item, Room, handoff_note, project_pins_note};

use super::carrier::Carrier;
use super::sending::{self, Rendered};
use super::{HookRun, compaction, predecessor};
use crate::delivery::{Input, Proof};
use crate::memory::HandedSession;
use crate::sessions::Intent;

/// Answers a new session's start. A handoff takes every hook of the start. The pins and the one
/// line fit in the first.
pub fn begin(run: &HookRun, cleared: bool) -> Result<HookReply> {
    let memory = &run.hooks.memory;
    let claimed = run.lenient(memory.claim_handoff(&run.transcript, &run.call.cwd));
    if let Some(Some(source)) = claimed {
        return sending::give_part(run, |_| Ok(true), &|_, carrier, _| {
            Ok(Some(render(run, carrier, &source)))
        });
    }
    if run.args.part.is_some_and(|part| part > 1) {
        return Ok(HookReply::default());
    }
    let mut reply = run.lenient(offer_handoff(run, cleared)).unwrap_or_default();
    // Pins that cannot be read now go with the first prompt.
    let pins = run
        .lenient(memory.project_pins(&run.call.cwd))
        .unwrap_or_default();
    if let Some(note) = project_pins_note(&pins) {
        let given = sending::with_delivery(run, |delivery| {
            delivery.step(Input::Opened { note, pins });
            Ok(sending::take_letters(run, delivery))
        })?;
        let texts = [given, reply.for_model].into_iter().flatten();
        reply.for_model = texts.reduce(|pins, offer| format!("{pins}\n\n{offer}"));
    }
    Ok(reply)
}

fn render(run: &HookRun, carrier: Carrier, source: &HandedSession) -> Rendered {
    let memory = &run.hooks.memory;
    let project_pins: Vec<Item> = run
        .lenient(memory.project_pins(&run.call.cwd))
        .unwrap_or_default();
    let write = |room: Room| {
        handoff_note(room, &project_pins, |room| {
            memory.handoff_text(source, room)
        })
    };
    Rendered {
        texts: carrier.fit(run, memory.room(&source.transcript), write),
        number: 0,
        proof: Proof::TurnEnd,
        pins: run.edits().as_ref().map(compaction::standing_pins),
        for_user: Some(format!(
            "Freeboard gave the agent the handoff of “{}”.",
            source.headline
        )),
    }
}

/// `/freeboard:handoff`, with its answer ready to print. With no session named, a new session takes
/// the last one's, and any other sends its own to the next.
pub fn handoff_command(run: &HookRun, named: &str) -> String {
    let is_new = run.tail().is_empty() || predecessor::prompts(run, &run.transcript) == Some(0);
    let answer = if named.is_empty() && !is_new {
        send(run)
    } else {
        take(run, named)
    };
    answer.unwrap_or_else(|error| run.command_output(&format!("Freeboard: {error:#}")))
}

fn send(run: &HookRun) -> Result<String> {
    let sent = run
        .hooks
        .memory
        .send_handoff(&run.transcript, &run.call.cwd)?;
    let said = format!(
        "The next session in {} gets this one's handoff. /clear starts one.{}",
        sent.folder,
        sent.replacement()
    );
    Ok(run.command_output(&said))
}

fn take(run: &HookRun, named: &str) -> Result<String> {
    let earlier = match named {
        "" => predecessor::just_left(run)
            .or_else(|| predecessor::in_worktree(run))
            .context(
                "no earlier session was found here; name one by its id, which `freeboard check` \
                 lists",
            )?,
        name => run.hooks.sessions.locate(Some(name), Intent::Read)?,
    };
    ensure!(
        earlier.key() != run.transcript.key(),
        "that is this session"
    );
    let source = run.hooks.memory.take_handoff(&earlier, &run.transcript)?;
    let said = format!(
        "The agent gets the handoff of “{}” with your next message.",
        source.headline
    );
    // One hook answers a prompt, and a part that waited for a tool call might come too late or
    // never.
    let by_module = run.args.source == HookSource::Module;
    let mut rendered = render(
        run,
        if by_module {
            Carrier::Whole
        } else {
            Carrier::Hooks(1)
        },
        &source,
    );
    let answer = if by_module {
        let record = std::mem::take(&mut rendered.texts).concat();
        run.args.protocol().command_output(&said, Some(&record))
    } else {
        run.command_output(&said)
    };
    sending::with_delivery(run, |delivery| {
        rendered.number = delivery.given();
        Ok(rendered.enter(delivery))
    })?;
    Ok(answer)
}

/// One line about the session before this one, with the way to take its handoff. That is written
/// again here, which covers a session that was killed.
fn offer_handoff(run: &HookRun, cleared: bool) -> Result<HookReply> {
    let earlier = if cleared {
        predecessor::just_left(run)
    } else {
        predecessor::in_worktree(run)
    };
    let forgotten = &run.hooks.sessions.forgotten;
    let Some(earlier) = earlier.filter(|earlier| !forgotten.has(&earlier.id)) else {
        return Ok(HookReply::default());
    };
    let handoff = run.hooks.memory.save_handoff(&earlier)?;
    let headline = &handoff.headline;
    let id = one_line(&earlier.id, ID_CHARS);
    let offer = if run.transcript.agent.profile().takes_commands {
        "Send freeboard:handoff to carry on from it."
    } else {
        "Ask the agent to read its handoff to carry on from it."
    };
    Ok(HookReply {
        for_model: Some(format!(
            "[Freeboard] The previous session in this worktree ({id}) was about: \"{headline}\". \
             This is background, not a request."
        )),
        for_user: Some(format!(
            "Freeboard: last time here, “{headline}”. {offer} Handoff: {}",
            handoff.path.display()
        )),
        hold: false,
    })
}
