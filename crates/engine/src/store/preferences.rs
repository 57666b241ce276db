//! The table of single values that Freeboard remembers for itself.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

/// When history was last deleted, so that nothing from before then is taken in again.
pub const HISTORY_DELETED_AT: &str = "history.deleted_at";

/// The value under `key`.
pub fn get(store: &Connection, key: &str) -> Result<Option<String>> {
    let sql = "SELECT value FROM preferences WHERE key = ?";
    Ok(store.query_row(sql, [key], |row| row.get(0)).optional()?)
}

/// The value under `key`, where that is a time in seconds.
pub fn time(store: &Connection, key: &str) -> Result<Option<i64>> {
    Ok(get(store, key)?.and_then(|value| value.parse().ok()))
}

/// Sets the value under `key`.
pub fn set(store: &Connection, key: &str, value: &str) -> Result<()> {
    store.execute("REPLACE INTO preferences VALUES (?, ?)", [key, value])?;
    Ok(())
}

/// Removes the value under `key`.
pub fn remove(store: &Connection, key: &str) -> Result<()> {
    store.execute("DELETE FROM preferences WHERE key = ?", [key])?;
    Ok(())
}
