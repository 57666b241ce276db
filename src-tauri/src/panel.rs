//! The small window that opens by the icon.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tauri::{AppHandle, Manager, PhysicalPosition, PhysicalSize, WindowEvent};

use crate::place::Area;
use crate::{desk, page, report, spawn};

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

/// Runs a check while the page loads. The panel appears when the page reports its height.
pub fn open(app: &AppHandle, anchor: Area) -> Result<()> {
    spawn(app, |app| desk::check(app).map(drop));
    let state = app.state::<Panel>();
    let _one_at_a_time = state.opening.lock().unwrap();
    if app.get_webview_window(LABEL).is_some() {
        return Ok(());
    }
    *state.anchor.lock().unwrap() = anchor;
    let panel = page::floating(app, LABEL).title("Freeboard sessions").inner_size(WIDTH, MAX_HEIGHT).build()?;
    #[cfg(target_os = "macos")]
    page::join_full_screen_spaces(&panel)?;
    let (app, window) = (app.clone(), panel.clone());
    panel.on_window_event(move |event| {
        if matches!(event, WindowEvent::Focused(false)) && window.is_visible().unwrap_or(false) {
            *app.state::<Panel>().dismissed.lock().unwrap() = Some(Instant::now());
            report(close(&app));
        }
    });
    Ok(())
}

/// Sizes the panel to its content, places it and shows it.
pub fn fit(app: &AppHandle, height: f64) -> Result<()> {
    let Some(panel) = app.get_webview_window(LABEL) else { return Ok(()) };
    let anchor = *app.state::<Panel>().anchor.lock().unwrap();
    let monitors = app.available_monitors()?;
    let nearest = monitors.iter().min_by_key(|monitor| Area::of_monitor(monitor).distance(anchor));
    let monitor = nearest.context("there is no monitor")?;
    let (screen, pixels) = (Area::of_monitor(monitor), |points: f64| (points * monitor.scale_factor()).ceil() as i32);
    let height = pixels(height.min(MAX_HEIGHT)).min(screen.height - 2 * pixels(GAP));
    let area = anchor.beside((pixels(WIDTH), height), screen, pixels(GAP));
    // Placed first: a move to a monitor of another scale changes the size.
    panel.set_position(PhysicalPosition::new(area.x, area.y))?;
    panel.set_size(PhysicalSize::new(area.width, area.height))?;
    if !panel.is_visible()? {
        panel.show()?;
        panel.set_focus()?;
    }
    Ok(())
}

pub fn close(app: &AppHandle) -> Result<()> {
    Ok(app.get_webview_window(LABEL).map_or(Ok(()), |panel| panel.destroy())?)
}
