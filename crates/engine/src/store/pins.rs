//! The tables of pins and dismissals.

use std::collections::BTreeMap;

use anyhow::Result;
use freeboard_core::event::Line;
use freeboard_memory::{Dismissal, Item};
use jiff::Timestamp;
use rusqlite::{Connection, params};

use super::texts;

/// One damaged pin must not cost the others, so it is left out.
fn items(store: &Connection, sql: &str, owner: &str) -> Result<Vec<Item>> {
    let rows = texts(store, sql, [owner])?;
    Ok(rows
        .iter()
        .filter_map(|item| serde_json::from_str(item).ok())
        .collect())
}

/// A session's own pins, oldest first.
pub fn of_session(store: &Connection, session: &str) -> Result<Vec<Item>> {
    items(
        store,
        "SELECT item FROM pins WHERE session = ? ORDER BY rowid",
        session,
    )
}

/// The same without those that are dismissed.
pub fn standing(store: &Connection, session: &str) -> Result<Vec<Item>> {
    let sql = "SELECT item FROM pins WHERE session = ?1
               AND id NOT IN (SELECT id FROM dismissals WHERE session = ?1) ORDER BY rowid";
    items(store, sql, session)
}

/// A repository's pins, oldest first.
pub fn of_repository(store: &Connection, repository: &str) -> Result<Vec<Item>> {
    items(
        store,
        "SELECT item FROM project_pins WHERE repository = ? ORDER BY rowid",
        repository,
    )
}

/// The sessions that have pins, the one with the latest pin first.
pub fn sessions(store: &Connection) -> Result<Vec<String>> {
    texts(
        store,
        "SELECT session FROM pins GROUP BY session ORDER BY max(rowid) DESC",
        [],
    )
}

/// The repositories that have pins, by path.
pub fn repositories(store: &Connection) -> Result<Vec<String>> {
    texts(
        store,
        "SELECT DISTINCT repository FROM project_pins ORDER BY 1",
        [],
    )
}

/// How many stored pins are damaged, and so left out of every list.
pub fn count_unreadable(store: &Connection) -> Result<usize> {
    let rows = texts(
        store,
        "SELECT item FROM pins UNION ALL SELECT item FROM project_pins",
        [],
    )?;
    Ok(rows
        .iter()
        .filter(|item| serde_json::from_str::<Item>(item).is_err())
        .count())
}

/// Pins an item to a session.
pub fn add(store: &Connection, session: &str, pin: &Item) -> Result<()> {
    let item = serde_json::to_string(pin)?;
    store.execute(
        "REPLACE INTO pins VALUES (?, ?, ?)",
        [session, &pin.id, &item],
    )?;
    Ok(())
}

/// False if the session has no such pin.
pub fn remove(store: &Connection, session: &str, id: &str) -> Result<bool> {
    Ok(store.execute(
        "DELETE FROM pins WHERE session = ? AND id = ?",
        [session, id],
    )? > 0)
}

/// Pins an item to a repository.
pub fn add_to_repository(store: &Connection, repository: &str, pin: &Item) -> Result<()> {
    let item = serde_json::to_string(pin)?;
    store.execute(
        "REPLACE INTO project_pins VALUES (?, ?, ?)",
        [repository, &pin.id, &item],
    )?;
    Ok(())
}

/// Removes a repository's pin, if it has it.
pub fn remove_from_repository(store: &Connection, repository: &str, id: &str) -> Result<()> {
    store.execute(
        "DELETE FROM project_pins WHERE repository = ? AND id = ?",
        [repository, id],
    )?;
    Ok(())
}

/// Copies one session's pins to another. It leaves out the dismissed, and those made after `until`.
pub fn copy(store: &Connection, from: &str, to: &str, until: Option<Timestamp>) -> Result<()> {
    let sql =
        "INSERT OR IGNORE INTO pins SELECT ?2, id, item FROM pins WHERE session = ?1 AND id = ?3";
    for pin in standing(store, from)? {
        if until.is_none() || pin.at <= until {
            store.execute(sql, [from, to, &pin.id])?;
        }
    }
    Ok(())
}

/// Whether a session would have pins still to inherit, if it were a fork.
pub fn may_inherit(store: &Connection, session: &str) -> Result<bool> {
    let sql =
        "SELECT EXISTS (SELECT 1 FROM pins) AND NOT EXISTS (SELECT 1 FROM forks WHERE session = ?)";
    Ok(store.query_row(sql, [session], |row| row.get(0))?)
}

/// Notes that a fork is given its parent's pins now. False if it has been before.
pub fn note_fork(store: &Connection, session: &str) -> Result<bool> {
    Ok(store.execute("INSERT OR IGNORE INTO forks VALUES (?)", [session])? > 0)
}

/// A session's dismissals by their items' ids, each with the line that the transcript had reached.
pub fn dismissals(
    store: &Connection,
    session: &str,
) -> Result<BTreeMap<String, (Dismissal, Line)>> {
    let mut query = store.prepare("SELECT id, reason, line FROM dismissals WHERE session = ?")?;
    let mut dismissed = BTreeMap::new();
    for row in query.query_map([session], |row| row.try_into())? {
        let (id, reason, line): (String, String, i64) = row?;
        dismissed.insert(id, (serde_json::from_str(&reason)?, line.try_into()?));
    }
    Ok(dismissed)
}

/// Dismisses an item of a session whose transcript has reached `line`.
pub fn dismiss(
    store: &Connection,
    session: &str,
    id: &str,
    reason: Dismissal,
    line: Line,
) -> Result<()> {
    let row = params![
        session,
        id,
        serde_json::to_string(&reason)?,
        i64::try_from(line)?
    ];
    store.execute("REPLACE INTO dismissals VALUES (?, ?, ?, ?)", row)?;
    Ok(())
}

/// False if the item was not dismissed.
pub fn undismiss(store: &Connection, session: &str, id: &str) -> Result<bool> {
    Ok(store.execute(
        "DELETE FROM dismissals WHERE session = ? AND id = ?",
        [session, id],
    )? > 0)
}

/// Whether a session's dismissals may still name items by the ids of format 1.
pub fn has_format_1_ids(store: &Connection, session: &str) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM format_1_dismissals WHERE session = ?)";
    Ok(store.query_row(sql, [session], |row| row.get(0))?)
}

/// Copies each dismissal from its id in format 1 to its present one. Each of `ids` is such a pair.
pub fn replace_format_1_ids(
    store: &Connection,
    session: &str,
    ids: &[(String, String)],
) -> Result<()> {
    // Another process may have done it meanwhile, and the user may have undone a dismissal since.
    if store.execute(
        "DELETE FROM format_1_dismissals WHERE session = ?",
        [session],
    )? == 0
    {
        return Ok(());
    }
    let sql = "INSERT OR IGNORE INTO dismissals SELECT session, ?, reason, line FROM dismissals \
               WHERE session = ? AND id = ?";
    for (old, new) in ids {
        store.execute(sql, [new, session, old])?;
    }
    Ok(())
}

/// Removes a session's pins and dismissals, and the copies of its pins. It gives the other sessions
/// that had a copy.
pub fn forget(store: &Connection, session: &str) -> Result<Vec<String>> {
    // A pin holds the time at which it was made, so only a copy is the same in every byte. A copy
    // is the later row.
    let sql = "DELETE FROM pins AS copy WHERE EXISTS
               (SELECT 1 FROM pins WHERE session = ? AND item = copy.item AND rowid < copy.rowid) RETURNING session";
    let holders = texts(store, sql, [session])?;
    for table in ["pins", "dismissals", "format_1_dismissals"] {
        store.execute(&format!("DELETE FROM {table} WHERE session = ?"), [session])?;
    }
    Ok(holders)
}
