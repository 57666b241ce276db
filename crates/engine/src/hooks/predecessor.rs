//! Finds the session that a new one most likely carries on from.

use std::cmp::Reverse;
use std::time::Duration;

use freeboard_agents::{Stamp, Transcript};
use freeboard_core::snapshot::State;
use freeboard_memory::prompts_to_the_agent;
use jiff::{SignedDuration, Timestamp};

use super::HookRun;
use crate::repo::Repo;
use crate::sessions::{Flags, began_in};

/// An older session is no longer what the user was just doing.
const OFFERED_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
/// How many of the latest transcripts have their start looked at.
const SEARCHED: usize = 200;
/// How many of this worktree's are read whole.
const WEIGHED: usize = 20;
/// A root that takes longer to list is left out, so that the hook still answers.
const LISTING_TIME: Duration = Duration::from_millis(500);
/// One prompt that led to fewer messages than this was a passing question.
const REAL_WORK: u64 = 12;

/// How many turns the user has started in a session. `None` if it cannot be read.
pub fn prompts(run: &HookRun, transcript: &Transcript) -> Option<usize> {
    let ledger = run.hooks.memory.ledger(transcript).ok()?;
    Some(prompts_to_the_agent(&ledger))
}

/// Other sessions of any agent, latest first.
fn latest(run: &HookRun) -> impl Iterator<Item = Transcript> + use<> {
    let own = &run.transcript;
    let mut found = run.hooks.sessions.transcripts_within(LISTING_TIME);
    // The client may keep its sessions where no setting of Freeboard's points.
    if let Some(root) = &own.root
        && found.iter().all(|(other, _)| other.root != own.root)
    {
        found.extend(own.agent.list(root).found);
        found.sort_by_key(|(_, stamp)| Reverse(stamp.modified));
    }
    let is_recent = |stamp: &Stamp| Timestamp::now().duration_since(stamp.time()) < OFFERED_FOR;
    found.retain(|(transcript, stamp)| transcript.key() != own.key() && is_recent(stamp));
    found
        .into_iter()
        .take(SEARCHED)
        .map(|(transcript, _)| transcript)
}

/// The session that `/clear` has just ended: the last that this client's process left, not counting
/// those in which nothing was asked. Where the process is unknown, it has to be of this worktree.
pub fn just_left(run: &HookRun) -> Option<Transcript> {
    let repo = Repo::of(&run.call.cwd);
    let process = run.process().or(run.state.hooks.process);
    let mut left: Vec<_> = latest(run)
        .filter(|transcript| transcript.agent == run.transcript.agent)
        .map(|transcript| (run.hooks.states.read(&transcript.id), transcript))
        .filter(|(state, _)| state.ended.is_some() && state.hooks.process == process)
        .collect();
    left.sort_by_key(|(state, _)| Reverse(state.ended));
    let mut left = left
        .into_iter()
        .map(|(_, transcript)| transcript)
        .take(WEIGHED);
    left.find(|transcript| {
        (process.is_some() || began_in(transcript, &repo)) && prompts(run, transcript) > Some(0)
    })
}

/// The worktree's latest session that nobody is working in. A passing question or a script's one
/// prompt counts only where there is nothing else.
pub fn in_worktree(run: &HookRun) -> Option<Transcript> {
    let repo = Repo::of(&run.call.cwd);
    let mut passing_question = None;
    for transcript in latest(run)
        .filter(|transcript| began_in(transcript, &repo))
        .take(WEIGHED)
    {
        let Ok((session, _)) = run.hooks.sessions.current(&transcript, Flags::default()) else {
            continue;
        };
        let view = session.view;
        let is_in_use = view.may_be_live() && (!view.parked || view.state == State::Busy);
        if view.messages < 2 || is_in_use {
            continue;
        }
        match prompts(run, &transcript) {
            None | Some(0) => {}
            Some(1) if view.compactions == 0 && (view.headless || view.messages < REAL_WORK) => {
                passing_question.get_or_insert(transcript);
            }
            Some(_) => return Some(transcript),
        }
    }
    passing_question
}
