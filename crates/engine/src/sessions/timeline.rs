//! One session in depth, for the window: its context over time, what fills it, and its subagents.

use std::collections::HashMap;

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_core::event::{Action, Cause, Entry, Event, Line, Tokens, estimate_tokens};
use freeboard_core::gauge::Gauge;
use freeboard_core::secret::mask;
use freeboard_core::text::one_line;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{SessionFold, Sessions};
use crate::cursor::{Cached, Fold};

/// The chart keeps between this many points and twice as many, however long the session.
const POINTS: usize = 400;
/// How many of the largest results are listed.
const FILLERS: usize = 10;
/// How many of the latest subagents are listed.
const SUBAGENTS: usize = 50;
/// The most characters that a result's subject or a subagent's purpose takes.
const LABEL_CHARS: usize = 120;

/// One session in depth.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Timeline {
    /// Its context's size over time, oldest first.
    pub points: Vec<Point>,
    /// Its compactions, oldest first.
    pub drops: Vec<Drop>,
    /// The largest tool results in the present context, largest first.
    pub fillers: Vec<Filler>,
    /// Its subagents, the latest first.
    pub subagents: Vec<Subagent>,
    /// The line that resumes it in a shell.
    pub resume_command: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
pub struct Point {
    pub turn: u64,
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    pub tokens: Tokens,
}

/// A compaction on the chart.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
#[ts(rename = "ChartDrop")]
pub struct Drop {
    pub line: Line,
    pub cause: Cause,
    pub before: Point,
    pub after: Tokens,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Filler {
    pub tool: String,
    /// The file, command or query.
    pub subject: String,
    pub calls: u64,
    pub tokens: Tokens,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Subagent {
    pub id: String,
    pub purpose: String,
    pub tokens: Tokens,
    pub peak: Tokens,
    pub compactions: u64,
    #[ts(type = "string | null")]
    pub last_active: Option<Timestamp>,
}

#[derive(Default, Serialize, Deserialize)]
struct Chart {
    gauge: Gauge,
    points: Vec<Point>,
    /// Each point stands for 2 to the power of this many replies.
    thinned: u32,
    replies: u64,
    drops: Vec<Drop>,
    calls: HashMap<String, (String, String)>,
    fillers: HashMap<String, Filler>,
}

impl Chart {
    fn now(&self) -> Point {
        Point {
            turn: self.gauge.turns,
            at: self.gauge.last_active,
            tokens: self.gauge.tokens,
        }
    }

    fn subject(&self, action: &Action) -> String {
        let subject = match action {
            Action::Read { path, .. } | Action::Edit { path } | Action::Write { path } => path
                .strip_prefix(&self.gauge.home)
                .and_then(|rest| rest.strip_prefix(['/', '\\']))
                .unwrap_or(path),
            Action::Run { command: text }
            | Action::Search { query: text, .. }
            | Action::Fetch { address: text }
            | Action::Delegate { task: text } => text,
            Action::Skill { name: text } | Action::External { subject: text, .. } => text,
            Action::Ask { .. } | Action::Other => "",
        };
        one_line(&mask(subject), LABEL_CHARS)
    }
}

impl Fold for Chart {
    const EXACT: bool = true;

    fn afresh(&self) -> Self {
        Self::default()
    }

    fn apply(&mut self, entry: &Entry) {
        let before = self.now();
        let was_guessed = self.gauge.current.first_input.is_none();
        self.gauge.apply(entry);
        match &entry.event {
            Event::Reply(reply) if !reply.continues => {
                // Until now the count after the compaction was a guess.
                if was_guessed && let Some(drop) = self.drops.last_mut() {
                    drop.after = self.gauge.tokens;
                }
                if self.replies.is_multiple_of(1 << self.thinned) {
                    self.points.push(self.now());
                }
                self.replies += 1;
                if self.points.len() == 2 * POINTS {
                    self.points = self.points.iter().copied().step_by(2).collect();
                    self.thinned += 1;
                }
            }
            Event::Call(call) => {
                let about = (call.tool.clone(), self.subject(&call.action));
                self.calls.insert(call.id.clone(), about);
            }
            Event::Outcome(outcome) => {
                let Some((tool, subject)) = self.calls.remove(&outcome.id) else {
                    return;
                };
                let key = format!("{tool} {subject}");
                let filler = self.fillers.entry(key).or_insert(Filler {
                    tool,
                    subject,
                    calls: 0,
                    tokens: 0,
                });
                filler.calls += 1;
                filler.tokens += estimate_tokens(outcome.bytes);
            }
            Event::Compacted(boundary) => {
                let before = Point {
                    tokens: boundary.pre_tokens.unwrap_or(before.tokens),
                    at: entry.at.or(before.at),
                    ..before
                };
                self.drops.push(Drop {
                    line: entry.line,
                    cause: boundary.cause,
                    before,
                    after: self.gauge.tokens,
                });
                self.calls.clear();
                self.fillers.clear();
            }
            _ => {}
        }
    }
}

impl Cached for Chart {
    const NAME: &'static str = "chart";
}

impl Sessions {
    /// The session's chart, its largest results and its subagents.
    pub fn timeline(&self, transcript: &Transcript) -> Result<Timeline> {
        let chart = self.cache.fold::<Chart>(transcript)?.fold;
        // Thinning must not blunt the two sides of a compaction, nor lose the present.
        let edges = chart.drops.iter().flat_map(|drop| {
            [
                drop.before,
                Point {
                    tokens: drop.after,
                    ..drop.before
                },
            ]
        });
        let mut points: Vec<_> = chart.points.iter().copied().chain(edges).collect();
        points.sort_by_key(|point| point.turn);
        points.extend(Some(chart.now()).filter(|now| now.tokens > 0));
        points.dedup_by_key(|point| (point.turn, point.tokens));

        let mut fillers: Vec<_> = chart
            .fillers
            .into_values()
            .filter(|filler| filler.tokens > 0)
            .collect();
        fillers.sort_by(|a, b| (b.tokens, &a.subject).cmp(&(a.tokens, &b.subject)));
        fillers.truncate(FILLERS);

        let subagent = |(transcript, purpose): (Transcript, String)| {
            let gauge = self.cache.fold::<SessionFold>(&transcript).ok()?.fold.gauge;
            let Gauge {
                tokens,
                peak,
                compactions,
                last_active,
                ..
            } = gauge;
            Some(Subagent {
                id: transcript.id,
                purpose: one_line(&purpose, LABEL_CHARS),
                tokens,
                peak,
                compactions,
                last_active,
            })
        };
        let subagents = transcript
            .agent
            .subagents(transcript)
            .into_iter()
            .rev()
            .take(SUBAGENTS)
            .filter_map(subagent)
            .collect();

        Ok(Timeline {
            points,
            drops: chart.drops,
            fillers,
            subagents,
            resume_command: super::resume_command(transcript, &chart.gauge.home),
        })
    }
}
