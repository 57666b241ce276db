//! What a search looks for, and how well a text answers it.

use freeboard_core::event::Line;
use freeboard_core::secret::mask;
use freeboard_core::text::one_line;
use jiff::Timestamp;
use regex::{Regex, bytes, escape};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use unicode_normalization::UnicodeNormalization;

use crate::extract::language::Language;

const MOST_TERMS: usize = 16;
/// A longer term is looked for by its start, which keeps its pattern small.
const TERM_BYTES: usize = 120;
/// In bytes, before it is cut to `EXCERPT` characters.
const PASSAGE: usize = 240;
const EXCERPT: usize = 280;

/// Points for each term within one passage, and for each anywhere in the text.
const NEAR: u32 = 100;
const ANYWHERE: u32 = 10;
/// Points for the query exactly as typed, when it has several words and when it has one.
const PHRASE: u32 = 90;
const WORD: u32 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "RecallOrigin")]
pub enum Origin {
    User,
    Agent,
    Command,
    Tool,
    Summary,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "the user",
            Self::Agent => "the agent",
            Self::Command => "a tool call",
            Self::Tool => "a tool's output",
            Self::Summary => "a summary",
        }
    }

    /// What it adds to a score.
    pub fn points(self) -> u32 {
        match self {
            Self::User => 80,
            Self::Agent => 30,
            Self::Summary => 20,
            Self::Command => 10,
            Self::Tool => 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Excerpt {
    pub line: Line,
    #[ts(type = "string | null")]
    pub at: Option<Timestamp>,
    pub origin: Origin,
    pub text: String,
    pub score: u32,
    /// The whole message, where there are few matches.
    pub whole: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Query {
    /// What is looked for, in lower case and without endings.
    pub terms: Vec<String>,
    in_text: Vec<Regex>,
    in_json: Vec<bytes::Regex>,
    phrase: Regex,
    phrase_points: u32,
    /// It was in double quotes, so only the phrase counts.
    exact: bool,
}

impl Query {
    pub fn new(query: &str) -> Result<Self, regex::Error> {
        let query = query.trim();
        let exact = query.len() > 2 && query.starts_with(['"', '“']) && query.ends_with(['"', '”']);
        let words = query
            .split_whitespace()
            .map(|word| word.trim_matches(['"', '“', '”', '\'', '?', ',', '.', '`']));
        let mut words: Vec<&str> = words
            .filter(|word| word.contains(char::is_alphanumeric))
            .collect();
        // Signs count only in a query that has nothing else, such as `->`.
        if words.is_empty() {
            words = query
                .trim_matches(['"', '“', '”'])
                .split_whitespace()
                .collect();
        }
        let language = Language::of(query, None);
        let mut terms: Vec<String> = words.iter().map(|word| lower(word)).collect();
        if terms.iter().any(|term| !language.is_filler(term)) {
            terms.retain(|term| !language.is_filler(term));
        }
        terms.truncate(MOST_TERMS);
        let endings: Vec<&str> = terms.iter_mut().map(cut_to_root).collect();
        let phrase = words
            .iter()
            .map(|word| spellings(word))
            .collect::<Vec<_>>()
            .join(r"[[:^alnum:]]{1,4}");
        let in_text = terms
            .iter()
            .zip(endings)
            .map(|(term, ending)| Regex::new(&format!("(?i){}{ending}", spellings(term))));
        let in_json = terms
            .iter()
            .map(|term| bytes::Regex::new(&json_pattern(term)));
        Ok(Self {
            in_text: in_text.collect::<Result<_, _>>()?,
            in_json: in_json.collect::<Result<_, _>>()?,
            phrase: Regex::new(&format!("(?i){phrase}"))?,
            phrase_points: if words.len() > 1 { PHRASE } else { WORD },
            terms,
            exact,
        })
    }

    /// A line of JSON that has a text worth scoring matches one of these.
    pub fn json_patterns(&self) -> impl Iterator<Item = &str> {
        self.in_json.iter().map(bytes::Regex::as_str)
    }

    /// The most that any text can score before its origin is added.
    pub fn ceiling(&self) -> u32 {
        self.terms.len() as u32 * (NEAR + ANYWHERE) + self.phrase_points
    }

    /// The same for the texts in one line of JSON, found without decoding it. `None` if none of them can match.
    pub fn ceiling_in(&self, json: &[u8]) -> Option<u32> {
        match self
            .in_json
            .iter()
            .filter(|term| term.is_match(json))
            .count()
        {
            found if found == self.terms.len() => Some(self.ceiling()),
            found => (found > 0 && !self.exact).then_some(found as u32 * (NEAR + ANYWHERE)),
        }
    }

    pub fn score(&self, text: &str) -> Option<u32> {
        self.best_place(text).map(|(score, _)| score)
    }

    pub fn has_every_term(&self, text: &str) -> bool {
        self.in_text
            .iter()
            .all(|term| places(term, text).next().is_some())
    }

    /// The score and the best passage. The text is masked first, so that neither a cut nor a search can reveal part of a
    /// credential.
    pub fn passage(&self, text: &str) -> Option<(u32, String)> {
        let text = mask(text);
        let (score, at) = self.best_place(&text)?;
        let from = text.floor_char_boundary(at.saturating_sub(60));
        let start = match text[from..at]
            .rfind('\n')
            .or_else(|| text[from..at].find(' ').filter(|_| from > 0))
        {
            Some(gap) => from + gap + 1,
            None => from,
        };
        let lead = if start > 0 && !text[..start].ends_with('\n') {
            "…"
        } else {
            ""
        };
        Some((
            score,
            format!(
                "{lead}{}",
                one_line(
                    &text[start..text.floor_char_boundary(start + 4_000)],
                    EXCERPT
                )
            ),
        ))
    }

    fn best_place(&self, text: &str) -> Option<(u32, usize)> {
        let mut hits: Vec<(usize, usize)> = Vec::new();
        for (index, term) in self.in_text.iter().enumerate() {
            hits.extend(places(term, text).take(50).map(|at| (at, index)));
        }
        hits.sort_unstable();
        let distinct = |hits: &[(usize, usize)], reach: usize| {
            let near = hits.iter().take_while(|(at, _)| at - hits[0].0 < reach);
            near.fold(0_u32, |terms, (_, index)| terms | 1 << index)
                .count_ones()
        };
        let first = (0..hits.len())
            .rev()
            .max_by_key(|first| distinct(&hits[*first..], PASSAGE))?;
        let mut phrases = self.phrase.find_iter(text);
        match phrases.find(|found| {
            starts_word(text, found.start()) && !text[found.end()..].starts_with(is_letter)
        }) {
            Some(phrase) => Some((self.ceiling(), phrase.start())),
            None if self.exact => None,
            None => Some((
                NEAR * distinct(&hits[first..], PASSAGE) + ANYWHERE * distinct(&hits, usize::MAX),
                hits[first].0,
            )),
        }
    }
}

/// Where the term starts a word.
fn places<'a>(term: &'a Regex, text: &'a str) -> impl Iterator<Item = usize> {
    term.find_iter(text)
        .map(|found| found.start())
        .filter(|at| starts_word(text, *at))
}

fn starts_word(text: &str, at: usize) -> bool {
    let humped =
        text[at..].starts_with(char::is_uppercase) && text[..at].ends_with(char::is_lowercase);
    humped || !(text[..at].ends_with(is_letter) && text[at..].starts_with(is_letter))
}

/// Only ASCII letters count, since many scripts put no space between words.
fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic()
}

/// One character for one, as case-insensitive patterns compare them.
fn lower(word: &str) -> String {
    word.chars()
        .map(|c| {
            if c.to_lowercase().len() == 1 {
                c.to_lowercase().next().unwrap_or(c)
            } else {
                c
            }
        })
        .collect()
}

/// JSON escapes quotes and backslashes, and twice where a call's arguments are a string, so the longest piece without
/// them stands for the term.
fn json_pattern(term: &str) -> String {
    format!(
        "(?i:{})",
        spellings(
            term.split(['"', '\\'])
                .max_by_key(|piece| piece.len())
                .unwrap_or(term)
        )
    )
}

/// A pattern for a word with the spellings that ignoring case does not join: an accent as a mark of its own, ß as ss,
/// and the Turkish İ.
fn spellings(word: &str) -> String {
    let letter = |c: char| match (c, c.nfd().collect::<String>()) {
        ('i' | 'I' | 'İ', _) => "[iİ]".into(),
        ('ß', _) => "(?:ß|ss)".into(),
        (_, parts) if parts.chars().count() > 1 => format!("(?:{c}|{parts})"),
        _ => escape(c.encode_utf8(&mut [0; 4])),
    };
    word.nfc()
        .collect::<String>()
        .replace("ss", "ß")
        .chars()
        .map(letter)
        .collect()
}

/// Returns a pattern for what has to follow, so that "stripe" does not find "strip", nor "party" "particular".
fn cut_to_root(term: &mut String) -> &'static str {
    let root = root(term).len();
    let ending = match &term[root..] {
        _ if root > TERM_BYTES => "",
        "e" => "(?:e|ing)",
        "y" | "ies" => "(?:y|ie)",
        _ => "",
    };
    term.truncate(term.floor_char_boundary(root.min(TERM_BYTES)));
    ending
}

/// So that "migrations" finds "migration", "stopped" finds "stop" and "cache" finds "caching".
fn root(term: &str) -> &str {
    let roots = ["ing", "ies", "ed", "es", "s", "e", "y"]
        .into_iter()
        .filter_map(|ending| term.strip_suffix(ending));
    let Some(root) = { roots }.find(|root| root.len() >= 4) else {
        return term;
    };
    match root.as_bytes() {
        [_, _, _, .., before, last]
            if before == last && last.is_ascii() && term.ends_with(['g', 'd']) =>
        {
            &root[..root.len() - 1]
        }
        _ => root,
    }
}
