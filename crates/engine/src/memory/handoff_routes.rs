//! Sends a handoff to a folder, and follows it until it is delivered, cancelled, replaced or
//! expired.
//!
//! Every session that starts there is offered it, until the transcript of one with a person at it
//! shows it. So neither a script nor a hook that is killed can use it up.

use std::path::Path;

use anyhow::{Result, ensure};
use freeboard_agents::{Agent, Transcript};
use freeboard_core::event::{Entry, Event};
use freeboard_memory::{Assessment, is_record};
use jiff::Timestamp;
use rusqlite::Connection;
use serde::Serialize;
use ts_rs::TS;

use super::Memory;
use super::handoff::{HandedSession, page};
use crate::cursor::{Cursor, Fold};
use crate::repo::Repo;
use crate::store::handoffs::{self, Ending, StoredHandoff, Taker, oldest_waiting};
use crate::store::pins;

/// A handoff arrives within this many bytes of a transcript's start.
const OPENING_BYTES: u64 = 4 << 20;

/// A handoff that was sent to a folder.
#[derive(Clone, Debug, Serialize, TS)]
pub struct SentHandoff {
    /// The id of the session that it is from.
    pub session: String,
    /// What that session was about.
    pub headline: String,
    /// The top of the worktree that it was sent to.
    pub folder: String,
    /// When it was sent.
    #[ts(type = "string")]
    pub at: Timestamp,
    /// How it stands.
    pub state: HandoffState,
    /// In the answer to sending it, the headline of another session's handoff whose place it took.
    pub replaced: Option<String>,
}

/// How a handoff stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HandoffState {
    /// The next session that starts in its folder gets it.
    Waiting,
    /// A session with a person at it has it.
    Delivered,
    /// The user took it back.
    Cancelled,
    /// A later handoff to the same folder took its place.
    Replaced,
    /// No session came for it in a week.
    Expired,
}

impl SentHandoff {
    fn of(stored: StoredHandoff) -> Self {
        let state = match stored.ending {
            Some(Ending::Delivered) => HandoffState::Delivered,
            Some(Ending::Cancelled) => HandoffState::Cancelled,
            Some(Ending::Replaced) => HandoffState::Replaced,
            None if stored.at > oldest_waiting() => HandoffState::Waiting,
            None => HandoffState::Expired,
        };
        let session = Agent::transcript_at(stored.path.into()).id;
        Self {
            session,
            headline: stored.headline,
            folder: stored.folder,
            at: stored.at,
            state,
            replaced: None,
        }
    }

    /// A sentence on the handoff that it replaced, after a space. It is empty where there was none.
    pub fn replacement(&self) -> String {
        let sentence = |headline| {
            format!(" It replaces the handoff of “{headline}”, which was waiting there.")
        };
        self.replaced.as_ref().map(sentence).unwrap_or_default()
    }
}

/// What the start of a transcript shows of a handoff.
#[derive(Default)]
struct Arrival {
    shown: bool,
    prompted: bool,
    headless: bool,
}

impl Arrival {
    /// A transcript that cannot be read shows nothing.
    fn of(transcript: &Transcript) -> Self {
        let mut cursor = Cursor::new(transcript, Self::default());
        cursor.advance(OPENING_BYTES).ok();
        cursor.fold
    }

    fn has_reached_agent(&self) -> bool {
        self.shown && self.prompted
    }
}

impl Fold for Arrival {
    const EXACT: bool = false;

    fn afresh(&self) -> Self {
        Self::default()
    }

    fn apply(&mut self, entry: &Entry) {
        match &entry.event {
            Event::Place(place) => self.headless = place.headless,
            Event::Said(said) => self.prompted |= said.via.starts_turn(),
            Event::Injected(text) => self.shown |= is_record(text),
            _ => {}
        }
    }
}

impl Memory {
    /// Has the next session that starts in `folder`'s worktree given the handoff, in place of any
    /// that waits there.
    pub fn send_handoff(&self, transcript: &Transcript, folder: &Path) -> Result<SentHandoff> {
        ensure!(
            folder.is_dir(),
            "there is no folder at {}",
            folder.display()
        );
        self.ensure_not_forgotten(transcript)?;
        let new = StoredHandoff {
            folder: Repo::of(folder).worktree_key(),
            ..to_store(self, transcript)?
        };
        self.settle_handoffs(None)?;
        let old = self.store.write(|store| {
            let old = handoffs::waiting(store, &new.folder, oldest_waiting())?;
            if let Some(old) = &old {
                handoffs::end(store, old.id, Ending::Replaced)?;
            }
            handoffs::add(store, &new)?;
            Ok(old)
        })?;
        let replaced = old
            .filter(|old| old.path != new.path)
            .map(|old| old.headline);
        Ok(SentHandoff {
            replaced,
            ..SentHandoff::of(new)
        })
    }

    /// Takes back the handoff that waits in `folder`'s worktree. False if none does.
    pub fn cancel_handoff(&self, folder: &Path) -> Result<bool> {
        self.settle_handoffs(None)?;
        let folder = Repo::of(folder).worktree_key();
        self.store.write(
            |store| match handoffs::waiting(store, &folder, oldest_waiting())? {
                Some(waiting) => handoffs::end(store, waiting.id, Ending::Cancelled).map(|()| true),
                None => Ok(false),
            },
        )
    }

    /// The handoffs that were sent to a folder, the latest first.
    pub fn sent_handoffs(&self) -> Result<Vec<SentHandoff>> {
        self.settle_handoffs(None)?;
        let sent = self.store.read(handoffs::sent)?;
        Ok(sent.into_iter().map(SentHandoff::of).collect())
    }

    /// Notes that `taker` is given this session now.
    pub(crate) fn take_handoff(
        &self,
        transcript: &Transcript,
        taker: &Transcript,
    ) -> Result<HandedSession> {
        let mut new = StoredHandoff {
            ending: Some(Ending::Delivered),
            ..to_store(self, transcript)?
        };
        self.store.write(|store| {
            new.id = handoffs::add(store, &new)?;
            offer(store, &new, taker)
        })?;
        Ok(new.into())
    }

    /// The handoff that waits in `folder` for a session that starts now. Its hooks ask together,
    /// and all get the same.
    pub(crate) fn claim_handoff(
        &self,
        session: &Transcript,
        folder: &Path,
    ) -> Result<Option<HandedSession>> {
        let folder = Repo::of(folder).worktree_key();
        let waiting = |store: &Connection| handoffs::waiting(store, &folder, oldest_waiting());
        if self.store.read(waiting)?.is_none() {
            return Ok(None);
        }
        let had_by_scripts = self.settle_handoffs(None)?;
        let Some(handoff) = self.store.read(waiting)? else {
            return Ok(None);
        };
        // A script may be what it was meant for, but one that runs every minute is not given it
        // every time.
        if had_by_scripts.contains(&handoff.id) && is_script(self, session) {
            return Ok(None);
        }
        self.store.write(|store| offer(store, &handoff, session))?;
        Ok(Some(handoff.into()))
    }

    /// Ends the handoffs that have reached a person's session, by the transcript of one session or
    /// of all that were offered one. It gives the ids of those that have reached a script.
    pub(crate) fn settle_handoffs(&self, only: Option<&str>) -> Result<Vec<i64>> {
        let mut takers = self
            .store
            .read(|store| handoffs::open_takers(store, oldest_waiting()))?;
        takers.retain(|taker| only.is_none_or(|session| taker.session == session));
        let mut had_by_scripts = Vec::new();
        for taker in takers {
            let arrival = Arrival::of(&Agent::transcript_at(taker.path.into()));
            if arrival.has_reached_agent() && arrival.headless {
                had_by_scripts.push(taker.handoff);
            } else if arrival.has_reached_agent() {
                self.store
                    .write(|store| handoffs::end(store, taker.handoff, Ending::Delivered))?;
            }
        }
        Ok(had_by_scripts)
    }
}

fn to_store(memory: &Memory, transcript: &Transcript) -> Result<StoredHandoff> {
    let ledger = memory.ledger(transcript)?;
    ensure!(
        !ledger.messages().is_empty(),
        "nothing has been said in that session yet"
    );
    let page = page(memory, transcript, memory.room(transcript), true)?;
    Ok(StoredHandoff {
        path: transcript.path.to_string_lossy().into(),
        headline: page.headline,
        text: page.markdown,
        words: Assessment::of_ledger(&ledger, &memory.edits(transcript)?).users_words(),
        at: Timestamp::now(),
        ..StoredHandoff::default()
    })
}

/// Notes a handoff's taker, which takes over the pins of the session that it is from.
fn offer(store: &Connection, handoff: &StoredHandoff, session: &Transcript) -> Result<()> {
    let taker = Taker {
        handoff: handoff.id,
        session: session.id.clone(),
        path: session.path.to_string_lossy().into(),
    };
    if handoffs::add_taker(store, &taker)? {
        let from = Agent::transcript_at(handoff.path.clone().into());
        pins::copy(store, &from.id, &session.id, None)?;
    }
    Ok(())
}

/// Whether nobody is at the session that starts now. One client tells its hooks, and the other has
/// begun its transcript.
fn is_script(memory: &Memory, session: &Transcript) -> bool {
    let variable = session.agent.profile().script_variable;
    let is_told = |(name, start)| {
        memory
            .context
            .variable(name)
            .is_some_and(|value| value.starts_with(start))
    };
    variable.is_some_and(is_told) || Arrival::of(session).headless
}
