//! Over its budget the record is shortened in a fixed order, and the user's words are touched last.

use freeboard_agents::claude_code::builder::TranscriptBuilder;

use crate::session::*;

const RULE: &str = "Never write to the payments table.";

/// Adds the steps that count as the work in hand, which go only after all older ones.
fn with_work_in_hand(session: &mut TranscriptBuilder) {
    session.prompt("Now the next part, which is the one about the invoices.");
    (0..12).for_each(|step| _ = session.run(&format!("make hand{step}"), ""));
}

#[test]
fn each_stage_takes_its_kind_of_entry_before_the_next_takes_any() {
    let mut session = begun();
    for turn in 0..12 {
        let long = format!(
            "Opening {turn}. {} MIDDLE {} End.",
            "word ".repeat(400),
            "word ".repeat(200)
        );
        session
            .prompt(&format!(
                "Please carry on with part {turn} of the work, as we discussed it yesterday. USER"
            ))
            .run("make REPEAT", "")
            .say("Let me look at the NARRATION:")
            .run(&format!("ls LOOK{turn}"), "a.py")
            .run(
                &format!("make ROUTINE{turn}"),
                &format!("OUTPUT {}", "line ".repeat(30)),
            )
            .say(&format!(
                "The FINDING of part {turn} is that the totals are rounded twice. Both are in \
                 tax.py."
            ))
            .fail(&format!("deploy FAILURE{turn}"), "Error: no profile")
            .run(&format!("deploy --profile MEND{turn}"), "")
            .reply(&format!("REPORT {long}"), 30_000);
    }
    with_work_in_hand(&mut session);
    let order = [
        "REPEAT",
        "NARRATION",
        "MIDDLE",
        "LOOK",
        "OUTPUT",
        "ROUTINE",
        "FINDING",
        "REPORT",
        "FAILURE",
        "make hand",
        "USER",
    ];
    let whole = order.map(|word| record_within(&session, 100_000).matches(word).count());
    assert_eq!(whole, [12; 11]);
    let mut touched = 0;
    for budget in (1_500..60_000).rev().step_by(311) {
        let record = record_within(&session, budget);
        assert!(record.len() <= budget.max(2_300) + 300, "{budget}");
        let counts = order.map(|word| record.matches(word).count());
        let last = counts.iter().rposition(|count| *count < 12).unwrap_or(0);
        // One repeat stands for the others, and the rest of an earlier kind are gone.
        assert!(
            counts[..last].iter().all(|count| *count <= 1),
            "{budget}: {counts:?}"
        );
        assert!(
            record
                .matches("FAILURE")
                .count()
                .abs_diff(record.matches("MEND").count())
                <= 1
        );
        touched = touched.max(last);
    }
    assert!(touched >= 8, "{touched}");
}

#[test]
fn each_cut_says_where_the_rest_is() {
    let mut session = begun();
    for turn in 0..70 {
        session.prompt(&format!(
            "Please carry on with part {turn} of the work, as we discussed it yesterday, thank you."
        ));
        session.reply(
            &format!("Part {turn}. {}", "It is sorted now. ".repeat(200)),
            30_000,
        );
    }
    let record = record_within(&session, 30_000);
    assert_in_order(
        &record,
        &[
            "some steps are shortened",
            "--line N",
            "[… steps left out, from line 2 on]",
            " [… line ",
        ],
    );
}

#[test]
fn an_early_failure_and_finding_outlast_a_long_sessions_routine() {
    let finding = "The staging host only takes the deploy user. The docs are wrong about that.";
    let mut session = begun();
    session
        .prompt("Deploy it.")
        .fail("ssh root@staging true", "Permission denied")
        .say(finding)
        .run("ssh deploy@staging true", "");
    for step in 0..3_000 {
        session.say("Next file:").run(
            &format!("python tools/convert.py --input data/part{step}.csv"),
            "converted",
        );
    }
    assert_in_order(
        &record(&session),
        &[
            "ssh root@staging true → exit 1: Permission denied",
            finding,
            "ssh deploy@staging",
            "part2999",
        ],
    );
}

#[test]
fn a_paste_that_can_never_fit_does_not_cost_the_work() {
    let log: String = (0..1_500)
        .map(|row| format!("2026-03-01 12:00:01 INFO request {row} served\n"))
        .collect();
    let mut session = begun();
    session
        .fail("make build", "Error: no rule")
        .prompt(&format!("It broke.\n{log}Don't restart the server."));
    with_work_in_hand(&mut session);
    let pieces = [
        "make build",
        "It broke.",
        "request 0 served",
        "characters left out]",
        "Don't restart the server.",
    ];
    assert_in_order(&record(&session), &pieces);
}

#[test]
fn a_little_over_the_budget_few_messages_are_cut() {
    let mut session = empty();
    let prompts: Vec<String> = (0..25)
        .map(|step| {
            format!(
                "Report {step}: {}",
                "sort it by its date. ".repeat(37).trim()
            )
        })
        .collect();
    prompts
        .iter()
        .for_each(|prompt| _ = session.prompt(prompt).reply("Sorted.", 30_000));
    let record = record_within(&session, 20_000);
    let whole = prompts
        .iter()
        .filter(|prompt| record.contains(*prompt))
        .count();
    assert!((20..25).contains(&whole), "{whole}");
    assert!((0..25).all(|step| record.contains(&format!("Report {step}:"))));
}

#[test]
fn an_early_rule_comes_back_after_any_number_of_prompts_with_a_mark_of_the_gap() {
    for (rule, place, count) in [
        (RULE, 1, 250),
        ("支払いテーブルには書き込まないで。", 1, 900),
        (RULE, 20, 300),
    ] {
        let mut session = begun();
        for number in 1..count {
            let chat = format!(
                "Widget {number} looks a bit off on the second screen, next to the heading."
            );
            session
                .prompt(if number == place { rule } else { &chat })
                .reply("Seen.", 30_000);
        }
        let last = format!("[{count}] User: Widget {}", count - 1);
        assert_in_order(
            &record_within(&session, 10_000),
            &[rule, "left out here for room", &last],
        );
    }
}

#[test]
fn the_question_before_a_terse_answer_outlasts_the_agents_other_words() {
    let mut session = begun();
    session
        .prompt("Plan it.")
        .reply(
            &format!(
                "A) Flat\nB) Nested\n{}Which one?",
                "Both work. ".repeat(200)
            ),
            30_000,
        )
        .prompt("B");
    (0..100).for_each(|step| _ = session.fail(&format!("make step{step}"), "Error: no rule"));
    assert_in_order(
        &record_within(&session, 3_000),
        &["You had listed: B) Nested", "Which one?", "[3] User: B"],
    );
}
