//! The conversation as a person reads it: what was said, with the tool calls between folded
//! together.

use freeboard_core::event::{Action, Call, Cause, Ending, Entry, Event, Line, Outcome, Tokens};
use freeboard_core::secret::mask;
use freeboard_core::text::{clip, one_line, printable};
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use super::lines::{Passage, spoken};
use crate::cursor::Fold;

/// A longer run of calls takes several rows, so that a page of rows has a bounded size.
const CALLS_IN_A_ROW: usize = 40;
/// The lengths of a call's subject, of its input and of its result, in characters.
const SUBJECT: usize = 160;
const INPUT: usize = 2_000;
const RESULT: usize = 400;
/// The length of what a passage is about.
const ABOUT: usize = 600;
/// The length of a tool's name.
const TOOL: usize = 80;
/// An outcome's call is in one of this many latest rows.
const OPEN_ROWS: usize = 8;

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
    /// Its input, where the subject is not all of it. Only an export has it.
    #[serde(skip)]
    pub input: String,
    /// The two ends of its output. Only an export has it, and not for a file that was read.
    #[serde(skip)]
    pub result: String,
    #[serde(skip)]
    reads_a_file: bool,
}

impl Row {
    pub fn line(&self) -> Line {
        match self {
            Self::Speech(Passage { line, .. })
            | Self::Calls { line, .. }
            | Self::Compaction { line, .. } => *line,
        }
    }

    /// The part of it that comes after a line, if any does.
    pub fn after(&self, line: Line) -> Option<Self> {
        let Self::Calls { calls, .. } = self else {
            return (self.line() > line).then(|| self.clone());
        };
        let later = calls
            .iter()
            .filter(|call| call.result_line.unwrap_or(call.line) > line);
        let calls: Vec<_> = later.cloned().collect();
        Some(Self::Calls {
            line: calls.first()?.line,
            calls,
        })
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
        let about = self
            .about
            .as_ref()
            .map(|about| one_line(&mask(about), ABOUT));
        Self {
            about,
            speaker: self.speaker.clone(),
            text: clip(printable(&mask(&self.text)).trim_end(), limit).into(),
            ..*self
        }
    }
}

/// The fold that gathers a conversation's rows.
#[derive(Default)]
pub struct Rows {
    pub rows: Vec<Row>,
    /// The lines at which the user began a turn.
    pub prompts: Vec<Line>,
    /// Whether each call keeps its input and result.
    detailed: bool,
}

impl Rows {
    /// The fold for an export.
    pub fn detailed() -> Self {
        Self {
            detailed: true,
            ..Self::default()
        }
    }

    fn add_call(&mut self, line: Line, call: &Call) {
        let subject = one_line(&mask(call.action.subject()), SUBJECT);
        let input = match &call.action {
            _ if !self.detailed => "",
            Action::External { arguments, .. } => arguments,
            action if action.subject() != subject => action.subject(),
            _ => "",
        };
        let call = ToolCall {
            id: call.id.clone(),
            line,
            result_line: None,
            tool: one_line(&call.tool, TOOL),
            input: clip(printable(&mask(input)).trim(), INPUT).into(),
            subject,
            failed: false,
            result: String::new(),
            reads_a_file: matches!(call.action, Action::Read { .. }),
        };
        match self.rows.last_mut() {
            Some(Row::Calls { calls, .. }) if calls.len() < CALLS_IN_A_ROW => calls.push(call),
            _ => self.rows.push(Row::Calls {
                line,
                calls: vec![call],
            }),
        }
    }

    fn add_outcome(&mut self, line: Line, outcome: &Outcome) {
        let mut latest = self
            .rows
            .iter_mut()
            .rev()
            .take(OPEN_ROWS)
            .flat_map(|row| match row {
                Row::Calls { calls, .. } => calls.as_mut_slice(),
                _ => &mut [],
            });
        let Some(call) = latest.find(|call| call.id == outcome.id) else {
            return;
        };
        call.id = String::new();
        call.result_line = Some(line);
        call.failed = outcome.ending != Ending::Succeeded;
        if self.detailed && (call.failed || !call.reads_a_file) {
            call.result = both_ends(printable(&mask(&outcome.text)).trim());
        }
    }
}

fn both_ends(text: &str) -> String {
    let head = text.floor_char_boundary(RESULT / 2);
    let tail = text.floor_char_boundary(text.len().saturating_sub(RESULT / 2));
    if head < tail {
        format!("{}\n…\n{}", &text[..head], &text[tail..])
    } else {
        text.into()
    }
}

impl Fold for Rows {
    const EXACT: bool = true;

    fn afresh(&self) -> Self {
        Self {
            detailed: self.detailed,
            ..Self::default()
        }
    }

    fn apply(&mut self, entry: &Entry) {
        if matches!(&entry.event, Event::Said(said) if said.via.starts_turn()) {
            self.prompts.push(entry.line);
        }
        match &entry.event {
            Event::Call(call) => self.add_call(entry.line, call),
            Event::Outcome(outcome) => self.add_outcome(entry.line, outcome),
            Event::Compacted(boundary) => self.rows.push(Row::Compaction {
                line: entry.line,
                at: entry.at,
                cause: boundary.cause,
                pre_tokens: boundary.pre_tokens,
            }),
            _ => self.rows.extend(spoken(entry).map(Row::Speech)),
        }
    }
}
