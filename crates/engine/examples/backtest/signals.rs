//! How often each signal speaks, and how often its labelled calls were right.

use std::collections::{BTreeMap, BTreeSet};

use freeboard_core::advice::{Signal, Signals};
use freeboard_core::event::Line;
use serde::Deserialize;

use crate::replay::{Kind, Replay};
use crate::share;

const LABELS: &str = include_str!("../../../../benches/labels/signals.jsonl");

#[derive(Deserialize)]
struct Label {
    file: String,
    line: Line,
    signal: Signal,
    right: bool,
}

/// For each signal, the transcripts and lines that gave it, each with the line at which it was
/// first shown.
fn calls(replays: &[Replay]) -> BTreeMap<Signal, BTreeMap<(&str, Line), Line>> {
    let mut calls = BTreeMap::<_, BTreeMap<_, _>>::new();
    for replay in replays {
        for step in replay.contexts.iter().flat_map(|context| &context.steps) {
            for sign in &step.signs {
                calls
                    .entry(sign.signal)
                    .or_default()
                    .entry((replay.name.as_str(), sign.line))
                    .or_insert(step.line);
            }
        }
    }
    calls
}

/// Prints every call, to be labelled.
pub fn list(replays: &[Replay]) {
    for (signal, places) in calls(replays) {
        for ((file, line), shown) in places {
            println!(
                "{}",
                serde_json::json!({"file": file, "line": line, "signal": signal, "shown": shown})
            );
        }
    }
}

pub fn report(replays: &[Replay]) -> anyhow::Result<()> {
    let labels = LABELS
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<Vec<Label>, _>>()?;
    println!(
        "\n{:24} {:8} {:20} default",
        "Signal", "calls", "labelled right"
    );
    for (signal, places) in calls(replays) {
        let made = |label: &&Label| {
            label.signal == signal && places.contains_key(&(label.file.as_str(), label.line))
        };
        let verdicts: Vec<_> = labels
            .iter()
            .filter(made)
            .map(|label| label.right)
            .collect();
        let right = share(
            verdicts.iter().filter(|right| **right).count(),
            verdicts.len(),
        );
        let default = if Signals::default().allows(signal) {
            "on"
        } else {
            "off"
        };
        println!(
            "  {:22} {:<8} {right:20} {default}",
            format!("{signal:?}"),
            places.len()
        );
    }
    let mut pauses = 0;
    let mut moments = BTreeSet::new();
    for replay in replays {
        for step in replay.contexts.iter().flat_map(|context| &context.steps) {
            pauses += usize::from(step.kind == Kind::Pause);
            moments.extend(
                step.advice
                    .as_ref()
                    .map(|advice| (&replay.name, advice.moment)),
            );
        }
    }
    println!(
        "\nAdvice given: {} times over {pauses} pauses",
        moments.len()
    );
    Ok(())
}
