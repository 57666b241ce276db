//! The working state and the handoff, as Markdown. Both hold the record and the facts, and guess at nothing.

use freeboard_core::text::{file_name, one_line};
use serde::Serialize;
use ts_rs::TS;

use super::record::Layout;
use super::restore::RECORD_LIMIT;
use super::sections::{self, Section};
use crate::audit::{Assessment, Finding};
use crate::item::Stage;
use crate::judge::answers::unanswered;
use crate::ledger::Ledger;
use crate::ledger::facts::{Fact, Topic};
use crate::ledger::record::{Message, Progress};

/// The room for a page's facts, in characters.
const FACTS: usize = 12_000;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Handoff {
    pub headline: String,
    pub markdown: String,
}

impl Ledger {
    /// The session's title, else the start of its first message that is more than a greeting.
    pub fn headline(&self) -> String {
        let first = || {
            self.messages()
                .iter()
                .filter(|message| message.starts_turn())
                .take(3)
                .map(|message| &message.text)
        };
        let words = self
            .title
            .as_ref()
            .or_else(|| first().find(|text| text.len() > 20))
            .or_else(|| first().find(|text| !text.is_empty()));
        words.map_or_else(|| "Untitled session".into(), |words| one_line(words, 100))
    }
}

impl Assessment {
    pub fn state(&self, headline: &str) -> String {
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
        .0;
        page.push('\n');
        let rules = standing().filter(|found| found.lasting && !found.pinned);
        section(
            &mut page,
            "Worded by the user as lasting rules",
            rules.map(|found| format!("{} _({})_", found.item.text, found.item.id)),
        );
        page + &self.record_section(RECORD_LIMIT)
    }

    /// The record takes what the facts leave of `room`.
    pub fn handoff(&self, headline: &str, room: usize) -> Handoff {
        let facts = &self.memory.facts;
        let dismissed = |fact: &&Fact| {
            self.items
                .iter()
                .any(|found| found.dismissed.is_some() && found.item.text == fact.text)
        };
        let of = |topic| facts.of(topic).filter(move |fact| !dismissed(fact));
        let texts = |topic| of(topic).map(|fact| fact.text.clone());
        let mut page = format!("# {headline}\n");
        section(
            &mut page,
            "Done",
            texts(Topic::DoneTask).chain(texts(Topic::Effect)),
        );
        let running = texts(Topic::Running)
            .map(|text| format!("Started in the background, with no result seen: {text}"));
        section(
            &mut page,
            "Not done",
            texts(Topic::Goal)
                .map(|goal| format!("The goal: {goal}"))
                .chain(texts(Topic::Task))
                .chain(running),
        );
        section(
            &mut page,
            "Next minimal action",
            self.next_action().into_iter(),
        );
        let changed = || of(Topic::Written).chain(of(Topic::Edited));
        section(&mut page, "Verification", texts(Topic::Test));
        // A file of settings or keys is nothing to load into another session.
        let is_private = |fact: &Fact| {
            file_name(&fact.key).starts_with(".env")
                || fact.key.ends_with(".key")
                || fact.key.ends_with(".pem")
        };
        section(
            &mut page,
            "Files to load next time",
            changed()
                .filter(|fact| !is_private(fact))
                .map(|fact| fact.text.clone()),
        );
        let shown_above = [
            Section::Done,
            Section::Tasks,
            Section::Running,
            Section::Goal,
            Section::Files,
        ]
        .map(Some);
        let rest = self.items.iter().filter(|found| {
            found.dismissed.is_none()
                && (found.topic() != Some(Topic::Test) || of(Topic::Command).next().is_some())
                && !shown_above.contains(&Section::of(found))
        });
        let row = |found: &Finding, section| sections::row(&found.item, section);
        page = page.trim_end().to_owned()
            + &sections::write(rest, room / 4, |heading| format!("## {heading}\n"), row).0
            + "\n";
        page += &self.record_section(room.saturating_sub(page.len() + 600).min(RECORD_LIMIT));
        Handoff {
            headline: headline.into(),
            markdown: page,
        }
    }

    /// Only what the transcript shows to be under way.
    fn next_action(&self) -> Option<String> {
        let record = &self.memory.record;
        let last = record
            .messages
            .iter()
            .rfind(|message| !message.is_aside())?;
        let question = unanswered(record).filter(|_| last.progress == Progress::Finished);
        let active = self
            .memory
            .facts
            .of(Topic::Task)
            .find(|task| task.stage == Some(Stage::Active));
        let request = record
            .messages
            .iter()
            .rfind(|message| Message::starts_turn(message))
            .filter(|_| last.progress == Progress::Working);
        (question.map(|(_, question)| {
            format!(
                "The agent's last question has no answer yet: {}",
                one_line(question, 300)
            )
        }))
        .or_else(|| active.map(|task| format!("The task in progress: {}", task.text)))
        .or_else(|| {
            request.map(|_| {
                "The agent had not finished its turn on the user's last message, below.".into()
            })
        })
    }

    fn record_section(&self, room: usize) -> String {
        let Some(standing) = self.standing() else {
            return String::new();
        };
        let conversation = self.conversation(Layout {
            room,
            from: 0,
            replies: true,
            skip_preserved: false,
            reader: None,
        });
        format!(
            "\n## The record\n\nWhat the user said, word for word and oldest first; \"you\" is the session's agent. A later message \
             overrides an earlier one.\n\n{conversation}\n\nAt the end of this record, {standing}.\n"
        )
    }
}

fn section(page: &mut String, heading: &str, rows: impl Iterator<Item = String>) {
    let body: String = rows.map(|row| format!("- {row}\n")).collect();
    if !body.is_empty() {
        *page += &format!("\n## {heading}\n\n{body}");
    }
}
