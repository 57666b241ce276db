//! Keeps the history of compactions and the archive up to date, off the tray's threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use freeboard_core::snapshot::{Problem, ProblemKind, SessionView, Snapshot, State};
use freeboard_engine::Flags;
use tauri::AppHandle;

use crate::heap;
use crate::state::{self, AppState};
use crate::task::{report, spawn};
use crate::view_model::{Row, Scan};

/// Whether an update has been asked for that has not begun yet.
static IS_QUEUED: AtomicBool = AtomicBool::new(false);

/// Asks for an update in the background. Each update looks at every session, so one that has not
/// begun yet serves all who ask meanwhile.
pub fn queue_update(app: &AppHandle) {
    if !IS_QUEUED.swap(true, Ordering::SeqCst) {
        spawn(app, |app| update(app).map(drop));
    }
}

/// Brings the history and the archive up to date, showing the progress. It gives the transcripts
/// that could not be read.
pub fn update(app: &AppHandle) -> Result<Vec<Problem>> {
    static RUNNING: Mutex<()> = Mutex::new(());
    let _one_at_a_time = RUNNING.lock().unwrap();
    IS_QUEUED.store(false, Ordering::SeqCst);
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
    let progress = |done, total| show((done < total).then_some(Scan { done, total }));
    let outcome = engine.history.update(progress).and_then(|mut problems| {
        let not_archived = engine.archive.update(progress)?;
        let is_new = |new: &Problem| problems.iter().all(|known| known.path != new.path);
        let not_archived: Vec<_> = not_archived.into_iter().filter(is_new).collect();
        problems.extend(not_archived);
        engine.lessons.update(None, progress)?;
        Ok(problems)
    });
    show(None);
    heap::trim();
    state::check(app)?;
    outcome
}

/// Whether the history needs an update: there are new folders, as at the start, a damaged store has
/// been replaced, or a session has a new compaction or a new verdict on one.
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

/// The transcripts of this machine's sessions that have paused or ended with more in them than
/// before.
pub fn paused(before: &Snapshot, after: &Snapshot) -> Vec<String> {
    let was_same = |new: &SessionView| {
        let is_same = |old: &SessionView| {
            old.id == new.id && old.last_active == new.last_active && old.state == new.state
        };
        before.sessions.iter().any(is_same)
    };
    let local = after.sessions.iter().filter(|new| new.host.is_none());
    local
        .filter(|new| new.state != State::Busy && !was_same(new))
        .map(|new| new.transcript.clone())
        .collect()
}

/// Takes these transcripts into the archive and the lessons.
pub fn archive(app: &AppHandle, transcripts: &[String]) -> Result<()> {
    let state = AppState::of(app);
    for transcript in transcripts {
        if let Ok(transcript) = state.api().locate(transcript) {
            report(state.engine.archive.take_in(&transcript));
            report(state.engine.lessons.take_in(&transcript));
        }
    }
    heap::trim();
    Ok(())
}

/// The row of a session that is no longer listed, and so has ended, or `None` once its transcript
/// has gone.
pub fn past_session(app: &AppHandle, id: &str) -> Result<Option<Row>> {
    let state = AppState::of(app);
    let Ok(transcript) = state.api().locate(id) else {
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
