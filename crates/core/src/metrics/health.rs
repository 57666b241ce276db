//! The alerts that figures over many compactions raise, and what to do about each.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Histogram, Metrics, PastCompaction};
use crate::event::Cause;
use crate::snapshot::Risk;

/// The trigger of a 1M window, for which the turn and message limits are stated.
const FULL_TRIGGER: f64 = 967_000.0;

/// Where each alert begins.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct HealthLimits {
    /// The share of automatic compactions that may fail their audit before a warning.
    pub failed_warning_percent: f64,
    /// The same before a critical alert.
    pub failed_critical_percent: f64,
    /// The earliest turn at which sessions should compact on average, scaled to a 1M window.
    pub mean_turn: f64,
    /// The most messages that nineteen compactions in twenty should remove, scaled likewise.
    pub messages_removed: f64,
    /// The share of sessions that may be compacted automatically.
    pub compacted_percent: f64,
    /// The time within which nineteen audits in twenty should end.
    pub validation_ms: f64,
    /// How many audits may crash.
    pub crashes: u32,
    /// A share or an average over fewer cases than this raises no alert.
    pub least_cases: u32,
}

impl Default for HealthLimits {
    fn default() -> Self {
        Self {
            failed_warning_percent: 10.0,
            failed_critical_percent: 25.0,
            mean_turn: 300.0,
            messages_removed: 400.0,
            compacted_percent: 50.0,
            validation_ms: 1_000.0,
            crashes: 0,
            least_cases: 10,
        }
    }
}

/// A figure that is past its limit.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "HealthAlert")]
pub struct Alert {
    /// How serious it is.
    pub level: Risk,
    /// The key under `[health]` that sets it.
    pub setting: &'static str,
    /// The figure, in a sentence.
    pub message: String,
    /// What to do about it at a terminal.
    pub advice: &'static str,
    /// The same for the window, which has buttons in place of commands.
    pub advice_in_app: &'static str,
    /// Whether it is the hooks that need seeing to.
    pub about_hooks: bool,
    /// It rests on the audit's guesses alone, and the hooks give the record back anyway. The window
    /// shows it quietly.
    pub is_guess: bool,
}

/// What to do about an alert.
#[derive(Clone, Copy, PartialEq)]
enum Remedy {
    Update,
    LocalDisk,
    InstallHooks,
    MendHooks,
    Promote,
    SmallerResults,
    CompactSooner,
    HandOff,
}

impl Remedy {
    fn in_terminal(self) -> &'static str {
        match self {
            Self::InstallHooks => {
                "Run `freeboard install` so that losses are restored, and `freeboard promote` for \
                 rules that last."
            }
            Self::MendHooks => {
                "Some hooks are not running, so losses are not restored. `freeboard doctor` says \
                 why."
            }
            Self::Promote => {
                "The hooks restore what a summary drops. For rules that last, use `freeboard \
                 promote`."
            }
            Self::CompactSooner => {
                "One summary cannot hold that much. Compact it yourself at milestones, with \
                 `freeboard prepare`."
            }
            Self::HandOff => "Start a new session for each task, from `freeboard handoff`.",
            Self::Update | Self::LocalDisk | Self::SmallerResults => self.in_app(),
        }
    }

    fn in_app(self) -> &'static str {
        match self {
            Self::Update => "That is a fault in Freeboard. Update it, or report it.",
            Self::LocalDisk => {
                "Hooks give up after two seconds. Keep transcripts on a local disk, and start \
                 afresh more often."
            }
            Self::InstallHooks => "Without the hooks, nothing gives back what a summary drops.",
            Self::MendHooks => {
                "Some hooks are not running, so nothing gives back what a summary drops."
            }
            Self::Promote => {
                "The hooks give back what a summary drops. Open a compaction below to keep one of \
                 its rules for good."
            }
            Self::SmallerResults => {
                "Large tool results are filling the context. Read files in parts, and hand \
                 searches to subagents."
            }
            Self::CompactSooner => {
                "One summary cannot hold that much. Press Compact yourself at milestones."
            }
            Self::HandOff => "Start a new session for each task, with Hand off.",
        }
    }
}

/// Whether the hooks give back what a compaction drops, on which the advice about failed audits
/// depends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Restoring {
    /// No hooks are installed.
    NotInstalled,
    /// Some are installed, and do not run.
    Stopped,
    /// They run.
    Working,
}

/// The alerts that these compactions raise, the critical ones first.
pub fn alerts(
    records: &[PastCompaction],
    sessions: usize,
    limits: &HealthLimits,
    restoring: Restoring,
) -> Vec<Alert> {
    let automatic: Vec<&PastCompaction> = records
        .iter()
        .filter(|record| record.cause == Cause::Auto)
        .collect();
    let health = Health {
        limits,
        all: Metrics::of(records.iter(), sessions),
        auto: Metrics::of(automatic.iter().copied(), sessions),
        automatic,
    };
    let alerts = [
        health.crashes(),
        health.slow_audits(),
        health.failed_audits(restoring),
        health.early_compactions(),
        health.large_compactions(),
        health.compacted_sessions(),
    ];
    alerts.into_iter().flatten().collect()
}

impl Alert {
    fn new(level: Risk, setting: &'static str, message: String, remedy: Remedy) -> Self {
        Self {
            level,
            setting,
            message,
            advice: remedy.in_terminal(),
            advice_in_app: remedy.in_app(),
            about_hooks: matches!(remedy, Remedy::InstallHooks | Remedy::MendHooks),
            is_guess: remedy == Remedy::Promote,
        }
    }
}

/// The figures and their limits. Each check is a method.
struct Health<'a> {
    limits: &'a HealthLimits,
    /// The figures over every compaction, which say how Freeboard itself is doing.
    all: Metrics,
    /// Only automatic compactions count against the user: a manual one is what Freeboard asks for.
    automatic: Vec<&'a PastCompaction>,
    /// The figures over those.
    auto: Metrics,
}

impl Health<'_> {
    fn is_enough(&self, cases: usize) -> bool {
        cases >= self.limits.least_cases.max(1) as usize
    }

    /// A figure of the automatic compactions, as it would be in a 1M window.
    fn scaled(&self, figure: fn(&PastCompaction) -> u64) -> Histogram {
        let scale = |record: &&PastCompaction| {
            figure(record) as f64 * FULL_TRIGGER / record.trigger.max(1) as f64
        };
        Histogram::of(self.automatic.iter().map(scale), &[])
    }

    fn crashes(&self) -> Option<Alert> {
        let Metrics {
            crashed, detected, ..
        } = self.all;
        if crashed <= self.limits.crashes as usize {
            return None;
        }
        let message = format!("Validation crashed on {crashed} of {detected} compactions.");
        Some(Alert::new(
            Risk::Critical,
            "crashes",
            message,
            Remedy::Update,
        ))
    }

    fn slow_audits(&self) -> Option<Alert> {
        let milliseconds = self.all.validation_ms.p95?;
        if !self.is_enough(self.all.detected) || milliseconds <= self.limits.validation_ms {
            return None;
        }
        let seconds = milliseconds / 1_000.0;
        let message = format!("One audit in twenty takes {seconds:.1} s or more.");
        Some(Alert::new(
            Risk::Critical,
            "validation_ms",
            message,
            Remedy::LocalDisk,
        ))
    }

    fn failed_audits(&self, restoring: Restoring) -> Option<Alert> {
        let failed = self.auto.failed;
        let judged = self.auto.passed + failed;
        if !self.is_enough(judged) {
            return None;
        }
        let is_over = |percent: f64| failed as f64 * 100.0 > percent * judged as f64;
        let (level, setting) = if is_over(self.limits.failed_critical_percent) {
            (Risk::Critical, "failed_critical_percent")
        } else if is_over(self.limits.failed_warning_percent) {
            (Risk::Warning, "failed_warning_percent")
        } else {
            return None;
        };
        let message = format!("{failed} of {judged} automatic compactions failed validation.");
        let remedy = match restoring {
            Restoring::NotInstalled => Remedy::InstallHooks,
            Restoring::Stopped => Remedy::MendHooks,
            Restoring::Working => Remedy::Promote,
        };
        Some(Alert::new(level, setting, message, remedy))
    }

    fn early_compactions(&self) -> Option<Alert> {
        let scaled = self.scaled(|record| record.turn).mean?;
        if !self.is_enough(self.auto.detected) || scaled >= self.limits.mean_turn {
            return None;
        }
        let real = self.auto.turn.mean?;
        let message = format!(
            "Sessions compact early: at turn {real:.0} on average, \
             or {scaled:.0} scaled to a 1M window."
        );
        Some(Alert::new(
            Risk::Warning,
            "mean_turn",
            message,
            Remedy::SmallerResults,
        ))
    }

    fn large_compactions(&self) -> Option<Alert> {
        let scaled = self.scaled(|record| record.messages_removed).p95?;
        if !self.is_enough(self.auto.detected) || scaled <= self.limits.messages_removed {
            return None;
        }
        let real = self.auto.messages_removed.p95?;
        let message = format!(
            "One compaction in twenty removes {real:.0} messages or more, \
             or {scaled:.0} scaled to a 1M window."
        );
        Some(Alert::new(
            Risk::Warning,
            "messages_removed",
            message,
            Remedy::CompactSooner,
        ))
    }

    fn compacted_sessions(&self) -> Option<Alert> {
        let Metrics {
            sessions,
            sessions_compacted,
            compacted_share,
            ..
        } = self.auto;
        if !self.is_enough(sessions) || compacted_share * 100.0 <= self.limits.compacted_percent {
            return None;
        }
        let message =
            format!("{sessions_compacted} of {sessions} sessions were compacted automatically.");
        Some(Alert::new(
            Risk::Warning,
            "compacted_percent",
            message,
            Remedy::HandOff,
        ))
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::snapshot::Verdict;

    /// `count` healthy automatic compactions on a 1M window, the first `changed` of them changed.
    fn raised(
        count: usize,
        changed: usize,
        change: impl Fn(&mut PastCompaction),
    ) -> Vec<(Risk, &'static str)> {
        let mut records: Vec<_> = (0..count)
            .map(|session| PastCompaction {
                session: session.to_string(),
                agent: String::new(),
                project: String::new(),
                line: 1,
                at: Timestamp::UNIX_EPOCH,
                cause: Cause::Auto,
                turn: 350,
                messages_removed: 350,
                trigger: 967_000,
                verdict: Verdict::Passed,
                crashed: false,
                validation_ms: 9.0,
                restored: 0,
                autopilot: None,
                given_back: None,
                instant: false,
            })
            .collect();
        records[..changed].iter_mut().for_each(change);
        alerts(&records, 40, &HealthLimits::default(), Restoring::Working)
            .iter()
            .map(|alert| (alert.level, alert.setting))
            .collect()
    }

    #[test]
    fn failures_alert_only_past_their_share_and_with_enough_cases() {
        let fail = |record: &mut PastCompaction| record.verdict = Verdict::Failed;
        assert_eq!(raised(20, 2, fail), []);
        assert_eq!(
            raised(20, 5, fail),
            [(Risk::Warning, "failed_warning_percent")]
        );
        assert_eq!(
            raised(20, 6, fail),
            [(Risk::Critical, "failed_critical_percent")]
        );
        assert_eq!(raised(9, 9, fail), []);
    }

    #[test]
    fn turns_and_messages_are_scaled_by_the_trigger() {
        assert_eq!(
            raised(10, 10, |record| record.turn = 60),
            [(Risk::Warning, "mean_turn")]
        );
        assert_eq!(
            raised(10, 10, |r| (r.turn, r.messages_removed, r.trigger) =
                (60, 60, 167_000)),
            []
        );
        assert_eq!(
            raised(10, 10, |record| record.trigger = 167_000),
            [(Risk::Warning, "messages_removed")]
        );
    }

    #[test]
    fn manual_compactions_do_not_count_against_the_user() {
        assert_eq!(
            raised(21, 0, |_| {}),
            [(Risk::Warning, "compacted_percent")]
        );
        assert_eq!(
            raised(30, 30, |r| (r.cause, r.turn, r.verdict) =
                (Cause::Manual, 5, Verdict::Failed)),
            []
        );
    }

    #[test]
    fn faults_in_validation_are_critical() {
        assert_eq!(
            raised(1, 1, |record| record.crashed = true),
            [(Risk::Critical, "crashes")]
        );
        assert_eq!(
            raised(10, 1, |record| record.validation_ms = 1_200.0),
            [(Risk::Critical, "validation_ms")]
        );
    }
}
