//! What a session knows, what a compaction drops of it, and the words that give it back.
//!
//! Events fold into a [`Ledger`] of [`Item`]s. At a compaction each item is held against what the agent still has,
//! which gives an [`Audit`] and its [`Brief`].

mod agent;
mod audit;
mod brief;
mod compaction;
mod holdings;
mod intent;
mod item;
mod ledger;
mod lists;
mod names;
mod notes;
mod polarity;
mod prose;
mod recall;
mod recovery;
mod reversal;
mod rivals;
mod secret;
mod shelf;
mod user;
mod words;
mod work;

pub use audit::{Audit, Dismissal, Finding, Marks};
pub use brief::{BRIEF_LIMIT, Brief, MARKER, Pointers};
pub use compaction::{Afterwards, Facts, Retry};
pub use holdings::Status;
pub use item::{Item, Kind, PIN_LIMIT, Priority, Speaker, Stage};
pub use ledger::{History, Ledger};
pub use lists::states;
pub use notes::Handoff;
pub use recall::{Excerpt, Origin, Recall};
pub use recovery::Step;
pub use secret::mask;
