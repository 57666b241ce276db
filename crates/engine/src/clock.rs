//! The time by which things expire. A clock that jumps ahead deletes nothing. Every time here is in
//! seconds.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Connection;

use crate::store::{history, preferences};

/// The seconds in a day.
pub const DAY: i64 = 86_400;
/// The last time that was believed.
const BELIEVED_AT: &str = "history.believed_at";
/// When the clock was first seen far ahead of that.
const DOUBTED_AT: &str = "history.doubted_at";
/// A clock that leaps further than this is believed once it has run on for as long.
const LEAP: i64 = 7 * DAY;

/// Before this, nothing is kept. Age is counted back from the latest session or the believed time,
/// whichever is earlier. It is `None` where `days` is 0, which keeps everything.
pub fn kept_since(store: &Connection, days: u32) -> Result<Option<i64>> {
    match history::last_active(store)? {
        Some(latest) if days > 0 => Ok(Some(
            latest.min(believed_now(store)?) - i64::from(days) * DAY,
        )),
        _ => Ok(None),
    }
}

/// Nothing up to this time is kept: it is too old, or the user has deleted it.
pub fn horizon(store: &Connection, days: u32) -> Result<Option<i64>> {
    let deleted = preferences::time(store, preferences::HISTORY_DELETED_AT)?;
    Ok(kept_since(store, days)?.max(deleted))
}

/// The present time, or the last that was believed if the clock has since leapt ahead.
pub fn believed_now(store: &Connection) -> Result<i64> {
    believed_time(store, Timestamp::now().as_second())
}

fn believed_time(store: &Connection, now: i64) -> Result<i64> {
    let has_lasted = preferences::time(store, DOUBTED_AT)?.is_some_and(|since| now - since >= LEAP);
    match preferences::time(store, BELIEVED_AT)? {
        Some(last) if now - last > LEAP && !has_lasted => Ok(last),
        _ => Ok(now),
    }
}

/// Notes the present time, or that it is in doubt.
pub fn note_time(store: &Connection) -> Result<()> {
    let now = Timestamp::now().as_second();
    if believed_time(store, now)? != now {
        if preferences::get(store, DOUBTED_AT)?.is_none() {
            preferences::set(store, DOUBTED_AT, &now.to_string())?;
        }
        return Ok(());
    }
    preferences::remove(store, DOUBTED_AT)?;
    // Once a day is enough, and an idle app then writes nothing.
    if preferences::time(store, BELIEVED_AT)?.is_none_or(|last| (now - last).abs() > DAY) {
        preferences::set(store, BELIEVED_AT, &now.to_string())?;
    }
    Ok(())
}
