//! Codex's formula for its trigger. Every turn states its window, so no table of models is needed.

use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::{AtTrigger, Nominal, Source, Tier};
use freeboard_core::text::grouped;

use super::knobs::{self, Levels};
use crate::{Settings, Transcript};

/// What the default model and unknown ones report.
const USUAL_WINDOW: Tokens = 258_400;
/// The reported window and the default trigger, in per cent of the model's own window.
const REPORTED: u64 = 95;
const COMPACTS_AT: u64 = 90;

pub fn nominal(
    transcript: &Transcript,
    gauge: &Gauge,
    settings: &mut Settings,
    forced: Option<Tokens>,
) -> Nominal {
    let levels = Levels::read(transcript.root.as_deref(), &gauge.home, settings);
    let configured = levels.count(knobs::WINDOW);
    let (window, mut source, origin) = match (forced, gauge.stated_window, configured) {
        (Some(window), ..) => (
            window,
            Source::Override,
            "from your override in Freeboard".into(),
        ),
        (_, Some(window), _) => (
            window,
            Source::Default,
            "as Codex reports in this session".into(),
        ),
        (.., Some((whole, origin))) => (
            whole * REPORTED / 100,
            Source::Settings,
            format!("from {origin}"),
        ),
        _ => (
            USUAL_WINDOW,
            Source::Assumed,
            "assumed until the first turn reports it".to_owned(),
        ),
    };
    let whole = (window * 100).div_ceil(REPORTED);
    let usual = whole * COMPACTS_AT / 100;
    let mut steps = vec![
        format!("The window is {}, {origin}.", grouped(window)),
        format!(
            "That is {REPORTED}% of the model's {}, and Codex compacts at {COMPACTS_AT}%: {}.",
            grouped(whole),
            grouped(usual)
        ),
    ];

    let mut trigger = usual;
    let mut set = |trigger: Tokens, why: String| {
        steps.push(format!("{why}: the trigger is {}.", grouped(trigger)));
        source = Source::Settings;
        trigger
    };
    if let Some((limit, origin)) = levels
        .count(knobs::LIMIT)
        .filter(|(limit, _)| *limit < usual)
    {
        trigger = set(limit, format!("{origin} is lower"));
    }
    if let Some((_, origin)) = levels
        .get(knobs::SCOPE)
        .filter(|(scope, _)| *scope == "body_after_prefix")
    {
        let prefix = gauge.current.first_input.unwrap_or(gauge.tokens);
        let why = format!(
            "{origin} leaves out this context's first request of {}",
            grouped(prefix)
        );
        trigger = set((trigger + prefix).min(window), why);
    }
    if let Some((share, origin)) = levels
        .count(knobs::AFTER_TURN)
        .filter(|(share, _)| window * share / 100 < trigger)
    {
        trigger = set(
            window * share / 100,
            format!("{origin} compacts as a turn ends, from {share}% of the window"),
        );
    }

    let tier = |trigger| Tier {
        window,
        trigger,
        ceiling: whole,
        at_trigger: AtTrigger::Compacts,
    };
    Nominal {
        tier: tier(trigger),
        source: if forced.is_some() {
            Source::Override
        } else {
            source
        },
        // A profile or a `-c` flag, which no file records, may have undone the settings.
        others: vec![tier(usual), tier(window)],
        raises_to: None,
        runs_past: false,
        knows_ceiling: false,
        steps,
    }
}
