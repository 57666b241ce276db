//! One compaction as the fold follows it: what stood before, what the agent kept, and what it did next.

use freeboard_core::event::{Action, AttachmentKind, Cause, Entry, Event, Line, Tokens};
use freeboard_core::secret::mask;
use freeboard_core::text::printable;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::facts::{Facts, Topic};
use super::record::Record;
use crate::extract::command::tidy;
use crate::extract::remarks::Remark;
use crate::item::Stage;

/// Every text that restores something starts with this and `record` or `brief`, so the transcript shows what arrived.
pub const MARKER: &str = "[Freeboard ";

/// The most that is held of a summary, of the rest that the agent kept, and of what was delivered, in bytes.
const LONGEST: usize = 160_000;

pub fn is_restoration(text: &str) -> bool {
    restoration(text).is_some()
}

fn restoration(text: &str) -> Option<&str> {
    let mut marked = text.match_indices(MARKER).map(|(start, _)| &text[start..]);
    marked.find(|rest| {
        ["record", "brief"]
            .iter()
            .any(|name| rest[MARKER.len()..].starts_with(name))
    })
}

/// All that a session knows at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    pub record: Record,
    pub facts: Facts,
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CompactionFacts {
    /// The same in every copy of the boundary record.
    pub id: String,
    /// 1 for the session's first.
    pub number: u32,
    pub line: Line,
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    #[serde(rename = "trigger")]
    pub cause: Cause,
    /// How many turns the session had had.
    pub turn: u64,
    /// The turns since the compaction before.
    pub turns_removed: u64,
    /// The messages that were in the context, less those kept word for word.
    pub messages_removed: u64,
    pub prompts_removed: u64,
    pub pre_tokens: Option<Tokens>,
    /// The first reply's request, where there has been one; else the agent's own figure for what it kept.
    pub post_tokens: Option<Tokens>,
}

/// What the agent did between this compaction and the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Afterwards {
    /// The line of its first edit or command.
    pub first_action: Option<Line>,
    /// Where the record first reached it.
    pub briefed: Option<Line>,
    /// Where it first ran `freeboard state`.
    pub read_state: Option<Line>,
    /// Commands that had failed, and that it ran again.
    pub retried: Vec<Retry>,
    pub identifiers_used: Vec<String>,
    pub identifiers_unused: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Retry {
    pub command: String,
    pub line: Line,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compaction {
    pub facts: CompactionFacts,
    pub before: Memory,
    pub summary: Option<String>,
    /// The plan, the instruction files and the paths that the client put back beside the summary.
    pub held: String,
    /// Earlier lines that stay in the context word for word.
    pub preserved: Vec<Line>,
    pub preserved_messages: u64,
    /// Each text of Freeboard's that reached the agent, with the record's parts in their order.
    pub delivered: Vec<String>,
    pub afterwards: Afterwards,
    /// The agent has replied, so the client attaches nothing more.
    pub settled: bool,
}

impl Compaction {
    pub fn new(
        facts: CompactionFacts,
        before: Memory,
        preserved: Vec<Line>,
        preserved_messages: u64,
    ) -> Self {
        let identifiers_unused = before
            .facts
            .of(Topic::Name)
            .map(|fact| fact.key.clone())
            .collect();
        let afterwards = Afterwards {
            identifiers_unused,
            ..Afterwards::default()
        };
        let (summary, held, delivered, settled) = Default::default();
        Self {
            facts,
            before,
            summary,
            held,
            preserved,
            preserved_messages,
            delivered,
            afterwards,
            settled,
        }
    }

    pub fn hold(&mut self, text: &str) {
        self.held += &(clean(text, LONGEST.saturating_sub(self.held.len())) + "\n");
    }

    pub fn summarise(&mut self, summary: &str) {
        self.summary = summary
            .contains(char::is_alphanumeric)
            .then(|| clean(summary, LONGEST));
    }

    pub fn receive(&mut self, text: &str, line: Line) {
        let room = LONGEST.saturating_sub(self.delivered.iter().map(String::len).sum());
        if let Some(text) = restoration(text).filter(|_| room > 0) {
            // A client may record the texts of several hooks as one.
            let texts = clean(text, room).replace(
                &format!("\n{MARKER}record, part "),
                &format!("\0{MARKER}record, part "),
            );
            self.delivered.extend(texts.split('\0').map(String::from));
            // Parts arrive in no fixed order, and their headings sort them. Later notes follow.
            self.delivered.sort_by_cached_key(|text| {
                let heading = text.split(']').next().unwrap_or_default();
                (!heading.contains("record"), heading.to_owned())
            });
            self.afterwards.briefed.get_or_insert(line);
        }
    }

    pub fn follow(&mut self, entry: &Entry) {
        match &entry.event {
            Event::Summary(summary) if !self.settled => self.summarise(summary),
            Event::Attached(file) if !self.settled => {
                self.hold(&file.path);
                if file.kind != AttachmentKind::File {
                    self.hold(&file.text);
                }
            }
            Event::Reply(reply) if !self.settled => {
                self.facts.post_tokens = Some(reply.input)
                    .filter(|input| *input > 0)
                    .or(self.facts.post_tokens);
                self.settled = true;
            }
            Event::Injected(text) => self.receive(text, entry.line),
            Event::Text(text) => self.note_identifiers(text),
            Event::Call(call) => self.note_action(&call.action, entry.line),
            _ => {}
        }
    }

    fn note_action(&mut self, action: &Action, line: Line) {
        match action {
            Action::Read { path, .. } => self.note_identifiers(path),
            Action::Run { command }
                if command.contains("freeboard") && command.contains("state") =>
            {
                self.afterwards.read_state.get_or_insert(line);
            }
            Action::Run { command: subject }
            | Action::Edit { path: subject }
            | Action::Write { path: subject } => {
                self.note_identifiers(subject);
                self.afterwards.first_action.get_or_insert(line);
            }
            _ => {}
        }
        // Running the tests again is the work itself, not a retry.
        let mut failed = self
            .before
            .facts
            .of(Topic::Command)
            .filter(|fact| fact.stage == Some(Stage::Failing))
            .peekable();
        if let (Action::Run { command }, Some(_)) = (action, failed.peek()) {
            let (command, retried) = (tidy(command), &mut self.afterwards.retried);
            if failed.any(|fact| fact.key == command)
                && retried.iter().all(|retry| retry.command != command)
            {
                retried.push(Retry { command, line });
            }
        }
    }

    fn note_identifiers(&mut self, text: &str) {
        let Afterwards {
            identifiers_used,
            identifiers_unused,
            ..
        } = &mut self.afterwards;
        identifiers_used.extend(identifiers_unused.extract_if(.., |key| names(text, key)));
    }
}

/// Whether a text has this name. `#12` is also named by `12` alone, and not by `120`.
pub fn names(text: &str, key: &str) -> bool {
    let key = key.trim_start_matches('#');
    let apart = |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric());
    let stands = |(at, _): (usize, &str)| {
        apart(text[..at].chars().next_back()) && apart(text[at + key.len()..].chars().next())
    };
    !key.is_empty() && text.match_indices(key).any(stands)
}

fn clean(text: &str, most: usize) -> String {
    mask(&printable(&text[..text.floor_char_boundary(most)])).into()
}
