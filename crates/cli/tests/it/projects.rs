//! Which repository a session belongs to, and what is stored about it.

use std::fs;

use serde_json::json;

use crate::sandbox::{Sandbox, checkout};

fn compacted_in(sandbox: &Sandbox, id: &str, folder: &str) {
    let mut builder = sandbox.builder(id);
    builder.cwd = sandbox.home.join(folder).to_str().unwrap().into();
    sandbox.save(
        builder
            .prompt("Go on.")
            .reply("Done.", 368_000)
            .compact("auto", "Going on.")
            .reply("On.", 30_000),
    );
}

fn detected(sandbox: &Sandbox, project: &str) -> u64 {
    sandbox
        .run(&["stats", "--json", "--project", project])
        .json()["metrics"]["compaction.detected"]
        .as_u64()
        .unwrap()
}

#[test]
fn two_repositories_with_one_name_are_two_projects() {
    let sandbox = Sandbox::new();
    sandbox.write("work/api/.git/worktrees/1/HEAD", "");
    sandbox.write(
        "work/api/.worktrees/1/.git",
        "gitdir: ../../.git/worktrees/1\n",
    );
    sandbox.write("play/api/.git/HEAD", "");
    for (id, folder) in [
        ("s1", "work/api"),
        ("s2", "work/api/.worktrees/1"),
        ("s3", "play/api"),
    ] {
        compacted_in(&sandbox, id, folder);
    }
    assert_eq!(
        ["~/work/api", "~/play/api", "api"].map(|project| detected(&sandbox, project)),
        [2, 1, 3]
    );

    let engine = freeboard_engine::Engine::new(freeboard_engine::Context::scratch(&sandbox.home));
    let projects = engine.history.stats(None, None).unwrap().projects;
    assert_eq!(
        projects
            .iter()
            .map(|label| detected(&sandbox, label))
            .collect::<Vec<_>>(),
        [1, 2],
        "{projects:?}"
    );
}

#[test]
fn a_worktree_is_named_after_its_repository_even_once_it_is_removed() {
    let sandbox = Sandbox::new();
    let own = sandbox
        .write("api/.git/worktrees/1/HEAD", "")
        .with_file_name("");
    sandbox.write(
        "api/.worktrees/1/.git",
        format!("gitdir: {}\n", own.display()),
    );
    for (id, folder) in [("s1", "api/.worktrees/1"), ("s2", "api/.worktrees/2/src")] {
        compacted_in(&sandbox, id, folder);
        let session = sandbox.session(id);
        assert_eq!(
            [&session["project"], &session["worktree"]],
            ["api", &id[1..]]
        );
    }
    assert_eq!(detected(&sandbox, "~/api"), 2);
}

#[test]
fn history_from_format_1_gains_its_repository() {
    let sandbox = Sandbox::new();
    let fixture = checkout().join("tests/fixtures/format-1");
    let store = sandbox.write(
        sandbox.own.join("freeboard.db"),
        fs::read(fixture.join("freeboard.db")).unwrap(),
    );
    // With no transcript the name is all that is known, and one repository of that name is taken to
    // be it.
    assert_eq!(
        [detected(&sandbox, "shop"), detected(&sandbox, ".")],
        [1, 1]
    );

    // Two sessions as format 1 had them, whose transcripts have not changed since.
    sandbox.write("other/shop/.git/HEAD", "");
    compacted_in(&sandbox, "s2", "shop");
    compacted_in(&sandbox, "s3", "other/shop");
    sandbox.run(&["stats"]);
    let to_format_1 = "UPDATE past_sessions SET repository = NULL";
    rusqlite::Connection::open(store)
        .unwrap()
        .execute_batch(to_format_1)
        .unwrap();
    let projects = [".", "~/other/shop", "shop (folder unknown)", "shop"];
    assert_eq!(
        projects.map(|project| detected(&sandbox, project)),
        [1, 1, 1, 3]
    );
}

#[test]
#[cfg(unix)]
fn a_fifo_in_a_project_holds_nothing_up() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.project.join(".claude")).unwrap();
    assert!(
        sandbox
            .command("mkfifo", &[".git", ".claude/settings.json"])
            .status()
            .unwrap()
            .success()
    );
    compacted_in(&sandbox, "s1", "shop");
    compacted_in(&sandbox, "s2", "site");
    assert_eq!(
        [
            &sandbox.session("s1")["project"],
            &sandbox.session("s2")["project"]
        ],
        ["shop", "site"]
    );
}

#[test]
fn a_value_from_a_later_release_leaves_the_mute_and_the_override() {
    let sandbox = Sandbox::new();
    let mut builder = sandbox.builder("s1");
    sandbox.save(builder.prompt("Go on.").reply("Done.", 20_000));
    let later = json!({
        "muted": true,
        "trigger": 250_000,
        "announced": {"told": {"compactions": 0, "risk": "dire"}},
    });
    sandbox.write(
        sandbox.own.join("sessions/s1/notes.json"),
        later.to_string(),
    );
    // A hook writes the file again.
    sandbox.hook(&builder, "PreToolUse", json!({"tool_name": "Edit"}));
    let session = sandbox.session("s1");
    assert_eq!(
        [&session["muted"], &session["trigger"]],
        [&json!(true), &json!(250_000)]
    );
}
