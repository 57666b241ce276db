//! The app's state: the engine, the latest snapshot and the switches. Every change ends in `redraw`.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::Duration;

use anyhow::{Result, ensure};
use freeboard_core::alert::{About, Notice};
use freeboard_core::snapshot::Snapshot;
use freeboard_engine::prepare::Preparation;
use freeboard_engine::{Announcer, Click, Engine, Flags, Intent, Monitor, Transcript};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Emitter, Manager};
use tauri_plugin_clipboard_manager::ClipboardExt;
use ts_rs::TS;

use crate::board::{Board, Switches};
use crate::history::{self, Scanner};
use crate::window::{self, Route};
use crate::{Args, heap, login, panel, popout, report, spawn, tray};

const POPOUT: &str = "popout";
const PAUSED: &str = "paused";
const WELCOMED: &str = "welcomed";
/// At login the desktop's tray may start after the app.
const TRAY_GRACE_SECONDS: u32 = 20;

pub struct Desk {
    pub engine: Engine,
    pub args: Args,
    pub scanner: Scanner,
    monitor: OnceLock<Monitor>,
    announcer: OnceLock<mpsc::Sender<Arc<Snapshot>>>,
    snapshot: Mutex<Arc<Snapshot>>,
    switches: Mutex<Switches>,
    revision: AtomicU64,
}

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Switch {
    Popout,
    Paused,
    Login,
}

impl Desk {
    pub fn new(engine: Engine, args: Args) -> Self {
        let (scanner, monitor, announcer, snapshot, switches, revision) = Default::default();
        Self { engine, args, scanner, monitor, announcer, snapshot, switches, revision }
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
    pub fn first_board(&self) -> Board {
        if self.snapshot().roots.is_empty() {
            self.monitor.wait().check_now();
        }
        self.board()
    }

    fn board(&self) -> Board {
        let revision = self.revision.load(Ordering::SeqCst);
        Board::new(&self.snapshot(), revision, self.switches(), self.scanner.progress(), self.args.demo)
    }

    /// `session` is an id or, quicker, a transcript's path.
    pub fn locate(&self, session: &str) -> Result<Transcript> {
        self.engine.locate(Some(session), Intent::Read)
    }

    fn announce(&self) {
        if !self.switches().paused {
            self.announcer.wait().send(self.snapshot()).ok();
        }
    }

    pub fn preference<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(&self.engine.preference(key)?).ok()
    }

    pub fn set_preference(&self, key: &str, value: impl Serialize) -> Result<()> {
        self.engine.set_preference(key, &serde_json::to_string(&value)?)
    }
}

pub fn start(app: &AppHandle) -> Result<()> {
    let desk = Desk::of(app);
    let switches = Switches {
        popout: desk.preference(POPOUT).unwrap_or(false),
        paused: desk.preference(PAUSED).unwrap_or(false),
        login: !desk.args.demo && login::is_on(),
    };
    *desk.switches.lock().unwrap() = switches;
    report(desk.engine.create_config());
    // The entry names the program by its path, which an update or a move can change.
    if switches.login {
        report(login::set(true));
    }
    let handle = app.clone();
    let on_click = move |click| spawn(&handle, |app| clicked(app, click));
    desk.announcer
        .get_or_init(|| Announcer::new(&desk.engine, Flags::default()).spawn(on_click, |error| report(Err(error))));
    let handle = app.clone();
    let watch = move |snapshot: &Snapshot| report(changed(&handle, snapshot));
    desk.monitor.get_or_init(|| Monitor::start(desk.engine.clone(), Flags::default(), watch));
    report(popout::sync(app));

    let mut patience = if desk.args.background { TRAY_GRACE_SECONDS } else { 0 };
    while patience > 0 && !tray::is_visible(app) {
        patience -= 1;
        std::thread::sleep(Duration::from_secs(1));
    }
    let Args { demo, open, background, .. } = desk.args;
    if !(demo || open || background || desk.preference(WELCOMED).unwrap_or(false)) {
        window::open(app, Route::Welcome)?;
        desk.set_preference(WELCOMED, true)?;
    } else if demo || open || !tray::is_visible(app) {
        window::open(app, Route::Home)?;
    }
    Ok(())
}

fn changed(app: &AppHandle, snapshot: &Snapshot) -> Result<()> {
    let desk = Desk::of(app);
    let before = std::mem::replace(&mut *desk.snapshot.lock().unwrap(), Arc::new(snapshot.clone()));
    if history::is_due(&before, snapshot) {
        spawn(app, |app| history::update(app).map(drop));
    }
    if before.checked_at != snapshot.checked_at {
        heap::trim();
    }
    desk.announce();
    redraw(app)
}

fn clicked(app: &AppHandle, click: Click) -> Result<()> {
    match click {
        Click::Open(About::Loss(id)) => window::open(app, Route::Session { id }),
        Click::Open(_) => panel::open(app, tray::anchor(app)),
        Click::Copy(id) => {
            let ready = copy_compact(app, &id)?;
            Desk::of(app).engine.notify(&Notice::copied(&ready.terminal, &ready.chores))
        }
    }
}

pub fn copy_compact(app: &AppHandle, session: &str) -> Result<Preparation> {
    let desk = Desk::of(app);
    let ready = desk.engine.prepare(&desk.locate(session)?)?;
    app.clipboard().write_text(&ready.command)?;
    Ok(ready)
}

pub fn redraw(app: &AppHandle) -> Result<()> {
    let desk = Desk::of(app);
    desk.revision.fetch_add(1, Ordering::SeqCst);
    tray::redraw(app)?;
    #[cfg(target_os = "linux")]
    popout::redraw(app)?;
    if !app.webview_windows().is_empty() {
        app.emit("board", desk.board())?;
    }
    Ok(())
}

/// Looks at every folder now. Not for the main thread.
pub fn check(app: &AppHandle) -> Result<Snapshot> {
    Ok(Desk::of(app).monitor.wait().check_now())
}

/// Shows the effect of a change that succeeded.
pub fn change<T>(app: &AppHandle, outcome: Result<T>) -> Result<T> {
    let value = outcome?;
    check(app)?;
    Ok(value)
}

pub fn flip(app: &AppHandle, switch: Switch, on: bool) -> Result<()> {
    let outcome = set(app, switch, on);
    redraw(app)?;
    outcome
}

fn set(app: &AppHandle, switch: Switch, on: bool) -> Result<()> {
    let desk = Desk::of(app);
    match switch {
        Switch::Popout => {
            desk.switches.lock().unwrap().popout = on;
            popout::sync(app)?;
            desk.set_preference(POPOUT, on)?;
        }
        Switch::Paused => {
            desk.set_preference(PAUSED, on)?;
            desk.switches.lock().unwrap().paused = on;
            desk.announce();
        }
        Switch::Login => {
            ensure!(!desk.args.demo, "The demo does not change what starts at login.");
            login::set(on)?;
            desk.switches.lock().unwrap().login = on;
        }
    }
    Ok(())
}

/// With no tray, no popout and no window, nothing would be left to quit it by.
pub fn quit_if_invisible(app: &AppHandle) -> Result<()> {
    if !Desk::of(app).switches().popout && !tray::is_visible(app) && app.webview_windows().is_empty() {
        app.exit(0);
    }
    Ok(())
}
