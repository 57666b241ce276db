//! Writing files so that a crash or a full disk never leaves one half written.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use freeboard_core::text::stable_hash;
use serde::Serialize;
use similar::TextDiff;
use tempfile::NamedTempFile;
use ts_rs::TS;

const DRAFT: &str = ".freeboard-draft-";
/// A draft this old was left by a process that was killed.
const DRAFT_LIFE: Duration = Duration::from_secs(10);
const BOM: &str = "\u{feff}";
/// No settings or instruction file comes near this.
const LARGEST_USER_FILE: u64 = 8 << 20;

/// An id from outside as one harmless file name. Ordinary ids stay as they are.
pub fn safe_name(id: &str) -> String {
    let plain = (1..=80).contains(&id.len())
        && id
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if plain {
        id.into()
    } else {
        format!("_{:016x}", stable_hash(id.as_bytes()))
    }
}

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

/// An edit to a file of the user's, which can be shown before it is made.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Change {
    pub path: PathBuf,
    /// A unified diff; empty if nothing would change.
    pub diff: String,
    #[serde(skip)]
    before: String,
    #[serde(skip)]
    after: String,
}

impl Change {
    /// `edit` works on the text as `read_text` gives it; the file keeps its byte-order mark and line ends.
    pub(crate) fn plan(path: &Path, edit: impl FnOnce(&str) -> Result<String>) -> Result<Self> {
        let before = read_exactly(path)?;
        let old = plain(&before);
        let new = edit(&old)?;
        let [old_lines, new_lines] =
            [&old, &new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let lines = TextDiff::configure().diff_slices(&old_lines, &new_lines);
        let exact: Vec<_> = before
            .trim_start_matches(BOM)
            .split_inclusive('\n')
            .collect();
        let line_end = if before.matches("\r\n").count() * 2 > before.matches('\n').count() {
            "\r\n"
        } else {
            "\n"
        };
        let written = lines.iter_all_changes().filter_map(|line| {
            match (line.old_index(), line.new_index()?) {
                (Some(kept), _) => Some(exact[kept].to_string()),
                (None, added) => Some(new_lines[added].replace('\n', line_end)),
            }
        });
        let after: String = written.collect();
        let diff = TextDiff::from_lines(&old, &new)
            .unified_diff()
            .context_radius(2)
            .to_string();
        let after = if before.starts_with(BOM) {
            format!("{BOM}{after}")
        } else {
            after
        };
        Ok(Self {
            path: path.into(),
            diff,
            before,
            after,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.diff.is_empty()
    }

    /// Saves the file as it was in `folder`, and gives the copy's path.
    pub(crate) fn back_up(&self, folder: &Path) -> Result<Option<PathBuf>> {
        if self.is_empty() || self.before.is_empty() {
            return Ok(None);
        }
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let backup = folder.join(format!(
            "{}-{name}",
            jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3f")
        ));
        write_private(&backup, self.before.as_bytes())?;
        Ok(Some(backup))
    }

    /// Keeps the file's links and mode, and refuses if the file has changed since the plan.
    pub(crate) fn apply(&self) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let write = || {
            ensure!(
                read_exactly(&self.path)? == self.before,
                "it changed meanwhile; try again"
            );
            let linked =
                || fs::read_link(&self.path).map(|target| folder_of(&self.path).join(target));
            let target = fs::canonicalize(&self.path)
                .or_else(|_| linked())
                .unwrap_or_else(|_| self.path.clone());
            fs::create_dir_all(folder_of(&target))?;
            clear_drafts(folder_of(&target));
            let builder = &mut tempfile::Builder::new();
            builder.prefix(DRAFT);
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
            let mut draft = builder.tempfile_in(folder_of(&target))?;
            if let Ok(metadata) = fs::metadata(&target) {
                ensure!(!metadata.permissions().readonly(), "it is read-only");
                draft.as_file().set_permissions(metadata.permissions())?;
            }
            draft.write_all(self.after.as_bytes())?;
            draft.as_file().sync_all()?;
            if has_other_names(&target) {
                // A rename would part it from them. The draft has shown that there is room.
                drop(draft);
                let mut file = OpenOptions::new().write(true).open(&target)?;
                file.write_all(self.after.as_bytes())?;
                file.set_len(self.after.len() as u64)?;
                file.sync_all()?;
            } else {
                draft.persist(&target)?;
            }
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn clear_drafts(folder: &Path) {
    let is_old = |entry: &fs::DirEntry| {
        entry
            .metadata()
            .and_then(|metadata| metadata.modified())
            .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > DRAFT_LIFE))
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for draft in entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(DRAFT) && is_old(entry))
    {
        fs::remove_file(draft.path()).ok();
    }
}

#[cfg(unix)]
fn has_other_names(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) > 1)
}

/// Stable Rust cannot count a file's links on Windows.
#[cfg(not(unix))]
fn has_other_names(_: &Path) -> bool {
    false
}
