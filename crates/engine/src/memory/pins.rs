//! Pins that reach past one session: a repository's, and the list of them all.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::Transcript;
use freeboard_core::text::{ID_CHARS, LABEL_CHARS, file_name, grouped, one_line};
use freeboard_memory::{Item, Kind, PIN_LIMIT, Speaker, UserEdits};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::pin_text::{new_pin, size_of};
use super::{Items, folds};
use crate::delivery::PinDelivery;
use crate::sessions::Flags;
use crate::store::pins::{self, of_repository, of_session};

/// What a repository's pins may add up to, in characters. They count towards each session's room
/// for pins too.
const PROJECT_ROOM: usize = 2_000;

/// Whose pins they are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PinOwner {
    /// A repository, by any folder in it.
    Project(String),
    /// A session, by its id.
    Session(String),
}

/// The pins of one repository or session.
#[derive(Clone, Debug, Serialize, TS)]
pub struct PinGroup {
    /// Whose they are.
    pub owner: PinOwner,
    /// The repository's or the session's name.
    pub name: String,
    /// The pins themselves.
    pub pins: Vec<Item>,
    /// For a session's pins, how each one's way to the agent stands, by its id.
    pub delivery: BTreeMap<String, PinDelivery>,
}

impl Items {
    /// Pins words for every session of a repository. Those that are running get the pin with their
    /// next prompt or tool result.
    pub fn pin_project(
        &self,
        folder: &Path,
        text: &str,
        kind: Kind,
        caller: Speaker,
    ) -> Result<Item> {
        ensure!(
            caller == Speaker::User,
            "only the user can pin for a whole project"
        );
        let pin = new_pin(text, kind, caller)?;
        let repo = self.projects.at(folder);
        self.projects.remember_repository(&repo)?;
        self.change_project_pin(&repo.key(), None, Some(&pin))?;
        Ok(pin)
    }

    /// Removes the repository's pin that has this id or start of one.
    pub fn unpin_project(&self, folder: &Path, id: &str, caller: Speaker) -> Result<Item> {
        ensure!(
            caller == Speaker::User,
            "only the user can remove a project's pin"
        );
        let pins = self.memory.project_pins(folder)?;
        let mut matches = pins
            .into_iter()
            .filter(|pin| !id.is_empty() && pin.id.starts_with(id));
        let missing = || {
            format!(
                "this project has no pin `{}`; `freeboard pins` lists them",
                one_line(id, LABEL_CHARS)
            )
        };
        let pin = matches.next().with_context(missing)?;
        ensure!(
            matches.next().is_none(),
            "several pins start with `{id}`; give more of the id"
        );
        self.change_project_pin(&self.projects.at(folder).key(), Some(&pin), None)?;
        Ok(pin)
    }

    /// Removes the pins of a session's repository that are items of that session, and gives them.
    pub(crate) fn unpin_words_of(&self, transcript: &Transcript) -> Result<Vec<Item>> {
        let Some(repository) = self.projects.key_of(transcript) else {
            return Ok(Vec::new());
        };
        let mut pins = self.store.read(|store| of_repository(store, &repository))?;
        if pins.is_empty() {
            return Ok(pins);
        }
        // A session that cannot be read can still be forgotten.
        let Ok(history) = folds::history(transcript, 0) else {
            return Ok(Vec::new());
        };
        let said: HashSet<String> = history
            .fold
            .findings(&UserEdits::default())
            .map(|found| one_line(&found.item.wording(), PIN_LIMIT))
            .collect();
        pins.retain(|pin| said.contains(&pin.text));
        for pin in &pins {
            self.change_project_pin(&repository, Some(pin), None)?;
        }
        Ok(pins)
    }

    fn change_project_pin(
        &self,
        repository: &str,
        old: Option<&Item>,
        new: Option<&Item>,
    ) -> Result<()> {
        let fits = self.store.write(|store| {
            let mut pins = of_repository(store, repository)?;
            pins.retain(|pin| {
                old.into_iter()
                    .chain(new)
                    .all(|changed| changed.id != pin.id)
            });
            if new.is_some() && size_of(pins.iter().chain(new)) > PROJECT_ROOM {
                return Ok(false);
            }
            if let Some(old) = old {
                pins::remove_from_repository(store, repository, &old.id)?;
            }
            if let Some(new) = new {
                pins::add_to_repository(store, repository, new)?;
            }
            Ok(true)
        })?;
        ensure!(
            fits,
            "a project's pins hold at most {} characters; unpin one",
            grouped(PROJECT_ROOM as u64)
        );
        for transcript in self
            .sessions
            .recent()
            .filter(|other| self.projects.key_of(other).as_deref() == Some(repository))
        {
            // This has the session's next tool result bring the change. Its next prompt would in
            // any case.
            self.states
                .update(&transcript.id, |state| state.edit_count += 1)?;
        }
        Ok(())
    }

    /// Every pin. Repositories come first, then sessions with the latest pin first.
    pub fn all_pins(&self) -> Result<Vec<PinGroup>> {
        let mut groups = self.store.read(|store| {
            let mut groups = Vec::new();
            for key in pins::repositories(store)? {
                let name = one_line(file_name(&key), ID_CHARS);
                let pins = of_repository(store, &key)?;
                groups.push(PinGroup {
                    owner: PinOwner::Project(key),
                    name,
                    pins,
                    delivery: BTreeMap::new(),
                });
            }
            for id in pins::sessions(store)? {
                let pins = pins::standing(store, &id)?;
                groups.push(PinGroup {
                    delivery: self.pin_deliveries(&id, &pins),
                    owner: PinOwner::Session(id),
                    name: "A session with no transcript".into(),
                    pins,
                });
            }
            groups.retain(|group| !group.pins.is_empty());
            Ok(groups)
        })?;
        let transcripts = self.sessions.all();
        for PinGroup { owner, name, .. } in &mut groups {
            let found = transcripts
                .iter()
                .find(|(found, _)| matches!(owner, PinOwner::Session(id) if *id == found.id));
            if let Some(Ok((session, _))) =
                found.map(|(found, _)| self.sessions.current(found, Flags::default()))
            {
                *name = session.view.name();
            }
        }
        Ok(groups)
    }

    /// How each pin's way to the agent stands. It is empty for an ended session whose hooks kept no
    /// account, since its pins may well have arrived.
    fn pin_deliveries(&self, session: &str, pins: &[Item]) -> BTreeMap<String, PinDelivery> {
        let ended = self.states.read(session).ended.is_some();
        let delivery = match self.deliveries.read(session) {
            None if ended => return BTreeMap::new(),
            known => known.unwrap_or_default(),
        };
        // The agent has its own notes from the start.
        let sent = pins
            .iter()
            .filter(|pin| pin.speaker == Speaker::User || !pin.is_typed_pin());
        sent.map(|pin| (pin.id.clone(), delivery.of_pin(&pin.id, ended)))
            .collect()
    }

    /// The user rewords a pin, or removes it with `None`. The words are then theirs, whoever pinned
    /// the old ones.
    pub fn replace_pin(&self, owner: &PinOwner, id: &str, text: Option<&str>) -> Result<()> {
        let pins = self.store.read(|store| match owner {
            PinOwner::Project(key) => of_repository(store, key),
            PinOwner::Session(session) => of_session(store, session),
        })?;
        let old = pins
            .into_iter()
            .find(|pin| pin.id == id)
            .context("that pin has been removed already")?;
        let new = text
            .map(|text| new_pin(text, old.kind, Speaker::User))
            .transpose()?;
        match owner {
            _ if new.as_ref().is_some_and(|new| new.id == old.id) => Ok(()),
            PinOwner::Project(key) => self.change_project_pin(key, Some(&old), new.as_ref()),
            PinOwner::Session(session) => {
                if let Some(new) = new {
                    self.keep_pin(&self.sessions.with_whole_id(session)?, new, Some(id))?;
                }
                self.remove_pin(session, &old).map(drop)
            }
        }
    }
}
