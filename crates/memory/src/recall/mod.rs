//! What a search looks for, and how well a text answers it.

mod query;
mod spelling;

use freeboard_core::event::Line;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::query::{Counts, Frequencies, Query};

/// The kind of text that a search has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "RecallOrigin")]
pub enum Origin {
    /// The user's words.
    User,
    /// The agent's prose.
    Agent,
    /// What the agent put into a tool.
    Command,
    /// What came back from a tool, or from another speaker who is neither the user nor the agent.
    Tool,
    /// A compaction's summary.
    Summary,
}

impl Origin {
    /// Its name in a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "the user",
            Self::Agent => "the agent",
            Self::Command => "a tool call",
            Self::Tool => "a tool's output",
            Self::Summary => "a summary",
        }
    }

    /// What it adds to a score.
    pub fn points(self) -> u32 {
        match self {
            Self::User => 80,
            Self::Agent => 50,
            Self::Summary => 20,
            Self::Command => 10,
            Self::Tool => 0,
        }
    }
}

/// The part of one text that best answers a query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Excerpt {
    /// The transcript's line that holds it.
    pub line: Line,
    /// When it was written.
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    /// The kind of text.
    pub origin: Origin,
    /// Who wrote it, where that is not the user, the agent or a tool: a teammate, say.
    #[serde(default)]
    pub speaker: Option<String>,
    /// The passage, masked and on one line.
    pub text: String,
    /// How well it answers. Scores compare only within one search.
    pub score: u32,
    /// The whole message, where there are few matches.
    pub whole: Option<String>,
}
