//! The settings that an organisation sets, which outrank the user's. Their places and order are the
//! documented ones.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Ban;
use crate::json::Json;
use crate::settings::text_of;

/// Strongest first: the client's copy of what the server sent, the drop-in files from last to
/// first, and the main file.
pub fn files(root: Option<&Path>, system_root: Option<&Path>) -> Vec<PathBuf> {
    let mut files: Vec<_> = root
        .map(|root| root.join("remote-settings.json"))
        .into_iter()
        .collect();
    if let Some(folder) = system_root.map(|top| top.join(folder(std::env::consts::OS))) {
        let entries = fs::read_dir(folder.join("managed-settings.d"))
            .into_iter()
            .flatten()
            .flatten();
        let visible =
            entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let mut drop_ins: Vec<_> = visible.map(|entry| entry.path()).collect();
        drop_ins.retain(|path| {
            path.extension()
                .is_some_and(|extension| extension == "json")
        });
        drop_ins.sort();
        files.extend(
            drop_ins
                .into_iter()
                .rev()
                .chain([folder.join("managed-settings.json")]),
        );
    }
    files
}

/// Whether a setting's value has the effect in question.
type Test = fn(Json) -> bool;

/// The setting that keeps Freeboard's hooks from running. `disableAllHooks` counts in any layer,
/// and the others only in a managed file.
pub fn forbids_hooks(root: &Path, system_root: &Path, project: &Path) -> Option<Ban> {
    let managed = files(Some(root), Some(system_root));
    let own = super::knobs::project_files(project);
    let all = [&managed[..], &own, &[root.join("settings.json")]].concat();
    let bans: [(&str, Test, &[PathBuf]); 3] = [
        ("allowManagedHooksOnly", is_true, &managed),
        ("strictPluginOnlyCustomization", covers_hooks, &managed),
        ("disableAllHooks", is_true, &all),
    ];
    bans.into_iter().find_map(|(key, test, files)| {
        let path = set_in(files, key, test)?;
        Some(Ban {
            setting: key.into(),
            file: path.clone(),
            managed: managed.contains(path),
        })
    })
}

/// Which managed setting limits the plugin, and how. A `placed` copy is one in the client's
/// `skills` folder.
pub fn limits_plugin(root: &Path, system_root: &Path, placed: bool) -> Option<String> {
    const NOT_LOADED: &str = "keeps the plugin from loading";
    let managed = files(Some(root), Some(system_root));
    let mut limits: Vec<(&str, Test, &str)> = Vec::new();
    if placed {
        limits.push((
            "strictKnownMarketplaces",
            |list| !lists_skills_folder(list),
            NOT_LOADED,
        ));
        limits.push(("blockedMarketplaces", lists_skills_folder, NOT_LOADED));
    }
    limits.push((
        "allowManagedModsOnly",
        is_true,
        "keeps the plugin from compacting a session",
    ));
    limits.into_iter().find_map(|(key, test, effect)| {
        let path = set_in(&managed, key, test)?.display();
        Some(format!(
            "`{key}` in {path} {effect}. Ask your administrator."
        ))
    })
}

/// `cleanupPeriodDays`, from the strongest file that sets it for all of an account's projects.
pub fn retention_days(root: &Path, system_root: &Path) -> Option<u64> {
    let mut all = files(Some(root), Some(system_root));
    all.push(root.join("settings.json"));
    all.iter().find_map(|path| {
        let settings: serde_json::Value = serde_json::from_str(&text_of(path).ok()?).ok()?;
        let days = settings["cleanupPeriodDays"].as_f64()?;
        Some(days.ceil() as u64)
    })
}

fn is_true(value: Json) -> bool {
    value.is_true()
}

fn covers_hooks(value: Json) -> bool {
    value.is_true() || value.items().iter().any(|kind| kind.raw() == b"hooks")
}

fn lists_skills_folder(list: Json) -> bool {
    list.items()
        .iter()
        .any(|entry| entry.get("source").raw() == b"skills-dir")
}

/// The first of `files` that sets `key`, if its value passes `test`.
fn set_in<'a>(files: &'a [PathBuf], key: &str, test: Test) -> Option<&'a PathBuf> {
    for path in files.iter().filter(|path| path.is_file()) {
        let bytes = fs::read(path).unwrap_or_default();
        let value = Json::parse(&bytes).get(key);
        if value.exists() && !value.is_null() {
            return test(value).then_some(path);
        }
    }
    None
}

fn folder(system: &str) -> &'static str {
    match system {
        "macos" => "Library/Application Support/ClaudeCode",
        "windows" => r"Program Files\ClaudeCode",
        _ => "etc/claude-code",
    }
}
