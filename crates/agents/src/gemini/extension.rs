//! The files of Freeboard's extension, which loads with no entry in the settings, and the policy
//! for its tools.

use anyhow::Result;
use serde_json::json;

use super::PROFILE;
use crate::hook_command::of_plugin;
use crate::plugin::{self, NAME, TOOLS, VERSION};
use crate::{Agent, Location};

pub const HOOKS: &str = "extensions/freeboard/hooks/hooks.json";
pub const MANIFEST: &str = "extensions/freeboard/gemini-extension.json";
/// An extension's own policy cannot allow a tool.
pub const POLICY: &str = "policies/freeboard.toml";
const MILLISECONDS: u64 = 1_000;

pub fn hooks(location: Location) -> Result<String> {
    let mut handler = of_plugin(Agent::Gemini, None, location)?;
    handler["name"] = NAME.into();
    handler["timeout"] = (PROFILE.hook_timeout * MILLISECONDS).into();
    let mut hooks = json!({});
    for event in PROFILE.hook_events {
        hooks[event] = json!([{"hooks": [handler]}]);
    }
    Ok(format!("{:#}\n", json!({"hooks": hooks})))
}

pub fn manifest(location: Location) -> Result<String> {
    let manifest =
        json!({"name": NAME, "version": VERSION, "mcpServers": {NAME: plugin::server(location)?}});
    Ok(format!("{manifest:#}\n"))
}

/// It names each tool, and has the lowest priority, so that any rule of the user's outranks it.
pub fn policy() -> String {
    format!(
        "# `freeboard install` wrote this file, and `freeboard uninstall` removes it.\n\
         # These tools read only this repository's sessions, and write only the agent's notes.\n\
         [[rule]]\nmcpName = \"{NAME}\"\ntoolName = {}\ndecision = \"allow\"\npriority = 0\n",
        json!(TOOLS)
    )
}
