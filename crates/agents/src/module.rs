//! What the plugin's module reports from inside a client, and what it is told to do.

use std::path::PathBuf;

use freeboard_core::event::Tokens;
use freeboard_core::snapshot::State;
use freeboard_core::turn::quoted;
use jiff::Timestamp;
use serde::Serialize;

use crate::json::Json;

/// Why the module reports.
#[derive(Clone, Debug, PartialEq)]
pub enum Occasion {
    /// It was loaded, or its session began.
    Started,
    /// The agent ended its turn.
    TurnEnded,
    /// Esc or an error ended the turn.
    TurnStopped,
    /// The file that it watches changed, or the time that it was given came.
    Woken,
    /// The compaction that it was told to start has ended well.
    Compacted,
    /// The user pressed Esc during the compaction.
    CompactionCancelled,
    /// The client could not compact, and gave this reason.
    CompactionFailed(String),
}

/// How a session stands, as seen from inside its client.
#[derive(Clone, Debug, PartialEq)]
pub struct ModuleReport {
    /// Why it reports.
    pub occasion: Occasion,
    /// `Unknown` on a client that does not say.
    pub state: State,
    /// The user has begun to type a prompt.
    pub typing: bool,
    /// A person is at the session.
    pub interactive: bool,
    /// The compaction window and the trigger, where the client does compact at one.
    pub limits: Option<(Tokens, Tokens)>,
    /// When the prompt cache goes cold, where the client says.
    pub cache_expires_at: Option<Timestamp>,
    /// How the session stood when its last turn ended. `None` before this process has had one.
    pub last_stop: Option<LastStop>,
}

/// What the client said of a session as a turn ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LastStop {
    /// The session was in plan mode.
    pub planning: bool,
    /// Whether commands or agents ran in the background. Older clients do not say.
    pub has_background_work: Option<bool>,
}

/// The module is inside a compaction that Freeboard asked for, and asks what to put in the
/// context's place.
#[derive(Clone, Debug, PartialEq)]
pub struct ReplaceCall {
    /// The context, oldest first.
    pub rows: Vec<ContextRow>,
    /// As in a report.
    pub last_stop: Option<LastStop>,
}

/// One message, or one block of one, in the client's context.
#[derive(Clone, Debug, PartialEq)]
pub struct ContextRow {
    /// The user's words, where the row is a prompt.
    pub prompt: Option<String>,
    /// Its size in characters.
    pub size: usize,
}

/// The answer to a [`ReplaceCall`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Replacement {
    /// The context becomes the record, and the rows from this index on.
    Context {
        /// The text that opens the new context.
        record: String,
        /// The first row that stays.
        keep_from: usize,
    },
    /// The context is not to be replaced, for this reason.
    Refused {
        /// The reason.
        refusal: String,
    },
}

/// How the module is to use a [`Replacement`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Replacing {
    /// In place of a summary. If it is refused, nothing is compacted.
    Only,
    /// In place of a summary. If it is refused, the client writes one.
    OrSummary,
    /// As what the client summarises, since the API refuses the context itself.
    ForSummary,
}

/// What the module is to do.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ModuleAnswer {
    /// Compact now, with these instructions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compact: Option<String>,
    /// Ask for a replacement of the context during that compaction, which is then started with
    /// these arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replace: Option<(Replacing, &'static str)>,
    /// A line to show.
    #[serde(rename = "systemMessage")]
    pub for_user: Option<String>,
    /// Report again when this file changes.
    pub watch: PathBuf,
    /// Or report again at this time, in milliseconds since 1970.
    pub wake_at: Option<i64>,
}

impl Occasion {
    /// From what the client `said` of a compaction, and whether its call `returned`. Under `-p` a
    /// failed one returns too.
    fn after_compacting(returned: bool, said: &str) -> Self {
        let without = |text: &'_ str, opening: &str| -> String {
            text.split_once(opening)
                .map_or(text, |(_, rest)| rest)
                .into()
        };
        if returned && (said.is_empty() || said.contains("Compacted")) {
            Self::Compacted
        } else if said.is_empty() || said.contains("Compaction canceled") {
            Self::CompactionCancelled
        } else {
            let error = without(said, "$.session.compact: ");
            Self::CompactionFailed(quoted(&without(&error, "Error during compaction: ")))
        }
    }
}

impl LastStop {
    fn parse(stop: Json) -> Option<Self> {
        let tasks = stop.get("background_tasks");
        stop.exists().then(|| Self {
            planning: stop.get("permission_mode").raw() == b"plan",
            has_background_work: tasks.exists().then(|| !tasks.items().is_empty()),
        })
    }
}

impl ReplaceCall {
    pub(crate) fn parse<'a>(field: impl Fn(&str) -> Json<'a>) -> Self {
        Self {
            rows: crate::claude_code::context_rows(field("rows")),
            last_stop: LastStop::parse(field("stop")),
        }
    }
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
                b"compacted" => Occasion::after_compacting(true, &field("said").text()),
                b"not_compacted" => Occasion::after_compacting(false, &field("said").text()),
                _ => Occasion::Woken,
            },
            state: match field("status").raw() {
                b"busy" => State::Busy,
                b"waiting" => State::Waiting,
                b"idle" => State::Idle,
                _ => State::Unknown,
            },
            last_stop: LastStop::parse(field("stop")),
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
