//! The compaction settings in an agent's own files, read again only when a file changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::Stamp;

/// Settings that bear on compaction, by the agent's own names. Nothing else in a file is kept.
pub type Knobs = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The top of the file system, under which managed settings lie. Without it they are not read.
    pub system_root: Option<PathBuf>,
    files: Vec<File>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct File {
    path: PathBuf,
    stamp: Stamp,
    knobs: Result<Knobs, String>,
}

impl Settings {
    pub(crate) fn under(system_root: &Path) -> Self {
        Self {
            system_root: Some(system_root.into()),
            files: Vec::new(),
        }
    }

    pub(crate) fn read(&mut self, path: &Path, parse: fn(&str) -> Result<Knobs, String>) -> Knobs {
        let stamp = Stamp::of(path);
        self.files
            .retain(|file| file.path != path || Some(file.stamp) == stamp);
        if let Some(stamp) = stamp.filter(|_| self.files.iter().all(|file| file.path != path)) {
            // Opening a FIFO would wait for ever.
            let text = if path.is_file() {
                fs::read_to_string(path)
            } else {
                Err(io::Error::other("not a file"))
            };
            let text = text.map_err(|error| error.to_string());
            let knobs = text.and_then(|text| parse(text.trim_start_matches('\u{feff}')));
            self.files.push(File {
                path: path.into(),
                stamp,
                knobs,
            });
        }
        self.files
            .iter()
            .find(|file| file.path == path)
            .and_then(|file| file.knobs.clone().ok())
            .unwrap_or_default()
    }

    /// The files that could not be read, each with its cause.
    pub fn failures(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.files
            .iter()
            .filter_map(|file| Some((file.path.as_path(), file.knobs.as_ref().err()?.as_str())))
    }
}
