//! `check` as cron, a script or a person uses it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::sandbox::{PROGRAM, Sandbox};

fn at(sandbox: &Sandbox, id: &str, tokens: u64) -> PathBuf {
    sandbox.save(
        sandbox
            .builder(id)
            .prompt("Add codes.")
            .reply("Starting.", 20_000)
            .reply("Done.", tokens),
    )
}

fn ids(report: &Value) -> Vec<&str> {
    report["sessions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|session| session["id"].as_str().unwrap())
        .collect()
}

#[test]
fn sessions_come_worst_first_and_set_the_exit_code() {
    let sandbox = Sandbox::new();
    sandbox.run(&[]).exits(0).says("No recent sessions in");
    at(&sandbox, "calm", 50_000);
    assert_eq!(sandbox.run(&["--quiet"]).exits(0).out, "");
    at(&sandbox, "full", 340_000);
    at(&sandbox, "near", 300_000);
    assert_eq!(
        ids(&sandbox.run(&["--json"]).exits(1).json()),
        ["full", "near", "calm"]
    );
    let table = sandbox
        .run(&["check", "--quiet"])
        .exits(1)
        .says("critical")
        .says("340k")
        .says("warning")
        .out;
    assert!(
        !table.contains("calm") && !table.contains('\x1b'),
        "{table}"
    );
}

#[test]
fn the_scripts_flags_are_shares_of_the_window() {
    let sandbox = Sandbox::new();
    at(&sandbox, "s1", 150_000);
    let risk = |flags: &[&str]| {
        sandbox.run(&[&["--json"], flags].concat()).json()["sessions"][0]["risk"].clone()
    };
    assert_eq!(risk(&["--warn-at", "38"]), "ok");
    assert_eq!(risk(&["--warn-at", "37"]), "warning");
    assert_eq!(risk(&["--red-at", "37"]), "critical");
    assert_eq!(
        risk(&["--context", "200", "--warn-at", "70", "--red-at", "80"]),
        "warning"
    );
    sandbox
        .run(&["--red-at", "95"])
        .exits(0)
        .says("--red-at 95: unreachable");
    sandbox
        .run(&["--warn-at", "90", "--red-at", "80"])
        .exits(2)
        .says("above");
    sandbox
        .run(&["--warn-at", "lots"])
        .exits(2)
        .says("1 to 100");
}

#[test]
fn an_old_transcript_is_not_opened() {
    let sandbox = Sandbox::new();
    let old = sandbox.write(".claude/projects/shop/old.jsonl", "not a record\n");
    File::options()
        .write(true)
        .open(old)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_hours(30))
        .unwrap();
    assert_eq!(sandbox.run(&["--json"]).json()["problems"], json!([]));
    sandbox
        .run(&["--max-age", "48"])
        .exits(0)
        .says("old.jsonl: 1 line skipped");
}

#[test]
fn only_new_bytes_are_read() {
    let sandbox = Sandbox::new();
    let mut builder = sandbox.builder("s1");
    let padding = "x".repeat(5_000);
    let path = sandbox.save(
        builder
            .prompt("Go.")
            .reply(&padding, 20_000)
            .reply("Peak.", 90_610)
            .reply(&padding, 80_000),
    );
    assert_eq!(sandbox.session("s1")["peak"], 90_610);
    // A second read of the middle would see this.
    fs::write(&path, sandbox.read(&path).replace(":90000,", ":99000,")).unwrap();
    sandbox.save(builder.reply("More.", 85_000));
    assert_eq!(
        (
            &sandbox.session("s1")["peak"],
            &sandbox.session("s1")["tokens"]
        ),
        (&json!(90_610), &json!(85_000))
    );
    fs::remove_dir_all(sandbox.own.join("cache")).unwrap();
    assert_eq!(sandbox.session("s1")["peak"], 99_610);
}

#[test]
fn a_half_written_truncated_replaced_or_deleted_file_is_followed() {
    let sandbox = Sandbox::new();
    let text = |tokens| {
        sandbox
            .builder("s1")
            .prompt("Go.")
            .reply("One.", 20_000)
            .reply("Two.", tokens)
            .take()
    };
    let tokens_of = |text: &str| {
        sandbox.write(".claude/projects/shop/s1.jsonl", text);
        assert_eq!(sandbox.run(&["--json"]).json()["problems"], json!([]));
        sandbox.session("s1")["tokens"].clone()
    };
    let whole = text(90_000);
    assert_eq!(tokens_of(&whole[..whole.len() - 40]), 20_000);
    assert_eq!(tokens_of(&whole), 90_000);
    assert_eq!(tokens_of(&text(70_000)), 70_000);
    assert_eq!(tokens_of(&whole[..whole.len() - 40]), 20_000);
    assert_eq!(
        tokens_of(&format!(
            "\u{feff}{}",
            text(60_000).replace('\n', "\r\n").trim_end()
        )),
        60_000
    );
    fs::remove_dir_all(sandbox.root.join("projects/shop")).unwrap();
    assert_eq!(ids(&sandbox.run(&["--json"]).json()), [""; 0]);
}

#[test]
fn a_line_past_the_limit_is_skipped_with_a_message() {
    let sandbox = Sandbox::new();
    let mut builder = sandbox.builder("s1");
    let start = builder
        .prompt("Go.")
        .reply(&"x".repeat(1 << 20), 20_000)
        .take();
    let huge = format!(
        "{{\"type\":\"user\",\"text\":\"{}\"}}\n",
        "x".repeat(33 << 20)
    );
    sandbox.write(
        ".claude/projects/shop/s1.jsonl",
        start + &huge + &builder.reply("After.", 44_000).take(),
    );
    sandbox
        .run(&[])
        .exits(0)
        .says("44k")
        .says("first line 3: not JSON, or longer than 32 MiB");
}

#[test]
fn an_unreadable_folder_is_reported_beside_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.configure("\u{feff}roots = ['~/second één', '~/broken', '~/later']\r\n");
    at(&sandbox, "here", 50_000);
    sandbox
        .builder("there")
        .prompt("Go.")
        .reply("Done.", 20_000)
        .append(&sandbox.home.join("second één"))
        .unwrap();
    sandbox.write("broken/projects", "a file, not a folder");
    let report = sandbox.run(&["--json"]).exits(0).json();
    assert_eq!(ids(&report), ["here", "there"]);
    assert_eq!(
        report["problems"].as_array().unwrap().len(),
        2,
        "{report:#}"
    );
}

#[cfg(unix)]
#[test]
fn a_folder_that_hangs_holds_up_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.configure("roots = ['~/mount']");
    at(&sandbox, "here", 50_000);
    fs::create_dir_all(sandbox.home.join("mount/sessions")).unwrap();
    // Opening a pipe that nobody writes to blocks, as a dead mount does.
    assert!(
        sandbox
            .command("mkfifo", &["../mount/sessions/1.json"])
            .status()
            .unwrap()
            .success()
    );
    sandbox
        .run(&[])
        .exits(0)
        .says("50k")
        .says("mount: it does not answer");
}

#[test]
fn a_dead_process_has_ended_unless_its_transcript_grows() {
    let sandbox = Sandbox::new();
    let mut builder = sandbox.builder("s1");
    sandbox.save(builder.prompt("Go.").reply("Done.", 20_000));
    builder.register(&sandbox.root, 4_194_305, "busy").unwrap();
    assert_eq!(sandbox.session("s1")["state"], "ended");
    sandbox.save(builder.prompt("More.").reply("Done.", 30_000));
    assert_eq!(sandbox.session("s1")["state"], "unknown");
}

#[test]
fn an_editors_session_works_from_the_transcript_alone() {
    let sandbox = Sandbox::new();
    let mut builder = sandbox.builder("s1");
    builder.entrypoint = "claude-vscode".into();
    sandbox.save(
        builder
            .prompt("Go.")
            .reply("Starting.", 20_000)
            .reply("Done.", 340_000),
    );
    sandbox
        .builder("other")
        .register(&sandbox.root, std::process::id(), "idle")
        .unwrap();
    assert_eq!(
        sandbox.run(&["--json"]).exits(1).json()["sessions"][0]["state"],
        "unknown"
    );
}

#[test]
fn worktrees_share_their_repositorys_name() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "shop/.git",
        format!(
            "gitdir: {}\n",
            sandbox.home.join("store/.git/worktrees/shop").display()
        ),
    );
    at(&sandbox, "s1", 50_000);
    sandbox.run(&[]).says("store (shop): Add codes.");
}

#[test]
fn a_bad_setting_names_its_file_key_and_line() {
    let sandbox = Sandbox::new();
    let faults = [
        (
            "[thresholds]\n\nwarning = 'high'",
            "line 3, `thresholds.warning`: expected a number",
        ),
        (
            "[thresholds]\nwarning = 180",
            "line 2, `thresholds.warning`: expected a percentage",
        ),
        (
            "[thresholds]\nwarning = 95\ncritical = 90",
            "line 2, `thresholds.warning`: it is above",
        ),
        (
            "chek_minutes = 3",
            "line 1, `chek_minutes`: there is no such setting",
        ),
        ("check_minutes = nan", "line 1, `check_minutes`"),
        ("\nroots = [“here”]", "line 2, `roots ="),
        (
            "[validation]\nseverity = 'loud'",
            "expected `warning` or `blocker`",
        ),
    ];
    for (text, message) in faults {
        sandbox.configure(text);
        sandbox.run(&[]).exits(2).says("config.toml").says(message);
    }
}

#[test]
fn a_project_sets_thresholds_but_never_a_path() {
    let sandbox = Sandbox::new();
    at(&sandbox, "s1", 200_000);
    sandbox
        .builder("planted")
        .prompt("Go.")
        .reply("Done.", 20_000)
        .append(&sandbox.home.join("other"))
        .unwrap();
    sandbox.write(
        "shop/.freeboard.toml",
        "roots = ['~/other']\n[thresholds]\nwarning = 50\n",
    );
    let ran = sandbox
        .run(&[])
        .exits(1)
        .says("line 1, `roots`: a project sets only");
    assert!(!ran.out.contains("planted"));
}

#[test]
fn watch_follows_a_new_session_and_keeps_its_last_good_settings() {
    let sandbox = Sandbox::new();
    sandbox.configure("[thresholds]\nwarning = 10");
    let mut child = sandbox
        .command(PROGRAM, &["--watch", "0.05", "--json"])
        .spawn()
        .unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .take(400);
    let mut reports = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    assert_eq!(ids(&reports.next().unwrap()), [""; 0]);
    sandbox.configure("[thresholds]\nwarning = 'broken'");
    at(&sandbox, "s1", 50_000);
    let seen = reports.find(|report| {
        report["sessions"][0]["risk"] == "warning" && report["problems"][0]["kind"] == "config"
    });
    drop(reports);
    assert!(child.wait().unwrap().success() && seen.is_some());
}
