//! Writes an invented session as a log of events.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde_json::json;

use super::discover;
use crate::Sample;
use crate::sample::write_records;

const WINDOW: u64 = 200_000;

pub fn write(root: &Path, sample: &Sample) -> Result<PathBuf> {
    let mut records =
        vec![json!({"type": "session.start", "data": {"context": {"cwd": sample.cwd}}})];
    for turn in &sample.turns {
        let usage =
            json!({"model": "gpt-5.5", "inputTokens": turn.tokens, "maxPromptTokens": WINDOW});
        let events = [
            ("user.message", json!({"content": turn.prompt})),
            ("session.usage_record", json!({"usage": usage})),
            (
                "assistant.message",
                json!({"content": turn.reply, "turnId": "0"}),
            ),
        ];
        records.extend(
            events.map(|(kind, data)| json!({"type": kind, "data": data, "timestamp": turn.at})),
        );
    }
    let path = discover::with_id(root, &sample.id)
        .context("that is no session's id")?
        .path;
    write_records(&path, &records).map(|()| path)
}
