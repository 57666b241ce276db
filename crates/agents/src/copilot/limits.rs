//! Copilot CLI's formula for its trigger. Every reply states its window, so no table of models is
//! needed.

use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::{AtTrigger, Nominal, Source, Tier};
use freeboard_core::text::grouped;

use crate::Knobs;

/// The variable that sets the share of the window.
pub const SHARE_VARIABLE: &str = "COPILOT_BACKGROUND_COMPACTION_THRESHOLD";
const USUAL_SHARE: f64 = 0.8;
const USUAL_WINDOW: Tokens = 128_000;

pub fn nominal(gauge: &Gauge, shell: Option<&Knobs>, forced: Option<Tokens>) -> Nominal {
    let (window, mut source, origin) = match (forced, gauge.stated_window) {
        (Some(window), _) => (window, Source::Override, "from your override in Freeboard"),
        (_, Some(window)) => (
            window,
            Source::Default,
            "as Copilot CLI reports in this session",
        ),
        _ => (
            USUAL_WINDOW,
            Source::Assumed,
            "assumed until a reply reports it",
        ),
    };
    let configured = shell.and_then(|shell| shell.get(SHARE_VARIABLE)?.parse().ok());
    let configured = configured.filter(|share| *share > 0.0 && *share <= 1.0);
    let mut why = "It begins".to_owned();
    if configured.is_some() {
        why = format!("{SHARE_VARIABLE} has it begin");
        if source == Source::Default {
            source = Source::Settings;
        }
    }
    let share = configured.unwrap_or(USUAL_SHARE);
    let trigger = (window as f64 * share).round() as Tokens;
    Nominal {
        tier: Tier {
            window,
            trigger,
            ceiling: window,
            at_trigger: AtTrigger::Compacts,
        },
        source,
        others: Vec::new(),
        raises_to: None,
        runs_past: true,
        knows_ceiling: false,
        steps: vec![
            format!("The window is {}, {origin}.", grouped(window)),
            format!(
                "{why} to compact at {:.0}% of that: {}.",
                share * 100.0,
                grouped(trigger)
            ),
            "The turn goes on while the summary is written, so the session can run past the \
             trigger."
                .into(),
        ],
    }
}
