//! One piece of a session's working state.

use freeboard_core::event::Line;
use freeboard_core::secret::mask;
use freeboard_core::text::{one_line, stable_hash};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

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
    /// The agent asked, and the user has not answered.
    Awaiting,
    /// A promised note or changelog entry. Only pins in the store's format 1 have this.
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
            Self::Objective | Self::Request | Self::Rule | Self::Decision | Self::Todo => {
                Priority::High
            }
            Self::DeadEnd | Self::Blocker | Self::Identifier | Self::File => Priority::Medium,
            Self::Note | Self::TestResult => Priority::Low,
        }
    }
}

impl Item {
    pub(crate) fn new(
        kind: Kind,
        speaker: Speaker,
        text: String,
        line: Line,
        at: Option<Timestamp>,
    ) -> Self {
        Self {
            id: id_of(speaker, &text),
            kind,
            speaker,
            text,
            question: None,
            line,
            at,
            stage: None,
        }
    }

    /// Only the user sets an objective, a request or a rule: from the agent they are notes.
    pub fn pin(text: &str, kind: Kind, speaker: Speaker, at: Timestamp) -> Self {
        let users_alone = matches!(kind, Kind::Objective | Kind::Request | Kind::Rule);
        let kind = if speaker == Speaker::Agent && users_alone {
            Kind::Note
        } else {
            kind
        };
        Self::new(kind, speaker, one_line(&mask(text), PIN_LIMIT), 0, Some(at))
    }

    pub(crate) fn answering(mut self, question: Option<String>) -> Self {
        self.question = question;
        self.id = id_of(self.speaker, &self.wording());
        self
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
}

/// Stored pins and dismissals name items by this, so it never changes.
pub(crate) fn id_of(speaker: Speaker, wording: &str) -> String {
    let hash = stable_hash(format!("{speaker:?} {wording}").as_bytes());
    format!("{:07x}", (hash ^ hash >> 32) & 0xfff_ffff)
}
