//! Keeps cursors on disk, so that the next command or hook reads only what is new.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::Transcript;
use freeboard_core::text::stable_hash;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Cursor, Fold};
use crate::files::{self, entries, write_private};
use crate::forgotten::Forgotten;

/// A fold whose cursor commands keep on disk.
pub trait Cached: Fold + Default + Serialize + DeserializeOwned {
    const NAME: &'static str;
}

impl<F> Cursor<F> {
    /// Drops what the reader knows of old records, before the cursor is saved.
    pub fn shrink(&mut self) {
        // Only at the end: a read that is under way may be the one that needs the old records.
        if self.seen.is_some() {
            self.reader.forget_old();
        }
    }
}

/// The part of any saved cursor that says whose it is.
#[derive(Deserialize)]
struct Owner {
    transcript: Transcript,
}

#[derive(Clone)]
pub struct CursorCache {
    pub folder: PathBuf,
    /// When a hook must stop reading.
    pub deadline: Option<Instant>,
    /// The sessions whose cursors are not saved, since a fold holds their text.
    pub forgotten: Forgotten,
}

impl CursorCache {
    /// The name changes with the source of any reader or fold: see `build.rs`.
    pub fn path<F: Cached>(&self, transcript: &Transcript) -> PathBuf {
        let key = format!(
            "{} {:?} {}",
            env!("FREEBOARD_SOURCE_HASH"),
            transcript.key(),
            transcript.path.display()
        );
        self.folder.join(format!(
            "{}-{:016x}.json",
            F::NAME,
            stable_hash(key.as_bytes())
        ))
    }

    /// The cursor where a command last left it, or a new one.
    pub fn load<F: Cached>(&self, transcript: &Transcript) -> Cursor<F> {
        let bytes = fs::read(self.path::<F>(transcript)).unwrap_or_default();
        let cursor = serde_json::from_slice::<Cursor<F>>(&bytes)
            .ok()
            .filter(|cursor| cursor.transcript == *transcript);
        cursor.unwrap_or_else(|| Cursor::new(transcript, F::default()))
    }

    /// A cache that cannot be written only makes the next read slower.
    pub fn save<F: Cached>(&self, cursor: &Cursor<F>) {
        if !self.forgotten.has(&cursor.transcript.id)
            && let Ok(bytes) = serde_json::to_vec(cursor)
        {
            write_private(&self.path::<F>(&cursor.transcript), &bytes).ok();
        }
    }

    /// Removes the cursors of the sessions with these ids, also those that another release wrote.
    pub fn remove_sessions(&self, ids: &[String]) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        for path in entries(&self.folder) {
            let saved = fs::read(&path).unwrap_or_default();
            let owner = serde_json::from_slice::<Owner>(&saved);
            if owner.is_ok_and(|owner| ids.contains(&owner.transcript.id)) {
                files::remove(&path)?;
            }
        }
        Ok(())
    }

    /// The cached cursor, brought up to date and kept.
    pub fn fold<F: Cached>(&self, transcript: &Transcript) -> Result<Cursor<F>> {
        let mut cursor = self.load(transcript);
        let before = cursor.seen;
        cursor
            .advance_until(self.deadline)
            .with_context(|| cursor.unreadable())?;
        cursor.shrink();
        if cursor.seen.is_none() || cursor.seen != before {
            self.save(&cursor);
        }
        ensure!(
            cursor.seen.is_some(),
            "{} is too long to read in time; the next hook reads on",
            transcript.path.display()
        );
        Ok(cursor)
    }
}
