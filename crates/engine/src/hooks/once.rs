//! A client runs every copy of a hook that it finds, in the user's settings, the project's and the plugin. This lets
//! only the first of them answer.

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

/// The file holds an entry for each call: seven bytes of its hash, and a bit for each source that has made it. The same
/// payload from the same source is a new event.
pub fn is_first(path: &Path, payload: &[u8], args: HookArgs) -> Result<bool> {
    let ends = [
        &payload[..payload.len().min(ENDS)],
        &payload[payload.len().saturating_sub(ENDS)..],
        &[args.part.unwrap_or(1)],
    ];
    let mut entry = stable_hash(&ends.concat()).to_le_bytes();
    let source = 1 << args.source as u8;
    let mut file = open_private(path, OpenOptions::new().read(true).write(true))?;
    lock(&path.to_string_lossy(), || file.try_lock())?;
    let mut bytes = Vec::with_capacity(8 * REMEMBERED + 8);
    file.read_to_end(&mut bytes)?;
    let mut entries = bytes.as_chunks::<8>().0.to_vec();
    let earlier = entries
        .iter()
        .position(|known| known[..7] == entry[..7])
        .map(|place| entries.remove(place)[7]);
    let others = earlier.filter(|sources| sources & source == 0);
    entry[7] = others.unwrap_or(0) | source;
    entries.insert(0, entry);
    entries.truncate(REMEMBERED);
    file.rewind()?;
    file.write_all(entries.as_flattened())?;
    Ok(others.is_none())
}
