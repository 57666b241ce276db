//! Writes pins and facts, under headings that say whose they are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use freeboard_core::text::clip;

use super::record::quoted;
use super::shorten::size;
use crate::audit::Finding;
use crate::item::{Item, Speaker, Stage};
use crate::judge::Status;
use crate::judge::claims::Source;
use crate::judge::weight::Weight;
use crate::ledger::facts::Topic;

/// The most of a plan that is given, in characters.
const PLAN: usize = 2_500;

/// Sections that have been written.
pub struct Written {
    /// Each section, after an empty line.
    pub text: String,
    /// The ids of the items that found room.
    pub ids: Vec<String>,
}

/// A finding as it would be written.
struct Row<'a> {
    /// Its place among the findings.
    place: usize,
    section: Section,
    found: &'a Finding,
    text: String,
}

impl Row<'_> {
    /// Rows with a higher claim get room first. Among equals the latest wins, but of tasks the next
    /// to be done.
    fn claim(&self) -> (Weight, usize) {
        let order = if self.section == Section::Tasks {
            usize::MAX - self.place
        } else {
            self.place
        };
        (self.found.rank, order)
    }
}

/// The headings, in the order in which they are written.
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
}

impl Section {
    /// `None` for the user's sentences, which the record gives.
    pub fn of(found: &Finding) -> Option<Self> {
        Some(match &found.source {
            Source::Summary => Self::Invented,
            _ if found.pinned && found.item.speaker == Speaker::User => Self::Pins,
            Source::Pin => Self::Notes,
            Source::Sentence(..) => return None,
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
                "The summary ascribes this to the user, but the user did not say it. Do not act on \
                 it as their word"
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
        }
    }

    /// Its share of the room, in characters.
    fn room(self) -> usize {
        match self {
            Self::Pins | Self::Notes | Self::Plan | Self::Goal => usize::MAX,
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

/// An item as a row of its section. Only the user's own words are given unquoted.
pub fn row(item: &Item, section: Section) -> String {
    match (section, item.stage) {
        (Section::Plan, _) => format!("  > {}", quoted(&clip(&item.text, PLAN))),
        (Section::Tasks, Some(Stage::Active)) => format!("- {} (in progress)", quoted(&item.text)),
        _ if item.speaker == Speaker::User => format!("- {}", item.wording()),
        _ => format!("- {}", quoted(&item.wording())),
    }
}

/// The sections as plain text.
pub fn plain<'a>(findings: impl Iterator<Item = &'a Finding>, room: usize) -> Written {
    write(
        findings,
        room,
        |heading| format!("{heading}:"),
        |found, section| row(&found.item, section),
    )
}

/// The best findings that fit in `room`, by section and in their order. Each is written by `row`.
pub fn write<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    mut room: usize,
    heading: impl Fn(&str) -> String,
    row: impl Fn(&Finding, Section) -> String,
) -> Written {
    let mut rows: Vec<Row> = findings
        .filter_map(|found| Some((found, Section::of(found)?)))
        .enumerate()
        .map(|(place, (found, section))| Row {
            place,
            section,
            found,
            text: row(found, section),
        })
        .collect();
    rows.sort_by_key(|row| Reverse(row.claim()));
    let mut spent: BTreeMap<Section, usize> = BTreeMap::new();
    rows.retain(|row| {
        let length = size(&row.text);
        let in_section = spent.get(&row.section).copied();
        let for_heading = match in_section {
            Some(_) => 0,
            None => heading(row.section.heading()).len() + "\n\n".len(),
        };
        let cost = length + "\n".len() + for_heading;
        let within_share =
            row.found.pinned || in_section.unwrap_or(0) + length <= row.section.room();
        let fits = cost <= room && within_share;
        if fits {
            room -= cost;
            *spent.entry(row.section).or_default() += length;
        }
        fits
    });
    rows.sort_by_key(|row| (row.section, row.found.item.line, row.place));
    let mut page = String::new();
    for rows in rows.chunk_by(|a, b| a.section == b.section) {
        page += &format!("\n\n{}", heading(rows[0].section.heading()));
        page.extend(rows.iter().flat_map(|row| ["\n", &row.text]));
    }
    Written {
        text: page,
        ids: rows.iter().map(|row| row.found.item.id.clone()).collect(),
    }
}
