//! The record of every compaction, which outlives the transcripts.

mod retention;
mod stats;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use freeboard_agents::{Settings, Stamp, Transcript};
use freeboard_core::event::{Detail, Entry, Event, Line};
use freeboard_core::gauge::Gauge;
use freeboard_core::limit;
use freeboard_core::metrics::PastCompaction;
use freeboard_core::snapshot::{Problem, ProblemKind};
use jiff::Timestamp;

pub use self::retention::Expiring;
pub use self::stats::{ProjectChoice, Stats};
use crate::archive::Archive;
use crate::config::ConfigFiles;
use crate::context::Context;
use crate::cursor::{Cursor, Fold};
use crate::memory::Memory;
use crate::projects::{KnownProjects, Projects};
use crate::repo::Repo;
use crate::sessions::{Sessions, first_repo};
use crate::setup::Setup;
use crate::state::{SessionState, SessionStates};
use crate::store::Store;
use crate::store::history::{self, PastSession};

/// Sessions go to the store this many at a time, so that hooks never wait long for it.
const BATCH: usize = 50;
/// It rises when a stored compaction gains a field, so that the transcripts which still exist are
/// read again.
const RECORD_VERSION: u8 = 2;
/// A longer transcript would hold a hook up, and is left to `stats` and the app.
const HOOK_BYTES: u64 = 32 << 20;

/// The gauge, and a copy of it from just before each compaction.
#[derive(Default)]
struct Gauges {
    now: Gauge,
    before: HashMap<Line, Gauge>,
}

impl Fold for Gauges {
    const EXACT: bool = false;

    fn afresh(&self) -> Self {
        Self::default()
    }

    fn apply(&mut self, entry: &Entry) {
        if let Event::Compacted(_) = entry.event {
            self.before.insert(entry.line, self.now.clone());
        }
        self.now.apply(entry);
    }

    fn detail(&self, _: u64) -> Detail {
        Detail::Counts
    }
}

/// The service that keeps the history.
#[derive(Clone)]
pub struct History {
    pub(crate) context: Arc<Context>,
    pub(crate) config: ConfigFiles,
    pub(crate) store: Store,
    pub(crate) states: SessionStates,
    pub(crate) sessions: Sessions,
    pub(crate) memory: Memory,
    pub(crate) setup: Setup,
    pub(crate) projects: Projects,
    pub(crate) archive: Archive,
}

impl History {
    /// Reads the transcripts that changed since the last time. `progress` is told how many of how
    /// many are done.
    pub fn update(&self, mut progress: impl FnMut(usize, usize)) -> Result<Vec<Problem>> {
        let mut known = self.store.read(history::bases)?;
        let mut due = self.sessions.all();
        self.projects
            .remember(due.iter().map(|(transcript, _)| transcript))?;
        self.add_repositories(&due)?;
        // Of two copies of a session the later comes first, and the other is left alone.
        due.retain(|(transcript, stamp)| {
            match known.insert(transcript.id.clone(), String::new()) {
                None => true,
                // What was stored from the transcript is better than what the archive can tell.
                Some(held) if held.is_empty() || transcript.is_from_archive() => false,
                Some(held) => held != self.basis(transcript, Some(*stamp)),
            }
        });
        let projects = self.projects.known();
        let mut problems = Vec::new();
        for (number, batch) in due.chunks(BATCH).enumerate() {
            progress(number * BATCH, due.len());
            let mut scanned = Vec::new();
            for (transcript, _) in batch {
                match self.scan(transcript, 0, &projects) {
                    Ok(session) => scanned.push(session),
                    Err(error) => {
                        let path = transcript.path.display();
                        problems.push(Problem::new(ProblemKind::File, path, error.root_cause()));
                    }
                }
            }
            self.save(&scanned)?;
        }
        self.prune()?;
        self.archive.expire_everywhere()?;
        self.remove_unused_projects()?;
        progress(due.len(), due.len());
        Ok(problems)
    }

    /// Format 1 stored only a repository's name. This adds the path from each transcript that still
    /// exists.
    fn add_repositories(&self, transcripts: &[(Transcript, Stamp)]) -> Result<()> {
        let lacking = self.store.read(history::without_path)?;
        let mut found = Vec::new();
        for (transcript, _) in transcripts {
            if lacking.contains(&transcript.id) {
                let repo = first_repo(transcript).unwrap_or_default();
                found.push((&transcript.id, (repo.project.clone(), repo.key())));
            }
        }
        for batch in found.chunks(BATCH) {
            self.store.write(|store| {
                batch
                    .iter()
                    .try_for_each(|(id, project)| history::add_path(store, id, project))
            })?;
        }
        Ok(())
    }

    /// Adds one session's new compactions, so that hooks keep the history with the app closed. The
    /// first `recorded` are in it already.
    pub(crate) fn record(&self, transcript: &Transcript, recorded: u32) -> Result<()> {
        let is_too_long = transcript
            .stamp()
            .is_none_or(|stamp| stamp.size > HOOK_BYTES);
        if is_too_long || self.sessions.forgotten.has(&transcript.id) {
            return Ok(());
        }
        let mut scanned = self.scan(transcript, recorded, &self.projects.known())?;
        if recorded > 1 {
            // A dismissal may have changed an earlier verdict, so the next full update reads the
            // session again.
            scanned.basis = "partial".into();
        }
        self.save(&[scanned])
    }

    /// What a session's entry was made from, so that a change to any of it has the session read
    /// again. A dismissal changes a verdict, so the count of edits is part of that.
    fn basis(&self, transcript: &Transcript, stamp: Option<Stamp>) -> String {
        let (size, time) = stamp
            .map(|stamp| (stamp.size, stamp.time()))
            .unwrap_or_default();
        format!(
            "{RECORD_VERSION} {size} {time} {}",
            self.states.read(&transcript.id).edit_count
        )
    }

    /// Audits the compactions from the one with the number `first` on.
    fn scan(
        &self,
        transcript: &Transcript,
        first: u32,
        projects: &KnownProjects,
    ) -> Result<PastSession> {
        let stamp = transcript.stamp();
        let Gauges { now, before } = Cursor::read(transcript, Gauges::default())?;
        let repo = projects
            .of_session(transcript)
            .unwrap_or_else(|| Repo::of(Path::new(&now.home)));
        let has_conversation = now.turns > 0 && !now.place.delegated;
        let last_active = if has_conversation {
            now.last_active.or(stamp.map(Stamp::time))
        } else {
            None
        };
        let mut scanned = PastSession {
            id: transcript.id.clone(),
            basis: self.basis(transcript, stamp),
            project: (repo.project.clone(), repo.key()),
            last_active: last_active.map(Timestamp::as_second),
            compactions: Vec::new(),
        };
        let Some(last_active) = last_active else {
            return Ok(scanned);
        };
        if before.is_empty() {
            return Ok(scanned);
        }

        let started = Instant::now();
        let review = self.memory.findings_since(transcript, first)?;
        let micros = started.elapsed().as_micros() / review.compactions.len().max(1) as u128;
        let SessionState {
            knobs, compactor, ..
        } = self.states.read(&transcript.id);
        for audit in &review.compactions {
            let facts = &audit.facts;
            let gauge = before.get(&facts.line).unwrap_or(&now);
            let nominal = transcript.agent.nominal(
                transcript,
                gauge,
                &mut Settings::default(),
                knobs.as_ref(),
                None,
            );
            let record = PastCompaction {
                session: transcript.id.clone(),
                agent: transcript.agent.profile().id.into(),
                project: repo.project.clone(),
                line: facts.line,
                at: facts.at.unwrap_or(last_active),
                cause: facts.cause,
                turn: facts.turn,
                messages_removed: facts.messages_removed,
                trigger: limit::settle(nominal, &gauge.without_held(&compactor.held), None).trigger,
                verdict: audit.verdict,
                crashed: review.crashed,
                validation_ms: micros as f64 / 1_000.0,
                restored: audit.note().restored,
                instant: facts.instant,
                given_back: Some(audit.is_given_back()),
                autopilot: compactor
                    .actions
                    .iter()
                    .filter(|(number, _)| *number == u64::from(facts.number))
                    .map(|(_, line)| line.clone())
                    .reduce(|lines, line| format!("{lines} {line}")),
            };
            let id = if facts.id.is_empty() {
                format!("{} {}", transcript.id, facts.line)
            } else {
                facts.id.clone()
            };
            scanned.compactions.push((id, record));
        }
        Ok(scanned)
    }

    fn save(&self, sessions: &[PastSession]) -> Result<()> {
        self.store.write(|store| {
            for session in sessions {
                history::save(store, session)?;
            }
            self.remove_old(store)
        })
    }
}
