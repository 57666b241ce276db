//! Claude Code loads a project's AGENTS.md only while it finds no CLAUDE.md, so making one can hide
//! a team's rules.

use std::path::Path;

use super::PROFILE;
use crate::transcript::{Version, version};
use crate::{ClientInProject, InstructionFile};

/// The oldest client measured to load AGENTS.md. 2.1.235 does not.
const LOADS_SHARED_SINCE: Version = [2, 1, 287];
/// The client's own files, which a team commits.
const OWN: [&str; 2] = ["CLAUDE.md", ".claude/CLAUDE.md"];
/// The client's own file for one person.
const LOCAL: &str = "CLAUDE.local.md";
/// The files that other agents load too.
const SHARED: [&str; 2] = ["AGENTS.md", ".claude/AGENTS.md"];

pub fn file(client: ClientInProject) -> InstructionFile {
    let is_at_top = |name: &&str| client.top.join(name).is_file();
    if let Some(own) = OWN.into_iter().find(is_at_top) {
        return InstructionFile::at(client.top.join(own));
    }
    let shared: Vec<_> = SHARED.into_iter().filter(is_at_top).collect();
    if let Some(first) = shared.first()
        && loads_shared(client)
    {
        return InstructionFile::at(client.top.join(first));
    }
    // A teammate's client may load the shared files now, and would stop once the new file is
    // committed.
    InstructionFile {
        opening: shared.iter().map(|name| format!("@{name}\n")).collect(),
        ..InstructionFile::at(client.top.join(PROFILE.instruction_file))
    }
}

fn loads_shared(client: ClientInProject) -> bool {
    let is_old = client
        .version
        .and_then(version)
        .is_some_and(|version| version < LOADS_SHARED_SINCE);
    // The file in the config folder is the user's, and not a project's.
    let users = client.root.map(|root| root.join(PROFILE.instruction_file));
    let has_own = |folder: &Path| {
        let mut paths = OWN.into_iter().chain([LOCAL]).map(|name| folder.join(name));
        paths.any(|path| Some(&path) != users.as_ref() && path.is_file())
    };
    !is_old && !client.cwd.ancestors().any(has_own)
}
