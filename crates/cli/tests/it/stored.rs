//! What an earlier release stored opens whole. A fixture is never edited: a new format gets a new
//! one.

use std::fs;
use std::path::Path;

use freeboard_engine::{Context, Engine};
use serde_json::json;

use crate::sandbox::{Sandbox, checkout, context_of};

#[test]
fn format_1_opens_whole() {
    let sandbox = Sandbox::new();
    let fixture = checkout().join("tests/fixtures/format-1");
    for name in ["config.toml", "freeboard.db", "sessions/s1/notes.json"] {
        sandbox.write(
            sandbox.own.join(name),
            fs::read(fixture.join(name)).unwrap(),
        );
    }
    // With no transcript, these come from the store alone.
    let metrics = sandbox.run(&["stats", "--json"]).exits(0).json()["metrics"].clone();
    assert_eq!(
        [
            &metrics["compaction.detected"],
            &metrics["compaction.validation.passed"]
        ],
        [1, 1]
    );

    let builder = sandbox.builder("s1");
    sandbox.write(
        builder.path(&sandbox.root),
        fs::read(fixture.join("s1.jsonl")).unwrap(),
    );
    let session = sandbox.session("s1");
    assert_eq!(
        [&session["trigger"], &session["warning_at"]],
        [250_000, 175_000]
    );
    let audit = sandbox.run(&["audit", "s1", "--json"]).exits(0).json()["compactions"][0].clone();
    let dismissed = audit["items"]
        .as_array()
        .unwrap()
        .iter()
        .find(|item| item["dismissed"] == "changed")
        .unwrap();
    assert_eq!(dismissed["text"], "Never touch the payments table.");
    let brief = context_of(&sandbox.hook(&builder, "SessionStart", json!({"source": "compact"})));
    assert!(brief.contains("Coupons expire at midnight UTC."), "{brief}");
}

#[test]
fn format_2_opens_whole() {
    let sandbox = Sandbox::new();
    let fixture = checkout().join("tests/fixtures/format-2");
    for name in [
        "config.toml",
        "freeboard.db",
        "freeboard.begun",
        "sessions/s1/notes.json",
    ] {
        sandbox.write(
            sandbox.own.join(name),
            fs::read(fixture.join(name)).unwrap(),
        );
    }
    sandbox
        .run(&["pins"])
        .exits(0)
        .says("We never use Celery here.")
        .says("Coupons expire at midnight UTC.");
    let stats = sandbox
        .run(&["stats", "--json", "--project", "shop"])
        .exits(0)
        .json();
    assert_eq!(stats["metrics"]["compaction.detected"], 1);
    // The handoff that `s2` took outlives the transcript of `s1`.
    sandbox.save(
        sandbox
            .builder("s2")
            .prompt("Carry on.")
            .reply("Done.", 20_000),
    );
    sandbox
        .run(&["handoff", "s2"])
        .exits(0)
        .says("carried on from")
        .says("Never touch the payments table.");

    sandbox.write(
        sandbox.builder("s1").path(&sandbox.root),
        fs::read(fixture.join("s1.jsonl")).unwrap(),
    );
    let first = sandbox.session("s1");
    let second = sandbox.session("s2");
    assert_eq!(
        [&first["trigger"], &first["warning_at"]],
        [250_000, 175_000]
    );
    assert_eq!([&first["autopilot"], &second["autopilot"]], [false, true]);
}

#[test]
fn format_3_opens_whole() {
    let sandbox = Sandbox::new();
    let fixture = checkout().join("tests/fixtures/format-3");
    let archived = ["s1", "past0", "past1", "past2", "recorded"]
        .map(|id| format!("archive/claude-code/{id}.archive.zst"));
    let others = [
        "config.toml",
        "freeboard.db",
        "freeboard.begun",
        "forgotten/gone",
        "sessions/s1/notes.json",
    ];
    for name in archived.iter().map(String::as_str).chain(others) {
        sandbox.write(
            sandbox.own.join(name),
            fs::read(fixture.join(name)).unwrap(),
        );
    }
    sandbox
        .run(&["pins"])
        .exits(0)
        .says("We never use Celery here.")
        .says("Coupons expire at midnight UTC.");
    sandbox
        .run(&["handoff", "--list"])
        .says("Add discount codes");
    sandbox
        .run(&["show", "s1"])
        .says("Never touch the payments table.")
        .says("Going on.");
    let audit = sandbox.run(&["audit", "recorded", "--json"]).json();
    assert_eq!(
        (
            audit["compactions"].as_array().unwrap().len(),
            &audit["skipped_lines"]
        ),
        (2, &json!(0))
    );

    // Of its two lessons one is dismissed, and a fourth session that typed them is forgotten.
    sandbox.save(sandbox.builder("gone").prompt("The quokka is back."));
    sandbox
        .run(&["recall", "quokka", "--all"])
        .says("Nothing in any session");
    let engine = Engine::new(Context::scratch(&sandbox.home));
    let lessons = engine.lessons.list(Path::new("/tmp/demo/shop")).unwrap();
    let listed: Vec<_> = lessons
        .iter()
        .map(|lesson| (lesson.text.as_str(), lesson.sessions))
        .collect();
    assert_eq!(listed, [("Use pnpm instead of npm.", 3)]);

    let every_event = fs::File::open(fixture.join("every-event.jsonl")).unwrap();
    sandbox.write(
        sandbox.own.join("archive/codex/every.archive.zst"),
        zstd::encode_all(every_event, 0).unwrap(),
    );
    assert_eq!(
        sandbox.run(&["audit", "every", "--json"]).json()["skipped_lines"],
        0
    );
}
