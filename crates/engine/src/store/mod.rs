//! The SQLite file that holds what cannot be derived again. The app and concurrent hooks share it.

pub(crate) mod handoffs;
pub(crate) mod history;
pub(crate) mod lessons;
pub(crate) mod pins;
pub(crate) mod preferences;
pub(crate) mod repositories;

use std::fs::{self, File, OpenOptions};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use freeboard_core::snapshot::{Problem, ProblemKind};
use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, Params, TransactionBehavior, ffi};

use crate::files::open_private;

/// The store's format is the number of these that it has had. A released one is never edited.
const MIGRATIONS: [&str; 3] = [
    include_str!("1.sql"),
    include_str!("2.sql"),
    include_str!("3.sql"),
];
const LOCK_WAIT: Duration = Duration::from_secs(5);
/// A hook does without the store rather than hold the agent up.
const HOOK_LOCK_WAIT: Duration = Duration::from_millis(400);
const FILE: &str = "freeboard.db";
const DAMAGED: &str = "freeboard.db.damaged-";

/// Freeboard's SQLite database. It is opened when it is first used.
#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
    lock_wait: Duration,
}

impl Store {
    pub(crate) fn new(folder: &Path, for_hook: bool) -> Self {
        Self {
            folder: folder.into(),
            lock_wait: if for_hook { HOOK_LOCK_WAIT } else { LOCK_WAIT },
        }
    }

    pub(crate) fn path(&self) -> PathBuf {
        self.folder.join(FILE)
    }

    /// Runs `work` in one transaction. A damaged store is set aside, and `work` runs again on a new
    /// one.
    pub(crate) fn write<T>(&self, mut work: impl FnMut(&Connection) -> Result<T>) -> Result<T> {
        self.with_connection(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let outcome = work(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        })
    }

    /// Creates no file: without a store, `work` sees an empty one.
    pub(crate) fn read<T>(&self, mut work: impl FnMut(&Connection) -> Result<T>) -> Result<T> {
        if self.path().exists() {
            return self.with_connection(|connection| work(connection));
        }
        work(&migrate(Connection::open_in_memory()?)?)
    }

    fn with_connection<T>(&self, mut work: impl FnMut(&mut Connection) -> Result<T>) -> Result<T> {
        let path = self.path();
        let mut attempt = || work(&mut open(&path, self.lock_wait)?);
        match attempt() {
            Err(error) if is_damage(&error) => {
                // Another process may have met the same damage and already replaced the file.
                let lock =
                    open_private(&path.with_extension("lock"), OpenOptions::new().write(true))?;
                lock.lock()?;
                attempt().or_else(|error| {
                    if is_damage(&error) {
                        set_aside(&path).and_then(|()| attempt())
                    } else {
                        Err(error)
                    }
                })
            }
            outcome => outcome,
        }
        .with_context(|| format!("cannot use {}", path.display()))
    }

    /// A count that moves with every change to the store, read from its header. It is 0 without a
    /// store.
    ///
    /// Closing the file drops this process's SQLite locks on it, so only a hook, which has one
    /// thread, may ask.
    pub(crate) fn change_count(&self) -> u32 {
        /// SQLite's file format puts the count in the last four of these bytes.
        const HEADER: usize = 28;
        let mut header = [0; HEADER];
        match File::open(self.path()).and_then(|mut file| file.read_exact(&mut header)) {
            Ok(()) => header
                .last_chunk()
                .map_or(0, |count| u32::from_be_bytes(*count)),
            Err(_) => 0,
        }
    }

    /// Reads every page, which sets a damaged store aside.
    pub(crate) fn verify(&self) -> Result<()> {
        self.read(|store| {
            match store.pragma_query_value(None, "quick_check", |row| row.get::<_, String>(0))? {
                verdict if verdict == "ok" => Ok(()),
                verdict => Err(rusqlite::Error::SqliteFailure(
                    ffi::Error::new(ffi::SQLITE_CORRUPT),
                    Some(verdict),
                )
                .into()),
            }
        })
    }

    /// One for each store that was set aside, until the user removes it.
    pub fn problems(&self) -> Vec<Problem> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let damaged =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(DAMAGED));
        let cause = "Freeboard's store was damaged, so it was set aside here and a new one begun. \
                     Earlier pins and history are in this file; move or delete it to clear this \
                     notice";
        damaged
            .map(|entry| Problem::new(ProblemKind::Store, entry.path().display(), cause))
            .collect()
    }

    /// Something that the app remembers for itself, such as the popout's place.
    pub fn preference(&self, key: &str) -> Option<String> {
        self.read(|store| preferences::get(store, key)).ok()?
    }

    /// Stores such a value.
    pub fn set_preference(&self, key: &str, value: &str) -> Result<()> {
        self.write(|store| preferences::set(store, key, value))
    }

    /// Writes the file afresh, so that no deleted text stays in a free page. Earlier releases left
    /// it there.
    pub(crate) fn scrub(&self) -> Result<()> {
        self.read(|store| Ok(store.execute_batch("VACUUM")?))
    }
}

/// The first column of each row that a query gives.
fn texts(store: &Connection, sql: &str, values: impl Params) -> Result<Vec<String>> {
    let mut query = store.prepare(sql)?;
    Ok(query
        .query_map(values, |row| row.get(0))?
        .collect::<Result<_, _>>()?)
}

fn open(path: &Path, wait: Duration) -> Result<Connection> {
    // Closing any handle drops the process's SQLite locks on that file, so an existing store is not
    // opened this way.
    let mark = path.with_extension("begun");
    if !path.exists() {
        fs::remove_file(&mark).ok();
        open_private(path, OpenOptions::new().append(true))?;
    }
    // SQLite takes an empty file for a new store. The mark tells one that has been emptied.
    let was_begun = mark.exists();
    if was_begun && fs::metadata(path)?.len() == 0 {
        return Err(
            rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), None).into(),
        );
    }
    let connection = Connection::open(path)?;
    connection.busy_timeout(wait)?;
    // What is deleted is then overwritten with zeros.
    connection.pragma_update(None, "secure_delete", true)?;
    let connection = migrate(connection)?;
    if !was_begun {
        open_private(&mark, OpenOptions::new().append(true)).ok();
    }
    Ok(connection)
}

fn migrate(mut connection: Connection) -> Result<Connection> {
    let format = |connection: &Connection| -> Result<usize> {
        let format = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        ensure!(
            format <= MIGRATIONS.len(),
            "a newer Freeboard wrote it, so it is left untouched; update Freeboard"
        );
        Ok(format)
    };
    if format(&connection)? < MIGRATIONS.len() {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        MIGRATIONS[format(&transaction)?..]
            .iter()
            .try_for_each(|step| transaction.execute_batch(step))?;
        transaction.pragma_update(None, "user_version", MIGRATIONS.len())?;
        transaction.commit()?;
    }
    Ok(connection)
}

fn is_damage(error: &anyhow::Error) -> bool {
    let code = error
        .downcast_ref::<rusqlite::Error>()
        .and_then(rusqlite::Error::sqlite_error_code);
    matches!(
        code,
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
    )
}

fn set_aside(path: &Path) -> Result<()> {
    let aside = path.with_file_name(format!(
        "{DAMAGED}{}",
        Timestamp::now().strftime("%Y%m%dT%H%M%S%.3f")
    ));
    Ok(fs::rename(path, aside)?)
}
