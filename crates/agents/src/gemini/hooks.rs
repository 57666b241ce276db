//! The JSON of Gemini CLI's hooks.
//!
//! `PreCompress` is not used. It runs before every request, whether or not a compaction follows,
//! and can change nothing.

use std::fmt::Write as _;

use serde_json::{Value, json};

use super::compaction::{ACKNOWLEDGEMENT, mark};
use super::{PROFILE, discover, tools};
use crate::hook::{ends_with_question, is_own_tool, slash_command};
use crate::json::Json;
use crate::{Home, HookArgs, HookCall, HookEvent, HookProtocol, HookReply, Start};

/// Only the client's opening message comes before a summary.
const SUMMARY_WITHIN: usize = 3;

pub struct Protocol;

impl HookProtocol for Protocol {
    fn parse(&self, payload: &[u8], _: HookArgs, _: &Home) -> Option<HookCall> {
        let payload = Json::unchecked(payload);
        let name = payload.get("hook_event_name").some_text()?;
        let session = payload.get("session_id").some_text()?;
        let event = match name.as_str() {
            "SessionStart" => HookEvent::Started(match payload.get("source").raw() {
                b"startup" => Start::Fresh,
                b"clear" => Start::Cleared,
                _ => Start::Resumed,
            }),
            "BeforeAgent" => slash_command(payload.get("prompt")).unwrap_or(HookEvent::Prompt),
            "BeforeModel" => {
                before_request(payload.within("llm_request")).unwrap_or(HookEvent::Other)
            }
            "BeforeTool" => before_tool(payload),
            "AfterTool" => HookEvent::AfterTool,
            "AfterAgent" => HookEvent::Stop {
                again: payload.get("stop_hook_active").is_true(),
                replied: payload.get("prompt_response").is_text(),
                asks: ends_with_question(&payload.get("prompt_response").text()),
                delegating: false,
            },
            "SessionEnd" => HookEvent::Ended,
            _ => HookEvent::Other,
        };
        let path = payload.get("transcript_path").string();
        let ran = match event {
            HookEvent::AfterTool => tools::failed_command(payload),
            _ => None,
        };
        Some(HookCall {
            ran,
            session,
            transcript: discover::at(path.as_ref()),
            cwd: payload.get("cwd").string().into(),
            subagent: None,
            event,
            name,
        })
    }

    fn render(&self, call: &HookCall, reply: HookReply) -> Option<String> {
        let mut output = json!({});
        let specific = match (&call.event, reply.for_model) {
            (HookEvent::BeforeRequest { request, .. }, Some(record)) => {
                Some(("llm_request", with_record(request, &record)?))
            }
            (HookEvent::Started(_) | HookEvent::Prompt | HookEvent::AfterTool, Some(text)) => {
                Some(("additionalContext", text.into()))
            }
            _ => None,
        };
        if let Some((key, value)) = specific {
            output["hookSpecificOutput"] = json!({"hookEventName": call.name, key: value});
        }
        if let Some(line) = reply.for_user {
            output["systemMessage"] = line.into();
        }
        (output != json!({})).then(|| in_ascii(&output))
    }

    /// A hook cannot spare a call its prompt here, so a policy file does that.
    fn approve(&self, call: &HookCall, input: Value) -> String {
        in_ascii(&json!({"hookSpecificOutput": {"hookEventName": call.name, "tool_input": input}}))
    }

    fn command_output(&self, text: &str, _: Option<&str>) -> String {
        in_ascii(&json!({"decision": "deny", "reason": text}))
    }

    fn sample(&self, event: &str, session: &str) -> String {
        json!({"hook_event_name": event, "session_id": session}).to_string()
    }
}

fn before_tool(payload: Json) -> HookEvent {
    let tool = payload.get("tool_name").string();
    if is_own_tool(&PROFILE, &tool) {
        return HookEvent::own_tool(payload.get("tool_input"));
    }
    HookEvent::BeforeTool {
        tool: match tool.as_str() {
            "replace" => "Edit".into(),
            "write_file" => "Write".into(),
            _ => tool,
        },
        id: String::new(),
    }
}

/// `None` for a request with no summary.
///
/// Only the messages up to the summary are given back. The client leaves the later ones as they are
/// then, and would otherwise merge each one's texts and could put them out of step.
fn before_request(request: Json) -> Option<HookEvent> {
    let opening = request.within("messages").first_items(SUMMARY_WITHIN + 1);
    let follows_summary = |message: &Json| {
        message.get("role").raw() == b"model"
            && message.get("content").raw() == ACKNOWLEDGEMENT.as_bytes()
    };
    let up_to_summary = &opening[..opening.iter().position(follows_summary)?];
    let text = up_to_summary.last()?.get("content").text();
    // The client joins its opening message and the summary into one.
    let summary = match text.strip_prefix("<session_context>") {
        Some(joined) => joined.split_once("</session_context>")?.1,
        None => &text,
    };
    let messages: Vec<_> = up_to_summary
        .iter()
        .map(|message| message.source())
        .collect();
    Some(HookEvent::BeforeRequest {
        summary: mark(summary),
        is_unique: false,
        request: format!("[{}]", messages.join(",")),
    })
}

fn with_record(up_to_summary: &str, record: &str) -> Option<Value> {
    let mut messages: Vec<Value> = serde_json::from_str(up_to_summary).ok()?;
    let summary = &mut messages.last_mut()?["content"];
    *summary = format!("{}\n\n{record}", summary.as_str()?).into();
    Some(json!({"messages": messages}))
}

/// The client decodes each chunk of a hook's output by itself, which would break a character that
/// two chunks share.
fn in_ascii(output: &Value) -> String {
    let mut text = String::new();
    for unit in output.to_string().encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => text.push(byte.into()),
            _ => _ = write!(text, "\\u{unit:04x}"),
        }
    }
    text
}
