//! Brings one session's file in the archive up to date.
//!
//! New lines are added to a draft, and a finished draft replaces the file in one step. So a kill or
//! a full disk leaves the file as it was. A hook that runs out of time leaves its draft for the
//! next.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context as _, Result};
use freeboard_agents::{Stamp, Transcript};

use super::earlier;
use super::intake::Intake;
use crate::cursor::{Cursor, CursorCache, Fold};
use crate::files::{self, open_private};
use crate::state::lock;

/// One session's file, which no other writer touches while this is held.
pub struct HeldFile {
    path: PathBuf,
    draft: PathBuf,
    _lock: File,
}

impl HeldFile {
    /// Waits a moment for the other writers of the archive that holds `path`.
    pub fn new(path: PathBuf) -> Result<Self> {
        let lock_path = lock_beside(&path);
        let file = open_private(&lock_path, OpenOptions::new().write(true))
            .with_context(|| format!("cannot write {}", lock_path.display()))?;
        lock(&lock_path.to_string_lossy(), || file.try_lock())?;
        Ok(Self {
            draft: path.with_extension("draft"),
            path,
            _lock: file,
        })
    }

    /// Removes the session from the archive.
    pub fn remove(self) -> Result<()> {
        files::remove(&self.draft)?;
        files::remove(&self.path)
    }

    /// Adds what is new in the transcript, and gives the cursor from which the next call can go on.
    /// `start` has the settings of the fold.
    pub fn update(
        &self,
        cache: &CursorCache,
        transcript: &Transcript,
        start: Intake,
    ) -> Result<Cursor<Intake>> {
        let mut cursor = cache.load::<Intake>(transcript);
        let holds_earlier_lines = |path: &&PathBuf| {
            Stamp::of(path).is_some_and(|stamp| stamp.size == cursor.fold.stored_bytes)
        };
        let earlier = [&self.draft, &self.path]
            .into_iter()
            .find(holds_earlier_lines);
        if earlier.is_none()
            || cursor.fold.abridger.was_handed_over != start.abridger.was_handed_over
        {
            cursor = Cursor::new(transcript, start.afresh());
        }
        if cursor.fold.lines == 0 {
            cursor.fold.parents_part = transcript.parents_part();
        }
        cursor.fold.root = start.root;
        cursor.fold.deleted_at = start.deleted_at;
        cursor
            .advance_until(cache.deadline)
            .with_context(|| format!("cannot read {}", transcript.path.display()))?;
        cursor.ensure_transcript()?;

        let goes_on = cursor.fold.stored_bytes > 0;
        let earlier = if goes_on { earlier } else { None };
        let finished = cursor.seen().map(|stamp| stamp.modified);
        let written = self.write(earlier, &mut cursor.fold, finished);
        if written.is_err() {
            fs::remove_file(&self.draft).ok();
        }
        written.with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(cursor)
    }

    /// `earlier` holds the lines before the new ones. `finished` is the transcript's time, once it
    /// is read to its end.
    fn write(
        &self,
        earlier: Option<&PathBuf>,
        intake: &mut Intake,
        finished: Option<SystemTime>,
    ) -> io::Result<()> {
        let frame = intake.take_frame()?;
        if intake.lines == 0 {
            return Ok(());
        }
        let goes_on_from_file = earlier == Some(&self.path);
        let goes_on_from_draft = earlier == Some(&self.draft);
        let mut draft = open_private(
            &self.draft,
            OpenOptions::new()
                .write(true)
                .append(goes_on_from_draft)
                .truncate(!goes_on_from_draft),
        )?;
        if goes_on_from_file {
            io::copy(&mut File::open(&self.path)?, &mut draft)?;
        }
        io::Write::write_all(&mut draft, &frame)?;
        intake.stored_bytes = draft.metadata()?.len();
        let Some(time) = finished else {
            return Ok(());
        };
        draft.set_modified(time)?;
        draft.sync_all()?;
        drop(draft);
        if !goes_on_from_file && !earlier::make_way(&self.path, intake)? {
            return fs::remove_file(&self.draft);
        }
        fs::rename(&self.draft, &self.path)
    }
}

/// Sessions share a few lock files, so that there is none to remove with a session and writers
/// seldom meet.
fn lock_beside(path: &Path) -> PathBuf {
    const LOCKS: u64 = 16;
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    path.with_file_name(format!(
        "{}.lock",
        freeboard_core::text::stable_hash(name) % LOCKS
    ))
}
