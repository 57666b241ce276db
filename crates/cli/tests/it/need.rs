//! One rule for whether a session needs its user, in `check` and `report` alike.

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const RATE_LIMIT: &str = "API Error: 429 You have reached your usage limit. It resets at 5am.";

/// A session that was given its task eight hours ago.
fn last_night(sandbox: &Sandbox, id: &str) -> TranscriptBuilder {
    let mut session = sandbox.builder(id);
    session
        .wait(-8 * 3_600)
        .prompt("Migrate the orders.")
        .say("Begun.");
    session
}

/// Saves the session as it stood when it last moved, with its client still running.
fn leave(sandbox: &Sandbox, session: &mut TranscriptBuilder, status: &str) {
    let file = std::fs::File::options()
        .write(true)
        .open(sandbox.save(session));
    file.unwrap().set_modified(session.clock.into()).unwrap();
    session
        .register(&sandbox.root, std::process::id(), status)
        .unwrap();
}

/// Each session's id with the kind of its need, sorted by id.
fn needs(listing: &Value, id: &str) -> Vec<(String, Value)> {
    let need = |one: &Value| {
        (
            one.pointer(id).unwrap().as_str().unwrap().to_owned(),
            one["need"]["kind"].clone(),
        )
    };
    let mut needs: Vec<_> = listing["sessions"]
        .as_array()
        .unwrap()
        .iter()
        .map(need)
        .collect();
    needs.sort_by(|a, b| a.0.cmp(&b.0));
    needs
}

#[test]
fn after_a_night_check_and_report_name_the_same_sessions() {
    let sandbox = Sandbox::new();
    let command = json!({"command": "rm -rf build"});
    leave(
        &sandbox,
        last_night(&sandbox, "approval").call("Bash", command),
        "waiting",
    );
    leave(
        &sandbox,
        last_night(&sandbox, "error").api_error(RATE_LIMIT),
        "idle",
    );
    leave(
        &sandbox,
        last_night(&sandbox, "finished").reply("All done.", 90_000),
        "idle",
    );
    leave(
        &sandbox,
        last_night(&sandbox, "question").reply("Two ways. Which one?", 20_000),
        "idle",
    );
    let mut today = sandbox.builder("today");
    leave(
        &sandbox,
        today.prompt("Go.").at_tokens(100_000).say("Going."),
        "busy",
    );

    let check = sandbox.run(&["check", "--json"]).exits(0).json();
    let report = sandbox.run(&["report", "--json"]).exits(1).json();
    let kinds: Vec<_> = needs(&check, "/id")
        .into_iter()
        .map(|(_, kind)| kind)
        .collect();
    assert_eq!(
        json!(kinds),
        json!(["approval", "error", null, "question", null])
    );
    assert_eq!(needs(&check, "/id"), needs(&report, "/session/id"));
    assert_eq!(check["sessions"][3]["id"], "today", "the three come first");
    for command in ["check", "report"] {
        sandbox
            .run(&[command])
            .says("3 ")
            .says("need you")
            .says("rm -rf build")
            .says(RATE_LIMIT)
            .says("Which one?");
    }
}

#[test]
fn an_answer_or_a_new_reply_ends_the_need() {
    let sandbox = Sandbox::new();
    let mut session = last_night(&sandbox, "s1");
    leave(
        &sandbox,
        session.api_error("Invalid key sk-ant-api03-Zx81Kq0Lm3Np5Rs7Tu9Vw2Xy4Za6Bc8De"),
        "idle",
    );
    let need = sandbox.session("s1")["need"].to_string();
    assert!(
        need.contains("Invalid key") && !need.contains("Zx81Kq0"),
        "{need}"
    );
    leave(
        &sandbox,
        session.prompt("Try again.").reply("Done.", 30_000),
        "idle",
    );
    assert_eq!(sandbox.session("s1")["needs_you"], false);
}

#[test]
fn a_session_that_its_user_closed_needs_nothing_and_a_script_that_died_does() {
    let sandbox = Sandbox::new();
    for (id, entrypoint, needs_you) in [("closed", "cli", false), ("script", "sdk-cli", true)] {
        let mut session = sandbox.builder(id);
        session.entrypoint = entrypoint.into();
        sandbox.save(
            session
                .wait(590)
                .prompt("Go.")
                .say("Begun.")
                .api_error(RATE_LIMIT),
        );
        sandbox.hook(&session, "SessionEnd", json!({}));
        let view = sandbox.session(id);
        assert_eq!(
            (&view["state"], &view["needs_you"]),
            (&json!("ended"), &json!(needs_you))
        );
    }
}

#[test]
fn only_a_record_that_was_not_given_back_needs_the_user() {
    let sandbox = Sandbox::new();
    let standing = |id| {
        let view = sandbox.session(id);
        json!([view["record"], view["need"]["kind"]])
    };
    let compacted = |id| {
        let mut session = sandbox.builder(id);
        session
            .prompt("Never touch the payments table.")
            .reply("Understood.", 150_000);
        sandbox.save(session.compact("manual", "Nothing has happened."));
        session
    };
    let mut given = compacted("given");
    sandbox.save(
        given
            .injected("[Freeboard record]\nThe rest.")
            .reply("On we go.", 20_000),
    );
    assert_eq!(standing("given"), json!(["given_back", null]));
    sandbox
        .run(&["audit", "given"])
        .says("Given back")
        .says("The summary may lack");

    let mut missed = compacted("missed");
    assert_eq!(
        standing("missed"),
        json!(["not_given_back", "not_given_back"])
    );
    sandbox.hook(&missed, "Notification", json!({}));
    assert_eq!(
        standing("missed"),
        json!(["due", null]),
        "the hooks are there to give it"
    );
    sandbox.save(missed.prompt("Go on.").reply("On we go.", 20_000));
    assert_eq!(
        standing("missed"),
        json!(["not_given_back", "not_given_back"])
    );
    sandbox.run(&["audit", "missed"]).says("Not given back");
    let metrics = &sandbox.run(&["stats", "--json"]).json()["metrics"];
    assert_eq!(
        [
            &metrics["compaction.given_back"],
            &metrics["compaction.not_given_back"]
        ],
        [1, 1]
    );
}

#[test]
fn a_test_that_passes_with_a_variable_set_is_not_left_failing() {
    for (again, is_failing) in [
        ("DATABASE_URL=sqlite:// pytest", false),
        ("pytest test_tax.py", true),
    ] {
        let sandbox = Sandbox::new();
        let mut session = sandbox.builder("s1");
        session
            .prompt("Test it.")
            .fail("pytest", "1 error")
            .run(again, "3 passed");
        sandbox.save(session.reply("Done.", 20_000));
        assert_eq!(sandbox.session("s1")["test_failing"], is_failing, "{again}");
    }
}
