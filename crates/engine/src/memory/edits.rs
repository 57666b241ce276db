//! Pins and dismissals, which no transcript holds.

use anyhow::{Result, bail, ensure};
use freeboard_agents::{Agent, Transcript};
use freeboard_core::text::{grouped, one_line};
use freeboard_memory::{Change, Dismissal, Finding, Item, Kind, PIN_LIMIT, Speaker, UserEdits};
use jiff::Timestamp;
use rusqlite::Connection;

use super::Memory;
use super::pins::{of_repository, of_session};
use crate::sessions::repository_of;

/// What a session's pins may add up to, in characters: "always restored" has to fit beside the record.
const PINNED_ROOM: usize = 4_000;

impl Memory {
    /// The pins are the session's own, then its repository's.
    pub(crate) fn edits(&self, transcript: &Transcript) -> Result<UserEdits> {
        self.inherit_pins(transcript)?;
        self.store.read(|store| read(store, transcript))
    }

    /// Who is running this command: an agent's shell names its session.
    pub fn caller(&self) -> Speaker {
        let by_agent = Agent::ALL.iter().any(|agent| {
            self.context
                .variable(agent.profile().session_variable)
                .is_some()
        });
        if by_agent {
            Speaker::Agent
        } else {
            Speaker::User
        }
    }

    /// The item with this id or unique start of one, from the pins, the ledger or any audit.
    pub fn item(&self, transcript: &Transcript, id: &str) -> Result<Item> {
        Ok(self.finding(transcript, id)?.item)
    }

    pub(super) fn finding(&self, transcript: &Transcript, id: &str) -> Result<Finding> {
        let (edits, history) = (self.edits(transcript)?, self.history(transcript)?.fold);
        let id = id.trim().to_ascii_lowercase();
        let mut matches = history
            .findings(&edits)
            .filter(|found| found.item.id.starts_with(&id));
        match matches.next().filter(|_| !id.is_empty()) {
            None => bail!(
                "this session has no item `{}`; `freeboard audit` and `state` show ids",
                one_line(&id, 40)
            ),
            Some(found)
                if Item::is_id(&id) || matches.all(|other| other.item.id == found.item.id) =>
            {
                Ok(found)
            }
            Some(_) => bail!("several items start with `{id}`; give more of the id"),
        }
    }

    /// The same, for a change that takes something from the agent. Only the user may do that to their own words.
    fn to_withdraw(&self, transcript: &Transcript, id: &str, caller: Speaker) -> Result<Item> {
        let found = self.finding(transcript, id)?;
        let guarded = found.item.speaker == Speaker::User || found.change == Some(Change::Invented);
        ensure!(
            caller == Speaker::User || !guarded,
            "item {} concerns the user's own words, so only the user can withdraw it",
            found.item.id
        );
        Ok(found.item)
    }

    /// Makes new words an item that is restored after every compaction.
    pub fn pin(
        &self,
        transcript: &Transcript,
        text: &str,
        kind: Kind,
        speaker: Speaker,
    ) -> Result<Item> {
        self.keep_pin(transcript, new_pin(text, kind, speaker)?, None)
    }

    /// After a compaction this is also how an item is sent to the agent: the hooks deliver a pin at their next chance.
    pub fn pin_item(&self, transcript: &Transcript, id: &str) -> Result<Item> {
        self.keep_pin(transcript, self.item(transcript, id)?, None)
    }

    pub fn unpin(&self, transcript: &Transcript, id: &str, caller: Speaker) -> Result<Item> {
        let item = self.to_withdraw(transcript, id, caller)?;
        if self.remove_pin(&transcript.id, &item)? {
            return Ok(item);
        }
        let shared = self
            .edits(transcript)?
            .pins
            .iter()
            .any(|pin| pin.id == item.id);
        ensure!(
            !shared,
            "item {} is pinned for the whole project; add --project to remove it everywhere",
            item.id
        );
        bail!("item {} is not pinned", item.id)
    }

    /// False if the session has no such pin.
    pub(super) fn remove_pin(&self, session: &str, item: &Item) -> Result<bool> {
        let sql = "DELETE FROM pins WHERE session = ? AND id = ?";
        let removed = self.mark(
            session,
            |store| Ok(store.execute(sql, [session, &item.id])?),
        )?;
        self.withdraw_item(session, item);
        Ok(removed > 0)
    }

    /// Stops an item being reported and restored, until the user says it again.
    pub fn dismiss(
        &self,
        transcript: &Transcript,
        id: &str,
        reason: Dismissal,
        caller: Speaker,
    ) -> Result<Item> {
        let item = self.to_withdraw(transcript, id, caller)?;
        let line = self.history(transcript)?.fold.ledger.line() as i64;
        let row = (
            &transcript.id,
            &item.id,
            &serde_json::to_string(&reason)?,
            line,
        );
        self.mark(&transcript.id, |store| {
            Ok(store.execute("REPLACE INTO dismissals VALUES (?, ?, ?, ?)", row)?)
        })?;
        self.withdraw_item(&transcript.id, &item);
        Ok(item)
    }

    /// A pin that had not reached the agent is on its way again.
    pub fn undismiss(&self, transcript: &Transcript, id: &str) -> Result<Item> {
        let Finding {
            item,
            dismissal_id,
            pinned,
            restored,
            ..
        } = self.finding(transcript, id)?;
        let stored = dismissal_id.unwrap_or_else(|| item.id.clone());
        let removed = self.mark(&transcript.id, |store| {
            undismiss(store, &transcript.id, &stored)
        })?;
        ensure!(removed > 0, "item {} is not dismissed", item.id);
        if pinned && !restored {
            self.post_item(transcript, &item)?;
        }
        Ok(item)
    }

    /// The pin that it `replaces` takes no room.
    pub(super) fn keep_pin(
        &self,
        transcript: &Transcript,
        item: Item,
        replaces: Option<&str>,
    ) -> Result<Item> {
        let session = transcript.id.as_str();
        let fits = self.mark(session, |store| {
            let edits = read(store, transcript)?;
            let others = edits
                .pins
                .iter()
                .filter(|pin| pin.id != item.id && !edits.dismissed.contains_key(&pin.id));
            // The agent's notes give way to the user's pins.
            let counts = |pin: &&Item| {
                replaces != Some(&pin.id)
                    && (pin.speaker == Speaker::User || item.speaker == Speaker::Agent)
            };
            let fits = size_of(others.filter(counts).chain([&item])) <= PINNED_ROOM;
            if fits {
                store.execute(
                    "REPLACE INTO pins VALUES (?, ?, ?)",
                    [session, &item.id, &serde_json::to_string(&item)?],
                )?;
                undismiss(store, session, &item.id)?;
            }
            Ok(fits)
        })?;
        let most = grouped(PINNED_ROOM as u64);
        ensure!(
            fits,
            "a session's pins hold at most {most} characters; unpin one, or move rules out with `promote`"
        );
        // The agent has no need to be told its own note.
        if [self.caller(), item.speaker].contains(&Speaker::User) {
            self.post_item(transcript, &item)?;
        }
        Ok(item)
    }

    /// The count in the state lets the app and the history see a change without opening the store.
    fn mark<T>(&self, session: &str, change: impl FnMut(&Connection) -> Result<T>) -> Result<T> {
        let outcome = self.store.write(change)?;
        self.states.update(session, |state| state.edit_count += 1)?;
        Ok(outcome)
    }
}

fn undismiss(store: &Connection, session: &str, id: &str) -> Result<usize> {
    Ok(store.execute(
        "DELETE FROM dismissals WHERE session = ? AND id = ?",
        [session, id],
    )?)
}

pub(super) fn new_pin(text: &str, kind: Kind, speaker: Speaker) -> Result<Item> {
    let most = grouped(PIN_LIMIT as u64);
    ensure!(
        text.chars().count() <= PIN_LIMIT,
        "a pin holds at most {most} characters; pin a file's path instead"
    );
    let item = Item::pin(text, kind, speaker, Timestamp::now());
    ensure!(!item.text.is_empty(), "there is nothing to pin");
    Ok(item)
}

pub(super) fn size_of<'a>(pins: impl Iterator<Item = &'a Item>) -> usize {
    pins.map(|pin| pin.wording().encode_utf16().count() + 3)
        .sum()
}

/// One damaged pin must not cost the others, so it is left out.
pub(super) fn items(store: &Connection, sql: &str, owner: &str) -> Result<Vec<Item>> {
    let rows: Vec<String> = store
        .prepare(sql)?
        .query_map([owner], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    Ok(rows
        .iter()
        .filter_map(|item| serde_json::from_str(item).ok())
        .collect())
}

fn read(store: &Connection, transcript: &Transcript) -> Result<UserEdits> {
    let session = transcript.id.as_str();
    let mut edits = UserEdits {
        pins: of_session(store, session)?,
        ..UserEdits::default()
    };
    // Finding the repository reads the transcript, which most users can be spared.
    let any: bool = store.query_row("SELECT EXISTS (SELECT 1 FROM project_pins)", [], |row| {
        row.get(0)
    })?;
    if let Some(repository) = any.then(|| repository_of(transcript)).flatten() {
        let mut shared = of_repository(store, &repository)?;
        shared.retain(|pin| edits.pins.iter().all(|own| own.id != pin.id));
        edits.pins.extend(shared);
    }
    let mut dismissals =
        store.prepare("SELECT id, reason, line FROM dismissals WHERE session = ?")?;
    for row in dismissals.query_map([session], |row| row.try_into())? {
        let (id, reason, line): (String, String, i64) = row?;
        edits
            .dismissed
            .insert(id, (serde_json::from_str(&reason)?, line.try_into()?));
    }
    Ok(edits)
}
