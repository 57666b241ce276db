//! Finds the items that dismissals in the store's format 1 meant. A session's dismissals go through
//! this once.

use std::ops::Range;

use freeboard_core::event::Via;
use freeboard_core::text::one_line;

use super::UserEdits;
use crate::extract::sentences::{is_question, sentences};
use crate::item::id_of;
use crate::judge::claims::{Claim, Source};
use crate::judge::{self, Judged};
use crate::ledger::History;
use crate::ledger::record::{Occasion, Record};

/// The most bytes that format 1 took for one sentence.
const SENTENCE: usize = 400;
/// The most characters that it kept of a question or of an option.
const QUESTION: usize = 140;
/// It took a line of fewer bytes than this for a heading, with or without a colon.
const SHORT_HEADING: usize = 40;
/// How many candidates are tried of each thing. These only bound the search.
const STARTS_TRIED: usize = 8;
const LINES_TRIED: usize = 40;
const HEADINGS_TRIED: usize = 8;
const QUESTIONS_TRIED: usize = 4;
const OPTION_ENDS_TRIED: usize = 25;

/// Each dismissed id that names an item as format 1 did, with the id that the item has now.
pub fn format_1_ids(history: &History, edits: &UserEdits) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    for compaction in history.earlier.iter().chain(&history.ledger.latest) {
        let judged = judge::judge(compaction, &[]);
        pairs.extend(renamed(judged, &compaction.before.record, edits));
    }
    let now = history.ledger.memory();
    pairs.extend(renamed(judge::unjudged(&now, &[]), &now.record, edits));
    pairs
}

fn renamed(judged: Vec<Judged>, record: &Record, edits: &UserEdits) -> Vec<(String, String)> {
    let is_dismissed = |id: &String| edits.dismissed.contains_key(id);
    let pair = |Judged { claim, .. }| {
        let old = possible_ids(&claim, record)
            .into_iter()
            .find(is_dismissed)?;
        Some((old, claim.item.id))
    };
    judged.into_iter().filter_map(pair).collect()
}

/// Format 1 made an id from a sentence with its list's headings or its question in front, and cut
/// sentences by rules of its own. So this tries each run of the claim's sentences, and each with
/// its neighbours, after each such lead.
fn possible_ids(claim: &Claim, record: &Record) -> Vec<String> {
    let text = &claim.item.text;
    let ends: Vec<usize> = text
        .match_indices(". ")
        .chain(text.match_indices(" (exit"))
        .map(|(at, found)| at + usize::from(found == ". "))
        .collect();
    let starts = std::iter::once(0)
        .chain(ends.iter().map(|end| end + 1))
        .take(STARTS_TRIED);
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

/// The sentence joined to the one before it and the one after it, as in a wrapped line or inside
/// brackets.
fn with_neighbours(message: &str, span: &Range<usize>) -> Vec<String> {
    let start = message.floor_char_boundary(span.start.saturating_sub(SENTENCE));
    let flat = message[start..message.floor_char_boundary(span.end + SENTENCE)].replace('\n', " ");
    let span = span.start - start..span.end - start;
    let around = sentences(&flat, 0);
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
                .map(|end| one_line(&flat[start..*end], SENTENCE + 1))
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
        .take(LINES_TRIED)
        .filter_map(last_sentence)
        .filter(|line| line.ends_with(':') || line.len() < SHORT_HEADING);
    let single: Vec<String> = lines
        .take(HEADINGS_TRIED)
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
        .take(QUESTIONS_TRIED)
        .map(|at| one_line(&reply[*at..end], QUESTION))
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
            .take(OPTION_ENDS_TRIED)
            .map(move |end| one_line(&reply[*start..end], QUESTION))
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
