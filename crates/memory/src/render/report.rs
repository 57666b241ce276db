//! A compaction's audit, as the command line and the window show it.

use std::collections::HashMap;

use freeboard_core::event::{Cause, Line};
use freeboard_core::snapshot::{AuditNote, Verdict};
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use super::record::heading;
use super::restore::Room;
use crate::audit::{Assessment, Finding, Step, UserEdits};
use crate::judge::Status;
use crate::ledger::compaction::Compaction;
use crate::ledger::{Afterwards, CompactionFacts, History, Ledger};

/// The most of one message that a turn shows, in bytes.
const LONGEST: usize = 30_000;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Audit {
    #[serde(flatten)]
    pub facts: CompactionFacts,
    /// Of the summary alone: restoring does not change it, dismissing does.
    pub verdict: Verdict,
    pub items: Vec<Finding>,
    /// What the summary ascribes to the user, and the record does not have.
    pub invented: Vec<Finding>,
    /// The whole record up to this compaction.
    pub verbatim: String,
    /// What the summary lacks, to be read alone.
    pub brief: String,
    /// The ids of the items in `brief`.
    pub brief_items: Vec<String>,
    /// What the hooks send: the record, then what else the summary lacks.
    pub restoration: String,
    /// All that reached the agent from Freeboard before the next compaction.
    pub delivered: Option<String>,
    pub summary: Option<String>,
    pub conversation: Vec<Turn>,
    pub afterwards: Afterwards,
    pub recovery: Vec<Step>,
}

/// One message of the record.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Turn {
    pub line: Line,
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    /// Who spoke and on what occasion, as the record words it.
    pub heading: String,
    /// The text in pieces, each with the id of the item that it is, if any.
    pub pieces: Vec<(String, Option<String>)>,
    /// The end of the agent's turn.
    pub reply: Option<String>,
}

impl Audit {
    fn new(compaction: &Compaction, assessment: Assessment) -> Self {
        let (brief, brief_items) = assessment.brief(compaction.summary.is_some());
        let restoration = assessment.restoration(Room::FULL);
        Self {
            facts: compaction.facts.clone(),
            verdict: assessment.verdict(compaction),
            verbatim: assessment.record(),
            brief,
            brief_items,
            recovery: assessment.recovery(compaction, &restoration),
            restoration,
            delivered: Some(compaction.delivered.join("\n\n")).filter(|text| !text.is_empty()),
            summary: compaction.summary.clone(),
            conversation: assessment.turns(),
            afterwards: compaction.afterwards.clone(),
            items: assessment.items,
            invented: assessment.invented,
        }
    }

    /// Every finding that fails the summary.
    pub fn alarms(&self) -> impl Iterator<Item = &Finding> {
        self.items
            .iter()
            .chain(&self.invented)
            .filter(|found| found.alarms())
    }

    pub fn note(&self) -> AuditNote {
        note(
            self.items.iter().chain(&self.invented),
            self.facts.line,
            self.verdict,
            self.delivered.is_some(),
        )
    }
}

fn note<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    line: Line,
    verdict: Verdict,
    briefed: bool,
) -> AuditNote {
    let mut note = AuditNote {
        line,
        verdict,
        unrestored: 0,
        restored: 0,
        briefed,
    };
    for found in findings {
        note.unrestored += u32::from(found.is_unrestored());
        note.restored += u32::from(found.restored && (found.alarms() || found.pinned));
    }
    note
}

impl Assessment {
    pub fn turns(&self) -> Vec<Turn> {
        let mut marked: HashMap<usize, Vec<_>> = HashMap::new();
        for found in &self.items {
            found.places.iter().for_each(|(index, span)| {
                marked
                    .entry(*index)
                    .or_default()
                    .push((span, &found.item.id))
            });
        }
        let turns = self
            .memory
            .record
            .messages
            .iter()
            .enumerate()
            .map(|(index, message)| {
                let (text, mut spans) = (&message.text, marked.remove(&index).unwrap_or_default());
                spans.sort_by_key(|(span, _)| span.start);
                let (mut pieces, mut end) = (Vec::new(), 0);
                let plain = |between: &str| {
                    (
                        freeboard_core::text::clip(between, LONGEST).into_owned(),
                        None,
                    )
                };
                for (span, id) in spans {
                    pieces.extend([
                        plain(&text[end..span.start]),
                        (text[span.clone()].into(), Some(id.clone())),
                    ]);
                    end = span.end;
                }
                pieces.push(plain(&text[end..]));
                pieces.retain(|(piece, _)| !piece.is_empty());
                Turn {
                    line: message.line,
                    at: message.at,
                    heading: heading(message),
                    pieces,
                    reply: message.reply.clone(),
                }
            });
        turns.collect()
    }

    /// How many messages the record holds.
    pub fn messages(&self) -> usize {
        self.memory.record.messages.len()
    }

    pub fn alarms(&self) -> impl Iterator<Item = &Finding> {
        self.all().filter(|found| found.alarms())
    }
}

impl History {
    /// Oldest first.
    pub fn audits(&self, edits: &UserEdits) -> Vec<Audit> {
        let mut kept_by: HashMap<String, u32> = HashMap::new();
        let audit = |(compaction, mut assessment): (&Compaction, Assessment)| {
            for found in &mut assessment.items {
                found.kept_by = kept_by.get(&found.item.id).copied();
                if found.status == Status::Kept {
                    kept_by.insert(found.item.id.clone(), compaction.facts.number);
                }
            }
            Audit::new(compaction, assessment)
        };
        self.assessments(edits).map(audit).collect()
    }

    /// Every item that stands now or stood at a compaction, the present ones first. One may come several times.
    pub fn findings(&self, edits: &UserEdits) -> impl Iterator<Item = Finding> {
        let audited = self
            .assessments(edits)
            .flat_map(|(_, assessment)| assessment.items.into_iter().chain(assessment.invented));
        Assessment::of_ledger(&self.ledger, edits)
            .items
            .into_iter()
            .chain(audited)
    }

    fn assessments(&self, edits: &UserEdits) -> impl Iterator<Item = (&Compaction, Assessment)> {
        let earlier = self.earlier.iter().map(|compaction| (compaction, None));
        let all = earlier.chain(
            self.ledger
                .latest
                .iter()
                .map(|latest| (latest, Some(&self.ledger))),
        );
        all.map(move |(compaction, now)| {
            (
                compaction,
                Assessment::of_compaction(compaction, edits, now),
            )
        })
    }
}

impl Assessment {
    fn note(&self, compaction: &Compaction) -> AuditNote {
        note(
            self.all(),
            compaction.facts.line,
            self.verdict(compaction),
            !compaction.delivered.is_empty(),
        )
    }
}

impl Ledger {
    pub fn latest_assessment(&self, edits: &UserEdits) -> Option<Assessment> {
        self.latest
            .as_ref()
            .map(|latest| Assessment::of_compaction(latest, edits, Some(self)))
    }

    pub fn latest_note(&self, edits: &UserEdits) -> Option<AuditNote> {
        Some(self.latest_assessment(edits)?.note(self.latest.as_ref()?))
    }

    /// Of a compaction that is not in the transcript yet.
    pub fn assessment_ahead(
        &self,
        cause: Cause,
        summary: Option<&str>,
        edits: &UserEdits,
    ) -> Assessment {
        Assessment::of_compaction(&self.compaction_ahead(cause, summary), edits, Some(self))
    }
}
