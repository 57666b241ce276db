//! The small window that opens by the icon.
//!
//! Starting its page takes most of a second. So while a session needs the user, the page is kept
//! loaded in a hidden window. At other times that would cost more memory than it is worth, and the
//! window exists only while it is shown.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use tauri::{AppHandle, Emitter, Manager, WebviewWindow, WindowEvent};

use crate::place::Area;
use crate::state::AppState;
use crate::task::spawn;
use crate::{page, screen, state};

const LABEL: &str = "panel";
/// In points. `Panel.svelte` has the same width.
const WIDTH: f64 = 372.0;
const MAX_HEIGHT: f64 = 680.0;
/// The space between the panel and the icon or the screen's edge, in points.
const GAP: f64 = 8.0;
/// Pressing the icon takes the focus from an open panel, which closes. The release must not open it
/// again.
const SAME_CLICK: Duration = Duration::from_millis(350);
/// How long the window has to appear.
const SHOW_WAIT: Duration = Duration::from_millis(200);
/// How long the page stays loaded after the last need has gone. A session that asks for one
/// approval after another would otherwise start a page for each.
const LINGER: Duration = Duration::from_secs(20);

/// The panel's state, which Tauri holds.
#[derive(Default)]
pub struct Panel {
    /// This is locked for the whole of each change to the window, so the event loop must never wait
    /// for it.
    window: Mutex<WindowState>,
    /// When it last closed because it lost the focus.
    dismissed: Mutex<Option<Instant>>,
    /// Whether a session needs the user.
    is_needed: AtomicBool,
    /// Whether the user has it open. This can be read while the window is being changed.
    is_open: AtomicBool,
}

#[derive(Default)]
struct WindowState {
    /// What the user has opened it by. It is `None` while the panel is closed.
    anchor: Option<Area>,
    /// What the page last reported. It is `None` until the page has loaded.
    content: Option<Content>,
    /// When `is_needed` last changed.
    need_changed: Option<Instant>,
}

#[derive(Clone, Copy)]
struct Content {
    /// In the page's own pixels.
    height: f64,
    /// How many of the screen's pixels make one of the page's.
    pixel_ratio: f64,
}

fn panel(app: &AppHandle) -> &Panel {
    app.state::<Panel>().inner()
}

/// Whether the window with this label is the panel, loaded and closed.
pub fn is_kept_hidden(app: &AppHandle, label: &str) -> bool {
    label == LABEL && !panel(app).is_open.load(Ordering::SeqCst)
}

/// Opens the panel by `anchor`, or closes it if it is open.
pub fn toggle(app: &AppHandle, anchor: Area) -> Result<()> {
    let dismissed = *panel(app).dismissed.lock().unwrap();
    if dismissed.is_some_and(|at| at.elapsed() < SAME_CLICK) {
        return Ok(());
    }
    match app.get_webview_window(LABEL) {
        Some(window) if window.is_visible()? => close(app),
        _ => open(app, anchor),
    }
}

/// Shows the panel by `anchor`, at once if its page is loaded and else when that reports its
/// height. The page asks for a check once it is on screen, since an earlier one would slow it.
pub fn open(app: &AppHandle, anchor: Area) -> Result<()> {
    let mut state = panel(app).window.lock().unwrap();
    panel(app).is_open.store(true, Ordering::SeqCst);
    let Some(window) = app.get_webview_window(LABEL) else {
        state.anchor = Some(anchor);
        return create(app, &mut state);
    };
    if state.anchor.is_some() {
        spawn(app, |app| state::check(app).map(drop));
        return Ok(());
    }
    state.anchor = Some(anchor);
    // The hidden page has not been sent every change.
    window.emit_to(LABEL, "view_model", AppState::of(app).view_model())?;
    show(&window, &state)
}

/// Takes the height of the page's content, and the count of the screen's pixels to one of the
/// page's.
pub fn fit(app: &AppHandle, height: f64, pixel_ratio: f64) -> Result<()> {
    let mut state = panel(app).window.lock().unwrap();
    state.content = Some(Content {
        height,
        pixel_ratio,
    });
    match app.get_webview_window(LABEL) {
        Some(window) => show(&window, &state),
        None => Ok(()),
    }
}

/// Takes the panel off the screen. Its page stays loaded if a session needs the user.
pub fn close(app: &AppHandle) -> Result<()> {
    let mut state = panel(app).window.lock().unwrap();
    let was_open = state.anchor.take().is_some();
    panel(app).is_open.store(false, Ordering::SeqCst);
    let Some(window) = app.get_webview_window(LABEL) else {
        return Ok(());
    };
    if !panel(app).is_needed.load(Ordering::SeqCst) {
        window.destroy()?;
    } else if was_open {
        window.hide()?;
        window.emit_to(LABEL, "panel_shown", false)?;
        #[cfg(target_os = "macos")]
        crate::macos::give_back_keyboard(app)?;
    }
    Ok(())
}

/// Says whether a session needs the user, and so whether the page is to be kept loaded. It returns
/// at once.
pub fn keep_ready(app: &AppHandle, is_needed: bool) {
    if panel(app).is_needed.swap(is_needed, Ordering::SeqCst) != is_needed {
        spawn(app, follow_need);
    }
}

/// Loads the page after a need has come, or unloads it a while after the last has gone.
fn follow_need(app: &AppHandle) -> Result<()> {
    let changed = Some(Instant::now());
    {
        let mut state = panel(app).window.lock().unwrap();
        state.need_changed = changed;
        if panel(app).is_needed.load(Ordering::SeqCst) {
            if app.get_webview_window(LABEL).is_none() {
                state.anchor = None;
                create(app, &mut state)?;
            }
            return Ok(());
        }
    }
    std::thread::sleep(LINGER);
    let state = panel(app).window.lock().unwrap();
    if state.need_changed == changed
        && state.anchor.is_none()
        && let Some(window) = app.get_webview_window(LABEL)
    {
        window.destroy()?;
    }
    Ok(())
}

/// Makes the window, hidden, and starts to load its page.
fn create(app: &AppHandle, state: &mut WindowState) -> Result<()> {
    state.content = None;
    let window = page::floating(app, LABEL)
        .title("Freeboard sessions")
        .inner_size(WIDTH, MAX_HEIGHT)
        .build()?;
    #[cfg(target_os = "macos")]
    crate::macos::join_full_screen_spaces(&window)?;
    let watched = window.clone();
    window.on_window_event(move |event| {
        let app = watched.app_handle();
        match event {
            WindowEvent::Focused(false) if watched.is_visible().unwrap_or(false) => {
                *panel(app).dismissed.lock().unwrap() = Some(Instant::now());
                spawn(app, close);
            }
            WindowEvent::CloseRequested { api, .. } => {
                api.prevent_close();
                spawn(app, close);
            }
            _ => {}
        }
    });
    Ok(())
}

/// Sizes the window to its content, places it and shows it, if the user has opened it and its page
/// is loaded.
fn show(window: &WebviewWindow, state: &WindowState) -> Result<()> {
    let (Some(anchor), Some(content)) = (state.anchor, state.content) else {
        return Ok(());
    };
    let screen = screen::nearest(&screen::all(window.app_handle())?, anchor)?;
    // The webview enlarges a page with the desktop's text size, which is also how Linux scales by a
    // fraction.
    let zoom = content.pixel_ratio / window.scale_factor()?;
    let gap = screen.length(GAP);
    let width = screen.length(WIDTH * zoom);
    let height = screen
        .length(content.height.min(MAX_HEIGHT) * zoom)
        .min(screen.free.height - 2 * gap);
    screen::put(window, anchor.beside((width, height), screen.free, gap))?;
    if !window.is_visible()? {
        window.show()?;
        // On Linux the window is shown a moment later, and a request for the focus before that is
        // dropped.
        let asked = Instant::now();
        while !window.is_visible()? && asked.elapsed() < SHOW_WAIT {
            std::thread::yield_now();
        }
        window.set_focus()?;
        window.emit_to(LABEL, "panel_shown", true)?;
    }
    Ok(())
}
