//! The conversation as a person reads it: what was said, with the tool calls between folded together.

use freeboard_core::event::{Action, Cause, Ending, Entry, Event, Line, Tokens};
use freeboard_core::secret::mask;
use freeboard_core::text::{clip, one_line, printable};
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use super::lines::{Passage, spoken};
use crate::cursor::Fold;

/// A longer run of calls takes several rows, so that a page of rows has a bounded size.
const CALLS_IN_A_ROW: usize = 40;
const SUBJECT: usize = 160;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[ts(rename = "ConversationRow")]
pub enum Row {
    Speech(Passage),
    Calls {
        line: Line,
        calls: Vec<ToolCall>,
    },
    Compaction {
        line: Line,
        #[ts(type = "string | null")]
        at: Option<Timestamp>,
        cause: Cause,
        pre_tokens: Option<Tokens>,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ToolCall {
    #[serde(skip)]
    id: String,
    pub line: Line,
    pub result_line: Option<Line>,
    pub tool: String,
    /// Its command, path or query, on one line.
    pub subject: String,
    pub failed: bool,
}

impl Row {
    pub fn line(&self) -> Line {
        match self {
            Self::Speech(Passage { line, .. })
            | Self::Calls { line, .. }
            | Self::Compaction { line, .. } => *line,
        }
    }

    /// A copy that is fit to show, with at most `limit` characters of text.
    pub fn shown(&self, limit: usize) -> Self {
        let Self::Speech(passage) = self else {
            return self.clone();
        };
        Self::Speech(passage.shown(limit))
    }
}

impl Passage {
    pub(crate) fn shown(&self, limit: usize) -> Self {
        let about = self.about.as_ref().map(|about| one_line(&mask(about), 600));
        Self {
            about,
            text: clip(printable(&mask(&self.text)).trim_end(), limit).into(),
            ..*self
        }
    }
}

#[derive(Default)]
pub struct Rows(pub Vec<Row>);

impl Fold for Rows {
    const EXACT: bool = true;

    fn afresh(&self) -> Self {
        Self::default()
    }

    fn apply(&mut self, entry: &Entry) {
        let (line, at) = (entry.line, entry.at);
        match &entry.event {
            Event::Call(call) => {
                let (tool, subject) = (one_line(&call.tool, 80), subject(&call.action));
                let call = ToolCall {
                    id: call.id.clone(),
                    line,
                    result_line: None,
                    tool,
                    subject,
                    failed: false,
                };
                match self.0.last_mut() {
                    Some(Row::Calls { calls, .. }) if calls.len() < CALLS_IN_A_ROW => {
                        calls.push(call)
                    }
                    _ => self.0.push(Row::Calls {
                        line,
                        calls: vec![call],
                    }),
                }
            }
            Event::Outcome(outcome) => {
                let latest = self.0.iter_mut().rev().take(8).flat_map(|row| match row {
                    Row::Calls { calls, .. } => calls.as_mut_slice(),
                    _ => &mut [],
                });
                if let Some(call) = { latest }.find(|call| call.id == outcome.id) {
                    (call.result_line, call.failed) =
                        (Some(line), outcome.ending != Ending::Succeeded);
                    call.id = String::new();
                }
            }
            Event::Compacted(boundary) => {
                self.0.push(Row::Compaction {
                    line,
                    at,
                    cause: boundary.cause,
                    pre_tokens: boundary.pre_tokens,
                });
            }
            _ => self.0.extend(spoken(entry).map(Row::Speech)),
        }
    }
}

fn subject(action: &Action) -> String {
    let text = match action {
        Action::Read { path, .. } | Action::Edit { path } | Action::Write { path } => path,
        Action::Run { command: text }
        | Action::Search { query: text }
        | Action::Delegate { task: text }
        | Action::Skill { name: text }
        | Action::External { subject: text } => text,
        Action::Ask { questions } => questions.first().map_or("", String::as_str),
        Action::Other => "",
    };
    one_line(&mask(text), SUBJECT)
}
