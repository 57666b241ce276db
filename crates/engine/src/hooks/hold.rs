//! Autopilot's hold on an automatic compaction that falls in the middle of a turn. Each is one answer to one question,
//! so any fault, in Freeboard or of its absence, lets the compaction go ahead.

use std::time::Duration;

use anyhow::Result;
use freeboard_core::autopilot::{self, Imminent, LONGEST_HOLD};
use freeboard_core::event::Cause;
use freeboard_core::limit::AtTrigger;
use freeboard_core::snapshot::State;
use freeboard_core::text::short_tokens;

use super::HookRun;
use crate::compactor::fill;
use crate::config::Config;
use crate::sessions::SessionFold;

const HELD_KEPT: usize = 17;
/// A record is usually on disk within this time of its event, and a hook often runs sooner.
const WRITE_LAG: Duration = Duration::from_millis(120);
/// How long a busy client is given to write the step that it has just taken.
const STEP_WAIT: Duration = Duration::from_millis(500);

impl HookRun<'_> {
    pub(super) fn may_hold(&self, config: &Config) -> bool {
        self.transcript.agent.profile().can_hold
            && self
                .state
                .acting
                .autopilot
                .unwrap_or(config.autopilot.enabled)
    }

    pub(super) fn note_call(&self, id: Option<&str>) -> Result<()> {
        if self.state.hooks.last_call.as_deref() == id {
            Ok(())
        } else {
            self.update_progress(|progress| progress.last_call = id.map(String::from))
        }
    }

    pub(super) fn holds(&self, cause: Cause) -> Result<bool> {
        // This is recorded before anything is held: it is what lets the client's next try through.
        self.note_call(None)?;
        let Some(call) = &self.state.hooks.last_call else {
            return Ok(false);
        };
        if cause != Cause::Auto || !self.may_hold(&self.config()) {
            return Ok(false);
        }
        // The call's result, and a request that the API refused, may not be written yet, and nothing shows that they are due.
        std::thread::sleep(WRITE_LAG);
        let mut cursor = self.hooks.cache.fold::<SessionFold>(&self.transcript)?;
        self.await_writes(&mut cursor, STEP_WAIT, |fold| fold.advisor.has_call(call))?;
        let session = self.assess(&mut cursor, State::Busy);
        let (view, fold) = (&session.view, &cursor.fold);
        let imminent = Imminent {
            // A transcript that lacks the call has the count of an earlier step.
            after_tool: fold.advisor.has_call(call),
            refused: self.transcript.agent.awaits_answer(&self.last_bytes()?),
            ceiling: session
                .limit
                .ceiling
                .filter(|_| view.at_trigger == AtTrigger::Compacts && !view.estimated),
            at_milestone: fold.advisor.at_milestone(),
        };
        let (holds, held) = (
            autopilot::holds(fill(&session, fold), imminent),
            self.state.acting.held.contains(&view.compactions),
        );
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
        self.hooks.states.update(&self.transcript.id, |state| {
            state
                .acting
                .held
                .drain(..state.acting.held.len().saturating_sub(HELD_KEPT));
            state.acting.held.extend(holds.then_some(view.compactions));
            state.acting.log(view.compactions, &line);
            state.hooks.notice = Some(line);
        })?;
        Ok(holds)
    }
}
