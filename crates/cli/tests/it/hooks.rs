//! The loop through `freeboard hook`, in the cases that a real client is hard to steer into.

use freeboard_agents::claude_code::sketch::Sketch;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, context_of};

pub const RULE: &str = "Never touch the payments table.";
pub const FORGETFUL: &str = "The user wants discount codes added to checkout. The cart is done.";

pub fn working(sandbox: &Sandbox) -> Sketch {
    let mut sketch = sandbox.sketch("s1");
    sketch.prompt(&format!("Add discount codes to checkout. {RULE}")).reply("The cart is done.", 20_000);
    sandbox.save(sketch.prompt("Go on.").reply("Done.", 100_000));
    sketch
}

/// The client's hooks for one compaction, with these background replies before its start. Gives the brief.
pub fn compact(sandbox: &Sandbox, sketch: &mut Sketch, side_replies: &[&str], summary: &str) -> String {
    sandbox.hook(sketch, "PreCompact", json!({"trigger": "auto"}));
    for text in side_replies {
        sandbox.hook(
            sketch,
            "SubagentStop",
            json!({"agent_id": "a1", "agent_type": "", "last_assistant_message": text}),
        );
    }
    let started = sandbox.hook(sketch, "SessionStart", json!({"source": "compact"}));
    let after =
        sandbox.hook(sketch, "PostCompact", json!({"compact_summary": format!("<summary>{summary}</summary>")}));
    assert_eq!((after.out.as_str(), after.err.as_str()), ("", ""));
    sandbox.save(sketch.compact("auto", summary));
    context_of(&started)
}

fn next_prompt(sandbox: &Sandbox, sketch: &Sketch) -> String {
    context_of(&sandbox.hook(sketch, "UserPromptSubmit", json!({"prompt": "Go on."})))
}

#[test]
fn a_summary_is_used_only_when_it_is_surely_this_ones() {
    let keeps = format!("<summary>{FORGETFUL} {RULE}</summary>");
    let cases: [(&[&str], bool); 4] =
        [(&[&keeps], false), (&[], true), (&[&keeps, &keeps], true), (&["Try the tests"], true)];
    for (side_replies, restores) in cases {
        let sandbox = Sandbox::new();
        let brief = compact(&sandbox, &mut working(&sandbox), side_replies, FORGETFUL);
        assert_eq!(brief.contains(RULE), restores, "{side_replies:?}: {brief}");
    }
}

#[test]
fn what_the_real_summary_lacks_follows_with_the_next_prompt() {
    let sandbox = Sandbox::new();
    let mut sketch = working(&sandbox);
    let brief = compact(&sandbox, &mut sketch, &[&format!("<summary>{FORGETFUL} {RULE}</summary>")], FORGETFUL);
    sandbox.save(sketch.injected(&brief));
    assert!(next_prompt(&sandbox, &sketch).contains(RULE));
    assert_eq!(next_prompt(&sandbox, &sketch), "");
}

#[test]
fn a_brief_that_did_not_arrive_is_sent_again_once() {
    let sandbox = Sandbox::new();
    let mut sketch = working(&sandbox);
    compact(&sandbox, &mut sketch, &[], FORGETFUL);
    let theirs = json!({"tool_name": "Bash", "agent_id": "a1", "agent_type": "Explore"});
    assert_eq!(sandbox.hook(&sketch, "PostToolUse", theirs).out, "");
    assert!(context_of(&sandbox.hook(&sketch, "PostToolUse", json!({"tool_name": "Bash"}))).contains(RULE));
    assert_eq!(sandbox.hook(&sketch, "Stop", json!({})).out, "");
    assert_eq!(next_prompt(&sandbox, &sketch), "");
}

#[test]
fn a_brief_is_not_missed_before_its_compaction_is_on_disk() {
    for arrives in [true, false] {
        let sandbox = Sandbox::new();
        let mut sketch = working(&sandbox);
        sandbox.hook(&sketch, "PreCompact", json!({"trigger": "auto"}));
        let brief = context_of(&sandbox.hook(&sketch, "SessionStart", json!({"source": "compact"})));
        assert_eq!(context_of(&sandbox.hook(&sketch, "PostToolUse", json!({"tool_name": "Bash"}))), "");
        sandbox.save(sketch.compact("auto", FORGETFUL));
        if arrives {
            sandbox.save(sketch.injected(&brief));
        }
        assert_eq!(next_prompt(&sandbox, &sketch).contains(RULE), !arrives);
    }
}

#[test]
fn a_brief_that_arrived_settles_the_loss() {
    let sandbox = Sandbox::new();
    let mut sketch = working(&sandbox);
    sandbox.save(
        sketch
            .prompt("<command-name>/deploy</command-name>\n<command-args>staging</command-args>")
            .reply("Deployed.", 110_000),
    );
    sandbox.save(sketch.prompt("Thanks.").reply("Welcome.", 111_000));
    let brief = compact(&sandbox, &mut sketch, &[], FORGETFUL);
    assert!(brief.contains("history, not new orders") && !brief.contains("/deploy"), "{brief}");
    sandbox.run(&["audit"]).exits(1);
    sandbox.save(sketch.injected(&brief));
    assert_eq!(next_prompt(&sandbox, &sketch), "");
    sandbox.run(&["audit"]).exits(0);
}

#[test]
fn a_compaction_that_never_came_leaves_no_trace() {
    let sandbox = Sandbox::new();
    let mut sketch = working(&sandbox);
    sandbox.hook(&sketch, "PreCompact", json!({"trigger": "manual"}));
    let stray = format!("<summary>{FORGETFUL} {RULE}</summary>");
    sandbox.hook(&sketch, "SubagentStop", json!({"agent_id": "a1", "agent_type": "", "last_assistant_message": stray}));
    assert_eq!(next_prompt(&sandbox, &sketch), "");
    assert!(compact(&sandbox, &mut sketch, &[], FORGETFUL).contains(RULE));
}

#[test]
fn steering_is_short_plain_text_and_can_be_switched_off() {
    let sandbox = Sandbox::new();
    let mut sketch = working(&sandbox);
    (0..60).for_each(|n| {
        _ = sketch.prompt(&format!("Never rename module{n} of the warehouse{n} service.")).reply("Noted.", 100_000)
    });
    sandbox.save(&mut sketch);
    let steering = sandbox.hook(&sketch, "PreCompact", json!({"trigger": "auto"})).out;
    assert!(steering.contains("Never") && steering.chars().count() < 1_500 && !steering.starts_with('{'), "{steering}");
    sandbox.configure("[hooks]\nsteer = false");
    assert_eq!(sandbox.hook(&sketch, "PreCompact", json!({"trigger": "auto"})).out, "");
}

#[test]
fn the_state_file_follows_the_work_and_masks_credentials() {
    let sandbox = Sandbox::new();
    let mut sketch = working(&sandbox);
    let token = format!("ghp_{}", "a1B2".repeat(9));
    sandbox.save(sketch.prompt(&format!("Always use the token {token} for staging.")).reply("Noted.", 101_000));
    sandbox.hook(&sketch, "Stop", json!({}));
    let state = sandbox.read(sandbox.own.join("sessions/s1/state.md"));
    assert!(state.contains(RULE) && state.contains("for staging") && !state.contains(&token), "{state}");
    #[cfg(unix)]
    for entry in
        ["", "sessions/s1", "cache"].iter().flat_map(|folder| std::fs::read_dir(sandbox.own.join(folder)).unwrap())
    {
        use std::os::unix::fs::PermissionsExt;
        let path = entry.unwrap().path();
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
        assert!(!std::fs::read_to_string(&path).unwrap_or_default().contains(&token), "{path:?}");
    }
}

#[test]
fn each_threshold_is_shown_once_in_the_agents_window() {
    let sandbox = Sandbox::new();
    let mut sketch = working(&sandbox);
    let mut shown_at = |tokens, event| {
        sandbox.save(sketch.at_tokens(tokens).run("ls", "cart.py"));
        let output = sandbox.hook(&sketch, event, json!({"tool_name": "Bash"})).out;
        assert!(!output.contains("additionalContext"));
        serde_json::from_str::<Value>(&output).map(|output| output["systemMessage"].to_string()).unwrap_or_default()
    };
    assert_eq!(shown_at(110_000, "PostToolUse"), "");
    assert!(shown_at(300_000, "PostToolUse").contains("81% full"));
    assert_eq!(shown_at(301_000, "Stop"), "");
    assert!(shown_at(340_000, "Stop").contains("Run /compact now"));
    assert_eq!(shown_at(341_000, "UserPromptSubmit"), "");
}

#[test]
fn only_the_knobs_are_taken_from_the_environment() {
    let mut sandbox = Sandbox::new();
    let sketch = working(&sandbox);
    sandbox.variables =
        vec![("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "30".into()), ("CLAUDE_CODE_MESSAGING_TOKEN", "hush".into())];
    sandbox.hook(&sketch, "SessionStart", json!({"source": "resume"}));
    sandbox.variables.clear();
    assert_eq!(sandbox.session("s1")["trigger"], 294_000);
    assert!(!sandbox.read(sandbox.own.join("sessions/s1/notes.json")).contains("hush"));
}

#[test]
fn after_a_clear_the_handoff_is_that_terminals() {
    let mut sandbox = Sandbox::new();
    let first = working(&sandbox);
    let mut second = sandbox.sketch("s2");
    sandbox.save(second.prompt("Repaint the footer in green.").reply("Done.", 20_000));
    for (sketch, process) in [(&first, "11"), (&second, "22")] {
        sandbox.variables = vec![("CLAUDE_PID", process.into())];
        sandbox.hook(sketch, "SessionEnd", json!({"reason": "clear"}));
    }
    assert_eq!(sandbox.session("s1")["state"], "ended");
    let mut offered = |process: &str| {
        sandbox.variables = vec![("CLAUDE_PID", process.into())];
        context_of(&sandbox.hook(&sandbox.sketch("s3"), "SessionStart", json!({"source": "clear"})))
    };
    let offer = offered("11");
    assert!(
        offer.contains("discount codes") && offer.contains("handoff-") && offer.contains("not a request"),
        "{offer}"
    );
    assert_eq!(offered("33"), "");

    let mut elsewhere = sandbox.sketch("s4");
    elsewhere.cwd = sandbox.home.join("shop-two").display().to_string();
    assert_eq!(sandbox.hook(&elsewhere, "SessionStart", json!({"source": "startup"})).out, "");
}

#[test]
fn validation_follows_a_projects_considerations() {
    let stops = |entry: &str| {
        let sandbox = Sandbox::new();
        let list = format!(
            "\u{feff}# Checks\r\n- id: other\r\n  severity: [3]\r\n- id: 'compaction_handling'\r\n  {entry}\r\n"
        );
        sandbox.write("shop/.claude/tools/amplihack/considerations.yaml", list);
        let mut sketch = working(&sandbox);
        sandbox.save(sketch.compact("auto", FORGETFUL).reply("Finished.", 30_000));
        [(); 2].map(|()| sandbox.hook(&sketch, "Stop", json!({})).out)
    };
    let [first, second] = stops("severity: blocker  # strict");
    let first: Value = serde_json::from_str(&first).unwrap();
    assert!(
        first["decision"] == "block"
            && [RULE, "1. ", "bypass"].iter().all(|words| first["reason"].to_string().contains(words))
    );
    assert_eq!(second, "");
    let [first, second] = stops("severity: warning");
    assert!(first.contains("lost 1 item") && !first.contains("decision") && second.is_empty(), "{first}");
    assert_eq!(stops("enabled: false"), ["", ""]);
}
