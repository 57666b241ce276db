use freeboard_core::advice::Signal::*;
use freeboard_core::advice::Signals;
use freeboard_core::event::TaskStatus::{Active, Done, Open};
use freeboard_core::event::{Action, Ending, Event, Task, TaskChange};
use freeboard_core::snapshot::State;

use crate::session::{GREEN, RED, Session, TRIGGER};

fn edited(percent: u64) -> Session {
    let mut session = Session::at(percent);
    session.edit("src/codes.rs");
    session
}

#[test]
fn green_tests_are_a_good_moment_once_the_agent_stops() {
    let mut session = edited(70);
    session.run("cargo test", GREEN);
    for state in [State::Busy, State::Waiting, State::Ended, State::Unknown] {
        assert_eq!(session.advice(state), None);
    }
    assert_eq!(
        session
            .pause()
            .advice(State::Unknown)
            .unwrap()
            .message("/compact"),
        "Tests just passed: a good moment. After /compact, each prompt would resend about 57k \
         fewer tokens."
    );
    assert_eq!(session.prompt("Now the docs").advice(State::Idle), None);
}

#[test]
fn test_runs_are_judged_by_their_output() {
    let runs = [
        (
            "cd api && go test ./... 2>&1 | tail -5",
            "ok  \tshop/api\t0.2s",
            "ok  \tshop/db\t0.1s\nFAIL\tshop/api",
        ),
        (
            "CI=1 timeout 60 npm run test:unit",
            "Tests:  8 passed, 8 total",
            "Tests:  1 failed, 7 passed",
        ),
        (
            "uv run pytest -q",
            "== 4 passed in 0.1s ==",
            "== 4 passed, 2 errors in 0.1s ==",
        ),
        ("mix test", "9 tests, 0 failures", "9 tests, 1 failure"),
        ("node --test", "# pass 3\n# fail 0", "# pass 2\n# fail 1"),
        (
            "./gradlew test",
            "BUILD SUCCESSFUL in 2s",
            "BUILD FAILED in 2s",
        ),
    ];
    for (command, green, red) in runs {
        assert_eq!(
            edited(70).run(command, green).signals(),
            [TestsPassed],
            "{command}"
        );
        assert!(!edited(70).run(command, red).advisor.stable(), "{command}");
    }
    assert_eq!(
        edited(70)
            .run("cargo test", "Running in the background")
            .signals(),
        []
    );
}

#[test]
fn a_mention_of_a_command_is_not_a_run_of_it() {
    let mentions = [
        "echo 'cargo test; git commit'",
        "grep -r pytest .",
        "test -f a.txt",
        "npm install jest",
        "git commit --dry-run",
        "cat > notes <<'END'\ngit commit -m it's\ncargo test\nEND",
    ];
    for command in mentions {
        assert_eq!(edited(70).run(command, GREEN).signals(), [], "{command}");
    }
}

#[test]
fn a_commit_counts_only_if_it_was_made() {
    let command = "git add . && git -C shop commit -m \"$(cat <<'END'\nFix \"npm test\"\nEND\n)\" \
                   && git push";
    assert_eq!(
        edited(70)
            .fail(command, "[main 1a2b3c4] Fix\nrejected")
            .signals(),
        [Commit]
    );
    assert_eq!(edited(70).fail(command, "the hook refused").signals(), []);
    assert_eq!(
        edited(70)
            .run("git commit -m x | tail", "nothing to commit")
            .signals(),
        []
    );
}

#[test]
fn nothing_is_advised_while_tests_fail() {
    let mut session = edited(90);
    assert_eq!(
        session.run("cargo test", RED).commit().advice(State::Idle),
        None
    );
    assert_eq!(
        session
            .run("cargo test -p other", GREEN)
            .advice(State::Idle),
        None
    );
    assert_eq!(session.compact().prompt("Go on").commit().signals(), []);
    assert_eq!(
        session
            .edit("src/codes.rs")
            .run("cargo test codes", GREEN)
            .signals(),
        [TestsPassed]
    );
}

#[test]
fn nothing_is_advised_in_the_middle_of_edits_or_while_a_tool_waits() {
    assert_eq!(
        edited(90).commit().edit("src/cart.rs").advice(State::Idle),
        None
    );
    assert_eq!(
        edited(90).commit().call(Action::Other).advice(State::Idle),
        None
    );
    assert!(edited(90).advisor.stable());
    assert!(!edited(90).tasks(&[Active]).advisor.stable());
    assert!(
        !edited(90)
            .act(Action::Other, Ending::Refused, "")
            .advisor
            .stable()
    );
}

#[test]
fn a_turn_that_the_user_stopped_is_no_good_moment() {
    assert_eq!(edited(90).commit().send(Event::Pause).signals(), []);
    assert_eq!(
        edited(90)
            .commit()
            .act(Action::Other, Ending::Refused, "")
            .reply(0)
            .pause()
            .signals(),
        []
    );
    assert_eq!(edited(90).commit().pause().signals(), [Commit]);
}

#[test]
fn the_fuller_the_context_the_less_it_takes() {
    let advised = |session: &mut Session| session.advice(State::Idle).is_some();
    assert!(!advised(edited(55).run("cargo test", GREEN)));
    assert!(advised(edited(60).run("cargo test", GREEN)));
    assert!(advised(edited(55).commit()));
    assert!(!advised(edited(47).commit()));
    assert!(advised(edited(47).run("cargo test", GREEN).commit()));
    assert!(!advised(
        edited(39)
            .tasks(&[Open])
            .run("cargo test", GREEN)
            .commit()
            .tasks(&[Done])
    ));
}

#[test]
fn agreeing_signals_and_close_pauses_are_one_moment() {
    let mut session = edited(60);
    let first = session
        .run("cargo test", GREEN)
        .advice(State::Idle)
        .unwrap();
    let second = session
        .commit()
        .pause()
        .prompt("Fix the typo")
        .edit("a.md")
        .commit()
        .advice(State::Idle)
        .unwrap();
    assert_eq!(
        (second.moment, second.text.as_str()),
        (first.moment, "The work is committed: a good moment.")
    );
    let later = session
        .reply(20_000)
        .pause()
        .prompt("Commit")
        .commit()
        .advice(State::Idle)
        .unwrap();
    assert_ne!(later.moment, first.moment);
}

#[test]
fn a_signal_that_is_switched_off_says_nothing() {
    let mut session = edited(90);
    session.commit();
    let signals = Signals {
        commit: false,
        ..Signals::ALL
    };
    assert_eq!(
        session
            .advisor
            .advice(&session.gauge, TRIGGER, State::Idle, &signals),
        None
    );
}

#[test]
fn an_approved_plan_is_a_good_moment_until_the_first_edit() {
    let mut session = Session::at(45);
    session.edit("/home/a/plans/codes.md").send(Event::Plan {
        text: "1. Parse".into(),
        path: None,
    });
    assert!(
        session
            .advice(State::Busy)
            .unwrap()
            .text
            .starts_with("The plan is approved")
    );
    assert_eq!(session.edit("src/codes.rs").advice(State::Busy), None);
}

#[test]
fn exploring_is_a_good_moment_until_the_first_edit() {
    let mut session = Session::at(65);
    for file in 0..4 {
        assert_eq!(session.signals(), []);
        session
            .read(&format!("src/{file}.rs"), "text")
            .run("rg price src | head", "");
    }
    assert_eq!(session.signals(), [Exploration]);
    assert_eq!(session.edit("src/codes.rs").signals(), []);
}

#[test]
fn the_last_task_done_is_a_milestone() {
    let mut session = Session::at(70);
    let done = |id: &str| {
        Event::Tasks(TaskChange::Update {
            id: id.into(),
            text: None,
            status: Some(Done),
        })
    };
    for id in ["1", "2"] {
        session.send(Event::Tasks(TaskChange::Add(Task {
            id: id.into(),
            text: "Task".into(),
            status: Open,
        })));
    }
    assert_eq!(session.send(done("1")).signals(), []);
    assert_eq!(session.send(done("2")).signals(), [TasksDone]);
    assert_eq!(Session::at(70).tasks(&[Open]).tasks(&[]).signals(), []);
}

#[test]
fn a_change_of_task_or_of_area_is_a_switch() {
    assert_eq!(
        Session::at(70)
            .prompt("Good. Let's move on to the invoices.")
            .signals(),
        [NewTask]
    );
    assert_eq!(
        Session::at(70)
            .prompt("Don't move on to the invoices yet")
            .signals(),
        []
    );
    let mut session = edited(70);
    session
        .edit("src/a.rs")
        .edit("src/b.rs")
        .prompt("The page too")
        .edit("web/a.ts")
        .edit("web/b.ts")
        .edit("web/c.ts");
    assert_eq!(session.signals(), [NewArea]);
    assert_eq!(session.edit("src/a.rs").signals(), []);
}

#[test]
fn thrown_away_edits_are_an_abandoned_approach() {
    assert_eq!(
        edited(70)
            .run("cargo test", RED)
            .run("git reset --hard", "")
            .signals(),
        [Abandoned]
    );
    assert_eq!(
        edited(70).prompt("Scrap that, it is too slow").signals(),
        [Abandoned]
    );
    assert_eq!(
        edited(70).run("git checkout -- src/codes.rs", "").signals(),
        [Abandoned]
    );
    assert_eq!(
        edited(70).run("git checkout -- Cargo.lock", "").signals(),
        []
    );
    assert_eq!(edited(70).run("git restore --staged .", "").signals(), []);
    assert_eq!(
        Session::at(70)
            .run("git reset --hard origin/main", "")
            .signals(),
        []
    );
}

#[test]
fn a_compaction_or_rewind_ends_the_moment() {
    assert_eq!(edited(70).commit().compact().signals(), []);
    assert_eq!(
        edited(70)
            .commit()
            .send(Event::Rewind {
                after: 3,
                before: 11
            })
            .signals(),
        []
    );
}
