//! The control socket of the daemon behind Codex's terminal interface: JSON-RPC over a WebSocket.

#[cfg(unix)]
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};
#[cfg(windows)]
use uds_windows::UnixStream;

use crate::Control;

const ANSWER_WAIT: Duration = Duration::from_secs(5);

/// The socket of the daemon that serves this root, while there is one.
pub fn socket(root: &Path) -> Option<PathBuf> {
    let path = root
        .join("app-server-control")
        .join("app-server-control.sock");
    if cfg!(windows) {
        // Windows cannot open a socket's file, which resolving its path would do.
        path.symlink_metadata().is_ok().then_some(path)
    } else {
        path.canonicalize().ok()
    }
}

pub struct Connection {
    socket: WebSocket<UnixStream>,
    calls: u64,
}

impl Connection {
    pub fn open(path: &Path) -> Result<Self> {
        let connect = || {
            UnixStream::connect(path)
                .and_then(|stream| stream.set_read_timeout(Some(ANSWER_WAIT)).map(|()| stream))
        };
        let stream =
            connect().map_err(|error| anyhow!("Codex's daemon cannot be reached: {error}"))?;
        let (socket, _) = tungstenite::client("ws://localhost/", stream)
            .map_err(|error| anyhow!("Codex's daemon refused: {error}"))?;
        let mut connection = Self { socket, calls: 0 };
        connection.call(
            "initialize",
            json!({"clientInfo": {"name": "freeboard", "version": env!("CARGO_PKG_VERSION")}}),
        )?;
        Ok(connection)
    }

    fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.calls += 1;
        let lost = |error| anyhow!("Codex's daemon did not answer: {error}");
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
                if let Some(cause) = message["error"]["message"].as_str() {
                    bail!("Codex said: {cause}");
                }
                return Ok(message["result"].take());
            }
        }
    }
}

impl Control for Connection {
    fn is_idle(&mut self, session: &str) -> Result<Option<bool>> {
        let thread = self.call("thread/read", json!({"threadId": session}))?;
        Ok(match thread["thread"]["status"]["type"].as_str() {
            Some("idle" | "systemError") => Some(true),
            Some("active") => Some(false),
            _ => None,
        })
    }

    fn start_compaction(&mut self, session: &str) -> Result<()> {
        self.call("thread/compact/start", json!({"threadId": session}))
            .map(drop)
    }
}
