//! The one large window.

use std::sync::Mutex;

use anyhow::Result;
use freeboard_core::event::Line;
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Emitter, Manager, WebviewWindow, WindowEvent};
use ts_rs::TS;

use crate::state::AppState;
use crate::{page, panel};

const LABEL: &str = "main";
/// Its size at first, and the least that it can be, in points.
const WIDTH: f64 = 1020.0;
const HEIGHT: f64 = 720.0;
const LEAST_WIDTH: f64 = 720.0;
const LEAST_HEIGHT: f64 = 460.0;

/// A page of the window.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(tag = "view", rename_all = "snake_case")]
pub enum Route {
    /// The worst session.
    #[default]
    Home,
    /// One listed session.
    Session { id: String },
    /// A session's conversation, at a line or else at its end.
    Read {
        id: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        line: Option<Line>,
    },
    /// The search of all sessions.
    Search,
    /// What filled the contexts of a project's sessions, or of all.
    Usage,
    /// What keeps happening in a project.
    Lessons,
    /// Every pin.
    Pins,
    /// Past compactions and their figures.
    History,
    /// One compaction of the history, by its session and its line there.
    Compaction { id: String, line: u64 },
    /// The settings, at their top or at a section.
    Settings {
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        section: Option<Section>,
    },
    /// The page of the first start.
    Welcome,
}

/// The parts of Settings that something else points to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Section {
    Hooks,
    Health,
}

/// Where the window was last sent, for a page that is still loading.
#[derive(Default)]
pub struct Destination {
    route: Mutex<Route>,
    opening: Mutex<()>,
}

/// The page that the window was last sent to.
pub fn destination(app: &AppHandle) -> Route {
    app.state::<Destination>().route.lock().unwrap().clone()
}

/// Shows a page in the window, which is made if there is none, and closes the panel.
pub fn open(app: &AppHandle, route: Route) -> Result<()> {
    let state = app.state::<Destination>();
    let _one_at_a_time = state.opening.lock().unwrap();
    *state.route.lock().unwrap() = route.clone();
    let window = match app.get_webview_window(LABEL) {
        Some(window) => {
            app.emit_to(LABEL, "route", route)?;
            window.unminimize()?;
            window
        }
        None => create(app)?,
    };
    window.set_focus()?;
    panel::close(app)
}

fn create(app: &AppHandle) -> Result<WebviewWindow> {
    #[cfg(target_os = "linux")]
    let zoom = text_scale(app)?;
    #[cfg(not(target_os = "linux"))]
    let zoom = 1.0;
    let window = page::builder(app, LABEL)
        .title("Freeboard")
        .inner_size(WIDTH * zoom, HEIGHT * zoom)
        .min_inner_size(LEAST_WIDTH * zoom, LEAST_HEIGHT * zoom)
        .prevent_overflow()
        .center()
        .zoom_hotkeys_enabled(cfg!(windows))
        .build()?;
    let conversations = AppState::of(app).engine.conversations.clone();
    window.on_window_event(move |event| {
        if matches!(event, WindowEvent::Destroyed) {
            // A page that is being read holds the lock, and the event loop must not wait for it.
            let conversations = conversations.clone();
            tauri::async_runtime::spawn_blocking(move || conversations.close());
        }
    });
    Ok(window)
}

/// The factor by which WebKit enlarges a page. GTK scales windows by whole factors only, and the
/// rest of a desktop's scale is text size.
#[cfg(target_os = "linux")]
fn text_scale(app: &AppHandle) -> Result<f64> {
    const UNSCALED_DOTS_PER_INCH: f64 = 96.0;
    let (answer, dots_per_inch) = std::sync::mpsc::channel();
    app.run_on_main_thread(move || {
        _ = answer.send(gtk::gdk::Screen::default().map(|screen| screen.resolution()))
    })?;
    Ok(dots_per_inch
        .recv()?
        .map_or(1.0, |dots| (dots / UNSCALED_DOTS_PER_INCH).max(1.0)))
}
