//! What an instant compaction needs from Claude Code, and what it leaves in a transcript.

use freeboard_core::event::Line;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::wrappers;
use crate::json::Json;
use crate::module::ContextRow;

/// An instant compaction keeps fewer turns than this.
const PROMPTS_KEPT: usize = 8;

/// Knows the turns that an instant compaction kept when the client writes them again after its
/// boundary. Client 2.1.287 marks them in no way, but like later ones it gives each its original's
/// time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KeptTurns {
    /// The time of the latest record.
    latest: Option<Timestamp>,
    /// The latest prompts, each with its time and its line.
    prompts: Vec<(Timestamp, Line)>,
    /// The latest boundary's line, and the time of the last record before it.
    boundary: (Line, Option<Timestamp>),
    /// The records that come now are copies, until one is later than all before the boundary.
    is_copying: bool,
    /// For each prompt that was kept, the lines of its latest copy and of its original.
    copies: Vec<(Line, Line)>,
}

impl KeptTurns {
    /// Takes note of a record of the chain, and says whether it is a copy.
    pub fn is_copy(&mut self, line: Line, at: Option<Timestamp>, is_user: bool) -> bool {
        self.is_copying &= at.is_some() && at <= self.boundary.1;
        if !self.is_copying {
            return false;
        }
        if is_user
            && let Some((_, original)) = self.prompts.iter().find(|(time, _)| Some(*time) == at)
        {
            self.copies.push((line, *original));
        }
        true
    }

    pub fn note_time(&mut self, at: Option<Timestamp>) {
        self.latest = at.or(self.latest);
    }

    pub fn note_prompt(&mut self, line: Line, at: Option<Timestamp>) {
        self.prompts
            .drain(..self.prompts.len().saturating_sub(PROMPTS_KEPT));
        self.prompts.extend(at.map(|at| (at, line)));
    }

    /// It must come before the boundary's own time is noted.
    pub fn note_boundary(&mut self, line: Line) {
        self.boundary = (line, self.latest);
        self.copies.clear();
    }

    /// The record stands after the boundary, so the kept turns come next.
    pub fn start_copying(&mut self) {
        self.is_copying = true;
    }

    /// The lines before the boundary that are undone by going back to the line `after`, both ends
    /// left out.
    pub fn undone_originals(&mut self, after: Line) -> Option<(Line, Line)> {
        let (_, original) = self
            .copies
            .extract_if(.., |(copy, _)| *copy > after)
            .collect::<Vec<_>>()
            .into_iter()
            .next()?;
        Some((original - 1, self.boundary.0))
    }
}

/// The rows of the context, as the plugin's module reports them.
pub fn context_rows(rows: Json) -> Vec<ContextRow> {
    let row = |row: Json| ContextRow {
        prompt: row
            .get("text")
            .some_text()
            .and_then(|text| wrappers::typed(&text)),
        size: row.get("size").number().unwrap_or(0) as usize,
    };
    rows.items().into_iter().map(row).collect()
}

/// The client notes its permission mode between turns, in a record of its own.
pub fn switched_planning(tail: &[u8]) -> Option<bool> {
    for line in tail.rsplit(|byte| *byte == b'\n') {
        let record = Json::parse(line);
        match record.get("type").raw() {
            b"permission-mode" => return Some(record.get("permissionMode").raw() == b"plan"),
            b"assistant" => return None,
            _ => {}
        }
    }
    None
}
