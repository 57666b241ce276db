//! A record's list while it is being shortened. It knows the present text of each entry, and their
//! size.

use freeboard_core::text::counted;

use super::messages::{self, MessageEntry};
use super::steps::{self, StepEntry};
use super::{Layout, Shortened};
use crate::audit::Assessment;
use crate::ledger::record::FIRST_KEPT;
use crate::render::room::Room;

/// About what the mark of messages that are left out takes.
const GAP_MARK: usize = 150;
/// The agent's side takes at most this share of the budget. The rest is for the user's words, and
/// is saved where they are few.
const WORK_PERCENT: usize = 75;

/// The latest steps are the work in hand, and are the last of the agent's to go. They are at most
/// this many, and take at most this share of the budget.
const IN_HAND: usize = 12;
const IN_HAND_PERCENT: usize = 20;

pub struct Draft<'a> {
    /// The size that it has to come down to.
    pub room: usize,
    pub messages: Vec<MessageEntry<'a>>,
    pub steps: Vec<StepEntry<'a>>,
    /// The index of the first step of the work in hand.
    pub in_hand_from: usize,
    setting: Room<'a>,
    /// How many messages and steps the ledger had let go already.
    dropped: Shortened,
    /// The sum of the sizes of all entries.
    size: usize,
}

impl<'a> Draft<'a> {
    pub fn new(assessment: &'a Assessment, layout: Layout<'a>) -> Self {
        let memory = &assessment.memory;
        let messages = messages::entries(assessment, layout);
        let steps = steps::entries(assessment, layout);
        let dropped = Shortened {
            messages: if layout.from < FIRST_KEPT {
                memory.record.dropped
            } else {
                0
            },
            steps: if layout.work { memory.work.dropped } else { 0 },
        };
        let of_messages: usize = messages.iter().map(MessageEntry::size).sum();
        let of_steps: usize = steps.iter().map(StepEntry::size).sum();
        let size = of_messages + of_steps;
        let budget = layout.room.budget;
        let room = budget.min(of_messages + budget * WORK_PERCENT / 100);
        let in_hand_from = steps.len() - count_in_hand(&steps, budget * IN_HAND_PERCENT / 100);
        Self {
            room,
            messages,
            steps,
            in_hand_from,
            setting: layout.room,
            dropped,
            size,
        }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// By how much it is over its room.
    pub fn excess(&self) -> usize {
        self.size.saturating_sub(self.room)
    }

    pub fn fits(&self) -> bool {
        self.excess() == 0
    }

    /// Changes one step, and keeps the size up to date.
    pub fn change_step(&mut self, index: usize, change: impl FnOnce(&mut StepEntry)) {
        let step = &mut self.steps[index];
        self.size -= step.size();
        change(step);
        self.size += step.size();
    }

    /// Changes one message, and keeps the size up to date.
    pub fn change_message(&mut self, index: usize, change: impl FnOnce(&mut MessageEntry, Room)) {
        let message = &mut self.messages[index];
        self.size -= message.size();
        change(message, self.setting);
        self.size += message.size();
    }

    /// Leaves a message out. Neighbours that are left out share one mark.
    pub fn leave_out_message(&mut self, index: usize) {
        let is_out = |index: Option<usize>| {
            let neighbour = index.and_then(|index| self.messages.get(index));
            usize::from(neighbour.is_some_and(MessageEntry::is_left_out))
        };
        let marks_joined = is_out(index.checked_sub(1)) + is_out(Some(index + 1));
        self.size = self.size + GAP_MARK - marks_joined * GAP_MARK;
        self.change_message(index, |message, _| message.leave_out());
    }

    /// How many messages are not left out.
    pub fn messages_given(&self) -> usize {
        let given = self.messages.iter().filter(|entry| !entry.is_left_out());
        given.count()
    }

    pub fn shortened(&self) -> Shortened {
        Shortened {
            messages: self.dropped.messages
                + self
                    .messages
                    .iter()
                    .filter(|message| message.is_cut())
                    .count(),
            steps: self.dropped.steps + self.steps.iter().filter(|step| step.is_cut()).count(),
        }
    }

    /// The text of the list. Only a message of the user's starts at the margin.
    pub fn write(&self) -> String {
        let mut page = String::with_capacity(self.size);
        let mut steps = &self.steps[..];
        let mut last_given = self.messages.first().map_or(0, |first| first.number - 1);
        for message in &self.messages {
            let before = steps
                .iter()
                .take_while(|step| step.line <= message.line())
                .count();
            steps::write(&steps[..before], &mut page);
            steps = &steps[before..];
            if !message.is_left_out() {
                self.mark_gap(message.number - last_given - 1, &mut page);
                page.extend(["\n\n", message.text()]);
                last_given = message.number;
            }
        }
        let last = self.messages.last().map_or(0, |last| last.number);
        self.mark_gap(last - last_given, &mut page);
        steps::write(steps, &mut page);
        page.trim_start_matches('\n').into()
    }

    fn mark_gap(&self, missing: usize, page: &mut String) {
        if missing == 0 {
            return;
        }
        let pointer = match self.setting.reader {
            Some(_) => " Freeboard's `search` tool finds them.",
            None => "",
        };
        let messages = counted(missing, "message");
        *page += &format!(
            "\n\n[… {messages} left out here for room. They may have changed what stands \
             above.{pointer}]"
        );
    }
}

fn count_in_hand(steps: &[StepEntry], room: usize) -> usize {
    let mut taken = 0;
    let fits = |step: &&StepEntry| {
        taken += step.size();
        taken <= room
    };
    steps.iter().rev().take(IN_HAND).take_while(fits).count()
}
