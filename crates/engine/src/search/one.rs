//! A search of one session, which tells what its compactions removed from what is still in its
//! context.

use anyhow::{Context as _, Result};
use freeboard_agents::Transcript;
use freeboard_memory::{Counts, Excerpt, Query};
use jiff::Timestamp;

use super::best::{Best, Found};
use super::outline::Outline;
use super::scan::{Scan, Target};
use super::{Recalled, Request, hit, rarity};
use crate::conversation::lines;
use crate::repo::Repo;

/// With this many removed matches or fewer, each comes whole, up to `WHOLE` characters.
const FEW: usize = 3;
const WHOLE: usize = 20_000;

/// Searches a session, whose repository is `repo`.
pub fn search(
    mut request: Request,
    transcript: &Transcript,
    repo: Option<Repo>,
) -> Result<Recalled> {
    let outline = Outline::of(transcript)?;
    let removed = Best::new(request.most);
    let present = Best::new(request.most);
    let best_for = |line| match line {
        _ if outline.is_rewound(line) => None,
        _ if outline.is_removed(line) => Some(&removed),
        _ => Some(&present),
    };
    let unreadable = || format!("cannot read {}", transcript.path.display());
    let change = request
        .file
        .as_ref()
        .map(|file| file.latest_change(transcript))
        .transpose()
        .with_context(unreadable)?;
    match (&mut request.query, change) {
        (_, Some(None)) | (None, None) => {}
        (Some(query), _) => {
            rarity::weigh(query, &[transcript])?;
            let target = Target {
                transcript,
                written: Timestamp::MAX,
                repository: &String::new,
                best_for: &best_for,
            };
            Scan::new(query, request.filter)?
                .session(&target)
                .with_context(unreadable)?;
        }
        (None, Some(Some(excerpt))) => {
            if let Some(best) = best_for(excerpt.line)
                && request.filter.is_in_period(excerpt.at)
            {
                best.add(Found {
                    excerpt,
                    transcript: transcript.clone(),
                    repository: String::new(),
                    counts: Counts::default(),
                });
            }
        }
    }

    let more = removed.has_more() || present.has_more();
    let partial = !removed.is_complete() && !present.is_complete();
    let mut excerpts: Vec<_> = removed
        .take()
        .into_iter()
        .map(|found| found.excerpt)
        .collect();
    let removed_count = excerpts.len();
    if removed_count <= FEW
        && let Some(query) = &request.query
    {
        for excerpt in &mut excerpts {
            excerpt.whole = whole_text(transcript, excerpt, query)?;
        }
    }
    excerpts.extend(present.take().into_iter().map(|found| found.excerpt));
    let mut hits = hit::of_session(excerpts, transcript, &outline, repo);
    Ok(Recalled {
        present: hits.split_off(removed_count),
        excerpts: hits,
        more,
        partial,
        compactions: outline.compactions.len() as u32,
        ..Recalled::default()
    })
}

/// `None` where the match lies past the cut, since then only the excerpt shows it.
fn whole_text(transcript: &Transcript, excerpt: &Excerpt, query: &Query) -> Result<Option<String>> {
    let mut passages = lines::passages_at(transcript, excerpt.line)?
        .into_iter()
        .flatten();
    let whole = passages
        .find(|passage| passage.origin == excerpt.origin && query.score(&passage.text).is_some());
    Ok(whole
        .map(|passage| passage.shown(WHOLE).text)
        .filter(|text| query.score(text).is_some()))
}
