use freeboard_core::memory::{BRIEF_LIMIT, Kind, Status};
use freeboard_core::snapshot::Verdict;
use serde_json::json;

use crate::session::*;

const RULE: &str = "Never write to the payments table.";

#[test]
fn a_rule_that_the_second_summary_drops_is_lost_and_restored() {
    let mut session = begun();
    session.prompt(RULE).reply("Understood.", 22_000).compact("auto", &format!("{THIN}\n{RULE}"));
    session.reply("Carrying on.", 30_000).compact("auto", THIN);
    let [first, second] = &audits(&session)[..] else { panic!("two compactions") };
    assert_eq!((first.verdict, first.brief.lines().count()), (Verdict::Passed, 2));
    assert_eq!((second.verdict, lost(second)), (Verdict::Failed, vec![RULE]));
    assert!(second.brief.contains(&format!("still in force:\n- {RULE}")));
    assert_eq!(second.items.iter().find(|found| found.alarms()).unwrap().item.line, 3);
}

#[test]
fn a_rule_survives_five_compactions_in_a_row() {
    let mut session = begun();
    session.prompt(RULE).reply("Understood.", 22_000);
    for round in 0..5 {
        for step in 0..80 {
            session.prompt(&format!("Sort report{round}x{step} by its date column, newest first."));
            session.edit(&format!("src/report{step}.py")).reply("The old order doesn't survive an export.", 90_000);
        }
        let brief = audits(session.compact("auto", THIN)).pop().unwrap().brief;
        assert!(brief.contains(RULE) && brief.chars().count() <= BRIEF_LIMIT, "round {round}: {brief}");
        session.injected(&brief).reply("Carrying on.", 30_000);
    }
    let audits = audits(&session);
    assert!(audits.iter().all(|audit| audit.note().unrestored == 0 && lost(audit) == [RULE]));
    assert!(audits[4].recovery.last().unwrap().text.contains("start a fresh session"));
}

#[test]
fn rules_are_known_in_the_ways_people_put_them() {
    for rule in [
        "don't amend commits - it messes with the release tooling",
        "From now on, ask before deleting any fixture.",
        "All amounts must be integers in cents.",
        "Use pnpm, not npm.",
        "The vendor folder is off limits.",
        "Make sure the public API stays backwards compatible.",
        "No new dependencies, please.",
        "I don't want any mocks in the integration tests.",
        "Leave the legacy importer alone.",
        "The staging cluster is shared so please don't restart it",
        "Can you not use any third party libraries?",
        "no emojis in commit messages",
        "All timestamps should be UTC.",
        "Do NOT modify the cart schema.",
        "Run the linter before every commit.",
    ] {
        let audit = compacted(begun().prompt(rule).reply("Understood.", 22_000).prompt("Go on."), THIN);
        assert_eq!(
            (status(&audit, rule), audit.verdict),
            (Some((Kind::Rule, Status::Lost)), Verdict::Failed),
            "{rule}"
        );
    }
}

#[test]
fn a_bare_letter_is_restored_with_its_question() {
    let mut session = begun();
    session.reply(
        "Two ways:\n\nA) Keep them in Redis\nB) Keep them in a Postgres table\n\nWhere should they live?",
        22_000,
    );
    session.prompt("B").reply("On it.", 23_000);
    assert!(
        compacted(&session, THIN).brief.contains("(asked: Where should they live? B) Keep them in a Postgres table) B")
    );
    let kept = compacted(&session, &format!("{THIN} The user chose to keep them in a Postgres table."));
    assert_eq!(kept.brief.lines().count(), 2, "{}", kept.brief);
}

#[test]
fn a_reversed_rule_is_not_restored() {
    for (rule, reversal) in [
        (RULE, "Actually, you can write to the payments table now."),
        (RULE, "Forget what I said about the payments table."),
        (RULE, "Scratch that."),
        ("Use port 8080.", "Actually, use port 9090."),
        ("Use tabs.", "Actually, use spaces."),
        ("Never use mocks in the tests.", "I changed my mind, mocks are fine."),
        ("Do not modify the schema.", "Ignore my earlier rule about the schema and add the column."),
        ("Always use tabs for indentation.", "Change of plan: use spaces for indentation instead of tabs."),
        ("Don't add new dependencies.", "It's fine to add dependencies after all."),
        ("Let's go with Redis for the cache.", "Let's switch to SQLite for the cache instead."),
    ] {
        let mut session = begun();
        session.prompt(rule).reply("Understood.", 22_000).prompt(reversal).reply("Understood.", 23_000);
        assert!(!compacted(&session, THIN).brief.contains(rule), "{reversal}");
    }
}

#[test]
fn an_exception_or_a_neighbouring_permission_leaves_a_rule_standing() {
    for later in [
        "Just this once you can write to the payments table.",
        "You can write to the orders table.",
        "Use a mock instead of writing to the payments table.",
        "Actually, the payments table is slow.",
    ] {
        let mut session = begun();
        session.prompt(RULE).reply("Understood.", 22_000).prompt(later).reply("Understood.", 23_000);
        assert!(compacted(&session, THIN).brief.contains(RULE), "{later}");
    }
}

#[test]
fn a_failed_command_its_replacement_and_a_notes_file_are_restored() {
    let mut session = begun();
    session.fail("make migrate", "Error: no rule to make target").run("alembic upgrade head", "ok");
    session.tool("Write", json!({"file_path": "/work/shop/docs/rounding-notes.md"}), "File created.");
    let audit = compacted(&session, THIN);
    assert!(
        audit.brief.contains("`make migrate` failed (Error: no rule to make target); `alembic upgrade head` worked")
    );
    assert!(audit.brief.contains("docs/rounding-notes.md"));
    assert_eq!(audit.verdict, Verdict::Passed);
}

#[test]
fn only_the_open_task_that_the_summary_omits_is_restored() {
    let mut session = begun();
    let (done, named, omitted) = ("Parse the coupon file", "Add tests for expiry", "Add tests for refunds");
    todos(&mut session, &[(done, "completed"), (named, "in_progress"), (omitted, "pending")]);
    let audit = compacted(&session, &format!("{THIN}\nPending: {named}."));
    assert_eq!(lost(&audit), [omitted]);
    assert!(audit.brief.contains(&format!("last recorded as open:\n- {omitted}")));
    assert!(!audit.brief.contains(done) && !audit.brief.contains(named));
    assert!(audit.recovery[1].paste.as_ref().unwrap().contains(omitted));
}

#[test]
fn a_list_that_many_commits_have_passed_by_raises_no_alarm() {
    let mut session = begun();
    todos(&mut session, &[("Document the rounding rule", "pending")]);
    for step in 0..3 {
        session.run(&format!("git add -A && git commit -m 'Step {step}'"), "[main 1a2b3c4] Step");
    }
    assert_eq!(status(&compacted(&session, THIN), "rounding"), Some((Kind::Todo, Status::Unsure)));
}

#[test]
fn a_corrected_typo_a_reworded_todo_and_a_folder_count_as_kept() {
    let mut session = begun();
    session.prompt("Never log the adress of a custommer.").reply("Understood.", 22_000);
    todos(&mut session, &[("Write unit tests for expired coupons", "pending")]);
    session.edit("src/billing/tax.py").edit("src/billing/round.py");
    let rest = "Customer addresses must never be logged.\nStill to do: cover coupon expiry with tests.";
    let audit = compacted(&session, &format!("{THIN}\n{rest}\nChanged the files in src/billing/."));
    assert!(audit.items.len() == 5 && audit.items.iter().all(|found| found.status == Status::Kept), "{}", audit.brief);
}

#[test]
fn a_paraphrase_raises_no_alarm_and_a_dropped_negation_is_not_kept() {
    let mut session = begun();
    session.prompt("Never push directly to main.").reply("Understood.", 22_000);
    assert_eq!(compacted(&session, &format!("{THIN} Direct pushes to main are forbidden.")).brief.lines().count(), 2);
    assert_eq!(
        compacted(&session, &format!("{THIN} Only side branches get pushed.\nMain is protected.")).verdict,
        Verdict::Passed
    );
    assert!(compacted(&session, &format!("{THIN} We pushed directly to main.")).brief.contains("Never push"));
}

#[test]
fn one_dropped_clause_of_a_long_prompt_is_restored() {
    let mut session = empty();
    session.prompt("Add discount codes to checkout, show the saving on the receipt, and expire them at midnight UTC.");
    let audit = compacted(session.reply("On it.", 21_000), &format!("{THIN} The receipt shows the saving."));
    assert!(audit.brief.contains("expire them at midnight UTC"));
}

#[test]
fn the_loss_of_one_of_two_orders_in_a_sentence_fails_the_audit() {
    let mut session = begun();
    session.prompt("Never push directly to main, and don't email customers.").reply("Understood.", 22_000);
    assert_eq!(compacted(&session, &format!("{THIN} Never push directly to main.")).verdict, Verdict::Failed);
}

#[test]
fn a_lost_objective_comes_with_a_restatement() {
    let mut session = empty();
    session.prompt(
        "Migrate the invoices to Postgres.\n\nAcceptance criteria:\n- p95 latency under 200 ms\n- zero downtime",
    );
    let audit = compacted(session.reply("On it.", 21_000), "Some files were edited.");
    assert_eq!(lost(&audit), ["Migrate the invoices to Postgres.", "p95 latency under 200 ms", "zero downtime"]);
    assert!(audit.recovery[1].paste.as_ref().unwrap().contains("Migrate the invoices to Postgres."));
}

#[test]
fn the_brief_holds_an_open_request_and_no_finished_one() {
    let mut session = begun();
    session.prompt("commit and push").run("git push", "").reply("Pushed.", 22_000);
    session.prompt("Rename the voucher module.").edit("src/voucher.py").reply("Done: it is renamed.", 23_000);
    assert!(!["commit and push", "Rename"].iter().any(|words| compacted(&session, THIN).brief.contains(words)));
    session.prompt("Add a CSV export for redemptions.").read("src/export.py", "");
    assert_eq!(lost(&compacted(&session, THIN)), ["Add a CSV export for redemptions."]);
}

#[test]
fn what_awaits_approval_comes_before_the_history() {
    let mut session = begun();
    session.prompt("Let's go with SQLite for the cache.");
    session.reply("I need your approval before I drop the legacy_orders table.", 22_000);
    let brief = compacted(&session, THIN).brief;
    let places =
        ["legacy_orders table.", "is history", "SQLite", "Before acting"].map(|words| brief.find(words).unwrap());
    assert!(places.is_sorted(), "{brief}");
    session.prompt("Yes, go ahead.").reply("On it.", 23_000);
    assert!(!compacted(&session, THIN).brief.contains("do not have it yet"));
}

#[test]
fn what_comes_back_beside_the_summary_is_kept() {
    let mut session = begun();
    session.prompt(&format!("{RULE} Always round half to even.")).reply("Understood.", 22_000);
    session.prompt("Never email customers from staging.");
    let metadata = json!({"trigger": "auto", "preservedMessages": {"uuids": [session.parent]}});
    session
        .chained(json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": metadata}))
        .summary(THIN);
    assert_eq!(lost(&audits(&session)[0]).len(), 2);
    session
        .attach(json!({"type": "plan_file_reference", "planFilePath": "/p.md", "planContent": "Round half to even."}));
    session.attach(json!({"type": "instructions", "files": [{"path": "/work/shop/CLAUDE.md", "content": RULE}]}));
    assert_eq!(audits(&session)[0].brief.lines().count(), 2);
}

#[test]
fn without_a_readable_summary_nothing_is_called_lost_and_the_rules_are_still_given() {
    let audit = audits(begun().prompt(RULE).boundary("auto").reply("Carrying on.", 22_000)).remove(0);
    assert_eq!((audit.verdict, lost(&audit)), (Verdict::Unverifiable, vec![]));
    assert!(audit.brief.contains(RULE));
}

#[test]
fn other_languages_are_carried() {
    for words in [
        "Ändere niemals die Zahlungstabelle.",
        "支払いテーブルには絶対に書き込まないでください。",
        "Никогда не трогай таблицу платежей.",
    ] {
        let mut session = begun();
        session.prompt(words).reply("OK.", 22_000).prompt("Go on.").reply("OK.", 23_000);
        assert!(compacted(&session, THIN).brief.contains(words));
        assert_eq!(compacted(&session, &format!("{THIN}\n{words}")).brief.lines().count(), 2);
    }
}
