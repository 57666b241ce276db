//! Proxies, gateways, other clients and managed machines.

use std::fs;
use std::path::PathBuf;

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn reply_with(builder: &mut TranscriptBuilder, usage: Value) -> &mut TranscriptBuilder {
    let id = format!("m{}", builder.clock.as_second());
    let message = json!({"id": id, "model": builder.model, "content": [], "usage": usage});
    builder.chained(json!({"type": "assistant", "message": message}))
}

fn add_tool_output(builder: &mut TranscriptBuilder, bytes: usize) {
    let result = json!({"type": "tool_result", "tool_use_id": "t", "content": "x".repeat(bytes)});
    builder.chained(json!({"type": "user", "message": {"role": "user", "content": [result]}}));
}

fn load(session: &Value) -> u64 {
    session["tokens"].as_u64().unwrap() + session["pending"].as_u64().unwrap()
}

#[test]
fn a_missing_or_false_count_gives_an_estimate_until_a_true_one_comes() {
    let counts = [(0, 0), (0, 40), (1, 40), (1_000, 40)];
    let usages =
        counts.map(|(input, output)| json!({"input_tokens": input, "output_tokens": output}));
    for usage in usages.into_iter().chain([Value::Null]) {
        let sandbox = Sandbox::new();
        let mut builder = sandbox.builder("s1");
        builder.prompt("Read the logs.");
        for _ in 0..40 {
            add_tool_output(reply_with(&mut builder, usage.clone()), 40_000);
        }
        sandbox.save(reply_with(&mut builder, usage.clone()));
        let session = sandbox.session("s1");
        assert_eq!(
            [&session["estimated"], &session["risk"]],
            [&json!(true), &json!("critical")],
            "{usage}"
        );
        assert!(
            (400_000..430_000).contains(&load(&session)) && session["trigger"] == 367_000,
            "{usage} {session:#}"
        );

        sandbox.save(builder.prompt("Go on.").reply("Done.", 300_000));
        let session = sandbox.session("s1");
        assert_eq!(
            (load(&session), &session["estimated"]),
            (300_000, &json!(false)),
            "{usage}"
        );
        assert_eq!(
            session["trigger"], 367_000,
            "the context did not begin with that count: {usage}"
        );
    }
}

#[test]
fn a_count_that_leaves_out_the_cache_frees_no_room() {
    let sandbox = Sandbox::new();
    let mut builder = sandbox.builder("s1");
    builder
        .prompt("Add codes.")
        .reply("Starting.", 20_000)
        .prompt("Go on.")
        .reply("Done.", 300_000);
    for uncached in [900, 12_000] {
        add_tool_output(&mut builder, uncached * 4);
        reply_with(
            &mut builder,
            json!({"input_tokens": uncached, "output_tokens": 50}),
        );
    }
    sandbox.save(&mut builder);
    let session = sandbox.session("s1");
    assert!(
        load(&session).abs_diff(313_000) < 100 && session["estimated"] == true,
        "{session:#}"
    );
}

#[test]
fn a_gateways_refusal_keeps_the_count_and_teaches_the_limit() {
    let errors = [
        (
            400,
            "Your input exceeds the context window of this model.",
            true,
        ),
        (400, "upstream error: context_length_exceeded", true),
        (
            400,
            "Input tokens exceed the configured limit of 272000 tokens.",
            true,
        ),
        (400, "tools.3.name: unknown field", false),
        (
            429,
            "Too many tokens, please wait before trying again.",
            false,
        ),
    ];
    for (status, words, learnt) in errors {
        let sandbox = Sandbox::new();
        let mut builder = sandbox.builder("s1");
        builder.version = "2.1.235".into();
        builder.model = "claude-opus-4-6[1m]".into();
        builder
            .prompt("Add codes.")
            .reply("Starting.", 20_000)
            .prompt("Go on.")
            .reply("Done.", 270_000)
            .prompt("More.");
        let content = json!([{"type": "text", "text": format!("API Error: {status} {words}")}]);
        let message = json!({"model": "<synthetic>", "content": content});
        let error = json!({
            "type": "assistant",
            "message": message,
            "isApiErrorMessage": true,
            "apiErrorStatus": status,
        });
        sandbox.save(builder.chained(error));
        let session = sandbox.session("s1");
        let (trigger, risk) = if learnt {
            (load(&session), "critical")
        } else {
            (967_000, "ok")
        };
        let expected = json!([270_000, trigger, risk]);
        assert_eq!(
            json!([session["tokens"], session["trigger"], session["risk"]]),
            expected,
            "{words}"
        );

        // The limit outlasts a compaction, until the gateway accepts more.
        sandbox.save(
            builder
                .compact("manual", "Adding codes.")
                .prompt("Go on.")
                .reply("Done.", 30_000),
        );
        assert_eq!(sandbox.session("s1")["trigger"], trigger);
        sandbox.save(builder.prompt("Go on.").reply("Done.", 400_000));
        assert_eq!(sandbox.session("s1")["trigger"], 967_000, "{words}");
    }
}

#[test]
fn a_cowork_session_is_listed_with_no_configuration() {
    for app_data in [
        "Library/Application Support",
        "AppData/Roaming",
        "AppData/Local/Packages/Claude_abc123/LocalCache/Roaming",
        ".config",
    ] {
        let sandbox = Sandbox::new();
        let account = sandbox
            .home
            .join(app_data)
            .join("Claude/local-agent-mode-sessions/org/account");
        for id in ["s1", "s2"] {
            let root = account.join(format!("local_{id}/.claude"));
            let mut builder = sandbox.builder(id);
            builder
                .prompt("Sort the invoices.")
                .reply("Starting.", 20_000)
                .reply("Done.", 340_000);
            builder.append(&root).unwrap();
            sandbox.write(root.with_file_name("audit.jsonl"), "{}\n");
        }
        let report = sandbox.run(&["check", "--json"]).exits(1).json();
        assert_eq!(
            (
                report["sessions"].as_array().unwrap().len(),
                &report["problems"]
            ),
            (2, &json!([]))
        );
        sandbox
            .run(&["state", "s2"])
            .exits(0)
            .says("Sort the invoices.");
    }
}

#[test]
fn managed_settings_outrank_the_users_and_the_projects() {
    let sandbox = Sandbox::new();
    sandbox.save(
        sandbox
            .builder("s1")
            .prompt("Add codes.")
            .reply("Starting.", 20_000),
    );
    let managed = sandbox
        .home
        .join("system")
        .join(match std::env::consts::OS {
            "macos" => "Library/Application Support/ClaudeCode",
            "windows" => "Program Files/ClaudeCode",
            _ => "etc/claude-code",
        });
    let weakest_first = [
        (sandbox.project.join(".claude/settings.local.json"), 350_000),
        (managed.join("managed-settings.json"), 250_000),
        (managed.join("managed-settings.d/10-all.json"), 220_000),
        (managed.join("managed-settings.d/20-team.json"), 280_000),
        (sandbox.root.join("remote-settings.json"), 150_000),
    ];
    for (file, window) in weakest_first {
        sandbox.write(&file, json!({"autoCompactWindow": window}).to_string());
        assert_eq!(sandbox.session("s1")["trigger"], window - 33_000);
        sandbox
            .run(&["explain", "s1"])
            .says(file.file_name().unwrap().to_str().unwrap());
    }
}

#[test]
fn doctor_names_a_setting_that_stops_the_hooks() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install"]).exits(0);
    for key in ["allowManagedHooksOnly", "disableAllHooks"] {
        sandbox.write(
            sandbox.root.join("remote-settings.json"),
            json!({key: true}).to_string(),
        );
        sandbox
            .run(&["doctor"])
            .exits(1)
            .says(key)
            .says("remote-settings.json");
        sandbox.write(
            sandbox.root.join("remote-settings.json"),
            json!({key: false}).to_string(),
        );
        sandbox.run(&["doctor"]).exits(0);
    }
    fs::remove_file(sandbox.root.join("remote-settings.json")).unwrap();
    sandbox.write(
        "shop/.claude/settings.local.json",
        r#"{"disableAllHooks": true}"#,
    );
    sandbox
        .run(&["doctor"])
        .exits(1)
        .says("settings.local.json keeps");
}

/// A rollout of Codex 0.130, which does not say whether its count includes reasoning.
fn old_rollout(
    sandbox: &Sandbox,
    records: impl IntoIterator<Item = (&'static str, Value)>,
) -> Value {
    let meta = (
        "session_meta",
        json!({"id": "t1", "cwd": sandbox.project, "cli_version": "0.130.0"}),
    );
    let line = |(kind, payload)| {
        json!({
            "timestamp": jiff::Timestamp::now(),
            "type": kind,
            "payload": payload,
        })
    };
    let text: String = [meta]
        .into_iter()
        .chain(records)
        .map(|record| format!("{}\n", line(record)))
        .collect();
    sandbox.write(
        ".codex/sessions/2026/01/02/rollout-2026-01-02T10-00-00-t1.jsonl",
        text,
    );
    sandbox.session("t1")
}

fn turn(item: Value, input: u64) -> [(&'static str, Value); 5] {
    let message = json!({
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "On it."}],
    });
    let usage = json!({"input_tokens": input, "output_tokens": 100, "total_tokens": input + 100});
    [
        (
            "event_msg",
            json!({"type": "task_started", "model_context_window": 258_400}),
        ),
        (
            "event_msg",
            json!({"type": "user_message", "message": "Next."}),
        ),
        ("response_item", message),
        ("response_item", item),
        (
            "event_msg",
            json!({"type": "token_count", "info": {"last_token_usage": usage}}),
        ),
    ]
}

#[test]
fn an_older_codex_adds_the_reasoning_of_earlier_turns() {
    let reasoning = |tokens: usize| {
        json!({
            "type": "reasoning",
            "encrypted_content": "A".repeat(tokens * 16 / 3),
        })
    };
    let turns = [
        turn(reasoning(31_000), 150_000),
        turn(reasoning(10), 211_900),
    ];
    let session = old_rollout(&Sandbox::new(), turns.into_iter().flatten());
    assert_eq!(
        [&session["tokens"], &session["risk"]],
        [&json!(212_000), &json!("critical")]
    );
    assert!(load(&session).abs_diff(243_000) < 300, "{session:#}");
}

#[test]
fn codex_behind_a_proxy_that_counts_nothing_gets_an_estimate() {
    let output =
        json!({"type": "function_call_output", "call_id": "c", "output": "x".repeat(40_000)});
    let session = old_rollout(
        &Sandbox::new(),
        (0..23).flat_map(|_| turn(output.clone(), 0)),
    );
    assert_eq!(
        [&session["estimated"], &session["risk"]],
        [&json!(true), &json!("critical")]
    );
    assert!((230_000..250_000).contains(&load(&session)), "{session:#}");
}

#[test]
fn a_compressed_rollout_reads_as_the_plain_one_did() {
    for recording in ["fork-revert", "local-compaction"] {
        let sandbox = Sandbox::new();
        sandbox.add_codex_recording(recording);
        let seen = || {
            let report = sandbox.run(&["check", "--json"]).json();
            assert_eq!(report["problems"], json!([]));
            let figures = |session: &Value| {
                let state = sandbox
                    .run(&["state", session["id"].as_str().unwrap()])
                    .exits(0)
                    .out;
                (
                    ["id", "title", "tokens", "messages", "compactions"]
                        .map(|name| session[name].clone()),
                    state,
                )
            };
            report["sessions"]
                .as_array()
                .unwrap()
                .iter()
                .map(figures)
                .collect::<Vec<_>>()
        };
        let plain = seen();
        let day = fs::read_dir(sandbox.home.join(".codex/sessions/2026/12/25")).unwrap();
        let files: Vec<PathBuf> = day.map(|entry| entry.unwrap().path()).collect();
        for file in &files {
            let packed = zstd::encode_all(&*fs::read(file).unwrap(), 1).unwrap();
            sandbox.write(file.with_added_extension("zst"), packed);
            fs::remove_file(file).unwrap();
        }
        assert!(!plain.is_empty());
        assert_eq!(seen(), plain);

        let last = files.iter().max().unwrap().with_added_extension("zst");
        sandbox.write(&last, &fs::read(&last).unwrap()[..500]);
        sandbox.run(&["check"]).says("cut short");
        sandbox.write(&last, "damaged");
        sandbox.run(&["check"]).says("not a Zstandard file");
    }
}
