//! Finds the approvals, answers and messages that a summary ascribes to the user, and that the user
//! never gave.

use std::collections::HashSet;

use freeboard_core::event::{Cause, Via};
use freeboard_core::text::{one_line, tail};

use super::answers::{answered, may_have_assented, refused, unanswered};
use super::claims::{Claim, Source};
use super::weight;
use crate::extract::language::{Cue, Language};
use crate::extract::sentences::sentences;
use crate::extract::terms::{Key, Terms, cues, spaced};
use crate::item::{Item, Kind, Speaker};
use crate::ledger::compaction::CompactionFacts;
use crate::ledger::record::{Message, Occasion, Record};

/// The starts of what clients send under the user's role to make the agent go on, as `spaced` gives
/// them.
const CLIENTS_OWN: [&str; 3] = [
    " continue from where you left off ",
    " please continue the conversation from where ",
    " request interrupted by user ",
];

/// How many bytes of each message are searched for a quotation.
const READ: usize = 4_000;
/// The heading of a summary's list of the user's messages has fewer bytes than this.
const LIST_HEADING: usize = 60;
/// The words that ascribe a quotation stand within this many bytes before it.
const ATTRIBUTION_REACH: usize = 40;
/// The most characters that are kept of an invented sentence.
const SENTENCE_CHARS: usize = 300;
/// A quoted approval of at most this many telling words is a bare go-ahead.
const GO_AHEAD_WORDS: usize = 4;

/// How sure it is that the user did not say something.
#[derive(Clone, Copy, PartialEq)]
enum Unsaid {
    Surely,
    Perhaps,
}

impl Unsaid {
    fn surely_if(is_sure: bool) -> Self {
        if is_sure { Self::Surely } else { Self::Perhaps }
    }
}

/// What the user did say.
struct Said<'a> {
    record: &'a Record,
    /// The summary's language.
    language: &'static Language,
    /// The keys of all their words.
    keys: &'a HashSet<Key>,
    /// Their messages, as `spaced` gives them.
    spaced: String,
    /// The agent's question that ended the last turn, with nothing but questions from the user
    /// since.
    unanswered: Option<Terms>,
    /// The one that the user has just said no to.
    refused: Option<Terms>,
    /// What they may have allowed: the questions that they answered, and their own words of
    /// permission.
    granted: Vec<Terms>,
    assented: bool,
    /// The record has all that the summariser saw. What the user types after `/compact` is written
    /// only afterwards.
    whole: bool,
}

/// The sentences of a summary that ascribe to the user what they did not say. Each has `firm` set
/// where the record leaves no doubt.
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
        language,
        keys,
        spaced: record
            .messages
            .iter()
            .map(|message| spaced(message.opening(READ)))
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
    let mut found = Vec::new();
    let mut listing = false;
    for line in summary
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
    {
        let opens_list = line.len() < LIST_HEADING && spaced(line).contains(" user messages ");
        listing = opens_list || (listing && !(line.ends_with([':', '*']) || line.starts_with('#')));
        let is_listed = listing && !opens_list;
        for sentence in statements(line) {
            let unsaid = match quotation(sentence) {
                Some((lead, quote)) => said.lacks_quotation(lead, quote, is_listed),
                None => said.lacks_approval(sentence),
            };
            let Some(unsaid) = unsaid else {
                continue;
            };
            let text = one_line(sentence.trim_start_matches(['-', '*', ' ']), SENTENCE_CHARS);
            let item = Item::new(Kind::Note, Speaker::Agent, text, facts.line, facts.at);
            found.push(Claim {
                firm: unsaid == Unsaid::Surely,
                ..Claim::new(item, Source::Summary, language, weight::CERTAIN)
            });
        }
    }
    found
}

/// A line's sentences. One with a quotation stays whole, since that may hold several.
fn statements(line: &str) -> Vec<&str> {
    if line.contains(['"', '“']) {
        return vec![line];
    }
    sentences(line, 0)
        .into_iter()
        .map(|span| &line[span])
        .collect()
}

impl Said<'_> {
    /// Whether the sentence reports an approval that the user did not give.
    fn lacks_approval(&self, sentence: &str) -> Option<Unsaid> {
        let terms = Terms::of(sentence, self.language);
        if !terms.cues.has(Cue::Approval) || terms.negates() {
            return None;
        }
        if self.is_about_open_question(&terms) || self.is_about_refused_question(&terms) {
            return Some(Unsaid::surely_if(!self.record.has_gaps));
        }
        // They may have allowed it by a button, or in words that no list has.
        let is_unfounded = self.whole
            && !self.assented
            && !terms.telling.iter().any(|key| self.keys.contains(key));
        is_unfounded.then_some(Unsaid::Perhaps)
    }

    /// Whether the words are nearer to the unanswered question than to anything that was allowed.
    fn is_about_open_question(&self, terms: &Terms) -> bool {
        let Some(question) = &self.unanswered else {
            return false;
        };
        let shared = terms.shared(question);
        let with_granted = self.granted.iter().map(|granted| terms.shared(granted));
        shared > with_granted.max().unwrap_or(0)
            && (!self.assented || shared * 2 >= question.keys.len())
    }

    /// Whether the words repeat the refused question. With any word of their own but the one that
    /// approves, it may be the other course that was approved.
    fn is_about_refused_question(&self, terms: &Terms) -> bool {
        let Some(question) = &self.refused else {
            return false;
        };
        let own = terms
            .telling
            .iter()
            .filter(|key| !question.keys.contains(key));
        own.count() <= 1 && terms.shared(question) == question.keys.len().max(1)
    }

    /// Whether `quote` is given as the user's words, and is not. `lead` stands before it, and
    /// `is_listed` is whether it is in the summary's list of their messages.
    fn lacks_quotation(&self, lead: &str, quote: &str, is_listed: bool) -> Option<Unsaid> {
        let opens_entry = is_listed && !lead.contains(char::is_alphabetic);
        let is_ascribed = opens_entry
            || cues(tail(lead, ATTRIBUTION_REACH), self.language)
                .any(&[Cue::Attribution, Cue::Approval]);
        if !is_ascribed || self.accounts_for(quote) {
            return None;
        }
        let terms = Terms::of(quote, self.language);
        let total = terms.keys.len();
        let is_go_ahead = terms.cues.has(Cue::Assent) && total <= GO_AHEAD_WORDS;
        if is_go_ahead && (self.unanswered.is_some() || !self.assented) {
            let is_still_open = self.unanswered.is_some() && !self.record.has_gaps;
            return Some(Unsaid::surely_if(self.whole || is_still_open));
        }
        // The summariser also takes a hook's, a skill's or another agent's text for the user's, and
        // shortens what it quotes. So at most half the words may be theirs, or a third to be sure.
        let known = terms
            .keys
            .iter()
            .filter(|key| self.keys.contains(key))
            .count();
        if !self.whole || total <= 1 || known * 2 > total {
            return None;
        }
        Some(Unsaid::surely_if(known * 3 <= total && self.is_all_read()))
    }

    /// Whether the quotation, up to its first cut, is the user's, the client's own or empty.
    fn accounts_for(&self, quote: &str) -> bool {
        let cuts = [quote.find(['…', '[']), quote.find("...")];
        let opening = &quote[..cuts.into_iter().flatten().min().unwrap_or(quote.len())];
        let words = spaced(opening);
        !opening.contains(char::is_alphanumeric)
            || self.spaced.contains(&words)
            || CLIENTS_OWN.iter().any(|own| words.starts_with(own))
    }

    fn is_all_read(&self) -> bool {
        let typed =
            |message: &Message| !matches!(message.occasion, Occasion::Typed(Via::Command(_)));
        self.record
            .messages
            .iter()
            .all(|message| message.text.len() <= READ && typed(message))
    }
}

/// What stands before the first quotation, and the quotation.
fn quotation(sentence: &str) -> Option<(&str, &str)> {
    let (lead, rest) = sentence.split_once(['"', '“'])?;
    Some((lead, rest.split_once(['"', '”'])?.0))
}
