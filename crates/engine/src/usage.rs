//! Measures what filled the contexts of one session or of many.

use std::collections::HashSet;

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_core::event::{Detail, Entry};
use freeboard_core::usage::{Meter, Tally, Usage};
use jiff::Timestamp;

use crate::cores;
use crate::cursor::{Cursor, Fold};
use crate::projects::Projects;
use crate::search::Scope;
use crate::sessions::Sessions;

impl Fold for Meter {
    const EXACT: bool = true;

    fn afresh(&self) -> Self {
        self.emptied()
    }

    fn apply(&mut self, entry: &Entry) {
        self.apply(entry);
    }

    fn detail(&self, _: u64) -> Detail {
        Detail::Calls
    }
}

/// The service behind `freeboard usage`.
#[derive(Clone)]
pub struct Usages {
    pub(crate) sessions: Sessions,
    pub(crate) projects: Projects,
}

/// What one core has measured.
#[derive(Default)]
struct Sum {
    tally: Tally,
    sessions: usize,
    unreadable: Vec<String>,
}

impl Usages {
    /// Counts the requests from `since` on.
    pub fn measure(&self, scope: &Scope, since: Option<Timestamp>) -> Result<Usage> {
        let repository = match scope {
            Scope::Session(transcript) => {
                let tally = of_session(transcript, since)?;
                let sessions = usize::from(tally.requests > 0);
                return Ok(Usage::of(tally, sessions));
            }
            Scope::Repository(folder) => Some(self.projects.at(folder).key()),
            Scope::All => None,
        };
        let known = self.projects.known();
        let mut ids = HashSet::new();
        let mut sessions = self.sessions.all();
        // Of two copies of a session, the later comes first.
        sessions.retain(|(transcript, stamp)| {
            Some(stamp.time()) >= since
                && repository
                    .as_ref()
                    .is_none_or(|key| known.is_in(transcript, key))
                && ids.insert(transcript.id.clone())
        });
        let sums = cores::fold(&sessions, |sum: &mut Sum, (transcript, _)| {
            // A fork begins with a copy of its parent's requests, which were made only once.
            let made = transcript
                .parents_part()
                .filter(|part| ids.contains(&part.parent))
                .map(|part| part.before);
            match of_session(transcript, since.max(made)) {
                Ok(tally) => {
                    sum.sessions += usize::from(tally.requests > 0);
                    sum.tally.merge(tally);
                }
                Err(error) => sum.unreadable.push(format!("{error:#}")),
            }
        })?;
        let mut total = Sum::default();
        for sum in sums {
            total.tally.merge(sum.tally);
            total.sessions += sum.sessions;
            total.unreadable.extend(sum.unreadable);
        }
        Ok(Usage {
            unreadable: total.unreadable,
            ..Usage::of(total.tally, total.sessions)
        })
    }
}

fn of_session(transcript: &Transcript, since: Option<Timestamp>) -> Result<Tally> {
    let mut cursor = Cursor::read_checked(transcript, Meter::new(&transcript.id, since))?;
    cursor.fold.finish();
    Ok(cursor.fold.tally)
}
