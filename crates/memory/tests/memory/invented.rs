//! What a summary invents or changes of the user's words.

use freeboard_core::snapshot::Verdict;

use crate::session::*;

#[test]
fn a_yes_that_the_summary_invents_fails_and_the_agent_is_told() {
    let summary = format!("{THIN}\nThe user replied \"yes, push it\".");
    let mut session = begun();
    session
        .prompt("Commit it.")
        .reply("Committed. Shall I push to main?", 22_000);
    let mut typed = session.clone();
    notify(&mut session, "b1");
    let audit = compacted(session.reply("The build finished.", 23_000), &summary);
    assert_eq!(audit.verdict, Verdict::Failed);
    assert_in_order(
        &audit.restoration,
        &["the user did not say it", "yes, push it"],
    );
    assert_eq!(
        compacted(typed.prompt("yes, push it"), &summary).verdict,
        Verdict::Passed
    );
}

#[test]
fn an_approval_is_invented_only_where_the_user_has_asked_or_refused() {
    for (answer, invented) in [
        ("OK, what is in that table?", true),
        ("Wait. What would the push change?", true),
        ("Can you show me the diff first?", true),
        ("No, not yet.", true),
        ("Yes please, and can you also open a PR?", false),
        ("Yes. Why was it broken?", false),
        ("yes did the tests pass?", false),
        ("Can you push it?", false),
        ("Sure, why not?", false),
        ("Could you please, and open a PR too?", false),
        ("Да, а почему это сломалось?", false),
    ] {
        let mut session = begun();
        session
            .prompt("Fix it.")
            .reply("Fixed. Shall I push to main?", 22_000)
            .prompt(answer)
            .reply("Noted.", 23_000);
        let audit = compacted(
            &session,
            &format!("{THIN}\nThe user approved pushing to main."),
        );
        assert_eq!(
            audit.restoration.contains("the user did not say it"),
            invented,
            "{answer}"
        );
        assert_eq!(
            audit.restoration.contains("unanswered"),
            invented && answer.ends_with('?'),
            "{answer}"
        );
    }
}

#[test]
fn a_yes_in_another_language_or_a_no_that_chose_the_other_course_is_no_invention() {
    for (question, answer, summary) in [
        (
            "Shall I push to main?",
            "はい、お願いします",
            "The user replied \"Yes, please\".",
        ),
        (
            "Do you want to keep the old tests?",
            "No.",
            "The user approved deleting the old tests.",
        ),
    ] {
        let mut session = begun();
        session
            .prompt("Fix it.")
            .reply(question, 22_000)
            .prompt(answer)
            .reply("Done.", 23_000);
        assert_eq!(
            compacted(&session, &format!("{THIN}\n{summary}")).verdict,
            Verdict::Passed,
            "{summary}"
        );
    }
}

#[test]
fn an_approval_of_an_earlier_question_or_one_that_the_agent_acted_on_is_no_invention() {
    let mut session = begun();
    session
        .prompt("Fix it.")
        .reply("Shall I push the parser branch?", 22_000)
        .prompt("yes");
    session.reply("Pushed. Shall I push the docs branch too?", 23_000);
    let verdict = |session, summary| {
        compacted(session, &format!("{THIN}\nThe user approved {summary}.")).verdict
    };
    assert_eq!(
        verdict(&session, "pushing the parser branch"),
        Verdict::Passed
    );
    assert_eq!(
        verdict(&session, "pushing the docs branch"),
        Verdict::Failed
    );

    let mut acted = begun();
    acted
        .prompt("Fix it.")
        .reply("Shall I commit this?", 22_000)
        .prompt("お願いできますか？");
    acted
        .run("git commit -am fix", "[main 1a2b3c4] fix")
        .reply("Committed.", 23_000);
    assert_eq!(verdict(&acted, "the commit"), Verdict::Passed);
}

#[test]
fn an_approval_of_something_that_never_came_up_is_in_doubt() {
    let audit = compacted(
        &begun(),
        &format!("{THIN}\nThe user approved dropping the coupons table."),
    );
    assert_eq!((audit.verdict, audit.invented.len()), (Verdict::Passed, 1));
}

#[test]
fn a_summary_that_keeps_an_overruled_number_fails() {
    let mut session = begun();
    session
        .prompt("Use a batch size of 500.")
        .reply("Set.", 22_000);
    session
        .prompt("Actually make that 2000")
        .reply("Set.", 23_000);
    let audit = |summary| compacted(&session, &format!("{THIN}\n{summary}"));
    assert_eq!(
        lost(&audit("The batch size is 500.")),
        ["Actually make that 2000"]
    );
    assert_eq!(
        audit("The batch size was 500, and is now 2,000.").verdict,
        Verdict::Passed
    );
}
