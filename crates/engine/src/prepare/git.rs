//! What git says of a worktree, within a time that a hook can afford.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

const PATIENCE: Duration = Duration::from_secs(1);
/// How many changed paths are named.
const LISTED: usize = 200;
/// How many fields stand before the path in each kind of row of `git status --porcelain=v2`.
const BEFORE_CHANGED_PATH: usize = 7;
const BEFORE_RENAMED_PATH: usize = 8;
const BEFORE_UNMERGED_PATH: usize = 9;

/// How a worktree stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct GitStatus {
    /// Its branch. `None` on a detached head.
    pub branch: Option<String>,
    /// The id of its latest commit. `None` before the first commit.
    pub head: Option<String>,
    /// The first of the changed and untracked paths, from the top of the worktree.
    pub changed: Vec<String>,
    /// How many such paths there are in all.
    pub changed_count: usize,
}

impl GitStatus {
    /// Asks git about the worktree at `top`. `None` outside a repository, without git, and where
    /// git is too slow.
    pub fn of(top: &Path) -> Option<Self> {
        if !top.join(".git").exists() {
            return None;
        }
        // The agent may be running git too, so the index is left alone; and a repository's own
        // monitor is a program.
        let mut git = Command::new("git");
        git.args([
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=false",
            "status",
            "--porcelain=v2",
            "--branch",
            "-z",
        ]);
        git.arg("--no-ahead-behind")
            .current_dir(top)
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE");
        crate::child::output(&mut git, "", PATIENCE)
            .ok()
            .map(|text| Self::parse(&text))
    }

    fn parse(text: &str) -> Self {
        let mut status = Self::default();
        let mut rows = text.split('\0');
        let known = |value: &str| (!value.starts_with('(')).then(|| value.to_owned());
        while let Some((kind, rest)) = rows.next().and_then(|row| row.split_once(' ')) {
            let fields_before_path = match (kind, rest.split_once(' ')) {
                ("#", Some(("branch.oid", head))) => {
                    status.head = known(head);
                    continue;
                }
                ("#", Some(("branch.head", branch))) => {
                    status.branch = known(branch);
                    continue;
                }
                ("?", _) => 0,
                ("1", _) => BEFORE_CHANGED_PATH,
                ("2", _) => {
                    // A rename's old path follows as a row of its own.
                    rows.next();
                    BEFORE_RENAMED_PATH
                }
                ("u", _) => BEFORE_UNMERGED_PATH,
                _ => continue,
            };
            status.changed_count += 1;
            if status.changed.len() < LISTED {
                status.changed.extend(
                    rest.splitn(fields_before_path + 1, ' ')
                        .last()
                        .map(String::from),
                );
            }
        }
        status
    }
}
