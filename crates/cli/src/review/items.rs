//! The commands that pin, dismiss and promote an item or a lesson, and the list of pins.

use anyhow::Result;
use freeboard_core::text::{ID_CHARS, PATH_CHARS, one_line};
use freeboard_engine::{Change, Engine, Intent, PinDelivery, PinGroup, PinOwner};
use freeboard_memory::{Dismissal, Item, Kind, Speaker};

use super::{Chosen, Reason, Which};
use crate::style::{BOLD, DIM, say, say_json};

/// Pins for one session. `text` is new words, or the id of one of its items.
pub fn pin(engine: &Engine, which: &Which, text: &str, kind: Kind) -> Result<()> {
    let transcript = which.locate(engine)?;
    let caller = engine.memory.caller();
    let is_item = Item::is_id(text) && engine.memory.item(&transcript, text).is_ok();
    let pin = if is_item {
        engine.items.pin_item(&transcript, text, caller)?
    } else {
        engine.items.pin(&transcript, text, kind, caller)?
    };
    confirm("Pinned", &pin)
}

/// Pins for this repository. `text` is new words, or the id of a lesson or an item.
pub fn pin_project(engine: &Engine, text: &str, kind: Kind) -> Result<()> {
    let here = &engine.context.cwd;
    let caller = engine.memory.caller();
    let pin = if let Some(lesson) = engine.lessons.find(here, text)? {
        engine.lessons.pin(here, &lesson, caller)?
    } else if let Some(item) = item_here(engine, text) {
        engine
            .items
            .pin_project(here, &item.wording(), item.kind, caller)?
    } else {
        engine.items.pin_project(here, text, kind, caller)?
    };
    confirm("Pinned for every session of this repository:", &pin)
}

/// The item with this id in the session that a command means when it names none.
fn item_here(engine: &Engine, id: &str) -> Option<Item> {
    if !Item::is_id(id) {
        return None;
    }
    let transcript = engine.sessions.locate(None, Intent::Read).ok()?;
    engine.memory.item(&transcript, id).ok()
}

pub fn unpin(engine: &Engine, chosen: &Chosen, project: bool) -> Result<()> {
    let caller = engine.memory.caller();
    let id = &chosen.item;
    let pin = if project {
        engine
            .items
            .unpin_project(&engine.context.cwd, id, caller)?
    } else {
        let transcript = chosen.which.locate(engine)?;
        engine.items.unpin(&transcript, id, caller)?
    };
    confirm("Unpinned", &pin)
}

pub fn dismiss(engine: &Engine, chosen: &Chosen, reason: Option<Reason>) -> Result<()> {
    let here = &engine.context.cwd;
    let caller = engine.memory.caller();
    let id = &chosen.item;
    if let Some(lesson) = engine.lessons.find(here, id)? {
        engine.lessons.dismiss(here, &lesson, caller)?;
        return say(format_args!("Dismissed lesson {id}: {}", lesson.text));
    }
    let reason = match reason {
        Some(Reason::Done) => Dismissal::Done,
        Some(Reason::Changed) => Dismissal::Changed,
        Some(Reason::NotNeeded) => Dismissal::NotNeeded,
        None => Dismissal::Unstated,
    };
    let transcript = chosen.which.locate(engine)?;
    let item = engine.items.dismiss(&transcript, id, reason, caller)?;
    confirm("Dismissed", &item)
}

pub fn undismiss(engine: &Engine, chosen: &Chosen) -> Result<()> {
    let caller = engine.memory.caller();
    let id = &chosen.item;
    if engine.lessons.reopen(&engine.context.cwd, id, caller)? {
        return say(format_args!("Lesson {id} is listed again."));
    }
    let transcript = chosen.which.locate(engine)?;
    let item = engine.items.undismiss(&transcript, id, caller)?;
    confirm("Reporting again", &item)
}

pub fn promote(engine: &Engine, chosen: &Chosen, dry_run: bool) -> Result<()> {
    let here = &engine.context.cwd;
    let caller = engine.memory.caller();
    let id = &chosen.item;
    if let Some(lesson) = engine.lessons.find(here, id)? {
        let change = engine.lessons.promote(here, &lesson, caller, !dry_run)?;
        return show_promotion(&change, dry_run);
    }
    let transcript = chosen.which.locate(engine)?;
    let change = if dry_run {
        engine.items.promotion(&transcript, id, caller)?
    } else {
        engine.items.promote(&transcript, id, caller)?
    };
    show_promotion(&change, dry_run)
}

pub fn list_pins(engine: &Engine, json: bool) -> Result<()> {
    let groups = engine.items.all_pins()?;
    if json {
        say_json(&groups)
    } else {
        say(pins(&groups))
    }
}

fn show_promotion(change: &Change, dry_run: bool) -> Result<()> {
    let path = change.path.display();
    match (change.is_empty(), dry_run) {
        (true, _) => say(format_args!("{path} already has this rule."))?,
        (false, true) => say(format_args!("Would add to {path}:"))?,
        (false, false) => say(format_args!("Added to {path}:"))?,
    }
    crate::style::say_diff(&change.diff)
}

fn confirm(done: &str, item: &Item) -> Result<()> {
    let whose = if item.speaker == Speaker::User {
        "your"
    } else {
        "the agent's"
    };
    say(format_args!(
        "{done} {BOLD}{}{BOLD:#}, {whose} {}: {}",
        item.id,
        item.kind.noun(),
        item.wording()
    ))
}

fn pins(groups: &[PinGroup]) -> String {
    let group = |group: &PinGroup| {
        let owner = match &group.owner {
            PinOwner::Project(folder) => {
                format!("every session in {}", one_line(folder, PATH_CHARS))
            }
            PinOwner::Session(id) => format!("session {}", one_line(id, ID_CHARS)),
        };
        let row = |pin: &Item| {
            let whose = if pin.speaker == Speaker::User {
                ""
            } else {
                " (the agent's)"
            };
            let delivery = match group.delivery.get(&pin.id) {
                Some(PinDelivery::Waiting) => "  waits for the next prompt",
                Some(PinDelivery::Delivered) => "  delivered",
                Some(PinDelivery::Failed) => "  did not arrive; the next record holds it",
                Some(PinDelivery::Expired) => "  not delivered; the session ended",
                None => "",
            };
            format!(
                "\n  {DIM}{}{DIM:#}  {}{whose}{DIM}{delivery}{DIM:#}",
                pin.id,
                pin.wording()
            )
        };
        format!(
            "{BOLD}{}{BOLD:#}  {DIM}{owner}{DIM:#}{}",
            group.name,
            group.pins.iter().map(row).collect::<String>()
        )
    };
    let listed = groups
        .iter()
        .map(group)
        .reduce(|all, next| format!("{all}\n\n{next}"));
    listed.unwrap_or_else(|| {
        "Nothing is pinned. `freeboard pin TEXT` pins for a session, and --project for all of a \
         repository's."
            .into()
    })
}
