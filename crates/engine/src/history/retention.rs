//! Forgets what is older than the user wants kept, and says beforehand how much that is.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use freeboard_agents::Stamp;
use jiff::Timestamp;
use rusqlite::Connection;
use serde::Serialize;
use ts_rs::TS;

use super::History;

/// The preference that says when history was last deleted, so that a rescan does not bring it back.
const DELETED_AT: &str = "history.deleted_at";
/// The last time that was believed, and when the clock was first seen far ahead of it.
const BELIEVED_AT: &str = "history.believed_at";
const DOUBTED_AT: &str = "history.doubted_at";
const DAY: i64 = 86_400;
/// A clock that leaps further than this, in seconds, is believed once it has run on for as long.
const LEAP: i64 = 7 * DAY;
const CACHE_LIFE: Duration = Duration::from_secs(7 * DAY as u64);

/// What a shorter `keep_days` would delete now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub struct Expiring {
    pub compactions: usize,
    pub of_compactions: usize,
    /// Sessions whose folder of saved files would go, and the handoffs in those folders.
    pub sessions: usize,
    pub handoffs: usize,
}

impl History {
    /// Deletes nothing.
    pub fn expiring(&self, keep_days: u32) -> Result<Expiring> {
        let since = self
            .store
            .read(|store| kept_since(store, keep_days))?
            .unwrap_or(i64::MIN);
        let sql = "SELECT count(*) FILTER (WHERE at <= ?), count(*) FROM past_compactions";
        let (compactions, of_compactions) = self
            .store
            .read(|store| Ok(store.query_row(sql, [since], |row| row.try_into())?))?;
        let folders: Vec<_> = self.folders_before(since).collect();
        let is_handoff = |path: &PathBuf| {
            path.file_name()
                .is_some_and(|name| name.to_string_lossy().starts_with("handoff"))
        };
        let handoffs = folders
            .iter()
            .flat_map(|folder| entries(folder))
            .filter(is_handoff)
            .count();
        Ok(Expiring {
            compactions,
            of_compactions,
            sessions: folders.len(),
            handoffs,
        })
    }

    /// A forgotten session keeps its id and basis alone, so that it is not read again.
    pub(super) fn forget_old(&self, store: &Connection) -> Result<()> {
        note_time(store)?;
        let deleted = stored_time(store, DELETED_AT)?;
        let horizon = kept_since(store, self.keep_days())?
            .max(deleted)
            .unwrap_or(i64::MIN);
        store.execute("DELETE FROM past_compactions WHERE at <= ?", [horizon])?;
        store.execute(
            "UPDATE past_sessions SET last_active = NULL, project = '', repository = '' WHERE last_active <= ?",
            [horizon],
        )?;
        Ok(())
    }

    /// Removes cursors that nothing has used for a week, and the folders of sessions older than the history.
    pub(crate) fn prune(&self) -> Result<()> {
        let unused = |path: &PathBuf| {
            Stamp::of(path)
                .is_some_and(|stamp| stamp.modified.elapsed().is_ok_and(|age| age > CACHE_LIFE))
        };
        entries(&self.context.data.join("cache"))
            .filter(unused)
            .for_each(|path| _ = fs::remove_file(path));
        let Some(since) = self
            .store
            .read(|store| kept_since(store, self.keep_days()))?
        else {
            return Ok(());
        };
        self.folders_before(since)
            .for_each(|path| _ = fs::remove_dir_all(path));
        self.store.write(|store| self.forget_old(store))
    }

    /// Transcripts, pins and handoffs stay. What happened before now is not counted again.
    pub fn delete(&self) -> Result<()> {
        self.store
            .set_preference(DELETED_AT, &Timestamp::now().as_second().to_string())?;
        self.store.write(|store| self.forget_old(store))
    }

    fn keep_days(&self) -> u32 {
        self.config.in_force().history.keep_days
    }

    fn folders_before(&self, since: i64) -> impl Iterator<Item = PathBuf> {
        entries(&self.states.top).filter(move |path| {
            Stamp::of(path).is_some_and(|stamp| stamp.time().as_second() < since)
        })
    }
}

/// Before this, in seconds, nothing is kept. Age is counted back from the latest session or the last time that is
/// believed, whichever is earlier, so a clock that jumps ahead deletes nothing.
fn kept_since(store: &Connection, days: u32) -> Result<Option<i64>> {
    let latest: Option<i64> =
        store.query_row("SELECT max(last_active) FROM past_sessions", [], |row| {
            row.get(0)
        })?;
    let now = believed_time(store, Timestamp::now().as_second())?;
    Ok(latest
        .filter(|_| days > 0)
        .map(|latest| latest.min(now) - i64::from(days) * DAY))
}

fn believed_time(store: &Connection, now: i64) -> Result<i64> {
    let has_lasted = stored_time(store, DOUBTED_AT)?.is_some_and(|since| now - since >= LEAP);
    Ok(stored_time(store, BELIEVED_AT)?
        .filter(|last| now - last > LEAP && !has_lasted)
        .unwrap_or(now))
}

fn note_time(store: &Connection) -> Result<()> {
    let now = Timestamp::now().as_second();
    if believed_time(store, now)? != now {
        store.execute(
            "INSERT OR IGNORE INTO preferences VALUES (?, ?)",
            [DOUBTED_AT, &now.to_string()],
        )?;
        return Ok(());
    }
    store.execute("DELETE FROM preferences WHERE key = ?", [DOUBTED_AT])?;
    // Once a day is enough, and an idle app then writes nothing.
    if stored_time(store, BELIEVED_AT)?.is_none_or(|last| (now - last).abs() > DAY) {
        store.execute(
            "REPLACE INTO preferences VALUES (?, ?)",
            [BELIEVED_AT, &now.to_string()],
        )?;
    }
    Ok(())
}

fn stored_time(store: &Connection, key: &str) -> Result<Option<i64>> {
    let sql = "SELECT (SELECT CAST(value AS INTEGER) FROM preferences WHERE key = ?)";
    Ok(store.query_row(sql, [key], |row| row.get(0))?)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}
