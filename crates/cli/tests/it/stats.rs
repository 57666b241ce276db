//! History and its figures.

use std::fs;

use jiff::SignedDuration;
use serde_json::Value;

use crate::hooks::{FORGETFUL, RULE};
use crate::sandbox::Sandbox;

fn compacted(
    sandbox: &Sandbox,
    id: &str,
    days_ago: i64,
    cause: &str,
    summary: &str,
) -> std::path::PathBuf {
    let mut builder = sandbox.builder(id);
    builder.clock -= SignedDuration::from_hours(24 * days_ago);
    builder
        .prompt(&format!("Add discount codes to checkout. {RULE}"))
        .reply("The cart is done.", 20_000);
    sandbox.save(
        builder
            .prompt("Go on.")
            .reply("Done.", 368_000)
            .compact(cause, summary)
            .reply("On.", 30_000),
    )
}

fn metrics(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox.run(&[&["stats", "--json"], flags].concat()).json()["metrics"].clone()
}

#[test]
fn history_counts_each_compaction_once_and_outlives_the_transcripts() {
    let sandbox = Sandbox::new();
    assert_eq!(metrics(&sandbox, &[])["compaction.detected"], 0);
    let original = compacted(&sandbox, "s1", 0, "auto", FORGETFUL);
    compacted(&sandbox, "s2", 9, "manual", &format!("{FORGETFUL} {RULE}"));
    let from_boundary: String = sandbox
        .read(&original)
        .split_inclusive('\n')
        .skip(4)
        .collect();
    sandbox.write(original.with_file_name("fork.jsonl"), from_boundary);

    let first = metrics(&sandbox, &[]);
    let figures = [
        "detected",
        "automatic",
        "manual",
        "validation.passed",
        "validation.failed",
    ];
    assert_eq!(
        figures.map(|name| first[format!("compaction.{name}")].as_u64().unwrap()),
        [2, 1, 1, 1, 1]
    );
    assert_eq!(
        (
            &first["compaction.turn_at_compaction"]["p50"],
            &first["sessions.total"]
        ),
        (&4.into(), &3.into())
    );
    sandbox.write(&original, sandbox.read(&original) + "\n");
    assert_eq!(metrics(&sandbox, &[]), first);
    fs::remove_dir_all(&sandbox.root).unwrap();
    assert_eq!(metrics(&sandbox, &[]), first);

    let detected = |flags: &[&str]| {
        metrics(&sandbox, flags)["compaction.detected"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(
        [
            detected(&["--since", "7d"]),
            detected(&["--since", "2001-01-01"])
        ],
        [1, 2]
    );
    assert_eq!(
        ["shop", ".", "other"].map(|project| detected(&["--project", project])),
        [2, 2, 0]
    );
    sandbox
        .run(&["stats", "--since", "lately"])
        .exits(2)
        .says("7d");
}

#[test]
fn a_dismissal_changes_the_count() {
    let sandbox = Sandbox::new();
    compacted(&sandbox, "s1", 0, "auto", FORGETFUL);
    assert_eq!(metrics(&sandbox, &[])["compaction.validation.failed"], 1);
    let audit = sandbox.run(&["audit", "--json"]).json();
    let lost = audit["compactions"][0]["items"]
        .as_array()
        .unwrap()
        .iter()
        .find(|item| item["status"] == "lost")
        .unwrap();
    sandbox
        .run(&["dismiss", lost["id"].as_str().unwrap()])
        .exits(0);
    assert_eq!(metrics(&sandbox, &[])["compaction.validation.failed"], 0);
}

#[test]
fn a_critical_alert_sets_the_exit_code_and_can_be_moved() {
    let sandbox = Sandbox::new();
    (0..9).for_each(|n| _ = compacted(&sandbox, &format!("s{n}"), 0, "auto", FORGETFUL));
    sandbox.run(&["stats"]).exits(0);
    compacted(&sandbox, "s9", 0, "auto", FORGETFUL);
    sandbox
        .run(&["stats"])
        .exits(1)
        .says("critical: 10 of 10")
        .says("freeboard install")
        .says("compact early");

    let text = sandbox
        .run(&["stats", "--prometheus"])
        .exits(1)
        .says("freeboard_compaction_detected_total 10\n")
        .out;
    assert!(
        text.contains("turn_at_compaction_bucket{le=\"+Inf\"} 10\n")
            && !text.contains("shop")
            && !text.contains("payments")
    );
    sandbox.configure("[health]\nfailed_critical_percent = 100");
    sandbox.run(&["stats"]).exits(0).says("warning: 10 of 10");
}

#[test]
fn history_is_kept_for_the_set_time_counted_from_the_latest_session() {
    let sandbox = Sandbox::new();
    sandbox.configure("[history]\nkeep_days = 30");
    // As after a clock that jumped 400 days ahead.
    compacted(&sandbox, "older", 500, "auto", FORGETFUL);
    compacted(&sandbox, "newer", 400, "auto", FORGETFUL);
    assert_eq!(metrics(&sandbox, &[])["compaction.detected"], 1);
}

#[test]
fn the_advice_on_failed_audits_fits_the_state_of_the_hooks() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.builder("s1");
    session
        .prompt("Add codes.")
        .reply("Looking.", 21_000)
        .prompt("Never write to the payments table.");
    sandbox.save(
        session
            .reply("Understood.", 360_000)
            .compact("auto", "The user asked to add codes."),
    );
    sandbox.configure("[health]\nleast_cases = 1\n");
    sandbox.run(&["stats"]).says("Run `freeboard install`");
    sandbox.run(&["install"]).exits(0);
    sandbox
        .run(&["stats"])
        .says("The hooks restore what a summary drops");
    sandbox.write(
        ".claude/settings.json",
        sandbox.read(".claude/settings.json") + "}",
    );
    sandbox.run(&["stats"]).says("Some hooks are not running");
}
