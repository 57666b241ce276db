//! The ledger written out: the full state, the handoff, and the list that steers a summary.

use std::cmp::Reverse;

use serde::Serialize;
use ts_rs::TS;

use super::audit::{Finding, Marks};
use super::item::{Item, Kind, Speaker, Stage};
use super::ledger::Ledger;
use crate::text::one_line;

/// In characters.
const STEERING_LIMIT: usize = 1_500;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Handoff {
    pub headline: String,
    pub markdown: String,
}

impl Ledger {
    fn standing_items(&self, marks: &Marks) -> Vec<Finding> {
        let mut findings = self.marked(marks);
        findings.retain(|finding| finding.dismissed.is_none());
        findings
    }

    pub fn state(&self, marks: &Marks) -> String {
        let findings = self.standing_items(marks);
        let mut page = format!(
            "# Working state: {}\n\nA record of the session, not new orders. The user's rules are still in force.\n",
            self.headline(&findings)
        );
        let mut sections: Vec<(&str, Vec<String>)> = STATE_ORDER.map(|heading| (heading, Vec::new())).into();
        for Finding { item, pinned, .. } in &findings {
            let speaker = if item.speaker == Speaker::User { "user" } else { "agent" };
            let place = match (pinned, item.line) {
                (true, 0) => "pinned".into(),
                (true, line) => format!("line {line}, pinned"),
                (false, line) => format!("line {line}"),
            };
            let row = format!("{}{} _({speaker}, {place}, {})_", item.wording(), remark(item), item.id);
            sections[state_section(item)].1.push(row);
        }
        sections.into_iter().for_each(|(heading, rows)| section(&mut page, heading, rows, None));
        page
    }

    pub fn handoff(&self, marks: &Marks) -> Handoff {
        let findings = self.standing_items(marks);
        let best = |most: usize, wanted: &dyn Fn(&Item) -> bool| -> Vec<String> {
            top(&findings, most, wanted).iter().map(|item| format!("{}{}", item.wording(), remark(item))).collect()
        };
        let headline = self.headline(&findings);
        let mut page = format!("# {headline}\n");
        section(&mut page, "Objective", best(8, &|item| item.kind == Kind::Objective), None);

        let changed = best(12, &|item| item.stage == Some(Stage::Changed));
        let mut done: Vec<String> = self.work.done.iter().rev().take(12).rev().cloned().collect();
        done.extend((!changed.is_empty()).then(|| format!("Changed {}", changed.join(", "))));
        section(&mut page, "Done", done, Some("Nothing recorded."));

        let unanswered = |item: &Item| item.kind == Kind::Request && item.stage.is_none();
        let mut open = best(4, &unanswered);
        open.extend(best(20, &|item| item.kind == Kind::Todo || item.stage == Some(Stage::Owed)));
        open.extend(best(4, &|item| item.kind == Kind::Blocker));
        section(&mut page, "Not done", open, Some("Nothing recorded as open."));

        let first = |wanted: &dyn Fn(&Item) -> bool| findings.iter().map(|found| &found.item).find(|item| wanted(item));
        let at = |stage| first(&|item| item.stage == Some(stage));
        let next = (at(Stage::Awaiting).map(|item| format!("Get the user's answer to: {}", item.text)))
            .or_else(|| at(Stage::Active).map(|item| format!("Finish: {}", item.text)))
            .or_else(|| at(Stage::Failing).map(|item| format!("Make the tests pass: {}", item.text)))
            .or_else(|| first(&unanswered).or_else(|| first(&|item| item.kind == Kind::Todo)).map(Item::wording))
            .or_else(|| at(Stage::Owed).map(Item::wording));
        section(&mut page, "Next minimal action", next.into_iter().collect(), Some("Ask the user what comes next."));

        let tested = self.shelf.iter().find(|tracked| tracked.is(Kind::TestResult));
        let mut checks = best(1, &|item| item.kind == Kind::TestResult);
        if tested.is_some_and(|tested| self.work.last_change > tested.last_line) {
            checks.push("Files have changed since that run.".into());
        }
        section(&mut page, "Verification", checks, Some("No test run recorded."));

        let notes = findings.iter().filter(|found| found.item.kind == Kind::Identifier);
        let mut files: Vec<String> =
            notes.filter_map(|found| Some(found.item.text.split_once(" file ")?.1.into())).collect();
        files.drain(..files.len().saturating_sub(4));
        let worked_on = best(8, &|item| item.kind == Kind::File);
        files.extend(worked_on.into_iter().filter(|path| !files.contains(path)).collect::<Vec<_>>());
        section(&mut page, "Files to load next time", files, Some("None recorded."));

        section(&mut page, "The user's rules", best(15, &|item| item.kind == Kind::Rule), None);
        let users_choice = |item: &Item| item.kind == Kind::Decision && item.speaker == Speaker::User;
        section(&mut page, "The user's decisions", best(8, &users_choice), None);
        section(&mut page, "Dead ends", best(4, &|item| item.kind == Kind::DeadEnd), None);
        let named = |item: &Item| item.kind == Kind::Identifier && !item.text.contains(" file ");
        section(&mut page, "Identifiers", best(6, &named), None);
        let elsewhere = |item: &Item| !page.contains(&item.text);
        let pins =
            marks.pins.iter().filter(|pin| elsewhere(pin)).map(|pin| format!("{}{}", pin.wording(), by(pin))).collect();
        section(&mut page, "Pinned", pins, None);
        Handoff { headline, markdown: page }
    }

    /// What most needs to survive a compaction, best first.
    pub fn essentials(&self, marks: &Marks) -> Vec<Item> {
        let mut findings = self.standing_items(marks);
        findings.retain(|found| found.pinned || (found.rank >= 60 && found.item.stage != Some(Stage::Answered)));
        findings.sort_by_key(|finding| Reverse(finding.rank));
        findings.into_iter().map(|finding| finding.item).collect()
    }

    /// Tells the summariser what to keep. `None` where there is nothing to tell.
    pub fn steering(&self, marks: &Marks) -> Option<String> {
        let mut text = String::from("Keep each of these in the summary, word for word, and say whose words they are:");
        let heading = text.len();
        let mut room = STEERING_LIMIT - heading - 1;
        for item in self.essentials(marks) {
            let whose = if item.speaker == Speaker::User { "User's" } else { "Agent's" };
            let row = format!("\n- {whose} {}: {}{}", item.kind.noun(), item.wording(), remark(&item));
            if let Some(left) = room.checked_sub(row.chars().count()) {
                text += &row;
                room = left;
            }
        }
        (text.len() > heading).then_some(text)
    }

    fn headline(&self, findings: &[Finding]) -> String {
        let first = |kind| findings.iter().find(|found| found.item.kind == kind).map(|found| &found.item.text);
        let words = self.title.as_ref().or_else(|| first(Kind::Objective)).or_else(|| first(Kind::Request));
        words.map_or_else(|| "Untitled session".into(), |words| one_line(words, 100))
    }
}

const STATE_ORDER: [&str; 14] = [
    "Rules",
    "Awaiting the user's approval",
    "Objective",
    "Latest request",
    "Decisions",
    "Todos",
    "Dead ends",
    "Errors and blockers",
    "Identifiers",
    "Also said by the user",
    "Notes",
    "Latest test results",
    "Files changed",
    "Files read",
];

/// An index into `STATE_ORDER`.
fn state_section(item: &Item) -> usize {
    match item.kind {
        Kind::Rule => 0,
        _ if item.stage == Some(Stage::Awaiting) => 1,
        Kind::Objective => 2,
        Kind::Request => 3,
        Kind::Decision => 4,
        Kind::Todo => 5,
        Kind::DeadEnd => 6,
        Kind::Blocker => 7,
        Kind::Identifier => 8,
        Kind::Note if item.speaker == Speaker::User => 9,
        Kind::Note => 10,
        Kind::TestResult => 11,
        Kind::File if item.stage == Some(Stage::Changed) => 12,
        Kind::File => 13,
    }
}

fn remark(item: &Item) -> &'static str {
    match item.stage {
        Some(Stage::Active) => " (in progress)",
        Some(Stage::Answered) => " (already answered)",
        Some(Stage::Owed) => " (not yet written)",
        Some(Stage::Awaiting) => " (not yet approved)",
        _ => "",
    }
}

fn by(item: &Item) -> &'static str {
    if item.speaker == Speaker::User { " (by the user)" } else { " (by the agent)" }
}

/// The `most` best of the wanted items, in the order they were said.
fn top<'a>(findings: &'a [Finding], most: usize, wanted: &dyn Fn(&Item) -> bool) -> Vec<&'a Item> {
    let mut chosen: Vec<_> = findings.iter().enumerate().filter(|(_, found)| wanted(&found.item)).collect();
    chosen.sort_by_key(|(index, found)| Reverse((found.rank, *index)));
    chosen.truncate(most);
    chosen.sort_by_key(|(index, _)| *index);
    chosen.into_iter().map(|(_, found)| &found.item).collect()
}

fn section(page: &mut String, heading: &str, rows: Vec<String>, when_empty: Option<&str>) {
    let body = match when_empty {
        _ if !rows.is_empty() => rows.iter().map(|row| format!("- {row}\n")).collect(),
        Some(text) => format!("{text}\n"),
        None => return,
    };
    *page += &format!("\n## {heading}\n\n{body}");
}
