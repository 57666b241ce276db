//! Kills, a full disk and a clock that jumps. Nothing acknowledged is lost, and no hook fails.

use std::fs;
use std::io::Write;
use std::process::Command;
use std::time::Instant;

use serde_json::{Value, json};

use crate::hooks::{FORGETFUL, RULE, compact, working};
use crate::sandbox::{PROGRAM, Sandbox, context_of, finish};

const SETTINGS: &str = "{\n  \"model\": \"opus\"\n}\n";

/// Whether this machine can run the command. In CI it must.
fn can_run(words: &[&str]) -> bool {
    let ran = Command::new(words[0])
        .args(&words[1..])
        .output()
        .is_ok_and(|ran| ran.status.success());
    assert!(
        ran || std::env::var_os("CI").is_none(),
        "this machine cannot run {words:?}"
    );
    if !ran {
        writeln!(
            std::io::stderr(),
            "SKIPPED: this machine cannot run {words:?}"
        )
        .ok();
    }
    ran
}

/// A session with something in every store: pins of both kinds, an override, autopilot, a handoff,
/// history and the plugin.
fn furnish(sandbox: &Sandbox) {
    sandbox.write(".claude/settings.json", SETTINGS);
    for words in [
        &["install", "--autopilot"][..],
        &["pin", "Prices are in cents."],
        &["pin", "--project", "No Celery."],
        &["explain", "--set-trigger", "123000"],
        &["handoff", "s1", "--to", "."],
    ] {
        sandbox.run(words).exits(0);
    }
}

fn assert_whole(sandbox: &Sandbox) {
    sandbox
        .run(&["pins"])
        .exits(0)
        .says("Prices are in cents.")
        .says("No Celery.");
    let session = sandbox.session("s1");
    assert_eq!(
        (&session["trigger"], &session["autopilot"]),
        (&json!(123_000), &json!(true))
    );
    let settings: Value = serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
    assert_eq!(settings["model"], "opus");
    assert_eq!(
        sandbox.run(&["check", "--json"]).json()["problems"],
        json!([])
    );
}

fn assert_handoff_waits(sandbox: &Sandbox) {
    let started = sandbox.hook(
        &sandbox.builder("next"),
        "SessionStart",
        json!({"source": "startup"}),
    );
    assert!(context_of(&started).contains(RULE), "{started:?}");
}

#[test]
fn a_kill_at_any_moment_loses_nothing_that_was_acknowledged() {
    let sandbox = Sandbox::new();
    let mut builder = working(&sandbox);
    furnish(&sandbox);
    let path = builder.path(&sandbox.root);
    let event = |name: &str| {
        let call = json!({"hook_event_name": name, "session_id": "s1", "transcript_path": path, "cwd": sandbox.project,
            "occasion": "turn_ended", "interactive": true, "tool_name": "Edit", "trigger": "auto", "source": "compact"});
        (vec!["hook".to_owned()], call.to_string())
    };
    let command = |line: &str| {
        (
            line.split(' ').map(String::from).collect::<Vec<_>>(),
            String::new(),
        )
    };
    let mut seed = 0x2545_f491_4f6c_dd1d_u64;
    let mut chance = |below: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) % below
    };
    let mut acknowledged = Vec::new();
    let mut killed = 0;
    let mut took = [None; 12];
    for round in 0..192 {
        let pin = format!("rule-{round}.");
        let (words, input) = match round % 12 {
            0 => command(&format!("pin {pin}")),
            1 => command(&format!("pin --project {pin}")),
            2 => command("handoff s1 --to ."),
            3 => command("uninstall"),
            4 => command("install --autopilot"),
            5 => command("autopilot on --session s1"),
            kind => event(
                [
                    "PreToolUse",
                    "ModuleReport",
                    "PreCompact",
                    "SessionStart",
                    "Stop",
                    "SessionEnd",
                ][kind - 6],
            ),
        };
        let started = Instant::now();
        let mut child = sandbox
            .command(
                PROGRAM,
                &words.iter().map(String::as_str).collect::<Vec<_>>(),
            )
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
        // Each kind runs to its end once, which shows over how long to spread its kills.
        if let Some(whole) = took[round % 12] {
            std::thread::sleep(whole * chance(120) as u32 / 100);
            child.kill().unwrap();
        }
        let ended = child.wait_with_output().unwrap();
        took[round % 12].get_or_insert(started.elapsed());
        match ended.status.code() {
            None => killed += 1,
            Some(0) => acknowledged.extend((words[0] == "pin").then_some(pin)),
            Some(_) => panic!("{words:?} failed after the kills before it: {ended:?}"),
        }
    }
    assert!(killed > 0);
    let pins = sandbox.run(&["pins"]).out;
    assert!(
        acknowledged.iter().all(|pin| pins.contains(pin)),
        "{acknowledged:?} in {pins}"
    );
    sandbox.run(&["install"]).exits(0);
    assert_whole(&sandbox);
    sandbox.run(&["doctor"]).exits(0);
    assert!(compact(&sandbox, &mut builder, &[], FORGETFUL).contains(RULE));
    assert_handoff_waits(&sandbox);
    sandbox.run(&["uninstall"]).exits(0);
    assert_eq!(sandbox.read(".claude/settings.json"), SETTINGS);
}

/// The test starts itself again in a namespace of its own, where the temporary folder is a small
/// file system.
#[test]
fn a_full_disk_refuses_new_things_and_keeps_the_old() {
    const INSIDE: &str = "FREEBOARD_TEST_SMALL_DISK";
    let namespace = ["unshare", "--map-root-user", "--mount"];
    if std::env::var_os(INSIDE).is_none() {
        if can_run(&[&namespace[..], &["true"]].concat()) {
            let disk = tempfile::tempdir().unwrap();
            let mut inside = Command::new(namespace[0]);
            inside
                .args(&namespace[1..])
                .env(INSIDE, "1")
                .env("TMPDIR", disk.path());
            inside.args([
                "sh",
                "-c",
                r#"mount -t tmpfs -o size=2m tmpfs "$TMPDIR" && exec "$0" a_full_disk_refuses"#,
            ]);
            let ran = inside
                .arg(std::env::current_exe().unwrap())
                .output()
                .unwrap();
            let printed = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
            assert!(printed.contains("1 passed"), "{printed}");
        }
        return;
    }
    let sandbox = Sandbox::new();
    let builder = working(&sandbox);
    furnish(&sandbox);
    let filler = sandbox.home.join("filler");
    assert_eq!(
        fs::write(&filler, vec![0; 3 << 20]).unwrap_err().kind(),
        std::io::ErrorKind::StorageFull
    );

    for words in [
        &["pin", "Too late."][..],
        &["pin", "--project", "Too late."],
        &["autopilot", "off"],
    ] {
        let refusal = sandbox.run(words).exits(2).err;
        assert!(
            refusal.contains("disk is full") || refusal.contains("No space left"),
            "{refusal}"
        );
    }
    for event in [
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "Stop",
        "PreCompact",
    ] {
        let answer = sandbox.hook(
            &builder,
            event,
            json!({"tool_name": "Edit", "trigger": "auto"}),
        );
        assert!(
            answer.err.is_empty() && !answer.out.contains("\"block\""),
            "{answer:?}"
        );
    }
    let record = context_of(&sandbox.hook(&builder, "SessionStart", json!({"source": "compact"})));
    assert!(
        record.contains(RULE) && record.contains("Prices are in cents."),
        "{record}"
    );
    assert_whole(&sandbox);

    fs::remove_file(filler).unwrap();
    sandbox.run(&["pin", "There is room again."]).exits(0);
    assert!(!sandbox.run(&["pins"]).out.contains("Too late."));
    assert_handoff_waits(&sandbox);
    sandbox.run(&["doctor"]).exits(0);
}

#[test]
fn a_clock_that_jumps_years_either_way_deletes_nothing_and_costs_no_record() {
    if !can_run(&["faketime", "-f", "+1y", "true"]) {
        return;
    }
    for jump in ["+12y", "-12y"] {
        let sandbox = Sandbox::new();
        let mut builder = working(&sandbox);
        sandbox.configure("[history]\nkeep_days = 30\n");
        furnish(&sandbox);
        compact(&sandbox, &mut builder, &[], FORGETFUL);
        sandbox.save(builder.prompt("Go on.").reply("Done.", 100_000));
        sandbox.hook(&builder, "Stop", json!({}));

        let then = |words: &[&str], input: String| {
            let mut command =
                sandbox.command("faketime", &[&["-f", jump, PROGRAM], words].concat());
            command
                .env("FAKETIME_DONT_FAKE_MONOTONIC", "1")
                .env("NO_FAKE_STAT", "1");
            finish(command, input.as_bytes())
        };
        let hook = |name: &str| {
            let call = json!({"hook_event_name": name, "session_id": "s1", "cwd": sandbox.project, "trigger": "auto",
                "source": "compact", "transcript_path": builder.path(&sandbox.root)});
            then(&["hook"], call.to_string()).exits(0)
        };
        hook("PreCompact");
        assert!(context_of(&hook("SessionStart")).contains(RULE), "{jump}");
        ["Stop", "SessionEnd"]
            .into_iter()
            .for_each(|name| _ = hook(name));
        for _ in 0..2 {
            then(&["handoff", "s1", "--to", ".."], String::new()).exits(0);
        }
        for words in [
            &["check"][..],
            &["stats"],
            &["report"],
            &["statusline", "--all"],
        ] {
            assert!(then(words, String::new()).code < 2, "{words:?} at {jump}");
        }

        assert_whole(&sandbox);
        assert_handoff_waits(&sandbox);
        fs::remove_file(builder.path(&sandbox.root)).unwrap();
        assert_eq!(
            sandbox.run(&["stats", "--json"]).json()["metrics"]["compaction.detected"],
            1,
            "{jump}"
        );
    }
}

#[test]
fn a_session_under_a_clock_that_has_leapt_deletes_nothing_for_a_week() {
    if !can_run(&["faketime", "-f", "+1y", "true"]) {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.configure("[history]\nkeep_days = 30\n");
    let compactions_after_one_more = |days: i64| {
        let mut builder = sandbox.builder(&format!("day{days}"));
        sandbox.save(
            builder
                .wait(days * 86_400)
                .prompt("Go on.")
                .reply("Done.", 368_000)
                .compact("auto", FORGETFUL),
        );
        let mut stats = sandbox.command(
            "faketime",
            &["-f", &format!("+{days}d"), PROGRAM, "stats", "--json"],
        );
        stats
            .env("FAKETIME_DONT_FAKE_MONOTONIC", "1")
            .env("NO_FAKE_STAT", "1");
        finish(stats, b"").json()["metrics"]["compaction.detected"].take()
    };
    assert_eq!(
        [0, 400, 403, 408].map(compactions_after_one_more),
        [1, 2, 3, 3]
    );
}
