//! Pins and dismissals, which no transcript holds.

use anyhow::{Result, bail, ensure};
use freeboard_agents::{Agent, Transcript};
use freeboard_core::memory::{Dismissal, Item, Kind, Marks, PIN_LIMIT, Speaker};
use freeboard_core::text::{grouped, one_line};
use jiff::Timestamp;
use rusqlite::Connection;

use crate::Engine;

/// What a session's pins may add up to, in characters: "always restored" has to fit in a brief.
const PINNED_ROOM: usize = 4_000;

impl Engine {
    pub(crate) fn marks(&self, id: &str) -> Result<Marks> {
        self.read_store(|store| read(store, id))
    }

    /// Who is running this command: an agent's shell names its session.
    pub fn caller(&self) -> Speaker {
        let by_agent = Agent::ALL.iter().any(|agent| self.context.variable(agent.profile().session_variable).is_some());
        if by_agent { Speaker::Agent } else { Speaker::User }
    }

    /// The item with this id or unique start of one, from the pins, the ledger or any audit.
    pub fn item(&self, transcript: &Transcript, id: &str) -> Result<Item> {
        let (marks, history) = (self.marks(&transcript.id)?, self.history(transcript)?.fold);
        let id = id.trim().to_ascii_lowercase();
        let mut matches = marks.pins.iter().chain(history.items()).filter(|item| item.id.starts_with(&id));
        match matches.next().filter(|_| !id.is_empty()) {
            None => bail!("this session has no item `{}`; `freeboard audit` and `state` show ids", one_line(&id, 40)),
            Some(item) if matches.all(|other| other.id == item.id) => Ok(item.clone()),
            Some(_) => bail!("several items start with `{id}`; give more of the id"),
        }
    }

    /// Makes new words an item that every brief restores.
    pub fn pin(&self, transcript: &Transcript, text: &str, kind: Kind, speaker: Speaker) -> Result<Item> {
        let most = grouped(PIN_LIMIT as u64);
        ensure!(text.chars().count() <= PIN_LIMIT, "a pin holds at most {most} characters; pin a file's path instead");
        let item = Item::pin(text, kind, speaker, Timestamp::now());
        ensure!(!item.text.is_empty(), "there is nothing to pin");
        self.keep_pin(transcript, item)
    }

    /// After a compaction this is also how an item is sent to the agent: the hooks deliver a pin at their next chance.
    pub fn pin_item(&self, transcript: &Transcript, id: &str) -> Result<Item> {
        self.keep_pin(transcript, self.item(transcript, id)?)
    }

    pub fn unpin(&self, transcript: &Transcript, id: &str) -> Result<Item> {
        let item = self.item(transcript, id)?;
        let sql = "DELETE FROM pins WHERE session = ? AND id = ?";
        let removed = self.mark(&transcript.id, |store| Ok(store.execute(sql, [&transcript.id, &item.id])?))?;
        ensure!(removed > 0, "item {} is not pinned", item.id);
        self.withdraw_item(&transcript.id, &item);
        Ok(item)
    }

    /// Stops an item being reported and restored, until the user says it again.
    pub fn dismiss(&self, transcript: &Transcript, id: &str, reason: Dismissal) -> Result<Item> {
        let item = self.item(transcript, id)?;
        let line = self.history(transcript)?.fold.ledger.line() as i64;
        let row = (&transcript.id, &item.id, &serde_json::to_string(&reason)?, line);
        self.mark(&transcript.id, |store| Ok(store.execute("REPLACE INTO dismissals VALUES (?, ?, ?, ?)", row)?))?;
        self.withdraw_item(&transcript.id, &item);
        Ok(item)
    }

    pub fn undismiss(&self, transcript: &Transcript, id: &str) -> Result<Item> {
        let item = self.item(transcript, id)?;
        let removed = self.mark(&transcript.id, |store| undismiss(store, &transcript.id, &item.id))?;
        ensure!(removed > 0, "item {} is not dismissed", item.id);
        Ok(item)
    }

    fn keep_pin(&self, transcript: &Transcript, item: Item) -> Result<Item> {
        let session = transcript.id.as_str();
        let fits = self.mark(session, |store| {
            let marks = read(store, session)?;
            let others = marks.pins.iter().filter(|pin| pin.id != item.id && !marks.dismissed.contains_key(&pin.id));
            let fits = others.chain([&item]).map(Item::brief_cost).sum::<usize>() <= PINNED_ROOM;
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
        ensure!(fits, "a session's pins hold at most {most} characters; unpin one, or move rules out with `promote`");
        // The agent has no need to be told its own note.
        if [self.caller(), item.speaker].contains(&Speaker::User) {
            self.post_item(transcript, &item)?;
        }
        Ok(item)
    }

    /// The count in the notes lets the app and the history see a change without opening the store.
    fn mark<T>(&self, session: &str, change: impl FnMut(&Connection) -> Result<T>) -> Result<T> {
        let outcome = self.write_store(change)?;
        self.update_notes(session, |notes| notes.marked += 1)?;
        Ok(outcome)
    }
}

fn undismiss(store: &Connection, session: &str, id: &str) -> Result<usize> {
    Ok(store.execute("DELETE FROM dismissals WHERE session = ? AND id = ?", [session, id])?)
}

fn read(store: &Connection, session: &str) -> Result<Marks> {
    let mut marks = Marks::default();
    let mut pins = store.prepare("SELECT item FROM pins WHERE session = ? ORDER BY rowid")?;
    for item in pins.query_map([session], |row| row.get::<_, String>(0))? {
        marks.pins.push(serde_json::from_str(&item?)?);
    }
    let mut dismissals = store.prepare("SELECT id, reason, line FROM dismissals WHERE session = ?")?;
    for row in dismissals.query_map([session], |row| row.try_into())? {
        let (id, reason, line): (String, String, i64) = row?;
        marks.dismissed.insert(id, (serde_json::from_str(&reason)?, line.try_into()?));
    }
    Ok(marks)
}
