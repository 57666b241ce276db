//! A compaction's audit, as the command line and the window show it.

use std::collections::HashMap;
use std::ops::Range;

use freeboard_core::event::{Boundary, Cause, Line};
use freeboard_core::snapshot::{AuditNote, Verdict};
use freeboard_core::text::clip;
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use super::record::heading;
use super::restore::Earlier;
use super::room::Room;
use crate::audit::{Assessment, Finding, Step, UserEdits};
use crate::judge::Status;
use crate::ledger::compaction::Compaction;
use crate::ledger::{Afterwards, CompactionFacts, History, Ledger, Message};

/// The most of one message that a turn shows, in bytes.
const LONGEST: usize = 30_000;

/// All that is known of one compaction, with a finding for each item.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Audit {
    /// What the transcript shows of it.
    #[serde(flatten)]
    pub facts: CompactionFacts,
    /// How the summary came out. Giving an item back does not change that, and dismissing one does.
    pub verdict: Verdict,
    /// A finding for each item that stood before it.
    pub items: Vec<Finding>,
    /// What the summary ascribes to the user, and the record does not have.
    pub invented: Vec<Finding>,
    /// The user's side of the record up to this compaction.
    pub verbatim: String,
    /// What the summary lacks, to be read alone.
    pub brief: String,
    /// The ids of the items in `brief`.
    pub brief_items: Vec<String>,
    /// The record, as the hooks send it.
    pub restoration: String,
    /// All that reached the agent from Freeboard before the next compaction.
    pub delivered: Option<String>,
    /// The summary, where it can be read.
    pub summary: Option<String>,
    /// The user's messages up to it.
    pub conversation: Vec<Turn>,
    /// What the agent did next.
    pub afterwards: Afterwards,
    /// What the user can do about it.
    pub recovery: Vec<Step>,
}

/// One message of the record.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Turn {
    /// Where it stands in the transcript.
    pub line: Line,
    /// When it was sent, where that is known.
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    /// Who spoke and on what occasion, as the record words it.
    pub heading: String,
    /// The text in pieces, each with the id of the item that it is, if any.
    pub pieces: Vec<(String, Option<String>)>,
    /// The end of the agent's turn.
    pub reply: Option<String>,
}

/// What an audit needs to write its texts. Without this they are left empty, which saves most of
/// its time and memory.
#[derive(Clone, Copy)]
pub struct Texts<'a> {
    /// The room of the session's record.
    pub room: Room<'a>,
    /// The sessions that were handed over to it, the latest first.
    pub earlier: &'a [Earlier],
}

impl Audit {
    fn new(compaction: &Compaction, assessment: Assessment, texts: Option<Texts>) -> Self {
        let delivered = compaction.delivered.join("\n\n");
        let mut audit = Self {
            facts: compaction.facts.clone(),
            verdict: assessment.verdict(compaction),
            items: Vec::new(),
            invented: Vec::new(),
            verbatim: String::new(),
            brief: String::new(),
            brief_items: Vec::new(),
            restoration: String::new(),
            delivered: (!delivered.is_empty()).then_some(delivered),
            summary: compaction.summary.clone(),
            conversation: Vec::new(),
            afterwards: compaction.afterwards.clone(),
            recovery: Vec::new(),
        };
        if let Some(texts) = texts {
            let is_checked = compaction.summary.is_some() || compaction.facts.instant;
            let (brief, ids) = assessment.brief(is_checked);
            audit.brief = brief;
            audit.brief_items = ids;
            audit.restoration = assessment.restoration(texts.room, texts.earlier);
            audit.verbatim = assessment.verbatim();
            audit.conversation = assessment.turns();
        }
        audit.recovery = assessment.recovery(compaction, &audit.restoration);
        audit.items = assessment.items;
        audit.invented = assessment.invented;
        audit
    }

    /// Whether the record reached the agent before the next compaction.
    pub fn is_given_back(&self) -> bool {
        self.afterwards.briefed.is_some()
    }

    /// Every finding that fails the summary.
    pub fn alarms(&self) -> impl Iterator<Item = &Finding> {
        self.items
            .iter()
            .chain(&self.invented)
            .filter(|found| found.alarms())
    }

    /// The audit in brief, for a session's row.
    pub fn note(&self) -> AuditNote {
        note(
            self.items.iter().chain(&self.invented),
            self.facts.line,
            self.verdict,
            self.is_given_back(),
        )
    }
}

impl Turn {
    /// `items` has the place and the id of each item in the message.
    fn new(message: &Message, mut items: Vec<(&Range<usize>, &str)>) -> Self {
        items.sort_by_key(|(span, _)| span.start);
        let text = &message.text;
        let plain = |between: &str| (clip(between, LONGEST).into_owned(), None);
        let mut pieces = Vec::new();
        let mut end = 0;
        for (span, id) in items {
            pieces.push(plain(&text[end..span.start]));
            pieces.push((text[span.clone()].into(), Some(id.into())));
            end = span.end;
        }
        pieces.push(plain(&text[end..]));
        pieces.retain(|(piece, _)| !piece.is_empty());
        Self {
            line: message.line,
            at: message.at,
            heading: heading(message),
            pieces,
            reply: message.reply.as_deref().map(String::from),
        }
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
    /// The user's messages, with each item marked in its text.
    pub fn turns(&self) -> Vec<Turn> {
        let mut marked: HashMap<usize, Vec<_>> = HashMap::new();
        for found in &self.items {
            for (index, span) in &found.places {
                marked
                    .entry(*index)
                    .or_default()
                    .push((span, found.item.id.as_str()));
            }
        }
        let messages = self.memory.record.messages.iter().enumerate();
        messages
            .map(|(index, message)| Turn::new(message, marked.remove(&index).unwrap_or_default()))
            .collect()
    }

    /// How many messages the record holds.
    pub fn messages(&self) -> usize {
        self.memory.record.messages.len()
    }

    /// Every finding that fails the summary.
    pub fn alarms(&self) -> impl Iterator<Item = &Finding> {
        self.all().filter(|found| found.alarms())
    }
}

impl History {
    /// The audit of each compaction, oldest first.
    pub fn audits(&self, edits: &UserEdits, texts: Option<Texts>) -> Vec<Audit> {
        let mut kept_by: HashMap<String, u32> = HashMap::new();
        let audit = |(compaction, mut assessment): (&Compaction, Assessment)| {
            for found in &mut assessment.items {
                found.kept_by = kept_by.get(&found.item.id).copied();
                if found.status == Status::Kept {
                    kept_by.insert(found.item.id.clone(), compaction.facts.number);
                }
            }
            Audit::new(compaction, assessment, texts)
        };
        self.assessments(edits).map(audit).collect()
    }

    /// Every item that stands now or stood at a compaction, the present ones first. One may come
    /// several times.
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

impl Ledger {
    /// The findings of the latest compaction, if there has been one.
    pub fn latest_assessment(&self, edits: &UserEdits) -> Option<Assessment> {
        self.latest
            .as_ref()
            .map(|latest| Assessment::of_compaction(latest, edits, Some(self)))
    }

    /// The latest compaction's audit, which needs none of the earlier ones.
    pub fn latest_audit(&self, edits: &UserEdits, texts: Texts) -> Option<Audit> {
        Some(Audit::new(
            self.latest.as_ref()?,
            self.latest_assessment(edits)?,
            Some(texts),
        ))
    }

    /// The latest compaction's audit in brief, if there has been one.
    pub fn latest_note(&self, edits: &UserEdits) -> Option<AuditNote> {
        let latest = self.latest.as_ref()?;
        let assessment = self.latest_assessment(edits)?;
        let is_given_back = latest.afterwards.briefed.is_some();
        Some(note(
            assessment.all(),
            latest.facts.line,
            assessment.verdict(latest),
            is_given_back,
        ))
    }
}

impl Assessment {
    /// The findings of a compaction that is not in the transcript yet. `preserved` has the lines
    /// that the client is sure to keep word for word.
    pub fn ahead(
        ledger: &Ledger,
        preserved: Vec<Line>,
        cause: Cause,
        summary: Option<&str>,
        edits: &UserEdits,
    ) -> Self {
        let mut compaction = ledger.compaction(&Boundary {
            id: String::new(),
            cause,
            pre_tokens: None,
            post_tokens: None,
            preserved: Vec::new(),
        });
        compaction.summarise(summary.unwrap_or_default());
        compaction.preserved = preserved;
        Self::of_compaction(&compaction, edits, Some(ledger))
    }
}
