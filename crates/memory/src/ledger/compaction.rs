//! One compaction as the fold follows it: what stood before, what the agent kept, and what it did
//! next.

use freeboard_core::event::{Action, AttachmentKind, Cause, Entry, Event, Line, Tokens};
use freeboard_core::secret::mask;
use freeboard_core::text::{head, printable};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::facts::{Facts, Topic};
use super::record::Record;
use super::work::Work;
use crate::extract::command::tidy;
use crate::item::Stage;

/// Every text that restores something starts with this and `record` or `brief`, so the transcript
/// shows what arrived.
pub const MARKER: &str = "[Freeboard ";

/// The most that is held of a summary, of the rest that the agent kept, and of what was delivered,
/// in bytes.
const LONGEST: usize = 160_000;

/// Whether a text gives a record back, or a brief in its place. A note of a pin is neither.
pub fn is_record(text: &str) -> bool {
    let openings = [
        "[Freeboard record",
        "[Freeboard brief]\nThe conversation was compacted",
    ];
    openings.iter().any(|opening| text.contains(opening))
}

/// Whether a text restores anything: a record, a brief or a pin.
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
    pub work: Work,
}

/// What the transcript shows of one compaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CompactionFacts {
    /// The same in every copy of the boundary record.
    pub id: String,
    /// 1 for the session's first.
    pub number: u32,
    /// Its line in the transcript.
    pub line: Line,
    /// When it happened, where that is known.
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    /// Who started it.
    #[serde(rename = "trigger")]
    pub cause: Cause,
    /// The record stood in place of a summary.
    pub instant: bool,
    /// How many turns the session had had.
    pub turn: u64,
    /// The turns since the compaction before.
    pub turns_removed: u64,
    /// The messages that were in the context, less those kept word for word.
    pub messages_removed: u64,
    /// The user's prompts since the compaction before.
    pub prompts_removed: u64,
    /// The context's size just before it.
    pub pre_tokens: Option<Tokens>,
    /// The first reply's request, where there has been one; else the agent's own figure for what it
    /// kept.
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
    /// The names from before the compaction, such as the branch, that it used again.
    pub identifiers_used: Vec<String>,
    /// Those that it did not.
    pub identifiers_unused: Vec<String>,
}

/// A failed command that the agent ran again after a compaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Retry {
    /// The command.
    pub command: String,
    /// Where it first ran again.
    pub line: Line,
}

/// One compaction: what stood before it, what it left, and what came after.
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
        Self {
            facts,
            before,
            summary: None,
            held: String::new(),
            preserved,
            preserved_messages,
            delivered: Vec::new(),
            afterwards,
            settled: false,
        }
    }

    /// Adds a text that the client put back beside the summary.
    pub fn hold(&mut self, text: &str) {
        self.held += &(clean(text, LONGEST.saturating_sub(self.held.len())) + "\n");
    }

    pub fn summarise(&mut self, summary: &str) {
        self.summary = summary
            .contains(char::is_alphanumeric)
            .then(|| clean(summary, LONGEST));
    }

    /// Takes note of a text that reached the agent, if it is one of Freeboard's.
    pub fn receive(&mut self, text: &str, line: Line) {
        let room = LONGEST.saturating_sub(self.delivered.iter().map(String::len).sum());
        if room > 0
            && let Some(text) = restoration(text)
        {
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
            if is_record(text) {
                self.afterwards.briefed.get_or_insert(line);
            }
        }
    }

    /// Takes a record that the transcript does not show to have come with the compaction itself.
    pub fn add_record(&mut self, record_of: impl Fn(&CompactionFacts) -> Option<String>) {
        if self.afterwards.briefed.is_none()
            && let Some(record) = record_of(&self.facts)
        {
            self.receive(&record, self.facts.line);
        }
    }

    /// Takes in an event that came after the compaction.
    pub fn follow(&mut self, entry: &Entry) {
        match &entry.event {
            Event::Instant => self.facts.instant = true,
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
            let command = tidy(command);
            let retried = &mut self.afterwards.retried;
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
    mask(&printable(head(text, most))).into()
}
