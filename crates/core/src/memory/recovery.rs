//! What the user can do about each kind of loss.

use serde::Serialize;
use ts_rs::TS;

use super::audit::Finding;
use super::item::Kind;
use crate::snapshot::Verdict;

/// From this compaction on, each summary is a summary of summaries.
const REPEATED: u32 = 3;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "RecoveryStep")]
pub struct Step {
    pub text: String,
    /// Ready to paste to the agent.
    pub paste: Option<String>,
}

pub(super) fn steps(items: &[Finding], objective: &str, verdict: Verdict, number: u32) -> Vec<Step> {
    let lost = |kind: Kind| {
        let lost = items.iter().filter(|found| found.is_unrestored() && found.item.kind == kind);
        Some(lost.map(|found| format!("\n- {}", found.item.wording())).collect::<String>())
            .filter(|list| !list.is_empty())
    };
    let mut steps = Vec::new();
    let mut add = |text: &str, paste: Option<String>| steps.push(Step { text: text.into(), paste });
    if verdict == Verdict::Unverifiable && !items.iter().any(|found| found.restored) {
        add("The summary could not be read. Give the agent the brief, or have it run `freeboard state`.", None);
    }
    if let Some(list) = lost(Kind::Rule) {
        add("Repeat your rules to the agent.", Some(format!("These rules still apply:{list}")));
        add("Keep a rule for good with `freeboard promote ITEM`.", None);
    }
    if lost(Kind::Objective).is_some() {
        add("Check the branch name and the pull request's description for what the work is for.", None);
        add("Restate the objective.", Some(format!("The objective of this session is still: {objective}")));
    }
    if let Some(list) = lost(Kind::Request) {
        add("Ask again, if it is not done yet.", Some(format!("Before the compaction I asked:{list}")));
    }
    if let Some(list) = lost(Kind::Decision) {
        add("Remind the agent of what was decided.", Some(format!("We already decided:{list}")));
    }
    if let Some(list) = lost(Kind::Todo) {
        add("Review the recent turns, commits (`git log`) and test runs to see which tasks are done.", None);
        add("Recreate the todo list.", Some(format!("Recreate the todo list. Last recorded as open:{list}")));
    }
    if number >= REPEATED || (number > 1 && verdict == Verdict::Failed) {
        let advice = "Commit the work, write a handoff with `freeboard handoff`, and start a fresh session.";
        add(&format!("This session has been compacted {number} times. {advice}"), None);
    }
    steps
}
