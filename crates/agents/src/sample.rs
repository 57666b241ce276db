//! An invented session in words that fit every agent, which each adapter can write in its client's
//! format for the demo.

use std::fs;
use std::path::Path;

use anyhow::Result;
use freeboard_core::event::Tokens;
use jiff::Timestamp;
use serde_json::Value;

/// A short session with no tool calls.
pub struct Sample {
    /// A UUID, from which the session's id is made.
    pub id: String,
    /// The folder in which it works.
    pub cwd: String,
    /// Its turns, oldest first.
    pub turns: Vec<SampleTurn>,
}

/// A prompt and its reply.
pub struct SampleTurn {
    /// When it took place.
    pub at: Timestamp,
    /// The user's words.
    pub prompt: String,
    /// The agent's words.
    pub reply: String,
    /// The size of the context after it.
    pub tokens: Tokens,
}

/// Writes a file with one record on each line, and the folders above it.
pub(crate) fn write_records(path: &Path, records: &[Value]) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    Ok(fs::write(path, lines)?)
}
