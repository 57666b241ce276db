//! A sentence as the judge compares it: the stems of its telling words, its numbers, its negations
//! and its cues.

use freeboard_core::text::{stable_hash, words};

use super::language::{Cue, Cues, Language};
use super::sentences::clauses;

/// Stems are compared by their first letters, which forgives most typos and some changes of word
/// class.
const STEM_LETTERS: usize = 5;
/// A word this long keeps its first letters when it is stemmed.
const LONG_WORD: usize = 9;

/// A hash of a word's stem, or of a number.
pub type Key = u64;

/// The words of one sentence, as keys.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    /// In their order, each once.
    pub keys: Vec<Key>,
    /// Without the words that any summary has, such as "add" and "file".
    pub telling: Vec<Key>,
    pub numbers: Vec<Key>,
    /// The keys of words that name one thing among others: an environment, or a word with a capital
    /// inside a sentence.
    pub names: Vec<Key>,
    /// The first key after each negation.
    pub negated: Vec<Key>,
    pub cues: Cues,
}

/// The text's words in lower case, each between spaces.
pub fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len() + 2);
    spaced.push(' ');
    for word in words(text) {
        if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
            spaced.push_str(word);
        } else {
            spaced.extend(
                word.chars()
                    .filter(|c| !matches!(c, '\'' | '’' | ','))
                    .flat_map(char::to_lowercase),
            );
        }
        spaced.push(' ');
    }
    spaced
}

/// Like `str::contains`, which is several times slower for a whole sentence in a long text.
pub fn holds(text: &str, part: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}

/// The cues in a text. Each clause counts as a start, so that "Plan this, do not modify anything"
/// is known for an order.
pub fn cues(text: &str, language: &Language) -> Cues {
    let starts: String = clauses(text)
        .flat_map(|clause| ["^".into(), spaced(clause)])
        .collect();
    language.cues(&format!(" {starts}$ "))
}

impl Terms {
    pub fn of(text: &str, language: &Language) -> Self {
        let spaced = spaced(text);
        let single = clauses(text).nth(1).is_none();
        let cues = if single {
            language.cues(&format!(" ^{spaced}$ "))
        } else {
            cues(text, language)
        };
        let mut terms = Self {
            cues,
            ..Self::default()
        };
        let mut negating = false;
        for (index, (word, written)) in spaced[1..].split(' ').zip(words(text)).enumerate() {
            if language.is_filler(word) {
                negating |= terms.cues.has(Cue::Negation) && language.is_negation(word);
                continue;
            }
            let number = word.starts_with(|c: char| c.is_ascii_digit());
            if word.len() < 2 && !number {
                continue;
            }
            let key = key(word, language);
            let listed =
                terms.cues.has(Cue::Name) && language.cues(&format!(" {word} ")).has(Cue::Name);
            let capital = index > 0
                && written.starts_with(char::is_uppercase)
                && written.contains(char::is_lowercase);
            add_once(&mut terms.keys, key);
            if !language.is_common(word) {
                add_once(&mut terms.telling, key);
            }
            if number {
                add_once(&mut terms.numbers, key);
            }
            if listed || capital {
                add_once(&mut terms.names, key);
            }
            if negating {
                add_once(&mut terms.negated, key);
                negating = false;
            }
        }
        terms
    }

    /// How many keys the two have in common.
    pub fn shared(&self, other: &Self) -> usize {
        self.keys
            .iter()
            .filter(|key| other.keys.contains(key))
            .count()
    }

    pub fn negates(&self) -> bool {
        self.cues.has(Cue::Negation)
    }
}

fn key(word: &str, language: &Language) -> Key {
    if word.contains(|c: char| c.is_ascii_digit()) {
        // `2k` is `2000`, and `10mb` has the number of `10 MB`.
        let count = word.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        return match &word[count.len()..] {
            unit if unit.len() > 2 || count.parse::<u64>().is_err() => stable_hash(word.as_bytes()),
            "k" => stable_hash(format!("{count}000").as_bytes()),
            _ => stable_hash(count.as_bytes()),
        };
    }
    let mut letters: Vec<char> = if word.len() >= LONG_WORD {
        word.chars().collect()
    } else {
        language.stem(word).chars().collect()
    };
    letters.dedup();
    stable_hash(
        letters
            .into_iter()
            .take(STEM_LETTERS)
            .collect::<String>()
            .as_bytes(),
    )
}

fn add_once(keys: &mut Vec<Key>, key: Key) {
    if !keys.contains(&key) {
        keys.push(key);
    }
}
