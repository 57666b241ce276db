//! Claude Code's formula for its trigger, worked step by step.

use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::{AtTrigger, Nominal, Source, Tier};
use freeboard_core::text::grouped;

use super::knobs::{self, Levels, Set};
use super::models::{self, Row};
use crate::{Knobs, Settings, Transcript};

const SMALL: Tokens = 200_000;
const LARGE: Tokens = 1_000_000;
const FOR_OUTPUT: Tokens = 20_000;
const FOR_SUMMARY: Tokens = 13_000;
/// With auto-compaction off, the client refuses a request this far below the model's window.
const REFUSES_WITHIN: Tokens = 23_000;

pub fn nominal(
    transcript: &Transcript,
    gauge: &Gauge,
    settings: &mut Settings,
    shell: Option<&Knobs>,
    forced: Option<Tokens>,
) -> Nominal {
    let model = gauge.model.as_deref().unwrap_or(models::DEFAULT);
    let client = gauge.place.version.as_deref();
    let row = models::row(client, model);
    let levels = Levels::read(transcript.root.as_deref(), &gauge.home, settings, shell);
    let assumed = row.assumed || gauge.model.is_none();
    let opening = format!(
        "Claude Code {} {} {model} a model window of {}.",
        client.unwrap_or("(version unknown)"),
        if assumed {
            "is assumed to give"
        } else {
            "gives"
        },
        grouped(row.model_window)
    );
    let source = if assumed {
        Source::Assumed
    } else {
        Source::Default
    };
    let mut working = Working {
        row,
        levels,
        source,
        steps: vec![opening],
    };

    let ceiling = working
        .model_window(model)
        .max(forced.or(gauge.stated_window).unwrap_or(0));
    let (tier, by_default) = match working.levels.off() {
        Some(origin) => (working.stopping(forced.unwrap_or(ceiling), &origin), false),
        None => working.compacting(model, ceiling, forced, gauge.stated_window),
    };
    Nominal {
        tier,
        source: if forced.is_some() {
            Source::Override
        } else {
            working.source
        },
        others: working.others(tier),
        raises_to: by_default.then(|| ceiling - working.reserve()),
        runs_past: false,
        knows_ceiling: !assumed && forced.is_none(),
        steps: working.steps,
    }
}

struct Working<'a> {
    row: &'static Row,
    levels: Levels<'a>,
    source: Source,
    steps: Vec<String>,
}

impl Working<'_> {
    fn by(&mut self, source: Source, step: String) {
        self.source = source;
        self.steps.push(step);
    }

    fn model_window(&mut self, model: &str) -> Tokens {
        let unknown = self.row.is_for_unknown_models() && !model.ends_with("[1m]");
        let settable = unknown || self.levels.switch(knobs::NO_COMPACT).is_some();
        let Set(window, origin) = match (
            self.levels.count(knobs::MAX_CONTEXT),
            self.levels.switch(knobs::NO_1M),
        ) {
            (Some(set), _) if settable => set,
            (_, Some(origin)) => Set(SMALL, origin),
            _ => return self.row.model_window,
        };
        self.by(
            Source::Settings,
            format!("{origin} makes that {}.", grouped(window)),
        );
        window
    }

    fn for_output(&self) -> Tokens {
        self.levels
            .count(knobs::MAX_OUTPUT)
            .map_or(FOR_OUTPUT, |set| set.0.min(FOR_OUTPUT))
    }

    fn reserve(&self) -> Tokens {
        self.row.reserve.unwrap_or(self.for_output() + FOR_SUMMARY)
    }

    fn stopping(&mut self, window: Tokens, origin: &str) -> Tier {
        let tier = stops(window);
        let at = grouped(tier.trigger);
        self.by(
            Source::Settings,
            format!("{origin} turns auto-compaction off: the session will stop at {at} instead."),
        );
        tier
    }

    /// Also says whether the window is the client's own smaller default, which it raises for a
    /// large first request.
    fn compacting(
        &mut self,
        model: &str,
        ceiling: Tokens,
        forced: Option<Tokens>,
        stated: Option<Tokens>,
    ) -> (Tier, bool) {
        let percentage = self.levels.percentage();
        let chosen = self.chosen_window(model, ceiling, forced, stated);
        let default = self
            .row
            .window
            .filter(|window| *window < ceiling && percentage.is_none() && chosen.is_none());
        if let Some(window) = default {
            self.steps.push(format!(
                "Its default compaction window is {}.",
                grouped(window)
            ));
        }
        let window = chosen.or(default).unwrap_or(ceiling);
        let mut trigger = window.saturating_sub(self.reserve()).max(window / 2);
        let reserved = format!(
            "Less {} reserved, that is {}.",
            grouped(window - trigger),
            grouped(trigger)
        );
        match self
            .levels
            .count(knobs::MAX_OUTPUT)
            .filter(|set| set.0 < FOR_OUTPUT && self.row.reserve.is_none())
        {
            Some(Set(_, origin)) => self.by(
                Source::Settings,
                format!("{origin} shrinks the reserve. {reserved}"),
            ),
            None => self.steps.push(reserved),
        }

        let unenforced =
            self.row.is_for_unknown_models() && self.levels.switch(knobs::UNENFORCED).is_some();
        let configured = self.levels.window(model).is_some() || ceiling < self.row.model_window;
        let mut at_trigger = AtTrigger::Compacts;
        if (self.row.reactive || unenforced) && !configured {
            at_trigger = AtTrigger::CompactsWhenRefused;
            self.steps.push(
                "The client runs past that with this model, and compacts once the API refuses it."
                    .into(),
            );
        } else if let Some(Set(share, origin)) = percentage {
            let usable = window.saturating_sub(self.for_output());
            trigger = trigger.min((usable as f64 * share / 100.0) as Tokens);
            let step = format!(
                "{origin} is {share}% of {}: the trigger is {}.",
                grouped(usable),
                grouped(trigger)
            );
            self.by(Source::Settings, step);
        }
        (
            Tier {
                window,
                trigger,
                ceiling,
                at_trigger,
            },
            default.is_some(),
        )
    }

    fn chosen_window(
        &mut self,
        model: &str,
        ceiling: Tokens,
        forced: Option<Tokens>,
        stated: Option<Tokens>,
    ) -> Option<Tokens> {
        let (source, window, origin) = match (forced, stated) {
            (Some(window), _) => (
                Source::Override,
                window,
                "your override in Freeboard".into(),
            ),
            (_, Some(window)) => (
                Source::Observed,
                window,
                "what the client said in this session".into(),
            ),
            _ => self
                .levels
                .window(model)
                .map(|Set(window, origin)| (Source::Settings, window.min(ceiling), origin))?,
        };
        self.by(
            source,
            format!(
                "The compaction window is {}, from {origin}.",
                grouped(window)
            ),
        );
        Some(window)
    }

    /// What the session could really have if a knob is hidden in its shell, or its account differs.
    fn others(&self, nominal: Tier) -> Vec<Tier> {
        let compacts = |window: Tokens, ceiling| Tier {
            window,
            trigger: window - self.reserve(),
            ceiling,
            at_trigger: AtTrigger::Compacts,
        };
        let mut others = vec![compacts(SMALL, SMALL), compacts(LARGE, LARGE), stops(LARGE)];
        others.extend(self.row.window.map(|window| compacts(window, LARGE)));
        if nominal.ceiling == SMALL && !self.row.may_be_1m {
            others.push(stops(SMALL));
        }
        others
    }
}

fn stops(window: Tokens) -> Tier {
    let trigger = window.saturating_sub(REFUSES_WITHIN).max(window / 2);
    Tier {
        window,
        trigger,
        ceiling: window,
        at_trigger: AtTrigger::Stops,
    }
}
