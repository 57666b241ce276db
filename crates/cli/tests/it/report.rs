//! Coming back after a night's work, and the line for a status bar.

use serde_json::json;

use crate::sandbox::Sandbox;

const RULE: &str = "Never write to the payments table.";

#[test]
fn the_report_says_how_each_run_ended_and_what_it_lost() {
    let sandbox = Sandbox::new();
    let mut lossy = sandbox.builder("lossy");
    lossy
        .title("Migration")
        .prompt("Migrate the orders.")
        .say("Begun.")
        .prompt(RULE)
        .reply("Understood.", 150_000);
    lossy
        .compact("auto", "The orders are being migrated.")
        .injected(&format!("[Freeboard record]\n[2] User: {RULE}"));
    lossy
        .run("git commit -m 'Move orders'", "[main 4f2a9c1] Move orders")
        .at_tokens(150_000)
        .say("Committed.");
    lossy
        .compact("auto", "The orders are being migrated.")
        .fail("pytest", "2 failed, 40 passed");
    sandbox.save(lossy.reply("Two tests fail. Should I skip them?", 30_000));
    sandbox.hook(&lossy, "SessionEnd", json!({}));
    let mut stuck = sandbox.builder("stuck");
    sandbox.save(
        stuck
            .prompt("Clean up.")
            .at_tokens(30_000)
            .call("Bash", json!({"command": "rm -rf build"})),
    );
    stuck
        .register(&sandbox.root, std::process::id(), "waiting")
        .unwrap();

    let text = sandbox
        .run(&["report"])
        .exits(1)
        .says("2 sessions since")
        .says("2 need you");
    let text = text
        .says("Ended with a question for you")
        .says("2 compactions, 1 not given back");
    let text = text
        .says(": given back")
        .says(": not given back")
        .says(&format!("the summary may lack: {RULE}"))
        .says("4f2a9c1")
        .says("2 failed");
    text.says("Should I skip them?")
        .says("Waiting for your approval or answer")
        .says("rm -rf build");
    let report = sandbox.run(&["report", "--json", "--since", "2d"]).json();
    assert_eq!(report["sessions"].as_array().unwrap().len(), 2);
    sandbox
        .run(&["report", "--since", "2001-01-01"])
        .exits(1)
        .says("2 sessions");
    sandbox
        .run(&["report", "--since", "1s"])
        .exits(0)
        .says("0 sessions");
    sandbox
        .run(&["report", "--since", "8"])
        .exits(2)
        .says("such as 90m");
}

#[test]
fn the_bar_has_every_live_session_worst_first_and_no_markup() {
    let sandbox = Sandbox::new();
    for (id, folder, tokens) in [
        ("calm", "shop", 40_000),
        ("full", "#[x]api", 365_000),
        ("over", "bank", 90_000),
    ] {
        let mut session = sandbox.builder(id);
        session.cwd = sandbox.home.join(folder).to_str().unwrap().into();
        sandbox.save(
            session
                .prompt("Begin.")
                .reply("Begun.", 20_000)
                .prompt("Work.")
                .reply("Done.", tokens),
        );
        sandbox.hook(
            &session,
            if id == "over" {
                "SessionEnd"
            } else {
                "Notification"
            },
            json!({}),
        );
    }
    assert_eq!(
        sandbox.run(&["statusline", "--all"]).out,
        "[x]api 99%!! · shop 10%\n"
    );
}
