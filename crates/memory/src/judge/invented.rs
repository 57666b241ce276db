//! Finds the approvals, answers and messages that a summary ascribes to the user, and that the user never gave.

use std::collections::HashSet;

use freeboard_core::event::{Cause, Via};
use freeboard_core::text::one_line;

use super::answers::{answered, may_have_assented, refused, unanswered};
use super::claims::{Claim, Source};
use crate::extract::language::{Cue, Language};
use crate::extract::sentences::sentences;
use crate::extract::terms::{Key, Terms, cues, spaced};
use crate::item::{Item, Kind, Speaker};
use crate::ledger::compaction::CompactionFacts;
use crate::ledger::record::{Message, Occasion, Record};

/// What the user did say.
struct Said<'a> {
    record: &'a Record,
    spaced: String,
    /// The agent's question that ended the last turn, with nothing but questions from the user since.
    unanswered: Option<Terms>,
    /// The one that the user has just said no to.
    refused: Option<Terms>,
    /// What they may have allowed: the questions that they answered, and their own words of permission.
    granted: Vec<Terms>,
    assented: bool,
    /// The record has all that the summariser saw. What the user types after `/compact` is written only afterwards.
    whole: bool,
}

/// Each with `firm` set where the record leaves no doubt.
pub fn find(
    summary: &str,
    language: &'static Language,
    record: &Record,
    claims: &[Claim],
    keys: &HashSet<Key>,
    facts: &CompactionFacts,
) -> Vec<Claim> {
    let permits = |claim: &&Claim| {
        claim.message().is_some() && claim.terms.cues.any(&[Cue::Permission, Cue::Assent])
    };
    let permissions = claims
        .iter()
        .filter(permits)
        .map(|claim| claim.terms.clone());
    let said = Said {
        record,
        spaced: record
            .messages
            .iter()
            .map(|message| spaced(&message.text[..message.text.floor_char_boundary(4_000)]))
            .collect(),
        unanswered: unanswered(record).map(|(_, question)| Terms::of(question, language)),
        refused: refused(record).map(|question| Terms::of(question, language)),
        granted: answered(record)
            .map(|question| Terms::of(question, language))
            .chain(permissions)
            .collect(),
        assented: may_have_assented(record),
        whole: record.dropped == 0 && !record.has_gaps && facts.cause != Cause::Manual,
    };
    let (mut found, mut listing) = (Vec::new(), false);
    for line in summary
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
    {
        let opens_list = line.len() < 60 && spaced(line).contains(" user messages ");
        listing = opens_list || (listing && !(line.ends_with([':', '*']) || line.starts_with('#')));
        for sentence in if line.contains(['"', '“']) {
            vec![line]
        } else {
            sentences(line, 0)
                .into_iter()
                .map(|span| &line[span])
                .collect()
        } {
            if let Some(firm) = said.lacks(sentence, listing && !opens_list, language, keys) {
                let text = one_line(sentence.trim_start_matches(['-', '*', ' ']), 300);
                let item = Item::new(Kind::Note, Speaker::Agent, text, facts.line, facts.at);
                found.push(Claim {
                    firm,
                    ..Claim::new(item, Source::Summary, language, 100)
                });
            }
        }
    }
    found
}

impl Said<'_> {
    /// `Some(true)` where the user surely did not say what the sentence ascribes to them, `Some(false)` where it is in doubt.
    fn lacks(
        &self,
        sentence: &str,
        listed: bool,
        language: &Language,
        keys: &HashSet<Key>,
    ) -> Option<bool> {
        let whole = self.whole;
        let Some((lead, quote)) = quotation(sentence) else {
            let terms = Terms::of(sentence, language);
            let approves = terms.cues.has(Cue::Approval) && !terms.negates();
            let answers_it = self.unanswered.as_ref().is_some_and(|question| {
                let shared = terms.shared(question);
                shared
                    > self
                        .granted
                        .iter()
                        .map(|granted| terms.shared(granted))
                        .max()
                        .unwrap_or(0)
                    && (!self.assented || shared * 2 >= question.keys.len())
            });
            // With any word of its own but the one that approves, it may be the other course that was approved.
            let was_refused = self.refused.as_ref().is_some_and(|question| {
                let own = terms
                    .telling
                    .iter()
                    .filter(|key| !question.keys.contains(key))
                    .count();
                own <= 1 && terms.shared(question) == question.keys.len().max(1)
            });
            // They may have allowed it by a button, or in words that no list has.
            let unfounded =
                whole && !self.assented && !terms.telling.iter().any(|key| keys.contains(key));
            return (approves && (answers_it || was_refused || unfounded))
                .then_some(answers_it || was_refused);
        };
        let opens_entry = listed && !lead.contains(char::is_alphabetic);
        let end_of_lead = &lead[lead.ceil_char_boundary(lead.len().saturating_sub(40))..];
        let ascribed =
            opens_entry || cues(end_of_lead, language).any(&[Cue::Attribution, Cue::Approval]);
        let opening = quote
            .split(['…', '['])
            .next()
            .unwrap_or(quote)
            .split("...")
            .next()
            .unwrap_or(quote);
        if !ascribed
            || !opening.contains(char::is_alphanumeric)
            || self.spaced.contains(&spaced(opening))
        {
            return None;
        }
        let terms = Terms::of(quote, language);
        let known = terms.keys.iter().filter(|key| keys.contains(key)).count();
        if terms.cues.has(Cue::Assent)
            && terms.keys.len() <= 4
            && (self.unanswered.is_some() || !self.assented)
        {
            return Some(whole || self.unanswered.is_some());
        }
        // The summariser also takes a hook's, a skill's or another agent's text for the user's, and shortens what it quotes.
        (whole && terms.keys.len() > 1 && known * 2 <= terms.keys.len())
            .then_some(known * 3 <= terms.keys.len() && self.is_all_read())
    }

    fn is_all_read(&self) -> bool {
        let typed =
            |message: &Message| !matches!(message.occasion, Occasion::Typed(Via::Command(_)));
        self.record
            .messages
            .iter()
            .all(|message| message.text.len() <= 4_000 && typed(message))
    }
}

/// What stands before the first quotation, and the quotation.
fn quotation(sentence: &str) -> Option<(&str, &str)> {
    let (lead, rest) = sentence.split_once(['"', '“'])?;
    Some((lead, rest.split_once(['"', '”'])?.0))
}
