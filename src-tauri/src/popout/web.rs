//! The popout as a page, for macOS, Windows and Wayland.

use std::time::Duration;

use anyhow::{Context, Result};
use tauri::{AppHandle, Manager, WebviewWindow};

use super::{SIDE, TITLE};
use crate::place::Area;
use crate::task::spawn;
use crate::{page, screen};

const LABEL: &str = "popout";
/// How often the popout's place is looked at. Tauri tells neither of the end of a drag nor of a
/// monitor that goes.
const LOOK_EVERY: Duration = Duration::from_secs(2);

/// Makes or destroys the popout, so that it is `out` or not. `saved` is where the user last left
/// it.
pub fn sync(app: &AppHandle, out: bool, saved: Option<Area>) -> Result<()> {
    match (out, app.get_webview_window(LABEL)) {
        (true, None) => create(app, saved),
        (false, Some(window)) => Ok(window.destroy()?),
        _ => Ok(()),
    }
}

/// Answers a press on the page. It gives true where a check was asked for and found all clear.
pub fn pressed(app: &AppHandle, check: bool) -> Result<bool> {
    let window = app
        .get_webview_window(LABEL)
        .context("the popout is not out")?;
    let clear = super::pressed(app, screen::area_of(&window)?, check)?;
    #[cfg(target_os = "macos")]
    crate::macos::give_back_keyboard(app)?;
    Ok(clear)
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
    crate::macos::join_full_screen_spaces(&window)?;
    let screens = screen::all(app)?;
    let first = screens.first().context("there is no monitor")?;
    let place = saved.unwrap_or(first.free.corner(first.length(side)));
    // The size is set again because Windows widens a new window to the least width of one with a
    // title bar.
    let side = screen::nearest(&screens, place)?.length(side);
    let place = Area {
        width: side,
        height: side,
        ..place
    }
    .on_screen(&free_areas(app)?);
    screen::put(&window, place)?;
    window.show()?;
    spawn(app, move |app| follow(app, &window, place));
    Ok(())
}

/// Until the window is gone: once it is at rest, brings it on screen and saves its place.
fn follow(app: &AppHandle, window: &WebviewWindow, mut saved: Area) -> Result<()> {
    let mut before = saved;
    loop {
        std::thread::sleep(LOOK_EVERY);
        let Ok(now) = screen::area_of(window) else {
            return Ok(());
        };
        if now != before {
            before = now;
            continue;
        }
        let place = now.on_screen(&free_areas(app)?);
        if place != now {
            screen::put(window, place)?;
        }
        if place != saved {
            saved = place;
            super::remember(app, place)?;
            #[cfg(target_os = "macos")]
            crate::macos::give_back_keyboard(app)?;
        }
    }
}

fn free_areas(app: &AppHandle) -> Result<Vec<Area>> {
    Ok(screen::all(app)?.iter().map(|screen| screen.free).collect())
}
