//! Cuts a message into lines and sentences, and tells pasted lines from written ones by their
//! shape.

use std::ops::Range;

use freeboard_core::text::head;
use unicode_segmentation::UnicodeSegmentation;

/// A longer sentence is cut into several, in bytes.
const LONGEST: usize = 600;

/// A line's shape is told from this many of its first bytes.
const SHAPE_BYTES: usize = 200;
/// A line of at most this many bytes may be mostly symbols and still be written by hand.
const SHORT_LINE: usize = 24;
/// A log line has its time or its level among this many words.
const LOG_PREFIX_WORDS: usize = 5;
/// A text ends with a question if one of this many last sentences is one.
const CLOSING_SENTENCES: usize = 3;

/// One line of a message.
pub struct TextLine {
    /// With its line break.
    pub span: Range<usize>,
    pub pasted: bool,
}

/// A message's lines, each marked as pasted or not. Output is seldom known by every line, so a line
/// between two lines of output is taken for output too.
pub fn lines(text: &str) -> Vec<TextLine> {
    let mut lines = Vec::<TextLine>::new();
    let mut start = 0;
    let mut fenced = false;
    let mut last_output = None;
    for raw in text.split_inclusive('\n') {
        let fence = raw.trim_start().starts_with("```") || raw.trim_end().ends_with("```");
        let output = fenced || fence || is_output(raw.trim());
        fenced ^= fence && raw.matches("```").count() % 2 == 1;
        if raw.trim().is_empty() || fence {
            last_output = None;
        } else if output && let Some(last) = last_output.replace(lines.len()) {
            lines[last..].iter_mut().for_each(|line| line.pasted = true);
        }
        lines.push(TextLine {
            span: start..start + raw.len(),
            pasted: output,
        });
        start += raw.len();
    }
    lines
}

fn is_output(line: &str) -> bool {
    let line = head(line, SHAPE_BYTES);
    let first = line.split(' ').next().unwrap_or(line);
    let is_time = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit() || c == '[') && word.matches(':').count() == 2
    };
    let is_level = |word: &str| {
        matches!(
            word.trim_matches(['[', ']', ':']),
            "ERROR" | "WARN" | "WARNING" | "INFO" | "DEBUG" | "FAIL" | "PASS"
        )
    };
    let symbols = || {
        line.len() > SHORT_LINE
            && line.chars().filter(|c| c.is_alphabetic()).count() * 2 < line.chars().count()
    };
    matches!(
        first,
        "$" | ">"
            | "//"
            | "error:"
            | "warning:"
            | "fatal:"
            | "hint:"
            | "Error:"
            | "Traceback"
            | "@@"
    ) || line
        .strip_prefix('+')
        .is_some_and(|added| added.starts_with("  ") || added.starts_with('\t'))
        || line
            .strip_prefix(['+', '-'])
            .is_some_and(|changed| changed.trim_start().starts_with("//"))
        || line.starts_with(['{', '}', '│', '├', '└', '⎿', '❯', '✓', '✗', '⏺'])
        || (line.starts_with('<') && line.ends_with('>'))
        || line.ends_with(['{', '}'])
        || line.ends_with(");")
        || line
            .split(' ')
            .take(LOG_PREFIX_WORDS)
            .any(|word| is_time(word) || is_level(word))
        || (symbols() && !line.contains("://"))
}

/// Where the first output that stands in no fence starts. Nothing shows where it ends.
pub fn loose_output(text: &str, lines: &[TextLine]) -> Option<usize> {
    let first = lines.iter().find(|line| line.pasted)?;
    (!text[first.span.clone()].contains("```")).then_some(first.span.start)
}

/// The sentences of one line, without its bullet or number. Each range is counted from `offset`.
pub fn sentences(line: &str, offset: usize) -> Vec<Range<usize>> {
    let body = without_bullet(line);
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut start = line.len() - body.len();
    let mut end = start;
    // Unicode's rules see no end before a small letter, but people type that way. They do see one
    // inside `a?b` and `A.B`.
    let ends = unicode_sentences(body)
        .into_iter()
        .flat_map(|sentence| sentence.split_inclusive(". "));
    for piece in ends {
        end += piece.len();
        let last_word = piece.trim_end().rsplit(' ').next().unwrap_or_default();
        let abbreviated = matches!(last_word, "e.g." | "i.e." | "vs." | "etc.")
            || last_word.len() == 2 && last_word.ends_with('.');
        let joined = piece.ends_with(|c: char| c.is_ascii() && c != ' ');
        if end == line.len() || !(abbreviated || joined) {
            push_trimmed(line, start..end, &mut found);
            start = end;
        }
    }
    found
        .into_iter()
        .map(|span| span.start + offset..span.end + offset)
        .collect()
}

/// Unicode's rules are slow, so they are skipped for a line with no mark that could end a sentence
/// early, as most lines of a list are.
fn unicode_sentences(line: &str) -> Vec<&str> {
    let inner = line.trim_end().trim_end_matches(['.', '?', '!']);
    if inner.is_ascii() && !inner.contains(['.', '?', '!', '\r']) {
        vec![line]
    } else {
        line.split_sentence_bounds().collect()
    }
}

/// Adds a sentence without the space around it, in several pieces if it is very long.
fn push_trimmed(line: &str, mut span: Range<usize>, found: &mut Vec<Range<usize>>) {
    while !span.is_empty() {
        let rest = &line[span.clone()];
        let most = head(rest, LONGEST);
        let piece = match most.rfind(' ') {
            Some(space) if most.len() < rest.len() => &most[..=space],
            _ => most,
        };
        let start = span.start + piece.len() - piece.trim_start().len();
        if piece.contains(char::is_alphanumeric) {
            found.push(start..start + piece.trim().len());
        }
        span.start += piece.len();
    }
}

fn without_bullet(line: &str) -> &str {
    let line = line.trim_start();
    let Some((mark, rest)) = line.split_once(' ') else {
        return line;
    };
    let numbered = mark
        .strip_suffix(['.', ')'])
        .is_some_and(|number| number.parse::<u8>().is_ok());
    let bullet = matches!(mark, "-" | "*" | "•" | "–") || mark.bytes().all(|byte| byte == b'#');
    if numbered || bullet {
        rest.trim_start().trim_start_matches("[ ] ")
    } else {
        line
    }
}

/// The parts of a sentence that a summary can keep or drop separately.
pub fn clauses(sentence: &str) -> impl Iterator<Item = &str> {
    sentence
        .split([';', '—', '，', '；'])
        .flat_map(|part| part.split(", "))
        .flat_map(|part| part.split(" - "))
}

pub fn is_question(sentence: &str) -> bool {
    sentence
        .trim_end_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '?' | '？' | '؟'))
        .ends_with(['?', '？', '؟'])
}

/// The last question among the last few sentences of one line of text.
pub fn closing_question(text: &str) -> Option<&str> {
    sentences(text, 0)
        .into_iter()
        .rev()
        .take(CLOSING_SENTENCES)
        .map(|span| &text[span])
        .find(|sentence| is_question(sentence))
}
