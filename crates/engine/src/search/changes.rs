//! Finds where a session changed a file.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use anyhow::{Result, ensure};
use freeboard_agents::Transcript;
use freeboard_core::event::{Action, Ending, Entry, Event};
use freeboard_core::secret::mask;
use freeboard_core::text::{file_name, one_line};
use freeboard_memory::{Excerpt, Origin};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};

use super::scan::{has_match, searcher};
use crate::cursor::{Cursor, Fold};
use crate::repo::Repo;

/// The length of a hit's text, in characters.
const TEXT: usize = 280;

/// The file that a search asks about. Every path here has `/` between its parts.
#[derive(Clone)]
pub struct WantedFile {
    /// Its whole path, where that is known.
    whole: Option<String>,
    /// The end of its path.
    end: String,
    /// `end` is its path from the top of a worktree. Otherwise it may lie in any folder.
    from_top: bool,
    name: RegexMatcher,
}

impl WantedFile {
    /// `typed` is a path from `folder`, or the end of one.
    pub fn new(typed: &str, folder: &Path) -> Result<Self> {
        let typed = typed.trim();
        let name = file_name(typed);
        ensure!(!matches!(name, "" | "." | ".."), "name a file to look for");
        let path = folder.join(typed);
        ensure!(
            !path.is_dir(),
            "{} is a folder; name a file",
            path.display()
        );
        let name = RegexMatcherBuilder::new()
            .fixed_strings(true)
            .line_terminator(Some(b'\n'))
            .build(name)?;
        if !path.is_file() && !Path::new(typed).has_root() {
            let end = slashed(typed).trim_start_matches("./").into();
            return Ok(Self {
                whole: None,
                end,
                from_top: false,
                name,
            });
        }
        let path = without_dots(&path);
        let top = Repo::of(path.parent().unwrap_or(&path)).top;
        Ok(Self {
            whole: Some(slashed(&path.to_string_lossy())),
            end: slashed(&path.strip_prefix(top).unwrap_or(&path).to_string_lossy()),
            from_top: true,
            name,
        })
    }

    /// The session's latest change to the file that succeeded, as a hit.
    pub fn latest_change(&self, transcript: &Transcript) -> io::Result<Option<Excerpt>> {
        if !has_match(&mut searcher(false), &self.name, transcript)? {
            return Ok(None);
        }
        let mut cursor = Cursor::new(transcript, Changes::of(self.clone()));
        cursor.advance_until(None)?;
        Ok(cursor.fold.latest)
    }

    /// Whether `path` names the file in a session that runs in `cwd`, in the worktree `top`.
    fn is(&self, path: &str, cwd: &str, top: &str) -> bool {
        let mut path = slashed(path);
        if !path.starts_with('/') && path.get(1..3) != Some(":/") {
            path = format!("{cwd}/{}", path.trim_start_matches("./"));
        }
        let Some(folder) = path
            .strip_suffix(&self.end)
            .and_then(|rest| rest.strip_suffix('/'))
        else {
            return Some(path) == self.whole;
        };
        !self.from_top || folder == top || Some(&path) == self.whole.as_ref()
    }
}

fn slashed(path: &str) -> String {
    path.replace('\\', "/")
}

/// A path with each `..` worked out. Links stay, since a transcript has a path as the agent wrote
/// it.
fn without_dots(path: &Path) -> std::path::PathBuf {
    let mut plain = std::path::PathBuf::new();
    for part in path.components() {
        match part {
            std::path::Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}

/// The fold that follows one file's changes.
struct Changes {
    file: WantedFile,
    cwd: String,
    top: String,
    /// The changes that have no outcome yet, by their calls' ids.
    open: HashMap<String, Excerpt>,
    latest: Option<Excerpt>,
}

impl Changes {
    fn of(file: WantedFile) -> Self {
        Self {
            file,
            cwd: String::new(),
            top: String::new(),
            open: HashMap::new(),
            latest: None,
        }
    }
}

impl Fold for Changes {
    /// A rewind of the conversation may leave the file changed.
    const EXACT: bool = false;

    fn afresh(&self) -> Self {
        Self::of(self.file.clone())
    }

    fn apply(&mut self, entry: &Entry) {
        match &entry.event {
            Event::Place(place) => {
                self.cwd = slashed(&place.cwd);
                // A folder that has gone cannot say where its worktree began, and the session most
                // likely started there.
                if self.top.is_empty() || Path::new(&place.cwd).is_dir() {
                    self.top = slashed(&Repo::of(Path::new(&place.cwd)).top.to_string_lossy());
                }
            }
            Event::Call(call) => {
                if let Action::Edit { path } | Action::Write { path } = &call.action
                    && self.file.is(path, &self.cwd, &self.top)
                {
                    let change = Excerpt {
                        line: entry.line,
                        at: entry.at,
                        origin: Origin::Command,
                        speaker: None,
                        text: one_line(&mask(&format!("{} {path}", call.tool)), TEXT),
                        score: 0,
                        whole: None,
                    };
                    self.open.insert(call.id.clone(), change);
                }
            }
            Event::Outcome(outcome) => {
                if let Some(change) = self.open.remove(&outcome.id)
                    && outcome.ending == Ending::Succeeded
                {
                    self.latest = Some(change);
                }
            }
            _ => {}
        }
    }
}
