use freeboard_agents::claude_code::sketch::Sketch;
use freeboard_core::memory::{Marks, Origin, Recall};

use crate::session::*;

fn afternoon() -> Sketch {
    let mut session = begun();
    session.branch = "feat/codes".into();
    session.prompt("Never write to the payments table. Let's go with SQLite because it needs no server.");
    todos(&mut session, &[("Parse coupons", "completed"), ("Reject expired coupons", "in_progress")]);
    session.read("src/cart.py", "def total(): ...").edit("src/coupon.py");
    session.say("The root cause is that the `valid_until` column holds local time. I'll update the changelog later.");
    session.run("git add -A && git commit -m 'Parse coupons'", "[feat/codes 1a2b3c4] Parse coupons");
    session.fail("pytest -q", "FAILED test_expiry\n1 failed, 8 passed").reply("One test is red.", 90_000);
    session
}

fn section<'a>(page: &'a str, heading: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("## {heading}\n")).unwrap_or_else(|| panic!("{heading} in {page}"));
    rest.split("\n## ").next().unwrap()
}

#[test]
fn the_state_has_each_kind_under_its_heading() {
    let state = history(&afternoon()).ledger.state(&Marks::default());
    for (heading, words) in [
        ("Rules", "Never write to the payments table. _(user, line 3,"),
        ("Objective", "Add discount codes"),
        ("Decisions", "SQLite because it needs no server"),
        ("Todos", "Reject expired coupons (in progress)"),
        ("Errors and blockers", "FAILED test_expiry"),
        ("Identifiers", "branch feat/codes"),
        ("Identifiers", "column valid_until"),
        ("Notes", "holds local time"),
        ("Notes", "changelog later. (not yet written)"),
        ("Latest test results", "1 failed, 8 passed"),
        ("Files changed", "src/coupon.py"),
        ("Files read", "src/cart.py"),
    ] {
        assert!(section(&state, heading).contains(words), "{words} in {state}");
    }
}

#[test]
fn what_is_put_right_leaves_the_state() {
    let mut session = afternoon();
    session.edit("src/coupon.py").run("pytest -q", "9 passed").edit("CHANGELOG.md");
    todos(&mut session, &[("Reject expired coupons", "completed")]);
    let state = history(&session).ledger.state(&Marks::default());
    assert!(!["FAILED", "not yet written", "Reject expired"].iter().any(|words| state.contains(words)), "{state}");
}

#[test]
fn the_handoff_says_what_is_done_and_what_comes_next() {
    let handoff = history(afternoon().edit("src/coupon.py")).ledger.handoff(&Marks::default());
    assert_eq!(handoff.headline, "Add discount codes to checkout.");
    for (heading, words) in [
        ("Done", "Committed [feat/codes 1a2b3c4] Parse coupons"),
        ("Not done", "Reject expired coupons"),
        ("Next minimal action", "Finish: Reject expired coupons"),
        ("Verification", "Files have changed since that run."),
        ("Files to load next time", "src/coupon.py"),
    ] {
        assert!(section(&handoff.markdown, heading).contains(words), "{words} in {}", handoff.markdown);
    }
}

#[test]
fn recall_ranks_what_was_removed_and_leaves_out_what_is_still_there() {
    let mut session = afternoon();
    session.run("psql -c '\\dt'", "orders\npayments").compact("auto", THIN).prompt("And the payments table?");
    let mut recall = Recall::new("Payments tables", 5);
    entries(&session.take()).iter().for_each(|entry| recall.apply(entry));
    let found = recall.excerpts();
    assert_eq!(found.iter().map(|hit| hit.origin).collect::<Vec<_>>(), [Origin::User, Origin::Tool]);
    assert!(found[0].text.starts_with("Never write to the payments table.") && found[0].at.is_some());
}
