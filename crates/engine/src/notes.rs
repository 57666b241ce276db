//! What Freeboard remembers about one session, in a file small enough for a per-tool hook to update.

use std::fs::{File, OpenOptions};
use std::io::{Read, Seek, Write};
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::Knobs;
use freeboard_core::event::Tokens;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Engine;
use crate::announce::Announced;
use crate::files::{open_private, safe_name};
use crate::hooks::Relay;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    pub muted: bool,
    /// The user's override.
    pub trigger: Option<Tokens>,
    /// The compaction knobs in the session's environment, once a hook has seen it.
    pub knobs: Option<Knobs>,
    /// The tty or tmux pane that it runs in, as a hook saw it.
    pub terminal: Option<String>,
    /// When a hook said that it ended.
    pub ended: Option<Timestamp>,
    /// How many times its pins and dismissals have changed.
    pub marked: u64,
    /// What the desktop has been told.
    pub announced: Announced,
    pub(crate) relay: Relay,
    /// What a later release added, which this one must not drop.
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
}

impl Engine {
    /// Where the session's notes, state file and checkpoint are.
    pub(crate) fn session_folder(&self, id: &str) -> PathBuf {
        self.context.data.join("sessions").join(safe_name(id))
    }

    pub(crate) fn notes_path(&self, id: &str) -> PathBuf {
        self.session_folder(id).join("notes.json")
    }

    pub(crate) fn notes(&self, id: &str) -> Notes {
        let read = || -> Result<Notes> {
            let mut file = File::open(self.notes_path(id))?;
            file.lock_shared()?;
            Ok(serde_json::from_slice(&contents(&mut file)?)?)
        };
        read().unwrap_or_default()
    }

    /// Changes the notes under a lock. They are overwritten in place by one write, which a kill cannot split and which
    /// costs a tenth of a rename.
    pub(crate) fn update_notes<T>(&self, id: &str, change: impl FnOnce(&mut Notes) -> T) -> Result<T> {
        let path = self.notes_path(id);
        let update = || -> Result<T> {
            let mut file = open_private(&path, OpenOptions::new().read(true).write(true))?;
            file.lock()?;
            let old = contents(&mut file)?;
            let before: Notes = serde_json::from_slice(&old).unwrap_or_default();
            let mut notes = before.clone();
            let outcome = change(&mut notes);
            if notes != before {
                let mut new = serde_json::to_vec(&notes)?;
                if new.len() > old.len() {
                    // Room first: on a full disk this fails while the old notes are whole.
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

    pub fn mute(&self, id: &str, muted: bool) -> Result<()> {
        self.update_notes(id, |notes| notes.muted = muted)
    }

    /// Overrides one session's trigger; `None` goes back to the derived one.
    pub fn set_trigger(&self, id: &str, trigger: Option<Tokens>) -> Result<()> {
        ensure!(trigger.is_none_or(crate::config::is_token_count), "A trigger is {}.", crate::config::TOKEN_COUNT);
        self.update_notes(id, |notes| notes.trigger = trigger)
    }
}

fn contents(file: &mut File) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map(|_| bytes)
}
