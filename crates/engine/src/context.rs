//! Everything that the engine takes from its process: variables, folders, its time zone and its own
//! program.

use std::collections::HashMap;
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use freeboard_agents::Home;
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// The folder of the settings under `%APPDATA%`.
const WINDOWS_CONFIG: &str = "Freeboard";
/// The data folder under `%LOCALAPPDATA%`.
const WINDOWS_DATA: &str = r"Freeboard\data";

/// The process's surroundings, read once. Tests and the demo make their own.
#[derive(Clone, Debug)]
pub struct Context {
    variables: HashMap<OsString, OsString>,
    /// The folder that the process was started in.
    pub cwd: PathBuf,
    /// The user's home folder.
    pub home: PathBuf,
    /// The `freeboard` command, which lies beside the tray app.
    pub program: PathBuf,
    /// The path of `config.toml`.
    pub config_file: PathBuf,
    /// The folder of all that Freeboard stores.
    pub data: PathBuf,
}

impl Context {
    /// The surroundings of this process.
    pub fn from_process() -> Result<Self> {
        let home = std::env::home_dir().context("no home folder was found; set HOME")?;
        let variables = std::env::vars_os()
            .map(|(name, value)| (usual_name(name, std::env::consts::OS), value));
        Ok(Self::new(
            home,
            std::env::current_dir().unwrap_or_default(),
            variables.collect(),
        ))
    }

    /// A home of its own with no variables, for the demo and for tests. Agents are found in their
    /// default folders there.
    pub fn scratch(folder: &Path) -> Self {
        Self::new(
            folder.into(),
            folder.into(),
            [("FREEBOARD_HOME".into(), folder.join("freeboard").into())].into(),
        )
    }

    fn new(home: PathBuf, cwd: PathBuf, variables: HashMap<OsString, OsString>) -> Self {
        let program = std::env::current_exe()
            .unwrap_or_default()
            .with_file_name(format!("freeboard{EXE_SUFFIX}"));
        let program = past_homebrew_upgrades(&program).unwrap_or(program);
        let mut context = Self {
            variables,
            cwd,
            home,
            program,
            config_file: PathBuf::new(),
            data: PathBuf::new(),
        };
        let folder = |variable, default| {
            context
                .folder(variable)
                .unwrap_or_else(|| context.home.join(default))
        };
        let (config, data) = if let Some(own) = context.folder("FREEBOARD_HOME") {
            (own.clone(), own)
        } else if cfg!(windows) {
            let local = folder("LOCALAPPDATA", r"AppData\Local");
            (
                folder("APPDATA", r"AppData\Roaming").join(WINDOWS_CONFIG),
                local.join(WINDOWS_DATA),
            )
        } else if cfg!(target_os = "macos") {
            let support = context.home.join("Library/Application Support/Freeboard");
            (support.clone(), support)
        } else {
            let data = folder("XDG_DATA_HOME", ".local/share");
            (
                folder("XDG_CONFIG_HOME", ".config").join("freeboard"),
                data.join("freeboard"),
            )
        };
        context.config_file = config.join("config.toml");
        context.data = data;
        context
    }

    /// The value of an environment variable. An empty variable counts as unset.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables
            .get(std::ffi::OsStr::new(name))?
            .to_str()
            .filter(|value| !value.is_empty())
    }

    /// The folder that an environment variable names, if it is set.
    pub fn folder(&self, variable: &str) -> Option<PathBuf> {
        self.variable(variable).map(|path| self.resolve(path))
    }

    /// The home folder, with the variables that move the agents' folders.
    pub fn agents_home(&self) -> Home {
        Home::new(self.home.clone(), |variable| self.folder(variable))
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

/// `2026-03-02 09:14`, in this machine's time zone.
pub fn local_time(at: Timestamp) -> String {
    at.to_zoned(TimeZone::system())
        .strftime("%F %R")
        .to_string()
}

/// Homebrew deletes `Cellar/NAME/VERSION` after an upgrade, and keeps `opt/NAME` pointing at the
/// present one.
pub(crate) fn past_homebrew_upgrades(program: &Path) -> Option<PathBuf> {
    let version = program.ancestors().nth(2)?;
    let formula = version.parent()?;
    let cellar = formula
        .parent()
        .filter(|folder| folder.ends_with("Cellar"))?;
    Some(
        cellar
            .with_file_name("opt")
            .join(formula.file_name()?)
            .join(program.strip_prefix(version).ok()?),
    )
}

/// Windows ignores the case of a variable's name, and spells PATH as `Path`.
fn usual_name(name: OsString, system: &str) -> OsString {
    if system == "windows" {
        name.to_ascii_uppercase()
    } else {
        name
    }
}

#[test]
fn only_windows_ignores_the_case_of_a_name() {
    assert_eq!(
        ["windows", "linux"].map(|system| usual_name("Path".into(), system)),
        ["PATH", "Path"]
    );
}

#[test]
fn hooks_name_homebrews_lasting_path() {
    let lasting = |path| past_homebrew_upgrades(Path::new(path));
    assert_eq!(
        lasting("/brew/Cellar/freeboard/0.1.0/bin/freeboard"),
        Some("/brew/opt/freeboard/bin/freeboard".into())
    );
    assert_eq!(lasting("/home/dev/.cargo/bin/freeboard"), None);
}

#[test]
fn the_windows_uninstaller_can_delete_the_folders_that_are_used() {
    let script = include_str!("../../../packaging/windows.nsh");
    let (_, on_request) = script
        .split_once("$DeleteAppDataCheckboxState = 1")
        .unwrap();
    assert!(on_request.contains(&format!(r#"RMDir /r "$APPDATA\{WINDOWS_CONFIG}""#)));
    assert!(on_request.contains(&format!(r#"RMDir /r "$LOCALAPPDATA\{WINDOWS_DATA}""#)));
}
