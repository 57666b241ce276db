//! Freeboard's settings: the user's `config.toml`, and a project's `.freeboard.toml` over it.

mod edit;
mod parse;
mod values;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, MutexGuard, PoisonError};

use anyhow::{Result, anyhow};
use freeboard_agents::Stamp;
use freeboard_core::snapshot::{Problem, ProblemKind};

pub use self::values::*;
use crate::Engine;
use crate::files::read_text;

pub(crate) const PROJECT_FILE: &str = ".freeboard.toml";

/// Settings, and what was wrong with the file that they were meant to come from.
#[derive(Clone, Default)]
pub(crate) struct Reading {
    stamp: Option<Stamp>,
    pub config: Arc<Config>,
    pub problem: Option<Problem>,
}

/// Each file is parsed again only when it changes.
#[derive(Default)]
pub(crate) struct Loaded {
    user: Reading,
    projects: HashMap<PathBuf, Reading>,
}

impl Engine {
    /// The user's settings, or the error in their file.
    pub fn config(&self) -> Result<Arc<Config>> {
        match self.last_good_config() {
            Reading { problem: Some(problem), .. } => Err(anyhow!("{problem}")),
            reading => Ok(reading.config),
        }
    }

    pub(crate) fn last_good_config(&self) -> Reading {
        let path = &self.context.config_file;
        let stamp = Stamp::of(path);
        let mut loaded = self.loaded();
        if loaded.user.stamp != stamp {
            let parsed = read_text(path).and_then(|text| parse::user(&text));
            let problem = parsed.as_ref().err().map(|error| problem(path, error));
            let config = parsed.map_or_else(|_| loaded.user.config.clone(), Arc::new);
            *loaded = Loaded { user: Reading { stamp, config, problem }, projects: HashMap::new() };
        }
        loaded.user.clone()
    }

    /// The settings for a session in `folder`, from the nearest project file up to the worktree's `top`.
    /// Its problem is that file's alone.
    pub(crate) fn project_config(&self, folder: &Path, top: &Path) -> Reading {
        let config = self.last_good_config().config;
        let within = folder.ancestors().take_while(|above| above.is_absolute() && above.starts_with(top));
        let found = within.map(|above| above.join(PROJECT_FILE)).find_map(|path| Some((Stamp::of(&path)?, path)));
        let Some((stamp, path)) = found else { return Reading { config, ..Reading::default() } };
        if let Some(reading) = self.loaded().projects.get(&path).filter(|reading| reading.stamp == Some(stamp)) {
            return reading.clone();
        }
        let (config, error) = match read_text(&path).and_then(|text| parse::project(&text, &config)) {
            Ok((config, refused)) => (Arc::new(config), refused),
            Err(error) => (config, Some(error)),
        };
        let reading = Reading { stamp: Some(stamp), config, problem: error.map(|error| problem(&path, &error)) };
        self.loaded().projects.insert(path, reading.clone());
        reading
    }

    fn loaded(&self) -> MutexGuard<'_, Loaded> {
        self.configs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn problem(path: &Path, error: &anyhow::Error) -> Problem {
    Problem::new(ProblemKind::Config, path.display(), error.root_cause())
}
