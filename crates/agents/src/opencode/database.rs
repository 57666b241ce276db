//! OpenCode's SQLite database, which is live and also holds credentials.
//!
//! It is opened read-only and briefly, and only the tables `session`, `message` and `part` are
//! read. In its journal mode a reader never makes the client wait.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, UNIX_EPOCH};

use rusqlite::{Connection, ErrorCode, OpenFlags, Row};

use crate::json::Json;
use crate::{Stamp, Transcript};

/// What a message counts for in a session's size, in bytes. Adding up the real sizes would read
/// every row.
pub const MESSAGE_BYTES: u64 = 4 << 10;
/// The client locks readers out only while it opens or closes the database.
const LOCK_WAIT: Duration = Duration::from_millis(300);
/// A commit shows to readers a moment after its file has changed, so a younger stamp may not stand
/// for what was read.
const SETTLED_AFTER: Duration = Duration::from_secs(2);

/// Counting a long session's messages reads each page once, and a small cache halves that time.
const CACHED_PAGES: u32 = 32;

const OUTLINE: &str = "
    SELECT parent_id, permission, EXISTS (SELECT 1 FROM message WHERE session_id = session.id)
    FROM session WHERE id = ?";
/// A session's row, with its count of messages and the time of its latest change. The client
/// changes only the last few messages, and does not always touch the session's row when it does.
const SESSIONS: &str = "
    SELECT id, directory, title, version, parent_id, permission, revert, time_created, time_archived,
        (SELECT count(*) FROM message WHERE session_id = session.id),
        max(time_updated, coalesce((
            SELECT max(max(last.time_updated, coalesce((SELECT max(time_updated) FROM part WHERE message_id = last.id), 0)))
            FROM (SELECT id, time_updated FROM message WHERE session_id = session.id
                  ORDER BY time_created DESC, id DESC LIMIT 3) AS last), 0))
    FROM session";
const MESSAGES_BEFORE: &str = "
    SELECT (SELECT count(*) FROM message
            WHERE session_id = undone.session_id AND (time_created, id) < (undone.time_created, undone.id))
    FROM message AS undone WHERE id = ?";

/// What the database says of one session, apart from its messages.
#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    pub directory: String,
    pub title: String,
    pub version: String,
    /// A subagent started it.
    pub is_delegated: bool,
    /// `opencode run` started it, which forbids the agent to ask questions.
    pub is_scripted: bool,
    pub is_archived: bool,
    /// In milliseconds since 1970.
    pub created: u64,
    /// How many messages it has, less those that an undo has voided.
    pub messages: u64,
    pub stamp: Stamp,
}

/// What every hook needs to know of a session, which takes no count of its messages.
pub struct Outline {
    pub is_delegated: bool,
    pub is_scripted: bool,
    pub has_messages: bool,
}

/// The stamps of a database's file and of its write-ahead log.
type FileStamps = [Option<Stamp>; 2];

/// The sessions that were read of a database while its files had these stamps.
#[derive(Default)]
struct Remembered {
    stamps: FileStamps,
    sessions: HashMap<String, Session>,
}

/// For each database, so that an idle one is not opened.
static REMEMBERED: Mutex<BTreeMap<PathBuf, Remembered>> = Mutex::new(BTreeMap::new());

/// The two files of which one changes with every commit.
pub fn files(database: &Path) -> [PathBuf; 2] {
    let mut log = database.as_os_str().to_owned();
    log.push("-wal");
    [database.into(), log.into()]
}

/// The database that holds a transcript, whose path is the database's with the session's id after
/// it.
pub fn holding(transcript: &Transcript) -> &Path {
    transcript.path.parent().unwrap_or(&transcript.path)
}

/// Runs queries on a connection that ends with them.
pub fn query<T>(
    database: &Path,
    work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
) -> io::Result<T> {
    // Opening a FIFO would wait for ever.
    if !database.metadata()?.is_file() {
        return Err(io::Error::other("not a file"));
    }
    open(database)
        .and_then(|connection| work(&connection))
        .map_err(explained)
}

fn open(database: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let [_, log] = files(database);
    let connection = if log.exists() {
        Connection::open_with_flags(database, flags)?
    } else {
        // No client has it open. An ordinary reader would make the log and its index, and could not
        // remove them.
        Connection::open_with_flags(immutable_uri(database), flags | OpenFlags::SQLITE_OPEN_URI)?
    };
    connection.busy_timeout(LOCK_WAIT)?;
    connection.pragma_update(None, "cache_size", CACHED_PAGES)?;
    Ok(connection)
}

fn immutable_uri(database: &Path) -> String {
    let bytes = database.as_os_str().as_encoded_bytes();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02X}")).collect();
    format!("file:{escaped}?immutable=1")
}

fn explained(error: rusqlite::Error) -> io::Error {
    use rusqlite::Error::{InvalidColumnType, QueryReturnedNoRows, SqlInputError};
    let unknown_schema = |cause: &dyn std::fmt::Display| {
        io::Error::other(format!(
            "its tables are not as this version of Freeboard knows them ({cause})"
        ))
    };
    match &error {
        QueryReturnedNoRows => io::ErrorKind::NotFound.into(),
        SqlInputError { msg, .. } => unknown_schema(msg),
        InvalidColumnType(..) => unknown_schema(&error),
        _ if error.sqlite_error_code() == Some(ErrorCode::Unknown) => unknown_schema(&error),
        _ => io::Error::other(error),
    }
}

/// Every session in the database. A row that cannot be read costs only itself, and is given as an
/// error.
pub fn sessions(database: &Path) -> io::Result<Vec<io::Result<Session>>> {
    let stamps = stamps_of(database);
    let all: Vec<_> = query(database, |connection| {
        let mut statement = connection.prepare(SESSIONS)?;
        let read = |row: &Row| Ok(from_row(connection, row).map_err(explained));
        statement.query_map([], read)?.collect()
    })?;
    remember(database, stamps, all.iter().flatten());
    Ok(all)
}

/// The session of a transcript.
pub fn session(transcript: &Transcript) -> io::Result<Session> {
    let database = holding(transcript);
    let stamps = stamps_of(database);
    if let Some(known) = REMEMBERED.lock().unwrap().get(database)
        && known.stamps == stamps
        && let Some(session) = known.sessions.get(&transcript.id)
    {
        return Ok(session.clone());
    }
    let session = query(database, |connection| {
        session_in(connection, &transcript.id)
    })?;
    remember(database, stamps, [&session]);
    Ok(session)
}

pub fn outline(transcript: &Transcript) -> io::Result<Outline> {
    query(holding(transcript), |connection| {
        connection.query_row(OUTLINE, [&transcript.id], |row| {
            Ok(Outline {
                is_delegated: is_delegated(row)?,
                is_scripted: is_scripted(row)?,
                has_messages: row.get(2)?,
            })
        })
    })
}

fn text(row: &Row, column: &str) -> rusqlite::Result<String> {
    row.get(column).map(Option::unwrap_or_default)
}

fn is_delegated(row: &Row) -> rusqlite::Result<bool> {
    Ok(!text(row, "parent_id")?.is_empty())
}

fn is_scripted(row: &Row) -> rusqlite::Result<bool> {
    let forbids_questions = |rule: &Json| {
        rule.get("permission").raw() == b"question" && rule.get("action").raw() == b"deny"
    };
    let rules = text(row, "permission")?;
    Ok(Json::parse(rules.as_bytes())
        .items()
        .iter()
        .any(forbids_questions))
}

/// The session with this id, as it is now.
pub fn session_in(connection: &Connection, id: &str) -> rusqlite::Result<Session> {
    let sql = format!("{SESSIONS} WHERE id = ?");
    connection.query_row(&sql, [id], |row| from_row(connection, row))
}

fn from_row(connection: &Connection, row: &Row) -> rusqlite::Result<Session> {
    let mut messages = row.get(9)?;
    let revert = text(row, "revert")?;
    if let Some(undone) = Json::parse(revert.as_bytes()).get("messageID").some_text() {
        let before = connection.query_row(MESSAGES_BEFORE, [undone], |row| row.get(0));
        messages = before.unwrap_or(messages);
    }

    Ok(Session {
        id: row.get("id")?,
        directory: row.get("directory")?,
        title: row.get("title")?,
        version: row.get("version")?,
        is_delegated: is_delegated(row)?,
        is_scripted: is_scripted(row)?,
        is_archived: row.get::<_, Option<i64>>("time_archived")?.unwrap_or(0) > 0,
        created: row.get("time_created")?,
        messages,
        stamp: Stamp {
            size: messages * MESSAGE_BYTES,
            modified: UNIX_EPOCH
                .checked_add(Duration::from_millis(row.get(10)?))
                .unwrap_or(UNIX_EPOCH),
        },
    })
}

fn stamps_of(database: &Path) -> FileStamps {
    files(database).map(|file| Stamp::of(&file))
}

fn remember<'a>(
    database: &Path,
    stamps: FileStamps,
    sessions: impl IntoIterator<Item = &'a Session>,
) {
    let is_settled = |stamp: &Stamp| {
        let age = stamp.modified.elapsed();
        age.is_ok_and(|age| age >= SETTLED_AFTER)
    };
    if !stamps.iter().flatten().all(is_settled) {
        return;
    }
    let mut remembered = REMEMBERED.lock().unwrap();
    let known = remembered.entry(database.into()).or_default();
    if known.stamps != stamps {
        known.stamps = stamps;
        known.sessions.clear();
    }
    for session in sessions {
        known.sessions.insert(session.id.clone(), session.clone());
    }
}
