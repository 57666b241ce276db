//! The commands that say when and how to compact.

mod prepare;
mod status_line;

use anyhow::Result;
use freeboard_engine::Engine;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Save a checkpoint and print a ready /compact line, with what is worth doing first
    Prepare(prepare::Args),
    /// Print one line for the agent's status bar
    Statusline(status_line::Args),
}

pub fn run(engine: &Engine, command: &Command) -> Result<Outcome> {
    match command {
        Command::Prepare(args) => prepare::run(engine, args),
        Command::Statusline(args) => status_line::run(engine, args),
    }
    .map(|()| Outcome::Fine)
}
