//! Writes what the agent, the summariser, the next session and the user get.

mod account;
mod pages;
mod prepare;
mod record;
mod report;
mod restore;
mod sections;
mod shorten;
mod start;

pub use account::{Account, LastTurn};
pub use pages::Handoff;
pub use prepare::write_down_prompt;
pub use report::{Audit, Turn};
pub use restore::{
    BRIEF_LIMIT, RECORD_LIMIT, Room, part_numbers, parts, pins_note, with_handed_over,
};
pub use start::{handoff_note, project_pins_note};
