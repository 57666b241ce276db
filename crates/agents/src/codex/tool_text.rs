//! The tool calls and results on one line, uncut.

use super::tools::command_line;
use crate::json::Json;
use crate::tool_text::{ToolText, arguments};

/// A subagent's prompts are told from the user's by the file's first record.
pub const CONTEXT_MARKS: &[&str] = &[r#""session_meta""#];

pub fn of_line(bytes: &[u8]) -> Vec<ToolText> {
    let record = Json::parse(bytes);
    let time = record.get("timestamp").raw();
    let payload = record.within("payload");
    let item = if payload.get("type").raw() == b"item_completed" {
        payload.within("item")
    } else {
        payload
    };
    let call = |tool: &str, text| ToolText::new(time, Some(tool.into()), text);
    let output = |key| ToolText::new(time, None, item.get(key).prose());
    match item.get("type").raw() {
        b"function_call" => {
            let name = [item.get("namespace"), item.get("name")]
                .map(Json::string)
                .concat();
            vec![call(
                &name,
                arguments(Json::parse(item.get("arguments").text().as_bytes())),
            )]
        }
        b"custom_tool_call" => vec![call(&item.get("name").text(), item.get("input").string())],
        b"function_call_output" | b"custom_tool_call_output" => vec![output("output")],
        b"CommandExecution" => {
            vec![
                call("exec_command", command_line(item.get("command"))),
                output("aggregated_output"),
            ]
        }
        b"FileChange" | b"patch_apply_end" => {
            let change =
                |(path, change)| call("apply_patch", format!("{path}\n{}", arguments(change)));
            item.get("changes")
                .entries()
                .into_iter()
                .map(change)
                .collect()
        }
        _ => Vec::new(),
    }
}
