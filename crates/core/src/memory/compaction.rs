//! One compaction as the fold follows it: what stood before, what the agent kept, and what it did next.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::holdings::{Holdings, Status};
use super::item::{Kind, Stage, Tracked};
use super::ledger::Ledger;
use super::shelf::Shelf;
use super::{MARKER, mask, work};
use crate::event::{Action, AttachmentKind, Boundary, Cause, Entry, Event, Line, Tokens};

/// A file counts as a recent change for this many turns.
const RECENT_TURNS: u64 = 10;

/// The most that is held of a summary, of the rest that the agent kept, and of the briefs delivered, in bytes.
const LONGEST: usize = 160_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "CompactionFacts")]
pub struct Facts {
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
    /// Where a brief first reached it.
    pub briefed: Option<Line>,
    /// Where it first read the state.
    pub read_state: Option<Line>,
    /// Commands that were recorded as dead ends and run again.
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
pub(super) struct Compaction {
    pub facts: Facts,
    pub items: Vec<Tracked>,
    pub summary: Option<String>,
    pub delivered: Option<String>,
    pub afterwards: Afterwards,
    preserved: Vec<Line>,
    preserved_messages: u64,
    /// Beside the summary. It is let go once the items are judged.
    held: String,
    /// One for each item, from the first reply on: until then the client may still attach more.
    statuses: Option<Vec<Status>>,
}

impl Compaction {
    pub fn begin(ledger: &Ledger, boundary: &Boundary, previous: Option<&Self>, preserved_messages: u64) -> Self {
        let turn = ledger.spot.turn;
        let turns_removed = turn - previous.map_or(0, |previous| previous.facts.turn);
        let carried = previous.map_or(0, |previous| previous.preserved_messages);
        let audited = |tracked: &&Tracked| match (tracked.item.kind, tracked.item.stage) {
            (Kind::File, stage) => stage == Some(Stage::Changed) && turn - tracked.turn < RECENT_TURNS,
            (Kind::Request, Some(Stage::Answered)) => tracked.firm,
            _ => true,
        };
        let items: Vec<Tracked> = ledger.shelf.iter().filter(audited).cloned().collect();
        let identifiers = items.iter().filter(|tracked| tracked.is(Kind::Identifier));
        let identifiers_unused = identifiers.filter_map(|tracked| tracked.key.clone()).collect();
        let mut compaction = Self {
            facts: Facts {
                id: boundary.id.clone(),
                number: previous.map_or(1, |previous| previous.facts.number + 1),
                line: ledger.spot.line,
                at: ledger.spot.at,
                cause: boundary.cause,
                turn,
                turns_removed,
                messages_removed: (turns_removed + carried).saturating_sub(preserved_messages),
                prompts_removed: 0,
                pre_tokens: boundary.pre_tokens,
                post_tokens: boundary.post_tokens,
            },
            summary: None,
            delivered: None,
            afterwards: Afterwards { identifiers_unused, ..Afterwards::default() },
            preserved: items.iter().map(|old| old.last_line).filter(|line| boundary.preserved.contains(line)).collect(),
            items,
            preserved_messages,
            held: String::new(),
            statuses: None,
        };
        ledger.recent.on(|line| boundary.preserved.contains(&line)).for_each(|text| compaction.hold(text));
        compaction
    }

    pub fn hold(&mut self, text: &str) {
        append(&mut self.held, text);
    }

    pub fn summarise(&mut self, summary: &str) {
        if summary.contains(char::is_alphanumeric) {
            append(self.summary.insert(String::new()), summary);
        }
    }

    pub fn follow(&mut self, entry: &Entry, shelf: &mut Shelf) {
        let open = self.statuses.is_none();
        match &entry.event {
            Event::Summary(summary) if open => self.summarise(summary),
            Event::Attached(file) if open => {
                self.hold(&file.path);
                if file.kind != AttachmentKind::File {
                    self.hold(&file.text);
                }
            }
            Event::Reply(reply) if open => {
                self.facts.post_tokens = Some(reply.input).filter(|input| *input > 0).or(self.facts.post_tokens);
                self.settle(shelf);
            }
            Event::Injected(text) => {
                if let Some(start) = text.find(MARKER) {
                    append(self.delivered.get_or_insert_default(), &text[start..]);
                    self.afterwards.briefed.get_or_insert(entry.line);
                }
            }
            Event::Text(text) => self.note_identifiers(text),
            Event::Call(call) => self.note_action(&call.action, entry.line),
            _ => {}
        }
    }

    pub fn settle(&mut self, shelf: &mut Shelf) {
        if self.statuses.is_some() {
            return;
        }
        let statuses = self.statuses();
        for (judged, _) in self.items.iter().zip(&statuses).filter(|(_, status)| **status == Status::Kept) {
            if let Some(tracked) = shelf.iter_mut().find(|tracked| tracked.item.id == judged.item.id) {
                tracked.kept_by = Some(self.facts.number);
            }
        }
        self.statuses = Some(statuses);
        self.held = String::new();
    }

    pub fn statuses(&self) -> Vec<Status> {
        if let Some(statuses) = &self.statuses {
            return statuses.clone();
        }
        let holdings = self.holdings();
        let status = |tracked: &Tracked| {
            if self.preserved.contains(&tracked.last_line) { Status::Kept } else { self.judge(&holdings, tracked) }
        };
        self.items.iter().map(status).collect()
    }

    pub fn holdings(&self) -> Holdings {
        Holdings::of(self.summary.as_deref().into_iter().chain([self.held.as_str()]))
    }

    /// A summary that cannot be read may hold anything, so without one nothing is surely lost.
    pub fn judge(&self, holdings: &Holdings, tracked: &Tracked) -> Status {
        match holdings.judge(tracked) {
            Status::Lost if self.summary.is_none() => Status::Unsure,
            status => status,
        }
    }

    fn note_action(&mut self, action: &Action, line: Line) {
        let (Action::Run { command: subject }
        | Action::Read { path: subject, .. }
        | Action::Edit { path: subject }
        | Action::Write { path: subject }) = action
        else {
            return;
        };
        self.note_identifiers(subject);
        let pointed_to = |line: &str| line.contains("full state") && line.contains(subject.as_str());
        let reads_state = match action {
            Action::Read { .. } => self.delivered.as_ref().is_some_and(|brief| brief.lines().any(pointed_to)),
            _ => subject.contains("freeboard") && subject.contains("state"),
        };
        if reads_state {
            self.afterwards.read_state.get_or_insert(line);
        } else if !matches!(action, Action::Read { .. }) {
            self.afterwards.first_action.get_or_insert(line);
        }
        if let Action::Run { command } = action {
            let command = work::tidy(command);
            let recorded = self.items.iter().any(|old| old.is(Kind::DeadEnd) && old.key.as_ref() == Some(&command));
            if recorded && self.afterwards.retried.iter().all(|retry| retry.command != command) {
                self.afterwards.retried.push(Retry { command, line });
            }
        }
    }

    fn note_identifiers(&mut self, text: &str) {
        let Afterwards { identifiers_used, identifiers_unused, .. } = &mut self.afterwards;
        let used = |key: &mut String| match key.strip_prefix('#') {
            Some(number) => {
                text.contains(number) && text.split(|c: char| !c.is_alphanumeric()).any(|word| word == number)
            }
            None => text.contains(key.as_str()),
        };
        identifiers_used.extend(identifiers_unused.extract_if(.., used));
    }
}

fn append(held: &mut String, text: &str) {
    if !held.is_empty() && held.len() < LONGEST {
        held.push('\n');
    }
    held.push_str(&mask(&text[..text.floor_char_boundary(LONGEST.saturating_sub(held.len()))]));
}
