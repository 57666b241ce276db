//! What git says of a worktree, within a time that a hook can afford.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

const PATIENCE: Duration = Duration::from_secs(1);
const LISTED: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct GitStatus {
    /// `None` on a detached head.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub head: Option<String>,
    /// The first of the changed and untracked paths, from the top of the worktree.
    pub changed: Vec<String>,
    pub changed_count: usize,
}

impl GitStatus {
    /// `None` outside a repository, without git, and where git is too slow.
    pub fn of(top: &Path) -> Option<Self> {
        top.join(".git").exists().then_some(())?;
        // The agent may be running git too, so the index is left alone; and a repository's own monitor is a program.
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
        let (mut status, mut rows) = (Self::default(), text.split('\0'));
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
                ("1", _) => 7,
                ("2", _) => {
                    // A rename's old path follows as a row of its own.
                    rows.next();
                    8
                }
                ("u", _) => 9,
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
