//! Whether the forecast ranges held what was really left before each automatic compaction.

use freeboard_core::snapshot::{Forecast, Range};

use crate::replay::{Kind, Replay, Step};
use crate::share;

struct Measure {
    name: &'static str,
    /// Where this range is the one shown.
    shown: Kind,
    range: fn(&Forecast) -> Range,
    left: fn(&Step, &Step) -> u32,
}

const MEASURES: [Measure; 2] = [
    Measure {
        name: "prompts",
        shown: Kind::Pause,
        range: |forecast| forecast.prompts,
        left: |step, end| end.prompts - step.prompts,
    },
    Measure {
        name: "minutes",
        shown: Kind::Reply,
        range: |forecast| forecast.minutes,
        left: |step, end| (end.minutes - step.minutes).round() as u32,
    },
];

pub fn report(replays: &[Replay]) {
    println!(
        "\n{:24} {:22} {:12} mean (high + 1) / (low + 1)",
        "Forecast", "held the truth", "mean width"
    );
    for measure in MEASURES {
        let mut ours = Vec::new();
        let mut priors = Vec::new();
        for context in replays.iter().flat_map(|replay| &replay.contexts) {
            let Some(end) = &context.compacted else {
                continue;
            };
            for step in context
                .steps
                .iter()
                .filter(|step| step.kind == measure.shown)
            {
                let judged = |forecast| ((measure.range)(forecast), (measure.left)(step, end));
                ours.extend(step.forecast.as_ref().map(judged));
                priors.extend(step.from_prior.as_ref().map(judged));
            }
        }
        print_row(measure.name, &ours);
        print_row("  from the prior alone", &priors);
    }
}

fn print_row(name: &str, calls: &[(Range, u32)]) {
    let held = calls
        .iter()
        .filter(|(range, left)| (range.low..=range.high).contains(left))
        .count();
    let mean = |of: fn(f64, f64) -> f64| {
        calls
            .iter()
            .map(|(range, _)| of(range.low.into(), range.high.into()))
            .sum::<f64>()
            / calls.len().max(1) as f64
    };
    let width = mean(|low, high| high - low);
    let ratio = mean(|low, high| ((high + 1.0) / (low + 1.0)).ln()).exp();
    println!(
        "  {name:22} {:22} {width:<12.1} {ratio:.2}",
        share(held, calls.len())
    );
}
