//! An instant compaction: the record and the latest real turns take the context's place, with no
//! summary request.

use anyhow::Result;
use freeboard_agents::{ContextRow, LastStop, ReplaceCall, Replacement, Transcript};
use freeboard_core::event::{Line, Tokens, estimate_tokens};
use freeboard_core::request::Method;
use freeboard_core::text::short_tokens;
use freeboard_core::turn::TurnState;
use freeboard_memory::{Item, Ledger, Room};

use super::Compactor;
use crate::cursor::Tail;
use crate::delivery::{Input, Proof};
use crate::sessions::{Flags, SessionFold};

/// With no summary to share the room, the record may take this many times its usual budget.
const BUDGETS: usize = 2;
/// The most turns that stay whole. They also take no more than the record's usual budget.
const TURNS_KEPT: usize = 3;
/// A context that would still fill more of the trigger than this, in per cent, needs a summary.
const FULLEST_RESULT: Tokens = 50;
/// The statuses with which an API refuses a request for what is in it, and not for a quota or an
/// outage.
const REFUSALS: [&str; 3] = ["400", "413", "422"];

/// Why a session cannot be compacted in an instant now.
#[derive(Debug, thiserror::Error)]
pub(super) enum Obstacle {
    #[error("the session is in plan mode, which only an ordinary compaction carries over")]
    Planning,
    #[error("work is running in the background, which only an ordinary compaction carries over")]
    BackgroundWork,
    #[error("your messages would not fit whole in the record")]
    WordsDoNotFit,
    #[error("the context would still hold about {} tokens", short_tokens(*.0))]
    StillLarge(Tokens),
    #[error("{0:#}")]
    Fault(#[from] anyhow::Error),
}

/// What the context would become.
pub(super) struct NewContext {
    record: String,
    /// The index of the first row that stays.
    keep_from: usize,
    pins: Vec<Item>,
    /// The number that the compaction will have.
    number: u32,
    /// The line that tells the user of it.
    line: String,
}

/// Where the turns that stay begin.
struct Cut {
    row: usize,
    line: Line,
    /// The size of the rows from there on, in characters.
    size: usize,
}

impl Compactor {
    /// Answers the module from inside the compaction.
    pub(crate) fn replacement(&self, transcript: &Transcript, call: &ReplaceCall) -> Replacement {
        let request = self.states.read(&transcript.id).compactor.request;
        let outcome = match request.map(|request| request.method()) {
            Some(Method::Instant) => self.replace(transcript, call),
            _ => self
                .record_to_summarise(transcript, call)
                .map_err(Obstacle::from),
        };
        outcome.unwrap_or_else(|obstacle| Replacement::Refused {
            refusal: obstacle.to_string(),
        })
    }

    fn replace(
        &self,
        transcript: &Transcript,
        call: &ReplaceCall,
    ) -> Result<Replacement, Obstacle> {
        let NewContext {
            record,
            keep_from,
            pins,
            number,
            line,
        } = self.new_context(transcript, &call.rows, call.last_stop)?;
        // The hooks of the session's start still run, and must not give the record a second time.
        let given = Input::Rendered {
            texts: Vec::new(),
            number,
            proof: Proof::TurnEnd,
            pins: Some(pins),
        };
        self.memory.deliveries.step(&transcript.id, given)?;
        self.states.update(&transcript.id, |state| {
            state.hooks.start_context(number);
            state.compactor.instant_line = Some(line);
        })?;
        Ok(Replacement::Context { record, keep_from })
    }

    /// After a refusal the summariser gets the record alone, since the API would refuse the kept
    /// turns again.
    fn record_to_summarise(
        &self,
        transcript: &Transcript,
        call: &ReplaceCall,
    ) -> Result<Replacement> {
        let ledger = self.memory.ledger(transcript)?;
        let now = freeboard_memory::Assessment::of_ledger(&ledger, &self.memory.edits(transcript)?);
        Ok(Replacement::Context {
            record: now.restoration(self.memory.room(transcript), &[]),
            keep_from: call.rows.len(),
        })
    }

    /// Works out the new context, and changes nothing. Without `rows`, no turn is kept.
    pub(super) fn new_context(
        &self,
        transcript: &Transcript,
        rows: &[ContextRow],
        last_stop: Option<LastStop>,
    ) -> Result<NewContext, Obstacle> {
        let switched = Tail(transcript).switched_planning()?;
        if switched.or(last_stop.map(|stop| stop.planning)) == Some(true) {
            return Err(Obstacle::Planning);
        }
        let ledger = self.memory.ledger(transcript)?;
        let reported = last_stop.and_then(|stop| stop.has_background_work);
        if reported.unwrap_or_else(|| ledger.has_background_work()) {
            return Err(Obstacle::BackgroundWork);
        }
        let usual = self.memory.room(transcript);
        let room = Room {
            budget: BUDGETS * usual.budget,
            ..usual
        };
        let cut = cut(&ledger, rows, usual.budget);
        let edits = self.memory.edits(transcript)?;
        let earlier = self.memory.handed_over(transcript)?;
        let record =
            ledger.instant_record(&edits, cut.as_ref().map(|cut| cut.line), room, &earlier);
        let record = record.ok_or(Obstacle::WordsDoNotFit)?;

        let (session, fold) = self.sessions.current(transcript, Flags::default())?;
        let kept = cut.as_ref().map_or(0, |cut| cut.size);
        let after = fold.gauge.empty_size() + estimate_tokens((record.len() + kept) as u64);
        if after * 100 > session.view.trigger * FULLEST_RESULT {
            return Err(Obstacle::StillLarge(after));
        }
        let before = short_tokens(session.view.load());
        Ok(NewContext {
            record,
            keep_from: cut.map_or(rows.len(), |cut| cut.row),
            pins: edits.standing_pins().cloned().collect(),
            number: ledger.compactions() + 1,
            line: format!(
                "Freeboard compacted in an instant: {before} → about {} tokens.",
                short_tokens(after)
            ),
        })
    }
}

/// The earliest of the latest prompts from which the rows fit in `room`. A cut anywhere else could
/// part a call from its result. The first row never stays, so that there is always something to
/// compact.
fn cut(ledger: &Ledger, rows: &[ContextRow], room: usize) -> Option<Cut> {
    let mut turns = ledger
        .messages()
        .iter()
        .rev()
        .filter(|message| message.starts_turn())
        .take(TURNS_KEPT)
        .peekable();
    let mut found = None;
    let mut size = 0;
    for (index, row) in rows.iter().enumerate().skip(1).rev() {
        size += row.size;
        if size > room {
            break;
        }
        let Some(prompt) = &row.prompt else {
            continue;
        };
        if let Some(turn) = turns.next_if(|turn| turn.is_prompt(prompt)) {
            found = Some(Cut {
                row: index,
                line: turn.line,
                size,
            });
        }
    }
    found
}

/// Whether the API has refused the first request after an instant compaction.
pub(super) fn was_refused(fold: &SessionFold) -> bool {
    let is_refusal = |error: &str| {
        error.split([' ', ':']).any(|word| REFUSALS.contains(&word)) || error.contains("too long")
    };
    fold.gauge.untried_instant
        && matches!(&fold.turn.state, TurnState::Failed(error) if is_refusal(error))
}
