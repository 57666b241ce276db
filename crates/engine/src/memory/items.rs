//! Pins, unpins and dismisses one session's items, and guards the user's own words from the agent.

use anyhow::{Result, bail, ensure};
use freeboard_agents::Transcript;
use freeboard_core::text::grouped;
use freeboard_memory::{Change, Dismissal, Finding, Item, Kind, Speaker};
use rusqlite::Connection;

use super::Memory;
use super::edits::{add_shared, own_edits, shared_pins};
use super::pin_text::{new_pin, size_of};
use crate::delivery::Deliveries;
use crate::projects::Projects;
use crate::sessions::Sessions;
use crate::state::SessionStates;
use crate::store::{Store, pins};

/// What a session's pins may add up to, in characters: "always restored" has to fit beside the
/// record.
const PINNED_ROOM: usize = 4_000;

/// The service that changes what the agent is given: it pins, dismisses and promotes items.
#[derive(Clone)]
pub struct Items {
    pub(crate) store: Store,
    pub(crate) states: SessionStates,
    pub(crate) deliveries: Deliveries,
    pub(crate) sessions: Sessions,
    pub(crate) projects: Projects,
    pub(crate) memory: Memory,
}

impl Items {
    /// Finds an item for a change that takes something from the agent. Only the user may do that to
    /// their own words.
    fn to_withdraw(&self, transcript: &Transcript, id: &str, caller: Speaker) -> Result<Item> {
        let found = self.memory.finding(transcript, id)?;
        let guarded = found.item.speaker == Speaker::User || found.change == Some(Change::Invented);
        ensure!(
            caller == Speaker::User || !guarded,
            "item {} concerns the user's own words, so only the user can withdraw it",
            found.item.id
        );
        Ok(found.item)
    }

    /// Finds an item for a change that gives something back to the agent. Only the user may
    /// overrule a dismissal.
    pub(super) fn to_reinstate(
        &self,
        transcript: &Transcript,
        id: &str,
        caller: Speaker,
    ) -> Result<Finding> {
        let found = self.memory.finding(transcript, id)?;
        ensure!(
            caller == Speaker::User || found.dismissed.is_none(),
            only_the_user(&found.item)
        );
        Ok(found)
    }

    /// Makes new words an item that is restored after every compaction.
    pub fn pin(
        &self,
        transcript: &Transcript,
        text: &str,
        kind: Kind,
        speaker: Speaker,
    ) -> Result<Item> {
        let item = new_pin(text, kind, speaker)?;
        // The same words have the same id, and pinning them lifts their dismissal.
        if speaker == Speaker::Agent
            && self
                .memory
                .edits(transcript)?
                .dismissed
                .contains_key(&item.id)
        {
            bail!(only_the_user(&item));
        }
        self.keep_pin(transcript, item, None)
    }

    /// Pins an item that the session already has. After a compaction this is also how an item is
    /// sent to the agent: the hooks deliver a pin at their next chance.
    pub fn pin_item(&self, transcript: &Transcript, id: &str, caller: Speaker) -> Result<Item> {
        self.keep_pin(
            transcript,
            self.to_reinstate(transcript, id, caller)?.item,
            None,
        )
    }

    /// Removes one of the session's own pins.
    pub fn unpin(&self, transcript: &Transcript, id: &str, caller: Speaker) -> Result<Item> {
        let item = self.to_withdraw(transcript, id, caller)?;
        if self.remove_pin(&transcript.id, &item)? {
            return Ok(item);
        }
        let shared = self
            .memory
            .edits(transcript)?
            .pins
            .iter()
            .any(|pin| pin.id == item.id);
        ensure!(
            !shared,
            "item {} is pinned for the whole project; add --project to remove it everywhere",
            item.id
        );
        bail!("that item is not pinned")
    }

    /// Takes a pin out of the store. False if the session has no such pin.
    pub(super) fn remove_pin(&self, session: &str, item: &Item) -> Result<bool> {
        self.mark(session, |store| pins::remove(store, session, &item.id))
    }

    /// Stops an item being reported and restored, until the user says it again.
    pub fn dismiss(
        &self,
        transcript: &Transcript,
        id: &str,
        reason: Dismissal,
        caller: Speaker,
    ) -> Result<Item> {
        let item = self.to_withdraw(transcript, id, caller)?;
        let line = self.memory.ledger(transcript)?.line();
        self.mark(&transcript.id, |store| {
            pins::dismiss(store, &transcript.id, &item.id, reason, line)
        })?;
        Ok(item)
    }

    /// Has an item reported and restored again.
    pub fn undismiss(&self, transcript: &Transcript, id: &str, caller: Speaker) -> Result<Item> {
        let item = self.to_reinstate(transcript, id, caller)?.item;
        let removed = self.mark(&transcript.id, |store| {
            pins::undismiss(store, &transcript.id, &item.id)
        })?;
        ensure!(removed, "that item is not dismissed");
        Ok(item)
    }

    /// Stores a pin, if there is room for it. The pin that it `replaces` takes no room.
    pub(super) fn keep_pin(
        &self,
        transcript: &Transcript,
        item: Item,
        replaces: Option<&str>,
    ) -> Result<Item> {
        let session = transcript.id.as_str();
        let shared = shared_pins(&self.memory, transcript, None)?;
        let fits = self.mark(session, |store| {
            let mut edits = own_edits(store, session)?;
            add_shared(&mut edits, shared.clone());
            let others = edits
                .pins
                .iter()
                .filter(|pin| pin.id != item.id && !edits.dismissed.contains_key(&pin.id));
            // The agent's notes give way to the user's pins.
            let counts = |pin: &&Item| {
                replaces != Some(&pin.id)
                    && (pin.speaker == Speaker::User || item.speaker == Speaker::Agent)
            };
            let fits = size_of(others.filter(counts).chain([&item])) <= PINNED_ROOM;
            if fits {
                pins::add(store, session, &item)?;
                pins::undismiss(store, session, &item.id)?;
            }
            Ok(fits)
        })?;
        let most = grouped(PINNED_ROOM as u64);
        ensure!(
            fits,
            "a session's pins hold at most {most} characters; unpin one, or move rules to the \
             project's instruction file"
        );
        Ok(item)
    }

    /// Changes a session's edits in the store, and counts the change in its state. That count lets
    /// the app and the history see a change without opening the store.
    fn mark<T>(
        &self,
        session: &str,
        mut change: impl FnMut(&Connection) -> Result<T>,
    ) -> Result<T> {
        let (outcome, has_changed_dismissals) = self.store.write(|store| {
            let before = pins::dismissals(store, session)?;
            let outcome = change(store)?;
            Ok((outcome, pins::dismissals(store, session)? != before))
        })?;
        self.states.update(session, |state| {
            state.edit_count += 1;
            state.dismissal_count += u64::from(has_changed_dismissals);
        })?;
        Ok(outcome)
    }
}

fn only_the_user(item: &Item) -> String {
    format!(
        "item {} was dismissed, so only the user can bring it back",
        item.id
    )
}
