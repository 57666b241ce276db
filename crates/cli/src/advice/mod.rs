//! The commands that say when and how to compact.

pub mod compact;
mod prepare;
mod status_line;

use anyhow::Result;
use freeboard_engine::Engine;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compact a session: now if it is idle, else when its turn ends
    Compact(compact::Args),
    /// Let Freeboard compact at good moments, in every session or in one
    Autopilot(compact::AutopilotArgs),
    /// Save a checkpoint and print a ready /compact line, with what is worth doing first
    Prepare(prepare::Args),
    /// Print one line for the agent's status bar
    Statusline(status_line::Args),
}

pub fn run(engine: &Engine, command: &Command) -> Result<Outcome> {
    match command {
        Command::Compact(args) => compact::run(engine, args),
        Command::Autopilot(args) => compact::autopilot(engine, args),
        Command::Prepare(args) => prepare::run(engine, args),
        Command::Statusline(args) => status_line::run(engine, args),
    }
    .map(|()| Outcome::Fine)
}
