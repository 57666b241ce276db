//! The settings that move Codex's trigger, choose its instruction file or stop its hooks, from each
//! layer of its configuration.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use freeboard_core::event::Tokens;
use toml_edit::{DocumentMut, Item};

use crate::settings::strongest;
use crate::worktree::{main_of_linked, worktree_top};
use crate::{Ban, Knobs, Settings};

pub const WINDOW: &str = "model_context_window";
pub const LIMIT: &str = "model_auto_compact_token_limit";
pub const SCOPE: &str = "model_auto_compact_token_limit_scope";
pub const AFTER_TURN: &str = "model_post_turn_compact_threshold_percent";
/// How much of a project's instruction files is loaded.
pub const INSTRUCTION_BYTES: &str = "project_doc_max_bytes";
/// The files that are loaded where there is no AGENTS.md. They are kept a name to a line.
pub const FALLBACK_NAMES: &str = "project_doc_fallback_filenames";
const HOOKS: &str = "features.hooks";
const MANAGED_HOOKS_ONLY: &str = "allow_managed_hooks_only";

/// Strongest first: the organisation's managed file, a trusted project's, the user's and the
/// system's. The places of the first and the last are the documented ones.
pub struct Levels(Vec<(PathBuf, Knobs)>);

impl Levels {
    pub fn read(root: Option<&Path>, cwd: &str, settings: &mut Settings) -> Self {
        let Some(root) = root else {
            return Self(Vec::new());
        };
        let path = root.join("config.toml");
        let user = settings.read(&path, parse);
        let files = trusted_folders(Path::new(cwd), &user)
            .into_iter()
            .map(|folder| folder.join(".codex/config.toml"));
        let system = settings.system_root.as_deref().map(system_folder);
        let managed = if cfg!(windows) {
            Some(root)
        } else {
            system.as_deref()
        };
        let files = (managed
            .map(|folder| folder.join("managed_config.toml"))
            .into_iter())
        .chain(files)
        .chain([path])
        .chain(system.as_ref().map(|folder| folder.join("config.toml")));
        Self(
            files
                .map(|file| (file.clone(), settings.read(&file, parse)))
                .collect(),
        )
    }

    /// A value, and where it was set.
    pub fn get(&self, key: &str) -> Option<(&str, String)> {
        let (value, path) = strongest(&self.0, key)?;
        Some((value, format!("{key} in {}", path.display())))
    }

    pub fn count(&self, key: &str) -> Option<(Tokens, String)> {
        let (value, origin) = self.get(key)?;
        Some((
            value.parse::<u32>().ok().filter(|count| *count > 0)?.into(),
            origin,
        ))
    }
}

/// The folders from `cwd` up to the top of its worktree whose settings Codex reads, nearest first.
///
/// A folder is trusted by its own entry, or else by its repository's. Trust is not inherited from
/// above a repository.
fn trusted_folders<'a>(cwd: &'a Path, user: &Knobs) -> Vec<&'a Path> {
    let level = |folder: &Path| user.get(&trust_key(&folder.to_string_lossy()));
    let top = worktree_top(cwd).unwrap_or(cwd);
    let of_repository = level(top).or_else(|| level(&main_of_linked(top)?));
    let is_trusted = |folder: &&Path| {
        level(folder)
            .or(of_repository)
            .is_some_and(|level| level == "trusted")
    };
    cwd.ancestors()
        .take_while(|folder| folder.starts_with(top))
        .filter(is_trusted)
        .collect()
}

fn system_folder(system_root: &Path) -> PathBuf {
    system_root.join(if cfg!(windows) {
        r"ProgramData\OpenAI\Codex"
    } else {
        "etc/codex"
    })
}

/// An organisation's requirements outrank every layer, and only they can allow managed hooks alone.
pub fn forbids_hooks(root: &Path, system_root: &Path, project: &Path) -> Option<Ban> {
    let mut settings = Settings::under(system_root);
    let path = system_folder(system_root).join("requirements.toml");
    let required = settings.read(&path, parse);
    let only_managed = required
        .get(MANAGED_HOOKS_ONLY)
        .is_some_and(|value| value == "true");
    let mut levels = Levels::read(Some(root), &project.to_string_lossy(), &mut settings);
    levels.0.insert(0, (path.clone(), required));
    let (setting, path) = if only_managed {
        (MANAGED_HOOKS_ONLY.into(), &path)
    } else {
        let (path, knobs) = levels
            .0
            .iter()
            .find(|(_, knobs)| knobs.contains_key(HOOKS))?;
        (knobs[HOOKS] == "false").then(|| (format!("{HOOKS} = false"), path))?
    };
    Some(Ban {
        setting,
        file: path.clone(),
        managed: !path.ends_with("config.toml"),
    })
}

/// Codex compares Windows paths in lower case. They are known by their form, since a root may be
/// another machine's.
fn trust_key(folder: &str) -> String {
    if folder.starts_with(r"\\") || folder.get(1..2) == Some(":") {
        format!(
            "trusted {}",
            folder
                .trim_start_matches(r"\\?\")
                .replace('/', r"\")
                .to_lowercase()
        )
    } else {
        format!("trusted {folder}")
    }
}

fn parse(text: &str) -> Result<Knobs> {
    let config: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
        // The error's own text quotes the line, which may hold a key.
        anyhow!(
            "line {}: {}",
            before.split(|byte| *byte == b'\n').count(),
            error.message()
        )
    })?;
    let scalar = |item: &Item| {
        item.as_str()
            .map(String::from)
            .or_else(|| Some(item.as_integer()?.to_string()))
    };
    let set = |key: &&str| Some((key.to_string(), scalar(config.get(key)?)?));
    let mut knobs: Knobs = [WINDOW, LIMIT, SCOPE, AFTER_TURN, INSTRUCTION_BYTES]
        .iter()
        .filter_map(set)
        .collect();
    // `codex_hooks` is the feature's older name.
    let hooks = ["hooks", "codex_hooks"]
        .iter()
        .find_map(|name| config.get("features")?.get(name));
    for (key, item) in [
        (HOOKS, hooks),
        (MANAGED_HOOKS_ONLY, config.get(MANAGED_HOOKS_ONLY)),
    ] {
        knobs.extend(
            item.and_then(Item::as_bool)
                .map(|on| (key.into(), on.to_string())),
        );
    }
    for (folder, project) in config
        .get("projects")
        .and_then(Item::as_table_like)
        .iter()
        .flat_map(|all| all.iter())
    {
        if let Some(level) = project.get("trust_level").and_then(Item::as_str) {
            knobs.insert(trust_key(folder), level.into());
        }
    }
    if let Some(names) = config.get(FALLBACK_NAMES).and_then(Item::as_array) {
        let names: Vec<_> = names.iter().filter_map(|name| name.as_str()).collect();
        knobs.insert(FALLBACK_NAMES.into(), names.join("\n"));
    }
    Ok(knobs)
}

#[test]
fn only_a_windows_path_is_trusted_in_any_spelling() {
    assert_eq!(
        trust_key(r"C:\Users\Dev\Shop"),
        trust_key(r"c:\users\dev\shop")
    );
    assert_eq!(
        trust_key(r"\\?\C:\Users\Dev\Shop"),
        trust_key("C:/Users/Dev/Shop")
    );
    assert_ne!(trust_key("/work/Shop"), trust_key("/work/shop"));
}
