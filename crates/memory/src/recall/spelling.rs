//! The forms in which a searched word may be written.

use regex::{Regex, escape};
use unicode_normalization::UnicodeNormalization;

/// An ending is cut only if this many bytes are left, since a shorter root would match too much.
const SHORTEST_ROOT: usize = 4;

/// A longer term is looked for by its start, which keeps its pattern small.
const TERM_BYTES: usize = 120;

/// Where the term starts a word.
pub fn places<'a>(term: &'a Regex, text: &'a str) -> impl Iterator<Item = usize> {
    term.find_iter(text)
        .map(|found| found.start())
        .filter(|at| starts_word(text, *at))
}

/// Whether a word, or a hump of a name in camel case, starts at this byte.
pub fn starts_word(text: &str, at: usize) -> bool {
    let humped =
        text[at..].starts_with(char::is_uppercase) && text[..at].ends_with(char::is_lowercase);
    humped || !(text[..at].ends_with(is_letter) && text[at..].starts_with(is_letter))
}

/// Only ASCII letters count, since many scripts put no space between words.
pub fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic()
}

/// One character for one, as case-insensitive patterns compare them.
pub fn lower(word: &str) -> String {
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

/// JSON escapes quotes and backslashes, and twice where a call's arguments are a string, so the
/// longest piece without them stands for the term.
pub fn json_pattern(term: &str) -> String {
    format!(
        "(?i:{})",
        spellings(
            term.split(['"', '\\'])
                .max_by_key(|piece| piece.len())
                .unwrap_or(term)
        )
    )
}

/// A pattern for a word with the spellings that ignoring case does not join: an accent as a mark of
/// its own, ß as ss, and the Turkish İ.
pub fn spellings(word: &str) -> String {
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

/// Returns a pattern for what has to follow, so that "stripe" does not find "strip", nor "party"
/// "particular".
pub fn cut_to_root(term: &mut String) -> &'static str {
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
    // Russian and Ukrainian decline a word by its last vowels, and German a long one by -en.
    let declined = term.trim_end_matches(['а', 'е', 'и', 'й', 'о', 'у', 'ы', 'ь', 'ю', 'я', 'і']);
    if declined != term && declined.chars().count() >= SHORTEST_ROOT {
        return declined;
    }
    if let Some(root) = term
        .strip_suffix("en")
        .filter(|root| root.len() >= 2 * SHORTEST_ROOT)
    {
        return root;
    }
    let mut roots = ["ing", "ies", "ed", "es", "s", "e", "y"]
        .into_iter()
        .filter_map(|ending| term.strip_suffix(ending));
    let Some(root) = roots.find(|root| root.len() >= SHORTEST_ROOT) else {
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

/// The scripts that put no space between words.
#[derive(Clone, Copy, PartialEq)]
enum Script {
    Han,
    /// In Japanese it holds the grammar, and seldom what is asked about.
    Hiragana,
    Katakana,
    Spaced,
}

impl Script {
    fn of(c: char) -> Self {
        match c {
            '\u{3400}'..='\u{9fff}' => Self::Han,
            '\u{3040}'..='\u{309f}' => Self::Hiragana,
            '\u{30a0}'..='\u{30ff}' => Self::Katakana,
            _ => Self::Spaced,
        }
    }
}

/// The terms of what stands between two spaces. Chinese and Japanese have a whole sentence there, so
/// it is cut where the script changes, and a run of Han characters gives each pair in it.
pub fn parts(word: &str) -> Vec<&str> {
    let letters: Vec<_> = word.char_indices().collect();
    let mut parts = Vec::new();
    let span = |run: &[(usize, char)]| {
        let (last, c) = run[run.len() - 1];
        &word[run[0].0..last + c.len_utf8()]
    };
    for run in letters.chunk_by(|(_, a), (_, b)| Script::of(*a) == Script::of(*b)) {
        match Script::of(run[0].1) {
            Script::Hiragana => {}
            Script::Han if run.len() > 1 => parts.extend(run.windows(2).map(span)),
            _ => parts.push(span(run)),
        }
    }
    parts.retain(|part| part.contains(char::is_alphanumeric));
    if parts.is_empty() { vec![word] } else { parts }
}
