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

/// The priors, fitted to public transcripts (see docs/measurements.md).
const TOKENS_A_PROMPT: f64 = 9_500.0;
const TOKENS_A_MINUTE: f64 = 3_200.0;
/// Speed is sampled once the context has grown by this much.
const STRIDE: Tokens = 5_000;
/// Of a longer gap between replies, the rest is taken for a wait on the user.
const LONGEST_STEP_MINUTES: f64 = 5.0;
/// The share of the range, on a log scale, that a fully trusted history takes away. Speed is sampled so often that it
/// is soon trusted, though it changes with the work.
const NARROWING_OF_PROMPTS: f64 = 0.5;
const NARROWING_OF_MINUTES: f64 = 0.3;
/// Nineteen real turns in twenty add less than this.
const LONG_TURN: Tokens = 50_000;
/// What one reply adds beyond this is a paste or a large file, and no pace, until it has happened twice.
const LARGE_STEP: Tokens = 20_000;
/// Fewer replies than this say nothing about the next turn.
const EVIDENCE: u32 = 4;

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

/// The start of a turn: how full the context is, and how much a long turn of this session's would add.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outset {
    load: Tokens,
    pub reach: Tokens,
}

impl Outset {
    pub fn may_cross(self, trigger: Tokens) -> bool {
        percent(self.load, trigger) >= QUIET_BELOW
            && self.load.saturating_add(self.reach) >= trigger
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
                (self.counted, self.working_at) = (None, None);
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

    /// Turns vary so much that the one to fear is 2.5 times the last, or three times the largest of late, up to a
    /// long turn.
    pub fn outset(&self, load: Tokens) -> Outset {
        let turns = || self.earlier_turns.iter().copied().chain(self.turn);
        let (last, largest) = (turns().next_back().unwrap_or(0), turns().max().unwrap_or(0));
        let reach = (last.saturating_mul(5) / 2).max(largest.saturating_mul(3).min(LONG_TURN));
        Outset {
            load,
            reach: if self.replies < EVIDENCE { 0 } else { reach },
        }
    }

    /// The prompts include the one that reaches the trigger, so there is at least one at a pause.
    pub fn forecast(&self, load: Tokens, trigger: Tokens, paused: bool) -> Forecast {
        let room = trigger.saturating_sub(load) as f64;
        let pace = if paused {
            self.pace_of_prompts()
        } else {
            self.tokens_a_prompt
        }
        .estimate(TOKENS_A_PROMPT);
        let (low, high) = pace.around(room / pace.rate, NARROWING_OF_PROMPTS);
        // The range must agree with an early warning.
        let low = if paused && self.outset(load).may_cross(trigger) {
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

/// Large figures go to the nearest five, since they are not known any better.
fn whole(low: f64, high: f64) -> Range {
    let plain = |figure: f64| if figure > 20.0 { (figure / 5.0).round() * 5.0 } else { figure } as u32;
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
