//! What two Freeboards say to each other: one JSON value a line, over a command's stdin and stdout.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::sessions::Flags;

/// Releases with the same number work together. It goes up when a request or an answer changes by
/// more than a new field.
pub const PROTOCOL: u32 = 1;
/// The command that the other machine runs.
pub const SERVE: &str = "serve";
/// The longest line that either end accepts, in MiB. Parsed JSON can take twenty times the memory
/// of its text.
pub const LINE_MIB: usize = 8;
/// The same in bytes.
pub const LINE_BYTES: usize = LINE_MIB << 20;

/// The first line that the other machine prints. Its shape never changes.
#[derive(Serialize, Deserialize)]
pub struct Greeting {
    /// Its version of Freeboard.
    pub freeboard: String,
    /// The number of the protocol that it speaks.
    pub protocol: u32,
    /// The time by its clock.
    pub now: Timestamp,
}

impl Greeting {
    /// This program's greeting.
    pub fn now() -> Self {
        Self {
            freeboard: env!("CARGO_PKG_VERSION").into(),
            protocol: PROTOCOL,
            now: Timestamp::now(),
        }
    }
}

/// A line that is sent to the other machine.
#[derive(Serialize, Deserialize)]
pub struct Question {
    /// The number that its replies carry.
    pub id: u64,
    /// A [`LinkRequest`] or a session's request. It is parsed later, so that an unknown one can be
    /// refused by its id.
    pub ask: Value,
}

/// A line that the other machine sends back.
#[derive(Serialize, Deserialize)]
pub struct Reply {
    /// The number of the question.
    pub id: u64,
    /// What came of it.
    pub answer: Answer,
}

/// What came of a question.
#[derive(Serialize, Deserialize)]
pub enum Answer {
    /// What was asked for.
    #[serde(rename = "Ok")]
    Given(Value),
    /// Why it could not be done, in words for the user.
    #[serde(rename = "Err")]
    Failed(String),
}

impl Reply {
    /// The line that carries an outcome. An answer that is too long for the other end becomes a
    /// failure that says so.
    pub fn line(id: u64, outcome: anyhow::Result<Value>) -> String {
        let line_of = |answer| json!(Self { id, answer }).to_string();
        let line = line_of(match outcome {
            Ok(value) => Answer::Given(value),
            Err(error) => Answer::Failed(format!("{error:#}")),
        });
        if line.len() < LINE_BYTES {
            return line;
        }
        line_of(Answer::Failed(format!(
            "the answer is over {LINE_MIB} MiB, which is too much to send; run `freeboard` on that \
             machine to see it"
        )))
    }
}

/// A request that concerns the other machine as a whole.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "name", content = "args", rename_all = "snake_case")]
pub enum LinkRequest {
    /// Asks for an empty answer, to learn that the link still works.
    Ping,
    /// Asks for one snapshot.
    Survey(Flags),
    /// Asks for a snapshot now, and for another whenever it changes.
    Watch(Flags),
    /// Runs one command of the command line, and asks what it printed.
    Run {
        /// The arguments after `freeboard`.
        words: Vec<String>,
        /// Whether an agent ran the command, and not the user.
        by_agent: bool,
    },
}

/// The answer to [`LinkRequest::Run`].
#[derive(Serialize, Deserialize)]
pub struct Printed {
    /// The command's stdout.
    pub out: String,
    /// The command's stderr.
    pub err: String,
    /// The command's exit code.
    pub code: u8,
}

#[test]
fn an_answer_that_is_too_long_becomes_a_failure() {
    let line = Reply::line(7, Ok("a".repeat(LINE_BYTES).into()));
    assert!(line.starts_with(r#"{"id":7,"answer":{"Err":"the answer is over 8 MiB"#));
}
