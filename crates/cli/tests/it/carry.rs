//! Carrying work into another session: handoffs and the one-line offer.

use std::fs;
use std::time::{Duration, SystemTime};

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use serde_json::json;

use crate::sandbox::{Sandbox, context_of};

const RULE: &str = "Never write to the payments table.";

pub fn worked(sandbox: &Sandbox, id: &str, request: &str) -> TranscriptBuilder {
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

pub fn in_worktree(sandbox: &Sandbox, id: &str) -> TranscriptBuilder {
    let mut session = sandbox.builder(id);
    let folder = sandbox.project.join(".worktrees/tax");
    fs::create_dir_all(&folder).unwrap();
    session.cwd = folder.to_str().unwrap().into();
    session
}

/// What all the hooks of a start give the model between them. They run together, as in the client.
pub fn start(sandbox: &Sandbox, session: &TranscriptBuilder, source: &str) -> String {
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

pub fn typed(sandbox: &Sandbox, session: &TranscriptBuilder, prompt: &str) -> crate::sandbox::Ran {
    sandbox.hook(session, "UserPromptSubmit", json!({"prompt": prompt}))
}

pub fn end(sandbox: &Sandbox, session: &TranscriptBuilder) {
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
