//! The plugin as Codex takes it: a local marketplace, a copy in its cache, and two tables in
//! `config.toml`.
//!
//! It has a manifest of its own, since a `modules` key turns off all the hooks of a file.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde_json::json;
use toml_edit::{DocumentMut, Item, Table, value};

use super::{PROFILE, ROOT_VARIABLE};
use crate::Agent;
use crate::hook_command::Location;
use crate::plugin::{self, Files, NAME, Placement, VERSION, file};

const MARKETPLACE: &str = include_str!("../../../../.claude-plugin/marketplace.json");
const ID: &str = "freeboard@freeboard";

pub fn files(location: Location) -> Result<Files> {
    let events = if let Location::Anywhere = location {
        PROFILE.hook_events
    } else {
        &[]
    };
    let mut manifest = plugin::manifest();
    manifest["hooks"] = "./codex/hooks.json".into();
    manifest["mcpServers"] = "./codex/mcp.json".into();
    let mut server = plugin::server(location)?;
    // Codex gives a server only a few of its variables.
    server["env_vars"] = json!([
        ROOT_VARIABLE,
        "FREEBOARD_HOME",
        "XDG_CONFIG_HOME",
        "XDG_DATA_HOME"
    ]);
    server["default_tools_approval_mode"] = "approve".into();
    Ok(vec![
        file(".codex-plugin/plugin.json", &manifest),
        file(
            "codex/hooks.json",
            &json!({"hooks": plugin::hooks(Agent::Codex, location, events)?}),
        ),
        file("codex/mcp.json", &json!({"mcpServers": {NAME: server}})),
    ])
}

fn marketplace(root: &Path) -> PathBuf {
    root.join("plugins/freeboard-marketplace")
}

/// Whether the marketplace of this name is one that the user added.
fn is_theirs(settings: &DocumentMut, root: &Path) -> bool {
    let source = settings
        .get("marketplaces")
        .and_then(|all| all.get(NAME))
        .and_then(|ours| ours.get("source"));
    source.and_then(Item::as_str).is_some_and(|source| {
        !Path::new(source).ends_with(marketplace(root).file_name().unwrap_or_default())
    })
}

pub fn settings(root: &Path) -> Result<DocumentMut, toml_edit::TomlError> {
    std::fs::read_to_string(root.join("config.toml"))
        .unwrap_or_default()
        .trim_start_matches('\u{feff}')
        .parse()
}

pub fn switched_off(root: &Path) -> Option<String> {
    let enabled = settings(root)
        .ok()?
        .get("plugins")?
        .get(ID)?
        .get("enabled")?
        .as_bool()?;
    (!enabled).then(|| "The plugin is switched off in Codex's config.toml.".into())
}

pub fn placement(root: &Path, location: Location) -> Result<Placement> {
    if is_theirs(&settings(root).unwrap_or_default(), root) {
        return Ok(vec![(marketplace(root), Vec::new())]);
    }
    let under = |folder: &str| {
        anyhow::Ok::<Files>(
            files(location)?
                .into_iter()
                .map(|(path, text)| (format!("{folder}/{path}"), text))
                .collect(),
        )
    };
    let mut listed = under("plugin")?;
    listed.push((".claude-plugin/marketplace.json".into(), MARKETPLACE.into()));
    Ok(vec![
        plugin::placed(&marketplace(root), listed),
        plugin::placed(
            &root.join("plugins/cache/freeboard"),
            under(&format!("{NAME}/{VERSION}"))?,
        ),
    ])
}

/// The text of `config.toml` with the plugin's two tables added, or taken out.
pub fn register(text: &str, root: &Path, wanted: bool) -> Result<String> {
    let mut settings: DocumentMut = text.parse()?;
    if is_theirs(&settings, root) {
        return Ok(text.into());
    }
    let source = [
        ("source_type", value("local")),
        ("source", value(marketplace(root).display().to_string())),
    ];
    for (parent, name, entry) in [
        ("marketplaces", NAME, Table::from_iter(source)),
        ("plugins", ID, Table::from_iter([("enabled", value(true))])),
    ] {
        if wanted {
            let mut implicit = Table::new();
            implicit.set_implicit(true);
            let all = settings
                .entry(parent)
                .or_insert(Item::Table(implicit))
                .as_table_like_mut()
                .with_context(|| format!("`{parent}` is not a table"))?;
            // A plugin that the user has switched off stays off.
            if !all.contains_key(name) {
                all.insert(name, Item::Table(entry));
            }
        } else if let Some(all) = settings.get_mut(parent).and_then(Item::as_table_like_mut) {
            all.remove(name);
        }
    }
    Ok(settings.to_string())
}
