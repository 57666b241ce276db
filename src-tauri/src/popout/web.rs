//! The popout as a page, for macOS, Windows and Wayland.

use std::time::Duration;

use anyhow::{Context, Result};
use tauri::{AppHandle, Manager, PhysicalPosition, WebviewWindow};

use super::{SIDE, TITLE};
use crate::place::Area;
use crate::{page, spawn};

const LABEL: &str = "popout";
/// Tauri tells neither of the end of a drag nor of a monitor that goes.
const LOOK_EVERY: Duration = Duration::from_secs(2);

pub fn sync(app: &AppHandle, out: bool, saved: Option<Area>) -> Result<()> {
    match (out, app.get_webview_window(LABEL)) {
        (true, None) => create(app, saved),
        (false, Some(window)) => Ok(window.destroy()?),
        _ => Ok(()),
    }
}

pub fn pressed(app: &AppHandle, check: bool) -> Result<bool> {
    super::pressed(app, area(&app.get_webview_window(LABEL).context("the popout is not out")?)?, check)
}

fn create(app: &AppHandle, saved: Option<Area>) -> Result<()> {
    let side = f64::from(SIDE);
    let window = page::floating(app, LABEL)
        .title(TITLE)
        .inner_size(side, side)
        .min_inner_size(side, side)
        .max_inner_size(side, side)
        .focused(false)
        .focusable(false)
        .build()?;
    #[cfg(target_os = "macos")]
    page::join_full_screen_spaces(&window)?;
    let screens = screens(app)?;
    let corner = screens.first().context("there is no monitor")?.corner((side * window.scale_factor()?) as i32);
    let place = saved.unwrap_or(corner).on_screen(&screens);
    window.set_position(PhysicalPosition::new(place.x, place.y))?;
    window.show()?;
    spawn(app, move |app| follow(app, &window, place));
    Ok(())
}

/// Until the window is gone: once it is at rest, brings it on screen and saves its place.
fn follow(app: &AppHandle, window: &WebviewWindow, mut saved: Area) -> Result<()> {
    let mut before = saved;
    loop {
        std::thread::sleep(LOOK_EVERY);
        let Ok(now) = area(window) else { return Ok(()) };
        if std::mem::replace(&mut before, now) != now {
            continue;
        }
        let place = now.on_screen(&screens(app)?);
        if place != now {
            window.set_position(PhysicalPosition::new(place.x, place.y))?;
        }
        if std::mem::replace(&mut saved, place) != place {
            super::remember(app, place)?;
        }
    }
}

fn area(window: &WebviewWindow) -> Result<Area> {
    let (at, size) = (window.outer_position()?, window.inner_size()?);
    Ok(Area { x: at.x, y: at.y, width: size.width as i32, height: size.height as i32 })
}

fn screens(app: &AppHandle) -> Result<Vec<Area>> {
    Ok(app.available_monitors()?.iter().map(Area::of_monitor).collect())
}
