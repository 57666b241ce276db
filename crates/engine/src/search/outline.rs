//! Where a session's turns begin, which of its lines were rewound, and which a compaction removed.

use std::ops::Range;

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_core::event::{Boundary, Detail, Entry, Event, Line};
use freeboard_core::gauge::Gauge;

use crate::cursor::{Cursor, Fold, is_between};

#[derive(Default)]
pub struct Outline {
    /// For the folder and the title, which are then the same as in the list of sessions.
    pub gauge: Gauge,
    pub compactions: Vec<(Line, Boundary)>,
    rewinds: Vec<(Line, Line)>,
    /// The lines at which a turn begins, in order.
    prompts: Vec<Line>,
    /// The lines at which the agent stopped. A teammate may set it going again, with no prompt.
    pauses: Vec<Line>,
}

impl Outline {
    pub fn of(transcript: &Transcript) -> Result<Self> {
        let cursor = Cursor::read_checked(transcript, Self::default())?;
        Ok(Self {
            rewinds: cursor.abandoned().into(),
            ..cursor.fold
        })
    }

    /// The lines after this one, up to the end of its turn or the next lines that were rewound. A
    /// rewound line has none.
    pub fn rest_of_turn(&self, line: Line) -> Range<Line> {
        if self.is_rewound(line) {
            return line..line;
        }
        let rewound = self.rewinds.iter().map(|(after, _)| after + 1);
        let paused = self.pauses.iter().map(|pause| pause + 1);
        let ends = self.prompts.iter().copied().chain(rewound).chain(paused);
        line + 1..ends.filter(|end| *end > line).min().unwrap_or(Line::MAX)
    }

    pub fn is_rewound(&self, line: Line) -> bool {
        is_between(&self.rewinds, line)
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
        match &entry.event {
            Event::Compacted(boundary) => self.compactions.push((entry.line, boundary.clone())),
            Event::Said(said) if said.via.starts_turn() => self.prompts.push(entry.line),
            Event::Pause => self.pauses.push(entry.line),
            _ => {}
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
