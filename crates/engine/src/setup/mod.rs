//! Puts Freeboard in place: its hooks, its status line and a project's files.

mod folders;
mod init;
mod install;
mod not_run;
mod plan;
mod plugin;
mod status;
mod trial;

use std::sync::Arc;

pub use self::folders::FolderDoubt;
pub use self::install::{Reach, fleeting};
pub use self::plan::{Applied, Part, Plan};
pub use self::status::{HookState, HookStatus};
pub(crate) use self::trial::{TRIAL_SESSION, Trial, trial_answer};
use crate::config::ConfigFiles;
use crate::context::Context;
use crate::state::SessionStates;

/// The service that installs and removes the hooks and the plugin, and says how they stand.
#[derive(Clone)]
pub struct Setup {
    pub(crate) context: Arc<Context>,
    pub(crate) config: ConfigFiles,
    pub(crate) states: SessionStates,
}
