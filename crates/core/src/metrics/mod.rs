//! Figures over many compactions, and the alerts that they raise.

mod health;

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::event::{Cause, Line, Tokens};
use crate::snapshot::Verdict;

pub use self::health::{Alert, HealthLimits, Restoring, alerts};

const COUNT_BOUNDS: [f64; 8] = [25.0, 50.0, 100.0, 200.0, 400.0, 800.0, 1_600.0, 3_200.0];
const MILLISECOND_BOUNDS: [f64; 8] = [5.0, 10.0, 25.0, 50.0, 100.0, 250.0, 1_000.0, 5_000.0];

/// What history keeps of one compaction. It holds no transcript text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PastCompaction {
    /// The session's id.
    pub session: String,
    /// The id of its agent.
    pub agent: String,
    /// The name of its repository.
    pub project: String,
    /// The compaction's line in the transcript.
    pub line: Line,
    /// When it happened.
    #[ts(type = "string")]
    pub at: Timestamp,
    /// Who started it.
    pub cause: Cause,
    /// How many messages the session had had by then.
    pub turn: u64,
    /// How many messages it took out of the context.
    pub messages_removed: u64,
    /// The session's trigger.
    pub trigger: Tokens,
    /// How its summary came out in the audit.
    pub verdict: Verdict,
    /// The audit itself crashed.
    pub crashed: bool,
    /// How long the audit took.
    pub validation_ms: f64,
    /// How many lost or pinned items reached the agent again.
    pub restored: u32,
    /// What autopilot did about it, and why.
    #[serde(default)]
    pub autopilot: Option<String>,
    /// Whether the record reached the agent afterwards. An earlier release did not note it.
    #[serde(default)]
    pub given_back: Option<bool>,
    /// The record stood in place of a summary.
    #[serde(default)]
    pub instant: bool,
}

impl PastCompaction {
    /// Whether autopilot started it. The client records that as it does the user's own command.
    pub fn is_autopilots(&self) -> bool {
        let started = |lines: &String| lines.contains(crate::autopilot::COMPACTS);
        self.cause != Cause::Auto && self.autopilot.as_ref().is_some_and(started)
    }
}

/// Figures over a set of compactions.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Metrics {
    /// How many there were.
    #[serde(rename = "compaction.detected")]
    pub detected: usize,
    /// Those that the client started by itself.
    #[serde(rename = "compaction.automatic")]
    pub automatic: usize,
    /// Those that the user asked for.
    #[serde(rename = "compaction.manual")]
    pub manual: usize,
    /// Those that autopilot started, which are neither of the two above.
    #[serde(rename = "compaction.autopilot")]
    pub autopilot: usize,
    /// Those that made no summary, whoever started them.
    #[serde(rename = "compaction.instant")]
    pub instant: usize,
    /// Those after which the record reached the agent.
    #[serde(rename = "compaction.given_back")]
    pub given_back: usize,
    /// Those after which it is known not to have.
    #[serde(rename = "compaction.not_given_back")]
    pub not_given_back: usize,
    /// Those whose summary passed its audit.
    #[serde(rename = "compaction.validation.passed")]
    pub passed: usize,
    /// Those whose summary failed it.
    #[serde(rename = "compaction.validation.failed")]
    pub failed: usize,
    /// Those whose summary could not be read.
    #[serde(rename = "compaction.validation.unverifiable")]
    pub unverifiable: usize,
    /// Those whose audit crashed.
    #[serde(rename = "compaction.validation.crashed")]
    pub crashed: usize,
    /// How long the audits took.
    #[serde(rename = "compaction.validation.duration_ms")]
    pub validation_ms: Histogram,
    /// How many messages the sessions had had by each.
    #[serde(rename = "compaction.turn_at_compaction")]
    pub turn: Histogram,
    /// How many messages each took out of the context.
    #[serde(rename = "compaction.messages_removed")]
    pub messages_removed: Histogram,
    /// How many lost or pinned items reached the agents again.
    #[serde(rename = "compaction.items_restored")]
    pub restored: u64,
    /// How many sessions there were, compacted or not.
    #[serde(rename = "sessions.total")]
    pub sessions: usize,
    /// How many of them were compacted.
    #[serde(rename = "sessions.compacted")]
    pub sessions_compacted: usize,
    /// The share of sessions that were compacted, from 0 to 1.
    #[serde(rename = "sessions.compacted_share")]
    pub compacted_share: f64,
}

/// How a figure is distributed.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Histogram {
    /// How many values there are.
    pub count: usize,
    /// Their sum.
    pub sum: f64,
    /// Their mean, if there are any.
    pub mean: Option<f64>,
    /// Their median.
    #[serde(serialize_with = "whole_if_it_is")]
    #[ts(type = "number | null")]
    pub p50: Option<f64>,
    /// The value that nineteen in twenty do not exceed.
    #[serde(serialize_with = "whole_if_it_is")]
    #[ts(type = "number | null")]
    pub p95: Option<f64>,
    /// How many fall in each range, the lowest first.
    pub buckets: Vec<Bucket>,
}

/// The values above the bucket before, up to and including `up_to`. The last bucket has no bound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
pub struct Bucket {
    /// The highest value that belongs here.
    pub up_to: Option<f64>,
    /// How many values do.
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

impl Histogram {
    fn of(values: impl Iterator<Item = f64>, bounds: &[f64]) -> Self {
        let mut values: Vec<f64> = values.collect();
        values.sort_by(f64::total_cmp);
        let count = values.len();
        let sum = values.iter().fold(0.0, |sum, value| sum + value);
        let rank = |percent: usize| {
            values
                .get((count * percent).div_ceil(100).saturating_sub(1))
                .copied()
        };
        let mut buckets = Vec::new();
        let mut below = 0;
        for up_to in bounds.iter().copied().map(Some).chain([None]) {
            let through = values.partition_point(|value| up_to.is_none_or(|bound| *value <= bound));
            buckets.push(Bucket {
                up_to,
                count: through - below,
            });
            below = through;
        }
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
    /// The figures over these compactions. `sessions` counts those that never compacted too.
    pub fn of<'a>(
        records: impl Iterator<Item = &'a PastCompaction> + Clone,
        sessions: usize,
    ) -> Self {
        let count = |which: &dyn Fn(&PastCompaction) -> bool| {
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
            instant: count(&|record| record.instant),
            automatic: count(&|record| record.cause == Cause::Auto),
            manual: count(&|record| record.cause == Cause::Manual && !record.is_autopilots()),
            autopilot: count(&PastCompaction::is_autopilots),
            given_back: count(&|record| record.given_back == Some(true)),
            not_given_back: count(&|record| record.given_back == Some(false)),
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
                records.clone().map(|record| record.messages_removed as f64),
                &COUNT_BOUNDS,
            ),
            restored: records.map(|record| u64::from(record.restored)).sum(),
            sessions,
            sessions_compacted,
            compacted_share: sessions_compacted as f64 / sessions.max(1) as f64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
