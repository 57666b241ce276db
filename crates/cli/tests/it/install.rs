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
    for theirs in [
        THEIRS.to_owned(),
        format!("\u{feff}{}", THEIRS.replace('\n', "\r\n")),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, &theirs);
        sandbox
            .run(&["install", "--dry-run"])
            .exits(0)
            .says("+        \"PreCompact\": [");
        assert_eq!(sandbox.read(SETTINGS), theirs);

        sandbox.run(&["install"]).exits(0);
        let installed = sandbox.read(SETTINGS);
        let settings: Value =
            serde_json::from_str(installed.trim_start_matches('\u{feff}')).unwrap();
        assert_eq!(settings["hooks"]["Stop"].as_array().unwrap().len(), 2);
        let backup = fs::read_dir(sandbox.own.join("backups"))
            .unwrap()
            .next()
            .unwrap()
            .unwrap();
        assert_eq!(sandbox.read(backup.path()), theirs);
        sandbox.run(&["install"]).exits(0).says("No change");
        assert_eq!(sandbox.read(SETTINGS), installed);

        sandbox.run(&["uninstall"]).exits(0);
        assert_eq!(sandbox.read(SETTINGS), theirs);
    }
}

#[test]
fn a_project_gets_hooks_of_its_own() {
    let mut sandbox = Sandbox::new();
    sandbox.run(&["install", "--project"]).exits(0);
    assert!(
        sandbox
            .read("shop/.claude/settings.json")
            .contains("PreCompact")
            && !sandbox.root.exists()
    );
    // A project's hooks find the program on the path, through a POSIX shell.
    if cfg!(unix) {
        sandbox.variables.push((
            "PATH",
            std::path::Path::new(PROGRAM)
                .parent()
                .unwrap()
                .display()
                .to_string(),
        ));
        sandbox.run(&["doctor"]).exits(0).says("all 13 ran");
    }
    sandbox.run(&["uninstall", "--project"]).exits(0);
    assert!(!sandbox.read("shop/.claude/settings.json").contains("hooks"));
}

#[test]
fn a_file_that_the_client_would_ignore_is_refused_and_left_alone() {
    let faults = [
        ("{\n  \"model\": \"opus\",\n}\n", "trailing comma at line 3"),
        (
            r#"{"hooks": {"Stop": [{"command": "say done"}]}}"#,
            "`hooks.Stop` must be",
        ),
        (r#"{"hooks": []}"#, "`hooks` must be"),
    ];
    for (text, message) in faults {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, text);
        sandbox
            .run(&["install"])
            .exits(2)
            .says("settings.json")
            .says(message);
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
    assert_eq!(
        fs::metadata(&real).unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[test]
fn an_awkward_path_still_runs_and_a_move_is_noticed() {
    let sandbox = Sandbox::new();
    let folder = sandbox.home.join(if cfg!(unix) {
        r#"it's my\ $tools "here""#
    } else {
        "it's my $tools"
    });
    let program = folder.join(format!("freeboard{}", std::env::consts::EXE_SUFFIX));
    fs::create_dir(&folder).unwrap();
    // A copy written by this process could still be open in another test's child, and so refuse to
    // run.
    if cfg!(unix) {
        assert!(
            sandbox
                .command("cp", &[PROGRAM])
                .arg(&program)
                .status()
                .unwrap()
                .success()
        );
    } else {
        fs::copy(PROGRAM, &program).unwrap();
    }
    finish(sandbox.command(&program, &["install"]), b"").exits(0);
    sandbox.run(&["doctor"]).exits(0).says("all 13 ran");

    fs::remove_dir_all(folder).unwrap();
    sandbox
        .run(&["doctor"])
        .exits(1)
        .says("has moved")
        .says("freeboard install");
    sandbox.run(&["install"]).exits(0);
    sandbox.run(&["doctor"]).exits(0).says("all 13 ran");
}

#[test]
fn hooks_that_no_session_runs_are_noticed() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install"]).exits(0);
    let an_hour_ago = std::time::SystemTime::now() - std::time::Duration::from_hours(1);
    fs::File::options()
        .write(true)
        .open(sandbox.home.join(SETTINGS))
        .unwrap()
        .set_modified(an_hour_ago)
        .unwrap();
    let mut builder = sandbox.builder("s1");
    sandbox.save(builder.prompt("Go.").reply("Done.", 20_000));
    builder
        .register(&sandbox.root, std::process::id(), "idle")
        .unwrap();
    sandbox
        .run(&["doctor"])
        .exits(1)
        .says("no session since has run them");
    sandbox.hook(&builder, "Stop", serde_json::json!({}));
    sandbox.run(&["doctor"]).exits(0);
}

#[test]
fn init_adds_to_a_project_once() {
    let sandbox = Sandbox::new();
    sandbox.write("shop/CLAUDE.md", "# Shop\r\nRun make.");
    sandbox
        .run(&["init"])
        .exits(0)
        .says("+## Compact instructions");
    let instructions = sandbox.read("shop/CLAUDE.md");
    assert!(instructions.starts_with("# Shop\r\nRun make.\r\n\r\n## Compact instructions\r\n"));
    sandbox.run(&["init"]).exits(0).says("No change");
    assert_eq!(sandbox.read("shop/CLAUDE.md"), instructions);

    let every_example = sandbox
        .read("shop/.freeboard.toml")
        .replace("# warning =", "warning =")
        .replace("# severity =", "severity =");
    sandbox.write("shop/.freeboard.toml", every_example);
    sandbox.run(&["doctor"]).exits(0);
}

#[cfg(unix)]
#[test]
fn hooks_of_the_first_release_still_work_and_are_offered_the_update() {
    let sandbox = Sandbox::new();
    let handler = serde_json::json!([{"hooks": [{"type": "command", "command": format!("{PROGRAM} hook"), "timeout": 5}]}]);
    let events = freeboard_agents::Agent::ClaudeCode
        .profile()
        .hook_events
        .iter();
    let hooks: serde_json::Map<_, _> = events
        .map(|event| (event.to_string(), handler.clone()))
        .collect();
    sandbox.write(SETTINGS, serde_json::json!({"hooks": hooks}).to_string());
    sandbox
        .run(&["doctor"])
        .exits(0)
        .says("at most 10,000 characters")
        .says("`freeboard install` updates them");
    sandbox.run(&["install"]).exits(0);
    sandbox.run(&["doctor"]).exits(0).says("all 13 ran");
}

/// Runs the first Stop hook in a settings file as a client would, and gives what it printed.
#[cfg(unix)]
fn run_stop_hook(sandbox: &Sandbox, settings: &str, home: &std::path::Path) -> String {
    let settings: Value = serde_json::from_str(settings).unwrap();
    let mut shell = sandbox.command(
        "/bin/sh",
        &[
            "-c",
            settings["hooks"]["Stop"][0]["hooks"][0]["command"]
                .as_str()
                .unwrap(),
        ],
    );
    shell.env("HOME", home).env("PATH", "/nowhere");
    let ran = finish(
        shell,
        br#"{"hook_event_name": "Stop", "session_id": "freeboard-doctor"}"#,
    )
    .exits(0);
    ran.out + &ran.err
}

#[cfg(unix)]
fn copy_program(sandbox: &Sandbox, folder: &str) -> std::path::PathBuf {
    let program = sandbox.home.join(folder).join("freeboard");
    fs::create_dir_all(program.parent().unwrap()).unwrap();
    assert!(
        sandbox
            .command("cp", &[PROGRAM])
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    program
}

#[cfg(unix)]
#[test]
fn hooks_run_in_another_home_and_are_silent_without_freeboard() {
    let sandbox = Sandbox::new();
    let program = copy_program(&sandbox, ".cargo/bin");
    for reach in [&["install"][..], &["install", "--project"]] {
        finish(sandbox.command(&program, reach), b"").exits(0);
    }
    let files = [SETTINGS, "shop/.claude/settings.json"].map(|path| sandbox.read(path));
    assert!(files.iter().all(|text| !text.contains("café")));
    let other = sandbox.home.join("other home");
    assert_eq!(
        files
            .each_ref()
            .map(|text| run_stop_hook(&sandbox, text, &other)),
        ["", ""]
    );
    fs::create_dir(&other).unwrap();
    fs::rename(sandbox.home.join(".cargo"), other.join(".cargo")).unwrap();
    assert!(
        files
            .iter()
            .all(|text| run_stop_hook(&sandbox, text, &other).contains("Freeboard"))
    );
}

#[cfg(unix)]
#[test]
fn hooks_outlive_a_homebrew_upgrade_and_an_appimages_mount() {
    use std::os::unix::fs::symlink;
    let sandbox = Sandbox::new();
    let program = copy_program(&sandbox, "brew/Cellar/freeboard/0.1.0/bin");
    let link = sandbox
        .write("brew/opt/other", "")
        .with_file_name("freeboard");
    symlink("../Cellar/freeboard/0.1.0", &link).unwrap();
    finish(sandbox.command(&program, &["install"]), b"").exits(0);
    let cellar = sandbox.home.join("brew/Cellar/freeboard");
    fs::rename(cellar.join("0.1.0"), cellar.join("0.2.0")).unwrap();
    fs::remove_file(&link)
        .and_then(|()| symlink("../Cellar/freeboard/0.2.0", &link))
        .unwrap();
    assert!(run_stop_hook(&sandbox, &sandbox.read(SETTINGS), &sandbox.home).contains("Freeboard"));

    fs::rename(cellar, sandbox.home.join(".mount_Freebo1")).unwrap();
    finish(
        sandbox.command(
            sandbox.home.join(".mount_Freebo1/0.2.0/bin/freeboard"),
            &["install"],
        ),
        b"",
    )
    .exits(0);
    fs::remove_dir_all(sandbox.home.join(".mount_Freebo1")).unwrap();
    assert!(run_stop_hook(&sandbox, &sandbox.read(SETTINGS), &sandbox.home).contains("Freeboard"));
}

#[test]
fn every_listed_account_gets_the_hooks_but_not_another_machines_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("work/.claude/settings.json", "{}\n");
    sandbox.write("code/projects/readme.txt", "Not an agent's folder.");
    let hook = serde_json::json!([{"hooks": [{"type": "command", "command": "/laptop/bin/freeboard hook"}]}]);
    let synced = serde_json::json!({"hooks": {"Stop": hook}}).to_string();
    sandbox.write("laptop/.claude/settings.json", &synced);
    sandbox.configure(r#"roots = ["~/work/.claude", "~/code", "~/laptop/.claude"]"#);

    sandbox
        .run(&["install"])
        .exits(0)
        .says("seem to be another machine's");
    assert!(
        sandbox
            .read("work/.claude/settings.json")
            .contains("PreCompact")
    );
    assert!(!sandbox.home.join("code/settings.json").exists());
    sandbox.write(
        "work/.claude/settings.json",
        sandbox.read("work/.claude/settings.json") + "}",
    );
    sandbox
        .run(&["doctor"])
        .exits(1)
        .says("No hook in this file runs");
    sandbox.write(
        "work/.claude/settings.json",
        sandbox.read(".claude/settings.json"),
    );
    sandbox.run(&["uninstall"]).exits(0);
    assert!(
        !sandbox
            .read("work/.claude/settings.json")
            .contains("PreCompact")
    );
    assert_eq!(sandbox.read("laptop/.claude/settings.json"), synced);
}
