//! The tables from which lessons are drawn.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use freeboard_memory::Sighting;
use rusqlite::{Connection, OptionalExtension, Params, params};

/// A session as it was when it was last read for lessons.
#[derive(Clone, Debug, PartialEq)]
pub struct ReadSession {
    pub session: String,
    pub repository: String,
    /// It changes with the transcript.
    pub basis: String,
    /// It changes with the sightings.
    pub digest: String,
}

/// One row of `sightings`.
pub struct StoredSighting {
    /// The id of its lesson.
    pub id: String,
    pub session: String,
    pub sighting: Sighting,
}

/// What the user has done about a lesson.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    /// Pinned it, or added it to the instruction file.
    Kept,
    Dismissed,
}

/// Every session that has been read, by its id.
pub fn sessions(store: &Connection) -> Result<HashMap<String, ReadSession>> {
    let mut query =
        store.prepare("SELECT session, repository, basis, digest FROM lesson_sessions")?;
    let mut sessions = HashMap::new();
    for row in query.query_map([], |row| row.try_into())? {
        let (session, repository, basis, digest): (String, _, _, _) = row?;
        sessions.insert(
            session.clone(),
            ReadSession {
                session,
                repository,
                basis,
                digest,
            },
        );
    }
    Ok(sessions)
}

/// The digest of one session's sightings.
pub fn digest(store: &Connection, session: &str) -> Result<Option<String>> {
    let sql = "SELECT digest FROM lesson_sessions WHERE session = ?";
    Ok(store
        .query_row(sql, [session], |row| row.get(0))
        .optional()?)
}

/// Replaces a session's sightings. One with no time cannot be told from a deleted one, and is left
/// out.
pub fn save(
    store: &Connection,
    read: &ReadSession,
    sightings: &BTreeMap<String, Sighting>,
) -> Result<()> {
    forget(store, &read.session)?;
    store.execute(
        "INSERT INTO lesson_sessions VALUES (?, ?, ?, ?)",
        [&read.session, &read.repository, &read.basis, &read.digest],
    )?;
    for (id, sighting) in sightings {
        if let Some(at) = sighting.at {
            let row = params![
                id,
                read.session,
                at.as_second(),
                serde_json::to_string(sighting)?
            ];
            store.execute("INSERT INTO sightings VALUES (?, ?, ?, ?)", row)?;
        }
    }
    Ok(())
}

/// A repository's sightings of the lessons that the user has not dealt with, the latest first.
pub fn open_sightings(store: &Connection, repository: &str) -> Result<Vec<StoredSighting>> {
    select(
        store,
        "id NOT IN (SELECT id FROM lesson_choices WHERE repository = ?1)",
        [repository],
    )
}

/// A repository's sightings of one lesson, the latest first. A dismissed lesson has none.
pub fn sightings_of(store: &Connection, repository: &str, id: &str) -> Result<Vec<StoredSighting>> {
    let condition = "id = ?2 AND id NOT IN (SELECT id FROM lesson_choices WHERE repository = ?1 \
                     AND choice = 'dismissed')";
    select(store, condition, [repository, id])
}

fn select(store: &Connection, condition: &str, values: impl Params) -> Result<Vec<StoredSighting>> {
    let sql = format!(
        "SELECT id, session, sighting FROM sightings JOIN lesson_sessions USING (session)
         WHERE repository = ?1 AND {condition} ORDER BY at DESC, session"
    );
    let mut found = Vec::new();
    for row in store
        .prepare(&sql)?
        .query_map(values, |row| row.try_into())?
    {
        let (id, session, json): (String, String, String) = row?;
        if let Ok(sighting) = serde_json::from_str(&json) {
            found.push(StoredSighting {
                id,
                session,
                sighting,
            });
        }
    }
    Ok(found)
}

/// Notes what the user has done about a lesson.
pub fn choose(store: &Connection, repository: &str, id: &str, choice: Choice) -> Result<()> {
    let name = match choice {
        Choice::Kept => "kept",
        Choice::Dismissed => "dismissed",
    };
    store.execute(
        "REPLACE INTO lesson_choices VALUES (?, ?, ?)",
        [repository, id, name],
    )?;
    Ok(())
}

/// Has a lesson listed again. False if the user had not dealt with it.
pub fn reopen(store: &Connection, repository: &str, id: &str) -> Result<bool> {
    Ok(store.execute(
        "DELETE FROM lesson_choices WHERE repository = ? AND id = ?",
        [repository, id],
    )? > 0)
}

/// Removes the sightings up to `until`, in seconds.
pub fn remove_until(store: &Connection, until: i64) -> Result<()> {
    store.execute("DELETE FROM sightings WHERE at <= ?", [until])?;
    Ok(())
}

/// Removes a session and its sightings.
pub fn forget(store: &Connection, session: &str) -> Result<()> {
    store.execute("DELETE FROM sightings WHERE session = ?", [session])?;
    store.execute("DELETE FROM lesson_sessions WHERE session = ?", [session])?;
    Ok(())
}
