//! The real `freeboard` program, run in a scratch home with an empty environment.

mod advice;
mod carry;
mod check;
mod codex;
mod counting;
mod doctor;
mod faults;
mod hold;
mod hooks;
mod install;
mod mcp;
mod prepare;
mod projects;
mod recordings;
mod remotes;
mod report;
mod review;
mod sandbox;
mod search;
mod setups;
mod stats;
mod status_line;
mod stored;
#[cfg(target_os = "linux")]
mod stress;
