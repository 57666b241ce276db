//! Finds how rare a query's words are, from a sample of what was said. Counting in every session
//! would double a search.

use std::ops::ControlFlow;

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_memory::{Counts, Frequencies, Query};

use crate::conversation::lines::{self, LineReader};
use crate::cores;

/// The sample is spread over this many sessions at most, and reads this many bytes in all.
const SESSIONS: usize = 32;
const BYTES: usize = 12 << 20;

/// Weighs the query's terms by a sample of these sessions. One that cannot be read is left out of
/// it.
pub fn weigh(query: &mut Query, sessions: &[&Transcript]) -> Result<()> {
    if !query.needs_weights() || sessions.is_empty() {
        return Ok(());
    }
    let sample: Vec<_> = sessions
        .iter()
        .step_by(sessions.len().div_ceil(SESSIONS))
        .collect();
    let bytes_each = BYTES / sample.len();
    let counted = cores::map(&sample, |transcript| count(query, transcript, bytes_each))?;
    let mut frequencies = Frequencies::default();
    for counts in counted.into_iter().flatten() {
        frequencies.add(counts);
    }
    query.weigh(&frequencies);
    Ok(())
}

/// The terms in each message of a session's first bytes.
fn count(query: &Query, transcript: &Transcript, mut bytes_left: usize) -> Vec<Counts> {
    let mut reader = LineReader::new(transcript);
    let mut counts = Vec::new();
    let visit = |line, bytes: &[u8]| {
        if !reader.is_only_tool_output(bytes) {
            for passage in reader.speech(line, bytes) {
                counts.push(query.count(&passage.text));
            }
        }
        bytes_left = bytes_left.saturating_sub(bytes.len());
        if bytes_left == 0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    lines::each(transcript, visit).ok();
    counts
}
