//! The compaction settings in an agent's own files, read again only when a file changes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use jsonc_parser::cst::CstRootNode;
use serde::{Deserialize, Serialize};

use crate::{Home, Stamp};

/// Settings that bear on compaction, by the agent's own names. Nothing else in a file is kept.
pub type Knobs = BTreeMap<String, String>;

/// The agent's settings files that have been read for one session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The top of the file system, under which managed settings lie. Without it they are not read.
    pub system_root: Option<PathBuf>,
    /// The user's home, for an agent whose settings lie apart from its sessions.
    pub home: Home,
    files: Vec<File>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct File {
    path: PathBuf,
    stamp: Stamp,
    /// What its knobs were picked for, such as a model.
    subject: String,
    knobs: Knobs,
    /// Why it could not be read.
    fault: Option<String>,
}

impl Settings {
    pub(crate) fn under(system_root: &Path) -> Self {
        Self {
            system_root: Some(system_root.into()),
            ..Self::default()
        }
    }

    /// The knobs that `parse` finds in a file. One that is missing or cannot be read has none.
    pub(crate) fn read(&mut self, path: &Path, parse: fn(&str) -> Result<Knobs>) -> Knobs {
        self.read_about(path, "", parse)
    }

    /// The same for a `parse` that picks only what concerns `subject`. The file is read again when
    /// that changes.
    pub(crate) fn read_about(
        &mut self,
        path: &Path,
        subject: &str,
        parse: impl Fn(&str) -> Result<Knobs>,
    ) -> Knobs {
        let stamp = Stamp::of(path);
        let is_current = |file: &File| Some(file.stamp) == stamp && file.subject == subject;
        self.files
            .retain(|file| file.path != path || is_current(file));
        if let Some(known) = self.files.iter().find(|file| file.path == path) {
            return known.knobs.clone();
        }
        let Some(stamp) = stamp else {
            return Knobs::new();
        };
        let outcome = text_of(path).and_then(|text| parse(&text));
        let fault = outcome.as_ref().err().map(ToString::to_string);
        let knobs = outcome.unwrap_or_default();
        self.files.push(File {
            path: path.into(),
            stamp,
            subject: subject.into(),
            knobs: knobs.clone(),
            fault,
        });
        knobs
    }

    /// The files that could not be read, each with its cause.
    pub fn failures(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.files
            .iter()
            .filter_map(|file| Some((file.path.as_path(), file.fault.as_deref()?)))
    }
}

/// A setting's value and its file, from the first of these files that sets it.
pub(crate) fn strongest<'a>(
    layers: &'a [(PathBuf, Knobs)],
    key: &str,
) -> Option<(&'a str, &'a Path)> {
    let mut layers = layers.iter();
    layers.find_map(|(file, knobs)| Some((knobs.get(key)?.as_str(), file.as_path())))
}

/// A settings file's text, without a byte-order mark.
pub(crate) fn text_of(path: &Path) -> Result<String> {
    // Opening a FIFO would wait for ever.
    ensure!(path.is_file(), "not a file");
    let text = fs::read_to_string(path)?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

/// The value of a JSON text that may have comments and trailing commas. An empty text is null.
pub(crate) fn without_comments(text: &str) -> Result<serde_json::Value> {
    let tree = CstRootNode::parse(text, &Default::default())?;
    Ok(tree.to_serde_value().unwrap_or_default())
}
