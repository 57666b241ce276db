//! Finds a compaction, which the log does not mark. The client reopens its file, as it does to
//! resume, and then writes the summary as a prompt, a fixed reply to it, the kept tail again under
//! new ids, and the time.

use freeboard_core::event::{Cause, Line};
use freeboard_core::text::stable_hash;
use serde::{Deserialize, Serialize};

/// The reply that the client puts after a summary.
pub const ACKNOWLEDGEMENT: &str = "Got it. Thanks for the additional context!";

/// How much of that pattern the last lines were.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Pattern {
    #[default]
    None,
    /// The file was reopened on this line.
    Reopened(Line),
    /// The next line was a prompt. It is a summary if the fixed reply follows, and else the user's.
    Doubtful { line: Line, record: String },
    /// The kept tail is being written.
    Copying(Compaction),
    /// The compaction is whole, and the next line tells what started it.
    Written(Compaction),
}

/// A compaction that has been found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compaction {
    /// The line of its summary.
    pub line: Line,
    pub id: String,
    pub summary: String,
    /// Each of the user's prompts in the kept tail, by a hash of its new id, with the line of that
    /// copy.
    pub copied_prompts: Vec<(u64, Line)>,
    /// The size of the kept tail.
    pub copied_bytes: u64,
}

/// How the id of a summary's compaction ends. A request holds the summary's text and nothing else
/// of it.
pub fn mark(summary: &str) -> String {
    format!(":{:016x}", stable_hash(summary.trim().as_bytes()))
}

/// The terminal logs an empty notice after `/compress`. A script's session logs none, and cannot
/// type that.
pub fn cause(kind: &[u8], content: &[u8]) -> Cause {
    if kind == b"info" && content == b"\"\"" {
        Cause::Manual
    } else {
        Cause::Auto
    }
}
