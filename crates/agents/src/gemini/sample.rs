//! Writes an invented session as a log.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::Sample;
use crate::sample::write_records;

pub fn write(root: &Path, sample: &Sample) -> Result<PathBuf> {
    let mut records = vec![json!({"sessionId": sample.id, "kind": "main"})];
    for (number, turn) in sample.turns.iter().enumerate() {
        records.push(json!({
            "id": format!("prompt-{number}"),
            "timestamp": turn.at,
            "type": "user",
            "content": turn.prompt,
        }));
        records.push(json!({
            "id": format!("reply-{number}"), "timestamp": turn.at, "type": "gemini",
            "content": turn.reply,
            "tokens": {"input": turn.tokens}, "model": "gemini-3.1-pro-preview",
        }));
    }
    let project = root.join("tmp").join(&sample.id);
    let path = project.join(format!("chats/session-{}.jsonl", sample.id));
    write_records(&path, &records)?;
    fs::write(project.join(".project_root"), &sample.cwd)?;
    Ok(path)
}
