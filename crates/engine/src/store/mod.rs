//! The SQLite file that holds what cannot be derived again. The app and concurrent hooks share it.

use std::fs::{self, OpenOptions};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use freeboard_core::snapshot::{Problem, ProblemKind};
use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, ffi};

use crate::files::open_private;

/// The store's format is the number of these that it has had. A released one is never edited.
const MIGRATIONS: [&str; 2] = [include_str!("1.sql"), include_str!("2.sql")];
const LOCK_WAIT: Duration = Duration::from_secs(5);
/// A hook does without the store rather than hold the agent up.
const HOOK_LOCK_WAIT: Duration = Duration::from_millis(400);
const FILE: &str = "freeboard.db";
const DAMAGED: &str = "freeboard.db.damaged-";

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

    /// Runs `work` in one transaction. A damaged store is set aside, and `work` runs again on a new one.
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
        let cause = "Freeboard's store was damaged, so it was set aside here and a new one begun. Earlier pins and \
                     history are in this file; move or delete it to clear this notice";
        damaged
            .map(|entry| Problem::new(ProblemKind::Store, entry.path().display(), cause))
            .collect()
    }

    /// Something that the app remembers for itself, such as the popout's place.
    pub fn preference(&self, key: &str) -> Option<String> {
        let sql = "SELECT value FROM preferences WHERE key = ?";
        self.read(|store| Ok(store.query_row(sql, [key], |row| row.get(0)).optional()?))
            .ok()?
    }

    pub fn set_preference(&self, key: &str, value: &str) -> Result<()> {
        self.write(|store| {
            Ok(store
                .execute("REPLACE INTO preferences VALUES (?, ?)", [key, value])
                .map(drop)?)
        })
    }
}

fn open(path: &Path, wait: Duration) -> Result<Connection> {
    // Closing any handle drops the process's SQLite locks on that file, so an existing store is not opened this way.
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
