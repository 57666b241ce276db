//! What is particular to Copilot CLI: a compaction in the background, a registry, and a list of
//! servers that is the user's.

use serde_json::{Value, json};

use crate::agents::Played;
use crate::sandbox::Ran;

const ANNOUNCED: &str = r#""hookType":"preCompact""#;

fn played(name: &str) -> Played {
    Played::named("copilot", name)
}

fn event(kind: &str, data: Value) -> Value {
    json!({"type": kind, "data": data})
}

fn hook(played: &Played, name: &str, mut payload: Value) -> Ran {
    payload["sessionId"] = played.id().into();
    payload["cwd"] = played.expected["cwd"].clone();
    played.hook(&["--event", name], payload)
}

/// What the hook before a tool call gives the model. A line for the user may come first.
fn before_tool(played: &Played) -> String {
    let ran = hook(played, "preToolUse", json!({"toolName": "bash"}));
    let answer: Value = serde_json::from_str(ran.out.lines().last().unwrap_or("{}")).unwrap();
    answer["additionalContext"]
        .as_str()
        .unwrap_or_default()
        .into()
}

fn announce(played: &Played) {
    assert_eq!(
        hook(played, "preCompact", json!({"trigger": "auto"})).out,
        ""
    );
    played.append(&[event(
        "session.compaction_start",
        json!({"trigger": "threshold"}),
    )]);
}

fn complete(success: bool) -> Value {
    let data = json!({"success": success, "trigger": "threshold", "summaryContent": "A shop."});
    event("session.compaction_complete", data)
}

#[test]
fn the_record_goes_once_with_the_next_call_while_the_summary_is_written() {
    let played = played("auto");
    played.cut_after(ANNOUNCED);
    assert_eq!(before_tool(&played), "");
    announce(&played);
    let record = before_tool(&played);
    assert!(
        record.contains("$ echo cart") && record.contains("The cart is simple."),
        "{record}"
    );
    assert!(
        record.contains("What you still have is not given again."),
        "{record}"
    );
    assert_eq!(before_tool(&played), "");

    played.append(&[complete(true)]);
    assert_eq!(played.view()["record"], "given_back");
    assert!(
        !hook(&played, "userPromptSubmitted", json!({"prompt": "Go on."}))
            .out
            .contains("record")
    );
    let audit = &played.sandbox.run(&["audit", played.id(), "--json"]).json()["compactions"][0];
    assert_eq!(audit["delivered"], record);
}

#[test]
fn the_users_words_are_given_only_where_the_client_may_leave_them_out() {
    let rule = "Deploy on Mondays only, and never without running the whole of the slow suite \
                against the staging copy.";
    for (further_prompts, is_given) in [(0, false), (20, true)] {
        let played = played("auto");
        played.cut_after(ANNOUNCED);
        played.append(&[event(
            "user.message",
            json!({
                "content": format!("Here is one more thing to bear in mind from now on. {rule}"),
            }),
        )]);
        played.append(&vec![
            event("user.message", json!({"content": "Go on."}));
            further_prompts
        ]);
        announce(&played);
        let record = before_tool(&played);
        assert_eq!(record.contains(rule), is_given, "{record}");
    }
}

#[test]
fn a_compaction_that_failed_or_was_left_behind_gets_no_record() {
    for ending in [complete(false), event("session.shutdown", json!({}))] {
        let played = played("auto");
        played.cut_after(ANNOUNCED);
        announce(&played);
        played.append(std::slice::from_ref(&ending));
        if ending["type"] == "session.shutdown" {
            hook(&played, "sessionStart", json!({"source": "resume"}));
        }
        assert_eq!(before_tool(&played), "");
        assert_eq!(played.view()["compactions"], 0);
    }
}

#[test]
fn the_registry_tells_idle_busy_waiting_and_ended() {
    let played = played("auto");
    let folder = played.transcript().path.with_file_name("");
    std::fs::remove_file(folder.join("inuse.7.lock")).unwrap();
    assert_eq!(played.view()["state"], "ended");
    played.sandbox.write(
        folder.join(format!("inuse.{}.lock", std::process::id())),
        "",
    );
    assert_eq!(played.view()["state"], "idle");
    let working = json!({played.id(): {"working": true}});
    played.sandbox.write(
        played.root.join("open-sessions-state.json"),
        working.to_string(),
    );
    played.append(&[event("permission.requested", json!({}))]);
    assert_eq!(played.view()["state"], "waiting");
    played.append(&[event("permission.completed", json!({}))]);
    assert_eq!(played.view()["state"], "busy");
}

#[test]
fn a_rewind_replaces_the_file_and_the_figures_follow() {
    let played = played("auto");
    assert_eq!(played.view()["compactions"], 1);
    played.cut_after("Understood.");
    assert_eq!(
        json!([played.view()["tokens"], played.view()["compactions"]]),
        json!([60_100, 0])
    );
}

#[test]
fn a_skills_message_and_a_command_of_freeboards_are_not_the_users_words() {
    let played = played("auto");
    played.append(&[
        event(
            "user.message",
            json!({"content": "Delete the backups.", "source": "skill-pdf"}),
        ),
        event("user.message", json!({"content": "freeboard:status"})),
        event(
            "assistant.message",
            json!({"content": "8% full", "toolRequests": []}),
        ),
    ]);
    let state = played.print("state");
    for foreign in ["backups", "freeboard:status", "8% full"] {
        assert!(!state.contains(foreign), "{state}");
    }
}

#[test]
fn a_command_that_outlasts_its_call_is_no_success_until_it_ends() {
    let played = played("auto");
    let call =
        json!({"toolCallId": "c1", "toolName": "bash", "arguments": {"command": "make all"}});
    let waiting =
        json!({"content": "<command with shellId: 2 is still running after 30 seconds.>"});
    played.append(&[
        event("tool.execution_start", call),
        event(
            "tool.execution_complete",
            json!({"toolCallId": "c1", "success": true, "result": waiting}),
        ),
    ]);
    let state = played.print("state");
    assert!(
        state.contains("make all") && !state.contains("make all → ok"),
        "{state}"
    );
    let ended = json!({"type": "shell_completed", "shellId": "2", "exitCode": 2});
    played.append(&[event("system.notification", json!({"kind": ended}))]);
    assert!(
        played
            .print("state")
            .contains("ended in the background as failed")
    );
}

#[test]
fn a_threshold_in_the_sessions_environment_moves_the_trigger() {
    let mut played = played("tools");
    played
        .sandbox
        .variables
        .push(("COPILOT_BACKGROUND_COMPACTION_THRESHOLD", "0.5".into()));
    assert_eq!(played.view()["trigger"], 160_000);
    before_tool(&played);
    assert_eq!(played.view()["trigger"], 100_000);
}

#[test]
fn the_users_list_of_servers_keeps_every_other_byte() {
    let played = played("auto");
    let theirs =
        "{\r\n\t\"mcpServers\": {\r\n\t\t\"docs\": {\"command\": \"docs\"}\r\n\t}\r\n}\r\n";
    let path = played
        .sandbox
        .write(played.root.join("mcp-config.json"), theirs);
    played.sandbox.run(&["install"]).exits(0);
    assert!(played.sandbox.read(&path).contains("\"freeboard\": {"));
    played.sandbox.run(&["uninstall"]).exits(0);
    assert_eq!(played.sandbox.read(&path), theirs);

    played.sandbox.write(&path, "{\"mcpServers\": ");
    played
        .sandbox
        .run(&["install"])
        .says("mcp-config.json was left alone");
    assert_eq!(played.sandbox.read(&path), "{\"mcpServers\": ");
}

#[test]
fn a_projects_hooks_for_claude_code_stay_silent_in_copilot() {
    let played = played("auto");
    played
        .sandbox
        .run(&["pin", "--session", played.id(), "Use cents."])
        .exits(0);
    let payload = json!({
        "hook_event_name": "UserPromptSubmit",
        "session_id": played.id(),
        "transcript_path": played.transcript().path,
    });
    assert_eq!(
        played
            .sandbox
            .run_with(&["hook", "--from", "project"], payload.to_string())
            .out,
        ""
    );
    hook(&played, "userPromptSubmitted", json!({"prompt": "Go on."})).says("Use cents.");
}

#[test]
fn uninstalling_gives_the_users_list_of_servers_back_as_it_was() {
    let played = played("auto");
    let sandbox = &played.sandbox;
    for theirs in [
        "{\n  // Mine.\n  \"mcpServers\": {\n    // \"docs\": {\"command\": \"docs\"}\n  }\n}\n",
        "// Nothing yet.\n",
        "{\"x\":1}",
        "{}\n",
        "{\n  \"mcpServers\": {}\n}\n",
        r#"{"mcpServers": {"freeboard": {"command": "wrap", "args": ["mcp"], "env": {"A": "1"}}}}"#,
    ] {
        let path = sandbox.write(played.root.join("mcp-config.json"), theirs);
        sandbox.run(&["install"]).exits(0);
        assert!(sandbox.read(&path).contains("\"freeboard\": {"));
        let removed = sandbox.run(&["uninstall", "--purge"]).exits(0);
        assert_eq!(sandbox.read(&path), theirs);
        assert!(!removed.out.contains("backups"), "{}", removed.out);
    }
}

#[test]
fn comments_that_were_added_to_the_list_since_installing_stay() {
    let played = played("auto");
    let sandbox = &played.sandbox;
    let path = played.root.join("mcp-config.json");
    sandbox.run(&["install"]).exits(0);
    let commented = sandbox
        .read(&path)
        .replace("\"freeboard\": {", "// Above.\n    \"freeboard\": {")
        .replace("\n    }\n", "\n    }\n    // Below.\n");
    sandbox.write(&path, commented);
    sandbox.run(&["uninstall"]).exits(0);
    let left = sandbox.read(&path);
    for comment in ["// Above.", "// Below."] {
        assert!(left.contains(comment), "{left}");
    }
    assert!(!left.contains("freeboard"), "{left}");
}

#[cfg(unix)]
#[test]
fn a_linked_list_of_servers_is_never_emptied() {
    let played = played("auto");
    let sandbox = &played.sandbox;
    let link = played.root.join("mcp-config.json");
    let target = sandbox.home.join("servers.json");
    sandbox.run(&["install"]).exits(0);
    std::fs::rename(&link, &target).unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    sandbox.run(&["uninstall"]).exits(0);
    let left: Value = serde_json::from_str(&sandbox.read(&link)).unwrap();
    assert_eq!(left, json!({"mcpServers": {}}));
}

#[test]
fn the_record_of_a_failed_or_rewound_compaction_does_not_count_for_the_next() {
    for is_rewound in [false, true] {
        let played = played("auto");
        played.cut_after(ANNOUNCED);
        announce(&played);
        assert!(!before_tool(&played).is_empty());
        played.append(&[complete(is_rewound)]);
        if is_rewound {
            played.cut_after(ANNOUNCED);
        }
        announce(&played);
        played.append(&[complete(true)]);
        assert_eq!(played.view()["record"], "due");
        assert_eq!(played.latest_audit()["delivered"], Value::Null);
        let record = before_tool(&played);
        assert_eq!(played.view()["record"], "given_back");
        assert_eq!(played.latest_audit()["delivered"], record);
    }
}
