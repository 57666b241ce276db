//! The memory, fed by the real readers.

mod any_input;
mod cases;
mod codex;
mod edits;
mod facts;
mod record;
mod recorded;
mod session;
mod speech;
