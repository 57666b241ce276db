//! What the requests about a session's items do beyond one call of a service.

use std::path::Path;

use anyhow::{Result, bail};
use freeboard_agents::Transcript;
use freeboard_memory::{Item, Speaker};
use serde::Serialize;
use ts_rs::TS;

use super::Api;
use crate::Engine;

/// Which of a session's items reach every session of its project.
#[derive(Serialize, TS)]
pub struct SharedItems {
    /// The ids of the project's pins.
    project_pins: Vec<String>,
    /// Those of the rules asked about that the project's instruction file has.
    promoted: Vec<String>,
}

/// Finds the project's pins, and which of `rules` are in its instruction file.
pub fn shared_items(
    engine: &Engine,
    transcript: &Transcript,
    rules: Vec<String>,
) -> Result<SharedItems> {
    let memory = &engine.memory;
    let pins = match memory.projects.key_of(transcript) {
        Some(repository) => memory.project_pins(Path::new(&repository))?,
        None => Vec::new(),
    };
    Ok(SharedItems {
        project_pins: pins.into_iter().map(|pin| pin.id).collect(),
        promoted: engine.items.promoted(transcript, rules)?,
    })
}

/// Does something to an item. A page names items by ids that its user never sees, so one that has
/// gone gets plain words.
pub fn on_item<T>(
    api: Api,
    session: &str,
    id: &str,
    action: impl FnOnce(&Transcript) -> Result<T>,
) -> Result<T> {
    let transcript = api.locate(session)?;
    let outcome = action(&transcript);
    let memory = &api.engine.memory;
    if outcome.is_err()
        && memory.edits(&transcript).is_ok()
        && memory.item(&transcript, id).is_err()
    {
        bail!("this session no longer has that item");
    }
    outcome
}

/// Removes a pin from the session's project if it is there, and from the session if it is there.
pub fn unpin(engine: &Engine, transcript: &Transcript, id: &str) -> Result<Item> {
    let memory = &engine.memory;
    let is_it = |pin: &Item| pin.id == id;
    if let Some(repository) = memory.projects.key_of(transcript)
        && memory
            .project_pins(Path::new(&repository))?
            .iter()
            .any(is_it)
    {
        let removed = engine
            .items
            .unpin_project(Path::new(&repository), id, Speaker::User)?;
        if !memory.edits(transcript)?.pins.iter().any(is_it) {
            return Ok(removed);
        }
    }
    engine.items.unpin(transcript, id, Speaker::User)
}
