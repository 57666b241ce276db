//! The app's state: the engine, the latest snapshot and the switches. Every change ends in
//! `redraw`.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, mpsc};

use anyhow::Result;
use freeboard_core::snapshot::Snapshot;
use freeboard_engine::api::{Api, SessionRequest};
use freeboard_engine::{Engine, Monitor};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tauri::{AppHandle, Manager};

use crate::args::Args;
use crate::switches::Switches;
use crate::view_model::{Scan, ViewModel};

/// Draws every view from the state. It is passed in, so that the state need not know the views.
pub type Draw = fn(&AppHandle) -> Result<()>;

/// All that the app knows. Tauri holds the one copy.
pub struct AppState {
    /// The services that do the work.
    pub engine: Engine,
    /// The flags that the app was started with.
    pub args: Args,
    /// How far the update of the history has got, while one runs.
    pub history_scan: Mutex<Option<Scan>>,
    /// What watches the folders. It is set soon after the start.
    pub monitor: OnceLock<Monitor>,
    /// The way to the thread that sends notifications. It is set just before the monitor.
    pub announcer: OnceLock<mpsc::Sender<Arc<Snapshot>>>,
    /// What the monitor last saw.
    pub snapshot: Mutex<Arc<Snapshot>>,
    /// The menu's on-off choices.
    pub switches: Mutex<Switches>,
    /// The count of redraws.
    revision: AtomicU64,
    draw: Draw,
}

impl AppState {
    /// A state with no snapshot yet.
    pub fn new(engine: Engine, args: Args, draw: Draw) -> Self {
        Self {
            engine,
            args,
            history_scan: Mutex::default(),
            monitor: OnceLock::new(),
            announcer: OnceLock::new(),
            snapshot: Mutex::default(),
            switches: Mutex::default(),
            revision: AtomicU64::new(0),
            draw,
        }
    }

    /// The state of this app.
    pub fn of(app: &AppHandle) -> &Self {
        app.state::<Self>().inner()
    }

    /// What the monitor last saw.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.lock().unwrap().clone()
    }

    /// The menu's on-off choices as they are now.
    pub fn switches(&self) -> Switches {
        *self.switches.lock().unwrap()
    }

    /// Waits for the first look at the folders, so that no page says for a moment that there are no
    /// sessions.
    pub fn first_view_model(&self) -> ViewModel {
        if self.snapshot().roots.is_empty() {
            self.monitor.wait().check_now();
        }
        self.view_model()
    }

    /// The present state as the pages get it.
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

    /// What answers the engine's requests for this app.
    pub fn api(&self) -> Api<'_> {
        Api {
            engine: &self.engine,
            monitor: self.monitor.get(),
        }
    }

    /// Has a session's request answered by the machine that the session runs on, which is `host` or
    /// else this one.
    pub fn ask<T: DeserializeOwned>(
        &self,
        host: Option<&str>,
        request: SessionRequest,
    ) -> Result<T> {
        match host {
            Some(host) => self.engine.remotes.ask(host, &request),
            None => Ok(T::deserialize(request.answer(self.api(), &self.engine)?)?),
        }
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

    /// Has any notifications that the latest snapshot calls for sent, unless they are paused.
    pub fn announce(&self) {
        if !self.switches().paused {
            self.announcer.wait().send(self.snapshot()).ok();
        }
    }

    /// A value that the app has stored, unless it is missing or unreadable.
    pub fn preference<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(&self.engine.store.preference(key)?).ok()
    }

    /// Stores a value for later starts.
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
