//! A loaded thread holds a lock on `<root>/thread-writer-locks/<thread>.lock`.
//!
//! Those files are never opened: even a shared lock on one, held for an instant, would make a
//! resume fail.

use std::collections::HashMap;
use std::fs::{self, DirEntry};
use std::io::{BufRead, BufReader};
use std::path::Path;

use jiff::Timestamp;

use crate::json::Json;
use crate::transcript::Version;
use crate::{Presence, Registry, Running, Stamp};

pub const LOCKS: &str = "thread-writer-locks";
/// The oldest client measured to take these locks.
const KEPT_SINCE: Version = [0, 177, 3];
/// How often the table of locks is read before a lock counts as released.
const READINGS: usize = 3;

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
        .filter_map(|file| {
            let id = thread(&file).filter(|id| !id.starts_with('.'))?;
            Some((id, inode(&file)))
        })
        .collect();
    if loaded.is_empty() {
        return registry;
    }
    let inodes: Vec<_> = loaded.iter().map(|(_, inode)| *inode).collect();
    let holders = holders_of(&inodes);
    let index = fs::read(root.join("session_index.jsonl")).unwrap_or_default();
    for (id, inode) in loaded {
        let presence = match holders.as_ref().map(|holders| holders.get(&inode)) {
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

/// The table of locks, read again while one of these inodes is missing from it. Linux gives the table
/// a page at a time, and skips a row when a lock before it goes between two pages.
fn holders_of(inodes: &[u64]) -> Option<HashMap<u64, u32>> {
    let mut found = HashMap::new();
    for _ in 0..READINGS {
        found.extend(holders()?);
        if inodes.iter().all(|inode| found.contains_key(inode)) {
            break;
        }
    }
    Some(found)
}

/// The process that holds each locked inode, where the system tells. Devices are not compared:
/// overlay and btrfs mounts give `stat` another number than they give this table.
fn holders() -> Option<HashMap<u64, u32>> {
    // `read_to_string` would begin with a read of a few bytes, which splits even a short table.
    let table = BufReader::new(fs::File::open("/proc/locks").ok()?);
    let held = |row: String| match row.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "FLOCK", _, "WRITE", pid, file, ..] => {
            file.rsplit(':').next()?.parse().ok().zip(pid.parse().ok())
        }
        _ => None,
    };
    Some(
        table
            .lines()
            .map_while(Result::ok)
            .filter_map(held)
            .collect(),
    )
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

#[cfg(target_os = "linux")]
#[test]
fn a_held_lock_is_seen_while_others_come_and_go() {
    use std::sync::atomic::{AtomicBool, Ordering};

    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join(LOCKS)).unwrap();
    let held = fs::File::create(root.path().join(LOCKS).join("thread.lock")).unwrap();
    let other = fs::File::create(root.path().join("other")).unwrap();
    held.lock().unwrap();
    let is_done = AtomicBool::new(false);
    let missed = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                other.lock().unwrap();
                other.unlock().unwrap();
            }
        });
        let is_missed = |_: &u32| {
            let presence = &registry(root.path()).entries["thread"];
            !matches!(presence, Presence::Running(_))
        };
        let missed = (0..2_000).filter(is_missed).count();
        is_done.store(true, Ordering::Relaxed);
        missed
    });
    assert_eq!(missed, 0);
}
