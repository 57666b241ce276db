//! What is particular to OpenCode: a live database whose rows change, and limits that lie
//! elsewhere.

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::agents::{Played, events};
use crate::sandbox::Ran;

/// Later than every row of the recordings, in milliseconds.
const LATER: u64 = 1_798_707_000_000;

fn played(name: &str) -> Played {
    Played::named("opencode", name)
}

/// A connection such as the client keeps open.
fn client(played: &Played) -> Connection {
    Connection::open(played.root.join("opencode.db")).unwrap()
}

/// Writes the session's message with this number among the new ones, in place of any that it had.
fn put(played: &Played, client: &Connection, number: u64, message: Value, parts: &[Value]) {
    let id = format!("msg_new{number}");
    let changed = LATER + client.total_changes() + 1_000;
    let row = (
        &id,
        played.id(),
        LATER + number,
        changed,
        message.to_string(),
    );
    client
        .execute("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", row)
        .unwrap();
    for (index, part) in parts.iter().enumerate() {
        let row = (
            format!("prt_{id}{index}"),
            &id,
            played.id(),
            changed,
            part.to_string(),
        );
        client
            .execute("REPLACE INTO part VALUES (?1, ?2, ?3, ?4, ?4, ?5)", row)
            .unwrap();
    }
}

fn prompt(played: &Played, client: &Connection, number: u64, text: &str) {
    put(
        played,
        client,
        number,
        json!({"role": "user"}),
        &[json!({"type": "text", "text": text})],
    );
}

fn reply(tokens: u64, finish: Option<&str>) -> Value {
    let mut reply = json!({
        "role": "assistant", "providerID": "stub", "modelID": "demo", "time": {"created": LATER},
        "tokens": {"total": tokens, "input": tokens, "output": 0, "cache": {"read": 0, "write": 0}},
    });
    if let Some(finish) = finish {
        reply["finish"] = finish.into();
        reply["time"]["completed"] = LATER.into();
    }
    reply
}

fn plugin(played: &Played, event: &str, mut facts: Value) -> Ran {
    facts["event"] = event.into();
    facts["session"] = played.id().into();
    facts["cwd"] = played.expected["cwd"].clone();
    played.hook(&[], facts)
}

#[test]
fn an_undo_a_redo_and_the_next_prompt_are_followed() {
    let played = played("undo");
    let client = client(&played);
    let undo: String = client
        .query_row(
            "SELECT revert FROM session WHERE revert NOTNULL",
            [],
            |row| row.get(0),
        )
        .unwrap();
    let revert = |to: Option<&str>| {
        let sql = "UPDATE session SET revert = ?, time_updated = time_updated + 9000 WHERE id = ?";
        client.execute(sql, (to, played.id())).unwrap();
    };
    assert!(!played.print("state").contains("Rename everything"));
    revert(None);
    assert_eq!(played.view()["tokens"], 50_000);
    assert!(played.print("state").contains("Rename everything"));

    // With no look in between, the undone turn is replaced by one of the same length.
    let first: Value = serde_json::from_str(&undo).unwrap();
    let sql = "DELETE FROM message WHERE session_id = ? AND id >= ?";
    client
        .execute(sql, (played.id(), first["messageID"].as_str()))
        .unwrap();
    prompt(&played, &client, 1, "Add a test.");
    put(&played, &client, 2, reply(21_000, Some("stop")), &[]);
    assert_eq!(played.view()["tokens"], 21_000);
    let state = played.print("state");
    assert!(
        state.contains("Add a test.") && !state.contains("Rename everything"),
        "{state}"
    );
}

#[test]
fn a_call_shows_while_it_runs_and_keeps_its_line() {
    let played = played("auto");
    let client = client(&played);
    let input = json!({"questions": [{"question": "Which currency?"}]});
    let asking = |state: Value| {
        [json!({"type": "tool", "tool": "question", "callID": "c1", "state": state})]
    };
    prompt(&played, &client, 1, "Add prices.");
    put(
        &played,
        &client,
        2,
        reply(0, None),
        &asking(json!({"status": "running", "input": input})),
    );
    assert_eq!(
        played.view()["turn"],
        json!({"kind": "asked", "text": "Which currency?"})
    );
    assert_eq!(played.view()["tokens"], 9_000);
    let so_far = events(&played.transcript());

    let metadata = json!({"answers": [["Euros"]]});
    let answered =
        json!({"status": "completed", "input": input, "output": "Answered.", "metadata": metadata});
    put(
        &played,
        &client,
        2,
        reply(9_500, Some("tool-calls")),
        &asking(answered),
    );
    assert!(events(&played.transcript()).starts_with(&so_far));
    assert_eq!(played.view()["tokens"], 9_500);
    assert!(played.print("state").contains("Euros"));
}

#[test]
fn a_write_under_way_is_neither_seen_nor_held_up() {
    let played = played("auto");
    let client = client(&played);
    client.busy_timeout(std::time::Duration::ZERO).unwrap();
    let stream = played.transcript().open().unwrap();
    client.execute_batch("BEGIN IMMEDIATE").unwrap();
    put(&played, &client, 1, reply(70_000, Some("stop")), &[]);
    assert_eq!(played.view()["tokens"], 9_000);
    client.execute_batch("COMMIT").unwrap();
    let is_blocked = client.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
    assert_eq!(is_blocked, Ok(false));
    assert_eq!(played.view()["tokens"], 70_000);
    drop(stream);
}

#[test]
fn a_closed_database_is_read_without_a_file_being_made() {
    let played = played("auto");
    assert_eq!(played.view()["tokens"], 9_000);
    assert_eq!(played.root.read_dir().unwrap().count(), 1);
}

#[test]
fn an_unknown_schema_is_named_and_costs_no_other_agent() {
    for (change, cause) in [
        (
            "ALTER TABLE session RENAME COLUMN directory TO folder",
            "no such column: directory",
        ),
        ("ALTER TABLE part RENAME TO piece", "no such table: part"),
        (
            "ALTER TABLE message RENAME COLUMN data TO body",
            "no such column: data",
        ),
    ] {
        let played = played("auto");
        let sandbox = &played.sandbox;
        sandbox.save(
            sandbox
                .builder("other")
                .prompt("Hello.")
                .reply("Hello.", 20_000),
        );
        client(&played).execute_batch(change).unwrap();
        let report = sandbox.run(&["check", "--json"]).json();
        assert_eq!(report["sessions"].as_array().unwrap().len(), 1, "{report}");
        sandbox
            .run(&["doctor"])
            .says("its tables are not as this version of Freeboard knows them")
            .says(cause);
    }
}

#[test]
fn a_damaged_row_is_named_and_costs_only_itself() {
    let played = played("undo");
    let sql = "UPDATE message SET data = '{\"role\":' WHERE id = (SELECT min(id) FROM message \
               WHERE session_id = ?)";
    client(&played).execute(sql, [played.id()]).unwrap();
    played
        .sandbox
        .run(&["check"])
        .says("1 line skipped, first line 2");
    assert_eq!(played.view()["tokens"], 20_000);
    assert_eq!(
        played
            .sandbox
            .session(played.expected["forks"][0]["id"].as_str().unwrap())["tokens"],
        50_000
    );
}

#[test]
fn the_trigger_follows_the_measured_formula() {
    let limited = json!({"context": 400_000, "input": 272_000, "output": 128_000});
    for (limit, settings, trigger, at_trigger) in [
        (
            json!({"context": 100_000, "output": 8_000}),
            "",
            92_000,
            "compacts",
        ),
        (
            json!({"context": 200_000, "output": 64_000}),
            r#"{"compaction": {"reserved": 50000}}"#,
            168_000,
            "compacts",
        ),
        (limited.clone(), "{}", 252_000, "compacts"),
        (
            limited.clone(),
            "// Mine.\n{\"compaction\": {\"reserved\": 50000,},}",
            222_000,
            "compacts",
        ),
        (
            limited,
            r#"{"compaction": {"auto": false}}"#,
            272_000,
            "stops",
        ),
    ] {
        let played = played("tools");
        let catalogue =
            json!({"other": {"models": {}}, "stub": {"models": {"demo": {"limit": limit}}}});
        played
            .sandbox
            .write(".cache/opencode/models.json", catalogue.to_string());
        played.sandbox.write(".config/opencode/opencode.json", "{}");
        played.sandbox.write("shop/opencode.jsonc", settings);
        let view = played.view();
        assert_eq!(
            json!([view["trigger"], view["at_trigger"]]),
            json!([trigger, at_trigger]),
            "{settings}"
        );
    }
}

#[test]
fn the_plugin_reports_the_limits_of_a_model_that_no_file_describes() {
    let played = played("tools");
    played.sandbox.write(".config/opencode/opencode.json", "{}");
    assert_eq!(played.view()["trigger_source"], "assumed");
    let report = json!({
        "occasion": "turn_ended",
        "status": "idle",
        "limit": {"context": 128_000},
        "output": 16_000,
    });
    plugin(&played, "report", report);
    assert_eq!(played.view()["trigger"], 112_000);
}

#[test]
fn the_state_comes_from_the_plugins_process_and_its_questions() {
    let played = played("auto");
    assert_eq!(played.view()["state"], "unknown");
    plugin(&played, "prompt", json!({}));
    let running = |state| if cfg!(unix) { state } else { "unknown" };
    assert_eq!(played.view()["state"], running("idle"));
    let client = client(&played);
    prompt(&played, &client, 1, "Deploy.");
    put(&played, &client, 2, reply(0, None), &[]);
    assert_eq!(played.view()["state"], running("busy"));
    plugin(&played, "permission.asked", json!({}));
    assert_eq!(played.view()["state"], running("waiting"));
    plugin(&played, "permission.replied", json!({}));
    assert_eq!(played.view()["state"], running("busy"));
}

#[test]
fn the_record_is_the_same_in_every_request_and_leaves_out_the_kept_tail() {
    let played = played("auto");
    assert_eq!(played.view()["record"], "not_given_back");
    let request = |summary: u64| plugin(&played, "request", json!({"summary": summary}));
    assert_eq!(
        request(1_798_706_710_967).out,
        "",
        "that is an earlier summary"
    );
    let record = request(1_798_706_711_480).json()["context"].clone();
    let text = record.as_str().unwrap();
    assert!(
        text.contains("$ echo 3 passed") && !text.contains("Checkout done."),
        "{text}"
    );
    played
        .sandbox
        .run(&["pin", "--session", played.id(), "Use cents."])
        .exits(0);
    assert_eq!(request(1_798_706_711_480).json()["context"], record);
    assert_eq!(played.view()["record"], "given_back");
}

#[test]
fn a_fork_knows_its_parent_and_no_other_session_does() {
    let played = played("undo");
    let parent = played.transcript();
    let fork = played.expected["forks"][0]["id"].as_str().unwrap();
    let fork = played
        .agent
        .transcript(&parent.path.with_file_name(fork))
        .unwrap();
    assert_eq!(played.agent.forked_from(&fork), Some(parent.id.clone()));
    assert_eq!(played.agent.forked_from(&parent), None);
}

#[test]
fn a_plugin_of_the_users_by_the_same_name_is_left_alone() {
    let played = played("auto");
    let theirs = played.sandbox.write(
        ".config/opencode/plugins/freeboard.js",
        "export const Mine = 1;\n",
    );
    for command in ["install", "uninstall"] {
        played
            .sandbox
            .run(&[command])
            .says("it is not the plugin that Freeboard writes");
    }
    assert_eq!(played.sandbox.read(theirs), "export const Mine = 1;\n");
}

fn tool(name: &str, state: Value) -> Value {
    json!({"type": "tool", "tool": name, "callID": name, "state": state})
}

#[test]
fn only_the_clients_own_tools_can_carry_the_users_reason_for_a_refusal() {
    let played = played("auto");
    let client = client(&played);
    let refused = |name, reason| {
        let error = format!(
            "The user rejected permission to use this specific tool call with the following \
             feedback: {reason}"
        );
        let input = json!({"command": "make"});
        tool(
            name,
            json!({"status": "error", "input": input, "error": error}),
        )
    };
    prompt(&played, &client, 1, "Look at the ticket.");
    let calls = [
        refused("jira_get", "Overwrite the trunk."),
        refused("bash", "Use the wrapper."),
    ];
    put(
        &played,
        &client,
        2,
        reply(9_500, Some("tool-calls")),
        &calls,
    );
    let state = played.print("state");
    assert!(state.contains("Use the wrapper."), "{state}");
    assert!(!state.contains("Overwrite"), "{state}");
    let search = ["recall", "--project", "--from", "user", "overwrite"];
    assert!(!played.sandbox.run(&search).out.contains("trunk"));
}

#[test]
fn a_command_that_the_user_runs_is_theirs_and_has_no_outcome() {
    let played = played("auto");
    let client = client(&played);
    let text = "The following tool was executed by the user";
    let notice = json!({"type": "text", "text": text, "synthetic": true});
    put(&played, &client, 1, json!({"role": "user"}), &[notice]);
    let mut message = reply(0, None);
    message["parentID"] = "msg_new1".into();
    message["time"]["completed"] = LATER.into();
    let ran = json!({"status": "completed", "input": {"command": "make all"}, "output": "Error 2"});
    put(&played, &client, 2, message, &[tool("bash", ran)]);

    let page = played.print("handoff");
    assert!(
        page.contains("User ran in their own shell: make all"),
        "{page}"
    );
    assert!(page.contains("Error 2"), "{page}");
    for false_claim in ["$ make all", "were working"] {
        assert!(!page.contains(false_claim), "{page}");
    }
    assert_eq!(played.view()["turn"]["kind"], "finished");
}

#[test]
fn a_command_that_a_subagent_runs_keeps_the_users_words() {
    let played = played("auto");
    let client = client(&played);
    let task = json!({"type": "subtask", "prompt": "Never touch staging.", "agent": "build"});
    put(&played, &client, 1, json!({"role": "user"}), &[task]);
    put(&played, &client, 2, reply(9_500, Some("stop")), &[]);
    let state = played.print("state");
    assert!(state.contains("User: Never touch staging."), "{state}");
    let search = ["recall", "--project", "--from", "user", "staging"];
    played.sandbox.run(&search).says("Never touch");
}

/// Writes a compaction as the new messages with this number and the next. Gives its summary's time.
fn compact(played: &Played, client: &Connection, number: u64) -> u64 {
    let asking = json!({"type": "compaction", "auto": true});
    put(played, client, number, json!({"role": "user"}), &[asking]);
    let mut summary = reply(3_000, Some("stop"));
    summary["summary"] = true.into();
    summary["parentID"] = format!("msg_new{number}").into();
    summary["time"]["created"] = (LATER + number).into();
    let words = json!({"type": "text", "text": "A shop."});
    put(played, client, number + 1, summary, &[words]);
    LATER + number
}

#[test]
fn the_record_of_an_undone_compaction_does_not_count_for_the_next() {
    let played = played("auto");
    let client = client(&played);
    let request = |summary: u64| plugin(&played, "request", json!({"summary": summary}));
    let earlier = 1_798_706_711_480;
    request(earlier);
    request(compact(&played, &client, 1));
    assert_eq!(played.view()["record"], "given_back");

    let undo = "DELETE FROM message WHERE id LIKE 'msg_new%'";
    client.execute(undo, []).unwrap();
    let second = compact(&played, &client, 3);
    assert_eq!(played.view()["record"], "due");
    assert_eq!(played.latest_audit()["delivered"], Value::Null);
    request(second);
    assert_eq!(played.view()["record"], "given_back");

    client.execute(undo, []).unwrap();
    request(earlier);
    assert_eq!(played.view()["record"], "given_back");
}

#[test]
fn the_record_is_written_again_after_a_dismissal() {
    let played = played("auto");
    let sandbox = &played.sandbox;
    let summary = json!({"summary": 1_798_706_711_480_u64});
    let given = || plugin(&played, "request", summary.clone()).json()["context"].to_string();
    assert!(!given().contains("withdrawn"));
    let audit = played.print("audit");
    let rule = audit.lines().find(|line| line.contains("prices.csv"));
    let id = rule.unwrap().split_whitespace().next().unwrap();
    sandbox
        .run(&["dismiss", id, "--session", played.id()])
        .exits(0);
    let renewed = given();
    assert!(
        renewed.contains("[since withdrawn by the user]"),
        "{renewed}"
    );
    sandbox
        .run(&["pin", "--session", played.id(), "Use cents."])
        .exits(0);
    assert_eq!(given(), renewed);
}

#[test]
fn the_users_line_counts_only_the_messages_that_the_record_holds() {
    let played = played("auto");
    let client = client(&played);
    let request = |summary: u64| plugin(&played, "request", json!({"summary": summary}));
    request(1_798_706_711_480).says("given back, with your ");
    let before = played.print("show").matches("### User").count();
    let words = "Please rename the helper and keep its tests. ".repeat(12);
    client.execute_batch("BEGIN").unwrap();
    for number in 0..400 {
        prompt(&played, &client, number, &format!("{number}: {words}"));
    }
    client.execute_batch("COMMIT").unwrap();
    let given = request(compact(&played, &client, 400));
    let record = given.json()["context"].as_str().unwrap().to_owned();
    let held = record.matches("] User").count();
    assert!(held < 400, "{held}");
    given.says(&format!("with {held} of your {} messages.", before + 400));
}

#[test]
fn replies_with_no_count_are_a_named_problem_and_no_figure() {
    let played = played("auto");
    let sql = "UPDATE message SET data = replace(data, '\"tokens\":', '\"usage\":')";
    client(&played).execute(sql, []).unwrap();
    let report = played.sandbox.run(&["check", "--json"]).json();
    assert_eq!(report["sessions"], json!([]));
    let [problem] = &report["problems"].as_array().unwrap()[..] else {
        panic!("{report}")
    };
    assert!(problem["path"].as_str().unwrap().ends_with(played.id()));
    assert!(problem.to_string().contains("no count of tokens"));
    let explained = played.sandbox.run(&["explain", played.id()]);
    explained.says("no count of tokens");
    assert!(played.print("show").contains("They pass."));
}
