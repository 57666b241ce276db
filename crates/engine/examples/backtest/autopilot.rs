//! Where compactions would fall with autopilot and without. The transcripts' growth is laid end to
//! end as one long session, since few of them reach a large trigger alone.

use freeboard_core::autopilot::{Decision, Fill, Imminent, Rest, at_rest, holds};
use freeboard_core::event::Tokens;
use jiff::Timestamp;

use crate::replay::{Kind, Replay, Step};
use crate::share;

/// What a context holds after a compaction, with the record.
const AFTER: Tokens = 45_000;
/// Each run starts this much fuller than the last, so that the result does not hang on where the
/// first trigger falls.
const STAGGER: Tokens = 6_000;
const RUNS: Tokens = 20;

#[derive(Default)]
struct Tally {
    at_pause: usize,
    at_milestone: usize,
    mid_turn: usize,
}

pub fn report(replays: &[Replay]) {
    let contexts = replays.iter().flat_map(|replay| &replay.contexts);
    let pairs = contexts.flat_map(|context| context.steps.iter().zip(context.steps.iter().skip(1)));
    let growth: Vec<_> = pairs
        .map(|(before, step)| (step.load.saturating_sub(before.load), step))
        .collect();
    println!(
        "\n{:28} {:22} {:22} compactions",
        "Autopilot", "at a pause", "or at a good moment"
    );
    for (trigger, ceiling) in [(367_000, 1_000_000), (167_000, 200_000)] {
        let [off, on] = [false, true].map(|on| play(&growth, trigger, ceiling, on));
        for (name, tally) in [("off", &off), ("on", &on)] {
            let paused = share(tally.at_pause, tally.all());
            let good = share(tally.all() - tally.mid_turn, tally.all());
            let more = 100.0 * tally.all() as f64 / off.all() as f64 - 100.0;
            println!(
                "  {:26} {paused:22} {good:22} {more:+.0}%",
                format!("{name}, trigger {trigger}")
            );
        }
    }
}

impl Tally {
    fn all(&self) -> usize {
        self.at_pause + self.at_milestone + self.mid_turn
    }
}

fn play(growth: &[(Tokens, &Step)], trigger: Tokens, ceiling: Tokens, on: bool) -> Tally {
    let mut tally = Tally::default();
    for run in 0..RUNS {
        let mut load = AFTER + run * STAGGER;
        let mut paused = true;
        for (added, step) in growth {
            load += added;
            let fill = Fill {
                load,
                trigger,
                warning_at: trigger * 8 / 10,
                saving: load - AFTER,
                next_turn: step.long_turn,
            };
            let rest = Rest {
                turn_just_ended: true,
                good_moment: !step.signs.is_empty(),
                ..Rest::default()
            };
            let imminent = Imminent {
                after_tool: !paused,
                refused: Some(false),
                ceiling: Some(ceiling),
                at_milestone: step.at_milestone,
            };
            let compacts = match step.kind {
                Kind::Pause => {
                    on && matches!(
                        at_rest(fill, rest, Timestamp::UNIX_EPOCH),
                        Decision::Compact(_)
                    )
                }
                Kind::Reply => load >= trigger && !(on && holds(fill, imminent)),
            };
            if compacts {
                load = AFTER;
                if paused || step.kind == Kind::Pause {
                    tally.at_pause += 1;
                } else if step.at_milestone {
                    tally.at_milestone += 1;
                } else {
                    tally.mid_turn += 1;
                }
            }
            paused = step.kind == Kind::Pause;
        }
    }
    tally
}
