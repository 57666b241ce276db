use freeboard_core::advice::{Reminder, ReminderRules};

/// The calls, out of 110, after which it spoke on the call, and those after which it spoke at a
/// pause.
fn spoken(rules: &ReminderRules, percent: u64) -> (Vec<u64>, Vec<u64>) {
    let mut reminder = Reminder::default();
    let mut on_calls = Vec::new();
    let mut at_pauses = Vec::new();
    for call in 1..=110 {
        on_calls.extend(reminder.count("Edit", rules, "/compact").map(|_| call));
        at_pauses.extend(
            reminder
                .at_pause(percent, true, rules, "/compact")
                .map(|_| call),
        );
    }
    (on_calls, at_pauses)
}

#[test]
fn by_default_it_speaks_at_a_pause_from_fifty_calls_and_forty_per_cent() {
    assert_eq!(
        spoken(&ReminderRules::default(), 40),
        (vec![], vec![50, 75, 100])
    );
    assert_eq!(spoken(&ReminderRules::default(), 39), (vec![], vec![]));
}

#[test]
fn with_a_threshold_it_speaks_on_that_very_call() {
    let rules = ReminderRules {
        threshold: Some(42),
        ..ReminderRules::default()
    };
    assert_eq!(spoken(&rules, 1), (vec![42, 67, 92], vec![]));
    assert_eq!(
        spoken(
            &ReminderRules {
                every: 0,
                ..rules.clone()
            },
            90
        ),
        (vec![42], vec![])
    );
    assert_eq!(
        spoken(
            &ReminderRules {
                enabled: false,
                ..rules
            },
            90
        ),
        (vec![], vec![])
    );
}

#[test]
fn it_waits_for_a_stable_pause_and_names_the_count() {
    let mut reminder = Reminder::default();
    let rules = ReminderRules::default();
    for tool in ["Edit", "Read", "Write"].repeat(40) {
        reminder.count(tool, &rules, "/compact");
    }
    assert_eq!(reminder.at_pause(60, false, &rules, "/compact"), None);
    let message = reminder.at_pause(60, true, &rules, "/compact").unwrap();
    assert_eq!(
        message,
        "80 tool calls in this context, now 60% full: a good moment for /compact."
    );
    assert_eq!(reminder.at_pause(60, true, &rules, "/compact"), None);
}

#[test]
fn a_star_counts_every_tool() {
    assert!(
        ReminderRules {
            tools: "*".into(),
            ..ReminderRules::default()
        }
        .counts("Bash")
    );
    assert!(!ReminderRules::default().counts("TodoWrite"));
}
