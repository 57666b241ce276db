//! What the plugin's module reports from inside a client, and what it is told to do.

use std::path::PathBuf;

use freeboard_core::event::Tokens;
use freeboard_core::snapshot::State;
use jiff::Timestamp;
use serde::Serialize;

use crate::json::Json;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Occasion {
    Started,
    TurnEnded,
    /// By Esc or an error.
    TurnStopped,
    /// The file that it watches changed, or the time that it was given came.
    Woken,
    Compacted,
    /// The user pressed Esc, or the client would not.
    NotCompacted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ModuleReport {
    pub occasion: Occasion,
    /// `Unknown` on a client that does not say.
    pub state: State,
    pub typing: bool,
    pub interactive: bool,
    /// The compaction window and the trigger, where the client does compact at one.
    pub limits: Option<(Tokens, Tokens)>,
    pub cache_expires_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ModuleAnswer {
    /// Compact now, with these instructions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compact: Option<String>,
    #[serde(rename = "systemMessage")]
    pub for_user: Option<String>,
    /// Report again when this file changes, or at this time in milliseconds.
    pub watch: PathBuf,
    pub wake_at: Option<i64>,
}

impl ModuleReport {
    pub(crate) fn parse<'a>(field: impl Fn(&str) -> Json<'a>) -> Self {
        let limits = field("limits");
        // With the source `auto`, the client reports a threshold and does not act on it.
        let acts = limits.get("isAutoCompactEnabled").is_true()
            && limits.get("autocompactSource").raw() != b"auto";
        let counts = limits
            .get("rawMaxTokens")
            .number()
            .zip(limits.get("autoCompactThreshold").number());
        Self {
            occasion: match field("occasion").raw() {
                b"started" => Occasion::Started,
                b"turn_ended" => Occasion::TurnEnded,
                b"turn_stopped" => Occasion::TurnStopped,
                b"compacted" => Occasion::Compacted,
                b"not_compacted" => Occasion::NotCompacted,
                _ => Occasion::Woken,
            },
            state: match field("status").raw() {
                b"busy" => State::Busy,
                b"waiting" => State::Waiting,
                b"idle" => State::Idle,
                _ => State::Unknown,
            },
            typing: field("typing").is_true(),
            interactive: field("interactive").is_true(),
            limits: counts.filter(|(_, trigger)| acts && *trigger > 0),
            cache_expires_at: field("cache")
                .get("expiresAt")
                .number()
                .and_then(|time| Timestamp::from_millisecond(time as i64).ok()),
        }
    }
}
