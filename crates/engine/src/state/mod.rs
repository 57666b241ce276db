//! What Freeboard remembers about one session, in a file small enough for a per-tool hook to
//! update.

mod announced;
mod compactor;
mod hook_progress;

use std::collections::BTreeSet;
use std::fs::{File, OpenOptions, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail};
use freeboard_agents::Knobs;
use freeboard_core::event::Tokens;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use self::announced::{Announced, News};
pub use self::compactor::{ClientReport, CompactorState};
pub use self::hook_progress::HookProgress;
use crate::files::{open_private, safe_name};

/// What Freeboard remembers about one session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    pub muted: bool,
    /// The user's override.
    pub trigger: Option<Tokens>,
    /// The compaction knobs in the session's environment, once a hook has seen it.
    pub knobs: Option<Knobs>,
    /// The tty or tmux pane that it runs in, as a hook saw it.
    pub terminal: Option<String>,
    /// When a hook said that it ended.
    pub ended: Option<Timestamp>,
    /// When the user last marked it as read.
    pub read_at: Option<Timestamp>,
    /// How many times its pins and dismissals have changed.
    #[serde(rename = "marked")]
    pub edit_count: u64,
    /// How many of those changes were to its dismissals.
    pub dismissal_count: u64,
    /// What the desktop has been told.
    pub announced: Announced,
    #[serde(rename = "relay")]
    pub hooks: HookProgress,
    #[serde(rename = "acting")]
    pub compactor: CompactorState,
}

impl SessionState {
    /// A value that this release cannot read, such as an enum variant from a later one, resets only
    /// its own key.
    fn parse(bytes: &[u8]) -> Self {
        serde_json::from_slice(bytes).unwrap_or_else(|_| {
            let mut fields: Map<String, Value> = serde_json::from_slice(bytes).unwrap_or_default();
            fields.retain(|key, value| Self::deserialize(json!({key: value})).is_ok());
            Self::deserialize(Value::Object(fields)).unwrap_or_default()
        })
    }

    /// The state as JSON, with every key of the `stored` file that this release did not read into
    /// `before`.
    fn to_json(&self, stored: &[u8], before: &Self) -> Result<Vec<u8>> {
        let mut new = serde_json::to_value(self)?;
        let stored = serde_json::from_slice(stored).unwrap_or_default();
        keep_unknown_keys(&stored, &serde_json::to_value(before)?, &mut new);
        Ok(serde_json::to_vec(&new)?)
    }
}

/// Copies to `new`, at any depth, the keys that `stored` has and `known` lacks. A later release
/// added those.
fn keep_unknown_keys(stored: &Value, known: &Value, new: &mut Value) {
    let (Value::Object(stored), Value::Object(known), Value::Object(new)) = (stored, known, new)
    else {
        return;
    };
    for (key, value) in stored {
        match (known.get(key), new.get_mut(key)) {
            (Some(known), Some(new)) => keep_unknown_keys(value, known, new),
            (None, None) => _ = new.insert(key.clone(), value.clone()),
            _ => {}
        }
    }
}

/// A folder for each session, in which `notes.json` holds its [`SessionState`].
#[derive(Clone)]
pub struct SessionStates {
    pub top: PathBuf,
}

impl SessionStates {
    /// Where the session's state, Markdown summary and checkpoint are.
    pub fn folder(&self, id: &str) -> PathBuf {
        self.top.join(safe_name(id))
    }

    pub fn path(&self, id: &str) -> PathBuf {
        self.folder(id).join("notes.json")
    }

    pub fn read(&self, id: &str) -> SessionState {
        let read = || -> Result<SessionState> {
            let mut file = File::open(self.path(id))?;
            // A holder that takes so long is stopped, and has written all of its one write or none.
            lock(id, || file.try_lock_shared()).ok();
            Ok(SessionState::parse(&contents(&mut file)?))
        };
        read().unwrap_or_default()
    }

    /// Changes the state under a lock. The file is overwritten in place by one write, which a kill
    /// cannot split and which costs a tenth of a rename.
    pub fn update<T>(&self, id: &str, change: impl FnOnce(&mut SessionState) -> T) -> Result<T> {
        let path = self.path(id);
        let update = || -> Result<T> {
            let mut file = open_private(&path, OpenOptions::new().read(true).write(true))?;
            lock(id, || file.try_lock())?;
            let old = contents(&mut file)?;
            let before = SessionState::parse(&old);
            let mut state = before.clone();
            let outcome = change(&mut state);
            if state != before {
                let mut new = state.to_json(&old, &before)?;
                if new.len() > old.len() {
                    // The file is grown first, so that a full disk fails this write while the old
                    // state is whole.
                    file.write_all(&vec![b' '; new.len() - old.len()])?;
                }
                new.resize(new.len().max(old.len()), b' ');
                file.rewind()?;
                file.write_all(&new)?;
            }
            Ok(outcome)
        };
        update().with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Waits a bounded time, and not again for a session whose lock has stayed taken.
pub(crate) fn lock(id: &str, attempt: impl Fn() -> Result<(), TryLockError>) -> Result<()> {
    const WAIT: Duration = Duration::from_millis(800);
    static STUCK: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let deadline = Instant::now()
        + if STUCK.lock().unwrap().contains(id) {
            Duration::ZERO
        } else {
            WAIT
        };
    loop {
        match attempt() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                std::thread::sleep(Duration::from_millis(1))
            }
            Err(TryLockError::WouldBlock) => {
                STUCK.lock().unwrap().insert(id.into());
                bail!("another process keeps it locked; it may have been stopped")
            }
            outcome => {
                STUCK.lock().unwrap().remove(id);
                return Ok(outcome?);
            }
        }
    }
}

fn contents(file: &mut File) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map(|_| bytes)
}
