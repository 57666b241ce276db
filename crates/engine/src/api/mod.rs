//! Every request that the app's pages or another machine can make of the engine, each declared
//! once.
//!
//! A request travels as `{"name": "mute", "args": {…}}`. A table of them gives the type that this
//! JSON is read into, the code that answers it, and its TypeScript.

mod items;
mod machine;
mod session;
mod table;
mod typescript;

use anyhow::{Context as _, Result};
use freeboard_agents::Transcript;

pub use self::machine::MachineRequest;
pub use self::session::SessionRequest;
pub use self::typescript::TypeScript;
use crate::Engine;
use crate::sessions::Intent;
use crate::watch::Monitor;

/// The most excerpts that one search gives a page.
const EXCERPTS: usize = 30;

/// What answers a request.
#[derive(Clone, Copy)]
pub struct Api<'a> {
    /// The services that do the work.
    pub engine: &'a Engine,
    /// The monitor whose snapshots the asker is shown, if there is one.
    pub monitor: Option<&'a Monitor>,
}

impl Api<'_> {
    /// Finds a session by its id or, more quickly, by its transcript's path.
    pub fn locate(&self, session: &str) -> Result<Transcript> {
        // The service's own error is worded for the command line.
        let found = self
            .engine
            .sessions
            .locate(Some(session), Intent::Read)
            .ok();
        found.context("this session's transcript has gone, or cannot be read")
    }

    /// Passes on the outcome of a change. After one that succeeded, the asker is first sent a
    /// snapshot that shows it.
    pub fn changed<T>(&self, outcome: Result<T>) -> Result<T> {
        let value = outcome?;
        if let Some(monitor) = self.monitor {
            monitor.check_now();
        }
        Ok(value)
    }
}
