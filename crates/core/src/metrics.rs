//! Figures over many compactions, and the alerts that they raise.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::event::{Cause, Line, Tokens};
use crate::snapshot::{Risk, Verdict};

/// The trigger of a 1M window, for which the turn and message limits are stated.
const FULL_TRIGGER: f64 = 967_000.0;
const COUNT_BOUNDS: [f64; 8] = [25.0, 50.0, 100.0, 200.0, 400.0, 800.0, 1_600.0, 3_200.0];
const MILLISECOND_BOUNDS: [f64; 8] = [5.0, 10.0, 25.0, 50.0, 100.0, 250.0, 1_000.0, 5_000.0];

/// What history keeps of one compaction. It holds no transcript text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "PastCompaction")]
pub struct Record {
    pub session: String,
    pub agent: String,
    pub project: String,
    pub line: Line,
    #[ts(type = "string")]
    pub at: Timestamp,
    pub cause: Cause,
    pub turn: u64,
    pub messages_removed: u64,
    pub trigger: Tokens,
    pub verdict: Verdict,
    pub crashed: bool,
    pub validation_ms: f64,
    pub restored: u32,
    /// What autopilot did about it, and why.
    #[serde(default)]
    pub autopilot: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Metrics {
    #[serde(rename = "compaction.detected")]
    pub detected: usize,
    #[serde(rename = "compaction.automatic")]
    pub automatic: usize,
    #[serde(rename = "compaction.manual")]
    pub manual: usize,
    #[serde(rename = "compaction.validation.passed")]
    pub passed: usize,
    #[serde(rename = "compaction.validation.failed")]
    pub failed: usize,
    #[serde(rename = "compaction.validation.unverifiable")]
    pub unverifiable: usize,
    #[serde(rename = "compaction.validation.crashed")]
    pub crashed: usize,
    #[serde(rename = "compaction.validation.duration_ms")]
    pub validation_ms: Histogram,
    #[serde(rename = "compaction.turn_at_compaction")]
    pub turn: Histogram,
    #[serde(rename = "compaction.messages_removed")]
    pub messages_removed: Histogram,
    #[serde(rename = "compaction.items_restored")]
    pub restored: u64,
    #[serde(rename = "sessions.total")]
    pub sessions: usize,
    #[serde(rename = "sessions.compacted")]
    pub sessions_compacted: usize,
    /// From 0 to 1.
    #[serde(rename = "sessions.compacted_share")]
    pub compacted_share: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Histogram {
    pub count: usize,
    pub sum: f64,
    pub mean: Option<f64>,
    #[serde(serialize_with = "whole_if_it_is")]
    #[ts(type = "number | null")]
    pub p50: Option<f64>,
    #[serde(serialize_with = "whole_if_it_is")]
    #[ts(type = "number | null")]
    pub p95: Option<f64>,
    pub buckets: Vec<Bucket>,
}

/// The values above the bucket before, up to and including `up_to`. The last bucket has no bound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
pub struct Bucket {
    pub up_to: Option<f64>,
    pub count: usize,
}

fn whole_if_it_is<S: serde::Serializer>(
    value: &Option<f64>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) if value.fract() == 0.0 => serializer.serialize_u64(*value as u64),
        _ => value.serialize(serializer),
    }
}

/// Where each alert begins.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct HealthLimits {
    pub failed_warning_percent: f64,
    pub failed_critical_percent: f64,
    pub mean_turn: f64,
    pub messages_removed: f64,
    pub compacted_percent: f64,
    pub validation_ms: f64,
    pub crashes: u32,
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

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "HealthAlert")]
pub struct Alert {
    pub level: Risk,
    /// The key under `[health]` that sets it.
    pub setting: &'static str,
    pub message: String,
    pub advice: &'static str,
}

impl Histogram {
    fn of(values: impl Iterator<Item = f64>, bounds: &[f64]) -> Self {
        let mut values: Vec<f64> = values.collect();
        values.sort_by(f64::total_cmp);
        let (count, sum) = (
            values.len(),
            values.iter().fold(0.0, |sum, value| sum + value),
        );
        let rank = |percent: usize| {
            values
                .get((count * percent).div_ceil(100).saturating_sub(1))
                .copied()
        };
        let mut below = 0;
        let bucket = |up_to: Option<f64>| {
            let through = values.partition_point(|value| up_to.is_none_or(|bound| *value <= bound));
            Bucket {
                up_to,
                count: through - std::mem::replace(&mut below, through),
            }
        };
        let buckets = bounds
            .iter()
            .copied()
            .map(Some)
            .chain([None])
            .map(bucket)
            .collect();
        Self {
            count,
            sum,
            mean: (count > 0).then(|| sum / count as f64),
            p50: rank(50),
            p95: rank(95),
            buckets,
        }
    }
}

impl Metrics {
    /// `sessions` counts those that never compacted too.
    pub fn of<'a>(records: impl Iterator<Item = &'a Record> + Clone, sessions: usize) -> Self {
        let count = |which: &dyn Fn(&Record) -> bool| {
            records.clone().filter(|record| which(record)).count()
        };
        let sessions_compacted = records
            .clone()
            .map(|record| &record.session)
            .collect::<HashSet<_>>()
            .len();
        let sessions = sessions.max(sessions_compacted);
        Self {
            detected: count(&|_| true),
            automatic: count(&|record| record.cause == Cause::Auto),
            manual: count(&|record| record.cause == Cause::Manual),
            passed: count(&|record| record.verdict == Verdict::Passed),
            failed: count(&|record| record.verdict == Verdict::Failed),
            unverifiable: count(&|record| record.verdict == Verdict::Unverifiable),
            crashed: count(&|record| record.crashed),
            validation_ms: Histogram::of(
                records.clone().map(|record| record.validation_ms),
                &MILLISECOND_BOUNDS,
            ),
            turn: Histogram::of(
                records.clone().map(|record| record.turn as f64),
                &COUNT_BOUNDS,
            ),
            messages_removed: Histogram::of(
                records.clone().map(|r| r.messages_removed as f64),
                &COUNT_BOUNDS,
            ),
            restored: records.map(|record| u64::from(record.restored)).sum(),
            sessions,
            sessions_compacted,
            compacted_share: sessions_compacted as f64 / sessions.max(1) as f64,
        }
    }
}

/// Whether the hooks give back what a compaction drops, on which the advice about failed audits depends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Restoring {
    NotInstalled,
    Stopped,
    Working,
}

/// Critical ones first. Only automatic compactions count against the user: a manual one is what Freeboard asks for.
pub fn alerts(
    records: &[Record],
    sessions: usize,
    limits: &HealthLimits,
    restoring: Restoring,
) -> Vec<Alert> {
    let automatic = records.iter().filter(|record| record.cause == Cause::Auto);
    let (all, auto) = (
        Metrics::of(records.iter(), sessions),
        Metrics::of(automatic.clone(), sessions),
    );
    let scaled = |figure: fn(&Record) -> u64| {
        Histogram::of(
            automatic
                .clone()
                .map(|record| figure(record) as f64 * FULL_TRIGGER / record.trigger.max(1) as f64),
            &[],
        )
    };
    let enough = |cases: usize| cases >= limits.least_cases.max(1) as usize;
    let mut alerts = Vec::new();
    let mut raise = |level, setting, message, advice| {
        alerts.push(Alert {
            level,
            setting,
            message,
            advice,
        })
    };

    if all.crashed > limits.crashes as usize {
        let message = format!(
            "Validation crashed on {} of {} compactions.",
            all.crashed, all.detected
        );
        raise(
            Risk::Critical,
            "crashes",
            message,
            "That is a fault in Freeboard. Update it, or report it.",
        );
    }
    if let Some(time) = all
        .validation_ms
        .p95
        .filter(|time| enough(all.detected) && *time > limits.validation_ms)
    {
        let message = format!("One audit in twenty takes {:.1} s or more.", time / 1_000.0);
        let advice = "Hooks give up after two seconds. Keep transcripts on a local disk, and start afresh more often.";
        raise(Risk::Critical, "validation_ms", message, advice);
    }
    let judged = auto.passed + auto.failed;
    let levels = [
        (
            Risk::Critical,
            "failed_critical_percent",
            limits.failed_critical_percent,
        ),
        (
            Risk::Warning,
            "failed_warning_percent",
            limits.failed_warning_percent,
        ),
    ];
    let over = |(.., limit): &(_, _, f64)| {
        enough(judged) && auto.failed as f64 * 100.0 > limit * judged as f64
    };
    if let Some((level, setting, _)) = levels.into_iter().find(over) {
        let message = format!(
            "{} of {judged} automatic compactions failed validation.",
            auto.failed
        );
        let advice = match restoring {
            Restoring::NotInstalled => {
                "Run `freeboard install` so that losses are restored, and `freeboard promote` for rules that last."
            }
            Restoring::Stopped => {
                "Some hooks are not running, so losses are not restored. `freeboard doctor` says why."
            }
            Restoring::Working => {
                "The hooks restore what a summary drops. For rules that last, use `freeboard promote`."
            }
        };
        raise(level, setting, message, advice);
    }
    if let Some(mean) = scaled(|r| r.turn)
        .mean
        .filter(|mean| enough(auto.detected) && *mean < limits.mean_turn)
    {
        let real = auto.turn.mean.unwrap_or(mean);
        let message = format!(
            "Sessions compact early: at turn {real:.0} on average, or {mean:.0} scaled to a 1M window."
        );
        let advice = "Large tool results are filling the context. Read files in parts, and hand searches to subagents.";
        raise(Risk::Warning, "mean_turn", message, advice);
    }
    let removed = scaled(|record| record.messages_removed).p95;
    if let Some(most) =
        removed.filter(|most| enough(auto.detected) && *most > limits.messages_removed)
    {
        let real = auto.messages_removed.p95.unwrap_or(most);
        let message = format!(
            "One compaction in twenty removes {real:.0} messages or more, or {most:.0} scaled to a 1M window."
        );
        let advice = "One summary cannot hold that much. Compact it yourself at milestones, with `freeboard prepare`.";
        raise(Risk::Warning, "messages_removed", message, advice);
    }
    if enough(auto.sessions) && auto.compacted_share * 100.0 > limits.compacted_percent {
        let message = format!(
            "{} of {} sessions were compacted automatically.",
            auto.sessions_compacted, auto.sessions
        );
        raise(
            Risk::Warning,
            "compacted_percent",
            message,
            "Start a new session for each task, from `freeboard handoff`.",
        );
    }
    alerts
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `count` healthy automatic compactions on a 1M window, the first `changed` of them changed.
    fn raised(
        count: usize,
        changed: usize,
        change: impl Fn(&mut Record),
    ) -> Vec<(Risk, &'static str)> {
        let mut records: Vec<_> = (0..count)
            .map(|session| Record {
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
        let fail = |record: &mut Record| record.verdict = Verdict::Failed;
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

    #[test]
    fn a_histogram_counts_each_value_once() {
        let histogram = Histogram::of((1..=100).map(f64::from), &[25.0, 50.0]);
        assert_eq!(
            (histogram.p50, histogram.p95, histogram.mean),
            (Some(50.0), Some(95.0), Some(50.5))
        );
        assert_eq!(
            histogram
                .buckets
                .iter()
                .map(|bucket| bucket.count)
                .collect::<Vec<_>>(),
            [25, 25, 50]
        );
    }
}
