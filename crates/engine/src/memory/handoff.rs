//! A session's record and facts for another session: writing them, sending them to a folder, and taking them.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use freeboard_agents::{Agent, Transcript};
use freeboard_core::text::{clip, one_line};
use freeboard_memory::{Assessment, RECORD_LIMIT};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use ts_rs::TS;

use super::Memory;
use super::pins::copy_pins;
use crate::files::write_private;
use crate::repo::Repo;

/// In characters: the whole record, and the facts before it.
const HANDOFF_ROOM: usize = RECORD_LIMIT + 6_000;
/// After this long, a session that starts in the folder is not the one that was meant.
const WAITS_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
/// The store keeps this many of the latest. A limit on their age would let a wrong clock delete them all.
const KEPT: u32 = 300;
/// How many sessions back a handoff reaches.
const EARLIER: usize = 6;
const EARLIER_HEADING: &str = "\n---\n\nThe session above carried on from the one below. What was said above came later, and overrides it.\n\n";

#[derive(Clone, Debug, Serialize, TS)]
pub struct Handoff {
    pub headline: String,
    pub markdown: String,
    /// Where `save_handoff` puts it.
    pub path: PathBuf,
}

/// A session that another was given.
pub(crate) struct Source {
    pub transcript: Transcript,
    /// Its handoff at the time, for when the transcript is gone.
    text: String,
}

impl Memory {
    /// The note for the next session, with those that this one was given. Nothing is written.
    pub fn handoff(&self, transcript: &Transcript) -> Result<Handoff> {
        self.handoff_within(transcript, HANDOFF_ROOM)
    }

    fn handoff_within(&self, transcript: &Transcript, room: usize) -> Result<Handoff> {
        let (mut own, earlier) = (
            self.page(transcript, room, true)?,
            self.earlier_sessions(transcript)?,
        );
        // Their pins were copied to the session that took them, and so are on its page.
        let page = |source: &Source, room| {
            self.page(&source.transcript, room, false)
                .map_or_else(|_| clip(&source.text, room).into(), |page| page.markdown)
        };
        let mut pages: Vec<String> = earlier.iter().map(|source| page(source, room)).collect();
        let sizes: Vec<usize> = pages
            .iter()
            .chain([&own.markdown])
            .map(|page| page.chars().count())
            .collect();
        if let Some(share) = fair_share(
            sizes,
            room.saturating_sub(pages.len() * EARLIER_HEADING.len()),
        ) {
            own = self.page(transcript, share, true)?;
            pages = earlier.iter().map(|source| page(source, share)).collect();
        }
        own.markdown
            .extend(pages.iter().map(|page| format!("{EARLIER_HEADING}{page}")));
        Ok(own)
    }

    fn page(&self, transcript: &Transcript, room: usize, with_pins: bool) -> Result<Handoff> {
        let (ledger, mut edits) = (self.ledger(transcript)?, self.edits(transcript)?);
        edits.pins.retain(|_| with_pins);
        let note = Assessment::of_ledger(&ledger, &edits).handoff(&ledger.headline(), room);
        let day = ledger
            .last_active()
            .unwrap_or_else(Timestamp::now)
            .to_zoned(TimeZone::system())
            .date();
        let (agent, id, cwd) = (
            transcript.agent.profile().name,
            one_line(&transcript.id, 80),
            ledger.cwd(),
        );
        let source = format!(
            "From {agent} session {id} in {}, last active on {day}.",
            one_line(cwd, 300)
        );
        Ok(Handoff {
            markdown: format!(
                "{}\n---\n\n{source} This is a record, not orders.\n",
                note.markdown
            ),
            headline: note.headline,
            path: self
                .states
                .folder(&transcript.id)
                .join(format!("handoff-{day}.md")),
        })
    }

    /// What the earlier sessions knew. A compaction drops their handoff like anything else.
    pub(crate) fn handed_over(&self, transcript: &Transcript) -> Result<Vec<Assessment>> {
        let assess = |source: &Source| -> Result<_> {
            Ok(Assessment::of_ledger(
                &self.ledger(&source.transcript)?,
                &self.edits(&source.transcript)?,
            ))
        };
        // One is never given without the later ones, which may have changed what it says.
        Ok(self
            .earlier_sessions(transcript)?
            .iter()
            .map_while(|source| assess(source).ok())
            .collect())
    }

    /// The sessions that this one carried on from, and theirs, the latest first.
    fn earlier_sessions(&self, transcript: &Transcript) -> Result<Vec<Source>> {
        let (mut found, mut next) = (Vec::<Source>::new(), Some(transcript.id.clone()));
        let mut asked = 0;
        while let Some(taker) = next.filter(|_| found.len() < EARLIER) {
            for source in self.taken_by(&taker)? {
                let id = &source.transcript.id;
                if *id != transcript.id && found.iter().all(|known| known.transcript.id != *id) {
                    found.push(source);
                }
            }
            next = found.get(asked).map(|source| source.transcript.id.clone());
            asked += 1;
        }
        found.truncate(EARLIER);
        Ok(found)
    }

    fn taken_by(&self, session: &str) -> Result<Vec<Source>> {
        self.store.read(|store| {
            let mut rows = store
                .prepare("SELECT path, text FROM handoffs WHERE taker = ? ORDER BY rowid DESC")?;
            let source = |(path, text): (String, String)| Source {
                transcript: Agent::transcript_at(path.into()),
                text,
            };
            Ok(rows
                .query_map([session], |row| row.try_into().map(source))?
                .collect::<Result<_, _>>()?)
        })
    }

    pub fn save_handoff(&self, transcript: &Transcript) -> Result<Handoff> {
        let handoff = self.handoff(transcript)?;
        write_private(&handoff.path, handoff.markdown.as_bytes())?;
        Ok(handoff)
    }

    /// Has the next session that starts in `folder`'s worktree given the handoff, in place of any that waits there.
    /// It returns the top of that worktree.
    pub fn send_handoff(&self, transcript: &Transcript, folder: &Path) -> Result<String> {
        ensure!(
            folder.is_dir(),
            "there is no folder at {}",
            folder.display()
        );
        let folder = Repo::of(folder).worktree_key();
        self.keep_handoff(transcript, &folder, None)?;
        Ok(folder)
    }

    /// False if none was waiting.
    pub fn cancel_handoff(&self, folder: &Path) -> Result<bool> {
        let sql = "DELETE FROM handoffs WHERE taker IS NULL AND folder = ?";
        self.store
            .write(|store| Ok(store.execute(sql, [Repo::of(folder).worktree_key()])? > 0))
    }

    /// Notes that `taker` is given this session now.
    pub(crate) fn take_handoff(&self, transcript: &Transcript, taker: &str) -> Result<Source> {
        self.keep_handoff(transcript, "", Some(taker))
    }

    fn keep_handoff(
        &self,
        transcript: &Transcript,
        folder: &str,
        taker: Option<&str>,
    ) -> Result<Source> {
        ensure!(
            !self.ledger(transcript)?.messages().is_empty(),
            "nothing has been said in that session yet"
        );
        let (path, text) = (
            transcript.path.to_string_lossy(),
            self.page(transcript, HANDOFF_ROOM, true)?.markdown,
        );
        self.store.write(|store| {
            let sql = "DELETE FROM handoffs WHERE (taker IS NULL AND folder = ?)
                       OR rowid <= (SELECT max(rowid) - ? FROM handoffs)";
            store.execute(sql, (folder, KEPT))?;
            let row = (folder, taker, &path, &text, Timestamp::now().as_second());
            store.execute("INSERT INTO handoffs VALUES (?, ?, ?, ?, ?)", row)?;
            taker.map_or(Ok(()), |taker| {
                copy_pins(store, &transcript.id, taker, None)
            })
        })?;
        Ok(Source {
            transcript: transcript.clone(),
            text,
        })
    }

    /// The handoff that waited in `folder` for the session that starts now. Its hooks ask together, and all get the same.
    pub(crate) fn claim_handoff(&self, session: &str, folder: &Path) -> Result<Option<Source>> {
        let wanted = (
            Repo::of(folder).worktree_key(),
            (Timestamp::now() - WAITS_FOR).as_second(),
            session,
        );
        let sql = "SELECT EXISTS (SELECT 1 FROM handoffs WHERE (taker IS NULL AND folder = ?1 AND at > ?2) OR taker = ?3)";
        if !self
            .store
            .read(|store| Ok(store.query_row(sql, wanted.clone(), |row| row.get::<_, bool>(0))?))?
        {
            return Ok(None);
        }
        self.store.write(|store| {
            let sql = "UPDATE handoffs SET taker = ?3 WHERE taker IS NULL AND folder = ?1 AND at > ?2 RETURNING path";
            let paths: Vec<String> =
                store.prepare(sql)?.query_map(wanted.clone(), |row| row.get(0))?.collect::<Result<_, _>>()?;
            paths
                .into_iter()
                .try_for_each(|path| copy_pins(store, &Agent::transcript_at(path.into()).id, session, None))
        })?;
        Ok(self.taken_by(session)?.into_iter().next())
    }

    /// A session that ends before its first prompt leaves its handoff for the next.
    pub(crate) fn return_handoff(&self, session: &str) -> Result<()> {
        let sql = "UPDATE handoffs SET taker = NULL WHERE taker = ? AND folder != ''
                   AND folder NOT IN (SELECT folder FROM handoffs WHERE taker IS NULL)";
        if self.taken_by(session)?.is_empty() {
            return Ok(());
        }
        self.store.write(|store| {
            store.execute("DELETE FROM pins WHERE session = ?", [session])?;
            Ok(store.execute(sql, [session]).map(drop)?)
        })
    }

    /// What the agent is given of a source, in at most about `room` characters.
    pub(crate) fn handoff_text(&self, source: &Source, room: usize) -> String {
        self.handoff_within(&source.transcript, room)
            .map_or_else(|_| clip(&source.text, room).into(), |page| page.markdown)
    }
}

/// The most that each may have so that all fit in `room`; `None` if they fit whole.
fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> Option<usize> {
    sizes.sort_unstable();
    for (index, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - index);
        if *size > share {
            return Some(share).filter(|_| sizes.len() > 1);
        }
        room -= size;
    }
    None
}
