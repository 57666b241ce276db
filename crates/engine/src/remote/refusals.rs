//! Remembers a refused login on disk. A status bar runs a new command every few seconds, and each would try it again.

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
    pub(super) fn standing_refusal(&self, remote: &Remote) -> Option<Fault> {
        let path = self.refusal_file(remote);
        let age = Stamp::of(&path)?.modified.elapsed().ok()?;
        Some(Fault::Login(read_text(&path).ok()?)).filter(|fault| age < fault.back_off(1))
    }

    pub(super) fn note_refusal(&self, remote: &Remote, fault: &Fault) {
        if let Fault::Login(words) = fault {
            write_private(&self.refusal_file(remote), words.as_bytes()).ok();
        }
    }

    /// Has the next look try every remote.
    pub(crate) fn forget_refusals(&self) {
        self.config
            .last_good()
            .config
            .remotes
            .iter()
            .for_each(|remote| _ = fs::remove_file(self.refusal_file(remote)));
    }

    fn refusal_file(&self, remote: &Remote) -> PathBuf {
        self.context.data.join(format!(
            "cache/refused-{:016x}",
            stable_hash(remote.command.join("\n").as_bytes())
        ))
    }
}
