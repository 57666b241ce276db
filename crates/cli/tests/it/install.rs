//! Putting the hooks in, taking them out, and `doctor`.

use std::fs;

use serde_json::Value;

use crate::sandbox::{PROGRAM, Sandbox, finish};

const SETTINGS: &str = ".claude/settings.json";
const THEIRS: &str = r#"{
    "model": "opus",
    "permissions": {"allow": ["Bash", "Read"]},
    "hooks": {
        "Stop": [
            {"hooks": [{"type": "command", "command": "say freeboard hook"}]}
        ]
    },
    "cleanupPeriodDays": 1e2
}
"#;

#[test]
fn install_adds_beside_other_hooks_and_uninstall_gives_back_the_same_bytes() {
    for theirs in [THEIRS.to_owned(), format!("\u{feff}{}", THEIRS.replace('\n', "\r\n"))] {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, &theirs);
        sandbox.run(&["install", "--dry-run"]).exits(0).says("+        \"PreCompact\": [");
        assert_eq!(sandbox.read(SETTINGS), theirs);

        sandbox.run(&["install"]).exits(0);
        let installed = sandbox.read(SETTINGS);
        let settings: Value = serde_json::from_str(installed.trim_start_matches('\u{feff}')).unwrap();
        assert_eq!(settings["hooks"]["Stop"].as_array().unwrap().len(), 2);
        let backup = fs::read_dir(sandbox.own.join("backups")).unwrap().next().unwrap().unwrap();
        assert_eq!(sandbox.read(backup.path()), theirs);
        sandbox.run(&["install"]).exits(0).says("No change");
        assert_eq!(sandbox.read(SETTINGS), installed);

        sandbox.run(&["uninstall"]).exits(0);
        assert_eq!(sandbox.read(SETTINGS), theirs);
    }
}

#[test]
fn a_project_gets_hooks_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install", "--project"]).exits(0);
    assert!(sandbox.read("shop/.claude/settings.json").contains("PreCompact") && !sandbox.root.exists());
    sandbox.run(&["doctor"]).exits(0).says("all 9 ran");
    sandbox.run(&["uninstall", "--project"]).exits(0);
    assert!(!sandbox.read("shop/.claude/settings.json").contains("hooks"));
}

#[test]
fn a_file_that_the_client_would_ignore_is_refused_and_left_alone() {
    let faults = [
        ("{\n  \"model\": \"opus\",\n}\n", "trailing comma at line 3"),
        (r#"{"hooks": {"Stop": [{"command": "say done"}]}}"#, "`hooks.Stop` must be"),
        (r#"{"hooks": []}"#, "`hooks` must be"),
    ];
    for (text, message) in faults {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, text);
        sandbox.run(&["install"]).exits(2).says("settings.json").says(message);
        sandbox.run(&["doctor"]).exits(1).says(message);
        assert_eq!(sandbox.read(SETTINGS), text);
    }
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_linked_and_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    let real = sandbox.write("dotfiles/claude.json", "{}");
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    fs::create_dir(&sandbox.root).unwrap();
    symlink("../dotfiles/claude.json", sandbox.home.join(SETTINGS)).unwrap();
    sandbox.run(&["install"]).exits(0);
    assert!(sandbox.home.join(SETTINGS).is_symlink() && sandbox.read(&real).contains("PreCompact"));
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn an_awkward_path_still_runs_and_a_move_is_noticed() {
    let sandbox = Sandbox::new();
    let folder = sandbox.home.join(if cfg!(unix) { r#"it's my\ $tools "here""# } else { "it's my $tools" });
    let program = folder.join(format!("freeboard{}", std::env::consts::EXE_SUFFIX));
    fs::create_dir(&folder).unwrap();
    // A copy written by this process could still be open in another test's child, and so refuse to run.
    if cfg!(unix) {
        assert!(sandbox.command("cp", &[PROGRAM]).arg(&program).status().unwrap().success());
    } else {
        fs::copy(PROGRAM, &program).unwrap();
    }
    finish(sandbox.command(&program, &["install"]), b"").exits(0);
    sandbox.run(&["doctor"]).exits(0).says("all 9 ran");

    fs::remove_dir_all(folder).unwrap();
    sandbox.run(&["doctor"]).exits(1).says("has moved").says("freeboard install");
    sandbox.run(&["install"]).exits(0);
    sandbox.run(&["doctor"]).exits(0).says("all 9 ran");
}

#[test]
fn hooks_that_no_session_runs_are_noticed() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install"]).exits(0);
    let an_hour_ago = std::time::SystemTime::now() - std::time::Duration::from_hours(1);
    fs::File::options().write(true).open(sandbox.home.join(SETTINGS)).unwrap().set_modified(an_hour_ago).unwrap();
    let mut sketch = sandbox.sketch("s1");
    sandbox.save(sketch.prompt("Go.").reply("Done.", 20_000));
    sketch.register(&sandbox.root, std::process::id(), "idle").unwrap();
    sandbox.run(&["doctor"]).exits(1).says("no session since has run them");
    sandbox.hook(&sketch, "Stop", serde_json::json!({}));
    sandbox.run(&["doctor"]).exits(0);
}

#[test]
fn init_adds_to_a_project_once() {
    let sandbox = Sandbox::new();
    sandbox.write("shop/CLAUDE.md", "# Shop\r\nRun make.");
    sandbox.run(&["init"]).exits(0).says("+## Compact instructions");
    let instructions = sandbox.read("shop/CLAUDE.md");
    assert!(instructions.starts_with("# Shop\r\nRun make.\r\n\r\n## Compact instructions\r\n"));
    sandbox.run(&["init"]).exits(0).says("No change");
    assert_eq!(sandbox.read("shop/CLAUDE.md"), instructions);

    let every_example =
        sandbox.read("shop/.freeboard.toml").replace("# warning =", "warning =").replace("# severity =", "severity =");
    sandbox.write("shop/.freeboard.toml", every_example);
    sandbox.run(&["doctor"]).exits(0);
}
