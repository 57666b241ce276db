//! A plugin that is one JavaScript file: `script.js`, which calls `freeboard hook`, and then the
//! agent's own part.

use anyhow::Result;

use crate::hook_command::{command, plugin_args};
use crate::{Agent, InstalledHook, Location};

const SHARED: &str = include_str!("script.js");
/// How the line begins that holds the hook's command.
const HOOK_LINE: &str = "const hook = ";

/// The whole file, for a program at this location.
pub fn text(agent: Agent, location: Location, own_part: &str) -> Result<String> {
    // Claude Code's form has no shell on Windows and a plain script elsewhere, which is what the
    // file expects.
    let hook = command(
        Agent::ClaudeCode,
        &plugin_args(agent, None),
        location,
        cfg!(windows),
    )?;
    let shared = SHARED.replacen("= HOOK;", &format!("= {hook};"), 1);
    Ok(format!("{shared}\n{own_part}"))
}

/// The hook that such a file calls, under the name of `event`.
pub fn hook_in(text: &str, event: &str) -> Option<InstalledHook> {
    let handler = text
        .lines()
        .find_map(|line| line.strip_prefix(HOOK_LINE)?.strip_suffix(';'))?;
    InstalledHook::running("hook", event, &serde_json::from_str(handler).ok()?)
}
