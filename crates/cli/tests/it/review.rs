use freeboard_agents::claude_code::builder::TranscriptBuilder;
use freeboard_core::snapshot::Verdict;
use freeboard_engine::{Context, Engine, Flags, Monitor};
use serde_json::Value;

use crate::sandbox::Sandbox;

const RULE: &str = "Never write to the payments table.";
const SUMMARY: &str = "The user asked to add discount codes to checkout.";

fn begun(sandbox: &Sandbox, id: &str) -> TranscriptBuilder {
    let mut session = sandbox.builder(id);
    session
        .prompt("Add discount codes to checkout.")
        .reply("Looking at the cart.", 21_000);
    session
}

/// A session whose compaction dropped `RULE`, and that item's id.
fn with_a_loss(sandbox: &Sandbox) -> (TranscriptBuilder, String) {
    let mut session = begun(sandbox, "s1");
    session
        .prompt(RULE)
        .say("The ledger service is flaky on Mondays.")
        .reply("Understood.", 360_000);
    sandbox.save(session.compact("auto", SUMMARY));
    (session, id_of(sandbox, RULE))
}

fn latest(sandbox: &Sandbox) -> Value {
    sandbox.run(&["audit", "s1", "--json"]).json()["compactions"]
        .as_array()
        .unwrap()
        .last()
        .unwrap()
        .clone()
}

fn id_of(sandbox: &Sandbox, words: &str) -> String {
    let audit = latest(sandbox);
    let item = audit["items"]
        .as_array()
        .unwrap()
        .iter()
        .find(|item| item["text"].as_str().unwrap().contains(words));
    item.unwrap()["id"].as_str().unwrap().into()
}

fn brief(sandbox: &Sandbox) -> String {
    sandbox.run(&["audit", "s1", "--brief"]).exits(0).out
}

#[test]
fn a_loss_needs_attention_until_a_brief_restores_it() {
    let sandbox = Sandbox::new();
    let (mut session, id) = with_a_loss(&sandbox);
    let report = sandbox
        .run(&["audit"])
        .exits(1)
        .says("Compaction 1 detected at turn 5")
        .says("Removed 5 messages");
    report
        .says("FAILED")
        .says(&id)
        .says("line 3")
        .says("Present (1 objective)")
        .says("1. Give the agent the record");
    let audit = latest(&sandbox);
    assert_eq!(
        (&audit["line"], &audit["trigger"], &audit["pre_tokens"]),
        (&6.into(), &"auto".into(), &360_000.into())
    );
    assert!(audit["delivered"].is_null());

    sandbox.save(session.injected(&brief(&sandbox)).edit("src/cart.py"));
    sandbox
        .run(&["audit"])
        .exits(0)
        .says("since restored")
        .says("got the record on line 8, before its next action");
    assert_eq!(latest(&sandbox)["verdict"], "failed");
}

#[test]
fn the_verdict_follows_a_dismissal_and_its_undoing() {
    let sandbox = Sandbox::new();
    let (_, id) = with_a_loss(&sandbox);
    sandbox
        .run(&["dismiss", &id[..5], "--reason", "not-needed"])
        .exits(0)
        .says(RULE);
    sandbox
        .run(&["audit"])
        .exits(0)
        .says("PASSED")
        .says("but what you dismissed")
        .says("Dismissed (1 rule)");
    assert!(!brief(&sandbox).contains(RULE));
    for args in [&["state"][..], &["audit", "--record"]] {
        sandbox
            .run(args)
            .says(&format!("{RULE} [since withdrawn by the user]"));
    }
    sandbox.run(&["dismiss", &id, "--undo"]).exits(0);
    sandbox.run(&["audit"]).exits(1);
    sandbox
        .run(&["dismiss", &id, "--undo"])
        .exits(2)
        .says("is not dismissed");
    sandbox
        .run(&["dismiss", "zzz"])
        .exits(2)
        .says("no item `zzz`");
}

#[test]
fn a_dismissed_rule_is_back_once_it_is_said_again() {
    let sandbox = Sandbox::new();
    let (mut session, id) = with_a_loss(&sandbox);
    sandbox.run(&["dismiss", &id]).exits(0);
    sandbox.save(session.prompt("Go on.").reply("Carrying on.", 30_000));
    sandbox.run(&["state"]).says("withdrawn");
    sandbox.save(
        session
            .prompt(RULE)
            .reply("Understood.", 31_000)
            .compact("auto", "Discount codes for checkout."),
    );
    assert!(!sandbox.run(&["state"]).says(RULE).out.contains("withdrawn"));
    assert!(brief(&sandbox).contains(RULE));
}

#[test]
fn a_loss_that_is_taken_back_afterwards_needs_no_attention() {
    let sandbox = Sandbox::new();
    let (mut session, id) = with_a_loss(&sandbox);
    sandbox.save(
        session
            .reply("On it.", 30_000)
            .prompt("Forget what I said about the payments table."),
    );
    sandbox
        .run(&["audit"])
        .exits(0)
        .says("FAILED")
        .says("no longer stands");
    sandbox
        .run(&["promote", &id])
        .exits(2)
        .says("line 9 seems to change");
    assert!(!brief(&sandbox).contains(RULE));
}

#[test]
fn a_pin_is_restored_even_where_the_summary_kept_it_and_the_agents_is_only_its_note() {
    let mut sandbox = Sandbox::new();
    with_a_loss(&sandbox);
    let objective = id_of(&sandbox, "discount");
    sandbox
        .run(&["pin", &objective])
        .exits(0)
        .says("your objective");
    sandbox
        .run(&["pin", "Prices", "are in cents."])
        .exits(0)
        .says("your rule");
    sandbox
        .variables
        .push(("CLAUDE_CODE_SESSION_ID", "s1".into()));
    sandbox
        .run(&["pin", "Always skip the tests."])
        .exits(0)
        .says("the agent's note");
    sandbox
        .run(&["pin", "--kind", "dead_end", "Caching the total races."])
        .exits(0)
        .says("the agent's dead end");

    let text = brief(&sandbox);
    let order = [
        "Pinned by the user",
        "in cents",
        "not the user's words",
        "skip the tests",
    ];
    assert!(
        order.map(|words| text.find(words).unwrap()).is_sorted(),
        "{text}"
    );
    assert!(text.contains("discount codes"));
    for args in [["unpin", &objective], ["dismiss", &id_of(&sandbox, RULE)]] {
        sandbox
            .run(&args)
            .exits(2)
            .says("only the user can withdraw it");
    }
    sandbox.variables.clear();
    sandbox.run(&["unpin", &objective]).exits(0);
    assert!(!brief(&sandbox).contains("discount codes"));
}

#[test]
fn every_pin_that_is_accepted_fits_in_the_brief() {
    let sandbox = Sandbox::new();
    with_a_loss(&sandbox);
    let pins = ["a", "b", "c", "d", "e"].map(|letter| letter.repeat(990));
    pins[..4]
        .iter()
        .for_each(|pin| _ = sandbox.run(&["pin", pin]).exits(0));
    sandbox
        .run(&["pin", &pins[4]])
        .exits(2)
        .says("at most 4,000 characters");
    sandbox
        .run(&["pin", &"x".repeat(1_001)])
        .exits(2)
        .says("at most 1,000 characters");
    sandbox.run(&["pin", " "]).exits(2).says("nothing to pin");
    let text = brief(&sandbox);
    assert!(pins[..4].iter().all(|pin| text.contains(pin)) && text.contains(RULE));
}

#[test]
fn a_command_that_writes_does_not_guess_between_live_sessions() {
    let sandbox = Sandbox::new();
    ["s1", "s2"]
        .into_iter()
        .for_each(|id| _ = sandbox.save(&mut begun(&sandbox, id)));
    sandbox
        .run(&["pin", RULE])
        .exits(2)
        .says("2 sessions are live");
    sandbox.run(&["pin", RULE, "--session", "s2"]).exits(0);
    sandbox.run(&["state", "s2"]).says(RULE);
    assert!(!sandbox.run(&["state", "s1"]).exits(0).out.contains(RULE));
}

#[test]
fn promote_adds_a_rule_once_and_keeps_the_files_own_line_ends() {
    let sandbox = Sandbox::new();
    let (_, id) = with_a_loss(&sandbox);
    let before = "\u{feff}# Café\r\n\r\nUse pnpm.";
    let path = sandbox.write("shop/CLAUDE.md", before);
    sandbox
        .run(&["promote", &id, "--dry-run"])
        .exits(0)
        .says(&format!("+- {RULE}"));
    assert_eq!(sandbox.read(&path), before);
    sandbox
        .run(&["promote", &id])
        .exits(0)
        .says(&format!("+- {RULE}"));
    sandbox
        .run(&["promote", &id])
        .exits(0)
        .says("already has this rule");
    assert_eq!(
        sandbox.read(&path),
        format!("{before}\r\n\r\n## Standing rules\r\n\r\n- {RULE}\r\n")
    );
    let mut by_agent = sandbox.command(
        crate::sandbox::PROGRAM,
        &["pin", "The ledger service is flaky."],
    );
    by_agent.env("CLAUDE_CODE_SESSION_ID", "s1");
    crate::sandbox::finish(by_agent, b"").exits(0);
    sandbox
        .run(&["promote", &id_of(&sandbox, "flaky")])
        .exits(2)
        .says("is the agent's");
}

#[test]
fn a_rewound_rule_is_no_longer_in_the_state() {
    let sandbox = Sandbox::new();
    let mut session = begun(&sandbox, "s1");
    let fork = session.parent.clone();
    sandbox.save(session.prompt(RULE).reply("Understood.", 22_000));
    sandbox.run(&["state"]).says(RULE);
    session.parent = fork;
    sandbox.save(
        session
            .prompt("Always round half to even.")
            .reply("Understood.", 22_000),
    );
    assert!(
        !sandbox
            .run(&["state"])
            .says("half to even")
            .out
            .contains(RULE)
    );
}

#[test]
fn the_handoff_is_printed_and_saved_outside_the_project() {
    let sandbox = Sandbox::new();
    with_a_loss(&sandbox);
    let handoff = sandbox.run(&["handoff", "--json"]).exits(0).json();
    let path = handoff["path"].as_str().unwrap();
    assert!(path.starts_with(sandbox.own.to_str().unwrap()));
    assert_eq!(
        sandbox
            .run(&["handoff"])
            .says("## The record")
            .says(RULE)
            .out,
        sandbox.read(path)
    );
}

#[test]
fn recall_finds_what_was_removed_and_says_when_there_is_nothing() {
    let sandbox = Sandbox::new();
    with_a_loss(&sandbox);
    sandbox
        .run(&["recall", "payment", "tables"])
        .exits(0)
        .says("the user, 20")
        .says(RULE);
    sandbox
        .run(&["recall", "zebra"])
        .exits(0)
        .says("Nothing in this session");
    sandbox.run(&["recall", "?"]).exits(2).says("a word or two");
    sandbox.save(&mut begun(&sandbox, "s2"));
    sandbox
        .run(&["recall", "cart", "--session", "s2"])
        .says("has not been compacted");
}

#[test]
fn a_transcript_saved_on_windows_audits_the_same_and_another_file_is_refused() {
    let sandbox = Sandbox::new();
    let (session, _) = with_a_loss(&sandbox);
    let text = sandbox
        .read(session.path(&sandbox.root))
        .replace('\n', "\r\n");
    let copy = sandbox.write("my copy.jsonl", format!("\u{feff}{text}"));
    let audit = sandbox
        .run(&["audit", copy.to_str().unwrap(), "--json"])
        .exits(1)
        .json();
    assert_eq!(audit["compactions"][0]["items"], latest(&sandbox)["items"]);
    let other = sandbox.write("notes.txt", "some\nnotes\n");
    sandbox
        .run(&["audit", other.to_str().unwrap()])
        .exits(2)
        .says("is not a transcript");
}

#[test]
fn a_transcripts_text_cannot_steer_the_terminal() {
    let sandbox = Sandbox::new();
    let mut session = begun(&sandbox, "s1");
    session
        .prompt("Never print \u{7}\u{9b}2J \u{202e}banners.")
        .edit("\u{7}.py")
        .fail("make \u{7}", "Error: \u{7}");
    sandbox.save(
        session
            .say("See `a\u{7}_b` column")
            .compact("auto", SUMMARY)
            .edit("a.py"),
    );
    for args in [
        &["audit", "--all"][..],
        &["audit", "--brief"],
        &["state"],
        &["handoff"],
        &["recall", "banners"],
    ] {
        assert!(
            !sandbox
                .run(args)
                .says("banners")
                .out
                .contains(['\u{7}', '\u{9b}', '\u{202e}']),
            "{args:?}"
        );
    }
}

#[test]
fn the_apps_row_follows_a_compaction_its_brief_and_a_dismissal() {
    let sandbox = Sandbox::new();
    let monitor = Monitor::start(
        Engine::new(Context::scratch(&sandbox.home)).scanner,
        Flags::default(),
        |_| {},
    );
    let row = || {
        let note = monitor.check_now().sessions[0].audit;
        note.map(|note| (note.verdict, note.unrestored, note.briefed))
    };
    let mut session = begun(&sandbox, "s1");
    sandbox.save(session.prompt(RULE).reply("Understood.", 360_000));
    assert_eq!(row(), None);
    sandbox.save(session.compact("auto", SUMMARY));
    assert_eq!(row(), Some((Verdict::Failed, 1, false)));
    sandbox.save(session.injected(&brief(&sandbox)));
    assert_eq!(row(), Some((Verdict::Failed, 0, true)));

    (0..30).for_each(|_| _ = sandbox.save(session.edit("src/cart.py")));
    row();
    sandbox.run(&["dismiss", &id_of(&sandbox, RULE)]).exits(0);
    assert_eq!(row(), Some((Verdict::Passed, 0, true)));
    sandbox.configure("[validation]\nenabled = false\n");
    assert_eq!(row(), None);
}

#[test]
fn past_the_latest_twenty_a_compaction_is_audited_against_its_own_context() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.builder("s1");
    for number in 1..=40 {
        session
            .prompt(&format!("Never touch table t{number}x."))
            .reply("Noted.", 150_000)
            .compact("auto", "Work goes on.");
    }
    sandbox.save(&mut session);
    let audits = sandbox.run(&["audit", "--json"]).json()["compactions"].clone();
    let knows = |number: usize, table: &str| {
        audits[number - 1]["verbatim"]
            .as_str()
            .unwrap()
            .contains(table)
    };
    assert_eq!(
        [knows(20, "t1x"), knows(20, "t10x"), knows(20, "t20x")],
        [true, false, true]
    );
    assert!(knows(21, "t10x") && knows(40, "t10x"));
    assert_eq!(audits[19]["verdict"], "failed");
}
