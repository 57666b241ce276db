//! Which folders are an agent's, and so get the hooks and the plugin.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use freeboard_agents::Agent;
use serde::Serialize;
use ts_rs::TS;

use super::Setup;
use crate::roots::{PATIENCE, Root, listed_root, own_root};

/// The most entries of a folder that are looked at for an agent's folder among them.
const NEIGHBOURS: usize = 500;

/// Why a folder that the user wants to add will show no more sessions.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct FolderDoubt {
    pub why: &'static str,
    /// An agent's folder just above or inside it.
    pub nearby: Option<PathBuf>,
    /// Freeboard looks there already, so there is nothing to add.
    pub watched: bool,
}

impl Setup {
    /// The default agent, and each other that has been used here.
    pub(super) fn agents(&self) -> impl Iterator<Item = Agent> {
        Agent::ALL
            .into_iter()
            .filter(|agent| *agent == Agent::DEFAULT || own_root(&self.context, *agent).is_dir())
    }

    /// Each agent's own folder, then those that the user listed and that answer.
    pub(super) fn agent_folders(&self) -> Vec<(Agent, PathBuf)> {
        let mut folders: Vec<_> = self
            .agents()
            .map(|agent| (agent, own_root(&self.context, agent)))
            .collect();
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        for folder in self.listed_folders() {
            let asked = folder.clone();
            let Some(agent) = patiently(move || owner(&asked)).flatten() else {
                continue;
            };
            if folders
                .iter()
                .all(|(_, known)| real(known) != real(&folder))
            {
                folders.push((agent, folder));
            }
        }
        folders
    }

    pub(super) fn listed_folders(&self) -> Vec<PathBuf> {
        self.config
            .in_force()
            .roots
            .iter()
            .map(|typed| listed_root(&self.context, typed))
            .collect()
    }

    pub fn folder_doubt(&self, typed: &str) -> Option<FolderDoubt> {
        let folder = listed_root(&self.context, typed);
        let roots = Root::all(&self.context, &self.config.in_force());
        patiently(move || doubt(&folder, &roots)).unwrap_or(Some(FolderDoubt {
            why: "That folder does not answer.",
            nearby: None,
            watched: false,
        }))
    }
}

fn doubt(folder: &Path, roots: &[Root]) -> Option<FolderDoubt> {
    let real = folder.canonicalize().ok();
    if roots
        .iter()
        .any(|root| root.path == folder || Some(&root.path) == real.as_ref())
    {
        return Some(FolderDoubt {
            why: "Freeboard already looks in that folder.",
            nearby: None,
            watched: true,
        });
    }
    if owner(folder).is_some() {
        return None;
    }
    let why = if folder.is_dir() {
        "That is not an agent's folder."
    } else if folder.exists() {
        "That is a file, not a folder."
    } else {
        "That folder does not exist, or is not mounted."
    };
    let inside = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .take(NEIGHBOURS)
        .map(|entry| entry.path());
    let usual = Agent::ALL.map(|agent| folder.join(agent.profile().root_folder));
    let above = folder.ancestors().skip(1).take(4).map(Path::to_path_buf);
    let nearby = usual
        .into_iter()
        .chain(above)
        .chain(inside)
        .find(|near| owner(near).is_some());
    Some(FolderDoubt {
        why,
        nearby,
        watched: false,
    })
}

/// Any folder can have a `projects` or a `config.toml` in it, so one more sign is needed.
fn owner(folder: &Path) -> Option<Agent> {
    let name = folder
        .file_name()
        .filter(|_| folder.is_dir())?
        .to_string_lossy()
        .to_lowercase();
    let agent = Agent::of_root(folder);
    let profile = agent.profile();
    let another_sign = || {
        name.contains(profile.root_folder.trim_start_matches('.'))
            || folder.join(profile.hook_file).exists()
            || !agent.list(folder).found.is_empty()
    };
    if agent.owns_root(folder) && another_sign() {
        return Some(agent);
    }
    Agent::ALL
        .into_iter()
        .find(|agent| name.starts_with(agent.profile().root_folder))
}

/// A listed folder may be on a mount that hangs, so the thread is never joined.
fn patiently<T: Send + 'static>(look: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, answer) = mpsc::channel();
    std::thread::spawn(move || sender.send(look()).ok());
    answer.recv_timeout(PATIENCE).ok()
}
