//! After forgetting, none of the text is in any byte of the data folder.

use std::fs;
use std::path::{Path, PathBuf};

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use freeboard_engine::{Context, Engine};
use serde_json::json;

use crate::archive::{archived, unpacked};
use crate::sandbox::{Sandbox, context_of};

/// No mask can know this for a password.
const SECRET: &str = "marmalade heron";

/// The files under `folder` that hold the secret, also once unpacked.
fn holders(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            found.extend(holders(&path));
            continue;
        }
        let text = match path.extension() {
            Some(ending) if ending == "zst" => unpacked(&path),
            _ => String::from_utf8_lossy(&fs::read(&path).unwrap()).into(),
        };
        if text.contains(SECRET) {
            found.push(path);
        }
    }
    found
}

/// A session that says the secret, compacts, is handed off and ends.
fn a_day_with_a_secret(sandbox: &Sandbox) -> (TranscriptBuilder, PathBuf) {
    let mut session = sandbox.builder("secret");
    let path = sandbox.save(
        session
            .prompt(&format!("Log in with {SECRET}, and never print it."))
            .reply("I am in.", 150_000),
    );
    sandbox.hook(&session, "PreCompact", json!({"trigger": "auto"}));
    sandbox.save(session.compact("auto", &format!("The login is {SECRET}.")));
    let record = context_of(&sandbox.hook(&session, "SessionStart", json!({"source": "compact"})));
    sandbox.save(
        session
            .injected(&record)
            .prompt("Go on.")
            .reply("Done.", 20_000),
    );
    sandbox.hook(&session, "Stop", json!({}));
    sandbox.run(&["handoff", "secret", "--to", "."]).exits(0);
    sandbox.hook(&session, "SessionEnd", json!({}));
    assert!(
        holders(&sandbox.own).len() >= 5,
        "{:?}",
        holders(&sandbox.own)
    );
    (session, path)
}

#[test]
fn a_forgotten_session_leaves_no_text_and_is_not_taken_in_again() {
    let sandbox = Sandbox::new();
    let (mut session, path) = a_day_with_a_secret(&sandbox);
    sandbox.run(&["pin", "--session=secret", SECRET]).exits(0);
    let mut taker = sandbox.builder("taker");
    let given = context_of(&sandbox.hook(&taker, "SessionStart", json!({"source": "startup"})));
    assert!(given.contains(SECRET));
    sandbox.save(
        taker
            .injected(&given)
            .prompt("Carry on.")
            .reply("Carried.", 20_000),
    );
    sandbox.hook(&taker, "SessionEnd", json!({}));

    sandbox
        .run(&["forget", "secr"])
        .exits(0)
        .says("session secret")
        .says(path.to_str().unwrap());
    assert_eq!(holders(&sandbox.own), Vec::<PathBuf>::new());
    assert!(archived(&sandbox, "taker").exists());

    sandbox.save(session.prompt("Once more.").reply("Done.", 150_000));
    for event in ["Stop", "PreCompact", "SessionEnd"] {
        sandbox.hook(&session, event, json!({"trigger": "auto"}));
    }
    for command in ["install", "check", "stats"] {
        sandbox.run(&[command]);
    }
    sandbox.run(&["handoff", "secret"]).exits(0).says(SECRET);
    sandbox
        .run(&["handoff", "secret", "--to", "."])
        .exits(2)
        .says("forgotten");
    sandbox.run(&["prepare", "secret"]).exits(0);
    sandbox.hook(
        &sandbox.builder("next"),
        "SessionStart",
        json!({"source": "startup"}),
    );
    assert_eq!(holders(&sandbox.own), Vec::<PathBuf>::new());
    sandbox
        .run(&["recall", SECRET, "--all"])
        .says("Nothing in any session");
    assert_eq!(
        sandbox.run(&["stats", "--json"]).json()["metrics"]["compaction.detected"],
        0
    );
}

#[test]
fn a_forgotten_session_that_goes_on_still_gets_its_record() {
    let sandbox = Sandbox::new();
    let (mut session, _) = a_day_with_a_secret(&sandbox);
    sandbox.run(&["forget", "secret"]).exits(0);
    sandbox.save(
        session
            .prompt("Once more.")
            .reply("Done.", 150_000)
            .compact("auto", "Nothing."),
    );
    let record = context_of(&sandbox.hook(&session, "SessionStart", json!({"source": "compact"})));
    assert!(record.contains("never print it"), "{record}");
}

#[test]
fn a_session_with_neither_transcript_nor_archive_can_be_forgotten_but_not_by_an_agent() {
    let mut sandbox = Sandbox::new();
    sandbox.configure("[archive]\nenabled = false\n");
    let (_, path) = a_day_with_a_secret(&sandbox);
    fs::remove_file(path).unwrap();
    sandbox
        .run(&["forget", "nobody"])
        .exits(2)
        .says("no session's id");
    sandbox
        .variables
        .push(("CLAUDE_CODE_SESSION_ID", "other".into()));
    sandbox
        .run(&["forget", "secret"])
        .exits(2)
        .says("only the user");
    sandbox
        .run(&["uninstall", "--purge"])
        .exits(2)
        .says("only the user");
    sandbox.variables.clear();
    sandbox.run(&["forget", "sec"]).exits(0);
    assert_eq!(holders(&sandbox.own), Vec::<PathBuf>::new());
}

#[test]
fn deleting_the_history_and_the_handoff_leaves_no_text_in_either_order() {
    for cancels_first in [true, false] {
        let sandbox = Sandbox::new();
        let (_, path) = a_day_with_a_secret(&sandbox);
        sandbox
            .run(&["pin", "--project", "We never use Celery."])
            .exits(0);
        fs::remove_file(path).unwrap();
        let cancel = || sandbox.run(&["handoff", "--to", ".", "--cancel"]).exits(0);
        if cancels_first {
            cancel();
        }
        Engine::new(Context::scratch(&sandbox.home))
            .eraser
            .delete_history()
            .unwrap();
        if !cancels_first {
            cancel();
        }
        assert_eq!(holders(&sandbox.own), Vec::<PathBuf>::new());
        sandbox.run(&["pins"]).says("We never use Celery.");
    }
}

#[test]
fn what_was_deleted_stays_out_of_the_archive_when_its_session_goes_on() {
    let sandbox = Sandbox::new();
    let (mut session, _) = a_day_with_a_secret(&sandbox);
    Engine::new(Context::scratch(&sandbox.home))
        .eraser
        .delete_history()
        .unwrap();
    sandbox.save(
        session
            .wait(3_600)
            .prompt("A later question.")
            .reply("Done.", 21_000),
    );
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(5);
    fs::File::options()
        .write(true)
        .open(session.path(&sandbox.root))
        .unwrap()
        .set_modified(later)
        .unwrap();
    sandbox.hook(&session, "Stop", json!({"again": true}));
    let text = unpacked(&archived(&sandbox, "secret"));
    assert!(
        text.contains("A later question.") && !text.contains(SECRET),
        "{text}"
    );
}

#[test]
fn uninstall_says_what_stays_and_purge_removes_only_what_freeboard_made() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.root.join("settings.json"), "{}");
    sandbox.run(&["install"]).exits(0);
    let (_, transcript) = a_day_with_a_secret(&sandbox);
    sandbox
        .run(&["uninstall"])
        .exits(0)
        .says("The archive (1 session")
        .says("--purge");
    sandbox
        .run(&["uninstall", "--purge", "--dry-run"])
        .exits(0)
        .says("Would remove");
    let own_file = sandbox.write(sandbox.own.join("thesis.txt"), "mine");
    sandbox
        .run(&["uninstall", "--purge"])
        .exits(0)
        .says("thesis.txt");
    assert_eq!(fs::read_dir(&sandbox.own).unwrap().count(), 1);
    fs::remove_file(own_file).unwrap();
    sandbox.run(&["uninstall", "--purge"]).exits(0);
    assert!(!sandbox.own.exists() && transcript.exists());
}

#[test]
fn deleting_the_history_leaves_nothing_of_a_session_that_was_killed_in_a_compaction() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.builder("killed");
    let path = sandbox.save(
        session
            .prompt(&format!("Log in with {SECRET}."))
            .reply("I am in.", 150_000),
    );
    sandbox.hook(&session, "PreCompact", json!({"trigger": "auto"}));
    sandbox.save(session.compact("auto", "Logged in."));
    sandbox.hook(&session, "SessionStart", json!({"source": "compact"}));
    assert!(!holders(&sandbox.own).is_empty());
    fs::remove_file(path).unwrap();
    Engine::new(Context::scratch(&sandbox.home))
        .eraser
        .delete_history()
        .unwrap();
    assert_eq!(holders(&sandbox.own), Vec::<PathBuf>::new());
}

#[test]
fn a_projects_pin_that_quotes_the_session_goes_with_it() {
    let sandbox = Sandbox::new();
    a_day_with_a_secret(&sandbox);
    let state = sandbox.run(&["state", "secret", "--json"]).json();
    let mut items = state["items"].as_array().unwrap().iter();
    let item = items
        .find(|item| item["text"].as_str().unwrap().contains(SECRET))
        .unwrap();
    for words in [item["id"].as_str().unwrap(), "Use pnpm."] {
        sandbox.run(&["pin", "--project", words]).exits(0);
    }
    sandbox.run(&["handoff", "--cancel", "--to", "."]).exits(0);
    let given = sandbox.hook(
        &sandbox.builder("other"),
        "SessionStart",
        json!({"source": "startup"}),
    );
    assert!(context_of(&given).contains(SECRET));

    sandbox
        .run(&["forget", "secret"])
        .exits(0)
        .says("has gone too");
    assert_eq!(holders(&sandbox.own), Vec::<PathBuf>::new());
    sandbox.run(&["pins"]).says("Use pnpm.");
}

#[test]
fn a_projects_pin_that_quotes_an_earlier_part_of_the_session_goes_too() {
    let sandbox = Sandbox::new();
    let rule = format!("Never print {SECRET}.");
    let mut before = sandbox.builder("secret");
    let path = sandbox.save(before.prompt(&rule).reply("I will not.", 20_000));
    sandbox.hook(&before, "Stop", json!({}));
    sandbox.run(&["pin", "--project", &rule]).exits(0);
    let given = sandbox.hook(
        &sandbox.builder("other"),
        "SessionStart",
        json!({"source": "startup"}),
    );
    assert!(context_of(&given).contains(SECRET));

    fs::remove_file(path).unwrap();
    let mut after = sandbox.builder("secret");
    sandbox.save(after.wait(600).prompt("Go on.").reply("Done.", 21_000));
    sandbox.hook(&after, "Stop", json!({"again": true}));

    sandbox
        .run(&["forget", "secret"])
        .exits(0)
        .says("has gone too");
    assert_eq!(holders(&sandbox.own), Vec::<PathBuf>::new());
}
