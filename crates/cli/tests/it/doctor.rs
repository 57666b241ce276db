//! `freeboard doctor` on set-ups in which the hooks or the plugin would not run, or only seem not
//! to.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const SETTINGS: &str = ".claude/settings.json";

fn set(sandbox: &Sandbox, key: &str, value: Value) {
    let mut settings: Value = serde_json::from_str(&sandbox.read(SETTINGS)).unwrap();
    settings[key] = value;
    sandbox.write(SETTINGS, settings.to_string());
}

#[test]
fn a_policy_is_named_before_anything_is_installed() {
    let sandbox = Sandbox::new();
    sandbox.write(".codex/config.toml", "features.hooks = false");
    sandbox
        .run(&["doctor"])
        .exits(0)
        .says("would not run: `features.hooks = false`");
    sandbox.write(
        ".claude/remote-settings.json",
        r#"{"allowManagedHooksOnly": true}"#,
    );
    sandbox
        .run(&["doctor"])
        .exits(1)
        .says("would not run: `allowManagedHooksOnly`");
}

#[test]
fn a_wrongly_typed_setting_and_a_subfolders_ban_are_named() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install"]).exits(0);
    set(&sandbox, "cleanupPeriodDays", json!("30"));
    sandbox
        .run(&["doctor"])
        .exits(1)
        .says("`cleanupPeriodDays` must be a number");
    set(&sandbox, "cleanupPeriodDays", json!(30));
    sandbox.run(&["doctor"]).exits(0);
    sandbox.write(".git/HEAD", "");
    sandbox.write("shop/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    sandbox
        .run(&["doctor"])
        .exits(1)
        .says("`disableAllHooks` in");
}

#[test]
fn the_marketplaces_plugin_alone_is_an_install() {
    let sandbox = Sandbox::new();
    sandbox.write(
        SETTINGS,
        r#"{"enabledPlugins": {"freeboard@freeboard": true, "freeboard@skills-dir": false}}"#,
    );
    assert!(
        !sandbox
            .run(&["doctor"])
            .exits(0)
            .says("Installed with the plugin")
            .out
            .contains("switched off")
    );
    set(&sandbox, "disableAllHooks", json!(true));
    sandbox.run(&["doctor"]).exits(1).says("`disableAllHooks`");
}

#[test]
fn a_plugin_that_is_off_or_may_not_load_its_module_is_noted() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".codex/config.toml",
        "[plugins.\"freeboard@freeboard\"]\nenabled = false\n",
    );
    sandbox.run(&["install"]).exits(0);
    sandbox.write(
        ".claude/remote-settings.json",
        r#"{"allowManagedModsOnly": true}"#,
    );
    sandbox
        .run(&["doctor"])
        .exits(0)
        .says("`allowManagedModsOnly`")
        .says("switched off in Codex");
    set(
        &sandbox,
        "enabledPlugins",
        json!({"freeboard@skills-dir": false}),
    );
    sandbox.run(&["doctor"]).exits(0).says("Use /plugin");
}

#[test]
fn a_broken_codex_config_is_named_and_stops_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.write(".codex/config.toml", "[broken");
    sandbox
        .run(&["install"])
        .exits(0)
        .says("config.toml was left alone")
        .says("Claude Code: hooks are installed");
    sandbox.run(&["doctor"]).exits(1).says("not valid TOML");
    sandbox
        .run(&["uninstall"])
        .exits(0)
        .says("config.toml was left alone")
        .says("hooks are removed");
    assert_eq!(
        (
            sandbox.read(SETTINGS).contains("hooks"),
            &*sandbox.read(".codex/config.toml")
        ),
        (false, "[broken")
    );
}

#[cfg(unix)]
#[test]
fn hooks_from_a_machine_with_the_program_elsewhere_are_not_broken() {
    use crate::sandbox::{PROGRAM, finish};
    let sandbox = Sandbox::new();
    let theirs = sandbox.write("there/note", "").with_file_name("freeboard");
    assert!(
        sandbox
            .command("cp", &[PROGRAM])
            .arg(&theirs)
            .status()
            .unwrap()
            .success()
    );
    finish(sandbox.command(&theirs, &["install"]), b"").exits(0);
    std::fs::rename(&theirs, sandbox.write(".local/bin/freeboard", "")).unwrap();
    sandbox.run(&["doctor"]).exits(0).says("all 13 ran");
}
