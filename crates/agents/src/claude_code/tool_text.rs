//! The tool calls and results on one line, uncut.

use super::record::{Block, RawRecord};
use crate::tool_text::{ToolText, arguments};

/// A server's result is told from the user's words by its call, and older clients' queued messages
/// take two records.
pub const CONTEXT_MARKS: &[&str] = &[r#""mcp__"#, r#""queue-operation""#];

pub fn of_line(bytes: &[u8]) -> Vec<ToolText> {
    let Some(record) =
        RawRecord::parse(bytes).filter(|record| matches!(record.kind, b"user" | b"assistant"))
    else {
        return Vec::new();
    };
    let text = |block: &Block| match block.kind {
        b"tool_use" => Some(ToolText::new(
            record.timestamp,
            Some(block.name.string()),
            arguments(block.input),
        )),
        b"tool_result" => Some(ToolText::new(record.timestamp, None, block.content.prose())),
        _ => None,
    };
    record.blocks.iter().filter_map(text).collect()
}
