//! When the prompt cache goes cold: the start of the last request, plus the lifetime of what it
//! cached.

use freeboard_core::event::Event;
use freeboard_core::text::stable_hash;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::record::RawRecord;

/// Requests for titles and suggestions are logged among those of the conversation.
const REQUESTS_KEPT: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PromptCache {
    /// The starts of the latest logged requests, by their ids.
    requests: [Option<(u64, Timestamp)>; REQUESTS_KEPT],
    /// When the last prompt or tool result was written. Older clients log no requests, and send one
    /// just after it.
    pub last_input: Option<Timestamp>,
    minutes: Option<i64>,
}

impl PromptCache {
    pub fn request(&mut self, id: &[u8], at: Option<Timestamp>) {
        self.requests.rotate_right(1);
        self.requests[0] = at.map(|at| (stable_hash(id), at));
    }

    pub fn reply(&mut self, record: &RawRecord) -> Option<Event> {
        self.minutes = record.usage.cache_minutes.or(match record.cache_requested {
            b"5m" => Some(5),
            b"1h" => Some(60),
            b"off" => return Some(Event::CacheExpiry(None)),
            _ => self.minutes,
        });
        let id = stable_hash(record.request);
        let start = self
            .requests
            .iter()
            .flatten()
            .find(|(logged, _)| *logged == id)
            .map(|(_, at)| *at)
            .or(self.last_input)?;
        Some(Event::CacheExpiry(
            start
                .checked_add(SignedDuration::from_mins(self.minutes?))
                .ok(),
        ))
    }
}
