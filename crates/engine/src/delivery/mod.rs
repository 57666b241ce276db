//! What is on its way to each session's agent: the record, pins and notes. Nothing counts as given
//! until the transcript shows it, so a hook that is killed only delays it.

mod handed;
mod machine;
#[cfg(test)]
mod tests;

use std::fs::{self, File, OpenOptions};
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use ts_rs::TS;

pub use self::handed::{HandedRecord, Revision};
pub use self::machine::{
    Action, Asker, Delivery, Input, Letter, PinsMark, Proof, Sight, Stage, Topic,
};
use crate::files::{open_private, write_private};
use crate::state::SessionStates;

/// How a pin's way to the agent stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PinDelivery {
    /// It goes with the next prompt or tool result.
    Waiting,
    /// The agent has it.
    Delivered,
    /// It was sent twice, and the transcript showed it neither time. The next compaction's record
    /// still holds it.
    Failed,
    /// The session ended first. It goes with the next prompt if the session is resumed.
    Expired,
}

/// Keeps each session's [`Delivery`] in its folder.
#[derive(Clone)]
pub struct Deliveries {
    pub(crate) states: SessionStates,
}

/// One session's delivery, which no other hook can change while this is held.
pub struct HeldDelivery {
    pub state: Delivery,
    saved: Delivery,
    path: PathBuf,
    _lock: File,
}

impl Deliveries {
    fn path(&self, session: &str) -> PathBuf {
        self.states.folder(session).join("delivery.json")
    }

    /// `None` where no hook has written one that this release can read. Starting afresh repeats a
    /// pin at worst.
    pub fn read(&self, session: &str) -> Option<Delivery> {
        serde_json::from_slice(&fs::read(self.path(session)).ok()?).ok()
    }

    /// Waits for the other hooks of the session. One that hangs is ended by its own time limit.
    pub fn hold(&self, session: &str) -> Result<HeldDelivery> {
        let path = self.path(session);
        let lock = open_private(&path.with_extension("lock"), OpenOptions::new().write(true))?;
        lock.lock()?;
        let state = self.read(session).unwrap_or_default();
        Ok(HeldDelivery {
            saved: state.clone(),
            state,
            path,
            _lock: lock,
        })
    }

    /// Gives one input to a session's delivery, and saves the result.
    pub fn step(&self, session: &str, input: Input) -> Result<Action> {
        let mut held = self.hold(session)?;
        let action = held.state.step(input);
        held.save().map(|()| action)
    }
}

impl HeldDelivery {
    /// Writes the state, if it has changed.
    pub fn save(&mut self) -> Result<()> {
        if self.state != self.saved {
            write_private(&self.path, &serde_json::to_vec(&self.state)?)?;
            self.saved = self.state.clone();
        }
        Ok(())
    }
}
