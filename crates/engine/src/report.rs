//! What each session did and lost while the user was away.

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_core::event::{Cause, Line};
use freeboard_core::snapshot::{SessionView, State, Verdict};
use freeboard_core::text::{counted, one_line};
use freeboard_memory::{Account, Audit, LastTurn};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use ts_rs::TS;

use crate::memory::Memory;
use crate::sessions::{Flags, Sessions};
use crate::store::Store;

const READ_AT: &str = "report_read_at";
/// The panel looks no further back than this.
const LONGEST_ABSENCE: SignedDuration = SignedDuration::from_hours(72);
/// A session ran unattended if it went on for this long after the user's last words.
const UNATTENDED: SignedDuration = SignedDuration::from_mins(30);

#[derive(Clone, Debug, Serialize, TS)]
pub struct Report {
    #[ts(type = "string")]
    pub since: Timestamp,
    /// Those that need the user first, then the latest.
    pub sessions: Vec<SessionReport>,
    /// The transcripts that could not be read, each with its cause.
    pub unreadable: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct SessionReport {
    pub session: SessionView,
    /// How it ended or what it is waiting for, in words.
    pub outcome: String,
    /// It is waiting, was cut short, has a failing test, or lost something that was not given back.
    pub needs_you: bool,
    #[serde(flatten)]
    pub account: Account,
    /// Oldest first.
    pub compactions: Vec<CompactionReport>,
    /// All of those in a few words; `None` without any.
    pub compactions_in_brief: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CompactionReport {
    pub number: u32,
    pub line: Line,
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    #[serde(rename = "trigger")]
    pub cause: Cause,
    pub verdict: Verdict,
    /// The record reached the agent afterwards.
    pub record_given: bool,
    pub lost: Vec<Loss>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Loss {
    pub text: String,
    pub given_back: bool,
}

#[derive(Clone)]
pub struct Reporter {
    pub(crate) store: Store,
    pub(crate) sessions: Sessions,
    pub(crate) memory: Memory,
}

impl Reporter {
    pub fn since(&self, since: Timestamp) -> Report {
        self.gather(since, |_, _| true)
    }

    /// The sessions that ran on without the user since the last report was marked as read.
    pub fn unread(&self) -> Report {
        let read = self
            .store
            .preference(READ_AT)
            .and_then(|time| time.parse().ok())
            .unwrap_or_default();
        let since = (Timestamp::now() - LONGEST_ABSENCE).max(read);
        self.gather(since, |view, account| {
            let alone_from = account.last_heard.unwrap_or(since);
            let alone_for = view.last_active.duration_since(alone_from);
            // One that is still at work comes back only after as long again.
            alone_for >= UNATTENDED
                && (view.state != State::Busy
                    || view.last_active.duration_since(since) >= UNATTENDED)
        })
    }

    pub fn mark_read(&self) -> Result<()> {
        self.store
            .set_preference(READ_AT, &Timestamp::now().to_string())
    }

    fn gather(&self, since: Timestamp, wanted: impl Fn(&SessionView, &Account) -> bool) -> Report {
        let mut report = Report {
            since,
            sessions: Vec::new(),
            unreadable: Vec::new(),
        };
        for (transcript, _) in self
            .sessions
            .transcripts()
            .into_iter()
            .take_while(|(_, stamp)| stamp.time() >= since)
        {
            match self.of_session(&transcript, since, &wanted) {
                Ok(session) => report.sessions.extend(session),
                Err(error) => report.unreadable.push(format!("{error:#}")),
            }
        }
        report
            .sessions
            .sort_by_key(|one| std::cmp::Reverse((one.needs_you, one.session.last_active)));
        report
    }

    fn of_session(
        &self,
        transcript: &Transcript,
        since: Timestamp,
        wanted: impl Fn(&SessionView, &Account) -> bool,
    ) -> Result<Option<SessionReport>> {
        let session = self.sessions.current(transcript, Flags::default())?.0.view;
        if session.last_active < since {
            return Ok(None);
        }
        let ledger = self.memory.ledger(transcript)?;
        let account = ledger.account(since);
        // A subagent has no user, and its parent reports for it.
        if (ledger.messages().is_empty() && (session.headless || ledger.compactions() == 0))
            || !wanted(&session, &account)
        {
            return Ok(None);
        }
        let mut audits = if ledger.compactions() > 0 {
            self.memory.review(transcript)?.compactions
        } else {
            Vec::new()
        };
        audits.retain(|audit| audit.facts.at.is_none_or(|at| at >= since));
        let unrestored = audits
            .last()
            .is_some_and(|audit| audit.note().unrestored > 0);
        let (outcome, stuck) = outcome(session.state, &account);
        let compactions: Vec<_> = audits.iter().map(compaction).collect();
        let (needs_you, compactions_in_brief) = (
            stuck || unrestored || account.test_failed,
            in_brief(&compactions),
        );
        Ok(Some(SessionReport {
            session,
            outcome,
            needs_you,
            account,
            compactions,
            compactions_in_brief,
        }))
    }
}

/// The words, and whether the session cannot go on without the user.
fn outcome(state: State, account: &Account) -> (String, bool) {
    let call = account
        .pending_call
        .as_ref()
        .map(|call| format!(": {call}"))
        .unwrap_or_default();
    match (state, account.last_turn) {
        (State::Waiting, _) => (format!("Waiting for your approval or answer{call}"), true),
        (State::Busy, _) => (format!("Still working{call}"), false),
        (State::Ended, LastTurn::Asked) => ("Ended with a question for you".into(), true),
        (_, LastTurn::Asked) => ("Waiting for your answer to its question".into(), true),
        (_, LastTurn::Interrupted) => ("Cut short by an error or an interruption".into(), true),
        (State::Ended, LastTurn::Unfinished) => {
            (format!("Ended in the middle of its turn{call}"), true)
        }
        (State::Idle, LastTurn::Unfinished) => {
            (format!("Stopped in the middle of its turn{call}"), true)
        }
        (State::Unknown, LastTurn::Unfinished) => {
            (format!("Last seen in the middle of its turn{call}"), false)
        }
        (State::Ended, LastTurn::Finished) => ("Finished its turn and ended".into(), false),
        (_, LastTurn::Finished) => ("Finished its turn".into(), false),
    }
}

fn compaction(audit: &Audit) -> CompactionReport {
    let lost = audit.alarms().map(|found| Loss {
        text: one_line(&found.item.wording(), 200),
        given_back: found.restored,
    });
    let (facts, record_given) = (&audit.facts, audit.delivered.is_some());
    let (number, line, at, cause) = (facts.number, facts.line, facts.at, facts.cause);
    CompactionReport {
        number,
        line,
        at,
        cause,
        verdict: audit.verdict,
        record_given,
        lost: lost.collect(),
    }
}

/// `3 compactions, 2 with losses, all given back`.
fn in_brief(compactions: &[CompactionReport]) -> Option<String> {
    let count = counted(
        Some(compactions.len()).filter(|count| *count > 0)?,
        "compaction",
    );
    let failed = compactions
        .iter()
        .filter(|one| !one.lost.is_empty())
        .count();
    let losses = || compactions.iter().flat_map(|one| &one.lost);
    let given = match losses().filter(|loss| loss.given_back).count() {
        0 => "none given back",
        given if given == losses().count() => "all given back",
        _ => "some given back",
    };
    Some(match failed {
        0 if compactions
            .iter()
            .any(|one| one.verdict == Verdict::Unverifiable) =>
        {
            format!("{count}, not all checked")
        }
        0 => format!("{count}, no loss found"),
        _ if compactions.len() == 1 => format!("{count} with losses, {given}"),
        _ => format!("{count}, {failed} with losses, {given}"),
    })
}
