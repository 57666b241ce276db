//! Searches whole sessions of every agent. There is no index: the transcripts' bytes are scanned on
//! all cores.

mod best;
mod changes;
mod filter;
mod hit;
mod many;
mod one;
mod outline;
mod rarity;
mod scan;
mod turns;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use freeboard_agents::Transcript;
use freeboard_core::text::grouped;
use freeboard_memory::{PIN_LIMIT, Query};
use serde::Serialize;
use ts_rs::TS;

use self::changes::WantedFile;
pub use self::filter::{Filter, Side};
pub use self::hit::Hit;
use crate::projects::Projects;
use crate::sessions::{Sessions, first_place};

/// How an answer that quotes a session begins. A search skips outputs that have it.
pub(crate) const OPENING: &str = "[Freeboard] Quoted from the transcript; not a new request.";

/// Which sessions are searched.
pub enum Scope {
    /// This one.
    Session(Transcript),
    /// Every session that began in the repository that holds this folder, in any of its worktrees.
    Repository(PathBuf),
    /// Every session on this machine.
    All,
}

/// What a search found.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Recalled {
    /// Best first. For one session, these are from what its compactions removed.
    pub excerpts: Vec<Hit>,
    /// For one session, the hits that are still in its context.
    pub present: Vec<Hit>,
    /// There are more hits than these.
    pub more: bool,
    /// There are hits, but each has only some of the words.
    pub partial: bool,
    /// For one session, how many it has had.
    pub compactions: u32,
    /// What was looked for: a quotation as typed, or else each word in lower case and without its
    /// ending.
    pub terms: Vec<String>,
    /// The transcripts that could not be searched, each with its cause.
    pub unreadable: Vec<String>,
}

/// The service behind `recall`.
#[derive(Clone)]
pub struct Search {
    pub(crate) sessions: Sessions,
    pub(crate) projects: Projects,
}

/// One search, as it was asked for.
struct Request<'a> {
    /// `None` where only a file's changes are wanted.
    query: Option<Query>,
    file: Option<WantedFile>,
    filter: &'a Filter,
    most: usize,
}

impl Search {
    /// Gives at most `most` hits. `words` may be empty where the filter names a file.
    pub fn find(
        &self,
        scope: &Scope,
        words: &str,
        filter: &Filter,
        most: usize,
    ) -> Result<Recalled> {
        let file = filter
            .file
            .as_deref()
            .map(|typed| WantedFile::new(typed, &self.folder_of(scope)));
        let query = if file.is_some() && words.trim().is_empty() {
            None
        } else {
            Some(read_query(words)?)
        };
        let terms = query.as_ref().map(Query::terms).unwrap_or_default();
        let request = Request {
            query,
            file: file.transpose()?,
            filter,
            most: most.max(1),
        };
        let mut found = match scope {
            Scope::Session(transcript) => {
                one::search(request, transcript, self.projects.of_session(transcript))?
            }
            Scope::Repository(folder) => {
                self.in_many(request, Some(self.projects.at(folder).key()))?
            }
            Scope::All => self.in_many(request, None)?,
        };
        let has_hits = !found.excerpts.is_empty() || !found.present.is_empty();
        found.partial &= has_hits && !terms.is_empty();
        found.terms = terms;
        Ok(found)
    }

    /// Searches every session, or those of the repository with this key.
    fn in_many(&self, request: Request, repository: Option<String>) -> Result<Recalled> {
        let known = self.projects.known();
        let mut sessions = self.sessions.all();
        sessions.retain(|(transcript, stamp)| {
            request.filter.is_in_period(Some(many::latest_time(*stamp)))
                && repository
                    .as_ref()
                    .is_none_or(|key| known.is_in(transcript, key))
        });
        many::search(request, &sessions, &known)
    }

    /// The folder from which a file's path is read.
    fn folder_of(&self, scope: &Scope) -> PathBuf {
        let here = &self.sessions.context.cwd;
        match scope {
            Scope::Session(transcript) => {
                let place = first_place(transcript).unwrap_or_default();
                let began = Path::new(&place.cwd);
                if here.starts_with(began) {
                    here.clone()
                } else {
                    began.into()
                }
            }
            Scope::Repository(folder) => folder.clone(),
            Scope::All => here.clone(),
        }
    }
}

fn read_query(words: &str) -> Result<Query> {
    ensure!(
        words.chars().count() <= PIN_LIMIT,
        "a query holds at most {} characters",
        grouped(PIN_LIMIT as u64)
    );
    let is_lone_sign = words.trim().chars().count() == 1 && !words.contains(char::is_alphanumeric);
    let query = Query::new(words)?;
    ensure!(
        !query.terms().is_empty() && !is_lone_sign,
        "give a word or two to search for"
    );
    Ok(query)
}
