//! The pages' one way into the app. Most of their requests are the engine's; those here need the
//! desktop.

use std::path::PathBuf;

use anyhow::Result;
use freeboard_core::snapshot::Problem;
use freeboard_engine::api::{MachineRequest, SessionRequest};
use serde::Deserialize;
use serde_json::Value;
use tauri::ipc::InvokeError;
use tauri::{AppHandle, Manager};
use tauri_plugin_clipboard_manager::ClipboardExt;

use crate::state::{self, AppState};
use crate::switches::Switch;
use crate::view_model::{Row, ViewModel};
use crate::window::{self, Route};
use crate::{actions, command_line, history, panel, popout, tray};

freeboard_engine::requests! {
    /// A request that concerns the app's windows, its clipboard or its own state.
    pub enum AppRequest |app: &AppHandle, state: &AppState|

    view_model() -> ViewModel = state.first_view_model();
    check() -> () = state::check(app).map(drop)?;
    flip(switch: Switch, on: bool) -> () = actions::flip(app, switch, on)?;
    copy(text: String) -> () = app.clipboard().write_text(text)?;
    compact(session: String) -> Option<actions::Copied> = actions::compact(app, &session)?;
    compact_instantly(session: String) -> () = actions::compact_instantly(app, &session)?;
    export_conversation(session: String) -> PathBuf = {
        let downloads = app.path().download_dir().ok().filter(|folder| folder.is_dir());
        state.engine.conversations.export(&state.api().locate(&session)?, downloads)?
    };

    update_history() -> Vec<Problem> = history::update(app)?;
    past_session(past: String) -> Option<Row> = history::past_session(app, &past)?;
    path_offer() -> Option<PathBuf> = command_line::offer(&state.engine.context);
    add_to_path() -> () = command_line::add(&state.engine.context)?;

    tray_absence() -> Option<String> = {
        let desktop = state.engine.context.variable("XDG_CURRENT_DESKTOP").unwrap_or_default();
        (!tray::is_visible(app)).then(|| tray::absence(desktop).into())
    };
    fit_panel(height: f64, ratio: f64) -> () = panel::fit(app, height, ratio)?;
    close_panel() -> () = panel::close(app)?;
    press_popout(check: bool) -> bool = popout::web_pressed(app, check)?;
    open(route: Route) -> () = window::open(app, route)?;
    destination() -> Route = window::destination(app);
}

/// Answers a page's request on another thread, because requests read files and wait on the event
/// loop.
#[tauri::command]
pub async fn call(app: AppHandle, request: Value) -> Result<Value, InvokeError> {
    tauri::async_runtime::spawn_blocking(move || answer(&app, &request))
        .await
        .map_err(InvokeError::from_error)?
        .map_err(InvokeError::from_anyhow)
}

fn answer(app: &AppHandle, request: &Value) -> Result<Value> {
    let state = AppState::of(app);
    let name = request["name"].as_str().unwrap_or_default();
    let arguments = &request["args"];
    let session = arguments["session"].as_str().or(arguments["id"].as_str());
    let host = session.and_then(|session| state.host_of(session));

    // `compact` asks the remote itself, and may then need this machine's clipboard.
    if let Some(host) = host
        && !matches!(name, "compact" | "compact_instantly")
    {
        state.engine.remotes.ask(&host, request)
    } else if AppRequest::has(name) {
        AppRequest::deserialize(request)?.answer(app, state)
    } else if SessionRequest::has(name) {
        SessionRequest::deserialize(request)?.answer(state.api(), &state.engine)
    } else {
        MachineRequest::deserialize(request)?.answer(state.api(), &state.engine, &state.snapshot())
    }
}

/// `UPDATE_IPC=1 cargo test -p freeboard-tray` writes the file.
#[test]
fn the_typescript_matches() {
    let mut script = freeboard_engine::api::TypeScript::default();
    SessionRequest::describe(&mut script);
    MachineRequest::describe(&mut script);
    AppRequest::describe(&mut script);
    let expected = format!(
        "// Generated from crates/engine/src/api and src-tauri/src/ipc.rs by `UPDATE_IPC=1 cargo \
         test -p freeboard-tray`.\n\n{}",
        script.text()
    );

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/src/ipc.ts");
    if std::env::var_os("UPDATE_IPC").is_some() {
        std::fs::write(path, &expected).unwrap();
    }
    let found = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(
        found == expected,
        "ui/src/ipc.ts is out of date: run this test with UPDATE_IPC=1"
    );
}
