//! The settings that an organisation sets, which outrank the user's. Their places and order are the documented ones.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Ban;
use crate::json::Json;

/// Strongest first: the client's copy of what the server sent, the drop-in files from last to first, and the main file.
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

/// `allowManagedHooksOnly` counts only in a managed file, and `disableAllHooks` in any layer.
pub fn forbids_hooks(root: &Path, system_root: &Path, project: &Path) -> Option<Ban> {
    let managed = files(Some(root), Some(system_root));
    let own =
        ["settings.local.json", "settings.json"].map(|name| project.join(".claude").join(name));
    let all = [&managed[..], &own, &[root.join("settings.json")]].concat();
    [
        ("allowManagedHooksOnly", &managed),
        ("disableAllHooks", &all),
    ]
    .into_iter()
    .find_map(|(key, files)| {
        let path = turned_on_in(files, key)?;
        Some(Ban {
            setting: key.into(),
            file: path.clone(),
            managed: managed.contains(path),
        })
    })
}

pub fn forbids_modules(root: &Path, system_root: &Path) -> Option<String> {
    let managed = files(Some(root), Some(system_root));
    let path = turned_on_in(&managed, "allowManagedModsOnly")?.display();
    Some(format!(
        "`allowManagedModsOnly` in {path} keeps it from compacting a session. Ask your administrator."
    ))
}

/// The first of `files` that sets `key`, if it sets it to true.
fn turned_on_in<'a>(files: &'a [PathBuf], key: &str) -> Option<&'a PathBuf> {
    let setting = |path: &'a PathBuf| {
        let bytes = fs::read(path).ok()?;
        let value = Json::parse(&bytes).get(key);
        value.exists().then(|| value.is_true().then_some(path))
    };
    files
        .iter()
        .filter(|path| path.is_file())
        .find_map(setting)?
}

fn folder(system: &str) -> &'static str {
    match system {
        "macos" => "Library/Application Support/ClaudeCode",
        "windows" => r"Program Files\ClaudeCode",
        _ => "etc/claude-code",
    }
}
