//! The record of every compaction, which outlives the transcripts, and the figures drawn from it.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use freeboard_agents::{Agent, Settings, Stamp, Transcript};
use freeboard_core::event::{Detail, Entry, Event, Line};
use freeboard_core::gauge::Gauge;
use freeboard_core::limit;
use freeboard_core::metrics::{self, Alert, Metrics, Record};
use freeboard_core::snapshot::{Problem, ProblemKind};
use jiff::Timestamp;
use rusqlite::{Connection, params};
use serde::Serialize;
use ts_rs::TS;

use crate::Engine;
use crate::cursor::{Cursor, Fold};
use crate::repo::Repo;

/// The preference that says when history was last deleted, so that a rescan does not bring it back.
const DELETED_AT: &str = "history.deleted_at";
/// Sessions go to the store this many at a time, so that hooks never wait long for it.
const BATCH: usize = 50;
/// A longer transcript would hold a hook up, and is left to `stats` and the app.
const HOOK_BYTES: u64 = 32 << 20;
const LISTED: usize = 50;
const DAY: i64 = 86_400;
const CACHE_LIFE: Duration = Duration::from_secs(7 * DAY as u64);

#[derive(Clone, Debug, Serialize, TS)]
pub struct Stats {
    pub metrics: Metrics,
    pub alerts: Vec<Alert>,
    /// Latest first.
    pub latest: Vec<Record>,
    /// Every repository in the history, whatever the filter.
    pub projects: Vec<String>,
}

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
    project: String,
    /// `None` for a file with no conversation of its own.
    last_active: Option<Timestamp>,
    compactions: Vec<(String, Record)>,
}

impl Engine {
    /// Reads the transcripts that changed since the last time. `progress` is told how many of how many are done.
    pub fn update_history(&self, mut progress: impl FnMut(usize, usize)) -> Result<Vec<Problem>> {
        let mut known: HashMap<String, String> = self.read_store(|store| {
            let mut query = store.prepare("SELECT id, basis FROM past_sessions")?;
            Ok(query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
        })?;
        let mut due = self.transcripts();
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
                    Problem::new(ProblemKind::File, transcript.path.display(), error.root_cause())
                };
                self.scan(transcript).map_err(|error| problems.push(problem(error))).ok()
            };
            self.save_history(&batch.iter().filter_map(scan).collect::<Vec<_>>())?;
        }
        self.prune()?;
        progress(due.len(), due.len());
        Ok(problems)
    }

    /// For hooks, so that history is kept with the app closed.
    pub(crate) fn record_history(&self, transcript: &Transcript) -> Result<()> {
        let small = Stamp::of(&transcript.path).is_some_and(|stamp| stamp.size <= HOOK_BYTES);
        if small { self.save_history(&[self.scan(transcript)?]) } else { Ok(()) }
    }

    /// A dismissal changes a verdict, so the count of marks is part of it.
    fn basis(&self, transcript: &Transcript, stamp: Option<Stamp>) -> String {
        let (size, time) = stamp.map(|stamp| (stamp.size, stamp.time())).unwrap_or_default();
        format!("{size} {time} {}", self.notes(&transcript.id).marked)
    }

    fn scan(&self, transcript: &Transcript) -> Result<Scanned> {
        let stamp = Stamp::of(&transcript.path);
        let Gauges { now, before } = Cursor::read(transcript, Gauges::default())?;
        let project = Repo::of(Path::new(&now.home)).project;
        let last_active = now.last_active.or(stamp.map(Stamp::time)).filter(|_| now.turns > 0 && !now.place.delegated);
        let mut scanned = Scanned {
            id: transcript.id.clone(),
            basis: self.basis(transcript, stamp),
            project,
            last_active,
            compactions: Vec::new(),
        };
        let Some(last_active) = last_active.filter(|_| !before.is_empty()) else { return Ok(scanned) };

        let started = Instant::now();
        let review = self.review(transcript)?;
        let micros = started.elapsed().as_micros() / review.compactions.len().max(1) as u128;
        let knobs = self.notes(&transcript.id).knobs;
        for audit in &review.compactions {
            let (facts, gauge) = (&audit.facts, before.get(&audit.facts.line).unwrap_or(&now));
            let nominal = Agent::nominal(transcript, gauge, &mut Settings::default(), knobs.as_ref(), None);
            let record = Record {
                session: transcript.id.clone(),
                agent: transcript.agent.profile().id.into(),
                project: scanned.project.clone(),
                line: facts.line,
                at: facts.at.unwrap_or(last_active),
                cause: facts.cause,
                turn: facts.turn,
                messages_removed: facts.messages_removed,
                trigger: limit::settle(nominal, gauge, None).trigger,
                verdict: audit.verdict,
                crashed: review.crashed,
                validation_ms: micros as f64 / 1_000.0,
                restored: audit.note().restored,
            };
            let id = if facts.id.is_empty() { format!("{} {}", transcript.id, facts.line) } else { facts.id.clone() };
            scanned.compactions.push((id, record));
        }
        Ok(scanned)
    }

    fn save_history(&self, sessions: &[Scanned]) -> Result<()> {
        self.write_store(|store| {
            for Scanned { id, basis, project, last_active, compactions } in sessions {
                let row = params![id, basis, project, last_active.map(Timestamp::as_second)];
                store.execute("REPLACE INTO past_sessions VALUES (?, ?, ?, ?)", row)?;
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

    /// Before this, in seconds, nothing is kept. Age is counted back from the latest session where that is earlier than
    /// now, so a clock that jumps ahead deletes nothing.
    fn horizon(&self, store: &Connection) -> Result<i64> {
        let sql = "SELECT (SELECT max(last_active) FROM past_sessions), \
                   (SELECT CAST(value AS INTEGER) FROM preferences WHERE key = ?)";
        let (latest, deleted): (Option<i64>, Option<i64>) = store.query_row(sql, [DELETED_AT], |row| row.try_into())?;
        Ok(self.kept_since(latest).max(deleted).unwrap_or(i64::MIN))
    }

    fn kept_since(&self, latest: Option<i64>) -> Option<i64> {
        let days = i64::from(self.last_good_config().config.history.keep_days);
        latest.filter(|_| days > 0).map(|latest| latest.min(Timestamp::now().as_second()) - days * DAY)
    }

    /// A forgotten session keeps its id and basis alone, so that it is not read again.
    fn forget_old(&self, store: &Connection) -> Result<()> {
        let horizon = self.horizon(store)?;
        store.execute("DELETE FROM past_compactions WHERE at <= ?", [horizon])?;
        store.execute("UPDATE past_sessions SET last_active = NULL, project = '' WHERE last_active <= ?", [horizon])?;
        Ok(())
    }

    /// Removes cursors that nothing has used for a week, and the folders of sessions older than the history.
    pub(crate) fn prune(&self) -> Result<()> {
        let entries = |name: &str| fs::read_dir(self.context.data.join(name)).into_iter().flatten().flatten();
        let unused = |path: &Path| {
            Stamp::of(path).is_some_and(|stamp| stamp.modified.elapsed().is_ok_and(|age| age > CACHE_LIFE))
        };
        entries("cache")
            .map(|entry| entry.path())
            .filter(|path| unused(path))
            .for_each(|path| _ = fs::remove_file(path));
        let sql = "SELECT max(last_active) FROM past_sessions";
        let latest = self.read_store(|store| Ok(store.query_row(sql, [], |row| row.get(0))?))?;
        let Some(since) = self.kept_since(latest) else { return Ok(()) };
        let old = |path: &Path| Stamp::of(path).is_some_and(|stamp| stamp.time().as_second() < since);
        entries("sessions")
            .map(|entry| entry.path())
            .filter(|path| old(path))
            .for_each(|path| _ = fs::remove_dir_all(path));
        self.write_store(|store| self.forget_old(store))
    }

    /// Transcripts, pins and handoffs stay. What happened before now is not counted again.
    pub fn delete_history(&self) -> Result<()> {
        self.set_preference(DELETED_AT, &Timestamp::now().as_second().to_string())?;
        self.write_store(|store| self.forget_old(store))
    }

    /// From the history as it stands; `update_history` brings that up to date. `project` is a name or a folder.
    pub fn stats(&self, since: Option<Timestamp>, project: Option<&str>) -> Result<Stats> {
        let since = since.map_or(i64::MIN, Timestamp::as_second);
        let (texts, sessions) = self.read_store(|store| {
            let mut compactions =
                store.prepare("SELECT record FROM past_compactions WHERE at >= ? ORDER BY at DESC")?;
            let texts: Vec<String> = compactions.query_map([since], |row| row.get(0))?.collect::<Result<_, _>>()?;
            let sql = "SELECT project, sum(last_active >= ?) FROM past_sessions WHERE last_active NOTNULL GROUP BY 1";
            let sessions: Vec<(String, usize)> =
                store.prepare(sql)?.query_map([since], |row| row.try_into())?.collect::<Result<_, _>>()?;
            Ok((texts, sessions))
        })?;
        let project = project.map(|name| match self.context.resolve(name) {
            folder if folder.is_dir() && sessions.iter().all(|(known, _)| known != name) => Repo::of(&folder).project,
            _ => freeboard_core::text::file_name(name).into(),
        });
        let wanted = |name: &String| project.as_ref().is_none_or(|project| project == name);
        let mut records =
            texts.iter().map(|text| serde_json::from_str::<Record>(text)).collect::<Result<Vec<_>, _>>()?;
        records.retain(|record| wanted(&record.project));
        let count = sessions.iter().filter(|(name, _)| wanted(name)).map(|(_, count)| count).sum();
        Ok(Stats {
            metrics: Metrics::of(records.iter(), count),
            alerts: metrics::alerts(&records, count, &self.last_good_config().config.health),
            latest: records.into_iter().take(LISTED).collect(),
            projects: sessions.into_iter().map(|(name, _)| name).collect(),
        })
    }
}
