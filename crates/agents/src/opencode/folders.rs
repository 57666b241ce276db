//! OpenCode keeps its data, its settings and its cache in three folders, at the same places on
//! every system.

use std::path::{Path, PathBuf};

use crate::Home;

const DATA: &str = "XDG_DATA_HOME";
const CONFIG: &str = "XDG_CONFIG_HOME";
const CACHE: &str = "XDG_CACHE_HOME";
/// The variables that move them.
pub const VARIABLES: [&str; 3] = [DATA, CONFIG, CACHE];
const NAME: &str = "opencode";

pub fn data(home: &Home) -> PathBuf {
    home.folder(DATA, ".local/share").join(NAME)
}

pub fn config(root: &Path, home: &Home) -> PathBuf {
    beside(root, home, CONFIG, ".config")
}

pub fn cache(root: &Path, home: &Home) -> PathBuf {
    beside(root, home, CACHE, ".cache")
}

/// The folder that goes with the data folder `root`, which may lie in another home that is mounted
/// or synced here.
fn beside(root: &Path, home: &Home, variable: &str, usual: &str) -> PathBuf {
    let depth = Path::new(super::PROFILE.root_folder).components().count();
    match root.ancestors().nth(depth) {
        Some(other) if root != data(home) && root.ends_with(super::PROFILE.root_folder) => {
            other.join(usual).join(NAME)
        }
        _ => home.folder(variable, usual).join(NAME),
    }
}
