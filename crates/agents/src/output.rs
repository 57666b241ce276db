//! Where a reader puts the events of one line.

use freeboard_core::event::{Detail, Entry, Event, Line};
use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;

/// Of a long tool output this much of each end is kept: errors and test totals are at the ends.
const OUTPUT_END: usize = 1_500;
/// The same for a report. Both are in bytes.
const REPORT_END: usize = 8_000;

pub struct Output<'a> {
    pub line: Line,
    pub at: Option<Timestamp>,
    pub detail: Detail,
    pub entries: &'a mut Vec<Entry>,
}

impl Output<'_> {
    pub fn full(&self) -> bool {
        self.detail != Detail::Counts
    }

    /// The same output, for events that belong to another line.
    pub fn on_line(&mut self, line: Line) -> Output<'_> {
        Output {
            line,
            at: self.at,
            detail: self.detail,
            entries: self.entries,
        }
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

/// The time that a record gives for itself, if that can be read.
pub fn parse_time(text: &[u8]) -> Option<Timestamp> {
    DateTimeParser::new().parse_timestamp(text).ok()
}

/// A tool's output as an event holds it: without colour codes, and without its middle if it is
/// long.
pub fn tool_output(text: String) -> String {
    both_ends(text, OUTPUT_END)
}

/// The same for a subagent's report, of which much more is kept.
pub fn report(text: String) -> String {
    both_ends(text, REPORT_END)
}

fn both_ends(mut text: String, each_end: usize) -> String {
    if text.len() > 2 * each_end {
        let head = text.floor_char_boundary(each_end);
        let tail = text.floor_char_boundary(text.len() - each_end);
        text.replace_range(head..tail, "\n…\n");
    }
    without_colours(text)
}

/// The text without a terminal's escape sequences.
pub fn without_colours(text: String) -> String {
    if text.contains('\u{1b}') {
        anstream::adapter::strip_str(&text).to_string()
    } else {
        text
    }
}

/// The text between `<tag>` and `</tag>`.
pub fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0.trim())
}
