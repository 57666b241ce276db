//! The real `freeboard` program, run in a scratch home with an empty environment.

mod recordings;
mod sandbox;
