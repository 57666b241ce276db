//! Keeps the history of compactions up to date, off the tray's threads.

use std::sync::Mutex;

use anyhow::Result;
use freeboard_core::snapshot::{Problem, Snapshot};
use freeboard_engine::Stats;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use tauri::AppHandle;
use ts_rs::TS;

use crate::desk::{self, Desk};
use crate::{heap, report};

#[derive(Default)]
pub struct Scanner {
    running: Mutex<()>,
    progress: Mutex<Option<Scan>>,
}

/// How many of the transcripts that are due have been read.
#[derive(Clone, Copy, PartialEq, Serialize, TS)]
pub struct Scan {
    done: usize,
    total: usize,
}

impl Scanner {
    pub fn progress(&self) -> Option<Scan> {
        *self.progress.lock().unwrap()
    }
}

/// Gives the transcripts that could not be read.
pub fn update(app: &AppHandle) -> Result<Vec<Problem>> {
    let Desk { engine, scanner, .. } = Desk::of(app);
    let _one_at_a_time = scanner.running.lock().unwrap();
    let show = |scan| {
        if std::mem::replace(&mut *scanner.progress.lock().unwrap(), scan) != scan {
            report(desk::redraw(app));
        }
    };
    let outcome = engine.update_history(|done, total| show((done < total).then_some(Scan { done, total })));
    show(None);
    heap::trim();
    outcome
}

/// Whether there are new folders, as at the start, or a session has been compacted.
pub fn is_due(before: &Snapshot, after: &Snapshot) -> bool {
    let mut pairs = before.sessions.iter().flat_map(|old| after.sessions.iter().map(move |new| (old, new)));
    before.roots != after.roots || pairs.any(|(old, new)| old.compactions < new.compactions && old.id == new.id)
}

pub fn stats(app: &AppHandle, days: Option<u16>, project: Option<&str>) -> Result<Stats> {
    let since = days.map(|days| Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days)));
    Desk::of(app).engine.stats(since, project)
}
