//! The control socket of the daemon behind Codex's terminal interface: JSON-RPC over a WebSocket.

use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::Control;

const ANSWER_WAIT: Duration = Duration::from_secs(5);

pub struct Connection {
    socket: WebSocket<UnixStream>,
    calls: u64,
}

impl Connection {
    pub fn open(path: &Path) -> Result<Self, String> {
        let connect = || {
            UnixStream::connect(path)
                .and_then(|stream| stream.set_read_timeout(Some(ANSWER_WAIT)).map(|()| stream))
        };
        let stream =
            connect().map_err(|error| format!("Codex's daemon cannot be reached: {error}"))?;
        let (socket, _) = tungstenite::client("ws://localhost/", stream)
            .map_err(|error| format!("Codex's daemon refused: {error}"))?;
        let mut connection = Self { socket, calls: 0 };
        connection.call(
            "initialize",
            json!({"clientInfo": {"name": "freeboard", "version": env!("CARGO_PKG_VERSION")}}),
        )?;
        Ok(connection)
    }

    fn call(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.calls += 1;
        let lost = |error| format!("Codex's daemon did not answer: {error}");
        self.socket
            .send(Message::text(
                json!({"id": self.calls, "method": method, "params": params}).to_string(),
            ))
            .map_err(lost)?;
        loop {
            let mut message: Value =
                serde_json::from_slice(&self.socket.read().map_err(lost)?.into_data())
                    .unwrap_or_default();
            if message["id"] == self.calls && message["method"].is_null() {
                let refusal = message["error"]["message"]
                    .as_str()
                    .map(|cause| format!("Codex said: {cause}"));
                return refusal.map_or_else(|| Ok(message["result"].take()), Err);
            }
        }
    }
}

impl Control for Connection {
    fn is_idle(&mut self, session: &str) -> Result<Option<bool>, String> {
        let thread = self.call("thread/read", json!({"threadId": session}))?;
        Ok(match thread["thread"]["status"]["type"].as_str() {
            Some("idle" | "systemError") => Some(true),
            Some("active") => Some(false),
            _ => None,
        })
    }

    fn start_compaction(&mut self, session: &str) -> Result<(), String> {
        self.call("thread/compact/start", json!({"threadId": session}))
            .map(drop)
    }
}
