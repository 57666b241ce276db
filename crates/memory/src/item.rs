//! One piece of a session's working state.

use freeboard_core::event::Line;
use freeboard_core::secret::mask;
use freeboard_core::text::{one_line, stable_hash};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The longest text that can be pinned, in characters.
pub const PIN_LIMIT: usize = 1_000;
/// How many hexadecimal digits an item's id has.
const ID_DIGITS: usize = 7;

/// What sort of thing an item is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// What the session is for.
    Objective,
    /// Something that the user asked for.
    Request,
    /// An order about how to work.
    Rule,
    /// A choice that was made.
    Decision,
    /// An open task.
    Todo,
    /// An approach that did not work.
    DeadEnd,
    /// A failure that holds the work up.
    Blocker,
    /// A name that the work needs, such as a branch or a pull request.
    Identifier,
    /// Anything else worth knowing.
    Note,
    /// A file that was written or edited.
    File,
    /// How a run of tests came out.
    TestResult,
}

/// Whose words an item is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    /// The user's own.
    User,
    /// The agent's, or a fact that its calls show.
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

/// How much the loss of an item matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Priority {
    /// Its loss fails a summary.
    High,
    /// The agent would have to find it out again.
    Medium,
    /// The agent can do without it.
    Low,
}

/// One piece of a session's working state: a sentence of the user's, a fact or a pin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Item {
    /// Made from the speaker and the words, so it is the same in every audit and every copy of the
    /// session.
    pub id: String,
    /// What sort of thing it is.
    pub kind: Kind,
    /// Whose words it is.
    pub speaker: Speaker,
    /// Its words, masked.
    pub text: String,
    /// The agent's words that this answers.
    pub question: Option<String>,
    /// Where it was first said; 0 for a pin, which is in no transcript.
    pub line: Line,
    /// When it was said, where that is known.
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    /// Where it stands, if its kind has stages.
    pub stage: Option<Stage>,
}

impl Kind {
    /// Every kind.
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

    /// The name that JSON has for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::DeadEnd => "dead_end",
            Self::TestResult => "test_result",
            _ => self.noun(),
        }
    }

    /// The word that people are shown.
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

    /// How much the loss of such an item matters.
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

    /// An item for words that were typed as a pin. Only the user sets an objective, a request or a
    /// rule: from the agent they are notes.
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

    /// Whether its words were given as a pin, and so are nowhere in the conversation.
    pub fn is_typed_pin(&self) -> bool {
        self.line == 0
    }

    /// Whether a text has the form of an item's id.
    pub fn is_id(text: &str) -> bool {
        text.len() == ID_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// The words, after the question that they answer.
    pub fn wording(&self) -> String {
        match &self.question {
            Some(question) => format!("(asked: {question}) {}", self.text),
            None => self.text.clone(),
        }
    }
}

/// An item's id. Stored pins and dismissals name items by this, so it never changes.
pub(crate) fn id_of(speaker: Speaker, wording: &str) -> String {
    let hash = stable_hash(format!("{speaker:?} {wording}").as_bytes());
    let folded = hash ^ (hash >> 32);
    let id = folded % 16_u64.pow(ID_DIGITS as u32);
    format!("{id:0ID_DIGITS$x}")
}
