//! The one large window.

use std::sync::Mutex;

use anyhow::Result;
use freeboard_core::event::Line;
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Emitter, Manager, WindowEvent};
use ts_rs::TS;

use crate::state::AppState;
use crate::{page, panel};

const LABEL: &str = "main";

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(tag = "view", rename_all = "snake_case")]
pub enum Route {
    /// The worst session.
    #[default]
    Home,
    Session {
        id: String,
    },
    /// A session's conversation, at a line or else at its end.
    Read {
        id: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        line: Option<Line>,
    },
    Search,
    Pins,
    History,
    /// One compaction of the history, by its session and its line there.
    Compaction {
        id: String,
        line: u64,
    },
    Settings {
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        section: Option<Section>,
    },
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

pub fn destination(app: &AppHandle) -> Route {
    app.state::<Destination>().route.lock().unwrap().clone()
}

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
        None => {
            #[cfg(target_os = "linux")]
            let zoom = text_scale(app)?;
            #[cfg(not(target_os = "linux"))]
            let zoom = 1.0;
            let window = page::builder(app, LABEL)
                .title("Freeboard")
                .inner_size(1020.0 * zoom, 720.0 * zoom)
                .min_inner_size(720.0 * zoom, 460.0 * zoom)
                .prevent_overflow()
                .center()
                .zoom_hotkeys_enabled(cfg!(windows))
                .build()?;
            let conversations = app.state::<AppState>().engine.conversations.clone();
            window.on_window_event(move |event| {
                if matches!(event, WindowEvent::Destroyed) {
                    // A page that is being read holds the lock, and the event loop must not wait for it.
                    let conversations = conversations.clone();
                    tauri::async_runtime::spawn_blocking(move || conversations.close());
                }
            });
            window
        }
    };
    window.set_focus()?;
    panel::close(app)
}

/// GTK scales windows by whole factors only. The rest of a desktop's scale is text size, by which WebKit enlarges a page.
#[cfg(target_os = "linux")]
fn text_scale(app: &AppHandle) -> Result<f64> {
    let (answer, dots_per_inch) = std::sync::mpsc::channel();
    app.run_on_main_thread(move || {
        _ = answer.send(gtk::gdk::Screen::default().map(|screen| screen.resolution()))
    })?;
    Ok(dots_per_inch
        .recv()?
        .map_or(1.0, |dots| (dots / 96.0).max(1.0)))
}
