//! A loaded thread holds a lock on `<root>/thread-writer-locks/<thread>.lock`.
//!
//! Those files are never opened: even a shared lock on one, held for an instant, would make a resume fail.

use std::collections::HashMap;
use std::fs::{self, DirEntry};
use std::path::Path;

use jiff::Timestamp;

use crate::json::Json;
use crate::transcript::Version;
use crate::{Presence, Registry, Running, Stamp};

pub const LOCKS: &str = "thread-writer-locks";
/// The oldest client measured to take these locks.
const KEPT_SINCE: Version = [0, 177, 3];

pub fn registry(root: &Path) -> Registry {
    let locks = root.join(LOCKS);
    let mut registry = Registry {
        changed: Stamp::of(&locks).map(Stamp::time),
        kept_since: KEPT_SINCE,
        ..Registry::default()
    };
    let files = fs::read_dir(&locks).into_iter().flatten().flatten();
    let thread =
        |file: &DirEntry| Some(file.file_name().to_str()?.strip_suffix(".lock")?.to_owned());
    let loaded: Vec<_> = files
        .filter_map(|file| Some((thread(&file).filter(|id| !id.starts_with('.'))?, file)))
        .collect();
    if loaded.is_empty() {
        return registry;
    }
    let (holders, index) = (
        holders(),
        fs::read(root.join("session_index.jsonl")).unwrap_or_default(),
    );
    for (id, file) in loaded {
        let presence = match holders.as_ref().map(|holders| holders.get(&inode(&file))) {
            // A killed client leaves its file behind.
            Some(None) => Presence::Gone(Timestamp::MAX),
            holder => Presence::Running(Running {
                state: None,
                pid: holder.flatten().copied(),
                name: name(&index, &id),
            }),
        };
        registry.entries.insert(id, presence);
    }
    registry
}

/// The process that holds each locked inode, where the system tells. Devices are not compared: overlay and btrfs
/// mounts give `stat` another number than they give this table.
fn holders() -> Option<HashMap<u64, u32>> {
    let table = fs::read_to_string("/proc/locks").ok()?;
    let held = |row: &str| match row.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "FLOCK", _, "WRITE", pid, file, ..] => {
            file.rsplit(':').next()?.parse().ok().zip(pid.parse().ok())
        }
        _ => None,
    };
    Some(table.lines().filter_map(held).collect())
}

#[cfg(unix)]
fn inode(file: &DirEntry) -> u64 {
    file.metadata()
        .map_or(0, |metadata| std::os::unix::fs::MetadataExt::ino(&metadata))
}

#[cfg(not(unix))]
fn inode(_file: &DirEntry) -> u64 {
    0
}

/// A thread's last row holds its present name.
fn name(index: &[u8], id: &str) -> Option<String> {
    let at = memchr::memmem::rfind(index, id.as_bytes())?;
    let start = memchr::memrchr(b'\n', &index[..at]).unwrap_or(0);
    Json::parse(&index[start..]).get("thread_name").some_text()
}
