//! Removes what Freeboard holds: of one session, of all the past, or altogether. None of the text
//! stays in any file.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use freeboard_agents::{Agent, Stamp, Transcript};
use freeboard_core::text::{ID_CHARS, one_line};
use freeboard_memory::{Item, Speaker};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::archive::Archive;
use crate::context::Context;
use crate::files::{self, entries, read_text, write_private};
use crate::history::History;
use crate::memory::Items;
use crate::sessions::{Intent, Sessions};
use crate::state::SessionStates;
use crate::store::preferences::{self, HISTORY_DELETED_AT};
use crate::store::{Store, handoffs, history, lessons, pins, repositories};

/// The logs that name sessions and their folders.
const COMPACTION_LOGS: [&str; 2] = ["compactions.log", "compactions.log.old"];
/// The folders that Freeboard makes in its data folder.
const OWN_FOLDERS: [&str; 6] = [
    "archive",
    "backups",
    "bin",
    "cache",
    "forgotten",
    "sessions",
];
/// How the names of the files that it makes there begin.
const OWN_FILES: [&str; 7] = [
    "freeboard.",
    "config.toml",
    "compactions.log",
    "hooks.log",
    "tray.log",
    "installed-in.json",
    ".tmp",
];

/// What is left after a session is forgotten.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Forgot {
    /// The session's id.
    pub session: String,
    /// The agent's own transcript, where that still exists. Freeboard never changes one.
    pub transcript: Option<PathBuf>,
    /// The words of the project's pins that quoted the session, and have gone with it.
    #[serde(default)]
    pub unpinned: Vec<String>,
    /// Damaged stores that were set aside. They cannot be edited, and may hold some of its text.
    pub damaged_stores: Vec<String>,
}

/// The service behind `forget`, Delete history and `uninstall --purge`.
#[derive(Clone)]
pub struct Eraser {
    pub(crate) context: Arc<Context>,
    pub(crate) store: Store,
    pub(crate) states: SessionStates,
    pub(crate) sessions: Sessions,
    pub(crate) archive: Archive,
    pub(crate) items: Items,
    pub(crate) history: History,
}

impl Eraser {
    /// Removes all that is held of a session, and has nothing of it saved again. `name` is an id,
    /// the start of one or a transcript's path.
    pub fn forget(&self, name: &str, caller: Speaker) -> Result<Forgot> {
        ensure!(
            caller == Speaker::User,
            "only the user can have a session forgotten"
        );
        let found = self.sessions.locate(Some(name), Intent::Write);
        let session = match &found {
            Ok(transcript) => transcript.id.clone(),
            Err(error) => match self.held_session(name)? {
                Some(session) => session,
                None => bail!("{error:#}"),
            },
        };
        // The mark comes first, so that a hook which runs meanwhile saves nothing more.
        self.sessions.forgotten.add(&session)?;
        let parts = self.archive.earlier_parts(&session);
        let mut unpinned = Vec::new();
        for transcript in parts.iter().chain(&found) {
            unpinned.extend(self.items.unpin_words_of(transcript)?);
            self.archive.remove(transcript)?;
        }
        let mut holders = Vec::new();
        for id in parts.iter().map(|part| &part.id).chain([&session]) {
            holders.extend(self.forget_in_store(id)?);
            self.forget_in_files(id)?;
        }
        holders.extend(self.sessions_told_of(&unpinned));
        for holder in holders {
            // Without these files it is told its other pins once more.
            entries(&self.states.folder(&holder))
                .filter(|path| quotes_pins(path))
                .try_for_each(|path| files::remove(&path))?;
        }
        let is_clients =
            |transcript: &Transcript| !transcript.is_from_archive() && transcript.exists();
        Ok(Forgot {
            session,
            transcript: found
                .ok()
                .filter(is_clients)
                .map(|transcript| transcript.path),
            unpinned: unpinned.iter().map(Item::wording).collect(),
            damaged_stores: self
                .store
                .problems()
                .into_iter()
                .map(|problem| problem.path)
                .collect(),
        })
    }

    /// Deletes the history, the archive and every saved page. Pins, and handoffs that still wait,
    /// stay. What happened before now is not taken in again.
    pub fn delete_history(&self) -> Result<()> {
        let now = Timestamp::now().as_second();
        self.store.write(|store| {
            preferences::set(store, HISTORY_DELETED_AT, &now.to_string())?;
            handoffs::remove_words_until(store, now)?;
            self.history.remove_old(store)
        })?;
        self.archive.clear()?;
        self.history.remove_unused_projects()?;
        self.store.scrub()?;
        let running = self.folders_of_running_sessions();
        for folder in entries(&self.states.top) {
            remove_text(&folder, running.contains(&folder))?;
        }
        for log in COMPACTION_LOGS {
            files::remove(&self.context.data.join(log))?;
        }
        self.clear_cache()
    }

    /// Removes the data folder. It may be one that the user chose and also uses, so what Freeboard
    /// did not make stays, and is returned.
    pub fn purge(&self, caller: Speaker) -> Result<Vec<PathBuf>> {
        ensure!(
            caller == Speaker::User,
            "only the user can remove Freeboard's data"
        );
        let data = &self.context.data;
        ensure!(
            !self.context.home.starts_with(data),
            "{} is also your home folder or holds it, so nothing was removed from it",
            data.display()
        );
        let (own, others): (Vec<_>, Vec<_>) = entries(data).partition(|path| is_own(path));
        for path in own {
            files::remove(&path)?;
        }
        if others.is_empty() {
            fs::remove_dir(data).ok();
        }
        Ok(others)
    }

    /// The one session that `name` means among those that can no longer be read, but of which
    /// something is held.
    fn held_session(&self, name: &str) -> Result<Option<String>> {
        let mut held: BTreeSet<String> = self.store.read(|store| {
            let handed_over = handoffs::sources(store)?
                .into_iter()
                .map(|path| Agent::transcript_at(path.into()).id);
            Ok(handed_over
                .chain(pins::sessions(store)?)
                .chain(history::bases(store)?.into_keys())
                .collect())
        })?;
        let folders = entries(&self.states.top).chain(entries(&self.sessions.forgotten.folder));
        held.extend(folders.filter_map(|folder| Some(folder.file_name()?.to_str()?.to_owned())));
        let start = Agent::transcript_at(self.context.resolve(name.trim())).id;
        if held.contains(&start) {
            return Ok(Some(start));
        }
        held.retain(|id| !name.trim().is_empty() && id.starts_with(name.trim()));
        let is_readable =
            |(transcript, _): &(Transcript, Stamp)| transcript.id.starts_with(name.trim());
        if self.sessions.all().iter().any(is_readable) {
            return Ok(None);
        }
        ensure!(
            held.len() < 2,
            "several sessions start with `{}`; give more of the id",
            one_line(name, ID_CHARS)
        );
        Ok(held.pop_first())
    }

    /// It gives the other sessions that had a copy of one of its pins.
    fn forget_in_store(&self, session: &str) -> Result<Vec<String>> {
        let holders = self.store.write(|store| {
            handoffs::forget_session(store, session)?;
            history::forget(store, session)?;
            lessons::forget(store, session)?;
            repositories::forget(store, session)?;
            pins::forget(store, session)
        })?;
        self.store.scrub()?;
        Ok(holders)
    }

    /// The sessions in whose folders one of these pins is quoted.
    fn sessions_told_of(&self, pins: &[Item]) -> Vec<String> {
        let quotes_one = |path: PathBuf| {
            let names = |text: &str, pin: &Item| text.contains(&pin.id) || text.contains(&pin.text);
            quotes_pins(&path)
                && read_text(&path).is_ok_and(|text| pins.iter().any(|pin| names(&text, pin)))
        };
        if pins.is_empty() {
            return Vec::new();
        }
        entries(&self.states.top)
            .filter(|folder| entries(folder).any(quotes_one))
            .filter_map(|folder| Some(folder.file_name()?.to_str()?.to_owned()))
            .collect()
    }

    fn forget_in_files(&self, session: &str) -> Result<()> {
        files::remove(&self.states.folder(session))?;
        // The saved handoff of a session that took over from this one quotes it, and can be saved
        // again without it.
        for taker in self.store.read(handoffs::all_takers)? {
            for path in entries(&self.states.folder(&taker)).filter(|path| is_page(path)) {
                if read_text(&path)?.contains(session) {
                    files::remove(&path)?;
                }
            }
        }
        for log in COMPACTION_LOGS.map(|name| self.context.data.join(name)) {
            let text = read_text(&log)?;
            if text.contains(session) {
                let others: String = text
                    .split_inclusive('\n')
                    .filter(|line| !line.contains(session))
                    .collect();
                write_private(&log, others.as_bytes())?;
            }
        }
        self.clear_cache()
    }

    /// A session that was killed never says that it has ended, so one counts only while its
    /// transcript is recent.
    fn folders_of_running_sessions(&self) -> BTreeSet<PathBuf> {
        let recent = self.sessions.recent();
        let running = recent.filter(|session| self.states.read(&session.id).ended.is_none());
        running
            .map(|session| self.states.folder(&session.id))
            .collect()
    }

    /// A cursor's name does not tell whose it is if another release wrote it, and every one can be
    /// made again.
    fn clear_cache(&self) -> Result<()> {
        // A remote's refusal is not made again without another try at logging in.
        let is_refusal = |path: &PathBuf| {
            path.file_name()
                .is_some_and(|name| name.to_string_lossy().starts_with("refused-"))
        };
        entries(&self.sessions.cache.folder)
            .filter(|path| !is_refusal(path))
            .try_for_each(|path| files::remove(&path))
    }
}

/// Removes the files in a session's folder that hold its text. One that `is_running` still needs
/// what is on its way to it, and the record that goes with each of its requests.
fn remove_text(folder: &Path, is_running: bool) -> Result<()> {
    let stays = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_for_agent = name.starts_with("delivery.") || name.starts_with("record-");
        name == "notes.json" || (is_running && is_for_agent)
    };
    let mut others = entries(folder).filter(|path| !stays(path));
    others.try_for_each(|path| files::remove(&path))
}

/// Whether a file in a session's folder is of a kind that quotes its pins.
fn quotes_pins(path: &Path) -> bool {
    is_page(path) || path.ends_with("delivery.json")
}

fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "md")
}

fn is_own(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if path.is_dir() {
        OWN_FOLDERS.contains(&&*name)
    } else {
        OWN_FILES.iter().any(|start| name.starts_with(start))
    }
}
