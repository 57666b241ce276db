//! `freeboard stats`: compaction history as a table, JSON or Prometheus text.

use anyhow::Result;
use freeboard_core::metrics::Histogram;
use freeboard_core::snapshot::Risk;
use freeboard_engine::{Engine, Stats, local_time};
use jiff::Timestamp;

use crate::Outcome;
use crate::prometheus;
use crate::style::{self, PLAIN, say, say_json};

/// How many of autopilot's latest actions follow the table.
const LISTED_ACTIONS: usize = 5;
/// The most characters that a project's name takes there.
const PROJECT_CHARS: usize = 40;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long, conflicts_with = "prometheus")]
    json: bool,
    /// Print Prometheus text, for a textfile collector
    #[arg(long)]
    prometheus: bool,
    /// Only since a date (2026-12-01), a time, or so long ago (7d, 12h)
    #[arg(long, value_name = "WHEN", value_parser = crate::since::parse)]
    since: Option<Timestamp>,
    /// Only one repository, by its name or a folder in it
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
}

pub fn run(engine: &Engine, args: &Args) -> Result<Outcome> {
    engine.config.user()?;
    let problems = engine
        .history
        .update(style::progress("Reading transcripts"))?;
    problems
        .iter()
        .chain(&engine.store.problems())
        .for_each(style::warn);
    let stats = engine.history.stats(args.since, args.project.as_deref())?;
    match (args.json, args.prometheus) {
        (true, _) => {
            say_json(&serde_json::json!({"metrics": stats.metrics, "alerts": stats.alerts}))?
        }
        (_, true) => say(prometheus::text(&stats).trim_end())?,
        _ => say(table(&stats))?,
    }
    Ok(Outcome::attention_if(
        stats
            .alerts
            .iter()
            .any(|alert| alert.level == Risk::Critical),
    ))
}

fn table(stats: &Stats) -> String {
    let Stats {
        metrics,
        alerts,
        latest,
        ..
    } = stats;
    let spread = |histogram: &Histogram| match (histogram.p50, histogram.p95) {
        (Some(p50), Some(p95)) => format!("median {p50:.0}, 95th percentile {p95:.0}"),
        _ => "none yet".into(),
    };
    let rows = [
        (
            "compaction.detected",
            format!(
                "{} ({} automatic, {} manual, {} by autopilot)",
                metrics.detected, metrics.automatic, metrics.manual, metrics.autopilot
            ),
        ),
        ("compaction.instant", metrics.instant.to_string()),
        ("compaction.given_back", metrics.given_back.to_string()),
        (
            "compaction.not_given_back",
            metrics.not_given_back.to_string(),
        ),
        ("compaction.validation.passed", metrics.passed.to_string()),
        ("compaction.validation.failed", metrics.failed.to_string()),
        (
            "compaction.validation.unverifiable",
            metrics.unverifiable.to_string(),
        ),
        (
            "compaction.validation.duration_ms",
            spread(&metrics.validation_ms),
        ),
        ("compaction.turn_at_compaction", spread(&metrics.turn)),
        (
            "compaction.messages_removed",
            spread(&metrics.messages_removed),
        ),
        ("compaction.items_restored", metrics.restored.to_string()),
        (
            "sessions.compacted",
            format!(
                "{} of {} ({:.0}%)",
                metrics.sessions_compacted,
                metrics.sessions,
                metrics.compacted_share * 100.0
            ),
        ),
    ];
    let mut text = style::table(
        ["METRIC", "VALUE"],
        &rows.map(|(name, value)| [(PLAIN, name.into()), (PLAIN, value)]),
    );
    let actions = latest
        .iter()
        .map(|listed| &listed.record)
        .filter_map(|record| Some((record, record.autopilot.as_ref()?)));
    for (index, (record, line)) in actions.take(LISTED_ACTIONS).enumerate() {
        let at = local_time(record.at);
        text += &format!(
            "{}\n{at}  {}  {line}",
            if index == 0 { "\n" } else { "" },
            freeboard_core::text::one_line(&record.project, PROJECT_CHARS)
        );
    }
    for alert in alerts {
        let style = style::of_risk(alert.level);
        let level = alert.level.id();
        text += &format!(
            "\n\n{style}{level}{style:#}: {}\n  {}",
            alert.message, alert.advice
        );
    }
    text
}
