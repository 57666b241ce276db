//! Which repository and worktree a folder belongs to, read from `.git` without running git.

use std::fs;
use std::path::{Path, PathBuf};

use freeboard_agents::main_of_linked;
use freeboard_core::text::file_name;

/// The folders inside a repository in which people and agents usually make worktrees.
const WORKTREE_FOLDERS: [&str; 2] = [".worktrees", ".claude/worktrees"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repo {
    /// The top of the worktree, or the folder itself outside a repository.
    pub top: PathBuf,
    /// The name that all of a repository's worktrees share. Two repositories can have the same one; see [`Self::key`].
    pub project: String,
    /// The folder's name, where it is a linked worktree.
    pub worktree: Option<String>,
    /// The main worktree, or a bare repository's own folder.
    main: PathBuf,
}

impl Repo {
    pub fn of(folder: &Path) -> Self {
        // A folder on another machine may share its ancestors' names with ones here.
        let here = folder.is_absolute() && folder.is_dir();
        let (top, main) = match folder
            .ancestors()
            .find(|above| here && above.join(".git").exists())
        {
            Some(top) => (top, main_of_linked(top)),
            None => folder
                .ancestors()
                .find_map(|top| Some((top, Some(main_by_path(top)?))))
                .unwrap_or((folder, None)),
        };
        let name = |path: &Path| file_name(&path.to_string_lossy()).to_owned();
        match main {
            Some(main) => {
                let project = name(&main).trim_end_matches(".git").into();
                Self {
                    top: top.into(),
                    project,
                    worktree: Some(name(top)),
                    main,
                }
            }
            None => Self {
                top: top.into(),
                project: name(top),
                worktree: None,
                main: top.into(),
            },
        }
    }

    /// What identifies the repository in stored data: the real path of its main worktree.
    pub fn key(&self) -> String {
        real_path(&self.main)
    }

    /// The same for this one worktree.
    pub fn worktree_key(&self) -> String {
        real_path(&self.top)
    }

    pub fn is_same_worktree(&self, other: &Self) -> bool {
        self.top == other.top
            || fs::canonicalize(&self.top)
                .is_ok_and(|top| fs::canonicalize(&other.top).is_ok_and(|other| top == other))
    }
}

fn real_path(folder: &Path) -> String {
    let real = fs::canonicalize(folder).unwrap_or_else(|_| folder.into());
    real.to_string_lossy().trim_start_matches(r"\\?\").into()
}

/// For a worktree that was removed or is on another machine, only its path says where it belonged.
fn main_by_path(top: &Path) -> Option<PathBuf> {
    let holder = top.parent()?;
    let name = WORKTREE_FOLDERS
        .iter()
        .find(|name| holder.ends_with(name))?;
    holder
        .ancestors()
        .nth(name.split('/').count())
        .map(PathBuf::from)
}
