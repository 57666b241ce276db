//! One followed session, and its view: the gauge held against its limit, its process and the user's settings.

use std::path::Path;

use anyhow::Result;
use freeboard_agents::{Agent, Presence, Registry, Running, Settings, Stamp, Transcript};
use freeboard_core::advice::Course;
use freeboard_core::event::{Detail, Entry, Tokens};
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::{self, AtTrigger, Limit};
use freeboard_core::snapshot::{Problem, ProblemKind, Risk, SessionView, State};
use freeboard_core::text::{counted, grouped};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Flags;
use crate::cursor::{Cached, Cursor, Fold, LONGEST_LINE};
use crate::notes::Notes;
use crate::repo::Repo;
use crate::{Config, Engine};

/// Advice looks at the latest work alone, so text further back than this is stepped over.
const DECODED_TAIL: u64 = 2 << 20;

/// The small state that is kept for every recent session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub gauge: Gauge,
    pub course: Course,
    settings: Settings,
    /// The count of turns when its process was first found gone.
    gone_at: Option<u64>,
}

impl Fold for Watch {
    const EXACT: bool = false;

    fn afresh(&self) -> Self {
        Self::default()
    }

    fn apply(&mut self, entry: &Entry) {
        self.gauge.apply(entry);
        self.course.apply(entry, &self.gauge);
    }

    fn detail(&self, remaining: u64) -> Detail {
        let seeks_title = self.gauge.title().is_none() && self.gauge.turns < 20;
        if seeks_title || remaining < DECODED_TAIL { Detail::Full } else { Detail::Counts }
    }
}

impl Cached for Watch {
    const NAME: &'static str = "gauge";
}

/// All that is known of a session without its ledger.
pub struct Session {
    pub view: SessionView,
    pub limit: Limit,
    pub repo: Repo,
    pub config: std::sync::Arc<Config>,
    pub running: Option<Running>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Explanation {
    pub session: SessionView,
    /// How the trigger was derived, a sentence a step.
    pub steps: Vec<String>,
    /// The trigger that the user set for this one session.
    pub own_trigger: Option<Tokens>,
}

impl Engine {
    /// One session as it is now, with its folded state.
    pub(crate) fn session(&self, transcript: &Transcript, flags: Flags) -> Result<(Session, Watch)> {
        let registry = transcript.root.as_ref().map(|root| transcript.agent.registry(root)).unwrap_or_default();
        let mut cursor = self.fold(transcript)?;
        Ok((self.assess(&mut cursor, &registry, &self.notes(&transcript.id), flags), cursor.fold))
    }

    pub fn explain(&self, transcript: &Transcript, flags: Flags) -> Result<Explanation> {
        let (session, _) = self.session(transcript, flags)?;
        Ok(Explanation {
            session: session.view,
            steps: session.limit.steps,
            own_trigger: self.notes(&transcript.id).trigger,
        })
    }

    /// The registry must have been read before the transcript, so that a session's last lines are not taken for life
    /// after its end.
    pub(crate) fn assess(
        &self,
        cursor: &mut Cursor<Watch>,
        registry: &Registry,
        notes: &Notes,
        flags: Flags,
    ) -> Session {
        let changed = cursor.seen().map_or_else(Timestamp::now, Stamp::time);
        let caught_up = cursor.seen().is_some();
        let (transcript, Watch { gauge, course, settings, gone_at }) = (&cursor.transcript, &mut cursor.fold);
        let repo = Repo::of(Path::new(&gauge.home));
        let reading = self.project_config(Path::new(&gauge.home), &repo.top);
        let config = reading.config;

        let forced = config.limits.of(gauge.model.as_deref());
        let nominal = Agent::nominal(transcript, gauge, settings, notes.knobs.as_ref(), flags.window.or(forced.window));
        let limit = limit::settle(nominal, gauge, notes.trigger.or(forced.trigger).filter(|_| flags.window.is_none()));

        let last_active = gauge.last_active.unwrap_or(changed);
        let parked = Timestamp::now().duration_since(changed).as_secs_f64() >= config.parked_minutes * 60.0;
        let presence = match (registry.presence(&transcript.id, &gauge.place), notes.ended) {
            _ if Agent::is_archived(transcript) || (gauge.place.delegated && gauge.paused) => {
                Presence::Gone(Timestamp::MAX)
            }
            (Presence::Gone(time), ended) => Presence::Gone(time.max(ended.unwrap_or(time))),
            (Presence::Unknown, Some(time)) => Presence::Gone(time),
            (presence, _) => presence,
        };
        let gone = matches!(presence, Presence::Gone(time) if last_active <= time);
        *gone_at = gone_at.or(Some(gauge.turns)).filter(|_| gone && caught_up);
        let state = match &presence {
            Presence::Running(running) => running.state.unwrap_or(if gauge.paused { State::Idle } else { State::Busy }),
            _ if gone && (parked || gone_at.is_none_or(|turns| turns == gauge.turns)) => State::Ended,
            _ => State::Unknown,
        };

        let mut problems: Vec<_> = reading.problem.into_iter().collect();
        problems
            .extend(settings.failures().map(|(path, cause)| Problem::new(ProblemKind::File, path.display(), cause)));
        problems.extend(cursor.skipped.map(|(count, first)| {
            let (lines, most) = (counted(count as usize, "line"), LONGEST_LINE >> 20);
            let cause = format!("{lines} skipped, first line {first}: not JSON, or longer than {most} MiB");
            Problem::new(ProblemKind::File, transcript.path.display(), cause)
        }));
        let (warning_at, critical_at) = thresholds(&limit, &config, flags, &mut problems);
        let early = config.advice.early_warning
            && flags.warn_at.is_none()
            && state != State::Ended
            && course.warns_early(gauge, limit.trigger, state);
        let advice = course.advice(gauge, limit.trigger, state, &config.advice.signals);

        let view = SessionView {
            id: transcript.id.clone(),
            agent: transcript.agent.profile().id.into(),
            agent_name: transcript.agent.profile().name.into(),
            cwd: gauge.home.clone(),
            project: repo.project.clone(),
            worktree: repo.worktree.clone(),
            branch: gauge.place.branch.clone(),
            title: gauge.title().map(String::from),
            model: gauge.model.clone(),
            state,
            tokens: gauge.tokens,
            pending: gauge.pending(),
            peak: gauge.peak,
            estimated: gauge.estimated,
            window: limit.window,
            trigger: limit.trigger,
            source: limit.source,
            fires_at_trigger: limit.at_trigger == AtTrigger::Compacts,
            at_trigger: limit.at_trigger,
            percent: gauge.load() * 100 / limit.trigger,
            risk: Risk::of(gauge.load(), warning_at, critical_at).max(if early { Risk::Warning } else { Risk::Ok }),
            warning_at,
            critical_at,
            compactions: gauge.compactions,
            messages: gauge.turns,
            last_active,
            transcript: transcript.path.display().to_string(),
            headless: gauge.place.headless,
            muted: notes.muted,
            parked,
            stale: false,
            forecast: course.forecast(gauge, limit.trigger, state),
            advice: advice.filter(|_| config.advice.enabled),
            audit: None,
        };
        let running = if let Presence::Running(running) = presence { Some(running) } else { None };
        Session { view, limit, repo, config, running, problems }
    }
}

fn thresholds(limit: &Limit, config: &Config, flags: Flags, problems: &mut Vec<Problem>) -> (Tokens, Tokens) {
    let share = |whole: Tokens, percent: f64| (whole as f64 * percent / 100.0).ceil() as Tokens;
    let mut flagged = |name: &str, percent: Option<f64>| {
        let count = share(limit.window, percent?);
        if count > limit.trigger {
            let (count, window, trigger) = (grouped(count), grouped(limit.window), grouped(limit.trigger));
            let cause = format!("unreachable: that is {count} of a {window} window, past the trigger at {trigger}");
            problems.push(Problem::new(ProblemKind::Config, format_args!("{name} {}", percent?), cause));
        }
        Some(count)
    };
    let warning = flagged("--warn-at", flags.warn_at);
    let critical = flagged("--red-at", flags.red_at)
        .unwrap_or_else(|| share(limit.trigger, config.thresholds.critical).max(warning.unwrap_or(0)));
    (warning.unwrap_or_else(|| share(limit.trigger, config.thresholds.warning)).min(critical), critical)
}
