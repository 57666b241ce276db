//! Remembers a refused login on disk. A status bar runs a new command every few seconds, and each
//! would try it again.

use std::fs;
use std::path::PathBuf;

use freeboard_agents::Stamp;
use freeboard_core::text::stable_hash;

use super::Remotes;
use super::fault::Fault;
use crate::config::Remote;
use crate::files::{read_text, write_private};

impl Remotes {
    /// The refusal that this remote's command last met, while it is too soon to try again.
    pub(super) fn recent_refusal(&self, remote: &Remote) -> Option<Fault> {
        let path = self.refusal_file(remote);
        let age = Stamp::of(&path)?.modified.elapsed().ok()?;
        let fault = Fault::Login(read_text(&path).ok()?);
        (age < fault.back_off(1)).then_some(fault)
    }

    /// Remembers the fault, if it is a refused login.
    pub(super) fn note_refusal(&self, remote: &Remote, fault: &Fault) {
        if let Fault::Login(words) = fault {
            write_private(&self.refusal_file(remote), words.as_bytes()).ok();
        }
    }

    /// Has the next look try every remote.
    pub(crate) fn forget_refusals(&self) {
        for remote in &self.config.in_force().remotes {
            fs::remove_file(self.refusal_file(remote)).ok();
        }
    }

    fn refusal_file(&self, remote: &Remote) -> PathBuf {
        self.context.data.join(format!(
            "cache/refused-{:016x}",
            stable_hash(remote.command.join("\n").as_bytes())
        ))
    }
}
