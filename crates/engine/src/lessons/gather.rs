//! Brings the store's sightings up to date with the transcripts.

use std::collections::BTreeMap;

use anyhow::Result;
use freeboard_agents::{Stamp, Transcript};
use freeboard_core::event::Entry;
use freeboard_core::text::stable_hash;
use freeboard_memory::{Sighting, Sightings};

use super::Lessons;
use crate::clock;
use crate::cores;
use crate::cursor::{Cached, Cursor, Fold};
use crate::store::lessons::{self, ReadSession};

/// Sessions go to the store this many at a time, so that hooks never wait long for it.
const BATCH: usize = 50;

impl Fold for Sightings {
    /// An error in a turn that was rewound was met all the same.
    const EXACT: bool = false;

    fn afresh(&self) -> Self {
        Self::default()
    }

    fn apply(&mut self, entry: &Entry) {
        self.apply(entry);
    }
}

impl Cached for Sightings {
    const NAME: &'static str = "sightings";
}

/// What one reading of a session gave.
struct Reading {
    session: ReadSession,
    found: BTreeMap<String, Sighting>,
}

impl Reading {
    fn new(
        transcript: &Transcript,
        stamp: Stamp,
        repository: String,
        sightings: Sightings,
    ) -> Self {
        let digest = format!(
            "{:016x}",
            stable_hash(format!("{:?}", sightings.found).as_bytes())
        );
        Self {
            session: ReadSession {
                session: transcript.id.clone(),
                repository,
                basis: basis(stamp),
                digest,
            },
            found: sightings.found,
        }
    }
}

fn basis(stamp: Stamp) -> String {
    format!("{} {}", stamp.size, stamp.time())
}

impl Lessons {
    /// Reads the sessions that have changed, of the repository with this key or else of all.
    /// `progress` is told how many of how many are done. A session that cannot be read teaches
    /// nothing, and is reported by the other services.
    pub fn update(
        &self,
        repository: Option<&str>,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<()> {
        let mut read = self.store.read(lessons::sessions)?;
        let known = self.projects.known();
        let mut due = Vec::new();
        for (transcript, stamp) in self.sessions.all() {
            // What was read from the transcript is better than what the archive can tell.
            let is_current =
                |held: ReadSession| held.basis == basis(stamp) || transcript.is_from_archive();
            if read.remove(&transcript.id).is_some_and(is_current) {
                continue;
            }
            let key = known.of_session(&transcript).map(|repo| repo.key());
            if let Some(key) = key.filter(|key| repository.is_none_or(|wanted| wanted == key)) {
                due.push((transcript, stamp, key));
            }
        }
        // What is left can no longer be read anywhere, so none of its text is kept here either.
        if !read.is_empty() {
            self.store.write(|store| {
                read.keys()
                    .try_for_each(|session| lessons::forget(store, session))
            })?;
        }
        for (number, batch) in due.chunks(BATCH).enumerate() {
            progress(number * BATCH, due.len());
            let readings = cores::map(batch, |(transcript, stamp, key)| {
                let sightings = Cursor::read(transcript, Sightings::default()).ok()?;
                Some(Reading::new(transcript, *stamp, key.clone(), sightings))
            })?;
            self.save(&readings.into_iter().flatten().collect::<Vec<_>>())?;
        }
        progress(due.len(), due.len());
        Ok(())
    }

    /// Reads what is new in one session that has paused or ended. It writes only where that has
    /// taught something.
    pub fn take_in(&self, transcript: &Transcript) -> Result<()> {
        let Some(stamp) = transcript.stamp() else {
            return Ok(());
        };
        let sightings = self.cache.fold::<Sightings>(transcript)?.fold;
        if sightings.found.is_empty() {
            return Ok(());
        }
        let Some(repository) = self.projects.key_of(transcript) else {
            return Ok(());
        };
        let reading = Reading::new(transcript, stamp, repository, sightings);
        let stored = self
            .store
            .read(|store| lessons::digest(store, &transcript.id))?;
        if stored.as_ref() == Some(&reading.session.digest) {
            return Ok(());
        }
        self.save(&[reading])
    }

    fn save(&self, readings: &[Reading]) -> Result<()> {
        let keep_days = self.config.in_force().history.keep_days;
        self.store.write(|store| {
            let horizon = clock::horizon(store, keep_days)?;
            for reading in readings {
                if !self.sessions.forgotten.has(&reading.session.session) {
                    let mut found = reading.found.clone();
                    found.retain(|_, sighting| sighting.at.map(|at| at.as_second()) > horizon);
                    lessons::save(store, &reading.session, &found)?;
                }
            }
            Ok(())
        })
    }
}
