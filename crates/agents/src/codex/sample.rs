//! Writes an invented session as a rollout.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::Sample;
use crate::sample::write_records;

const WINDOW: u64 = 258_400;

pub fn write(root: &Path, sample: &Sample) -> Result<PathBuf> {
    let began = sample.turns.first().map(|turn| turn.at).unwrap_or_default();
    let record =
        |at, kind: &str, payload| json!({"timestamp": at, "type": kind, "payload": payload});
    let mut records = vec![
        record(
            began,
            "session_meta",
            json!({"id": sample.id, "cwd": sample.cwd}),
        ),
        record(began, "turn_context", json!({"model": "gpt-5.5"})),
    ];
    for turn in &sample.turns {
        let usage =
            json!({"input_tokens": turn.tokens, "output_tokens": 0, "total_tokens": turn.tokens});
        let events = [
            json!({"type": "task_started", "model_context_window": WINDOW}),
            json!({"type": "user_message", "message": turn.prompt}),
            json!({"type": "agent_message", "message": turn.reply}),
            json!({"type": "token_count", "info": {"last_token_usage": usage}}),
            json!({"type": "task_complete"}),
        ];
        records.extend(events.map(|event| record(turn.at, "event_msg", event)));
    }
    let start = began.strftime("sessions/%Y/%m/%d/rollout-%FT%H-%M-%S");
    let path = root.join(format!("{start}-{}.jsonl", sample.id));
    write_records(&path, &records).map(|()| path)
}
