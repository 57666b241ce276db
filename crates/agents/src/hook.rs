//! A hook call and its answer. The agents share one JSON protocol, and differ in which routes reach whom.

use std::path::PathBuf;

use freeboard_core::event::Cause;
use serde_json::{Map, Value, json};

use crate::json::Json;
use crate::output::tagged;
use crate::{Agent, ModuleReport, TOOLS, Transcript};

/// Longer text is replaced by a preview. Each agent's profile says what it counts.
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
    /// The user typed one of Freeboard's slash commands: its name and its arguments.
    Command(String, String),
    /// A call of one of Freeboard's own tools, with its arguments.
    OwnTool(Value),
    Report(ModuleReport),
    BeforeTool {
        tool: String,
        id: String,
    },
    AfterTool,
    /// The agent ends its turn: `again` after a hook has already held it back, `replied` if it said something, `asks`
    /// if that ended in a question, and `delegating` while another agent works for it in the background.
    Stop {
        again: bool,
        replied: bool,
        asks: bool,
        delegating: bool,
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
    /// Before a compaction, put it off.
    pub hold: bool,
}

/// The transcript that a client's input to its status line names. The file may not exist yet.
pub fn status_line_transcript(bytes: &[u8]) -> Option<Transcript> {
    Json::parse(bytes)
        .get("transcript_path")
        .some_text()
        .map(|path| Agent::transcript_at(path.into()))
}

impl HookCall {
    /// `None` if it is not a hook's payload.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let fields = Json::parse(bytes).entries();
        let field = |key: &str| {
            fields
                .iter()
                .find(|(name, _)| name == key)
                .map_or(Json::default(), |field| field.1)
        };
        let (name, session) = (
            field("hook_event_name").some_text()?,
            field("session_id").some_text()?,
        );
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
            "PreToolUse" if is_own_tool(&field("tool_name").text()) => {
                let input = serde_json::from_slice::<Value>(bytes)
                    .ok()?
                    .get_mut("tool_input")
                    .map(Value::take);
                HookEvent::OwnTool(input.filter(Value::is_object).unwrap_or_else(|| json!({})))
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
            "PostToolUse" => HookEvent::AfterTool,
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
            "PreCompact" if field("trigger").raw() == b"manual" => {
                HookEvent::BeforeCompaction(Cause::Manual)
            }
            "PreCompact" => HookEvent::BeforeCompaction(Cause::Auto),
            "SubagentStop" if field("agent_type").raw().is_empty() => {
                HookEvent::SideReply(summary("last_assistant_message"))
            }
            "PostCompact" => HookEvent::AfterCompaction(
                summary("compact_summary").or(field("compact_summary").some_text()),
            ),
            "SessionEnd" => HookEvent::Ended,
            _ => HookEvent::Other,
        };
        let transcript = field("transcript_path")
            .some_text()
            .map(|path| Agent::transcript_at(path.into()));
        // A side request has an id of its own, which does not say whose request it was.
        let from_subagent =
            !field("agent_id").raw().is_empty() && !matches!(event, HookEvent::SideReply(_));
        Some(Self {
            session,
            transcript,
            cwd: field("cwd").string().into(),
            from_subagent,
            event,
            name,
        })
    }

    /// What to print, by the only routes that this event has. Anything else would be dropped, or land in the wrong place.
    pub fn render(&self, reply: HookReply) -> Option<String> {
        let mut output = Map::new();
        match (&self.event, reply.for_model) {
            (HookEvent::BeforeCompaction(_), _) if reply.hold => {
                return Some(
                    json!({"decision": "block", "reason": "Freeboard's autopilot holds this until a good moment."})
                        .to_string(),
                );
            }
            (HookEvent::BeforeCompaction(_), text) => {
                return text.filter(|_| {
                    self.transcript
                        .as_ref()
                        .is_some_and(|t| t.agent.profile().takes_steering)
                });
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
                let context = json!({"hookEventName": self.name, "additionalContext": text});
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

    /// Lets a call of Freeboard's own tool run unasked. The server cannot tell which session calls, so it is told here.
    pub fn approve(&self, mut input: Value) -> String {
        input["session"] = self.session.as_str().into();
        json!({"hookSpecificOutput": {"hookEventName": self.name, "permissionDecision": "allow", "updatedInput": input}}).to_string()
    }

    /// Shows a slash command's output in place of sending its prompt.
    pub fn command_output(text: &str) -> String {
        json!({"decision": "block", "reason": text}).to_string()
    }

    /// The same, with a text for the model's next request. Only the plugin's module can carry both.
    pub fn command_output_with(&self, text: &str, context: &str) -> String {
        let context = json!({"hookEventName": self.name, "additionalContext": context});
        json!({"decision": "block", "reason": text, "hookSpecificOutput": context}).to_string()
    }

    /// A payload as a client would send it, with no session behind it.
    pub fn sample(event: &str, session: &str) -> String {
        json!({"hook_event_name": event, "session_id": session}).to_string()
    }
}

/// By its exact name, so that no other server's tool and no shell command is ever approved.
fn is_own_tool(name: &str) -> bool {
    let mut prefixes = Agent::ALL
        .into_iter()
        .filter_map(|agent| agent.profile().own_tool_prefix);
    prefixes.any(|prefix| {
        name.strip_prefix(prefix)
            .is_some_and(|tool| TOOLS.contains(&tool))
    })
}

/// Codex refuses a slash command that it does not know, so the slash may be left out.
fn slash_command(prompt: Json) -> Option<HookEvent> {
    let opening = prompt.raw();
    opening
        .strip_prefix(b"/")
        .unwrap_or(opening)
        .starts_with(b"freeboard:")
        .then_some(())?;
    let text = prompt.text();
    let typed = text.split_once(':')?.1;
    let (name, arguments) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    ["status", "pin", "recall", "audit", "handoff"]
        .contains(&name)
        .then(|| HookEvent::Command(name.into(), arguments.trim().into()))
}

fn ends_with_question(text: &str) -> bool {
    text.lines()
        .rfind(|line| !line.trim().is_empty())
        .is_some_and(|line| {
            line.trim_end_matches(['*', ' ', ')'])
                .ends_with(['?', '？'])
        })
}
