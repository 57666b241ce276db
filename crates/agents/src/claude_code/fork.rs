//! Which session a fork was made from. A fork copies its parent's records, and some of them still name the parent.

use std::io::{BufRead, BufReader, Read};

use crate::json::Json;
use crate::{Transcript, read_from};

/// An older client's records name no session, so the search has to end somewhere.
const SEARCHED: u64 = 8 << 20;

/// The last other session that is named before this one's own first reply.
pub fn parent(transcript: &Transcript) -> Option<String> {
    let lines = BufReader::new(read_from(&transcript.path, 0).ok()?.take(SEARCHED))
        .split(b'\n')
        .map_while(Result::ok);
    let marks = [r#""requestSessionId""#, r#""forkedFrom""#].map(memchr::memmem::Finder::new);
    let named = lines
        .filter(|line| marks.iter().any(|mark| mark.find(line).is_some()))
        .filter_map(|line| {
            let record = Json::parse(&line);
            record
                .get("forkedFrom")
                .get("sessionId")
                .some_text()
                .or_else(|| record.get("requestSessionId").some_text())
        });
    named.take_while(|id| *id != transcript.id).last()
}
