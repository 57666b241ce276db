//! What two Freeboards say to each other: one JSON value a line, over a command's stdin and stdout.

use freeboard_core::event::{Line, Tokens};
use freeboard_memory::{Dismissal, Kind};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::conversation::Anchor;
use crate::sessions::Flags;

/// Releases with the same number work together. It goes up when a request or an answer changes by more than a new field.
pub const PROTOCOL: u32 = 1;
/// The command that the other machine runs.
pub const SERVE: &str = "serve";

/// The first line that the other machine prints. Its shape never changes.
#[derive(Serialize, Deserialize)]
pub struct Greeting {
    pub freeboard: String,
    pub protocol: u32,
    pub now: Timestamp,
}

impl Greeting {
    pub fn now() -> Self {
        Self {
            freeboard: env!("CARGO_PKG_VERSION").into(),
            protocol: PROTOCOL,
            now: Timestamp::now(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Question {
    pub id: u64,
    /// An [`Ask`], which is parsed later so that an unknown one can be refused by its id.
    pub ask: Value,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub id: u64,
    pub answer: Result<Value, String>,
}

/// Those about one session have the names and arguments of the app's own requests, which it passes on unchanged.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "name", content = "args", rename_all = "snake_case")]
pub enum Ask {
    Ping,
    Survey(Flags),
    /// Answered again whenever the snapshot changes.
    Watch(Flags),
    /// One command of the command line.
    Run {
        words: Vec<String>,
        by_agent: bool,
    },
    Mute {
        id: String,
        muted: bool,
    },
    SetTrigger {
        id: String,
        trigger: Option<Tokens>,
    },
    Timeline {
        session: String,
    },
    Explain {
        session: String,
    },
    RequestCompaction {
        session: String,
    },
    Prepare {
        session: String,
    },
    CancelCompact {
        session: String,
    },
    SetAutopilot {
        session: String,
        on: bool,
    },
    Review {
        session: String,
    },
    State {
        session: String,
    },
    Handoff {
        session: String,
    },
    SaveHandoff {
        session: String,
    },
    Recall {
        session: String,
        query: String,
    },
    Conversation {
        session: String,
        anchor: Anchor,
    },
    ConversationName {
        session: String,
    },
    Entry {
        session: String,
        line: Line,
    },
    PinText {
        session: String,
        text: String,
        kind: Kind,
    },
    Pin {
        session: String,
        item: String,
        pinned: bool,
    },
    Dismiss {
        session: String,
        item: String,
        reason: Option<Dismissal>,
    },
    Promote {
        session: String,
        item: String,
        apply: bool,
    },
}

impl Ask {
    /// The most excerpts that `Recall` gives.
    pub const EXCERPTS: usize = 30;
}

/// The answer to [`Ask::Run`].
#[derive(Serialize, Deserialize)]
pub struct Printed {
    pub out: String,
    pub err: String,
    pub code: u8,
}
