//! A session's view: the gauge held against its limit, its process and the user's settings.

use std::path::Path;

use anyhow::{Result, ensure};
use freeboard_agents::{
    ClientInProject, InstructionFile, Presence, Process, Registry, Running, Stamp, Transcript,
};
use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::{self, AtTrigger, Limit};
use freeboard_core::request::Request;
use freeboard_core::snapshot::{Problem, ProblemKind, Risk, SessionView, State};
use freeboard_core::text::{counted, grouped};
use freeboard_core::turn::TurnState;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use ts_rs::TS;

use super::arrival::Arrival;
use super::{Flags, SessionFold, Sessions};
use crate::config::Config;
use crate::cursor::{Cursor, LONGEST_LINE};
use crate::repo::Repo;
use crate::roots::system_root;
use crate::state::SessionState;

/// A user who is at a session answers it within this time.
const ANSWERED_WITHIN: SignedDuration = SignedDuration::from_mins(2);
/// A session that is closed within this time of its last line was closed by someone who saw that
/// line.
const CLOSED_WITHIN: SignedDuration = SignedDuration::from_mins(5);

const NO_COUNT: &str = "its latest reply has no count of tokens that this version of Freeboard \
                        can read, so how full it is cannot be told";

/// All that is known of a session without its ledger.
pub struct Session {
    pub view: SessionView,
    pub limit: Limit,
    pub repo: Repo,
    pub config: std::sync::Arc<Config>,
    pub running: Option<Running>,
    /// The file from which its client loads the project's rules.
    pub instructions: InstructionFile,
    pub problems: Vec<Problem>,
    /// How full it is cannot be read, so the view's figures must not be shown.
    pub lacks_count: bool,
}

impl Session {
    /// Fails if the view's figures must not be shown.
    pub fn ensure_counted(&self) -> Result<()> {
        ensure!(!self.lacks_count, "{}: {NO_COUNT}", self.view.transcript);
        Ok(())
    }
}

/// Where a session's trigger comes from.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Explanation {
    /// The session as it is now.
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

    /// How the session's trigger was derived.
    pub fn explain(&self, transcript: &Transcript, flags: Flags) -> Result<Explanation> {
        let (session, _) = self.current(transcript, flags)?;
        session.ensure_counted()?;
        Ok(Explanation {
            session: session.view,
            steps: session.limit.steps,
            own_trigger: self.states.read(&transcript.id).trigger,
        })
    }

    /// Works out all that is known of a session from its cursor. The registry must be read before
    /// the transcript. Otherwise the last lines of a session that has just ended would look like
    /// new activity.
    pub(crate) fn assess(
        &self,
        cursor: &mut Cursor<SessionFold>,
        registry: &Registry,
        saved: &SessionState,
        flags: Flags,
    ) -> Session {
        let changed = cursor.seen().map_or_else(Timestamp::now, Stamp::time);
        let caught_up = cursor.seen().is_some();
        let lacks_count = cursor.lacks_count();
        let transcript = &cursor.transcript;
        let SessionFold {
            gauge,
            advisor,
            turn,
            compaction_id,
            rewinds: _,
            arrival,
            settings,
            gone_at,
        } = &mut cursor.fold;
        let repo = Repo::of(Path::new(&gauge.home));
        let reading = self.config.project(Path::new(&gauge.home), &repo.top);
        let config = reading.config;

        settings.system_root = Some(system_root(&self.context));
        settings.home = self.context.agents_home();
        let forced = config.limits.of(gauge.model.as_deref());
        let mut nominal = transcript.agent.nominal(
            transcript,
            gauge,
            settings,
            saved.knobs.as_ref(),
            flags.window.or(forced.window),
        );
        let client = ClientInProject {
            root: transcript.root.as_deref(),
            version: gauge.place.version.as_deref(),
            top: &repo.top,
            cwd: Path::new(&gauge.home),
        };
        let instructions = transcript.agent.instruction_file(client, settings);
        let report = saved.compactor.report(gauge);
        if let Some((window, trigger)) = report.and_then(|report| report.limits) {
            nominal.take_report(window, trigger);
        }
        let forced_trigger = match flags.window {
            Some(_) => None,
            None => saved.trigger.or(forced.trigger),
        };
        let limit = limit::settle(
            nominal,
            &gauge.without_held(&saved.compactor.held),
            forced_trigger,
        );

        let last_active = gauge.last_active.unwrap_or(changed);
        // On Windows a file that is held open, as Codex holds its own, can grow while its time
        // stays put.
        let quiet = Timestamp::now().duration_since(changed.max(last_active));
        let parked = quiet.as_secs_f64() >= config.parked_minutes * 60.0;
        let presence = presence(transcript, gauge, registry, saved);
        let gone = matches!(presence, Presence::Gone(time) if last_active <= time);
        *gone_at = if gone && caught_up {
            gone_at.or(Some(gauge.turns))
        } else {
            None
        };
        let state = match &presence {
            Presence::Running(running) => running.state.unwrap_or(if gauge.paused {
                State::Idle
            } else if saved.hooks.waiting {
                State::Waiting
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
            let lines = counted(count as usize, "line");
            let most = LONGEST_LINE >> 20;
            let cause =
                format!("{lines} skipped, first line {first}: not JSON, or longer than {most} MiB");
            Problem::new(ProblemKind::File, transcript.path.display(), cause)
        }));
        if lacks_count {
            let path = transcript.path.display();
            problems.push(Problem::new(ProblemKind::File, path, NO_COUNT));
        }
        problems.extend(unreachable_flag("--warn-at", flags.warn_at, &limit));
        problems.extend(unreachable_flag("--red-at", flags.red_at, &limit));
        let (warning_at, critical_at) = thresholds(&limit, &config, flags);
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

        let running = match presence {
            Presence::Running(running) => Some(running),
            _ => None,
        };
        let process = running.as_ref().and_then(|running| running.pid);
        let request = saved.compactor.shown_request(gauge, !live, process);
        let was_handed = saved.hooks.has_handed(gauge.compactions, compaction_id);
        let record = if config.validation.enabled {
            let arrival = if was_handed {
                Arrival::Arrived
            } else {
                *arrival
            };
            // Only a hook or the status line notes a session's knobs.
            arrival.state(saved.knobs.is_some())
        } else {
            None
        };

        let reported_expiry = report.and_then(|report| report.cache_expires_at);
        let cache_expires_at = gauge.cache_expires_at.max(reported_expiry);
        let view = SessionView {
            host: None,
            id: transcript.id.clone(),
            agent: transcript.agent.profile().id.into(),
            from_archive: transcript.is_from_archive(),
            agent_name: transcript.agent.profile().name.into(),
            compact_command: transcript.agent.profile().compact_command.into(),
            instruction_file: instructions.name(),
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
            advice: if config.advice.enabled { advice } else { None },
            audit: None,
            cache_expires_at: if live { cache_expires_at } else { None },
            can_compact: live && (saved.compactor.client.is_some() || has_socket()),
            can_compact_instantly: live
                && saved.compactor.client.is_some()
                && transcript.agent.profile().compacts_instantly,
            compaction: request.as_ref().map(Request::stage),
            compaction_stop: request.as_ref().and_then(Request::stop).cloned(),
            turn: turn.state.clone(),
            record,
            test_failing: advisor.leaves_test_failing(),
            rested: Timestamp::now().duration_since(last_active) >= ANSWERED_WITHIN,
            seen: saved.read_at >= Some(last_active)
                || was_closed_knowingly(gauge, &turn.state, saved.ended, state),
            autopilot: saved
                .compactor
                .autopilot
                .unwrap_or(config.autopilot.enabled),
        };
        Session {
            view,
            limit,
            repo,
            config,
            running,
            instructions,
            problems,
            lacks_count,
        }
    }
}

/// Whether the session's client is running, by its agent's registry and else by what hooks have
/// seen.
fn presence(
    transcript: &Transcript,
    gauge: &Gauge,
    registry: &Registry,
    saved: &SessionState,
) -> Presence {
    let is_finished_subagent = gauge.place.delegated && gauge.paused;
    if transcript.is_from_archive()
        || transcript.agent.is_archived(transcript)
        || is_finished_subagent
    {
        return Presence::Gone(Timestamp::MAX);
    }
    match (registry.presence(&transcript.id, &gauge.place), saved.ended) {
        (Presence::Gone(time), ended) => Presence::Gone(time.max(ended.unwrap_or(time))),
        (Presence::Unknown, Some(time)) => Presence::Gone(time),
        (Presence::Unknown, None) => saved
            .hooks
            .client
            .as_ref()
            .map_or(Presence::Unknown, Process::presence),
        (presence, _) => presence,
    }
}

/// Whether whoever ended the session knew how it stood. `ended` is the time that a hook gave for
/// that.
fn was_closed_knowingly(
    gauge: &Gauge,
    turn: &TurnState,
    ended: Option<Timestamp>,
    state: State,
) -> bool {
    // A subagent answers to its parent.
    if gauge.place.delegated {
        return true;
    }
    if state != State::Ended || gauge.place.headless {
        return false;
    }
    match ended.zip(gauge.last_active) {
        Some((ended, active)) => ended.duration_since(active) < CLOSED_WITHIN,
        None => !matches!(turn, TurnState::Working(_) | TurnState::Failed(_)),
    }
}

/// The loads from which the risk is `warning` and `critical`. A flag gives a share of the window,
/// and a setting gives a share of the trigger.
fn thresholds(limit: &Limit, config: &Config, flags: Flags) -> (Tokens, Tokens) {
    let flagged_warning = flags.warn_at.map(|percent| share(limit.window, percent));
    let critical = match flags.red_at {
        Some(percent) => share(limit.window, percent),
        None => share(limit.trigger, config.thresholds.critical).max(flagged_warning.unwrap_or(0)),
    };
    let warning = flagged_warning.unwrap_or(share(limit.trigger, config.thresholds.warning));
    (warning.min(critical), critical)
}

/// The problem with a flag whose threshold lies past the trigger.
fn unreachable_flag(name: &str, percent: Option<f64>, limit: &Limit) -> Option<Problem> {
    let percent = percent?;
    let count = share(limit.window, percent);
    if count <= limit.trigger {
        return None;
    }
    let [count, window, trigger] = [count, limit.window, limit.trigger].map(grouped);
    let cause =
        format!("unreachable: that is {count} of a {window} window, past the trigger at {trigger}");
    Some(Problem::new(
        ProblemKind::Config,
        format_args!("{name} {percent}"),
        cause,
    ))
}

fn share(whole: Tokens, percent: f64) -> Tokens {
    (whole as f64 * percent / 100.0).ceil() as Tokens
}
