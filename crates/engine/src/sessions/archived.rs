//! Where the archive's sessions lie.

use std::collections::HashSet;
use std::path::PathBuf;

use freeboard_agents::archived::ENDING;
use freeboard_agents::{Agent, Stamp, Transcript};

use crate::files::{entries, safe_name};

/// The archive's folder, which has a folder for each agent.
#[derive(Clone)]
pub struct ArchiveFolder {
    pub top: PathBuf,
}

impl ArchiveFolder {
    /// Where a session is archived, or would be.
    pub fn path(&self, transcript: &Transcript) -> PathBuf {
        let id = &transcript.id;
        // The file's name is read back as the id, and some agents' ids have an underscore.
        let hyphenated = id.replace('_', "-");
        let stem = if safe_name(&hyphenated) == hyphenated {
            id.clone()
        } else {
            safe_name(id)
        };
        let name = format!("{stem}{ENDING}");
        self.top.join(transcript.agent.profile().id).join(name)
    }

    /// The archive's copy of a session, if it has one.
    pub fn copy_of(&self, transcript: &Transcript) -> Option<Transcript> {
        let path = self.path(transcript);
        path.is_file().then(|| Agent::transcript_at(path))
    }

    /// Every archived session. A file has the time at which its transcript last changed.
    pub fn list(&self) -> Vec<(Transcript, Stamp)> {
        self.besides(&[])
    }

    /// The archived sessions that are not among `present`.
    pub fn besides(&self, present: &[(Transcript, Stamp)]) -> Vec<(Transcript, Stamp)> {
        let present: HashSet<_> = present
            .iter()
            .map(|(transcript, _)| self.path(transcript))
            .collect();
        let archived = |path: PathBuf| {
            let stamp = Stamp::of(&path)?;
            let transcript = Agent::transcript_at(path);
            transcript.is_from_archive().then_some((transcript, stamp))
        };
        let files = entries(&self.top).flat_map(|folder| entries(&folder));
        files
            .filter(|path| !present.contains(path))
            .filter_map(archived)
            .collect()
    }
}
