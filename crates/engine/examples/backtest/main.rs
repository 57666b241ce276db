//! Replays a folder of Claude Code transcripts and scores the warnings, forecasts and signals
//! against what happened.
//!
//!     cargo run --release -p freeboard-engine --example backtest -- FOLDER [--calls]

mod autopilot;
mod forecasts;
mod replay;
mod signals;
mod warnings;

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};

use crate::replay::Replay;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (folder, list_calls) = match &arguments[..] {
        [folder] => (folder, false),
        [folder, flag] if flag == "--calls" => (folder, true),
        _ => bail!("usage: backtest FOLDER [--calls]"),
    };
    let entries = std::fs::read_dir(folder).with_context(|| format!("cannot read {folder}"))?;
    let mut paths: Vec<PathBuf> = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<_>>()?;
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "jsonl")
    });
    paths.sort();
    ensure!(
        !paths.is_empty(),
        "{folder} holds no .jsonl file; unpack the transcripts first"
    );
    let replays = paths
        .into_iter()
        .map(Replay::of)
        .collect::<anyhow::Result<Vec<_>>>()?;
    if list_calls {
        signals::list(&replays);
        return Ok(());
    }
    println!("{} transcripts", replays.len());
    warnings::report(&replays);
    autopilot::report(&replays);
    forecasts::report(&replays);
    signals::report(&replays)
}

/// `45 of 50 (90%)`.
fn share(some: usize, all: usize) -> String {
    format!(
        "{some} of {all} ({:.0}%)",
        100.0 * some as f64 / all.max(1) as f64
    )
}
