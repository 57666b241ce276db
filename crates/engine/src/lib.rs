//! The one API under Freeboard's command line and tray app. Each module adds its own methods to [`Engine`].

mod announce;
mod child;
pub mod config;
mod context;
mod cursor;
pub mod demo;
mod files;
mod history;
mod hooks;
mod locate;
mod notes;
mod notify;
pub mod prepare;
mod repo;
mod review;
mod roots;
pub mod setup;
mod shell;
mod store;
mod timeline;
mod watch;
mod wsl;

use std::sync::{Arc, Mutex};
use std::time::Instant;

pub use announce::Announcer;
pub use config::Config;
pub use context::Context;
pub use files::Change;
pub use freeboard_agents::{Agent, Transcript};
pub use history::Stats;
pub use locate::Intent;
pub use notify::Click;
pub use review::{Handoff, Recalled, Review, WorkingState};
pub use timeline::Timeline;
pub use watch::{Explanation, Flags, Monitor};

/// Cheap to clone and to make: it reads nothing until asked.
#[derive(Clone)]
pub struct Engine {
    context: Arc<Context>,
    configs: Arc<Mutex<config::Loaded>>,
    /// When a hook must stop reading and waiting.
    deadline: Option<Instant>,
}

impl Engine {
    pub fn new(context: Context) -> Self {
        Self { context: Arc::new(context), configs: Arc::default(), deadline: None }
    }

    pub fn context(&self) -> &Context {
        &self.context
    }
}
