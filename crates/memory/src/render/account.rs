//! Where a session stands and what it got done, for a person who was away.

use freeboard_core::event::Via;
use freeboard_core::text::one_line;
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use crate::item::Stage;
use crate::judge::answers::unanswered;
use crate::ledger::Ledger;
use crate::ledger::facts::Topic;
use crate::ledger::record::{Message, Occasion, Progress};

/// How the latest turn stands, as far as the transcript shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LastTurn {
    Unfinished,
    Finished,
    /// It finished with a question that has no answer yet.
    Asked,
    /// The user or an error cut it short.
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Account {
    pub last_turn: LastTurn,
    /// When the user last said anything.
    #[ts(type = "string | null")]
    pub last_heard: Option<Timestamp>,
    /// The tool call that has no result yet.
    pub pending_call: Option<String>,
    /// Commits, pushes and whatever else reached outside the working copy, oldest first.
    pub effects: Vec<String>,
    pub last_test: Option<String>,
    pub test_failed: bool,
    /// The end of the agent's latest reply.
    pub last_words: Option<String>,
}

impl Ledger {
    /// `since` bounds the effects alone.
    pub fn account(&self, since: Timestamp) -> Account {
        let memory = self.memory();
        let (record, facts) = (&memory.record, &memory.facts);
        let last_turn = match record
            .messages
            .iter()
            .rfind(|message| !message.is_aside())
            .map(|last| last.progress)
        {
            Some(Progress::Working) => LastTurn::Unfinished,
            Some(Progress::Interrupted) => LastTurn::Interrupted,
            _ if unanswered(record).is_some() => LastTurn::Asked,
            _ => LastTurn::Finished,
        };
        let test = facts.of(Topic::Test).max_by_key(|test| test.line);
        Account {
            last_turn,
            last_heard: record.messages.iter().rev().find_map(|message| message.at),
            pending_call: facts
                .pending_call()
                .filter(|_| last_turn == LastTurn::Unfinished),
            effects: facts
                .of(Topic::Effect)
                .filter(|fact| fact.at >= Some(since))
                .map(|fact| one_line(&fact.text, 200))
                .collect(),
            last_test: test.map(|test| one_line(&test.text, 240)),
            test_failed: test.is_some_and(|test| test.stage == Some(Stage::Failing)),
            last_words: record
                .messages
                .iter()
                .rev()
                .find_map(|message| message.reply.clone()),
        }
    }

    /// How many turns the user has started, leaving out Freeboard's own slash commands.
    pub fn prompts_to_the_agent(&self) -> usize {
        let is_own = |message: &Message| match &message.occasion {
            Occasion::Typed(Via::Command(name)) => {
                name.trim_start_matches('/').starts_with("freeboard:")
            }
            _ => false,
        };
        self.messages()
            .iter()
            .filter(|message| message.starts_turn() && !is_own(message))
            .count()
    }
}
