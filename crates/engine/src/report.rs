//! What each session did and lost while the user was away.

use anyhow::Result;
use freeboard_agents::Transcript;
use freeboard_core::event::{Cause, Line};
use freeboard_core::snapshot::{Need, RecordState, SessionView, State, Verdict};
use freeboard_core::text::{counted, one_line};
use freeboard_memory::{Account, Audit};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use ts_rs::TS;

use crate::memory::Memory;
use crate::sessions::{Flags, Sessions};
use crate::store::Store;

/// The preference that keeps when the report was last marked as read.
const READ_AT: &str = "report_read_at";
/// The panel looks no further back than this.
const LONGEST_ABSENCE: SignedDuration = SignedDuration::from_hours(72);
/// A session ran unattended if it went on for this long after the user's last words.
const UNATTENDED: SignedDuration = SignedDuration::from_mins(30);
/// The most characters that are given of one loss.
const LOSS_CHARS: usize = 200;

/// What the sessions did over some time.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Report {
    /// When that time began.
    #[ts(type = "string")]
    pub since: Timestamp,
    /// Each session that was active in it. Those that need the user come first, then the latest.
    pub sessions: Vec<SessionReport>,
    /// The transcripts that could not be read, each with its cause.
    pub unreadable: Vec<String>,
}

/// What one session did.
#[derive(Clone, Debug, Serialize, TS)]
pub struct SessionReport {
    /// The session as it is now.
    pub session: SessionView,
    /// How it ended or what it is waiting for, in words.
    pub outcome: String,
    /// Whether it has a `need`.
    pub needs_you: bool,
    /// Why it needs the user, by the rule that the panel and `check` follow.
    pub need: Option<Need>,
    /// What it got done.
    #[serde(flatten)]
    pub account: Account,
    /// Its compactions in that time, oldest first.
    pub compactions: Vec<CompactionReport>,
    /// All of those in a few words; `None` without any.
    pub compactions_in_brief: Option<String>,
}

/// How one compaction came out.
#[derive(Clone, Debug, Serialize, TS)]
pub struct CompactionReport {
    /// Its number in the session, from 1.
    pub number: u32,
    /// Its line in the transcript.
    pub line: Line,
    /// When it happened, where that is known.
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    /// Who started it.
    #[serde(rename = "trigger")]
    pub cause: Cause,
    /// The record stood in place of a summary.
    pub instant: bool,
    /// How its summary came out in the audit.
    pub verdict: Verdict,
    /// The record reached the agent afterwards.
    pub record_given: bool,
    /// It has not yet, and the hooks will give it with the agent's next request.
    pub record_due: bool,
    /// What the summary may lack.
    pub lost: Vec<Loss>,
}

/// Something that a summary may lack.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Loss {
    /// Its words.
    pub text: String,
    /// Whether they have reached the agent again.
    pub given_back: bool,
}

/// The service behind `freeboard report`.
#[derive(Clone)]
pub struct Reporter {
    pub(crate) store: Store,
    pub(crate) sessions: Sessions,
    pub(crate) memory: Memory,
}

impl Reporter {
    /// The report on every session that has been active since then.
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

    /// Empties the unread report.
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
        let account = Account::of(&ledger, since);
        // A subagent has no user, and its parent reports for it.
        if (ledger.messages().is_empty() && (session.headless || ledger.compactions() == 0))
            || !wanted(&session, &account)
        {
            return Ok(None);
        }
        let mut audits = if ledger.compactions() > 0 {
            self.memory.findings_since(transcript, 0)?.compactions
        } else {
            Vec::new()
        };
        audits.retain(|audit| audit.facts.at.is_none_or(|at| at >= since));
        let mut compactions: Vec<_> = audits.iter().map(compaction).collect();
        if let Some(latest) = compactions.last_mut() {
            latest.record_due = session.record == Some(RecordState::Due);
        }
        let need = session.need();
        Ok(Some(SessionReport {
            outcome: session.outcome(),
            needs_you: need.is_some(),
            need,
            session,
            account,
            compactions_in_brief: in_brief(&compactions),
            compactions,
        }))
    }
}

fn compaction(audit: &Audit) -> CompactionReport {
    let lost = audit.alarms().map(|found| Loss {
        text: one_line(&found.item.wording(), LOSS_CHARS),
        given_back: found.restored,
    });
    let facts = &audit.facts;
    CompactionReport {
        number: facts.number,
        line: facts.line,
        at: facts.at,
        cause: facts.cause,
        instant: facts.instant,
        verdict: audit.verdict,
        record_given: audit.is_given_back(),
        record_due: false,
        lost: lost.collect(),
    }
}

/// `3 compactions, 1 not given back`.
fn in_brief(compactions: &[CompactionReport]) -> Option<String> {
    let latest = compactions.last()?;
    let is_missed = |one: &&CompactionReport| !one.record_given && !one.record_due;
    let missed = compactions.iter().filter(is_missed).count();
    let standing = match (missed, compactions.len()) {
        (0, _) if latest.record_due => "the record goes with the next prompt".into(),
        (0, 1) => "given back".into(),
        (0, _) => "all given back".into(),
        (_, 1) => "not given back".into(),
        _ => format!("{missed} not given back"),
    };
    let count = compactions.len();
    let kind = match compactions.iter().filter(|one| one.instant).count() {
        0 => counted(count, "compaction"),
        instant if instant == count => counted(count, "instant compaction"),
        instant => format!("{} ({instant} instant)", counted(count, "compaction")),
    };
    Some(format!("{kind}, {standing}"))
}
