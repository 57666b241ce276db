//! The tables that keep sessions and pins with their repository after a folder has moved or gone.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::texts;
use crate::repo::Marks;

/// The tables whose column `repository` holds a repository's path.
const TABLES_BY_PATH: [&str; 5] = [
    "project_pins",
    "lesson_sessions",
    "lesson_choices",
    "past_sessions",
    "session_repositories",
];

/// The path of the repository that a session was seen in.
pub fn of_session(store: &Connection, session: &str) -> Result<Option<String>> {
    let sql = "SELECT repository FROM session_repositories WHERE session = ?";
    Ok(store
        .query_row(sql, [session], |row| row.get(0))
        .optional()?)
}

/// The same for every session, by its id.
pub fn of_sessions(store: &Connection) -> Result<HashMap<String, String>> {
    let mut query = store.prepare("SELECT session, repository FROM session_repositories")?;
    Ok(query
        .query_map([], |row| row.try_into())?
        .collect::<Result<_, _>>()?)
}

/// Notes the repository that a session runs in.
pub fn add_session(store: &Connection, session: &str, path: &str) -> Result<()> {
    store.execute(
        "REPLACE INTO session_repositories VALUES (?, ?)",
        [session, path],
    )?;
    Ok(())
}

/// Removes the note of a session's repository.
pub fn forget(store: &Connection, session: &str) -> Result<()> {
    store.execute(
        "DELETE FROM session_repositories WHERE session = ?",
        [session],
    )?;
    Ok(())
}

/// Notes what the repository at `path` is known by. It writes nothing where that is known.
pub fn add(store: &Connection, path: &str, marks: &Marks) -> Result<()> {
    let sql = "INSERT INTO repositories VALUES (?1, ?2, ?3, NULL) ON CONFLICT DO UPDATE
               SET folder_mark = ?2, log_mark = ?3, moved_to = NULL
               WHERE (folder_mark, log_mark, moved_to) IS NOT (?2, ?3, NULL)";
    store.execute(sql, params![path, marks.folder, marks.log])?;
    Ok(())
}

/// The other paths at which a repository with one of these marks was last seen.
pub fn seen_elsewhere(store: &Connection, path: &str, marks: &Marks) -> Result<Vec<String>> {
    let sql = "SELECT path FROM repositories WHERE path != ? AND moved_to ISNULL AND (folder_mark \
               = ? OR log_mark = ?)";
    texts(store, sql, params![path, marks.folder, marks.log])
}

/// Each path that a repository has left, with the path that it has now.
pub fn moves(store: &Connection) -> Result<Vec<(String, String)>> {
    let mut query =
        store.prepare("SELECT path, moved_to FROM repositories WHERE moved_to NOTNULL")?;
    Ok(query
        .query_map([], |row| row.try_into())?
        .collect::<Result<_, _>>()?)
}

/// Gives all that is stored under the path `from` to the path `to`, where the repository is called
/// `name`.
pub fn note_move(store: &Connection, from: &str, to: &str, name: &str) -> Result<()> {
    let sql = "UPDATE past_compactions SET record = json_set(record, '$.project', ?)
               WHERE record ->> 'session' IN (SELECT id FROM past_sessions WHERE repository = ?)";
    store.execute(sql, [name, from])?;
    store.execute(
        "UPDATE past_sessions SET project = ? WHERE repository = ?",
        [name, from],
    )?;
    for table in TABLES_BY_PATH {
        let sql = format!("UPDATE OR REPLACE {table} SET repository = ? WHERE repository = ?");
        store.execute(&sql, [to, from])?;
    }
    store.execute(
        "UPDATE repositories SET moved_to = ?1 WHERE ?2 IN (path, moved_to)",
        [to, from],
    )?;
    Ok(())
}
