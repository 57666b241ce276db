//! The memory, fed by the real readers.

mod any_input;
mod cases;
mod codex;
mod edits;
mod facts;
mod invented;
mod record;
mod recorded;
mod room;
mod session;
mod speech;
mod work;
