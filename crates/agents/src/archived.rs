//! The format of Freeboard's archive, in which every agent's sessions look the same.
//!
//! A session is `AGENT/ID.archive.zst`. Each of its lines holds the events of the transcript's line
//! with the same number, so a line number means the same after the transcript has gone. A line with
//! no events is empty.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use freeboard_core::event::{Action, Detail, Entry, Event, Line};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::output::Output;
use crate::{Agent, ParentsPart, ToolText, Transcript};

/// How the name of an archived session's file ends.
pub const ENDING: &str = ".archive.zst";

/// A line with this text has events of an earlier line.
pub(crate) const CONTEXT_MARKS: &[&str] = &[r#","late":[["#];

/// One line of an archived session.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ArchivedLine {
    /// When its record was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// Its events, in order.
    pub events: Vec<Event>,
    /// Events that were known only here, and belong to the earlier line that each names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub late: Vec<(Line, Event)>,
    /// On the first line, where the session came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<ArchiveOrigin>,
}

/// Where an archived session came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArchiveOrigin {
    /// The agent's config folder, whose settings say how long the session may be kept.
    pub root: Option<PathBuf>,
    /// What it begins with, if it is a fork.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parents_part: Option<ParentsPart>,
}

/// Where an archived session came from. `None` if its first line cannot be read.
pub fn origin(archived: &Transcript) -> Option<ArchiveOrigin> {
    let first = BufReader::new(archived.open().ok()?).lines().next()?.ok()?;
    serde_json::from_str::<ArchivedLine>(&first).ok()?.origin
}

/// Reads an archived session. It needs nothing of the lines before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reader;

impl crate::adapter::Shortcuts for Reader {}

impl Reader {
    pub(crate) fn read(
        &mut self,
        line: Line,
        bytes: &[u8],
        detail: Detail,
        entries: &mut Vec<Entry>,
    ) -> bool {
        let Ok(ArchivedLine {
            at, events, late, ..
        }) = serde_json::from_slice(bytes)
        else {
            return false;
        };
        let mut out = Output {
            line,
            at,
            detail,
            entries,
        };
        out.extend(events);
        for (line, event) in late {
            out.line = line;
            out.push(event);
        }
        true
    }
}

/// The archived session at `path`, if it is named like one.
pub(crate) fn transcript_at(path: &Path) -> Option<Transcript> {
    let id = path.file_name()?.to_str()?.strip_suffix(ENDING)?;
    let agent = Agent::with_id(path.parent()?.file_name()?.to_str()?)?;
    Some(Transcript {
        agent,
        id: id.into(),
        path: path.into(),
        root: None,
    })
}

/// The calls and outputs on one line, as far as the archive keeps them.
pub(crate) fn tool_texts(bytes: &[u8]) -> Vec<ToolText> {
    let ArchivedLine { at, events, .. } = serde_json::from_slice(bytes).unwrap_or_default();
    let text = |event| match event {
        Event::Call(call) => Some(ToolText {
            at,
            tool: Some(call.tool),
            text: input(call.action),
        }),
        Event::Outcome(outcome) if !outcome.text.is_empty() => Some(ToolText {
            at,
            tool: None,
            text: outcome.text,
        }),
        _ => None,
    };
    events.into_iter().filter_map(text).collect()
}

fn input(action: Action) -> String {
    match action {
        Action::External { arguments, .. } => arguments,
        other => other.subject().into(),
    }
}
