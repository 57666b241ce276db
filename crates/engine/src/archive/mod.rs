//! Keeps each session's conversation, masked and compressed, for when the agent has deleted its
//! transcript.

mod earlier;
mod intake;
mod write;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use freeboard_agents::{Agent, Stamp, Transcript};
use freeboard_core::snapshot::{Problem, ProblemKind};

use self::intake::Intake;
use self::write::HeldFile;
use crate::clock::{self, DAY};
use crate::config::ConfigFiles;
use crate::context::Context;
use crate::cursor::CursorCache;
use crate::files::{self, entries};
use crate::projects::Projects;
use crate::roots::{Root, system_root};
use crate::sessions::Sessions;
use crate::store::preferences::{self, HISTORY_DELETED_AT};
use crate::store::{Store, handoffs, lessons};

/// A session that has been quiet for longer is unlikely to grow, so its cursor is not worth the
/// room.
const CURSOR_WORTH: Duration = Duration::from_secs(DAY as u64);
/// Some file systems keep a time no finer than this.
const FILE_CLOCK: Duration = Duration::from_micros(1);

/// How much the archive holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ArchiveSize {
    /// The number of sessions.
    pub sessions: usize,
    /// The size of their files.
    pub bytes: u64,
}

impl std::fmt::Display for ArchiveSize {
    /// `12 sessions, 3.4 MB`.
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let sessions = freeboard_core::text::counted(self.sessions, "session");
        match self.bytes {
            bytes @ ..1_000_000 => write!(formatter, "{sessions}, {} kB", bytes.div_ceil(1_000)),
            bytes => write!(formatter, "{sessions}, {:.1} MB", bytes as f64 / 1e6),
        }
    }
}

/// The service that fills and empties the archive. `Sessions` reads it.
#[derive(Clone)]
pub struct Archive {
    pub(crate) context: Arc<Context>,
    pub(crate) config: ConfigFiles,
    pub(crate) store: Store,
    pub(crate) cache: CursorCache,
    pub(crate) sessions: Sessions,
    pub(crate) projects: Projects,
}

/// What the store and the settings say about what may be kept. Every time is in seconds.
struct Rules {
    /// The present time, as far as the clock is believed.
    now: i64,
    /// Nothing is kept of a session that was last active before this.
    kept_since: Option<i64>,
    deleted_at: Option<i64>,
    /// The sessions that were given a handoff.
    takers: HashSet<String>,
    system_root: PathBuf,
    /// The days for which each agent's folder keeps its sessions, as far as that has been looked
    /// up.
    retention: HashMap<PathBuf, Option<u64>>,
}

impl Rules {
    fn retention_days(&mut self, agent: Agent, root: &Path) -> Option<u64> {
        let entry = self.retention.entry(root.into());
        *entry.or_insert_with(|| agent.retention_days(root, &self.system_root))
    }

    /// Whether a session that last changed at `stamp` is past the user's limit, or a client's limit
    /// of `days`.
    fn has_expired(&self, stamp: Stamp, days: Option<u64>) -> bool {
        let changed = stamp.time().as_second();
        let age_in_days = u64::try_from((self.now - changed) / DAY).unwrap_or(0);
        self.kept_since.is_some_and(|since| changed < since)
            || days.is_some_and(|days| age_in_days >= days)
    }

    fn admits(&mut self, transcript: &Transcript, stamp: Stamp) -> bool {
        let days = transcript
            .root
            .as_ref()
            .and_then(|root| self.retention_days(transcript.agent, root));
        Some(stamp.time().as_second()) > self.deleted_at && !self.has_expired(stamp, days)
    }
}

impl Archive {
    /// Takes in every session that has changed, and removes the expired. `progress` is told how
    /// many of how many are done. It gives the sessions that could not be taken in.
    pub fn update(&self, mut progress: impl FnMut(usize, usize)) -> Result<Vec<Problem>> {
        let mut found = self.sessions.transcripts();
        self.sessions.forgotten.remove_from(&mut found);
        self.projects
            .remember(found.iter().map(|(transcript, _)| transcript))?;
        self.expire_everywhere()?;
        if !self.is_enabled() {
            return Ok(Vec::new());
        }
        let mut rules = self.rules()?;
        // Of two copies of a session the later comes first, and the other is left alone.
        let mut seen = HashSet::new();
        found.retain(|(transcript, stamp)| {
            seen.insert(self.sessions.archived.path(transcript))
                && self.is_behind(transcript, *stamp)
                && rules.admits(transcript, *stamp)
        });
        let mut problems = Vec::new();
        for (done, (transcript, stamp)) in found.iter().enumerate() {
            progress(done, found.len());
            if let Err(error) = self.write(transcript, *stamp, &rules) {
                problems.push(Problem::new(
                    ProblemKind::File,
                    transcript.path.display(),
                    format!("not archived: {error:#}"),
                ));
            }
        }
        progress(found.len(), found.len());
        Ok(problems)
    }

    /// Takes in one session that has paused or ended, and notes its repository.
    pub fn take_in(&self, transcript: &Transcript) -> Result<()> {
        let Some(stamp) = transcript.stamp() else {
            return Ok(());
        };
        if transcript.is_from_archive() || self.sessions.forgotten.has(&transcript.id) {
            return Ok(());
        }
        self.projects.remember_session(transcript)?;
        if !self.is_enabled() {
            return Ok(());
        }
        let mut rules = self.rules()?;
        if rules.admits(transcript, stamp) {
            self.write(transcript, stamp, &rules)?;
        }
        Ok(())
    }

    /// How much it holds now.
    pub fn size(&self) -> ArchiveSize {
        let all = self.sessions.archived.list();
        ArchiveSize {
            sessions: all.len(),
            bytes: all.iter().map(|(_, stamp)| stamp.size).sum(),
        }
    }

    /// Whether new sessions are taken in.
    pub fn is_enabled(&self) -> bool {
        self.config.in_force().archive.enabled
    }

    /// How many sessions were last active before `since`, in seconds.
    pub(crate) fn count_before(&self, since: i64) -> usize {
        let all = self.sessions.archived.list();
        all.iter()
            .filter(|(_, stamp)| stamp.time().as_second() < since)
            .count()
    }

    /// Removes what is past `keep_days` or the retention of any agent's folder.
    pub(crate) fn expire_everywhere(&self) -> Result<()> {
        let roots = Root::all(&self.context, &self.config.in_force());
        let paths: Vec<_> = roots.into_iter().map(|root| root.path).collect();
        self.expire(&paths)
    }

    /// Removes what is past `keep_days` or the retention of one of these folders. No other is
    /// touched, since it may hang.
    pub(crate) fn expire(&self, roots: &[PathBuf]) -> Result<()> {
        let mut rules = self.rules()?;
        let mut removed = Vec::new();
        for (archived, stamp) in self.sessions.archived.list() {
            let mut expired = rules.has_expired(stamp, None);
            for root in roots {
                // People set 0 both to keep nothing and to keep everything, so it stops the intake
                // and deletes nothing.
                let days = rules
                    .retention_days(archived.agent, root)
                    .filter(|days| *days > 0);
                expired |= days.is_some()
                    && rules.has_expired(stamp, days)
                    && root_of(&archived).as_ref() == Some(root);
            }
            if expired {
                self.remove_other_text(&archived.id)?;
                self.remove(&archived)?;
                removed.push(archived.id);
            }
        }
        self.cache.remove_sessions(&removed)
    }

    /// Removes the rest that quotes an expired session: its saved pages, handoffs and lessons.
    fn remove_other_text(&self, session: &str) -> Result<()> {
        files::remove(&self.sessions.states.folder(session))?;
        self.store.write(|store| {
            handoffs::forget_session(store, session)?;
            lessons::forget(store, session)
        })
    }

    /// Removes one session.
    pub(crate) fn remove(&self, transcript: &Transcript) -> Result<()> {
        HeldFile::new(self.sessions.archived.path(transcript))?.remove()
    }

    /// The parts of a session that were set aside when its transcript began anew.
    pub(crate) fn earlier_parts(&self, session: &str) -> Vec<Transcript> {
        let all = self.sessions.archived.list().into_iter();
        all.map(|(archived, _)| archived)
            .filter(|archived| earlier::is_part_of(&archived.id, session))
            .collect()
    }

    /// Removes every session, and every draft of one.
    pub(crate) fn clear(&self) -> Result<()> {
        let files = entries(&self.sessions.archived.top).flat_map(|folder| entries(&folder));
        for path in files.filter(|path| path.extension().is_none_or(|ending| ending != "lock")) {
            HeldFile::new(path.with_extension("zst"))?.remove()?;
        }
        Ok(())
    }

    fn rules(&self) -> Result<Rules> {
        let keep_days = self.config.in_force().history.keep_days;
        self.store.read(|store| {
            Ok(Rules {
                now: clock::believed_now(store)?,
                kept_since: clock::kept_since(store, keep_days)?,
                deleted_at: preferences::time(store, HISTORY_DELETED_AT)?,
                takers: handoffs::all_takers(store)?.into_iter().collect(),
                system_root: system_root(&self.context),
                retention: HashMap::new(),
            })
        })
    }

    fn is_behind(&self, transcript: &Transcript, stamp: Stamp) -> bool {
        let archived = Stamp::of(&self.sessions.archived.path(transcript));
        archived.is_none_or(|archived| {
            archived.modified + FILE_CLOCK < stamp.modified || archived.modified > stamp.modified
        })
    }

    fn write(&self, transcript: &Transcript, stamp: Stamp, rules: &Rules) -> Result<()> {
        let file = HeldFile::new(self.sessions.archived.path(transcript))?;
        // The user may have had it forgotten while this waited.
        if self.sessions.forgotten.has(&transcript.id) {
            return Ok(());
        }
        let mut start = Intake::default();
        start.root = transcript.root.clone();
        start.deleted_at = rules.deleted_at;
        start.abridger.was_handed_over = rules.takers.contains(&transcript.id);
        let mut cursor = file.update(&self.cache, transcript, start)?;
        if stamp.modified.elapsed().unwrap_or_default() < CURSOR_WORTH || cursor.seen().is_none() {
            cursor.shrink();
            self.cache.save(&cursor);
        }
        Ok(())
    }
}

/// The agent's folder that an archived session came from.
fn root_of(archived: &Transcript) -> Option<PathBuf> {
    freeboard_agents::archived::origin(archived)?.root
}
