//! Putting Freeboard in place: its hooks, a project's files, and the check that it all works.

mod doctor;
mod init;
mod install;

pub use doctor::{Checkup, Health};
pub(crate) use install::plan as plan_hook_file;
pub use install::{HookState, HookStatus, Reach, fleeting};
