//! Writes what the agent, the summariser, the next session and the user get.

mod account;
mod audit;
mod brief;
mod instant;
mod pages;
mod parts;
mod prepare;
mod record;
mod restore;
mod room;
mod sections;
mod shorten;
mod standing;
mod start;

pub use account::{Account, LastTurn, prompts_to_the_agent};
pub use audit::{Audit, Texts, Turn};
pub use brief::{BRIEF_LIMIT, pin_note, withdrawn_note};
pub use pages::Handoff;
pub use parts::{capacity, part_numbers, parts};
pub use prepare::{PLAIN_STEERING, write_down_prompt};
pub use record::Shortened;
pub use restore::{Earlier, MessageCount, VERBATIM_LIMIT};
pub use room::{LARGEST_RECORD, Room};
pub use shorten::shortened_text;
pub use start::{handoff_note, project_pins_note};
