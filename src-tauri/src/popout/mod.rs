//! The round button that stays on top. It is out all day, so on X11 it is drawn without a webview.

#[cfg(target_os = "linux")]
mod native;
mod web;

use anyhow::Result;
use freeboard_core::snapshot::{SessionView, Snapshot};
use tauri::AppHandle;

use crate::panel;
use crate::place::Area;
use crate::state::{self, AppState};

pub use web::pressed as web_pressed;

const TITLE: &str = "Freeboard popout";
/// Its width and height, in points.
const SIDE: i32 = 56;
/// The preference that keeps where the user left it.
const PLACE: &str = "popout_place";

/// Puts the popout out or away, as its switch says. Not for the main thread.
pub fn sync(app: &AppHandle) -> Result<()> {
    let state = AppState::of(app);
    let out = state.switches().popout;
    let saved = state.preference(PLACE);
    #[cfg(target_os = "linux")]
    if !state.args.web_popout && native::sync(app, out, saved)? {
        return Ok(());
    }
    web::sync(app, out, saved)
}

/// A page hears of changes by itself.
#[cfg(target_os = "linux")]
pub use native::redraw;

/// Answers a press, and gives true if a check found all clear. Otherwise, or with no check asked
/// for (a right click), the panel opens.
fn pressed(app: &AppHandle, anchor: Area, check: bool) -> Result<bool> {
    let is_clear = |snapshot: Snapshot| {
        !snapshot.blind
            && snapshot.needy().next().is_none()
            && !snapshot.worst().is_some_and(SessionView::at_risk)
    };
    let clear = check && is_clear(state::check(app)?);
    if !clear {
        panel::toggle(app, anchor)?;
    }
    Ok(clear)
}

fn remember(app: &AppHandle, place: Area) -> Result<()> {
    AppState::of(app).set_preference(PLACE, place)
}
