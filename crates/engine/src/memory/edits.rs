//! Reads a session's pins and dismissals, which no transcript holds.

use std::path::Path;

use anyhow::{Result, bail};
use freeboard_agents::{Agent, Transcript};
use freeboard_core::text::{LABEL_CHARS, one_line};
use freeboard_memory::{Finding, Item, Speaker, UserEdits};
use jiff::SignedDuration;
use rusqlite::Connection;

use super::{Memory, folds};
use crate::store::pins;

/// A file's clock is coarser than a pin's by up to this much.
const FILE_CLOCK: SignedDuration = SignedDuration::from_millis(20);

impl Memory {
    /// A session's pins and dismissals. The pins are the session's own, then its repository's.
    pub(crate) fn edits(&self, transcript: &Transcript) -> Result<UserEdits> {
        self.edits_in(transcript, None)
    }

    /// The same for a session whose transcript may not yet say where it runs. It then counts as
    /// running in `folder`.
    pub(crate) fn edits_in(
        &self,
        transcript: &Transcript,
        folder: Option<&Path>,
    ) -> Result<UserEdits> {
        let stored = self
            .store
            .read(|store| Stored::read(store, &transcript.id))?;
        let mut edits = stored.edits;
        let inherited = stored.may_inherit && inherit_pins(self, transcript)?;
        let rewritten = stored.has_format_1_ids && rewrite_format_1_ids(self, transcript, &edits)?;
        if inherited || rewritten {
            edits = self.store.read(|store| own_edits(store, &transcript.id))?;
        }
        // Finding the repository may read the transcript, which most users can be spared.
        if stored.has_project_pins {
            add_shared(&mut edits, shared_pins(self, transcript, folder)?);
        }
        Ok(edits)
    }

    /// Who is running this command: an agent's shell names its session.
    pub fn caller(&self) -> Speaker {
        let mut variables = Agent::ALL
            .iter()
            .flat_map(|agent| agent.profile().own_variables());
        let by_agent = variables.any(|name| self.context.variable(name).is_some());
        if by_agent {
            Speaker::Agent
        } else {
            Speaker::User
        }
    }

    /// The pins that every session of the repository in `folder` gets.
    pub(crate) fn project_pins(&self, folder: &Path) -> Result<Vec<Item>> {
        let repository = self.projects.at(folder).key();
        self.store
            .read(|store| pins::of_repository(store, &repository))
    }

    /// The item with this id or unique start of one, from the pins, the ledger or any audit.
    pub fn item(&self, transcript: &Transcript, id: &str) -> Result<Item> {
        Ok(self.finding(transcript, id)?.item)
    }

    pub(super) fn finding(&self, transcript: &Transcript, id: &str) -> Result<Finding> {
        let edits = self.edits(transcript)?;
        let history = folds::history(transcript, 0)?.fold;
        let id = id.trim().to_ascii_lowercase();
        let mut matches = history
            .findings(&edits)
            .filter(|found| found.item.id.starts_with(&id));
        let first = if id.is_empty() { None } else { matches.next() };
        match first {
            None => bail!(
                "this session has no item `{}`; `freeboard audit` and `state` show ids",
                one_line(&id, LABEL_CHARS)
            ),
            Some(found)
                if Item::is_id(&id) || matches.all(|other| other.item.id == found.item.id) =>
            {
                Ok(found)
            }
            Some(_) => bail!("several items start with `{id}`; give more of the id"),
        }
    }
}

/// What one look at the store tells of a session.
struct Stored {
    edits: UserEdits,
    may_inherit: bool,
    has_format_1_ids: bool,
    /// Whether any repository has pins.
    has_project_pins: bool,
}

impl Stored {
    fn read(store: &Connection, session: &str) -> Result<Self> {
        Ok(Self {
            edits: own_edits(store, session)?,
            may_inherit: pins::may_inherit(store, session)?,
            has_format_1_ids: pins::has_format_1_ids(store, session)?,
            has_project_pins: !pins::repositories(store)?.is_empty(),
        })
    }
}

pub(super) fn own_edits(store: &Connection, session: &str) -> Result<UserEdits> {
    Ok(UserEdits {
        pins: pins::of_session(store, session)?,
        dismissed: pins::dismissals(store, session)?,
    })
}

/// The pins of a session's repository. Where its transcript names no folder yet, it counts as
/// running in `folder`.
pub(super) fn shared_pins(
    memory: &Memory,
    transcript: &Transcript,
    folder: Option<&Path>,
) -> Result<Vec<Item>> {
    let named = memory.projects.of_session(transcript);
    match named.or_else(|| Some(memory.projects.at(folder?))) {
        Some(repo) => memory
            .store
            .read(|store| pins::of_repository(store, &repo.key())),
        None => Ok(Vec::new()),
    }
}

pub(super) fn add_shared(edits: &mut UserEdits, mut shared: Vec<Item>) {
    shared.retain(|pin| edits.pins.iter().all(|own| own.id != pin.id));
    edits.pins.extend(shared);
}

/// Copies to a fork, once, the pins that its parent had when it was made. False for a session that
/// is no fork.
fn inherit_pins(memory: &Memory, transcript: &Transcript) -> Result<bool> {
    let Some(parent) = transcript.agent.forked_from(transcript) else {
        return Ok(false);
    };
    let made = transcript.agent.created(transcript);
    let until = made.map(|made| made + FILE_CLOCK);
    memory.store.write(|store| {
        if pins::note_fork(store, &transcript.id)? {
            pins::copy(store, &parent, &transcript.id, until)?;
        }
        Ok(true)
    })
}

/// The last step of the migration from format 1, which needs the session's words. False where those
/// cannot be read yet.
fn rewrite_format_1_ids(
    memory: &Memory,
    transcript: &Transcript,
    edits: &UserEdits,
) -> Result<bool> {
    let Ok(history) = folds::history(transcript, 0) else {
        return Ok(false);
    };
    let ids = freeboard_memory::format_1_ids(&history.fold, edits);
    memory
        .store
        .write(|store| pins::replace_format_1_ids(store, &transcript.id, &ids))?;
    Ok(true)
}
