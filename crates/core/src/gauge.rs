//! The small running state of one session: how full it is, and what it has shown about its trigger.

use std::borrow::Cow;
use std::collections::VecDeque;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::event::{Boundary, Cause, Entry, Event, Line, Place, Reply, Tokens, estimate_tokens};
use crate::queue::push_bounded;
use crate::secret::masked_line;

/// What an empty session costs (system prompt and tools) is read from its first request, within
/// these bounds, because a fork's first request holds a whole history.
const SMALLEST_EMPTY_SESSION: Tokens = 10_000;
const LARGEST_EMPTY_SESSION: Tokens = 40_000;
/// An agent may compact by itself after a rest this long, whatever its size.
const LONG_IDLE: SignedDuration = SignedDuration::from_mins(30);
/// No real request is smaller than this.
const IMPOSSIBLE_INPUT: Tokens = 100;
/// A request under this is smaller than a client's usual system prompt.
const DOUBTFUL_INPUT: Tokens = 5_000;
/// A session's first reply comes within this many messages.
const OPENING_TURNS: u64 = 10;
/// How many earlier contexts are kept as evidence of the trigger.
const KEPT_CONTEXTS: usize = 16;
/// How many prompts back a rewind can go and still find the count that held there.
const KEPT_PROMPTS: usize = 64;
const TITLE_CHARS: usize = 200;
/// A prompt that comes after this many messages is not read for a title.
const TITLE_TURNS: u64 = 20;

/// How full one session is. It takes in the session's events one by one, and its size is bounded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gauge {
    /// Where and how the session runs now.
    pub place: Place,
    /// The folder that the session started in; `place.cwd` follows the agent's shell.
    pub home: String,
    /// The model of the latest replies.
    pub model: Option<String>,
    /// The context's size at the latest reply.
    pub tokens: Tokens,
    /// The largest that any of its contexts has been.
    pub peak: Tokens,
    /// True from a compaction or rewind until the next reply, and while replies have no usable
    /// count.
    pub estimated: bool,
    /// How many messages there have been: prompts, replies and tool results.
    pub turns: u64,
    /// How many compactions there have been.
    pub compactions: u64,
    /// The line of the latest compaction.
    pub last_boundary: Option<Line>,
    /// The latest compaction was an instant one, and the API has not yet answered a request since.
    pub untried_instant: bool,
    /// When the latest message or compaction came.
    pub last_active: Option<Timestamp>,
    /// The agent has stopped and the user can type.
    pub paused: bool,
    /// When the prompt cache goes cold.
    pub cache_expires_at: Option<Timestamp>,
    /// The window that the agent itself last stated.
    pub stated_window: Option<Tokens>,
    /// Earlier contexts on the present model, oldest first.
    pub earlier: VecDeque<Evidence>,
    /// The present context.
    pub current: Evidence,
    title: Option<(TitleRank, String)>,
    window_lasts: bool,
    /// The turn of the last pause has had its stop hooks.
    closed: bool,
    /// The last reply's count was missing or false, so `tokens` is a sum of sizes.
    unmeasured: bool,
    pending_bytes: u64,
    empty_size: Option<Tokens>,
    /// Something other than size could account for a compaction now.
    excused: bool,
    /// The line of each recent prompt, and the count just before it.
    prompts: VecDeque<(Line, Tokens)>,
}

/// What one context has shown about the trigger, from its start to its compaction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// The size of its first request.
    pub first_input: Option<Tokens>,
    /// The largest that it grew.
    pub peak: Tokens,
    /// The highest count after which the agent made another request without compacting.
    pub carried: Tokens,
    /// The count at which it was compacted automatically, where nothing but size explains that.
    pub fired_at: Option<Tokens>,
    /// The load at which a request was refused as too long, unless a larger one has been accepted
    /// since.
    pub refused_at: Option<Tokens>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
enum TitleRank {
    FirstPrompt,
    Generated,
    Named,
}

impl Evidence {
    /// Forgets what it showed about the trigger, and keeps how it began.
    fn forget(&mut self) {
        *self = Self {
            first_input: self.first_input,
            ..Self::default()
        };
    }
}

impl Gauge {
    /// An estimate of what has entered the context since the latest reply.
    pub fn pending(&self) -> Tokens {
        estimate_tokens(self.pending_bytes)
    }

    /// What the agent holds against its trigger before the next request.
    pub fn load(&self) -> Tokens {
        self.tokens + self.pending()
    }

    /// Whether the load rests on sizes more than on a count from the API.
    pub fn is_estimate(&self) -> bool {
        self.estimated || self.pending() > self.tokens.max(SMALLEST_EMPTY_SESSION)
    }

    /// Whether a stop hook that runs now has its own turn's last reply. A quick turn can end before
    /// any of it is written, and the pause on disk is then that of the turn before.
    pub fn has_last_reply(&self) -> bool {
        self.paused && !self.closed
    }

    /// The name that the user gave it, else a generated title, else its first prompt.
    pub fn title(&self) -> Option<&str> {
        self.title.as_ref().map(|(_, text)| text.as_str())
    }

    /// Whether the text of a prompt may still be needed for the title.
    pub fn seeks_title(&self) -> bool {
        self.title.is_none() && self.turns < TITLE_TURNS
    }

    /// What the session costs with no conversation in it.
    pub fn empty_size(&self) -> Tokens {
        self.empty_size
            .unwrap_or(0)
            .clamp(SMALLEST_EMPTY_SESSION, LARGEST_EMPTY_SESSION)
    }

    /// The gauge without the evidence of contexts in which Freeboard held a compaction back, each
    /// known by the number of compactions before it. Those ran past the trigger for another reason
    /// than its being higher.
    pub fn without_held(&self, held: &[u64]) -> Cow<'_, Self> {
        let mut gauge = Cow::Borrowed(self);
        for number in held {
            let Some(contexts_back) = self.compactions.checked_sub(*number) else {
                continue;
            };
            let Self {
                current, earlier, ..
            } = gauge.to_mut();
            let mut latest_first = std::iter::once(current).chain(earlier.iter_mut().rev());
            if let Some(evidence) = latest_first.nth(contexts_back as usize) {
                evidence.forget();
            }
        }
        gauge
    }

    /// Takes in the session's next event.
    pub fn apply(&mut self, entry: &Entry) {
        match &entry.event {
            Event::Place(place) => {
                if self.home.is_empty() {
                    self.home.clone_from(&place.cwd);
                }
                self.place.clone_from(place);
            }
            Event::Title { text, named } => {
                let rank = if *named {
                    TitleRank::Named
                } else {
                    TitleRank::Generated
                };
                self.entitle(rank, text);
            }
            Event::Model(model) => self.switch_model(model),
            Event::Window { tokens, lasting } => {
                self.stated_window = Some(*tokens);
                self.window_lasts = *lasting;
                self.forget_evidence();
            }
            Event::Said(said) if said.via.starts_turn() => {
                if self.title.is_none() {
                    self.entitle(TitleRank::FirstPrompt, &said.text);
                }
                push_bounded(&mut self.prompts, (entry.line, self.tokens), KEPT_PROMPTS);
                self.paused = false;
            }
            Event::Added { bytes, message } => {
                self.pending_bytes += bytes;
                if *message {
                    self.turns += 1;
                    self.touch(entry.at);
                }
            }
            Event::Instant => self.untried_instant = true,
            Event::Reply(reply) => {
                self.untried_instant = false;
                self.touch(entry.at);
                if self.believes(reply) {
                    self.count(reply)
                } else {
                    self.estimate(reply)
                }
            }
            Event::Overflow if !self.estimated && self.tokens > 0 => {
                self.current
                    .refused_at
                    .get_or_insert(self.tokens + estimate_tokens(self.pending_bytes));
            }
            Event::CacheExpiry(at) => self.cache_expires_at = *at,
            Event::Pause => {
                self.paused = true;
                self.closed = false;
            }
            Event::TurnClosed => self.closed = true,
            Event::Resumed => self.paused = false,
            Event::Compacted(boundary) => {
                self.touch(entry.at);
                self.untried_instant = false;
                self.compact(boundary, entry.line);
            }
            Event::Estimate(tokens) => {
                self.tokens = *tokens;
                self.pending_bytes = 0;
                self.estimated = true;
            }
            Event::Rewind { after, before } => self.rewind(*after, *before),
            _ => {}
        }
    }

    fn entitle(&mut self, rank: TitleRank, text: &str) {
        let text = masked_line(text, TITLE_CHARS);
        if !text.is_empty() && self.title.as_ref().is_none_or(|(held, _)| rank >= *held) {
            self.title = Some((rank, text));
        }
    }

    fn touch(&mut self, at: Option<Timestamp>) {
        if let (Some(before), Some(now)) = (self.last_active, at) {
            self.excused |= now.duration_since(before) >= LONG_IDLE;
        }
        self.last_active = at.or(self.last_active);
    }

    fn switch_model(&mut self, model: &str) {
        if self
            .model
            .replace(model.into())
            .is_some_and(|before| before != model)
        {
            self.stated_window = None;
            self.excused = true;
            self.forget_evidence();
        }
    }

    /// What was seen under another model or window says nothing about this one.
    fn forget_evidence(&mut self) {
        self.earlier.clear();
        self.current.forget();
    }

    /// Whether a reply's count can be true. Some proxies report no input, a token figure, or only
    /// the part that was not cached. A large count is believed even after a fall, because a client
    /// can clear old tool results, unless the counts before it were false too.
    fn believes(&self, reply: &Reply) -> bool {
        let least = match (self.unmeasured, self.estimated) {
            // The load is a sum of sizes, so a true count is at least a third of it.
            (true, _) => self.load() / 3,
            // After a compaction or a rewind, any size is possible.
            (false, true) => 0,
            (false, false) => (self.load() / 2).min(DOUBTFUL_INPUT),
        };
        reply.input >= least.max(IMPOSSIBLE_INPUT)
    }

    /// Takes in a reply whose count is false, by adding up sizes. That is no evidence of the
    /// trigger, so `current` is left alone.
    fn estimate(&mut self, reply: &Reply) {
        let output = if reply.continues {
            0
        } else {
            reply.tokens.saturating_sub(reply.input)
        };
        self.tokens = self.tokens.max(self.empty_size()) + self.pending() + output;
        self.peak = self.peak.max(self.tokens);
        self.turns += u64::from(!reply.continues);
        self.paused &= reply.continues;
        self.pending_bytes = 0;
        self.estimated = true;
        self.unmeasured = true;
        self.excused = true;
    }

    /// Takes in a reply whose count is believed.
    fn count(&mut self, reply: &Reply) {
        if !reply.continues {
            if self.current.peak > 0 && !self.estimated {
                self.current.carried = self.current.carried.max(self.tokens.min(reply.input));
            }
            self.turns += 1;
            self.pending_bytes = 0;
            self.paused = false;
        }
        // After replies with no true count, this one is not what the context began with.
        let late = self.unmeasured || (self.empty_size.is_none() && self.turns > OPENING_TURNS);
        self.unmeasured = false;
        self.current
            .refused_at
            .take_if(|refused| reply.input > *refused);
        self.empty_size.get_or_insert(reply.input);
        self.current.first_input.get_or_insert(if late {
            reply.input.min(LARGEST_EMPTY_SESSION)
        } else {
            reply.input
        });
        self.current.peak = self.current.peak.max(reply.tokens);
        self.peak = self.peak.max(reply.tokens);
        self.tokens = reply.tokens;
        self.estimated = false;
        self.excused = reply.iterated;
    }

    fn compact(&mut self, boundary: &Boundary, line: Line) {
        let mut evidence = std::mem::take(&mut self.current);
        if boundary.cause == Cause::Auto && !self.excused {
            evidence.fired_at = boundary.pre_tokens.map(|tokens| tokens.max(self.tokens));
        }
        push_bounded(&mut self.earlier, evidence, KEPT_CONTEXTS);
        if !self.window_lasts {
            self.stated_window = None;
        }
        self.compactions += 1;
        self.cache_expires_at = None;
        self.unmeasured = false;
        self.last_boundary = Some(line);
        self.tokens = self.empty_size() + boundary.post_tokens.unwrap_or(0);
        self.pending_bytes = 0;
        self.estimated = true;
    }

    fn rewind(&mut self, after: Line, before: Line) {
        // A turn that an instant compaction kept was counted in the context before it, whose size
        // no longer holds.
        let is_in_this_context = self.last_boundary.is_none_or(|boundary| before > boundary);
        let first_undone = self.prompts.iter().find(|(line, _)| *line > after);
        if is_in_this_context && let Some((_, tokens)) = first_undone {
            self.tokens = *tokens;
            self.pending_bytes = 0;
            self.estimated = true;
        }
        self.prompts
            .retain(|(line, _)| *line <= after || *line >= before);
    }
}
