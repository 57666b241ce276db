//! Autopilot's hold on an automatic compaction that falls in the middle of a turn. Each is one
//! answer to one question, so any fault, in Freeboard or of its absence, lets the compaction go
//! ahead.

use std::time::Duration;

use anyhow::Result;
use freeboard_core::autopilot::{self, Imminent, LONGEST_HOLD};
use freeboard_core::event::Cause;
use freeboard_core::limit::AtTrigger;
use freeboard_core::snapshot::State;
use freeboard_core::text::short_tokens;

use super::{HookRun, warnings};
use crate::compactor::fill;
use crate::config::Config;
use crate::sessions::SessionFold;

/// How many held compactions a session remembers: one for each context that its gauge does.
const HELD_KEPT: usize = 17;
/// A record is usually on disk within this time of its event, and a hook often runs sooner.
const WRITE_LAG: Duration = Duration::from_millis(120);
/// How long a busy client is given to write the step that it has just taken.
const STEP_WAIT: Duration = Duration::from_millis(500);

/// Whether autopilot is on in this session, and its client lets a hook put a compaction off.
pub fn may_hold(run: &HookRun, config: &Config) -> bool {
    run.transcript.agent.profile().can_hold
        && run
            .state
            .compactor
            .autopilot
            .unwrap_or(config.autopilot.enabled)
}

/// Notes the latest tool call, or with `None` that there has been none since the client last asked.
pub fn note_call(run: &HookRun, id: Option<&str>) -> Result<()> {
    if run.state.hooks.last_call.as_deref() == id {
        Ok(())
    } else {
        run.update_progress(|progress| progress.last_call = id.map(String::from))
    }
}

/// Decides whether to put off the compaction that the client has announced, and notes why.
pub fn holds(run: &HookRun, cause: Cause) -> Result<bool> {
    // This is recorded before anything is held: it is what lets the client's next try through.
    note_call(run, None)?;
    let Some(call) = &run.state.hooks.last_call else {
        return Ok(false);
    };
    if cause != Cause::Auto || !may_hold(run, &run.config()) {
        return Ok(false);
    }
    // The call's result, and a request that the API refused, may not be written yet, and nothing
    // shows that they are due.
    std::thread::sleep(WRITE_LAG);
    let mut cursor = run.hooks.cache.fold::<SessionFold>(&run.transcript)?;
    warnings::await_writes(run, &mut cursor, STEP_WAIT, |fold| {
        fold.advisor.has_call(call)
    })?;
    let session = warnings::assess(run, &mut cursor, State::Busy);
    let view = &session.view;
    let fold = &cursor.fold;
    let is_ceiling_sure = view.at_trigger == AtTrigger::Compacts && !view.estimated;
    let imminent = Imminent {
        // A transcript that lacks the call has the count of an earlier step.
        after_tool: fold.advisor.has_call(call),
        refused: run.tail().awaits_answer()?,
        ceiling: if is_ceiling_sure {
            session.limit.ceiling
        } else {
            None
        },
        at_milestone: fold.advisor.at_milestone(),
    };
    let holds = autopilot::holds(fill(&session, fold), imminent);
    let held = run.state.compactor.held.contains(&view.compactions);
    let line = match (holds, held) {
        (true, false) => format!(
            "Autopilot holds a compaction until a good moment, for at most {} more tokens.",
            short_tokens(LONGEST_HOLD)
        ),
        (false, true) if imminent.at_milestone => {
            "Autopilot let the compaction go, after a commit or a passing test.".into()
        }
        (false, true) => format!(
            "Autopilot let the compaction go at {} tokens, since a longer hold was not safe.",
            short_tokens(view.load())
        ),
        _ => return Ok(holds),
    };
    run.update_state(|state| {
        state
            .compactor
            .held
            .drain(..state.compactor.held.len().saturating_sub(HELD_KEPT));
        state
            .compactor
            .held
            .extend(holds.then_some(view.compactions));
        state.compactor.log(view.compactions, &line);
        state.hooks.notice = Some(line);
    })?;
    Ok(holds)
}
