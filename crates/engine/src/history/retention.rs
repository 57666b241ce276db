//! Removes what is older than the user wants kept, and says beforehand how much that is.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use freeboard_agents::Stamp;
use rusqlite::Connection;
use serde::Serialize;
use ts_rs::TS;

use super::History;
use crate::clock::{self, DAY, kept_since};
use crate::files::{self, entries};
use crate::store::{handoffs, history, lessons};

/// A cursor that nothing has used for this long is removed.
const CACHE_LIFE: Duration = Duration::from_secs(7 * DAY as u64);

/// What a shorter `keep_days` would delete now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub struct Expiring {
    /// The compactions that would leave the history.
    pub compactions: usize,
    /// All the compactions that it has.
    pub of_compactions: usize,
    /// The sessions whose folder of saved files would go.
    pub sessions: usize,
    /// The handoffs in those folders.
    pub handoffs: usize,
    /// The conversations that would leave the archive.
    pub archived: usize,
}

impl History {
    /// Deletes nothing.
    pub fn expiring(&self, keep_days: u32) -> Result<Expiring> {
        let since = self
            .store
            .read(|store| kept_since(store, keep_days))?
            .unwrap_or(i64::MIN);
        let (compactions, of_compactions) = self
            .store
            .read(|store| history::count_compactions(store, since))?;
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
            archived: self.archive.count_before(since),
        })
    }

    /// Takes what is too old, or was deleted, out of the history.
    pub(crate) fn remove_old(&self, store: &Connection) -> Result<()> {
        clock::note_time(store)?;
        let Some(until) = clock::horizon(store, self.keep_days())? else {
            return Ok(());
        };
        lessons::remove_until(store, until)?;
        history::remove_until(store, until)
    }

    /// Blanks the project of each session that has left the history and cannot be read any more.
    /// While it can, Search and Pins still offer its project.
    pub(crate) fn remove_unused_projects(&self) -> Result<()> {
        let mut removed = self.store.read(history::removed_with_project)?;
        if removed.is_empty() {
            return Ok(());
        }
        for (transcript, _) in self.sessions.all() {
            removed.remove(&transcript.id);
        }
        if removed.is_empty() {
            return Ok(());
        }
        self.store.write(|store| {
            removed
                .iter()
                .try_for_each(|id| history::remove_project(store, id))
        })
    }

    /// Removes unused cursors, and the folders and stored handoffs of sessions that are older than
    /// the history.
    pub(crate) fn prune(&self) -> Result<()> {
        let is_unused = |path: &PathBuf| {
            Stamp::of(path)
                .is_some_and(|stamp| stamp.modified.elapsed().is_ok_and(|age| age > CACHE_LIFE))
        };
        for path in entries(&self.sessions.cache.folder).filter(is_unused) {
            files::remove(&path).ok();
        }
        let Some(since) = self
            .store
            .read(|store| kept_since(store, self.keep_days()))?
        else {
            return Ok(());
        };
        for folder in self.folders_before(since) {
            files::remove(&folder).ok();
        }
        self.store.write(|store| {
            handoffs::remove_words_until(store, since)?;
            self.remove_old(store)
        })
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
