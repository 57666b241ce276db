//! The real `freeboard` program, run in a scratch home with an empty environment.

mod advice;
mod check;
mod codex;
mod counting;
mod faults;
mod hooks;
mod install;
mod prepare;
mod recordings;
mod review;
mod sandbox;
mod stats;
mod status_line;
mod stored;
