//! Git's linked worktrees, which Codex trusts by their main one.

use std::fs;
use std::path::{Path, PathBuf};

/// A linked worktree's `.git` is a file that names `<git folder>/worktrees/<id>`, perhaps by a relative path.
pub fn main_of_linked(top: &Path) -> Option<PathBuf> {
    // Opening a FIFO would wait for ever.
    let pointer = fs::read_to_string(Some(top.join(".git")).filter(|path| path.is_file())?).ok()?;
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
    Some(git.parent().filter(|_| hidden).unwrap_or(&git).into())
}
