//! Advice and the tool-call reminder, as the hooks and `check` give them.

use std::time::Duration;

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

struct Day {
    sandbox: Sandbox,
    builder: TranscriptBuilder,
}

impl Day {
    fn at(tokens: u64) -> Self {
        let sandbox = Sandbox::new();
        let mut builder = sandbox.builder("one");
        for tokens in (20_000..=tokens).step_by(10_000) {
            builder.prompt("Add discount codes").reply("Done.", tokens);
        }
        sandbox.save(&mut builder);
        Self { sandbox, builder }
    }

    /// What the user is told. The model is told nothing.
    fn hook(&self, event: &str, fields: Value) -> Option<String> {
        let ran = self.sandbox.hook(&self.builder, event, fields);
        let output = (!ran.out.is_empty()).then(|| ran.json())?;
        assert!(
            event == "SessionStart" || output.as_object().unwrap().len() == 1,
            "{output}"
        );
        Some(output["systemMessage"].as_str().unwrap().into())
    }

    fn calls(&self, tool: &str, count: usize) -> Vec<String> {
        (0..count)
            .filter_map(|_| self.hook("PreToolUse", json!({"tool_name": tool})))
            .collect()
    }

    fn turn(
        &mut self,
        tokens: u64,
        work: impl FnOnce(&mut TranscriptBuilder) -> &mut TranscriptBuilder,
    ) -> Option<String> {
        self.sandbox
            .save(work(self.builder.prompt("Go on")).reply("Done.", tokens));
        self.hook("Stop", json!({"last_assistant_message": "Done."}))
    }
}

fn green(builder: &mut TranscriptBuilder) -> &mut TranscriptBuilder {
    builder
        .edit("src/codes.rs")
        .run("cargo test", "test result: ok. 3 passed")
}

fn red(builder: &mut TranscriptBuilder) -> &mut TranscriptBuilder {
    builder
        .edit("src/codes.rs")
        .fail("cargo test", "test result: FAILED. 1 failed")
}

#[test]
fn a_good_moment_is_told_to_the_user_once() {
    let mut day = Day::at(230_000);
    assert_eq!(day.turn(231_000, red), None);
    let told = day.turn(232_000, green).unwrap();
    assert!(
        told.contains("Tests just passed") && told.contains("fewer tokens"),
        "{told}"
    );
    day.sandbox
        .run(&["check"])
        .exits(0)
        .says("prompts left before it compacts. Tests just passed");
    assert_eq!(
        day.turn(233_000, |builder| builder
            .run("git commit -am codes", "[main 1a2b3c4] codes")),
        None
    );

    day.turn(245_000, |builder| builder);
    day.sandbox
        .configure("[advice.signals]\ntests_passed = false");
    assert_eq!(day.turn(246_000, green), None);
}

#[test]
fn a_pause_before_a_likely_long_turn_is_a_warning() {
    let mut day = Day::at(170_000);
    assert_eq!(day.turn(230_000, |builder| builder), None);
    assert!(
        day.turn(290_000, |builder| builder)
            .unwrap()
            .contains("Run /compact soon")
    );
    assert_eq!(day.sandbox.session("one")["risk"], "warning");
    day.sandbox.configure("advice.early_warning = false");
    assert_eq!(day.sandbox.session("one")["risk"], "ok");
}

#[test]
fn a_turn_that_ends_before_any_of_it_is_written_is_waited_for() {
    let mut day = Day::at(30_000);
    day.sandbox.save(
        day.builder
            .chained(json!({"type": "system", "subtype": "stop_hook_summary"})),
    );
    let mut late = day.builder.clone();
    late.prompt("Read the whole log").reply("Done.", 340_000);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            // The delay is what is tested: it stands for a client that writes after its hook
            // starts.
            std::thread::sleep(Duration::from_millis(100));
            day.sandbox.save(&mut late);
        });
        let told = day.hook("Stop", json!({"last_assistant_message": "Done."}));
        assert!(
            told.as_ref().is_some_and(|told| told.contains("92% full")),
            "{told:?}"
        );
    });
}

#[test]
fn the_reminder_waits_for_a_stable_pause_in_a_context_worth_compacting() {
    let mut day = Day::at(140_000);
    assert_eq!(
        [
            day.calls("Edit", 30),
            day.calls("Read", 3),
            day.calls("Write", 20)
        ]
        .concat(),
        [""; 0]
    );
    assert_eq!(day.turn(141_000, |builder| builder), None);
    assert_eq!(day.turn(150_000, red), None);
    assert!(
        day.turn(151_000, green)
            .unwrap()
            .contains("50 tool calls in this context")
    );
    assert_eq!(day.turn(152_000, green), None);
}

#[test]
fn with_a_threshold_it_speaks_on_that_call_counting_parallel_ones_but_no_subagents() {
    let mut day = Day::at(20_000);
    day.sandbox
        .variables
        .push(("COMPACT_THRESHOLD", "13".into()));
    std::thread::scope(|scope| {
        (0..4).for_each(|_| _ = scope.spawn(|| assert_eq!(day.calls("Edit", 3), [""; 0])))
    });
    assert_eq!(
        day.hook(
            "PreToolUse",
            json!({"tool_name": "Edit", "agent_id": "child"})
        ),
        None
    );
    assert!(day.calls("Edit", 1)[0].contains("13 tool calls"));
    assert!(day.calls("Edit", 25).concat().contains("38 tool calls"));

    day.sandbox.save(
        day.builder
            .compact("manual", "Discount codes are being added."),
    );
    day.hook("SessionStart", json!({"source": "compact"}));
    assert_eq!(day.calls("Edit", 12), [""; 0]);
    assert!(day.calls("Edit", 1)[0].contains("13 tool calls"));
}

#[test]
fn the_reminder_can_count_every_tool_or_be_switched_off() {
    let mut day = Day::at(20_000);
    day.sandbox
        .variables
        .push(("COMPACT_THRESHOLD", "2".into()));
    day.sandbox.configure("[advice.reminder]\nenabled = false");
    assert_eq!(day.calls("Edit", 2), [""; 0]);
    day.sandbox.configure("[advice.reminder]\ntools = '*'");
    assert_eq!(day.calls("Bash", 2).len(), 1);
}

#[test]
fn autopilot_leaves_the_reminder_on_where_it_cannot_compact() {
    let mut day = Day::at(20_000);
    day.sandbox
        .variables
        .push(("COMPACT_THRESHOLD", "2".into()));
    day.sandbox.configure("autopilot.enabled = true");
    assert_eq!(day.calls("Edit", 2).len(), 1);
}
