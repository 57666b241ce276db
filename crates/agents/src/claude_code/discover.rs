//! Where transcripts lie: `<root>/projects/<slug>/<session>.jsonl`, with subagents in a folder of
//! the session's name.

use std::fs;
use std::path::{Path, PathBuf};

use crate::json::Json;
use crate::{Agent, Listing, Transcript};

/// The desktop app gives each Cowork session a config folder:
/// `<this>/<organisation>/<account>/local_<id>/.claude`. They are listed as one root, because a
/// root costs a thread and a watcher.
pub const COWORK: &str = "local-agent-mode-sessions";

/// Cowork's folders in `app_data`. Windows redirects a packaged app's roaming data into that
/// package's own folder.
pub fn cowork_roots(app_data: &Path) -> Vec<PathBuf> {
    let packages = std::fs::read_dir(app_data.join("Packages"))
        .into_iter()
        .flatten()
        .flatten();
    let redirected = packages
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
        .map(|package| package.path().join("LocalCache").join("Roaming"));
    std::iter::once(app_data.to_owned())
        .chain(redirected)
        .map(|folder| folder.join("Claude").join(COWORK))
        .filter(|folder| folder.is_dir())
        .collect()
}

pub fn at(path: PathBuf) -> Transcript {
    let projects = path
        .ancestors()
        .nth(2)
        .filter(|folder| folder.ends_with("projects"));
    under(projects.and_then(Path::parent).map(PathBuf::from), path)
}

fn under(root: Option<PathBuf>, path: PathBuf) -> Transcript {
    let id = path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .trim_end_matches(".jsonl")
        .into();
    Transcript {
        agent: Agent::ClaudeCode,
        id,
        path,
        root,
    }
}

pub fn is_subagent(transcript: &Transcript) -> bool {
    transcript.id.starts_with("agent-")
}

pub fn list(root: &Path) -> Listing {
    let mut listing = Listing::default();
    if !root.ends_with(COWORK) {
        add_sessions(root, &mut listing);
        return listing;
    }
    let mut folders = vec![root.to_owned()];
    for prefix in ["", "", "local_"] {
        let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
        let named = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
        let inner = named
            .map(|entry| entry.path())
            .filter(|path| path.is_dir())
            .collect();
        listing
            .folders
            .extend(std::mem::replace(&mut folders, inner));
    }
    for session in folders {
        let config = session.join(".claude");
        // Until `projects` exists, the folders above it are watched for it.
        if !config.join("projects").is_dir() {
            listing.folders.extend(
                [session, config.clone()]
                    .into_iter()
                    .filter(|folder| folder.is_dir()),
            );
        }
        add_sessions(&config, &mut listing);
    }
    listing
}

fn add_sessions(root: &Path, listing: &mut Listing) {
    // Older clients keep a subagent's file beside its parent's.
    listing.walk(&root.join("projects"), 1, &mut |(path, stamp)| {
        Some((under(Some(root.into()), path), stamp))
            .filter(|(transcript, _)| !is_subagent(transcript))
    });
}

/// The transcript of one of a session's subagents. The id becomes a file's name, so it may not
/// leave the folder.
pub fn subagent(parent: &Transcript, id: &str) -> Option<Transcript> {
    let folder = parent.path.with_extension("").join("subagents");
    let is_name = !id.contains(['/', '\\', ':']);
    is_name.then(|| {
        under(
            parent.root.clone(),
            folder.join(format!("agent-{id}.jsonl")),
        )
    })
}

pub fn subagents(parent: &Transcript) -> Vec<(Transcript, String)> {
    let mut listing = Listing::default();
    listing.walk(
        &parent.path.with_extension("").join("subagents"),
        0,
        &mut |(path, stamp)| Some((under(parent.root.clone(), path), stamp)),
    );
    listing.found.sort_by_key(|(_, stamp)| stamp.modified);
    let described = |(transcript, _): (Transcript, _)| {
        let meta = fs::read(transcript.path.with_extension("meta.json")).unwrap_or_default();
        let purpose = ["description", "agentType"]
            .iter()
            .find_map(|key| Json::parse(&meta).get(key).some_text());
        (transcript, purpose.unwrap_or_default())
    };
    listing.found.into_iter().map(described).collect()
}
