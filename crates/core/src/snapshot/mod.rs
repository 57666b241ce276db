//! Every session at one moment: what the tray, the panel, notifications and `check` all draw from.

mod need;

use std::cmp::Reverse;
use std::fmt::{self, Display};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::need::{Need, NeedKind};
use crate::event::Tokens;
use crate::limit::{AtTrigger, Source};
use crate::request::{RequestStage, Stop};
use crate::text::{counted, one_line, short_tokens};
use crate::turn::TurnState;

/// Nine replies in ten add less than this.
const LAST_STEP: Tokens = 3_000;
/// The most characters that are shown of a problem's path, and of its cause.
const PROBLEM_CHARS: usize = 400;
/// The most characters that a session's place and its title take in its name.
const PLACE_CHARS: usize = 60;
const TITLE_CHARS: usize = 48;

/// Every session at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Snapshot {
    /// Those that need the user first, then the fullest, then those that do not count, then the
    /// ended.
    pub sessions: Vec<SessionView>,
    /// What keeps Freeboard from seeing or helping as it should.
    pub problems: Vec<Problem>,
    /// The folders that were searched.
    pub roots: Vec<String>,
    /// Sessions may be missing: no folder could be read, or the watcher stopped.
    pub blind: bool,
    /// The last full check.
    #[ts(type = "string")]
    pub checked_at: Timestamp,
}

/// Something that is wrong, and that the user may be able to mend.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Problem {
    /// What sort of thing it concerns.
    pub kind: ProblemKind,
    /// The file, folder or remote that it concerns.
    pub path: String,
    /// What is wrong, in words.
    pub cause: String,
}

/// The sorts of thing that a problem concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    /// A folder of transcripts.
    Folder,
    /// One transcript.
    File,
    /// Freeboard's settings.
    Config,
    /// Freeboard's database.
    Store,
    /// The hooks in an agent's settings.
    Hooks,
    /// Another machine.
    Remote,
}

/// All that is shown of one session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct SessionView {
    /// The id that its agent gave it.
    pub id: String,
    /// The name of the remote that it runs on.
    pub host: Option<String>,
    /// The agent's id, such as `claude-code`.
    pub agent: String,
    /// The agent's name as people write it.
    pub agent_name: String,
    /// Its transcript has gone, and this is read from Freeboard's archive.
    pub from_archive: bool,
    /// What the user types in that agent to compact.
    pub compact_command: String,
    /// The name of the file from which its agent loads the project's rules.
    pub instruction_file: String,
    /// The folder that it works in.
    pub cwd: String,
    /// The repository's name, which all its worktrees share.
    pub project: String,
    /// The folder's name, where it is a linked worktree.
    pub worktree: Option<String>,
    /// The git branch there.
    pub branch: Option<String>,
    /// Its name, a generated title or its first prompt, masked and on one line.
    pub title: Option<String>,
    /// The model of its latest replies.
    pub model: Option<String>,
    /// What its client is doing.
    pub state: State,
    /// The context's size at the latest reply.
    pub tokens: Tokens,
    /// An estimate of what has entered the context since.
    pub pending: Tokens,
    /// The largest that any of its contexts has been.
    pub peak: Tokens,
    /// The size rests on an estimate, and not on the API's count.
    pub estimated: bool,
    /// The size of context that its client works with.
    pub window: Tokens,
    /// The load at which its client compacts or stops.
    pub trigger: Tokens,
    /// Where the trigger comes from.
    #[serde(rename = "trigger_source")]
    pub source: Source,
    /// Its client compacts by itself on reaching the trigger.
    pub fires_at_trigger: bool,
    /// What its client does at the trigger.
    pub at_trigger: AtTrigger,
    /// Tokens and pending, in whole per cent of the trigger.
    pub percent: u64,
    /// How near it is to the trigger.
    pub risk: Risk,
    /// The load from which its risk is `warning`.
    pub warning_at: Tokens,
    /// The load from which its risk is `critical`.
    pub critical_at: Tokens,
    /// How many compactions it has had.
    pub compactions: u64,
    /// How many prompts, replies and tool results it has had.
    pub messages: u64,
    /// When it last grew.
    #[ts(type = "string")]
    pub last_active: Timestamp,
    /// The path of its transcript.
    pub transcript: String,
    /// A script started it, with nobody at the keyboard.
    pub headless: bool,
    /// The user asked not to be told about it.
    pub muted: bool,
    /// It has not grown for a while.
    pub parked: bool,
    /// Its folder or its remote cannot be reached; these are the last figures seen.
    pub stale: bool,
    /// The prompts and minutes that it has left.
    pub forecast: Option<Forecast>,
    /// Why now is a good moment to compact it, if it is.
    pub advice: Option<Advice>,
    /// How its latest compaction came out.
    pub audit: Option<AuditNote>,
    /// When its prompt cache goes cold, after which the next prompt re-reads the whole context.
    #[ts(type = "string | null")]
    pub cache_expires_at: Option<Timestamp>,
    /// Freeboard can start a compaction in it.
    pub can_compact: bool,
    /// Whether it can be asked for an instant compaction, which needs the plugin's module.
    #[serde(default)]
    pub can_compact_instantly: bool,
    /// How a compaction that Freeboard was asked for stands.
    pub compaction: Option<RequestStage>,
    /// How that request ended, where it is `Stopped`.
    pub compaction_stop: Option<Stop>,
    /// Autopilot is on for it.
    pub autopilot: bool,
    /// How its latest turn stands.
    pub turn: TurnState,
    /// What became of the record after its latest compaction. `None` before the first, and where
    /// the record is off.
    pub record: Option<RecordState>,
    /// The last test that its latest turn ran failed.
    pub test_failing: bool,
    /// Nothing has happened in it for a few minutes, so its user may have left.
    pub rested: bool,
    /// Its user knows how it ended: they closed it themselves, or marked it as read.
    pub seen: bool,
}

/// Whether the record reached the agent after a compaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RecordState {
    /// The transcript shows that it did.
    GivenBack,
    /// The agent has made no request since, and the hooks will give it with the next.
    Due,
    /// The agent has gone on without it, or no hook is there to give it.
    NotGivenBack,
}

/// What a session's client is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It is in the middle of a turn.
    Busy,
    /// It waits for the next prompt.
    Idle,
    /// It waits for an approval or an answer.
    Waiting,
    /// It has exited.
    Ended,
    /// Nothing tells.
    #[default]
    Unknown,
}

/// How near a session is to its trigger.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS,
)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    /// It is below the warning line.
    #[default]
    Ok,
    /// It is past the warning line, or its next turn may not fit.
    Warning,
    /// It is past the critical line.
    Critical,
}

/// The likely range of a figure, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Range {
    /// The least that is likely.
    pub low: u32,
    /// The most that is likely.
    pub high: u32,
}

/// What is left before the trigger.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Forecast {
    /// How many more prompts fit.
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
    /// The compaction's line in the transcript.
    pub line: u64,
    /// How its summary came out.
    pub verdict: Verdict,
    /// Sure losses that nothing has restored and the user has not dismissed.
    pub unrestored: u32,
    /// Items that reached the agent again.
    pub restored: u32,
    /// A brief arrived, so the hooks are at work and will send whatever it lacked.
    pub briefed: bool,
}

/// How a compaction's summary came out in its audit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Nothing that matters was surely lost.
    Passed,
    /// Something that matters was lost, changed or invented.
    Failed,
    /// The summary could not be read.
    Unverifiable,
}

impl Problem {
    /// A problem of this kind with `path`.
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
            one_line(&self.path, PROBLEM_CHARS),
            one_line(&self.cause, PROBLEM_CHARS)
        )
    }
}

impl Risk {
    /// The risk at this load.
    pub fn of(load: Tokens, warning_at: Tokens, critical_at: Tokens) -> Self {
        if load >= critical_at {
            Self::Critical
        } else if load >= warning_at {
            Self::Warning
        } else {
            Self::Ok
        }
    }

    /// The name that JSON has for it.
    pub fn id(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Warning => "warning",
            Self::Critical => "critical",
        }
    }

    /// The words that people are shown.
    pub fn words(self) -> &'static str {
        match self {
            Self::Ok => "Fine",
            Self::Warning => "Getting close",
            Self::Critical => "Compact now",
        }
    }
}

impl State {
    /// The word that people are shown.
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
    /// What its next request would hold.
    pub fn load(&self) -> Tokens {
        self.tokens + self.pending
    }

    /// How many tokens are left before the trigger.
    pub fn room(&self) -> Tokens {
        self.trigger.saturating_sub(self.load())
    }

    /// What sessions are ordered by, where neither needs the user more.
    fn fullness(&self) -> (Risk, u64, Timestamp) {
        (self.risk, self.percent, self.last_active)
    }

    /// Whether it sets `check`'s exit code.
    pub fn at_risk(&self) -> bool {
        self.state != State::Ended && self.risk != Risk::Ok
    }

    /// Whether a compaction is on its way, or autopilot will see to one, so that the user need do
    /// nothing.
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

    /// When an idle session's prompt cache goes cold, and what that costs: `cache cold in 4 min,
    /// then the next prompt re-reads 345k`.
    pub fn cache_countdown(&self, now: Timestamp) -> Option<String> {
        if !matches!(self.state, State::Idle | State::Waiting) {
            return None;
        }
        let left = self.cache_expires_at?.duration_since(now);
        let tokens = short_tokens(self.load());
        Some(match left.as_secs() {
            ..=0 => format!("cache cold, so the next prompt re-reads {tokens}"),
            seconds => format!(
                "cache cold in {} min, then the next prompt re-reads {tokens}",
                seconds.unsigned_abs().div_ceil(60)
            ),
        })
    }

    /// Whether it may still be running. A session that nothing is known of is taken to be over once
    /// it is parked.
    pub fn may_be_live(&self) -> bool {
        self.state != State::Ended && !(self.state == State::Unknown && self.parked)
    }

    /// Whether its fullness may colour the icon and notify: yesterday's parked session must not
    /// hide today's.
    pub fn counts(&self) -> bool {
        !(self.state == State::Ended || self.muted || self.parked || self.stale)
    }

    /// The repository, with the worktree or branch that tells it from its siblings, and its remote.
    pub fn place(&self) -> String {
        let place = match self.worktree.as_ref().or(self.branch.as_ref()) {
            Some(side) => format!("{} ({side})", self.project),
            None => self.project.clone(),
        };
        let place = one_line(&place, PLACE_CHARS);
        match &self.host {
            Some(host) => format!("{place} on {host}"),
            None => place,
        }
    }

    /// Its place and its title: `shop (feat/codes): Discount codes`.
    pub fn name(&self) -> String {
        match &self.title {
            Some(title) => format!("{}: {}", self.place(), one_line(title, TITLE_CHARS)),
            None => self.place(),
        }
    }

    /// `345k of 367k`, with `~` before whichever figure is not measured.
    pub fn fill(&self) -> String {
        let about = |unsure: bool| if unsure { "~" } else { "" };
        let load = short_tokens(self.load());
        let trigger = short_tokens(self.trigger);
        format!(
            "{}{load} of {}{trigger}",
            about(self.estimated),
            about(self.source == Source::Assumed)
        )
    }
}

impl Snapshot {
    /// Puts the sessions in the order in which they are shown.
    pub fn sort(&mut self) {
        self.sessions.sort_by_cached_key(|session| {
            let need = session.need_kind();
            (
                need.is_none(),
                session.state == State::Ended,
                !need.is_some_and(NeedKind::is_standstill),
                !session.counts(),
                Reverse(session.fullness()),
                session.id.clone(),
            )
        });
    }

    /// The fullest session that counts, which colours the icon.
    pub fn worst(&self) -> Option<&SessionView> {
        let counted = self.sessions.iter().filter(|session| session.counts());
        counted.min_by_key(|session| Reverse(session.fullness()))
    }

    /// The sessions that need the user, each with its reason.
    pub fn needy(&self) -> impl Iterator<Item = (&SessionView, NeedKind)> {
        self.sessions
            .iter()
            .filter_map(|session| Some((session, session.need_kind()?)))
    }

    /// The state of all sessions in a few words: `1 session needs you`.
    pub fn headline(&self) -> String {
        let has_ended = |session: &SessionView| session.state == State::Ended;
        let is_parked_full = |session: &SessionView| {
            session.parked && session.may_be_live() && session.at_risk() && !session.muted
        };
        match self.needy().count() {
            0 if self.blind => "Cannot see your sessions".into(),
            0 if self.sessions.iter().all(has_ended) => "No live sessions".into(),
            0 if self.sessions.iter().any(is_parked_full) => {
                "Only parked sessions are nearly full".into()
            }
            0 => "All clear".into(),
            1 => "1 session needs you".into(),
            needy => format!("{} need you", counted(needy, "session")),
        }
    }
}
