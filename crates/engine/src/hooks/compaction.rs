//! A compaction's hooks, in order: checkpoint and steer, catch the summary, restore, and audit again.

use std::fs;

use anyhow::Result;
use freeboard_agents::{HookReply, Stamp};
use freeboard_core::advice::Reminder;
use freeboard_core::event::Cause;
use freeboard_core::memory::{Audit, Finding, Ledger, Marks, Pointers, mask};
use freeboard_core::text::{counted, one_line};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{LOG_BYTES, Visit};
use crate::Flags;
use crate::files::{append_line, read_text, write_private};

const CANDIDATE: &str = "candidate.txt";
pub(super) const SENT: &str = "brief.txt";

/// A compaction that was announced. It may never happen: the user can press Esc.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Underway {
    /// The transcript's length at the announcement.
    from: u64,
    /// Background replies since. With exactly one, that one is surely this compaction's summary.
    candidates: u32,
}

impl Visit<'_> {
    /// A store that cannot be read costs the pins, not the brief.
    pub(super) fn memory(&self) -> Result<(Ledger, Marks)> {
        let ledger = self.engine.ledger(&self.transcript)?;
        Ok((ledger, self.lenient(self.engine.marks(&self.transcript.id)).unwrap_or_default()))
    }

    /// Brings the state file up to date, and gives the pointers to it.
    pub(super) fn save_state(&self, ledger: &Ledger, marks: &Marks, marker: Option<&str>) -> Pointers {
        let footer = marker.map(|marker| format!("\n---\n\nLast compaction: {marker}\n")).unwrap_or_default();
        let path = self.lenient(self.engine.save_state(&self.transcript.id, ledger, marks, &footer));
        self.engine.pointers(&self.transcript, path.as_deref())
    }

    pub(super) fn length(&self) -> u64 {
        Stamp::of(&self.transcript.path).map_or(0, |stamp| stamp.size)
    }

    pub(super) fn before_compaction(&self, cause: Cause) -> Result<HookReply> {
        fs::remove_file(self.file(CANDIDATE)).ok();
        self.lenient(self.relay(|relay| relay.underway = Some(Underway { from: self.length(), candidates: 0 })));
        let (ledger, marks) = self.memory()?;
        let (session, _) = self.engine.session(&self.transcript, Flags::default())?;
        let (view, cause) = (&session.view, if cause == Cause::Manual { "manual" } else { "auto" });
        let marker = format!("{:.0} {cause} at {}", Timestamp::now(), view.fill());
        self.save_state(&ledger, &marks, Some(&marker));
        let line = format!("{marker}, session {} in {}", one_line(&view.id, 80), view.place());
        self.lenient(append_line(&self.engine.context.data.join("compactions.log"), &line, 4 * LOG_BYTES));
        self.lenient(self.relay(|relay| relay.marker = Some(marker)));
        self.lenient(self.engine.checkpoint(&session, &ledger.state(&marks)));
        let steering = ledger.steering(&marks).filter(|_| session.config.hooks.steer);
        Ok(HookReply { for_model: steering, for_user: None })
    }

    pub(super) fn note_candidate(&self, summary: Option<&str>) -> Result<()> {
        if self.notes.relay.underway.is_none() {
            return Ok(());
        }
        // Counted first: a summary that is saved but not counted could pass for the only one.
        self.relay(|relay| relay.underway.iter_mut().for_each(|underway| underway.candidates += 1))?;
        summary.map_or(Ok(()), |summary| write_private(&self.file(CANDIDATE), mask(summary).as_bytes()))
    }

    /// The audit of the compaction in hand. Some agents have written it to the transcript by now; others write it only
    /// after these hooks.
    fn audit(&self, ledger: &Ledger, marks: &Marks, pointers: &Pointers, summary: Option<&str>) -> Result<Audit> {
        let written = match self.notes.relay.underway {
            Some(underway) => self.compacted_since(underway.from)?,
            None => self.engine.session(&self.transcript, Flags::default())?.0.view.estimated,
        };
        let latest = written.then(|| ledger.latest_audit(marks, pointers)).flatten();
        Ok(latest.unwrap_or_else(|| ledger.audit_ahead(summary, marks, pointers)))
    }

    /// After a manual compaction Codex asks for the brief only with the next prompt, and the user may have quit first.
    pub(super) fn owes_brief(&self) -> Result<bool> {
        let Some(Underway { from, .. }) = self.notes.relay.underway else { return Ok(false) };
        Ok(self.compacted_since(from)? && !self.briefed_since(from)?)
    }

    pub(super) fn restore(&self) -> Result<HookReply> {
        self.lenient(
            self.relay(|relay| (relay.reminder, relay.quiet_below, relay.unconfirmed) = (Reminder::default(), 0, None)),
        );
        if !self.config().validation.enabled {
            return Ok(HookReply::default());
        }
        let (ledger, marks) = self.memory()?;
        let pointers = self.save_state(&ledger, &marks, self.notes.relay.marker.as_deref());
        let sure = self.notes.relay.underway.is_some_and(|underway| underway.candidates == 1);
        let summary = read_text(&self.file(CANDIDATE)).ok().filter(|text| sure && !text.is_empty());
        let audit = self.audit(&ledger, &marks, &pointers, summary.as_deref())?;

        // This brief holds whatever was still waiting.
        self.engine.empty_outbox(&self.transcript.id);
        self.lenient(write_private(&self.file(SENT), audit.brief.as_bytes()));
        self.lenient(
            self.relay(|relay| (relay.briefed, relay.unconfirmed) = (audit.facts.number, Some(self.length()))),
        );
        Ok(HookReply { for_user: Some(restored_line(&audit)), for_model: Some(audit.brief) })
    }

    /// Nothing printed here reaches the agent, so what is still missing waits for its next prompt or tool result.
    pub(super) fn audit_again(&self, summary: Option<&str>) -> Result<()> {
        // An agent that gives no summary here has its brief still to come.
        let Some(summary) = summary else { return Ok(()) };
        self.lenient(self.relay(|relay| relay.underway = None));
        fs::remove_file(self.file(CANDIDATE)).ok();
        if !self.config().validation.enabled {
            return Ok(());
        }
        let (ledger, marks) = self.memory()?;
        let pointers = self.save_state(&ledger, &marks, self.notes.relay.marker.as_deref());
        let audit = self.audit(&ledger, &marks, &pointers, Some(summary))?;
        let briefed = self.notes.relay.briefed == audit.facts.number;
        let sent = if briefed { read_text(&self.file(SENT))? } else { String::new() };
        let unsent =
            |finding: &Finding| audit.brief_items.contains(&finding.item.id) && !sent.contains(&finding.item.wording());
        self.relay(|relay| relay.briefed = audit.facts.number)?;
        audit
            .follow_up(&pointers, unsent)
            .map_or(Ok(()), |brief| self.engine.post(&self.transcript.id, "later", &brief.text))
    }
}

fn restored_line(audit: &Audit) -> String {
    let given: Vec<_> = audit.items.iter().filter(|finding| audit.brief_items.contains(&finding.item.id)).collect();
    let Some(first) = given.iter().max_by_key(|finding| (finding.alarms(), finding.rank)) else {
        return "Freeboard: nothing needed restoring after this compaction.".into();
    };
    let (count, words) = (counted(given.len(), "item"), one_line(&first.item.text, 70));
    format!("Freeboard restored {count}{} “{words}”", if given.len() == 1 { ":" } else { ", such as" })
}
