//! The tables of handoffs, and of the sessions that they were offered to.

use anyhow::Result;
use freeboard_agents::Agent;
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, OptionalExtension, Params, Row, params};

use super::preferences::{self, HISTORY_DELETED_AT};
use super::texts;

/// The store keeps this many of the latest. A limit on their age would let a wrong clock delete
/// them all.
const KEPT: u32 = 300;
/// After this long, a session that starts in the folder is not the one that was meant.
const WAITS_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
/// What is set to take a handoff's words out of its row.
const WORDLESS: &str = "headline = '', text = '', words = ''";
const COLUMNS: &str = "id, folder, path, headline, text, words, at, ending";

/// One row of `handoffs`.
#[derive(Clone, Debug, Default)]
pub struct StoredHandoff {
    pub id: i64,
    /// The worktree that it waits in. It is empty for one that a session took by name.
    pub folder: String,
    /// The transcript of the session that it is from.
    pub path: String,
    pub headline: String,
    pub text: String,
    pub words: String,
    pub at: Timestamp,
    /// `None` while it waits.
    pub ending: Option<Ending>,
}

/// Why a handoff no longer waits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Delivered,
    Cancelled,
    Replaced,
}

/// A session that was offered a handoff which still waits.
pub struct Taker {
    pub handoff: i64,
    pub session: String,
    pub path: String,
}

impl Ending {
    const ALL: [Self; 3] = [Self::Delivered, Self::Cancelled, Self::Replaced];

    fn name(self) -> &'static str {
        match self {
            Self::Delivered => "delivered",
            Self::Cancelled => "cancelled",
            Self::Replaced => "replaced",
        }
    }
}

fn from_row(row: &Row) -> rusqlite::Result<StoredHandoff> {
    let ending: Option<String> = row.get("ending")?;
    Ok(StoredHandoff {
        id: row.get("id")?,
        folder: row.get("folder")?,
        path: row.get("path")?,
        headline: row.get("headline")?,
        text: row.get("text")?,
        words: row.get("words")?,
        at: Timestamp::from_second(row.get("at")?).unwrap_or_default(),
        ending: Ending::ALL
            .into_iter()
            .find(|known| ending.as_deref() == Some(known.name())),
    })
}

fn select(store: &Connection, condition: &str, values: impl Params) -> Result<Vec<StoredHandoff>> {
    let sql = format!("SELECT {COLUMNS} FROM handoffs WHERE {condition} ORDER BY id DESC");
    Ok(store
        .prepare(&sql)?
        .query_map(values, from_row)?
        .collect::<Result<_, _>>()?)
}

/// Adds a handoff, and gives its id.
pub fn add(store: &Connection, handoff: &StoredHandoff) -> Result<i64> {
    let StoredHandoff {
        folder,
        path,
        headline,
        text,
        words,
        at,
        ending,
        ..
    } = handoff;
    let row = params![
        folder,
        path,
        headline,
        text,
        words,
        at.as_second(),
        ending.map(Ending::name)
    ];
    store.execute(
        "INSERT INTO handoffs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        row,
    )?;
    let id = store.last_insert_rowid();
    let oldest = id - i64::from(KEPT);
    store.execute("DELETE FROM handoffs WHERE id <= ?", [oldest])?;
    store.execute("DELETE FROM handoff_takers WHERE handoff <= ?", [oldest])?;
    Ok(id)
}

/// The handoff that has waited in a worktree since `since` or later.
pub fn waiting(
    store: &Connection,
    folder: &str,
    since: Timestamp,
) -> Result<Option<StoredHandoff>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM handoffs WHERE folder = ? AND ending ISNULL AND at > ? ORDER BY id \
         DESC"
    );
    Ok(store
        .query_row(&sql, params![folder, since.as_second()], from_row)
        .optional()?)
}

/// Those that were sent to a worktree, the latest first.
pub fn sent(store: &Connection) -> Result<Vec<StoredHandoff>> {
    select(store, "folder != ''", [])
}

/// Those that a session was offered, the latest first.
pub fn taken_by(store: &Connection, session: &str) -> Result<Vec<StoredHandoff>> {
    select(
        store,
        "path != '' AND id IN (SELECT handoff FROM handoff_takers WHERE session = ?)",
        [session],
    )
}

/// Ends a handoff that still waits.
pub fn end(store: &Connection, id: i64, ending: Ending) -> Result<()> {
    store.execute(
        "UPDATE handoffs SET ending = ? WHERE id = ? AND ending ISNULL",
        params![ending.name(), id],
    )?;
    // One that was waiting when history was deleted goes now.
    match preferences::time(store, HISTORY_DELETED_AT)? {
        Some(deleted) if ending != Ending::Delivered => remove_words_until(store, deleted),
        _ => Ok(()),
    }
}

/// Takes the words out of the handoffs that were made up to `until`, in seconds, and no longer
/// wait.
pub fn remove_words_until(store: &Connection, until: i64) -> Result<()> {
    let sql =
        format!("UPDATE handoffs SET {WORDLESS} WHERE at <= ?1 AND (ending NOTNULL OR at <= ?2)");
    store.execute(&sql, [until, oldest_waiting().as_second()])?;
    Ok(())
}

/// The transcripts that handoffs are from.
pub fn sources(store: &Connection) -> Result<Vec<String>> {
    texts(
        store,
        "SELECT DISTINCT path FROM handoffs WHERE path != ''",
        [],
    )
}

/// Empties the handoffs of the transcript at `path`. Their rows stay, and still say that their
/// takers were given one.
fn forget(store: &Connection, path: &str) -> Result<()> {
    let sql = format!(
        "UPDATE handoffs SET {WORDLESS}, path = '', folder = '', ending = coalesce(ending, ?) \
         WHERE path = ?"
    );
    store.execute(&sql, [Ending::Cancelled.name(), path])?;
    Ok(())
}

/// Empties the handoffs of the session with this id, wherever its transcript was.
pub fn forget_session(store: &Connection, session: &str) -> Result<()> {
    for path in sources(store)? {
        if Agent::transcript_at(path.clone().into()).id == session {
            forget(store, &path)?;
        }
    }
    Ok(())
}

/// The sessions that were ever offered a handoff.
pub fn all_takers(store: &Connection) -> Result<Vec<String>> {
    texts(store, "SELECT DISTINCT session FROM handoff_takers", [])
}

/// A handoff that was sent before this time has expired.
pub fn oldest_waiting() -> Timestamp {
    Timestamp::now() - WAITS_FOR
}

/// Notes that a session was offered a handoff. False if that was known.
pub fn add_taker(
    store: &Connection,
    Taker {
        handoff,
        session,
        path,
    }: &Taker,
) -> Result<bool> {
    let added = store.execute(
        "INSERT OR IGNORE INTO handoff_takers VALUES (?, ?, ?)",
        params![handoff, session, path],
    )?;
    Ok(added > 0)
}

/// The sessions that were offered a handoff which has waited since `since` or later.
pub fn open_takers(store: &Connection, since: Timestamp) -> Result<Vec<Taker>> {
    let sql = "SELECT handoff, session, path FROM handoff_takers
               WHERE handoff IN (SELECT id FROM handoffs WHERE ending ISNULL AND at > ?)";
    let taker = |row: &Row| {
        Ok(Taker {
            handoff: row.get(0)?,
            session: row.get(1)?,
            path: row.get(2)?,
        })
    };
    Ok(store
        .prepare(sql)?
        .query_map([since.as_second()], taker)?
        .collect::<Result<_, _>>()?)
}
