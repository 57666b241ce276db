use freeboard_core::advice::Signal::*;
use freeboard_core::event::{Action, Event, Via};
use freeboard_core::snapshot::State;

use crate::session::{GREEN, RED, Session};

fn prose(topic: &str) -> String {
    (0..30).map(|step| format!("{topic} {step} ")).collect()
}

#[test]
fn files_read_again_count_only_if_unchanged_and_still_in_the_context() {
    let mut session = Session::at(70);
    session
        .read("a.rs", "one")
        .read("b.rs", "two")
        .read("c.rs", "three");
    let again = |session: &mut Session| {
        session
            .read("a.rs", "one")
            .read("b.rs", "two")
            .read("c.rs", "three")
            .signals()
    };
    assert_eq!(again(&mut session.clone()), [Rereading]);
    assert_eq!(again(session.clone().compact()), []);
    assert_eq!(
        session
            .read("a.rs", "one!")
            .read("b.rs", "two!")
            .read("c.rs", "three!")
            .signals(),
        []
    );
}

#[test]
fn a_failed_command_counts_when_nothing_was_done_about_it() {
    let mut session = Session::at(70);
    session.fail("make deploy", "no such target");
    assert_eq!(
        session
            .clone()
            .edit("Makefile")
            .fail("make deploy", "no such target")
            .signals(),
        []
    );
    assert_eq!(
        session
            .clone()
            .prompt("Try again")
            .fail("make deploy", "no such target")
            .signals(),
        []
    );
    assert_eq!(
        session
            .fail("make deploy", "no such target")
            .advice(State::Idle)
            .unwrap()
            .text,
        "The agent repeated a command that had failed: its context may be going stale."
    );
}

#[test]
fn staleness_waits_for_a_stable_pause_and_is_then_forgotten() {
    let mut session = Session::at(70);
    assert_eq!(
        session
            .fail("cargo test", RED)
            .fail("cargo test", RED)
            .pause()
            .signals(),
        []
    );
    session
        .prompt("Fix it")
        .edit("a.rs")
        .run("cargo test", GREEN);
    assert_eq!(session.signals(), [TestsPassed, RepeatedFailure]);
    assert_eq!(session.pause().prompt("Thanks").signals(), []);
}

#[test]
fn an_explanation_counts_when_it_is_nearly_the_same() {
    let mut session = Session::at(70);
    assert_eq!(
        session
            .send(Event::Text(prose("cache")))
            .send(Event::Text(prose("queue")))
            .signals(),
        []
    );
    assert_eq!(
        session
            .clone()
            .edit("cache.rs")
            .send(Event::Text(prose("cache")))
            .signals(),
        []
    );
    assert_eq!(
        session
            .send(Event::Text(format!("As I said: {}", prose("cache"))))
            .signals(),
        [RepeatedExplanation]
    );
}

#[test]
fn an_answered_question_counts_even_after_a_compaction() {
    let question = "Which database should the orders be stored in?";
    let ask = |question: &str| Action::Ask {
        questions: vec![question.into()],
    };
    let mut session = Session::at(70);
    session
        .say("SQLite", Via::Answer(question.into()))
        .compact();
    assert_eq!(
        session
            .call(ask("Which port should the server listen on?"))
            .reply(0)
            .signals(),
        []
    );
    assert_eq!(
        session
            .call(ask(&question.to_lowercase()))
            .reply(0)
            .signals(),
        [RepeatedQuestion]
    );
}

#[test]
fn a_question_in_prose_counts_unless_it_is_an_offer_or_went_unanswered() {
    let twice = |question: &str, answer: &str| {
        let asks = Event::Text(format!("The cart works. {question}"));
        Session::at(70)
            .send(asks.clone())
            .prompt(answer)
            .send(asks)
            .signals()
    };
    assert_eq!(
        twice("Which database should the orders be stored in?", "SQLite"),
        [RepeatedQuestion]
    );
    assert_eq!(
        twice(
            "Which database should the orders be stored in?",
            "What are the options?"
        ),
        []
    );
    assert_eq!(
        twice("Want me to commit and push these changes?", "Yes"),
        []
    );
    assert_eq!(
        twice("What would you like me to work on next?", "The docs"),
        []
    );
}
