//! Puts Freeboard in place: its hooks, its status line and a project's files.

mod folders;
mod init;
mod install;
mod plugin;
mod status;

use std::sync::Arc;

pub use self::folders::FolderDoubt;
pub use self::install::{Reach, fleeting};
pub use self::status::{HookState, HookStatus};
use crate::config::ConfigFiles;
use crate::context::Context;
use crate::state::SessionStates;

#[derive(Clone)]
pub struct Setup {
    pub(crate) context: Arc<Context>,
    pub(crate) config: ConfigFiles,
    pub(crate) states: SessionStates,
}
