//! Small pieces of wording that every surface shares.

use std::borrow::Cow;

use jiff::{SignedDuration, Timestamp};
use unicode_segmentation::UnicodeSegmentation;

use crate::event::Tokens;

/// The most characters that are shown of a session's id or a project's name from outside.
pub const ID_CHARS: usize = 80;
/// The same for a path.
pub const PATH_CHARS: usize = 300;
/// The same for a short label, such as what the user typed for an item's id.
pub const LABEL_CHARS: usize = 40;

/// A count in a few characters: `345k`, `1.2M`.
pub fn short_tokens(tokens: Tokens) -> String {
    match tokens {
        0..1_000 => tokens.to_string(),
        1_000..999_500 => format!("{}k", (tokens + 500) / 1_000),
        _ => format!("{:.1}M", tokens as f64 / 1e6).replace(".0M", "M"),
    }
}

/// A number with its thousands set apart: `367,000`.
pub fn grouped(number: u64) -> String {
    match number {
        0..1_000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1_000), number % 1_000),
    }
}

/// A count with its noun: `1 rule`, `2 rules`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// How long ago something was: `just now`, `4 min ago`.
pub fn ago(then: Timestamp, now: Timestamp) -> String {
    let since: SignedDuration = now.duration_since(then);
    match since.as_mins() {
        ..1 => "just now".into(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        60..2_880 => format!("{} h ago", since.as_hours()),
        _ => format!("{} days ago", since.as_hours() / 24),
    }
}

/// At most `limit` characters, the last an ellipsis where text was cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    let mut tail = text.char_indices().skip(limit.saturating_sub(1));
    match (tail.next(), tail.next()) {
        (Some((end, _)), Some(_)) => format!("{}…", text[..end].trim_end()).into(),
        _ => text.into(),
    }
}

/// At most `bytes` from the start of a text, with no mark of the cut.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// At most `bytes` from the end of a text, with no mark of the cut.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// Outside text made fit for one line of a terminal, menu or notification: no control or
/// direction-override characters.
pub fn one_line(text: &str, limit: usize) -> String {
    let plain = text.len() <= limit && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if plain && !text.contains("  ") {
        return text.trim().into();
    }
    let words = text
        .split(|c: char| c.is_whitespace() || is_hidden(c))
        .filter(|word| !word.is_empty());
    clip(&words.take(limit).collect::<Vec<_>>().join(" "), limit).into_owned()
}

/// Outside text with its lines and tabs, and nothing else that could steer a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let unwanted = |c: char| is_hidden(c) && !matches!(c, '\n' | '\t');
    // Unlike `all`, a fold has no early exit, so the compiler can test many bytes at once.
    let plain = text.bytes().fold(true, |plain, byte| {
        plain & matches!(byte, b' '..=b'~' | b'\n' | b'\t')
    });
    if plain || !text.contains(unwanted) {
        return text.into();
    }
    text.replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace(unwanted, "")
        .into()
}

fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A text's words as written, by Unicode's rules. A name such as `cart.total_due` gives its parts;
/// `3.5` stays whole.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.unicode_words().flat_map(|word| {
        let number = word.starts_with(|c: char| c.is_ascii_digit());
        word.split(move |c| !number && matches!(c, '.' | '_' | ':'))
            .filter(|part| !part.is_empty())
    })
}

/// Outside text for a place that reads tags, as notifications and tooltips do on Linux.
pub fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

/// The last part of a path from any system.
pub fn file_name(path: &str) -> &str {
    path.trim_end_matches(['/', '\\'])
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(path)
}

/// A hash that is the same in every release and on every system (FNV-1a), so it may be stored.
pub fn stable_hash(bytes: &[u8]) -> u64 {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x0100_0000_01b3;
    bytes.iter().fold(OFFSET_BASIS, |hash, byte| {
        (hash ^ u64::from(*byte)).wrapping_mul(PRIME)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_read_as_people_say_them() {
        let shown = [0, 999, 344_600, 999_600, 1_240_000].map(short_tokens);
        assert_eq!(shown, ["0", "999", "345k", "1M", "1.2M"]);
        assert_eq!(grouped(1_002_003), "1,002,003");
    }

    #[test]
    fn outside_text_cannot_steer_a_terminal() {
        assert_eq!(
            one_line("red\u{1b}[31m\r\n  text\u{202e}", 40),
            "red [31m text"
        );
        assert_eq!(one_line("ééééé", 5), "ééééé");
        assert_eq!(one_line("éééééé", 5), "éééé…");
    }
}
