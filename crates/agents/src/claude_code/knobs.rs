//! The settings and variables that move Claude Code's trigger, and which of them wins.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use freeboard_core::event::Tokens;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{managed, models};
use crate::worktree::{main_of_linked, worktree_top};
use crate::{Knobs, Settings};

pub const WINDOW: &str = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";
pub const PERCENTAGE: &str = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE";
pub const MAX_OUTPUT: &str = "CLAUDE_CODE_MAX_OUTPUT_TOKENS";
pub const NO_1M: &str = "CLAUDE_CODE_DISABLE_1M_CONTEXT";
pub const MAX_CONTEXT: &str = "CLAUDE_CODE_MAX_CONTEXT_TOKENS";
pub const UNENFORCED: &str = "CLAUDE_CODE_DISABLE_UNKNOWN_MODEL_WINDOW_ENFORCEMENT";
pub const NO_AUTO: &str = "DISABLE_AUTO_COMPACT";
pub const NO_COMPACT: &str = "DISABLE_COMPACT";
pub const VARIABLES: [&str; 8] = [
    WINDOW,
    PERCENTAGE,
    MAX_OUTPUT,
    NO_1M,
    MAX_CONTEXT,
    UNENFORCED,
    NO_AUTO,
    NO_COMPACT,
];

const WINDOW_KEY: &str = "autoCompactWindow";
const ENABLED_KEY: &str = "autoCompactEnabled";
const SMALLEST_WINDOW: Tokens = 100_000;
/// The values with which a variable switches something on, in any case.
const ON: [&str; 4] = ["1", "true", "yes", "on"];

/// A value, and where it was set in words that follow it:
/// `from autoCompactWindow in ~/.claude/settings.json`.
pub struct Set<T>(pub T, pub String);

/// Every level that can hold a knob, strongest first.
pub struct Levels<'a> {
    files: Vec<(PathBuf, Knobs)>,
    /// `.claude.json`, where a window is ignored.
    state: Option<(PathBuf, Knobs)>,
    shell: Option<&'a Knobs>,
}

impl<'a> Levels<'a> {
    pub fn read(
        root: Option<&Path>,
        project: &str,
        settings: &mut Settings,
        shell: Option<&'a Knobs>,
    ) -> Self {
        let project = project_files(Path::new(project));
        let state = root.map(|root| match root.join(".claude.json") {
            inside if root.ends_with(".claude") && !inside.exists() => {
                root.with_file_name(".claude.json")
            }
            inside => inside,
        });
        let managed = managed::files(root, settings.system_root.as_deref()).into_iter();
        let mut load = |path: PathBuf| (path.clone(), settings.read(&path, parse));
        let files = managed
            .chain(project)
            .chain(root.map(|root| root.join("settings.json")))
            .map(&mut load)
            .collect();
        Self {
            files,
            state: state.map(load),
            shell,
        }
    }

    fn in_files(&self, name: &str) -> Option<Set<&str>> {
        let (path, knobs) = self
            .files
            .iter()
            .chain(&self.state)
            .find(|(_, knobs)| knobs.contains_key(name))?;
        Some(Set(&knobs[name], format!("{name} in {}", path.display())))
    }

    /// An `env` block beats the shell.
    pub fn variable(&self, name: &str) -> Option<Set<&str>> {
        self.in_files(name).or_else(|| {
            Some(Set(
                self.shell?.get(name)?,
                format!("{name} in the session's shell"),
            ))
        })
    }

    pub fn switch(&self, name: &str) -> Option<String> {
        self.variable(name)
            .filter(|set| ON.contains(&set.0.trim().to_lowercase().as_str()))
            .map(|set| set.1)
    }

    pub fn count(&self, name: &str) -> Option<Set<Tokens>> {
        let Set(text, origin) = self.variable(name)?;
        Some(Set(parse_count(text)?, origin))
    }

    pub fn percentage(&self) -> Option<Set<f64>> {
        let Set(text, origin) = self.variable(PERCENTAGE)?;
        text.trim()
            .parse()
            .ok()
            .filter(|share| *share > 0.0 && *share <= 100.0)
            .map(|share| Set(share, origin))
    }

    /// What turns auto-compaction off, if anything does.
    pub fn off(&self) -> Option<String> {
        let in_settings = || {
            self.in_files(ENABLED_KEY)
                .filter(|set| set.0 == "false")
                .map(|set| set.1)
        };
        self.switch(NO_AUTO)
            .or_else(|| self.switch(NO_COMPACT))
            .or_else(in_settings)
    }

    /// Within a file a model's own value wins; `auto` asks for the default.
    pub fn window(&self, model: &str) -> Option<Set<Tokens>> {
        if let Some(Set(window, origin)) = self.count(WINDOW) {
            return Some(Set(window.max(SMALLEST_WINDOW), origin));
        }
        let name = models::bare(model);
        let alias = name.split('-').next().unwrap_or(&name);
        for (path, knobs) in &self.files {
            let keys = [model_key(&name), model_key(alias), WINDOW_KEY.into()];
            for value in keys.iter().filter_map(|key| knobs.get(key)) {
                match parse_count(value) {
                    Some(window @ SMALLEST_WINDOW..) => {
                        return Some(Set(window, format!("{WINDOW_KEY} in {}", path.display())));
                    }
                    None if value == "auto" => return None,
                    _ => {}
                }
            }
        }
        None
    }
}

/// The settings files of a session that started in `folder`, strongest first.
///
/// Except on Windows, the client reads the local file at the top of the repository's main worktree,
/// wherever it started.
pub fn project_files(folder: &Path) -> Vec<PathBuf> {
    const LOCAL: &str = ".claude/settings.local.json";
    if !folder.is_absolute() {
        return Vec::new();
    }
    let mut files = vec![folder.join(LOCAL), folder.join(".claude/settings.json")];
    if let Some(top) = worktree_top(folder)
        && !cfg!(windows)
    {
        let main = main_of_linked(top).unwrap_or_else(|| top.into());
        files.insert(0, main.join(LOCAL));
        files.dedup();
    }
    files
}

fn model_key(model: &str) -> String {
    format!("{WINDOW_KEY} of {model}")
}

/// `250000`, `300k`, `812.8k`, `1m`.
pub fn parse_count(text: &str) -> Option<Tokens> {
    let text = text.trim().to_ascii_lowercase();
    let (number, scale) = match (text.strip_suffix('k'), text.strip_suffix('m')) {
        (Some(number), _) => (number, 1e3),
        (_, Some(number)) => (number, 1e6),
        _ => (text.as_str(), 1.0),
    };
    Some(number.parse::<f64>().ok()? * scale)
        .filter(|count| (1.0..1e10).contains(count))
        .map(|count| count as Tokens)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File {
    env: Option<Map<String, Value>>,
    model_settings: Option<Map<String, Value>>,
    auto_compact_window: Value,
    auto_compact_enabled: Value,
}

fn parse(text: &str) -> Result<Knobs> {
    if text.trim().is_empty() {
        return Ok(Knobs::new());
    }
    let file: File = serde_json::from_str(text)
        .map_err(|error| anyhow!("{error}; the client ignores this file"))?;
    let variables = file
        .env
        .into_iter()
        .flatten()
        .filter(|(name, _)| VARIABLES.contains(&name.as_str()));
    let per_model = file.model_settings.into_iter().flatten();
    let per_model = per_model
        .map(|(model, values)| (model_key(&models::bare(&model)), values[WINDOW_KEY].clone()));
    let own = [
        (WINDOW_KEY.into(), file.auto_compact_window),
        (ENABLED_KEY.into(), file.auto_compact_enabled),
    ];
    let set = variables
        .chain(per_model)
        .chain(own)
        .filter(|(_, value)| !value.is_null());
    Ok(set
        .map(|(name, value)| {
            (
                name,
                value
                    .as_str()
                    .map_or_else(|| value.to_string(), String::from),
            )
        })
        .collect())
}
