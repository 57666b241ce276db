//! Everything that a page may ask for. This table is the whole interface: `ui/src/ipc.ts` is generated from it.

#[macro_use]
mod table;

use std::path::PathBuf;

use freeboard_core::event::Tokens;
use freeboard_core::memory::{Dismissal, Item, Kind, Speaker};
use freeboard_core::snapshot::Problem;
use freeboard_engine::prepare::Preparation;
use freeboard_engine::setup::{Checkup, HookStatus, Reach};
use freeboard_engine::{Change, Config, Engine, Explanation, Flags, Recalled, Review, Stats, Timeline, WorkingState};
use serde::Deserialize;
use tauri::AppHandle;
use tauri_plugin_clipboard_manager::ClipboardExt;
use ts_rs::TS;

use crate::board::Board;
use crate::desk::{self, Desk, Switch};
use crate::window::{self, Route};
use crate::{command_line, history, panel, popout};

const EXCERPTS: usize = 30;

requests! { |app, desk, engine|
    board() -> Board = desk.first_board();
    check() -> () = desk::check(app).map(drop)?;
    flip(switch: Switch, on: bool) -> () = desk::flip(app, switch, on)?;
    mute(id: String, muted: bool) -> () = desk::change(app, engine.mute(&id, muted))?;
    copy(text: String) -> () = app.clipboard().write_text(text)?;

    timeline(session: String) -> Timeline = engine.timeline(&desk.locate(&session)?)?;
    explain(session: String) -> Explanation = engine.explain(&desk.locate(&session)?, Flags::default())?;
    set_trigger(id: String, trigger: Option<Tokens>) -> () = desk::change(app, engine.set_trigger(&id, trigger))?;
    copy_compact(session: String) -> Preparation = desk::copy_compact(app, &session)?;

    review(session: String) -> Review = engine.review(&desk.locate(&session)?)?;
    state(session: String) -> WorkingState = engine.working_state(&desk.locate(&session)?)?;
    handoff(session: String) -> String = engine.handoff(&desk.locate(&session)?)?.markdown;
    save_handoff(session: String) -> PathBuf = engine.save_handoff(&desk.locate(&session)?)?.path;
    recall(session: String, query: String) -> Recalled = engine.recall(&desk.locate(&session)?, &query, EXCERPTS)?;
    pin_text(session: String, text: String, kind: Kind) -> Item =
        desk::change(app, engine.pin(&desk.locate(&session)?, &text, kind, Speaker::User))?;
    pin(session: String, item: String, pinned: bool) -> Item = {
        let action = if pinned { Engine::pin_item } else { Engine::unpin };
        desk::change(app, action(engine, &desk.locate(&session)?, &item))?
    };
    dismiss(session: String, item: String, reason: Option<Dismissal>) -> Item = desk::change(app, match reason {
        Some(reason) => engine.dismiss(&desk.locate(&session)?, &item, reason),
        None => engine.undismiss(&desk.locate(&session)?, &item),
    })?;
    promote(session: String, item: String, apply: bool) -> Change = {
        let action = if apply { Engine::promote } else { Engine::promotion };
        action(engine, &desk.locate(&session)?, &item)?
    };

    update_history() -> Vec<Problem> = history::update(app)?;
    stats(days: Option<u16>, project: Option<String>) -> Stats = history::stats(app, days, project.as_deref())?;
    delete_history() -> () = engine.delete_history()?;

    hook_statuses() -> Vec<HookStatus> = engine.hook_statuses(Reach::User);
    plan_hooks(install: bool) -> Vec<Change> = hook_plan(engine, install)?;
    set_hooks(install: bool) -> Vec<PathBuf> = desk::change(app, engine.apply(&hook_plan(engine, install)?))?;
    doctor() -> Vec<Checkup> = engine.doctor();
    config() -> Config = Config::clone(&*engine.config()?);
    config_file() -> PathBuf = engine.context().config_file.clone();
    set_config(key: String, value: Setting) -> () = desk::change(app, engine.set_config(&key, &value.0))?;
    notify_test() -> () = engine.notify_test()?;
    path_offer() -> Option<PathBuf> = command_line::offer(engine.context());
    add_to_path() -> () = command_line::add(engine.context())?;

    fit_panel(height: f64) -> () = panel::fit(app, height)?;
    close_panel() -> () = panel::close(app)?;
    press_popout(check: bool) -> bool = popout::web_pressed(app, check)?;
    open(route: Route) -> () = window::open(app, route)?;
    destination() -> Route = window::destination(app);
}

fn hook_plan(engine: &Engine, install: bool) -> anyhow::Result<Vec<Change>> {
    if install { engine.plan_install(Reach::User) } else { engine.plan_uninstall(Reach::User) }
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
