//! Pins that reach past one session: a repository's, those that a fork inherits, and the list of them all.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::Transcript;
use freeboard_core::text::{file_name, grouped, one_line};
use freeboard_memory::{Item, Kind, Speaker};
use jiff::Timestamp;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Memory;
use super::edits::{items, new_pin, size_of};
use crate::repo::Repo;
use crate::sessions::{Flags, repository_of};

/// In characters. They count towards each session's room for pins too.
const PROJECT_ROOM: usize = 2_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PinOwner {
    /// A repository, by any folder in it.
    Project(String),
    Session(String),
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct PinGroup {
    pub owner: PinOwner,
    pub name: String,
    pub pins: Vec<Item>,
}

impl Memory {
    pub(crate) fn project_pins(&self, folder: &Path) -> Result<Vec<Item>> {
        self.store
            .read(|store| of_repository(store, &Repo::of(folder).key()))
    }

    /// Sessions that are running get it with their next prompt or tool result.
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
        self.change_project_pin(&Repo::of(folder).key(), None, Some(&pin))?;
        Ok(pin)
    }

    pub fn unpin_project(&self, folder: &Path, id: &str, caller: Speaker) -> Result<Item> {
        ensure!(
            caller == Speaker::User,
            "only the user can remove a project's pin"
        );
        let pins = self.project_pins(folder)?;
        let mut matches = pins
            .into_iter()
            .filter(|pin| !id.is_empty() && pin.id.starts_with(id));
        let missing = || {
            format!(
                "this project has no pin `{}`; `freeboard pins` lists them",
                one_line(id, 40)
            )
        };
        let pin = matches.next().with_context(missing)?;
        ensure!(
            matches.next().is_none(),
            "several pins start with `{id}`; give more of the id"
        );
        self.change_project_pin(&Repo::of(folder).key(), Some(&pin), None)?;
        Ok(pin)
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
                store.execute(
                    "DELETE FROM project_pins WHERE repository = ? AND id = ?",
                    [repository, &old.id],
                )?;
            }
            if let Some(new) = new {
                store.execute(
                    "REPLACE INTO project_pins VALUES (?, ?, ?)",
                    [repository, &new.id, &serde_json::to_string(new)?],
                )?;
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
            .filter(|other| repository_of(other).as_deref() == Some(repository))
        {
            old.into_iter()
                .for_each(|old| self.withdraw_item(&transcript.id, old));
            let running = self.states.update(&transcript.id, |state| {
                state.edit_count += 1;
                state.ended.is_none()
            })?;
            new.iter()
                .filter(|_| running)
                .try_for_each(|new| self.post_item(&transcript, new))?;
        }
        Ok(())
    }

    /// Queues the project's pins that a resumed session has not seen.
    pub(crate) fn post_project_pins(
        &self,
        transcript: &Transcript,
        folder: &Path,
        since: Timestamp,
    ) -> Result<()> {
        let mut unseen = self
            .project_pins(folder)?
            .into_iter()
            .filter(|pin| pin.at > Some(since));
        unseen.try_for_each(|pin| self.post_item(transcript, &pin))
    }

    /// Copies to a fork, once, the pins that its parents had when it was made.
    pub(super) fn inherit_pins(&self, transcript: &Transcript) -> Result<()> {
        let sql = "SELECT EXISTS (SELECT 1 FROM pins) AND NOT EXISTS (SELECT 1 FROM forks WHERE session = ?)";
        if !self.store.read(|store| {
            Ok(store.query_row(sql, [&transcript.id], |row| row.get::<_, bool>(0))?)
        })? {
            return Ok(());
        }
        let Some(parent) = transcript.agent.forked_from(transcript) else {
            return Ok(());
        };
        let made = transcript
            .path
            .metadata()
            .and_then(|file| file.created())
            .ok()
            .and_then(|time| time.try_into().ok());
        // A file's clock is coarser than a pin's.
        let made = made.map(|made: Timestamp| made + jiff::SignedDuration::from_millis(20));
        self.store.write(|store| {
            match store.execute("INSERT OR IGNORE INTO forks VALUES (?)", [&transcript.id])? {
                0 => Ok(()),
                _ => copy_pins(store, &parent, &transcript.id, made),
            }
        })
    }

    /// Projects first, then sessions with the latest pin first.
    pub fn all_pins(&self) -> Result<Vec<PinGroup>> {
        let mut groups = self.store.read(|store| {
            let owners = |sql| -> Result<Vec<String>> {
                Ok(store.prepare(sql)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
            };
            let mut groups = Vec::new();
            for key in owners("SELECT DISTINCT repository FROM project_pins ORDER BY 1")? {
                let (name, pins) = (one_line(file_name(&key), 80), of_repository(store, &key)?);
                groups.push(PinGroup { owner: PinOwner::Project(key), name, pins });
            }
            for id in owners("SELECT session FROM pins GROUP BY session ORDER BY max(rowid) DESC")? {
                let sql = "SELECT item FROM pins WHERE session = ?1
                           AND id NOT IN (SELECT id FROM dismissals WHERE session = ?1) ORDER BY rowid";
                let pins = items(store, sql, &id)?;
                groups.push(PinGroup {
                    owner: PinOwner::Session(id),
                    name: "A session with no transcript".into(),
                    pins,
                });
            }
            groups.retain(|group| !group.pins.is_empty());
            Ok(groups)
        })?;
        let transcripts = self.sessions.transcripts();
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

    /// The user rewords a pin, or removes it with `None`. The words are then theirs, whoever pinned the old ones.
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
                    self.keep_pin(
                        &self
                            .sessions
                            .with_id(session, |found| found.id == *session)?,
                        new,
                        Some(id),
                    )?;
                }
                self.remove_pin(session, &old).map(drop)
            }
        }
    }
}

pub(super) fn of_repository(store: &Connection, repository: &str) -> Result<Vec<Item>> {
    items(
        store,
        "SELECT item FROM project_pins WHERE repository = ? ORDER BY rowid",
        repository,
    )
}

pub(super) fn of_session(store: &Connection, session: &str) -> Result<Vec<Item>> {
    items(
        store,
        "SELECT item FROM pins WHERE session = ? ORDER BY rowid",
        session,
    )
}

/// How many stored pins are damaged, and so left out of every list.
pub(crate) fn unreadable_pins(store: &Connection) -> Result<usize> {
    let mut rows =
        store.prepare("SELECT item FROM pins UNION ALL SELECT item FROM project_pins")?;
    let rows: Vec<String> = rows
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    Ok(rows
        .iter()
        .filter(|item| serde_json::from_str::<Item>(item).is_err())
        .count())
}

/// Leaves out the dismissed, and those made after `until`.
pub(super) fn copy_pins(
    store: &Connection,
    from: &str,
    to: &str,
    until: Option<Timestamp>,
) -> Result<()> {
    let sql =
        "INSERT OR IGNORE INTO pins SELECT ?2, id, item FROM pins WHERE session = ?1 AND id = ?3
               AND id NOT IN (SELECT id FROM dismissals WHERE session = ?1)";
    for pin in of_session(store, from)?
        .into_iter()
        .filter(|pin| until.is_none() || pin.at <= until)
    {
        store.execute(sql, [from, to, &pin.id])?;
    }
    Ok(())
}
