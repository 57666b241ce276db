//! `freeboard prepare`.

use std::process::Command;

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use serde_json::json;

use crate::sandbox::{Sandbox, finish};

fn git(sandbox: &Sandbox, arguments: &str) -> String {
    let mut command: Command = sandbox.command(
        "git",
        &["-c", "user.name=Test", "-c", "user.email=test@example.com"],
    );
    command.args(arguments.split(' '));
    finish(command, b"").exits(0).out
}

fn working_session(sandbox: &Sandbox) -> TranscriptBuilder {
    let mut builder = sandbox.builder("one");
    let todos = json!({"todos": [{"content": "Reject expired codes", "status": "pending"}]});
    builder
        .prompt("Add discount codes to the checkout. Never touch the vendor folder.")
        .at_tokens(20_000);
    builder.tool("TodoWrite", todos, "ok").reply(
        "Codes parse. I will update the changelog afterwards.",
        300_000,
    );
    sandbox.save(&mut builder);
    builder
}

#[test]
fn it_saves_a_checkpoint_and_says_what_to_do_and_where() {
    let sandbox = Sandbox::new();
    working_session(&sandbox)
        .register(&sandbox.root, std::process::id(), "busy")
        .unwrap();
    sandbox.write("shop/old.rs", "fn main() {}");
    sandbox.write("shop/cart.rs", "");
    for arguments in [
        "init -qb codes",
        "add .",
        "commit -qm Start",
        "mv old.rs new.rs",
    ] {
        git(&sandbox, arguments);
    }
    sandbox.write("shop/cart.rs", "changed");
    sandbox.write("shop/my café.md", "");
    let before = git(&sandbox, "status --porcelain");

    let ran = sandbox
        .run(&["prepare"])
        .exits(0)
        .says("At its next pause, paste this into");
    let ran = ran.says("1 open task").says("1 rule not yet in CLAUDE.md");
    ran.says("3 uncommitted files\n    cart.rs\n    new.rs\n    my café.md\n");

    let checkpoint = sandbox.read(sandbox.own.join("sessions/one/checkpoint.md"));
    for fact in [
        "Branch: codes",
        git(&sandbox, "rev-parse HEAD").trim(),
        "  - my café.md",
        "Never touch the vendor",
    ] {
        assert!(checkpoint.contains(fact), "no {fact} in {checkpoint}");
    }
    assert_eq!(git(&sandbox, "status --porcelain"), before);
    sandbox
        .run(&["prepare", "--write-down"])
        .exits(0)
        .says("changelog")
        .says("CLAUDE.md");
}

#[test]
fn a_rule_already_in_the_instruction_file_is_no_chore() {
    let sandbox = Sandbox::new();
    working_session(&sandbox);
    sandbox.write(
        "shop/CLAUDE.md",
        "\u{feff}# Shop\r\n\r\n- Never touch the vendor folder.\r\n",
    );
    let ready = sandbox.run(&["prepare", "--json"]).exits(0).json();
    assert_eq!(ready["chores"].as_array().unwrap().len(), 1, "{ready:#}");
    assert_eq!(ready["checkpoint"]["git"], json!(null));
}

#[test]
fn the_line_is_one_short_line_with_no_secret_and_no_half_rule() {
    let sandbox = Sandbox::new();
    let mut builder = working_session(&sandbox);
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    builder
        .prompt(&format!("Always log in with {secret}\u{1b}[31m first."))
        .reply("Noted.", 301_000);
    for table in [
        "orders", "refunds", "invoices", "coupons", "baskets", "parcels", "reviews", "returns",
    ]
    .repeat(2)
    {
        builder.prompt(&format!(
            "Never drop or rename any column of the {table} table without asking me about {table}."
        ));
        builder.reply("Noted.", 302_000);
    }
    sandbox.save(&mut builder);
    let line = sandbox.run(&["prepare", "--line"]).exits(0).out;
    assert!(
        line.starts_with("/compact Keep") && line.ends_with("\"\n") && line.chars().count() <= 781,
        "{line}"
    );
    assert!(
        line.lines().count() == 1 && !line.contains(['\u{1b}', '…']) && !line.contains(&secret),
        "{line}"
    );
    assert!(
        !sandbox
            .read(sandbox.own.join("sessions/one/checkpoint.md"))
            .contains(&secret)
    );
}

#[test]
fn it_refuses_to_guess_between_live_sessions() {
    let sandbox = Sandbox::new();
    working_session(&sandbox);
    sandbox.save(
        sandbox
            .builder("two")
            .prompt("Hello")
            .reply("Hello.", 20_000),
    );
    sandbox
        .run(&["prepare"])
        .exits(2)
        .says("2 sessions are live");
    sandbox.run(&["prepare", "two"]).exits(0);
}

#[test]
#[cfg(unix)]
fn a_git_that_hangs_is_given_up_on() {
    use std::os::unix::fs::PermissionsExt;
    let mut sandbox = Sandbox::new();
    working_session(&sandbox);
    sandbox.write("shop/.git/HEAD", "");
    let git = sandbox.write("bin/git", "#!/bin/sh\nexec /bin/sleep 600\n");
    std::fs::set_permissions(&git, std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox
        .variables
        .push(("PATH", git.parent().unwrap().to_str().unwrap().into()));
    assert_eq!(
        sandbox.run(&["prepare", "--json"]).exits(0).json()["checkpoint"]["git"],
        json!(null)
    );
    assert!(
        sandbox
            .read(sandbox.own.join("sessions/one/checkpoint.md"))
            .contains("Never touch the vendor")
    );
}
