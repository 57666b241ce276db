//! Turns a session's memory into the claims that are held against a summary.

use std::ops::Range;

use freeboard_core::event::{Line, Via};
use freeboard_core::text::{one_line, words};

use crate::extract::language::{Cue, Language};
use crate::extract::sentences::{
    TextLine, closing_question, is_question, lines, loose_output, sentences,
};
use crate::extract::terms::{self, Terms};
use crate::item::{Item, Kind, Speaker, Stage};
use crate::ledger::compaction::Memory;
use crate::ledger::facts::{Fact, Topic};
use crate::ledger::record::{Message, Occasion, Progress, Record};

/// How much of all the user's messages is read for claims, in bytes, and the least and most of one.
const READ: (usize, usize, usize) = (48_000, 200, 8_000);
/// A message with more sentences than this is a document, whose single lines no summary is expected to keep.
const DOCUMENT: usize = 12;
/// A message this short, in bytes, has no paste in it, and all of it is meant.
const SHORT: usize = 400;
/// After this many commits with no change to the task list, its open tasks may well be done.
const NEGLECTED: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// A sentence of the record's message with this index.
    Sentence(usize, Range<usize>),
    Fact(Topic, String),
    Remark,
    Pin,
    /// The summary ascribes it to the user.
    Summary,
}

#[derive(Clone)]
pub struct Claim {
    pub item: Item,
    pub source: Source,
    pub terms: Terms,
    pub language: &'static Language,
    /// The command that the user says to run in it, which a summary has to keep as it is.
    pub command: Option<String>,
    /// From 0 to 100: how much it deserves room.
    pub weight: u8,
    /// It clearly still matters, so its absence may raise an alarm.
    pub firm: bool,
    /// The line of a later message that takes it back, changes it or spends it.
    pub superseded_by: Option<Line>,
    /// A later message speaks of the same thing, in whatever way.
    pub revisited: bool,
}

impl Claim {
    pub fn new(item: Item, source: Source, language: &'static Language, weight: u8) -> Self {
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

    pub fn message(&self) -> Option<usize> {
        if let Source::Sentence(index, _) = self.source {
            Some(index)
        } else {
            None
        }
    }
}

/// The user's sentences, in order.
pub fn of_user(record: &Record) -> Vec<Claim> {
    let messages = &record.messages;
    let openings: Vec<&str> = messages
        .iter()
        .take(40)
        .map(|message| &message.text[..message.text.floor_char_boundary(200)])
        .collect();
    let usual = Language::of(&openings.join(" "), None);
    let reach = (READ.0 / messages.len().max(1)).clamp(READ.1, READ.2);
    let current = messages.iter().rposition(Message::starts_turn).unwrap_or(0);
    let working = messages
        .last()
        .is_some_and(|last| last.progress == Progress::Working);
    let (mut claims, mut has_objective) = (Vec::new(), record.has_gaps);
    // Of a very long record, the first message and the latest are read, and of the rest those that give or undo an order.
    let old = 1..messages.len().saturating_sub(READ.0 / READ.1);
    let orders = |message: &Message| {
        let cues = terms::cues(
            &message.text[..message.text.floor_char_boundary(READ.1)],
            usual,
        );
        cues.any(&[
            Cue::Lasting,
            Cue::Rule,
            Cue::Reversal,
            Cue::Correction,
            Cue::Permission,
            Cue::Replacement,
        ])
    };
    let is_read = |(index, message): &(usize, &Message)| {
        !message.is_aside() && (!old.contains(index) || orders(message))
    };
    for (index, message) in messages.iter().enumerate().filter(is_read) {
        let language = Language::of(
            &message.text[..message.text.floor_char_boundary(reach.min(600))],
            Some(usual),
        );
        let lines = lines(&message.text);
        let spans = written(
            &message.text,
            &lines,
            language,
            if index == 0 || index >= current {
                READ.2
            } else {
                reach
            },
        );
        let (document, opening) = (
            spans.len() > DOCUMENT || message.text.len() > DOCUMENT * 150,
            !has_objective && message.starts_turn(),
        );
        let output = loose_output(&message.text, &lines);
        for (place, span) in spans.into_iter().enumerate() {
            let may_be_output = output.is_some_and(|start| start < span.start);
            let text = one_line(&message.text[span.clone()], usize::MAX);
            let item = Item::new(Kind::Note, Speaker::User, text, message.line, message.at);
            let mut claim = Claim::new(item, Source::Sentence(index, span), language, 0);
            let previous = index.checked_sub(1).map(|previous| &messages[previous]);
            let replies = || {
                previous
                    .and_then(|previous| closing_question(previous.reply.as_ref()?))
                    .is_some()
            };
            let short = message.text.len() <= SHORT;
            let question = (place == 0)
                .then(|| question(message, previous, &claim.terms))
                .flatten();
            let (keys, cues, asks) = (
                claim.terms.keys.len(),
                claim.terms.cues,
                is_question(&claim.item.text),
            );
            let command = command(&claim.item.text, language)
                .filter(|_| short && !asks && cues.has(Cue::Command));
            let answers = matches!(message.occasion, Occasion::Typed(Via::Answer(_))) && place == 0;
            let (kind, weight, firm) = match () {
                () if asks && index < current => (Kind::Note, 40, false),
                () if cues.has(Cue::Lasting) && !asks && !describes(&claim) => {
                    (Kind::Rule, 95, keys > 0)
                }
                () if cues.has(Cue::Rule) && !asks => (Kind::Rule, 85, keys > 1),
                () if opening && place < 2 && keys > 1 => (
                    Kind::Objective,
                    88,
                    keys > 2 && !asks && short && !cues.has(Cue::Persona),
                ),
                () if answers => (
                    Kind::Decision,
                    80,
                    keys > 0 && !asks && !cues.has(Cue::Assent),
                ),
                () if cues.has(Cue::Choice) && !asks => (Kind::Decision, 78, keys > 1 && short),
                () if command.is_some() => (Kind::Decision, 78, true),
                () if question.is_some() && !cues.has(Cue::Assent) => (Kind::Decision, 70, false),
                () if index >= current && working => (Kind::Request, 85, keys > 2 && short),
                () if place == 0 && !asks && names_option(&claim.item.text) && replies() => {
                    (Kind::Decision, 78, keys > 2)
                }
                () if matches!(message.occasion, Occasion::Refusal(_)) => {
                    (Kind::Decision, 70, false)
                }
                () => (Kind::Note, 50, false),
            };
            has_objective |= opening && (keys > 1 || document);
            let firm = firm && !claim.item.text.ends_with(':') && (weight == 95 || !may_be_output);
            claim.command = command;
            claim.item = Item { kind, ..claim.item }.answering(question);
            (claim.weight, claim.firm) = if document {
                (weight - 20, firm && weight == 95)
            } else {
                (weight, firm)
            };
            claims.push(claim);
        }
    }
    claims
}

/// The sentences within `reach` bytes of the message's start, or a quarter of that of its end, that were not pasted.
fn written(text: &str, lines: &[TextLine], language: &Language, reach: usize) -> Vec<Range<usize>> {
    let near = |at: usize| at < reach || at + reach / 4 >= text.len();
    let (mut found, mut announced, mut quoting) = (Vec::new(), false, false);
    for line in lines {
        let words = text[line.span.clone()].trim();
        // "Here is the log:" makes the paragraph after it a paste, whatever its shape.
        quoting = !words.is_empty() && (quoting || std::mem::take(&mut announced));
        if !line.pasted && !quoting && (near(line.span.start) || near(line.span.end)) {
            let end = text.floor_char_boundary(line.span.end.min(line.span.start + reach));
            found.extend(sentences(&text[line.span.start..end], line.span.start));
            announced |= words.ends_with(':')
                && words.len() < 200
                && terms::cues(words, language).has(Cue::Paste);
        }
    }
    found
}

/// Words in backticks or quotes after a verb such as "run", or a flag with its value.
fn command(sentence: &str, language: &Language) -> Option<String> {
    let mut parts = sentence.split(['`', '"']);
    let ordered = parts
        .next()
        .and_then(|lead| words(lead).last())
        .is_some_and(|verb| terms::cues(verb, language).has(Cue::Command));
    let quoted = parts
        .next()
        .filter(|quoted| ordered && quoted.contains(' '));
    let flag = || {
        sentence
            .split_once(" --")
            .map(|(_, rest)| rest.split(' ').take(2).collect::<Vec<_>>().join(" "))
    };
    quoted.map(String::from).or_else(flag)
}

/// "It climbs but never gets past 27" has a rule's word, and no order: the verb after it is inflected.
fn describes(claim: &Claim) -> bool {
    let spaced = terms::spaced(&claim.item.text);
    let inflected =
        |verb: &str| verb.ends_with("ing") || (verb.ends_with('s') && !verb.ends_with("ss"));
    let after = |adverb: &str| {
        spaced[1..]
            .split_once(adverb)
            .and_then(|(_, rest)| rest.split(' ').next())
    };
    [" never ", " always "]
        .into_iter()
        .filter_map(after)
        .any(inflected)
        && !["never ", "always "]
            .iter()
            .any(|adverb| spaced[1..].starts_with(adverb))
        && !claim.terms.cues.any(&[Cue::Rule, Cue::Choice])
}

/// "B, and keep it local", "2 is the right approach".
fn names_option(sentence: &str) -> bool {
    words(sentence).take(8).enumerate().any(|(place, word)| {
        matches!(word, "B" | "C" | "D") || (place < 3 && matches!(word, "1" | "2" | "3"))
    }) || sentence.starts_with("A.")
}

/// The agent's words without which a message's first sentence means little.
fn question(message: &Message, previous: Option<&Message>, terms: &Terms) -> Option<String> {
    match &message.occasion {
        Occasion::Typed(Via::Answer(question)) => Some(question.clone()),
        Occasion::Typed(Via::Prompt) if terms.keys.len() <= 1 && !is_question(&message.text) => {
            closing_question(previous?.reply.as_ref()?).map(|question| one_line(question, 140))
        }
        _ => None,
    }
}

/// The facts and the agent's own remarks.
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
    let of_fact = |fact: &Fact| {
        let failing = fact.stage == Some(Stage::Failing);
        let (kind, weight) = match fact.topic {
            Topic::DoneTask => return None,
            Topic::Goal => (Kind::Objective, 95),
            Topic::Running => (Kind::Note, 92),
            Topic::Task => (Kind::Todo, 86),
            Topic::Plan => (Kind::Note, 84),
            Topic::Effect => (Kind::Note, 82),
            Topic::Test => (Kind::TestResult, 80),
            Topic::Command => (if failing { Kind::Blocker } else { Kind::Note }, 78),
            Topic::Skill | Topic::Name => (Kind::Identifier, 80),
            Topic::Written => (Kind::File, 76),
            Topic::Edited => (Kind::File, 70),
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
        let claim = Claim::new(
            item,
            Source::Fact(fact.topic, fact.key.clone()),
            language,
            weight,
        );
        Some(Claim {
            firm: fact.topic == Topic::Task && commits < NEGLECTED,
            ..claim
        })
    };
    let remarks = memory.remarks.iter().map(|remark| {
        let item = Item::new(
            remark.kind,
            Speaker::Agent,
            remark.text.clone(),
            remark.line,
            remark.at,
        );
        Claim::new(item, Source::Remark, language, remark.weight)
    });
    facts
        .list
        .iter()
        .filter_map(of_fact)
        .chain(remarks)
        .collect()
}
