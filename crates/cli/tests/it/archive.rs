//! Conversations that outlast their transcripts.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use serde_json::json;

use crate::sandbox::{Sandbox, context_of};

const KEY: &str = "sk-ant-api03-Zq8Xw3Lm9Tt2Vb7Nn4Kk1Hh6Gg5Ff0Dd8Ss3Aa2Pp9Oo7Ii";

pub fn archived(sandbox: &Sandbox, id: &str) -> PathBuf {
    sandbox
        .own
        .join(format!("archive/claude-code/{id}.archive.zst"))
}

pub fn unpacked(path: &Path) -> String {
    String::from_utf8(zstd::decode_all(File::open(path).unwrap()).unwrap()).unwrap()
}

fn stop(sandbox: &Sandbox, session: &mut TranscriptBuilder) -> PathBuf {
    let path = sandbox.save(session);
    sandbox.hook(session, "Stop", json!({}));
    path
}

pub fn age(path: &Path, days: u64) {
    let then = SystemTime::now() - Duration::from_secs(days * 86_400);
    File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(then)
        .unwrap();
}

fn decided(sandbox: &Sandbox, id: &str) -> TranscriptBuilder {
    let mut session = sandbox.builder(id);
    session
        .prompt("Why not Celery?")
        .reply("Cron is enough for one job a night.", 20_000);
    session
}

#[test]
fn a_session_is_found_read_and_handed_off_after_its_transcript_has_gone() {
    let sandbox = Sandbox::new();
    let mut session = decided(&sandbox, "s1");
    stop(&sandbox, &mut session);
    session
        .prompt(&format!("Deploy it with {KEY}"))
        .read("cart.py", "FILE_CONTENTS = 1")
        .run("cat tax.py", "PRINTED_CONTENTS = 2")
        .run(
            "cat > a.py <<'EOF'\nFILE_CONTENTS = 3\nEOF\npython a.py",
            "",
        )
        .run("cd conf && jq . a.json", "PRINTED_CONTENTS")
        .run("ssh shop \"cat .env\"", "PRINTED_CONTENTS")
        .run("freeboard recall --project login", "PRINTED_CONTENTS")
        .run("apply_patch <<'EOF'\n+FILE_CONTENTS\nEOF", "")
        .tool(
            "mcp__fs__write_file",
            json!({"path": "a.py", "content": "FILE_CONTENTS"}),
            "FILE_CONTENTS",
        )
        .run("python dispatch.py <<'EOF'\nKEPT_INPUT\nEOF", "")
        .fail("make deploy", "error: no route to the quokka host")
        .compact("auto", "The deploy failed.")
        .prompt("Try again.")
        .reply("It is live.", 21_000);
    let path = stop(&sandbox, &mut session);
    let ask = || {
        sandbox
            .run(&["recall", "quokka", "--project", "--json"])
            .json()["excerpts"][0]
            .clone()
    };
    let before = ask();
    assert_eq!(before["from_archive"], false);

    fs::remove_file(&path).unwrap();
    let after = ask();
    assert_eq!(
        [&after["line"], &after["from_archive"], &after["resume"]],
        [&before["line"], &json!(true), &json!(null)]
    );
    sandbox
        .run(&["recall", "celery", "--all"])
        .says("from the archive")
        .says("Cron is enough");
    sandbox
        .run(&["show", "s1"])
        .says("from Freeboard's archive")
        .says("The deploy failed.")
        .says("It is live.");
    sandbox
        .run(&[
            "show",
            path.to_str().unwrap(),
            "--line",
            &after["line"].to_string(),
        ])
        .says("quokka");
    sandbox
        .run(&["handoff", "s1"])
        .exits(0)
        .says("Why not Celery?")
        .says("make deploy")
        .says("archive");
    assert_eq!(
        sandbox.run(&["check", "--json"]).json()["sessions"],
        json!([])
    );

    let text = unpacked(&archived(&sandbox, "s1"));
    assert!(text.contains("KEPT_INPUT"), "{text}");
    for left_out in [KEY, "FILE_CONTENTS", "PRINTED_CONTENTS"] {
        assert!(!text.contains(left_out), "{left_out} in {text}");
    }
    #[cfg(unix)]
    {
        let mode =
            std::os::unix::fs::MetadataExt::mode(&fs::metadata(archived(&sandbox, "s1")).unwrap());
        assert_eq!(mode & 0o077, 0);
    }
}

#[test]
fn taking_in_turn_by_turn_gives_what_taking_in_at_once_does() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.builder("s1");
    for turn in 0..5 {
        session
            .prompt(&format!("Step {turn}."))
            .mid_turn("And quickly.")
            .run("make", "built")
            .reply("Done.", 20_000 + turn);
        stop(&sandbox, &mut session);
    }
    let by_turns = unpacked(&archived(&sandbox, "s1"));
    fs::remove_dir_all(sandbox.own.join("archive")).unwrap();
    sandbox.run(&["install"]).exits(0).says("1 session");
    assert_eq!(unpacked(&archived(&sandbox, "s1")), by_turns);
}

#[test]
fn every_recording_reads_the_same_from_the_archive() {
    let sandbox = Sandbox::new();
    for name in ["fork-revert", "legacy-limit", "remote-code-mode"] {
        sandbox.add_codex_recording(name);
    }
    sandbox.run(&["install"]).exits(0);
    let ids: Vec<String> = fs::read_dir(sandbox.own.join("archive/codex"))
        .unwrap()
        .filter_map(|entry| {
            Some(
                entry
                    .unwrap()
                    .file_name()
                    .to_str()?
                    .strip_suffix(".archive.zst")?
                    .into(),
            )
        })
        .collect();
    let said =
        |id: &String| sandbox.run(&["state", id, "--json"]).exits(0).json()["conversation"].clone();
    let before: Vec<_> = ids.iter().map(said).collect();
    fs::remove_dir_all(sandbox.home.join(".codex")).unwrap();
    assert!(ids.len() >= 3);
    assert_eq!(ids.iter().map(said).collect::<Vec<_>>(), before);
    assert_ne!(
        sandbox.run(&["stats", "--json"]).json()["metrics"]["compaction.detected"],
        0
    );
}

#[test]
fn the_handed_over_work_comes_back_from_the_archive() {
    let sandbox = Sandbox::new();
    let mut old = decided(&sandbox, "old");
    let path = stop(&sandbox, &mut old);
    sandbox.run(&["handoff", "old", "--to", "."]).exits(0);
    let mut new = sandbox.builder("new");
    let given = context_of(&sandbox.hook(&new, "SessionStart", json!({"source": "startup"})));
    fs::remove_file(path).unwrap();
    sandbox.save(
        new.injected(&given)
            .prompt("Go on.")
            .reply("OK.", 150_000)
            .compact("auto", "Nothing."),
    );
    let record = context_of(&sandbox.hook(&new, "SessionStart", json!({"source": "compact"})));
    assert!(record.contains("Cron is enough"), "{record}");
}

#[test]
fn a_retention_that_was_set_on_purpose_is_followed() {
    let sandbox = Sandbox::new();
    for (id, days) in [("week", 8), ("month", 40), ("year", 400)] {
        age(&sandbox.save(&mut decided(&sandbox, id)), days);
    }
    let kept = || ["week", "month", "year"].map(|id| archived(&sandbox, id).exists());
    let cached = || {
        let files = fs::read_dir(sandbox.own.join("cache")).unwrap();
        let mut texts = files.map(|entry| sandbox.read(entry.unwrap().path()));
        texts.any(|text| text.contains("year.jsonl"))
    };
    sandbox.run(&["install"]).exits(0);
    sandbox.run(&["state", "year"]).exits(0);
    fs::remove_dir_all(sandbox.root.join("projects")).unwrap();
    assert_eq!((kept(), cached()), ([true, true, true], true));

    let retain = |days: &str| {
        sandbox.write(
            sandbox.root.join("settings.json"),
            format!("\u{feff}{{\"cleanupPeriodDays\": {days}}}"),
        )
    };
    retain("0");
    sandbox.run(&["stats"]);
    assert_eq!(kept(), [true, true, true]);
    retain("1e2");
    let page = sandbox.write(
        sandbox.own.join("sessions/year/state.md"),
        "Why not Celery?",
    );
    sandbox.run(&["stats"]);
    assert_eq!((kept(), page.exists()), ([true, true, false], false));
    assert!(!cached());

    // An organisation's setting outranks the user's.
    sandbox.write(
        sandbox.root.join("remote-settings.json"),
        r#"{"cleanupPeriodDays": 30}"#,
    );
    let mut live = decided(&sandbox, "live");
    sandbox.save(&mut live);
    sandbox.hook(&live, "SessionEnd", json!({}));
    assert_eq!(kept(), [true, false, false]);

    sandbox.configure("[history]\nkeep_days = 7\n");
    sandbox.run(&["stats"]);
    assert_eq!(kept(), [false, false, false]);
    assert!(archived(&sandbox, "live").exists());
}

#[test]
fn switched_off_it_takes_nothing_in() {
    let sandbox = Sandbox::new();
    sandbox.configure("[archive]\nenabled = false\n");
    stop(&sandbox, &mut decided(&sandbox, "s1"));
    assert!(!sandbox.run(&["install"]).exits(0).out.contains("archive"));
    assert!(!sandbox.own.join("archive").exists());
}

#[test]
fn writers_at_once_a_dead_draft_and_an_emptied_transcript_lose_nothing() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.builder("s1");
    for turn in 0..30 {
        session
            .prompt(&format!("Step {turn}."))
            .reply("Done.", 20_000);
    }
    let path = stop(&sandbox, &mut session);
    sandbox.write(
        archived(&sandbox, "s1").with_extension("draft"),
        "what a killed writer left",
    );
    sandbox.save(session.prompt("The last step.").reply("Done.", 20_000));
    std::thread::scope(|scope| {
        for number in 0..4 {
            let sandbox = &sandbox;
            let session = &session;
            scope.spawn(move || sandbox.hook(session, "Stop", json!({"number": number})));
        }
    });
    let whole = unpacked(&archived(&sandbox, "s1"));
    assert_eq!(
        [
            whole.matches("Step 7.").count(),
            whole.matches("The last step.").count()
        ],
        [1, 1]
    );

    let first_line = sandbox.read(&path).lines().next().unwrap().to_owned();
    fs::write(&path, first_line + "\n").unwrap();
    sandbox.run(&["install"]).exits(0);
    assert!(all_archived(&sandbox).contains(&whole));
}

/// The text of each archived session of Claude Code.
fn all_archived(sandbox: &Sandbox) -> Vec<String> {
    let files = fs::read_dir(sandbox.own.join("archive/claude-code")).unwrap();
    files
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "zst"))
        .map(|path| unpacked(&path))
        .collect()
}

#[test]
fn a_session_that_goes_on_after_its_transcript_was_deleted_keeps_both_parts() {
    let sandbox = Sandbox::new();
    let mut before = decided(&sandbox, "s1");
    stop(&sandbox, &mut before);
    fs::remove_dir_all(sandbox.own.join("cache")).unwrap();
    let path = stop(&sandbox, before.prompt("Go on.").reply("Done.", 21_000));
    assert_eq!(all_archived(&sandbox).len(), 1);

    fs::remove_file(path).unwrap();
    let mut after = sandbox.builder("s1");
    after
        .wait(600)
        .prompt("Add a quokka.")
        .reply("Added.", 22_000);
    let path = stop(&sandbox, &mut after);
    sandbox
        .run(&["recall", "celery", "--all"])
        .says("Cron is enough");
    fs::remove_file(path).unwrap();
    sandbox.run(&["recall", "quokka", "--all"]).says("Added.");

    sandbox.run(&["forget", "s1"]).exits(0);
    assert_eq!(all_archived(&sandbox), Vec::<String>::new());
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_archive_as_it_was_and_the_next_pause_catches_up() {
    let sandbox = Sandbox::new();
    let mut session = decided(&sandbox, "s1");
    let path = stop(&sandbox, &mut session);
    let before = fs::read(archived(&sandbox, "s1")).unwrap();
    let noise: Vec<_> = (1..3_000_u64)
        .map(|number| (number * number * 7_919 % 99_991).to_string())
        .collect();
    sandbox.save(
        session
            .prompt(&noise.join(" "))
            .reply("The numbers are in.", 21_000),
    );
    let payload = json!({
        "hook_event_name": "Stop",
        "session_id": "s1",
        "cwd": sandbox.project,
        "transcript_path": path,
    });
    let limited = sandbox.command(
        "sh",
        &[
            "-c",
            "ulimit -f 4; exec \"$0\" hook",
            env!("CARGO_BIN_EXE_freeboard"),
        ],
    );
    crate::sandbox::finish(limited, payload.to_string().as_bytes()).exits(0);
    assert_eq!(fs::read(archived(&sandbox, "s1")).unwrap(), before);

    sandbox.hook(&session, "SessionEnd", json!({}));
    assert_eq!(
        unpacked(&archived(&sandbox, "s1"))
            .matches("The numbers are in.")
            .count(),
        1
    );
}
