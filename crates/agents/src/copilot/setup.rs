//! The files that install Freeboard: its hooks, its extension, and an entry among the user's MCP
//! servers.

use std::path::Path;

use anyhow::{Context as _, Result};
use jsonc_parser::cst::{CstObject, CstRootNode};
use serde_json::{Value, json};

use super::PROFILE;
use crate::hook_command::of_plugin;
use crate::hook_file::input;
use crate::plugin::{self, NAME};
use crate::settings::{text_of, without_comments};
use crate::{Agent, Ban, Location, script};

pub const HOOKS: &str = "hooks/freeboard.json";
/// The client loads it only while its experimental features are on.
pub const EXTENSION: &str = "extensions/freeboard/extension.mjs";
pub const SERVERS: &str = "mcp-config.json";
const SERVERS_KEY: &str = "mcpServers";

pub fn hooks(location: Location) -> Result<String> {
    let mut hooks = json!({});
    for event in PROFILE.hook_events {
        let mut handler = of_plugin(Agent::Copilot, Some(event), location)?;
        handler["timeout"] = PROFILE.hook_timeout.into();
        hooks[event] = json!([{"hooks": [handler]}]);
    }
    Ok(format!("{:#}\n", json!({"version": 1, "hooks": hooks})))
}

pub fn extension(location: Location) -> Result<String> {
    script::text(Agent::Copilot, location, include_str!("extension.js"))
}

/// The user's list of servers with Freeboard's in it. Every other byte stays, and so does an entry
/// of the user's own by the same name.
pub fn with_server(text: &str, location: Location) -> Result<String> {
    let wanted = server(location)?;
    match without_comments(text)?[SERVERS_KEY].get(NAME) {
        Some(entry) if *entry == wanted || !is_own(entry) => Ok(text.into()),
        _ => with_entry(text, &wanted),
    }
}

/// The list without Freeboard's server. The text is empty if installing wrote all of it, so that
/// the file is removed. A file that `is_linked` stays, and so must still be a list.
pub fn without_server(text: &str, is_linked: bool) -> Result<String> {
    let held = without_comments(text)?;
    let Some(entry) = held[SERVERS_KEY].get(NAME).filter(|entry| is_own(entry)) else {
        return Ok(text.into());
    };
    if !is_linked && with_entry("", entry)? == text {
        return Ok(String::new());
    }
    let tree = CstRootNode::parse(text, &Default::default())?;
    if let Some(entry) = servers_in(&tree)?.get(NAME) {
        entry.remove();
    }
    Ok(tree.to_string())
}

fn with_entry(text: &str, entry: &Value) -> Result<String> {
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    let tree = CstRootNode::parse(text, &Default::default())?;
    let servers = servers_in(&tree)?;
    match servers.get(NAME) {
        Some(held) => held.set_value(input(entry)),
        None => _ = servers.append(NAME, input(entry)),
    }
    Ok(tree.to_string())
}

fn servers_in(tree: &CstRootNode) -> Result<CstObject> {
    tree.object_value_or_create()
        .context("its top level is not an object")?
        .object_value_or_create(SERVERS_KEY)
        .context("`mcpServers` is not an object")
}

/// Whether an entry is just as installing writes it, wherever the program was then.
fn is_own(entry: &Value) -> bool {
    let launch = json!({"command": entry["command"], "args": entry["args"]});
    plugin::is_server(&launch) && *entry == as_local(launch)
}

fn server(location: Location) -> Result<Value> {
    plugin::server(location).map(as_local)
}

fn as_local(mut server: Value) -> Value {
    server["type"] = "local".into();
    server["tools"] = json!(["*"]);
    server
}

pub fn forbids_hooks(root: &Path, project: &Path) -> Option<Ban> {
    const SETTING: &str = "disableAllHooks";
    let sets_it = |file: &std::path::PathBuf| {
        let settings = text_of(file).and_then(|text| without_comments(&text));
        settings.is_ok_and(|settings| settings[SETTING] == true)
    };
    let files = [
        project.join(".github/copilot/settings.json"),
        root.join("settings.json"),
    ];
    let file = files.into_iter().find(sets_it)?;
    Some(Ban {
        setting: SETTING.into(),
        file,
        managed: false,
    })
}
