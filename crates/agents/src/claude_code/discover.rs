//! Where transcripts lie: `<root>/projects/<slug>/<session>.jsonl`, with subagents in a folder of the session's name.

use std::path::{Path, PathBuf};

use crate::json::Json;
use crate::{Agent, Listing, Transcript};

pub fn at(path: PathBuf) -> Transcript {
    let projects = path.ancestors().nth(2).filter(|folder| folder.ends_with("projects"));
    under(projects.and_then(Path::parent).map(PathBuf::from), path)
}

fn under(root: Option<PathBuf>, path: PathBuf) -> Transcript {
    let id = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Transcript { agent: Agent::ClaudeCode, id, path, root }
}

pub fn is_subagent(transcript: &Transcript) -> bool {
    transcript.id.starts_with("agent-")
}

pub fn list(root: &Path) -> Listing {
    let mut listing = Listing::default();
    // Older clients keep a subagent's file beside its parent's.
    listing.walk(&root.join("projects"), 1, &mut |(path, stamp)| {
        Some((under(Some(root.into()), path), stamp)).filter(|(transcript, _)| !is_subagent(transcript))
    });
    listing
}

pub fn subagents(parent: &Transcript) -> Vec<(Transcript, String)> {
    let mut listing = Listing::default();
    listing.walk(&parent.path.with_extension("").join("subagents"), 0, &mut |(path, stamp)| {
        Some((under(parent.root.clone(), path), stamp))
    });
    listing.found.sort_by_key(|(_, stamp)| stamp.modified);
    let described = |(transcript, _): (Transcript, _)| {
        let meta = std::fs::read(transcript.path.with_extension("meta.json")).unwrap_or_default();
        let purpose = ["description", "agentType"].iter().find_map(|key| Json::parse(&meta).get(key).some_text());
        (transcript, purpose.unwrap_or_default())
    };
    listing.found.into_iter().map(described).collect()
}
