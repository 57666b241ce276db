//! Answers the plugin's module, which reports from inside Claude Code and compacts when it is told
//! to.

use std::time::{Duration, Instant};

use anyhow::Result;
use freeboard_agents::{ModuleAnswer, ModuleReport, Occasion, Replacing, Transcript};
use freeboard_core::advice::{INSTANT_ARGUMENT, KEEP_OPENING};
use freeboard_core::autopilot::Decision;
use freeboard_core::gauge::Gauge;
use freeboard_core::request::{Input, Method, RequestStage};
use freeboard_core::snapshot::State;
use freeboard_core::turn::TurnState;
use freeboard_memory::Assessment;
use jiff::Timestamp;

use super::instant::was_refused;
use super::{Compactor, POLL, decide, new_request};
use crate::sessions::{Flags, Session, SessionFold};
use crate::state::{ClientReport, CompactorState};

/// How soon a queued request looks again, in milliseconds, where no turn's end will come to prompt
/// it.
const RETRY: i64 = 2_000;

/// How long the client is given to write the end of a turn. It writes on a timer of 100 ms.
const WRITE_WAIT: Duration = Duration::from_millis(600);

/// Who wants a compaction.
#[derive(Clone, Copy, PartialEq)]
enum Asker {
    User,
    Autopilot,
}

impl Compactor {
    /// Notes what the module reports, and tells it whether to compact.
    pub(crate) fn answer_module(
        &self,
        transcript: &Transcript,
        report: &ModuleReport,
    ) -> Result<ModuleAnswer> {
        let mut answer = ModuleAnswer {
            watch: self.wake_file(transcript),
            ..ModuleAnswer::default()
        };
        if report.occasion == Occasion::Started || !transcript.exists() {
            self.update(transcript, |saved| {
                saved.step(Input::SessionEnded);
                saved.client = Some(ClientReport::default());
            })?;
            return Ok(answer);
        }
        let gauge = self.fold_when_written(transcript, report)?.gauge;
        self.update(transcript, |saved| note_report(saved, report, &gauge))?;
        if let Some(ending) = ending(&report.occasion) {
            answer.for_user = self.update(transcript, |saved| end(saved, ending, &gauge))?;
            return Ok(answer);
        }

        let (session, fold) = self.sessions.current(transcript, Flags::default())?;
        if report.occasion == Occasion::TurnStopped && was_refused(&fold) {
            return self.recover(transcript, &session, answer);
        }
        let asker = self.update(transcript, |saved| {
            decide_on_report(saved, report, &session, &fold, &mut answer)
        })?;
        let Some(asker) = asker else {
            return Ok(answer);
        };
        // A fault in the memory costs the instructions, and not the compaction.
        answer.compact = Some(self.instructions(transcript).unwrap_or_default());
        let request = self.states.read(&transcript.id).compactor.request;
        if request.is_some_and(|request| request.method() == Method::Instant) {
            self.choose_instant(transcript, report, asker, &mut answer)?;
        }
        Ok(answer)
    }

    /// The client may not yet have written the turn that has just ended. That matters only after an
    /// instant compaction, whose first turn must be seen to have failed or not.
    fn fold_when_written(
        &self,
        transcript: &Transcript,
        report: &ModuleReport,
    ) -> Result<SessionFold> {
        let deadline = Instant::now() + WRITE_WAIT;
        loop {
            let fold = self.sessions.cache.fold::<SessionFold>(transcript)?.fold;
            let is_open = fold.gauge.untried_instant
                && !matches!(
                    fold.turn.state,
                    TurnState::Failed(_) | TurnState::Interrupted
                );
            if !is_open || report.occasion != Occasion::TurnStopped || Instant::now() >= deadline {
                return Ok(fold);
            }
            std::thread::sleep(POLL);
        }
    }

    /// Where something stands in the way, the user's request fails and autopilot's becomes an
    /// ordinary one.
    fn choose_instant(
        &self,
        transcript: &Transcript,
        report: &ModuleReport,
        asker: Asker,
        answer: &mut ModuleAnswer,
    ) -> Result<()> {
        match (self.new_context(transcript, &[], report.last_stop), asker) {
            (Ok(_), _) => {
                let replacing = if asker == Asker::User {
                    Replacing::Only
                } else {
                    Replacing::OrSummary
                };
                answer.replace = Some((replacing, INSTANT_ARGUMENT));
                answer.for_user = None;
            }
            (Err(_), Asker::Autopilot) => {}
            (Err(obstacle), Asker::User) => {
                answer.compact = None;
                answer.for_user = self.update(transcript, |saved| {
                    saved.step(Input::Failed(obstacle.to_string()));
                    Some(saved.request.as_ref()?.stop()?.sentence())
                })?;
            }
        }
        Ok(())
    }

    /// Gets a session working again whose first request after an instant compaction was refused.
    fn recover(
        &self,
        transcript: &Transcript,
        session: &Session,
        mut answer: ModuleAnswer,
    ) -> Result<ModuleAnswer> {
        let switched = match self.config.set("autopilot.instant", &false.into()) {
            Ok(()) => "Autopilot's `instant` is now off",
            Err(_) => "Switch autopilot's `instant` off, which Freeboard could not do",
        };
        let line = format!(
            "The API refused the first request after an instant compaction. {switched}. Freeboard \
             now compacts in the ordinary way; send your last message again after that."
        );
        self.update(transcript, |saved| {
            saved.request = Some(new_request(session));
            saved.step(Input::FoundIdle);
            saved.log(session.view.compactions, &line);
        })?;
        answer.compact = Some(self.instructions(transcript).unwrap_or_default());
        answer.replace = Some((Replacing::ForSummary, KEEP_OPENING));
        answer.for_user = Some(line);
        Ok(answer)
    }

    fn instructions(&self, transcript: &Transcript) -> Result<String> {
        let ledger = self.memory.ledger(transcript)?;
        let edits = self.memory.edits(transcript)?;
        Ok(Assessment::of_ledger(&ledger, &edits).compact_instructions())
    }
}

/// Until a process has had a reply in a context, it reports the model's window in place of its own.
/// So the limits are believed only as a turn ends with a reply, and are kept from then.
fn note_report(saved: &mut CompactorState, report: &ModuleReport, gauge: &Gauge) {
    let limits = match report.occasion {
        Occasion::TurnEnded if gauge.tokens > 0 && !gauge.estimated => report.limits,
        Occasion::Compacted => None,
        _ => saved.report(gauge).and_then(|earlier| earlier.limits),
    };
    saved.client = Some(ClientReport {
        limits,
        cache_expires_at: report.cache_expires_at,
        model: gauge.model.clone(),
        compactions: gauge.compactions,
    });
    if report.occasion == Occasion::TurnStopped {
        saved.declined_at = Some(gauge.load());
    }
}

/// How the compaction ended, if that is what the module reports.
fn ending(occasion: &Occasion) -> Option<Input> {
    match occasion {
        Occasion::Compacted => Some(Input::Compacted),
        Occasion::CompactionCancelled => Some(Input::Escaped),
        Occasion::CompactionFailed(why) => Some(Input::Failed(why.clone())),
        _ => None,
    }
}

/// Ends the request. Gives a line for the user if it stopped or was instant, since the client
/// itself shows nothing then.
fn end(saved: &mut CompactorState, ending: Input, gauge: &Gauge) -> Option<String> {
    let instant_line = saved.instant_line.take();
    if saved.step(ending)? == RequestStage::Done {
        return instant_line;
    }
    saved.declined_at = Some(gauge.load());
    Some(saved.request.as_ref()?.stop()?.sentence())
}

/// Takes up a request that waits, or else asks autopilot. If the module is to compact now, it gives
/// who wants that.
fn decide_on_report(
    saved: &mut CompactorState,
    report: &ModuleReport,
    session: &Session,
    fold: &SessionFold,
    answer: &mut ModuleAnswer,
) -> Option<Asker> {
    let state = match report.state {
        State::Unknown => session.view.state,
        reported => reported,
    };
    // The client still calls itself busy while it tells the module that the turn is over.
    let turn_over = matches!(report.occasion, Occasion::TurnEnded | Occasion::TurnStopped);
    let idle = turn_over || !matches!(state, State::Busy | State::Waiting);
    match saved.take_up(&fold.gauge, idle) {
        Some(RequestStage::Running) => {
            answer.for_user = Some("Freeboard compacts this session, as you asked.".into());
            return Some(Asker::User);
        }
        Some(_) => {
            answer.wake_at = Some(Timestamp::now().as_millisecond() + RETRY);
            return None;
        }
        None => {}
    }
    let occupied = !idle || report.typing || !report.interactive;
    let turn_just_ended = report.occasion == Occasion::TurnEnded;
    match decide(session, fold, saved, turn_just_ended, occupied) {
        Decision::Wait(until) => {
            answer.wake_at = until.map(Timestamp::as_millisecond);
            None
        }
        Decision::Compact(reason) => {
            let line = reason.line(session.view.load());
            saved.log(fold.gauge.compactions, &line);
            let method = if session.config.autopilot.instant {
                Method::Instant
            } else {
                Method::Summary
            };
            saved.request = Some(new_request(session).by(method));
            saved.step(Input::FoundIdle);
            answer.for_user = Some(line);
            Some(Asker::Autopilot)
        }
    }
}
