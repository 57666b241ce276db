//! The tables of past sessions and their compactions. Every time here is in seconds.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use freeboard_core::metrics::PastCompaction;
use rusqlite::{Connection, params};

use super::texts;

/// A repository's name and path. The path is empty for a session from format 1 whose transcript is
/// gone.
pub type Project = (String, String);

/// One session as the history holds it.
pub struct PastSession {
    pub id: String,
    /// It changes when the session has to be read again.
    pub basis: String,
    pub project: Project,
    /// `None` for a file with no conversation of its own.
    pub last_active: Option<i64>,
    /// Each with a key that is the same in a fork's copy.
    pub compactions: Vec<(String, PastCompaction)>,
}

/// The basis of each session, by its id.
pub fn bases(store: &Connection) -> Result<HashMap<String, String>> {
    let mut query = store.prepare("SELECT id, basis FROM past_sessions")?;
    Ok(query
        .query_map([], |row| row.try_into())?
        .collect::<Result<_, _>>()?)
}

/// Adds a session, or brings it up to date.
pub fn save(store: &Connection, session: &PastSession) -> Result<()> {
    let (name, path) = &session.project;
    let row = params![session.id, session.basis, name, session.last_active, path];
    store.execute("REPLACE INTO past_sessions VALUES (?, ?, ?, ?, ?)", row)?;
    // A fork copies a boundary without the turns before it, so the copy never displaces the
    // original.
    let sql = "INSERT INTO past_compactions VALUES (?, ?, ?) ON CONFLICT DO UPDATE
               SET record = json_set(excluded.record, '$.validation_ms', record ->> 'validation_ms')
               WHERE excluded.record ->> 'session' = record ->> 'session'
               OR excluded.record ->> 'turn' > record ->> 'turn'";
    for (key, record) in &session.compactions {
        store.execute(
            sql,
            params![key, record.at.as_second(), serde_json::to_string(record)?],
        )?;
    }
    Ok(())
}

/// The sessions from format 1 that still have only their repository's name.
pub fn without_path(store: &Connection) -> Result<HashSet<String>> {
    texts_set(
        store,
        "SELECT id FROM past_sessions WHERE repository ISNULL AND project != ''",
    )
}

/// Gives such a session its path. Where the name now differs, the folder has gone since, and the
/// path stays unknown.
pub fn add_path(store: &Connection, session: &str, (name, path): &Project) -> Result<()> {
    let sql = "UPDATE past_sessions SET repository = iif(project = ?, ?, '') WHERE id = ?";
    store.execute(sql, [name, path, session])?;
    Ok(())
}

/// Every repository whose path is known.
pub fn projects(store: &Connection) -> Result<BTreeSet<Project>> {
    let mut query = store
        .prepare("SELECT DISTINCT project, repository FROM past_sessions WHERE repository != ''")?;
    Ok(query
        .query_map([], |row| row.try_into())?
        .collect::<Result<_, _>>()?)
}

/// The compactions from `since` on, the latest first, each with its repository's path.
pub fn compactions(store: &Connection, since: i64) -> Result<Vec<(PastCompaction, String)>> {
    let sql = "SELECT record, coalesce(repository, '') FROM past_compactions
               LEFT JOIN past_sessions ON past_sessions.id = record ->> 'session' WHERE at >= ? ORDER BY at DESC";
    let mut found = Vec::new();
    for row in store
        .prepare(sql)?
        .query_map([since], |row| row.try_into())?
    {
        let (record, path): (String, String) = row?;
        found.push((serde_json::from_str(&record)?, path));
    }
    Ok(found)
}

/// How many sessions of each repository were active from `since` on.
pub fn session_counts(store: &Connection, since: i64) -> Result<HashMap<Project, usize>> {
    let sql = "SELECT project, coalesce(repository, ''), sum(last_active >= ?) FROM past_sessions
               WHERE last_active NOTNULL GROUP BY 1, 2";
    let mut query = store.prepare(sql)?;
    let rows = query.query_map([since], |row| Ok(((row.get(0)?, row.get(1)?), row.get(2)?)))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// How many compactions happened up to `until`, and how many there are in all.
pub fn count_compactions(store: &Connection, until: i64) -> Result<(usize, usize)> {
    let sql = "SELECT count(*) FILTER (WHERE at <= ?), count(*) FROM past_compactions";
    Ok(store.query_row(sql, [until], |row| row.try_into())?)
}

/// When any session was last active.
pub fn last_active(store: &Connection) -> Result<Option<i64>> {
    Ok(
        store.query_row("SELECT max(last_active) FROM past_sessions", [], |row| {
            row.get(0)
        })?,
    )
}

/// Takes out what happened up to `until`. A session's row stays, so that it is not read again.
pub fn remove_until(store: &Connection, until: i64) -> Result<()> {
    store.execute("DELETE FROM past_compactions WHERE at <= ?", [until])?;
    store.execute(
        "UPDATE past_sessions SET last_active = NULL WHERE last_active <= ?",
        [until],
    )?;
    Ok(())
}

/// The sessions that have been taken out, and still name their project.
pub fn removed_with_project(store: &Connection) -> Result<HashSet<String>> {
    texts_set(
        store,
        "SELECT id FROM past_sessions WHERE last_active ISNULL AND project != ''",
    )
}

/// Blanks a session's project.
pub fn remove_project(store: &Connection, session: &str) -> Result<()> {
    store.execute(
        "UPDATE past_sessions SET project = '', repository = '' WHERE id = ?",
        [session],
    )?;
    Ok(())
}

/// Removes a session and its compactions.
pub fn forget(store: &Connection, session: &str) -> Result<()> {
    store.execute("DELETE FROM past_sessions WHERE id = ?", [session])?;
    store.execute(
        "DELETE FROM past_compactions WHERE record ->> 'session' = ?",
        [session],
    )?;
    Ok(())
}

fn texts_set(store: &Connection, sql: &str) -> Result<HashSet<String>> {
    Ok(texts(store, sql, [])?.into_iter().collect())
}
