//! Where Claude Code takes its trigger from. `tests/clients` holds the same against the real
//! client.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn a_model_is_known_in_any_spelling() {
    let sandbox = Sandbox::new();
    let table = [
        ("anthropic/claude-sonnet-4.6", 167_000),
        ("claude-sonnet-4-20250514", 167_000),
        ("claude-3-5-haiku-latest", 178_808),
        ("claude-mythos-5", 367_000),
        ("claude-opus-4-9", 967_000),
    ];
    for (number, (model, trigger)) in table.into_iter().enumerate() {
        let mut session = sandbox.builder(&format!("s{number}"));
        session.model = model.into();
        sandbox.save(session.prompt("Go.").reply("Done.", 20_000));
        assert_eq!(sandbox.session(&session.id)["trigger"], trigger, "{model}");
    }
}

#[cfg(not(windows))]
#[test]
fn the_repositorys_local_settings_hold_in_a_subfolder_and_a_worktree() {
    let sandbox = Sandbox::new();
    sandbox.write("shop/.git/worktrees/side/HEAD", "");
    sandbox.write(
        "shop/.claude/settings.local.json",
        r#"{"autoCompactWindow": 150000}"#,
    );
    sandbox.write("shop/api/main.rs", "");
    sandbox.write(
        "side/.git",
        format!("gitdir: {}/.git/worktrees/side", sandbox.project.display()),
    );
    for (id, folder) in [("sub", "shop/api"), ("side", "side")] {
        let mut session = sandbox.builder(id);
        session.cwd = sandbox.home.join(folder).to_str().unwrap().into();
        sandbox.save(session.prompt("Go.").reply("Done.", 20_000));
        assert_eq!(sandbox.session(id)["trigger"], 117_000, "{folder}");
    }
}

#[test]
fn a_switch_is_on_in_each_of_the_clients_spellings() {
    let sandbox = Sandbox::new();
    sandbox.save(sandbox.builder("s1").prompt("Go.").reply("Done.", 20_000));
    for (value, fires) in [
        ("yes", false),
        ("ON", false),
        (" true ", false),
        ("0", true),
        ("no!!!", true),
    ] {
        sandbox.write(
            ".claude/settings.json",
            json!({"env": {"DISABLE_AUTO_COMPACT": value}}).to_string(),
        );
        assert_eq!(sandbox.session("s1")["fires_at_trigger"], fires, "{value}");
    }
}
