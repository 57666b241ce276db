//! Changes a file of the user's, keeping its form, its mode and its links.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use serde::Serialize;
use similar::TextDiff;
use ts_rs::TS;

use super::{BOM, folder_of, plain, read_exactly, write_private};

/// How the name begins of a file that is being written, and will then take another's place.
const DRAFT: &str = ".freeboard-draft-";
/// A draft this old was left by a process that was killed.
const DRAFT_LIFE: Duration = Duration::from_secs(10);
/// How many unchanged lines a diff shows around a change.
const CONTEXT_LINES: usize = 2;

/// An edit to a file of the user's, which can be shown before it is made.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Change {
    /// The file.
    pub path: PathBuf,
    /// A unified diff; empty if nothing would change.
    pub diff: String,
    #[serde(skip)]
    before: String,
    #[serde(skip)]
    after: String,
}

impl Change {
    /// `edit` works on the text as `read_text` gives it; the file keeps its byte-order mark and
    /// line ends.
    pub(crate) fn plan(path: &Path, edit: impl FnOnce(&str) -> Result<String>) -> Result<Self> {
        let before = read_exactly(path)?;
        let old = plain(&before);
        let new = edit(&old)?;
        let after = in_form_of(&before, &old, &new);
        let diff = TextDiff::from_lines(&old, &new)
            .unified_diff()
            .context_radius(CONTEXT_LINES)
            .to_string();
        Ok(Self {
            path: path.into(),
            diff,
            before,
            after,
        })
    }

    /// Whether the file would stay as it is.
    pub fn is_empty(&self) -> bool {
        self.diff.is_empty()
    }

    /// The size in bytes that the file will have.
    pub(crate) fn size_after(&self) -> u64 {
        self.after.len() as u64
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

    /// Makes the change. It keeps the file's links and mode, and refuses if the file has changed
    /// since the plan.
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

/// The newest copy in `folder` of a file with the same name as `path`.
pub(crate) fn latest_backup(folder: &Path, path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let is_copy = |entry: &fs::DirEntry| {
        let copy = entry.file_name();
        let copy = copy.to_string_lossy();
        copy.split_once('-').is_some_and(|(_, rest)| rest == name)
    };
    let copies = fs::read_dir(folder).ok()?.flatten().filter(is_copy);
    copies.map(|entry| entry.path()).max()
}

/// The `new` text as the file `before` would have it, which reads as `old`. Lines that stay keep
/// their own ends, and added lines get the end that most have.
fn in_form_of(before: &str, old: &str, new: &str) -> String {
    let old_lines: Vec<_> = old.split_inclusive('\n').collect();
    let new_lines: Vec<_> = new.split_inclusive('\n').collect();
    let exact_lines: Vec<_> = before
        .trim_start_matches(BOM)
        .split_inclusive('\n')
        .collect();
    let is_mostly_crlf = before.matches("\r\n").count() * 2 > before.matches('\n').count();
    let line_end = if is_mostly_crlf { "\r\n" } else { "\n" };
    let mut after = String::new();
    if before.starts_with(BOM) {
        after += BOM;
    }
    let diff = TextDiff::configure().diff_slices(&old_lines, &new_lines);
    for line in diff.iter_all_changes() {
        match (line.old_index(), line.new_index()) {
            (Some(kept), Some(_)) => after += exact_lines[kept],
            (None, Some(added)) => after += &new_lines[added].replace('\n', line_end),
            (_, None) => {}
        }
    }
    after
}

/// Removes the drafts that killed processes have left in a folder.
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
