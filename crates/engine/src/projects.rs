//! Which repository a session or a folder belongs to, also after a worktree is removed or a folder
//! has moved.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_core::event::Place;

use crate::files::entries;
use crate::repo::Repo;
use crate::sessions::first_place;
use crate::store::{Store, repositories};

/// Nearly every repository has one of these, so they tell none from another.
const COMMON_BRANCHES: [&str; 7] = [
    "HEAD", "main", "master", "develop", "dev", "trunk", "staging",
];
/// A worktree lies beside its repository, or in a folder that does.
const LEVELS_UP: usize = 2;

/// The service that knows repositories. A store that cannot be read leaves it with what the folders
/// show.
#[derive(Clone)]
pub struct Projects {
    pub(crate) store: Store,
}

/// All that is known of sessions' repositories at one moment, for work on many sessions.
#[derive(Default)]
pub struct KnownProjects {
    /// Repositories' keys, by session.
    sessions: HashMap<String, String>,
    /// Each path that a repository has left, with its present one.
    moves: Vec<(String, String)>,
    /// The answers so far, by folder and branch.
    places: Mutex<HashMap<(String, Option<String>), Repo>>,
}

impl Projects {
    /// The repository that holds `folder` now. If it has moved here, its sessions and pins follow
    /// it.
    pub(crate) fn at(&self, folder: &Path) -> Repo {
        let repo = Repo::of(folder);
        self.follow_move(&repo).ok();
        repo
    }

    /// The repository that a session or a subagent began in.
    pub(crate) fn of_session(&self, transcript: &Transcript) -> Option<Repo> {
        let stored = self
            .store
            .read(|store| repositories::of_session(store, &transcript.id));
        if let Ok(Some(key)) = stored {
            return Some(Repo::with_key(&key));
        }
        let place = first_place(transcript)?;
        let folder = Path::new(&place.cwd);
        if folder.is_dir() {
            return Some(self.at(folder));
        }
        Some(self.known().of_place(&place))
    }

    /// The [`Repo::key`] of that repository.
    pub(crate) fn key_of(&self, transcript: &Transcript) -> Option<String> {
        Some(self.of_session(transcript)?.key())
    }

    /// One reading of the store, with which many sessions can be placed.
    pub(crate) fn known(&self) -> KnownProjects {
        let known = self.store.read(|store| {
            Ok(KnownProjects {
                sessions: repositories::of_sessions(store)?,
                moves: repositories::moves(store)?,
                places: Mutex::default(),
            })
        });
        known.unwrap_or_default()
    }

    /// Notes the repository of each session, while the folders are there to tell.
    pub(crate) fn remember<'a>(
        &self,
        transcripts: impl IntoIterator<Item = &'a Transcript>,
    ) -> Result<()> {
        let known = self.known();
        let mut sessions_by_key: HashMap<String, Vec<&str>> = HashMap::new();
        for transcript in transcripts {
            if known.sessions.contains_key(&transcript.id) {
                continue;
            }
            if let Some(repo) = known.of_session(transcript).filter(Repo::exists) {
                sessions_by_key
                    .entry(repo.key())
                    .or_default()
                    .push(&transcript.id);
            }
        }
        for (key, sessions) in sessions_by_key {
            self.remember_repository(&Repo::with_key(&key))?;
            self.store.write(|store| {
                sessions
                    .iter()
                    .try_for_each(|session| repositories::add_session(store, session, &key))
            })?;
        }
        Ok(())
    }

    /// The same for one session, which costs one look at the store once it is known.
    pub(crate) fn remember_session(&self, transcript: &Transcript) -> Result<()> {
        match self
            .store
            .read(|store| repositories::of_session(store, &transcript.id))?
        {
            Some(_) => Ok(()),
            None => self.remember([transcript]),
        }
    }

    /// Notes what a repository is known by, so that it can be followed if it moves.
    pub(crate) fn remember_repository(&self, repo: &Repo) -> Result<()> {
        let Some(marks) = repo.marks() else {
            return Ok(());
        };
        self.follow_move(repo)?;
        self.store
            .write(|store| repositories::add(store, &repo.key(), &marks))
    }

    /// A copy has its original's marks too, so it is a move only if the repository has left the
    /// old path.
    fn follow_move(&self, repo: &Repo) -> Result<()> {
        let Some(marks) = repo.marks() else {
            return Ok(());
        };
        let key = repo.key();
        let earlier = self
            .store
            .read(|store| repositories::seen_elsewhere(store, &key, &marks))?;
        for old in earlier.iter().filter(|old| repo.has_left(old)) {
            self.store.write(|store| {
                repositories::note_move(store, old, &key, &repo.project)?;
                repositories::add(store, &key, &marks)
            })?;
        }
        Ok(())
    }
}

impl KnownProjects {
    /// The repository that a session or a subagent began in.
    pub fn of_session(&self, transcript: &Transcript) -> Option<Repo> {
        match self.sessions.get(&transcript.id) {
            Some(key) => Some(Repo::with_key(key)),
            None => Some(self.of_place(&first_place(transcript)?)),
        }
    }

    /// Whether a session began in the repository that has this key.
    pub fn is_in(&self, transcript: &Transcript, key: &str) -> bool {
        match self.sessions.get(&transcript.id) {
            Some(stored) => stored == key,
            None => self
                .of_session(transcript)
                .is_some_and(|repo| repo.key() == key),
        }
    }

    fn of_place(&self, place: &Place) -> Repo {
        let mut places = self.places.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = places.entry((place.cwd.clone(), place.branch.clone()));
        entry.or_insert_with(|| self.work_out(place)).clone()
    }

    fn work_out(&self, place: &Place) -> Repo {
        let folder = Path::new(&place.cwd);
        let repo = Repo::of(folder);
        if repo.exists() {
            return repo;
        }
        let key = repo.key();
        if let Some((_, now)) = self
            .moves
            .iter()
            .find(|(old, _)| Path::new(&key).starts_with(old))
        {
            return Repo::with_key(now);
        }
        match &place.branch {
            Some(branch) if folder.is_absolute() && !folder.exists() => {
                owner_of_branch(folder, branch).unwrap_or(repo)
            }
            _ => repo,
        }
    }
}

/// For a folder that went before Freeboard saw it: the one repository near it that knows the
/// session's branch.
fn owner_of_branch(gone: &Path, branch: &str) -> Option<Repo> {
    if COMMON_BRANCHES.contains(&branch) {
        return None;
    }
    let mut owners: Vec<Repo> = Vec::new();
    for above in gone
        .ancestors()
        .filter(|above| above.is_dir())
        .take(LEVELS_UP)
    {
        for top in entries(above).chain([above.into()]) {
            if top.join(".git").is_dir() {
                owners.extend(Some(Repo::of(&top)).filter(|repo| repo.knows_branch(branch)));
            }
        }
        if !owners.is_empty() {
            break;
        }
    }
    if owners.len() == 1 {
        owners.pop()
    } else {
        None
    }
}
