//! Rollouts that the real Codex client wrote, read into events and limits.

use std::fs;
use std::path::{Path, PathBuf};

use freeboard_agents::{Agent, Reader, Settings, Transcript};
use freeboard_core::event::{
    Action, AttachmentKind, Cause, Detail, Ending, Entry, Event, TaskChange, Tokens, Via,
};
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::{Limit, Source, settle};
use serde_json::{Value, json};

fn recordings() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/recordings/codex")
}

fn threads(recording: &str) -> Vec<Transcript> {
    let mut threads: Vec<_> = Agent::Codex
        .list(&recordings().join(recording))
        .found
        .into_iter()
        .map(|at| at.0)
        .collect();
    threads.sort_by_key(|thread| thread.id.clone());
    threads
}

fn text_of(thread: &Transcript) -> String {
    let start =
        |(path, end)| fs::read_to_string::<PathBuf>(path).unwrap()[..end as usize].to_owned();
    thread
        .agent
        .inherited(thread)
        .into_iter()
        .map(start)
        .chain([fs::read_to_string(&thread.path).unwrap()])
        .collect()
}

fn read(thread: &Transcript, text: &str, detail: Detail) -> Vec<Entry> {
    let mut reader = Reader::new(thread, true);
    let mut entries = Vec::new();
    for (line, record) in (1..).zip(text.lines()) {
        assert!(reader.read(line, record.as_bytes(), detail, &mut entries));
    }
    entries
}

fn events(thread: &Transcript) -> Vec<Event> {
    read(thread, &text_of(thread), Detail::Full)
        .into_iter()
        .map(|entry| entry.event)
        .collect()
}

fn gauge(thread: &Transcript, text: &str) -> Gauge {
    let mut gauge = Gauge::default();
    read(thread, text, Detail::Counts)
        .iter()
        .for_each(|entry| gauge.apply(entry));
    gauge
}

fn limit(thread: &Transcript, gauge: &Gauge) -> Limit {
    settle(
        thread
            .agent
            .nominal(thread, gauge, &mut Settings::default(), None, None),
        gauge,
        None,
    )
}

/// A recording's text up to the last line that holds `needle`.
fn up_to(thread: &Transcript, needle: &str) -> String {
    let text = text_of(thread);
    let at = text.rfind(needle).unwrap();
    text[..at + text[at..].find('\n').unwrap() + 1].into()
}

fn said(thread: &Transcript) -> Vec<(String, Via)> {
    let words = |event| {
        if let Event::Said(said) = event {
            Some((said.text, said.via))
        } else {
            None
        }
    };
    events(thread).into_iter().filter_map(words).collect()
}

#[test]
fn every_recording_gives_what_the_client_reported() {
    for recording in fs::read_dir(recordings())
        .unwrap()
        .map(|entry| entry.unwrap())
    {
        let expected: Value =
            serde_json::from_slice(&fs::read(recording.path().join("expected.json")).unwrap())
                .unwrap();
        let expected = expected["threads"].as_array().unwrap();
        let found = threads(recording.file_name().to_str().unwrap());
        assert_eq!(Agent::of_root(&recording.path()), Agent::Codex);
        assert_eq!(found.len(), expected.len());
        for (thread, expected) in found.iter().zip(expected) {
            let gauge = gauge(thread, &text_of(thread));
            let limit = limit(thread, &gauge);
            let figures = json!([
                thread.id,
                gauge.home,
                gauge.model,
                gauge.tokens,
                limit.window,
                limit.trigger
            ]);
            assert_eq!(
                figures,
                json!(
                    ["id", "cwd", "model", "tokens", "window", "trigger"].map(|key| &expected[key])
                )
            );
            assert!(thread.path.ends_with(expected["file"].as_str().unwrap()));
            assert_eq!(
                gauge.estimated,
                expected["tokens_from"] == "client estimate"
            );
            assert_eq!(gauge.place.headless, !expected["parent"].is_null());
            let compactions = events(thread).into_iter().filter_map(|event| match event {
                Event::Compacted(boundary) => Some(json!([boundary.cause, boundary.pre_tokens])),
                _ => None,
            });
            let reported = expected["compactions"].as_array().unwrap().iter();
            let reported: Vec<_> = reported
                .map(|one| json!([one["trigger"], one["tokens_before"]]))
                .collect();
            assert_eq!(compactions.collect::<Vec<_>>(), reported, "{}", thread.id);
        }
    }
}

#[test]
fn a_revert_drops_the_undone_turn_and_a_fork_keeps_it() {
    let prompts = |thread| {
        said(thread)
            .into_iter()
            .map(|(text, _)| text)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let threads = threads("fork-revert");
    assert_eq!(
        prompts(&threads[0]),
        "Add a cart. Never touch vendor/. Use cents, not floats."
    );
    assert_eq!(
        prompts(&threads[1]),
        "Add a cart. Never touch vendor/. Use floats. Try decimals."
    );
    assert_eq!(
        gauge(&threads[1], &up_to(&threads[1], "history_base")).tokens,
        20_000
    );
}

#[test]
fn work_reads_the_same_in_both_formats_and_both_modes() {
    for recording in [
        "tools",
        "legacy-limit",
        "remote-code-mode",
        "legacy-code-mode",
    ] {
        let events = events(&threads(recording)[0]);
        let work = events.windows(2).filter_map(|pair| match pair {
            [Event::Call(call), Event::Outcome(outcome)] => {
                Some((&call.action, outcome.ending, outcome.text.as_str()))
            }
            _ => None,
        });
        let [patch, command] = work.collect::<Vec<_>>()[..] else {
            panic!("{recording}: {events:?}")
        };
        assert!(
            matches!(patch, (Action::Write { path }, Ending::Succeeded, _) if path.ends_with("/src/cart.py"))
        );
        let run = Action::Run {
            command: "echo 'test_total FAILED'; exit 1".into(),
        };
        assert_eq!(
            command,
            (&run, Ending::Failed, "test_total FAILED\n"),
            "{recording}"
        );
    }
}

#[test]
fn a_plan_is_read_from_a_call_or_a_script() {
    for recording in ["tools", "legacy-code-mode"] {
        let open = |event: &Event| matches!(event, Event::Tasks(TaskChange::Replace(tasks)) if tasks.last().unwrap().text == "Fix test_total");
        assert!(
            events(&threads(recording)[0]).iter().any(open),
            "{recording}"
        );
    }
}

#[test]
fn only_the_users_words_are_the_users() {
    let thread = &threads("conversation")[0];
    let said = said(thread);
    assert_eq!(said.len(), 7);
    assert_eq!(said[1], ("Use cents.".into(), Via::MidTurn));
    assert_eq!(
        said[4],
        ("SQLite".into(), Via::Answer("Which database?".into()))
    );
    assert_eq!(self::said(&threads("subagent")[1]), []);

    let events = events(thread);
    let read = Action::Read {
        path: "/tmp/demo/chat/AGENTS.md".into(),
        part: None,
    };
    assert!(
        events
            .iter()
            .any(|event| matches!(event, Event::Call(call) if call.action == read))
    );
    assert!(events.contains(&Event::Plan {
        text: "1. Store the cart\n".into(),
        path: None
    }));
    assert!(events.iter().any(|event| matches!(event, Event::Attached(file) if file.kind == AttachmentKind::Instructions && file.text.contains("tabs"))));
}

#[test]
fn only_a_local_summary_can_be_read() {
    let summaries = |name| {
        events(&threads(name)[0])
            .into_iter()
            .filter(|event| matches!(event, Event::Summary(_)))
    };
    let summary = Event::Summary("STUB-SUMMARY: work on the parser is half done.".into());
    assert_eq!(summaries("legacy-limit").collect::<Vec<_>>(), [summary]);
    assert_eq!(summaries("remote-code-mode").count(), 0);
}

#[test]
fn figures_that_are_no_context_size_leave_the_count_alone() {
    let refused = &threads("conversation")[0];
    assert_eq!(
        gauge(refused, &up_to(refused, "context_window_exceeded")).tokens,
        17_000
    );
    let summarising = &threads("local-compaction")[0];
    let text = text_of(summarising);
    let before = &text[..text[..text.rfind(r#""type":"compacted""#).unwrap()]
        .rfind('\n')
        .unwrap()];
    let gauge = gauge(summarising, before);
    assert_eq!((gauge.tokens, gauge.paused), (60_000, false));
}

#[test]
fn tool_output_and_earlier_reasoning_are_pending() {
    let thread = &threads("tools")[0];
    let mid_turn = up_to(thread, r#""total_tokens":30000},"last_usage"#)
        .replace("Chunk ID", &"x".repeat(4_000));
    assert!((1_000..1_050).contains(&gauge(thread, &mid_turn).pending()));

    // The client was measured to compact at 237,462 with this much reasoning behind it.
    let reasoning = json!({
        "type": "response_item",
        "payload": {"type": "reasoning", "encrypted_content": "A".repeat(40_000)},
    });
    let start = up_to(thread, r#""total_tokens":30000},"last_usage"#);
    let text = text_of(thread).replace(&start, &format!("{start}{reasoning}\n"));
    assert!(gauge(thread, &text).pending().abs_diff(244_800 - 237_462) <= 1);
}

/// The trigger of the `tools` recording's first turn, run under these settings in SHOP, a linked
/// worktree of MAIN.
fn trigger_with(user: &str, project: &str) -> (Tokens, Source) {
    let folder = tempfile::tempdir().unwrap();
    let shop = folder.path().join("shop");
    fs::create_dir_all(shop.join(".codex")).unwrap();
    let main = folder.path().join("main");
    fs::write(
        shop.join(".git"),
        format!("gitdir: {}\n", main.join(".git/worktrees/shop").display()),
    )
    .unwrap();
    let user = user
        .replace("SHOP", shop.to_str().unwrap())
        .replace("MAIN", main.to_str().unwrap());
    fs::write(folder.path().join("config.toml"), user).unwrap();
    fs::write(shop.join(".codex/config.toml"), project).unwrap();
    let thread = Transcript {
        root: Some(folder.path().into()),
        ..threads("tools").remove(0)
    };
    let mut gauge = gauge(&thread, &up_to(&thread, "Plan updated"));
    gauge.home = shop.to_str().unwrap().into();
    let limit = limit(&thread, &gauge);
    (limit.trigger, limit.source)
}

#[test]
fn settings_move_the_trigger_as_they_move_the_clients() {
    let limit = "model_auto_compact_token_limit = 50000\n";
    let scope = "model_auto_compact_token_limit_scope = 'body_after_prefix'\n";
    assert_eq!(
        trigger_with("model_auto_compact_token_limit = 260000", ""),
        (244_800, Source::Default)
    );
    assert_eq!(
        trigger_with("\u{feff}model_auto_compact_token_limit = 50_000\r\n", ""),
        (50_000, Source::Settings)
    );
    assert_eq!(
        trigger_with(&format!("{limit}{scope}"), "").0,
        50_000 + 11_900
    );
    assert_eq!(
        trigger_with("model_post_turn_compact_threshold_percent = 50", "").0,
        129_200
    );
    assert_eq!(trigger_with("", limit).0, 244_800);
    let trusted =
        "model_auto_compact_token_limit = 90000\n[projects.'SHOP']\ntrust_level = 'trusted'";
    assert_eq!(trigger_with(trusted, limit).0, 50_000);
    assert_eq!(
        trigger_with(&trusted.replace("SHOP", "MAIN"), limit).0,
        50_000
    );
}

#[test]
fn a_limit_given_on_the_command_line_is_learned_from_the_first_compaction() {
    let thread = Transcript {
        root: None,
        ..threads("legacy-limit").remove(0)
    };
    let limit = limit(&thread, &gauge(&thread, &text_of(&thread)));
    assert_eq!((limit.trigger, limit.source), (50_000, Source::Observed));
    let old = text_of(&thread).replace("turn_attribution", "unknown");
    let unknown =
        |entry: &Entry| matches!(&entry.event, Event::Compacted(at) if at.cause == Cause::Unknown);
    assert!(read(&thread, &old, Detail::Counts).iter().any(unknown));
}

#[test]
#[cfg(target_os = "linux")]
fn a_thread_is_live_while_its_lock_is_held() {
    use freeboard_agents::Presence;
    let root = tempfile::tempdir().unwrap();
    let thread = threads("tools").remove(0);
    let place = gauge(&thread, &text_of(&thread)).place;
    let presence = || {
        Agent::Codex
            .registry(root.path())
            .presence(&thread.id, &place)
    };
    assert_eq!(presence(), Presence::Unknown);

    let locks = Agent::Codex.registry_folder(root.path()).unwrap();
    fs::create_dir(&locks).unwrap();
    assert!(matches!(presence(), Presence::Gone(_)));
    let lock = fs::File::create(locks.join(format!("{}.lock", thread.id))).unwrap();
    lock.lock().unwrap();
    assert!(
        matches!(presence(), Presence::Running(running) if running.pid == Some(std::process::id()))
    );
    drop(lock);
    assert!(matches!(presence(), Presence::Gone(_)));
}

#[test]
fn a_legacy_command_that_outlasts_its_call_ends_with_the_poll_that_sees_it_exit() {
    let exchange = |id: &str, name: &str, arguments: Value, output: &str| {
        let call = json!({
            "type": "function_call",
            "call_id": id,
            "name": name,
            "arguments": arguments.to_string(),
        });
        let result = json!({"type": "function_call_output", "call_id": id, "output": output});
        [call, result]
            .map(|payload| format!("{}\n", json!({"type": "response_item", "payload": payload})))
            .concat()
    };
    let text = exchange(
        "1",
        "exec_command",
        json!({"cmd": "make"}),
        "Process running with session ID 7\nOutput:\n",
    ) + &exchange(
        "2",
        "write_stdin",
        json!({"session_id": 7}),
        "Process exited with code 2\nOutput:\nno rule",
    );
    let entries = read(&threads("legacy-limit")[0], &text, Detail::Full);
    let [_, call, outcome, _] = &entries[..] else {
        panic!("{entries:?}")
    };
    assert!(
        matches!(&call.event, Event::Call(call) if call.action == Action::Run { command: "make".into() })
    );
    assert!(matches!(&outcome.event, Event::Outcome(outcome) if outcome.ending == Ending::Failed));
}
