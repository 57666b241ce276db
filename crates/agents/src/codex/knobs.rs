//! The settings that move Codex's trigger: the user's `config.toml`, under that of a project the user has trusted.

use std::path::{Path, PathBuf};

use freeboard_core::event::Tokens;
use toml_edit::{DocumentMut, Item};

use crate::{Knobs, Settings};

pub const WINDOW: &str = "model_context_window";
pub const LIMIT: &str = "model_auto_compact_token_limit";
pub const SCOPE: &str = "model_auto_compact_token_limit_scope";
pub const AFTER_TURN: &str = "model_post_turn_compact_threshold_percent";

/// Strongest first.
pub struct Levels(Vec<(PathBuf, Knobs)>);

impl Levels {
    pub fn read(root: Option<&Path>, cwd: &str, settings: &mut Settings) -> Self {
        let Some(path) = root.map(|root| root.join("config.toml")) else { return Self(Vec::new()) };
        let user = settings.read(&path, parse);
        let folders: Vec<_> = Path::new(cwd).ancestors().collect();
        let project = folders.iter().position(|folder| user.contains_key(&trust_key(&folder.to_string_lossy())));
        let files = folders[..project.map_or(0, |index| index + 1)].iter().map(|at| at.join(".codex/config.toml"));
        let mut levels: Vec<_> = files.map(|file| (file.clone(), settings.read(&file, parse))).collect();
        levels.push((path, user));
        Self(levels)
    }

    /// A value, and where it was set.
    pub fn get(&self, key: &str) -> Option<(&str, String)> {
        let set = self.0.iter().find_map(|(path, knobs)| Some((knobs.get(key)?, path)));
        set.map(|(value, path)| (value.as_str(), format!("{key} in {}", path.display())))
    }

    pub fn count(&self, key: &str) -> Option<(Tokens, String)> {
        let (value, origin) = self.get(key)?;
        Some((value.parse::<u32>().ok().filter(|count| *count > 0)?.into(), origin))
    }
}

fn trust_key(folder: &str) -> String {
    format!("trusted {folder}")
}

fn parse(text: &str) -> Result<Knobs, String> {
    let config: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
        // The error's own text quotes the line, which may hold a key.
        format!("line {}: {}", before.split(|byte| *byte == b'\n').count(), error.message())
    })?;
    let scalar = |item: &Item| item.as_str().map(String::from).or_else(|| Some(item.as_integer()?.to_string()));
    let set = |key: &&str| Some((key.to_string(), scalar(config.get(key)?)?));
    let mut knobs: Knobs = [WINDOW, LIMIT, SCOPE, AFTER_TURN].iter().filter_map(set).collect();
    for (folder, project) in config.get("projects").and_then(Item::as_table_like).iter().flat_map(|all| all.iter()) {
        if project.get("trust_level").and_then(Item::as_str) == Some("trusted") {
            knobs.insert(trust_key(folder), String::new());
        }
    }
    Ok(knobs)
}
