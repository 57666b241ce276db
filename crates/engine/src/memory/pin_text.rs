//! What may be pinned, and how much room pins take.

use anyhow::{Result, ensure};
use freeboard_core::text::grouped;
use freeboard_memory::{Item, Kind, PIN_LIMIT, Speaker};
use jiff::Timestamp;

/// The characters of the bullet before a pin and the line break after it.
const AROUND_A_PIN: usize = 3;

/// A pin of these words, if they make one.
pub fn new_pin(text: &str, kind: Kind, speaker: Speaker) -> Result<Item> {
    let most = grouped(PIN_LIMIT as u64);
    ensure!(
        text.chars().count() <= PIN_LIMIT,
        "a pin holds at most {most} characters; pin a file's path instead"
    );
    let item = Item::pin(text, kind, speaker, Timestamp::now());
    ensure!(!item.text.is_empty(), "there is nothing to pin");
    Ok(item)
}

/// The characters that these pins take in a record.
pub fn size_of<'a>(pins: impl Iterator<Item = &'a Item>) -> usize {
    pins.map(|pin| pin.wording().encode_utf16().count() + AROUND_A_PIN)
        .sum()
}
