use freeboard_core::advice::Advisor;
use freeboard_core::event::{Event, Via};
use freeboard_core::snapshot::{Range, State};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::session::{Session, TRIGGER};

fn holds(range: Range, truth: u64) -> bool {
    (range.low..=range.high).contains(&(truth as u32))
}

fn steady(turns: usize, grown: u64, seconds: i64, rest: i64) -> Session {
    let mut session = Session::default();
    session.turn(20_000, 5);
    for _ in 0..turns {
        session.wait(rest).turn(grown, seconds);
    }
    session
}

#[test]
fn a_steady_session_is_forecast_from_its_own_growth() {
    for (turns, grown, seconds) in [(20, 2_000, 120), (8, 15_000, 60), (12, 6_000, 20)] {
        let session = steady(turns, grown, seconds, 0);
        let left = (TRIGGER - session.gauge.tokens).div_ceil(grown);
        let forecast = session.forecast(State::Idle).unwrap();
        assert!(
            holds(forecast.prompts, left),
            "{left} prompts: {forecast:?}"
        );
        assert!(
            holds(forecast.minutes, left * seconds as u64 / 60),
            "{left} prompts: {forecast:?}"
        );
    }
}

#[test]
fn time_at_a_pause_is_not_working_time() {
    assert_eq!(
        steady(8, 9_000, 60, 7_200).forecast(State::Idle),
        steady(8, 9_000, 60, 0).forecast(State::Idle)
    );
}

#[test]
fn the_text_gives_prompts_at_a_pause_and_minutes_at_work() {
    let session = Session::at(80);
    assert_eq!(
        session.forecast(State::Idle).unwrap().text,
        "2–9 prompts left"
    );
    assert_eq!(
        session.forecast(State::Busy).unwrap().text,
        "about 5–25 min left"
    );
    assert_eq!(
        Session::at(99).forecast(State::Idle).unwrap().text,
        "1 prompt left"
    );
    assert_eq!(
        Session::at(99).forecast(State::Busy).unwrap().text,
        "under 2 min left"
    );
}

#[test]
fn there_is_nothing_to_forecast_with_no_reply_no_room_or_no_session() {
    assert_eq!(Session::default().forecast(State::Idle), None);
    assert_eq!(Session::at(100).forecast(State::Idle), None);
    assert_eq!(Session::at(50).forecast(State::Ended), None);
}

#[test]
fn long_turns_warn_at_a_pause_where_short_ones_do_not() {
    let long = steady(3, 32_000, 60, 0);
    let short = steady(48, 2_000, 60, 0);
    assert_eq!(long.gauge.tokens, short.gauge.tokens);
    assert!(long.advisor.next_turn_may_cross(&long.gauge, TRIGGER));
    assert!(!short.warns(State::Idle));
    assert!(!long.advisor.next_turn_may_cross(&long.gauge, 367_000));
}

#[test]
fn an_early_warning_stands_only_at_a_pause() {
    let mut session = steady(0, 0, 0, 0);
    session.prompt("Build it");
    assert!((0..8).all(|_| !session.reply(10_000).warns(State::Busy)));
    assert!(session.pause().warns(State::Unknown));
    assert_eq!(session.forecast(State::Idle).unwrap().prompts.low, 1);
    assert!(
        !session
            .prompt("And the rest")
            .reply(30_000)
            .warns(State::Busy)
    );
    assert!(session.pause().warns(State::Idle));
    assert!(!session.compact().warns(State::Busy));
    assert!(!session.warns(State::Idle));
}

#[test]
fn one_large_step_or_a_few_replies_are_no_pace() {
    assert!(!steady(2, 55_000, 60, 0).warns(State::Idle));
    let mut session = steady(5, 1_000, 60, 0);
    session.turn(200_000, 60);
    assert!(!session.advisor.next_turn_may_cross(&session.gauge, 367_000));
    session.turn(200_000, 60);
    assert!(session.advisor.next_turn_may_cross(&session.gauge, 867_000));
}

#[test]
fn the_first_reply_of_a_context_is_not_growth() {
    let mut session = Session::default();
    assert!(!session.turn(120_000, 5).warns(State::Idle));
    assert!(!session.compact().turn(80_000, 5).warns(State::Idle));
}

#[test]
fn the_course_stays_small() {
    let mut session = Session::at(10);
    for round in 0..200 {
        let prose: String = (0..60).map(|word| format!("w{round}x{word} ")).collect();
        session
            .turn(500, 9)
            .read(&format!("src/{round}.rs"), &prose)
            .edit(&format!("src/{round}/mod.rs"));
        session
            .say("Yes", Via::Answer(prose.clone()))
            .send(Event::Text(prose));
    }
    let size = serde_json::to_string(&session.advisor).unwrap().len();
    assert!(size < 4_000, "{size}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        cases: 128,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_history_gives_ordered_ranges_and_survives_saving(
        turns in prop::collection::vec((0..400_000u64, -900..9_000i64), 1..30),
        room in 1..900_000u64,
    ) {
        let mut session = Session::at(10);
        for (grown, seconds) in turns {
            session.turn(grown, seconds);
        }
        let json = serde_json::to_string(&session.advisor).unwrap();
        let saved: Advisor = serde_json::from_str(&json).unwrap();
        prop_assert_eq!(&saved, &session.advisor);
        for state in [State::Idle, State::Busy] {
            let trigger = session.gauge.tokens + room;
            let forecast = saved.forecast(&session.gauge, trigger, state).unwrap();
            prop_assert!(forecast.prompts.low <= forecast.prompts.high);
            prop_assert!(forecast.minutes.low <= forecast.minutes.high);
        }
    }
}
