//! Which repository and worktree a folder belongs to, read from `.git` without running git.

use std::fs::{self, File, Metadata};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use freeboard_agents::main_of_linked;
use freeboard_core::text::{file_name, stable_hash};

/// The folders inside a repository in which people and agents usually make worktrees.
const WORKTREE_FOLDERS: [&str; 2] = [".worktrees", ".claude/worktrees"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repo {
    /// The top of the worktree, or the folder itself outside a repository.
    pub top: PathBuf,
    /// The name that all of a repository's worktrees share. Two repositories can have the same one;
    /// see [`Self::key`].
    pub project: String,
    /// The folder's name, where it is a linked worktree.
    pub worktree: Option<String>,
    /// The main worktree, or a bare repository's own folder.
    main: PathBuf,
}

/// What tells a repository from every other, wherever its folder is. Either mark is enough.
#[derive(Clone, Debug, PartialEq)]
pub struct Marks {
    /// The identity of its `.git` folder, which survives a move within one disk.
    pub folder: Option<String>,
    /// A hash of the first line of its reflog, which survives a move to another.
    pub log: Option<String>,
}

impl Repo {
    /// The repository that has this [`Self::key`], whether or not its folder still exists.
    pub fn with_key(key: &str) -> Self {
        Self {
            top: key.into(),
            project: file_name(key).trim_end_matches(".git").into(),
            worktree: None,
            main: key.into(),
        }
    }

    /// Its git folder; `None` for a folder that is in no repository, or is gone.
    fn git_folder(&self) -> Option<PathBuf> {
        let inner = self.main.join(".git");
        if inner.exists() {
            return Some(inner);
        }
        let is_bare = self.main.join("HEAD").is_file() && self.main.join("refs").is_dir();
        is_bare.then(|| self.main.clone())
    }

    /// Whether a repository is at its path now.
    pub fn exists(&self) -> bool {
        self.git_folder().is_some()
    }

    /// `None` unless it [exists](Self::exists).
    pub fn marks(&self) -> Option<Marks> {
        let git = self.git_folder()?;
        let log = lines_of(&git.join("logs/HEAD")).next();
        Some(Marks {
            folder: fs::metadata(&git).ok().and_then(|folder| identity(&folder)),
            log: log.map(|line| format!("{:016x}", stable_hash(line.as_bytes()))),
        })
    }

    /// Whether the repository at the path `old`, if there is one, is another than this. A copy and a
    /// fresh clone are not.
    pub fn has_left(&self, old: &str) -> bool {
        let other = Self::with_key(old);
        let Some((own, others)) = self.marks().zip(other.marks()) else {
            return true;
        };
        let is_clone = self.remote().is_some() && self.remote() == other.remote();
        own.log != others.log && !is_clone
    }

    /// The line of its settings that names its first remote.
    fn remote(&self) -> Option<String> {
        lines_of(&self.git_folder()?.join("config"))
            .find(|line| line.trim_start().starts_with("url"))
    }

    /// Whether it has a branch of this name, here or on a remote, or has merged one or checked one
    /// out.
    pub fn knows_branch(&self, branch: &str) -> bool {
        let Some(git) = self.git_folder() else {
            return false;
        };
        let refs = [
            format!("refs/heads/{branch}"),
            format!("refs/remotes/origin/{branch}"),
        ];
        let is_packed = |line: String| {
            line.split_once(' ')
                .is_some_and(|(_, name)| refs.iter().any(|known| known == name))
        };
        let moves = [
            format!("\tmerge {branch}:"),
            format!("\tcheckout: moving from {branch} to "),
        ];
        refs.iter().any(|name| git.join(name).is_file())
            || lines_of(&git.join("packed-refs")).any(is_packed)
            || lines_of(&git.join("logs/HEAD"))
                .any(|line| moves.iter().any(|words| line.contains(words)))
    }

    /// The repository and worktree that hold `folder`. Outside a repository, the folder stands for
    /// both.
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

/// The lines of one of git's files; none where it is missing.
fn lines_of(path: &Path) -> impl Iterator<Item = String> + use<> {
    let lines = File::open(path)
        .into_iter()
        .flat_map(|file| BufReader::new(file).split(b'\n'));
    lines
        .map_while(Result::ok)
        .map(|line| String::from_utf8_lossy(&line).into())
}

/// A file's number is used again after the file is deleted, so it counts only together with the
/// time of its making.
fn identity(folder: &Metadata) -> Option<String> {
    let made = folder
        .created()
        .ok()?
        .duration_since(UNIX_EPOCH)
        .ok()?
        .as_nanos();
    #[cfg(unix)]
    let number = std::os::unix::fs::MetadataExt::ino(folder);
    #[cfg(not(unix))]
    let number = 0;
    Some(format!("{number} {made}"))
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
