//! The trigger in force: what an agent's tables and settings suggest, corrected by what the session has shown.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::event::Tokens;
use crate::gauge::{Gauge, Stretch};
use crate::text::grouped;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Override,
    Observed,
    Settings,
    Default,
    #[default]
    Assumed,
}

/// What happens when a session reaches its trigger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AtTrigger {
    #[default]
    Compacts,
    /// It runs on, and compacts once the API refuses a request.
    CompactsWhenRefused,
    /// Auto-compaction is off, so the agent refuses to go on.
    Stops,
}

/// A window and the trigger that goes with it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rung {
    pub window: Tokens,
    pub trigger: Tokens,
    /// The most that the model accepts on this rung.
    pub ceiling: Tokens,
    pub at_trigger: AtTrigger,
}

impl Rung {
    fn refuted_by(&self, stretch: &Stretch) -> bool {
        stretch.peak > self.ceiling
            || (self.at_trigger != AtTrigger::CompactsWhenRefused
                && stretch.carried >= self.trigger)
    }

    /// The count that an agent reports for a compaction is only an estimate, and can fall a little short.
    fn is_early(&self, fired_at: Tokens) -> bool {
        fired_at < self.trigger / 100 * 93
    }

    fn explains(&self, fired_at: Tokens) -> bool {
        (self.trigger / 100 * 98..=self.trigger / 100 * 106).contains(&fired_at)
    }
}

/// An agent's account of a session's trigger, before the evidence is weighed.
#[derive(Clone, Debug, PartialEq)]
pub struct Nominal {
    pub rung: Rung,
    pub source: Source,
    /// Other limits that this session could turn out to have.
    pub others: Vec<Rung>,
    /// The agent moves the trigger to twice a context's first request where that is more, up to this.
    pub raises_to: Option<Tokens>,
    /// Whether the model's own limit, the rung's ceiling, is known rather than assumed.
    pub knows_ceiling: bool,
    /// The derivation so far, a sentence a step.
    pub steps: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Limit {
    pub window: Tokens,
    pub trigger: Tokens,
    pub source: Source,
    pub at_trigger: AtTrigger,
    /// The most that the model accepts, where that is known and the session has shown nothing against it.
    #[serde(skip)]
    pub ceiling: Option<Tokens>,
    /// How it was derived, a sentence a step.
    pub steps: Vec<String>,
}

impl Nominal {
    /// Takes the client's own figures in place of those worked out from tables and settings.
    pub fn take_report(&mut self, window: Tokens, trigger: Tokens) {
        // The report leaves out a percentage override, which lowers the trigger within the same window.
        let lowered = self.source == Source::Settings
            && self.rung.window == window
            && self.rung.trigger < trigger;
        if self.source == Source::Override || lowered {
            return;
        }
        if self.source == Source::Assumed || self.rung.trigger != trigger {
            self.source = Source::Observed;
        }
        self.rung = Rung {
            window,
            trigger,
            ceiling: self.rung.ceiling.max(window),
            at_trigger: AtTrigger::Compacts,
        };
        self.raises_to = None;
        self.steps.push(format!(
            "The client itself reports a trigger of {}, through Freeboard's plugin.",
            grouped(trigger)
        ));
    }
}

pub fn settle(nominal: Nominal, gauge: &Gauge, forced_trigger: Option<Tokens>) -> Limit {
    let mut verdict = Verdict {
        rung: nominal.rung,
        source: nominal.source,
        early: Vec::new(),
        note: None,
    };
    if nominal.source != Source::Override {
        gauge
            .earlier
            .iter()
            .chain([&gauge.current])
            .for_each(|stretch| verdict.weigh(stretch, &nominal));
    }
    let Verdict {
        mut rung,
        mut source,
        note,
        ..
    } = verdict;
    let raised = raised(rung, &gauge.current, &nominal);
    let ceiling = (nominal.knows_ceiling && note.is_none() && forced_trigger.is_none())
        .then_some(rung.ceiling);
    let mut steps = nominal.steps;
    steps.extend(note);
    if raised != rung {
        (rung, source) = (raised, Source::Observed);
        steps.push(format!(
            "This context began with a request of {}, so the agent raised the trigger to about {}.",
            grouped(gauge.current.first_input.unwrap_or(0)),
            grouped(rung.trigger)
        ));
    }
    if let Some(trigger) = forced_trigger {
        (rung.trigger, rung.window, source) = (trigger, rung.window.max(trigger), Source::Override);
        steps.push(format!(
            "You set the trigger to {} in Freeboard.",
            grouped(trigger)
        ));
    }
    Limit {
        window: rung.window,
        trigger: rung.trigger.max(1),
        source,
        at_trigger: rung.at_trigger,
        ceiling,
        steps,
    }
}

fn raised(rung: Rung, stretch: &Stretch, nominal: &Nominal) -> Rung {
    match (nominal.raises_to, stretch.first_input) {
        (Some(most), Some(input)) if rung == nominal.rung && input * 2 > rung.trigger => {
            with_trigger(rung, (input * 2).min(most))
        }
        _ => rung,
    }
}

fn with_trigger(rung: Rung, trigger: Tokens) -> Rung {
    let window = trigger + rung.window.saturating_sub(rung.trigger).min(33_000);
    Rung {
        window,
        trigger,
        ceiling: rung.ceiling.max(window),
        ..rung
    }
}

struct Verdict {
    rung: Rung,
    source: Source,
    /// Automatic compactions in a row that came too soon for `rung`.
    early: Vec<Tokens>,
    note: Option<String>,
}

impl Verdict {
    fn weigh(&mut self, stretch: &Stretch, nominal: &Nominal) {
        let known = || {
            [nominal.rung]
                .into_iter()
                .chain(nominal.others.iter().copied())
        };
        if raised(self.rung, stretch, nominal).refuted_by(stretch) {
            let standing = known()
                .filter(|rung| rung.trigger > self.rung.trigger && !rung.refuted_by(stretch));
            let next = standing.min_by_key(|rung| rung.trigger);
            self.rung =
                next.unwrap_or_else(|| with_trigger(self.rung, stretch.peak.next_power_of_two()));
            self.source = if next.is_some() {
                Source::Observed
            } else {
                Source::Assumed
            };
            self.early.clear();
            self.note = Some(format!(
                "The session carried on to {} without compacting, so the trigger is taken to be {}.",
                grouped(stretch.peak),
                grouped(self.rung.trigger)
            ));
        }
        if let Some(refused_at) = stretch.refused_at.filter(|load| *load < self.rung.trigger) {
            self.rung = Rung {
                window: refused_at,
                trigger: refused_at,
                ceiling: refused_at,
                at_trigger: AtTrigger::Stops,
            };
            self.source = Source::Observed;
            self.note = Some(format!(
                "A request of about {} was refused as too long, so the session is taken to stop there.",
                grouped(refused_at)
            ));
        }
        let Some(fired_at) = stretch.fired_at else {
            return;
        };
        if !self.rung.is_early(fired_at) {
            self.early.clear();
            return;
        }
        self.early.push(fired_at);
        if self.source == Source::Settings && self.early.len() < 2 {
            return;
        }
        let lowest = self.early.drain(..).min().unwrap_or(fired_at);
        let rung = known()
            .find(|rung| rung.explains(lowest))
            .unwrap_or_else(|| with_trigger(self.rung, lowest));
        self.rung = Rung {
            at_trigger: AtTrigger::Compacts,
            ..rung
        };
        self.source = Source::Observed;
        self.note = Some(format!(
            "The session compacted by itself at {}, sooner than that, so the trigger is taken to be {}.",
            grouped(lowest),
            grouped(self.rung.trigger)
        ));
    }
}
