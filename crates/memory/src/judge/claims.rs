//! Turns a session's memory into the claims that are held against a summary.

use std::ops::Range;

use freeboard_core::event::Line;

use super::weight::{self, Weight};
use crate::extract::language::Language;
use crate::extract::terms::Terms;
use crate::item::{Item, Kind, Speaker, Stage};
use crate::ledger::compaction::Memory;
use crate::ledger::facts::{Fact, Topic};
/// After this many commits with no change to the task list, its open tasks may well be done.
const NEGLECTED: usize = 3;

/// Where a claim comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// A sentence of the record's message with this index.
    Sentence(usize, Range<usize>),
    Fact(Topic, String),
    Pin,
    /// The summary ascribes it to the user.
    Summary,
}

/// One thing that a summary may keep, change or lose.
#[derive(Clone)]
pub struct Claim {
    pub item: Item,
    pub source: Source,
    pub terms: Terms,
    pub language: &'static Language,
    /// The command that the user says to run in it, which a summary has to keep as it is.
    pub command: Option<String>,
    /// How much it deserves room.
    pub weight: Weight,
    /// It clearly still matters, so its absence may raise an alarm.
    pub firm: bool,
    /// The line of a later message that takes it back, changes it or spends it.
    pub superseded_by: Option<Line>,
    /// A later message speaks of the same thing, in whatever way.
    pub revisited: bool,
}

impl Claim {
    pub fn new(item: Item, source: Source, language: &'static Language, weight: Weight) -> Self {
        let terms = Terms::of(&item.text, language);
        Self {
            item,
            source,
            terms,
            language,
            command: None,
            weight,
            firm: false,
            superseded_by: None,
            revisited: false,
        }
    }

    /// The index of the user's message that it stands in.
    pub fn message(&self) -> Option<usize> {
        if let Source::Sentence(index, _) = self.source {
            Some(index)
        } else {
            None
        }
    }
}

/// The facts that the tool calls show.
pub fn of_agent(memory: &Memory, language: &'static Language) -> Vec<Claim> {
    let facts = &memory.facts;
    let listed = facts
        .of(Topic::Task)
        .chain(facts.of(Topic::DoneTask))
        .map(|fact| fact.line)
        .max()
        .unwrap_or(0);
    let commits = facts
        .of(Topic::Effect)
        .filter(|fact| fact.line > listed && fact.text.starts_with("Committed"))
        .count();
    let tasks_are_current = commits < NEGLECTED;
    let claim = |fact: &Fact| {
        let mut claim = of_fact(fact, language)?;
        claim.firm = fact.topic == Topic::Task && tasks_are_current;
        Some(claim)
    };
    facts.list.iter().filter_map(claim).collect()
}

/// `None` for a finished task, which no summary has to keep.
fn of_fact(fact: &Fact, language: &'static Language) -> Option<Claim> {
    let (kind, weight) = match fact.topic {
        Topic::DoneTask => return None,
        Topic::Goal => (Kind::Objective, weight::GOAL),
        Topic::Running => (Kind::Note, weight::RUNNING),
        Topic::Task => (Kind::Todo, weight::TASK),
        Topic::Plan => (Kind::Note, weight::PLAN),
        Topic::Effect => (Kind::Note, weight::EFFECT),
        Topic::Test => (Kind::TestResult, weight::TEST),
        Topic::Command if fact.stage == Some(Stage::Failing) => (Kind::Blocker, weight::COMMAND),
        Topic::Command => (Kind::Note, weight::COMMAND),
        Topic::Skill | Topic::Name => (Kind::Identifier, weight::NAME),
        Topic::Written => (Kind::File, weight::WRITTEN),
        Topic::Edited => (Kind::File, weight::EDITED),
    };
    let speaker = if fact.topic == Topic::Goal {
        Speaker::User
    } else {
        Speaker::Agent
    };
    let item = Item {
        stage: fact.stage,
        ..Item::new(kind, speaker, fact.text.clone(), fact.line, fact.at)
    };
    let source = Source::Fact(fact.topic, fact.key.clone());
    Some(Claim::new(item, source, language, weight))
}
