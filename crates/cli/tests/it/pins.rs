//! Pins and how they reach sessions: their own, a fork, and every session of a project.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::carry::{end, in_worktree, start, typed, worked};
use crate::sandbox::{Sandbox, context_of};

#[test]
fn a_pin_is_worked_out_from_the_store_and_its_end_is_told_too() {
    let sandbox = Sandbox::new();
    let mut session = worked(&sandbox, "s1", "Add codes.");
    let pinned = sandbox.run(&["pin", "Use tabs."]).exits(0).out;
    sandbox.run(&["pins"]).says("waits for the next prompt");
    // A command that is killed after storing its pin has not counted its edit either.
    fs::remove_dir_all(sandbox.own.join("sessions")).unwrap();
    assert!(context_of(&typed(&sandbox, &session, "Go on.")).contains("Use tabs."));

    // The turn ends without it, as after a hook that was killed.
    sandbox.save(session.prompt("Go on.").reply("Done.", 32_000));
    let again = context_of(&typed(&sandbox, &session, "More."));
    assert!(again.contains("Use tabs."));
    sandbox.save(
        session
            .prompt("More.")
            .injected(&again)
            .reply("Done.", 33_000),
    );
    assert_eq!(context_of(&typed(&sandbox, &session, "And more.")), "");
    sandbox.run(&["pins"]).says("delivered");

    sandbox
        .run(&["unpin", &pinned["Pinned ".len()..][..7]])
        .exits(0);
    let told = context_of(&sandbox.hook(&session, "PostToolUse", json!({"tool_name": "Bash"})));
    assert!(told.ends_with("no longer holds:\n- Use tabs."), "{told}");
}

#[test]
fn a_projects_pin_reaches_a_session_that_has_lain_idle_for_days() {
    let sandbox = Sandbox::new();
    let session = worked(&sandbox, "idle", "Add codes.");
    typed(&sandbox, &session, "Go on.");
    let file = fs::File::options()
        .write(true)
        .open(session.path(&sandbox.root))
        .unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(3 * 86_400))
        .unwrap();
    sandbox.run(&["pin", "--project", "No Celery."]).exits(0);
    assert!(context_of(&typed(&sandbox, &session, "Back again.")).contains("No Celery."));
}

#[test]
fn a_projects_pin_reaches_every_session_and_worktree_and_no_other_repository() {
    let sandbox = Sandbox::new();
    let pin = "We never use Celery here.";
    let mut running = worked(&sandbox, "running", "Add codes.");
    let ended = worked(&sandbox, "ended", "Fix the footer.");
    end(&sandbox, &ended);
    sandbox.run(&["pin", "--project", pin]).exits(0);
    assert!(context_of(&typed(&sandbox, &running, "Go on.")).contains(pin));
    start(&sandbox, &ended, "resume");
    assert!(context_of(&typed(&sandbox, &ended, "Back again.")).contains(pin));
    assert_eq!(
        start(&sandbox, &in_worktree(&sandbox, "side"), "startup")
            .matches(pin)
            .count(),
        1
    );
    let mut foreign = sandbox.builder("foreign");
    foreign.cwd = sandbox.home.join("other/shop").to_str().unwrap().into();
    assert_eq!(start(&sandbox, &foreign, "startup"), "");
    sandbox.save(running.compact("auto", "Codes."));
    assert_eq!(start(&sandbox, &running, "compact").matches(pin).count(), 1);

    let id = sandbox.run(&["pins", "--json"]).json()[0]["pins"][0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    sandbox
        .run(&["unpin", &id, "--session", "running"])
        .exits(2)
        .says("--project");
    sandbox
        .run(&["pin", "--project", &"a".repeat(990)])
        .exits(0);
    sandbox
        .run(&["pin", "--project", &"b".repeat(990)])
        .exits(2)
        .says("at most 2,000");
    let mut by_agent = Sandbox::new();
    by_agent
        .variables
        .push(("CLAUDE_CODE_SESSION_ID", "running".into()));
    by_agent
        .run(&["pin", "--project", "Push to main."])
        .exits(2)
        .says("only the user");
    sandbox.run(&["unpin", &id, "--project"]).exits(0);
    assert!(!start(&sandbox, &sandbox.builder("later"), "startup").contains(pin));
}

#[test]
fn a_pin_can_be_typed_before_the_session_has_a_transcript() {
    let sandbox = Sandbox::new();
    let new = sandbox.builder("new");
    typed(&sandbox, &new, "/freeboard:pin Prices are in cents.").says("your rule");
    typed(&sandbox, &new, "/freeboard:pin --project No Celery.").says("every session");
    assert!(context_of(&typed(&sandbox, &new, "Begin.")).contains("in cents"));
    sandbox.run(&["pins"]).says("in cents").says("No Celery.");
}

#[test]
fn a_fork_inherits_its_parents_pins_and_can_drop_them() {
    for (agent, name, folder, parent, fork) in [
        (
            "claude-code",
            "fork/config",
            ".claude",
            "28150d3b",
            "8869a2cd",
        ),
        (
            "codex",
            "fork-revert",
            ".codex",
            "01a2ae2d-24a5",
            "01a2ae2d-265f",
        ),
    ] {
        let sandbox = Sandbox::new();
        let recording = crate::sandbox::checkout()
            .join("tests/recordings")
            .join(agent)
            .join(name);
        let copy =
            || crate::sandbox::copy_tree(&recording, &sandbox.home.join(folder), &|text| text);
        copy();
        let pinned = sandbox
            .run(&["pin", "Prices are in cents.", "--session", parent])
            .exits(0)
            .out;
        // The fork's file must be made after the pin.
        fs::remove_dir_all(sandbox.home.join(folder)).unwrap();
        copy();
        sandbox.run(&["state", fork]).says("Prices are in cents.");
        sandbox
            .run(&["unpin", &pinned["Pinned ".len()..][..7], "--session", fork])
            .exits(0);
        assert!(
            !sandbox
                .run(&["state", fork])
                .out
                .contains("Prices are in cents.")
        );
        sandbox.run(&["state", parent]).says("Prices are in cents.");
    }
}

#[test]
fn a_damaged_pin_costs_no_other_and_doctor_says_so() {
    let sandbox = Sandbox::new();
    ["No Celery.", "No Redis."]
        .into_iter()
        .for_each(|pin| _ = sandbox.run(&["pin", "--project", pin]).exits(0));
    let store = rusqlite::Connection::open(sandbox.own.join("freeboard.db")).unwrap();
    store
        .execute(
            "UPDATE project_pins SET item = '{' WHERE item LIKE '%Celery%'",
            [],
        )
        .unwrap();
    assert!(start(&sandbox, &sandbox.builder("new"), "startup").contains("No Redis."));
    sandbox.run(&["doctor"]).says("1 stored pin cannot be read");
}
