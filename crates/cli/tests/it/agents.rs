//! The recordings of OpenCode, Gemini CLI and Copilot CLI, held against what each client did. Their
//! `expected.json` files have one shape.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use freeboard_agents::{Agent, Reader, Transcript};
use freeboard_core::event::{Action, Detail, Ending, Event};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, checkout, copy_tree, recordings};

/// Where the recordings took place.
const RECORDED_IN: &str = "/tmp/demo/shop";
const AGENTS: [&str; 3] = ["opencode", "gemini", "copilot"];

/// A recording as the sandbox's own folder of its agent, moved to the sandbox's project.
pub struct Played {
    pub sandbox: Sandbox,
    pub agent: Agent,
    pub root: PathBuf,
    pub expected: Value,
}

impl Played {
    pub fn named(agent: &str, name: &str) -> Self {
        let recording = checkout().join("tests/recordings").join(agent).join(name);
        Self::at(agent, &recording)
    }

    fn at(agent: &str, recording: &Path) -> Self {
        let sandbox = Sandbox::new();
        let agent = Agent::with_id(agent).unwrap();
        let root = sandbox.home.join(agent.profile().root_folder);
        let project = sandbox.project.to_str().unwrap().replace('\\', "/");
        let move_here = |text: String| text.replace(RECORDED_IN, &project);
        let read = |name| move_here(sandbox.read(recording.join(name)));
        copy_tree(&recording.join(agent.profile().id), &root, &move_here);
        if agent == Agent::OpenCode {
            let database = rusqlite::Connection::open(root.join("opencode.db")).unwrap();
            let rows = read("opencode.sql");
            database
                .execute_batch(&format!("PRAGMA journal_mode = WAL; BEGIN; {rows} COMMIT;"))
                .unwrap();
            sandbox.write(".config/opencode/opencode.json", read("opencode.json"));
        }
        // A recording is as old as its last commit, and must still be listed.
        sandbox.configure("max_age_hours = 876000");
        let expected = serde_json::from_str(&read("expected.json")).unwrap();
        Self {
            sandbox,
            agent,
            root,
            expected,
        }
    }

    pub fn id(&self) -> &str {
        self.expected["id"].as_str().unwrap()
    }

    pub fn view(&self) -> Value {
        self.sandbox.session(self.id())
    }

    pub fn transcript(&self) -> Transcript {
        Agent::transcript_at(self.view()["transcript"].as_str().unwrap().into())
    }

    /// Calls one of the agent's hooks, with these arguments after the agent's name.
    pub fn hook(&self, args: &[&str], payload: Value) -> Ran {
        let start = [
            "hook",
            "--from",
            "plugin",
            "--agent",
            self.agent.profile().id,
        ];
        self.sandbox
            .run_with(&[&start, args].concat(), payload.to_string())
            .exits(0)
    }

    /// Keeps the session's file up to the first line that holds `needle`.
    pub fn cut_after(&self, needle: &str) {
        let path = self.transcript().path;
        let text = self.sandbox.read(&path);
        let at = text.find(needle).unwrap();
        self.sandbox
            .write(path, &text[..=at + text[at..].find('\n').unwrap()]);
    }

    /// Adds records to the session's file.
    pub fn append(&self, records: &[Value]) {
        let path = self.transcript().path;
        let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
        self.sandbox.write(&path, self.sandbox.read(&path) + &lines);
    }

    /// The audit of the session's latest compaction.
    pub fn latest_audit(&self) -> Value {
        let audits = self.sandbox.run(&["audit", self.id(), "--json"]).json();
        items(&audits["compactions"]).last().unwrap().clone()
    }

    /// The session's own output of a command, as text.
    pub fn print(&self, command: &str) -> String {
        self.sandbox.run(&[command, self.id()]).out
    }
}

pub fn events(transcript: &Transcript) -> Vec<Event> {
    let mut reader = Reader::new(transcript, true);
    let mut entries = Vec::new();
    let lines = BufReader::new(transcript.open().unwrap()).split(b'\n');
    for (number, line) in (1..).zip(lines) {
        assert!(reader.read(number, &line.unwrap(), Detail::Full, &mut entries));
    }
    reader.at_end(0, &mut entries);
    entries.into_iter().map(|entry| entry.event).collect()
}

fn all() -> impl Iterator<Item = Played> {
    let of_agent = |agent| {
        recordings(agent)
            .into_iter()
            .map(move |recording| Played::at(agent, &recording))
    };
    AGENTS.into_iter().flat_map(of_agent)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[test]
fn every_recording_gives_its_figures_and_compactions() {
    for played in all() {
        let Played {
            sandbox, expected, ..
        } = &played;
        let about = &expected["about"];
        assert_eq!(
            sandbox.run(&["check", "--json"]).json()["problems"],
            json!([]),
            "{about}"
        );
        let view = played.view();
        assert_eq!(view["agent"], played.agent.profile().id);
        for figure in ["cwd", "model", "tokens", "window", "trigger"] {
            assert_eq!(view[figure], expected[figure], "{figure} of {about}");
        }
        assert_eq!(view["turn"]["kind"], "finished", "{about}");
        let audits = sandbox.run(&["audit", played.id(), "--json"]).json();
        let found = |audit: &Value| json!([audit["trigger"], audit["pre_tokens"]]);
        let wanted =
            |compaction: &Value| json!([compaction["trigger"], compaction["tokens_before"]]);
        assert_eq!(
            items(&audits["compactions"]).map(found).collect::<Vec<_>>(),
            items(&expected["compactions"])
                .map(wanted)
                .collect::<Vec<_>>(),
            "{about}"
        );
        for fork in items(&expected["forks"]) {
            assert_eq!(
                sandbox.session(fork["id"].as_str().unwrap())["tokens"],
                fork["tokens"]
            );
        }
        let shown = played.print("show");
        let quoted: Vec<_> = shown.split("### User").skip(1).collect();
        for (prompt, quoted) in items(&expected["prompts"]).zip(&quoted) {
            assert!(quoted.contains(prompt.as_str().unwrap()), "{shown}");
        }
        assert!(
            expected["prompts"]
                .as_array()
                .is_none_or(|prompts| prompts.len() == quoted.len())
        );
    }
}

#[test]
fn edits_failed_commands_and_subagents_are_read() {
    for agent in AGENTS {
        let played = Played::named(agent, "tools");
        let transcript = played.transcript();
        let events = events(&transcript);
        let mut edited = Vec::new();
        let mut failed = Vec::new();
        let mut reports = Vec::new();
        for outcome in events.iter().filter_map(|event| match event {
            Event::Outcome(outcome) => Some(outcome),
            _ => None,
        }) {
            let action = events.iter().find_map(|event| match event {
                Event::Call(call) if call.id == outcome.id => Some(&call.action),
                _ => None,
            });
            match (action.unwrap(), outcome.ending, outcome.exit) {
                (Action::Edit { path } | Action::Write { path }, Ending::Succeeded, _) => {
                    edited.push(path)
                }
                (Action::Run { command }, Ending::Failed, Some(code)) => {
                    assert!(outcome.text.starts_with("1 failed"), "{}", outcome.text);
                    failed.push(json!({"command": command, "exit_code": code}));
                }
                (Action::Run { .. } | Action::Read { .. }, ending, _) => {
                    assert_ne!(ending, Ending::Succeeded)
                }
                (Action::Delegate { .. }, ..) => reports.push(&outcome.text),
                _ => {}
            }
        }
        edited.dedup();
        assert_eq!(json!(edited), played.expected["edited"], "{agent}");
        assert_eq!(json!(failed), played.expected["failed"], "{agent}");
        assert!(
            matches!(&reports[..], [report] if report.contains("Tax is fine.")),
            "{reports:?}"
        );
        assert!(!played.print("state").contains("User: Check the tax"));

        let wanted = &played.expected["subagents"][0];
        let tokens = match wanted["id"].as_str() {
            Some(id) => played.sandbox.session(id)["tokens"].as_u64(),
            None => last_count(&played.agent.subagents(&transcript)[0].0),
        };
        assert_eq!(tokens, wanted["tokens"].as_u64(), "{agent}");
    }
}

fn last_count(transcript: &Transcript) -> Option<u64> {
    events(transcript)
        .iter()
        .rev()
        .find_map(|event| match event {
            Event::Reply(reply) => Some(reply.tokens),
            _ => None,
        })
}

#[test]
fn a_search_names_a_line_that_the_reader_gives() {
    for agent in AGENTS {
        let played = Played::named(agent, "auto");
        for (query, origin, words) in [
            ("prices.csv", "user", "Never edit prices.csv by hand."),
            ("\"They pass\"", "agent", "They pass."),
            (
                "\"codes to the shop\"",
                "summary",
                "Add discount codes to the shop.",
            ),
        ] {
            let found = played
                .sandbox
                .run(&["recall", "--project", "--json", query])
                .json();
            let hit = &found["excerpts"][0];
            assert_eq!(hit["origin"], origin, "{agent}: {found}");
            let line = hit["line"].to_string();
            played
                .sandbox
                .run(&["show", played.id(), "--line", &line])
                .says(words);
        }
    }
}

#[test]
fn each_is_searched_read_and_handed_off_from_the_archive() {
    for agent in AGENTS {
        let played = Played::named(agent, "auto");
        let sandbox = &played.sandbox;
        let turns = |shown: String| shown.matches("### ").count();
        let before = turns(played.print("show"));
        sandbox.run(&["install"]).exits(0);
        std::fs::remove_dir_all(&played.root).unwrap();
        assert_eq!(turns(played.print("show")), before, "{agent}");
        sandbox
            .run(&["recall", "--project", "prices.csv"])
            .says("Never edit prices.csv by hand.");
        sandbox
            .run(&["handoff", played.id()])
            .exits(0)
            .says("Never edit prices.csv by hand.");
        sandbox.run(&["forget", played.id()]).exits(0);
        assert!(
            !sandbox
                .run(&["recall", "--project", "prices.csv"])
                .out
                .contains("Never edit")
        );
    }
}

/// The calls with which a session of each agent starts in `folder`: the hook's arguments and its
/// payload.
fn starts(sandbox: &Sandbox, opencode: &Played) -> Vec<(Vec<&'static str>, Value)> {
    let folder = &sandbox.project;
    let named = |path: &str| {
        let transcript = sandbox.home.join(path);
        json!({
            "hook_event_name": "SessionStart",
            "source": "startup",
            "session_id": "new",
            "cwd": folder,
            "transcript_path": transcript,
        })
    };
    let database = rusqlite::Connection::open(opencode.root.join("opencode.db")).unwrap();
    let sql = "REPLACE INTO session (id, project_id, slug, directory, title, version, time_created, time_updated)
               VALUES ('ses_new', 'global', '', ?, '', '', 0, 0)";
    database.execute(sql, [folder.to_str()]).unwrap();
    let row = json!({
        "event": "start",
        "session": "ses_new",
        "cwd": folder,
        "database": opencode.root.join("opencode.db"),
    });
    vec![
        (
            vec!["--part", "1"],
            named(".claude/projects/shop/new.jsonl"),
        ),
        (
            vec!["--part", "1"],
            named(".codex/sessions/2026/12/31/rollout-2026-12-31T10-00-00-new-thread.jsonl"),
        ),
        (vec!["--agent", "opencode"], row),
        (
            vec!["--agent", "gemini"],
            named(".gemini/tmp/shop/chats/session-2026-12-31T10-00-new.jsonl"),
        ),
        (
            vec!["--agent", "copilot", "--event", "sessionStart"],
            json!({"sessionId": "new-one", "source": "new", "cwd": folder}),
        ),
    ]
}

#[test]
fn a_handoff_from_each_of_them_reaches_all_five_agents() {
    let opencode = Played::named("opencode", "undo");
    for agent in AGENTS {
        let played = Played::named(agent, "auto");
        let sandbox = &played.sandbox;
        sandbox.run(&["handoff", played.id(), "--to", "."]).exits(0);
        for (args, payload) in starts(sandbox, &opencode) {
            let given = sandbox.run_with(&[&["hook"], &args[..]].concat(), payload.to_string());
            given
                .says("Never edit prices.csv by hand.")
                .says("echo 3 passed");
        }
    }
}

#[test]
fn installing_sets_up_the_agents_that_are_present_and_uninstalling_leaves_nothing() {
    for agent in AGENTS {
        let played = Played::named(agent, "auto");
        let sandbox = &played.sandbox;
        let name = played.agent.profile().name;
        let agents_files = || {
            let mut files = tree(&sandbox.home);
            files.retain(|(path, _)| !path.starts_with(&sandbox.own));
            files
        };
        let trusted = json!({sandbox.project.to_str().unwrap(): "TRUST_FOLDER"});
        sandbox.write(played.root.join("trustedFolders.json"), trusted.to_string());
        let before = agents_files();
        let installed = sandbox
            .run(&["install"])
            .exits(0)
            .says(&format!("{name}: hooks are installed."));
        assert_eq!(installed.out.matches("hooks are installed").count(), 1);
        sandbox.run(&["install"]).exits(0).says("No change.");
        sandbox
            .run(&["doctor"])
            .exits(0)
            .says(&format!("ok     {name} hooks"));

        let (path, text) = agents_files()
            .into_iter()
            .find(|(path, _)| path.ends_with(played.agent.profile().hook_file))
            .unwrap();
        sandbox.write(path, [text, b"\n".into()].concat());
        sandbox
            .run(&["doctor"])
            .says("not all as this version of Freeboard writes them");
        sandbox.run(&["uninstall"]).exits(0);
        assert!(agents_files() == before, "{agent}");
    }
}

#[test]
fn claude_code_is_set_up_beside_another_agent_if_its_folder_exists_or_is_named() {
    for is_named in [false, true] {
        let mut sandbox = Played::named("gemini", "auto").sandbox;
        if is_named {
            let folder = sandbox.root.to_str().unwrap().into();
            sandbox.variables.push(("CLAUDE_CONFIG_DIR", folder));
        } else {
            std::fs::create_dir(&sandbox.root).unwrap();
        }
        sandbox
            .run(&["install"])
            .says("Claude Code: hooks are installed.")
            .says("Gemini CLI: hooks are installed.");
    }
}

/// Every file and folder under `folder`, with the bytes of each file.
pub fn tree(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut found = Vec::new();
    for path in folder
        .read_dir()
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
    {
        found.extend(tree(&path));
        found.push((path.clone(), std::fs::read(path).unwrap_or_default()));
    }
    found.sort();
    found
}
