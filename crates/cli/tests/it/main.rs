//! The real `freeboard` program, run in a scratch home with an empty environment.

mod advice;
mod agents;
mod answers;
mod archive;
mod carry;
mod check;
mod codex;
mod copilot;
mod counting;
mod doctor;
mod faults;
mod forget;
mod gemini;
mod hold;
mod hooks;
mod install;
mod installed;
mod instructions;
// Windows prints other paths, and another name for the program.
#[cfg(unix)]
mod journey;
mod lessons;
mod limits;
mod mcp;
mod moves;
mod need;
mod opencode;
mod pins;
mod prepare;
mod projects;
mod recordings;
mod remotes;
mod report;
mod requests;
mod review;
mod sandbox;
mod search;
mod setups;
mod stats;
mod status_line;
mod steering;
mod stored;
#[cfg(target_os = "linux")]
mod stress;
mod subagents;
mod usage;
mod warnings;
