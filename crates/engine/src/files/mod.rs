//! Writing files so that a crash or a full disk never leaves one half written.

mod change;

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use freeboard_core::text::stable_hash;
use tempfile::NamedTempFile;

pub use self::change::Change;
pub(crate) use self::change::latest_backup;

/// The byte-order mark that some editors put at the start of a file.
const BOM: &str = "\u{feff}";
/// No settings or instruction file comes near this.
const LARGEST_USER_FILE: u64 = 8 << 20;

/// A longer id is hashed to make a file's name.
const LONGEST_PLAIN_NAME: usize = 80;

/// An id from outside as one harmless file name. Ordinary ids stay as they are.
pub fn safe_name(id: &str) -> String {
    let plain = (1..=LONGEST_PLAIN_NAME).contains(&id.len())
        && id
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if plain {
        id.into()
    } else {
        format!("_{:016x}", stable_hash(id.as_bytes()))
    }
}

/// The paths in a folder; none where it cannot be read.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// Removes a file, or a folder with all that it holds. One that is not there counts as removed.
pub fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() {
        fs::remove_dir_all(path)
    } else {
        fs::remove_file(path)
    };
    match removed {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// Makes a folder, and those above it, for its owner alone.
pub fn private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Opens one of Freeboard's own files, making it and its folder owner-only if they are new.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options
        .create(true)
        .open(path)
        .or_else(|_| private_folder(folder_of(path)).and_then(|()| options.open(path)))
}

/// Replaces one of Freeboard's own files in one step.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        private_folder(folder_of(path))?;
        let mut draft = NamedTempFile::new_in(folder_of(path))?;
        draft.write_all(bytes)?;
        draft.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Adds a line to a log. Past `limit` bytes the log becomes `<name>.old` and starts again.
pub fn append_line(path: &Path, line: &str, limit: u64) -> Result<()> {
    if fs::metadata(path).is_ok_and(|metadata| metadata.len() > limit) {
        fs::rename(path, path.with_added_extension("old")).ok();
    }
    open_private(path, OpenOptions::new().append(true))
        .and_then(|mut log| log.write_all(format!("{line}\n").as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// A user's file without its byte-order mark and with plain line ends; empty if there is none.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(plain(&read_exactly(path)?))
}

fn read_exactly(path: &Path) -> Result<String> {
    let read = || match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        metadata => {
            let metadata = metadata?;
            ensure!(metadata.is_file(), "it is not a file");
            ensure!(
                metadata.len() <= LARGEST_USER_FILE,
                "it is larger than {} MiB",
                LARGEST_USER_FILE >> 20
            );
            String::from_utf8(fs::read(path)?)
                .ok()
                .context("it is not UTF-8 text; save it as UTF-8")
        }
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn plain(text: &str) -> String {
    text.trim_start_matches(BOM).replace("\r\n", "\n")
}
