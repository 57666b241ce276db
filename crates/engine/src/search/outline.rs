//! Which of a session's lines were rewound, and which a compaction removed.

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_core::event::{Boundary, Detail, Entry, Event, Line};
use freeboard_core::gauge::Gauge;

use crate::cursor::{Cursor, Fold};

#[derive(Default)]
pub struct Outline {
    /// For the folder and the title, which are then the same as in the list of sessions.
    pub gauge: Gauge,
    pub compactions: Vec<(Line, Boundary)>,
    rewinds: Vec<(Line, Line)>,
}

impl Outline {
    pub fn of(transcript: &Transcript) -> Result<Self> {
        let mut cursor = Cursor::new(transcript, Self::default());
        cursor.finish()?;
        cursor.ensure_transcript()?;
        Ok(Self {
            rewinds: cursor.abandoned().into(),
            ..cursor.fold
        })
    }

    pub fn is_rewound(&self, line: Line) -> bool {
        self.rewinds
            .iter()
            .any(|(after, before)| (after + 1..*before).contains(&line))
    }

    pub fn is_removed(&self, line: Line) -> bool {
        self.compactions
            .last()
            .is_some_and(|(at, latest)| line < *at && !latest.preserved.contains(&line))
    }
}

impl Fold for Outline {
    const EXACT: bool = true;

    fn afresh(&self) -> Self {
        Self::default()
    }

    fn apply(&mut self, entry: &Entry) {
        self.gauge.apply(entry);
        if let Event::Compacted(boundary) = &entry.event {
            self.compactions.push((entry.line, boundary.clone()));
        }
    }

    fn detail(&self, _: u64) -> Detail {
        if self.gauge.seeks_title() {
            Detail::Full
        } else {
            Detail::Counts
        }
    }
}
