//! The order in which a record is shortened. Each stage goes from the oldest entry on, and stops
//! once the draft fits.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::draft::Draft;
use super::steps::{QUESTION, StepEntry};
use crate::ledger::work::Worth;

/// The least that a message or its pasted lines are shortened to, in characters.
const LEAST: usize = 280;
/// A favoured message keeps this many times the room of another.
const FAVOUR: usize = 4;
/// A cut makes room for its own mark too, in characters.
const CUT_MARK: usize = 120;

/// One way of making the record shorter.
#[derive(Clone, Copy, Debug)]
enum Stage {
    /// Where the user's side could not fit even alone, its pastes are cut first. One log must not
    /// cost all the work.
    OversizePastes,
    /// The latest run of a call, and the latest mention of a file, stand for the earlier ones.
    Repeats,
    /// Steps of this worth or less go.
    Steps(Worth),
    /// Calls that went well lose their output.
    Outputs,
    /// Words lose their middle past the first size, and calls past the second.
    LongSteps { words: usize, call: usize },
    /// The marks of steps that were left out go. The record's opening still says that some were.
    Marks,
    /// The work in hand goes.
    WorkInHand,
    /// A message that repeats an earlier one only points to it.
    RepeatedMessages,
    /// The user's pasted lines are cut, the longest first.
    Pastes,
    /// The questions before terse answers are cut to this size.
    Questions(usize),
    /// Messages over this size are cut, the longest first, so that few are cut and the rest stay
    /// whole.
    LongMessages(usize),
    /// Old messages go, but not the favoured ones.
    OldMessages,
    /// The questions and a host app's orders go.
    AllSteps,
    /// The favoured messages are cut like any other, and then go too, but for the first and the
    /// last.
    FavouredMessages,
}

const ORDER: &[Stage] = &[
    Stage::OversizePastes,
    Stage::Repeats,
    Stage::Steps(Worth::Narration),
    Stage::LongSteps {
        words: 2_400,
        call: 500,
    },
    Stage::Steps(Worth::Look),
    Stage::LongSteps {
        words: 1_400,
        call: 240,
    },
    Stage::Outputs,
    Stage::Steps(Worth::Remark),
    Stage::LongSteps {
        words: 900,
        call: 160,
    },
    Stage::Steps(Worth::Routine),
    Stage::LongSteps {
        words: 500,
        call: 160,
    },
    Stage::Steps(Worth::Finding),
    Stage::Steps(Worth::Report),
    Stage::Steps(Worth::Lesson),
    Stage::Marks,
    Stage::WorkInHand,
    Stage::Questions(QUESTION / 4),
    Stage::RepeatedMessages,
    Stage::Pastes,
    Stage::LongMessages(2_000),
    Stage::LongMessages(LEAST),
    Stage::OldMessages,
    Stage::AllSteps,
    Stage::FavouredMessages,
];

/// Runs the stages until the draft fits. False if it does not fit after the last.
pub fn shorten(draft: &mut Draft) -> bool {
    for stage in ORDER {
        if draft.fits() {
            break;
        }
        stage.apply(draft);
    }
    draft.fits()
}

impl Stage {
    fn apply(self, draft: &mut Draft) {
        match self {
            Self::OversizePastes => cut_oversize_pastes(draft),
            Self::Repeats => drop_repeats(draft),
            Self::Steps(worth) => drop_steps(draft, worth),
            Self::Outputs => change_old_steps(draft, |step| step.drop_output()),
            Self::LongSteps { words, call } => {
                change_old_steps(draft, |step| step.shorten(words, call))
            }
            Self::Marks => change_steps(draft, |step| step.is_mark(), |step| step.leave_out(false)),
            Self::WorkInHand => drop_work_in_hand(draft),
            Self::Questions(most) => change_steps(
                draft,
                |step| step.is_question(),
                |step| step.keep_question(most),
            ),
            Self::RepeatedMessages => point_to_repeats(draft),
            Self::Pastes => cut_pastes(draft, draft.room),
            Self::LongMessages(most) => {
                change_steps(
                    draft,
                    |step| step.is_given(),
                    |step| step.shorten(most * FAVOUR, most),
                );
                cut_messages(draft, most, FAVOUR);
            }
            Self::OldMessages => drop_messages(draft, false),
            Self::AllSteps => change_steps(draft, |_| true, |step| step.leave_out(false)),
            Self::FavouredMessages => {
                cut_messages(draft, LEAST, 1);
                drop_messages(draft, true);
            }
        }
    }
}

fn change_steps(
    draft: &mut Draft,
    is_due: impl Fn(&StepEntry) -> bool,
    change: impl Fn(&mut StepEntry),
) {
    for index in 0..draft.steps.len() {
        if !draft.fits() && is_due(&draft.steps[index]) {
            draft.change_step(index, &change);
        }
    }
}

/// The indexes of the steps that are still given, without a host app's orders, the latest test and
/// the work in hand.
fn old_steps(draft: &Draft) -> Vec<usize> {
    let last_test = draft.steps.iter().rposition(StepEntry::is_test);
    let is_old = |index: &usize| {
        let step = &draft.steps[*index];
        step.is_given() && step.worth < Worth::Orders && Some(*index) != last_test
    };
    (0..draft.in_hand_from).filter(is_old).collect()
}

fn change_old_steps(draft: &mut Draft, change: impl Fn(&mut StepEntry)) {
    for index in old_steps(draft) {
        if !draft.fits() {
            draft.change_step(index, &change);
        }
    }
}

/// Repeats say nothing new, so all of them go at once.
fn drop_repeats(draft: &mut Draft) {
    for index in old_steps(draft) {
        if draft.steps[index].is_repeat {
            draft.change_step(index, |step| step.leave_out(false));
        }
    }
}

/// A turn that loses more than routine gets one mark, which says where the transcript has the rest.
fn drop_steps(draft: &mut Draft, up_to: Worth) {
    let marks = draft.steps.iter().filter(|step| step.is_mark());
    let mut marked_turns: HashSet<usize> = marks.map(|step| step.turn).collect();
    for index in old_steps(draft) {
        let step = &draft.steps[index];
        if !draft.fits() && step.worth <= up_to {
            let marked = step.worth > Worth::Routine && marked_turns.insert(step.turn);
            draft.change_step(index, |step| step.leave_out(marked));
        }
    }
}

fn drop_work_in_hand(draft: &mut Draft) {
    let is_due = |step: &StepEntry| step.is_given() && step.worth < Worth::Orders;
    change_steps(draft, is_due, |step| step.shorten(QUESTION, LEAST));
    change_steps(draft, is_due, |step| step.leave_out(false));
}

fn point_to_repeats(draft: &mut Draft) {
    for index in 0..draft.messages.len() {
        if !draft.fits() {
            draft.change_message(index, |message, room| message.point_to_repeat(room));
        }
    }
}

fn cut_oversize_pastes(draft: &mut Draft) {
    let users_side: usize = draft.messages.iter().map(|message| message.size()).sum();
    if users_side > draft.room {
        let work = draft.size() - users_side;
        let for_user = draft.room.saturating_sub(work).max(draft.room / 2);
        cut_pastes(draft, work + for_user);
    }
}

/// Cuts pastes until the whole draft is down to `goal`.
fn cut_pastes(draft: &mut Draft, goal: usize) {
    let mut longest_first: Vec<usize> = (0..draft.messages.len()).collect();
    longest_first.sort_by_cached_key(|index| Reverse(draft.messages[*index].pasted()));
    for index in longest_first {
        let excess = draft.size().saturating_sub(goal);
        let pasted = draft.messages[index].pasted();
        if excess > 0 && pasted > LEAST {
            let most = pasted.saturating_sub(excess + CUT_MARK).max(LEAST);
            draft.change_message(index, |message, room| message.shorten_paste(most, room));
        }
    }
}

fn cut_messages(draft: &mut Draft, least: usize, favour: usize) {
    let mut longest_first: Vec<usize> = (0..draft.messages.len()).collect();
    longest_first.sort_by_key(|index| Reverse(draft.messages[*index].size()));
    for index in longest_first {
        let message = &draft.messages[index];
        let least = if message.favoured {
            least * favour
        } else {
            least
        };
        if !draft.fits() && message.size() > least + CUT_MARK {
            let most = message
                .size()
                .saturating_sub(draft.excess() + CUT_MARK)
                .max(least);
            draft.change_message(index, |message, room| message.shorten(most, room));
        }
    }
}

/// A question goes with the message that answered it.
fn drop_messages(draft: &mut Draft, favoured_too: bool) {
    for index in 1..draft.messages.len().saturating_sub(1) {
        let message = &draft.messages[index];
        if draft.fits() || message.is_left_out() || (message.favoured && !favoured_too) {
            continue;
        }
        draft.leave_out_message(index);
        let mut steps = draft.steps.iter();
        if let Some(question) = steps.position(|step| step.turn == index && step.is_question()) {
            draft.change_step(question, |step| step.leave_out(false));
        }
    }
}
