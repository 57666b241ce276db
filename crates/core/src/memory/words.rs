//! Words as numbers, so that comparing texts allocates nothing for each word.

use std::sync::OnceLock;

use crate::text::stable_hash;

/// A word without its ending. A Latin one is its first eight letters, packed, so that a typo can be recognised.
pub type Stem = u64;

const HASHED: u64 = 1 << 63;

#[derive(Clone, Copy, Debug)]
pub struct Word {
    /// The word as written, apart from case and apostrophes.
    form: u64,
    pub stem: Stem,
}

/// Phrases separated by `|`, matched as whole words.
pub struct Cues {
    source: &'static str,
    table: OnceLock<Table>,
}

struct Table {
    /// Sorted.
    phrases: Vec<Vec<u64>>,
    /// Which hashes a first word can have. Nearly every look-up ends here.
    sieve: [bool; 1024],
}

static FILLER: Cues = Cues::new(
    "a|an|the|and|or|but|if|so|as|of|to|in|on|at|by|for|from|with|into|about|than|then|that|this|these|those|there|\
     here|it|its|i|im|id|ill|ive|me|my|we|weve|us|our|you|your|youre|he|she|they|them|their|is|are|was|were|be|been|\
     being|am|do|does|did|have|has|had|can|could|would|should|will|shall|may|might|must|let|lets|please|just|also|too|\
     very|really|maybe|probably|perhaps|actually|think|guess|ok|okay|yes|yeah|yep|yup|hmm|oh|ah|well|now|what|which|\
     who|how|why|when|where|thats|theres|whats|some|any|all|each|like|want|need|needs|get|got|go|going|make|sure|way|\
     thing|things|something|anything|up|out|again|still|thanks|thank|good|great|fine|not|no|never|dont|doesnt|didnt|\
     cant|cannot|wont|isnt|arent|shouldnt|always|ever|because|since|though|one|e|g|etc|remember|important|note",
);

pub static NEGATIONS: Cues = Cues::new(
    "not|no|never|dont|doesnt|didnt|cant|cannot|wont|isnt|arent|shouldnt|mustnt|without|avoid|avoiding|avoided|stop|\
     forbidden|forbade|prohibited|banned|off limits|untouched|unchanged|alone|nothing|nobody|none|neither",
);

impl Cues {
    pub const fn new(source: &'static str) -> Self {
        Self { source, table: OnceLock::new() }
    }

    fn table(&self) -> &Table {
        self.table.get_or_init(|| {
            let forms = |phrase| split(phrase).iter().map(|word| word.form).collect();
            let mut table = Table { phrases: self.source.split('|').map(forms).collect(), sieve: [false; 1024] };
            table.phrases.sort_unstable();
            table.phrases.iter().for_each(|phrase| table.sieve[phrase[0] as usize % 1024] = true);
            table
        })
    }

    fn opening(&self, words: &[Word]) -> Option<usize> {
        self.table().opening(words)
    }

    pub fn open(&self, words: &[Word]) -> bool {
        self.opening(words).is_some()
    }

    pub fn within(&self, words: &[Word]) -> bool {
        let table = self.table();
        (0..words.len()).any(|start| table.opening(&words[start..]).is_some())
    }

    pub fn without(&self, mut words: &[Word]) -> Vec<Word> {
        let mut rest = Vec::with_capacity(words.len());
        while let Some((first, others)) = self.skip(words).split_first() {
            rest.push(*first);
            words = others;
        }
        rest
    }

    /// What follows any run of these phrases at the start.
    pub fn skip<'a>(&self, mut words: &'a [Word]) -> &'a [Word] {
        while let Some(length) = self.opening(words) {
            words = &words[length..];
        }
        words
    }
}

impl Table {
    /// The length of the longest phrase that `words` starts with.
    #[inline]
    fn opening(&self, words: &[Word]) -> Option<usize> {
        let first = words.first().map(|word| word.form).filter(|form| self.sieve[*form as usize % 1024])?;
        self.phrases[self.phrases.partition_point(|phrase| phrase[0] < first)..]
            .iter()
            .take_while(|phrase| phrase[0] == first)
            .filter(|phrase| phrase.len() <= words.len() && phrase.iter().zip(words).all(|(a, b)| *a == b.form))
            .map(Vec::len)
            .max()
    }
}

impl Word {
    fn new(lower: &str) -> Self {
        Self { form: stable_hash(lower.as_bytes()), stem: stem(lower) }
    }

    pub fn is_filler(self) -> bool {
        FILLER.open(&[self])
    }
}

/// Splits at punctuation and inside `camelCase`. Scripts written without spaces give each pair of characters.
pub fn split(text: &str) -> Vec<Word> {
    let mut words = Vec::with_capacity(text.len() / 5);
    let mut word = String::with_capacity(24);
    let mut previous = ' ';
    for c in text.chars().chain([' ']) {
        if matches!(c, '\'' | '’') && previous.is_alphabetic() {
            continue;
        }
        let ends = !c.is_alphanumeric() || unspaced(c) || (c.is_uppercase() && previous.is_lowercase());
        if ends && !word.is_empty() {
            words.push(Word::new(&word));
            word.clear();
        }
        if c.is_ascii_alphanumeric() {
            word.push(c.to_ascii_lowercase());
        } else if unspaced(c) {
            if unspaced(previous) {
                let pair = HASHED | u64::from(previous) << 32 | u64::from(c);
                words.push(Word { form: pair, stem: pair });
            }
        } else if c.is_alphanumeric() {
            word.extend(c.to_lowercase());
        }
        previous = c;
    }
    words
}

/// The distinct stems of the words that carry meaning, sorted.
pub fn stems(words: &[Word]) -> Vec<Stem> {
    let mut stems: Vec<Stem> = words.iter().filter(|word| !word.is_filler()).map(|word| word.stem).collect();
    stems.sort_unstable();
    stems.dedup();
    stems
}

/// How many stems two results of [`stems`] have in common.
pub fn shared(a: &[Stem], b: &[Stem]) -> usize {
    a.iter().filter(|stem| b.binary_search(stem).is_ok()).count()
}

/// Whether two stems of five letters or more differ by one slip of the fingers.
pub fn one_slip_apart(a: Stem, b: Stem) -> bool {
    if (a | b) & HASHED != 0 || a as u8 != b as u8 || a.max(b) >> 32 == 0 || a.min(b) >> 24 == 0 {
        return false;
    }
    if a.to_le_bytes().iter().any(u8::is_ascii_digit) {
        return false;
    }
    let same = (a ^ b).trailing_zeros() / 8 * 8;
    let (x, y) = (a.checked_shr(same).unwrap_or(0), b.checked_shr(same).unwrap_or(0));
    // A letter more pushes the eighth one out of the stem.
    let seven = u64::MAX.checked_shr(same + 8).unwrap_or(0);
    let swapped = x >> 16 == y >> 16 && (x as u16).swap_bytes() == y as u16;
    swapped || x >> 8 == y & seven || y >> 8 == x & seven || (x >> 8 == y >> 8 && a >> 40 != 0)
}

fn unspaced(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{0e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

fn stem(lower: &str) -> Stem {
    if !lower.is_ascii() {
        let end = lower.char_indices().nth(6).map_or(lower.len(), |(end, _)| end);
        return HASHED | stable_hash(&lower.as_bytes()[..end]);
    }
    let mut root = lower.as_bytes();
    if root.len() > 3 && root.iter().all(u8::is_ascii_alphabetic) {
        const ENDINGS: [&str; 14] =
            ["ations", "ation", "ating", "ated", "ates", "ate", "ions", "ion", "ing", "ies", "ied", "ed", "ly", "s"];
        let possible = matches!(root.last(), Some(b's' | b'n' | b'g' | b'd' | b'e' | b'y'));
        let shortened =
            ENDINGS.iter().take_while(|_| possible).filter_map(|ending| root.strip_suffix(ending.as_bytes()));
        root = { shortened }.find(|root| root.len() >= 3).unwrap_or(root);
        root = match root {
            [rest @ .., b'e' | b'y'] if rest.len() >= 3 => rest,
            _ => root,
        };
        root = match root {
            [.., a, b] if a == b && root.len() > 3 => &root[..root.len() - 1],
            b"using" | b"used" => b"use",
            b"touch" | b"modif" | b"edit" | b"alter" => b"chang",
            _ => root,
        };
    }
    root.iter().take(8).rev().fold(0, |stem, byte| stem << 8 | u64::from(*byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(text: &str) -> Vec<Stem> {
        stems(&split(text))
    }

    #[test]
    fn endings_case_and_filler_do_not_matter() {
        assert_eq!(of("Please validate the committed retries"), of("validation commit retry"));
        assert_eq!(of("parseInvoice"), of("parse_invoices"));
    }

    #[test]
    fn a_typo_is_one_slip_and_a_different_number_is_not() {
        let near = |a, b| one_slip_apart(of(a)[0], of(b)[0]);
        assert!(near("recieve", "receive") && near("databse", "database") && near("enviroment", "environment"));
        assert!(!near("50001", "50002") && !near("test", "text") && !near("staging", "storage"));
    }
}
