//! The word lists of each language, from `languages/`. They rank and flag; they never decide what
//! the record holds.

use std::collections::HashSet;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use freeboard_core::text::words;
use rust_stemmers::{Algorithm, Stemmer};

/// How many words are enough to tell a text's language.
const SAMPLE: usize = 400;
/// The letters of the Latin script and its extensions come before this one.
const AFTER_LATIN: char = '\u{250}';

/// A kind of phrase. `languages/README.md` says what each means.
#[derive(Clone, Copy, Debug)]
pub enum Cue {
    Negation,
    Lasting,
    Rule,
    Choice,
    Temporary,
    Reversal,
    Correction,
    Permission,
    Assent,
    Acknowledgement,
    Request,
    Replacement,
    Pointer,
    Paste,
    Command,
    Persona,
    Name,
    Attribution,
    Approval,
}

/// The lists' names, in the order of `Cue`.
const LISTS: &str = "negation lasting rule choice temporary reversal correction permission assent \
                     acknowledgement request replacement pointer paste command persona name \
                     attribution approval";

/// A set of cues, with one bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cues(u32);

/// One language's word lists, each parsed when it is first needed.
pub struct Language {
    source: &'static str,
    stemming: Option<Algorithm>,
    filler: OnceLock<HashSet<&'static str>>,
    common: OnceLock<HashSet<&'static str>>,
    negations: OnceLock<Vec<&'static str>>,
    phrases: OnceLock<Option<(AhoCorasick, Vec<u32>)>>,
}

static KNOWN: [Language; 5] = [
    Language::new(
        include_str!("../../languages/en.txt"),
        Some(Algorithm::English),
    ),
    Language::new(
        include_str!("../../languages/es.txt"),
        Some(Algorithm::Spanish),
    ),
    Language::new(
        include_str!("../../languages/pt.txt"),
        Some(Algorithm::Portuguese),
    ),
    Language::new(
        include_str!("../../languages/de.txt"),
        Some(Algorithm::German),
    ),
    Language::new(
        include_str!("../../languages/fr.txt"),
        Some(Algorithm::French),
    ),
];

/// Any language that is not written in the Latin script. It has no lists.
static OTHER: Language = Language::new("", None);

impl Cues {
    pub fn has(self, cue: Cue) -> bool {
        self.0 & 1 << cue as u32 != 0
    }

    pub fn any(self, cues: &[Cue]) -> bool {
        cues.iter().any(|cue| self.has(*cue))
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Language {
    const fn new(source: &'static str, stemming: Option<Algorithm>) -> Self {
        Self {
            source,
            stemming,
            filler: OnceLock::new(),
            common: OnceLock::new(),
            negations: OnceLock::new(),
            phrases: OnceLock::new(),
        }
    }

    /// The language whose common words the text has most of. A tie goes to `usual`, and else to
    /// English.
    pub fn of(text: &str, usual: Option<&'static Self>) -> &'static Self {
        let sample: Vec<String> = words(text).take(SAMPLE).map(str::to_lowercase).collect();
        let is_latin = |word: &&String| word.starts_with(|c| c < AFTER_LATIN);
        if sample.iter().filter(is_latin).count() * 2 < sample.len() {
            return &OTHER;
        }
        let score = |language: &&'static Self| {
            (
                sample
                    .iter()
                    .filter(|word| language.is_filler(word))
                    .count(),
                usual == Some(*language),
            )
        };
        KNOWN.iter().rev().max_by_key(score).unwrap_or(&OTHER)
    }

    fn list(&self, name: &str) -> impl Iterator<Item = &'static str> {
        let mut lists = self
            .source
            .split("\n\n")
            .filter_map(|list| list.split_once(":\n"));
        let entries = lists
            .find(|(heading, _)| *heading == name)
            .map_or("", |(_, entries)| entries);
        entries
            .split([',', '\n'])
            .map(str::trim)
            .filter(|entry| !entry.is_empty())
    }

    pub fn is_filler(&self, word: &str) -> bool {
        self.filler
            .get_or_init(|| self.list("filler").chain(self.list("negation")).collect())
            .contains(word)
    }

    pub fn is_common(&self, word: &str) -> bool {
        self.common
            .get_or_init(|| self.list("common").collect())
            .contains(word)
    }

    pub fn is_negation(&self, word: &str) -> bool {
        self.negations
            .get_or_init(|| self.list("negation").collect())
            .contains(&word)
    }

    pub fn stem(&self, word: &str) -> String {
        self.stemming.map_or_else(
            || word.into(),
            |algorithm| Stemmer::create(algorithm).stem(word).into(),
        )
    }

    /// The cues in a sentence. `spaced` is a sentence's lower-case words, each between spaces, from
    /// `^` to `$`.
    pub fn cues(&self, spaced: &str) -> Cues {
        let phrases = self.phrases.get_or_init(|| {
            let listed = LISTS
                .split(' ')
                .zip(0..)
                .flat_map(|(name, bit)| self.list(name).map(move |entry| (entry, bit)));
            let (patterns, bits): (Vec<_>, Vec<u32>) = listed
                .map(|(entry, bit)| (format!(" {entry} "), bit))
                .unzip();
            Some((AhoCorasick::new(patterns).ok()?, bits))
        });
        let Some((finder, bits)) = phrases else {
            return Cues::default();
        };
        let mut cues = Cues::default();
        for found in finder.find_overlapping_iter(spaced) {
            cues.0 |= 1 << bits[found.pattern()];
        }
        cues
    }
}

#[test]
fn every_list_of_every_language_has_a_known_name() {
    assert_eq!(LISTS.split(' ').count(), Cue::Approval as usize + 1);
    for list in KNOWN
        .iter()
        .flat_map(|language| language.source.split("\n\n"))
    {
        let name = list.split(":\n").next().unwrap();
        assert!(
            ["filler", "common"].contains(&name) || LISTS.split(' ').any(|known| known == name),
            "{name}"
        );
    }
}
