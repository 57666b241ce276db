//! The round button that stays on top. It is out all day, so on X11 it is drawn without a webview.

#[cfg(target_os = "linux")]
mod native;
mod web;

use anyhow::Result;
use freeboard_core::snapshot::{SessionView, Snapshot};
use tauri::AppHandle;

use crate::desk::{self, Desk};
use crate::panel;
use crate::place::Area;

pub use web::pressed as web_pressed;

const TITLE: &str = "Freeboard popout";
const SIDE: i32 = 56;
const PLACE: &str = "popout_place";

/// Puts the popout out or away, as its switch says. Not for the main thread.
pub fn sync(app: &AppHandle) -> Result<()> {
    let desk = Desk::of(app);
    let out = desk.switches().popout;
    let saved = desk.preference(PLACE);
    #[cfg(target_os = "linux")]
    if !desk.args.web_popout && native::sync(app, out, saved)? {
        return Ok(());
    }
    web::sync(app, out, saved)
}

/// A page hears of changes by itself.
#[cfg(target_os = "linux")]
pub use native::redraw;

/// True if a check finds all clear. Otherwise, or with no check asked for (a right click), the panel opens.
fn pressed(app: &AppHandle, anchor: Area, check: bool) -> Result<bool> {
    let is_clear = |snapshot: Snapshot| !snapshot.blind && !snapshot.worst().is_some_and(SessionView::at_risk);
    let clear = check && is_clear(desk::check(app)?);
    if !clear {
        panel::toggle(app, anchor)?;
    }
    Ok(clear)
}

fn remember(app: &AppHandle, place: Area) -> Result<()> {
    Desk::of(app).set_preference(PLACE, place)
}
