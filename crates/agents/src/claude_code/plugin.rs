//! The plugin as Claude Code takes it. A folder under `skills/` loads at the next launch, with no
//! change to any setting.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::PROFILE;
use crate::Agent;
use crate::hook_command::{Location, launcher};
use crate::plugin::{self, Files, NAME, Placement, file, shipped};

/// What the client calls the placed copy.
const PLACED_ID: &str = "freeboard@skills-dir";
const SHIPPED: [(&str, &str); 8] = shipped!(
    "hooks/freeboard.ts",
    "hooks/client.ts",
    "commands/status.md",
    "commands/pin.md",
    "commands/recall.md",
    "commands/audit.md",
    "commands/handoff.md",
    "commands/compact.md"
);

pub fn files(location: Location) -> Result<Files> {
    // A placed copy keeps one hook, which shows a client without modules to have loaded it.
    let events = if let Location::Anywhere = location {
        PROFILE.hook_events
    } else {
        &["SessionStart"]
    };
    let hooks = plugin::hooks(Agent::ClaudeCode, location, events)?;
    let program = format!(
        "// Written by Freeboard.\nexport const program: string[] = {};\n",
        json!(launcher(location, cfg!(windows))?)
    );
    let made = [
        file(".claude-plugin/plugin.json", &plugin::manifest()),
        file(
            ".mcp.json",
            &json!({"mcpServers": {NAME: plugin::server(location)?}}),
        ),
        file(
            "hooks/hooks.json",
            &json!({"modules": ["./freeboard.ts"], "hooks": hooks}),
        ),
        ("hooks/program.ts".into(), program),
    ];
    Ok(made
        .into_iter()
        .chain(SHIPPED.map(|(path, text)| (path.into(), text.into())))
        .collect())
}

/// No files where the user has the plugin from a marketplace.
pub fn placement(root: &Path, location: Location) -> Result<Placement> {
    let folder = root.join("skills").join(NAME);
    Ok(vec![if is_from_marketplace(root) {
        (folder, Vec::new())
    } else {
        plugin::placed(&folder, files(location)?)
    }])
}

pub fn is_from_marketplace(root: &Path) -> bool {
    let is_ours = |(name, on): (&String, &Value)| {
        name.split('@').next() == Some(NAME) && name != PLACED_ID && *on == true
    };
    enabled_plugins(root)
        .as_object()
        .is_some_and(|plugins| plugins.iter().any(is_ours))
}

pub fn switched_off(root: &Path) -> Option<String> {
    let off = enabled_plugins(root)[PLACED_ID] == false && !is_from_marketplace(root);
    off.then(|| "The plugin is switched off. Use /plugin in Claude Code.".into())
}

fn enabled_plugins(root: &Path) -> Value {
    let settings = std::fs::read_to_string(root.join(PROFILE.hook_file)).unwrap_or_default();
    let settings: Value =
        serde_json::from_str(settings.trim_start_matches('\u{feff}')).unwrap_or_default();
    settings["enabledPlugins"].clone()
}
