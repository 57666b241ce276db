//! The record of where things stood just before a compaction.

use std::path::PathBuf;

use anyhow::Result;
use freeboard_core::secret::mask;
use freeboard_core::text::{counted, one_line};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Preparer;
use super::git::GitStatus;
use crate::files::write_private;
use crate::sessions::Session;

/// The most characters that one row of the page takes.
const ROW_CHARS: usize = 1_000;

/// A page on where things stood just before a compaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Checkpoint {
    /// Where it was saved.
    pub path: PathBuf,
    /// How the worktree stood, where git could say.
    pub git: Option<GitStatus>,
}

impl Preparer {
    /// Saves the worktree's standing and the session's working `state`, in place of the session's
    /// last checkpoint.
    pub(crate) fn checkpoint(&self, session: &Session, state: &str) -> Result<Checkpoint> {
        let view = &session.view;
        let git = GitStatus::of(&session.repo.top);
        let mut rows = vec![
            format!("Saved: {}", Timestamp::now().strftime("%F %T UTC")),
            format!(
                "Session: {}, before compaction {}",
                view.id,
                view.compactions + 1
            ),
            format!("Context: {}", view.fill()),
            format!("Folder: {}", session.repo.top.display()),
        ];
        match &git {
            Some(git) => rows.extend([
                format!(
                    "Branch: {}",
                    git.branch.as_deref().unwrap_or("none (detached)")
                ),
                format!("Head: {}", git.head.as_deref().unwrap_or("no commit yet")),
                format!("Uncommitted: {}", counted(git.changed_count, "file")),
            ]),
            None => rows.extend(
                view.branch
                    .iter()
                    .map(|branch| format!("Branch: {branch}, as the transcript has it")),
            ),
        }
        let rows = rows
            .iter()
            .map(|row| format!("- {}\n", one_line(row, ROW_CHARS)));
        let files = git
            .iter()
            .flat_map(|git| &git.changed)
            .map(|path| format!("  - {}\n", one_line(path, ROW_CHARS)));
        let list: String = rows.chain(files).collect();
        let page = if self.sessions.forgotten.has(&view.id) {
            format!("# Checkpoint of a forgotten session\n\n{list}")
        } else {
            format!("# Checkpoint: {}\n\n{list}\n{state}", view.name())
        };
        let path = self.states.folder(&view.id).join("checkpoint.md");
        write_private(&path, mask(&page).as_bytes())?;
        Ok(Checkpoint { path, git })
    }
}
