//! The plugin's file, and the JSON in which it calls `freeboard hook`. OpenCode has no command
//! hooks.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use freeboard_core::event::{Cause, Tokens};
use freeboard_core::snapshot::State;
use freeboard_core::turn::quoted;
use serde_json::{Value, json};

use super::limits::Figures;
use super::reader::boundary_id;
use super::{PROFILE, database, discover, folders};
use crate::hook::is_own_tool;
use crate::hook_command::launcher;
use crate::json::Json;
use crate::{
    Agent, Home, HookArgs, HookCall, HookEvent, HookProtocol, HookReply, InstalledHook, Location,
    ModuleReport, Occasion, RanCommand, Start, Transcript, script,
};

const SOURCE: &str = include_str!("plugin.js");

/// The plugin's file for a program at this location.
pub fn text(location: Location) -> Result<String> {
    let mut server = launcher(location, cfg!(windows))?;
    server.push("mcp".into());
    let own_part = SOURCE.replacen("= SERVER;", &format!("= {};", json!(server)), 1);
    script::text(Agent::OpenCode, location, &own_part)
}

/// The hook in the plugin's file. An empty text has none, and a file that someone else wrote is an
/// error.
pub fn installed(text: &str) -> Result<Vec<InstalledHook>> {
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let hook = script::hook_in(text, PROFILE.hook_events[0]);
    Ok(vec![
        hook.context("it is not the plugin that Freeboard writes")?,
    ])
}

pub struct Protocol;

impl HookProtocol for Protocol {
    fn parse(&self, payload: &[u8], _: HookArgs, home: &Home) -> Option<HookCall> {
        let payload = Json::parse(payload);
        let name = payload.get("event").some_text()?;
        let session = payload.get("session").some_text()?;
        // The variable `OPENCODE_DB` holds a name in the data folder, or a whole path.
        let named = payload.get("database").some_text();
        let path = folders::data(home).join(named.as_deref().unwrap_or(discover::DATABASE));
        let transcript = discover::at(&path.join(&session));
        let row = transcript
            .as_ref()
            .and_then(|transcript| database::outline(transcript).ok());
        let event = match name.as_str() {
            "start" if row.as_ref().is_some_and(|row| row.has_messages) => {
                HookEvent::Started(Start::Resumed)
            }
            "start" => HookEvent::Started(Start::Fresh),
            "prompt" => HookEvent::Prompt,
            "before_tool" => before_tool(payload),
            "after_tool" => HookEvent::AfterTool,
            "permission.asked" => HookEvent::Waiting(true),
            "permission.replied" => HookEvent::Waiting(false),
            "stop" => HookEvent::Stop {
                again: false,
                replied: true,
                asks: false,
                delegating: false,
            },
            "compacting" => HookEvent::BeforeCompaction {
                cause: transcript.as_ref().map_or(Cause::Unknown, cause_of_pending),
                is_steered: false,
            },
            "request" => HookEvent::BeforeRequest {
                summary: boundary_id(payload.get("summary")),
                is_unique: true,
                request: String::new(),
            },
            "report" => HookEvent::Report(report(
                payload,
                row.as_ref().is_some_and(|row| !row.is_scripted),
            )),
            _ => HookEvent::Other,
        };
        Some(HookCall {
            ran: failed_command(payload),
            subagent: row
                .as_ref()
                .filter(|row| row.is_delegated)
                .map(|_| session.clone()),
            transcript: row.and(transcript),
            session,
            cwd: PathBuf::from(payload.get("cwd").string()),
            event,
            name,
        })
    }

    fn render(&self, _: &HookCall, reply: HookReply) -> Option<String> {
        let has_text = reply.for_model.is_some() || reply.for_user.is_some();
        let answer = json!({"context": reply.for_model, "systemMessage": reply.for_user});
        has_text.then(|| answer.to_string())
    }

    fn approve(&self, _: &HookCall, input: Value) -> String {
        json!({"arguments": input}).to_string()
    }

    fn command_output(&self, text: &str, context: Option<&str>) -> String {
        json!({"context": context, "systemMessage": text}).to_string()
    }

    fn sample(&self, event: &str, session: &str) -> String {
        json!({"event": event, "session": session}).to_string()
    }
}

/// The plugin sends a command and its output only if it failed.
fn failed_command(payload: Json) -> Option<RanCommand> {
    let command = payload.get("command").some_text()?;
    Some(RanCommand::failed(command, &payload.get("output").text()))
}

/// The plugin adds the answer's arguments to the call's, so it does not send those.
fn before_tool(payload: Json) -> HookEvent {
    let tool = payload.get("tool").string();
    if is_own_tool(&PROFILE, &tool) {
        return HookEvent::OwnTool(json!({}));
    }
    HookEvent::BeforeTool {
        tool: match tool.as_str() {
            "edit" | "multiedit" | "apply_patch" => "Edit".into(),
            "write" => "Write".into(),
            _ => tool,
        },
        id: payload.get("callID").string(),
    }
}

/// What started the compaction that is about to run. The part that asks for it is the session's
/// latest.
fn cause_of_pending(transcript: &Transcript) -> Cause {
    const SQL: &str = "
        SELECT data FROM part WHERE message_id =
            (SELECT id FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT 1)";
    let part = database::query(database::holding(transcript), |connection| {
        connection.query_row(SQL, [&transcript.id], |row| row.get::<_, String>(0))
    });
    let part = part.unwrap_or_default();
    if Json::parse(part.as_bytes()).get("auto").is_false() {
        Cause::Manual
    } else {
        Cause::Auto
    }
}

fn report(payload: Json, interactive: bool) -> ModuleReport {
    let error = payload.get("error");
    let occasion = match payload.get("occasion").raw() {
        b"started" => Occasion::Started,
        b"turn_ended" if error.exists() => Occasion::TurnStopped,
        b"turn_ended" => Occasion::TurnEnded,
        b"compacted" if error.get("name").raw() == b"MessageAbortedError" => {
            Occasion::CompactionCancelled
        }
        b"compacted" if error.exists() => {
            let words = error.get("data").get("message").some_text();
            Occasion::CompactionFailed(quoted(&words.unwrap_or_else(|| error.source())))
        }
        b"compacted" => Occasion::Compacted,
        _ => Occasion::Woken,
    };
    ModuleReport {
        occasion,
        state: match payload.get("status").raw() {
            b"idle" => State::Idle,
            _ => State::Busy,
        },
        // The client keeps a half-typed prompt through a compaction.
        typing: false,
        interactive,
        limits: limits(payload),
        cache_expires_at: None,
        last_stop: None,
    }
}

/// The window and the trigger, from the figures with which the client made its last request.
fn limits(payload: Json) -> Option<(Tokens, Tokens)> {
    let settings = payload.get("compaction");
    let limit = payload.get("limit");
    let figures = Figures {
        context: limit.get("context").number()?,
        input: limit.get("input").number().filter(|input| *input > 0),
        output: payload.get("output").number()?,
        reserved: settings.get("reserved").number(),
    };
    let compacts = !settings.get("auto").is_false() && figures.trigger() > 0;
    compacts.then(|| (figures.context, figures.trigger()))
}
