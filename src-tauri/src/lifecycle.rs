//! Starts the monitor and the views, carries each snapshot to them, and ends the app when nothing
//! shows it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use freeboard_core::alert::About;
use freeboard_core::snapshot::{NeedKind, Snapshot};
use freeboard_engine::{Announcer, Click, Flags, Monitor};
use tauri::{AppHandle, Emitter, Manager};

use crate::actions::compact_and_tell;
use crate::args::Args;
use crate::state::{AppState, redraw};
use crate::switches::{PAUSED, POPOUT, Switches};
use crate::task::{report, spawn};
use crate::window::{self, Route};
use crate::{heap, history, login, page, panel, popout, tray};

/// The preference that says that the welcome has been shown.
const WELCOMED: &str = "welcomed";
/// At login the desktop's tray may start after the app. It is looked for once a second, this many
/// times.
const TRAY_GRACE_SECONDS: u32 = 20;

/// Starts everything but the icon. It blocks, so it is not for the main thread.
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
    start_watching(app);
    report(popout::sync(app));
    if state.args.background {
        wait_for_tray(app);
    }
    open_first_window(app)
}

/// Starts the thread that notifies, and then the monitor that feeds it.
fn start_watching(app: &AppHandle) {
    let state = AppState::of(app);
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
}

fn wait_for_tray(app: &AppHandle) {
    for _ in 0..TRAY_GRACE_SECONDS {
        if tray::is_visible(app) {
            return;
        }
        std::thread::sleep(Duration::from_secs(1));
    }
}

/// Opens the welcome at the first plain start, and else the window if it was asked for or nothing
/// else shows the app.
fn open_first_window(app: &AppHandle) -> Result<()> {
    let state = AppState::of(app);
    let Args {
        demo,
        open,
        background,
        ..
    } = state.args;
    if demo || open {
        return window::open(app, Route::Home);
    }
    if !background && !state.preference(WELCOMED).unwrap_or(false) {
        window::open(app, Route::Welcome)?;
        return state.set_preference(WELCOMED, true);
    }
    let popout_will_do = background && state.switches().popout;
    if !tray::is_visible(app) && !popout_will_do {
        window::open(app, Route::Home)?;
    }
    Ok(())
}

/// Takes a new snapshot from the monitor.
fn changed(app: &AppHandle, snapshot: &Snapshot) -> Result<()> {
    let state = AppState::of(app);
    let before = std::mem::replace(
        &mut *state.snapshot.lock().unwrap(),
        Arc::new(snapshot.clone()),
    );
    let paused = history::paused(&before, snapshot);
    if history::is_due(&before, snapshot) {
        history::queue_update(app);
    } else if !paused.is_empty() {
        spawn(app, move |app| history::archive(app, &paused));
    }
    if before.checked_at != snapshot.checked_at {
        heap::trim();
    }
    panel::keep_ready(app, snapshot.needy().next().is_some());
    state.announce();
    redraw(app)?;
    // A hidden panel hears only of what changes its height, so that it opens at the right one.
    if rows(&before) != rows(snapshot) {
        app.emit("view_model", state.view_model())?;
    }
    Ok(())
}

/// Each listed session with its reason for needing the user, in no particular order.
fn rows(snapshot: &Snapshot) -> HashMap<&str, Option<NeedKind>> {
    snapshot
        .sessions
        .iter()
        .map(|session| (session.id.as_str(), session.need_kind()))
        .collect()
}

/// Does what the user chose on a notification.
fn clicked(app: &AppHandle, click: Click) -> Result<()> {
    match click {
        Click::Open(About::Session(id)) => window::open(app, Route::Session { id }),
        Click::Open(_) => panel::open(app, tray::anchor(app)?),
        Click::Compact(id) => compact_and_tell(app, &id),
    }
}

/// Shows the present state in the tray, the popout and every page.
pub fn draw(app: &AppHandle) -> Result<()> {
    tray::redraw(app)?;
    #[cfg(target_os = "linux")]
    popout::redraw(app)?;
    // Busy sessions change many times a second, and each view model leaves garbage in the page that
    // gets it.
    let windows = app.webview_windows();
    if windows
        .keys()
        .any(|label| !panel::is_kept_hidden(app, label))
    {
        app.emit("view_model", AppState::of(app).view_model())?;
    }
    Ok(())
}

/// Gives back what a window held. With no tray, no popout and no other window it ends the app,
/// since nothing would be left to quit it by.
pub fn window_closed(app: &AppHandle) -> Result<()> {
    heap::trim();
    #[cfg(target_os = "macos")]
    crate::macos::give_back_keyboard(app)?;
    let is_shown = AppState::of(app).switches().popout
        || tray::is_visible(app)
        || !page::visible(app).is_empty();
    if !is_shown {
        app.exit(0);
    }
    Ok(())
}
