//! The trigger in force: what an agent's tables and settings suggest, corrected by what the session
//! has shown.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::event::Tokens;
use crate::gauge::{Evidence, Gauge};
use crate::text::grouped;

/// The count that an agent reports for a compaction is only an estimate, and can fall a little
/// short. Under this share of a trigger, the compaction came too soon for that trigger.
const EARLY_BELOW_PERCENT: Tokens = 93;
/// A compaction between these shares of a trigger is taken to have been set off by it.
const MATCHES_FROM_PERCENT: Tokens = 98;
const MATCHES_TO_PERCENT: Tokens = 106;
/// The most that a window is taken to exceed a trigger that was only observed.
const LARGEST_MARGIN: Tokens = 33_000;
/// It takes this many early compactions in a row to overrule the user's own settings.
const EARLY_TO_OVERRULE_SETTINGS: usize = 2;

/// Where a session's trigger comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The user set it in Freeboard.
    Override,
    /// The session itself showed it, or its client reported it.
    Observed,
    /// The agent's own settings give it.
    Settings,
    /// It is the known default for the model.
    Default,
    /// Nothing gives it, so it is a guess.
    #[default]
    Assumed,
}

/// What happens when a session reaches its trigger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AtTrigger {
    /// It compacts by itself.
    #[default]
    Compacts,
    /// It runs on, and compacts once the API refuses a request.
    CompactsWhenRefused,
    /// Auto-compaction is off, so the agent refuses to go on.
    Stops,
}

/// One limit that a session may have: a window and the trigger that goes with it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tier {
    /// The size of context that the client works with.
    pub window: Tokens,
    /// The load at which the client acts.
    pub trigger: Tokens,
    /// The most that the model accepts with this window.
    pub ceiling: Tokens,
    /// What the client does at the trigger.
    pub at_trigger: AtTrigger,
}

impl Tier {
    /// Whether a context grew further than this limit allows.
    fn refuted_by(&self, evidence: &Evidence) -> bool {
        evidence.peak > self.ceiling
            || (self.at_trigger != AtTrigger::CompactsWhenRefused
                && evidence.carried >= self.trigger)
    }

    /// Whether a compaction at this count came too soon for this trigger.
    fn is_early(&self, fired_at: Tokens) -> bool {
        fired_at < self.trigger / 100 * EARLY_BELOW_PERCENT
    }

    /// Whether a compaction at this count fits this trigger.
    fn explains(&self, fired_at: Tokens) -> bool {
        let per_cent = self.trigger / 100;
        (per_cent * MATCHES_FROM_PERCENT..=per_cent * MATCHES_TO_PERCENT).contains(&fired_at)
    }
}

/// An agent's account of a session's trigger, before the evidence is weighed.
#[derive(Clone, Debug, PartialEq)]
pub struct Nominal {
    /// The limit that tables and settings suggest.
    pub tier: Tier,
    /// Where that comes from.
    pub source: Source,
    /// Other limits that this session could turn out to have.
    pub others: Vec<Tier>,
    /// The agent moves the trigger to twice a context's first request where that is more, up to
    /// this.
    pub raises_to: Option<Tokens>,
    /// The agent can go on past its trigger, so a session that does is no sign of a higher one.
    pub runs_past: bool,
    /// Whether the model's own limit, the tier's ceiling, is known rather than assumed.
    pub knows_ceiling: bool,
    /// The derivation so far, a sentence a step.
    pub steps: Vec<String>,
}

/// The trigger in force in a session, and how it was found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Limit {
    /// The size of context that the client works with.
    pub window: Tokens,
    /// The load at which the client acts.
    pub trigger: Tokens,
    /// Where the trigger comes from.
    pub source: Source,
    /// What the client does there.
    pub at_trigger: AtTrigger,
    /// The most that the model accepts, where that is known and the session has shown nothing
    /// against it.
    #[serde(skip)]
    pub ceiling: Option<Tokens>,
    /// How it was derived, a sentence a step.
    pub steps: Vec<String>,
}

impl Nominal {
    /// Every limit that the session could have, the suggested one first.
    fn tiers(&self) -> impl Iterator<Item = Tier> {
        std::iter::once(self.tier).chain(self.others.iter().copied())
    }
    /// Takes the client's own figures in place of those worked out from tables and settings.
    pub fn take_report(&mut self, window: Tokens, trigger: Tokens) {
        // The report leaves out a percentage override, which lowers the trigger within the same
        // window.
        let lowered = self.source == Source::Settings
            && self.tier.window == window
            && self.tier.trigger < trigger;
        if self.source == Source::Override || lowered {
            return;
        }
        if self.source == Source::Assumed || self.tier.trigger != trigger {
            self.source = Source::Observed;
        }
        self.tier = Tier {
            window,
            trigger,
            ceiling: self.tier.ceiling.max(window),
            at_trigger: AtTrigger::Compacts,
        };
        self.raises_to = None;
        self.steps.push(format!(
            "The client itself reports a trigger of {}, through Freeboard's plugin.",
            grouped(trigger)
        ));
    }
}

/// Corrects an agent's account of the trigger by what the session has shown. A `forced_trigger` of
/// the user's overrides both.
pub fn settle(nominal: Nominal, gauge: &Gauge, forced_trigger: Option<Tokens>) -> Limit {
    let mut inference = Inference {
        tier: nominal.tier,
        source: nominal.source,
        early: Vec::new(),
        note: None,
    };
    if nominal.source != Source::Override {
        for evidence in gauge.earlier.iter().chain([&gauge.current]) {
            inference.weigh(evidence, &nominal);
        }
    }
    let Inference {
        mut tier,
        mut source,
        note,
        ..
    } = inference;
    let raised = raised(tier, &gauge.current, &nominal);
    let ceiling = (nominal.knows_ceiling && note.is_none() && forced_trigger.is_none())
        .then_some(tier.ceiling);
    let mut steps = nominal.steps;
    steps.extend(note);
    if raised != tier {
        tier = raised;
        source = Source::Observed;
        steps.push(format!(
            "This context began with a request of {}, so the agent raised the trigger to about {}.",
            grouped(gauge.current.first_input.unwrap_or(0)),
            grouped(tier.trigger)
        ));
    }
    if let Some(trigger) = forced_trigger {
        tier.trigger = trigger;
        tier.window = tier.window.max(trigger);
        source = Source::Override;
        steps.push(format!(
            "You set the trigger to {} in Freeboard.",
            grouped(trigger)
        ));
    }
    Limit {
        window: tier.window,
        trigger: tier.trigger.max(1),
        source,
        at_trigger: tier.at_trigger,
        ceiling,
        steps,
    }
}

/// The limit after the agent has raised its trigger for a context that began large, if it does
/// that.
fn raised(tier: Tier, evidence: &Evidence, nominal: &Nominal) -> Tier {
    match (nominal.raises_to, evidence.first_input) {
        (Some(most), Some(input)) if tier == nominal.tier && input * 2 > tier.trigger => {
            with_trigger(tier, (input * 2).min(most))
        }
        _ => tier,
    }
}

/// The same limit moved to another trigger.
fn with_trigger(tier: Tier, trigger: Tokens) -> Tier {
    let window = trigger + tier.window.saturating_sub(tier.trigger).min(LARGEST_MARGIN);
    Tier {
        window,
        trigger,
        ceiling: tier.ceiling.max(window),
        ..tier
    }
}

/// The best account of the trigger so far, as a session's contexts are weighed from the oldest on.
struct Inference {
    tier: Tier,
    source: Source,
    /// Automatic compactions in a row that came too soon for `tier`.
    early: Vec<Tokens>,
    note: Option<String>,
}

impl Inference {
    fn weigh(&mut self, evidence: &Evidence, nominal: &Nominal) {
        let carried = if nominal.runs_past {
            0
        } else {
            evidence.carried
        };
        let evidence = &Evidence {
            carried,
            ..*evidence
        };
        if raised(self.tier, evidence, nominal).refuted_by(evidence) {
            self.take_higher(evidence, nominal);
        }
        if let Some(refused_at) = evidence.refused_at
            && refused_at < self.tier.trigger
        {
            self.take_refusal(refused_at);
        }
        if let Some(fired_at) = evidence.fired_at {
            self.take_compaction(fired_at, nominal);
        }
    }

    /// The context outgrew the limit, so the next higher one that fits it takes its place.
    fn take_higher(&mut self, evidence: &Evidence, nominal: &Nominal) {
        let standing = nominal
            .tiers()
            .filter(|tier| tier.trigger > self.tier.trigger && !tier.refuted_by(evidence));
        let next = standing.min_by_key(|tier| tier.trigger);
        self.tier =
            next.unwrap_or_else(|| with_trigger(self.tier, evidence.peak.next_power_of_two()));
        self.source = if next.is_some() {
            Source::Observed
        } else {
            Source::Assumed
        };
        self.early.clear();
        self.note = Some(format!(
            "The session carried on to {} without compacting, so the trigger is taken to be {}.",
            grouped(evidence.peak),
            grouped(self.tier.trigger)
        ));
    }

    /// The API refused a request below the trigger, so the session ends there.
    fn take_refusal(&mut self, refused_at: Tokens) {
        self.tier = Tier {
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

    /// The client compacted by itself. If that came early, the trigger is lower than was thought.
    fn take_compaction(&mut self, fired_at: Tokens, nominal: &Nominal) {
        if !self.tier.is_early(fired_at) {
            self.early.clear();
            return;
        }
        self.early.push(fired_at);
        if self.source == Source::Settings && self.early.len() < EARLY_TO_OVERRULE_SETTINGS {
            return;
        }
        let lowest = self.early.drain(..).min().unwrap_or(fired_at);
        let tier = nominal
            .tiers()
            .find(|tier| tier.explains(lowest))
            .unwrap_or_else(|| with_trigger(self.tier, lowest));
        self.tier = Tier {
            at_trigger: AtTrigger::Compacts,
            ..tier
        };
        self.source = Source::Observed;
        self.note = Some(format!(
            "The session compacted by itself at {}, sooner than that, so the trigger is taken to \
             be {}.",
            grouped(lowest),
            grouped(self.tier.trigger)
        ));
    }
}
