//! Freeboard's settings: the user's `config.toml`, and a project's `.freeboard.toml` over it.

mod bounds;
mod command_line;
mod considerations;
mod edit;
mod lists;
mod parse;
mod values;

use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use freeboard_agents::Stamp;
use freeboard_core::snapshot::{Problem, ProblemKind};

pub(crate) use self::bounds::{TOKEN_COUNT, is_token_count};
pub use self::values::*;
use crate::context::Context;
use crate::files::read_text;

/// The name of a project's own settings file.
pub(crate) const PROJECT_FILE: &str = ".freeboard.toml";
/// Editors empty a file or move it aside while they save it, so only a file that stays empty this
/// long means defaults.
const LONGEST_SAVE: Duration = Duration::from_secs(1);

/// Settings, and what was wrong with the file that they were meant to come from.
#[derive(Clone, Default)]
pub(crate) struct Reading {
    /// The settings in force.
    pub config: Arc<Config>,
    /// The first mistake, and what holds in spite of it.
    pub problem: Option<Problem>,
}

/// What has been read so far. Each file is parsed again only when it changes.
#[derive(Default)]
struct Loaded {
    user: Reading,
    user_file: Seen,
    /// The mistake in the user's file, for a command that stops at it.
    error: Option<Problem>,
    /// When the user's file, which held something, was first seen empty or missing.
    emptied: Option<Instant>,
    /// By a session's folder.
    projects: HashMap<PathBuf, ProjectReading>,
}

/// What the user's file was like when it was last read.
#[derive(Clone, Copy, Default, PartialEq)]
enum Seen {
    #[default]
    Missing,
    Stamped(Stamp),
    /// It has to be read again, whatever its stamp.
    Unknown,
}

struct ProjectReading {
    /// The stamps of the two files that it was read from.
    stamps: [Option<Stamp>; 2],
    reading: Reading,
}

/// A mistake in the user's file.
struct Mistake {
    cause: String,
    /// A sentence on which settings hold until it is mended.
    effect: String,
}

/// The service that reads and changes the settings.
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
        match &loaded.error {
            Some(error) => Err(anyhow!("{error}")),
            None => Ok(loaded.user.config.clone()),
        }
    }

    /// The settings in force, whatever is wrong with the file.
    pub fn in_force(&self) -> Arc<Config> {
        self.last_good().config
    }

    /// The settings in force, and the problem in the file. A setting with a mistake keeps the value
    /// that it had, and so do all of them while the file is not TOML.
    pub(crate) fn last_good(&self) -> Reading {
        let mut loaded = self.loaded();
        self.refresh(&mut loaded);
        loaded.user.clone()
    }

    /// Reads the user's file again if it has changed.
    fn refresh(&self, loaded: &mut Loaded) {
        let seen = Stamp::of(&self.path).map_or(Seen::Missing, Seen::Stamped);
        let emptied = loaded.emptied.take();
        if loaded.user_file == seen {
            return;
        }
        let text = read_text(&self.path);
        let held_text = matches!(loaded.user_file, Seen::Stamped(last) if last.size > 0);
        if held_text && text.as_ref().is_ok_and(String::is_empty) {
            let since = emptied.unwrap_or_else(Instant::now);
            if since.elapsed() < LONGEST_SAVE {
                loaded.emptied = Some(since);
                return;
            }
        }

        // A change of permissions leaves the stamp as it was, so a file that cannot be read is
        // tried every time.
        let user_file = if text.is_ok() { seen } else { Seen::Unknown };
        let (config, mistake) = read_user_file(text, &loaded.user.config);
        *loaded = Loaded {
            user_file,
            ..Loaded::default()
        };
        loaded.user.config = config;
        if let Some(Mistake { cause, effect }) = mistake {
            let both = format!("{}. {effect}.", cause.trim_end_matches('.'));
            loaded.user.problem = Some(problem(&self.path, both));
            loaded.error = Some(problem(&self.path, cause));
        }
    }

    /// The settings for a session in `folder`, from the nearest project files up to the worktree's
    /// `top`. A problem in the user's own file is not reported here.
    pub(crate) fn project(&self, folder: &Path, top: &Path) -> Reading {
        let mut reading = Reading {
            config: self.in_force(),
            problem: None,
        };
        let (shared_stamp, shared_file) = nearest(considerations::FILE, folder, top).unzip();
        let (own_stamp, own_file) = nearest(PROJECT_FILE, folder, top).unzip();
        let stamps = [shared_stamp, own_stamp];
        if stamps == [None, None] {
            return reading;
        }
        if let Some(held) = self.loaded().projects.get(folder)
            && held.stamps == stamps
        {
            return held.reading.clone();
        }

        let config = Arc::make_mut(&mut reading.config);
        if let Some(path) = shared_file
            && let Err(error) = read_text(&path)
                .and_then(|text| considerations::apply(&text, &mut config.validation))
        {
            reading.problem = Some(problem(&path, error.root_cause()));
        }
        if let Some(path) = own_file
            && let Err(error) = read_text(&path).and_then(|text| parse::project(&text, config))
        {
            reading.problem = Some(problem(&path, error.root_cause()));
        }
        let held = ProjectReading {
            stamps,
            reading: reading.clone(),
        };
        self.loaded().projects.insert(folder.into(), held);
        reading
    }

    fn loaded(&self) -> MutexGuard<'_, Loaded> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The settings that the user's file gives, and its first mistake. `before` are those that were in
/// force until now.
fn read_user_file(text: Result<String>, before: &Arc<Config>) -> (Arc<Config>, Option<Mistake>) {
    match text.and_then(|text| parse::user(&text, before)) {
        Ok((config, faults)) => {
            let subject = if faults.len() > 1 {
                "It and the other mistakes are"
            } else {
                "It is"
            };
            let mistake = faults.first().map(|fault| Mistake {
                cause: fault.to_string(),
                effect: format!("{subject} ignored, and the other settings apply"),
            });
            (Arc::new(config), mistake)
        }
        Err(error) => {
            let held = if **before == Config::default() {
                "defaults"
            } else {
                "earlier settings"
            };
            let mistake = Mistake {
                cause: error.root_cause().to_string(),
                effect: format!("The {held} are in force until this is mended"),
            };
            (before.clone(), Some(mistake))
        }
    }
}

/// The nearest file of this name in `folder` or above it, up to `top`.
fn nearest(name: &str, folder: &Path, top: &Path) -> Option<(Stamp, PathBuf)> {
    folder
        .ancestors()
        .take_while(|above| above.is_absolute() && above.starts_with(top))
        .map(|above| above.join(name))
        .find_map(|path| Some((Stamp::of(&path)?, path)))
}

fn problem(path: &Path, cause: impl Display) -> Problem {
    Problem::new(ProblemKind::Config, path.display(), cause)
}

#[cfg(test)]
mod tests;
