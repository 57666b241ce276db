//! Autopilot's hold on a compaction in mid-turn, against a transcript that is written after the
//! hooks have run.

use std::time::Duration;

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use serde_json::json;

use crate::sandbox::Sandbox;

struct Turn {
    sandbox: Sandbox,
    builder: TranscriptBuilder,
}

impl Turn {
    fn begin() -> Self {
        let sandbox = Sandbox::new();
        sandbox.configure("autopilot.enabled = true");
        let mut builder = sandbox.builder("one");
        sandbox.save(
            builder
                .prompt("Build the cart")
                .reply("Done.", 20_000)
                .prompt("Tidy the imports"),
        );
        Self { sandbox, builder }
    }

    /// Runs a tool, whose records are not on disk until `write`.
    fn step(&mut self, tokens: u64, command: &str, output: &str) -> &mut Self {
        let id = self
            .builder
            .at_tokens(tokens)
            .call("Bash", json!({"command": command}))
            .call_id();
        self.sandbox.hook(
            &self.builder,
            "PreToolUse",
            json!({"tool_name": "Bash", "tool_use_id": id}),
        );
        self.builder.result(output, false, json!({}));
        self
    }

    fn write(&mut self) -> &mut Self {
        self.sandbox.save(&mut self.builder);
        self
    }

    fn is_held(&self) -> bool {
        self.sandbox
            .hook(&self.builder, "PreCompact", json!({"trigger": "auto"}))
            .out
            .contains(r#""decision":"block""#)
    }
}

#[test]
fn a_hold_lasts_until_its_limit() {
    let mut turn = Turn::begin();
    assert!(turn.step(370_000, "ls", "src").write().is_held());
    assert!(turn.step(420_000, "ls", "src").write().is_held());
    assert!(!turn.step(430_000, "ls", "src").write().is_held());
}

#[test]
fn a_commit_ends_a_hold() {
    let mut turn = Turn::begin();
    assert!(turn.step(370_000, "ls", "src").write().is_held());
    assert!(
        !turn
            .step(375_000, "git commit -am tidy", "[main 1a2b3c4] tidy")
            .write()
            .is_held()
    );
}

#[test]
fn nothing_is_held_on_the_count_of_an_earlier_step() {
    let mut turn = Turn::begin();
    assert!(turn.step(370_000, "ls", "src").write().is_held());
    assert!(!turn.step(430_000, "ls", "src").is_held());
}

#[test]
fn a_step_that_is_written_late_is_waited_for() {
    let mut turn = Turn::begin();
    let mut late = turn.step(370_000, "ls", "src").builder.clone();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            // The delay is what is tested: it stands for a client that writes after its hook
            // starts.
            std::thread::sleep(Duration::from_millis(60));
            turn.sandbox.save(&mut late);
        });
        assert!(turn.is_held());
    });
}
