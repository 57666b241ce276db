//! A compaction's hooks, in order: checkpoint and steer, catch the summary, restore, and audit again.

use std::fs;

use anyhow::Result;
use freeboard_agents::{HOOK_OUTPUT_LIMIT, HookReply, Stamp};
use freeboard_core::advice::Reminder;
use freeboard_core::event::Cause;
use freeboard_core::secret::mask;
use freeboard_core::text::{counted, one_line};
use freeboard_memory::{Assessment, Change, Ledger, UserEdits, with_handed_over};
use jiff::Timestamp;

use super::HookRun;
use super::delivery::{Carrier, SENT};
use crate::files::{append_line, read_text, write_private};
use crate::sessions::Flags;
use crate::state::delivery::{Delivery, Input};

const CANDIDATE: &str = "candidate.txt";
const LOG_BYTES: u64 = 1 << 20;

impl HookRun<'_> {
    /// A store that cannot be read delays the pins, and costs nothing else.
    pub(super) fn memory(&self) -> Result<(Ledger, Option<UserEdits>)> {
        let ledger = self.hooks.memory.ledger(&self.transcript)?;
        Ok((
            ledger,
            self.lenient(self.hooks.memory.edits(&self.transcript)),
        ))
    }

    /// Brings the state file up to date, and gives its text.
    pub(super) fn save_state(
        &self,
        ledger: &Ledger,
        now: &Assessment,
        marker: Option<&str>,
    ) -> String {
        let state = now.state(&ledger.headline());
        let footer = marker
            .map(|marker| format!("\n---\n\nLast compaction: {marker}\n"))
            .unwrap_or_default();
        self.lenient(write_private(
            &self.file("state.md"),
            format!("{state}{footer}").as_bytes(),
        ));
        state
    }

    pub(super) fn length(&self) -> u64 {
        Stamp::of(&self.transcript.path).map_or(0, |stamp| stamp.size)
    }

    pub(super) fn before_compaction(&self, cause: Cause) -> Result<HookReply> {
        if self.lenient(self.holds(cause)) == Some(true) {
            return Ok(HookReply {
                hold: true,
                ..HookReply::default()
            });
        }
        fs::remove_file(self.file(CANDIDATE)).ok();
        self.lenient(self.update_progress(|progress| {
            progress.cause = Some(cause);
            progress.delivery.step(Input::Announced {
                length: self.length(),
            })
        }));
        let (ledger, edits) = self.memory()?;
        let now = Assessment::of_ledger(&ledger, &edits.unwrap_or_default());
        self.lenient(self.checkpoint(&ledger, &now, cause));
        Ok(HookReply {
            for_model: now.steering().filter(|_| self.config().hooks.steer),
            for_user: None,
            hold: false,
        })
    }

    fn checkpoint(&self, ledger: &Ledger, now: &Assessment, cause: Cause) -> Result<()> {
        let (session, _) = self
            .hooks
            .sessions
            .current(&self.transcript, Flags::default())?;
        let (view, cause) = (
            &session.view,
            if cause == Cause::Manual {
                "manual"
            } else {
                "auto"
            },
        );
        let marker = format!("{:.0} {cause} at {}", Timestamp::now(), view.fill());
        let state = self.save_state(ledger, now, Some(&marker));
        let line = format!(
            "{marker}, session {} in {}",
            one_line(&view.id, 80),
            view.place()
        );
        self.lenient(append_line(
            &self.hooks.context.data.join("compactions.log"),
            &line,
            LOG_BYTES,
        ));
        self.lenient(self.update_progress(|progress| progress.marker = Some(marker)));
        self.hooks.preparer.checkpoint(&session, &state).map(drop)
    }

    pub(super) fn note_candidate(&self, summary: Option<&str>) -> Result<()> {
        if !matches!(self.state.hooks.delivery, Delivery::Compacting { .. }) {
            return Ok(());
        }
        // Counted first: a summary that is saved but not counted could pass for the only one.
        self.step(Input::SideReply)?;
        summary.map_or(Ok(()), |summary| {
            write_private(&self.file(CANDIDATE), mask(summary).as_bytes())
        })?;
        // A very long transcript that the announcement could not finish is read on here.
        self.hooks.memory.ledger(&self.transcript).map(drop)
    }

    /// The compaction in hand, and its number. Some agents have written it to the transcript by now; others write it
    /// only after these hooks.
    fn assess_compaction(
        &self,
        ledger: &Ledger,
        edits: &UserEdits,
        summary: Option<&str>,
    ) -> Result<(Assessment, u32)> {
        let written = match self.state.hooks.delivery {
            Delivery::Compacting { from, .. } => self.compacted_since(from)?,
            _ => ledger.is_just_compacted(),
        };
        let latest = written
            .then(|| ledger.latest_assessment(edits))
            .flatten()
            .map(|latest| (latest, ledger.compactions()));
        Ok(latest.unwrap_or_else(|| {
            (
                ledger.assessment_ahead(
                    self.state.hooks.cause.unwrap_or(Cause::Unknown),
                    summary,
                    edits,
                ),
                ledger.compactions() + 1,
            )
        }))
    }

    /// After a manual compaction Codex asks for the record only with the next prompt, and the user may have quit first.
    pub(super) fn owes_record(&self) -> Result<bool> {
        let Delivery::Compacting { from, .. } = self.state.hooks.delivery else {
            return Ok(false);
        };
        Ok(self.compacted_since(from)? && self.arrived_since(from)? == 0)
    }

    pub(super) fn restore(&self, input: Input) -> Result<HookReply> {
        self.give(input, |carrier, summary_is_known| {
            self.render(carrier, summary_is_known)
        })
    }

    fn render(&self, carrier: Carrier, summary_is_known: bool) -> Result<HookReply> {
        self.lenient(self.update_progress(|progress| {
            (progress.reminder, progress.quiet_below) = (Reminder::default(), 0)
        }));
        if !self.config().validation.enabled {
            return Ok(HookReply::default());
        }
        let (ledger, edits) = self.memory()?;
        let summary = read_text(&self.file(CANDIDATE))
            .ok()
            .filter(|text| summary_is_known && !text.is_empty());
        let owes_pins = edits.is_none();
        let (assessment, number) =
            self.assess_compaction(&ledger, &edits.unwrap_or_default(), summary.as_deref())?;
        let earlier = if owes_pins {
            Vec::new()
        } else {
            self.handed_over()
        };
        let text = self.fit(carrier, |room| {
            with_handed_over(assessment.restoration(room), &earlier, room)
        });
        // This holds whatever was still waiting.
        self.hooks.memory.empty_outbox(&self.transcript.id);
        self.lenient(self.update_progress(|progress| {
            (progress.briefed, progress.owes_pins) = (number, owes_pins)
        }));
        Ok(HookReply {
            for_user: restored_line(&assessment),
            for_model: Some(text),
            hold: false,
        })
    }

    pub(super) fn handed_over(&self) -> Vec<Assessment> {
        self.lenient(self.hooks.memory.handed_over(&self.transcript))
            .unwrap_or_default()
    }

    /// Nothing printed here reaches the agent, so what is still missing waits for its next prompt or tool result.
    pub(super) fn audit_again(&self, summary: Option<&str>) -> Result<()> {
        // An agent that gives no summary here has its record still to come.
        let Some(summary) = summary else {
            return Ok(());
        };
        fs::remove_file(self.file(CANDIDATE)).ok();
        // A hook that changed the compaction can bring this event before the start, which then gives everything.
        let offered = matches!(self.state.hooks.delivery, Delivery::Offered { .. });
        if !offered || !self.config().validation.enabled {
            return Ok(());
        }
        let (ledger, edits) = self.memory()?;
        let assessment = ledger.assessment_ahead(
            self.state.hooks.cause.unwrap_or(Cause::Unknown),
            Some(summary),
            &edits.unwrap_or_default(),
        );
        let rest = assessment.still_missing(&read_text(&self.file(SENT))?, HOOK_OUTPUT_LIMIT / 4);
        rest.map_or(Ok(()), |text| self.send_later(&text))
    }
}

fn restored_line(assessment: &Assessment) -> Option<String> {
    let messages = counted(
        Some(assessment.messages()).filter(|count| *count > 0)?,
        "message",
    );
    let loss = assessment
        .alarms()
        .max_by_key(|found| found.rank)
        .map(|found| {
            let fault = match found.change {
                Some(Change::Invented) => "invented",
                Some(_) => "changed",
                None => "lost",
            };
            format!(
                " The summary had {fault} “{}”",
                one_line(&found.item.text, 70)
            )
        });
    Some(format!(
        "Freeboard restored the record of your {messages}.{}",
        loss.unwrap_or_default()
    ))
}
