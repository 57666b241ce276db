//! Which repository and worktree a folder belongs to, read from `.git` without running git.

use std::fs;
use std::path::{Path, PathBuf};

use freeboard_core::text::file_name;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Repo {
    /// The top of the worktree, or the folder itself outside a repository.
    pub top: PathBuf,
    /// The name that all of a repository's worktrees share.
    pub project: String,
    /// The folder's name, where it is a linked worktree.
    pub worktree: Option<String>,
}

impl Repo {
    pub fn of(folder: &Path) -> Self {
        // A folder on another machine may share its ancestors' names with ones here.
        let here = folder.is_absolute() && folder.is_dir();
        let top = folder.ancestors().find(|above| here && above.join(".git").exists()).unwrap_or(folder);
        let name = |path: &Path| file_name(&path.to_string_lossy()).to_owned();
        let pointer = fs::read_to_string(top.join(".git")).unwrap_or_default();
        let own = Path::new(pointer.trim_start_matches("gitdir:").trim());
        match own.parent().filter(|list| list.ends_with("worktrees")).and_then(Path::parent) {
            Some(git) => {
                let hidden = name(git).starts_with('.');
                let project = name(git.parent().filter(|_| hidden).unwrap_or(git)).trim_end_matches(".git").into();
                Self { top: top.into(), project, worktree: Some(name(top)) }
            }
            None => Self { top: top.into(), project: name(top), worktree: None },
        }
    }

    pub fn is_same_worktree(&self, other: &Self) -> bool {
        self.top == other.top
            || fs::canonicalize(&self.top).is_ok_and(|top| fs::canonicalize(&other.top).is_ok_and(|other| top == other))
    }
}
