//! The warnings that the hooks show in the agent's own window.

use serde_json::{Value, json};

use crate::hooks::working;
use crate::sandbox::Sandbox;

#[test]
fn each_threshold_is_shown_once_in_the_agents_window() {
    let sandbox = Sandbox::new();
    let mut builder = working(&sandbox);
    let mut shown_at = |tokens, event| {
        sandbox.save(builder.at_tokens(tokens).run("ls", "cart.py"));
        let output = sandbox
            .hook(&builder, event, json!({"tool_name": "Bash"}))
            .out;
        assert!(!output.contains("additionalContext"));
        serde_json::from_str::<Value>(&output)
            .map(|output| output["systemMessage"].to_string())
            .unwrap_or_default()
    };
    assert_eq!(shown_at(110_000, "PostToolUse"), "");
    assert!(shown_at(300_000, "PostToolUse").contains("81% full"));
    assert_eq!(shown_at(301_000, "Stop"), "");
    assert!(shown_at(340_000, "Stop").contains("Run /compact now"));
    assert_eq!(shown_at(341_000, "UserPromptSubmit"), "");
}

#[test]
fn a_notice_and_a_warning_that_fall_in_one_stop_are_both_shown() {
    let sandbox = Sandbox::new();
    let mut builder = working(&sandbox);
    sandbox.write(
        sandbox.own.join("sessions/s1/notes.json"),
        r#"{"relay": {"notice": "Autopilot holds a compaction."}}"#,
    );
    sandbox.save(builder.prompt("More.").reply("Done.", 340_000));
    sandbox
        .hook(&builder, "Stop", json!({}))
        .says("Autopilot holds")
        .says("% full");
}
