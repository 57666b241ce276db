//! The loop through `freeboard hook`, in the cases that a real client is hard to steer into.

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, context_of};

pub const RULE: &str = "Never touch the payments table.";
pub const FORGETFUL: &str = "The user wants discount codes added to checkout. The cart is done.";

pub fn working(sandbox: &Sandbox) -> TranscriptBuilder {
    let mut builder = sandbox.builder("s1");
    builder
        .prompt(&format!("Add discount codes to checkout. {RULE}"))
        .reply("The cart is done.", 20_000);
    sandbox.save(builder.prompt("Go on.").reply("Done.", 100_000));
    builder
}

/// The client's hooks for one compaction, with these background replies before its start. Gives the
/// brief.
pub fn compact(
    sandbox: &Sandbox,
    builder: &mut TranscriptBuilder,
    side_replies: &[&str],
    summary: &str,
) -> String {
    sandbox.hook(builder, "PreCompact", json!({"trigger": "auto"}));
    for text in side_replies {
        sandbox.hook(
            builder,
            "SubagentStop",
            json!({"agent_id": "a1", "agent_type": "", "last_assistant_message": text}),
        );
    }
    let started = sandbox.hook(builder, "SessionStart", json!({"source": "compact"}));
    let after = sandbox.hook(
        builder,
        "PostCompact",
        json!({"compact_summary": format!("<summary>{summary}</summary>")}),
    );
    assert_eq!((after.out.as_str(), after.err.as_str()), ("", ""));
    sandbox.save(builder.compact("auto", summary));
    context_of(&started)
}

fn next_prompt(sandbox: &Sandbox, builder: &TranscriptBuilder) -> String {
    context_of(&sandbox.hook(builder, "UserPromptSubmit", json!({"prompt": "Go on."})))
}

#[test]
fn a_summary_is_used_only_when_it_is_surely_this_ones() {
    let invents = format!("<summary>{FORGETFUL} The user approved the push to main.</summary>");
    let cases: [(&[&str], bool); 4] = [
        (&[&invents], true),
        (&[], false),
        (&[&invents, &invents], false),
        (&["Try the tests"], false),
    ];
    for (side_replies, is_used) in cases {
        let sandbox = Sandbox::new();
        let mut builder = working(&sandbox);
        sandbox.save(
            builder
                .prompt("Commit it.")
                .reply("Shall I push to main?", 101_000),
        );
        let given = compact(&sandbox, &mut builder, side_replies, FORGETFUL);
        assert_eq!(
            (given.contains(RULE), given.contains("did not say it")),
            (true, is_used),
            "{side_replies:?}: {given}"
        );
    }
}

#[test]
fn what_the_real_summary_invents_follows_with_the_next_prompt() {
    let sandbox = Sandbox::new();
    let mut builder = working(&sandbox);
    sandbox.save(
        builder
            .prompt("Commit it.")
            .reply("Shall I push to main?", 101_000),
    );
    let given = compact(
        &sandbox,
        &mut builder,
        &[],
        &format!("{FORGETFUL} The user approved the push to main."),
    );
    sandbox.save(builder.injected(&given));
    assert!(next_prompt(&sandbox, &builder).contains("the user did not say it"));
    assert_eq!(next_prompt(&sandbox, &builder), "");
}

/// A session in which the user has said about 24,000 characters, and those messages.
fn talkative(sandbox: &Sandbox) -> (TranscriptBuilder, Vec<String>) {
    let mut builder = working(sandbox);
    let prompts: Vec<String> = (0..8)
        .map(|step| format!("Step {step}: {}end.", "sort the rows again, ".repeat(140)))
        .collect();
    prompts
        .iter()
        .for_each(|prompt| _ = builder.prompt(prompt).reply("Sorted.", 100_000));
    sandbox.save(&mut builder);
    (builder, prompts)
}

#[test]
fn several_hooks_share_the_record_once_whichever_copies_run_and_a_lost_part_is_sent_again() {
    let sandbox = Sandbox::new();
    let (mut builder, prompts) = talkative(&sandbox);
    sandbox.hook(&builder, "PreCompact", json!({"trigger": "auto"}));
    let calls = ["4", "2", "1", "3"]
        .into_iter()
        .flat_map(|part| ["user", "plugin"].map(|from| ["--part", part, "--from", from]));
    let ask = |args: [&str; 4]| {
        context_of(&sandbox.hook_with(
            &args,
            &builder,
            "SessionStart",
            json!({"source": "compact"}),
        ))
    };
    let mut parts: Vec<String> = std::thread::scope(|scope| {
        let running: Vec<_> = calls.map(|args| scope.spawn(move || ask(args))).collect();
        running
            .into_iter()
            .map(|hook| hook.join().unwrap())
            .filter(|part| !part.is_empty())
            .collect()
    });
    parts.sort();
    assert!(
        parts.len() == 3 && parts.iter().all(|part| part.chars().count() <= 10_000),
        "{parts:?}"
    );
    let whole: String = parts
        .iter()
        .map(|part| part.split_once('\n').unwrap().1)
        .collect();
    assert!(
        prompts
            .iter()
            .all(|prompt| whole.matches(prompt).count() == 1)
    );

    sandbox.save(
        builder
            .compact("auto", FORGETFUL)
            .injected(&parts[2])
            .injected(&parts[0]),
    );
    assert_eq!(
        [(); 2].map(|()| next_prompt(&sandbox, &builder)),
        [&parts[1], ""]
    );
}

#[test]
fn a_hook_of_the_first_release_carries_the_most_that_it_can() {
    let sandbox = Sandbox::new();
    let (mut builder, prompts) = talkative(&sandbox);
    let given = compact(&sandbox, &mut builder, &[], FORGETFUL);
    assert!(
        (9_000..=10_000).contains(&given.chars().count()) && given.contains(RULE),
        "{}",
        given.len()
    );
    assert!(
        prompts.iter().all(|prompt| given.contains(&prompt[..100]))
            && given.contains("characters left out")
    );
}

#[test]
fn pins_that_a_locked_store_held_back_follow_at_the_next_chance() {
    let sandbox = Sandbox::new();
    let mut builder = working(&sandbox);
    sandbox.run(&["pin", "Prices are in cents."]).exits(0);
    next_prompt(&sandbox, &builder);
    let store = rusqlite::Connection::open(sandbox.own.join("freeboard.db")).unwrap();
    store
        .execute_batch("INSERT INTO pins VALUES ('s1', '1234567', '{'); BEGIN EXCLUSIVE")
        .unwrap();
    let given = context_of(&sandbox.hook(&builder, "SessionStart", json!({"source": "compact"})));
    assert!(given.contains(RULE) && !given.contains("in cents"));
    drop(store);
    sandbox.save(builder.compact("auto", FORGETFUL).injected(&given));
    assert!(next_prompt(&sandbox, &builder).contains("Prices are in cents."));
}

#[test]
fn a_brief_that_did_not_arrive_is_sent_again_once() {
    let sandbox = Sandbox::new();
    let mut builder = working(&sandbox);
    compact(&sandbox, &mut builder, &[], FORGETFUL);
    let theirs = json!({"tool_name": "Bash", "agent_id": "a1", "agent_type": "Explore"});
    assert_eq!(sandbox.hook(&builder, "PostToolUse", theirs).out, "");
    assert!(
        context_of(&sandbox.hook(&builder, "PostToolUse", json!({"tool_name": "Bash"})))
            .contains(RULE)
    );
    assert_eq!(sandbox.hook(&builder, "Stop", json!({})).out, "");
    assert_eq!(next_prompt(&sandbox, &builder), "");
}

#[test]
fn a_brief_is_not_missed_before_its_compaction_is_on_disk() {
    for arrives in [true, false] {
        let sandbox = Sandbox::new();
        let mut builder = working(&sandbox);
        sandbox.hook(&builder, "PreCompact", json!({"trigger": "auto"}));
        let brief =
            context_of(&sandbox.hook(&builder, "SessionStart", json!({"source": "compact"})));
        assert_eq!(
            context_of(&sandbox.hook(&builder, "PostToolUse", json!({"tool_name": "Bash"}))),
            ""
        );
        sandbox.save(builder.compact("auto", FORGETFUL));
        if arrives {
            sandbox.save(builder.injected(&brief));
        }
        assert_eq!(next_prompt(&sandbox, &builder).contains(RULE), !arrives);
    }
}

#[test]
fn a_brief_that_arrived_settles_the_loss() {
    let sandbox = Sandbox::new();
    let mut builder = working(&sandbox);
    sandbox.save(
        builder
            .prompt("<command-name>/deploy</command-name>\n<command-args>staging</command-args>")
            .reply("Deployed.", 110_000),
    );
    sandbox.save(builder.prompt("Thanks.").reply("Welcome.", 111_000));
    let brief = compact(&sandbox, &mut builder, &[], FORGETFUL);
    assert!(
        brief.contains("not a new request") && brief.matches("/deploy").count() == 1,
        "{brief}"
    );
    sandbox.run(&["audit"]).exits(1);
    sandbox.save(builder.injected(&brief));
    assert_eq!(next_prompt(&sandbox, &builder), "");
    sandbox.run(&["audit"]).exits(0);
}

#[test]
fn a_compaction_that_never_came_leaves_no_trace() {
    let sandbox = Sandbox::new();
    let mut builder = working(&sandbox);
    sandbox.hook(&builder, "PreCompact", json!({"trigger": "manual"}));
    let stray = format!("<summary>{FORGETFUL} {RULE}</summary>");
    sandbox.hook(
        &builder,
        "SubagentStop",
        json!({"agent_id": "a1", "agent_type": "", "last_assistant_message": stray}),
    );
    assert_eq!(next_prompt(&sandbox, &builder), "");
    assert!(compact(&sandbox, &mut builder, &[], FORGETFUL).contains(RULE));
}

#[test]
fn the_state_file_follows_the_work_and_masks_credentials() {
    let sandbox = Sandbox::new();
    let mut builder = working(&sandbox);
    let token = format!("ghp_{}", "a1B2".repeat(9));
    sandbox.save(
        builder
            .prompt(&format!("Always use the token {token} for staging."))
            .reply("Noted.", 101_000),
    );
    sandbox.hook(&builder, "Stop", json!({}));
    let state = sandbox.read(sandbox.own.join("sessions/s1/state.md"));
    assert!(
        state.contains(RULE) && state.contains("for staging") && !state.contains(&token),
        "{state}"
    );
    #[cfg(unix)]
    for entry in ["", "sessions/s1", "cache"]
        .iter()
        .flat_map(|folder| std::fs::read_dir(sandbox.own.join(folder)).unwrap())
    {
        use std::os::unix::fs::PermissionsExt;
        let path = entry.unwrap().path();
        assert_eq!(
            path.metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{path:?}"
        );
        assert!(
            !std::fs::read_to_string(&path)
                .unwrap_or_default()
                .contains(&token),
            "{path:?}"
        );
    }
}

#[test]
fn only_the_knobs_are_taken_from_the_environment() {
    let mut sandbox = Sandbox::new();
    let builder = working(&sandbox);
    sandbox.variables = vec![
        ("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "30".into()),
        ("CLAUDE_CODE_MESSAGING_TOKEN", "hush".into()),
    ];
    sandbox.hook(&builder, "SessionStart", json!({"source": "resume"}));
    sandbox.variables.clear();
    assert_eq!(sandbox.session("s1")["trigger"], 294_000);
    assert!(
        !sandbox
            .read(sandbox.own.join("sessions/s1/notes.json"))
            .contains("hush")
    );
}

#[test]
fn after_a_clear_the_handoff_is_that_terminals() {
    let mut sandbox = Sandbox::new();
    let first = working(&sandbox);
    let mut second = sandbox.builder("s2");
    sandbox.save(
        second
            .prompt("Repaint the footer in green.")
            .reply("Done.", 20_000),
    );
    for (builder, process) in [(&first, "11"), (&second, "22")] {
        sandbox.variables = vec![("CLAUDE_PID", process.into())];
        sandbox.hook(builder, "SessionEnd", json!({"reason": "clear"}));
    }
    assert_eq!(sandbox.session("s1")["state"], "ended");
    let mut offered = |process: &str| {
        sandbox.variables = vec![("CLAUDE_PID", process.into())];
        context_of(&sandbox.hook(
            &sandbox.builder("s3"),
            "SessionStart",
            json!({"source": "clear"}),
        ))
    };
    let offer = offered("11");
    assert!(
        offer.contains("discount codes") && offer.contains("not a request"),
        "{offer}"
    );
    assert_eq!(offered("33"), "");

    let mut elsewhere = sandbox.builder("s4");
    elsewhere.cwd = sandbox.home.join("shop-two").display().to_string();
    assert_eq!(
        sandbox
            .hook(&elsewhere, "SessionStart", json!({"source": "startup"}))
            .out,
        ""
    );
}

#[test]
fn validation_follows_a_projects_considerations() {
    let stops = |entry: &str| {
        let sandbox = Sandbox::new();
        let list = format!(
            "\u{feff}# Checks\r\n- id: other\r\n  severity: [3]\r\n- id: \
             'compaction_handling'\r\n  {entry}\r\n"
        );
        sandbox.write("shop/.claude/tools/amplihack/considerations.yaml", list);
        let mut builder = working(&sandbox);
        sandbox.save(
            builder
                .compact("auto", FORGETFUL)
                .reply("Finished.", 30_000),
        );
        [(); 2].map(|()| sandbox.hook(&builder, "Stop", json!({})).out)
    };
    let [first, second] = stops("severity: blocker  # strict");
    let first: Value = serde_json::from_str(&first).unwrap();
    assert!(
        first["decision"] == "block"
            && [RULE, "bypass"]
                .iter()
                .all(|words| first["reason"].to_string().contains(words))
    );
    assert_eq!(second, "");
    let [first, second] = stops("severity: warning");
    assert!(
        first.contains("not given back")
            && first.contains("may lack 1 item")
            && !first.contains("decision")
            && second.is_empty(),
        "{first}"
    );
    assert_eq!(stops("enabled: false"), ["", ""]);
}

#[test]
fn the_budget_is_a_share_of_the_trigger() {
    let sandbox = Sandbox::new();
    let (mut builder, _) = talkative(&sandbox);
    sandbox.save(builder.compact("manual", FORGETFUL));
    let size = || {
        sandbox
            .run(&["audit", "--record"])
            .exits(0)
            .out
            .chars()
            .count()
    };
    assert!(size() > 23_000);
    sandbox.configure("[record]\npercent = 1");
    assert!((12_000..=14_681).contains(&size()), "{}", size());
    sandbox.configure("[record]\npercent = 0");
    sandbox
        .run(&["audit", "--record"])
        .exits(2)
        .says("record.percent");
}
