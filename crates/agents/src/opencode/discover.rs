//! Where sessions lie: in `<root>/opencode.db`, or `opencode-<channel>.db` for a build of another
//! channel.
//!
//! A transcript's path is its database's with the session's id after it, which names no file.

use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::Timestamp;
use rusqlite::OptionalExtension as _;

use super::database;
use crate::{Agent, Listing, Stamp, Transcript};

/// The database of a released client.
pub const DATABASE: &str = "opencode.db";
const ID_START: &str = "ses_";

/// A fork is a copy under new ids, whose messages keep their times. So its first message is older
/// than the fork, and as old as its parent's first.
const PARENT_OF_FORK: &str = "
    WITH first AS (SELECT min(time_created) AS time FROM message WHERE session_id = ?1)
    SELECT id FROM session, first
    WHERE first.time < ?2 AND session.time_created < ?2
        AND (SELECT min(time_created) FROM message WHERE session_id = session.id) = first.time
    ORDER BY session.time_created LIMIT 1";

pub fn at(path: &Path) -> Option<Transcript> {
    let id = path.file_name()?.to_str()?;
    let database = path.parent()?;
    let is_session = id.starts_with(ID_START) && database.extension()? == "db";
    is_session.then(|| in_database(database, id))
}

pub fn in_database(database: &Path, id: &str) -> Transcript {
    Transcript {
        agent: Agent::OpenCode,
        id: id.into(),
        path: database.join(id),
        root: database.parent().map(PathBuf::from),
    }
}

pub fn databases(root: &Path) -> io::Result<Vec<PathBuf>> {
    let is_database = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        name.starts_with("opencode") && name.ends_with(".db")
    };
    let entries = fs::read_dir(root)?.flatten().filter(is_database);
    Ok(entries.map(|entry| entry.path()).collect())
}

pub fn list(root: &Path) -> Listing {
    let mut listing = Listing::default();
    let databases = match databases(root) {
        Ok(databases) => databases,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return listing,
        Err(error) => {
            listing.failures.push((root.into(), error));
            return listing;
        }
    };
    let mut is_read = databases.is_empty();
    for path in databases {
        for file in database::files(&path) {
            let stamp = Stamp::of(&file);
            listing.indexes.push((file, stamp));
        }
        let sessions = database::sessions(&path);
        is_read |= sessions.is_ok();
        for session in sessions.unwrap_or_else(|error| vec![Err(error)]) {
            match session {
                Ok(session) => {
                    let transcript = in_database(&path, &session.id);
                    listing.found.push((transcript, session.stamp));
                }
                Err(error) => listing.failures.push((path.clone(), error)),
            }
        }
    }
    if is_read {
        listing.folders.push(root.into());
    }
    listing
}

/// The session that this one is a fork of. For a fork of a fork, that is the first of the line.
pub fn parent(transcript: &Transcript) -> Option<String> {
    let created = database::session(transcript).ok()?.created;
    let found = database::query(database::holding(transcript), |connection| {
        let parameters = (&transcript.id, created);
        let parent = connection.query_row(PARENT_OF_FORK, parameters, |row| row.get(0));
        parent.optional()
    });
    found.ok()?
}

pub fn created(transcript: &Transcript) -> Option<Timestamp> {
    let milliseconds = database::session(transcript).ok()?.created;
    Timestamp::from_millisecond(milliseconds.try_into().ok()?).ok()
}
