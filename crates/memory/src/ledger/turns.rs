//! Counts a session's turns: its prompts, replies and tool results.

use std::collections::VecDeque;

use freeboard_core::event::Line;
use freeboard_core::queue::push_bounded;
use serde::{Deserialize, Serialize};

/// A compaction preserves a few of the latest turns at most.
const LINES_KEPT: usize = 200;

/// How many turns there have been, and where the latest ones start.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Turns {
    pub count: u64,
    latest_lines: VecDeque<Line>,
}

impl Turns {
    /// Counts a turn that starts on this line.
    pub fn add(&mut self, line: Line) {
        self.count += 1;
        push_bounded(&mut self.latest_lines, line, LINES_KEPT);
    }

    /// How many of the latest turns start on one of these lines.
    pub fn among(&self, lines: &[Line]) -> u64 {
        let starts = self.latest_lines.iter();
        starts.filter(|start| lines.contains(start)).count() as u64
    }
}
