//! What the plugin's module reports, and what becomes of a request to compact.

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn report(
    sandbox: &Sandbox,
    session: &TranscriptBuilder,
    occasion: &str,
    mut fields: Value,
) -> Value {
    fields["occasion"] = occasion.into();
    fields["interactive"] = true.into();
    sandbox
        .hook_with(&["--from", "module"], session, "ModuleReport", fields)
        .json()
}

fn limits(window: u64) -> Value {
    json!({
        "limits": {
            "isAutoCompactEnabled": true,
            "rawMaxTokens": window,
            "autoCompactThreshold": window - 33_000,
        },
    })
}

fn at(sandbox: &Sandbox, tokens: u64) -> TranscriptBuilder {
    let mut session = sandbox.builder("s1");
    sandbox.save(
        session
            .prompt("Begin.")
            .reply("Begun.", 20_000)
            .prompt("Go on.")
            .reply("Done.", tokens),
    );
    report(sandbox, &session, "started", json!({}));
    session
}

/// A session for which autopilot has just started a compaction.
fn compacting(sandbox: &Sandbox) -> TranscriptBuilder {
    sandbox.configure("autopilot.enabled = true");
    let session = at(sandbox, 360_000);
    assert!(report(sandbox, &session, "turn_ended", json!({}))["compact"].is_string());
    assert_eq!(sandbox.session("s1")["compaction"], "running");
    session
}

#[test]
fn the_clients_limits_are_believed_only_once_its_process_has_had_a_reply() {
    let sandbox = Sandbox::new();
    let session = at(&sandbox, 145_000);
    for (occasion, window, trigger) in [
        ("woken", 1_000_000, 367_000),
        ("turn_stopped", 1_000_000, 367_000),
        ("turn_ended", 250_000, 217_000),
        ("woken", 250_000, 217_000),
        ("started", 1_000_000, 367_000),
        ("woken", 1_000_000, 367_000),
    ] {
        report(&sandbox, &session, occasion, limits(window));
        assert_eq!(sandbox.session("s1")["trigger"], trigger, "{occasion}");
    }
}

#[test]
fn each_way_of_stopping_is_shown_and_only_a_failure_needs_the_user() {
    let refused = "Error during compaction: Credit balance is too low";
    let table = [
        (
            "not_compacted",
            format!("p: $.session.compact: {refused}"),
            "failed",
            "failed: Credit balance",
        ),
        (
            "compacted",
            refused.into(),
            "failed",
            "failed: Credit balance",
        ),
        (
            "not_compacted",
            "p: $.session.compact: Compaction canceled.".into(),
            "cancelled",
            "was cancelled",
        ),
        (
            "started",
            String::new(),
            "expired",
            "expired: its session ended",
        ),
    ];
    for (occasion, said, kind, words) in table {
        let sandbox = Sandbox::new();
        let mut session = compacting(&sandbox);
        report(&sandbox, &session, occasion, json!({"said": said}));
        let view = sandbox.session("s1");
        assert_eq!(
            [&view["compaction"], &view["compaction_stop"]["kind"]],
            ["stopped", kind]
        );
        assert_eq!(view["needs_you"], kind == "failed");
        sandbox.run(&["check"]).says(words);

        sandbox.save(session.compact("manual", "The user compacted it later."));
        let metrics = &sandbox.run(&["stats", "--json"]).json()["metrics"];
        assert_eq!(
            [
                &metrics["compaction.manual"],
                &metrics["compaction.autopilot"]
            ],
            [1, 0]
        );
    }
}

#[test]
fn a_compaction_that_autopilot_started_is_done_and_counted_as_its_own() {
    let sandbox = Sandbox::new();
    let mut session = compacting(&sandbox);
    sandbox.save(session.compact("manual", "All is well."));
    report(&sandbox, &session, "compacted", json!({}));
    assert_eq!(sandbox.session("s1")["compaction"], "done");
    sandbox.run(&["stats"]).says("0 manual, 1 by autopilot");
}

#[test]
fn keys_that_a_later_release_added_inside_the_notes_are_kept() {
    let sandbox = Sandbox::new();
    compacting(&sandbox);
    let path = sandbox.own.join("sessions/s1/notes.json");
    let read = || serde_json::from_str::<Value>(&sandbox.read(&path)).unwrap();
    let places = ["", "/acting", "/acting/request", "/announced/told"];
    let mut notes = read();
    for place in places {
        notes.pointer_mut(place).unwrap()["later"] = json!({"kept": true});
    }
    sandbox.write(&path, notes.to_string());
    sandbox
        .run(&["autopilot", "off", "--session", "s1"])
        .exits(0);
    let notes = read();
    assert_eq!(notes["acting"]["autopilot"], false);
    for place in places {
        assert_eq!(
            notes.pointer(place).unwrap()["later"]["kept"],
            true,
            "{place}"
        );
    }
}
