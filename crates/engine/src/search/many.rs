//! A search of many sessions, on all cores.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use freeboard_agents::{Stamp, Transcript};
use freeboard_memory::Counts;
use jiff::{SignedDuration, Timestamp};

use super::best::{Best, Found, by_session};
use super::hit::{self, Hit};
use super::outline::Outline;
use super::scan::{Scan, Target};
use super::{Recalled, Request, rarity, turns};
use crate::cores::on_all_cores;
use crate::projects::KnownProjects;

/// This many further hits are gathered, of which the second scoring may move any to the top.
const SPARE_HITS: usize = 40;
/// A file's clock is coarser than its records', so its last record can seem newer than the file by
/// this much.
const FILE_CLOCK: SignedDuration = SignedDuration::from_secs(2);

/// What the threads of one search share.
struct Shared<'a> {
    request: &'a Request<'a>,
    /// The latest first.
    sessions: &'a [(Transcript, Stamp)],
    projects: &'a KnownProjects,
    /// The index of the next session that no thread has taken.
    next: AtomicUsize,
    best: Best,
}

/// No line of a session with this stamp is later than this.
pub fn latest_time(stamp: Stamp) -> Timestamp {
    stamp
        .time()
        .checked_add(FILE_CLOCK)
        .unwrap_or(Timestamp::MAX)
}

/// Searches `sessions`, of which the latest come first.
pub fn search(
    mut request: Request,
    sessions: &[(Transcript, Stamp)],
    projects: &KnownProjects,
) -> Result<Recalled> {
    if let Some(query) = &mut request.query {
        let transcripts: Vec<_> = sessions.iter().map(|(transcript, _)| transcript).collect();
        rarity::weigh(query, &transcripts)?;
    }
    let weighed = request.query.as_ref().filter(|query| query.needs_weights());
    let spare = if weighed.is_some() { SPARE_HITS } else { 0 };
    let shared = Shared {
        request: &request,
        sessions,
        projects,
        next: AtomicUsize::new(0),
        best: Best::new(request.most + spare),
    };
    let mut unreadable = Vec::new();
    for of_thread in on_all_cores(|| shared.work())? {
        unreadable.extend(of_thread?);
    }

    let has_more = shared.best.has_more();
    let partial = !shared.best.is_complete();
    let mut found = shared.best.take();
    let more = has_more || found.len() > request.most;
    if let Some(query) = weighed {
        found = turns::best(found, query, request.most)?;
    }
    let excerpts = describe(&found, projects)?;
    Ok(Recalled {
        excerpts,
        more,
        partial,
        unreadable,
        ..Recalled::default()
    })
}

impl Shared<'_> {
    /// Takes sessions until none is left that could have a hit. It gives those that could not be
    /// read, with the cause.
    fn work(&self) -> Result<Vec<String>> {
        let Request { query, filter, .. } = self.request;
        let query = query.as_ref();
        let mut scan = query.map(|query| Scan::new(query, filter)).transpose()?;
        let ceiling = query.map_or(0, |query| query.ceiling() + filter.most_points());
        let mut unreadable = Vec::new();
        while let Some((transcript, stamp)) =
            self.sessions.get(self.next.fetch_add(1, Ordering::Relaxed))
        {
            // The latest come first, and a tie goes to the later hit.
            if !self.best.has_room(ceiling, Some(latest_time(*stamp))) {
                break;
            }
            if let Err(error) = self.session(transcript, *stamp, scan.as_mut())
                && error.kind() != io::ErrorKind::NotFound
            {
                unreadable.push(format!("{}: {error}", transcript.path.display()));
            }
        }
        Ok(unreadable)
    }

    fn session(
        &self,
        transcript: &Transcript,
        stamp: Stamp,
        scan: Option<&mut Scan>,
    ) -> io::Result<()> {
        let change = self
            .request
            .file
            .as_ref()
            .map(|file| file.latest_change(transcript))
            .transpose()?;
        let repository = || {
            self.projects
                .of_session(transcript)
                .map(|repo| repo.key())
                .unwrap_or_default()
        };
        match (scan, change) {
            (_, Some(None)) | (None, None) => {}
            (Some(scan), _) => {
                let best_for = |_| Some(&self.best);
                scan.session(&Target {
                    transcript,
                    written: latest_time(stamp),
                    repository: &repository,
                    best_for: &best_for,
                })?;
            }
            (None, Some(Some(excerpt))) if self.request.filter.is_in_period(excerpt.at) => {
                // Each session's change is a hit of its own, though all have the same text.
                self.best.add(Found {
                    excerpt,
                    transcript: transcript.clone(),
                    repository: transcript.id.clone(),
                    counts: Counts::default(),
                });
            }
            (None, Some(Some(_))) => {}
        }
        Ok(())
    }
}

/// The hits, in the same order.
fn describe(found: &[Found], projects: &KnownProjects) -> Result<Vec<Hit>> {
    by_session(found, |transcript, found| {
        let excerpts = found.iter().map(|found| found.excerpt.clone()).collect();
        let outline = Outline::of(transcript).unwrap_or_default();
        hit::of_session(
            excerpts,
            transcript,
            &outline,
            projects.of_session(transcript),
        )
    })
}
