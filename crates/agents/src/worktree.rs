//! Where a folder's git worktree begins, and which main worktree a linked one belongs to.

use std::fs;
use std::path::{Path, PathBuf};

/// The top of the worktree that holds `folder`. A folder of another machine is in none here.
pub(crate) fn worktree_top(folder: &Path) -> Option<&Path> {
    if !folder.is_absolute() || !folder.is_dir() {
        return None;
    }
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// A linked worktree's `.git` is a file that names `<git folder>/worktrees/<id>`, perhaps by a
/// relative path.
pub fn main_of_linked(top: &Path) -> Option<PathBuf> {
    let pointer = crate::settings::text_of(&top.join(".git")).ok()?;
    let own = Path::new(pointer.trim_start_matches("gitdir:").trim());
    let git = own
        .parent()
        .filter(|list| list.ends_with("worktrees"))?
        .parent()?;
    let git = if git.has_root() {
        git.into()
    } else {
        fs::canonicalize(top.join(git)).ok()?
    };
    let hidden = git.file_name()?.as_encoded_bytes().starts_with(b".");
    match git.parent() {
        Some(main) if hidden => Some(main.into()),
        _ => Some(git),
    }
}
