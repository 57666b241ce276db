//! `freeboard audit` as a person reads it.

use std::cmp::Reverse;

use freeboard_core::event::Cause;
use freeboard_core::snapshot::Verdict;
use freeboard_core::text::{clip, counted, grouped};
use freeboard_engine::Review;
use freeboard_memory::{Audit, Change, Finding, Kind, Speaker, Status};

use super::source;
use crate::style::{BAD, BOLD, DIM, GOOD};

/// How many items of a list that needs no action are shown without `--all`.
const SAMPLE: usize = 5;
/// The most characters that are shown of such an item, and of a list of names.
const ITEM_CHARS: usize = 90;
const NAMES_CHARS: usize = 200;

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
    let mut text = format!(
        "{}\n{}\n{}",
        detection(audit),
        given_back(audit),
        verdict(audit)
    );
    let list = |heading, most, wanted: &dyn Fn(&Finding) -> bool| {
        let findings = audit.items.iter().chain(&audit.invented);
        listing(
            heading,
            findings.filter(|found| wanted(found)).collect(),
            most,
            all,
        )
    };
    let sample = if latest { SAMPLE } else { 0 };
    let standing = |found: &Finding, status| found.status == status && found.dismissed.is_none();
    let invented = |found: &Finding| found.change == Some(Change::Invented);
    text += &list("The summary may lack", usize::MAX, &|found| {
        found.alarms() && found.change.is_none()
    });
    text += &list("It may have changed", usize::MAX, &|found| {
        found.alarms() && found.change.is_some() && !invented(found)
    });
    text += &list(
        "It may ascribe to you what you did not say",
        usize::MAX,
        &|found| found.alarms() && invented(found),
    );
    text += &list("Present", sample, &|found| standing(found, Status::Kept));
    text += &list("Unsure", 0, &|found| {
        found.dismissed.is_none() && found.status != Status::Kept && !found.alarms()
    });
    text += &list("Dismissed", sample, &|found| found.dismissed.is_some());
    if latest || all {
        text += &block("Afterwards", afterwards(audit));
        let steps = (1..)
            .zip(&audit.recovery)
            .map(|(number, step)| format!("{number}. {}", step.text));
        text += &block("To recover", steps.collect());
    }
    text
}

/// Findings under a heading, the most important first. It shows at most `most`, unless `all` are
/// asked for.
fn listing(heading: &str, mut findings: Vec<&Finding>, most: usize, all: bool) -> String {
    let shown = if all {
        findings.len()
    } else {
        most.min(findings.len())
    };
    if shown == 0 {
        return String::new();
    }
    findings.sort_by_key(|found| (found.priority, Reverse(found.rank)));
    let mut text = format!(
        "\n\n  {BOLD}{heading}{BOLD:#} {DIM}({}){DIM:#}",
        tally(&findings)
    );
    text.extend(findings[..shown].iter().map(|found| row(found, all)));
    let more = findings.len() - shown;
    if more > 0 {
        text += &format!("\n    {DIM}and {more} more; --all lists them{DIM:#}");
    }
    text
}

fn detection(audit: &Audit) -> String {
    let facts = &audit.facts;
    let cause = match facts.cause {
        _ if facts.instant => "instant",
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
        "{BOLD}Compaction {} detected at turn {}{BOLD:#} {DIM}({}){DIM:#}\n  Removed {} ({}, \
         {}){tokens}.",
        facts.number,
        grouped(facts.turn),
        source(cause, facts.at, facts.line),
        counted(facts.messages_removed as usize, "message"),
        counted(facts.turns_removed as usize, "turn"),
        counted(facts.prompts_removed as usize, "prompt"),
    )
}

/// The one fact about a compaction. All that follows it is the audit's guess.
fn given_back(audit: &Audit) -> String {
    if audit.is_given_back() {
        format!("  {GOOD}Given back{GOOD:#}: the record reached the agent.")
    } else {
        format!("  {BAD}Not given back{BAD:#}: the record has not reached the agent.")
    }
}

fn verdict(audit: &Audit) -> String {
    if audit.facts.instant {
        return "  No summary was written, so there is none to audit.".into();
    }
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
    let (word, why) = match (audit.verdict, audit.note().unrestored) {
        (Verdict::Passed, _) if dismissed => (
            "PASSED",
            "nothing was found wrong but what you dismissed".into(),
        ),
        (Verdict::Passed, _) => (
            "PASSED",
            "nothing was found lost, changed or invented".into(),
        ),
        (Verdict::Unverifiable, _) => ("UNVERIFIABLE", "the summary could not be read".into()),
        (Verdict::Failed, 0) => ("FAILED", format!("it may have {faults}, since {mended}")),
        (Verdict::Failed, open) => (
            "FAILED",
            format!("it may have {faults}, {open} not yet restored"),
        ),
    };
    format!("  {DIM}The audit of the summary, by word rules, {word}: {why}.{DIM:#}")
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
        clip(&item.text, ITEM_CHARS).into()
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
            lines.push(format!("{lead}: {}", clip(&names.join(", "), NAMES_CHARS)));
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
