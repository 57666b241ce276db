//! Where a reader puts the events of one line.

use freeboard_core::event::{Detail, Entry, Event, Line};
use jiff::Timestamp;

/// Of a long tool output this much of each end is kept: errors and test totals are at the ends.
const OUTPUT_END: usize = 1_500;

pub struct Output<'a> {
    pub line: Line,
    pub at: Option<Timestamp>,
    pub detail: Detail,
    pub entries: &'a mut Vec<Entry>,
}

impl Output<'_> {
    pub fn full(&self) -> bool {
        self.detail == Detail::Full
    }

    pub fn push(&mut self, mut event: Event) {
        if let (Event::Said(said), Detail::Counts) = (&mut event, self.detail) {
            said.text.clear();
        }
        self.entries.push(Entry {
            line: self.line,
            at: self.at,
            event,
        });
    }

    pub fn extend(&mut self, events: impl IntoIterator<Item = Event>) {
        events.into_iter().for_each(|event| self.push(event));
    }
}

pub fn both_ends(mut text: String) -> String {
    if text.len() > 2 * OUTPUT_END {
        let middle =
            text.floor_char_boundary(OUTPUT_END)..text.floor_char_boundary(text.len() - OUTPUT_END);
        text.replace_range(middle, "\n…\n");
    }
    text
}

/// The text between `<tag>` and `</tag>`.
pub fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0.trim())
}
