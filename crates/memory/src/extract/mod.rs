//! Cuts text into sentences and terms, and reads what a command did.

pub mod command;
pub mod effects;
pub mod language;
pub mod options;
pub mod output;
pub mod sentences;
pub mod terms;
