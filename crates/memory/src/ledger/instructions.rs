//! The instruction files that the client gave the agent, and gives it again after a compaction.

use std::collections::VecDeque;

use freeboard_core::queue::push_bounded;
use freeboard_core::secret::mask;
use freeboard_core::text::head;
use serde::{Deserialize, Serialize};

/// How many files are held.
const MOST_FILES: usize = 5;
/// How many bytes are held of each.
const LONGEST: usize = 32_000;

/// The latest few files, each as its path and its masked text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InstructionFiles(VecDeque<(String, String)>);

impl InstructionFiles {
    /// Holds a file, in place of any earlier text of it.
    pub fn put(&mut self, path: &str, text: &str) {
        self.0.retain(|(known, _)| known != path);
        let file = (path.into(), mask(head(text, LONGEST)).into());
        push_bounded(&mut self.0, file, MOST_FILES);
    }

    /// The text of each file.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, text)| text.as_str())
    }
}
