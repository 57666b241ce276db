//! The judge's findings with the user's pins and dismissals applied, and the verdict.

mod edits;
mod format_1;

use std::ops::Range;

use freeboard_core::event::Line;
use freeboard_core::snapshot::Verdict;
use serde::Serialize;
use ts_rs::TS;

pub use self::edits::{Dismissal, UserEdits};
pub use self::format_1::format_1_ids;
use crate::extract::language::Cue;
use crate::extract::terms::{holds, spaced};
use crate::item::{Item, Kind, Priority, Speaker};
use crate::judge::claims::{Claim, Source};
use crate::judge::weight::{self, Weight};
use crate::judge::{self, Change, Judged, Status};
use crate::ledger::Ledger;
use crate::ledger::compaction::{Compaction, MARKER, Memory};
use crate::ledger::facts::Topic;

/// From this compaction on, each summary is a summary of summaries.
const REPEATED: u32 = 3;

/// An item, with what the audit and the user have made of it.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Finding {
    /// The item itself.
    #[serde(flatten)]
    pub item: Item,
    /// Whether the compaction kept it.
    pub status: Status,
    /// How the summary differs, where it has the item but not as it was said.
    pub change: Option<Change>,
    /// How much its loss matters.
    pub priority: Priority,
    /// Its words were in what reached the agent.
    pub restored: bool,
    /// Since the compaction it was done or taken back.
    pub retired: bool,
    /// The line of a later message that seems to take it back, change it or spend it.
    pub superseded_by: Option<Line>,
    /// It is worded as a rule for good, and no later message returns to its subject.
    pub lasting: bool,
    /// It is given back after every compaction.
    pub pinned: bool,
    /// Why the user dismissed it, if they did.
    pub dismissed: Option<Dismissal>,
    /// The number of the latest earlier compaction that kept it.
    pub kept_by: Option<u32>,
    /// How much it deserves room where not everything fits.
    #[serde(skip)]
    pub rank: Weight,
    #[serde(skip)]
    pub(crate) source: Source,
    /// Each place where the user said it: the message's index and the bytes of its text.
    #[serde(skip)]
    pub(crate) places: Vec<(usize, Range<usize>)>,
}

/// One thing that the user can do about a compaction.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "RecoveryStep")]
pub struct Step {
    /// What to do, in words for a terminal.
    pub text: String,
    /// Ready to paste to the agent.
    pub paste: Option<String>,
}

/// A session's memory with a finding for each of its items.
#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    pub(crate) memory: Memory,
    /// The lines that the agent still has word for word.
    pub(crate) preserved: Vec<Line>,
    /// The user's sentences in order, then the facts, then the pins.
    pub items: Vec<Finding>,
    /// What the summary ascribes to the user, and the record does not have.
    pub invented: Vec<Finding>,
}

impl Finding {
    fn new(judged: Judged, edits: &UserEdits) -> Self {
        let Judged {
            claim,
            status,
            change,
        } = judged;
        let dismissed = match edits.dismissed.get(&claim.item.id) {
            // What the user says again after dismissing it is back.
            Some((_, line)) if claim.message().is_some() && claim.item.line > *line => None,
            Some((reason, _)) => Some(*reason),
            None => None,
        };
        let pinned = edits.pins.iter().any(|pin| pin.id == claim.item.id);
        let rank = match claim.item.speaker {
            Speaker::User if pinned => weight::PINNED_BY_USER,
            Speaker::Agent if pinned => weight::PINNED_BY_AGENT,
            _ => claim.weight,
        };
        let priority = match claim.source {
            Source::Summary => Priority::High,
            _ => claim.item.kind.priority(),
        };
        let lasting = claim.firm
            && claim.terms.cues.has(Cue::Lasting)
            && claim.item.kind == Kind::Rule
            && !claim.revisited
            && claim.superseded_by.is_none();
        let places = match &claim.source {
            Source::Sentence(index, span) => vec![(*index, span.clone())],
            _ => Vec::new(),
        };
        Self {
            item: claim.item,
            status,
            change,
            priority,
            restored: false,
            retired: false,
            superseded_by: claim.superseded_by,
            lasting,
            pinned,
            dismissed,
            kept_by: None,
            rank,
            source: claim.source,
            places,
        }
    }
    /// A sure loss that matters.
    pub fn alarms(&self) -> bool {
        self.status == Status::Lost && self.priority == Priority::High && self.dismissed.is_none()
    }

    /// A sure loss that the agent still needs and has not been given.
    pub fn is_unrestored(&self) -> bool {
        self.alarms() && !self.restored && !self.retired
    }

    pub(crate) fn topic(&self) -> Option<Topic> {
        if let Source::Fact(topic, _) = self.source {
            Some(topic)
        } else {
            None
        }
    }
}

impl Assessment {
    /// How things stand now. Nothing is judged, so every status is `Unsure`.
    pub fn of_ledger(ledger: &Ledger, edits: &UserEdits) -> Self {
        let memory = ledger.memory();
        Self::new(
            judge::unjudged(&memory, &edits.pins),
            memory,
            Vec::new(),
            edits,
        )
    }

    /// The findings of one compaction. `now` is given for the latest compaction, whose losses may
    /// have ceased to matter since.
    pub(crate) fn of_compaction(
        compaction: &Compaction,
        edits: &UserEdits,
        now: Option<&Ledger>,
    ) -> Self {
        let pins: Vec<Item> = edits
            .pins
            .iter()
            .filter(|pin| now.is_some() || pin.at <= compaction.facts.at)
            .cloned()
            .collect();
        let judged = judge::judge(compaction, &pins);
        let mut assessment = Self::new(
            judged,
            compaction.before.clone(),
            compaction.preserved.clone(),
            edits,
        );
        let delivered = delivered_words(compaction);
        for finding in assessment.items.iter_mut().chain(&mut assessment.invented) {
            // The record words a command and its outcome in its own way.
            let words = match &finding.source {
                Source::Fact(Topic::Test | Topic::Command, command) => command,
                _ => &finding.item.text,
            };
            finding.restored = !delivered.is_empty() && holds(&delivered, &spaced(words));
        }
        if let Some(now) = now
            && assessment.items.iter().any(Finding::alarms)
        {
            assessment.retire(&now.memory());
        }
        assessment
    }

    fn new(judged: Vec<Judged>, memory: Memory, preserved: Vec<Line>, edits: &UserEdits) -> Self {
        let mut findings: Vec<Finding> = Vec::new();
        for judged in judged {
            let mut finding = Finding::new(judged, edits);
            // Words said again are one item, where they were first said, and stand as the last
            // saying does.
            match findings
                .iter_mut()
                .find(|earlier| earlier.item.id == finding.item.id)
            {
                Some(earlier) => {
                    finding
                        .places
                        .splice(..0, std::mem::take(&mut earlier.places));
                    finding.item.line = earlier.item.line;
                    finding.item.at = earlier.item.at;
                    *earlier = finding;
                }
                None => findings.push(finding),
            }
        }
        let (invented, items) = findings
            .into_iter()
            .partition(|finding| finding.source == Source::Summary);
        Self {
            memory,
            preserved,
            items,
            invented,
        }
    }

    /// Marks the items that have been done or taken back since the compaction.
    fn retire(&mut self, now: &Memory) {
        // Only what the user has said or had finished since can retire their words.
        let claims = if now.record == self.memory.record {
            Vec::new()
        } else {
            judge::users_claims(&now.record)
        };
        for finding in self.items.iter_mut().filter(|finding| !finding.pinned) {
            let latest = claims
                .iter()
                .rfind(|claim| claim.item.id == finding.item.id);
            finding.superseded_by = finding
                .superseded_by
                .or(latest.and_then(|claim| claim.superseded_by));
            finding.retired = match finding.topic() {
                Some(Topic::Task) => now
                    .facts
                    .of(Topic::Task)
                    .all(|task| task.text != finding.item.text),
                _ => {
                    let finished = |claim: &Claim| {
                        finding.item.kind == Kind::Request && claim.item.kind != Kind::Request
                    };
                    finding.superseded_by.is_some() || latest.is_some_and(finished)
                }
            };
        }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Finding> {
        self.items.iter().chain(&self.invented)
    }

    /// How the summary came out. Giving an item back does not change that, and dismissing one does.
    pub(crate) fn verdict(&self, compaction: &Compaction) -> Verdict {
        match compaction.summary {
            None if compaction.facts.instant => Verdict::Passed,
            None => Verdict::Unverifiable,
            Some(_) if self.all().any(Finding::alarms) => Verdict::Failed,
            Some(_) => Verdict::Passed,
        }
    }

    /// What the user can do about this compaction. `given` is what the hooks would send.
    pub(crate) fn recovery(&self, compaction: &Compaction, given: &str) -> Vec<Step> {
        let verdict = self.verdict(compaction);
        let number = compaction.facts.number;
        let mut steps = Vec::new();
        let mut add = |text: &str, paste: Option<&str>| {
            steps.push(Step {
                text: text.into(),
                paste: paste.map(String::from),
            })
        };
        if self.all().any(Finding::is_unrestored)
            || (verdict == Verdict::Unverifiable && compaction.delivered.is_empty())
        {
            add(
                "Give the agent the record, which `freeboard audit --record` prints. The hooks do \
                 that for you.",
                Some(given),
            );
        }
        if self
            .items
            .iter()
            .any(|finding| finding.alarms() && finding.lasting && !finding.retired)
        {
            add(
                "Keep a rule for every session with `freeboard promote ITEM`.",
                None,
            );
        }
        // The record is made anew each time, so only summaries wear a session down.
        let is_worn = number >= REPEATED && !compaction.facts.instant;
        if is_worn || (number > 1 && verdict == Verdict::Failed) {
            let advice = "Commit the work, write a handoff with `freeboard handoff`, and start a \
                          fresh session.";
            add(
                &format!("This session has been compacted {number} times. {advice}"),
                None,
            );
        }
        steps
    }
}

/// All that Freeboard gave the agent after a compaction, as `spaced` gives it.
fn delivered_words(compaction: &Compaction) -> String {
    let mut words = String::new();
    for text in &compaction.delivered {
        // A sentence may run over two parts, so the line that heads each is left out.
        let body = match text.split_once('\n') {
            Some((_, body)) if text.starts_with(MARKER) => body,
            _ => text,
        };
        words += &spaced(body);
    }
    words.replace("  ", " ")
}
