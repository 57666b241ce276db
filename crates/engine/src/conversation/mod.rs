//! A session's whole conversation, to read: by the page, as Markdown, or one entry uncut.

pub(crate) mod lines;
pub(crate) mod markdown;
mod rows;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::Transcript;
use freeboard_core::event::Line;
use freeboard_core::text::one_line;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::lines::Passage;
use self::rows::{Row, Rows};
use crate::cursor::Cursor;
use crate::files::write_private;
use crate::sessions::{Flags, Sessions};

const PAGE: usize = 60;
/// A page holds this many characters of a message. `entry` has the rest.
const ON_A_PAGE: usize = 6_000;

/// Which rows a page holds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Anchor {
    End,
    Around(Line),
    /// These two count rows from 0.
    From(usize),
    Before(usize),
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "ConversationPage")]
pub struct Page {
    /// The number of the first of `rows`, and how many the conversation has.
    pub first: usize,
    pub total: usize,
    pub rows: Vec<Row>,
    /// The lines of all its compactions.
    pub compactions: Vec<Line>,
    /// A message of this many characters was cut.
    pub cut_at: usize,
}

#[derive(Clone)]
pub struct Conversations {
    sessions: Sessions,
    /// The one being read, so that a page costs only the transcript's new lines.
    open: Arc<Mutex<Option<Cursor<Rows>>>>,
}

impl Conversations {
    pub(crate) fn new(sessions: Sessions) -> Self {
        Self {
            sessions,
            open: Arc::default(),
        }
    }

    fn with_rows<T>(&self, transcript: &Transcript, work: impl FnOnce(&[Row]) -> T) -> Result<T> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let held = open
            .take()
            .filter(|cursor| cursor.transcript == *transcript);
        let cursor = open.insert(held.unwrap_or_else(|| Cursor::new(transcript, Rows::default())));
        cursor.finish()?;
        cursor.ensure_transcript()?;
        Ok(work(&cursor.fold.0))
    }

    /// Frees the conversation that was being read.
    pub fn close(&self) {
        self.open
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
    }

    pub fn page(&self, transcript: &Transcript, anchor: Anchor) -> Result<Page> {
        self.with_rows(transcript, |rows| {
            let total = rows.len();
            let (first, end) = match anchor {
                Anchor::End => (total.saturating_sub(PAGE), total),
                Anchor::From(first) => (first, first.saturating_add(PAGE)),
                Anchor::Before(end) => (end.saturating_sub(PAGE), end),
                Anchor::Around(line) => {
                    let exact = rows.iter().position(|row| row.line() == line);
                    let at = exact
                        .or_else(|| rows.iter().rposition(|row| row.line() < line))
                        .unwrap_or(0);
                    (at.saturating_sub(PAGE / 2), at + PAGE / 2)
                }
            };
            let (first, end) = (first.min(total), end.min(total));
            let compactions = rows
                .iter()
                .filter(|row| matches!(row, Row::Compaction { .. }))
                .map(Row::line)
                .collect();
            let rows = rows[first..end]
                .iter()
                .map(|row| row.shown(ON_A_PAGE))
                .collect();
            Page {
                first,
                total,
                rows,
                compactions,
                cut_at: ON_A_PAGE,
            }
        })
    }

    pub fn markdown(&self, transcript: &Transcript) -> Result<String> {
        let parts = |rows: &[Row]| {
            rows.iter()
                .map(|row| markdown::row(&row.shown(usize::MAX)))
                .collect::<Vec<_>>()
        };
        let body = self.with_rows(transcript, parts)?.join("\n\n");
        let view = self.sessions.current(transcript, Flags::default())?.0.view;
        let (id, cwd) = (one_line(&view.id, 80), one_line(&view.cwd, 300));
        Ok(format!(
            "# {}\n\n{} session {id} in {cwd}\n\n{body}\n",
            view.name(),
            view.agent_name
        ))
    }

    /// Writes the Markdown to `folder`, or else to the session's own, under a name that is not taken.
    pub fn export(&self, transcript: &Transcript, folder: Option<PathBuf>) -> Result<PathBuf> {
        let folder = folder.unwrap_or_else(|| self.sessions.states.folder(&transcript.id));
        let name = format!("conversation-{}", crate::files::safe_name(&transcript.id));
        let names = (1..).map(|copy| {
            if copy == 1 {
                format!("{name}.md")
            } else {
                format!("{name}-{copy}.md")
            }
        });
        let path = names
            .map(|name| folder.join(name))
            .find(|path| !path.exists())
            .context("no name is free")?;
        write_private(&path, self.markdown(transcript)?.as_bytes())?;
        Ok(path)
    }

    /// Everything on one line, uncut.
    pub fn entry(&self, transcript: &Transcript, line: Line) -> Result<Vec<Passage>> {
        let found = lines::passages_at(transcript, line);
        let found = found.with_context(|| format!("cannot read {}", transcript.path.display()))?;
        let found = found.with_context(|| format!("this session has no line {line}"))?;
        ensure!(
            !found.is_empty(),
            "line {line} holds no message, tool call or summary"
        );
        Ok(found
            .iter()
            .map(|passage| passage.shown(usize::MAX))
            .collect())
    }

    pub fn entry_markdown(&self, transcript: &Transcript, line: Line) -> Result<String> {
        Ok(self
            .entry(transcript, line)?
            .iter()
            .map(markdown::passage)
            .collect::<Vec<_>>()
            .join("\n\n"))
    }
}
