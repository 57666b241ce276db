//! A compaction's audit as people and hooks see it, with the user's pins and dismissals applied.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::brief::{self, Brief, Pointers};
use super::compaction::{Afterwards, Compaction, Facts};
use super::holdings::Status;
use super::item::{Item, Kind, Priority, Stage, Tracked};
use super::ledger::{History, Ledger};
use super::recovery::{self, Step};
use crate::event::{Boundary, Cause, Line};
use crate::snapshot::{AuditNote, Verdict};

/// What the user has said about a session's items.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marks {
    pub pins: Vec<Item>,
    /// By id, each with the line that the transcript had reached.
    pub dismissed: BTreeMap<String, (Dismissal, Line)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Dismissal {
    Done,
    Changed,
    NotNeeded,
    Unstated,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Finding {
    #[serde(flatten)]
    pub item: Item,
    pub status: Status,
    pub priority: Priority,
    /// Its words were in a brief that reached the agent.
    pub restored: bool,
    /// It has left the ledger since the compaction: it was done, answered or taken back.
    pub retired: bool,
    pub pinned: bool,
    pub dismissed: Option<Dismissal>,
    /// The number of the latest earlier compaction that kept it.
    pub kept_by: Option<u32>,
    /// Its claim on a brief's room.
    #[serde(skip)]
    pub rank: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Audit {
    #[serde(flatten)]
    pub facts: Facts,
    /// Of the summary alone: restoring does not change it, dismissing does.
    pub verdict: Verdict,
    pub items: Vec<Finding>,
    pub brief: String,
    /// The ids of the items in `brief`.
    pub brief_items: Vec<String>,
    /// Every brief that reached the agent before the next compaction.
    pub delivered: Option<String>,
    pub summary: Option<String>,
    pub afterwards: Afterwards,
    pub recovery: Vec<Step>,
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

    /// Whether the agent should be given it now.
    pub fn is_missing(&self) -> bool {
        self.was_missing() && !self.retired
    }

    fn was_missing(&self) -> bool {
        self.dismissed.is_none() && (self.pinned || self.status != Status::Kept)
    }

    /// A compaction's brief is a record of that moment, but never says that what has been taken back is in force.
    fn is_for_brief(&self) -> bool {
        let binds = self.item.kind == Kind::Rule || self.item.stage == Some(Stage::Awaiting);
        self.was_missing() && !(self.retired && binds)
    }
}

impl Audit {
    pub fn note(&self) -> AuditNote {
        let count = |which: fn(&&Finding) -> bool| self.items.iter().filter(which).count() as u32;
        AuditNote {
            line: self.facts.line,
            verdict: self.verdict,
            unrestored: count(|finding| finding.is_unrestored()),
            restored: count(|finding| finding.restored),
            briefed: self.delivered.is_some(),
        }
    }

    /// A further brief with only the missing items that `wanted` accepts, if there are any.
    pub fn follow_up(&self, pointers: &Pointers, wanted: impl Fn(&Finding) -> bool) -> Option<Brief> {
        let missing = self.items.iter().filter(|finding| finding.is_missing() && wanted(finding));
        Some(brief::write(missing, brief::Occasion::FollowUp, pointers)).filter(|brief| !brief.items.is_empty())
    }
}

impl History {
    /// Every item that stands now or stood at a compaction. One may come several times.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        let audited = self.earlier.iter().chain(&self.ledger.latest).flat_map(|compaction| &compaction.items);
        self.ledger.items().chain(audited.map(|tracked| &tracked.item))
    }

    /// Oldest first.
    pub fn audits(&self, marks: &Marks, pointers: &Pointers) -> Vec<Audit> {
        let earlier = self.earlier.iter().map(|compaction| report(compaction, marks, pointers, None));
        earlier.chain(self.ledger.latest_audit(marks, pointers)).collect()
    }
}

impl Ledger {
    pub fn latest_audit(&self, marks: &Marks, pointers: &Pointers) -> Option<Audit> {
        self.latest.as_ref().map(|latest| report(latest, marks, pointers, Some(self)))
    }

    /// Audits a compaction that is not in the transcript yet, and that keeps the last reply and what follows it.
    /// Without its summary the verdict is `Unverifiable` and the brief holds what matters most.
    pub fn audit_ahead(&self, summary: Option<&str>, marks: &Marks, pointers: &Pointers) -> Audit {
        let tail = self.shelf.iter().map(|tracked| tracked.last_line).chain(self.recent.lines());
        let preserved = tail.filter(|line| self.reply_line > 0 && *line >= self.reply_line).collect();
        let boundary =
            Boundary { id: String::new(), cause: Cause::Unknown, pre_tokens: None, post_tokens: None, preserved };
        let mut compaction = Compaction::begin(self, &boundary, self.latest.as_ref(), 0);
        compaction.summarise(summary.unwrap_or_default());
        self.standing.iter().for_each(|file| compaction.hold(&file.text));
        report(&compaction, marks, pointers, Some(self))
    }

    /// The present items with their marks, pins first. Nothing is judged: each is `Unsure`.
    pub fn marked(&self, marks: &Marks) -> Vec<Finding> {
        let pins = marks.pins.iter().filter(|pin| self.items().all(|item| item.id != pin.id)).map(Tracked::pinned);
        let unjudged = |tracked: &Tracked| finding(tracked, Status::Unsure, marks, self.spot.turn);
        pins.map(|pin| unjudged(&pin)).chain(self.shelf.iter().map(unjudged)).collect()
    }
}

fn finding(tracked: &Tracked, status: Status, marks: &Marks, turn: u64) -> Finding {
    let pinned = marks.pins.iter().any(|pin| pin.id == tracked.item.id);
    // What the user says again after dismissing it is back.
    let dismissed = marks.dismissed.get(&tracked.item.id);
    Finding {
        item: tracked.item.clone(),
        status,
        priority: tracked.item.kind.priority(),
        restored: false,
        retired: false,
        pinned,
        dismissed: dismissed
            .filter(|(_, line)| !tracked.by_user() || tracked.last_line <= *line)
            .map(|(reason, _)| *reason),
        kept_by: tracked.kept_by,
        rank: if pinned { 200 } else { tracked.rank(turn) },
    }
}

/// `now` is given for the latest compaction.
fn report(compaction: &Compaction, marks: &Marks, pointers: &Pointers, now: Option<&Ledger>) -> Audit {
    let facts = compaction.facts.clone();
    let judged = compaction.items.iter().zip(compaction.statuses());
    let mut items: Vec<Finding> = judged.map(|(tracked, status)| finding(tracked, status, marks, facts.turn)).collect();
    if let Some(now) = now {
        let standing: BTreeSet<&str> = now.items().map(|item| item.id.as_str()).collect();
        items.iter_mut().for_each(|found| found.retired = !found.pinned && !standing.contains(found.item.id.as_str()));
    }

    let mut holdings = None;
    for pin in marks.pins.iter().filter(|pin| compaction.items.iter().all(|tracked| tracked.item.id != pin.id)) {
        // A summary cannot be blamed for what was pinned after it.
        let made_later = pin.at > facts.at;
        if now.is_some() || !made_later {
            let tracked = Tracked::pinned(pin);
            let status = match compaction.judge(holdings.get_or_insert_with(|| compaction.holdings()), &tracked) {
                Status::Lost if made_later => Status::Unsure,
                status => status,
            };
            items.push(finding(&tracked, status, marks, facts.turn));
        }
    }
    if let Some(delivered) = &compaction.delivered {
        items.iter_mut().for_each(|finding| finding.restored = brief::holds(delivered, &finding.item));
    }

    let (verdict, occasion) = match compaction.summary {
        None => (Verdict::Unverifiable, brief::Occasion::Unchecked),
        Some(_) if items.iter().any(Finding::alarms) => (Verdict::Failed, brief::Occasion::Checked),
        Some(_) => (Verdict::Passed, brief::Occasion::Checked),
    };
    let brief = brief::write(items.iter().filter(|finding| finding.is_for_brief()), occasion, pointers);
    let objective = items.iter().filter(|finding| finding.item.kind == Kind::Objective && finding.dismissed.is_none());
    let objective: Vec<&str> = objective.map(|finding| finding.item.text.as_str()).collect();
    Audit {
        recovery: recovery::steps(&items, &objective.join(" "), verdict, facts.number),
        facts,
        verdict,
        items,
        brief: brief.text,
        brief_items: brief.items,
        delivered: compaction.delivered.clone(),
        summary: compaction.summary.clone(),
        afterwards: compaction.afterwards.clone(),
    }
}
