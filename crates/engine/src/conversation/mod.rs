//! A session's whole conversation, to read: by the page, as Markdown, or one entry uncut.

pub(crate) mod lines;
pub(crate) mod markdown;
mod rows;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::Transcript;
use freeboard_core::event::Line;
use freeboard_core::text::{ID_CHARS, PATH_CHARS, one_line};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use self::rows::{Row, Rows};
use crate::cursor::Cursor;
use crate::files::write_private;
use crate::sessions::{Flags, Sessions};

pub use self::lines::Passage;

/// How many rows a page holds.
const PAGE: usize = 60;
/// A page holds this many characters of a message. `entry` has the rest.
const ON_A_PAGE: usize = 6_000;

/// Which rows a page holds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Anchor {
    /// The last rows.
    End,
    /// The rows around this line of the transcript.
    Around(Line),
    /// The rows from this one on, counted from 0.
    From(usize),
    /// The rows just before this one, counted from 0.
    Before(usize),
}

/// A part of a conversation, for the window.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "ConversationPage")]
pub struct Page {
    /// The number of the first of `rows`, counted from 0.
    pub first: usize,
    /// How many rows the whole conversation has.
    pub total: usize,
    /// The rows, oldest first.
    pub rows: Vec<Row>,
    /// The lines of all its compactions.
    pub compactions: Vec<Line>,
    /// A message of this many characters was cut.
    pub cut_at: usize,
    /// The line that was asked for is in a turn that the user rewound, so no row has it.
    pub rewound: bool,
    /// The transcript has gone, and this is read from the archive.
    pub from_archive: bool,
}

/// The service that reads a session as a conversation.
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

    fn with_rows<T>(
        &self,
        transcript: &Transcript,
        work: impl FnOnce(&Cursor<Rows>) -> T,
    ) -> Result<T> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let held = open
            .take()
            .filter(|cursor| cursor.transcript == *transcript);
        let cursor = open.insert(held.unwrap_or_else(|| Cursor::new(transcript, Rows::default())));
        cursor.finish()?;
        cursor.ensure_transcript()?;
        Ok(work(cursor))
    }

    /// Frees the conversation that was being read.
    pub fn close(&self) {
        self.open
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
    }

    /// The rows at `anchor`.
    pub fn page(&self, transcript: &Transcript, anchor: Anchor) -> Result<Page> {
        self.with_rows(transcript, |cursor| {
            let rows = &cursor.fold.rows;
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
            let first = first.min(total);
            let end = end.min(total);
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
                rewound: matches!(anchor, Anchor::Around(line) if cursor.is_abandoned(line)),
                from_archive: transcript.is_from_archive(),
            }
        })
    }

    /// The whole conversation, with each call's input and the ends of its result.
    pub fn markdown(&self, transcript: &Transcript) -> Result<String> {
        let body = as_markdown(detailed(transcript)?.rows.iter());
        let view = self.sessions.current(transcript, Flags::default())?.0.view;
        let id = one_line(&view.id, ID_CHARS);
        let cwd = one_line(&view.cwd, PATH_CHARS);
        Ok(format!(
            "# {}\n\n{} session {id} in {cwd}\n\n{}{body}\n",
            view.name(),
            view.agent_name,
            archive_note(transcript)
        ))
    }

    /// Writes the Markdown to `folder`, or else to the session's own, under a name that is not
    /// taken.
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

    /// The same as Markdown. With `following`, the rest of its turn comes after it, or else the
    /// next turn.
    pub fn entry_markdown(
        &self,
        transcript: &Transcript,
        line: Line,
        following: bool,
    ) -> Result<String> {
        let mut parts: Vec<_> = self
            .entry(transcript, line)?
            .iter()
            .map(markdown::passage)
            .collect();
        if following {
            let Rows { rows, prompts, .. } = detailed(transcript)?;
            let later: Vec<_> = rows.iter().filter_map(|row| row.after(line)).collect();
            let first = later.first().map_or(line, Row::line);
            let end = prompts
                .into_iter()
                .find(|prompt| *prompt > first)
                .unwrap_or(Line::MAX);
            parts.push(
                match as_markdown(later.iter().take_while(|row| row.line() < end)) {
                    nothing if nothing.is_empty() => "Nothing follows.".into(),
                    rows => rows,
                },
            );
        }
        Ok(format!(
            "{}{}",
            archive_note(transcript),
            parts.join("\n\n")
        ))
    }
}

fn detailed(transcript: &Transcript) -> Result<Rows> {
    Ok(Cursor::read_checked(transcript, Rows::detailed())?.fold)
}

fn as_markdown<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let parts: Vec<_> = rows
        .map(|row| markdown::row(&row.shown(usize::MAX)))
        .collect();
    parts.join("\n\n")
}

/// A paragraph for a session that is read from the archive, and nothing for any other.
fn archive_note(transcript: &Transcript) -> &'static str {
    if transcript.is_from_archive() {
        "The transcript has gone. This is from Freeboard's archive, which has no file contents and \
         only the ends of outputs.\n\n"
    } else {
        ""
    }
}
