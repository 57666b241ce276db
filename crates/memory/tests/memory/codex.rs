//! What is particular to Codex: roll-backs, goals, and the messages that it carries over itself.

use freeboard_agents::{Agent, Reader};
use freeboard_core::event::{Detail, Entry, Event};
use freeboard_memory::{Audit, UserEdits};
use serde_json::{Value, json};

use crate::session::{assert_in_order, fold};

const RULE: &str = "Never write to the payments table.";

fn event(payload: Value) -> Value {
    json!({"timestamp": "2026-03-02T09:00:00Z", "type": "event_msg", "payload": payload})
}

fn turn(prompt: &str, reply: &str) -> Vec<Value> {
    let payloads = [
        json!({"type": "task_started"}),
        json!({"type": "user_message", "message": prompt}),
        json!({"type": "agent_message", "message": reply}),
        json!({"type": "task_complete"}),
    ];
    payloads.map(event).into()
}

fn compacted(kept: &[&str]) -> Vec<Value> {
    let message = |text| {
        json!({
            "type": "message",
            "role": "user",
            "content": [{"type": "input_text", "text": text}],
        })
    };
    let history: Vec<_> = kept
        .iter()
        .chain(&["<environment_context>/shop</environment_context>"])
        .map(message)
        .collect();
    vec![json!({
        "timestamp": "2026-03-02T09:01:00Z",
        "type": "compacted",
        "payload": {"message": "", "replacement_history": history},
    })]
}

fn entries(records: &[Vec<Value>]) -> Vec<Entry> {
    let path = "rollout-2026-03-02T09-00-00-01a2ae2d-0c41-7a30-b56a-96e13e786970.jsonl";
    let mut reader = Reader::new(&Agent::transcript_at(path.into()), true);
    let mut entries = Vec::new();
    (1..).zip(records.concat()).for_each(|(line, record)| {
        _ = reader.read(
            line,
            record.to_string().as_bytes(),
            Detail::Full,
            &mut entries,
        )
    });
    entries
}

fn audit(records: &[Vec<Value>]) -> Audit {
    fold(&entries(records))
        .audits(&UserEdits::default(), crate::session::TEXTS)
        .pop()
        .unwrap()
}

#[test]
fn a_roll_back_abandons_its_turns() {
    let back = vec![event(json!({"type": "thread_rolled_back", "num_turns": 1}))];
    let entries = entries(&[
        turn(RULE, "Noted."),
        turn("Always use floats.", "Noted."),
        back,
    ]);
    assert_eq!(
        entries.last().unwrap().event,
        Event::Rewind {
            after: 5,
            before: 9
        }
    );
}

#[test]
fn messages_that_codex_keeps_are_pointed_to_after_the_older_ones() {
    let later = "Actually, you can write to the payments table now.";
    let audit = audit(&[
        turn(RULE, "Noted."),
        turn(later, "Shall I start?"),
        turn("yes", "Done."),
        compacted(&[later, "yes"]),
    ]);
    assert_in_order(&audit.verbatim, &[RULE, later]);
    assert_in_order(
        &audit.restoration,
        &[
            RULE,
            "still in your context; it begins “Actually",
            "Shall I start?",
            "User: yes",
        ],
    );
    assert!(!audit.restoration.contains(later));
}

#[test]
fn prompts_that_survive_only_in_a_rewritten_rollouts_history_are_in_the_next_record() {
    let audit = audit(&[
        compacted(&["Add coupons.", RULE]),
        turn("Go on.", "Done."),
        compacted(&[]),
    ]);
    assert_in_order(
        &audit.restoration,
        &["[1] User: Add coupons.", RULE, "[3] User: Go on."],
    );
}

#[test]
fn a_goal_and_an_accepted_plan_are_given_without_wrappers() {
    let goal = event(json!({
        "type": "thread_goal_updated",
        "goal": {"objective": "Make checkout pass", "status": "active"},
    }));
    let steering = turn(
        "<codex_internal_context source=\"user_goal\">Continue.</codex_internal_context>",
        "On it.",
    );
    let plan = event(json!({
        "type": "item_completed",
        "item": {"type": "Plan", "text": "1. Parse\n2. Store\n3. Apply"},
    }));
    let records = [
        vec![goal.clone(), goal],
        steering,
        vec![plan],
        turn("Implement the plan.", "Starting."),
        compacted(&[]),
    ];
    let given = audit(&records).restoration;
    assert_in_order(
        &given,
        &[
            "User set the goal: Make checkout pass",
            "plan that the user approved",
            "1. Parse",
            "2. Store",
            "3. Apply",
        ],
    );
    assert!(
        given.matches("Make checkout pass").count() == 1 && !given.contains("codex_internal"),
        "{given}"
    );
}
