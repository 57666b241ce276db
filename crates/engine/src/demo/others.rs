//! One calm session for each agent that the scenes do not play.

use anyhow::Result;
use freeboard_agents::{Agent, Process, Sample, SampleTurn};
use freeboard_core::event::Tokens;
use jiff::{SignedDuration, Timestamp};

use crate::context::Context;
use crate::roots::own_root;
use crate::state::SessionStates;

/// The project, the first prompt and the last count of each, in the order of the agents.
const WORK: [(&str, &str, Tokens); 4] = [
    ("mobile", "Cache product images offline", 96_000),
    ("catalogue", "Rank results by stock", 71_000),
    ("reports", "Export sales as CSV", 203_000),
    ("storefront", "Add a dark theme", 52_000),
];
const TURNS: i64 = 8;
const MINUTES_A_TURN: i64 = 3;
/// The context before the first prompt.
const FRESH: Tokens = 14_000;

/// Writes the sessions, as ones that this process has open.
pub fn write(context: &Context, states: &SessionStates) -> Result<()> {
    let agents = Agent::ALL
        .into_iter()
        .filter(|agent| *agent != Agent::DEFAULT);
    for (number, (agent, (project, objective, tokens))) in (1..).zip(agents.zip(WORK)) {
        let cwd = context.home.join(project);
        std::fs::create_dir_all(&cwd)?;
        let turn = |turn: i64| SampleTurn {
            at: Timestamp::now()
                - SignedDuration::from_mins((TURNS - turn) * MINUTES_A_TURN + number),
            prompt: if turn == 1 { objective } else { "Go on." }.into(),
            reply: "That part is in place.".into(),
            tokens: FRESH + (tokens - FRESH) * turn as Tokens / TURNS as Tokens,
        };
        let sample = Sample {
            id: format!("{number}de30000-de30-4000-8000-000000000000"),
            cwd: cwd.to_string_lossy().into(),
            turns: (1..=TURNS).map(turn).collect(),
        };
        let path = agent.write_sample(&own_root(context, agent), &sample)?;
        let id = Agent::transcript_at(path).id;
        states.update(&id, |state| {
            state.hooks.client = Process::with_id(std::process::id())
        })?;
    }
    Ok(())
}
