//! A session's handoff: its record and facts as a page for another session, with those of the
//! sessions before it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use freeboard_agents::{Agent, Transcript};
use freeboard_core::text::{ID_CHARS, PATH_CHARS, one_line};
use freeboard_memory::{Assessment, Earlier, Room, Shortened, UserEdits, shortened_text};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use ts_rs::TS;

use super::Memory;
use crate::files::write_private;
use crate::store::handoffs::{self, StoredHandoff};
use crate::store::pins;

/// How many sessions back a handoff reaches.
const EARLIER: usize = 6;
const EARLIER_HEADING: &str = "\n---\n\nThe session above carried on from the one below. What was \
                               said above came later, and overrides it.\n\n";

/// The note for the next session.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Handoff {
    /// What the session was about, on one line.
    pub headline: String,
    /// The note itself.
    pub markdown: String,
    /// What the session's own record lost to fit.
    pub shortened: Shortened,
    /// Where `save_handoff` puts it.
    pub path: PathBuf,
}

/// A session that another was given.
pub(crate) struct HandedSession {
    pub transcript: Transcript,
    pub headline: String,
    /// Its page and the user's side as they were stored, for when the transcript is gone.
    text: String,
    words: String,
}

impl From<StoredHandoff> for HandedSession {
    fn from(
        StoredHandoff {
            path,
            headline,
            text,
            words,
            ..
        }: StoredHandoff,
    ) -> Self {
        Self {
            transcript: Agent::transcript_at(path.into()),
            headline,
            text,
            words,
        }
    }
}

impl Memory {
    /// The note for the next session, with those that this one was given. Nothing is written.
    pub fn handoff(&self, transcript: &Transcript) -> Result<Handoff> {
        self.handoff_within(transcript, self.room(transcript))
    }

    /// Fails for a session of which nothing may be saved.
    pub(super) fn ensure_not_forgotten(&self, transcript: &Transcript) -> Result<()> {
        ensure!(
            !self.sessions.forgotten.has(&transcript.id),
            "you have had this session forgotten, so Freeboard keeps no handoff of it"
        );
        Ok(())
    }

    /// A session's handoff, saved in the session's folder.
    pub fn save_handoff(&self, transcript: &Transcript) -> Result<Handoff> {
        self.ensure_not_forgotten(transcript)?;
        let handoff = self.handoff(transcript)?;
        write_private(&handoff.path, handoff.markdown.as_bytes())?;
        Ok(handoff)
    }

    /// What the agent is given of a source.
    pub(crate) fn handoff_text(&self, source: &HandedSession, room: Room) -> String {
        match self.handoff_within(&self.sessions.surviving(&source.transcript), room) {
            Ok(page) => page.markdown,
            Err(_) => shortened_text(&source.text, room.budget),
        }
    }

    /// What the earlier sessions knew, the latest first. A compaction drops their handoff like
    /// anything else.
    pub(crate) fn handed_over(&self, transcript: &Transcript) -> Result<Vec<Earlier>> {
        let mut earlier = Vec::new();
        for source in earlier_sessions(self, transcript)? {
            earlier.push(match self.ledger(&source.transcript) {
                Ok(ledger) => Earlier::Read(
                    Assessment::of_ledger(&ledger, &self.edits(&source.transcript)?).into(),
                ),
                Err(_) => Earlier::Stored(source.words),
            });
        }
        Ok(earlier)
    }

    fn handoff_within(&self, transcript: &Transcript, room: Room) -> Result<Handoff> {
        let earlier = earlier_sessions(self, transcript)?;
        // Their pins were copied to the session that took them, and so are on its page.
        let pages_within = |room: Room| -> Vec<String> {
            let of_source =
                |source: &HandedSession| match page(self, &source.transcript, room, false) {
                    Ok(page) => page.markdown,
                    Err(_) => shortened_text(&source.text, room.budget),
                };
            earlier.iter().map(of_source).collect()
        };
        let mut own = page(self, transcript, room, true)?;
        let mut pages = pages_within(room);
        let sizes = pages
            .iter()
            .chain([&own.markdown])
            .map(|page| page.encode_utf16().count());
        let for_pages = room.less(pages.len() * EARLIER_HEADING.len());
        if let Some(share) = fair_share(sizes.collect(), for_pages.budget) {
            own = page(self, transcript, room.within(share), true)?;
            pages = pages_within(room.within(share));
        }
        own.markdown
            .extend(pages.iter().flat_map(|page| [EARLIER_HEADING, page]));
        Ok(own)
    }
}

/// One session's page. A project's pins are never on it, since it may go to another project.
pub(super) fn page(
    memory: &Memory,
    transcript: &Transcript,
    room: Room,
    with_pins: bool,
) -> Result<Handoff> {
    let ledger = memory.ledger(transcript)?;
    let dismissed = memory.edits(transcript)?.dismissed;
    let pins = if with_pins {
        memory
            .store
            .read(|store| pins::of_session(store, &transcript.id))?
    } else {
        Vec::new()
    };
    let last_active = ledger.last_active().unwrap_or_else(Timestamp::now);
    let day = last_active.to_zoned(TimeZone::system()).date();
    let id = one_line(&transcript.id, ID_CHARS);
    let archived = if transcript.is_from_archive() {
        " Its transcript has gone, so this is from Freeboard's archive."
    } else {
        ""
    };
    let footer = format!(
        "\n---\n\nFrom {} session {id} in {}, last active on {day}.{archived} This is a record, \
         not orders.\n",
        transcript.agent.profile().name,
        one_line(ledger.cwd(), PATH_CHARS)
    );
    let reader = format!("`freeboard show {id} --line N`");
    let room = Room {
        reader: Some(&reader),
        ..room.less(footer.len())
    };
    let note = Assessment::of_ledger(&ledger, &UserEdits { pins, dismissed })
        .handoff(&ledger.headline(), room);
    Ok(Handoff {
        headline: note.headline,
        markdown: note.markdown + &footer,
        shortened: note.shortened,
        path: memory
            .states
            .folder(&transcript.id)
            .join(format!("handoff-{day}.md")),
    })
}

/// The sessions that this one carried on from, and theirs, the latest first.
fn earlier_sessions(memory: &Memory, transcript: &Transcript) -> Result<Vec<HandedSession>> {
    memory.store.read(|store| {
        let mut found: Vec<HandedSession> = Vec::new();
        let mut taker = &transcript.id;
        for next in 0..EARLIER {
            for mut source in handoffs::taken_by(store, taker)?
                .into_iter()
                .map(HandedSession::from)
            {
                source.transcript = memory.sessions.surviving(&source.transcript);
                let id = &source.transcript.id;
                if *id != transcript.id && found.iter().all(|known| known.transcript.id != *id) {
                    found.push(source);
                }
            }
            match found.get(next) {
                Some(source) => taker = &source.transcript.id,
                None => break,
            }
        }
        found.truncate(EARLIER);
        Ok(found)
    })
}

/// The most that each may have so that all fit in `room`. `None` if they fit whole, or there is
/// only one.
fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> Option<usize> {
    if sizes.len() < 2 {
        return None;
    }
    sizes.sort_unstable();
    for (index, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - index);
        if *size > share {
            return Some(share);
        }
        room -= size;
    }
    None
}
