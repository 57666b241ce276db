//! Where sessions lie: `<root>/tmp/<project>/chats/session-<time>-<start of id>.jsonl`.
//!
//! A subagent's is `chats/<id of its parent>/<its own id>.jsonl`. Only a file's first line has a
//! session's whole id.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jiff::civil::Date;

use crate::json::Json;
use crate::{Agent, Listing, Transcript};

const PROJECTS: &str = "tmp";
const CHATS: &str = "chats";
const NAME_START: &str = "session-";
/// The id is the first field of the first line, and lies within this many bytes.
const ID_WITHIN: u64 = 256;
/// A subagent's task is its first prompt, and begins within this many bytes.
const TASK_WITHIN: u64 = 64 << 10;

pub fn is_root(root: &Path) -> bool {
    root.join(PROJECTS).is_dir() && root.join("projects.json").is_file()
}

/// The folder `chats` that holds a session's file, or its parent's.
fn chats_of(path: &Path) -> Option<&Path> {
    let mut above = path.ancestors().skip(1).take(2);
    above.find(|folder| folder.ends_with(CHATS))
}

pub fn at(path: &Path) -> Option<Transcript> {
    let name = path.file_name()?.to_str()?.strip_suffix(".jsonl")?;
    let projects = chats_of(path).and_then(|chats| chats.ancestors().nth(2));
    let root = projects
        .filter(|folder| folder.ends_with(PROJECTS))
        .and_then(Path::parent);
    // A copy elsewhere is known by the date in its name.
    let day = name
        .strip_prefix(NAME_START)
        .and_then(|rest| rest.get(.."2026-12-31".len()));
    let is_dated = day.is_some_and(|day| day.parse::<Date>().is_ok());
    if root.is_none() && !is_dated {
        return None;
    }
    let start = first_bytes(path, ID_WITHIN).unwrap_or_default();
    let header = Json::unchecked(&start);
    if !is_dated && !header.begins_with_key("sessionId") {
        return None;
    }
    let id = header.get("sessionId").some_text();
    Some(Transcript {
        agent: Agent::Gemini,
        id: id.unwrap_or_else(|| name.into()),
        path: path.into(),
        root: root.map(PathBuf::from),
    })
}

fn first_bytes(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // Opening a FIFO would wait for ever.
    if path.is_file() {
        File::open(path)?.take(most).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// The file that names the folder in which a session works.
pub fn folder_file(transcript: &Transcript) -> Option<PathBuf> {
    Some(chats_of(&transcript.path)?.with_file_name(".project_root"))
}

pub fn list(root: &Path) -> Listing {
    let mut listing = Listing::default();
    for project in listing.subfolders(&root.join(PROJECTS)) {
        listing.folders.push(project.clone());
        listing.walk(&project.join(CHATS), 0, &mut |(path, stamp)| {
            Some((at(&path)?, stamp))
        });
    }
    listing
}

pub fn subagents(parent: &Transcript) -> Vec<(Transcript, String)> {
    let mut listing = Listing::default();
    // The id comes from the file's text, and must not lead out of the folder.
    if !parent.id.contains(['/', '\\', ':', '.']) {
        let folder = parent.path.with_file_name(&parent.id);
        listing.walk(&folder, 0, &mut |(path, stamp)| Some((at(&path)?, stamp)));
    }
    listing.found.sort_by_key(|(_, stamp)| stamp.modified);
    let described = |(transcript, _): (Transcript, _)| {
        let start = first_bytes(&transcript.path, TASK_WITHIN).unwrap_or_default();
        let prompt = start
            .split(|byte| *byte == b'\n')
            .nth(1)
            .unwrap_or_default();
        let task = Json::parse(prompt).get("content").prose();
        (transcript, task)
    };
    listing.found.into_iter().map(described).collect()
}

/// The folder that `file` names.
pub fn folder_in(file: &Path) -> String {
    let named = if file.is_file() {
        fs::read_to_string(file).unwrap_or_default()
    } else {
        String::new()
    };
    named.trim().into()
}
