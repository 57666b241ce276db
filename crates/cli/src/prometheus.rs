//! The history's figures in Prometheus's text format.

use freeboard_core::metrics::{Histogram, Metrics};
use freeboard_core::snapshot::Risk;
use freeboard_engine::Stats;

/// Every metric, for a textfile collector.
pub fn text(stats: &Stats) -> String {
    let metrics = &stats.metrics;
    let mut page = Page::default();
    page.counters(metrics);
    page.histogram(
        "turn_at_compaction",
        "The turn at which a compaction came.",
        &metrics.turn,
        1.0,
    );
    page.histogram(
        "messages_removed",
        "Messages that a compaction removed.",
        &metrics.messages_removed,
        1.0,
    );
    page.histogram(
        "validation_duration_seconds",
        "Time taken to audit a compaction.",
        &metrics.validation_ms,
        MILLISECONDS_A_SECOND,
    );
    page.gauge(
        "sessions",
        "Sessions in the history.",
        metrics.sessions as f64,
    );
    page.gauge(
        "sessions_compacted_ratio",
        "Share of sessions that compacted.",
        metrics.compacted_share,
    );
    page.family("health_alerts", "gauge", "Health alerts now raised.");
    for level in [Risk::Warning, Risk::Critical] {
        let raised = stats.alerts.iter().filter(|alert| alert.level == level);
        let name = format!("health_alerts{{level=\"{}\"}}", level.id());
        page.sample(&name, raised.count() as f64);
    }
    page.0
}

const MILLISECONDS_A_SECOND: f64 = 1_000.0;

/// The text so far.
#[derive(Default)]
struct Page(String);

impl Page {
    /// Begins a family of samples.
    fn family(&mut self, name: &str, kind: &str, help: &str) {
        self.0 += &format!("# HELP freeboard_{name} {help}\n# TYPE freeboard_{name} {kind}\n");
    }

    fn sample(&mut self, name: &str, value: f64) {
        self.0 += &format!("freeboard_{name} {value}\n");
    }

    fn gauge(&mut self, name: &str, help: &str, value: f64) {
        self.family(name, "gauge", help);
        self.sample(name, value);
    }

    fn counters(&mut self, metrics: &Metrics) {
        let counters = [
            ("detected", "Compactions found.", metrics.detected),
            (
                "automatic",
                "Compactions that the agent started.",
                metrics.automatic,
            ),
            (
                "manual",
                "Compactions that the user asked for.",
                metrics.manual,
            ),
            (
                "autopilot",
                "Compactions that autopilot started.",
                metrics.autopilot,
            ),
            ("instant", "Compactions with no summary.", metrics.instant),
            (
                "given_back",
                "Compactions after which the record reached the agent.",
                metrics.given_back,
            ),
            (
                "not_given_back",
                "Compactions after which it did not.",
                metrics.not_given_back,
            ),
            (
                "validation_passed",
                "Compactions with no sure loss.",
                metrics.passed,
            ),
            (
                "validation_failed",
                "Compactions that lost something that matters.",
                metrics.failed,
            ),
            (
                "validation_unverifiable",
                "Compactions that could not be audited.",
                metrics.unverifiable,
            ),
            (
                "validation_crashed",
                "Audits that crashed.",
                metrics.crashed,
            ),
            (
                "items_restored",
                "Items that reached the agent again.",
                metrics.restored as usize,
            ),
        ];
        for (name, help, count) in counters {
            let name = format!("compaction_{name}_total");
            self.family(&name, "counter", help);
            self.sample(&name, count as f64);
        }
    }

    /// `unit` is how many of the histogram's units make one of the metric's.
    fn histogram(&mut self, name: &str, help: &str, histogram: &Histogram, unit: f64) {
        let name = format!("compaction_{name}");
        self.family(&name, "histogram", help);
        let mut through = 0;
        for bucket in &histogram.buckets {
            through += bucket.count;
            let bound = match bucket.up_to {
                Some(bound) => (bound / unit).to_string(),
                None => "+Inf".into(),
            };
            self.sample(&format!("{name}_bucket{{le=\"{bound}\"}}"), through as f64);
        }
        self.sample(&format!("{name}_sum"), histogram.sum / unit);
        self.sample(&format!("{name}_count"), histogram.count as f64);
    }
}
