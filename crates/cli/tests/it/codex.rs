//! Threads of the real Codex client, beside Claude Code's sessions.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, copy_tree, recordings};

/// A recording as the sandbox's own Codex folder. Its bytes are kept, since forks point into them.
struct Played {
    sandbox: Sandbox,
    root: PathBuf,
    threads: Vec<Value>,
}

impl Played {
    fn at(recording: &Path) -> Self {
        let sandbox = Sandbox::new();
        let root = sandbox.home.join(".codex");
        copy_tree(recording, &root, &|text| text);
        let expected: Value =
            serde_json::from_str(&sandbox.read(root.join("expected.json"))).unwrap();
        Self {
            sandbox,
            root,
            threads: expected["threads"].as_array().unwrap().clone(),
        }
    }

    fn named(name: &str) -> Self {
        Self::at(
            recordings("codex")
                .iter()
                .find(|path| path.ends_with(name))
                .unwrap(),
        )
    }

    /// Has a recording with no forks take place in the sandbox's project.
    fn here(self) -> Self {
        let cwd = json!(self.sandbox.project).to_string();
        copy_tree(&self.root, &self.root, &|text| {
            text.replace(&self.threads[0]["cwd"].to_string(), &cwd)
        });
        self
    }

    fn id(&self, thread: usize) -> &str {
        self.threads[thread]["id"].as_str().unwrap()
    }

    fn file(&self, thread: usize) -> PathBuf {
        self.root
            .join(self.threads[thread]["file"].as_str().unwrap())
    }

    /// Keeps a thread's file up to the last line that holds `needle`.
    fn cut_after(&self, thread: usize, needle: &str) {
        let text = self.sandbox.read(self.file(thread));
        let at = text.rfind(needle).unwrap();
        self.sandbox.write(
            self.file(thread),
            &text[..=at + text[at..].find('\n').unwrap()],
        );
    }
}

#[test]
fn every_recording_gives_its_threads() {
    for recording in recordings("codex") {
        let Played {
            sandbox, threads, ..
        } = Played::at(&recording);
        let report = sandbox.run(&["check", "--json"]).json();
        assert_eq!(report["problems"], json!([]));
        assert_eq!(report["sessions"].as_array().unwrap().len(), threads.len());
        for want in threads {
            let got = sandbox.session(want["id"].as_str().unwrap());
            for figure in ["cwd", "model", "tokens", "window", "trigger"] {
                assert_eq!(
                    got[figure],
                    want[figure],
                    "{figure} in {}",
                    recording.display()
                );
            }
            assert_eq!(got["agent"], "codex");
            assert_eq!(
                got["compactions"],
                want["compactions"].as_array().unwrap().len()
            );
        }
    }
}

#[test]
fn a_listed_folder_is_known_for_codexs_and_shown_beside_claude_codes() {
    let played = Played::named("legacy-limit");
    let sandbox = &played.sandbox;
    fs::rename(&played.root, sandbox.home.join("laptop")).unwrap();
    sandbox.configure("roots = ['~/laptop']");
    sandbox.save(
        sandbox
            .builder("one")
            .prompt("Add codes")
            .reply("Done.", 30_000),
    );
    assert_eq!(sandbox.session("one")["agent"], "claude-code");
    sandbox
        .run(&["explain", played.id(0)])
        .exits(0)
        .says("model_auto_compact_token_limit in")
        .says("50,000");
}

#[test]
fn a_fork_with_no_reply_yet_is_as_full_as_its_source_even_if_that_is_archived() {
    let played = Played::named("fork-revert");
    played.cut_after(1, "history_base");
    let archive = played.root.join("archived_sessions");
    fs::create_dir(&archive).unwrap();
    for file in fs::read_dir(played.file(0).parent().unwrap())
        .unwrap()
        .map(Result::unwrap)
    {
        if file.path() != played.file(1) {
            fs::rename(file.path(), archive.join(file.file_name())).unwrap();
        }
    }
    let [archived, fork] = [0, 1].map(|thread| played.sandbox.session(played.id(thread)));
    assert_eq!(
        (&fork["tokens"], &fork["state"]),
        (&json!(20_000), &json!("unknown"))
    );
    assert_eq!(
        (&archived["tokens"], &archived["state"]),
        (&json!(15_000), &json!("ended"))
    );
    // The table gives as much of each id as tells them apart.
    played
        .sandbox
        .run(&["check"])
        .says(&played.id(0)[..11])
        .says(&played.id(1)[..11]);
}

#[test]
fn a_subagent_is_a_thread_apart_and_never_the_folders_session() {
    let played = Played::named("subagent").here();
    assert_eq!(played.sandbox.session(played.id(1))["state"], "ended");
    played.cut_after(1, "Script completed");
    let child = played.sandbox.session(played.id(1));
    assert_eq!(
        (&child["title"], &child["tokens"]),
        (&json!("Subagent scout"), &json!(250_000))
    );
    assert_eq!(
        played.sandbox.run(&["explain", "--json"]).json()["session"]["id"],
        played.id(0)
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_state_follows_the_lock_and_the_turn() {
    let played = Played::named("tools");
    let state = || played.sandbox.session(played.id(0))["state"].clone();
    let locks = freeboard_engine::Agent::Codex
        .registry_folder(&played.root)
        .unwrap();
    let lock = fs::File::open(
        played
            .sandbox
            .write(locks.join(format!("{}.lock", played.id(0))), ""),
    )
    .unwrap();
    assert_eq!(state(), "ended");
    lock.lock().unwrap();
    assert_eq!(state(), "idle");
    played.sandbox.run(&["check"]).exits(1);
    played.cut_after(0, "task_started");
    assert_eq!(state(), "busy");
}

#[test]
fn an_encrypted_summary_is_unverifiable_and_the_brief_holds_what_the_kept_history_lacks() {
    let played = Played::named("remote-code-mode");
    let report = played
        .sandbox
        .run(&["audit", played.id(0), "--json"])
        .exits(0)
        .json();
    let first = &report["compactions"][0];
    assert_eq!(
        (&first["verdict"], &first["pre_tokens"]),
        (&json!("unverifiable"), &json!(250_000))
    );
    let brief = first["brief"].as_str().unwrap();
    assert!(
        brief.contains("src/cart.py") && !brief.contains("vendor/"),
        "{brief}"
    );
    assert_eq!(
        played.sandbox.run(&["stats", "--json"]).json()["metrics"]["compaction.detected"],
        2
    );
}

#[test]
fn state_recall_and_handoff_read_both_history_formats() {
    for recording in ["legacy-limit", "local-compaction", "remote-code-mode"] {
        let played = Played::named(recording).here();
        played
            .sandbox
            .run(&["state"])
            .exits(0)
            .says("Never touch vendor/");
        played
            .sandbox
            .run(&["recall", "test_total"])
            .exits(0)
            .says("test_total FAILED");
        played
            .sandbox
            .run(&["handoff"])
            .exits(0)
            .says("From Codex session");
    }
    let played = Played::named("fork-revert");
    let state = played
        .sandbox
        .run(&["state", played.id(0)])
        .says("Never touch vendor/")
        .says("Use cents")
        .out;
    assert!(!state.contains("Use floats"), "{state}");
}

#[test]
fn a_rule_is_promoted_to_agents_md_and_the_compact_line_is_bare() {
    let played = Played::named("tools").here();
    let sandbox = &played.sandbox;
    sandbox
        .run(&["prepare"])
        .exits(0)
        .says("1 rule not yet in AGENTS.md")
        .says("Fix test_total")
        .says("\n/compact\n");
    let state = sandbox.run(&["state", "--json"]).json();
    let rule = state["items"]
        .as_array()
        .unwrap()
        .iter()
        .find(|item| item["kind"] == "rule")
        .unwrap();
    sandbox
        .run(&["promote", rule["id"].as_str().unwrap()])
        .exits(0);
    assert!(
        sandbox
            .read("shop/AGENTS.md")
            .contains("Never touch vendor/")
    );
}

#[test]
fn a_patch_counts_towards_the_reminder() {
    let mut played = Played::named("tools");
    played
        .sandbox
        .variables
        .push(("COMPACT_THRESHOLD", "1".into()));
    let id = played.id(0);
    let file = played.file(0);
    let call = json!({
        "hook_event_name": "PreToolUse",
        "session_id": id,
        "transcript_path": file,
        "tool_name": "apply_patch",
    });
    played
        .sandbox
        .run_with(&["hook"], call.to_string())
        .says("1 tool call");
}

#[test]
fn hooks_go_only_where_codex_is_used_and_await_the_users_approval() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install"]).exits(0);
    assert!(!sandbox.home.join(".codex").exists());

    let settings = "model = 'gpt-5.5'\n";
    let own = json!({"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}});
    let config = sandbox.write(".codex/config.toml", settings);
    let hooks = sandbox.write(".codex/hooks.json", format!("{own:#}"));
    sandbox
        .run(&["install"])
        .exits(0)
        .says("awaiting your approval in Codex");
    sandbox
        .run(&["doctor"])
        .exits(0)
        .says("awaiting your approval in Codex");
    assert!(
        sandbox.read(&config).starts_with(settings)
            && sandbox.read(&config).contains("freeboard@freeboard")
    );
    sandbox.run(&["uninstall"]).exits(0);
    assert_eq!(sandbox.read(&config), settings);
    sandbox.run(&["install"]).exits(0);
    let installed = sandbox.read(&hooks);
    sandbox.run(&["install"]).exits(0);
    assert_eq!(sandbox.read(&hooks), installed);

    sandbox.write(&config, "[features]\nhooks = false");
    sandbox
        .run(&["doctor"])
        .exits(1)
        .says("`features.hooks = false` in")
        .says("Remove it");
    sandbox.write(&config, settings);
    sandbox.write(&hooks, installed.replacen('{', r#"{"$schema": "x","#, 1));
    sandbox
        .run(&["doctor"])
        .exits(1)
        .says("because of its key `$schema`");
    sandbox.write(&hooks, installed);
    sandbox.run(&["uninstall"]).exits(0);
    assert_eq!(sandbox.read(&hooks), format!("{own:#}"));
}

#[cfg(unix)]
#[test]
fn an_organisations_layers_move_the_trigger_and_doctor_names_the_one_that_stops_the_hooks() {
    let played = Played::named("legacy-limit").here();
    let sandbox = &played.sandbox;
    let trust = format!(
        "[projects.{}]\ntrust_level = 'trusted'\n",
        json!(sandbox.project)
    );
    sandbox.write(
        ".codex/config.toml",
        sandbox.read(".codex/config.toml") + &trust,
    );
    sandbox.run(&["install"]).exits(0);
    for (file, setting, mend) in [
        (
            "system/etc/codex/requirements.toml",
            "allow_managed_hooks_only = true",
            "Ask your administrator",
        ),
        (
            "system/etc/codex/requirements.toml",
            "[features]\nhooks = false",
            "Ask your administrator",
        ),
        (
            "system/etc/codex/managed_config.toml",
            "features.codex_hooks = false",
            "Ask your administrator",
        ),
        (
            "system/etc/codex/config.toml",
            "features.hooks = false",
            "Remove it",
        ),
        (
            "shop/.codex/config.toml",
            "features.hooks = false",
            "Remove it",
        ),
    ] {
        let path = sandbox.write(file, setting);
        sandbox
            .run(&["doctor"])
            .exits(1)
            .says(&format!("{file} keeps"))
            .says(mend);
        fs::remove_file(path).unwrap();
        sandbox.run(&["doctor"]).exits(0);
    }
    sandbox.write(
        "system/etc/codex/managed_config.toml",
        "model_auto_compact_token_limit = 70000",
    );
    sandbox
        .run(&["explain", played.id(0)])
        .says("managed_config.toml")
        .says("70,000");
}

#[test]
fn the_starts_of_several_compactions_that_run_together_give_the_record_once() {
    let played = Played::named("local-compaction");
    played.cut_after(0, r#""type":"compacted""#);
    let payload = json!({
        "hook_event_name": "SessionStart", "source": "compact", "session_id": played.id(0),
        "transcript_path": played.file(0), "cwd": played.sandbox.project,
    });
    let start = |()| {
        played
            .sandbox
            .run_with(&["hook", "--part", "1"], payload.to_string())
            .out
            .contains("[Freeboard record]")
    };
    assert_eq!([(); 3].map(start), [true, false, false]);
}
