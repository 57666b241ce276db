//! The working state and the handoff, as Markdown. Both hold the record and the facts, and guess at
//! nothing.

use freeboard_core::text::{file_name, one_line};

use super::record::{Layout, List, Shortened, quoted};
use super::restore::{WHO_SPEAKS, omissions};
use super::room::Room;
use super::sections::{self, Section, Written};
use super::shorten::size;
use super::standing;
use crate::audit::{Assessment, Finding};
use crate::item::Stage;
use crate::judge::answers::unanswered;
use crate::ledger::Ledger;
use crate::ledger::compaction::Memory;
use crate::ledger::facts::{Fact, Topic};
use crate::ledger::record::{Message, Progress};

/// The room for a page's facts, in characters.
const FACTS: usize = 12_000;

/// A handoff's facts take at most this share of it, besides the pins.
const FACTS_SHARE: usize = 4;
/// How many characters the pins of a session can take, with their headings.
const PINS: usize = 4_400;
/// How many characters of the agent's last question a handoff quotes.
const QUESTION: usize = 300;
/// A headline is looked for in this many of the first prompts.
const HEADLINE_PROMPTS: usize = 3;
/// A prompt of at most this many bytes is taken for a greeting.
const GREETING: usize = 20;
/// The most characters that a headline takes.
const HEADLINE_CHARS: usize = 100;

/// The note for the next session.
#[derive(Clone, Debug, PartialEq)]
pub struct Handoff {
    /// What the session was about, on one line.
    pub headline: String,
    /// The note itself.
    pub markdown: String,
    /// What its record lost to fit.
    pub shortened: Shortened,
}

impl Ledger {
    /// The session's title, else the start of its first message that is more than a greeting.
    pub fn headline(&self) -> String {
        let prompts = self
            .messages()
            .iter()
            .filter(|message| message.starts_turn());
        let first: Vec<&str> = prompts
            .take(HEADLINE_PROMPTS)
            .map(|message| &*message.text)
            .collect();
        let more_than_greeting = first.iter().find(|text| text.len() > GREETING);
        let any = first.iter().find(|text| !text.is_empty());
        let words = self
            .title
            .as_deref()
            .or(more_than_greeting.or(any).copied());
        words.map_or_else(
            || "Untitled session".into(),
            |words| one_line(words, HEADLINE_CHARS),
        )
    }
}

impl Assessment {
    /// The state file: the pins and facts with their ids, and then the record.
    pub fn state(&self, headline: &str, room: Room) -> String {
        let standing = || self.items.iter().filter(|found| found.dismissed.is_none());
        let tagged = |found: &Finding, section| {
            format!(
                "{} _({})_",
                sections::row(&found.item, section),
                found.item.id
            )
        };
        let mut page =
            format!("# Working state: {headline}\n\nA record of the session, not new orders.");
        page += &sections::write(
            standing(),
            FACTS,
            |heading| format!("## {heading}\n"),
            tagged,
        )
        .text;
        page.push('\n');
        let rules = standing().filter(|found| found.lasting && !found.pinned);
        section(
            &mut page,
            "Worded by the user as lasting rules",
            rules.map(|found| format!("{} _({})_", found.item.text, found.item.id)),
        );
        page + &self.record_section(room).text
    }

    /// The note for the next session. The record takes what the facts leave of the room.
    pub fn handoff(&self, headline: &str, room: Room) -> Handoff {
        let mut page = format!("# {headline}\n");
        let for_facts = room.budget / FACTS_SHARE;
        for (heading, rows) in self.handoff_facts() {
            // Where room is short, a list keeps its latest rows.
            let mut left = for_facts.saturating_sub(size(&page)) / 2;
            let fits = |row: &&String| {
                left = left.saturating_sub(size(row) + "- \n".len());
                left > 0
            };
            let kept = rows.iter().rev().take_while(fits).count().max(1);
            section(
                &mut page,
                heading,
                rows[rows.len().saturating_sub(kept)..].iter().cloned(),
            );
        }
        let stands = |found: &&Finding| {
            let listed = [Section::Pins, Section::Notes, Section::Plan, Section::Names];
            found.dismissed.is_none()
                && Section::of(found).is_some_and(|section| listed.contains(&section))
        };
        let row = |found: &Finding, section| sections::row(&found.item, section);
        let for_pins = if self.items.iter().any(|found| found.pinned) {
            PINS
        } else {
            0
        };
        let for_rest = (for_facts.saturating_sub(size(&page)) + for_pins).min(room.budget / 2);
        let Written { text: rest, .. } = sections::write(
            self.items.iter().filter(stands),
            for_rest,
            |heading| format!("## {heading}\n"),
            row,
        );
        page = format!("{}{rest}\n", page.trim_end());
        let List {
            text, shortened, ..
        } = self.record_section(room.less(size(&page)));
        Handoff {
            headline: headline.into(),
            markdown: page + &text,
            shortened,
        }
    }

    /// The lists at the top of a handoff, each with its heading.
    fn handoff_facts(&self) -> [(&'static str, Vec<String>); 5] {
        let is_dismissed = |fact: &Fact| {
            self.items
                .iter()
                .any(|found| found.dismissed.is_some() && found.item.text == fact.text)
        };
        let of = |topic| {
            self.memory
                .facts
                .of(topic)
                .filter(move |fact| !is_dismissed(fact))
        };
        let texts = |topic| of(topic).map(|fact| quoted(&fact.text));
        let goal = texts(Topic::Goal).map(|goal| format!("The goal: {goal}"));
        let running = texts(Topic::Running)
            .map(|text| format!("Started in the background, with no result seen: {text}"));
        let pending = standing::pending(&self.memory).into_iter();
        let pending = pending.map(|call| format!("Started last, with no result seen: {call}"));
        let changed = of(Topic::Written).chain(of(Topic::Edited));
        [
            (
                "Done",
                texts(Topic::DoneTask).chain(texts(Topic::Effect)).collect(),
            ),
            (
                "Not done",
                goal.chain(texts(Topic::Task))
                    .chain(running)
                    .chain(pending)
                    .collect(),
            ),
            (
                "Next minimal action",
                next_action(&self.memory).into_iter().collect(),
            ),
            ("Verification", texts(Topic::Test).collect()),
            (
                "Files to load next time",
                changed
                    .filter(|fact| !is_private(&fact.key))
                    .map(|fact| quoted(&fact.text))
                    .collect(),
            ),
        ]
    }

    fn record_section(&self, room: Room) -> List {
        let Some(last_turn) = standing::last_turn(&self.memory.record) else {
            return List {
                text: String::new(),
                ..List::default()
            };
        };
        let framed = |list: &str, shortened| {
            format!(
                "\n## The record\n\nWhat was said and done, oldest first; \"you\" is the session's \
                 agent. A later entry overrides an earlier one. {WHO_SPEAKS} {}\n\n{list}\n\nAt \
                 the end of this record, {last_turn}.\n",
                omissions(shortened, room.reader)
            )
        };
        let frame = size(&framed("", Shortened::SOME));
        let list = self.list(Layout::whole(room.less(frame)));
        List {
            text: framed(&list.text, list.shortened),
            ..list
        }
    }
}

/// A file of settings or keys is nothing to load into another session.
fn is_private(path: &str) -> bool {
    file_name(path).starts_with(".env") || path.ends_with(".key") || path.ends_with(".pem")
}

fn section(page: &mut String, heading: &str, rows: impl Iterator<Item = String>) {
    let body: String = rows.map(|row| format!("- {row}\n")).collect();
    if !body.is_empty() {
        *page += &format!("\n## {heading}\n\n{body}");
    }
}

/// What to do next, if the transcript shows something to be under way.
fn next_action(memory: &Memory) -> Option<String> {
    let record = &memory.record;
    let last = record.latest()?;
    if last.progress == Progress::Finished
        && let Some((_, question)) = unanswered(record)
    {
        let question = quoted(&one_line(question, QUESTION));
        return Some(format!(
            "The agent's last question has no answer yet: {question}"
        ));
    }
    let mut tasks = memory.facts.of(Topic::Task);
    if let Some(task) = tasks.find(|task| task.stage == Some(Stage::Active)) {
        return Some(format!("The task in progress: {}", quoted(&task.text)));
    }
    let unfinished =
        last.progress == Progress::Working && record.messages.iter().any(Message::starts_turn);
    unfinished
        .then(|| "The agent had not finished its turn on the user's last message, below.".into())
}
