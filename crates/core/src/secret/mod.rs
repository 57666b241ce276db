//! Masks credentials in text.
//!
//! One pass goes over the words of the text and tries each rule on each word. A rule gives the
//! place of a secret, which may lie in that word or after it. A rule looks only a bounded way
//! ahead, so that a long line costs linear time.
//!
//! | Module | Knows a secret by |
//! |---|---|
//! | `keys` | its own shape: a provider's prefix, a long random string, a private key's block |
//! | `named` | the name before it, as in `DB_PASSWORD=…` or "the token is …" |
//! | `commands` | the program that is given it, as in `mysql -p…` |
//! | `web` | its place in an address or a header |

mod commands;
mod keys;
mod named;
mod value;
mod web;

use crate::text::{clip, head, one_line};
use std::borrow::Cow;
use std::ops::Range;

const MASK: &str = "[masked]";

/// A place in the text, in bytes.
type Span = Range<usize>;

/// Replaces each credential with `[masked]`. Masking a masked text changes nothing.
pub fn mask(text: &str) -> Cow<'_, str> {
    let secrets = secrets(text);
    if secrets.is_empty() {
        return text.into();
    }
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        // Two rules can find the same secret, or parts of it.
        if masked.is_empty() || secret.start > copied {
            masked.push_str(&text[copied..secret.start]);
            masked.push_str(MASK);
        }
        copied = copied.max(secret.end);
    }
    masked.push_str(&text[copied..]);
    masked.into()
}

/// The start of a text on one line of at most `chars` characters, masked. Masking looks ten times
/// as far, so that a secret which the line cuts is still known for one.
pub(crate) fn masked_line(text: &str, chars: usize) -> String {
    one_line(&mask(&clip(text, 10 * chars)), chars)
}

/// The places of the secrets, in the order in which they start. They may overlap.
fn secrets(text: &str) -> Vec<Span> {
    let mut secrets = Vec::new();
    let mut position = 0;
    while let Some(word) = Word::next(text, position) {
        position = word.end;
        if let Some(key) = keys::starting_at(&word) {
            position = position.max(key.end);
            secrets.push(key);
            continue;
        }
        secrets.extend(web::credential_after(&word));
        secrets.extend(named::value_after(&word));
        commands::add_passwords_after(&word, &mut secrets);
    }
    secrets.sort_by_key(|secret| secret.start);
    secrets
}

/// A run of ASCII letters, digits and the signs that join them in a name or a key, with the text
/// around it.
struct Word<'a> {
    text: &'a str,
    start: usize,
    end: usize,
    /// The word itself.
    spelling: &'a str,
}

impl<'a> Word<'a> {
    /// The first word at or after `position`.
    fn next(text: &'a str, position: usize) -> Option<Self> {
        let bytes = text.as_bytes();
        let start = position + bytes[position..].iter().position(is_in_word)?;
        let end = start
            + bytes[start..]
                .iter()
                .take_while(|byte| is_in_word(byte))
                .count();
        Some(Self {
            text,
            start,
            end,
            spelling: &text[start..end],
        })
    }

    fn before(&self) -> &'a str {
        &self.text[..self.start]
    }

    fn after(&self) -> &'a str {
        &self.text[self.end..]
    }
}

fn is_in_word(byte: &u8) -> bool {
    // Every byte of the text is tested, and a table is faster than the comparisons.
    static IN_WORD: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte: u8 = 0;
        while byte.is_ascii() {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'+');
            byte += 1;
        }
        table
    };
    IN_WORD[usize::from(*byte)]
}

#[cfg(test)]
mod tests;
