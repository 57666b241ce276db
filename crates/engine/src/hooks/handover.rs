//! A session's end, and what the next one in its worktree is told of it.

use anyhow::Result;
use freeboard_agents::{HookReply, Stamp, Transcript};
use freeboard_core::text::one_line;
use jiff::{SignedDuration, Timestamp};

use super::Visit;
use crate::repo::Repo;
use crate::{Flags, locate};

/// An older session is no longer what the user was just doing.
const OFFERED_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
/// The latest transcripts that are looked into.
const SEARCHED: usize = 200;

impl Visit<'_> {
    pub(super) fn hand_off(&self) -> Result<()> {
        self.lenient(self.engine.update_notes(&self.transcript.id, |notes| notes.ended = Some(Timestamp::now())));
        if self.transcript.path.exists() {
            let (ledger, marks) = self.memory()?;
            self.save_state(&ledger, &marks, self.notes.relay.marker.as_deref());
            self.engine.save_handoff(&self.transcript)?;
            self.engine.record_history(&self.transcript)?;
        }
        self.engine.prune()
    }

    /// The handoff is written again here, which covers a session that was killed.
    pub(super) fn offer_handoff(&self, cleared: bool) -> Result<HookReply> {
        let Some(earlier) = self.predecessor(cleared) else { return Ok(HookReply::default()) };
        let handoff = self.engine.save_handoff(&earlier)?;
        let (headline, path) = (one_line(&handoff.headline, 160), handoff.path.display());
        Ok(HookReply {
            for_model: Some(format!(
                "[Freeboard] The previous session in this worktree was about: \"{headline}\". Its handoff is in {path}. \
                 This is background, not a request: read it only if the user turns to that work."
            )),
            for_user: Some(format!("Freeboard: last time here, “{headline}”. Handoff: {path}")),
        })
    }

    /// After a `/clear`, the session that this process has just left. Otherwise the worktree's latest that is over.
    fn predecessor(&self, cleared: bool) -> Option<Transcript> {
        let mut found = self.transcript.agent.list(self.transcript.root.as_ref()?).found;
        let recent = |stamp: &Stamp| Timestamp::now().duration_since(stamp.time()) < OFFERED_FOR;
        found.retain(|(transcript, stamp)| transcript.id != self.transcript.id && recent(stamp));
        found.sort_by_key(|(_, stamp)| std::cmp::Reverse(stamp.modified));
        let repo = Repo::of(&self.call.cwd);
        let latest = found.into_iter().take(SEARCHED).map(|(transcript, _)| transcript);
        if cleared {
            let left = latest.map(|transcript| (self.engine.notes(&transcript.id), transcript));
            let left = left.filter(|(notes, _)| notes.ended.is_some() && notes.relay.process == self.process());
            let (_, transcript) = left.max_by_key(|(notes, _)| notes.ended)?;
            return Some(transcript)
                .filter(|transcript| self.process().is_some() || locate::began_in(transcript, &repo));
        }
        latest.filter(|transcript| locate::began_in(transcript, &repo)).find(|transcript| {
            let session = self.engine.session(transcript, Flags::default());
            session.is_ok_and(|(session, _)| session.view.messages > 1 && !session.view.may_be_live())
        })
    }
}
