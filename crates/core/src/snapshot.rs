//! Every session at one moment: what the tray, the panel, notifications and `check` all draw from.

use std::fmt::{self, Display};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::event::Tokens;
use crate::limit::{AtTrigger, Source};
use crate::text::{counted, one_line, short_tokens};

/// Nine replies in ten add less than this.
const LAST_STEP: Tokens = 3_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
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

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Problem {
    pub kind: ProblemKind,
    pub path: String,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    Folder,
    File,
    Config,
    Store,
    Hooks,
    Remote,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct SessionView {
    pub id: String,
    /// The name of the remote that it runs on.
    pub host: Option<String>,
    /// The agent's id, such as `claude-code`.
    pub agent: String,
    /// The agent's name as people write it.
    pub agent_name: String,
    /// What the user types in that agent to compact.
    pub compact_command: String,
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
    /// Its folder or its remote cannot be reached; these are the last figures seen.
    pub stale: bool,
    pub forecast: Option<Forecast>,
    pub advice: Option<Advice>,
    pub audit: Option<AuditNote>,
    /// When its prompt cache goes cold, after which the next prompt re-reads the whole context.
    #[ts(type = "string | null")]
    pub cache_expires_at: Option<Timestamp>,
    /// Freeboard can start a compaction in it.
    pub can_compact: bool,
    /// How a compaction that Freeboard was asked for stands.
    pub compaction: Option<RequestStage>,
    pub autopilot: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RequestStage {
    /// The client has not taken it up yet.
    Sent,
    /// It waits for the turn to end.
    Queued,
    Running,
    Done,
    /// The user pressed Esc, or the client would not.
    Stopped,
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

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS,
)]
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Forecast {
    pub prompts: Range,
    /// Working minutes; pauses do not count.
    pub minutes: Range,
    /// The range that suits the session's state: `1–3 prompts left`, `about 10–25 min left`.
    pub text: String,
}

/// Why now is a good moment to compact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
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
        Self {
            kind,
            path: path.to_string(),
            cause: cause.to_string(),
        }
    }
}

impl Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{}: {}",
            one_line(&self.path, 400),
            one_line(&self.cause, 400)
        )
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

    /// Whether a compaction is on its way, or autopilot will see to one, so that the user need do nothing.
    pub fn is_handled(&self) -> bool {
        let on_its_way = matches!(
            self.compaction,
            Some(RequestStage::Queued | RequestStage::Running)
        );
        on_its_way || (self.autopilot && self.can_compact && !self.headless)
    }

    /// Whether the agent will compact before the user could do anything about it.
    pub fn is_too_late(&self) -> bool {
        self.state == State::Busy && self.fires_at_trigger && self.room() < LAST_STEP
    }

    /// `cache cold in 4 min, then the next prompt re-reads 345k`.
    pub fn cache_countdown(&self, now: Timestamp) -> Option<String> {
        let left = self
            .cache_expires_at
            .filter(|_| matches!(self.state, State::Idle | State::Waiting))?
            .duration_since(now);
        let tokens = short_tokens(self.load());
        Some(match left.as_secs() {
            ..=0 => format!("cache cold, so the next prompt re-reads {tokens}"),
            seconds => format!(
                "cache cold in {} min, then the next prompt re-reads {tokens}",
                (seconds + 59) / 60
            ),
        })
    }

    /// A session that nothing is known of is taken to be over once it is parked.
    pub fn may_be_live(&self) -> bool {
        self.state != State::Ended && !(self.state == State::Unknown && self.parked)
    }

    /// Whether it may colour the icon and notify: yesterday's parked session must not hide today's.
    pub fn counts(&self) -> bool {
        !(self.state == State::Ended || self.muted || self.parked || self.stale)
    }

    /// The repository, with the worktree or branch that tells it from its siblings, and its remote.
    pub fn place(&self) -> String {
        let place = match self.worktree.as_ref().or(self.branch.as_ref()) {
            Some(side) => format!("{} ({side})", self.project),
            None => self.project.clone(),
        };
        let place = one_line(&place, 60);
        self.host
            .as_ref()
            .map_or(place.clone(), |host| format!("{place} on {host}"))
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
        format!(
            "{}{load} of {}{trigger}",
            about(self.estimated),
            about(self.source == Source::Assumed)
        )
    }
}

impl Snapshot {
    pub fn sort(&mut self) {
        self.sessions.sort_by_cached_key(|session| {
            let fullness = std::cmp::Reverse((session.risk, session.percent, session.last_active));
            (
                session.state == State::Ended,
                !session.counts(),
                fullness,
                session.id.clone(),
            )
        });
    }

    /// The session that colours the icon.
    pub fn worst(&self) -> Option<&SessionView> {
        self.sessions.first().filter(|session| session.counts())
    }

    /// `1 session needs you`.
    pub fn headline(&self) -> String {
        let has_lost = |session: &SessionView| {
            session
                .audit
                .is_some_and(|audit| audit.unrestored > 0 && !audit.briefed)
        };
        let is_filling = |session: &SessionView| session.at_risk() && !session.is_handled();
        let counted_sessions = || self.sessions.iter().filter(|session| session.counts());
        let needy = counted_sessions()
            .filter(|session| is_filling(session) || has_lost(session))
            .count();
        match needy {
            1.. if !counted_sessions().any(is_filling) => "A compaction lost something".into(),
            0 if self.blind => "Cannot see your sessions".into(),
            0 if self
                .sessions
                .iter()
                .all(|session| session.state == State::Ended) =>
            {
                "No live sessions".into()
            }
            0 if self.sessions.iter().any(|session| {
                session.parked && session.may_be_live() && session.at_risk() && !session.muted
            }) =>
            {
                "Only parked sessions are nearly full".into()
            }
            0 => "All clear".into(),
            1 => "1 session needs you".into(),
            _ => format!("{} need you", counted(needy, "session")),
        }
    }
}
