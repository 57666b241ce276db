//! One piece of a session's working state.

use std::sync::OnceLock;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::secret::mask;
use super::words::{self, Stem};
use crate::event::Line;
use crate::text::{one_line, stable_hash};

/// The longest text that can be pinned, in characters.
pub const PIN_LIMIT: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Objective,
    Request,
    Rule,
    Decision,
    Todo,
    DeadEnd,
    Blocker,
    Identifier,
    Note,
    File,
    TestResult,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    User,
    Agent,
}

/// Where an item stands, for the kinds that have more than one stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The agent asked, and the user has not yet approved.
    Awaiting,
    /// A note, changelog or documentation update that was promised and is not yet written.
    Owed,
    /// A task in progress.
    Active,
    /// A request that the agent has replied to.
    Answered,
    /// A file that was changed, not only read.
    Changed,
    /// A test run that failed.
    Failing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Priority {
    High,
    Medium,
    Low,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Item {
    /// Made from the speaker and the words, so it is the same in every audit and every copy of the session.
    pub id: String,
    pub kind: Kind,
    pub speaker: Speaker,
    pub text: String,
    /// The agent's words that this answers.
    pub question: Option<String>,
    /// Where it was first said; 0 for a pin, which is in no transcript.
    pub line: Line,
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    pub stage: Option<Stage>,
}

/// An item with what the ledger needs to follow, rank and judge it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Tracked {
    pub item: Item,
    /// The line and turn of its latest mention.
    pub last_line: Line,
    pub turn: u64,
    /// What stands for it: a name, a path, a command or a task's id.
    pub key: Option<String>,
    /// What is judged, where the text starts with the heading of its list.
    claim: Option<String>,
    /// From 0 to 100: how much it deserves a place in a brief.
    pub weight: u8,
    /// It clearly still matters, so its absence may raise an alarm.
    pub firm: bool,
    /// It was in the report that ended a turn.
    pub reported: bool,
    /// The number of the latest compaction that kept it.
    pub kept_by: Option<u32>,
    #[serde(skip)]
    stems: OnceLock<Vec<Stem>>,
}

/// Where the fold stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Spot {
    pub line: Line,
    pub at: Option<Timestamp>,
    pub turn: u64,
}

impl Kind {
    pub const ALL: [Self; 11] = [
        Self::Objective,
        Self::Request,
        Self::Rule,
        Self::Decision,
        Self::Todo,
        Self::DeadEnd,
        Self::Blocker,
        Self::Identifier,
        Self::Note,
        Self::File,
        Self::TestResult,
    ];

    /// As JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::DeadEnd => "dead_end",
            Self::TestResult => "test_result",
            _ => self.noun(),
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Objective => "objective",
            Self::Request => "request",
            Self::Rule => "rule",
            Self::Decision => "decision",
            Self::Todo => "todo",
            Self::DeadEnd => "dead end",
            Self::Blocker => "blocker",
            Self::Identifier => "identifier",
            Self::Note => "note",
            Self::File => "file",
            Self::TestResult => "test result",
        }
    }

    pub fn priority(self) -> Priority {
        match self {
            Self::Objective | Self::Request | Self::Rule | Self::Decision | Self::Todo => Priority::High,
            Self::DeadEnd | Self::Blocker | Self::Identifier | Self::File => Priority::Medium,
            Self::Note | Self::TestResult => Priority::Low,
        }
    }
}

impl Item {
    /// Only the user sets an objective, a request or a rule: from the agent they are notes.
    pub fn pin(text: &str, kind: Kind, speaker: Speaker, at: Timestamp) -> Self {
        let users_alone = matches!(kind, Kind::Objective | Kind::Request | Kind::Rule);
        let kind = if speaker == Speaker::Agent && users_alone { Kind::Note } else { kind };
        let spot = Spot { at: Some(at), ..Spot::default() };
        Tracked::new(kind, speaker, one_line(&mask(text), PIN_LIMIT), spot, 100).item
    }

    pub fn is_id(text: &str) -> bool {
        text.len() == 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// The words, after the question that they answer.
    pub fn wording(&self) -> String {
        match &self.question {
            Some(question) => format!("(asked: {question}) {}", self.text),
            None => self.text.clone(),
        }
    }

    fn identify(&mut self) {
        let hash = stable_hash(format!("{:?} {}", self.speaker, self.wording()).as_bytes());
        self.id = format!("{:07x}", (hash ^ hash >> 32) & 0xfff_ffff);
    }
}

impl Tracked {
    pub fn new(kind: Kind, speaker: Speaker, text: String, spot: Spot, weight: u8) -> Self {
        let Spot { line, at, turn } = spot;
        let mut item = Item { id: String::new(), kind, speaker, text, question: None, line, at, stage: None };
        item.identify();
        Self {
            item,
            last_line: line,
            turn,
            key: None,
            claim: None,
            weight,
            firm: false,
            reported: false,
            kept_by: None,
            stems: OnceLock::new(),
        }
    }

    pub fn pinned(item: &Item) -> Self {
        let firm = item.speaker == Speaker::User;
        Self { item: item.clone(), firm, ..Self::new(item.kind, item.speaker, String::new(), Spot::default(), 100) }
    }

    pub fn keyed(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    pub fn staged(mut self, stage: Option<Stage>) -> Self {
        self.item.stage = stage;
        self
    }

    pub fn answering(mut self, question: Option<String>) -> Self {
        self.item.question = question;
        self.item.identify();
        self
    }

    pub fn claiming(self, claim: &str) -> Self {
        Self { claim: (claim != self.item.text).then(|| claim.into()), ..self }
    }

    pub fn claim(&self) -> &str {
        self.claim.as_deref().unwrap_or(&self.item.text)
    }

    pub fn stems(&self) -> &[Stem] {
        self.stems.get_or_init(|| words::stems(&words::split(self.claim())))
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.item.kind == kind
    }

    pub fn by_user(&self) -> bool {
        self.item.speaker == Speaker::User
    }

    /// Its weight at `turn`. The agent's findings fade faster than the user's words; what is firm does not fade.
    pub fn rank(&self, turn: u64) -> i64 {
        let age = turn.saturating_sub(self.turn) as i64;
        let fade = match self.item.speaker {
            _ if self.firm => 0,
            Speaker::User => (age / 100).min(20),
            Speaker::Agent => age / 20,
        };
        i64::from(self.weight) - fade
    }
}
