//! What the user has said about a session's items: pins and dismissals.

use std::collections::BTreeMap;
use std::ops::Range;

use freeboard_core::event::{Line, Via};
use freeboard_core::text::one_line;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::extract::sentences::{is_question, sentences};
use crate::item::{Item, id_of};
use crate::judge::claims::{Claim, Source};
use crate::ledger::record::{Occasion, Record};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserEdits {
    pub pins: Vec<Item>,
    /// By id, each with the line that the transcript had reached.
    pub dismissed: BTreeMap<String, (Dismissal, Line)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Dismissal {
    Done,
    Changed,
    NotNeeded,
    Unstated,
}

impl UserEdits {
    /// The id under which a claim is dismissed. A dismissal in the store's format 1 may name it by another.
    pub(crate) fn dismissal_id(&self, claim: &Claim, record: &Record) -> Option<String> {
        if self.dismissed.is_empty() || self.dismissed.contains_key(&claim.item.id) {
            return self
                .dismissed
                .contains_key(&claim.item.id)
                .then(|| claim.item.id.clone());
        }
        format_1_ids(claim, record)
            .into_iter()
            .find(|id| self.dismissed.contains_key(id))
    }
}

/// Format 1 made an id from a sentence with its list's headings or its question in front, and cut sentences by rules of
/// its own. So this tries each run of the claim's sentences, and each with its neighbours, after each such lead.
fn format_1_ids(claim: &Claim, record: &Record) -> Vec<String> {
    let text = &claim.item.text;
    let ends: Vec<usize> = text
        .match_indices(". ")
        .chain(text.match_indices(" (exit"))
        .map(|(at, found)| at + usize::from(found == ". "))
        .collect();
    let starts = std::iter::once(0)
        .chain(ends.iter().map(|end| end + 1))
        .take(8);
    let runs = starts.flat_map(|start| {
        ends.iter()
            .copied()
            .chain([text.len()])
            .filter_map(move |end| text.get(start..end))
    });
    let mut wordings: Vec<String> = runs.map(String::from).collect();
    let mut leads = vec![String::new()];
    if let Source::Sentence(index, span) = &claim.source {
        let message = &record.messages[*index];
        wordings.extend(with_neighbours(&message.text, span));
        leads.extend(headings(&message.text[..span.start]));
        let questions = match &message.occasion {
            Occasion::Typed(Via::Answer(question)) => {
                let described = question
                    .rsplit_once(&format!(" {text}: "))
                    .map(|(bare, _)| bare.to_owned());
                described.into_iter().chain([question.clone()]).collect()
            }
            Occasion::Refusal(call) => {
                vec![
                    format!("may I run {call}?"),
                    format!("may I {}?", call.replace("a change to", "change")),
                ]
            }
            _ => index
                .checked_sub(1)
                .and_then(|previous| record.messages[previous].reply.as_deref())
                .map(offers)
                .unwrap_or_default(),
        };
        leads.extend(
            questions
                .iter()
                .map(|question| format!("(asked: {question}) ")),
        );
    }
    leads
        .iter()
        .flat_map(|lead| {
            wordings
                .iter()
                .map(move |words| id_of(claim.item.speaker, &format!("{lead}{words}")))
        })
        .collect()
}

/// The sentence joined to the one before it and the one after it, as in a wrapped line or inside brackets.
fn with_neighbours(message: &str, span: &Range<usize>) -> Vec<String> {
    let start = message.floor_char_boundary(span.start.saturating_sub(400));
    let flat = message[start..message.floor_char_boundary(span.end + 400)].replace('\n', " ");
    let (span, around) = (span.start - start..span.end - start, sentences(&flat, 0));
    let starts = around
        .iter()
        .map(|other| other.start)
        .rfind(|start| *start < span.start);
    let ends = around
        .iter()
        .map(|other| other.end)
        .filter(|end| *end > span.end)
        .take(2);
    let ends: Vec<usize> = ends.chain([span.end]).collect();
    starts
        .into_iter()
        .chain([span.start])
        .flat_map(|start| {
            ends.iter()
                .map(|end| one_line(&flat[start..*end], 401))
                .collect::<Vec<_>>()
        })
        .collect()
}

/// Each of the lines before as a heading, and each pair of them.
fn headings(before: &str) -> Vec<String> {
    let last_sentence = |line: &str| {
        sentences(line, 0)
            .pop()
            .map(|span| line[span].replace("**", ""))
    };
    let lines = before
        .lines()
        .rev()
        .take(40)
        .filter_map(last_sentence)
        .filter(|line| line.ends_with(':') || line.len() < 40);
    let single: Vec<String> = lines
        .take(8)
        .map(|line| {
            format!(
                "{}: ",
                line.trim_matches(['*', '_', '<', '>', ':', '.', ' '])
            )
        })
        .collect();
    let pairs = single.iter().enumerate().flat_map(|(index, inner)| {
        single[index + 1..]
            .iter()
            .map(move |outer| format!("{outer}{inner}"))
    });
    pairs.chain(single.iter().cloned()).collect()
}

/// The question that a reply ended with, alone and with each option that it offered.
fn offers(reply: &str) -> Vec<String> {
    let starts = |at: &usize| *at == 0 || reply[..*at].ends_with(' ');
    let words: Vec<usize> = reply
        .char_indices()
        .map(|(at, _)| at)
        .filter(starts)
        .collect();
    let end = sentences(reply, 0)
        .into_iter()
        .rfind(|span| is_question(&reply[span.clone()]))
        .map_or(0, |span| span.end);
    // The reply's line breaks are gone, so the question may start at any capital before its end.
    let capitals = words
        .iter()
        .filter(|at| **at < end && reply[**at..].starts_with(char::is_uppercase));
    let questions: Vec<String> = capitals
        .rev()
        .take(4)
        .map(|at| one_line(&reply[*at..end], 140))
        .collect();
    let is_label = |at: &&usize| {
        matches!(
            reply.as_bytes()[**at..],
            [
                b'A'..=b'E' | b'a'..=b'e' | b'1'..=b'6',
                b')' | b'.' | b':',
                b' ',
                ..,
            ]
        )
    };
    let options = words.iter().filter(is_label).flat_map(|start| {
        words
            .iter()
            .copied()
            .chain([reply.len()])
            .filter(move |end| end > start)
            .take(25)
            .map(move |end| one_line(&reply[*start..end], 140))
    });
    let offered = options.flat_map(|option| {
        questions
            .iter()
            .map(|question| format!("{question} {option}"))
            .chain([option.clone()])
            .collect::<Vec<_>>()
    });
    offered.chain(questions.iter().cloned()).collect()
}
