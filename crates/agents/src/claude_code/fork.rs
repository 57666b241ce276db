//! Which session a fork was made from. A fork copies its parent's records, and some of them still
//! name the parent.

use std::io::{BufRead, BufReader, Read};

use jiff::{SignedDuration, Timestamp};

use crate::json::Json;
use crate::source::compressed::read_from;
use crate::{ParentsPart, Transcript};

/// An older client's records name no session, so the search has to end somewhere.
const SEARCHED: u64 = 8 << 20;

/// The session that a fork was made from.
pub fn parent(transcript: &Transcript) -> Option<String> {
    Some(last_copied(transcript)?.0)
}

/// The records say where the parent's part ends. The file's own time would be lost by a copy.
pub fn parents_part(transcript: &Transcript) -> Option<ParentsPart> {
    let (parent, at) = last_copied(transcript)?;
    let before = at?.checked_add(SignedDuration::from_millis(1)).ok()?;
    Some(ParentsPart { parent, before })
}

/// The last other session that is named before this one's own first reply, and the time of the
/// record that names it.
fn last_copied(transcript: &Transcript) -> Option<(String, Option<Timestamp>)> {
    let lines = BufReader::new(read_from(&transcript.path, 0).ok()?.take(SEARCHED))
        .split(b'\n')
        .map_while(Result::ok);
    let marks = [r#""requestSessionId""#, r#""forkedFrom""#].map(memchr::memmem::Finder::new);
    let named = lines
        .filter(|line| marks.iter().any(|mark| mark.find(line).is_some()))
        .filter_map(|line| {
            let record = Json::parse(&line);
            let id = record
                .get("forkedFrom")
                .get("sessionId")
                .some_text()
                .or_else(|| record.get("requestSessionId").some_text())?;
            Some((id, record.get("timestamp").text().parse().ok()))
        });
    named.take_while(|(id, _)| *id != transcript.id).last()
}
