//! The text that stands where a secret could: where it ends, and whether it only stands in for one.

use super::{Span, head};

/// No secret that is known by its place is longer than this, in bytes. A longer key is known by its
/// shape.
const LONGEST_VALUE: usize = 2_000;
/// The most letters and digits in one word of a name.
const LONGEST_WORD: usize = 20;
/// A word as short as this may have a number in its middle, as `e2e` and `i18n` do.
const SHORT_WORD: usize = 5;

/// Words with which documentation and logs show where a secret would go.
const PLACEHOLDERS: [&str; 6] = ["your", "xxx", "placeholder", "redacted", "...", "***"];

/// A value, without its quotes.
pub struct Value<'a> {
    pub span: Span,
    pub text: &'a str,
    pub quoted: bool,
}

impl<'a> Value<'a> {
    /// The value that begins at `start`. It goes up to its closing quote, or else to a space or
    /// punctuation.
    pub fn at(text: &'a str, start: usize) -> Option<Self> {
        let rest = head(&text[start..], LONGEST_VALUE);
        // JSON inside a shell's double quotes has its own quotes escaped.
        let quote = ["\"", "'", "\\\"", "`"]
            .into_iter()
            .find(|quote| rest.starts_with(quote));
        let opening = quote.map_or(0, str::len);
        let inside = &rest[opening..];
        let closing = quote.and_then(|quote| {
            let end = inside.find(quote)?;
            (!inside[..end].contains('\n')).then_some(end)
        });
        let value = match closing {
            Some(end) => &inside[..end],
            None => bare(inside),
        };
        let start = start + opening;
        (!value.is_empty()).then_some(Self {
            span: start..start + value.len(),
            text: value,
            quoted: closing.is_some(),
        })
    }
}

/// The start of `text` up to a space or the punctuation that ends a value, without a full stop.
fn bare(text: &str) -> &str {
    let end = text.find(|c: char| c.is_whitespace() || "\"'`,;)".contains(c));
    let word = &text[..end.unwrap_or(text.len())];
    let end = ["</", "\\n", "\\r"]
        .iter()
        .filter_map(|ending| word.find(ending))
        .min();
    let word = word[..end.unwrap_or(word.len())].trim_end_matches(['\\', '}']);
    if word.ends_with("...") {
        word
    } else {
        word.trim_end_matches('.')
    }
}

/// Whether the value is a variable, a template's field or a placeholder, and so holds no secret
/// itself.
pub fn is_stand_in(value: &str) -> bool {
    let value = value.trim_start_matches('\\');
    let is_template = value.starts_with(['{', '<', '[', '(', '…'])
        || ["${", "$(", "{{", "#{", "%("]
            .iter()
            .any(|opening| value.contains(opening));
    let lower = value.to_ascii_lowercase();
    let is_placeholder = PLACEHOLDERS.iter().any(|word| lower.contains(word)) && is_wordy(value);
    let is_blank = !value.contains(char::is_alphanumeric);
    is_template || is_placeholder || is_blank || is_variable(value)
}

/// `$TOKEN`, `$token`, `$env:TOKEN`, `%TOKEN%` or `%s`, but not `$up3rSecret`.
fn is_variable(value: &str) -> bool {
    if let Some(name) = value.strip_prefix('%') {
        return name.len() == 1 || name.ends_with('%');
    }
    let Some(rest) = value.strip_prefix('$') else {
        return false;
    };
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let name = &rest[..end.unwrap_or(rest.len())];
    let has_digit = name.contains(|c: char| c.is_ascii_digit());
    let has_lower_case = name.contains(|c: char| c.is_ascii_lowercase());
    !(has_digit && has_lower_case)
}

/// Whether the text is made of short words, each with one number at most: `user_v2_profile`,
/// `Uint8Array`.
pub fn is_wordy(text: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric())
        .all(is_word_or_camel_case)
}

fn is_word_or_camel_case(run: &str) -> bool {
    if !run.contains(char::is_lowercase) {
        return is_word(run.as_bytes());
    }
    let humps: Vec<_> = run
        .as_bytes()
        .chunk_by(|before, after| before.is_ascii_uppercase() || !after.is_ascii_uppercase())
        .collect();
    (humps.len() <= 2 || has_words(run)) && humps.into_iter().all(is_word)
}

/// Whether much of the text is in runs of three or more small letters. About a sixth of a random
/// key is.
pub fn has_words(text: &str) -> bool {
    const LEAST_PERCENT: usize = 45;
    let runs = text.split(|c: char| !c.is_ascii_lowercase()).map(str::len);
    let in_words: usize = runs.filter(|length| *length >= 3).sum();
    in_words * 100 >= text.len() * LEAST_PERCENT
}

fn is_word(word: &[u8]) -> bool {
    let runs = word
        .chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit())
        .count();
    word.len() <= LONGEST_WORD && (runs <= 2 || (runs == 3 && word.len() <= SHORT_WORD))
}
