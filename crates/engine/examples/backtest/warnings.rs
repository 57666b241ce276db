//! Whether each automatic compaction was warned of in time, and at what cost.

use crate::replay::{Context, Kind, Replay, Step};
use crate::share;

const WARNING: u64 = 80;
const CRITICAL: u64 = 90;

type Rule = fn(&Step) -> bool;

const RULES: [(&str, Rule); 3] = [
    ("80% or the forecast", |step| {
        step.reaches(WARNING) || step.warns_early
    }),
    ("flat 80%", |step| step.reaches(WARNING)),
    ("flat 70%", |step| step.reaches(70)),
];

pub fn report(replays: &[Replay]) {
    let contexts: Vec<_> = replays.iter().flat_map(|replay| &replay.contexts).collect();
    let ends: Vec<_> = contexts
        .iter()
        .filter_map(|context| context.compacted.as_ref())
        .collect();
    let preceded = |percent| {
        share(
            ends.iter().filter(|end| end.reaches(percent)).count(),
            ends.len(),
        )
    };
    println!("\nAutomatic compactions");
    println!("  preceded by warning    {}", preceded(WARNING));
    println!("  preceded by critical   {}", preceded(CRITICAL));
    let longest = contexts
        .iter()
        .map(|context| longest_run_past_trigger(context))
        .max()
        .unwrap_or(0);
    println!("  most replies in a row above 100%: {longest}");

    let paused: Vec<_> = contexts
        .iter()
        .filter(|context| context.compacted.is_some() && steps(context, Kind::Pause).count() > 0)
        .collect();
    let replies: Vec<_> = contexts
        .iter()
        .flat_map(|context| steps(context, Kind::Reply))
        .collect();
    println!(
        "\n{:24} {:20} replies spent in warning",
        "Warning rule", "warned at a pause"
    );
    for (name, warns) in RULES {
        let warned = paused
            .iter()
            .filter(|context| steps(context, Kind::Pause).any(warns))
            .count();
        let spent = replies.iter().filter(|step| warns(step)).count();
        println!(
            "  {name:22} {:20} {}",
            share(warned, paused.len()),
            share(spent, replies.len())
        );
    }
}

fn steps(context: &Context, kind: Kind) -> impl Iterator<Item = &Step> {
    context.steps.iter().filter(move |step| step.kind == kind)
}

fn longest_run_past_trigger(context: &Context) -> usize {
    let past: Vec<_> = steps(context, Kind::Reply)
        .map(|step| step.load > step.trigger)
        .collect();
    past.split(|past| !past)
        .map(<[bool]>::len)
        .max()
        .unwrap_or(0)
}
