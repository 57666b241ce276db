//! Everything that a page may ask for. This table is the whole interface: `ui/src/ipc.ts` is generated from it.

#[macro_use]
mod table;

use std::path::PathBuf;

use freeboard_core::event::Tokens;
use freeboard_engine::{Config, Explanation, Flags, Timeline};
use serde::Deserialize;
use tauri::AppHandle;
use tauri_plugin_clipboard_manager::ClipboardExt;
use ts_rs::TS;

use crate::board::Board;
use crate::desk::{self, Desk, Switch};
use crate::window::{self, Route};
use crate::{panel, popout};

requests! { |app, desk, engine|
    board() -> Board = desk.first_board();
    check() -> () = desk::check(app).map(drop)?;
    flip(switch: Switch, on: bool) -> () = desk::flip(app, switch, on)?;
    mute(id: String, muted: bool) -> () = desk::change(app, engine.mute(&id, muted))?;
    copy(text: String) -> () = app.clipboard().write_text(text)?;

    timeline(session: String) -> Timeline = engine.timeline(&desk.locate(&session)?)?;
    explain(session: String) -> Explanation = engine.explain(&desk.locate(&session)?, Flags::default())?;
    set_trigger(id: String, trigger: Option<Tokens>) -> () = desk::change(app, engine.set_trigger(&id, trigger))?;

    config() -> Config = Config::clone(&*engine.config()?);
    config_file() -> PathBuf = engine.context().config_file.clone();
    set_config(key: String, value: Setting) -> () = desk::change(app, engine.set_config(&key, &value.0))?;
    notify_test() -> () = engine.notify_test()?;

    fit_panel(height: f64) -> () = panel::fit(app, height)?;
    close_panel() -> () = panel::close(app)?;
    press_popout(check: bool) -> bool = popout::web_pressed(app, check)?;
    open(route: Route) -> () = window::open(app, route)?;
    destination() -> Route = window::destination(app);
}

/// A value for `config.toml`; null goes back to the default.
#[derive(Deserialize, TS)]
pub struct Setting(#[ts(type = "boolean | number | string | string[] | null")] serde_json::Value);

/// Requests read files and wait on the event loop, so none runs on it.
#[tauri::command]
pub async fn call(app: AppHandle, request: Request) -> Result<serde_json::Value, String> {
    match tauri::async_runtime::spawn_blocking(move || request.answer(&app)).await {
        Ok(answer) => answer.map_err(|error| format!("{error:#}")),
        Err(panic) => Err(panic.to_string()),
    }
}
