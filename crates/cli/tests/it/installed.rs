//! Freeboard says that it is installed only where it is, and takes itself out of every folder that
//! it went into.

use std::fs;

use serde_json::json;

use crate::sandbox::Sandbox;

const SECOND: &str = ".claude-work/settings.json";

fn with_a_second_account() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(SECOND, "{}");
    sandbox.configure("roots = ['~/.claude-work']");
    sandbox
}

#[test]
fn installing_says_in_a_few_lines_what_changed_and_what_to_do_next() {
    let sandbox = Sandbox::new();
    let said = sandbox
        .run(&["install"])
        .exits(0)
        .says("settings.json")
        .says("The plugin")
        .says("Next: Restart");
    assert!(said.out.lines().count() <= 6, "{}", said.out);
    sandbox
        .run(&["uninstall", "--diff"])
        .exits(0)
        .says("The plugin")
        .says("PreCompact");
}

#[test]
fn a_folder_that_is_no_longer_watched_is_still_uninstalled_from() {
    let sandbox = with_a_second_account();
    sandbox.run(&["install"]).exits(0);
    sandbox.configure("");
    sandbox.run(&["uninstall"]).exits(0).says(".claude-work");
    assert!(!sandbox.read(SECOND).contains("hook"));
    assert!(!sandbox.home.join(".claude-work/skills").exists());
    sandbox.run(&["install"]).exits(0);
    assert!(!sandbox.read(SECOND).contains("hook"));
}

#[test]
fn a_read_only_file_is_named_and_costs_the_other_account_nothing() {
    let sandbox = with_a_second_account();
    let mut permissions = fs::metadata(sandbox.home.join(SECOND))
        .unwrap()
        .permissions();
    permissions.set_readonly(true);
    fs::set_permissions(sandbox.home.join(SECOND), permissions).unwrap();
    sandbox
        .run(&["install"])
        .exits(2)
        .says("hooks are installed")
        .says("Not installed. The file is read-only");
    assert!(
        sandbox
            .root
            .join("skills/freeboard/hooks/hooks.json")
            .exists()
    );
}

#[test]
fn a_setting_that_stops_the_hooks_or_the_plugin_is_named() {
    let table = [
        ("settings.json", "cleanupPeriodDays", json!(0), true),
        (
            "remote-settings.json",
            "strictPluginOnlyCustomization",
            json!(true),
            true,
        ),
        (
            "remote-settings.json",
            "strictPluginOnlyCustomization",
            json!(["hooks"]),
            true,
        ),
        (
            "remote-settings.json",
            "strictPluginOnlyCustomization",
            json!(["agents"]),
            false,
        ),
        (
            "remote-settings.json",
            "strictKnownMarketplaces",
            json!([]),
            true,
        ),
        (
            "remote-settings.json",
            "blockedMarketplaces",
            json!([{"source": "skills-dir"}]),
            true,
        ),
        (
            "remote-settings.json",
            "blockedMarketplaces",
            json!([{"source": "github"}]),
            false,
        ),
    ];
    for (file, key, value, stops) in table {
        let sandbox = Sandbox::new();
        sandbox.write(sandbox.root.join(file), json!({key: value}).to_string());
        let said = sandbox.run(&["install"]).exits(0).out;
        assert_eq!(said.contains(key), stops, "{said}");
        assert_eq!(
            said.contains("Claude Code: hooks are installed"),
            !stops,
            "{said}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_program_that_fails_and_a_missing_plugin_are_no_install() {
    use freeboard_engine::setup::{HookState, Reach};
    use freeboard_engine::{Context, Engine};

    use crate::sandbox::{PROGRAM, finish};
    let sandbox = Sandbox::new();
    let program = sandbox.write("there/note", "").with_file_name("freeboard");
    assert!(
        sandbox
            .command("cp", &[PROGRAM])
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    finish(sandbox.command(&program, &["install"]), b"").exits(0);
    let mut context = Context::scratch(&sandbox.home);
    context.program.clone_from(&program);
    let engine = Engine::new(context);
    let status = || engine.setup.hook_statuses(Reach::User).remove(0);
    assert_eq!(status().state, HookState::Installed);

    fs::remove_dir_all(sandbox.root.join("skills")).unwrap();
    assert_eq!(
        (status().state, status().install_helps),
        (HookState::Limited, true)
    );

    let script = sandbox.write("there/script", "#!/bin/sh\nexit 127\n");
    assert!(
        sandbox
            .command("cp", &[])
            .args([&script, &program])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(
        (status().state, status().install_helps),
        (HookState::Broken, true)
    );
    assert!(status().cause.contains("127"));
}
