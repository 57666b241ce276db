//! `freeboard audit` as a person reads it.

use std::cmp::Reverse;

use freeboard_core::event::Cause;
use freeboard_core::snapshot::Verdict;
use freeboard_core::text::{clip, counted, grouped};
use freeboard_engine::Review;
use freeboard_memory::{Audit, Change, Finding, Kind, Speaker, Status};

use super::source;
use crate::style::{BAD, BOLD, DIM, GOOD, WARN};

/// How many items of a list that needs no action are shown without `--all`.
const SAMPLE: usize = 5;

pub fn write(review: &Review, all: bool) -> String {
    let last = review.compactions.len().saturating_sub(1);
    let mut parts: Vec<String> = review
        .compactions
        .iter()
        .enumerate()
        .map(|(index, audit)| compaction(audit, index == last, all))
        .collect();
    if parts.is_empty() {
        parts.push("This session has not been compacted.".into());
    }
    if review.crashed {
        parts.push("The audit met an internal error, so nothing was checked.".into());
    }
    if review.skipped_lines > 0 {
        parts.push(format!(
            "{} of the transcript could not be read.",
            counted(review.skipped_lines as usize, "line")
        ));
    }
    parts.join("\n\n")
}

/// An earlier compaction is past mending, so it gets its verdict and its sure losses alone.
fn compaction(audit: &Audit, latest: bool, all: bool) -> String {
    let mut text = format!("{}\n{}", detection(audit), verdict(audit));
    let mut list = |heading: &str, most: usize, wanted: &dyn Fn(&Finding) -> bool| {
        let mut found: Vec<&Finding> = audit
            .items
            .iter()
            .chain(&audit.invented)
            .filter(|found| wanted(found))
            .collect();
        found.sort_by_key(|found| (found.priority, Reverse(found.rank)));
        if !found.is_empty() && (all || most > 0) {
            text += &format!(
                "\n\n  {BOLD}{heading}{BOLD:#} {DIM}({}){DIM:#}",
                tally(&found)
            );
            let shown = if all {
                found.len()
            } else {
                most.min(found.len())
            };
            found[..shown]
                .iter()
                .for_each(|found| text += &row(found, all));
            if shown < found.len() {
                text += &format!(
                    "\n    {DIM}and {} more; --all lists them{DIM:#}",
                    found.len() - shown
                );
            }
        }
    };
    let sample = if latest { SAMPLE } else { 0 };
    let standing = |found: &Finding, status| found.status == status && found.dismissed.is_none();
    let invented = |found: &Finding| found.change == Some(Change::Invented);
    list("Missing", usize::MAX, &|found| {
        found.alarms() && found.change.is_none()
    });
    list("Changed", usize::MAX, &|found| {
        found.alarms() && found.change.is_some() && !invented(found)
    });
    list("Not said by you", usize::MAX, &|found| {
        found.alarms() && invented(found)
    });
    list("Present", sample, &|found| standing(found, Status::Kept));
    list("Unsure", 0, &|found| {
        found.dismissed.is_none() && found.status != Status::Kept && !found.alarms()
    });
    list("Dismissed", sample, &|found| found.dismissed.is_some());
    if latest || all {
        text += &block("Afterwards", afterwards(audit));
        let steps = (1..)
            .zip(&audit.recovery)
            .map(|(number, step)| format!("{number}. {}", step.text));
        text += &block("To recover", steps.collect());
    }
    text
}

fn detection(audit: &Audit) -> String {
    let facts = &audit.facts;
    let cause = match facts.cause {
        Cause::Auto => "automatic",
        Cause::Manual => "manual",
        Cause::Unknown => "cause not recorded",
    };
    let tokens = match (
        facts.pre_tokens.map(grouped),
        facts.post_tokens.map(grouped),
    ) {
        (Some(before), Some(after)) => format!("; {before} → {after} tokens"),
        (Some(before), None) => format!("; {before} tokens before"),
        _ => String::new(),
    };
    format!(
        "{BOLD}Compaction {} detected at turn {}{BOLD:#} {DIM}({}){DIM:#}\n  Removed {} ({}, {}){tokens}.",
        facts.number,
        grouped(facts.turn),
        source(cause, facts.at, facts.line),
        counted(facts.messages_removed as usize, "message"),
        counted(facts.turns_removed as usize, "turn"),
        counted(facts.prompts_removed as usize, "prompt"),
    )
}

fn verdict(audit: &Audit) -> String {
    let invented = audit.invented.iter().filter(|found| found.alarms()).count();
    let faults = [
        ("lost or changed", audit.alarms().count() - invented),
        ("invented", invented),
    ];
    let faults = faults
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(verb, count)| format!("{verb} {}", counted(*count, "item")));
    let faults = faults.collect::<Vec<_>>().join(" and ");
    let dismissed = audit
        .items
        .iter()
        .chain(&audit.invented)
        .any(|found| found.status == Status::Lost && found.dismissed.is_some());
    let needless = audit.alarms().any(|found| !found.restored);
    let mended = if needless {
        "restored or no longer needed"
    } else {
        "restored"
    };
    let (style, word, why) = match (audit.verdict, audit.note().unrestored) {
        (Verdict::Passed, _) if dismissed => (
            GOOD,
            "PASSED",
            "nothing was found wrong but what you dismissed".into(),
        ),
        (Verdict::Passed, _) => (
            GOOD,
            "PASSED",
            "nothing was found lost, changed or invented".into(),
        ),
        (Verdict::Unverifiable, _) => {
            (WARN, "UNVERIFIABLE", "the summary could not be read".into())
        }
        (Verdict::Failed, 0) => (
            WARN,
            "FAILED",
            format!("the summary {faults}, since {mended}"),
        ),
        (Verdict::Failed, open) => (
            BAD,
            "FAILED",
            format!("the summary {faults}, {open} not yet restored"),
        ),
    };
    format!("  {style}{word}{style:#}: {why}.")
}

/// `2 rules, 1 todo`.
fn tally(found: &[&Finding]) -> String {
    let count = |kind: Kind| found.iter().filter(|found| found.item.kind == kind).count();
    let kinds = Kind::ALL.into_iter().filter(|kind| count(*kind) > 0);
    kinds
        .map(|kind| counted(count(kind), kind.noun()))
        .collect::<Vec<_>>()
        .join(", ")
}

fn row(found: &Finding, whole: bool) -> String {
    let item = &found.item;
    let text = if whole || found.alarms() {
        item.wording()
    } else {
        clip(&item.text, 90).into()
    };
    let row = format!(
        "\n    {DIM}{}{DIM:#}  {:<11}  {text}",
        item.id,
        item.kind.noun()
    );
    if found.status == Status::Kept {
        return row;
    }
    let (who, change) = match (found.change, item.speaker) {
        (Some(Change::Invented), _) => ("the summary", None),
        (Some(Change::Negation), _) => ("you", Some("the summary turns it round")),
        (Some(Change::Number), _) => ("you", Some("the summary has another number")),
        (Some(Change::Name), _) => ("you", Some("the summary has another name")),
        (None, Speaker::User) => ("you", None),
        (None, Speaker::Agent) => ("the agent", None),
    };
    let remarks = [
        Some(source(who, item.at, item.line)),
        change.map(String::from),
        found
            .superseded_by
            .map(|line| format!("superseded on line {line}")),
        found
            .kept_by
            .map(|number| format!("compaction {number} kept it")),
        found.pinned.then(|| "pinned".into()),
        found.restored.then(|| "restored".into()),
        found.retired.then(|| "no longer stands".into()),
    ];
    format!(
        "{row}\n{:26}{DIM}{}{DIM:#}",
        "",
        remarks.into_iter().flatten().collect::<Vec<_>>().join("; ")
    )
}

fn afterwards(audit: &Audit) -> Vec<String> {
    let after = &audit.afterwards;
    let when = |line| match after.first_action {
        Some(action) if action < line => {
            format!("on line {line}, after it had acted on line {action}")
        }
        _ => format!("on line {line}, before its next action"),
    };
    let mut lines = Vec::new();
    lines.extend(
        after
            .briefed
            .map(|line| format!("The agent got the record {}.", when(line))),
    );
    lines.extend(
        after
            .read_state
            .map(|line| format!("The agent read the state {}.", when(line))),
    );
    if lines.is_empty() {
        lines.push(match after.first_action {
            Some(line) => format!("The agent acted on line {line} without the record."),
            None => "The agent has not had the record, and has not acted yet.".into(),
        });
    }
    lines.extend(after.retried.iter().map(|retry| {
        format!(
            "On line {} it ran a command again that had failed: {}",
            retry.line, retry.command
        )
    }));
    for (lead, names) in [
        ("It still uses", &after.identifiers_used),
        ("It has not used", &after.identifiers_unused),
    ] {
        if !names.is_empty() && after.first_action.is_some() {
            lines.push(format!("{lead}: {}", clip(&names.join(", "), 200)));
        }
    }
    lines
}

fn block(heading: &str, lines: Vec<String>) -> String {
    if lines.is_empty() {
        String::new()
    } else {
        format!(
            "\n\n  {BOLD}{heading}{BOLD:#}\n    {}",
            lines.join("\n    ")
        )
    }
}
