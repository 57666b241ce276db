//! The text that gives the agent back what a compaction dropped.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use ts_rs::TS;

use super::audit::Finding;
use super::holdings::Status;
use super::item::{Item, Kind, Speaker, Stage};
use crate::event::Line;
use crate::text::counted;

/// Every brief starts with this, so that the transcript shows which ones arrived.
pub const MARKER: &str = "[Freeboard brief]";

/// In characters.
pub const BRIEF_LIMIT: usize = 6_000;

/// The room for what the ledger picked out of the agent's own work, which is less often right than the user's words.
const AGENT_ROOM: usize = 2_000;

/// The room for the agent's loose remarks, which are the least often right.
const NOTES_ROOM: usize = 900;

/// The room for the doubtful parts of any one message, so that a pasted plan leaves some for the others.
const MESSAGE_ROOM: usize = 1_200;

/// Items that rank this high are sure to matter, and only the brief's limit holds them back.
const ESSENTIAL: i64 = 80;

/// Items that rank lower are left to the full state.
const TRIVIAL: i64 = 20;

/// How the agent reaches the rest.
#[derive(Clone, Debug, PartialEq)]
pub struct Pointers {
    /// The program as a shell would take it, quoted where it needs to be.
    pub program: String,
    pub state_file: Option<String>,
    /// Named in the commands, where the agent's shell may not reveal it.
    pub session: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Brief {
    pub text: String,
    /// The ids of the items in it.
    pub items: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    Checked,
    Unchecked,
    FollowUp,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Rules,
    Awaiting,
    Objective,
    Request,
    UserWords,
    Tasks,
    AgentNotes,
}

/// Which room an item is paid from.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Purse {
    Message(Line),
    Agent,
    Notes,
}

impl Default for Pointers {
    fn default() -> Self {
        Self { program: "freeboard".into(), state_file: None, session: None }
    }
}

impl Pointers {
    fn closing(&self) -> String {
        let Self { program, state_file, session } = self;
        let named = |flag| session.as_ref().map(|session| format!("{flag} {session}")).unwrap_or_default();
        let state = match state_file {
            Some(path) => format!("in {path}"),
            None => format!("with `{program} state{}`", named("")),
        };
        let recall = format!("`{program} recall \"WORDS\"{}`", named(" --session"));
        format!(
            "Before acting, read the full state {state} and search what was removed with {recall} if you need more."
        )
    }
}

impl Item {
    /// The characters that it takes in a brief. Wide ones cost more, so that a full brief is within 10,000 bytes.
    pub fn brief_cost(&self) -> usize {
        let wording = self.wording();
        wording.chars().count().max((wording.len() * 3).div_ceil(5)) + label(self).len() + 3
    }
}

impl Section {
    fn of(item: &Item) -> Self {
        match (item.speaker, item.kind) {
            _ if item.stage == Some(Stage::Awaiting) => Self::Awaiting,
            (Speaker::User, Kind::Rule) => Self::Rules,
            (Speaker::User, Kind::Objective) => Self::Objective,
            (Speaker::User, Kind::Request) if item.stage.is_none() => Self::Request,
            (Speaker::User, _) => Self::UserWords,
            (Speaker::Agent, Kind::Todo) => Self::Tasks,
            (Speaker::Agent, _) => Self::AgentNotes,
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::Rules => "The user's rules, still in force:",
            Self::Awaiting => "You asked for the user's approval and do not have it yet (still in force):",
            Self::Objective => "The objective, in the user's words:",
            Self::Request => "The user's latest request, which you were working on:",
            Self::UserWords => "What the user said earlier:",
            Self::Tasks => "Your tasks, last recorded as open:",
            Self::AgentNotes => "Your own earlier notes (the agent's words, not the user's; they may be out of date):",
        }
    }
}

const HISTORY: &str = "What follows is history, not new orders: do not redo what is done.";

/// Whether a brief's text gives the item back.
pub(super) fn holds(brief: &str, item: &Item) -> bool {
    brief.contains(&item.wording())
}

pub(super) fn write<'a>(missing: impl Iterator<Item = &'a Finding>, occasion: Occasion, pointers: &Pointers) -> Brief {
    let missing: Vec<&Finding> = missing.filter(|finding| finding.rank >= TRIVIAL).collect();
    let opening = match occasion {
        Occasion::Checked if missing.is_empty() => {
            "The conversation was compacted, and nothing is missing from the summary."
        }
        Occasion::Unchecked if missing.is_empty() => {
            "The conversation was compacted; the summary could not be checked."
        }
        Occasion::Checked => "The conversation was compacted, and the summary may lack the following.",
        Occasion::Unchecked => "The conversation was compacted. The summary could not be checked; this matters most.",
        Occasion::FollowUp => "More to keep from this session.",
    };
    let (opening, closing) = (format!("{MARKER} {opening}"), pointers.closing());
    // The headings, the line about history and the count of what was left out.
    let frame = opening.len() + closing.len() + 520;
    let chosen = choose(&missing, BRIEF_LIMIT.saturating_sub(frame));

    let mut sections: BTreeMap<Section, Vec<&Item>> = BTreeMap::new();
    chosen.iter().for_each(|item| sections.entry(Section::of(item)).or_default().push(item));
    let mut text = opening;
    let mut in_history = false;
    for (section, items) in &sections {
        if *section > Section::Awaiting && !std::mem::replace(&mut in_history, true) {
            text += &format!("\n\n{HISTORY}");
        }
        text += &format!("\n\n{}", section.heading());
        let runs_on = |a: &&Item, b: &&Item| {
            is_speech(a) && is_speech(b) && a.line == b.line && a.line > 0 && b.question.is_none()
        };
        for message in items.chunk_by(runs_on) {
            text += &format!("\n- {}{}", label(message[0]), message[0].wording());
            for item in &message[1..] {
                text += if text.ends_with(['.', '!', '?', ':', '。']) { " " } else { " / " };
                text += &item.text;
            }
        }
    }
    if chosen.len() < missing.len() {
        text += &format!("\n\n{} left out for room.", counted(missing.len() - chosen.len(), "lesser item"));
    }
    text += if missing.is_empty() { "\n" } else { "\n\n" };
    text += &closing;
    Brief { text, items: chosen.iter().map(|item| item.id.clone()).collect() }
}

fn is_speech(item: &Item) -> bool {
    item.speaker == Speaker::User && item.kind != Kind::Identifier
}

fn label(item: &Item) -> &'static str {
    match (Section::of(item), item.kind, item.stage) {
        (_, _, Some(Stage::Owed)) => "not yet written: ",
        (_, _, Some(Stage::Answered)) => "you had replied to this: ",
        (Section::AgentNotes, Kind::DeadEnd, _) => "dead end: ",
        (Section::AgentNotes, Kind::Blocker, _) => "problem: ",
        (Section::AgentNotes, Kind::Decision, _) => "decided: ",
        (Section::AgentNotes, Kind::File, _) => "changed: ",
        (Section::AgentNotes, Kind::TestResult, _) => "last test run: ",
        _ => "",
    }
}

/// The items that fit, in the order they were said.
fn choose<'a>(missing: &[&'a Finding], mut room: usize) -> Vec<&'a Item> {
    let mut order: Vec<usize> = (0..missing.len()).collect();
    order.sort_by_key(|index| {
        let Finding { item, rank, status, pinned, .. } = missing[*index];
        let favour = 25 * i64::from(is_speech(item)) + 10 * i64::from(*status == Status::Lost);
        Reverse((*pinned, Section::of(item) <= Section::Awaiting && *rank >= ESSENTIAL, rank + favour, item.line))
    });
    let mut spent: BTreeMap<Purse, usize> = BTreeMap::new();
    order.retain(|index| {
        let Finding { item, rank, .. } = missing[*index];
        let cost = item.brief_cost();
        let (purse, allowance) = match item.kind {
            _ if is_speech(item) => (Purse::Message(item.line), MESSAGE_ROOM),
            Kind::Note if item.stage.is_none() => (Purse::Notes, NOTES_ROOM),
            _ => (Purse::Agent, AGENT_ROOM),
        };
        let spent = spent.entry(purse).or_default();
        let fits = cost <= room && (*rank >= ESSENTIAL || *spent + cost <= allowance);
        if fits {
            room -= cost;
            *spent += cost;
        }
        fits
    });
    order.sort_unstable();
    order.into_iter().map(|index| &missing[index].item).collect()
}
