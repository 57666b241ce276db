//! Freeboard's settings: the user's `config.toml`, and a project's `.freeboard.toml` over it.

mod considerations;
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
    stamps: [Option<Stamp>; 2],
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
        let stamps = [Stamp::of(path), None];
        let mut loaded = self.loaded();
        if loaded.user.stamps != stamps {
            let parsed = read_text(path).and_then(|text| parse::user(&text));
            let problem = parsed.as_ref().err().map(|error| problem(path, error));
            let config = parsed.map_or_else(|_| loaded.user.config.clone(), Arc::new);
            *loaded = Loaded { user: Reading { stamps, config, problem }, projects: HashMap::new() };
        }
        loaded.user.clone()
    }

    /// The settings for a session in `folder`, from the nearest project files up to the worktree's `top`.
    /// Its problem is theirs alone.
    pub(crate) fn project_config(&self, folder: &Path, top: &Path) -> Reading {
        let user = self.last_good_config().config;
        let nearest = |name: &str| {
            let within = folder.ancestors().take_while(|above| above.is_absolute() && above.starts_with(top));
            within.map(|above| above.join(name)).find_map(|path| Some((Stamp::of(&path)?, path))).unzip()
        };
        let ((shared_stamp, shared), (own_stamp, own)) = (nearest(considerations::FILE), nearest(PROJECT_FILE));
        let mut reading = Reading { stamps: [shared_stamp, own_stamp], config: user, problem: None };
        if reading.stamps == [None; 2] {
            return reading;
        }
        if let Some(held) = self.loaded().projects.get(folder).filter(|held| held.stamps == reading.stamps) {
            return held.clone();
        }
        let config = Arc::make_mut(&mut reading.config);
        let shared = shared.and_then(|path| {
            let outcome = read_text(&path).and_then(|text| considerations::apply(&text, &mut config.validation));
            outcome.err().map(|error| problem(&path, &error))
        });
        let own = own.and_then(|path| {
            read_text(&path).and_then(|text| parse::project(&text, config)).err().map(|error| problem(&path, &error))
        });
        reading.problem = own.or(shared);
        self.loaded().projects.insert(folder.into(), reading.clone());
        reading
    }

    fn loaded(&self) -> MutexGuard<'_, Loaded> {
        self.configs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn problem(path: &Path, error: &anyhow::Error) -> Problem {
    Problem::new(ProblemKind::Config, path.display(), error.root_cause())
}
