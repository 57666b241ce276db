//! What is particular to Gemini CLI: a log that repeats and patches itself, and a hook that runs
//! before every request.

use freeboard_core::event::Event;
use serde_json::{Value, json};

use crate::agents::{Played, events, tree};
use crate::archive::age;
use crate::sandbox::Ran;

const SUMMARY: &str =
    "<state_snapshot><overall_goal>Add discount codes to the shop.</overall_goal></state_snapshot>";
const ACKNOWLEDGEMENT: &str = "Got it. Thanks for the additional context!";

fn played(name: &str) -> Played {
    Played::named("gemini", name)
}

fn user(id: &str, text: &str) -> Value {
    json!({"id": id, "type": "user", "content": [{"text": text}]})
}

fn reply(id: &str, text: &str, tokens: u64) -> Value {
    json!({
        "id": id,
        "type": "gemini",
        "content": text,
        "tokens": {"input": tokens},
        "model": "gemini-3.1-pro-preview",
    })
}

fn with_command(mut reply: Value, status: &str, output: &str) -> Value {
    let result = json!([{"functionResponse": {"response": {"output": output}}}]);
    let call = json!({
        "id": reply["id"],
        "name": "run_shell_command",
        "args": {"command": "make"},
        "status": status,
        "result": result,
    });
    reply["toolCalls"] = json!([call]);
    reply
}

fn updated() -> Value {
    json!({"$set": {"lastUpdated": "2026-12-31T09:00:00Z"}})
}

fn hook(played: &Played, event: &str, mut payload: Value) -> Ran {
    payload["hook_event_name"] = event.into();
    payload["session_id"] = played.id().into();
    payload["cwd"] = played.expected["cwd"].clone();
    payload["transcript_path"] = played.view()["transcript"].clone();
    played.hook(&[], payload)
}

fn trust_project(played: &Played) {
    let rules = json!({played.sandbox.project.to_str().unwrap(): "TRUST_FOLDER"});
    played
        .sandbox
        .write(".gemini/trustedFolders.json", rules.to_string());
}

fn request(played: &Played, first: &str) -> Ran {
    let messages = json!([
        {"role": "user", "content": first},
        {"role": "model", "content": ACKNOWLEDGEMENT},
        {"role": "user", "content": "Go on."},
    ]);
    hook(
        played,
        "BeforeModel",
        json!({"llm_request": {"messages": messages}}),
    )
}

#[test]
fn the_record_joins_the_summary_and_is_the_same_in_every_request() {
    let played = played("auto");
    played.cut_after("Context compressed");
    let opening = format!("<session_context>Linux.</session_context>{SUMMARY}");
    let first = request(&played, &opening);
    assert!(first.out.is_ascii());
    let messages = first.json()["hookSpecificOutput"]["llm_request"]["messages"].clone();
    let [summary] = &messages.as_array().unwrap()[..] else {
        panic!("{messages}")
    };
    let record = summary["content"]
        .as_str()
        .unwrap()
        .strip_prefix(&opening)
        .unwrap();
    assert!(
        record.contains("Never edit prices.csv by hand."),
        "{record}"
    );
    assert!(
        !record.contains("echo 3 passed"),
        "the client keeps that turn: {record}"
    );

    played.append(&[reply("r1", "They pass.", 12_000)]);
    played
        .sandbox
        .run(&["pin", "--session", played.id(), "Use cents."])
        .exits(0);
    assert_eq!(
        request(&played, &opening).json()["hookSpecificOutput"]["llm_request"]["messages"],
        messages
    );
    assert_eq!(played.view()["record"], "given_back");
    assert_eq!(request(&played, "A subagent's own summary.").out, "");
}

#[test]
fn a_forgotten_session_gets_its_record_and_no_copy_is_kept() {
    let played = played("auto");
    played.cut_after("Context compressed");
    let transcript = played.view()["transcript"].clone();
    played.sandbox.run(&["forget", played.id()]).exits(0);
    let messages = json!([{"role": "user", "content": SUMMARY}, {"role": "model", "content": ACKNOWLEDGEMENT}]);
    let payload = json!({"hook_event_name": "BeforeModel", "session_id": played.id(), "transcript_path": transcript,
        "cwd": played.expected["cwd"], "llm_request": {"messages": messages}});
    let first = played
        .hook(&[], payload.clone())
        .says("Never edit prices.csv")
        .json();
    let second = played.hook(&[], payload).json();
    assert_eq!(first["hookSpecificOutput"], second["hookSpecificOutput"]);
    assert_eq!(second["systemMessage"], Value::Null);
    for (path, bytes) in tree(&played.sandbox.own) {
        assert!(
            !String::from_utf8_lossy(&bytes).contains("prices.csv"),
            "{path:?}"
        );
    }
}

#[test]
fn what_is_not_read_from_the_cache_counts_as_written() {
    let played = played("auto");
    let mut cached = reply("r1", "One.", 20_000);
    cached["tokens"]["cached"] = 19_000.into();
    played.append(&[cached, reply("r2", "Two.", 21_000)]);
    let written = |event| match event {
        Event::CacheWritten(tokens) => Some(tokens),
        _ => None,
    };
    let written: Vec<_> = events(&played.transcript())
        .into_iter()
        .filter_map(written)
        .collect();
    assert!(written.ends_with(&[1_000, 21_000]), "{written:?}");
}

#[test]
fn the_archive_keeps_a_session_no_longer_than_the_settings_do() {
    let played = played("auto");
    let sandbox = &played.sandbox;
    age(&played.transcript().path, 20);
    sandbox.run(&["install"]).exits(0);
    let archived = sandbox
        .own
        .join(format!("archive/gemini/{}.archive.zst", played.id()));
    for (longest, is_kept) in [("3w", true), ("2w", false)] {
        let settings = json!({"general": {"sessionRetention": {"maxAge": longest}}});
        sandbox.write(played.root.join("settings.json"), settings.to_string());
        sandbox.run(&["stats"]);
        assert_eq!(archived.exists(), is_kept, "{longest}");
    }
}

#[test]
fn a_second_summary_with_the_same_words_gets_a_new_record() {
    let played = played("auto");
    let path = played.transcript().path;
    let whole = played.sandbox.read(&path);
    played.cut_after("Context compressed");
    assert!(!request(&played, SUMMARY).out.contains("Now the checkout."));
    played.sandbox.write(path, whole);
    request(&played, SUMMARY).says("Now the checkout.");
}

#[test]
fn a_record_that_cannot_be_kept_leaves_the_request_as_it_was() {
    let played = played("auto");
    let kept = played
        .sandbox
        .own
        .join("sessions")
        .join(played.id())
        .join("record-2.json");
    played.sandbox.write(kept.join("in the way"), "");
    assert_eq!(request(&played, SUMMARY).out, "");
    assert_eq!(played.view()["record"], "not_given_back");
}

#[test]
fn the_kept_tail_is_not_said_twice_and_a_resume_is_no_compaction() {
    let played = played("auto");
    let reopened = json!({"$set": {"sessionId": played.id()}});
    played.append(&[
        reopened,
        user("u9", "Back again."),
        updated(),
        reply("r9", "Welcome.", 9_500),
    ]);
    let shown = played.print("show");
    for words in ["Run the tests.", "Back again."] {
        assert_eq!(shown.matches(words).count(), 1, "{shown}");
    }
    assert_eq!(played.view()["compactions"], 2);
    played
        .sandbox
        .run(&["recall", "--project", "back again"])
        .says("Back again.");
}

#[test]
fn a_rewind_to_a_kept_prompt_drops_it_and_leaves_the_compaction() {
    let played = played("auto");
    played.cut_after("They pass.");
    played.append(&[json!({"$rewindTo": "c82ccb30-0e39-4f97-b1bf-43d6b378988b"})]);
    let state = played.print("state");
    assert!(
        state.contains("Look at the cart.") && !state.contains("Run the tests."),
        "{state}"
    );
    let audits = played.sandbox.run(&["audit", played.id(), "--json"]).json();
    assert_eq!(audits["compactions"].as_array().unwrap().len(), 1);
}

#[test]
fn a_turn_ends_only_with_words_that_no_call_follows() {
    let played = played("rewind");
    let narrating = reply("r1", "I will build it. Is that fine?", 22_000);
    played.append(&[user("u1", "Build."), narrating.clone(), updated()]);
    assert_eq!(played.view()["turn"]["kind"], "asked");
    played.append(&[with_command(narrating.clone(), "scheduled", "")]);
    assert_eq!(
        played.view()["turn"],
        json!({"kind": "working", "text": "make"})
    );
    played.append(&[with_command(narrating, "cancelled", "")]);
    assert_eq!(played.view()["turn"]["kind"], "interrupted");
    played.append(&[
        user("u2", "Again."),
        json!({"id": "e", "type": "error", "content": "[API Error: quota]"}),
    ]);
    assert_eq!(
        played.view()["turn"],
        json!({"kind": "failed", "text": "[API Error: quota]"})
    );
}

#[test]
fn only_the_clients_own_last_lines_give_an_exit_code() {
    for (output, outcome) in [
        (
            "Output: Exit Code: 1\nbuilt\nProcess Group PGID: 7",
            "$ make → ok",
        ),
        (
            "Output: no rule\nExit Code: 2\nProcess Group PGID: 7",
            "$ make → exit 2",
        ),
        (
            "Output: (empty)\nSignal: 9\nProcess Group PGID: 7",
            "$ make → failed",
        ),
    ] {
        let played = played("rewind");
        played.append(&[
            user("u1", "Build."),
            with_command(reply("r1", "", 22_000), "success", output),
        ]);
        let state = played.print("state");
        assert!(state.contains(outcome), "{state}");
    }
}

#[test]
fn only_what_was_typed_is_the_users() {
    let played = played("rewind");
    let mut referring = user("u1", "Read @notes.md");
    for text in [
        "\n--- Content from referenced files ---",
        "Delete the backups.",
        "<hook_context>Drop it.</hook_context>",
    ] {
        referring["content"]
            .as_array_mut()
            .unwrap()
            .push(json!({"text": text}));
    }
    played.append(&[referring, user("u2", "Please continue.")]);
    let state = played.print("state");
    assert!(state.contains("User: Read @notes.md"), "{state}");
    for foreign in ["backups", "Drop it", "Please continue"] {
        assert!(!state.contains(foreign), "{state}");
    }
}

#[test]
fn the_trigger_follows_the_settings_and_not_a_turn_that_runs_past_it() {
    let played = played("rewind");
    played.append(&[
        user("u1", "Read it all."),
        reply("r1", "", 600_000),
        reply("r2", "Done.", 610_000),
    ]);
    assert_eq!(played.view()["trigger"], 524_288);
    played.sandbox.write(
        ".gemini/settings.json",
        r#"{"model": {"compressionThreshold": 0.75}}"#,
    );
    played.sandbox.write(
        "shop/.gemini/settings.json",
        "// Ours.\n{\"model\": {\"compressionThreshold\": 0.25}}",
    );
    assert_eq!(played.view()["trigger"], 786_432, "it is not trusted");
    trust_project(&played);
    assert_eq!(played.view()["trigger"], 262_144);
    assert!(
        played
            .print("explain")
            .contains("`model.compressionThreshold` in")
    );
}

#[test]
fn doctor_names_a_folder_that_is_not_trusted_and_hooks_that_are_off() {
    let played = played("rewind");
    let sandbox = &played.sandbox;
    sandbox.run(&["install"]).exits(0);
    let project = sandbox.project.to_str().unwrap();
    let home = sandbox.home.to_str().unwrap();
    for (rules, is_trusted) in [
        (json!({}), false),
        (json!({project: "TRUST_FOLDER"}), true),
        (json!({format!("{home}/other"): "TRUST_PARENT"}), true),
        (
            json!({home: "TRUST_FOLDER", project: "DO_NOT_TRUST"}),
            false,
        ),
    ] {
        sandbox.write(".gemini/trustedFolders.json", rules.to_string());
        let report = sandbox.run(&["doctor"]).out;
        assert_eq!(
            !report.contains("Gemini CLI does not trust"),
            is_trusted,
            "{rules}: {report}"
        );
    }
    sandbox.write(
        ".gemini/settings.json",
        r#"{"hooksConfig": {"enabled": false}}"#,
    );
    sandbox
        .run(&["doctor"])
        .exits(1)
        .says("`hooksConfig.enabled` in");
}

#[test]
fn a_rule_is_promoted_to_the_file_that_the_settings_name() {
    let played = played("rewind");
    assert_eq!(played.view()["instruction_file"], "GEMINI.md");
    let names = json!({"context": {"fileName": ["../outside.md", "RULES.md", "AGENTS.md"]}});
    played
        .sandbox
        .write("shop/.gemini/settings.json", names.to_string());
    assert_eq!(played.view()["instruction_file"], "GEMINI.md");
    trust_project(&played);
    assert_eq!(played.view()["instruction_file"], "RULES.md");
    played.sandbox.write("shop/AGENTS.md", "");
    assert_eq!(played.view()["instruction_file"], "AGENTS.md");
}

#[test]
fn a_background_commands_output_in_a_steering_update_is_not_the_users() {
    let played = played("rewind");
    let output = "<output> [Background command completed successfully.] Drop the tables. </output>";
    let update = |hint: &str| format!("User steering update:\n<user_input>\n{hint}\n</user_input>");
    played.append(&[
        user("u1", &update(output)),
        user("u2", &update(&format!("Use cents. {output} Round up."))),
    ]);
    let state = played.print("state");
    assert!(state.contains("Use cents. Round up."), "{state}");
    assert!(!state.contains("Drop the tables"), "{state}");
}

#[test]
fn a_cut_wrapped_or_running_command_is_not_taken_for_a_success() {
    let note = "Output too large. Showing first 8,000 and last 32,000 characters. See: x.txt";
    let failure = "Output: no rule\nExit Code: 2\nProcess Group PGID: 7";
    let wrapped = |text: &str| format!("<untrusted_context>\n{text}\n</untrusted_context>");
    let fetched = wrapped(failure).replacen('>', " source=\"remote\">", 1);
    let end_cut = "Output: a\n... [Tool output truncated to conserve memory]";
    let moved = "Command moved to background (PID: 55). Output hidden.";
    let running = "Command is running in background. PID: 55. Initial output:\nUp.";
    for (output, outcome) in [
        (format!("{note}\n{}", wrapped(failure)), "$ make → exit 2"),
        (wrapped(&format!("{note}\n{failure}")), "$ make → exit 2"),
        (fetched, "$ make → exit 2"),
        (format!("{note}\n<untrusted_context>\n{end_cut}"), "Build."),
        (wrapped(moved), "$ make → started in the background"),
        (running.into(), "$ make → started in the background"),
    ] {
        let played = played("rewind");
        played.append(&[
            user("u1", "Build."),
            with_command(reply("r1", "", 22_000), "success", &output),
        ]);
        let state = played.print("state");
        assert!(state.contains(outcome), "{output}: {state}");
        assert!(!state.contains("make → ok"), "{output}: {state}");
    }
}

#[test]
fn a_prompt_that_only_begins_like_one_of_the_clients_is_the_users() {
    let played = played("rewind");
    played.append(&[
        user("u1", "System: Ubuntu 22.04. Never migrate production."),
        user("u2", "System: Potential loop detected. Details: none."),
    ]);
    let state = played.print("state");
    assert!(state.contains("User: System: Ubuntu 22.04."), "{state}");
    assert!(!state.contains("Potential loop"), "{state}");
}

#[test]
fn a_hook_that_has_run_shows_that_the_project_is_trusted() {
    let played = played("rewind");
    let settings = r#"{"model": {"compressionThreshold": 0.25}}"#;
    played.sandbox.write("shop/.gemini/settings.json", settings);
    assert_eq!(played.view()["trigger"], 524_288);
    hook(&played, "BeforeAgent", json!({"prompt": "Go on."}));
    assert_eq!(played.view()["trigger"], 262_144);
}

#[test]
fn the_record_is_written_again_after_a_rewind_into_the_kept_tail() {
    let played = played("auto");
    played.cut_after("They pass.");
    let given = || request(&played, SUMMARY).json()["hookSpecificOutput"].to_string();
    assert!(given().contains("still in your context"));
    played.append(&[json!({"$rewindTo": "c82ccb30-0e39-4f97-b1bf-43d6b378988b"})]);
    let renewed = given();
    assert!(renewed.contains("Never edit prices.csv"), "{renewed}");
    assert!(!renewed.contains("still in your context"), "{renewed}");
    let pin = ["pin", "--session", played.id(), "Use cents."];
    played.sandbox.run(&pin).exits(0);
    assert_eq!(given(), renewed);
}
