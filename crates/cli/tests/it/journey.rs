//! What each command prints over one fixed day, compared with the files in `snapshots`.
//!
//! After a change of wording, run these with `INSTA_UPDATE=always`, and read the diff.

use insta::assert_snapshot;

use serde_json::json;

use crate::sandbox::{Sandbox, context_of};

const RULE: &str = "Never change the payments table without a migration.";
const ERROR: &str = "E   KeyError: 'DATABASE_URL'\n1 error in 0.2s";

/// What differs from one run to the next, and what stands in its place.
const VARYING: [(&str, &str); 4] = [
    (r"\d{4}-\d\d-\d\d( \d\d:\d\d)?", "[time]"),
    (r"\d+ min ago", "## min ago"),
    (r"(duration_ms +)median.*", "$1[duration]"),
    (r"[\d.]+ [kKM]i?B", "[size]"),
];

/// Runs each command, and gives what a terminal would show, with any exit code other than 0.
fn shown(sandbox: &Sandbox, commands: &[&[&str]]) -> String {
    let mut text = String::new();
    for words in commands {
        let ran = sandbox.run(words);
        text += &format!("$ freeboard {}\n{}{}", words.join(" "), ran.out, ran.err);
        if ran.code != 0 {
            text += &format!("[exit {}]\n", ran.code);
        }
        text.push('\n');
    }
    text.replace(sandbox.home.to_str().unwrap(), "~")
}

/// Compares what the commands print with the snapshot of this name.
#[track_caller]
fn compare(name: &str, sandbox: &Sandbox, commands: &[&[&str]]) {
    insta::with_settings!({ filters => VARYING, omit_expression => true }, {
        assert_snapshot!(name, shown(sandbox, commands));
    });
}

/// A session whose summary drops a rule. It gets the record back, and then fills up again.
fn long_session(sandbox: &Sandbox) {
    let mut session = sandbox.builder("discounts");
    session
        .wait(-600)
        .title("Discount codes")
        .prompt(&format!("Add discount codes to the checkout. {RULE}"))
        .at_tokens(40_000)
        .read("src/cart.py", &"def total(cart): ...\n".repeat(400))
        .at_tokens(90_000)
        .edit("src/cart.py")
        .fail("pytest", "1 failed, 11 passed")
        .reply(
            "Rounding is off by a cent. Shall I round each line or the total?",
            120_000,
        )
        .prompt("Round the total, and use banker's rounding.")
        .at_tokens(300_000)
        .edit("src/cart.py")
        .run("pytest", "12 passed")
        .run(
            "git commit -am 'Add discount codes'",
            "[main 1a2b3c4] Add discount codes",
        )
        .reply(
            "Discount codes work, and the total is rounded half to even.",
            366_000,
        )
        .compact(
            "auto",
            "The user asked for discount codes in the checkout, which are committed.",
        );
    sandbox.save(&mut session);
    let started = sandbox.hook(&session, "SessionStart", json!({"source": "compact"}));
    session
        .injected(&context_of(&started))
        .prompt("Now add an expiry date to each code.")
        .at_tokens(60_000)
        .edit("src/codes.py")
        .reply("Each code has an expiry date.", 320_000);
    sandbox.save(&mut session);
}

/// The long session, after three short ones that each met the same error.
fn day() -> Sandbox {
    let sandbox = Sandbox::new();
    for number in 1..=3 {
        let mut session = sandbox.builder(&format!("earlier{number}"));
        session
            .wait(-600 - 300 * number)
            .prompt("Run the tests.")
            .at_tokens(20_000)
            .fail("pytest", ERROR);
        if number == 1 {
            session
                .run("DATABASE_URL=sqlite:// pytest", "3 passed")
                .run("pytest", "3 passed");
        }
        sandbox.save(session.reply("That is all.", 21_000));
    }
    long_session(&sandbox);
    sandbox
}

#[test]
fn help() {
    let sandbox = Sandbox::new();
    let overview = shown(&sandbox, &[&["--help"]]);
    let listed = overview
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let mut text = overview.clone();
    for command in listed.filter_map(|line| line.split_whitespace().next()) {
        text += &shown(&sandbox, &[&["help", command]]);
    }
    assert_snapshot!(text);
}

#[test]
fn how_full_sessions_are() {
    let sandbox = day();
    compare("check", &sandbox, &[&["check"]]);
    compare("explain", &sandbox, &[&["explain", "discounts"]]);
    compare(
        "usage",
        &sandbox,
        &[&["usage", "discounts"], &["usage", "--all"]],
    );
}

#[test]
fn what_a_compaction_did() {
    let sandbox = day();
    compare(
        "audit",
        &sandbox,
        &[&["audit", "discounts"], &["audit", "discounts", "--record"]],
    );
    compare("state", &sandbox, &[&["state", "discounts"]]);
    compare("report", &sandbox, &[&["report"]]);
    compare("stats", &sandbox, &[&["stats"]]);
}

#[test]
fn what_was_said() {
    let sandbox = day();
    let searches: [&[&str]; 2] = [
        &["recall", "rounding", "--session", "discounts"],
        &["recall", "DATABASE_URL", "--all", "--limit", "1"],
    ];
    compare("recall", &sandbox, &searches);
    compare("show", &sandbox, &[&["show", "discounts"]]);
    compare("lessons", &sandbox, &[&["lessons"]]);
}

#[test]
fn pins() {
    let commands: [&[&str]; 4] = [
        &["pins"],
        &["pin", "--session", "discounts", "Prices are in cents."],
        &["pin", "--project", "Use pnpm."],
        &["pins"],
    ];
    compare("pins", &day(), &commands);
}

#[test]
fn install_and_uninstall() {
    let commands: [&[&str]; 4] = [&["install"], &["install"], &["uninstall"], &["uninstall"]];
    compare("install", &day(), &commands);
}
