//! Writes the pins, facts and agent's notes that a summary lacks, under headings that say whose they are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use freeboard_core::text::clip;

use super::shorten::size;
use crate::audit::Finding;
use crate::item::{Item, Speaker, Stage};
use crate::judge::Status;
use crate::judge::claims::Source;
use crate::ledger::facts::Topic;

/// The most of a plan that is given, in characters.
const PLAN: usize = 2_500;

/// A finding with its place among the others and its text.
type Row<'a> = (usize, &'a Finding, String);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Invented,
    Pins,
    Goal,
    Running,
    Done,
    Tasks,
    Plan,
    Commands,
    Names,
    Files,
    Notes,
    Remarks,
}

impl Section {
    /// `None` for the user's sentences, which the record gives.
    pub fn of(found: &Finding) -> Option<Self> {
        Some(match &found.source {
            Source::Summary => Self::Invented,
            _ if found.pinned && found.item.speaker == Speaker::User => Self::Pins,
            Source::Pin => Self::Notes,
            Source::Sentence(..) => return None,
            Source::Remark => Self::Remarks,
            Source::Fact(topic, _) => match topic {
                Topic::Goal => Self::Goal,
                Topic::Running => Self::Running,
                Topic::Effect | Topic::DoneTask => Self::Done,
                Topic::Task => Self::Tasks,
                Topic::Plan => Self::Plan,
                Topic::Test | Topic::Command => Self::Commands,
                Topic::Skill | Topic::Name => Self::Names,
                Topic::Written | Topic::Edited => Self::Files,
            },
        })
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::Invented => {
                "The summary ascribes this to the user, but the user did not say it. Do not act on it as their word"
            }
            Self::Pins => "Pinned by the user",
            Self::Goal => "The goal that the user set",
            Self::Running => {
                "Started in the background, and not yet reported back (do not start it again)"
            }
            Self::Done => "Already done, as the tool calls show",
            Self::Tasks => "Tasks last recorded as open",
            Self::Plan => {
                "The plan that the user approved (it may have been carried out or changed since)"
            }
            Self::Commands => "The latest commands, oldest first, each with its own outcome",
            Self::Names => "Used in this session",
            Self::Files => "Files written or edited",
            Self::Notes => "Notes pinned by the agent (not the user's words)",
            Self::Remarks => {
                "Said earlier by the agent, oldest first (not the user's words; some may have been dealt with since)"
            }
        }
    }

    /// Its share of the room, in characters.
    fn room(self) -> usize {
        match self {
            Self::Pins | Self::Notes | Self::Plan | Self::Goal => usize::MAX,
            Self::Remarks => 2_000,
            Self::Tasks => 1_500,
            Self::Invented | Self::Running | Self::Done | Self::Commands => 800,
            Self::Names | Self::Files => 400,
        }
    }
}

/// Whether the agent should be given it beside the summary.
pub fn is_wanted(found: &Finding) -> bool {
    let missing = if found.source == Source::Summary {
        found.status == Status::Lost
    } else {
        found.status != Status::Kept
    };
    found.dismissed.is_none() && !found.retired && (found.pinned || missing)
}

pub fn row(item: &Item, section: Section) -> String {
    match (section, item.stage) {
        (Section::Plan, _) => clip(&item.text, PLAN)
            .lines()
            .map(|line| format!("  {line}"))
            .collect::<Vec<_>>()
            .join("\n"),
        (Section::Tasks, Some(Stage::Active)) => format!("- {} (in progress)", item.text),
        _ => format!("- {}", item.wording()),
    }
}

/// The best that fit in `room`, by section and in their order. Each is written by `row`.
pub fn write<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    mut room: usize,
    heading: impl Fn(&str) -> String,
    row: impl Fn(&Finding, Section) -> String,
) -> (String, Vec<String>) {
    let mut rows: Vec<_> = findings
        .filter_map(|found| Section::of(found).map(|section| (section, found)))
        .enumerate()
        .collect();
    rows.sort_by_key(|(index, (section, found))| {
        Reverse((
            found.rank,
            if *section == Section::Tasks {
                usize::MAX - index
            } else {
                *index
            },
        ))
    });
    let mut sections: BTreeMap<Section, (usize, Vec<Row>)> = BTreeMap::new();
    for (index, (section, found)) in rows {
        let (text, spent) = (
            row(found, section),
            sections.get(&section).map(|(spent, _)| *spent),
        );
        let cost =
            size(&text) + 1 + spent.map_or_else(|| heading(section.heading()).len() + 2, |_| 0);
        if cost <= room && (found.pinned || spent.unwrap_or(0) + size(&text) <= section.room()) {
            let (spent, rows) = sections.entry(section).or_default();
            (room, *spent) = (room - cost, *spent + size(&text));
            rows.push((index, found, text));
        }
    }
    let (mut page, mut ids) = (String::new(), Vec::new());
    for (section, (_, mut rows)) in sections {
        rows.sort_by_key(|(index, found, _)| (found.item.line, *index));
        page += &format!("\n\n{}", heading(section.heading()));
        for (_, found, text) in rows {
            page += &format!("\n{text}");
            ids.push(found.item.id.clone());
        }
    }
    (page, ids)
}
