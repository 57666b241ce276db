//! Facts say what the tool calls show, and nothing more.

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use freeboard_core::snapshot::Verdict;
use freeboard_memory::Account;
use serde_json::json;

use crate::session::*;

/// The facts that a summary lacks, as the brief gives them.
fn facts(session: &TranscriptBuilder, summary: &str) -> String {
    compacted(session, &format!("{THIN}\n{summary}")).brief
}

#[test]
fn a_command_that_was_killed_is_given_with_its_real_outcome() {
    let mut session = begun();
    session.call("Bash", json!({"command": "python backfill.py"}));
    session.result(
        "Exit code 143\nCommand timed out after 2m 0s\n400 of 9000 rows",
        true,
        json!({}),
    );
    let given = facts(&session, "`python backfill.py` completed.");
    assert!(
        given.contains(
            "`python backfill.py` was killed at its time-out before it finished (exit 143)"
        ),
        "{given}"
    );
}

#[test]
fn side_effects_are_given_though_the_summary_lists_them_as_pending() {
    let mut session = begun();
    session.tool(
        "mcp__mail__send_email",
        json!({"subject": "Launch", "to": "list@example.com"}),
        "Sent.",
    );
    session
        .run("alembic upgrade head", "ok")
        .run("alembic upgrade --help", "usage");
    session.run(
        "gh pr create --title 'Codes'",
        "https://example.com/shop/pull/12",
    );
    session
        .tool("mcp__mail__list_drafts", json!({}), "None.")
        .fail("git push", "rejected");
    let given = facts(
        &session,
        "Pending: send the Launch mail, run alembic upgrade head, and gh pr create.",
    );
    let done = given
        .split("\n\n")
        .find(|section| section.starts_with("Already done"))
        .unwrap();
    assert_in_order(
        done,
        &[
            "send_email “Launch” succeeded",
            "`alembic upgrade head` succeeded",
            "https://example.com/shop/pull/12",
        ],
    );
    assert_eq!(done.lines().count(), 4, "{done}");
}

#[test]
fn a_background_agent_is_running_until_it_reports() {
    let mut session = begun();
    session.call("Agent", json!({"description": "Survey coupons"}));
    session.result(
        "Launched.",
        false,
        json!({"status": "async_launched", "agentId": "a1b2c3"}),
    );
    session.call("Bash", json!({"command": "pytest"})).result(
        "Running.",
        false,
        json!({"backgroundTaskId": "b7"}),
    );
    let given = facts(&session, "Next: launch an agent to survey coupons.");
    assert_in_order(
        &given,
        &[
            "not yet reported back",
            "Agent “Survey coupons”, id a1b2c3",
            "`pytest`, id b7",
        ],
    );
    assert!(!given.contains("succeeded"));
    notify(&mut session, "a1b2c3");
    assert!(!facts(&session, "").contains("a1b2c3"));
}

#[test]
fn a_skill_is_named_and_its_body_is_not_the_users() {
    let mut session = begun();
    session
        .prompt("<command-message>review</command-message>\n<command-name>/review</command-name>");
    session.tool(
        "Skill",
        json!({"skill": "release"}),
        "Launching skill: release",
    );
    session.chained(json!({
        "type": "user",
        "isMeta": true,
        "message": {"content": "Never skip the changelog."},
    }));
    assert_in_order(&facts(&session, ""), &["command review", "command release"]);
    assert!(
        !compacted(&session, THIN).restoration.contains("changelog")
            && !facts(&session, "The release skill.").contains("release")
    );
}

#[test]
fn each_command_has_its_own_outcome_and_none_replaces_another() {
    let mut session = begun();
    session
        .fail("make build", "Error: no rule to make target")
        .run("cargo build", "Finished");
    session
        .fail("pytest", "2 failed, 7 passed")
        .run("git commit -am 'Codes'", "[main 1a2b3c4] Codes");
    session.tool(
        "Write",
        json!({"file_path": "/work/shop/docs/rounding-notes.md"}),
        "File created.",
    );
    let given = facts(&session, "");
    let rows = [
        "Committed [main 1a2b3c4]",
        "`make build` failed: Error: no rule",
        "`cargo build` succeeded",
        "`pytest` failed (2 failed",
    ];
    assert_in_order(&given, &rows);
    assert!(given.contains("docs/rounding-notes.md") && !given.contains("worked"));
}

#[test]
fn nothing_passes_for_a_passed_test_or_a_commit_or_a_file_to_load() {
    let mut session = begun();
    session
        .run("pytest | head -3", "collected 9 items\ntest_cart.py .F")
        .run("docker build -t test .", "Done");
    session
        .read(".env", "A=1")
        .edit(".env.local")
        .reply("This is session `3116dc2c`, see commit list.", 22_000);
    let given = facts(&session, "");
    let handoff = now(&session).handoff("Title", ROOM).markdown;
    assert!(
        given.contains("`pytest` ran, and ended with: collected 9 items ⏎ test_cart.py .F")
            && !given.contains("passed"),
        "{given}"
    );
    assert!(
        !given.contains("3116dc2c") && !handoff.contains("- .env") && !handoff.contains("## Next"),
        "{handoff}"
    );
}

#[test]
fn only_the_open_task_that_the_summary_omits_is_given() {
    let mut session = begun();
    let done = "Parse the coupon file";
    let named = "Write unit tests for expired coupons";
    let omitted = "Document the rounding rule";
    todos(
        &mut session,
        &[
            (done, "completed"),
            (named, "in_progress"),
            (omitted, "pending"),
        ],
    );
    session.edit("src/billing/tax.py");
    let given = facts(
        &session,
        "Still to do: cover coupon expiry with tests. Changed the files in src/billing/.",
    );
    assert!(
        given.ends_with(&format!("last recorded as open:\n- {omitted}"))
            && given.matches("\n- ").count() == 1,
        "{given}"
    );
    assert_eq!(
        lost(&compacted(&session, &format!("{THIN} {named}."))),
        [omitted]
    );
    (0..3).for_each(|step| {
        _ = session.run("git commit -am Step", &format!("[main 1a2b3c{step}] Step"))
    });
    assert_eq!(compacted(&session, THIN).verdict, Verdict::Passed);
}

#[test]
fn the_audit_follows_what_the_agent_did_next() {
    let mut session = begun();
    session.branch = "feat/codes".into();
    session
        .fail("make migrate", "Error: no rule")
        .compact("auto", THIN)
        .run("git log feat/codes", "")
        .fail("make migrate", "");
    let afterwards = audits(&session).remove(0).afterwards;
    assert_eq!(
        (afterwards.first_action, afterwards.retried.len()),
        (Some(7), 1)
    );
    assert_eq!(afterwards.identifiers_used, ["feat/codes"]);
}

fn already_done(session: &TranscriptBuilder) -> String {
    let given = facts(session, "");
    given
        .split("\n\n")
        .find(|section| section.starts_with("Already done"))
        .unwrap_or_default()
        .into()
}

#[test]
fn a_side_effect_is_known_behind_flags_and_launchers() {
    for command in [
        "git -C /srv/app push",
        "kubectl apply -f app.yaml -n prod",
        "kubectl --context live -n prod delete pod web",
        "helm upgrade web ./chart -n prod",
        "uv run alembic upgrade head",
        "poetry run python manage.py migrate",
        "npx -y prisma migrate deploy",
        "bash scripts/deploy.sh",
        "git commit -qm wip",
    ] {
        assert!(
            already_done(begun().run(command, "")).contains(&format!("`{command}` succeeded")),
            "{command}"
        );
    }
}

#[test]
fn a_rehearsal_a_look_at_a_script_or_a_hidden_error_is_not_done() {
    for (command, output) in [
        ("kubectl apply -f app.yaml --dry-run=client", ""),
        ("git push -n", ""),
        ("shellcheck scripts/deploy.sh", ""),
        ("python3 -m py_compile send_mail.py", ""),
        ("bash -n deploy.sh", ""),
        ("git push 2>&1 | tail -3", "error: failed to push some refs"),
    ] {
        assert_eq!(already_done(begun().run(command, output)), "", "{command}");
    }
    assert!(!already_done(begun().run("./deploy.sh stage &", "")).contains("succeeded"));
}

#[test]
fn the_last_test_is_told_by_its_tally_whatever_it_is_chained_with() {
    for (command, output, told) in [
        (
            "pytest && git commit -am fix",
            "5 passed\n[main 1a2b3c4] fix",
            "passed (5 passed)",
        ),
        (
            "pytest && git push",
            "5 passed in 1s\nTo origin",
            "passed (5 passed in 1s)",
        ),
        (
            "npm test | tail",
            "✓ locks after 3 failed logins\n12 passing",
            "passed (12 passing)",
        ),
        (
            "pytest -v | tail",
            "WARNING got 503 error\n14 passed",
            "passed (14 passed)",
        ),
        (
            "pytest -s",
            "FAIL is what the stub prints\n14 passed",
            "passed (14 passed)",
        ),
        (
            "cargo test",
            "ok. 120 passed; 0 failed\nDoc-tests\nok. 0 passed; 0 failed",
            "passed (ok. 120 passed",
        ),
        ("npm test", "12 passing\n3 failing", "failed (3 failing)"),
        (
            "mix test | tail",
            "297 tests, 0 failures",
            "passed (297 tests, 0 failures)",
        ),
        (
            "cargo test | tail",
            "FAILED. 1 failed\nok. 2 passed; 0 failed",
            "failed (",
        ),
    ] {
        let history = history(begun().fail("pytest", "1 failed").run(command, output));
        let account = Account::of(&history.ledger, Default::default());
        assert!(
            account.last_test.as_ref().unwrap().contains(told),
            "{account:?}"
        );
        assert_eq!(account.test_failed, told.starts_with("failed"), "{command}");
    }
}

#[test]
fn a_test_result_says_when_code_has_changed_since() {
    let mut session = begun();
    session.run("npm test", "4 passing").edit("NOTES.md");
    assert!(!compacted(&session, THIN).brief.contains("changed since"));
    session.edit("src/cart.ts").edit("src/tax.ts");
    let given = compacted(&session, THIN).brief;
    assert!(
        given.contains("`npm test` passed (4 passing). Files have changed since that run.\n"),
        "{given}"
    );
}
