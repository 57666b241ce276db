//! What the user is told in the agent's own window, and the work that is done when the agent stops.

use std::time::Duration;

use anyhow::Result;
use freeboard_agents::{HookReply, Registry};
use freeboard_core::alert;
use freeboard_core::event::Tokens;
use freeboard_core::memory::{Audit, Pointers};
use freeboard_core::snapshot::{Risk, State};
use freeboard_core::text::{clip, counted};

use super::Visit;
use crate::Flags;
use crate::config::{Severity, Validation};
use crate::cursor::Cursor;
use crate::watch::{Session, Watch};

/// A reply is on disk 10 to 40 ms after it ends, and the Stop hook often runs sooner.
const REPLY_WAIT: (u32, Duration) = (12, Duration::from_millis(10));
/// How many bytes behind the gauge may be for a per-tool hook to catch it up: once for each threshold that is crossed,
/// and where no threshold is known yet. Past that, the next stop does the work.
const CATCH_UP_ON_CROSSING: u64 = 8 << 20;
const CATCH_UP_AT_FIRST: u64 = 256 << 10;

impl Visit<'_> {
    pub(super) fn count_call(&self, tool: &str) -> Result<HookReply> {
        let mut rules = self.config().advice.reminder.clone();
        let given = self.engine.context.variable("COMPACT_THRESHOLD").and_then(|count| count.trim().parse().ok());
        rules.threshold = given.filter(|count| *count > 0).or(rules.threshold);
        if !rules.counts(tool) {
            return Ok(HookReply::default());
        }
        let message = self.relay(|relay| relay.reminder.count(tool, &rules))?;
        Ok(HookReply { for_model: None, for_user: message.map(signed) })
    }

    /// The hook itself shows that the session is running, and in which state.
    fn assess(&self, cursor: &mut Cursor<Watch>, state: State) -> Session {
        let notes = self.engine.notes(&self.transcript.id);
        let session = self.engine.assess(cursor, &Registry::only(&self.transcript.id, state), &notes, Flags::default());
        self.engine.keep(cursor);
        session
    }

    /// A threshold crossed in the middle of a turn.
    pub(super) fn warn_on_the_way(&self) -> Result<Option<String>> {
        let quiet_below = self.notes.relay.quiet_below;
        if quiet_below == Tokens::MAX || self.last_tokens()?.is_none_or(|tokens| tokens < quiet_below) {
            return Ok(None);
        }
        let mut cursor = self.engine.cached::<Watch>(&self.transcript);
        let allowed = if quiet_below == 0 { CATCH_UP_AT_FIRST } else { CATCH_UP_ON_CROSSING };
        if self.length().saturating_sub(cursor.offset()) > allowed {
            return self.relay(|relay| relay.quiet_below = Tokens::MAX).map(|()| None);
        }
        cursor.finish()?;
        self.tell(&self.assess(&mut cursor, State::Busy), None)
    }

    /// At most one message for a moment, whichever signals agree. `stable` is given at a pause.
    fn tell(&self, Session { view, config, .. }: &Session, stable: Option<bool>) -> Result<Option<String>> {
        self.relay(|relay| {
            let crossed = relay.shown.told.crossed(view) && config.hooks.warnings;
            relay.quiet_below = match relay.shown.told.risk {
                Risk::Ok => view.warning_at,
                Risk::Warning => view.critical_at,
                Risk::Critical => Tokens::MAX,
            };
            let advice =
                view.advice.as_ref().filter(|advice| relay.shown.moment.replace(advice.moment) != Some(advice.moment));
            let reminder =
                stable.and_then(|stable| relay.reminder.at_pause(view.percent, stable, &config.advice.reminder));
            let warning = crossed.then(|| format!("{}% full. {}", view.percent, alert::warning(view)));
            warning.or(advice.map(|advice| advice.message())).or(reminder).map(signed)
        })
    }

    pub(super) fn pause(&self, again: bool, replied: bool) -> Result<HookReply> {
        let mut cursor = self.engine.fold::<Watch>(&self.transcript)?;
        for _ in 0..REPLY_WAIT.0 {
            if cursor.fold.gauge.paused || !replied || self.transcript.agent.profile().writes_before_hooks {
                break;
            }
            std::thread::sleep(REPLY_WAIT.1);
            cursor.finish()?;
        }
        let session = self.assess(&mut cursor, State::Idle);
        // A loss comes first; advice keeps until the next pause.
        if let Some(reply) = self.lenient(self.catch_up(session.config.validation, again)).flatten() {
            return Ok(reply);
        }
        Ok(HookReply { for_model: None, for_user: self.tell(&session, Some(cursor.fold.course.stable()))? })
    }

    /// Brings the state file and the history up to date, and deals with a loss that nothing has restored.
    fn catch_up(&self, validation: Validation, again: bool) -> Result<Option<HookReply>> {
        let (ledger, marks) = self.memory()?;
        let (relay, number) = (&self.notes.relay, ledger.compactions());
        let pointers = self.save_state(&ledger, &marks, relay.marker.as_deref());
        self.lenient(self.confirm());
        // Tried once: `stats` and the app make up for a failure.
        if number != relay.recorded && self.lenient(self.relay(|relay| relay.recorded = number)).is_some() {
            self.lenient(self.engine.record_history(&self.transcript));
        }
        let blocks = validation.severity == Severity::Blocker && relay.blocked != number && !again;
        let open = validation.enabled && (blocks || relay.briefed != number);
        let audit = open.then(|| ledger.latest_audit(&marks, &pointers)).flatten();
        let Some(audit) = audit.filter(|audit| audit.note().unrestored > 0) else { return Ok(None) };
        let Some(brief) = audit.follow_up(&pointers, |finding| !finding.restored) else { return Ok(None) };
        let lost = counted(audit.note().unrestored as usize, "item");
        // Recorded before anything is said: a block that could not be recorded would come again at every stop.
        self.relay(|relay| (relay.briefed, relay.blocked) = (number, if blocks { number } else { relay.blocked }))?;
        if !blocks {
            self.engine.post(&self.transcript.id, "later", &brief.text)?;
            let message = format!("the last compaction lost {lost}, to be restored with your next prompt.");
            return Ok(Some(HookReply { for_model: None, for_user: Some(signed(message)) }));
        }
        self.engine.empty_outbox(&self.transcript.id);
        let message = format!("the last compaction lost {lost}, so the agent was held back once to recover.");
        Ok(Some(HookReply {
            for_model: Some(blocker(&brief.text, &audit, &pointers)),
            for_user: Some(signed(message)),
        }))
    }
}

fn blocker(brief: &str, audit: &Audit, pointers: &Pointers) -> String {
    let steps: String =
        audit.recovery.iter().zip(1..).map(|(step, number)| format!("\n{number}. {}", step.text)).collect();
    format!(
        "{brief}\n\nBefore you end this turn, recover:{}\n\nThis holds you back only once. To bypass it, end your turn \
         again; the user can run `{} dismiss ITEM`, or set the validation severity to \"warning\".",
        clip(&steps, 1_500),
        pointers.program
    )
}

fn signed(message: String) -> String {
    format!("Freeboard: {message}")
}
