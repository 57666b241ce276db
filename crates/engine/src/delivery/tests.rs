//! Each row is a story: the inputs in order, and what the machine must say to each.

use freeboard_agents::Position;
use freeboard_core::event::Cause;
use freeboard_memory::{Dismissal, Item, Kind, Speaker, UserEdits, pin_note, withdrawn_note};
use jiff::Timestamp;

use super::*;

const NOTHING: Action = Action::Nothing;

fn announced() -> (Input, Action) {
    (
        Input::Announced {
            at: Position::default(),
            cause: Cause::Auto,
        },
        NOTHING,
    )
}

fn side_reply(text: &str) -> (Input, Action) {
    (Input::SideReply(Some(text.into())), NOTHING)
}

fn asked(part: u8) -> Input {
    Input::Asked {
        by: Asker::Part(part),
        at: Position::default(),
        due: true,
    }
}

fn resumed(part: u8) -> Input {
    Input::Asked {
        by: Asker::Part(part),
        at: Position::default(),
        due: false,
    }
}

fn rendered(texts: &[&str], pins: Option<&[Item]>) -> (Input, Action) {
    let texts = texts.iter().map(|text| text.to_string()).collect();
    (
        Input::Rendered {
            texts,
            number: 1,
            proof: Proof::Compaction,
            pins: pins.map(Vec::from),
        },
        NOTHING,
    )
}

fn seen(topic: Topic, sight: Sight) -> (Input, Action) {
    (Input::Seen { topic, sight }, NOTHING)
}

fn carrying() -> Input {
    Input::Carrying {
        at: Position::default(),
        measure: char::len_utf16,
    }
}

fn stored(pins: &[Item]) -> (Input, Action) {
    let edits = UserEdits {
        pins: pins.into(),
        ..UserEdits::default()
    };
    (
        Input::PinsRead {
            edits,
            mark: PinsMark::default(),
        },
        NOTHING,
    )
}

fn render(summary: Option<&str>) -> Action {
    Action::Render {
        summary: summary.map(String::from),
    }
}

fn give(text: &str) -> Action {
    Action::Give(text.into())
}

fn pin(text: &str, speaker: Speaker) -> Item {
    Item::pin(text, Kind::Rule, speaker, Timestamp::UNIX_EPOCH)
}

#[track_caller]
fn play(name: &str, story: Vec<(Input, Action)>) -> Delivery {
    let mut delivery = Delivery::default();
    for (place, (input, action)) in story.into_iter().enumerate() {
        assert_eq!(delivery.step(input), action, "{name}, step {place}");
        delivery = serde_json::from_value(serde_json::to_value(&delivery).unwrap()).unwrap();
    }
    delivery
}

#[test]
fn the_record_goes_out_once_and_again_only_where_it_went_missing() {
    let module = || Input::Asked {
        by: Asker::Module,
        at: Position::default(),
        due: true,
    };
    let table = [
        (
            "one side reply is the summary",
            vec![announced(), side_reply("S"), (asked(3), render(Some("S")))],
        ),
        (
            "two are not",
            vec![
                announced(),
                side_reply("S"),
                side_reply("T"),
                (asked(1), render(None)),
            ],
        ),
        (
            "one from before is not",
            vec![side_reply("S"), announced(), (asked(1), render(None))],
        ),
        (
            "the announcement was missed",
            vec![(asked(2), render(None))],
        ),
        (
            "a resume with nothing owed",
            vec![announced(), (resumed(1), NOTHING)],
        ),
        (
            "each hook gives its own part",
            vec![
                rendered(&["A", "B"], None),
                (asked(2), give("B")),
                (asked(3), NOTHING),
                (resumed(1), give("A")),
                (carrying(), NOTHING),
            ],
        ),
        (
            "a part whose hook never came",
            vec![
                rendered(&["A", "B"], None),
                (asked(1), give("A")),
                (carrying(), give("B")),
            ],
        ),
        (
            "the module carries it whole",
            vec![
                rendered(&["AB"], None),
                (module(), give("AB")),
                (asked(1), NOTHING),
                (asked(2), NOTHING),
            ],
        ),
        (
            "a further compaction",
            vec![
                rendered(&["A"], None),
                (asked(1), give("A")),
                (asked(1), render(None)),
            ],
        ),
        (
            "a repeated start",
            vec![
                rendered(&["A"], None),
                (asked(1), give("A")),
                (resumed(1), NOTHING),
            ],
        ),
        (
            "a missing part goes again, once",
            vec![
                rendered(&["A", "B"], None),
                (asked(1), give("A")),
                (asked(2), give("B")),
                seen(Topic::Record(1), Sight::Shown),
                seen(Topic::Record(2), Sight::Missing),
                (carrying(), give("B")),
                seen(Topic::Record(2), Sight::Missing),
                (carrying(), NOTHING),
            ],
        ),
        (
            "the compaction was called off",
            vec![
                rendered(&["A"], None),
                (asked(1), give("A")),
                seen(Topic::Record(1), Sight::Obsolete),
                (carrying(), NOTHING),
            ],
        ),
    ];
    for (name, story) in table {
        play(name, story);
    }
}

#[test]
fn the_agent_is_told_each_change_of_its_pins() {
    let old = pin("Use tabs.", Speaker::User);
    let new = pin("Use spaces.", Speaker::User);
    let olds = [old.clone()];
    let told = || (carrying(), give(&pin_note(&old)));
    let said = [Item {
        line: 4,
        ..old.clone()
    }];
    let dismissed = UserEdits {
        pins: said.to_vec(),
        dismissed: [(old.id.clone(), (Dismissal::Changed, 9))].into(),
    };
    let dismissed = (
        Input::PinsRead {
            edits: dismissed,
            mark: PinsMark::default(),
        },
        NOTHING,
    );
    let both = format!("{}\n\n{}", withdrawn_note(&old), pin_note(&new));
    let table = [
        (
            "once",
            vec![stored(&olds), told(), stored(&olds), (carrying(), NOTHING)],
        ),
        (
            "replaced",
            vec![
                stored(&olds),
                told(),
                stored(&[new]),
                (carrying(), give(&both)),
            ],
        ),
        (
            "removed before it was sent",
            vec![stored(&olds), stored(&[]), (carrying(), NOTHING)],
        ),
        (
            "the user's sentence, unpinned",
            vec![stored(&said), told(), stored(&[]), (carrying(), NOTHING)],
        ),
        (
            "the same, dismissed",
            vec![
                stored(&said),
                told(),
                dismissed,
                (carrying(), give(&withdrawn_note(&old))),
            ],
        ),
        (
            "the agent's own note",
            vec![
                stored(&[pin("It is flaky.", Speaker::Agent)]),
                (carrying(), NOTHING),
            ],
        ),
        (
            "the record held it",
            vec![
                stored(&olds),
                rendered(&[], Some(&olds)),
                stored(&olds),
                (carrying(), NOTHING),
            ],
        ),
        (
            "the record lacked it",
            vec![
                stored(&olds),
                told(),
                rendered(&[], None),
                stored(&olds),
                told(),
            ],
        ),
    ];
    for (name, story) in table {
        play(name, story);
    }
}

#[test]
fn a_pin_ends_as_delivered_failed_or_expired() {
    let pin = pin("Use tabs.", Speaker::User);
    let sent = || (carrying(), give(&pin_note(&pin)));
    let sighted = |sight| seen(Topic::Pin(pin.id.clone()), sight);
    let table = [
        (vec![sent()], false, PinDelivery::Waiting),
        (vec![], true, PinDelivery::Expired),
        (
            vec![sent(), sighted(Sight::Shown)],
            true,
            PinDelivery::Delivered,
        ),
        (
            vec![
                sent(),
                sighted(Sight::Missing),
                sent(),
                sighted(Sight::Missing),
            ],
            false,
            PinDelivery::Failed,
        ),
    ];
    for (mut story, ended, state) in table {
        story.insert(0, stored(std::slice::from_ref(&pin)));
        assert_eq!(play("a pin", story).of_pin(&pin.id, ended), state);
    }
}
