//! Scores the judge on `cases.toml`. Every case must hold, so any regression fails.

use freeboard_memory::{Change, Status};
use serde::Deserialize;

use crate::session::*;

#[derive(Deserialize)]
struct Cases {
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    /// The user's messages in order. The first is the one that is judged.
    said: Vec<String>,
    /// The agent's last words.
    asked: Option<String>,
    summary: String,
    label: String,
}

#[test]
fn the_judge_agrees_with_every_label() {
    let Cases { cases } = toml_edit::de::from_str(include_str!("../cases.toml")).unwrap();
    let judged = |case: &Case| {
        let mut session = begun();
        case.said.iter().for_each(|text| {
            _ = session
                .prompt(text)
                .reply(case.asked.as_deref().unwrap_or("Understood."), 22_000)
        });
        let audit = compacted(&session, &format!("{THIN}\n{}", case.summary));
        let first = audit
            .items
            .iter()
            .find(|found| found.item.line == 3)
            .unwrap();
        match (first.status, first.change) {
            _ if audit.invented.iter().any(|found| found.alarms()) => "invented",
            _ if case.label == "quiet" && audit.alarms().count() == 0 => "quiet",
            _ if first.superseded_by.is_some() => "superseded",
            (Status::Kept, _) => "kept",
            (Status::Unsure, _) => "unsure",
            (_, Some(Change::Negation)) => "negation",
            (_, Some(Change::Number)) => "number",
            (_, Some(Change::Name)) => "name",
            _ => "lost",
        }
    };
    let wrong = cases.iter().filter(|case| judged(case) != case.label);
    let wrong: Vec<_> = wrong
        .map(|case| {
            format!(
                "{:?} | {}: {}, not {}",
                case.said,
                case.summary,
                judged(case),
                case.label
            )
        })
        .collect();
    assert!(
        wrong.is_empty(),
        "{} of {} cases:\n{}",
        wrong.len(),
        cases.len(),
        wrong.join("\n")
    );
}
