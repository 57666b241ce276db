//! The hook protocol that Claude Code and Codex share. They differ only in which routes reach whom.

use freeboard_core::advice::KEEP_OPENING;
use freeboard_core::event::Cause;
use serde_json::{Map, Value, json};

use crate::hook::{ends_with_question, is_own_tool, slash_command};
use crate::json::Json;
use crate::output::{tagged, tool_output};
use crate::{
    Agent, Home, HookArgs, HookCall, HookEvent, HookProtocol, HookReply, ModuleReport, RanCommand,
    ReplaceCall, Start, Transcript,
};

/// A hook that names no agent speaks this, and its agent is known by its transcript.
pub(crate) struct CommonProtocol;

/// The transcript that a client's input to its status line names. The file may not exist yet.
pub fn status_line_transcript(bytes: &[u8]) -> Option<Transcript> {
    Json::parse(bytes)
        .get("transcript_path")
        .some_text()
        .map(|path| Agent::transcript_at(path.into()))
}

impl HookProtocol for CommonProtocol {
    fn parse(&self, bytes: &[u8], _: HookArgs, _: &Home) -> Option<HookCall> {
        let fields = Json::parse(bytes).entries();
        let field = |key: &str| {
            fields
                .iter()
                .find(|(name, _)| name == key)
                .map_or(Json::default(), |field| field.1)
        };
        let name = field("hook_event_name").some_text()?;
        let session = field("session_id").some_text()?;
        let summary = |key| tagged(&field(key).text(), "summary").map(String::from);
        let event = match name.as_str() {
            "SessionStart" => HookEvent::Started(match field("source").raw() {
                b"startup" => Start::Fresh,
                b"clear" => Start::Cleared,
                b"compact" => Start::Compacted,
                _ => Start::Resumed,
            }),
            "UserPromptSubmit" => slash_command(field("prompt")).unwrap_or(HookEvent::Prompt),
            "ModuleReport" => HookEvent::Report(ModuleReport::parse(field)),
            "ModuleReplace" => HookEvent::Replace(ReplaceCall::parse(field)),
            "PreToolUse"
                if is_own_tool(Agent::ClaudeCode.profile(), &field("tool_name").text()) =>
            {
                HookEvent::own_tool(field("tool_input"))
            }
            "PreToolUse" => {
                // Codex makes every edit with this one tool.
                let is_edit = field("tool_name").raw() == b"apply_patch";
                let tool = if is_edit {
                    "Edit".into()
                } else {
                    field("tool_name").string()
                };
                HookEvent::BeforeTool {
                    tool,
                    id: field("tool_use_id").string(),
                }
            }
            "PostToolUse" | "PostToolUseFailure" => HookEvent::AfterTool,
            "Stop" => HookEvent::Stop {
                again: field("stop_hook_active").is_true(),
                replied: field("last_assistant_message").is_text(),
                asks: ends_with_question(&field("last_assistant_message").text()),
                delegating: field("background_tasks").items().iter().any(|task| {
                    !matches!(
                        task.get("type").raw(),
                        b"shell" | b"local_bash" | b"monitor"
                    )
                }),
            },
            "PreCompact" => HookEvent::BeforeCompaction {
                cause: if field("trigger").raw() == b"manual" {
                    Cause::Manual
                } else {
                    Cause::Auto
                },
                is_steered: field("custom_instructions")
                    .text()
                    .starts_with(KEEP_OPENING),
            },
            "SubagentStop" if field("agent_type").raw().is_empty() => {
                HookEvent::SideReply(summary("last_assistant_message"))
            }
            "PostCompact" => HookEvent::AfterCompaction(
                summary("compact_summary").or(field("compact_summary").some_text()),
            ),
            "SessionEnd" => HookEvent::Ended,
            _ => HookEvent::Other,
        };
        let mut transcript = field("transcript_path")
            .some_text()
            .map(|path| Agent::transcript_at(path.into()));
        // Other clients read these two's hook files as well, and have hooks of their own from
        // Freeboard.
        if transcript
            .as_ref()
            .is_some_and(|named| named.agent.profile().owns_hook_file)
        {
            transcript = None;
        }
        // A side request has an id of its own, which does not say whose request it was.
        let subagent = match event {
            HookEvent::SideReply(_) => None,
            _ => field("agent_id").some_text(),
        };
        // Claude Code has an event for a failure. Codex gives every command's output as plain text,
        // with no exit code.
        let has_failed = name == "PostToolUseFailure" && !field("is_interrupt").is_true();
        let output = field(if has_failed { "error" } else { "tool_response" });
        let command = if event == HookEvent::AfterTool && output.is_text() {
            field("tool_input").get("command").some_text()
        } else {
            None
        };
        let ran = command.map(|command| RanCommand {
            id: field("tool_use_id").string(),
            command,
            output: tool_output(output.string()),
            has_failed,
        });
        Some(HookCall {
            ran,
            session,
            transcript,
            cwd: field("cwd").string().into(),
            subagent,
            event,
            name,
        })
    }

    fn render(&self, call: &HookCall, reply: HookReply) -> Option<String> {
        let mut output = Map::new();
        match (&call.event, reply.for_model) {
            (HookEvent::BeforeCompaction { .. }, _) if reply.hold => {
                return Some(
                    json!({
                        "decision": "block",
                        "reason": "Freeboard's autopilot holds this until a good moment.",
                    })
                    .to_string(),
                );
            }
            (HookEvent::BeforeCompaction { .. }, text) => {
                let agent = call.transcript.as_ref()?.agent;
                return if agent.profile().takes_steering {
                    text
                } else {
                    None
                };
            }
            (HookEvent::AfterCompaction(_) | HookEvent::SideReply(_) | HookEvent::Ended, _) => {
                return None;
            }
            (HookEvent::Stop { .. }, Some(text)) => {
                output.extend([
                    ("decision".into(), "block".into()),
                    ("reason".into(), text.into()),
                ]);
            }
            (_, Some(text)) => {
                let context = json!({"hookEventName": call.name, "additionalContext": text});
                output.insert("hookSpecificOutput".into(), context);
            }
            (_, None) => {}
        }
        output.extend(
            reply
                .for_user
                .map(|text| ("systemMessage".into(), text.into())),
        );
        (!output.is_empty()).then(|| serde_json::Value::Object(output).to_string())
    }

    fn approve(&self, call: &HookCall, input: Value) -> String {
        let decision = json!({
            "hookEventName": call.name,
            "permissionDecision": "allow",
            "updatedInput": input,
        });
        json!({"hookSpecificOutput": decision}).to_string()
    }

    fn command_output(&self, text: &str, context: Option<&str>) -> String {
        let mut output = json!({"decision": "block", "reason": text});
        if let Some(context) = context {
            output["hookSpecificOutput"] =
                json!({"hookEventName": "UserPromptSubmit", "additionalContext": context});
        }
        output.to_string()
    }

    fn sample(&self, event: &str, session: &str) -> String {
        json!({"hook_event_name": event, "session_id": session}).to_string()
    }
}
