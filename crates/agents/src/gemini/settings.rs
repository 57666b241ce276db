//! The few of Gemini CLI's settings that concern Freeboard, from all its layers.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::settings::{strongest, without_comments};
use crate::{Ban, ClientInProject, InstructionFile, Knobs, Settings};

pub const THRESHOLD: &str = "model.compressionThreshold";
pub const MANAGES_CONTEXT: &str = "experimental.contextManagement";
const HOOKS: &str = "hooksConfig.enabled";
const CHECKS_TRUST: &str = "security.folderTrust.enabled";
const INSTRUCTION_NAMES: &str = "context.fileName";
const DELETES: &str = "general.sessionRetention.enabled";
const LONGEST_KEPT: &str = "general.sessionRetention.maxAge";
const PROJECT_FILE: &str = ".gemini/settings.json";
const KEYS: [&str; 7] = [
    THRESHOLD,
    MANAGES_CONTEXT,
    HOOKS,
    CHECKS_TRUST,
    INSTRUCTION_NAMES,
    DELETES,
    LONGEST_KEPT,
];

/// The knobs of each settings file, the strongest first.
pub struct Layers(Vec<(PathBuf, Knobs)>);

impl Layers {
    /// The layers for a session in `project`. The client reads that folder's own settings only if
    /// it trusts it.
    pub fn read(root: Option<&Path>, project: &Path, settings: &mut Settings) -> Self {
        // Judging trust looks at every folder that has a rule, which most projects can be spared.
        let counts = project.join(PROJECT_FILE).exists() && is_trusted(root, project, settings);
        Self::with_project(root, counts.then_some(project), settings)
    }

    /// The layers with those of a `project` that is known to be trusted, or with no project's.
    pub fn with_project(
        root: Option<&Path>,
        project: Option<&Path>,
        settings: &mut Settings,
    ) -> Self {
        let system = settings.system_root.as_deref().map(system_folder);
        let files = [
            system.as_ref().map(|folder| folder.join("settings.json")),
            project
                .filter(|project| project.is_absolute())
                .map(|project| project.join(PROJECT_FILE)),
            root.map(|root| root.join("settings.json")),
            system
                .as_ref()
                .map(|folder| folder.join("system-defaults.json")),
        ];
        let layer = |file: PathBuf| {
            let knobs = settings.read(&file, parse);
            (file, knobs)
        };
        Self(files.into_iter().flatten().map(layer).collect())
    }

    /// A setting's value, and the file that sets it.
    pub fn get(&self, key: &str) -> Option<(&str, &Path)> {
        strongest(&self.0, key)
    }

    fn is_off(&self, key: &str) -> bool {
        self.get(key).is_some_and(|(value, _)| value == "false")
    }
}

fn system_folder(system_root: &Path) -> PathBuf {
    system_root.join(match std::env::consts::OS {
        "macos" => "Library/Application Support/GeminiCli",
        "windows" => "ProgramData/gemini-cli",
        _ => "etc/gemini-cli",
    })
}

/// A list becomes one line for each item.
fn parse(text: &str) -> Result<Knobs> {
    let file = without_comments(text)?;
    let knob = |key: &&str| {
        let value = match key.split('.').fold(&file, |value, name| &value[name]) {
            Value::Null => return None,
            Value::String(text) => text.clone(),
            Value::Array(items) => items
                .iter()
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join("\n"),
            other => other.to_string(),
        };
        Some((key.to_string(), value))
    };
    Ok(KEYS.iter().filter_map(knob).collect())
}

pub fn forbids_hooks(root: &Path, system_root: &Path, project: &Path) -> Option<Ban> {
    let layers = Layers::read(Some(root), project, &mut Settings::under(system_root));
    let (_, file) = layers.get(HOOKS).filter(|(value, _)| *value == "false")?;
    Some(Ban {
        setting: HOOKS.into(),
        file: file.into(),
        managed: file == system_folder(system_root).join("settings.json"),
    })
}

/// The rule with the longest path that holds the folder decides, and with none the folder is not
/// trusted.
fn is_trusted(root: Option<&Path>, folder: &Path, settings: &mut Settings) -> bool {
    if Layers::with_project(root, None, settings).is_off(CHECKS_TRUST) {
        return true;
    }
    let Some(root) = root else {
        return false;
    };
    let rules = settings.read(&root.join("trustedFolders.json"), parse_trust);
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    let folder = real(folder);
    let holds_it = |(named, level): &(&String, &String)| {
        let named = Path::new(named);
        let top = if *level == "TRUST_PARENT" {
            named.parent().unwrap_or(named)
        } else {
            named
        };
        folder.starts_with(real(top))
    };
    let holding = rules.iter().filter(holds_it);
    let deciding = holding.max_by_key(|(named, _)| named.len());
    deciding.is_some_and(|(_, level)| level != "DO_NOT_TRUST")
}

/// The level of trust for each path.
fn parse_trust(text: &str) -> Result<Knobs> {
    let file = without_comments(text)?;
    let rule = |(path, level): (&String, &Value)| Some((path.clone(), level.as_str()?.into()));
    Ok(file
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(rule)
        .collect())
}

pub fn distrusts(root: &Path, system_root: &Path, folder: &Path) -> Option<String> {
    if is_trusted(Some(root), folder, &mut Settings::under(system_root)) {
        return None;
    }
    Some(format!(
        "Gemini CLI does not trust {}, and runs no hooks there. Use /permissions in a session \
         there.",
        folder.display()
    ))
}

pub fn instruction_file(client: ClientInProject, settings: &mut Settings) -> InstructionFile {
    let layers = Layers::read(client.root, client.cwd, settings);
    let named = layers.get(INSTRUCTION_NAMES).map_or("", |(names, _)| names);
    // A project's own settings can name the file, and must not lead a write out of its folder.
    let is_plain_name = |name: &&str| name.ends_with(".md") && !name.contains(['/', '\\', ':']);
    let mut names: Vec<_> = named.lines().filter(is_plain_name).collect();
    if names.is_empty() {
        names.push(super::PROFILE.instruction_file);
    }
    InstructionFile::first_of(client.top, &names)
}

/// The setting is a count and a unit, such as `30d`. A part of a day counts as one.
pub fn retention_days(root: &Path, system_root: &Path) -> Option<u64> {
    const HOURS: [(char, u64); 4] = [('h', 1), ('d', 24), ('w', 7 * 24), ('m', 30 * 24)];
    let layers = Layers::with_project(Some(root), None, &mut Settings::under(system_root));
    if layers.is_off(DELETES) {
        return None;
    }
    let (age, _) = layers.get(LONGEST_KEPT)?;
    let in_hours = |(unit, hours): &(char, u64)| {
        age.strip_suffix(*unit)?
            .parse::<u64>()
            .ok()?
            .checked_mul(*hours)
    };
    Some(HOURS.iter().find_map(in_hours)?.div_ceil(24))
}
