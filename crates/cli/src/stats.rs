//! `freeboard stats`: compaction history as a table, JSON or Prometheus text.

use std::fmt::Write;
use std::io::IsTerminal;

use anyhow::Result;
use freeboard_core::metrics::{Histogram, Metrics};
use freeboard_core::snapshot::Risk;
use freeboard_engine::{Engine, Stats, local_time};
use jiff::Timestamp;

use crate::Outcome;
use crate::style::{self, PLAIN, say, say_json};

/// How many of autopilot's latest actions follow the table.
const LISTED_ACTIONS: usize = 5;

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
    let shows_progress = std::io::stderr().is_terminal();
    let problems = engine.history.update(|done, total| {
        if shows_progress && total > 100 {
            eprint!(
                "\r\x1b[K{}",
                if done < total {
                    format!("Reading transcripts: {done} of {total}")
                } else {
                    String::new()
                }
            );
        }
    })?;
    problems
        .iter()
        .chain(&engine.store.problems())
        .for_each(style::warn);
    let stats = engine.history.stats(args.since, args.project.as_deref())?;
    match (args.json, args.prometheus) {
        (true, _) => {
            say_json(&serde_json::json!({"metrics": stats.metrics, "alerts": stats.alerts}))?
        }
        (_, true) => say(prometheus(&stats).trim_end())?,
        _ => say(table(&stats))?,
    }
    Ok(Outcome::attention_if(
        stats
            .alerts
            .iter()
            .any(|alert| alert.level == Risk::Critical),
    ))
}

fn table(
    Stats {
        metrics: m,
        alerts,
        latest,
        ..
    }: &Stats,
) -> String {
    let spread = |histogram: &Histogram| match (histogram.p50, histogram.p95) {
        (Some(p50), Some(p95)) => format!("median {p50:.0}, 95th percentile {p95:.0}"),
        _ => "none yet".into(),
    };
    let rows = [
        (
            "compaction.detected",
            format!(
                "{} ({} automatic, {} manual)",
                m.detected, m.automatic, m.manual
            ),
        ),
        ("compaction.validation.passed", m.passed.to_string()),
        ("compaction.validation.failed", m.failed.to_string()),
        (
            "compaction.validation.unverifiable",
            m.unverifiable.to_string(),
        ),
        (
            "compaction.validation.duration_ms",
            spread(&m.validation_ms),
        ),
        ("compaction.turn_at_compaction", spread(&m.turn)),
        ("compaction.messages_removed", spread(&m.messages_removed)),
        ("compaction.items_restored", m.restored.to_string()),
        (
            "sessions.compacted",
            format!(
                "{} of {} ({:.0}%)",
                m.sessions_compacted,
                m.sessions,
                m.compacted_share * 100.0
            ),
        ),
    ];
    let mut text = style::table(
        ["METRIC", "VALUE"],
        &rows.map(|(name, value)| [(PLAIN, name.into()), (PLAIN, value)]),
    );
    let actions = latest
        .iter()
        .filter_map(|record| Some((record, record.autopilot.as_ref()?)));
    for (index, (record, line)) in actions.take(LISTED_ACTIONS).enumerate() {
        let at = local_time(record.at);
        text += &format!(
            "{}\n{at}  {}  {line}",
            if index == 0 { "\n" } else { "" },
            freeboard_core::text::one_line(&record.project, 40)
        );
    }
    for alert in alerts {
        let (style, level) = (style::of_risk(alert.level), alert.level.id());
        text += &format!(
            "\n\n{style}{level}{style:#}: {}\n  {}",
            alert.message, alert.advice
        );
    }
    text
}

fn prometheus(
    Stats {
        metrics: m, alerts, ..
    }: &Stats,
) -> String {
    let Metrics {
        validation_ms,
        turn,
        messages_removed,
        ..
    } = m;
    let mut text = String::new();
    let mut family = |name: &str, kind: &str, help: &str, samples: Vec<(String, f64)>| {
        _ = writeln!(
            text,
            "# HELP freeboard_{name} {help}\n# TYPE freeboard_{name} {kind}"
        );
        samples
            .iter()
            .for_each(|(suffix, value)| _ = writeln!(text, "freeboard_{name}{suffix} {value}"));
    };
    let counters = [
        ("detected", "Compactions found.", m.detected),
        (
            "automatic",
            "Compactions that the agent started.",
            m.automatic,
        ),
        ("manual", "Compactions that the user asked for.", m.manual),
        (
            "validation_passed",
            "Compactions with no sure loss.",
            m.passed,
        ),
        (
            "validation_failed",
            "Compactions that lost something that matters.",
            m.failed,
        ),
        (
            "validation_unverifiable",
            "Compactions that could not be audited.",
            m.unverifiable,
        ),
        ("validation_crashed", "Audits that crashed.", m.crashed),
        (
            "items_restored",
            "Items that reached the agent again.",
            m.restored as usize,
        ),
    ];
    for (name, help, count) in counters {
        family(
            &format!("compaction_{name}_total"),
            "counter",
            help,
            vec![(String::new(), count as f64)],
        );
    }
    let histograms = [
        (
            "turn_at_compaction",
            "The turn at which a compaction came.",
            turn,
            1.0,
        ),
        (
            "messages_removed",
            "Messages that a compaction removed.",
            messages_removed,
            1.0,
        ),
        (
            "validation_duration_seconds",
            "Time taken to audit a compaction.",
            validation_ms,
            1_000.0,
        ),
    ];
    for (name, help, histogram, unit) in histograms {
        let buckets = histogram.buckets.iter().scan(0, |through, bucket| {
            *through += bucket.count;
            let bound = bucket
                .up_to
                .map_or("+Inf".into(), |bound| (bound / unit).to_string());
            Some((format!("_bucket{{le=\"{bound}\"}}"), *through as f64))
        });
        let totals = [
            ("_sum".into(), histogram.sum / unit),
            ("_count".into(), histogram.count as f64),
        ];
        family(
            &format!("compaction_{name}"),
            "histogram",
            help,
            buckets.chain(totals).collect(),
        );
    }
    family(
        "sessions",
        "gauge",
        "Sessions in the history.",
        vec![(String::new(), m.sessions as f64)],
    );
    family(
        "sessions_compacted_ratio",
        "gauge",
        "Share of sessions that compacted.",
        vec![(String::new(), m.compacted_share)],
    );
    let raised = |level: Risk| {
        (
            format!("{{level=\"{}\"}}", level.id()),
            alerts.iter().filter(|alert| alert.level == level).count() as f64,
        )
    };
    family(
        "health_alerts",
        "gauge",
        "Health alerts now raised.",
        [Risk::Warning, Risk::Critical].map(raised).into(),
    );
    text
}
