//! The one large window.

use std::sync::Mutex;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Emitter, Manager};
use ts_rs::TS;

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
    History,
    Settings {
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
        None => page::builder(app, LABEL)
            .title("Freeboard")
            .inner_size(1020.0, 720.0)
            .min_inner_size(720.0, 460.0)
            .prevent_overflow()
            .center()
            .zoom_hotkeys_enabled(cfg!(windows))
            .build()?,
    };
    window.set_focus()?;
    panel::close(app)
}
