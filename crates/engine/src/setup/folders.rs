//! Which folders are an agent's, and so get the hooks and the plugin.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use anyhow::Result;
use freeboard_agents::Agent;
use serde::Serialize;
use ts_rs::TS;

use super::Setup;
use crate::config::ConfigFiles;
use crate::context::Context;
use crate::files::{entries, read_text, write_private};
use crate::roots::{PATIENCE, Root, hook_file, listed_root, own_root};

/// The most entries of a folder that are looked at for an agent's folder among them.
const NEIGHBOURS: usize = 500;
/// How many folders above it are looked at too.
const LEVELS_UP: usize = 4;
/// The file in the data folder that lists the further folders in which the hooks were installed.
const REMEMBERED: &str = "installed-in.json";

/// Why a folder that the user wants to add will show no more sessions.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct FolderDoubt {
    /// The reason, in a sentence.
    pub why: &'static str,
    /// An agent's folder just above or inside it.
    pub nearby: Option<PathBuf>,
    /// Freeboard looks there already, so there is nothing to add.
    pub watched: bool,
}

/// Finds the folders that are to have the hooks.
pub(super) struct AgentFolders<'a> {
    context: &'a Arc<Context>,
    config: &'a ConfigFiles,
}

impl AgentFolders<'_> {
    /// The agents that have been used here. The default one also counts where a variable names its
    /// folder, where there is no other, and beside the agent that it is paired with.
    fn agents(&self) -> Vec<Agent> {
        let mut agents = self.with_default();
        let mut variables = Agent::DEFAULT.profile().folder_variables.iter();
        let is_named = variables.any(|name| self.context.folder(name).is_some());
        let is_paired = agents.contains(&Agent::PAIRED_WITH_DEFAULT);
        if agents.len() > 1 && !is_named && !is_paired {
            agents.retain(|agent| self.is_present(*agent));
        }
        agents
    }

    /// The default agent, and each other that has been used here. A project gets the hooks of
    /// these, since its files are also for a team whose agents are not known.
    pub(super) fn with_default(&self) -> Vec<Agent> {
        Agent::ALL
            .into_iter()
            .filter(|agent| *agent == Agent::DEFAULT || self.is_present(*agent))
            .collect()
    }

    fn is_present(&self, agent: Agent) -> bool {
        own_root(self.context, agent).is_dir()
    }

    /// Each agent's own folder, then those that the user listed and that answer, then those that
    /// the user has since taken off the list and that still have the hooks.
    pub(super) fn agent_folders(&self) -> Vec<(Agent, PathBuf)> {
        let mut folders: Vec<_> = self
            .agents()
            .into_iter()
            .map(|agent| (agent, own_root(self.context, agent)))
            .collect();
        let home = self.context.agents_home();
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        for folder in self.further_folders() {
            let asked = folder.clone();
            let Some(agent) = patiently(move || owner(&asked)).flatten() else {
                continue;
            };
            // Two roots can share one folder of settings.
            let config = |agent: Agent, root: &Path| real(&agent.config_folder(root, &home));
            if folders
                .iter()
                .all(|(other, known)| config(*other, known) != config(agent, &folder))
            {
                folders.push((agent, folder));
            }
        }
        folders
    }

    fn further_folders(&self) -> Vec<PathBuf> {
        let mut folders = self.listed_folders();
        let mut former = self.remembered_folders();
        former.retain(|folder| !folders.contains(folder) && self.has_hooks(folder));
        folders.extend(former);
        folders
    }

    fn remembered_folders(&self) -> Vec<PathBuf> {
        let text = read_text(&self.context.data.join(REMEMBERED)).unwrap_or_default();
        serde_json::from_str(&text).unwrap_or_default()
    }

    pub(super) fn listed_folders(&self) -> Vec<PathBuf> {
        self.config
            .in_force()
            .roots
            .iter()
            .map(|typed| listed_root(self.context, typed))
            .collect()
    }

    fn has_hooks(&self, folder: &Path) -> bool {
        let folder = folder.to_owned();
        let context = self.context.clone();
        let look = move || {
            let agent = owner(&folder)?;
            let text = read_text(&hook_file(&context, agent, &folder)).ok()?;
            agent.installed_hooks(&text).ok()?.pop()
        };
        patiently(look).flatten().is_some()
    }
}

impl Setup {
    pub(super) fn folders(&self) -> AgentFolders<'_> {
        AgentFolders {
            context: &self.context,
            config: &self.config,
        }
    }

    /// Notes the listed folders that have the hooks, so that uninstalling finds them when they are
    /// no longer listed.
    pub(crate) fn remember_folders(&self) -> Result<()> {
        let mut folders = self.folders().remembered_folders();
        let mut new = self.folders().listed_folders();
        new.retain(|folder| !folders.contains(folder) && self.folders().has_hooks(folder));
        if new.is_empty() {
            return Ok(());
        }
        folders.extend(new);
        write_private(
            &self.context.data.join(REMEMBERED),
            &serde_json::to_vec(&folders)?,
        )
    }

    /// Why adding the folder that the user typed would show no more sessions, if it would not.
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
    let inside = entries(folder).take(NEIGHBOURS);
    let usual = Agent::ALL.map(|agent| folder.join(agent.profile().root_folder));
    let above = folder
        .ancestors()
        .skip(1)
        .take(LEVELS_UP)
        .map(Path::to_path_buf);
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
    if !folder.is_dir() {
        return None;
    }
    let name = folder.file_name()?.to_string_lossy().to_lowercase();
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
