//! Gemini CLI's formula for its trigger: a share of a window that is the same for nearly every
//! model.

use std::path::Path;

use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::{AtTrigger, Nominal, Source, Tier};
use freeboard_core::text::grouped;

use super::settings::{Layers, MANAGES_CONTEXT, THRESHOLD};
use crate::{Settings, Transcript};

const WINDOW: Tokens = 1_048_576;
const GEMMA_WINDOW: Tokens = 256_000;
const USUAL_SHARE: f64 = 0.5;

pub fn nominal(
    transcript: &Transcript,
    gauge: &Gauge,
    settings: &mut Settings,
    has_run_hooks: bool,
    forced: Option<Tokens>,
) -> Nominal {
    let root = transcript.root.as_deref();
    let project = Path::new(&gauge.home);
    // An editor or a variable can grant trust too. No file shows that, but hooks run only with it.
    let layers = if has_run_hooks {
        Layers::with_project(root, Some(project), settings)
    } else {
        Layers::read(root, project, settings)
    };
    let is_gemma = gauge
        .model
        .as_ref()
        .is_some_and(|model| model.starts_with("gemma-4"));
    let (window, origin) = match forced {
        Some(window) => (window, "from your override in Freeboard"),
        None if is_gemma => (GEMMA_WINDOW, "as Gemini CLI takes it for Gemma 4"),
        None => (WINDOW, "as Gemini CLI takes it for every model but Gemma 4"),
    };
    let configured = layers.get(THRESHOLD).and_then(|(share, file)| {
        let share = share.parse().ok().filter(|share| *share > 0.0)?;
        Some((f64::min(share, 1.0), file))
    });
    let (share, mut source, why) = match configured {
        Some((share, file)) => (
            share,
            Source::Settings,
            format!("`{THRESHOLD}` in {} has it compact", file.display()),
        ),
        None => (USUAL_SHARE, Source::Default, "It compacts".into()),
    };
    let trigger = (window as f64 * share).ceil() as Tokens;
    let mut steps = vec![
        format!("The window is {}, {origin}.", grouped(window)),
        format!(
            "{why} once a request reaches {:.0}% of that: {}.",
            share * 100.0,
            grouped(trigger)
        ),
        "It cuts only at a prompt of yours, so one long turn can run past the trigger.".into(),
    ];
    if let Some(("true", file)) = layers.get(MANAGES_CONTEXT) {
        source = Source::Assumed;
        steps.push(format!(
            "`{MANAGES_CONTEXT}` in {} replaces that, so the trigger is only assumed.",
            file.display()
        ));
    }
    Nominal {
        tier: Tier {
            window,
            trigger,
            ceiling: window,
            at_trigger: AtTrigger::Compacts,
        },
        source: if forced.is_some() {
            Source::Override
        } else {
            source
        },
        others: Vec::new(),
        raises_to: None,
        runs_past: true,
        knows_ceiling: false,
        steps,
    }
}
