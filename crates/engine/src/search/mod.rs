//! Searches whole sessions of every agent. There is no index: the transcripts' bytes are scanned on all cores.

mod outline;
mod scan;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, thread};

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::{Stamp, Transcript};
use freeboard_core::text::{grouped, one_line};
use freeboard_memory::{Excerpt, Origin, PIN_LIMIT, Query};
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use self::outline::Outline;
use self::scan::{Best, Scan};
use crate::conversation::{lines, markdown};
use crate::repo::Repo;
use crate::sessions::{Sessions, repository_of};

/// How an answer that quotes a session begins. A search skips outputs that have it.
pub(crate) const OPENING: &str = "[Freeboard] Quoted from the transcript; not a new request.";
/// With this many matches or fewer, each comes whole, up to `WHOLE` characters.
const FEW: usize = 3;
const WHOLE: usize = 20_000;
/// Each thread holds its longest line, and the disk is the limit long before this.
const MOST_THREADS: usize = 12;

pub enum Scope {
    Session(Transcript),
    /// Every session that began in the repository that holds this folder, in any of its worktrees.
    Repository(PathBuf),
    All,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Hit {
    #[serde(flatten)]
    pub excerpt: Excerpt,
    pub session: String,
    pub agent_name: String,
    pub project: String,
    pub title: Option<String>,
    /// The user went back to before it, so it is no longer part of the conversation.
    pub rewound: bool,
}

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
    /// What was looked for, in lower case and without endings.
    pub terms: Vec<String>,
    /// The transcripts that could not be searched, each with its cause.
    pub unreadable: Vec<String>,
}

impl Hit {
    /// `the user, 2026-03-02 09:14, line 57`.
    pub fn source(&self) -> String {
        let Excerpt {
            origin, at, line, ..
        } = self.excerpt;
        let rewound = if self.rewound { " (later rewound)" } else { "" };
        format!(
            "{}{rewound}, {}",
            origin.name(),
            markdown::when_and_where(at, line)
        )
    }
}

#[derive(Clone)]
pub struct Search {
    pub(crate) sessions: Sessions,
}

impl Search {
    pub fn find(&self, scope: &Scope, query: &str, most: usize) -> Result<Recalled> {
        ensure!(
            query.chars().count() <= PIN_LIMIT,
            "a query holds at most {} characters",
            grouped(PIN_LIMIT as u64)
        );
        let lone_sign = query.trim().chars().count() == 1 && !query.contains(char::is_alphanumeric);
        let (query, most) = (Query::new(query)?, most.max(1));
        ensure!(
            !query.terms.is_empty() && !lone_sign,
            "give a word or two to search for"
        );
        let found = match scope {
            Scope::Session(transcript) => in_session(transcript, &query, most),
            Scope::Repository(folder) => {
                self.in_sessions(Some(Repo::of(folder).key()), &query, most)
            }
            Scope::All => self.in_sessions(None, &query, most),
        }?;
        let partial = found.partial && !(found.excerpts.is_empty() && found.present.is_empty());
        Ok(Recalled {
            terms: query.terms,
            partial,
            ..found
        })
    }

    fn in_sessions(
        &self,
        repository: Option<String>,
        query: &Query,
        most: usize,
    ) -> Result<Recalled> {
        let (transcripts, scan) = (self.sessions.transcripts(), Scan::new(query)?);
        let (best, next) = (Best::new(most), AtomicUsize::new(0));
        let work = |mut scan: Scan| {
            let mut unreadable = Vec::new();
            while let Some((transcript, stamp)) =
                transcripts.get(next.fetch_add(1, Ordering::Relaxed))
            {
                // The latest come first, and a tie goes to the later hit.
                if !best.has_room(
                    query.ceiling() + Origin::User.points(),
                    Some(latest_time(*stamp)),
                ) {
                    break;
                }
                if repository.is_some() && repository_of(transcript) != repository {
                    continue;
                }
                match scan.transcript(transcript, latest_time(*stamp), |_| Some(&best)) {
                    Err(error) if error.kind() != io::ErrorKind::NotFound => {
                        unreadable.push(format!("{}: {error}", transcript.path.display()));
                    }
                    _ => {}
                }
            }
            unreadable
        };
        let threads = thread::available_parallelism()
            .map_or(1, usize::from)
            .min(MOST_THREADS);
        let unreadable = thread::scope(|scope| {
            let start = |scan| scope.spawn(move || work(scan));
            let workers: Vec<_> = std::iter::repeat_n(scan, threads).map(start).collect();
            workers
                .into_iter()
                .map(|worker| worker.join().ok())
                .collect::<Option<Vec<_>>>()
        });
        let unreadable = unreadable
            .context("the search met an internal error")?
            .concat();
        let mut outlines = HashMap::new();
        let describe = |(excerpt, transcript): (Excerpt, Transcript)| {
            let outline = || Outline::of(&transcript).unwrap_or_default();
            hit(
                excerpt,
                &transcript,
                outlines
                    .entry(transcript.path.clone())
                    .or_insert_with(outline),
            )
        };
        let (more, partial) = (best.has_more(), !best.is_complete());
        let excerpts = best.take().into_iter().map(describe).collect();
        Ok(Recalled {
            excerpts,
            more,
            partial,
            unreadable,
            ..Recalled::default()
        })
    }
}

/// A file's clock is coarser than its records', so its last record can seem a little newer than the file.
fn latest_time(stamp: Stamp) -> Timestamp {
    stamp
        .time()
        .checked_add(jiff::SignedDuration::from_secs(2))
        .unwrap_or(Timestamp::MAX)
}

fn in_session(transcript: &Transcript, query: &Query, most: usize) -> Result<Recalled> {
    let (outline, removed, present) = (Outline::of(transcript)?, Best::new(most), Best::new(most));
    let best_for = |line| {
        (!outline.is_rewound(line)).then(|| {
            if outline.is_removed(line) {
                &removed
            } else {
                &present
            }
        })
    };
    let scanned = Scan::new(query)?.transcript(transcript, Timestamp::MAX, best_for);
    scanned.with_context(|| format!("cannot read {}", transcript.path.display()))?;
    let more = removed.has_more() || present.has_more();
    let partial = !removed.is_complete() && !present.is_complete();
    let [mut excerpts, present]: [Vec<Hit>; 2] = [removed, present].map(|best| {
        best.take()
            .into_iter()
            .map(|(excerpt, _)| hit(excerpt, transcript, &outline))
            .collect()
    });
    if excerpts.len() <= FEW {
        for Hit { excerpt, .. } in &mut excerpts {
            let mut passages = lines::passages_at(transcript, excerpt.line)?
                .into_iter()
                .flatten();
            let whole = passages.find(|passage| {
                passage.origin == excerpt.origin && query.score(&passage.text).is_some()
            });
            // The match may lie past the cut, and then the excerpt is what shows it.
            excerpt.whole = whole
                .map(|passage| passage.shown(WHOLE).text)
                .filter(|text| query.score(text).is_some());
        }
    }
    Ok(Recalled {
        excerpts,
        present,
        more,
        partial,
        compactions: outline.compactions.len() as u32,
        ..Recalled::default()
    })
}

fn hit(excerpt: Excerpt, transcript: &Transcript, outline: &Outline) -> Hit {
    Hit {
        session: one_line(&transcript.id, 80),
        agent_name: transcript.agent.profile().name.into(),
        project: one_line(&Repo::of(Path::new(&outline.gauge.home)).project, 80),
        title: outline.gauge.title().map(String::from),
        rewound: outline.is_rewound(excerpt.line),
        excerpt,
    }
}
