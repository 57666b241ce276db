//! Keeps the history of compactions up to date, off the tray's threads.

use std::sync::Mutex;

use anyhow::Result;
use freeboard_core::snapshot::{Problem, ProblemKind, SessionView, Snapshot, State};
use freeboard_engine::{Flags, Stats};
use jiff::{SignedDuration, Timestamp};
use tauri::AppHandle;

use crate::heap;
use crate::state::{self, AppState};
use crate::task::report;
use crate::view_model::{Row, Scan};

/// Gives the transcripts that could not be read.
pub fn update(app: &AppHandle) -> Result<Vec<Problem>> {
    static RUNNING: Mutex<()> = Mutex::new(());
    let _one_at_a_time = RUNNING.lock().unwrap();
    let AppState {
        engine,
        history_scan,
        ..
    } = AppState::of(app);
    let show = |scan| {
        if std::mem::replace(&mut *history_scan.lock().unwrap(), scan) != scan {
            report(state::redraw(app));
        }
    };
    let outcome = engine
        .history
        .update(|done, total| show((done < total).then_some(Scan { done, total })));
    show(None);
    heap::trim();
    state::check(app)?;
    outcome
}

/// Whether there are new folders, as at the start, a damaged store has been replaced, or a session has a new compaction
/// or a new verdict on one.
pub fn is_due(before: &Snapshot, after: &Snapshot) -> bool {
    let is_known = |new: &SessionView| {
        before.sessions.iter().any(|old| {
            old.id == new.id && (old.compactions, old.audit) == (new.compactions, new.audit)
        })
    };
    let is_new_store = |problem: &Problem| {
        problem.kind == ProblemKind::Store && !before.problems.contains(problem)
    };
    before.roots != after.roots
        || after.problems.iter().any(is_new_store)
        || !after
            .sessions
            .iter()
            .filter(|new| new.compactions > 0 && new.host.is_none())
            .all(is_known)
}

/// The row of a session that is no longer listed, and so has ended, or `None` once its transcript has gone.
pub fn past_session(app: &AppHandle, id: &str) -> Result<Option<Row>> {
    let state = AppState::of(app);
    let Ok(transcript) = state.locate(id) else {
        return Ok(None);
    };
    let session = state
        .engine
        .sessions
        .explain(&transcript, Flags::default())?
        .session;
    Ok(Some(Row::of(&SessionView {
        state: State::Ended,
        forecast: None,
        advice: None,
        compaction: None,
        ..session
    })))
}

pub fn stats(app: &AppHandle, days: Option<u16>, project: Option<&str>) -> Result<Stats> {
    let since =
        days.map(|days| Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days)));
    AppState::of(app).engine.history.stats(since, project)
}
