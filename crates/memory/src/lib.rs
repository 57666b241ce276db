//! What a session knows, what a compaction drops of it, and the words that give it back.
//!
//! The stages, each of which uses only those before it:
//!
//! 1. `extract` cuts text into sentences and terms, and reads what a command did.
//! 2. `ledger` folds a transcript's events into the record and the facts. It judges nothing.
//! 3. `judge` holds those against a summary.
//! 4. `audit` applies the user's pins and dismissals, and gives the verdict.
//! 5. `render` writes what the agent, the summariser and the next session get.
//!
//! The record is chosen by who spoke and by the kind of each entry. Words are read only to rank and
//! to flag, so a wrong guess costs the agent nothing.

mod abridge;
mod audit;
mod extract;
mod item;
mod judge;
mod ledger;
mod lessons;
mod recall;
mod render;

pub use abridge::Abridger;
pub use audit::{Assessment, Dismissal, Finding, Step, UserEdits, format_1_ids};
pub use item::{Item, Kind, PIN_LIMIT, Priority, Speaker, Stage};
pub use judge::{Change, Status};
pub use ledger::{Afterwards, CompactionFacts, History, Ledger, MARKER, Message, Retry, is_record};
pub use lessons::{KnownError, LessonKind, Sighting, Sightings};
pub use recall::{Counts, Excerpt, Frequencies, Origin, Query};
pub use render::{
    Account, Audit, BRIEF_LIMIT, Earlier, Handoff, LARGEST_RECORD, LastTurn, MessageCount,
    PLAIN_STEERING, Room, Shortened, Texts, Turn, VERBATIM_LIMIT, capacity, handoff_note,
    part_numbers, parts, pin_note, project_pins_note, prompts_to_the_agent, shortened_text,
    withdrawn_note, write_down_prompt,
};
