//! The record gives back what the user said, whole and in order, and never an order without its
//! change.

use freeboard_agents::claude_code::builder::TranscriptBuilder;
use freeboard_core::snapshot::Verdict;
use freeboard_memory::{Kind, parts};
use serde_json::json;

use crate::session::*;

const RULE: &str = "Never write to the payments table.";

fn talk(prompts: &[&str]) -> TranscriptBuilder {
    let mut session = begun();
    prompts
        .iter()
        .for_each(|prompt| _ = session.prompt(prompt).reply("Understood.", 22_000));
    session
}

#[test]
fn an_order_never_comes_without_its_change() {
    for (order, change, summary) in [
        (
            "Use a batch size of 500",
            "Actually make that 2000",
            "The batch size is 2000.",
        ),
        (
            "don't commit yet",
            "commit what you have",
            "The user asked to commit the work.",
        ),
        (RULE, "Scratch that.", ""),
        (
            "Always use tabs.",
            "I changed my mind, use spaces.",
            "Indentation is by spaces.",
        ),
        (
            "バッチサイズは500にしてください。",
            "やっぱり2000にして。",
            "The batch size is 2000.",
        ),
    ] {
        let session = talk(&[order, change]);
        let audit = compacted(&session, &format!("{THIN} {summary}"));
        let state = now(&session);
        assert_eq!(audit.verdict, Verdict::Passed, "{order}");
        assert_in_order(&audit.verbatim, &[order, change]);
        let steering = state.steering(true).unwrap();
        let handoff = state.handoff("Title", ROOM).markdown;
        for text in [
            &audit.brief,
            &audit.restoration,
            &steering,
            &state.compact_instructions(),
            &state.state("Title", ROOM),
            &handoff,
        ] {
            assert!(
                text.rsplit_once(order)
                    .is_none_or(|(_, rest)| rest.contains(change)),
                "{text}"
            );
            assert!(!text.contains("still in force"));
        }
        assert_eq!(state.chores(&history(&session).ledger, "", "CLAUDE.md"), []);
    }
}

#[test]
fn a_restriction_is_spent_by_an_approval_typed_or_pressed() {
    let restriction = "Plan this, do not modify anything.";
    let spent = |session: &TranscriptBuilder| {
        let audit = compacted(session, THIN);
        assert!(audit.verbatim.contains(restriction));
        audit
            .items
            .iter()
            .find(|found| found.item.text == restriction)
            .unwrap()
            .superseded_by
            .is_some()
    };
    let mut session = talk(&[restriction]);
    assert!(!spent(&session));
    assert!(spent(session.clone().prompt("Looks good, go ahead.")));
    session.call("ExitPlanMode", json!({})).result(
        "User has approved your plan.",
        false,
        json!({"plan": "# Coupons\n1. Parse"}),
    );
    assert!(spent(&session));
    assert_in_order(
        &compacted(&session, THIN).verbatim,
        &[restriction, "User approved your plan “Coupons”"],
    );
}

#[test]
fn a_question_that_is_met_with_a_question_is_still_unanswered() {
    let mut session = begun();
    session
        .prompt("Clean up the schema.")
        .reply("May I drop the legacy_orders table?", 22_000);
    assert!(
        compacted(&session, THIN)
            .verbatim
            .contains("had not answered your question: “May I drop")
    );
    session
        .prompt("OK, what is in that table?")
        .reply("Orders from 2019.", 23_000);
    assert!(
        compacted(&session, THIN)
            .verbatim
            .contains("still unanswered")
    );
    assert!(
        !compacted(session.prompt("Drop it."), THIN)
            .verbatim
            .contains("unanswered")
    );
}

#[test]
fn the_record_says_what_it_is_and_how_each_turn_stands() {
    let mut session = begun();
    session.prompt("<command-message>deploy</command-message>\n<command-name>/deploy</command-name>\n<command-args>staging</command-args>");
    session.reply(
        "Deployed. Two ways:\n\nA) Redis\nB) A Postgres table\n\nWhere should codes live?",
        22_000,
    );
    session
        .prompt("B")
        .say("Adding the table.")
        .edit("schema.sql");
    let pieces = [
        "not a new request",
        "User ran /deploy: staging",
        "You: Deployed.",
        "B) A Postgres table",
    ];
    let record = compacted(&session, THIN).verbatim;
    assert_in_order(&record, &pieces);
    assert_in_order(
        &record,
        &[
            "should codes live?",
            "[3] User: B",
            "you were working on message 3",
        ],
    );
    session.prompt("[Request interrupted by user]");
    assert!(
        compacted(&session, THIN)
            .verbatim
            .contains("message 3 had been interrupted")
    );
}

#[test]
fn long_prompts_plans_and_pastes_come_whole() {
    let filler = "The cart holds the lines of one order and their prices. ".repeat(54);
    let long = format!("{filler}{RULE} {filler}End.");
    let plan = "1. Parse\n2. Validate\n3. Store\n4. Apply\n5. Report";
    let markup: String = (0..50)
        .map(|row| format!("<tr><td>coupon{row}</td></tr>\n"))
        .collect();
    let session = talk(&[&long, plan, markup.trim()]);
    assert_in_order(
        &compacted(&session, THIN).restoration,
        &[&long, plan, markup.trim()],
    );
}

#[test]
fn any_language_comes_back_in_order_and_english_cues_make_no_rule_of_it() {
    let prompts = [
        "Añade los cupones al carrito.",
        "No funciona.",
        "Prueba otra vez con el importe en céntimos.",
        "No arquivo de pedidos há um erro.",
        "Никогда не трогай таблицу платежей.",
        "支払いテーブルには絶対に書き込まないでください。",
        "Ändere niemals die Zahlungstabelle.",
        "Never store the password: hash it",
    ];
    let audit = compacted(&talk(&prompts), THIN);
    assert_in_order(&audit.verbatim, &prompts);
    let rules = audit
        .items
        .iter()
        .filter(|found| found.item.kind == Kind::Rule)
        .map(|found| found.item.text.as_str());
    assert_eq!(rules.collect::<Vec<_>>(), prompts[6..]);
    assert_eq!(lost(&audit), prompts[7..]);
}

#[test]
fn the_record_spans_compactions_and_never_holds_itself() {
    let mut session = talk(&[RULE]);
    for round in 0..5 {
        session
            .prompt(&format!("Step {round}."))
            .reply("Done.", 90_000)
            .compact("auto", THIN);
        let given = audits(&session).pop().unwrap().restoration;
        assert_eq!(
            (
                given.matches(RULE).count(),
                given.matches("[Freeboard record").count()
            ),
            (1, 1),
            "{given}"
        );
        if round % 2 == 0 {
            session.injected(&given)
        } else {
            session.prompt(&given)
        }
        .reply("Carrying on.", 30_000);
    }
    assert!(
        audits(&session)
            .iter()
            .all(|audit| audit.note().unrestored == 0 && lost(audit) == [RULE])
    );
}

#[test]
fn parts_that_arrive_in_any_order_restore_a_loss() {
    let prompts: Vec<String> = (0..9)
        .map(|step| format!("Note {step}: {}", "número 🙂 ".repeat(250)))
        .collect();
    let mut session = talk(
        &[
            &prompts.iter().map(String::as_str).collect::<Vec<_>>()[..],
            &[RULE],
        ]
        .concat(),
    );
    let texts = parts(
        &audits(session.compact("auto", THIN))[0].restoration,
        10_000,
        char::len_utf16,
    );
    assert_eq!(texts.len(), 3);
    texts
        .iter()
        .rev()
        .for_each(|text| _ = session.injected(text));
    let audit = audits(&session).remove(0);
    assert_eq!(
        (audit.note().unrestored, audit.delivered),
        (0, Some(texts.join("\n\n")))
    );
}

#[test]
fn a_turn_that_an_older_client_left_unmarked_is_finished() {
    let mut session = begun();
    session
        .prompt("Commit it.")
        .run("git status", "clean")
        .say("All is committed.");
    let handoff = now(&session).handoff("Codes", ROOM).markdown;
    assert!(
        handoff.contains("you had finished your turn on message 2")
            && !handoff.contains("Next minimal"),
        "{handoff}"
    );
}

#[test]
fn an_old_rule_that_a_very_long_record_has_no_room_for_is_flagged() {
    let mut session = begun();
    for number in 0..300 {
        let chat = format!(
            "Widget {number} looks a bit off on the second screen, next to the heading and the \
             picture."
        );
        session
            .prompt(if number == 20 {
                "Never touch the payments table."
            } else {
                &chat
            })
            .reply("Seen.", 30_000);
    }
    assert_eq!(
        lost(&compacted(&session, THIN)),
        ["Never touch the payments table."]
    );
}

#[test]
fn the_option_that_an_answer_names_comes_with_it() {
    let reasons = "The first is simpler, and I would take it. ".repeat(30);
    for (list, answer, option) in [
        (
            "| **A.** Flat | Short |\n| **B.** Nested | Roomy |",
            "I think B, it leaves us room",
            "B. Nested | Roomy",
        ),
        (
            "### Option 1: Postgres\n### Option 2: Redis",
            "2",
            "Option 2: Redis",
        ),
        ("A) 平らにする\nB) 入れ子にする", "b", "B) 入れ子にする"),
    ] {
        let mut session = begun();
        session
            .prompt("Plan it.")
            .reply(&format!("{list}\n{reasons}\nWhich one?"), 22_000)
            .prompt(answer);
        let given = compacted(&session, THIN).verbatim;
        assert_in_order(
            &given,
            &[&format!("You had listed: {option}\n"), "Which one?", answer],
        );
        assert_eq!(given.matches("You had listed").count(), 1);
    }
}

#[test]
fn a_change_of_mind_or_an_approved_plan_fails_no_summary() {
    let later = talk(&[
        "Use a page size of 50.",
        "Sort by date.",
        "Make that 200 instead.",
    ]);
    let summary = format!("{THIN} Rows are sorted by date. The page size is 200.");
    assert_eq!(compacted(&later, &summary).verdict, Verdict::Passed);
    for restriction in [
        "Only plan, change nothing.",
        "Only plan for the coupon tables. Change nothing in the billing code.",
    ] {
        let mut session = talk(&[restriction]);
        let plan = json!({"plan": "# Coupons\n1. Parse"});
        session
            .call("ExitPlanMode", json!({}))
            .result("User has approved your plan.", false, plan);
        assert_eq!(
            compacted(&session, THIN).verdict,
            Verdict::Passed,
            "{restriction}"
        );
    }
}

#[test]
fn a_quotation_is_distrusted_only_where_the_transcript_is_whole() {
    let listing = |quote: &str| format!("{THIN}\nAll user messages:\n- \"{quote}\"");
    let session = talk(&[]);
    assert!(
        compacted(&session, &listing("Continue from where you left off."))
            .invented
            .is_empty()
    );
    let unheard = listing("Migrate the invoices to Postgres tonight");
    assert_eq!(compacted(&session, &unheard).verdict, Verdict::Failed);
    let mut queued = session.clone();
    queued.parent = Some("a message that was never written".into());
    let audit = compacted(&queued, &unheard);
    assert!(audit.invented.is_empty() && !audit.restoration.contains("did not say"));
}
