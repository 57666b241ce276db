//! The session's working state, folded from its events. Its size is bounded, however long the session.

use std::collections::VecDeque;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::compaction::Compaction;
use super::item::{Item, Kind, Speaker, Spot, Stage, Tracked};
use super::shelf::Shelf;
use super::work::Work;
use super::{MARKER, agent, mask};
use crate::event::{Attachment, AttachmentKind, Boundary, Entry, Event, Line};
use crate::text::one_line;

/// The most that is held of one message, plan or instruction file, in bytes.
const LONGEST_TEXT: usize = 32_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    pub(super) shelf: Shelf,
    pub(super) work: Work,
    pub(super) recent: Recent,
    pub(super) spot: Spot,
    pub(super) cwd: String,
    branch: Option<String>,
    pub(super) title: Option<String>,
    /// Instruction files and the plan, which the agent is given again after a compaction.
    pub(super) standing: VecDeque<Attachment>,
    /// The agent's prose came last, so it was not cut off in the middle of its work.
    pub(super) replied: bool,
    pub(super) last_said: Line,
    /// Where the latest reply starts.
    pub(super) reply_line: Line,
    prompts: u64,
    pub(super) latest: Option<Compaction>,
}

/// A ledger that also keeps every earlier compaction, and so grows with their number.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    pub ledger: Ledger,
    pub(super) earlier: Vec<Compaction>,
}

/// The last few messages: a compaction may keep some of them word for word.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Recent {
    texts: VecDeque<(Line, Speaker, String)>,
    /// The lines on which the last turns start.
    turns: VecDeque<Line>,
}

impl Recent {
    fn keep(&mut self, line: Line, speaker: Speaker, text: &str) {
        self.texts.push_back((line, speaker, text[text.ceil_char_boundary(text.len().saturating_sub(8_000))..].into()));
        while self.texts.len() > 12 || self.texts.iter().map(|(_, _, text)| text.len()).sum::<usize>() > 24_000 {
            self.texts.pop_front();
        }
    }

    pub fn last_reply(&self) -> &str {
        self.texts.iter().rev().find(|(_, speaker, _)| *speaker == Speaker::Agent).map_or("", |(_, _, text)| text)
    }

    pub fn lines(&self) -> impl Iterator<Item = Line> {
        self.texts.iter().map(|(line, ..)| *line)
    }

    pub fn on(&self, kept: impl Fn(Line) -> bool) -> impl Iterator<Item = &str> {
        self.texts.iter().filter(move |(line, ..)| kept(*line)).map(|(_, _, text)| text.as_str())
    }
}

impl History {
    pub fn apply(&mut self, entry: &Entry) {
        self.earlier.extend(self.ledger.step(entry));
    }
}

impl Ledger {
    pub fn apply(&mut self, entry: &Entry) {
        self.step(entry);
    }

    /// Returns the compaction that a new one displaces.
    fn step(&mut self, entry: &Entry) -> Option<Compaction> {
        (self.spot.line, self.spot.at) = (entry.line, entry.at.or(self.spot.at));
        if let Some(latest) = &mut self.latest {
            latest.follow(entry, &mut self.shelf);
        }
        match &entry.event {
            Event::Place(place) => {
                self.cwd.clone_from(&place.cwd);
                if let Some(branch) = place.branch.as_ref().filter(|_| place.branch != self.branch) {
                    let left = self.branch.replace(branch.clone());
                    self.shelf.discard(|old| old.is(Kind::Identifier) && old.key == left);
                    self.name_branch(branch, 72);
                }
            }
            Event::Title { text, named } if *named || self.title.is_none() => {
                self.title = Some(one_line(&mask(text), 120));
            }
            Event::Said(said) => {
                let text = mask(&said.text);
                // A brief pasted back in is not something that the user said.
                if !text.starts_with(MARKER) {
                    self.hear(&text, &said.via);
                    self.find_names(&text[..text.floor_char_boundary(1_500)], Speaker::User);
                }
                self.recent.keep(entry.line, Speaker::User, &text);
                self.prompts += u64::from(said.via.starts_turn());
                self.replied = false;
            }
            Event::Reply(reply) if !reply.continues => {
                self.reply_line = entry.line;
                self.count_turn();
            }
            Event::Added { message: true, .. } => self.count_turn(),
            Event::Text(text) => {
                let text = mask(text);
                self.listen(&text);
                self.find_names(&text, Speaker::Agent);
                self.recent.keep(entry.line, Speaker::Agent, &text);
                self.replied = true;
            }
            Event::Call(call) => {
                self.start_call(call);
                self.replied = false;
            }
            Event::Outcome(outcome) => self.end_call(outcome),
            Event::Tasks(change) => self.change_tasks(change),
            Event::Plan { text, path } => self.adopt_plan(text, path.as_deref()),
            Event::Link(url) => self.name_link(&mask(url), Speaker::Agent),
            Event::Pause => self.close_turn(),
            Event::Attached(file) if matches!(file.kind, AttachmentKind::Instructions | AttachmentKind::Plan) => {
                self.stand(file.kind, &file.path, &file.text);
            }
            Event::Compacted(boundary) => return self.compacted(boundary),
            _ => {}
        }
        None
    }

    fn count_turn(&mut self) {
        self.spot.turn += 1;
        self.recent.turns.push_back(self.spot.line);
        if self.recent.turns.len() > 200 {
            self.recent.turns.pop_front();
        }
    }

    /// Marks the requests as replied to. What the agent says last is its report, which outweighs its narration.
    pub(super) fn close_turn(&mut self) {
        if !self.replied {
            return;
        }
        for tracked in self.shelf.iter_mut() {
            if tracked.is(Kind::Request) {
                tracked.item.stage = Some(Stage::Answered);
                tracked.firm = tracked.firm && !agent::reports_done(self.recent.last_reply());
            } else if !tracked.by_user() && tracked.item.line >= self.reply_line && !tracked.reported {
                (tracked.weight, tracked.reported) = (tracked.weight + 10, true);
            }
        }
    }

    fn adopt_plan(&mut self, text: &str, path: Option<&str>) {
        self.stand(AttachmentKind::Plan, path.unwrap_or_default(), text);
        if let Some(path) = path {
            self.name("plan file", path, Speaker::Agent, 76);
        }
        self.shelf.discard(|old| old.item.stage == Some(Stage::Awaiting) || old.key.as_deref() == Some("plan"));
        if let Some(title) = text.lines().map(|line| line.trim_matches(['#', ' '])).find(|line| !line.is_empty()) {
            let title = one_line(&mask(title), 200);
            self.shelf.put(Tracked::new(Kind::Decision, Speaker::Agent, title, self.spot, 76).keyed("plan"));
        }
    }

    fn stand(&mut self, kind: AttachmentKind, path: &str, text: &str) {
        if text.is_empty() {
            return;
        }
        self.standing.retain(|old| old.kind != kind || (kind == AttachmentKind::Instructions && old.path != path));
        let text = mask(&text[..text.floor_char_boundary(LONGEST_TEXT)]).into_owned();
        self.standing.push_back(Attachment { kind, path: path.into(), text });
        if self.standing.len() > 5 {
            self.standing.pop_front();
        }
    }

    fn compacted(&mut self, boundary: &Boundary) -> Option<Compaction> {
        let mut previous = self.latest.take();
        if let Some(previous) = &mut previous {
            previous.settle(&mut self.shelf);
        }
        let preserved = self.recent.turns.iter().filter(|line| boundary.preserved.contains(line)).count();
        let mut compaction = Compaction::begin(self, boundary, previous.as_ref(), preserved as u64);
        compaction.facts.prompts_removed = std::mem::take(&mut self.prompts);
        // The plan counts only where the transcript shows that it came back.
        self.standing
            .iter()
            .filter(|file| file.kind == AttachmentKind::Instructions)
            .for_each(|file| compaction.hold(&file.text));
        self.latest = Some(compaction);
        previous
    }

    /// Everything that still stands, in the order it was said.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.shelf.iter().map(|tracked| &tracked.item)
    }

    pub fn open_tasks(&self) -> impl Iterator<Item = &Item> {
        self.items().filter(|item| item.kind == Kind::Todo && item.stage != Some(Stage::Owed))
    }

    /// Memory, changelog and documentation updates that were promised and are not yet written.
    pub fn owed_notes(&self) -> impl Iterator<Item = &Item> {
        self.items().filter(|item| item.stage == Some(Stage::Owed))
    }

    /// The last line that it has read.
    pub fn line(&self) -> Line {
        self.spot.line
    }

    /// The user's rules that neither `instructions` nor the instruction files in the transcript hold.
    pub fn rules_outside(&self, instructions: &str) -> Vec<&Item> {
        let files = self.standing.iter().filter(|file| file.kind == AttachmentKind::Instructions);
        let holdings = super::holdings::Holdings::of(files.map(|file| file.text.as_str()).chain([instructions]));
        let rules = self.shelf.iter().filter(|tracked| tracked.is(Kind::Rule));
        rules.filter(|rule| holdings.judge(rule) != super::Status::Kept).map(|rule| &rule.item).collect()
    }

    pub fn cwd(&self) -> &str {
        &self.cwd
    }

    pub fn last_active(&self) -> Option<Timestamp> {
        self.spot.at
    }

    pub fn turns_since_compaction(&self) -> u64 {
        self.spot.turn - self.latest.as_ref().map_or(0, |latest| latest.facts.turn)
    }

    /// How many compactions the session has had.
    pub fn compactions(&self) -> u32 {
        self.latest.as_ref().map_or(0, |latest| latest.facts.number)
    }
}
