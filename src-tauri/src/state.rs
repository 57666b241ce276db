//! The app's state: the engine, the latest snapshot and the switches. Every change ends in `redraw`.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, mpsc};

use anyhow::Result;
use freeboard_core::snapshot::Snapshot;
use freeboard_engine::{Engine, Intent, Monitor, Transcript};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tauri::{AppHandle, Manager};

use crate::args::Args;
use crate::switches::Switches;
use crate::view_model::{Scan, ViewModel};

/// Draws every view from the state. It is passed in, so that the state need not know the views.
pub type Draw = fn(&AppHandle) -> Result<()>;

pub struct AppState {
    pub engine: Engine,
    pub args: Args,
    /// How far the update of the history has got, while one runs.
    pub history_scan: Mutex<Option<Scan>>,
    pub monitor: OnceLock<Monitor>,
    pub announcer: OnceLock<mpsc::Sender<Arc<Snapshot>>>,
    pub snapshot: Mutex<Arc<Snapshot>>,
    pub switches: Mutex<Switches>,
    revision: AtomicU64,
    draw: Draw,
}

impl AppState {
    pub fn new(engine: Engine, args: Args, draw: Draw) -> Self {
        let (history_scan, monitor, announcer, snapshot, switches, revision) = Default::default();
        Self {
            engine,
            args,
            history_scan,
            monitor,
            announcer,
            snapshot,
            switches,
            revision,
            draw,
        }
    }

    pub fn of(app: &AppHandle) -> &Self {
        app.state::<Self>().inner()
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.lock().unwrap().clone()
    }

    pub fn switches(&self) -> Switches {
        *self.switches.lock().unwrap()
    }

    /// Waits for the first look at the folders, so that no page says for a moment that there are no sessions.
    pub fn first_view_model(&self) -> ViewModel {
        if self.snapshot().roots.is_empty() {
            self.monitor.wait().check_now();
        }
        self.view_model()
    }

    pub fn view_model(&self) -> ViewModel {
        let revision = self.revision.load(Ordering::SeqCst);
        ViewModel::new(
            &self.snapshot(),
            revision,
            self.switches(),
            *self.history_scan.lock().unwrap(),
            self.args.demo,
        )
    }

    /// `session` is an id or, quicker, a transcript's path.
    pub fn locate(&self, session: &str) -> Result<Transcript> {
        self.engine.sessions.locate(Some(session), Intent::Read)
    }

    /// The remote that a listed session runs on. `session` is its id or its transcript's path.
    pub fn host_of(&self, session: &str) -> Option<String> {
        self.snapshot()
            .sessions
            .iter()
            .find(|view| view.id == session || view.transcript == session)?
            .host
            .clone()
    }

    pub fn announce(&self) {
        if !self.switches().paused {
            self.announcer.wait().send(self.snapshot()).ok();
        }
    }

    pub fn preference<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(&self.engine.store.preference(key)?).ok()
    }

    pub fn set_preference(&self, key: &str, value: impl Serialize) -> Result<()> {
        self.engine
            .store
            .set_preference(key, &serde_json::to_string(&value)?)
    }
}

/// Shows the state as it is now in the tray, the popout and the pages.
pub fn redraw(app: &AppHandle) -> Result<()> {
    let state = AppState::of(app);
    state.revision.fetch_add(1, Ordering::SeqCst);
    (state.draw)(app)
}

/// Looks at every folder now. Not for the main thread.
pub fn check(app: &AppHandle) -> Result<Snapshot> {
    Ok(AppState::of(app).monitor.wait().check_now())
}

/// Shows the effect of a change that succeeded.
pub fn change<T>(app: &AppHandle, outcome: Result<T>) -> Result<T> {
    let value = outcome?;
    check(app)?;
    Ok(value)
}
