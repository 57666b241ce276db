//! Starts the monitor and the views, carries each snapshot to them, and ends the app when nothing shows it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use freeboard_core::alert::About;
use freeboard_core::snapshot::Snapshot;
use freeboard_engine::{Announcer, Click, Flags, Monitor};
use tauri::{AppHandle, Emitter, Manager};

use crate::actions::compact_and_tell;
use crate::args::Args;
use crate::state::{AppState, redraw};
use crate::switches::{PAUSED, POPOUT, Switches};
use crate::task::{report, spawn};
use crate::window::{self, Route};
use crate::{heap, history, login, panel, popout, tray};

const WELCOMED: &str = "welcomed";
/// At login the desktop's tray may start after the app.
const TRAY_GRACE_SECONDS: u32 = 20;

pub fn start(app: &AppHandle) -> Result<()> {
    let state = AppState::of(app);
    tracing::info!("Freeboard {} started", env!("CARGO_PKG_VERSION"));
    let switches = Switches {
        popout: state.preference(POPOUT).unwrap_or(false),
        paused: state.preference(PAUSED).unwrap_or(false),
        login: !state.args.demo && login::is_on(),
    };
    *state.switches.lock().unwrap() = switches;
    report(state.engine.config.create());
    report(state.engine.setup.copy_program(true));
    // The entry names the program by its path, which an update or a move can change.
    if switches.login {
        report(login::set(true));
    }
    let handle = app.clone();
    let on_click = move |click| spawn(&handle, |app| clicked(app, click));
    state.announcer.get_or_init(|| {
        Announcer::new(&state.engine.notifier, Flags::default())
            .spawn(on_click, |error| report(Err(error)))
    });
    let handle = app.clone();
    let watch = move |snapshot: &Snapshot| report(changed(&handle, snapshot));
    state
        .monitor
        .get_or_init(|| Monitor::start(state.engine.scanner.clone(), Flags::default(), watch));
    report(popout::sync(app));

    let mut patience = if state.args.background {
        TRAY_GRACE_SECONDS
    } else {
        0
    };
    while patience > 0 && !tray::is_visible(app) {
        patience -= 1;
        std::thread::sleep(Duration::from_secs(1));
    }
    let Args {
        demo,
        open,
        background,
        ..
    } = state.args;
    if !(demo || open || background || state.preference(WELCOMED).unwrap_or(false)) {
        window::open(app, Route::Welcome)?;
        state.set_preference(WELCOMED, true)?;
    } else if demo || open || !(tray::is_visible(app) || background && switches.popout) {
        window::open(app, Route::Home)?;
    }
    Ok(())
}

fn changed(app: &AppHandle, snapshot: &Snapshot) -> Result<()> {
    let state = AppState::of(app);
    let before = std::mem::replace(
        &mut *state.snapshot.lock().unwrap(),
        Arc::new(snapshot.clone()),
    );
    if history::is_due(&before, snapshot) {
        spawn(app, |app| history::update(app).map(drop));
    }
    if before.checked_at != snapshot.checked_at {
        heap::trim();
    }
    state.announce();
    redraw(app)
}

fn clicked(app: &AppHandle, click: Click) -> Result<()> {
    match click {
        Click::Open(About::Loss(id)) => window::open(app, Route::Session { id }),
        Click::Open(_) => panel::open(app, tray::anchor(app)?),
        Click::Compact(id) => compact_and_tell(app, &id),
    }
}

pub fn draw(app: &AppHandle) -> Result<()> {
    tray::redraw(app)?;
    #[cfg(target_os = "linux")]
    popout::redraw(app)?;
    if !app.webview_windows().is_empty() {
        app.emit("view_model", AppState::of(app).view_model())?;
    }
    Ok(())
}

/// With no tray, no popout and no window, nothing would be left to quit it by.
pub fn quit_if_invisible(app: &AppHandle) -> Result<()> {
    if !AppState::of(app).switches().popout
        && !tray::is_visible(app)
        && app.webview_windows().is_empty()
    {
        app.exit(0);
    }
    Ok(())
}
