//! Folds a session's events into its record and its facts. Its size is bounded, however long the
//! session.

pub(crate) mod calls;
pub(crate) mod compaction;
pub(crate) mod facts;
mod instructions;
mod narrow;
pub(crate) mod record;
mod text;
mod turns;
pub(crate) mod work;

use freeboard_core::event::{
    Action, AttachmentKind, Boundary, Call, Entry, Event, Line, Outcome, Said, Via,
};
use freeboard_core::secret::mask;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use self::calls::OpenCall;
pub use self::compaction::{Afterwards, CompactionFacts, MARKER, Retry, is_record};
use self::compaction::{Compaction, Memory, is_restoration};
use self::facts::{Facts, Topic};
use self::instructions::InstructionFiles;
pub use self::record::Message;
use self::record::{Occasion, Progress, Record};
use self::text::short;
use self::turns::Turns;
use self::work::Work;
use crate::extract::command::Command;
use crate::extract::options::named_options;

/// The most characters that are held of each sort of text.
const LONGEST_GOAL: usize = 1_000;
const LONGEST_QUESTION: usize = 300;
const LONGEST_TITLE: usize = 120;
const LONGEST_NAME: usize = 100;

/// All that one session knows: the user's messages, the agent's work and the facts that its calls
/// show.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    record: Record,
    facts: Facts,
    work: Work,
    progress: Progress,
    /// The agent's prose came last, so its turn was not cut off in the middle of its work.
    replied: bool,
    pub(crate) title: Option<String>,
    client_version: Option<String>,
    pub(crate) instructions: InstructionFiles,
    turns: Turns,
    /// The user's prompts since the latest compaction.
    prompts: u64,
    pub(crate) latest: Option<Compaction>,
}

/// A ledger that also keeps every earlier compaction, and so grows with their number.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// How the session stands now, with its latest compaction.
    pub ledger: Ledger,
    pub(crate) earlier: Vec<Compaction>,
    /// The number of the first compaction that is kept.
    first: u32,
}

impl History {
    /// A history that leaves out the compactions before this one.
    pub fn since(number: u32) -> Self {
        Self {
            first: number,
            ..Self::default()
        }
    }

    /// The same history before its first event.
    pub fn emptied(&self) -> Self {
        Self::since(self.first)
    }

    /// Adds the records that the transcript does not show. `record_of` gives that of a compaction.
    pub fn add_records(&mut self, record_of: impl Fn(&CompactionFacts) -> Option<String>) {
        for compaction in &mut self.earlier {
            compaction.add_record(&record_of);
        }
        self.ledger.add_record(record_of);
    }

    /// Takes the session's next event.
    pub fn apply(&mut self, entry: &Entry) {
        if let Some(displaced) = self.ledger.step(entry)
            && displaced.facts.number >= self.first
        {
            self.earlier.push(displaced);
            narrow::narrow_oldest(&mut self.earlier);
        }
    }
}

impl Ledger {
    /// Takes in the session's next event.
    pub fn apply(&mut self, entry: &Entry) {
        self.step(entry);
    }

    /// Takes in the next event, and returns the compaction that a new one displaces.
    fn step(&mut self, entry: &Entry) -> Option<Compaction> {
        self.facts.line = entry.line;
        self.facts.at = entry.at.or(self.facts.at);
        if let Some(latest) = &mut self.latest {
            latest.follow(entry);
        }
        match &entry.event {
            Event::Place(place) => {
                self.facts.enter(&place.cwd, place.branch.as_deref());
                self.facts.delegated |= place.delegated;
                self.client_version.clone_from(&place.version);
            }
            Event::Title { text, named } if *named || self.title.is_none() => {
                self.title = Some(short(text, LONGEST_TITLE))
            }
            Event::Said(said) => self.hear(said),
            Event::Image(path) => self.record.attach_image(path),
            Event::Relayed(relayed) => self.work.relay(entry.line, relayed),
            Event::Gap => self.record.note_gap(),
            Event::Goal(goal) => self.set_goal(goal.as_deref()),
            Event::Reply(reply) if !reply.continues => self.turns.add(entry.line),
            Event::Added { message: true, .. } => self.turns.add(entry.line),
            Event::Text(text) if !text.trim().is_empty() => {
                self.work.say(entry.line, text);
                self.replied = true;
                self.progress = Progress::Working;
            }
            Event::Call(call) => self.start_call(call),
            Event::Outcome(outcome) => self.end_call(outcome),
            Event::Backgrounded(task) => {
                self.facts.background(task);
                self.work.background(task);
            }
            Event::Finished { task, status } => {
                self.facts.finish(task, status);
                self.work.finish(entry.line, task, status);
            }
            Event::Tasks(change) => self.facts.change_tasks(change),
            Event::Link(url) => self.facts.link(url),
            Event::Plan { text, path } => {
                let title = self.facts.adopt_plan(text, path.as_deref());
                self.add_message(Occasion::Approval(title), "");
            }
            Event::Interrupted => self.progress = Progress::Interrupted,
            Event::Pause if self.progress == Progress::Working && self.replied => {
                self.progress = Progress::Finished;
                self.work.end_turn();
            }
            Event::Attached(file) if file.kind == AttachmentKind::Instructions => {
                self.instructions.put(&file.path, &file.text)
            }
            Event::Compacted(boundary) => return self.compacted(boundary),
            Event::Kept(texts) => self.carry_over(texts),
            _ => {}
        }
        None
    }

    fn start_call(&mut self, call: &Call) {
        let command = match &call.action {
            Action::Run { command } => Command::of(command),
            _ => None,
        };
        self.facts.start_call(call, command.clone());
        if let Some(open) = OpenCall::new(call, command, self.facts.line, &self.facts.home) {
            self.work.start_call(open);
        }
        self.replied = false;
        self.progress = Progress::Working;
    }

    fn end_call(&mut self, outcome: &Outcome) {
        self.facts.end_call(outcome);
        self.work.end_call(outcome, &self.facts.home);
        if let Some(message) = self.record.current() {
            message.acted |= self.facts.has_just_changed();
        }
    }

    fn hear(&mut self, Said { text, via }: &Said) {
        // A record that the user pastes back in is a delivery, not something that they said.
        if text.starts_with(MARKER) && is_restoration(text) {
            if let Some(latest) = &mut self.latest {
                latest.receive(text, self.facts.line);
            }
            return;
        }
        self.prompts += u64::from(via.starts_turn());
        let occasion = match via {
            Via::Refusal => {
                self.work.forget_refused();
                Occasion::Refusal(self.facts.last_call())
            }
            Via::Answer(question) => {
                Occasion::Typed(Via::Answer(short(question, LONGEST_QUESTION)))
            }
            Via::Command(name) => Occasion::Typed(Via::Command(short(name, LONGEST_NAME))),
            Via::Local(name) => Occasion::Typed(Via::Local(short(name, LONGEST_NAME))),
            Via::Channel(source) => Occasion::Typed(Via::Channel(short(source, LONGEST_NAME))),
            Via::Prompt | Via::MidTurn | Via::Parent => Occasion::Typed(via.clone()),
        };
        self.facts.delegated |= *via == Via::Parent;
        if let Via::Command(name) = via {
            self.facts.use_skill(name);
        }
        self.add_message(occasion, text);
    }

    fn add_message(&mut self, occasion: Occasion, text: &str) {
        let message = Message::new(self.facts.line, self.facts.at, occasion, text);
        if message.starts_turn() {
            let progress = self.progress();
            if progress != self.progress {
                self.work.end_turn();
            }
            close_turn(&mut self.record, &self.work, progress);
            self.work.start_turn();
            if let Some(asked) = self.record.current() {
                asked.options = named_options(
                    self.work.last_words_after(asked.line).unwrap_or_default(),
                    &message.text,
                );
            }
        }
        if !message.is_aside() {
            self.replied = false;
            self.progress = Progress::Working;
        }
        self.record.push(message);
    }

    /// How the present turn stands. Older clients do not mark the end of a turn, and there the
    /// agent's prose comes last.
    fn progress(&self) -> Progress {
        if self.progress == Progress::Working && self.replied {
            Progress::Finished
        } else {
            self.progress
        }
    }

    /// Notes the goal, if it is new. The client repeats a goal whenever its count of tokens
    /// changes.
    fn set_goal(&mut self, goal: Option<&str>) {
        let Some(goal) = goal else {
            return self.facts.clear(Topic::Goal);
        };
        let text = short(goal, LONGEST_GOAL);
        if self.facts.of(Topic::Goal).all(|fact| fact.text != text) {
            self.facts.put(Topic::Goal, "", text, None);
            // A typed `/goal` is in the record already.
            if self
                .record
                .messages
                .last()
                .is_none_or(|last| *last.text != *mask(goal.trim()))
            {
                self.add_message(Occasion::Goal, goal);
            }
        }
    }

    /// Notes a compaction, and returns the one that it displaces.
    fn compacted(&mut self, boundary: &Boundary) -> Option<Compaction> {
        if self.record.messages.is_empty() && self.turns.count == 0 {
            self.record.note_gap();
        }
        let compaction = self.compaction(boundary);
        self.prompts = 0;
        self.latest.replace(compaction)
    }

    /// Takes note of the user's messages that the latest compaction kept.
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

    /// A compaction of the session as it stands now.
    pub(crate) fn compaction(&self, boundary: &Boundary) -> Compaction {
        let previous = self.latest.as_ref();
        let turns_removed = self.turns_since_compaction();
        let preserved = self.turns.among(&boundary.preserved);
        let facts = CompactionFacts {
            id: boundary.id.clone(),
            number: self.compactions() + 1,
            line: self.facts.line,
            at: self.facts.at,
            cause: boundary.cause,
            instant: false,
            turn: self.turns.count,
            turns_removed,
            messages_removed: (turns_removed + previous.map_or(0, |last| last.preserved_messages))
                .saturating_sub(preserved),
            prompts_removed: self.prompts,
            pre_tokens: boundary.pre_tokens,
            post_tokens: boundary.post_tokens,
        };
        let mut compaction =
            Compaction::new(facts, self.memory(), boundary.preserved.clone(), preserved);
        for text in self.instructions.texts() {
            compaction.hold(text);
        }
        compaction
    }

    /// All that the session knows now.
    pub(crate) fn memory(&self) -> Memory {
        let mut memory = Memory {
            record: self.record.clone(),
            facts: self.facts.clone(),
            work: self.work.clone(),
        };
        if self.progress() == Progress::Finished {
            memory.work.end_turn();
        }
        close_turn(&mut memory.record, &self.work, self.progress());
        memory
    }

    /// The version of the client that wrote the latest records.
    pub fn client_version(&self) -> Option<&str> {
        self.client_version.as_deref()
    }

    /// Whether the session is a subagent's.
    pub fn is_delegated(&self) -> bool {
        self.facts.delegated
    }

    /// Whether a subagent has been started and has not reported back.
    pub fn is_delegating(&self) -> bool {
        self.work.is_delegating()
    }

    /// Whether the transcript shows a background command or agent that has not ended.
    pub fn has_background_work(&self) -> bool {
        self.facts.of(facts::Topic::Running).next().is_some()
    }

    /// The user's messages, oldest first.
    pub fn messages(&self) -> &[Message] {
        &self.record.messages
    }

    /// The last line that it has read.
    pub fn line(&self) -> Line {
        self.facts.line
    }

    /// The agent's working folder.
    pub fn cwd(&self) -> &str {
        &self.facts.cwd
    }

    /// The time of the latest event.
    pub fn last_active(&self) -> Option<Timestamp> {
        self.facts.at
    }

    /// How many prompts, replies and tool results the present context has had.
    pub fn turns_since_compaction(&self) -> u64 {
        self.turns.count - self.latest.as_ref().map_or(0, |latest| latest.facts.turn)
    }

    /// Whether the agent has not replied since a compaction.
    pub fn is_just_compacted(&self) -> bool {
        self.latest.as_ref().is_some_and(|latest| !latest.settled)
    }

    /// Adds the latest compaction's record, if the transcript does not show it and `record_of` has
    /// one for it.
    pub fn add_record(&mut self, record_of: impl Fn(&CompactionFacts) -> Option<String>) {
        if let Some(latest) = &mut self.latest {
            latest.add_record(record_of);
        }
    }

    /// What is known of the latest compaction.
    pub fn latest_facts(&self) -> Option<&CompactionFacts> {
        Some(&self.latest.as_ref()?.facts)
    }

    /// How many compactions the session has had.
    pub fn compactions(&self) -> u32 {
        self.latest.as_ref().map_or(0, |latest| latest.facts.number)
    }
}

fn close_turn(record: &mut Record, work: &Work, progress: Progress) {
    let since = record.current().map_or(0, |message| message.line);
    record.end_turn(work.last_words_after(since), progress);
}
