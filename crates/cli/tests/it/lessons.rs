//! What keeps happening in a repository, and the note after a failed command.

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, context_of};

const ERROR: &str = "E   KeyError: 'DATABASE_URL'\n1 error in 0.2s";
const WORKED: &str = "DATABASE_URL=sqlite:// pytest";

/// Three past sessions, an hour apart, in each of which `work` happens.
fn three_times(sandbox: &Sandbox, work: impl Fn(&mut TranscriptBuilder, usize)) {
    for number in 0..3 {
        let mut session = sandbox.builder(&format!("past{number}"));
        session
            .wait(-3_600 * (number as i64 + 1))
            .prompt("Get on with it.")
            .at_tokens(20_000);
        work(&mut session, number);
        sandbox.save(session.reply("Done.", 21_000));
        sandbox.hook(&session, "Stop", json!({}));
    }
}

fn mended_once(sandbox: &Sandbox) {
    three_times(sandbox, |session, number| {
        session.fail("pytest", ERROR);
        if number == 1 {
            session
                .run("cat .env.example", "DATABASE_URL=")
                .run(WORKED, "3 passed");
        }
    });
}

fn lessons(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.run(&["lessons", "--json"]).exits(0).json()["lessons"]
        .as_array()
        .unwrap()
        .clone()
}

fn failure(sandbox: &Sandbox, session: &TranscriptBuilder, call: &str, error: &str) -> String {
    let fields = json!({"tool_name": "Bash", "tool_input": {"command": "pytest -x"}, "tool_use_id": call, "error": format!("Exit code 1\n{error}")});
    context_of(&sandbox.hook(session, "PostToolUseFailure", fields))
}

#[test]
fn an_error_met_three_times_is_a_lesson_until_it_is_pinned() {
    let mut sandbox = Sandbox::new();
    mended_once(&sandbox);
    let [lesson] = &lessons(&sandbox)[..] else {
        panic!("{:?}", lessons(&sandbox))
    };
    assert_eq!(
        [&lesson["kind"], &lesson["text"], &lesson["worked"]],
        ["error", "KeyError: 'DATABASE_URL'", WORKED]
    );
    assert_eq!(lesson["sessions"], 3);
    sandbox.run(&["pins"]).says("Nothing is pinned");

    let id = lesson["id"].as_str().unwrap();
    sandbox
        .variables
        .push(("CLAUDE_CODE_SESSION_ID", "past0".into()));
    for command in [
        &["pin", "--project", id][..],
        &["promote", id],
        &["dismiss", id],
    ] {
        sandbox.run(command).exits(2).says("only the user");
    }
    sandbox.variables.clear();
    sandbox.run(&["pin", "--project", id]).exits(0).says(WORKED);
    assert!(lessons(&sandbox).is_empty());
    let started = sandbox.hook(
        &sandbox.builder("new"),
        "SessionStart",
        json!({"source": "startup"}),
    );
    assert!(context_of(&started).contains(WORKED));
}

#[test]
fn an_instruction_typed_three_times_is_a_lesson_and_its_opposite_is_another() {
    let sandbox = Sandbox::new();
    three_times(&sandbox, |session, number| {
        let typed = [
            "Use pnpm instead of npm.",
            "Fix it. use pnpm instead of npm",
            "Please use pnpm instead of npm!",
        ];
        session
            .prompt(typed[number])
            .prompt("Commit and push.")
            .prompt("Don't change the billing module yet.");
        session.prompt(if number == 0 {
            "Always use tabs in the Makefile."
        } else {
            "Never use tabs in the Makefile."
        });
    });
    let [lesson] = &lessons(&sandbox)[..] else {
        panic!("{:?}", lessons(&sandbox))
    };
    assert_eq!(
        [&lesson["kind"], &lesson["text"], &lesson["worked"]],
        [
            &json!("rule"),
            &json!("Use pnpm instead of npm."),
            &json!(null)
        ]
    );
    let id = lesson["id"].as_str().unwrap();
    sandbox.run(&["dismiss", id]).exits(0);
    assert!(lessons(&sandbox).is_empty());
    sandbox.run(&["dismiss", "--undo", id]).exits(0);
    sandbox.run(&["promote", id]).exits(0);
    assert!(
        sandbox
            .read(sandbox.project.join("CLAUDE.md"))
            .contains("- Use pnpm instead of npm.")
    );
    assert!(lessons(&sandbox).is_empty());
}

#[test]
fn a_mend_is_a_like_command_or_a_step_before_the_same_one_with_no_edit_between() {
    type Work = fn(&mut TranscriptBuilder) -> &mut TranscriptBuilder;
    const MISSING: &str = "Error: Cannot find module 'vite'";
    let cases: [(Work, Option<&str>); 12] = [
        (
            |s| {
                s.fail("npm test", "TypeError: Cannot read properties of undefined")
                    .run("npm ci", "added")
                    .run("python3 scripts/fix.py", "")
                    .run("npm test", "ok")
            },
            None,
        ),
        (
            |s| {
                s.fail("pytest", "E   ZeroDivisionError: division by zero")
                    .run("pytest tests/test_other.py", "1 passed")
            },
            None,
        ),
        (
            |s| {
                s.fail("git push", "! [rejected] main -> main (non-fast-forward)")
                    .run("git push --force", "")
            },
            None,
        ),
        (
            |s| {
                s.fail("pytest", "bash: pytest: command not found")
                    .run("python -m pytest", "3 passed")
            },
            Some("python -m pytest"),
        ),
        (
            |s| {
                s.fail("node a.js", MISSING)
                    .run("npm ci", "")
                    .run("git commit -am wip", "")
                    .run("node a.js", "")
            },
            Some("npm ci && node a.js"),
        ),
        (
            |s| {
                s.call("Bash", json!({"command": "rm -r build"}))
                    .result("This command requires approval", true, json!(null))
                    .run("env rm -r build", "")
            },
            None,
        ),
        (
            |s| {
                s.fail("npm test", MISSING)
                    .run("npm ci", "added")
                    .run("npm test", "ok")
            },
            Some("npm ci && npm test"),
        ),
        (
            |s| {
                s.fail("python a.py", "python: command not found")
                    .run("python3 a.py", "ok")
            },
            Some("python3 a.py"),
        ),
        (
            |s| {
                s.fail("npm test", MISSING)
                    .edit("package.json")
                    .run("npm test -- -u", "ok")
            },
            None,
        ),
        (|s| s.fail("npm test", MISSING).run("npm test", "ok"), None),
        (
            |s| {
                s.fail("pytest", "E   AssertionError: assert 3 == 4\n1 failed")
                    .run("pytest -k tax", "1 passed")
            },
            None,
        ),
        (
            |s| {
                s.fail("cargo build", "error[E0308]: mismatched types")
                    .run("cargo build -p core", "Finished")
            },
            None,
        ),
    ];
    for (work, worked) in cases {
        let sandbox = Sandbox::new();
        three_times(&sandbox, |session, _| _ = work(session));
        assert_eq!(
            lessons(&sandbox)
                .first()
                .and_then(|lesson| lesson["worked"].as_str()),
            worked
        );
    }
}

#[test]
fn the_agent_is_told_once_in_a_context_and_only_of_its_own_repository() {
    let sandbox = Sandbox::new();
    mended_once(&sandbox);
    let mut session = sandbox.builder("now");
    sandbox.save(session.prompt("Test it.").reply("Testing.", 150_000));
    let note = failure(&sandbox, &session, "a", ERROR);
    assert!(
        note.contains(WORKED) && note.contains("not an order") && note.len() < 300,
        "{note}"
    );
    assert_eq!(failure(&sandbox, &session, "b", ERROR), "");
    assert_eq!(
        failure(&sandbox, &session, "c", "E   KeyError: 'REDIS_URL'"),
        ""
    );

    sandbox.save(session.compact("auto", "Tested."));
    let record = context_of(&sandbox.hook(&session, "SessionStart", json!({"source": "compact"})));
    sandbox.save(
        session
            .injected(&record)
            .prompt("Again.")
            .reply("Testing.", 20_000),
    );
    sandbox.configure("[hooks]\nlessons = false\n");
    assert_eq!(failure(&sandbox, &session, "d", ERROR), "");
    sandbox.configure("");
    assert_eq!(failure(&sandbox, &session, "e", ERROR), note);

    let mut elsewhere = sandbox.builder("elsewhere");
    elsewhere.cwd = sandbox.home.join("bank").to_str().unwrap().into();
    sandbox.save(elsewhere.prompt("Test it.").reply("Testing.", 20_000));
    assert_eq!(failure(&sandbox, &elsewhere, "f", ERROR), "");

    sandbox.run(&["forget", "past1"]).exits(0);
    let mut later = sandbox.builder("later");
    sandbox.save(later.prompt("Test it.").reply("Testing.", 20_000));
    assert_eq!(failure(&sandbox, &later, "g", ERROR), "");
}

#[test]
fn hooks_from_before_the_event_for_a_failure_still_count_as_installed() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install"]).exits(0);
    let file = sandbox.root.join("settings.json");
    let mut settings: Value = serde_json::from_str(&sandbox.read(&file)).unwrap();
    assert!(
        settings["hooks"]
            .as_object_mut()
            .unwrap()
            .remove("PostToolUseFailure")
            .is_some()
    );
    sandbox.write(&file, settings.to_string());
    assert!(!sandbox.run(&["doctor"]).out.contains("hook is missing"));
}

#[test]
fn a_note_names_the_command_that_it_mended_and_spares_other_work_in_git() {
    const CHANGES: &str = "error: Your local changes would be overwritten by merge";
    const NO_PYTHON: &str = "bash: python: command not found";
    let sandbox = Sandbox::new();
    three_times(&sandbox, |session, _| {
        session
            .fail("python manage.py migrate", NO_PYTHON)
            .run("python3 manage.py migrate", "ok")
            .fail("git pull", CHANGES)
            .run("git pull --autostash", "ok");
    });
    let mut session = sandbox.builder("now");
    sandbox.save(session.prompt("Plot it.").reply("Plotting.", 20_000));
    let note = |command: &str, error: &str| {
        let fields = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command, "error": format!("Exit code 1\n{error}")});
        context_of(&sandbox.hook(&session, "PostToolUseFailure", fields))
    };
    assert!(note("python plot.py", NO_PYTHON).contains("from `python manage.py migrate`"));
    assert_eq!(note("git cherry-pick 1f26dab", CHANGES), "");
    assert!(note("git pull", CHANGES).contains("worked: `git pull --autostash`"));
}
