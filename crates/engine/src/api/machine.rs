//! Requests that concern this machine: its folders, pins, history, hooks and settings. No remote is
//! asked these.

use std::path::PathBuf;

use freeboard_core::snapshot::Snapshot;
use freeboard_core::usage::Usage;
use freeboard_memory::{Item, Kind, Speaker};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Api, EXCERPTS};
use crate::Engine;
use crate::config::Config;
use crate::doctor::Checkup;
use crate::files::Change;
use crate::history::{Expiring, ProjectChoice, Stats};
use crate::lessons::Lesson;
use crate::memory::{PinGroup, PinOwner, SentHandoff};
use crate::report::Report;
use crate::search::{Filter, Recalled, Scope};
use crate::setup::{FolderDoubt, HookStatus, Plan, Reach};

const DAY: SignedDuration = SignedDuration::from_hours(24);

fn days_ago(days: u16) -> Timestamp {
    Timestamp::now() - DAY * i32::from(days)
}

crate::requests! {
    /// A request that only the app on this machine makes. `shown` is the snapshot that the app
    /// shows.
    pub enum MachineRequest |api: Api, engine: &Engine, shown: &Snapshot|

    send_handoff(session: String, folder: String) -> SentHandoff = {
        let is_named = !folder.trim().is_empty();
        anyhow::ensure!(is_named, "name the folder that the next session starts in");
        engine.memory.send_handoff(&api.locate(&session)?, &engine.context.resolve(folder.trim()))?
    };
    cancel_handoff(folder: String) -> bool =
        engine.memory.cancel_handoff(&engine.context.resolve(&folder))?;
    sent_handoffs() -> Vec<SentHandoff> = engine.memory.sent_handoffs()?;
    handoff_shortened(session: String) -> String =
        engine.memory.handoff(&api.locate(&session)?)?.shortened.sentence();
    search(query: String, folder: Option<String>, filter: Filter) -> Recalled = {
        let scope = folder.map_or(Scope::All, |folder| Scope::Repository(folder.into()));
        engine.search.find(&scope, &query, &filter, EXCERPTS)?
    };
    close_conversation() -> () = engine.conversations.close();
    unread_report() -> Report = engine.reporter.unread();
    mark_report_read() -> () = engine.reporter.mark_read()?;

    projects() -> Vec<ProjectChoice> = engine.history.projects(&shown.sessions);
    all_pins() -> Vec<PinGroup> = engine.items.all_pins()?;
    pin_project(folder: String, text: String) -> Item =
        api.changed(engine.items.pin_project(folder.as_ref(), &text, Kind::Rule, Speaker::User))?;
    replace_pin(owner: PinOwner, id: String, text: Option<String>) -> () =
        api.changed(engine.items.replace_pin(&owner, &id, text.as_deref()))?;

    overview() -> Option<String> = engine.sessions.overview();
    usage_of_many(folder: Option<String>, days: Option<u16>) -> Usage = {
        let scope = folder.map_or(Scope::All, |folder| Scope::Repository(folder.into()));
        engine.usages.measure(&scope, days.map(days_ago))?
    };
    lessons(folder: PathBuf) -> Vec<Lesson> = engine.lessons.list(&folder)?;
    pin_lesson(folder: PathBuf, lesson: String) -> Item = {
        let lesson = engine.lessons.get(&folder, &lesson)?;
        api.changed(engine.lessons.pin(&folder, &lesson, Speaker::User))?
    };
    promote_lesson(folder: PathBuf, lesson: String, apply: bool) -> Change = {
        let lesson = engine.lessons.get(&folder, &lesson)?;
        engine.lessons.promote(&folder, &lesson, Speaker::User, apply)?
    };
    dismiss_lesson(folder: PathBuf, lesson: String) -> () = {
        let lesson = engine.lessons.get(&folder, &lesson)?;
        engine.lessons.dismiss(&folder, &lesson, Speaker::User)?
    };
    reopen_lesson(folder: PathBuf, lesson: String) -> bool =
        engine.lessons.reopen(&folder, &lesson, Speaker::User)?;

    stats(days: Option<u16>, project: Option<String>) -> Stats =
        engine.history.stats(days.map(days_ago), project.as_deref())?;
    expiring(days: u32) -> Expiring = engine.history.expiring(days)?;
    delete_history() -> () = engine.eraser.delete_history()?;
    archive_size() -> String = engine.archive.size().to_string();

    hook_statuses() -> Vec<HookStatus> = {
        let statuses = engine.setup.hook_statuses(Reach::User).into_iter();
        statuses.map(|status| status.with_problems(&shown.problems)).collect()
    };
    plan_hooks(install: bool) -> Plan = engine.setup.plan(Reach::User, install)?;
    set_hooks(install: bool) -> () = {
        let plan = engine.setup.plan(Reach::User, install)?;
        api.changed(engine.setup.carry_out(&plan))?.check()?
    };
    doctor() -> Vec<Checkup> =
        engine.doctor.run().into_iter().map(Checkup::for_window).collect();

    config() -> Config = Config::clone(&engine.config.in_force());
    config_file() -> PathBuf = engine.context.config_file.clone();
    set_config(key: String, value: Setting) -> Config = {
        if key == "roots" {
            engine.setup.remember_folders()?;
        }
        api.changed(engine.config.set(&key, &value.0))?;
        Config::clone(&engine.config.in_force())
    };
    folder_doubt(folder: String) -> Option<FolderDoubt> = engine.setup.folder_doubt(&folder);
    add_remote(name: String, command: String) -> () =
        api.changed(engine.config.add_remote(&name, &command))?;
    remove_remote(name: String) -> () = api.changed(engine.config.remove_remote(&name))?;
    notify_test() -> () = engine.notifier.send_test()?;
}

/// A value for `config.toml`; null goes back to the default.
#[derive(Serialize, Deserialize, TS)]
pub struct Setting(#[ts(type = "boolean | number | string | string[] | null")] serde_json::Value);
