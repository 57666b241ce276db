//! A subagent that compacts gets its own record, and never its parent's.

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use serde_json::json;

use crate::hooks::{FORGETFUL, RULE, working};
use crate::sandbox::{Sandbox, context_of};

/// Has the parent start a subagent, and writes that one's transcript.
fn delegate(sandbox: &Sandbox, parent: &mut TranscriptBuilder) {
    sandbox.save(
        parent
            .prompt("Survey it.")
            .call("Agent", json!({"description": "Survey coupons"})),
    );
    let mut child = sandbox.builder("agent-a1");
    child
        .prompt("List every kind of coupon.")
        .fail("psql -c 'select 1'", "no such role");
    let path = parent
        .path(&sandbox.root)
        .with_extension("")
        .join("subagents/agent-a1.jsonl");
    sandbox.write(path, child.take());
}

#[test]
fn a_subagent_gets_its_task_and_its_work() {
    let sandbox = Sandbox::new();
    let mut parent = working(&sandbox);
    sandbox.run(&["pin", "Prices are in cents."]).exits(0);
    delegate(&sandbox, &mut parent);
    let steering = sandbox
        .hook(
            &parent,
            "PreCompact",
            json!({"trigger": "auto", "agent_id": "a1"}),
        )
        .out;
    let started = sandbox.hook(
        &parent,
        "SessionStart",
        json!({"source": "compact", "agent_id": "a1"}),
    );
    let given = context_of(&started);
    assert!(
        given.contains("[1] The agent that started you: List every kind")
            && given.contains("no such role"),
        "{given}"
    );
    for text in [&steering, &started.out] {
        assert!(
            !text.contains(RULE) && !text.contains("in cents") && !text.contains("systemMessage"),
            "{text}"
        );
    }
    let stray = json!({"source": "compact", "agent_id": "../../s1"});
    assert_eq!(sandbox.hook(&parent, "SessionStart", stray).out, "");
}

#[test]
fn where_hooks_name_no_subagent_the_record_waits_for_the_parents_own_compaction() {
    for is_parents in [false, true] {
        let sandbox = Sandbox::new();
        let mut parent = working(&sandbox);
        parent.version = "2.1.280".into();
        delegate(&sandbox, &mut parent);
        assert!(
            !sandbox
                .hook(&parent, "PreCompact", json!({"trigger": "auto"}))
                .out
                .contains(RULE)
        );
        assert_eq!(
            sandbox
                .hook(&parent, "SessionStart", json!({"source": "compact"}))
                .out,
            ""
        );
        parent.result("Three kinds.", false, json!({}));
        if is_parents {
            parent.compact("auto", FORGETFUL);
        }
        sandbox.save(&mut parent);
        let next = sandbox.hook(&parent, "PostToolUse", json!({"tool_name": "Bash"}));
        assert_eq!(context_of(&next).contains(RULE), is_parents);
    }
}
