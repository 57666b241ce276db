//! Makes lines of a session's rows. The client updates rows in place, so a line is made only of
//! what will not change.
//!
//! | `type` | One for each | Holds |
//! |---|---|---|
//! | `session` | session | where it runs, and its title |
//! | `prompt` | message under the user's role | its texts, and any task that it hands to a subagent |
//! | `call` | tool call, as soon as it runs | the agent's words before it, the tool and its input |
//! | `step` | reply, once it and its calls have ended | the message, the calls' results and the agent's last words |
//! | `shell`, `shell_result` | command that the user runs with `!`, in place of those two | the command; its output |

use std::io::Write as _;

use serde_json::json;

use super::database::Session;
use crate::json::Json;

/// The text that the client stores as a prompt before a command that the user runs with `!`.
const RUN_BY_USER: &[u8] = b"The following tool was executed by the user";

/// A row of `message`, with the `data` of its parts in order.
pub struct Message {
    pub id: String,
    /// In milliseconds since 1970.
    pub created: i64,
    pub data: Vec<u8>,
    pub parts: Vec<Vec<u8>>,
}

/// One line while it is written. Values are copied as they stand in the rows.
struct Line(Vec<u8>);

impl Line {
    fn new(kind: &str, message: &Message) -> Self {
        let mut text = json!({"type": kind, "id": message.id, "time": message.created}).to_string();
        text.pop();
        Self(text.into_bytes())
    }

    fn field(mut self, key: &str, value: Json) -> Self {
        if value.exists() {
            write!(self.0, r#","{key}":"#).ok();
            self.0.extend(value.bytes());
        }
        self
    }

    fn list(mut self, key: &str, items: &[impl AsRef<[u8]>]) -> Self {
        write!(self.0, r#","{key}":["#).ok();
        let items: Vec<&[u8]> = items.iter().map(AsRef::as_ref).collect();
        self.0.extend(items.join(&b','));
        self.0.push(b']');
        self
    }

    fn end(mut self) -> Vec<u8> {
        self.0.push(b'}');
        // In JSON a raw line break is only space between values.
        if memchr::memchr(b'\n', &self.0).is_some() {
            self.0.retain(|byte| *byte != b'\n');
        }
        self.0
    }
}

impl Message {
    pub fn info(&self) -> Json<'_> {
        Json::parse(&self.data)
    }

    pub fn is_reply(&self) -> bool {
        self.info().get("role").raw() == b"assistant"
    }

    pub fn is_completed(&self) -> bool {
        self.info().get("time").get("completed").exists()
    }

    /// The line of a message that is no reply. Attachments are left out, as they hold whole files.
    pub fn prompt_line(&self) -> Vec<u8> {
        let has_words =
            |part: &&Vec<u8>| matches!(kind(Json::unchecked(part)), b"text" | b"subtask");
        let texts: Vec<_> = self.parts.iter().filter(has_words).collect();
        Line::new("prompt", self)
            .field("role", self.info().get("role"))
            .list("parts", &texts)
            .end()
    }

    /// Whether it may hold a command of the user's. That is stored as a reply with no request
    /// behind it, and so with no part but the call.
    pub fn is_bare_call(&self) -> bool {
        matches!(&self.parts[..], [part] if kind(Json::unchecked(part)) == b"tool")
    }

    /// The lines of a reply that holds a command of the user's. The client stores no exit code.
    pub fn shell_lines(&self, has_ended: bool) -> Vec<Vec<u8>> {
        let mut lines = Vec::new();
        for part in &self.parts {
            let state = Json::unchecked(part).within("state");
            let command = state.get("input").get("command");
            lines.push(Line::new("shell", self).field("command", command).end());
            if has_ended {
                let result = Line::new("shell_result", self).field("output", state.get("output"));
                lines.push(result.end());
            }
        }
        lines
    }

    /// The lines of a reply. `ending` is given once the reply will not change, and adds the last of
    /// them.
    pub fn reply_lines(&self, ending: Option<Ending>) -> Vec<Vec<u8>> {
        let mut lines = Vec::new();
        let mut words = Vec::new();
        let mut results = Vec::new();
        for part in self.parts.iter().map(|part| Json::unchecked(part)) {
            match kind(part) {
                b"text" => words.push(part.get("text").bytes()),
                b"tool" => {
                    let state = part.within("state");
                    if ending.is_none() && state.get("status").raw() == b"pending" {
                        break;
                    }
                    let call = Line::new("call", self)
                        .list("words", &std::mem::take(&mut words))
                        .field("tool", part.get("tool"))
                        .field("callID", part.get("callID"))
                        .field("input", state.get("input"));
                    lines.push(call.end());
                    results.push(result(part));
                }
                _ => {}
            }
        }
        if let Some(ending) = ending {
            let title = json!(ending.title).to_string();
            let step = Line::new("step", self)
                .field("message", self.info())
                .field("compaction", Json::parse(&ending.compaction))
                .field("title", Json::parse(title.as_bytes()))
                .list("words", &words)
                .list("results", &results);
            lines.push(step.end());
        }
        lines
    }
}

/// What the last line of a reply needs from outside its own rows.
pub struct Ending<'a> {
    /// The session's title, which can change at any time.
    pub title: &'a str,
    /// For a summary, the part of an earlier message that asked for it. It is empty for any other
    /// reply.
    pub compaction: Vec<u8>,
}

/// The first line of a session.
pub fn session_line(session: &Session) -> Vec<u8> {
    let line = json!({
        "type": "session",
        "time": session.created,
        "directory": session.directory,
        "version": session.version,
        "title": session.title,
        "delegated": session.is_delegated,
        "scripted": session.is_scripted,
    });
    line.to_string().into_bytes()
}

pub fn kind(part: Json<'_>) -> &[u8] {
    part.get("type").raw()
}

/// Whether a part of a prompt says that the reply to it holds a command of the user's.
pub fn announces_shell(part: Json) -> bool {
    part.get("text").raw() == RUN_BY_USER && part.get("synthetic").is_true()
}

/// How a call ended. Its metadata repeats the output, so only a few fields of that are taken.
fn result(part: Json) -> Vec<u8> {
    let state = part.within("state");
    let metadata = state.within("metadata");
    let mut result = Line(br#"{"type":"result""#.to_vec())
        .field("tool", part.get("tool"))
        .field("callID", part.get("callID"))
        .field("status", state.get("status"))
        .field("exit", metadata.get("exit"))
        .field("freeboard", metadata.get("freeboard"));
    let input = state.get("input");
    result = match part.get("tool").raw() {
        b"question" => result
            .field("input", input)
            .field("answers", metadata.get("answers")),
        b"apply_patch" => result.field("input", input),
        _ => result,
    };
    result
        .field("error", state.get("error"))
        .field("output", state.get("output"))
        .end()
}
