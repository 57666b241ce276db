//! The JSON of Copilot CLI's hooks and of Freeboard's extension. A payload names neither its event
//! nor its transcript.

use freeboard_core::event::Cause;
use freeboard_core::snapshot::State;
use freeboard_core::turn::quoted;
use serde_json::{Value, json};

use super::{Copilot, PROFILE, discover, tools};
use crate::hook::{is_own_tool, slash_command};
use crate::json::Json;
use crate::{
    Adapter as _, Home, HookArgs, HookCall, HookEvent, HookProtocol, HookReply, ModuleReport,
    Occasion, Start,
};

pub struct Protocol;

impl HookProtocol for Protocol {
    fn parse(&self, payload: &[u8], args: HookArgs, home: &Home) -> Option<HookCall> {
        let payload = Json::parse(payload);
        let name = args.event.unwrap_or("extension");
        let event = match name {
            "sessionStart" if payload.get("source").raw() == b"resume" => {
                HookEvent::Started(Start::Resumed)
            }
            "sessionStart" => HookEvent::Started(Start::Fresh),
            "userPromptSubmitted" => {
                slash_command(payload.get("prompt")).unwrap_or(HookEvent::Prompt)
            }
            "preToolUse" => before_tool(payload),
            "postToolUse" => HookEvent::AfterTool,
            "agentStop" => HookEvent::Stop {
                again: payload.get("stop_hook_active").is_true(),
                replied: true,
                asks: false,
                delegating: false,
            },
            "preCompact" => HookEvent::BeforeCompaction {
                cause: if payload.get("trigger").raw() == b"manual" {
                    Cause::Manual
                } else {
                    Cause::Auto
                },
                // No hook can steer the summary.
                is_steered: true,
            },
            "sessionEnd" => HookEvent::Ended,
            _ if payload.get("occasion").exists() => HookEvent::Report(report(payload)),
            _ => HookEvent::Other,
        };
        let session = payload.get("sessionId").some_text()?;
        // A subagent's hooks come under its own id, which is no session's.
        let parent = payload.get("parentAgentId").some_text();
        let transcript = match parent {
            Some(_) => None,
            None => discover::with_id(&Copilot.own_root(home), &session),
        };
        Some(HookCall {
            ran: tools::failed_command(payload),
            session: parent.unwrap_or(session),
            transcript,
            cwd: payload.get("cwd").string().into(),
            subagent: None,
            event,
            name: name.into(),
        })
    }

    /// A line of progress stays in the timeline, and is the only way to the user.
    fn render(&self, call: &HookCall, reply: HookReply) -> Option<String> {
        let has_route = matches!(
            call.event,
            HookEvent::Started(_)
                | HookEvent::Prompt
                | HookEvent::BeforeTool { .. }
                | HookEvent::AfterTool
        );
        let mut lines = Vec::new();
        lines.extend(
            reply
                .for_user
                .map(|line| json!({"type": "progress", "message": line}).to_string()),
        );
        if has_route {
            lines.extend(
                reply
                    .for_model
                    .map(|text| json!({"additionalContext": text}).to_string()),
            );
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    fn approve(&self, _: &HookCall, input: Value) -> String {
        json!({"permissionDecision": "allow", "modifiedArgs": input}).to_string()
    }

    fn command_output(&self, text: &str, _: Option<&str>) -> String {
        json!({"handled": true, "responseContent": text}).to_string()
    }

    fn sample(&self, _: &str, session: &str) -> String {
        json!({"sessionId": session}).to_string()
    }
}

fn before_tool(payload: Json) -> HookEvent {
    let tool = payload.get("toolName").string();
    if is_own_tool(&PROFILE, &tool) {
        return HookEvent::own_tool(payload.get("toolArgs"));
    }
    HookEvent::BeforeTool {
        tool: match tool.as_str() {
            "edit" | "apply_patch" => "Edit".into(),
            "create" => "Write".into(),
            _ => tool,
        },
        id: String::new(),
    }
}

fn report(payload: Json) -> ModuleReport {
    let error = payload.get("error").some_text();
    ModuleReport {
        occasion: match (payload.get("occasion").raw(), error) {
            (b"started", _) => Occasion::Started,
            (b"turn_ended", _) => Occasion::TurnEnded,
            (b"turn_stopped", _) => Occasion::TurnStopped,
            (b"compacted", Some(error)) => Occasion::CompactionFailed(quoted(&error)),
            (b"compacted", None) => Occasion::Compacted,
            _ => Occasion::Woken,
        },
        // The client's registry tells.
        state: State::Unknown,
        // The client keeps a half-typed prompt through a compaction.
        typing: false,
        interactive: payload.get("interactive").is_true(),
        limits: None,
        cache_expires_at: None,
        last_stop: None,
    }
}
