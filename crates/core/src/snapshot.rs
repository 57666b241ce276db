//! Every session at one moment: what the tray, the panel, notifications and `check` all draw from.

use std::fmt::{self, Display};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::event::Tokens;
use crate::limit::{AtTrigger, Source};
use crate::text::{counted, one_line, short_tokens};

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Snapshot {
    /// Worst first, then those that do not count, then the ended.
    pub sessions: Vec<SessionView>,
    pub problems: Vec<Problem>,
    /// The folders that were searched.
    pub roots: Vec<String>,
    /// Sessions may be missing: no folder could be read, or the watcher stopped.
    pub blind: bool,
    /// The last full check.
    #[ts(type = "string")]
    pub checked_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
pub struct Problem {
    pub kind: ProblemKind,
    pub path: String,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    Folder,
    File,
    Config,
    Store,
    Hooks,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct SessionView {
    pub id: String,
    /// `claude-code` or `codex`.
    pub agent: String,
    /// The agent's name as people write it.
    pub agent_name: String,
    pub cwd: String,
    /// The repository's name, which all its worktrees share.
    pub project: String,
    /// The folder's name, where it is a linked worktree.
    pub worktree: Option<String>,
    pub branch: Option<String>,
    pub title: Option<String>,
    pub model: Option<String>,
    pub state: State,
    pub tokens: Tokens,
    pub pending: Tokens,
    pub peak: Tokens,
    pub estimated: bool,
    pub window: Tokens,
    pub trigger: Tokens,
    #[serde(rename = "trigger_source")]
    pub source: Source,
    pub fires_at_trigger: bool,
    pub at_trigger: AtTrigger,
    /// Tokens and pending, in whole per cent of the trigger.
    pub percent: u64,
    pub risk: Risk,
    /// The thresholds in force, as counts.
    pub warning_at: Tokens,
    pub critical_at: Tokens,
    pub compactions: u64,
    pub messages: u64,
    #[ts(type = "string")]
    pub last_active: Timestamp,
    pub transcript: String,
    pub headless: bool,
    pub muted: bool,
    /// It has not grown for a while.
    pub parked: bool,
    /// Its folder cannot be reached; these are the last figures seen.
    pub stale: bool,
    pub forecast: Option<Forecast>,
    pub advice: Option<Advice>,
    pub audit: Option<AuditNote>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Busy,
    Idle,
    Waiting,
    Ended,
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    #[default]
    Ok,
    Warning,
    Critical,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Range {
    pub low: u32,
    pub high: u32,
}

/// What is left before the trigger.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Forecast {
    pub prompts: Range,
    /// Working minutes; pauses do not count.
    pub minutes: Range,
    /// The range that suits the session's state: `1–3 prompts left`, `about 10–25 min`.
    pub text: String,
}

/// Why now is a good moment to compact.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Advice {
    /// The same for as long as the moment lasts, so that it is told once.
    pub moment: u64,
    /// `Tests just passed: a good moment.`
    pub text: String,
    /// What each prompt would stop resending.
    pub saving: Tokens,
}

/// The latest compaction's audit, in brief.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AuditNote {
    pub line: u64,
    pub verdict: Verdict,
    /// Sure losses that nothing has restored and the user has not dismissed.
    pub unrestored: u32,
    /// Items that reached the agent again.
    pub restored: u32,
    /// A brief arrived, so the hooks are at work and will send whatever it lacked.
    pub briefed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Failed,
    Unverifiable,
}

impl Problem {
    pub fn new(kind: ProblemKind, path: impl Display, cause: impl Display) -> Self {
        Self { kind, path: path.to_string(), cause: cause.to_string() }
    }
}

impl Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", one_line(&self.path, 400), one_line(&self.cause, 400))
    }
}

impl Risk {
    pub fn of(load: Tokens, warning_at: Tokens, critical_at: Tokens) -> Self {
        if load >= critical_at {
            Self::Critical
        } else if load >= warning_at {
            Self::Warning
        } else {
            Self::Ok
        }
    }

    /// As JSON has it.
    pub fn id(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Warning => "warning",
            Self::Critical => "critical",
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Ok => "Fine",
            Self::Warning => "Getting close",
            Self::Critical => "Compact now",
        }
    }
}

impl State {
    pub fn word(self) -> &'static str {
        match self {
            Self::Busy => "working",
            Self::Idle => "idle",
            Self::Waiting => "waiting",
            Self::Ended => "ended",
            Self::Unknown => "unknown",
        }
    }
}

impl SessionView {
    pub fn load(&self) -> Tokens {
        self.tokens + self.pending
    }

    pub fn room(&self) -> Tokens {
        self.trigger.saturating_sub(self.load())
    }

    /// Whether it sets `check`'s exit code.
    pub fn at_risk(&self) -> bool {
        self.state != State::Ended && self.risk != Risk::Ok
    }

    /// A session that nothing is known of is taken to be over once it is parked.
    pub fn may_be_live(&self) -> bool {
        self.state != State::Ended && !(self.state == State::Unknown && self.parked)
    }

    /// Whether it may colour the icon and notify: yesterday's parked session must not hide today's.
    pub fn counts(&self) -> bool {
        !(self.state == State::Ended || self.muted || self.parked || self.stale)
    }

    /// The repository, with the worktree or branch that tells it from its siblings.
    pub fn place(&self) -> String {
        let place = match self.worktree.as_ref().or(self.branch.as_ref()) {
            Some(side) => format!("{} ({side})", self.project),
            None => self.project.clone(),
        };
        one_line(&place, 60)
    }

    /// `shop (feat/codes): Discount codes`.
    pub fn name(&self) -> String {
        match &self.title {
            Some(title) => format!("{}: {}", self.place(), one_line(title, 48)),
            None => self.place(),
        }
    }

    /// `345k of 367k`, with `~` before whichever figure is not measured.
    pub fn fill(&self) -> String {
        let about = |unsure: bool| if unsure { "~" } else { "" };
        let (load, trigger) = (short_tokens(self.load()), short_tokens(self.trigger));
        format!("{}{load} of {}{trigger}", about(self.estimated), about(self.source == Source::Assumed))
    }
}

impl Snapshot {
    pub fn sort(&mut self) {
        self.sessions.sort_by_cached_key(|session| {
            let fullness = std::cmp::Reverse((session.risk, session.percent, session.last_active));
            (session.state == State::Ended, !session.counts(), fullness, session.id.clone())
        });
    }

    /// The session that colours the icon.
    pub fn worst(&self) -> Option<&SessionView> {
        self.sessions.first().filter(|session| session.counts())
    }

    /// `1 session needs you`.
    pub fn headline(&self) -> String {
        let needy = self.sessions.iter().filter(|session| session.counts() && session.at_risk()).count();
        let has_lost =
            |session: &SessionView| session.audit.is_some_and(|audit| audit.unrestored > 0 && !audit.briefed);
        match needy {
            0 if self.blind => "Cannot see your sessions".into(),
            0 if self.sessions.iter().all(|session| session.state == State::Ended) => "No live sessions".into(),
            0 if self.sessions.iter().any(|session| session.counts() && has_lost(session)) => {
                "A compaction lost something".into()
            }
            0 => "All clear".into(),
            1 => "1 session needs you".into(),
            _ => format!("{} need you", counted(needy, "session")),
        }
    }
}
