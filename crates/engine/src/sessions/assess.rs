//! One followed session, and its view: the gauge held against its limit, its process and the user's settings.

use std::path::Path;

use anyhow::Result;
use freeboard_agents::{Presence, Registry, Running, Settings, Stamp, Transcript};
use freeboard_core::advice::Advisor;
use freeboard_core::event::{Detail, Entry, Tokens};
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::{self, AtTrigger, Limit};
use freeboard_core::snapshot::{Problem, ProblemKind, Risk, SessionView, State};
use freeboard_core::text::{counted, grouped};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Flags, Sessions};
use crate::config::Config;
use crate::cursor::{Cached, Cursor, Fold, LONGEST_LINE};
use crate::repo::Repo;
use crate::roots::system_root;
use crate::state::SessionState;

/// Advice needs only the latest work, so text more than this many bytes from the end is not decoded.
const DECODED_TAIL: u64 = 2 << 20;

/// The small state that is kept for every recent session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SessionFold {
    pub gauge: Gauge,
    pub advisor: Advisor,
    settings: Settings,
    /// The count of turns when its process was first found gone. More turns after that mean that it runs elsewhere.
    gone_at: Option<u64>,
}

impl Fold for SessionFold {
    const EXACT: bool = false;

    fn afresh(&self) -> Self {
        Self::default()
    }

    fn apply(&mut self, entry: &Entry) {
        self.gauge.apply(entry);
        self.advisor.apply(entry, &self.gauge);
    }

    fn detail(&self, remaining: u64) -> Detail {
        if self.gauge.seeks_title() || remaining < DECODED_TAIL {
            Detail::Full
        } else {
            Detail::Counts
        }
    }
}

impl Cached for SessionFold {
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

impl Sessions {
    /// One session as it is now, with its folded state.
    pub(crate) fn current(
        &self,
        transcript: &Transcript,
        flags: Flags,
    ) -> Result<(Session, SessionFold)> {
        let registry = transcript
            .root
            .as_ref()
            .map(|root| transcript.agent.registry(root))
            .unwrap_or_default();
        let mut cursor = self.cache.fold(transcript)?;
        Ok((
            self.assess(
                &mut cursor,
                &registry,
                &self.states.read(&transcript.id),
                flags,
            ),
            cursor.fold,
        ))
    }

    pub fn explain(&self, transcript: &Transcript, flags: Flags) -> Result<Explanation> {
        let (session, _) = self.current(transcript, flags)?;
        Ok(Explanation {
            session: session.view,
            steps: session.limit.steps,
            own_trigger: self.states.read(&transcript.id).trigger,
        })
    }

    /// The registry must be read before the transcript. Otherwise the last lines of a session that has just ended
    /// would look like new activity.
    pub(crate) fn assess(
        &self,
        cursor: &mut Cursor<SessionFold>,
        registry: &Registry,
        saved: &SessionState,
        flags: Flags,
    ) -> Session {
        let changed = cursor.seen().map_or_else(Timestamp::now, Stamp::time);
        let caught_up = cursor.seen().is_some();
        let (
            transcript,
            SessionFold {
                gauge,
                advisor,
                settings,
                gone_at,
            },
        ) = (&cursor.transcript, &mut cursor.fold);
        let repo = Repo::of(Path::new(&gauge.home));
        let reading = self.config.project(Path::new(&gauge.home), &repo.top);
        let config = reading.config;

        settings.system_root = Some(system_root(&self.context));
        let forced = config.limits.of(gauge.model.as_deref());
        let mut nominal = transcript.agent.nominal(
            transcript,
            gauge,
            settings,
            saved.knobs.as_ref(),
            flags.window.or(forced.window),
        );
        let report = saved.acting.report(gauge);
        report
            .and_then(|report| report.limits)
            .into_iter()
            .for_each(|(window, trigger)| nominal.take_report(window, trigger));
        let limit = limit::settle(
            nominal,
            &gauge.without_held(&saved.acting.held),
            saved
                .trigger
                .or(forced.trigger)
                .filter(|_| flags.window.is_none()),
        );

        let last_active = gauge.last_active.unwrap_or(changed);
        // On Windows a file that is held open, as Codex holds its own, can grow while its time stays put.
        let quiet = Timestamp::now().duration_since(changed.max(last_active));
        let parked = quiet.as_secs_f64() >= config.parked_minutes * 60.0;
        let presence = match (registry.presence(&transcript.id, &gauge.place), saved.ended) {
            _ if transcript.agent.is_archived(transcript)
                || (gauge.place.delegated && gauge.paused) =>
            {
                Presence::Gone(Timestamp::MAX)
            }
            (Presence::Gone(time), ended) => Presence::Gone(time.max(ended.unwrap_or(time))),
            (Presence::Unknown, Some(time)) => Presence::Gone(time),
            (presence, _) => presence,
        };
        let gone = matches!(presence, Presence::Gone(time) if last_active <= time);
        *gone_at = gone_at.or(Some(gauge.turns)).filter(|_| gone && caught_up);
        let state = match &presence {
            Presence::Running(running) => running.state.unwrap_or(if gauge.paused {
                State::Idle
            } else {
                State::Busy
            }),
            _ if gone && (parked || gone_at.is_none_or(|turns| turns == gauge.turns)) => {
                State::Ended
            }
            _ => State::Unknown,
        };

        let mut problems: Vec<_> = reading.problem.into_iter().collect();
        problems.extend(
            settings
                .failures()
                .map(|(path, cause)| Problem::new(ProblemKind::File, path.display(), cause)),
        );
        problems.extend(cursor.skipped.map(|(count, first)| {
            let (lines, most) = (counted(count as usize, "line"), LONGEST_LINE >> 20);
            let cause =
                format!("{lines} skipped, first line {first}: not JSON, or longer than {most} MiB");
            Problem::new(ProblemKind::File, transcript.path.display(), cause)
        }));
        let (warning_at, critical_at) = thresholds(&limit, &config, flags, &mut problems);
        let early = config.advice.early_warning
            && flags.warn_at.is_none()
            && state != State::Ended
            && advisor.warns_early(gauge, limit.trigger, state);
        let advice = advisor.advice(gauge, limit.trigger, state, &config.advice.signals);

        let live = state != State::Ended;
        let has_socket = || {
            !gauge.place.headless
                && transcript
                    .root
                    .as_ref()
                    .is_some_and(|root| transcript.agent.control_socket(root).is_some())
        };

        let view = SessionView {
            host: None,
            id: transcript.id.clone(),
            agent: transcript.agent.profile().id.into(),
            agent_name: transcript.agent.profile().name.into(),
            compact_command: transcript.agent.profile().compact_command.into(),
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
            estimated: gauge.is_estimate(),
            window: limit.window,
            trigger: limit.trigger,
            source: limit.source,
            fires_at_trigger: limit.at_trigger == AtTrigger::Compacts,
            at_trigger: limit.at_trigger,
            percent: gauge.load() * 100 / limit.trigger,
            risk: Risk::of(gauge.load(), warning_at, critical_at).max(if early {
                Risk::Warning
            } else {
                Risk::Ok
            }),
            warning_at,
            critical_at,
            compactions: gauge.compactions,
            messages: gauge.turns,
            last_active,
            transcript: transcript.path.display().to_string(),
            headless: gauge.place.headless,
            muted: saved.muted,
            parked,
            stale: false,
            forecast: advisor.forecast(gauge, limit.trigger, state),
            advice: advice.filter(|_| config.advice.enabled),
            audit: None,
            cache_expires_at: gauge
                .cache_expires_at
                .max(report.and_then(|report| report.cache_expires_at))
                .filter(|_| live),
            can_compact: live && (saved.acting.client.is_some() || has_socket()),
            compaction: saved.acting.stage(gauge, Timestamp::now()).filter(|_| live),
            autopilot: saved.acting.autopilot.unwrap_or(config.autopilot.enabled),
        };
        let running = if let Presence::Running(running) = presence {
            Some(running)
        } else {
            None
        };
        Session {
            view,
            limit,
            repo,
            config,
            running,
            problems,
        }
    }
}

fn thresholds(
    limit: &Limit,
    config: &Config,
    flags: Flags,
    problems: &mut Vec<Problem>,
) -> (Tokens, Tokens) {
    let share = |whole: Tokens, percent: f64| (whole as f64 * percent / 100.0).ceil() as Tokens;
    let mut flagged = |name: &str, percent: Option<f64>| {
        let count = share(limit.window, percent?);
        if count > limit.trigger {
            let (count, window, trigger) = (
                grouped(count),
                grouped(limit.window),
                grouped(limit.trigger),
            );
            let cause = format!(
                "unreachable: that is {count} of a {window} window, past the trigger at {trigger}"
            );
            problems.push(Problem::new(
                ProblemKind::Config,
                format_args!("{name} {}", percent?),
                cause,
            ));
        }
        Some(count)
    };
    let warning = flagged("--warn-at", flags.warn_at);
    let critical = flagged("--red-at", flags.red_at).unwrap_or_else(|| {
        share(limit.trigger, config.thresholds.critical).max(warning.unwrap_or(0))
    });
    (
        warning
            .unwrap_or_else(|| share(limit.trigger, config.thresholds.warning))
            .min(critical),
        critical,
    )
}
