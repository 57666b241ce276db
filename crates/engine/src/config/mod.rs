//! Freeboard's settings: the user's `config.toml`, and a project's `.freeboard.toml` over it.

mod considerations;
mod edit;
mod lists;
mod parse;
mod values;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use freeboard_agents::Stamp;
use freeboard_core::snapshot::{Problem, ProblemKind};

pub use self::values::*;
use crate::context::Context;
use crate::files::read_text;

pub(crate) const PROJECT_FILE: &str = ".freeboard.toml";
/// Editors empty a file or move it aside while they save it, so only a file that stays empty this long means defaults.
const LONGEST_SAVE: Duration = Duration::from_secs(1);

/// Settings, and what was wrong with the file that they were meant to come from.
#[derive(Clone, Default)]
pub(crate) struct Reading {
    stamps: [Option<Stamp>; 2],
    pub config: Arc<Config>,
    pub problem: Option<Problem>,
}

/// Each file is parsed again only when it changes.
#[derive(Default)]
struct Loaded {
    user: Reading,
    /// The fault in the user's file, for a command that stops at it.
    error: Option<Problem>,
    /// When the user's file, which held something, was first seen empty or missing.
    emptied: Option<Instant>,
    projects: HashMap<PathBuf, Reading>,
}

#[derive(Clone)]
pub struct ConfigFiles {
    path: PathBuf,
    loaded: Arc<Mutex<Loaded>>,
}

impl ConfigFiles {
    pub(crate) fn new(context: &Context) -> Self {
        Self {
            path: context.config_file.clone(),
            loaded: Arc::default(),
        }
    }

    /// The user's settings, or the error in their file.
    pub fn user(&self) -> Result<Arc<Config>> {
        let mut loaded = self.loaded();
        self.refresh(&mut loaded);
        loaded.error.as_ref().map_or_else(
            || Ok(loaded.user.config.clone()),
            |error| Err(anyhow!("{error}")),
        )
    }

    /// The settings in force, whatever is wrong with the file.
    pub fn in_force(&self) -> Arc<Config> {
        self.last_good().config
    }

    /// A setting with a mistake keeps the value that it had, and so do all of them while the file is not TOML.
    pub(crate) fn last_good(&self) -> Reading {
        let mut loaded = self.loaded();
        self.refresh(&mut loaded);
        loaded.user.clone()
    }

    fn refresh(&self, loaded: &mut Loaded) {
        let path = &self.path;
        let stamps = [Stamp::of(path), None];
        let emptied = loaded.emptied.take();
        if loaded.user.stamps == stamps {
            return;
        }
        let (text, before) = (read_text(path), loaded.user.config.clone());
        if loaded.user.stamps[0].is_some_and(|last| last.size > 0)
            && text.as_ref().is_ok_and(String::is_empty)
        {
            loaded.emptied = emptied.or_else(|| Some(Instant::now()));
            if emptied.is_none_or(|since| since.elapsed() < LONGEST_SAVE) {
                return;
            }
        }
        // A change of permissions leaves the stamp as it was, so a file that cannot be read is tried every time.
        let stamps = if text.is_ok() {
            stamps
        } else {
            [None, stamps[0]]
        };
        let (config, fault) = match text.and_then(|text| parse::user(&text, &before)) {
            Ok((config, faults)) => {
                let effect = if faults.len() > 1 {
                    "It and the other mistakes are"
                } else {
                    "It is"
                };
                (
                    Arc::new(config),
                    faults.first().map(|fault| {
                        (
                            fault.to_string(),
                            format!("{effect} ignored, and the other settings apply"),
                        )
                    }),
                )
            }
            Err(error) => {
                let held = if *before == Config::default() {
                    "defaults"
                } else {
                    "earlier settings"
                };
                (
                    before,
                    Some((
                        error.root_cause().to_string(),
                        format!("The {held} are in force until this is mended"),
                    )),
                )
            }
        };
        let error = fault
            .as_ref()
            .map(|(cause, _)| Problem::new(ProblemKind::Config, path.display(), cause));
        let problem = fault.map(|(cause, effect)| {
            Problem::new(
                ProblemKind::Config,
                path.display(),
                format_args!("{}. {effect}.", cause.trim_end_matches('.')),
            )
        });
        *loaded = Loaded {
            user: Reading {
                stamps,
                config,
                problem,
            },
            error,
            ..Loaded::default()
        };
    }

    /// The settings for a session in `folder`, from the nearest project files up to the worktree's `top`.
    /// A problem in the user's own file is not reported here.
    pub(crate) fn project(&self, folder: &Path, top: &Path) -> Reading {
        let user = self.last_good().config;
        let nearest = |name: &str| {
            let within = folder
                .ancestors()
                .take_while(|above| above.is_absolute() && above.starts_with(top));
            within
                .map(|above| above.join(name))
                .find_map(|path| Some((Stamp::of(&path)?, path)))
                .unzip()
        };
        let ((shared_stamp, shared), (own_stamp, own)) =
            (nearest(considerations::FILE), nearest(PROJECT_FILE));
        let mut reading = Reading {
            stamps: [shared_stamp, own_stamp],
            config: user,
            problem: None,
        };
        if reading.stamps == [None; 2] {
            return reading;
        }
        if let Some(held) = self
            .loaded()
            .projects
            .get(folder)
            .filter(|held| held.stamps == reading.stamps)
        {
            return held.clone();
        }
        let config = Arc::make_mut(&mut reading.config);
        let shared = shared.and_then(|path| {
            let outcome = read_text(&path)
                .and_then(|text| considerations::apply(&text, &mut config.validation));
            outcome.err().map(|error| problem(&path, &error))
        });
        let own = own.and_then(|path| {
            read_text(&path)
                .and_then(|text| parse::project(&text, config))
                .err()
                .map(|error| problem(&path, &error))
        });
        reading.problem = own.or(shared);
        self.loaded()
            .projects
            .insert(folder.into(), reading.clone());
        reading
    }

    fn loaded(&self) -> MutexGuard<'_, Loaded> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn problem(path: &Path, error: &anyhow::Error) -> Problem {
    Problem::new(ProblemKind::Config, path.display(), error.root_cause())
}

#[cfg(test)]
mod tests;
