//! What went into a tool and what came out, uncut. Events keep only what the folds need of these.

use jiff::Timestamp;

use crate::json::Json;
use crate::output::parse_time;

/// Arguments nest no deeper than this in any client's tools.
const DEEPEST: usize = 6;

/// A call's arguments, or its output.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolText {
    /// When its record was written.
    pub at: Option<Timestamp>,
    /// The tool that was called with this text; `None` for an output.
    pub tool: Option<String>,
    /// The whole text.
    pub text: String,
}

impl ToolText {
    pub(crate) fn new(timestamp: &[u8], tool: Option<String>, text: String) -> Self {
        Self {
            at: parse_time(timestamp),
            tool,
            text,
        }
    }
}

/// A call's arguments as `name: value` lines, with their strings decoded.
pub(crate) fn arguments(input: Json) -> String {
    let mut lines = Vec::new();
    add_lines("", input, DEEPEST, &mut lines);
    lines.join("\n")
}

fn add_lines(name: &str, value: Json, depth: usize, lines: &mut Vec<String>) {
    if let Some(text) = value.scalar() {
        let gap = if text.contains('\n') { '\n' } else { ' ' };
        return lines.push(if name.is_empty() {
            text
        } else {
            format!("{name}:{gap}{text}")
        });
    }
    let Some(depth) = depth.checked_sub(1) else {
        return;
    };
    value
        .entries()
        .into_iter()
        .for_each(|(name, value)| add_lines(&name, value, depth, lines));
    value
        .items()
        .into_iter()
        .for_each(|value| add_lines(name, value, depth, lines));
}
