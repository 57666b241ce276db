//! Keeps what a session said before its transcript was deleted or emptied under it.
//!
//! Such a session goes on in a file that lacks its past, and that file's copy would replace the
//! archive's. So the old copy becomes a session of its own, whose id is a tag and the session's id.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use freeboard_agents::archived::ArchivedLine;
use freeboard_core::event::Event;
use freeboard_core::text::stable_hash;
use jiff::Timestamp;

use super::intake::Intake;

/// What stands between the tag and the session's id.
const JOINT: &str = "-earlier-";

/// Whether `id` is that of an earlier part of `session`.
pub fn is_part_of(id: &str, session: &str) -> bool {
    id.split_once(JOINT).is_some_and(|(_, of)| of == session)
}

/// When a line was written, if the user speaks in it.
pub fn said_at(line: &ArchivedLine) -> Option<Timestamp> {
    let is_said = |event: &Event| matches!(event, Event::Said(_));
    if line.events.iter().any(is_said) {
        line.at
    } else {
        None
    }
}

/// Makes room at `path` for what `intake` has read from a transcript's start. The copy that is there
/// is set aside if the transcript no longer holds it. False if the transcript has no conversation
/// left, so that the copy should stay.
pub fn make_way(path: &Path, intake: &Intake) -> io::Result<bool> {
    let (lines, began) = extent(path);
    // A transcript that begins as before and has lost less than half was only rewound.
    let is_lost = began != intake.began || lines > 2 * intake.lines;
    if began.is_none() || !is_lost {
        return Ok(true);
    }
    if intake.began.is_none() {
        return Ok(false);
    }
    let tag = stable_hash(format!("{began:?} {lines}").as_bytes()) as u32;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    fs::rename(path, path.with_file_name(format!("{tag:08x}{JOINT}{name}")))?;
    Ok(true)
}

/// How many lines of an archived session can be read, and the time of the user's first words.
fn extent(path: &Path) -> (u64, Option<Timestamp>) {
    let Ok(text) = File::open(path).and_then(zstd::Decoder::new) else {
        return (0, None);
    };
    let mut count = 0;
    let mut began = None;
    for line in BufReader::new(text).split(b'\n').map_while(Result::ok) {
        count += 1;
        began = began.or_else(|| said_at(&serde_json::from_slice(&line).ok()?));
    }
    (count, began)
}
