//! Folds a session's events into its record and its facts. Its size is bounded, however long the session.

pub(crate) mod compaction;
pub(crate) mod facts;
mod prose;
pub(crate) mod record;

use std::collections::VecDeque;

use freeboard_core::event::{AttachmentKind, Boundary, Cause, Entry, Event, Line, Said, Via};
use freeboard_core::secret::mask;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::compaction::{Afterwards, CompactionFacts, MARKER, Retry, is_restoration};
use self::compaction::{Compaction, Memory};
use self::facts::{Facts, Topic, short};
use self::prose::Prose;
pub use self::record::Message;
use self::record::{Occasion, Progress, Record};
use crate::extract::options::named_options;
use crate::extract::remarks::{Remark, keep_best};

const REMARKS_KEPT: usize = 80;
const INSTRUCTION_FILES: usize = 5;
/// In bytes.
const LONGEST_INSTRUCTIONS: usize = 32_000;
/// A compaction preserves a few of the latest turns at most.
const TURNS_KEPT: usize = 200;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    record: Record,
    facts: Facts,
    /// From the prose before the latest compaction.
    remarks: Vec<Remark>,
    prose: Prose,
    progress: Progress,
    /// The agent's prose came last, so its turn was not cut off in the middle of its work.
    replied: bool,
    pub(crate) title: Option<String>,
    /// Instruction files by their paths. The agent is given them again after a compaction.
    pub(crate) instructions: VecDeque<(String, String)>,
    turn: u64,
    /// The lines on which the latest turns start.
    turn_lines: VecDeque<Line>,
    prompts: u64,
    pub(crate) latest: Option<Compaction>,
}

/// A ledger that also keeps every earlier compaction, and so grows with their number.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    pub ledger: Ledger,
    pub(crate) earlier: Vec<Compaction>,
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
        (self.facts.line, self.facts.at) = (entry.line, entry.at.or(self.facts.at));
        self.latest
            .iter_mut()
            .for_each(|latest| latest.follow(entry));
        match &entry.event {
            Event::Place(place) => self.facts.enter(&place.cwd, place.branch.as_deref()),
            Event::Title { text, named } if *named || self.title.is_none() => {
                self.title = Some(short(text, 120))
            }
            Event::Said(said) => self.hear(said),
            Event::Gap => self.record.has_gaps = true,
            Event::Goal(goal) => self.set_goal(goal.as_deref()),
            Event::Reply(reply) if !reply.continues => self.count_turn(),
            Event::Added { message: true, .. } => self.count_turn(),
            Event::Text(text) if !text.trim().is_empty() => {
                self.prose.push(entry.line, entry.at, text);
                (self.replied, self.progress) = (true, Progress::Working);
            }
            Event::Call(call) => {
                self.facts.start_call(call);
                (self.replied, self.progress) = (false, Progress::Working);
            }
            Event::Outcome(outcome) => {
                self.facts.end_call(outcome);
                self.record
                    .current()
                    .into_iter()
                    .for_each(|message| message.acted |= self.facts.has_just_changed());
            }
            Event::Backgrounded(task) => self.facts.background(task),
            Event::Finished { task, status } => self.facts.finish(task, status),
            Event::Tasks(change) => self.facts.change_tasks(change),
            Event::Link(url) => self.facts.link(url),
            Event::Plan { text, path } => {
                let title = self.facts.adopt_plan(text, path.as_deref());
                self.record(Occasion::Approval(title), "");
            }
            Event::Interrupted => self.progress = Progress::Interrupted,
            Event::Pause if self.progress == Progress::Working && self.replied => {
                self.progress = Progress::Finished;
                self.prose.end_turn();
            }
            Event::Attached(file) if file.kind == AttachmentKind::Instructions => {
                self.instruct(&file.path, &file.text)
            }
            Event::Compacted(boundary) => return self.compacted(boundary),
            Event::Kept(texts) => self.carry_over(texts),
            _ => {}
        }
        None
    }

    fn hear(&mut self, Said { text, via }: &Said) {
        // A record that the user pastes back in is a delivery, not something that they said.
        if text.starts_with(MARKER) && is_restoration(text) {
            return self
                .latest
                .iter_mut()
                .for_each(|latest| latest.receive(text, self.facts.line));
        }
        self.prompts += u64::from(via.starts_turn());
        let occasion = match via {
            Via::Refusal => Occasion::Refusal(self.facts.last_call()),
            Via::Answer(question) => Occasion::Typed(Via::Answer(short(question, 300))),
            Via::Command(name) => Occasion::Typed(Via::Command(short(name, 100))),
            Via::Local(name) => Occasion::Typed(Via::Local(short(name, 100))),
            Via::Channel(source) => Occasion::Typed(Via::Channel(short(source, 100))),
            Via::Prompt | Via::MidTurn => Occasion::Typed(via.clone()),
        };
        if let Via::Command(name) = via {
            self.facts.use_skill(name);
        }
        self.record(occasion, text);
    }

    fn record(&mut self, occasion: Occasion, text: &str) {
        let message = Message::new(self.facts.line, self.facts.at, occasion, text);
        if message.starts_turn() {
            let progress = self.progress();
            if progress != self.progress {
                self.prose.end_turn();
            }
            close_turn(&mut self.record, &self.prose, progress);
            if let Some(asked) = self.record.current() {
                asked.options = named_options(
                    self.prose.last_after(asked.line).unwrap_or_default(),
                    &message.text,
                );
            }
        }
        if !message.is_aside() {
            (self.replied, self.progress) = (false, Progress::Working);
        }
        self.record.push(message);
    }

    /// Older clients do not mark the end of a turn, and there the agent's prose comes last.
    fn progress(&self) -> Progress {
        if self.progress == Progress::Working && self.replied {
            Progress::Finished
        } else {
            self.progress
        }
    }

    /// The client repeats a goal whenever its count of tokens changes.
    fn set_goal(&mut self, goal: Option<&str>) {
        let Some(goal) = goal else {
            return self.facts.clear(Topic::Goal);
        };
        let text = short(goal, 1_000);
        if self.facts.of(Topic::Goal).all(|fact| fact.text != text) {
            self.facts.put(Topic::Goal, "", text, None);
            // A typed `/goal` is in the record already.
            if self
                .record
                .messages
                .last()
                .is_none_or(|last| last.text != mask(goal.trim()))
            {
                self.record(Occasion::Goal, goal);
            }
        }
    }

    fn count_turn(&mut self) {
        self.turn += 1;
        self.turn_lines.push_back(self.facts.line);
        if self.turn_lines.len() > TURNS_KEPT {
            self.turn_lines.pop_front();
        }
    }

    fn instruct(&mut self, path: &str, text: &str) {
        self.instructions.retain(|(known, _)| known != path);
        self.instructions.push_back((
            path.into(),
            mask(&text[..text.floor_char_boundary(LONGEST_INSTRUCTIONS)]).into(),
        ));
        if self.instructions.len() > INSTRUCTION_FILES {
            self.instructions.pop_front();
        }
    }

    fn compacted(&mut self, boundary: &Boundary) -> Option<Compaction> {
        self.record.has_gaps |= self.record.messages.is_empty() && self.turn == 0;
        let compaction = self.compaction(boundary);
        let progress = self.progress();
        close_turn(&mut self.record, &self.prose, progress);
        self.remarks.clone_from(&compaction.before.remarks);
        (self.prose, self.prompts) = (Prose::default(), 0);
        self.latest.replace(compaction)
    }

    fn carry_over(&mut self, texts: &[String]) {
        let Some(latest) = &mut self.latest else {
            return;
        };
        let message =
            |text: &String| Message::new(self.facts.line, None, Occasion::Typed(Via::Prompt), text);
        let kept: Vec<Message> = texts
            .iter()
            .filter(|text| !text.starts_with(MARKER))
            .map(message)
            .collect();
        latest
            .preserved
            .extend(latest.before.record.carry_over(kept.clone()));
        self.record.carry_over(kept);
    }

    fn compaction(&self, boundary: &Boundary) -> Compaction {
        let previous = self.latest.as_ref();
        let turns_removed = self.turns_since_compaction();
        let preserved = self
            .turn_lines
            .iter()
            .filter(|line| boundary.preserved.contains(line))
            .count() as u64;
        let facts = CompactionFacts {
            id: boundary.id.clone(),
            number: self.compactions() + 1,
            line: self.facts.line,
            at: self.facts.at,
            cause: boundary.cause,
            turn: self.turn,
            turns_removed,
            messages_removed: (turns_removed + previous.map_or(0, |last| last.preserved_messages))
                .saturating_sub(preserved),
            prompts_removed: self.prompts,
            pre_tokens: boundary.pre_tokens,
            post_tokens: boundary.post_tokens,
        };
        let mut compaction =
            Compaction::new(facts, self.memory(), boundary.preserved.clone(), preserved);
        self.instructions
            .iter()
            .for_each(|(_, text)| compaction.hold(text));
        compaction
    }

    /// A compaction that is not in the transcript yet. Not every client preserves the latest messages, so none is
    /// taken to stay.
    pub(crate) fn compaction_ahead(&self, cause: Cause, summary: Option<&str>) -> Compaction {
        let (id, pre_tokens, post_tokens, preserved) = Default::default();
        let mut compaction = self.compaction(&Boundary {
            id,
            cause,
            pre_tokens,
            post_tokens,
            preserved,
        });
        compaction.summarise(summary.unwrap_or_default());
        compaction
    }

    /// All that the session knows now.
    pub(crate) fn memory(&self) -> Memory {
        let mut memory = self.memory_without_remarks();
        close_turn(&mut memory.record, &self.prose, self.progress());
        memory.remarks.clone_from(&self.remarks);
        for remark in self.prose.remarks() {
            memory.remarks.retain(|earlier| earlier.text != remark.text);
            memory.remarks.push(remark);
        }
        // Those from before the last compaction count for less, so that they give way in time.
        let since = self.latest.as_ref().map_or(0, |latest| latest.facts.line);
        keep_best(&mut memory.remarks, REMARKS_KEPT, |remark| {
            i64::from(remark.weight) + 10 * i64::from(remark.line > since)
        });
        memory
    }

    pub(crate) fn memory_without_remarks(&self) -> Memory {
        Memory {
            record: self.record.clone(),
            facts: self.facts.clone(),
            remarks: Vec::new(),
        }
    }

    /// The user's messages, oldest first.
    pub fn messages(&self) -> &[Message] {
        &self.record.messages
    }

    /// The last line that it has read.
    pub fn line(&self) -> Line {
        self.facts.line
    }

    pub fn cwd(&self) -> &str {
        &self.facts.cwd
    }

    pub fn last_active(&self) -> Option<Timestamp> {
        self.facts.at
    }

    pub fn turns_since_compaction(&self) -> u64 {
        self.turn - self.latest.as_ref().map_or(0, |latest| latest.facts.turn)
    }

    /// Whether the agent has not replied since a compaction.
    pub fn is_just_compacted(&self) -> bool {
        self.latest.as_ref().is_some_and(|latest| !latest.settled)
    }

    /// How many compactions the session has had.
    pub fn compactions(&self) -> u32 {
        self.latest.as_ref().map_or(0, |latest| latest.facts.number)
    }
}

fn close_turn(record: &mut Record, prose: &Prose, progress: Progress) {
    let since = record.current().map_or(0, |message| message.line);
    record.end_turn(prose.last_after(since), progress);
}
