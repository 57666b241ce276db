//! The real `freeboard` program, run in a scratch home with an empty environment.

mod advice;
mod codex;
mod prepare;
mod recordings;
mod review;
mod sandbox;
mod status_line;
