//! How long a session has left, and whether now is a good moment to compact.

mod chore;
mod forecast;
mod pace;
mod phase;
mod recent;
mod reminder;
pub mod shell;
mod signal;
mod staleness;
mod wording;

use serde::{Deserialize, Serialize};

pub use self::chore::Chore;
pub use self::reminder::{Reminder, ReminderRules};
pub use self::signal::{Sign, Signal, Signals};
use self::{forecast::Growth, phase::Phase, staleness::Staleness};
use crate::event::{Entry, Event, Line, Tokens};
use crate::gauge::Gauge;
use crate::snapshot::{Advice, Forecast, State};
use crate::text::short_tokens;

/// How the instructions that Freeboard writes for a compaction begin, which tells them from the
/// user's own.
pub const KEEP_OPENING: &str = "Keep the user's instructions in their own words and order";
/// What stands after the client's command for compacting, where Freeboard runs that for an instant
/// compaction.
pub const INSTANT_ARGUMENT: &str = "(instant, by Freeboard)";
/// How the record of an instant compaction begins, which tells it from the user's words and from a
/// summary.
pub const INSTANT_OPENING: &str =
    "[Freeboard record]\nThe conversation was compacted with no summary.";

/// Below this fullness, in per cent of the trigger, a compaction costs more in detail than it gains
/// in room.
const QUIET_BELOW: u64 = 40;
/// Each further signal that agrees brings the advice forward by this many points of fullness.
const AGREEMENT: u64 = 5;
/// What a summary and the files put back with it add to an empty session, until this one has shown
/// its own figure.
const TYPICAL_SUMMARY: Tokens = 20_000;
/// A compaction that would free less than this is never advised.
const LEAST_SAVING: Tokens = 15_000;
/// Pauses this close together are one moment, so that a run of small commits is not a run of
/// messages.
const MOMENT_SPAN: Tokens = 10_000;

/// Follows a session's events to forecast its growth and to find good moments to compact. Its size
/// is bounded, whatever the transcript's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Advisor {
    growth: Growth,
    phase: Phase,
    staleness: Staleness,
    /// Where the present moment began, and the count there.
    moment: (Line, Tokens),
}

impl Advisor {
    /// Takes in the session's next event. `gauge` has already taken it in.
    pub fn apply(&mut self, entry: &Entry, gauge: &Gauge) {
        match &entry.event {
            Event::Said(said) if said.via.starts_turn() => {
                if self.phase.stable(true) {
                    self.staleness.forget_signs();
                }
                let (_, moment_tokens) = self.moment;
                if gauge.tokens.abs_diff(moment_tokens) >= MOMENT_SPAN {
                    self.moment = (entry.line, gauge.tokens);
                }
            }
            Event::Compacted(_) | Event::Rewind { .. } => self.moment = (entry.line, gauge.tokens),
            _ => {}
        }
        self.growth.apply(entry, gauge);
        self.phase.apply(entry);
        self.staleness.apply(entry);
    }

    /// The prompts and minutes that are left. `None` before the first reply, at or past the
    /// trigger, and once the session has ended.
    pub fn forecast(&self, gauge: &Gauge, trigger: Tokens, state: State) -> Option<Forecast> {
        let live = state != State::Ended && gauge.tokens > 0 && gauge.load() < trigger;
        live.then(|| {
            self.growth
                .forecast(gauge.load(), trigger, at_pause(gauge, state))
        })
    }

    /// Whether a test failed in the latest turn, and has not passed since.
    pub fn leaves_test_failing(&self) -> bool {
        self.phase.leaves_test_failing()
    }

    /// Whether a turn that began now could well reach the trigger before the user can type again.
    pub fn next_turn_may_cross(&self, gauge: &Gauge, trigger: Tokens) -> bool {
        self.growth.turn_start(gauge.load()).may_cross(trigger)
    }

    /// Whether the next turn may reach the trigger, which raises the risk to `warning`. That is
    /// only said at a pause, when the user can act on it.
    pub fn warns_early(&self, gauge: &Gauge, trigger: Tokens, state: State) -> bool {
        at_pause(gauge, state) && self.next_turn_may_cross(gauge, trigger)
    }

    /// What a long turn of this session's would add.
    pub fn long_turn(&self) -> Tokens {
        self.growth.turn_start(0).long_turn
    }

    /// Whether nothing has been edited since a commit or a passing test in this turn.
    pub fn at_milestone(&self) -> bool {
        self.phase.stable(false)
            && self
                .phase
                .signs()
                .any(|sign| matches!(sign.signal, Signal::Commit | Signal::TestsPassed))
    }

    /// Whether this call is among the latest in the transcript.
    pub fn has_call(&self, id: &str) -> bool {
        self.phase.has_call(id)
    }

    /// Whether the agent could stop here with no edits half done, no test failing and no call
    /// waiting.
    pub fn stable(&self) -> bool {
        self.phase.stable(true)
    }

    /// Every sign that holds now, strongest first, whatever the fullness and the switches.
    pub fn signs(&self, gauge: &Gauge, state: State) -> Vec<Sign> {
        let paused = at_pause(gauge, state);
        if matches!(state, State::Waiting | State::Ended) || !self.phase.stable(paused) {
            return Vec::new();
        }
        let mut signs: Vec<_> = self.phase.signs().chain(self.staleness.signs()).collect();
        // An approved plan is carried out at once, so it cannot wait for a pause.
        signs.retain(|sign| paused || sign.signal == Signal::Plan);
        signs.sort_by_key(|sign| sign.signal);
        signs
    }

    /// Why to compact now, if it is worth saying. There is one piece of advice, however many
    /// signals agree.
    pub fn advice(
        &self,
        gauge: &Gauge,
        trigger: Tokens,
        state: State,
        signals: &Signals,
    ) -> Option<Advice> {
        let mut signs = self.signs(gauge, state);
        signs.retain(|sign| signals.allows(sign.signal));
        let strongest = signs.first()?;
        let needed = strongest
            .signal
            .worth_from()
            .saturating_sub(AGREEMENT * (signs.len() as u64 - 1));
        let saving = saving(gauge);
        let is_full_enough = percent(gauge.load(), trigger) >= needed.max(QUIET_BELOW);
        if !is_full_enough || saving < LEAST_SAVING {
            return None;
        }
        let (moment_line, _) = self.moment;
        Some(Advice {
            moment: if strongest.signal == Signal::Plan {
                strongest.line
            } else {
                moment_line
            },
            text: signal::sentence(&signs),
            saving,
        })
    }
}

impl Advice {
    /// The whole advice, for the agent's own window. `command` is what compacts in that agent.
    pub fn message(&self, command: &str) -> String {
        format!(
            "{} After {command}, each prompt would resend about {} fewer tokens.",
            self.text,
            short_tokens(self.saving)
        )
    }
}

/// What each prompt would stop resending if the session were compacted now.
pub fn saving(gauge: &Gauge) -> Tokens {
    let size_afterwards = match gauge.current.first_input {
        // The present context began with a compaction, and so shows what one leaves.
        Some(measured) if gauge.compactions > 0 => measured,
        _ => gauge.empty_size() + TYPICAL_SUMMARY,
    };
    gauge.load().saturating_sub(size_afterwards)
}

/// The agent's own word on its state outranks the transcript, which is written a little later.
fn at_pause(gauge: &Gauge, state: State) -> bool {
    state == State::Idle || (state == State::Unknown && gauge.paused)
}

fn percent(load: Tokens, trigger: Tokens) -> u64 {
    load.saturating_mul(100) / trigger.max(1)
}
