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

/// The most characters that are given of an effect, and of a test's result.
const EFFECT_CHARS: usize = 200;
const TEST_CHARS: usize = 240;

/// How the latest turn stands, as far as the transcript shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LastTurn {
    /// The agent has not come to its end.
    Unfinished,
    /// The agent stopped by itself.
    Finished,
    /// It finished with a question that has no answer yet.
    Asked,
    /// The user or an error cut it short.
    Interrupted,
}

/// Where a session stands, and what it got done.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Account {
    /// How its latest turn stands.
    pub last_turn: LastTurn,
    /// When the user last said anything.
    #[ts(type = "string | null")]
    pub last_heard: Option<Timestamp>,
    /// The tool call that has no result yet.
    pub pending_call: Option<String>,
    /// Commits, pushes and whatever else reached outside the working copy, oldest first.
    pub effects: Vec<String>,
    /// The latest run of tests, with its result.
    pub last_test: Option<String>,
    /// Whether that run failed.
    pub test_failed: bool,
    /// The end of the agent's latest reply.
    pub last_words: Option<String>,
}

impl Account {
    /// The account of a session, with the effects that it has had `since` then.
    pub fn of(ledger: &Ledger, since: Timestamp) -> Self {
        let memory = ledger.memory();
        let record = &memory.record;
        let facts = &memory.facts;
        let last_turn = match record.latest().map(|last| last.progress) {
            Some(Progress::Working) => LastTurn::Unfinished,
            Some(Progress::Interrupted) => LastTurn::Interrupted,
            _ if unanswered(record).is_some() => LastTurn::Asked,
            _ => LastTurn::Finished,
        };
        let test = facts.of(Topic::Test).max_by_key(|test| test.line);
        Self {
            last_turn,
            last_heard: record.messages.iter().rev().find_map(|message| message.at),
            pending_call: if last_turn == LastTurn::Unfinished {
                facts.pending_call()
            } else {
                None
            },
            effects: facts
                .of(Topic::Effect)
                .filter(|fact| fact.at >= Some(since))
                .map(|fact| one_line(&fact.text, EFFECT_CHARS))
                .collect(),
            last_test: test.map(|test| one_line(&test.text, TEST_CHARS)),
            test_failed: test.is_some_and(|test| test.stage == Some(Stage::Failing)),
            last_words: record
                .messages
                .iter()
                .rev()
                .find_map(|message| message.reply.as_deref().map(String::from)),
        }
    }
}

/// How many turns the user has started, leaving out Freeboard's own slash commands.
pub fn prompts_to_the_agent(ledger: &Ledger) -> usize {
    let is_own = |message: &Message| match &message.occasion {
        Occasion::Typed(Via::Command(name)) => {
            name.trim_start_matches('/').starts_with("freeboard:")
        }
        _ => false,
    };
    ledger
        .messages()
        .iter()
        .filter(|message| message.starts_turn() && !is_own(message))
        .count()
}
