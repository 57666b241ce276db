//! The sessions that the user has had Freeboard forget. Each is an empty file, so asking costs a
//! hook one `stat`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use freeboard_agents::{Stamp, Transcript};

use crate::files::{entries, safe_name, write_private};

/// The folder of those files.
#[derive(Clone)]
pub struct Forgotten {
    pub folder: PathBuf,
}

impl Forgotten {
    /// Whether nothing of this session may be saved unasked.
    pub fn has(&self, session: &str) -> bool {
        self.mark(session).exists()
    }

    /// Marks a session as forgotten.
    pub fn add(&self, session: &str) -> Result<()> {
        write_private(&self.mark(session), b"")
    }

    /// Takes the forgotten out of a list of sessions.
    pub fn remove_from(&self, sessions: &mut Vec<(Transcript, Stamp)>) {
        let marks: HashSet<_> = entries(&self.folder).collect();
        if !marks.is_empty() {
            sessions.retain(|(transcript, _)| !marks.contains(&self.mark(&transcript.id)));
        }
    }

    fn mark(&self, session: &str) -> PathBuf {
        self.folder.join(safe_name(session))
    }
}
