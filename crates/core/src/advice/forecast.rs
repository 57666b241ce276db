//! The prompts and working minutes left, from sizes and times alone.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::pace::Pace;
use super::recent::Recent;
use super::{QUIET_BELOW, percent};
use crate::event::{Entry, Event, Reply, Tokens, Via};
use crate::gauge::Gauge;
use crate::snapshot::{Forecast, Range};
use crate::text::counted;

/// What a prompt is expected to add until the session shows its own pace. This and the next are
/// fitted to public transcripts (see docs/measurements.md).
const TOKENS_A_PROMPT: f64 = 9_500.0;
/// The same for a minute of work.
const TOKENS_A_MINUTE: f64 = 3_200.0;
/// Speed is sampled once the context has grown by this much.
const STRIDE: Tokens = 5_000;
/// Of a longer gap between replies, the rest is taken for a wait on the user.
const LONGEST_STEP_MINUTES: f64 = 5.0;
/// The share of the range, on a log scale, that a fully trusted history takes away. Speed is
/// sampled so often that it is soon trusted, though it changes with the work.
const NARROWING_OF_PROMPTS: f64 = 0.5;
const NARROWING_OF_MINUTES: f64 = 0.3;
/// Nineteen real turns in twenty add less than this.
const LONG_TURN: Tokens = 50_000;
/// What one reply adds beyond this is a paste or a large file, and no pace, until it has happened
/// twice.
const LARGE_STEP: Tokens = 20_000;
/// Fewer replies than this say nothing about the next turn.
const LEAST_REPLIES: u32 = 4;
/// Turns vary so much that a long one is taken to add this share of what the last one did.
const LONG_TURN_PERCENT_OF_LAST: Tokens = 250;
/// It may also add this many times as much as the largest of late, up to `LONG_TURN`.
const LONG_TURN_TIMES_LARGEST: Tokens = 3;
/// A figure above this is not known to the unit, so it is given in steps of `ROUNDING_STEP`.
const EXACT_UP_TO: f64 = 20.0;
const ROUNDING_STEP: f64 = 5.0;

/// How fast a session's context grows, by the prompt and by the minute.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Growth {
    /// The count that the next reply is measured from; there is none across a compaction or rewind.
    counted: Option<Tokens>,
    replies: u32,
    largest_step: Tokens,
    /// When the agent was last seen working; there is none across a pause.
    working_at: Option<Timestamp>,
    /// What the latest turn has added, once it has a reply.
    turn: Option<Tokens>,
    earlier_turns: Recent<Tokens, 8>,
    tokens_a_prompt: Pace,
    /// Tokens and minutes since the last sample of speed.
    stride: (Tokens, f64),
    minutes_a_token: Pace,
}

/// The start of a turn: how full the context is, and how much a long turn of this session's would
/// add.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TurnStart {
    load: Tokens,
    pub long_turn: Tokens,
}

impl TurnStart {
    /// Whether a long turn from here would reach the trigger. In a context that is still fairly
    /// empty, it is taken not to.
    pub fn may_cross(self, trigger: Tokens) -> bool {
        percent(self.load, trigger) >= QUIET_BELOW
            && self.load.saturating_add(self.long_turn) >= trigger
    }
}

impl Growth {
    pub fn apply(&mut self, entry: &Entry, gauge: &Gauge) {
        match &entry.event {
            Event::Reply(reply) => self.measure(reply, gauge.tokens, entry.at),
            Event::Said(said) if !matches!(said.via, Via::MidTurn | Via::Local(_)) => {
                self.working_at = entry.at;
                if said.via.starts_turn() {
                    self.start_turn();
                }
            }
            Event::Pause => self.working_at = None,
            Event::Compacted(_) | Event::Rewind { .. } => {
                self.counted = None;
                self.working_at = None;
            }
            _ => {}
        }
    }

    fn start_turn(&mut self) {
        self.tokens_a_prompt = self.pace_of_prompts();
        if let Some(turn) = self.turn.take() {
            self.earlier_turns.push(turn);
        }
    }

    /// `tokens` is the gauge's figure, which is an estimate where the reply's own count is false.
    fn measure(&mut self, reply: &Reply, tokens: Tokens, at: Option<Timestamp>) {
        let step = tokens.saturating_sub(self.counted.replace(tokens).unwrap_or(reply.input));
        let grown = step.min(self.largest_step.max(LARGE_STEP));
        self.largest_step = self.largest_step.max(step);
        self.replies = self.replies.saturating_add((!reply.continues).into());
        self.turn = Some(self.turn.unwrap_or(0).saturating_add(grown));
        let since = std::mem::replace(&mut self.working_at, at);
        let Some((since, now)) = since.zip(at) else {
            return;
        };
        let minutes =
            (now.duration_since(since).as_secs_f64() / 60.0).clamp(0.0, LONGEST_STEP_MINUTES);
        self.stride = (self.stride.0.saturating_add(grown), self.stride.1 + minutes);
        if self.stride.0 >= STRIDE {
            let (tokens, minutes) = std::mem::take(&mut self.stride);
            self.minutes_a_token = self
                .minutes_a_token
                .with(minutes / tokens as f64, tokens as f64 / STRIDE as f64);
        }
    }

    fn pace_of_prompts(&self) -> Pace {
        self.turn.map_or(self.tokens_a_prompt, |turn| {
            self.tokens_a_prompt.with(turn as f64, 1.0)
        })
    }

    /// How a turn that began at this `load` would stand.
    pub fn turn_start(&self, load: Tokens) -> TurnStart {
        let turns = || self.earlier_turns.iter().copied().chain(self.turn);
        let last = turns().next_back().unwrap_or(0);
        let largest = turns().max().unwrap_or(0);
        let by_last = last.saturating_mul(LONG_TURN_PERCENT_OF_LAST) / 100;
        let by_largest = largest
            .saturating_mul(LONG_TURN_TIMES_LARGEST)
            .min(LONG_TURN);
        let long_turn = if self.replies < LEAST_REPLIES {
            0
        } else {
            by_last.max(by_largest)
        };
        TurnStart { load, long_turn }
    }

    /// What is left before the trigger. The prompts include the one that reaches it, so there is at
    /// least one at a pause.
    pub fn forecast(&self, load: Tokens, trigger: Tokens, paused: bool) -> Forecast {
        let room = trigger.saturating_sub(load) as f64;
        let history = if paused {
            self.pace_of_prompts()
        } else {
            self.tokens_a_prompt
        };
        let pace = history.estimate(TOKENS_A_PROMPT);
        let (low, high) = pace.around(room / pace.rate, NARROWING_OF_PROMPTS);
        // The range must agree with an early warning.
        let low = if paused && self.turn_start(load).may_cross(trigger) {
            1.0
        } else {
            low
        };
        let prompts = if paused {
            whole(low.max(1.0), high + 0.5)
        } else {
            whole((low - 1.0).max(0.0), high)
        };
        let speed = self.minutes_a_token.estimate(1.0 / TOKENS_A_MINUTE);
        let (low, high) = speed.around(room * speed.rate, NARROWING_OF_MINUTES);
        let minutes = whole(low, high);
        Forecast {
            prompts,
            minutes,
            text: if paused {
                prompts_text(prompts)
            } else {
                minutes_text(minutes)
            },
        }
    }
}

/// A range in whole numbers.
fn whole(low: f64, high: f64) -> Range {
    let plain = |figure: f64| {
        if figure > EXACT_UP_TO {
            ((figure / ROUNDING_STEP).round() * ROUNDING_STEP) as u32
        } else {
            figure as u32
        }
    };
    Range {
        low: plain(low.round()),
        high: plain(high.ceil()).max(1),
    }
}

fn prompts_text(Range { low, high }: Range) -> String {
    if low == high {
        format!("{} left", counted(high as usize, "prompt"))
    } else {
        format!("{low}–{high} prompts left")
    }
}

fn minutes_text(Range { low, high }: Range) -> String {
    match low {
        0 => format!("under {high} min left"),
        60.. => format!("about {}–{} h left", low / 60, high.div_ceil(60)),
        _ if low == high => format!("about {high} min left"),
        _ => format!("about {low}–{high} min left"),
    }
}
