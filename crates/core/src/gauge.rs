//! The small running state of one session: how full it is, and what it has shown about its trigger.

use std::borrow::Cow;
use std::collections::VecDeque;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::event::{Boundary, Cause, Entry, Event, Line, Place, Reply, Tokens, estimate_tokens};
use crate::secret::mask;
use crate::text::{clip, one_line};

/// What an empty session costs (system prompt and tools) is read from its first request, within these bounds:
/// a fork's first request holds a whole history.
const EMPTY_SESSION: (Tokens, Tokens) = (10_000, 40_000);
/// An agent may compact by itself after a rest this long, whatever its size.
const LONG_IDLE: SignedDuration = SignedDuration::from_mins(30);
/// No request is smaller than the first of these. One under the second is smaller than a client's usual system prompt.
const IMPOSSIBLE_INPUT: Tokens = 100;
const DOUBTFUL_INPUT: Tokens = 5_000;
/// A session's first reply comes within this many messages.
const OPENING_TURNS: u64 = 10;
const KEPT_STRETCHES: usize = 16;
const KEPT_PROMPTS: usize = 64;
const TITLE_CHARS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gauge {
    pub place: Place,
    /// The folder that the session started in; `place.cwd` follows the agent's shell.
    pub home: String,
    pub model: Option<String>,
    pub tokens: Tokens,
    pub peak: Tokens,
    /// True from a compaction or rewind until the next reply, and while replies have no usable count.
    pub estimated: bool,
    pub turns: u64,
    pub compactions: u64,
    pub last_boundary: Option<Line>,
    pub last_active: Option<Timestamp>,
    /// The agent has stopped and the user can type.
    pub paused: bool,
    pub cache_expires_at: Option<Timestamp>,
    /// The window that the agent itself last stated.
    pub stated_window: Option<Tokens>,
    /// Earlier contexts on the present model, oldest first.
    pub earlier: VecDeque<Stretch>,
    pub current: Stretch,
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
    prompts: VecDeque<(Line, Tokens)>,
}

/// One context, from its start to its compaction, as evidence of the trigger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub first_input: Option<Tokens>,
    pub peak: Tokens,
    /// The highest count after which the agent made another request without compacting.
    pub carried: Tokens,
    /// The count at which it was compacted automatically, where nothing but size explains that.
    pub fired_at: Option<Tokens>,
    /// The load at which a request was refused as too long, unless a larger one has been accepted since.
    pub refused_at: Option<Tokens>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
enum TitleRank {
    FirstPrompt,
    Generated,
    Named,
}

impl Gauge {
    pub fn pending(&self) -> Tokens {
        estimate_tokens(self.pending_bytes)
    }

    /// What the agent holds against its trigger before the next request.
    pub fn load(&self) -> Tokens {
        self.tokens + self.pending()
    }

    /// Whether the load rests on sizes more than on a count from the API.
    pub fn is_estimate(&self) -> bool {
        self.estimated || self.pending() > self.tokens.max(EMPTY_SESSION.0)
    }

    /// Whether a stop hook that runs now has its own turn's last reply. A quick turn can end before any of it is
    /// written, and the pause on disk is then that of the turn before.
    pub fn has_last_reply(&self) -> bool {
        self.paused && !self.closed
    }

    pub fn title(&self) -> Option<&str> {
        self.title.as_ref().map(|(_, text)| text.as_str())
    }

    /// Whether the text of a prompt may still be needed for the title.
    pub fn seeks_title(&self) -> bool {
        self.title.is_none() && self.turns < 20
    }

    /// What the session costs with no conversation in it.
    pub fn empty_size(&self) -> Tokens {
        self.empty_size
            .unwrap_or(0)
            .clamp(EMPTY_SESSION.0, EMPTY_SESSION.1)
    }

    /// The gauge without the evidence of contexts in which Freeboard held a compaction back, each known by the number
    /// of compactions before it. Those ran past the trigger for another reason than its being higher.
    pub fn without_held(&self, held: &[u64]) -> Cow<'_, Self> {
        let mut gauge = Cow::Borrowed(self);
        for back in held
            .iter()
            .filter_map(|number| self.compactions.checked_sub(*number))
        {
            let Self {
                current, earlier, ..
            } = gauge.to_mut();
            if let Some(stretch) = [current]
                .into_iter()
                .chain(earlier.iter_mut().rev())
                .nth(back as usize)
            {
                *stretch = Stretch {
                    first_input: stretch.first_input,
                    ..Stretch::default()
                };
            }
        }
        gauge
    }

    pub fn apply(&mut self, entry: &Entry) {
        match &entry.event {
            Event::Place(place) => {
                if self.home.is_empty() {
                    self.home.clone_from(&place.cwd);
                }
                self.place.clone_from(place);
            }
            Event::Title { text, named } => {
                self.entitle(
                    if *named {
                        TitleRank::Named
                    } else {
                        TitleRank::Generated
                    },
                    text,
                );
            }
            Event::Model(model) => self.switch_model(model),
            Event::Window { tokens, lasting } => {
                (self.stated_window, self.window_lasts) = (Some(*tokens), *lasting);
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
            Event::Reply(reply) => {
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
            Event::Pause => (self.paused, self.closed) = (true, false),
            Event::TurnClosed => self.closed = true,
            Event::Resumed => self.paused = false,
            Event::Compacted(boundary) => {
                self.touch(entry.at);
                self.compact(boundary, entry.line);
            }
            Event::Estimate(tokens) => {
                (self.tokens, self.pending_bytes, self.estimated) = (*tokens, 0, true)
            }
            Event::Rewind { after, before } => self.rewind(*after, *before),
            _ => {}
        }
    }

    fn entitle(&mut self, rank: TitleRank, text: &str) {
        let text = one_line(&mask(&clip(text, 10 * TITLE_CHARS)), TITLE_CHARS);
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
        self.current = Stretch {
            first_input: self.current.first_input,
            ..Stretch::default()
        };
    }

    /// Some proxies report no input, a token figure, or only the part that was not cached. A large count is believed
    /// even after a fall, because a client can clear old tool results, unless the counts before it were false too.
    fn believes(&self, reply: &Reply) -> bool {
        let least = match (self.unmeasured, self.estimated) {
            (true, _) => self.load() / 3,
            (false, true) => 0,
            (false, false) => (self.load() / 2).min(DOUBTFUL_INPUT),
        };
        reply.input >= least.max(IMPOSSIBLE_INPUT)
    }

    /// An estimate is no evidence of the trigger, so `current` is left alone.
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
        (
            self.pending_bytes,
            self.estimated,
            self.unmeasured,
            self.excused,
        ) = (0, true, true, true);
    }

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
            reply.input.min(EMPTY_SESSION.1)
        } else {
            reply.input
        });
        self.current.peak = self.current.peak.max(reply.tokens);
        self.peak = self.peak.max(reply.tokens);
        (self.tokens, self.estimated, self.excused) = (reply.tokens, false, reply.iterated);
    }

    fn compact(&mut self, boundary: &Boundary, line: Line) {
        let mut stretch = std::mem::take(&mut self.current);
        if boundary.cause == Cause::Auto && !self.excused {
            stretch.fired_at = boundary.pre_tokens.map(|tokens| tokens.max(self.tokens));
        }
        push_bounded(&mut self.earlier, stretch, KEPT_STRETCHES);
        if !self.window_lasts {
            self.stated_window = None;
        }
        self.compactions += 1;
        self.cache_expires_at = None;
        self.unmeasured = false;
        self.last_boundary = Some(line);
        self.tokens = self.empty_size() + boundary.post_tokens.unwrap_or(0);
        (self.pending_bytes, self.estimated) = (0, true);
    }

    fn rewind(&mut self, after: Line, before: Line) {
        if let Some((_, tokens)) = self.prompts.iter().find(|(line, _)| *line > after) {
            (self.tokens, self.pending_bytes, self.estimated) = (*tokens, 0, true);
        }
        self.prompts
            .retain(|(line, _)| *line <= after || *line >= before);
    }
}

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, limit: usize) {
    if queue.len() == limit {
        queue.pop_front();
    }
    queue.push_back(item);
}
