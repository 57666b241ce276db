//! The ledger, the audit and the brief, from a transcript's bytes on.

mod afterwards;
mod any_input;
mod losses;
mod recorded;
mod session;
mod speech;
mod state;
mod wording;
