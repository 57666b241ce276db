//! The record of every compaction, which outlives the transcripts.

mod retention;
mod stats;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use freeboard_agents::{Settings, Stamp, Transcript};
use freeboard_core::event::{Detail, Entry, Event, Line};
use freeboard_core::gauge::Gauge;
use freeboard_core::limit;
use freeboard_core::metrics::Record;
use freeboard_core::snapshot::{Problem, ProblemKind};
use jiff::Timestamp;
use rusqlite::params;

pub use self::retention::Expiring;
pub use self::stats::{ProjectChoice, Stats};
use crate::config::ConfigFiles;
use crate::context::Context;
use crate::cursor::{Cursor, Fold};
use crate::memory::Memory;
use crate::repo::Repo;
use crate::sessions::{Sessions, first_repo};
use crate::setup::Setup;
use crate::state::{SessionState, SessionStates};
use crate::store::Store;

/// Sessions go to the store this many at a time, so that hooks never wait long for it.
const BATCH: usize = 50;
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

struct Scanned {
    id: String,
    /// Changes when the session has to be scanned again.
    basis: String,
    repo: Repo,
    /// `None` for a file with no conversation of its own.
    last_active: Option<Timestamp>,
    compactions: Vec<(String, Record)>,
}

#[derive(Clone)]
pub struct History {
    pub(crate) context: Arc<Context>,
    pub(crate) config: ConfigFiles,
    pub(crate) store: Store,
    pub(crate) states: SessionStates,
    pub(crate) sessions: Sessions,
    pub(crate) memory: Memory,
    pub(crate) setup: Setup,
}

impl History {
    /// Reads the transcripts that changed since the last time. `progress` is told how many of how many are done.
    pub fn update(&self, mut progress: impl FnMut(usize, usize)) -> Result<Vec<Problem>> {
        let mut known: HashMap<String, String> = self.store.read(|store| {
            let mut query = store.prepare("SELECT id, basis FROM past_sessions")?;
            Ok(query
                .query_map([], |row| row.try_into())?
                .collect::<Result<_, _>>()?)
        })?;
        let mut due = self.sessions.transcripts();
        self.add_repositories(&due)?;
        // Of two copies of a session the later comes first, and the other is left alone.
        due.retain(|(transcript, stamp)| {
            let held = known.insert(transcript.id.clone(), String::new());
            held.is_none_or(|held| !held.is_empty() && held != self.basis(transcript, Some(*stamp)))
        });
        let mut problems = Vec::new();
        for (number, batch) in due.chunks(BATCH).enumerate() {
            progress(number * BATCH, due.len());
            let scan = |(transcript, _): &(Transcript, _)| {
                let problem = |error: anyhow::Error| {
                    Problem::new(
                        ProblemKind::File,
                        transcript.path.display(),
                        error.root_cause(),
                    )
                };
                self.scan(transcript)
                    .map_err(|error| problems.push(problem(error)))
                    .ok()
            };
            self.save(&batch.iter().filter_map(scan).collect::<Vec<_>>())?;
        }
        self.prune()?;
        progress(due.len(), due.len());
        Ok(problems)
    }

    /// Format 1 stored only a repository's name. This adds the path from each transcript that still exists.
    fn add_repositories(&self, transcripts: &[(Transcript, Stamp)]) -> Result<()> {
        let lacking: HashSet<String> = self.store.read(|store| {
            let mut query = store.prepare(
                "SELECT id FROM past_sessions WHERE repository ISNULL AND project != ''",
            )?;
            Ok(query
                .query_map([], |row| row.get(0))?
                .collect::<Result<_, _>>()?)
        })?;
        let due = transcripts
            .iter()
            .map(|(transcript, _)| transcript)
            .filter(|due| lacking.contains(&due.id));
        let found: Vec<_> = due
            .map(|due| (&due.id, first_repo(due).unwrap_or_default()))
            .collect();
        // Where the name now differs, the folder has gone since, and the stored name is the better one.
        let sql = "UPDATE past_sessions SET repository = iif(project = ?, ?, '') WHERE id = ?";
        found.chunks(BATCH).try_for_each(|batch| {
            self.store.write(|store| {
                let add = |(id, repo): &(_, Repo)| {
                    store
                        .execute(sql, params![repo.project, repo.key(), id])
                        .map(drop)
                };
                Ok(batch.iter().try_for_each(add)?)
            })
        })
    }

    /// For hooks, so that history is kept with the app closed.
    pub(crate) fn record(&self, transcript: &Transcript) -> Result<()> {
        let small = Stamp::of(&transcript.path).is_some_and(|stamp| stamp.size <= HOOK_BYTES);
        if small {
            self.save(&[self.scan(transcript)?])
        } else {
            Ok(())
        }
    }

    /// A dismissal changes a verdict, so the count of edits is part of what a record is based on.
    fn basis(&self, transcript: &Transcript, stamp: Option<Stamp>) -> String {
        let (size, time) = stamp
            .map(|stamp| (stamp.size, stamp.time()))
            .unwrap_or_default();
        format!(
            "{size} {time} {}",
            self.states.read(&transcript.id).edit_count
        )
    }

    fn scan(&self, transcript: &Transcript) -> Result<Scanned> {
        let stamp = Stamp::of(&transcript.path);
        let Gauges { now, before } = Cursor::read(transcript, Gauges::default())?;
        let repo = Repo::of(Path::new(&now.home));
        let last_active = now
            .last_active
            .or(stamp.map(Stamp::time))
            .filter(|_| now.turns > 0 && !now.place.delegated);
        let mut scanned = Scanned {
            id: transcript.id.clone(),
            basis: self.basis(transcript, stamp),
            repo,
            last_active,
            compactions: Vec::new(),
        };
        let Some(last_active) = last_active.filter(|_| !before.is_empty()) else {
            return Ok(scanned);
        };

        let started = Instant::now();
        let review = self.memory.review(transcript)?;
        let micros = started.elapsed().as_micros() / review.compactions.len().max(1) as u128;
        let SessionState { knobs, acting, .. } = self.states.read(&transcript.id);
        for audit in &review.compactions {
            let (facts, gauge) = (&audit.facts, before.get(&audit.facts.line).unwrap_or(&now));
            let nominal = transcript.agent.nominal(
                transcript,
                gauge,
                &mut Settings::default(),
                knobs.as_ref(),
                None,
            );
            let record = Record {
                session: transcript.id.clone(),
                agent: transcript.agent.profile().id.into(),
                project: scanned.repo.project.clone(),
                line: facts.line,
                at: facts.at.unwrap_or(last_active),
                cause: facts.cause,
                turn: facts.turn,
                messages_removed: facts.messages_removed,
                trigger: limit::settle(nominal, &gauge.without_held(&acting.held), None).trigger,
                verdict: audit.verdict,
                crashed: review.crashed,
                validation_ms: micros as f64 / 1_000.0,
                restored: audit.note().restored,
                autopilot: acting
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

    fn save(&self, sessions: &[Scanned]) -> Result<()> {
        self.store.write(|store| {
            for Scanned { id, basis, repo, last_active, compactions } in sessions {
                let row = params![id, basis, repo.project, last_active.map(Timestamp::as_second), repo.key()];
                store.execute("REPLACE INTO past_sessions VALUES (?, ?, ?, ?, ?)", row)?;
                for (key, record) in compactions {
                    // A fork copies a boundary without the turns before it, so the copy never displaces the original.
                    let sql = "INSERT INTO past_compactions VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET record = \
                               json_set(excluded.record, '$.validation_ms', record ->> 'validation_ms') \
                               WHERE excluded.record ->> 'session' = record ->> 'session' \
                               OR excluded.record ->> 'turn' > record ->> 'turn'";
                    store.execute(sql, params![key, record.at.as_second(), serde_json::to_string(record)?])?;
                }
            }
            self.forget_old(store)
        })
    }
}
