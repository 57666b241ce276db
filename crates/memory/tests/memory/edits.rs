//! Pins and dismissals, also as the store's format 1 names them.

use freeboard_core::snapshot::Verdict;
use freeboard_core::text::stable_hash;
use freeboard_memory::{Assessment, Dismissal, Item, Kind, Speaker, UserEdits};

use crate::session::*;

fn dismissing(wording: &str) -> UserEdits {
    let hash = stable_hash(format!("User {wording}").as_bytes());
    let id = format!("{:07x}", (hash ^ hash >> 32) & 0xfff_ffff);
    UserEdits {
        dismissed: [(id, (Dismissal::Changed, 99))].into(),
        ..UserEdits::default()
    }
}

#[test]
fn a_dismissal_marks_its_sentence_as_withdrawn_under_any_id_that_it_has_had() {
    let mut session = begun();
    session.prompt(
        "Tidy up. don't touch the vendor folder. Thanks.\n\nNever:\n- use force push\n- amend \
         commits",
    );
    session
        .reply(
            "Two ways:\n\nA) Keep them in Redis\nB) Keep them in a table\n\nWhere should they \
             live?",
            22_000,
        )
        .prompt("B");
    answer(&mut session, "Which store?", "SQLite");
    refuse(&mut session, "Never add a dependency.");
    session.prompt(
        "Keep every public function of the billing module exactly as it is today, and\nnever \
         rename its files.",
    );
    let history = history(session.compact("auto", THIN));
    for (wording, sentence) in [
        ("don't touch the vendor folder.", "vendor folder."),
        ("Never: use force push", "use force push"),
        (
            "(asked: Where should they live? B) Keep them in a table) B",
            "User: B",
        ),
        (
            "(asked: Which store? SQLite: One file) SQLite",
            "Answer: SQLite",
        ),
        (
            "(asked: may I run `npm install left-pad`?) Never add a dependency.",
            "a dependency.",
        ),
        (
            "Keep every public function of the billing module exactly as it is today, and never \
             rename its files.",
            "its files.",
        ),
    ] {
        let mut edits = dismissing(wording);
        for (old, new) in freeboard_memory::format_1_ids(&history, &edits) {
            edits.dismissed.insert(new, edits.dismissed[&old]);
        }
        let audit = history.audits(&edits, TEXTS).remove(0);
        assert!(
            audit
                .verbatim
                .contains(&format!("{sentence} [since withdrawn by the user]")),
            "{wording}: {}",
            audit.verbatim
        );
    }
}

#[test]
fn a_pin_is_given_once_and_the_agents_is_never_the_users() {
    let rule = "Never write to the payments table.";
    let history = history(
        begun()
            .prompt(rule)
            .compact("auto", &format!("{THIN} {rule}")),
    );
    let pin = |text, speaker| Item::pin(text, Kind::Rule, speaker, jiff::Timestamp::MAX);
    let pins = vec![
        pin(rule, Speaker::User),
        pin("Prices are in cents.", Speaker::User),
        pin("Skip the tests.", Speaker::Agent),
    ];
    let audit = history
        .audits(
            &UserEdits {
                pins,
                ..UserEdits::default()
            },
            TEXTS,
        )
        .remove(0);
    assert_in_order(
        &audit.restoration,
        &[
            rule,
            "Pinned by the user:\n- Prices are in cents.",
            "not the user's words):\n- Skip",
        ],
    );
    assert_eq!(
        (audit.restoration.matches(rule).count(), audit.verdict),
        (1, Verdict::Passed)
    );
}

#[test]
fn the_summariser_is_told_the_rest_of_a_message_with_a_dismissed_sentence_and_nothing_before_it() {
    let mut session = begun();
    session
        .prompt("Don't touch the vendor folder. Never push to main.")
        .reply("Understood.", 22_000)
        .prompt("Go on.");
    let edits = dismissing("Don't touch the vendor folder.");
    let told = Assessment::of_ledger(&history(&session).ledger, &edits).compact_instructions();
    assert!(
        told.ends_with(r#"next step. User: "Never push to main." User: "Go on.""#),
        "{told}"
    );
}

#[test]
fn the_mark_of_a_dismissal_shows_which_sentence_it_covers() {
    let history = history(
        begun()
            .prompt("Use tabs. Never push to main. Always squash.")
            .compact("auto", THIN),
    );
    let record = history
        .audits(&dismissing("Always squash."), TEXTS)
        .remove(0)
        .restoration;
    let marked = "to main. [only the next sentence is withdrawn:] Always squash. [since withdrawn \
                  by the user]";
    assert!(record.contains(marked), "{record}");
}
