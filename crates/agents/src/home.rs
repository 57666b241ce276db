//! The user's home folder, with the variables that move an agent's folders out of it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Agent;

/// What decides where the agents of one user keep their files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Home {
    /// The home folder.
    pub path: PathBuf,
    moved: BTreeMap<String, PathBuf>,
}

impl Home {
    /// `folder_in` gives the folder that a variable names, if it is set.
    pub fn new(path: PathBuf, folder_in: impl Fn(&str) -> Option<PathBuf>) -> Self {
        let moved = Agent::ALL
            .iter()
            .flat_map(|agent| agent.profile().folder_variables)
            .filter_map(|name| Some((name.to_string(), folder_in(name)?)))
            .collect();
        Self { path, moved }
    }

    /// The folder that `variable` names, or else `usual` in the home folder.
    pub(crate) fn folder(&self, variable: &str, usual: &str) -> PathBuf {
        match self.moved.get(variable) {
            Some(folder) => folder.clone(),
            None => self.path.join(usual),
        }
    }
}
