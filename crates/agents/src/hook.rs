//! A hook call and its answer. The agents share one JSON protocol, and differ in which routes reach whom.

use std::path::PathBuf;

use freeboard_core::event::Cause;
use serde_json::{Map, json};

use crate::json::Json;
use crate::output::tagged;
use crate::{Agent, Transcript};

/// Longer text is replaced by a preview. Claude Code counts characters and Codex bytes, so bytes suit both.
pub const HOOK_OUTPUT_LIMIT: usize = 10_000;

#[derive(Clone, Debug)]
pub struct HookCall {
    pub session: String,
    /// `None` for a session that keeps no transcript. The file may not exist yet.
    pub transcript: Option<Transcript>,
    pub cwd: PathBuf,
    /// A subagent's hooks carry its parent's session and transcript.
    pub from_subagent: bool,
    pub event: HookEvent,
    /// The agent's name for the event.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum HookEvent {
    Started(Start),
    Prompt,
    BeforeTool(String),
    AfterTool,
    /// The agent ends its turn: `again` after a hook has already held it back, `replied` if it said something.
    Stop {
        again: bool,
        replied: bool,
    },
    BeforeCompaction(Cause),
    /// Some background request ended, which may have been a compaction's. The text is there if it looks like a summary.
    SideReply(Option<String>),
    AfterCompaction(Option<String>),
    Ended,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Fresh,
    Cleared,
    Resumed,
    Compacted,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HookReply {
    /// For the model's next request. Before a compaction that is the summariser's, and at a stop it holds the agent back.
    pub for_model: Option<String>,
    pub for_user: Option<String>,
}

/// The transcript that a client's input to its status line names. The file may not exist yet.
pub fn status_line_transcript(bytes: &[u8]) -> Option<Transcript> {
    Json::parse(bytes).get("transcript_path").some_text().map(|path| Agent::transcript_at(path.into()))
}

impl HookCall {
    /// `None` if it is not a hook's payload.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let fields = Json::parse(bytes).entries();
        let field = |key: &str| fields.iter().find(|(name, _)| name == key).map_or(Json::default(), |field| field.1);
        let (name, session) = (field("hook_event_name").some_text()?, field("session_id").some_text()?);
        let summary = |key| tagged(&field(key).text(), "summary").map(String::from);
        let event = match name.as_str() {
            "SessionStart" => HookEvent::Started(match field("source").raw() {
                b"startup" => Start::Fresh,
                b"clear" => Start::Cleared,
                b"compact" => Start::Compacted,
                _ => Start::Resumed,
            }),
            "UserPromptSubmit" => HookEvent::Prompt,
            // Codex makes every edit with this one tool.
            "PreToolUse" if field("tool_name").raw() == b"apply_patch" => HookEvent::BeforeTool("Edit".into()),
            "PreToolUse" => HookEvent::BeforeTool(field("tool_name").string()),
            "PostToolUse" => HookEvent::AfterTool,
            "Stop" => HookEvent::Stop {
                again: field("stop_hook_active").is_true(),
                replied: field("last_assistant_message").is_text(),
            },
            "PreCompact" if field("trigger").raw() == b"manual" => HookEvent::BeforeCompaction(Cause::Manual),
            "PreCompact" => HookEvent::BeforeCompaction(Cause::Auto),
            "SubagentStop" if field("agent_type").raw().is_empty() => {
                HookEvent::SideReply(summary("last_assistant_message"))
            }
            "PostCompact" => {
                HookEvent::AfterCompaction(summary("compact_summary").or(field("compact_summary").some_text()))
            }
            "SessionEnd" => HookEvent::Ended,
            _ => HookEvent::Other,
        };
        let transcript = field("transcript_path").some_text().map(|path| Agent::transcript_at(path.into()));
        // A side request has an id of its own, which does not say whose request it was.
        let from_subagent = !field("agent_id").raw().is_empty() && !matches!(event, HookEvent::SideReply(_));
        Some(Self { session, transcript, cwd: field("cwd").string().into(), from_subagent, event, name })
    }

    /// What to print, by the only routes that this event has. Anything else would be dropped, or land in the wrong place.
    pub fn render(&self, reply: HookReply) -> Option<String> {
        let mut output = Map::new();
        match (&self.event, reply.for_model) {
            (HookEvent::BeforeCompaction(_), text) => {
                return text.filter(|_| self.transcript.as_ref().is_some_and(|t| t.agent.profile().takes_steering));
            }
            (HookEvent::AfterCompaction(_) | HookEvent::SideReply(_) | HookEvent::Ended, _) => return None,
            (HookEvent::Stop { .. }, Some(text)) => {
                output.extend([("decision".into(), "block".into()), ("reason".into(), text.into())]);
            }
            (_, Some(text)) => {
                let context = json!({"hookEventName": self.name, "additionalContext": text});
                output.insert("hookSpecificOutput".into(), context);
            }
            (_, None) => {}
        }
        output.extend(reply.for_user.map(|text| ("systemMessage".into(), text.into())));
        (!output.is_empty()).then(|| serde_json::Value::Object(output).to_string())
    }

    /// A payload as a client would send it, with no session behind it.
    pub fn sample(event: &str, session: &str) -> String {
        json!({"hook_event_name": event, "session_id": session}).to_string()
    }
}
