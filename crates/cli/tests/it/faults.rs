//! Whatever goes wrong, a hook stays out of the way and nothing stored is lost.

use std::fs::{self, File};

use serde_json::json;

use crate::hooks::{FORGETFUL, RULE, compact, working};
use crate::sandbox::{PROGRAM, Sandbox, context_of};

#[test]
fn a_hook_exits_0_in_silence_on_bad_input_and_logs_the_cause() {
    let sandbox = Sandbox::new();
    let lost = json!({
        "hook_event_name": "PreCompact",
        "session_id": "s",
        "transcript_path": "gone.jsonl",
    })
    .to_string();
    let inputs = [
        (Vec::new(), "not JSON"),
        (b"\xff\xfe[1, 2".to_vec(), "not JSON"),
        ("[".repeat(2_000_000).into(), "not JSON"),
        (vec![b' '; 17 << 20], "longer than 16 MiB"),
        (lost.into(), "gone.jsonl"),
    ];
    for (input, cause) in inputs {
        let ran = sandbox
            .run_with(&["hook", "--no-such-flag", "extra"], input)
            .exits(0);
        assert_eq!((ran.out.as_str(), ran.err.as_str()), ("", ""));
        sandbox.run(&["doctor"]).says(cause);
    }
}

#[test]
fn a_hook_gives_up_on_input_that_never_ends_and_on_a_held_lock() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command(PROGRAM, &["hook"]).spawn().unwrap();
    let _open = child.stdin.take();
    assert!(child.wait().unwrap().success());

    let builder = working(&sandbox);
    let notes =
        File::open(sandbox.write(sandbox.own.join("sessions/s1/notes.json"), "{}")).unwrap();
    notes.lock().unwrap();
    assert_eq!(
        sandbox
            .hook(&builder, "PreToolUse", json!({"tool_name": "Edit"}))
            .out,
        ""
    );
    let log = sandbox.read(sandbox.own.join("hooks.log"));
    assert!(
        log.matches("ran out of time").count() == 1 && log.contains("keeps it locked"),
        "{log}"
    );
    assert_eq!(sandbox.session("s1")["id"], "s1");
}

#[test]
fn a_store_that_was_emptied_is_reported() {
    let sandbox = Sandbox::new();
    working(&sandbox);
    sandbox
        .run(&["pin", "Prices are in cents.", "--session", "s1"])
        .exits(0);
    sandbox.write(sandbox.own.join("freeboard.db"), "");
    sandbox.run(&["doctor"]).exits(1).says("damaged");
    sandbox
        .run(&["pin", "Prices are in cents.", "--session", "s1"])
        .exits(0);
}

#[cfg(unix)]
#[test]
fn an_edit_keeps_each_line_end_and_a_hard_link_and_clears_an_old_draft() {
    let sandbox = Sandbox::new();
    let before = "{\r\n  \"model\": \"opus\",\n  \"theme\": \"dark\"\n}\n";
    let settings = sandbox.write(".claude/settings.json", before);
    fs::hard_link(&settings, sandbox.home.join("twin.json")).unwrap();
    let draft = sandbox.write(".claude/.freeboard-draft-abc", "{");
    File::open(&draft)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    sandbox.run(&["install"]).exits(0);
    let twin = sandbox.read("twin.json");
    assert!(
        twin.contains("PreCompact") && twin.matches('\r').count() == 1 && !draft.exists(),
        "{twin}"
    );
    sandbox.run(&["uninstall"]).exits(0);
    assert_eq!(sandbox.read("twin.json"), before);

    sandbox.write(&settings, b"\xff\xfe{\0}\0");
    sandbox.run(&["install"]).exits(2).says("save it as UTF-8");
}

#[cfg(unix)]
#[test]
fn a_hook_outlives_a_limit_on_file_size() {
    let sandbox = Sandbox::new();
    let transcript = sandbox.save(&mut working(&sandbox));
    let payload = json!({
        "hook_event_name": "PreCompact",
        "session_id": "s1",
        "transcript_path": transcript,
        "trigger": "auto",
    });
    let limited = sandbox.command("/bin/sh", &["-c", "ulimit -f 0; exec \"$0\" hook", PROGRAM]);
    crate::sandbox::finish(limited, payload.to_string().as_bytes())
        .exits(0)
        .says(RULE);
}

#[test]
fn a_session_id_never_escapes_its_folder() {
    let sandbox = Sandbox::new();
    for name in ["..", "../../escaped", "...jsonl", r"..\..\escaped.jsonl"] {
        let payload =
            json!({"hook_event_name": "SessionEnd", "session_id": name, "transcript_path": name});
        sandbox.run_with(&["hook"], payload.to_string()).exits(0);
    }
    let names = |folder| {
        fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
    };
    assert!(names(sandbox.home.clone()).all(|name| ["shop", "freeboard"].contains(&name.as_str())));
    assert!(
        names(sandbox.own.clone())
            .all(|name| ["sessions", "archive", "hooks.log"].contains(&name.as_str()))
    );
}

#[test]
fn twenty_at_once_lose_nothing() {
    let mut sandbox = Sandbox::new();
    let builder = working(&sandbox);
    let together = |run: &(dyn Fn(usize) -> String + Sync)| {
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..20).map(|n| scope.spawn(move || run(n))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap())
                .collect::<String>()
        })
    };
    together(&|n| {
        sandbox
            .run(&["pin", &format!("Keep shelf-{n}-stocked.")])
            .exits(0)
            .out
    });
    let delivered = together(&|_| context_of(&sandbox.hook(&builder, "PostToolUse", json!({}))));
    let state = sandbox.run(&["state"]).out;
    for words in (0..20).map(|n| format!("shelf-{n}-stocked")) {
        assert!(
            state.contains(&words) && delivered.matches(&words).count() == 1,
            "{words}"
        );
    }
    sandbox.variables.push(("COMPACT_THRESHOLD", "20".into()));
    let spoken = together(&|_| {
        sandbox
            .hook(&builder, "PreToolUse", json!({"tool_name": "Edit"}))
            .out
    });
    assert_eq!(spoken.matches("20 tool calls").count(), 1);
}

#[test]
fn a_damaged_store_is_set_aside_and_the_user_is_told() {
    let sandbox = Sandbox::new();
    let mut builder = working(&sandbox);
    let rubbish = "not a database ".repeat(500);
    sandbox.write(sandbox.own.join("freeboard.db"), &rubbish);
    assert!(compact(&sandbox, &mut builder, &[], FORGETFUL).contains(RULE));
    sandbox.run(&["pin", "Keep this."]).exits(0);
    let problem = sandbox.run(&["check", "--json"]).json()["problems"][0].clone();
    assert_eq!(sandbox.read(problem["path"].as_str().unwrap()), rubbish);
    sandbox.run(&["doctor"]).exits(1).says("set aside");
}

#[test]
fn a_newer_store_is_left_untouched() {
    let sandbox = Sandbox::new();
    let mut builder = working(&sandbox);
    sandbox.run(&["pin", "Keep this."]).exits(0);
    let mut bytes = fs::read(sandbox.own.join("freeboard.db")).unwrap();
    // The last byte of the header's user version.
    bytes[63] = 99;
    let store = sandbox.write(sandbox.own.join("freeboard.db"), &bytes);
    assert!(compact(&sandbox, &mut builder, &[], FORGETFUL).contains(RULE));
    sandbox
        .run(&["pin", "And this."])
        .exits(2)
        .says("a newer Freeboard");
    sandbox.run(&["check"]).exits(0);
    assert_eq!(fs::read(store).unwrap(), bytes);
}

#[test]
fn a_locked_store_costs_no_brief() {
    let sandbox = Sandbox::new();
    let mut builder = working(&sandbox);
    sandbox.run(&["pin", "Keep this."]).exits(0);
    let holder = rusqlite::Connection::open(sandbox.own.join("freeboard.db")).unwrap();
    holder.execute_batch("BEGIN EXCLUSIVE").unwrap();
    assert!(compact(&sandbox, &mut builder, &[], FORGETFUL).contains(RULE));
}

#[test]
fn with_nowhere_to_write_it_still_checks_and_restores() {
    let mut sandbox = Sandbox::new();
    // Not even root can make a folder inside a file.
    sandbox.own = sandbox.write("blocked", "").join("freeboard");
    let mut builder = working(&sandbox);
    assert!(compact(&sandbox, &mut builder, &[], FORGETFUL).contains(RULE));
    assert_eq!(sandbox.session("s1")["compactions"], 1);
    sandbox
        .run(&["pin", "Keep this."])
        .exits(2)
        .says("freeboard.db");
    sandbox.run(&["doctor"]).exits(1).says("cannot write in");
}

/// A file-size limit fails writes as a full disk does. Where its signal is not ignored, it kills in
/// the middle of one.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_during_a_write_leaves_every_file_whole() {
    for signal in ["trap '' XFSZ;", ""] {
        let sandbox = Sandbox::new();
        let builder = working(&sandbox);
        let settings = format!("{{\"note\": \"{}\"}}", "x".repeat(400));
        sandbox.write(".claude/settings.json", &settings);
        sandbox.run(&["pin", "Keep the first."]).exits(0);
        sandbox
            .run(&["explain", "--set-trigger", "123000"])
            .exits(0);
        sandbox.hook(&builder, "Stop", json!({}));
        let state = sandbox.read(sandbox.own.join("sessions/s1/state.md"));
        let limited = |blocks: u32, args: &[&str], input: &str| {
            let script = format!("{signal} ulimit -c 0; ulimit -f {blocks}; exec \"$0\" \"$@\"");
            crate::sandbox::finish(
                sandbox.command("sh", &[&["-c", &script, PROGRAM], args].concat()),
                input.as_bytes(),
            )
        };

        assert_ne!(limited(1, &["install"], "").code, 0);
        for blocks in [0, 1, 9, 17] {
            assert_ne!(limited(blocks, &["pin", "Keep the second."], "").code, 0);
        }
        let start = json!({
            "hook_event_name": "SessionStart",
            "source": "compact",
            "session_id": "s1",
            "transcript_path": builder.path(&sandbox.root),
        });
        let hook = limited(0, &["hook"], &start.to_string());
        assert!(signal.is_empty() || context_of(&hook.exits(0)).contains(RULE));

        assert_eq!(sandbox.read(".claude/settings.json"), settings);
        assert_eq!(
            sandbox.read(sandbox.own.join("sessions/s1/state.md")),
            state
        );
        assert_eq!(sandbox.session("s1")["trigger"], 123_000);
        assert!(
            !sandbox
                .run(&["state"])
                .exits(0)
                .says("Keep the first.")
                .out
                .contains("second")
        );
    }
}

#[test]
fn a_projects_pins_follow_with_the_first_prompt_where_the_store_was_locked_at_the_start() {
    let sandbox = Sandbox::new();
    sandbox.run(&["pin", "--project", RULE]).exits(0);
    let builder = sandbox.builder("new");
    let holder = rusqlite::Connection::open(sandbox.own.join("freeboard.db")).unwrap();
    holder.execute_batch("BEGIN EXCLUSIVE").unwrap();
    assert!(
        !sandbox
            .hook(&builder, "SessionStart", json!({"source": "startup"}))
            .out
            .contains(RULE)
    );
    drop(holder);
    let given = ["One.", "Two."].map(|prompt| {
        sandbox
            .hook(&builder, "UserPromptSubmit", json!({"prompt": prompt}))
            .out
    });
    assert_eq!(given.map(|text| text.matches(RULE).count()), [1, 0]);
}

#[test]
fn a_stopped_hook_that_keeps_the_list_of_calls_locked_costs_no_record() {
    let sandbox = Sandbox::new();
    let builder = working(&sandbox);
    sandbox.hook(&builder, "PreCompact", json!({"trigger": "auto"}));
    let calls =
        fs::File::open(sandbox.own.join("sessions").join(&builder.id).join("calls")).unwrap();
    calls.lock().unwrap();
    assert!(
        sandbox
            .hook(&builder, "SessionStart", json!({"source": "compact"}))
            .out
            .contains(RULE)
    );
}
