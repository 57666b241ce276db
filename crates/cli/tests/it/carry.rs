//! Carrying work into another session: handoffs, the one-line offer, and pins for a whole project.

use std::fs;
use std::time::{Duration, SystemTime};

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use serde_json::json;

use crate::sandbox::{Sandbox, context_of};

const RULE: &str = "Never write to the payments table.";

fn worked(sandbox: &Sandbox, id: &str, request: &str) -> TranscriptBuilder {
    let mut session = sandbox.builder(id);
    session
        .prompt(request)
        .edit("cart.py")
        .reply("Begun.", 30_000)
        .prompt(RULE)
        .reply("Understood.", 31_000);
    sandbox.save(&mut session);
    session
}

fn in_worktree(sandbox: &Sandbox, id: &str) -> TranscriptBuilder {
    let mut session = sandbox.builder(id);
    let folder = sandbox.project.join(".worktrees/tax");
    fs::create_dir_all(&folder).unwrap();
    session.cwd = folder.to_str().unwrap().into();
    session
}

/// What all the hooks of a start give the model between them. They run together, as in the client.
fn start(sandbox: &Sandbox, session: &TranscriptBuilder, source: &str) -> String {
    let hook = |part| {
        context_of(&sandbox.hook_with(
            &["--part", part],
            session,
            "SessionStart",
            json!({"source": source}),
        ))
    };
    std::thread::scope(|scope| {
        ["1", "2", "3", "4"]
            .map(|part| scope.spawn(move || hook(part)))
            .map(|one| one.join().unwrap())
            .concat()
    })
}

fn typed(sandbox: &Sandbox, session: &TranscriptBuilder, prompt: &str) -> crate::sandbox::Ran {
    sandbox.hook(session, "UserPromptSubmit", json!({"prompt": prompt}))
}

fn end(sandbox: &Sandbox, session: &TranscriptBuilder) {
    sandbox.hook(session, "SessionEnd", json!({}));
}

#[test]
fn a_handoff_is_given_in_full_and_once_and_the_next_includes_it() {
    let sandbox = Sandbox::new();
    let mut first = worked(&sandbox, "first", "Add discount codes to checkout.");
    let long: Vec<_> = (0..18)
        .map(|step| format!("Step {step}: {}", "mind the rounding. ".repeat(50).trim()))
        .collect();
    long.iter()
        .for_each(|text| _ = first.prompt(text).reply("Yes.", 40_000));
    sandbox.save(&mut first);
    sandbox
        .run(&["pin", "Prices are in cents.", "--session", "first"])
        .exits(0);
    let mut second = in_worktree(&sandbox, "second");
    sandbox
        .run(&["handoff", "first", "--to", "nowhere"])
        .exits(2)
        .says("there is no folder");
    sandbox
        .run(&["handoff", "first", "--to", ".worktrees/tax"])
        .exits(0)
        .says("Add discount codes");
    assert!(!start(&sandbox, &sandbox.builder("elsewhere"), "startup").contains(RULE));

    let closed_at_once = in_worktree(&sandbox, "closed");
    assert!(start(&sandbox, &closed_at_once, "startup").contains(RULE));
    end(&sandbox, &closed_at_once);
    let given = start(&sandbox, &second, "startup");
    assert!(
        given.contains("part 2 of 2") && given.contains("cart.py") && given.contains("in cents"),
        "{given}"
    );
    assert!((0..18).all(|step| given.matches(&format!("Step {step}:")).count() == 1));
    sandbox.save(
        second
            .injected(&given)
            .prompt("Now round half up.")
            .reply("Done.", 30_000),
    );
    assert!(!start(&sandbox, &in_worktree(&sandbox, "third"), "startup").contains(RULE));
    let next = sandbox
        .run(&["handoff", "second"])
        .says("round half up")
        .says("carried on from")
        .says(RULE)
        .out;
    assert_eq!(next.matches("Prices are in cents.").count(), 1);
    sandbox.save(second.compact("manual", "Rounding is being changed."));
    let restored = start(&sandbox, &second, "compact");
    let (own, earlier) = restored
        .split_once("handed over from an earlier session")
        .unwrap();
    assert!(
        own.contains("round half up") && earlier.contains(RULE) && earlier.contains("Step 17:"),
        "{restored}"
    );
    sandbox.run(&["audit", "second", "--record"]).says(RULE);
    fs::remove_file(first.path(&sandbox.root)).unwrap();
    sandbox.run(&["handoff", "second"]).says(RULE);
    sandbox
        .run(&["audit", "second", "--record"])
        .says(RULE)
        .says("Step 17:");
}

fn states(sandbox: &Sandbox) -> Vec<String> {
    let sent = sandbox
        .run(&["handoff", "--list", "--json"])
        .exits(0)
        .json();
    sent.as_array()
        .unwrap()
        .iter()
        .map(|handoff| handoff["state"].as_str().unwrap().into())
        .collect()
}

#[test]
fn a_handoff_is_spent_only_in_the_transcript_of_a_session_with_a_person_at_it() {
    let mut sandbox = Sandbox::new();
    worked(&sandbox, "first", "Add discount codes to checkout.");
    sandbox
        .run(&["handoff", "first", "--to", "."])
        .exits(0)
        .says("Nothing had to be shortened");

    // This one's hook is killed, so its answer never reaches the transcript.
    let mut killed = sandbox.builder("killed");
    start(&sandbox, &killed, "startup");
    sandbox.save(killed.prompt("Hello.").reply("Hello.", 20_000));
    sandbox
        .variables
        .push(("CLAUDE_CODE_ENTRYPOINT", "sdk-cli".into()));
    let mut script = sandbox.builder("script");
    script.entrypoint = "sdk-cli".into();
    let given = start(&sandbox, &script, "startup");
    sandbox.save(
        script
            .injected(&given)
            .prompt("Lint it.")
            .reply("Clean.", 20_000),
    );
    assert!(!start(&sandbox, &sandbox.builder("script again"), "startup").contains(RULE));
    sandbox.variables.clear();
    assert_eq!(states(&sandbox), ["waiting"]);

    let mut person = sandbox.builder("person");
    let given = start(&sandbox, &person, "startup");
    assert!(given.contains(RULE));
    let path = sandbox.save(
        person
            .injected(&given)
            .prompt("Go on.")
            .reply("Done.", 20_000),
    );
    sandbox.hook(&person, "Stop", json!({}));
    fs::remove_file(path).unwrap();
    assert_eq!(states(&sandbox), ["delivered"]);
    assert!(
        sandbox
            .run(&["doctor"])
            .out
            .lines()
            .all(|line| !line.contains("gave up"))
    );
}

#[test]
fn a_replaced_handoff_is_named_a_cancelled_one_stays_so_and_a_projects_pins_stay_behind() {
    let sandbox = Sandbox::new();
    worked(&sandbox, "first", "Add discount codes to checkout.");
    worked(&sandbox, "second", "Repaint the footer in green.");
    sandbox.run(&["pin", "--project", "No Celery."]).exits(0);
    let mut other = sandbox.builder("other");
    other.cwd = sandbox
        .write("other/README", "")
        .parent()
        .unwrap()
        .to_str()
        .unwrap()
        .into();
    sandbox
        .run(&["handoff", "first", "--to", " "])
        .exits(2)
        .says("name the folder");
    sandbox
        .run(&["handoff", "first", "--to", &other.cwd])
        .exits(0);
    sandbox
        .run(&["handoff", "second", "--to", &other.cwd])
        .says("replaces the handoff of “Add discount codes");
    let given = start(&sandbox, &other, "startup");
    assert!(
        given.contains("Repaint") && !given.contains("Celery"),
        "{given}"
    );
    sandbox
        .run(&["handoff", "--to", &other.cwd, "--cancel"])
        .says("taken back");
    end(&sandbox, &other);
    other.id = "later".into();
    assert!(!start(&sandbox, &other, "startup").contains("Repaint"));
    assert_eq!(states(&sandbox), ["cancelled", "replaced"]);
}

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
fn the_slash_command_takes_a_handoff_in_a_new_session_and_sends_one_from_an_old() {
    let sandbox = Sandbox::new();
    let first = worked(&sandbox, "first", "Add discount codes to checkout.");
    typed(&sandbox, &first, "/freeboard:handoff").says("gets this one's handoff");
    sandbox
        .run(&["handoff", "--to", ".", "--cancel"])
        .says("taken back");
    end(&sandbox, &first);
    for (id, command) in [
        ("second", "/freeboard:handoff"),
        ("third", "freeboard:handoff fir"),
    ] {
        let new = sandbox.builder(id);
        assert!(!start(&sandbox, &new, "startup").contains(RULE));
        typed(&sandbox, &new, "/freeboard:handoff nobody").says("no session's id");
        assert_eq!(
            typed(&sandbox, &new, command)
                .says("Add discount codes")
                .json()["decision"],
            "block"
        );
        assert!(context_of(&typed(&sandbox, &new, "Go on.")).contains(RULE));
        assert_eq!(context_of(&typed(&sandbox, &new, "And then?")), "");
    }
}

#[test]
fn the_one_line_offer_passes_over_a_passing_question_and_names_yesterdays_open_terminal() {
    let sandbox = Sandbox::new();
    let mut real = TranscriptBuilder::new(
        "real",
        &sandbox.builder("").cwd,
        jiff::Timestamp::now() - jiff::SignedDuration::from_hours(20),
    );
    let path = sandbox.save(
        real.prompt("Add discount codes to checkout.")
            .say("Begun.")
            .prompt(RULE)
            .reply("Yes.", 30_000),
    );
    real.register(&sandbox.root, std::process::id(), "idle")
        .unwrap();
    let yesterday = SystemTime::now() - Duration::from_secs(19 * 3_600);
    fs::File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(yesterday)
        .unwrap();
    let mut question = sandbox.builder("question");
    sandbox.save(
        question
            .prompt("What is the time in Lisbon right now?")
            .reply("Noon.", 20_000),
    );
    end(&sandbox, &question);
    let given = start(&sandbox, &sandbox.builder("new"), "startup");
    assert!(
        given.contains("Add discount codes") && !given.contains(['\n']),
        "{given}"
    );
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
