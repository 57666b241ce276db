//! Reads the user's messages sentence by sentence, and guesses what kind of thing each one says.

use std::ops::Range;

use freeboard_core::event::Via;
use freeboard_core::text::{one_line, words};

use super::claims::{Claim, Source};
use super::weight::{self, Weight};
use crate::extract::language::{Cue, Language};
use crate::extract::sentences::{
    TextLine, closing_question, is_question, lines, loose_output, sentences,
};
use crate::extract::terms::{self, Terms};
use crate::item::{Item, Kind, Speaker};
use crate::ledger::record::{Message, Occasion, Progress, Record};

/// How many bytes of all the user's messages are read.
const READ_IN_ALL: usize = 48_000;
/// The least and the most that is read of one message.
const LEAST_READ: usize = 200;
const MOST_READ: usize = 8_000;
/// The user's usual language is told from the openings of this many messages.
const LANGUAGE_MESSAGES: usize = 40;
/// One message's language is told from this many bytes at most.
const LANGUAGE_BYTES: usize = 600;
/// A message with more sentences than this is a document, whose single lines no summary is
/// expected to keep.
const DOCUMENT_SENTENCES: usize = 12;
/// So is one with more bytes than that many long sentences take.
const DOCUMENT_BYTES: usize = DOCUMENT_SENTENCES * 150;
/// A message this short, in bytes, has no paste in it, and all of it is meant.
const SHORT: usize = 400;
/// The objective is stated in this many of the first sentences.
const OBJECTIVE_SENTENCES: usize = 2;
/// A line that announces a paste has fewer bytes than this.
const ANNOUNCEMENT: usize = 200;
/// The most characters that are kept of the question which a terse message answers.
const QUESTION_CHARS: usize = 140;
/// An option is named by its letter within this many words.
const LETTER_REACH: usize = 8;
/// A number means many other things, so it has to come sooner.
const NUMBER_REACH: usize = 3;
/// The cues of a message that gives an order or undoes one.
const ORDERS: &[Cue] = &[
    Cue::Lasting,
    Cue::Rule,
    Cue::Reversal,
    Cue::Correction,
    Cue::Permission,
    Cue::Replacement,
];

/// The user's sentences, in order.
pub fn of(record: &Record) -> Vec<Claim> {
    let conversation = Conversation::of(record);
    let mut claims = Vec::new();
    let mut has_objective = record.starts_late;
    for index in (0..record.messages.len()).filter(|index| conversation.is_read(*index)) {
        let reading = conversation.read(index, has_objective);
        for place in 0..reading.sentences.len() {
            let claim = reading.claim(place);
            has_objective |=
                reading.is_opening && (claim.terms.keys.len() > 1 || reading.is_document);
            claims.push(claim);
        }
    }
    claims
}

/// What has to be known of the whole record to read one message.
struct Conversation<'a> {
    messages: &'a [Message],
    usual_language: &'static Language,
    /// The index of the message that started the latest turn.
    latest_turn: usize,
    /// The agent has not finished that turn.
    is_working: bool,
}

impl<'a> Conversation<'a> {
    fn of(record: &'a Record) -> Self {
        let messages = &record.messages;
        let openings: Vec<&str> = messages
            .iter()
            .take(LANGUAGE_MESSAGES)
            .map(|message| message.opening(LEAST_READ))
            .collect();
        Self {
            messages,
            usual_language: Language::of(&openings.join(" "), None),
            latest_turn: messages.iter().rposition(Message::starts_turn).unwrap_or(0),
            is_working: messages
                .last()
                .is_some_and(|last| last.progress == Progress::Working),
        }
    }

    /// Of a very long record, the first message and the latest are read, and of the rest those that
    /// give or undo an order.
    fn is_read(&self, index: usize) -> bool {
        let message = &self.messages[index];
        if message.is_aside() || message.is_from_parent() {
            return false;
        }
        let old = 1..self.messages.len().saturating_sub(READ_IN_ALL / LEAST_READ);
        !old.contains(&index)
            || terms::cues(message.opening(LEAST_READ), self.usual_language).any(ORDERS)
    }

    fn read(&self, index: usize, has_objective: bool) -> Reading<'a> {
        let message = &self.messages[index];
        let share = (READ_IN_ALL / self.messages.len()).clamp(LEAST_READ, MOST_READ);
        let sample = message.opening(share.min(LANGUAGE_BYTES));
        let language = Language::of(sample, Some(self.usual_language));
        let in_latest_turn = index >= self.latest_turn;
        let reach = if index == 0 || in_latest_turn {
            MOST_READ
        } else {
            share
        };
        let lines = lines(&message.text);
        let sentences = written(&message.text, &lines, language, reach);
        Reading {
            index,
            message,
            previous: self.messages[..index].last(),
            language,
            output_from: loose_output(&message.text, &lines),
            in_latest_turn,
            is_being_worked_on: in_latest_turn && self.is_working,
            is_opening: !has_objective && message.starts_turn(),
            is_document: sentences.len() > DOCUMENT_SENTENCES
                || message.text.len() > DOCUMENT_BYTES,
            sentences,
        }
    }
}

/// One message, cut into sentences.
struct Reading<'a> {
    index: usize,
    message: &'a Message,
    previous: Option<&'a Message>,
    language: &'static Language,
    sentences: Vec<Range<usize>>,
    /// Where pasted output starts that has no visible end.
    output_from: Option<usize>,
    in_latest_turn: bool,
    is_being_worked_on: bool,
    /// It starts a turn, and no earlier message has stated an objective.
    is_opening: bool,
    is_document: bool,
}

/// What a sentence is taken for.
struct Guess {
    kind: Kind,
    weight: Weight,
    /// The sentence says enough for its absence from a summary to raise an alarm.
    firm: bool,
}

impl Reading<'_> {
    /// The claim that the sentence at this place makes.
    fn claim(&self, place: usize) -> Claim {
        let message = self.message;
        let span = self.sentences[place].clone();
        let may_be_output = self.output_from.is_some_and(|start| start < span.start);
        let text = one_line(&message.text[span.clone()], usize::MAX);
        let item = Item::new(Kind::Note, Speaker::User, text, message.line, message.at);
        let mut claim = Claim::new(
            item,
            Source::Sentence(self.index, span),
            self.language,
            weight::REMARK,
        );
        if self.is_short() && claim.terms.cues.has(Cue::Command) && !is_question(&claim.item.text) {
            claim.command = command(&claim.item.text, self.language);
        }
        let question = if place == 0 {
            self.question(&claim.terms)
        } else {
            None
        };

        let guess = self.guess(&claim, place, question.is_some());
        // A rule for good counts wherever it stands. Anything else may be part of a paste.
        let is_lasting = guess.kind == Kind::Rule && guess.weight == weight::LASTING_RULE;
        let is_meant = is_lasting || !(may_be_output || self.is_document);
        claim.firm = guess.firm && is_meant && !claim.item.text.ends_with(':');
        claim.weight = guess.weight;
        if self.is_document {
            claim.weight -= weight::IN_A_DOCUMENT;
        }
        claim.item.kind = guess.kind;
        claim.item = claim.item.answering(question);
        claim
    }

    /// Tries each reading of a sentence, from the most telling to the least.
    fn guess(&self, claim: &Claim, place: usize, answers_question: bool) -> Guess {
        let guess = |kind, weight, firm| Guess { kind, weight, firm };
        let text = &claim.item.text;
        let keys = claim.terms.keys.len();
        let cues = claim.terms.cues;
        let asks = is_question(text);
        let is_short = self.is_short();
        let occasion = &self.message.occasion;
        if asks && !self.in_latest_turn {
            guess(Kind::Note, weight::OLD_QUESTION, false)
        } else if cues.has(Cue::Lasting) && !asks && !describes(claim) {
            guess(Kind::Rule, weight::LASTING_RULE, keys > 0)
        } else if cues.has(Cue::Rule) && !asks {
            guess(Kind::Rule, weight::RULE, keys > 1)
        } else if self.is_opening && place < OBJECTIVE_SENTENCES && keys > 1 {
            let firm = keys > 2 && !asks && is_short && !cues.has(Cue::Persona);
            guess(Kind::Objective, weight::OBJECTIVE, firm)
        } else if place == 0 && matches!(occasion, Occasion::Typed(Via::Answer(_))) {
            let firm = keys > 0 && !asks && !cues.has(Cue::Assent);
            guess(Kind::Decision, weight::ANSWER, firm)
        } else if cues.has(Cue::Choice) && !asks {
            guess(Kind::Decision, weight::CHOICE, keys > 1 && is_short)
        } else if claim.command.is_some() {
            guess(Kind::Decision, weight::CHOICE, true)
        } else if answers_question && !cues.has(Cue::Assent) {
            guess(Kind::Decision, weight::REPLY, false)
        } else if self.is_being_worked_on {
            guess(Kind::Request, weight::OPEN_REQUEST, keys > 2 && is_short)
        } else if place == 0 && !asks && names_option(text) && self.asked_before().is_some() {
            guess(Kind::Decision, weight::CHOICE, keys > 2)
        } else if matches!(occasion, Occasion::Refusal(_)) {
            guess(Kind::Decision, weight::REPLY, false)
        } else {
            guess(Kind::Note, weight::REMARK, false)
        }
    }

    fn is_short(&self) -> bool {
        self.message.text.len() <= SHORT
    }

    /// The question with which the agent ended the turn before.
    fn asked_before(&self) -> Option<&str> {
        closing_question(self.previous?.reply.as_ref()?)
    }

    /// The agent's words without which the first sentence, with these terms, means little.
    fn question(&self, terms: &Terms) -> Option<String> {
        match &self.message.occasion {
            Occasion::Typed(Via::Answer(question)) => Some(question.clone()),
            Occasion::Typed(Via::Prompt)
                if terms.keys.len() <= 1 && !is_question(&self.message.text) =>
            {
                Some(one_line(self.asked_before()?, QUESTION_CHARS))
            }
            _ => None,
        }
    }
}

/// The sentences within `reach` bytes of the message's start, or a quarter of that of its end, that
/// were not pasted.
fn written(text: &str, lines: &[TextLine], language: &Language, reach: usize) -> Vec<Range<usize>> {
    let near = |at: usize| at < reach || at + reach / 4 >= text.len();
    let mut found = Vec::new();
    let mut announced = false;
    let mut quoting = false;
    for line in lines {
        let words = text[line.span.clone()].trim();
        // "Here is the log:" makes the paragraph after it a paste, whatever its shape.
        quoting = !words.is_empty() && (quoting || std::mem::take(&mut announced));
        if !line.pasted && !quoting && (near(line.span.start) || near(line.span.end)) {
            let end = text.floor_char_boundary(line.span.end.min(line.span.start + reach));
            found.extend(sentences(&text[line.span.start..end], line.span.start));
            announced |= words.ends_with(':')
                && words.len() < ANNOUNCEMENT
                && terms::cues(words, language).has(Cue::Paste);
        }
    }
    found
}

/// The command that a sentence says to run. That is words in backticks or quotes after a verb such
/// as "run", or a flag with its value.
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

/// Whether a sentence only describes how something behaves. "It climbs but never gets past 27" has
/// a rule's word, and no order: the verb after it is inflected.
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

/// Whether a sentence picks an option by its label: "B, and keep it local", "2 is the right
/// approach".
fn names_option(sentence: &str) -> bool {
    words(sentence)
        .take(LETTER_REACH)
        .enumerate()
        .any(|(place, word)| {
            matches!(word, "B" | "C" | "D")
                || (place < NUMBER_REACH && matches!(word, "1" | "2" | "3"))
        })
        || sentence.starts_with("A.")
}
