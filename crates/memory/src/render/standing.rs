//! What stands at the end of a record: the pins, the plan, the open tasks, what is still running,
//! and the last turn.

use freeboard_core::text::one_line;

use super::record::{call_line, quoted};
use super::room::Room;
use super::sections::{self, Section};
use super::shorten::{size, without_middle};
use crate::audit::{Assessment, Finding};
use crate::extract::terms::holds;
use crate::judge::Status;
use crate::judge::answers::unanswered;
use crate::ledger::calls::{Form, OpenCall, Role};
use crate::ledger::compaction::Memory;
use crate::ledger::facts::Topic;
use crate::ledger::record::{Message, Progress, Record};
use crate::ledger::work::Deed;

/// The most characters that the sections take, with a session's pins and its project's at their
/// limits.
const LARGEST: usize = 10_000;
/// Besides the pins, they take at most this share of the record.
const SHARE: usize = 5;
/// How many of the calls that have no result are named, and how many characters of each.
const PENDING_CALLS: usize = 3;
const PENDING_CALL: usize = 400;
/// How many characters of an open question are quoted.
const QUESTION: usize = 200;

/// How many of the latest files are named where the client puts none back.
const RECENT_FILES: usize = 8;

/// What stands around a record.
#[derive(Clone, Copy, PartialEq)]
pub enum Frame {
    /// A summary comes before it, and the client puts the plan and the latest files back by itself.
    AfterSummary,
    /// It is all that the agent has of the earlier conversation.
    Instant,
}

/// The room of the sections, and how much more the pins may take.
#[derive(Clone, Copy)]
pub struct StandingRoom {
    frame: Frame,
    facts: usize,
    all: usize,
}

/// The room that the sections get in a record whose list has to keep `for_list` characters.
pub fn room(frame: Frame, record: Room, for_list: usize) -> StandingRoom {
    StandingRoom {
        frame,
        facts: record.budget / SHARE,
        all: LARGEST.min(record.carried.saturating_sub(for_list)),
    }
}

/// The sections, each after an empty line. A pinned message that the `list` gives whole is not
/// given again.
pub fn write(assessment: &Assessment, room: StandingRoom, list: &str) -> String {
    let stands = |found: &&Finding| {
        let is_listed = !found.places.is_empty() && holds(list, &found.item.text);
        let is_given_whole = room.frame == Frame::Instant && found.topic() == Some(Topic::Plan);
        found.dismissed.is_none()
            && !found.retired
            && !is_listed
            && !is_given_whole
            && is_standing(found)
    };
    let pending = match room.frame {
        Frame::AfterSummary => pending_calls(&assessment.memory),
        Frame::Instant => what_the_client_puts_back(assessment),
    };
    let pins = sections::plain(
        assessment.all().filter(stands).filter(|found| found.pinned),
        room.all,
    )
    .text;
    let for_all = if room.frame == Frame::Instant {
        room.all
    } else {
        room.all.saturating_sub(size(&pending))
    };
    let room = for_all.min(size(&pins) + room.facts);
    sections::plain(assessment.all().filter(stands), room).text + &pending
}

/// Commands, side effects and files are in the list, in their place.
fn is_standing(found: &Finding) -> bool {
    match Section::of(found) {
        _ if found.pinned => true,
        Some(Section::Invented) => found.status == Status::Lost,
        // The client puts some plans back by itself.
        Some(Section::Plan) => found.status != Status::Kept,
        Some(Section::Goal | Section::Running | Section::Tasks | Section::Names) => true,
        _ => false,
    }
}

/// The calls of an unfinished turn whose results the transcript does not have.
pub fn pending(memory: &Memory) -> Vec<String> {
    let last = memory.record.latest();
    if last.is_some_and(|last| last.progress != Progress::Working) {
        return Vec::new();
    }
    let line = |open: &OpenCall| {
        let mut call = open
            .called()
            .filter(|call| call.role != Role::Look || call.form == Form::Command)?;
        call.text = without_middle(&call.text, PENDING_CALL, open.line);
        Some(call_line(&call))
    };
    memory
        .work
        .open
        .iter()
        .filter_map(line)
        .take(PENDING_CALLS)
        .collect()
}

/// The whole plan, the skill in use and the latest files. After a summary the client would give
/// those again.
fn what_the_client_puts_back(assessment: &Assessment) -> String {
    let mut page = String::new();
    let standing = |topic| {
        assessment
            .items
            .iter()
            .rfind(|found| found.topic() == Some(topic) && found.dismissed.is_none())
    };
    if let Some(plan) = standing(Topic::Plan) {
        page += &format!(
            "\n\n{}:\n  > {}",
            Section::Plan.heading(),
            quoted(&plan.item.text)
        );
    }
    if standing(Topic::Skill).is_some() {
        page += "\n\nThe text of a skill or command is not in this record. Load it again if you \
                 still follow it.";
    }
    let mut recent: Vec<String> = Vec::new();
    for step in assessment.memory.work.steps.iter().rev() {
        if let Deed::File { path, .. } = &step.deed
            && recent.len() < RECENT_FILES
            && !recent.contains(path)
        {
            recent.push(path.clone());
        }
    }
    if !recent.is_empty() {
        page += &format!(
            "\n\nThe files in use, latest first:\n  {}",
            quoted(&recent.join(", "))
        );
    }
    page
}

fn pending_calls(memory: &Memory) -> String {
    let calls = pending(memory);
    if calls.is_empty() {
        return String::new();
    }
    format!(
        "\n\nStarted last, with no result in this record (check before you run it again):\n  {}",
        calls.join("\n  ")
    )
}

/// How the conversation stood at its end, as a clause. `None` where nothing was said.
pub fn last_turn(record: &Record) -> Option<String> {
    let last = record
        .messages
        .iter()
        .rposition(|message| !message.is_aside())?;
    let progress = record.messages[last].progress;
    let current = record.number(
        record
            .messages
            .iter()
            .rposition(Message::starts_turn)
            .unwrap_or(0),
    );
    let state = match progress {
        Progress::Working => format!("you were working on message {current}"),
        Progress::Finished => format!("you had finished your turn on message {current}"),
        Progress::Interrupted => format!("your work on message {current} had been interrupted"),
    };
    let Some((asked, question)) = unanswered(record) else {
        return Some(state);
    };
    let question = quoted(&one_line(question, QUESTION));
    Some(if asked != last {
        format!(
            "{state}. Since you asked “{question}” the user has only asked questions, so it is \
             still unanswered unless those say otherwise"
        )
    } else if progress == Progress::Finished {
        format!("{state}, and the user had not answered your question: “{question}”")
    } else {
        state
    })
}
