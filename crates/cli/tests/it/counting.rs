//! Counts and limits that similar tools get wrong.

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// The session after one small exchange and then `rest`.
fn after(
    sandbox: &Sandbox,
    client: &str,
    model: &str,
    rest: impl FnOnce(&mut TranscriptBuilder),
) -> Value {
    let mut builder = sandbox.builder("s1");
    builder.version = client.into();
    builder.model = model.into();
    rest(
        builder
            .prompt("Add codes.")
            .reply("Starting.", 20_000)
            .prompt("Go on."),
    );
    sandbox.save(&mut builder);
    sandbox.session("s1")
}

fn today(rest: impl FnOnce(&mut TranscriptBuilder)) -> Value {
    after(&Sandbox::new(), "2.1.358", "claude-opus-5-6", rest)
}

fn reply(id: &str, model: &str, [write, read, output]: [u64; 3]) -> Value {
    let usage = json!({
        "input_tokens": 0, "cache_creation_input_tokens": write, "cache_read_input_tokens": read, "output_tokens": output,
    });
    json!({
        "type": "assistant",
        "message": {"id": id, "model": model, "content": [], "usage": usage},
    })
}

#[track_caller]
fn has(session: &Value, fields: Value) {
    for (name, value) in fields.as_object().unwrap() {
        assert_eq!(session[name], *value, "{name} in {session:#}");
    }
}

#[test]
fn an_api_error_is_not_a_reply() {
    let session = today(|s| {
        _ = s
            .reply("Done.", 150_000)
            .chained(reply("e", "<synthetic>", [0, 0, 0]))
    });
    has(
        &session,
        json!({"tokens": 150_000, "compactions": 0, "model": "claude-opus-5-6"}),
    );
}

#[test]
fn a_cache_miss_is_not_a_compaction() {
    let session = today(|s| {
        _ = s
            .reply("Done.", 149_000)
            .chained(reply("m", "claude-opus-5-6", [130_000, 20_000, 0]))
    });
    has(&session, json!({"tokens": 150_000, "compactions": 0}));
}

#[test]
fn a_reply_over_several_lines_counts_once() {
    let line = |output| reply("m", "claude-opus-5-6", [0, 100_000, output]);
    let session = today(|s| _ = s.chained(line(5)).chained(line(90)).chained(line(700)));
    has(
        &session,
        json!({"tokens": 100_700, "peak": 100_700, "messages": 4}),
    );
}

#[test]
fn a_boundary_clears_the_warning_with_an_estimate() {
    let session = after(&Sandbox::new(), "2.1.358", "claude-sonnet-4-6", |s| {
        _ = s.reply("Done.", 160_000).boundary("manual")
    });
    has(
        &session,
        json!({"risk": "ok", "estimated": true, "compactions": 1, "peak": 160_000}),
    );
    assert!((15_000..40_000).contains(&session["tokens"].as_u64().unwrap()));
}

#[test]
fn a_fall_without_a_boundary_is_not_a_compaction() {
    let session = today(|s| {
        _ = s
            .reply("Done.", 150_000)
            .prompt("Next.")
            .reply("Done.", 125_000)
    });
    has(
        &session,
        json!({"tokens": 125_000, "peak": 150_000, "compactions": 0}),
    );
}

#[test]
fn an_old_client_is_taken_to_have_the_smaller_window_until_it_shows_otherwise() {
    let old = |tokens| {
        after(&Sandbox::new(), "2.1.100", "claude-opus-4-6", |s| {
            _ = s.reply("Done.", tokens)
        })
    };
    has(
        &old(160_000),
        json!({"risk": "critical", "trigger": 167_000, "trigger_source": "assumed"}),
    );
    has(
        &old(436_000),
        json!({"risk": "ok", "window": 1_000_000, "trigger_source": "observed"}),
    );
}

#[test]
fn a_configured_window_holds_however_the_file_was_saved() {
    for text in [
        "{\"autoCompactWindow\": 200000}",
        "\u{feff}{\r\n  \"autoCompactWindow\": 200000\r\n}\r\n",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(".claude/settings.json", text);
        let session = after(&sandbox, "2.1.358", "claude-opus-5-6", |s| {
            _ = s.reply("Done.", 160_000)
        });
        has(
            &session,
            json!({"risk": "critical", "trigger": 167_000, "trigger_source": "settings"}),
        );
        sandbox
            .run(&["explain"])
            .exits(0)
            .says("autoCompactWindow")
            .says("167,000");
    }
}

#[test]
fn two_early_compactions_outrank_a_setting() {
    let with = |early: &[u64]| {
        let sandbox = Sandbox::new();
        sandbox.write(
            ".claude/settings.json",
            r#"{"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "40"}}"#,
        );
        after(&sandbox, "2.1.358", "claude-opus-5-6", |s| {
            for tokens in early {
                s.reply("Done.", *tokens)
                    .compact("auto", "Codes.")
                    .prompt("Go on.")
                    .reply("Done.", 30_000);
            }
        })
    };
    has(
        &with(&[195_000]),
        json!({"trigger": 392_000, "trigger_source": "settings"}),
    );
    has(
        &with(&[195_000, 196_000]),
        json!({"trigger": 195_000, "trigger_source": "observed"}),
    );
}

#[test]
fn with_auto_compaction_off_the_session_will_stop() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", r#"{"autoCompactEnabled": false}"#);
    let session = after(&sandbox, "2.1.358", "claude-sonnet-4-6", |s| {
        _ = s.reply("Done.", 170_000)
    });
    has(
        &session,
        json!({"trigger": 177_000, "fires_at_trigger": false}),
    );
    sandbox.run(&["check"]).exits(1).says("before it stops");
}

#[test]
fn a_session_with_no_reply_has_used_nothing() {
    let sandbox = Sandbox::new();
    sandbox.save(sandbox.builder("s1").prompt("Add codes."));
    has(
        &sandbox.session("s1"),
        json!({"tokens": 0, "percent": 0, "risk": "ok", "title": "Add codes."}),
    );
}

#[test]
fn a_cleared_session_has_ended() {
    let sandbox = Sandbox::new();
    let mut a = sandbox.builder("a");
    let mut b = sandbox.builder("b");
    sandbox.save(
        a.prompt("Add codes.")
            .reply("Done.", 20_000)
            .reply("Done.", 350_000),
    );
    sandbox.save(b.wait(60).prompt("Fix the footer.").reply("Done.", 20_000));
    b.register(&sandbox.root, std::process::id(), "idle")
        .unwrap();
    has(
        &sandbox.session("a"),
        json!({"state": "ended", "risk": "critical"}),
    );
    has(
        &sandbox.session("b"),
        json!({"state": "idle", "tokens": 20_000}),
    );
    sandbox.run(&["check"]).exits(0);
}

#[test]
fn file_order_rules_and_strange_records_draw_no_complaint() {
    let sandbox = Sandbox::new();
    let session = after(&sandbox, "2.1.358", "claude-opus-5-6", |s| {
        s.reply("Done.", 90_000).parent = Some("no-such-record".into());
        s.boundary("manual")
            .raw(&json!({"type": "from-the-future", "message": {"usage": {"input_tokens": 9}}}));
        s.wait(-9_000).prompt("Again.").reply("Done.", 40_000);
    });
    has(&session, json!({"tokens": 40_000, "compactions": 1}));
    assert_eq!(sandbox.run(&["check"]).exits(0).err, "");
}

#[test]
fn a_subagents_usage_is_not_its_parents() {
    let mut theirs = reply("m", "claude-opus-5-6", [0, 300_000, 0]);
    theirs["isSidechain"] = true.into();
    has(
        &today(|s| _ = s.reply("Done.", 50_000).chained(theirs)),
        json!({"tokens": 50_000, "peak": 50_000}),
    );
}

#[test]
fn the_users_override_outranks_everything() {
    let sandbox = Sandbox::new();
    sandbox.configure("[limits.models.\"claude-opus-5-6\"]\nwindow = 300000\n");
    let session = after(&sandbox, "2.1.358", "claude-opus-5-6", |s| {
        _ = s.reply("Done.", 90_000)
    });
    has(
        &session,
        json!({"trigger": 267_000, "trigger_source": "override"}),
    );
    sandbox
        .run(&["explain", "s1", "--set-trigger", "100000"])
        .exits(0)
        .says("You set the trigger to 100,000")
        .says("(your override). Only Freeboard's figure has changed");
    has(
        &sandbox.session("s1"),
        json!({"trigger": 100_000, "risk": "critical"}),
    );
}
