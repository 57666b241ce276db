//! The agents' config folders that are searched for sessions.

use std::path::{Path, PathBuf};
use std::time::Duration;

use freeboard_agents::Agent;

use crate::config::Config;
use crate::context::Context;

/// A root that gives no sign of life for this long is unreachable.
pub const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq)]
pub struct Root {
    pub path: PathBuf,
    /// The agent whose own folder it is; `None` for one that the user listed.
    pub own: Option<Agent>,
}

/// The folder that an agent started from here would use.
pub fn own_root(context: &Context, agent: Agent) -> PathBuf {
    agent.own_root(&context.agents_home())
}

/// The file that holds the hooks of the agent whose sessions lie in `root`.
pub fn hook_file(context: &Context, agent: Agent, root: &Path) -> PathBuf {
    let folder = agent.config_folder(root, &context.agents_home());
    folder.join(agent.profile().hook_file)
}

/// The folder that an entry of `roots` means.
pub fn listed_root(context: &Context, typed: &str) -> PathBuf {
    if typed.starts_with('~') {
        context.resolve(typed)
    } else {
        context.home.join(typed)
    }
}

/// Where desktop apps keep their data on macOS, Windows and Linux. Those of another system simply
/// do not exist.
fn app_data(context: &Context) -> [PathBuf; 4] {
    let folder = |variable, default| {
        context
            .folder(variable)
            .unwrap_or_else(|| context.home.join(default))
    };
    let on_macos = context.home.join("Library/Application Support");
    [
        on_macos,
        folder("APPDATA", "AppData/Roaming"),
        folder("LOCALAPPDATA", "AppData/Local"),
        folder("XDG_CONFIG_HOME", ".config"),
    ]
}

/// The folder under which an administrator's settings for the agents lie. `FREEBOARD_SYSTEM_ROOT`
/// moves it.
pub fn system_root(context: &Context) -> PathBuf {
    context
        .folder("FREEBOARD_SYSTEM_ROOT")
        .unwrap_or_else(|| if cfg!(windows) { r"C:\" } else { "/" }.into())
}

impl Root {
    /// Touches none of the listed folders, because one may be on a mount that hangs.
    pub fn all(context: &Context, config: &Config) -> Vec<Self> {
        let mut roots = Agent::ALL
            .map(|agent| Self {
                path: own_root(context, agent),
                own: Some(agent),
            })
            .to_vec();
        let listed = config.roots.iter().map(|typed| listed_root(context, typed));
        // A scratch context, as in the demo, has no variables and must not see the user's WSL.
        let in_wsl = (cfg!(windows) && config.wsl && context.variable("LOCALAPPDATA").is_some())
            .then(crate::wsl::roots);
        let in_apps = app_data(context)
            .into_iter()
            .flat_map(|folder| Agent::ALL.map(|agent| agent.app_roots(&folder)));
        for path in listed.chain(in_wsl.into_iter().chain(in_apps).flatten()) {
            if roots.iter().all(|root| root.path != path) {
                roots.push(Self { path, own: None });
            }
        }
        roots
    }

    /// The agent that the folder belongs to. For a listed folder this looks at its contents.
    pub fn agent(&self) -> Agent {
        self.own.unwrap_or_else(|| Agent::of_root(&self.path))
    }
}
