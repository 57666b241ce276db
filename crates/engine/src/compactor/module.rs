//! Answers the plugin's module, which reports from inside Claude Code and compacts when it is told to.

use anyhow::Result;
use freeboard_agents::{ModuleAnswer, ModuleReport, Occasion, Transcript};
use freeboard_core::autopilot::Decision;
use freeboard_core::snapshot::{RequestStage, State};
use freeboard_memory::Assessment;
use jiff::Timestamp;

use super::{Compactor, decide};
use crate::sessions::Flags;
use crate::state::{ClientReport, Request};

/// How soon a queued request looks again, in milliseconds, where no turn's end will come to prompt it.
const RETRY: i64 = 2_000;

impl Compactor {
    pub(crate) fn answer_module(
        &self,
        transcript: &Transcript,
        report: ModuleReport,
    ) -> Result<ModuleAnswer> {
        let mut answer = ModuleAnswer {
            watch: self.wake_file(transcript),
            ..ModuleAnswer::default()
        };
        if report.occasion == Occasion::Started || !transcript.path.exists() {
            // A request of an earlier run of this session must not fire in this one.
            self.update(transcript, |acting| {
                (acting.request, acting.client) = (None, Some(ClientReport::default()))
            })?;
            return Ok(answer);
        }
        let gauge = self
            .sessions
            .cache
            .fold::<crate::sessions::SessionFold>(transcript)?
            .fold
            .gauge;
        // Until its first reply in a context, the client reports the model's window in place of its own.
        let limits = report.limits.filter(|_| {
            gauge.tokens > 0 && !gauge.estimated && report.occasion != Occasion::Compacted
        });
        let (model, compactions) = (gauge.model.clone(), gauge.compactions);
        self.update(transcript, |acting| {
            acting.client = Some(ClientReport {
                limits,
                cache_expires_at: report.cache_expires_at,
                model,
                compactions,
            });
            match report.occasion {
                Occasion::Compacted => acting.advance(RequestStage::Done),
                Occasion::NotCompacted => {
                    acting.advance(RequestStage::Stopped);
                    acting.actions.retain(|(number, _)| *number <= compactions);
                }
                _ => {}
            }
            if matches!(
                report.occasion,
                Occasion::NotCompacted | Occasion::TurnStopped
            ) {
                acting.declined_at = Some(gauge.load());
            }
        })?;
        if matches!(
            report.occasion,
            Occasion::Compacted | Occasion::NotCompacted
        ) {
            return Ok(answer);
        }

        let (session, fold) = self.sessions.current(transcript, Flags::default())?;
        let turn_over = matches!(report.occasion, Occasion::TurnEnded | Occasion::TurnStopped);
        let state = if report.state == State::Unknown {
            session.view.state
        } else {
            report.state
        };
        // The client still calls itself busy while it tells the module that the turn is over.
        let idle = turn_over || !matches!(state, State::Busy | State::Waiting);
        let compacts = self.update(transcript, |acting| {
            let now = Timestamp::now();
            if matches!(
                acting.stage(&fold.gauge, now),
                Some(RequestStage::Sent | RequestStage::Queued)
            ) {
                acting.advance(if idle {
                    RequestStage::Running
                } else {
                    RequestStage::Queued
                });
                answer.wake_at = (!idle).then(|| now.as_millisecond() + RETRY);
                answer.for_user =
                    idle.then(|| "Freeboard compacts this session, as you asked.".into());
                return idle;
            }
            let occupied = !idle || report.typing || !report.interactive;
            match decide(
                &session,
                &fold,
                acting,
                report.occasion == Occasion::TurnEnded,
                occupied,
            ) {
                Decision::Wait(until) => answer.wake_at = until.map(Timestamp::as_millisecond),
                Decision::Compact(reason) => {
                    let line = reason.line(session.view.load());
                    acting.log(compactions, &line);
                    acting.request = Some(Request {
                        stage: RequestStage::Running,
                        at: now,
                        compactions,
                    });
                    answer.for_user = Some(line);
                }
            }
            answer.for_user.is_some()
        })?;
        // A fault in the memory costs the instructions, and not the compaction.
        answer.compact = compacts.then(|| self.instructions(transcript).unwrap_or_default());
        Ok(answer)
    }

    fn instructions(&self, transcript: &Transcript) -> Result<String> {
        let (ledger, edits) = (
            self.memory.ledger(transcript)?,
            self.memory.edits(transcript)?,
        );
        Ok(Assessment::of_ledger(&ledger, &edits).compact_instructions())
    }
}
