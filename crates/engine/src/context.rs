//! Everything that the engine takes from its process: variables, folders and its own program.

use std::collections::HashMap;
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

#[derive(Clone, Debug)]
pub struct Context {
    variables: HashMap<OsString, OsString>,
    pub cwd: PathBuf,
    pub home: PathBuf,
    /// The `freeboard` command, which lies beside the tray app.
    pub program: PathBuf,
    pub config_file: PathBuf,
    pub data: PathBuf,
}

impl Context {
    pub fn from_process() -> Result<Self> {
        let home = std::env::home_dir().context("no home folder was found; set HOME")?;
        Ok(Self::new(home, std::env::current_dir().unwrap_or_default(), std::env::vars_os().collect()))
    }

    /// A home of its own with no variables, for the demo and for tests. Agents are found in their default folders there.
    pub fn scratch(folder: &Path) -> Self {
        Self::new(folder.into(), folder.into(), [("FREEBOARD_HOME".into(), folder.join("freeboard").into())].into())
    }

    fn new(home: PathBuf, cwd: PathBuf, variables: HashMap<OsString, OsString>) -> Self {
        let program = std::env::current_exe().unwrap_or_default().with_file_name(format!("freeboard{EXE_SUFFIX}"));
        let mut context = Self { variables, cwd, home, program, config_file: PathBuf::new(), data: PathBuf::new() };
        let folder = |variable, default| context.folder(variable).unwrap_or_else(|| context.home.join(default));
        let (config, data) = if let Some(own) = context.folder("FREEBOARD_HOME") {
            (own.clone(), own)
        } else if cfg!(windows) {
            let local = folder("LOCALAPPDATA", r"AppData\Local");
            (folder("APPDATA", r"AppData\Roaming").join("Freeboard"), local.join(r"Freeboard\data"))
        } else if cfg!(target_os = "macos") {
            let support = context.home.join("Library/Application Support/Freeboard");
            (support.clone(), support)
        } else {
            let data = folder("XDG_DATA_HOME", ".local/share");
            (folder("XDG_CONFIG_HOME", ".config").join("freeboard"), data.join("freeboard"))
        };
        (context.config_file, context.data) = (config.join("config.toml"), data);
        context
    }

    /// An empty variable counts as unset.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(std::ffi::OsStr::new(name))?.to_str().filter(|value| !value.is_empty())
    }

    pub fn folder(&self, variable: &str) -> Option<PathBuf> {
        self.variable(variable).map(|path| self.resolve(path))
    }

    /// A path as a person types it: `~` is the home folder, and a relative one starts here.
    pub fn resolve(&self, path: &str) -> PathBuf {
        match Path::new(path).strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) => self.cwd.join(path),
        }
        .components()
        .collect()
    }
}
