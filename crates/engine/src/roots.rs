//! The agents' config folders that are searched for sessions.

use std::path::PathBuf;

use freeboard_agents::Agent;

use crate::{Config, Engine};

#[derive(Clone, Debug, PartialEq)]
pub struct Root {
    pub path: PathBuf,
    /// The agent whose own folder it is; `None` for one that the user listed.
    pub own: Option<Agent>,
}

impl Engine {
    /// The folder that an agent started from here would use.
    pub(crate) fn own_root(&self, agent: Agent) -> PathBuf {
        let profile = agent.profile();
        self.context.folder(profile.root_variable).unwrap_or_else(|| self.context.home.join(profile.root_folder))
    }

    /// Waits on none of the folders: one may be on a mount that hangs.
    pub(crate) fn roots(&self, config: &Config) -> Vec<Root> {
        let mut roots = Agent::ALL.map(|agent| Root { path: self.own_root(agent), own: Some(agent) }).to_vec();
        let listed = config
            .roots
            .iter()
            .map(|path| if path.starts_with('~') { self.context.resolve(path) } else { self.context.home.join(path) });
        // A home that is not the user's own, as in the demo, has nothing to do with their WSL.
        let in_wsl =
            (cfg!(windows) && config.wsl && self.context.variable("LOCALAPPDATA").is_some()).then(crate::wsl::roots);
        for path in listed.chain(in_wsl.into_iter().flatten()) {
            if roots.iter().all(|root| root.path != path) {
                roots.push(Root { path, own: None });
            }
        }
        roots
    }
}

impl Root {
    /// Whose folder it is. Only the contents of a listed one can say.
    pub fn agent(&self) -> Agent {
        self.own.unwrap_or_else(|| Agent::of_root(&self.path))
    }
}
