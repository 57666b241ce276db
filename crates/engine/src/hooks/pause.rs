//! What the user is told in the agent's own window, and the work that is done when the agent stops.

use std::time::{Duration, Instant};

use anyhow::Result;
use freeboard_agents::{HookReply, Registry};
use freeboard_core::alert;
use freeboard_core::event::Tokens;
use freeboard_core::snapshot::{Risk, State};
use freeboard_core::text::counted;
use freeboard_memory::{Assessment, Room, with_handed_over};

use super::HookRun;
use super::delivery::Carrier;
use crate::config::{Severity, Validation};
use crate::cursor::Cursor;
use crate::sessions::{Flags, Session, SessionFold};

/// How long a stop waits for the last reply. The client writes on a timer of 100 ms, which fires late on a busy machine.
/// Now and then it writes only after the hook has ended, so a longer wait gains nothing; the next prompt's hook warns.
const REPLY_WAIT: Duration = Duration::from_millis(300);
/// How many bytes behind the gauge may be for a per-tool hook to catch it up: once for each threshold that is crossed,
/// and where no threshold is known yet. Past that, the next stop does the work.
const CATCH_UP_ON_CROSSING: u64 = 8 << 20;
const CATCH_UP_AT_FIRST: u64 = 256 << 10;

const HELD_BACK: &str = "Before you end this turn, check your work since the compaction against this record. This holds \
                         you back only once: to bypass it, end your turn again.";

impl HookRun<'_> {
    pub(super) fn count_call(&self, tool: &str, id: &str) -> Result<HookReply> {
        let config = self.config();
        if self.may_hold(&config) {
            self.note_call(Some(id))?;
            // The reminder would ask for what autopilot does, where the client lets it.
            if self.state.acting.client.is_some() {
                return Ok(HookReply::default());
            }
        }
        let mut rules = config.advice.reminder.clone();
        let given = self
            .hooks
            .context
            .variable("COMPACT_THRESHOLD")
            .and_then(|count| count.trim().parse().ok());
        rules.threshold = given.filter(|count| *count > 0).or(rules.threshold);
        if !rules.counts(tool) {
            return Ok(HookReply::default());
        }
        let command = self.transcript.agent.profile().compact_command;
        let message =
            self.update_progress(|progress| progress.reminder.count(tool, &rules, command))?;
        Ok(HookReply {
            for_model: None,
            for_user: message.map(signed),
            hold: false,
        })
    }

    /// The hook itself shows that the session is running, and in which state.
    pub(super) fn assess(&self, cursor: &mut Cursor<SessionFold>, state: State) -> Session {
        let saved = self.hooks.states.read(&self.transcript.id);
        let session = self.hooks.sessions.assess(
            cursor,
            &Registry::only(&self.transcript.id, state),
            &saved,
            Flags::default(),
        );
        self.hooks.cache.save(cursor);
        session
    }

    /// A threshold crossed in the middle of a turn.
    pub(super) fn warn_on_the_way(&self) -> Result<Option<String>> {
        if self.state.hooks.notice.is_some() {
            return Ok(self
                .update_progress(|progress| progress.notice.take())?
                .map(signed));
        }
        let quiet_below = self.state.hooks.quiet_below;
        if quiet_below == Tokens::MAX
            || self
                .last_tokens()?
                .is_none_or(|tokens| tokens < quiet_below)
        {
            return Ok(None);
        }
        let mut cursor = self.hooks.cache.load::<SessionFold>(&self.transcript);
        let allowed = if quiet_below == 0 {
            CATCH_UP_AT_FIRST
        } else {
            CATCH_UP_ON_CROSSING
        };
        if self.length().saturating_sub(cursor.offset()) > allowed {
            return self
                .update_progress(|progress| progress.quiet_below = Tokens::MAX)
                .map(|()| None);
        }
        cursor.finish()?;
        self.tell(&self.assess(&mut cursor, State::Busy), None)
    }

    /// At most one message for a moment, whichever signals agree. `stable` is given at a pause.
    fn tell(
        &self,
        Session { view, config, .. }: &Session,
        stable: Option<bool>,
    ) -> Result<Option<String>> {
        if config.hooks.tell_agent
            && self.update_progress(|progress| progress.agent_told.rose(view))?
            && !view.is_too_late()
        {
            self.hooks
                .memory
                .post(&self.transcript.id, "threshold", &alert::for_agent(view))?;
        }
        self.update_progress(|progress| {
            let crossed = progress.shown.told.crossed(view) && config.hooks.warnings;
            progress.quiet_below = match progress.shown.told.risk {
                Risk::Ok => view.warning_at,
                Risk::Warning => view.critical_at,
                Risk::Critical => Tokens::MAX,
            };
            let advice = view.advice.as_ref().filter(|advice| {
                progress.shown.moment.replace(advice.moment) != Some(advice.moment)
            });
            let reminder = stable.and_then(|stable| {
                progress.reminder.at_pause(
                    view.percent,
                    stable,
                    &config.advice.reminder,
                    &view.compact_command,
                )
            });
            let warning =
                crossed.then(|| format!("{}% full. {}", view.percent, alert::warning(view)));
            warning
                .or(advice.map(|advice| advice.message(&view.compact_command)))
                .or(reminder)
                .filter(|_| !view.is_handled() && !view.is_too_late())
                .or(progress.notice.take())
                .map(signed)
        })
    }

    /// Gives the client up to `longest` to write what the hook knows to have happened.
    pub(super) fn await_writes(
        &self,
        cursor: &mut Cursor<SessionFold>,
        longest: Duration,
        written: impl Fn(&SessionFold) -> bool,
    ) -> Result<()> {
        let deadline = Instant::now() + longest;
        while !written(&cursor.fold)
            && !self.transcript.agent.profile().writes_before_hooks
            && Instant::now() < deadline
        {
            std::thread::sleep(Duration::from_millis(10));
            cursor.finish()?;
        }
        Ok(())
    }

    pub(super) fn pause(&self, again: bool, replied: bool, occupied: bool) -> Result<HookReply> {
        self.lenient(self.hooks.states.update(&self.transcript.id, |state| {
            (state.acting.occupied, state.hooks.last_call) = (occupied, None)
        }));
        let mut cursor = self.hooks.cache.fold::<SessionFold>(&self.transcript)?;
        self.await_writes(&mut cursor, REPLY_WAIT, |fold| {
            fold.gauge.has_last_reply() || !replied
        })?;
        let session = self.assess(&mut cursor, State::Idle);
        // A loss comes first; advice keeps until the next pause.
        if let Some(reply) = self
            .lenient(self.catch_up(session.config.validation, again))
            .flatten()
        {
            return Ok(reply);
        }
        let acted = self
            .lenient(
                self.hooks
                    .compactor
                    .at_stop(&self.transcript, &session, &cursor.fold),
            )
            .flatten();
        Ok(HookReply {
            for_user: acted
                .map(signed)
                .or(self.tell(&session, Some(cursor.fold.advisor.stable()))?),
            ..HookReply::default()
        })
    }

    /// Brings the state file and the history up to date, and deals with a compaction that nothing has restored.
    fn catch_up(&self, validation: Validation, again: bool) -> Result<Option<HookReply>> {
        let (ledger, edits) = self.memory()?;
        let (progress, number, edits) = (
            &self.state.hooks,
            ledger.compactions(),
            edits.unwrap_or_default(),
        );
        self.save_state(
            &ledger,
            &Assessment::of_ledger(&ledger, &edits),
            progress.marker.as_deref(),
        );
        self.lenient(self.confirm());
        // Tried once: `stats` and the app make up for a failure.
        if number != progress.recorded
            && self
                .lenient(self.update_progress(|progress| progress.recorded = number))
                .is_some()
        {
            self.lenient(self.hooks.history.record(&self.transcript));
        }
        let may_block =
            validation.severity == Severity::Blocker && progress.blocked != number && !again;
        let open = validation.enabled && (may_block || progress.briefed != number);
        let Some(assessment) = open.then(|| ledger.latest_assessment(&edits)).flatten() else {
            return Ok(None);
        };
        let lost = assessment
            .alarms()
            .filter(|found| found.is_unrestored())
            .count();
        let missed = progress.briefed != number && self.owes_record()?;
        let blocks = may_block && lost > 0;
        // Recorded before anything is said: a block that could not be recorded would come again at every stop.
        self.update_progress(|progress| {
            (progress.briefed, progress.blocked) =
                (number, if blocks { number } else { progress.blocked })
        })?;
        let lost = match lost {
            0 if !missed => return Ok(None),
            0 => "was not followed by the record".into(),
            lost => format!("lost {}", counted(lost, "item")),
        };
        let earlier = self.handed_over();
        let restoration =
            |room: Room| with_handed_over(assessment.restoration(room), &earlier, room);
        if !blocks {
            self.send_later(&self.fit(Carrier::Hooks(1), restoration))?;
            let message = format!(
                "the last compaction {lost}. The agent gets your words back with your next prompt."
            );
            return Ok(Some(HookReply {
                for_model: None,
                for_user: Some(signed(message)),
                hold: false,
            }));
        }
        self.hooks.memory.empty_outbox(&self.transcript.id);
        let message =
            format!("the last compaction {lost}, so the agent was held back once to recover.");
        let held = |room: Room| {
            format!(
                "{}\n\n{HELD_BACK}",
                restoration(Room {
                    total: room.total - HELD_BACK.len() - 2,
                    ..room
                })
            )
        };
        Ok(Some(HookReply {
            for_model: Some(self.fit(Carrier::Hooks(1), held)),
            for_user: Some(signed(message)),
            hold: false,
        }))
    }
}

fn signed(message: String) -> String {
    format!("Freeboard: {message}")
}
