//! One transcript, as what Freeboard would have shown at each step with its default settings.

use std::path::PathBuf;

use anyhow::Context as _;
use freeboard_agents::{Agent, Reader, Settings, Transcript};
use freeboard_core::advice::{Advisor, Sign, Signals};
use freeboard_core::event::{Cause, Detail, Entry, Event, Line, Tokens, Via};
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::settle;
use freeboard_core::snapshot::{Advice, Forecast, State};
use jiff::Timestamp;

/// A longer gap between two replies is taken for a wait on a permission prompt, which transcripts
/// do not record.
const LONGEST_STEP_MINUTES: f64 = 5.0;

pub struct Replay {
    pub name: String,
    pub contexts: Vec<Context>,
}

/// From a session's start or a compaction to the next compaction or the end.
#[derive(Default)]
pub struct Context {
    pub steps: Vec<Step>,
    /// How things stood just before the automatic compaction that ended it, if one did.
    pub compacted: Option<Step>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The user is about to type a prompt.
    Pause,
    /// The agent is about to reply.
    Reply,
}

pub struct Step {
    pub kind: Kind,
    pub line: Line,
    pub load: Tokens,
    pub trigger: Tokens,
    pub warns_early: bool,
    pub long_turn: Tokens,
    pub at_milestone: bool,
    /// The prompts and working minutes since the session began.
    pub prompts: u32,
    pub minutes: f64,
    pub forecast: Option<Forecast>,
    pub from_prior: Option<Forecast>,
    pub signs: Vec<Sign>,
    pub advice: Option<Advice>,
}

impl Step {
    pub fn reaches(&self, percent: u64) -> bool {
        self.load * 100 >= self.trigger * percent
    }
}

struct Player {
    transcript: Transcript,
    gauge: Gauge,
    advisor: Advisor,
    prompts: u32,
    minutes: f64,
    working_at: Option<Timestamp>,
    context: Context,
    contexts: Vec<Context>,
}

impl Replay {
    pub fn of(path: PathBuf) -> anyhow::Result<Self> {
        let bytes =
            std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let transcript = Agent::transcript_at(path);
        let mut reader = Reader::new(&transcript, true);
        let mut entries = Vec::new();
        for (line, record) in (1..).zip(bytes.split(|byte| *byte == b'\n')) {
            reader.read(line, record, Detail::Full, &mut entries);
        }
        let mut player = Player {
            transcript,
            gauge: Gauge::default(),
            advisor: Advisor::default(),
            prompts: 0,
            minutes: 0.0,
            working_at: None,
            context: Context::default(),
            contexts: Vec::new(),
        };
        entries.iter().for_each(|entry| player.play(entry));
        player.contexts.push(player.context);
        Ok(Self {
            name: player.transcript.id,
            contexts: player.contexts,
        })
    }
}

impl Player {
    fn play(&mut self, entry: &Entry) {
        match &entry.event {
            Event::Said(said) if said.via.starts_turn() => {
                self.record(Kind::Pause, entry.line);
                self.prompts += 1;
                self.working_at = entry.at;
            }
            Event::Said(said) if said.via != Via::MidTurn => self.working_at = entry.at,
            Event::Pause => self.working_at = None,
            Event::Reply(reply) => {
                if !reply.continues {
                    self.record(Kind::Reply, entry.line);
                }
                if let Some((since, now)) =
                    std::mem::replace(&mut self.working_at, entry.at).zip(entry.at)
                {
                    self.minutes += (now.duration_since(since).as_secs_f64() / 60.0)
                        .clamp(0.0, LONGEST_STEP_MINUTES);
                }
            }
            Event::Compacted(boundary) => {
                let compacted =
                    (boundary.cause == Cause::Auto).then(|| self.step(Kind::Reply, entry.line));
                self.contexts.push(Context {
                    compacted,
                    ..std::mem::take(&mut self.context)
                });
                self.working_at = None;
            }
            _ => {}
        }
        self.gauge.apply(entry);
        self.advisor.apply(entry, &self.gauge);
    }

    /// Before a context's first reply there is nothing to compact.
    fn record(&mut self, kind: Kind, line: Line) {
        if self.gauge.current.first_input.is_some() {
            self.context.steps.push(self.step(kind, line));
        }
    }

    fn step(&self, kind: Kind, line: Line) -> Step {
        let Self { gauge, advisor, .. } = self;
        let nominal = self.transcript.agent.nominal(
            &self.transcript,
            gauge,
            &mut Settings::default(),
            None,
            None,
        );
        let trigger = settle(nominal, gauge, None).trigger;
        let state = if kind == Kind::Pause {
            State::Idle
        } else {
            State::Busy
        };
        Step {
            kind,
            line,
            load: gauge.load(),
            trigger,
            warns_early: advisor.warns_early(gauge, trigger, state),
            long_turn: advisor.long_turn(),
            at_milestone: advisor.at_milestone(),
            prompts: self.prompts,
            minutes: self.minutes,
            forecast: advisor.forecast(gauge, trigger, state),
            from_prior: Advisor::default().forecast(gauge, trigger, state),
            signs: advisor.signs(gauge, state),
            advice: advisor.advice(gauge, trigger, state, &Signals::default()),
        }
    }
}
