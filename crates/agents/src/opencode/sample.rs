//! Writes an invented session as a new database, with the settings that describe its model.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::Connection;
use serde_json::json;

use super::discover::DATABASE;
use crate::Sample;

/// Only the columns that are read. This fails on a database that a client has made, and so can
/// never write to one.
const SCHEMA: &str = "
    CREATE TABLE session (id, directory, title, version, parent_id, permission, revert, time_created, time_updated, time_archived);
    CREATE TABLE message (id, session_id, time_created, time_updated, data);
    CREATE TABLE part (id, message_id, time_updated, data)";

pub fn write(root: &Path, sample: &Sample) -> Result<PathBuf> {
    fs::create_dir_all(root)?;
    let database = Connection::open(root.join(DATABASE))?;
    database.execute_batch(SCHEMA)?;
    let id = format!("ses_{}", sample.id.replace('-', ""));
    let sql = "INSERT INTO session VALUES (?, ?, '', '1.19.5', NULL, NULL, NULL, 0, 0, NULL)";
    database.execute(sql, (&id, &sample.cwd))?;
    for (number, turn) in sample.turns.iter().enumerate() {
        let at = turn.at.as_millisecond();
        let reply = json!({
            "role": "assistant", "providerID": "local", "modelID": "qwen3-coder", "finish": "stop",
            "tokens": {"input": turn.tokens}, "time": {"completed": at},
        });
        let messages = [
            (json!({"role": "user"}), &turn.prompt),
            (reply, &turn.reply),
        ];
        for (place, (message, text)) in messages.into_iter().enumerate() {
            let name = format!("{number:04}-{place}");
            let part = json!({"type": "text", "text": text});
            database.execute(
                "INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)",
                (&name, &id, at, message.to_string()),
            )?;
            database.execute(
                "INSERT INTO part VALUES (?1, ?1, ?2, ?3)",
                (&name, at, part.to_string()),
            )?;
        }
    }
    let model = json!({"limit": {"context": 262_144}});
    let settings = json!({"provider": {"local": {"models": {"qwen3-coder": model}}}});
    fs::write(
        Path::new(&sample.cwd).join("opencode.json"),
        settings.to_string(),
    )?;
    Ok(root.join(DATABASE).join(id))
}
