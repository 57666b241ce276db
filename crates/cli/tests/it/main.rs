//! The real `freeboard` program, run in a scratch home with an empty environment.

mod codex;
mod prepare;
mod recordings;
mod review;
mod sandbox;
