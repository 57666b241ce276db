//! Where rollouts lie: `<root>/sessions/<year>/<month>/<day>/rollout-<time>-<thread>.jsonl`.
//!
//! A revert goes on in `rollout-<time>-<thread>_<file>.jsonl`, and archiving moves a file to
//! `<root>/archived_sessions`. Codex can compress an old file to `.jsonl.zst`.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::json::Json;
use crate::source::compressed::read_from;
use crate::{Agent, Listing, Transcript};

const ARCHIVE: &str = "archived_sessions";
const TIME_CHARS: usize = "2026-12-25T17-08-35-".len();
/// The first line holds the client's instructions, about 22 KB.
const LONGEST_FIRST_LINE: u64 = 4 << 20;

/// The thread's id and the file's own, which differ after a revert.
fn ids(path: &Path) -> Option<(&str, &str)> {
    let (name, _) = path.file_name()?.to_str()?.split_once('.')?;
    let ids = name.strip_prefix("rollout-")?.get(TIME_CHARS..)?;
    Some(ids.split_once('_').unwrap_or((ids, ids)))
}

pub fn at(path: &Path) -> Option<Transcript> {
    let folder = |depth, name| {
        path.ancestors()
            .nth(depth)
            .filter(|folder| folder.ends_with(name))
    };
    let root = folder(4, "sessions")
        .or_else(|| folder(1, ARCHIVE))
        .and_then(Path::parent)
        .map(PathBuf::from);
    Some(Transcript {
        agent: Agent::Codex,
        id: ids(path)?.0.into(),
        path: path.into(),
        root,
    })
}

pub fn is_archived(transcript: &Transcript) -> bool {
    transcript
        .path
        .parent()
        .is_some_and(|folder| folder.ends_with(ARCHIVE))
}

pub fn is_root(root: &Path) -> bool {
    let holds_years = || {
        std::fs::read_dir(root.join("sessions"))
            .into_iter()
            .flatten()
            .flatten()
            .any(|at| at.path().is_dir())
    };
    root.ends_with(super::PROFILE.root_folder) || root.join("config.toml").exists() || holds_years()
}

fn every_file(root: &Path) -> Listing {
    let mut listing = Listing::default();
    for (folder, depth) in [("sessions", 3), (ARCHIVE, 0)] {
        listing.walk(&root.join(folder), depth, &mut |(path, stamp)| {
            Some((at(&path)?, stamp))
        });
    }
    listing
}

/// Each thread once, by its latest file. Ids begin with their time of making, which copying a
/// folder cannot disturb. While a file exists both plain and compressed, the plain one is listed.
pub fn list(root: &Path) -> Listing {
    let mut listing = every_file(root);
    listing.found.sort_by(|(one, _), (other, _)| {
        ids(&other.path)
            .cmp(&ids(&one.path))
            .then(one.path.cmp(&other.path))
    });
    listing
        .found
        .dedup_by(|(one, _), (other, _)| one.id == other.id);
    listing
}

/// A fork or a revert copies no history: its first line points into an earlier file, which may do
/// the same.
pub fn inherited(transcript: &Transcript) -> Vec<(PathBuf, u64)> {
    let mut parts = Vec::new();
    let mut base = base_of(&transcript.path);
    let (Some(root), Some(_)) = (&transcript.root, &base) else {
        return parts;
    };
    let mut files: Vec<_> = every_file(root)
        .found
        .into_iter()
        .map(|(file, _)| file.path)
        .collect();
    files.retain(|path| *path != transcript.path);
    while let Some((id, end)) = base {
        let Some(index) = files
            .iter()
            .position(|path| ids(path).is_some_and(|(_, file)| file == id))
        else {
            break;
        };
        let path = files.swap_remove(index);
        base = base_of(&path);
        parts.push((path, end));
    }
    parts.reverse();
    parts
}

/// A subagent is made as a fork too, but is not the user's.
pub fn parent(transcript: &Transcript) -> Option<String> {
    let line = first_line(&transcript.path)?;
    let meta = Json::parse(&line).get("payload");
    if meta.get("source").get("subagent").exists() {
        return None;
    }
    meta.get("forked_from_id").some_text()
}

/// When a thread was made, as its first line says.
pub fn begun(transcript: &Transcript) -> Option<jiff::Timestamp> {
    let line = first_line(&transcript.path)?;
    Json::parse(&line).get("timestamp").text().parse().ok()
}

fn first_line(path: &Path) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    BufReader::new(read_from(path, 0).ok()?.take(LONGEST_FIRST_LINE))
        .read_until(b'\n', &mut line)
        .ok()?;
    Some(line)
}

fn base_of(path: &Path) -> Option<(String, u64)> {
    let line = first_line(path)?;
    let base = Json::parse(&line).get("payload").get("history_base");
    base.get("thread_id")
        .some_text()
        .zip(base.get("end_byte_offset").number())
}
