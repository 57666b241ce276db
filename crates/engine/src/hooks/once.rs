//! A client runs every copy of a hook that it finds, in the user's settings, the project's and the
//! plugin. This lets only the first of them answer.

use std::fs::OpenOptions;
use std::io::{Read, Seek, Write};
use std::path::Path;

use anyhow::Result;
use freeboard_agents::HookArgs;
use freeboard_core::text::stable_hash;

use crate::files::open_private;
use crate::state::lock;

/// How many of the latest calls are remembered. A turn can run a few dozen tools at once.
const REMEMBERED: usize = 64;
/// How much of each end of a payload tells it from another, in bytes. Its ids are at the ends.
const ENDS: usize = 2_048;

/// One call as the file holds it: a hash of its payload, and then a byte with a bit for each source
/// that has made it.
type Entry = [u8; HASH_BYTES + 1];
const HASH_BYTES: usize = 7;
/// The place of that last byte.
const SOURCES: usize = HASH_BYTES;

/// Notes a call in the file at `path`. False if another copy of the hook has had the same payload.
/// The same payload from the same source is a new event.
pub fn is_first(path: &Path, payload: &[u8], args: HookArgs) -> Result<bool> {
    let ends = [
        &payload[..payload.len().min(ENDS)],
        &payload[payload.len().saturating_sub(ENDS)..],
        &[args.part.unwrap_or(1)],
    ];
    let mut entry: Entry = stable_hash(&ends.concat()).to_le_bytes();
    let source = 1 << args.source as u8;

    let mut file = open_private(path, OpenOptions::new().read(true).write(true))?;
    lock(&path.to_string_lossy(), || file.try_lock())?;
    let mut bytes = Vec::with_capacity(size_of::<Entry>() * (REMEMBERED + 1));
    file.read_to_end(&mut bytes)?;
    let mut entries: Vec<Entry> = bytes.as_chunks().0.to_vec();

    let place = entries
        .iter()
        .position(|known| known[..HASH_BYTES] == entry[..HASH_BYTES]);
    let earlier_sources = place.map_or(0, |place| entries.remove(place)[SOURCES]);
    let is_first = place.is_none() || earlier_sources & source != 0;
    entry[SOURCES] = if is_first {
        source
    } else {
        earlier_sources | source
    };
    entries.insert(0, entry);
    entries.truncate(REMEMBERED);
    file.rewind()?;
    file.write_all(entries.as_flattened())?;
    Ok(is_first)
}
