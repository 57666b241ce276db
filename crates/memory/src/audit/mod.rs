//! The judge's findings with the user's pins and dismissals applied, and the verdict.

mod edits;

use std::ops::Range;

use freeboard_core::event::Line;
use freeboard_core::snapshot::Verdict;
use serde::Serialize;
use ts_rs::TS;

pub use self::edits::{Dismissal, UserEdits};
use crate::extract::language::Cue;
use crate::extract::terms::{holds, spaced};
use crate::item::{Item, Kind, Priority, Speaker};
use crate::judge::claims::{Claim, Source};
use crate::judge::{self, Change, Judged, Status};
use crate::ledger::Ledger;
use crate::ledger::compaction::{Compaction, MARKER, Memory};
use crate::ledger::facts::Topic;

/// From this compaction on, each summary is a summary of summaries.
const REPEATED: u32 = 3;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Finding {
    #[serde(flatten)]
    pub item: Item,
    pub status: Status,
    /// How the summary differs, where it has the item but not as it was said.
    pub change: Option<Change>,
    pub priority: Priority,
    /// Its words were in what reached the agent.
    pub restored: bool,
    /// Since the compaction it was done or taken back.
    pub retired: bool,
    /// The line of a later message that seems to take it back, change it or spend it.
    pub superseded_by: Option<Line>,
    /// It is worded as a rule for good, and no later message returns to its subject.
    pub lasting: bool,
    pub pinned: bool,
    pub dismissed: Option<Dismissal>,
    /// The number of the latest earlier compaction that kept it.
    pub kept_by: Option<u32>,
    /// Its claim on room.
    #[serde(skip)]
    pub rank: u8,
    /// The id under which its dismissal is stored.
    #[serde(skip)]
    pub dismissal_id: Option<String>,
    #[serde(skip)]
    pub(crate) source: Source,
    /// Each place where the user said it: the message's index and the bytes of its text.
    #[serde(skip)]
    pub(crate) places: Vec<(usize, Range<usize>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "RecoveryStep")]
pub struct Step {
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
    pub items: Vec<Finding>,
    /// What the summary ascribes to the user, and the record does not have.
    pub invented: Vec<Finding>,
}

impl Finding {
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

    /// `now` is given for the latest compaction, whose losses may have ceased to matter since.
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
        // A sentence may run over two parts, so the line that heads each is left out.
        let body = |text: &String| {
            spaced(
                text.split_once('\n')
                    .filter(|_| text.starts_with(MARKER))
                    .map_or(text, |(_, body)| body),
            )
        };
        let delivered = compaction
            .delivered
            .iter()
            .map(body)
            .collect::<String>()
            .replace("  ", " ");
        for finding in assessment.items.iter_mut().chain(&mut assessment.invented) {
            finding.restored =
                !delivered.is_empty() && holds(&delivered, &spaced(&finding.item.text));
        }
        if let Some(now) = now.filter(|_| assessment.items.iter().any(Finding::alarms)) {
            assessment.retire(&now.memory_without_remarks());
        }
        assessment
    }

    fn new(judged: Vec<Judged>, memory: Memory, preserved: Vec<Line>, edits: &UserEdits) -> Self {
        let mut findings: Vec<Finding> = Vec::new();
        for Judged {
            claim,
            status,
            change,
        } in judged
        {
            let dismissal_id = edits.dismissal_id(&claim, &memory.record);
            // What the user says again after dismissing it is back.
            let dismissal = dismissal_id.as_ref().and_then(|id| edits.dismissed.get(id));
            let dismissal =
                dismissal.filter(|(_, line)| claim.message().is_none() || claim.item.line <= *line);
            let pinned = edits.pins.iter().any(|pin| pin.id == claim.item.id);
            let mut finding = Finding {
                status,
                change,
                priority: if claim.source == Source::Summary {
                    Priority::High
                } else {
                    claim.item.kind.priority()
                },
                restored: false,
                retired: false,
                superseded_by: claim.superseded_by,
                lasting: claim.firm
                    && claim.terms.cues.has(Cue::Lasting)
                    && claim.item.kind == Kind::Rule
                    && !claim.revisited
                    && claim.superseded_by.is_none(),
                pinned,
                dismissed: dismissal.map(|(reason, _)| *reason),
                kept_by: None,
                rank: if pinned {
                    u8::MAX - u8::from(claim.item.speaker == Speaker::Agent)
                } else {
                    claim.weight
                },
                dismissal_id,
                places: if let Source::Sentence(index, span) = &claim.source {
                    vec![(*index, span.clone())]
                } else {
                    Vec::new()
                },
                source: claim.source,
                item: claim.item,
            };
            // Words said again are one item, where they were first said, and stand as the last saying does.
            match findings
                .iter_mut()
                .find(|earlier| earlier.item.id == finding.item.id)
            {
                Some(earlier) => {
                    finding
                        .places
                        .splice(..0, std::mem::take(&mut earlier.places));
                    (finding.item.line, finding.item.at) = (earlier.item.line, earlier.item.at);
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

    /// Of the summary alone: restoring does not change it, dismissing does.
    pub(crate) fn verdict(&self, compaction: &Compaction) -> Verdict {
        match compaction.summary {
            None => Verdict::Unverifiable,
            Some(_) if self.all().any(Finding::alarms) => Verdict::Failed,
            Some(_) => Verdict::Passed,
        }
    }

    /// What the user can do about this compaction. `given` is what the hooks would send.
    pub(crate) fn recovery(&self, compaction: &Compaction, given: &str) -> Vec<Step> {
        let (verdict, number) = (self.verdict(compaction), compaction.facts.number);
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
                "Give the agent the record, which `freeboard audit --record` prints. The hooks do that for you.",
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
        if number >= REPEATED || (number > 1 && verdict == Verdict::Failed) {
            let advice = "Commit the work, write a handoff with `freeboard handoff`, and start a fresh session.";
            add(
                &format!("This session has been compacted {number} times. {advice}"),
                None,
            );
        }
        steps
    }
}
