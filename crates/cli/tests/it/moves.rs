//! A project is its repository, wherever its folders go.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::sandbox::{Sandbox, context_of, finish};

fn git(sandbox: &Sandbox, folder: &Path, args: &[&str]) {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    let mut command = sandbox.command("git", &[&identity, args].concat());
    command.current_dir(folder);
    finish(command, b"").exits(0);
}

fn repository(sandbox: &Sandbox, folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    git(sandbox, folder, &["init", "-b", "main"]);
    git(
        sandbox,
        folder,
        &["commit", "--allow-empty", "-m", folder.to_str().unwrap()],
    );
}

/// A session about quokkas in `folder`, on this branch.
fn session_in(sandbox: &Sandbox, id: &str, folder: &Path, branch: &str) {
    let mut session = sandbox.builder(id);
    session.cwd = folder.to_str().unwrap().into();
    session.branch = branch.into();
    sandbox.save(
        session
            .prompt(&format!("The quokka of {id}."))
            .reply("Noted.", 20_000),
    );
}

fn found(sandbox: &Sandbox) -> Vec<String> {
    let hits = sandbox
        .run(&["recall", "quokka", "--project", "--json"])
        .json()["excerpts"]
        .clone();
    let mut ids: Vec<String> = hits
        .as_array()
        .unwrap()
        .iter()
        .map(|hit| hit["session"].as_str().unwrap().into())
        .collect();
    ids.sort();
    ids
}

#[test]
fn a_removed_worktrees_sessions_stay_with_the_repository() {
    let sandbox = Sandbox::new();
    repository(&sandbox, &sandbox.project);
    let add = |name: &str| {
        let folder = sandbox.home.join(name);
        git(
            &sandbox,
            &sandbox.project,
            &["worktree", "add", "-b", name, folder.to_str().unwrap()],
        );
        session_in(&sandbox, name, &folder, name);
    };
    let remove = |name: &str| {
        git(
            &sandbox,
            &sandbox.project,
            &[
                "worktree",
                "remove",
                sandbox.home.join(name).to_str().unwrap(),
            ],
        )
    };
    add("seen");
    sandbox.run(&["stats"]);
    remove("seen");
    git(&sandbox, &sandbox.project, &["branch", "-D", "seen"]);
    // Freeboard never sees this one, but the repository has its branch.
    add("unseen");
    remove("unseen");
    session_in(&sandbox, "other", &sandbox.home.join("shop-admin"), "main");
    session_in(&sandbox, "stranger", &sandbox.home.join("shop-tax"), "tax");
    assert_eq!(found(&sandbox), ["seen", "unseen"]);
}

#[test]
fn sessions_and_pins_follow_a_move_and_not_a_copy() {
    let mut sandbox = Sandbox::new();
    repository(&sandbox, &sandbox.project);
    session_in(&sandbox, "seen", &sandbox.project, "main");
    sandbox.run(&["stats"]);
    session_in(&sandbox, "unseen", &sandbox.project.join("api"), "main");
    sandbox
        .run(&["pin", "--project", "We never use Celery."])
        .exits(0);

    let first = sandbox.project.clone();
    let copy = sandbox.home.join("copy");
    let moved = sandbox.home.join("store");
    sandbox.write(
        copy.join(".git/logs/HEAD"),
        sandbox.read(first.join(".git/logs/HEAD")),
    );
    sandbox.project = copy;
    assert!(found(&sandbox).is_empty());

    fs::rename(&first, &moved).unwrap();
    repository(&sandbox, &sandbox.home.join("new"));
    fs::rename(sandbox.home.join("new"), first).unwrap();
    sandbox.project = moved;
    let started = sandbox.hook(
        &sandbox.builder("new"),
        "SessionStart",
        json!({"source": "startup"}),
    );
    assert!(context_of(&started).contains("We never use Celery."));
    assert_eq!(found(&sandbox), ["seen", "unseen"]);
    assert_eq!(
        sandbox
            .run(&["stats", "--project", "store", "--json"])
            .json()["metrics"]["sessions.total"],
        2
    );
}
