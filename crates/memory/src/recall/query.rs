//! A query, and the score that it gives a text.
//!
//! Each term has BM25's weight for how rare it is. A text gets a term's weight in full where the
//! term stands near the others, and a part of it anywhere else. That score has a ceiling, which
//! lets a scan skip most lines. The best texts are then scored again, by BM25 over their turns.

use freeboard_core::secret::mask;
use freeboard_core::text::{head, one_line};
use regex::{Regex, bytes};

use super::spelling::{
    cut_to_root, is_letter, json_pattern, lower, parts, places, spellings, starts_word,
};
use crate::extract::language::Language;

const MOST_TERMS: usize = 16;
/// Terms within this many bytes stand near each other.
const PASSAGE: usize = 240;
/// The length of an excerpt, in characters.
const EXCERPT: usize = 280;
/// How many bytes an excerpt may show before its match, and how many are read to fill it.
const LEAD: usize = 60;
const READ_FOR_EXCERPT: usize = 4_000;
/// Only so many places of one term are looked at in a text.
const MOST_PLACES: usize = 50;

/// What a term of average rarity weighs.
const AVERAGE_WEIGHT: u32 = 110;
/// The part of its weight, in per cent, that a term gets away from the others.
const APART_PERCENT: u32 = 50;
/// Points for the words in the order typed, when there are several and when there is one.
const PHRASE: u32 = 90;
const WORD: u32 = 15;
/// Points for the query with its signs. They are more than any origin adds, so such a hit comes
/// first.
const LITERAL: u32 = 100;

/// A sample cannot tell how rare a word is that it hardly has, so none counts as being in less than
/// this share of texts.
const RAREST: f64 = 0.01;
/// BM25's usual constants: how soon repeats stop counting, and how much length counts against a
/// text.
const K1: f64 = 1.2;
const B: f64 = 0.75;
/// The length of a usual prompt and its last reply, in bytes.
const USUAL_TURN: f64 = 2_000.0;
/// A term gets half of its points for a session where this many messages have it, and those are
/// half of its weight.
const HALF_A_SESSION: f64 = 4.0;
const SESSION_SHARE: f64 = 0.5;

const QUOTES: [char; 3] = ['"', '“', '”'];
/// These stand around the words of a sentence, and are no part of them.
const PUNCTUATION: [char; 8] = ['"', '“', '”', '\'', '?', ',', '.', '`'];

/// What a search looks for.
#[derive(Clone, Debug)]
pub struct Query {
    terms: Vec<Term>,
    /// The words in order, with any signs between them. A quoted query has none.
    phrase: Option<(Regex, u32)>,
    /// The text as typed, where it was quoted or has signs.
    literal: Option<Regex>,
    /// The text between the quotes, where there were any. Nothing else is then a match.
    quoted: Option<String>,
    /// The parts of a longer query that are in quotes. A match has each as typed.
    required: Vec<Regex>,
}

#[derive(Clone, Debug)]
struct Term {
    /// In lower case and without its ending.
    root: String,
    in_text: Regex,
    in_json: bytes::Regex,
    weight: u32,
}

/// In how many of a sample of texts each of a query's terms stands.
#[derive(Clone, Debug, Default)]
pub struct Frequencies {
    texts: u32,
    with_term: [u32; MOST_TERMS],
}

/// How often each of a query's terms stands in some text, and how long that text is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    bytes: usize,
    of_term: [u32; MOST_TERMS],
}

impl std::ops::Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            bytes: self.bytes + other.bytes,
            of_term: std::array::from_fn(|term| self.of_term[term] + other.of_term[term]),
        }
    }
}

impl Frequencies {
    /// Counts one text.
    pub fn add(&mut self, counts: Counts) {
        self.texts += 1;
        for (texts, count) in self.with_term.iter_mut().zip(counts.of_term) {
            *texts += u32::from(count > 0);
        }
    }
}

impl Term {
    fn new(mut root: String) -> Result<Self, regex::Error> {
        let ending = cut_to_root(&mut root);
        Ok(Self {
            in_text: Regex::new(&format!("(?i){}{ending}", spellings(&root)))?,
            in_json: bytes::Regex::new(&json_pattern(&root))?,
            root,
            weight: AVERAGE_WEIGHT,
        })
    }

    fn is_in(&self, text: &str) -> bool {
        places(&self.in_text, text).next().is_some()
    }
}

impl Query {
    /// Reads a query as a person types it: words in any order, or a text in double quotes.
    pub fn new(typed: &str) -> Result<Self, regex::Error> {
        let typed = typed.trim();
        let between_quotes = typed
            .strip_prefix(QUOTES)
            .and_then(|rest| rest.strip_suffix(QUOTES));
        match between_quotes.map(str::trim) {
            Some(text) if !has_several_quotations(text) => Self::of_quotation(text),
            _ => Self::of_words(typed),
        }
    }

    fn of_quotation(text: &str) -> Result<Self, regex::Error> {
        // The terms only pick the lines that are worth decoding, where colour codes may stand
        // beside any sign.
        let mut words: Vec<&str> = text
            .split(|c: char| c.is_ascii() && !c.is_alphanumeric())
            .filter(|word| !word.trim().is_empty())
            .collect();
        if words.is_empty() {
            words = text.split_whitespace().collect();
        }
        let words = words.into_iter().flat_map(str::split_whitespace);
        Ok(Self {
            terms: words
                .take(MOST_TERMS)
                .map(|word| Term::new(lower(word)))
                .collect::<Result<_, _>>()?,
            phrase: None,
            literal: Some(literal(text)?),
            quoted: Some(text.into()),
            required: Vec::new(),
        })
    }

    fn of_words(typed: &str) -> Result<Self, regex::Error> {
        let words = typed
            .split_whitespace()
            .map(|word| word.trim_matches(PUNCTUATION));
        let mut words: Vec<&str> = words
            .filter(|word| word.contains(char::is_alphanumeric))
            .collect();
        // A query of signs alone, such as `->`, has those for its terms.
        if words.is_empty() {
            words = typed.trim_matches(QUOTES).split_whitespace().collect();
        }
        let language = Language::of(typed, None);
        let mut roots: Vec<String> = words
            .iter()
            .flat_map(|word| parts(word))
            .map(lower)
            .collect();
        if roots.iter().any(|root| !language.is_filler(root)) {
            roots.retain(|root| !language.is_filler(root));
        }
        let spelled: Vec<_> = words.iter().map(|word| spellings(word)).collect();
        let phrase = Regex::new(&format!("(?i){}", spelled.join("[[:^alnum:]]{1,4}")))?;
        let statement = typed.trim_end_matches('?');
        let has_signs = statement.contains(|c: char| c.is_ascii_punctuation());
        Ok(Self {
            terms: roots
                .into_iter()
                .take(MOST_TERMS)
                .map(Term::new)
                .collect::<Result<_, _>>()?,
            phrase: Some((phrase, if words.len() > 1 { PHRASE } else { WORD })),
            literal: has_signs.then(|| literal(statement)).transpose()?,
            quoted: None,
            required: quotations(typed).map(literal).collect::<Result<_, _>>()?,
        })
    }

    /// What is looked for: a quotation as typed, or else each term in lower case and without its
    /// ending.
    pub fn terms(&self) -> Vec<String> {
        match &self.quoted {
            Some(text) if !self.terms.is_empty() => vec![text.clone()],
            _ => self.terms.iter().map(|term| term.root.clone()).collect(),
        }
    }

    /// Whether the rarity of its terms can change the order of its hits.
    pub fn needs_weights(&self) -> bool {
        self.quoted.is_none() && self.terms.len() > 1
    }

    /// Counts its terms in a text.
    pub fn count(&self, text: &str) -> Counts {
        let mut counts = Counts {
            bytes: text.len(),
            ..Counts::default()
        };
        for (term, count) in self.terms.iter().zip(&mut counts.of_term) {
            *count = places(&term.in_text, text).take(MOST_PLACES).count() as u32;
        }
        counts
    }

    /// The points that a hit gets for its `turn`, by BM25, and for how much its `session` speaks of
    /// the terms.
    pub fn score_around(&self, turn: Counts, session: &Frequencies) -> u32 {
        let length = 1.0 - B + B * turn.bytes as f64 / USUAL_TURN;
        let mut points = 0.0;
        for (index, term) in self.terms.iter().enumerate() {
            let count = f64::from(turn.of_term[index]);
            let messages = f64::from(session.with_term[index]);
            let for_turn = count * (K1 + 1.0) / (count + K1 * length);
            let for_session = SESSION_SHARE * messages / (messages + HALF_A_SESSION);
            points += f64::from(term.weight) * (for_turn + for_session);
        }
        points as u32
    }

    /// Whether a score before its origin's points is that of all the words, in the order typed.
    pub fn is_phrase(&self, score: u32) -> bool {
        score >= self.phrase_score()
    }

    /// Whether a score before its origin's points is that of the text exactly as typed, signs
    /// included.
    pub fn is_literal(&self, score: u32) -> bool {
        self.literal.is_some() && score == self.ceiling()
    }

    /// Weighs each term by how rare it is in a sample. Their sum stays about the same.
    pub fn weigh(&mut self, frequencies: &Frequencies) {
        let texts = f64::from(frequencies.texts);
        let rarity = |count: &u32| {
            let with = f64::from(*count).max(texts * RAREST);
            (1.0 + (texts - with + 0.5) / (with + 0.5)).ln()
        };
        let rarities: Vec<f64> = frequencies.with_term[..self.terms.len()]
            .iter()
            .map(rarity)
            .collect();
        let average = rarities.iter().sum::<f64>() / rarities.len() as f64;
        for (term, rarity) in self.terms.iter_mut().zip(rarities) {
            term.weight = (f64::from(AVERAGE_WEIGHT) * rarity / average).ceil() as u32;
        }
    }

    /// A line of JSON that has a text worth scoring matches one of these.
    pub fn json_patterns(&self) -> Vec<&str> {
        let patterns = self.terms.iter().map(|term| term.in_json.as_str());
        match self.quoted {
            // A match has every term, and the longest is likely to be the rarest.
            Some(_) => patterns
                .max_by_key(|pattern| pattern.len())
                .into_iter()
                .collect(),
            None => patterns.collect(),
        }
    }

    /// The most that any text can score before its origin is added.
    pub fn ceiling(&self) -> u32 {
        self.phrase_score() + self.literal.as_ref().map_or(0, |_| LITERAL)
    }

    fn phrase_score(&self) -> u32 {
        let weights: u32 = self.terms.iter().map(|term| term.weight).sum();
        weights + self.phrase.as_ref().map_or(0, |(_, points)| *points)
    }

    /// The ceiling for the texts in one line of JSON, found without decoding it. `None` if none of
    /// them can match.
    pub fn ceiling_in(&self, json: &[u8]) -> Option<u32> {
        let found: Vec<_> = self
            .terms
            .iter()
            .filter(|term| term.in_json.is_match(json))
            .collect();
        if found.len() == self.terms.len() {
            Some(self.ceiling())
        } else if found.is_empty() || self.quoted.is_some() {
            None
        } else {
            Some(found.iter().map(|term| term.weight).sum())
        }
    }

    /// `None` for a text that is no match.
    pub fn score(&self, text: &str) -> Option<u32> {
        self.best_place(text).map(|(score, _)| score)
    }

    /// Whether a text that matches has all of the query's words.
    pub fn has_every_term(&self, text: &str) -> bool {
        self.quoted.is_some() || self.terms.iter().all(|term| term.is_in(text))
    }

    /// The score and the best passage. The text is masked first, so that neither a cut nor a search
    /// can reveal part of a credential.
    pub fn passage(&self, text: &str) -> Option<(u32, String)> {
        let text = mask(text);
        let (score, at) = self.best_place(&text)?;
        let from = text.floor_char_boundary(at.saturating_sub(LEAD));
        let before = &text[from..at];
        let gap = match before.rfind('\n') {
            None if from > 0 => before.find(' '),
            line_end => line_end,
        };
        let start = gap.map_or(from, |gap| from + gap + 1);
        let starts_line = start == 0 || text[..start].ends_with('\n');
        let lead = if starts_line { "" } else { "…" };
        let rest = head(&text[start..], READ_FOR_EXCERPT);
        Some((score, format!("{lead}{}", one_line(rest, EXCERPT))))
    }

    /// The best score, and the byte at which its match starts.
    fn best_place(&self, text: &str) -> Option<(u32, usize)> {
        if let Some(at) = self
            .literal
            .as_ref()
            .and_then(|literal| find_whole(literal, text))
        {
            return Some((self.ceiling(), at));
        }
        let (phrase, _) = self.phrase.as_ref()?;
        for quotation in &self.required {
            find_whole(quotation, text)?;
        }
        let mut hits: Vec<(usize, usize)> = Vec::new();
        for (index, term) in self.terms.iter().enumerate() {
            hits.extend(
                places(&term.in_text, text)
                    .take(MOST_PLACES)
                    .map(|at| (at, index)),
            );
        }
        hits.sort_unstable();
        // Of equal passages the first is shown.
        let first = (0..hits.len())
            .rev()
            .max_by_key(|first| self.weight_within(&hits[*first..], PASSAGE))?;
        if let Some(at) = find_whole(phrase, text) {
            return Some((self.phrase_score(), at));
        }
        let near = self.weight_within(&hits[first..], PASSAGE);
        let apart = self.weight_within(&hits, usize::MAX) - near;
        Some((near + apart * APART_PERCENT / 100, hits[first].0))
    }

    /// The weight of the distinct terms within `reach` bytes of the first hit. A hit is a byte and
    /// a term's index.
    fn weight_within(&self, hits: &[(usize, usize)], reach: usize) -> u32 {
        let mut seen = [false; MOST_TERMS];
        for (_, index) in hits.iter().take_while(|(at, _)| at - hits[0].0 < reach) {
            seen[*index] = true;
        }
        self.terms
            .iter()
            .zip(seen)
            .filter(|(_, seen)| *seen)
            .map(|(term, _)| term.weight)
            .sum()
    }
}

/// Whether the text between a query's outer quotes closes one quotation and opens another, as
/// `a" or "b` does.
fn has_several_quotations(text: &str) -> bool {
    let Some((first, rest)) = text.split_once(QUOTES) else {
        return false;
    };
    first.ends_with(char::is_alphanumeric) && rest.starts_with(' ') && rest.contains(QUOTES)
}

/// The texts between pairs of quotes.
fn quotations(typed: &str) -> impl Iterator<Item = &str> {
    let pairs = typed.matches(QUOTES).count() / 2;
    let inside = typed.split(QUOTES).skip(1).step_by(2).take(pairs);
    inside.filter(|text| !text.trim().is_empty())
}

/// A pattern for a text with its signs, in any case and with any white space between its words.
fn literal(text: &str) -> Result<Regex, regex::Error> {
    let words: Vec<_> = text.split_whitespace().map(spellings).collect();
    Regex::new(&format!("(?i){}", words.join(r"\s+")))
}

/// The start of the first match that neither starts nor ends in the middle of a word.
fn find_whole(pattern: &Regex, text: &str) -> Option<usize> {
    let is_whole = |found: &regex::Match| {
        let runs_on =
            found.as_str().ends_with(is_letter) && text[found.end()..].starts_with(is_letter);
        starts_word(text, found.start()) && !runs_on
    };
    pattern
        .find_iter(text)
        .find(is_whole)
        .map(|found| found.start())
}
