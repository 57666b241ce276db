//! Records that a hook has handed to a client which does not log them. The copy kept here stands in
//! for the transcript's.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use freeboard_agents::{RecordRoute, Transcript};
use serde::{Deserialize, Serialize};

use super::Deliveries;
use crate::files::{self, write_private};

/// The record of one compaction, as the client was given it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HandedRecord {
    /// The id of its compaction. It is `None` for a record that went while the summary was still
    /// being written.
    pub compaction: Option<String>,
    /// The client's mark for the summary that it goes with, where it is added to every request.
    pub summary: Option<String>,
    /// The record. It is empty where there was nothing to give.
    pub text: String,
    /// How the session stood when the text was written.
    #[serde(default)]
    pub revision: Revision,
}

/// Counts the user's changes that can make a record untrue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    /// How many times the session's dismissals have changed.
    pub dismissals: u64,
    /// How many rewinds the session has had.
    pub rewinds: u64,
}

impl HandedRecord {
    /// Whether it can be the record of the compaction with this id.
    pub fn is_for(&self, compaction: &str) -> bool {
        self.compaction.as_ref().is_none_or(|id| id == compaction)
    }
}

impl Deliveries {
    fn handed_path(&self, session: &str, number: u32) -> PathBuf {
        let name = format!("record-{number}.json");
        self.states.folder(session).join(name)
    }

    /// The last record that was handed over under this number. After a rewind, the number can be
    /// another compaction's.
    pub fn handed(&self, transcript: &Transcript, number: u32) -> Option<HandedRecord> {
        if transcript.agent.profile().record_route == RecordRoute::AtStart {
            return None;
        }
        let bytes = fs::read(self.handed_path(&transcript.id, number)).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    /// Drops the record that is kept under the number of a compaction which is only beginning. It
    /// was for one that failed or was undone.
    pub fn drop_handed(&self, session: &str, number: u32) -> Result<()> {
        files::remove(&self.handed_path(session, number))?;
        self.states.update(session, |state| {
            if state.hooks.handed >= Some(number) {
                state.hooks.handed = None;
                state.hooks.handed_id = None;
            }
        })
    }

    /// Keeps the record that is about to be handed over for the compaction with this number.
    pub fn keep_handed(&self, session: &str, number: u32, record: &HandedRecord) -> Result<()> {
        let path = self.handed_path(session, number);
        write_private(&path, &serde_json::to_vec(record)?)?;
        self.note_handed(session, number, record)
    }

    /// Notes in the session's state that this is the record which the client has now.
    pub fn note_handed(&self, session: &str, number: u32, record: &HandedRecord) -> Result<()> {
        if record.text.is_empty() {
            return Ok(());
        }
        self.states.update(session, |state| {
            state.hooks.handed = Some(number);
            state.hooks.handed_id.clone_from(&record.compaction);
        })
    }
}
