//! Everything that a page may ask for. This table is the whole interface: `ui/src/ipc.ts` is generated from it.

#[macro_use]
mod table;

use std::path::PathBuf;

use freeboard_core::event::{Line, Tokens};
use freeboard_core::snapshot::Problem;
use freeboard_engine::doctor::Checkup;
use freeboard_engine::remote::Ask;
use freeboard_engine::setup::{FolderDoubt, HookStatus, Reach};
use freeboard_engine::{
    Anchor, Change, Config, Engine, Expiring, Explanation, Flags, Memory, Page, Passage, PinGroup,
    PinOwner, ProjectChoice, Recalled, Report, Review, Scope, Stats, Timeline, WorkingState,
};
use freeboard_memory::{Dismissal, Item, Kind, Speaker};
use serde::Deserialize;
use tauri::{AppHandle, Manager};
use tauri_plugin_clipboard_manager::ClipboardExt;
use ts_rs::TS;

use crate::state::{self, AppState};
use crate::switches::Switch;
use crate::view_model::{Row, ViewModel};
use crate::window::{self, Route};
use crate::{actions, command_line, history, panel, popout, tray};

requests! { |app, state, engine|
    view_model() -> ViewModel = state.first_view_model();
    check() -> () = state::check(app).map(drop)?;
    flip(switch: Switch, on: bool) -> () = actions::flip(app, switch, on)?;
    mute(id: String, muted: bool) -> () = state::change(app, engine.sessions.mute(&id, muted))?;
    copy(text: String) -> () = app.clipboard().write_text(text)?;

    timeline(session: String) -> Timeline = engine.sessions.timeline(&state.locate(&session)?)?;
    explain(session: String) -> Explanation = engine.sessions.explain(&state.locate(&session)?, Flags::default())?;
    set_trigger(id: String, trigger: Option<Tokens>) -> () = state::change(app, engine.sessions.set_trigger(&id, trigger))?;
    compact(session: String) -> Option<actions::Copied> = actions::compact(app, &session)?;
    cancel_compact(session: String) -> () = state::change(app, engine.compactor.cancel(&state.locate(&session)?))?;
    set_autopilot(session: String, on: bool) -> () = state::change(app, engine.compactor.set_autopilot(&state.locate(&session)?, Some(on)))?;

    review(session: String) -> Review = engine.memory.review(&state.locate(&session)?)?;
    state(session: String) -> WorkingState = engine.memory.working_state(&state.locate(&session)?)?;
    handoff(session: String) -> String = engine.memory.handoff(&state.locate(&session)?)?.markdown;
    save_handoff(session: String) -> PathBuf = engine.memory.save_handoff(&state.locate(&session)?)?.path;
    send_handoff(session: String, folder: String) -> String =
        engine.memory.send_handoff(&state.locate(&session)?, &engine.context.resolve(&folder))?;
    recall(session: String, query: String) -> Recalled = engine.search.find(&Scope::Session(state.locate(&session)?), &query, Ask::EXCERPTS)?;
    search(query: String, folder: Option<String>) -> Recalled =
        engine.search.find(&folder.map_or(Scope::All, |folder| Scope::Repository(folder.into())), &query, Ask::EXCERPTS)?;
    conversation(session: String, anchor: Anchor) -> Page = engine.conversations.page(&state.locate(&session)?, anchor)?;
    conversation_name(session: String) -> Option<String> = engine.sessions.status(&state.locate(&session)?)?.map(|view| view.name());
    close_conversation() -> () = engine.conversations.close();
    entry(session: String, line: Line) -> Vec<Passage> = engine.conversations.entry(&state.locate(&session)?, line)?;
    export_conversation(session: String) -> PathBuf =
        engine.conversations.export(&state.locate(&session)?, app.path().download_dir().ok().filter(|folder| folder.is_dir()))?;
    unread_report() -> Report = engine.reporter.unread();
    mark_report_read() -> () = engine.reporter.mark_read()?;
    projects() -> Vec<ProjectChoice> = engine.history.projects(&state.snapshot().sessions);
    all_pins() -> Vec<PinGroup> = engine.memory.all_pins()?;
    pin_project(folder: String, text: String) -> Item =
        state::change(app, engine.memory.pin_project(folder.as_ref(), &text, Kind::Rule, Speaker::User))?;
    replace_pin(owner: PinOwner, id: String, text: Option<String>) -> () =
        state::change(app, engine.memory.replace_pin(&owner, &id, text.as_deref()))?;
    pin_text(session: String, text: String, kind: Kind) -> Item =
        state::change(app, engine.memory.pin(&state.locate(&session)?, &text, kind, Speaker::User))?;
    pin(session: String, item: String, pinned: bool) -> Item = {
        let transcript = state.locate(&session)?;
        let changed = if pinned { engine.memory.pin_item(&transcript, &item) } else { engine.memory.unpin(&transcript, &item, Speaker::User) };
        state::change(app, changed)?
    };
    dismiss(session: String, item: String, reason: Option<Dismissal>) -> Item = state::change(app, match reason {
        Some(reason) => engine.memory.dismiss(&state.locate(&session)?, &item, reason, Speaker::User),
        None => engine.memory.undismiss(&state.locate(&session)?, &item),
    })?;
    promote(session: String, item: String, apply: bool) -> Change = {
        let action = if apply { Memory::promote } else { Memory::promotion };
        action(&engine.memory, &state.locate(&session)?, &item)?
    };

    update_history() -> Vec<Problem> = history::update(app)?;
    stats(days: Option<u16>, project: Option<String>) -> Stats = history::stats(app, days, project.as_deref())?;
    past_session(past: String) -> Option<Row> = history::past_session(app, &past)?;
    expiring(days: u32) -> Expiring = engine.history.expiring(days)?;
    delete_history() -> () = engine.history.delete()?;

    hook_statuses() -> Vec<HookStatus> =
        engine.setup.hook_statuses(Reach::User).into_iter().map(|status| status.with_problems(&state.snapshot().problems)).collect();
    plan_hooks(install: bool) -> Vec<Change> = hook_plan(engine, install)?;
    set_hooks(install: bool) -> Vec<PathBuf> = state::change(app, engine.setup.set_installed(&hook_plan(engine, install)?, Reach::User, install))?;
    doctor() -> Vec<Checkup> = engine.doctor.run();
    config() -> Config = Config::clone(&engine.config.in_force());
    config_file() -> PathBuf = engine.context.config_file.clone();
    set_config(key: String, value: Setting) -> Config =
        state::change(app, engine.config.set(&key, &value.0)).map(|()| Config::clone(&engine.config.in_force()))?;
    folder_doubt(folder: String) -> Option<FolderDoubt> = engine.setup.folder_doubt(&folder);
    add_remote(name: String, command: String) -> () = state::change(app, engine.config.add_remote(&name, &command))?;
    remove_remote(name: String) -> () = state::change(app, engine.config.remove_remote(&name))?;
    notify_test() -> () = engine.notifier.send_test()?;
    path_offer() -> Option<PathBuf> = command_line::offer(&engine.context);
    add_to_path() -> () = command_line::add(&engine.context)?;

    tray_absence() -> Option<String> = (!tray::is_visible(app))
        .then(|| tray::absence(engine.context.variable("XDG_CURRENT_DESKTOP").unwrap_or_default()).into());
    fit_panel(height: f64, ratio: f64) -> () = panel::fit(app, height, ratio)?;
    close_panel() -> () = panel::close(app)?;
    press_popout(check: bool) -> bool = popout::web_pressed(app, check)?;
    open(route: Route) -> () = window::open(app, route)?;
    destination() -> Route = window::destination(app);
}

fn hook_plan(engine: &Engine, install: bool) -> anyhow::Result<Vec<Change>> {
    if install {
        engine.setup.plan_install(Reach::User)
    } else {
        engine.setup.plan_uninstall(Reach::User)
    }
}

/// A value for `config.toml`; null goes back to the default.
#[derive(Deserialize, TS)]
pub struct Setting(#[ts(type = "boolean | number | string | string[] | null")] serde_json::Value);

/// Requests read files and wait on the event loop, so none runs on it.
#[tauri::command]
pub async fn call(app: AppHandle, request: serde_json::Value) -> Result<serde_json::Value, String> {
    match tauri::async_runtime::spawn_blocking(move || route(&app, &request)).await {
        Ok(answer) => answer.map_err(|error| format!("{error:#}")),
        Err(panic) => Err(panic.to_string()),
    }
}

/// A request about a remote's session is answered by that remote. `compact` needs this machine's clipboard too.
fn route(app: &AppHandle, json: &serde_json::Value) -> anyhow::Result<serde_json::Value> {
    let (state, request) = (AppState::of(app), Request::deserialize(json)?);
    let session = json["args"]["session"]
        .as_str()
        .or(json["args"]["id"].as_str());
    match session.and_then(|session| state.host_of(session)) {
        Some(host) if !matches!(request, Request::compact { .. }) => {
            state.engine.remotes.ask(&host, json)
        }
        _ => request.answer(app),
    }
}
