//! What filled a context.

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, checkout, copy_tree, recordings};

fn usage(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox
        .run(&[&["usage", "--json"], args].concat())
        .exits(0)
        .json()
}

fn of(usage: &Value, name: &str) -> u64 {
    let mut sources = usage["sources"].as_array().unwrap().iter();
    sources
        .find(|source| source["name"] == name)
        .map_or(0, |source| source["tokens"].as_u64().unwrap())
}

#[track_caller]
fn assert_near(found: u64, expected: u64) {
    assert!(
        found.abs_diff(expected) <= expected / 20,
        "{found} is not near {expected}"
    );
}

/// A reply whose request wrote so many of its tokens to the cache.
fn reply(session: &mut TranscriptBuilder, id: &str, written: u64, read: u64) {
    let usage = json!({
        "input_tokens": 0,
        "cache_creation_input_tokens": written,
        "cache_read_input_tokens": read,
        "output_tokens": 100,
    });
    let content = json!([{"type": "text", "text": "Done."}]);
    let message = json!({
        "id": id,
        "role": "assistant",
        "model": session.model,
        "content": content,
        "usage": usage,
    });
    session.chained(json!({"type": "assistant", "message": message}));
}

#[test]
fn growth_is_put_down_to_its_cause_and_a_file_read_again_is_a_finding() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.builder("s1");
    let schema = "x".repeat(40_000);
    session.prompt("Look at the schema.");
    for round in 0..4 {
        session
            .at_tokens(20_000 + round * 10_000)
            .read("schema.sql", &schema);
    }
    session
        .at_tokens(60_000)
        .edit("schema.sql")
        .read("schema.sql", &schema);
    session
        .at_tokens(70_000)
        .run("make", &"y".repeat(80_000))
        .reply("Built.", 90_000);
    sandbox.save(session.prompt(&"z ".repeat(10_000)).reply("I see.", 95_000));

    let found = usage(&sandbox, &[]);
    for (name, tokens) in [
        ("start-up", 20_000),
        ("Read", 50_000),
        ("Bash", 20_000),
        ("user", 5_000),
    ] {
        assert_near(of(&found, name), tokens);
    }
    assert_eq!(found["tokens"], 95_000);
    assert_eq!(
        [
            &found["largest"][0]["what"],
            &found["largest"][0]["session"]
        ],
        ["Bash make", "s1"]
    );
    sandbox
        .run(&["show", "--line", &found["largest"][0]["line"].to_string()])
        .says("yyyy");
    assert_eq!(
        [&found["rereads"][0]["path"], &found["rereads"][0]["times"]],
        [&json!("schema.sql"), &json!(3)]
    );
    sandbox
        .run(&["usage"])
        .says("95k tokens")
        .says("schema.sql was read again 3 times")
        .says("One result took 20k");
}

#[test]
fn only_a_cache_that_had_expired_is_paid_for_twice() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.builder("s1");
    reply(session.prompt("One."), "a", 20_000, 0);
    reply(session.prompt("Two."), "b", 130_000, 20_000);
    // A change of tools also empties the cache, and no break is to blame for that.
    reply(session.prompt("Three."), "c", 150_200, 0);
    sandbox.save(&mut session);
    assert_eq!(usage(&sandbox, &[])["cold_cache_tokens"], 0);
    reply(session.wait(7_200).prompt("Four."), "d", 151_000, 0);
    sandbox.save(&mut session);
    assert_eq!(usage(&sandbox, &[])["cold_cache_tokens"], 150_300);
    sandbox.run(&["usage"]).says("After 1 break, 150k tokens");
}

#[test]
fn sessions_add_up_by_project_and_period_and_a_plain_one_has_no_finding() {
    let sandbox = Sandbox::new();
    let mut old = sandbox.builder("old");
    old.wait(-30 * 86_400)
        .prompt("Hello.")
        .reply("Hello.", 20_000)
        .compact("auto", "Greeted.");
    sandbox.save(
        old.wait(30 * 86_400)
            .prompt("Again.")
            .reply("Again.", 21_000),
    );
    let mut other = sandbox.builder("other");
    other.cwd = sandbox.home.join("bank").to_str().unwrap().into();
    sandbox.save(other.prompt("Hello.").reply("Hello.", 30_000));
    for (args, tokens) in [
        (&["--all"][..], 71_000),
        (&["--project"], 41_000),
        (&["--project", "--since", "7d"], 21_000),
    ] {
        let found = usage(&sandbox, args);
        assert_eq!(
            [&found["tokens"], &found["findings"]],
            [&json!(tokens), &json!([])],
            "{args:?}"
        );
    }
}

#[test]
fn codexs_tools_get_their_share() {
    let sandbox = Sandbox::new();
    for recording in recordings("codex") {
        copy_tree(&recording, &sandbox.home.join(".codex"), &|text| text);
    }
    let found = usage(&sandbox, &["--all"]);
    assert!(
        of(&found, "start-up") > 0 && of(&found, "exec_command") > 0,
        "{found:#}"
    );
}

#[test]
fn with_no_live_session_the_bare_command_says_what_is_there() {
    let sandbox = Sandbox::new();
    assert!(!sandbox.run(&[]).exits(0).out.contains("recall"));
    let path = sandbox.save(
        sandbox
            .builder("s1")
            .prompt("Hello.")
            .reply("Hello.", 20_000),
    );
    let then = std::time::SystemTime::now() - std::time::Duration::from_secs(90 * 86_400);
    std::fs::File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(then)
        .unwrap();
    sandbox
        .run(&[])
        .exits(0)
        .says("1 past session, back to")
        .says("freeboard recall")
        .says("freeboard usage");
    assert!(!sandbox.run(&["check"]).out.contains("recall"));
}

#[test]
fn a_command_can_read_a_file_again_and_can_change_it() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.builder("s1");
    session.prompt("Look.");
    for round in 0..4 {
        let text = "x".repeat(4_000);
        session
            .at_tokens(20_000 + round * 2_000)
            .run("cat big.sql", &text)
            .read("a.py", &text)
            .run("sed -i s/a/b/ a.py", "");
    }
    sandbox.save(session.reply("Done.", 28_000));
    let rereads = usage(&sandbox, &[])["rereads"].clone();
    assert_eq!(rereads.as_array().unwrap().len(), 1, "{rereads}");
    assert_eq!(
        [&rereads[0]["path"], &rereads[0]["times"]],
        [&json!("big.sql"), &json!(3)]
    );
}

#[test]
fn a_forks_copied_requests_count_once_in_a_copied_folder_and_in_the_archive() {
    let sandbox = Sandbox::new();
    let recording = checkout().join("tests/recordings/claude-code/fork/config");
    copy_tree(&recording, &sandbox.root, &|text| text);
    let counts = || {
        let usage = usage(&sandbox, &["--all"]);
        [usage["sessions"].clone(), usage["requests"].clone()]
    };
    // The parent made three requests, and the fork one.
    assert_eq!(counts(), [2, 4]);
    sandbox.run(&["install"]).exits(0);
    std::fs::remove_dir_all(sandbox.root.join("projects")).unwrap();
    assert_eq!(counts(), [2, 4]);
}
