use freeboard_memory::{
    Assessment, BRIEF_LIMIT, Dismissal, Ledger, UserEdits, VERBATIM_LIMIT, parts,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::session::*;

/// Pieces that the rules look for, in any order, among characters that change length with their
/// case.
const PIECES: &str = "never |don't |use |B|1. |- |A) |(b)|Option |```|`|\n|\n\n|\r\n|    |: |? |. \
                      |, |; |# |**|](|://|@|password=|Bearer |-----BEGIN PRIVATE KEY|-----END|git \
                      commit|cd x && |pytest| failed|PR #|12|/pull/|AB-1|notes.md|instead |the \
                      cart |your approval |acceptance criteria:\n|İ|ß|ẞ|é|支払|。|🙂|\u{202e}";

fn text() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(PIECES.split('|').collect::<Vec<_>>()).prop_map(String::from);
    let pieces = prop::collection::vec(
        prop_oneof![9 => piece, 1 => any::<char>().prop_map(String::from)],
        0..24,
    );
    (pieces, prop_oneof![9 => Just(1), 1 => Just(60)])
        .prop_map(|(pieces, times)| pieces.concat().repeat(times))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(3),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_session_gives_texts_within_their_limits_and_the_same_from_a_cache(
        steps in prop::collection::vec((0..12_u8, text(), text()), 0..24),
        query in text(),
        pause in any::<prop::sample::Index>(),
    ) {
        let mut session = empty();
        for (step, a, b) in &steps {
            match step {
                0 | 1 => _ = session.prompt(a),
                2 => _ = session.reply(a, 30_000).prompt(b),
                3 => _ = session.say(a).mid_turn(b),
                4 => _ = session.run(a, b),
                5 => _ = session.fail(a, b),
                6 => _ = session.edit(a),
                7 => refuse(&mut session, a),
                8 => answer(&mut session, a, b),
                9 => todos(&mut session, &[(a, "pending"), (b, "completed")]),
                10 => _ = session.injected(a),
                _ => _ = session.compact("auto", a),
            }
        }
        let entries = entries(&session.compact("auto", &query).take());
        let dismissed = [("0000000".into(), (Dismissal::Done, 1))].into();
        let edits = UserEdits { dismissed, ..UserEdits::default() };
        let whole = fold(&entries);
        let audits = whole.audits(&edits, TEXTS);
        for audit in &audits {
            prop_assert!(audit.brief.chars().count() <= BRIEF_LIMIT);
            prop_assert!(audit.verbatim.chars().count() <= VERBATIM_LIMIT);
            for part in parts(&audit.restoration, 10_000, char::len_utf16) {
                prop_assert!(part.encode_utf16().count() <= 10_000);
            }
        }

        let (before, after) = entries.split_at(pause.index(entries.len()));
        let cached = serde_json::to_string(&fold(before).ledger).unwrap();
        let mut resumed: Ledger = serde_json::from_str(&cached).unwrap();
        after.iter().for_each(|entry| resumed.apply(entry));
        let latest = |ledger: &Ledger| ledger.latest_audit(&edits, TEXTS.unwrap());
        prop_assert_eq!(latest(&resumed), latest(&whole.ledger));
        let handoff =
            |ledger: &Ledger| Assessment::of_ledger(ledger, &edits).handoff("Title", ROOM);
        prop_assert_eq!(handoff(&resumed), handoff(&whole.ledger));
        for budget in [3_000, 10_000] {
            let assessment = whole.ledger.latest_assessment(&edits).unwrap();
            let record = assessment.restoration(ROOM.within(budget), &[]);
            prop_assert!(record.encode_utf16().count() <= budget, "{}", record);
        }
    }
}
