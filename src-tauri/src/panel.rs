//! The small window that opens by the icon.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use tauri::{AppHandle, Manager, WindowEvent};

use crate::place::Area;
use crate::task::{report, spawn};
use crate::{page, screen, state};

const LABEL: &str = "panel";
const WIDTH: f64 = 372.0;
const MAX_HEIGHT: f64 = 680.0;
const GAP: f64 = 8.0;
/// Pressing the icon takes the focus from an open panel, which closes. The release must not open it again.
const SAME_CLICK: Duration = Duration::from_millis(350);

#[derive(Default)]
pub struct Panel {
    anchor: Mutex<Area>,
    dismissed: Mutex<Option<Instant>>,
    opening: Mutex<()>,
}

pub fn toggle(app: &AppHandle, anchor: Area) -> Result<()> {
    let dismissed = *app.state::<Panel>().dismissed.lock().unwrap();
    if dismissed.is_some_and(|at| at.elapsed() < SAME_CLICK) {
        return Ok(());
    }
    match app.get_webview_window(LABEL) {
        Some(panel) if panel.is_visible()? => close(app),
        _ => open(app, anchor),
    }
}

/// The panel appears when the page reports its height. The page then asks for a check, which would slow its start.
pub fn open(app: &AppHandle, anchor: Area) -> Result<()> {
    let state = app.state::<Panel>();
    let _one_at_a_time = state.opening.lock().unwrap();
    if app.get_webview_window(LABEL).is_some() {
        spawn(app, |app| state::check(app).map(drop));
        return Ok(());
    }
    *state.anchor.lock().unwrap() = anchor;
    let panel = page::floating(app, LABEL)
        .title("Freeboard sessions")
        .inner_size(WIDTH, MAX_HEIGHT)
        .build()?;
    #[cfg(target_os = "macos")]
    crate::macos::join_full_screen_spaces(&panel)?;
    let (app, window) = (app.clone(), panel.clone());
    panel.on_window_event(move |event| {
        if matches!(event, WindowEvent::Focused(false)) && window.is_visible().unwrap_or(false) {
            *app.state::<Panel>().dismissed.lock().unwrap() = Some(Instant::now());
            report(close(&app));
        }
    });
    Ok(())
}

/// Sizes the panel to its content, places it and shows it. `ratio` is the page's count of pixels to one of its own.
pub fn fit(app: &AppHandle, height: f64, ratio: f64) -> Result<()> {
    let Some(panel) = app.get_webview_window(LABEL) else {
        return Ok(());
    };
    let anchor = *app.state::<Panel>().anchor.lock().unwrap();
    let screen = screen::nearest(&screen::all(app)?, anchor)?;
    // The webview enlarges a page with the desktop's text size, which is also how Linux scales by a fraction.
    let zoom = ratio / panel.scale_factor()?;
    let (width, gap) = (screen.length(WIDTH * zoom), screen.length(GAP));
    let height = screen
        .length(height.min(MAX_HEIGHT) * zoom)
        .min(screen.free.height - 2 * gap);
    screen::put(&panel, anchor.beside((width, height), screen.free, gap))?;
    if !panel.is_visible()? {
        panel.show()?;
        panel.set_focus()?;
    }
    Ok(())
}

pub fn close(app: &AppHandle) -> Result<()> {
    Ok(app
        .get_webview_window(LABEL)
        .map_or(Ok(()), |panel| panel.destroy())?)
}
