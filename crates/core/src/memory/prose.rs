//! Cuts a message into sentences and clauses, and tells what was written from what was pasted.

use super::intent::{self, Intent};
use super::lists::RULES;
use super::words::{self, Cues, NEGATIONS};

/// A longer sentence is cut into several, so that no item's words are shortened.
const LONGEST: usize = 400;

/// Only this much of a message is read from each end: what people write surrounds what they paste.
const EDGE: usize = 24_000;

static PASTE_FOLLOWS: Cues = Cues::new(
    "log|logs|output|trace|traceback|stacktrace|stderr|stdout|error|printed|prints|says|shows|this page|this email|\
     an email|the email|email from|from the page",
);
/// "For the error log:" names a topic.
static TOPIC: Cues = Cues::new("for|about|regarding|as for|when you|whenever");
/// After a paste, the user takes up the word again.
static RESUMING: Cues = Cues::new(
    "fix it|fix this|fix that|fix these|please fix|can you|could you|figure out|find out|look into|debug it|\
     debug this|investigate|sort it out|help me",
);
/// The tags that people put round parts of their own prompt.
static FRAMES: Cues = Cues::new(
    "rule|rules|instructions|constraints|guidelines|conventions|requirements|important|task|goal|context|never|always|\
     dont|donts|do not|avoid|forbidden",
);
const LEVELS: [&str; 8] = ["ERROR", "WARN", "WARNING", "INFO", "DEBUG", "TRACE", "FATAL", "PASS"];

#[derive(Clone, Debug, PartialEq)]
pub struct Sentence {
    pub text: String,
    /// The list label that it stands under: `2`, `+` from 10 on, or `-` for a bullet.
    pub label: Option<char>,
    /// A heading, or a line that ends in a colon.
    pub introduces: bool,
    /// It stands between stretches of program output, so it may have been pasted with them.
    pub doubtful: bool,
    pub opens_line: bool,
    pub indent: usize,
    pub paragraph: usize,
}

/// A line that is not in a code block.
struct Row<'a> {
    raw: &'a str,
    paragraph: usize,
    output: bool,
    /// It is written like output, or stands at the end of some, but is worded as an order.
    ambiguous: bool,
}

/// The sentences of a message, without code blocks, quotations, tables and program output.
pub fn sentences(message: &str) -> Vec<Sentence> {
    let mut found = Vec::new();
    for (line, Row { raw, paragraph, ambiguous: doubtful, .. }) in written_lines(message) {
        let (line, tag) = unframed(&line).unwrap_or((&line, false));
        let heading = tag || (line.starts_with('#') && line.trim_start_matches('#').starts_with(' '));
        let (label, mut rest) = list_label(if heading { line.trim_start_matches(['#', ' ']) } else { line });
        let (label, indent, before) = (label.filter(|_| !heading), raw.len() - raw.trim_start().len(), found.len());
        while !rest.is_empty() {
            let (text, after) = rest.split_at(sentence_end(rest));
            rest = after.trim_start();
            if text.contains(char::is_alphanumeric) {
                let introduces = heading || text.trim_end_matches(['*', ' ']).ends_with(':');
                let (text, opens_line) = (crate::text::one_line(text, LONGEST + 1), found.len() == before);
                found.push(Sentence { text, label, introduces, doubtful, opens_line, indent, paragraph });
            }
        }
    }
    found
}

/// The parts of a sentence that a summary can keep or drop separately.
pub fn clauses(sentence: &str) -> impl Iterator<Item = &str> {
    const JOINTS: [&str; 12] = [";", "(", ")", "—", "，", "、", "；", ", ", " - ", ": ", " but ", " and "];
    let mut rest = sentence;
    let parts = std::iter::from_fn(move || {
        let candidates = rest.char_indices().filter(|(_, c)| !c.is_ascii_alphanumeric());
        let joint = |(at, _)| JOINTS.iter().find(|joint| rest[at..].starts_with(*joint)).map(|joint| (at, joint.len()));
        let (at, length) = { candidates }.find_map(joint).or((!rest.is_empty()).then_some((rest.len(), 0)))?;
        let part = &rest[..at];
        rest = &rest[at + length..];
        Some(part)
    });
    parts.filter(|part| !part.is_empty())
}

pub fn is_question(sentence: &str) -> bool {
    sentence.trim_end_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '?' | '？')).ends_with(['?', '？'])
}

/// `2. text`, `B) text`, `- text`.
pub fn list_label(line: &str) -> (Option<char>, &str) {
    let mut chars = line.chars();
    match (chars.next(), chars.next(), chars.next()) {
        (Some(mark @ ('-' | '*' | '•' | '–' | '◦')), Some(' ' | '\t'), _) => {
            (Some('-'), line[mark.len_utf8()..].trim_start().trim_start_matches("[ ] "))
        }
        (Some('1'..='9'), Some('0'..='9'), Some('.' | ')')) if line[3..].starts_with(' ') => {
            (Some('+'), line[3..].trim_start())
        }
        (Some(digit @ '1'..='9'), Some('.' | ')'), Some(' ')) => (Some(digit), line[3..].trim_start()),
        _ => (None, line),
    }
}

/// `<rules>Never…</rules>` without its tags, or the name of an opening tag that stands alone, marked as such.
fn unframed(line: &str) -> Option<(&str, bool)> {
    let (tag, rest) = line.strip_prefix('<')?.split_once('>')?;
    let name = tag.trim_start_matches('/');
    let words = words::split(name);
    (words.len() <= 3 && FRAMES.within(&words) && !name.contains('=')).then(|| match rest.split("</").next() {
        Some("") if name == tag => (name, true),
        _ if NEGATIONS.within(&words) && name == tag => (line, false),
        text => (text.unwrap_or_default().trim(), false),
    })
}

fn rows(message: &str) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    let (mut fenced, mut pasting, mut announced) = (false, false, false);
    let (mut offset, mut paragraph) = (0, 0);
    for raw in message.split('\n') {
        let middle = offset > EDGE && offset + raw.len() + EDGE < message.len();
        offset += raw.len() + 1;
        let raw = raw[..raw.floor_char_boundary(EDGE)].trim_end();
        let line = raw.trim_start();
        if line.contains("```") && line.matches("```").count() % 2 == 1 {
            fenced = !fenced;
            let before = line.split("```").next().filter(|before| fenced && !before.is_empty());
            rows.extend(before.map(|raw| Row { raw, paragraph, output: false, ambiguous: false }));
            (announced, paragraph) = (false, paragraph + 1);
        } else if line.is_empty() || fenced || middle {
            (pasting, paragraph) = (false, paragraph + 1);
        } else {
            let resumes = pasting && RESUMING.open(intent::opening(&words::split(line)));
            // An error is over sooner than a log, so a last sentence after one may be the user's.
            let closes = pasting
                && offset >= message.trim_end().len()
                && rows.last().is_some_and(|last| last.raw.contains("Error") || last.raw.trim().starts_with("at "))
                && line.starts_with(char::is_uppercase)
                && line.ends_with(['.', '!'])
                && is_order(line);
            pasting = (pasting || announced) && list_label(line).0.is_none() && !is_question(line) && !resumes;
            let printed = unframed(line).is_none() && is_output(line);
            let typed = printed && !pasting && could_be_typed(line) && is_order(line);
            let output = (printed && !typed) || (pasting && !closes);
            announced = !output && line.ends_with(':') && announces_paste(line);
            rows.push(Row { raw, paragraph, output, ambiguous: typed || closes });
        }
    }
    rows
}

fn announces_paste(line: &str) -> bool {
    let words = words::split(line);
    PASTE_FOLLOWS.within(&words[words.len().saturating_sub(4)..])
        && !(RULES.within(&words)
            || (TOPIC.open(intent::opening(&words)) && words.len() <= 6)
            || intent::orders(&words))
}

fn is_order(line: &str) -> bool {
    matches!(intent::of(line, &words::split(line)), Intent::Rule | Intent::Constraint)
}

/// Whether a line that has a mark of output has it as people use it: for stress, or as a word of the sentence.
fn could_be_typed(line: &str) -> bool {
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    let name = first.trim_matches(['[', ']', ':']);
    let stress = ["warning", "important", "note", "rule", "critical", "caution", "reminder", "urgent"];
    let stressed = name != first && stress.iter().any(|word| name.eq_ignore_ascii_case(word)) && first != "warning:";
    let runs_on = rest.starts_with(char::is_lowercase) && !first.ends_with([':', ']']);
    let dated = first.len() == 10 && first.starts_with(char::is_numeric);
    let clocked = rest.split(' ').take(3).any(|word| word.starts_with(char::is_numeric) && word.contains(':'));
    let worded = first.chars().all(|c| c.is_alphabetic() || matches!(c, '\'' | '’' | ',' | '-' | '*'));
    let sentence = line.ends_with('.') && runs_on && (LEVELS.contains(&first) || first.starts_with(char::is_uppercase));
    stressed
        || (dated && runs_on && !clocked)
        || (worded && (intent::orders(&words::split(line)) || (sentence && !clocked)))
}

/// Each with its first row. Output is seldom known by every line, so a line is also judged by its company.
fn written_lines(message: &str) -> Vec<(String, Row<'_>)> {
    let rows = rows(message);
    let is_log = |row: &Row| row.output && !row.raw.starts_with(['|', '>']) && row.raw != "---";
    let logs: Vec<usize> = (0..rows.len()).filter(|index| is_log(&rows[*index])).collect();
    let mut lines: Vec<(String, Row)> = Vec::new();
    let mut wrapped = None;
    for (index, row) in rows.iter().enumerate() {
        let (line, indented) = (row.raw.trim_start(), row.raw.starts_with([' ', '\t']));
        let listed = list_label(line).0.is_some();
        let next = logs.partition_point(|log| *log < index);
        let beside = |log: Option<&usize>| log.is_some_and(|log| rows[*log].paragraph == row.paragraph);
        let (after_log, before_log) = (beside(logs[..next].last()), beside(logs.get(next)));
        let between = next > 0 && next < logs.len();
        let among_output = row.ambiguous && (after_log || before_log) && is_output(line);
        let pasted = among_output || (after_log && before_log) || (logs.len() >= 3 && next > 0 && indented);
        if row.output || (pasted && !listed) {
            wrapped = None;
            continue;
        }
        match lines.last_mut() {
            Some((last, _)) if wrapped == Some(row.paragraph) && !listed && indented => {
                *last = format!("{last} {line}")
            }
            _ => {
                let ambiguous = (logs.len() >= 3 && (between || after_log)) || (row.ambiguous && !logs.is_empty());
                lines.push((line.into(), Row { ambiguous, ..*row }));
            }
        }
        let continues = |next: &Row| !line.ends_with(':') && next.raw.trim_start().starts_with(char::is_lowercase);
        let runs_on = line.len() >= 70 && line.ends_with(|c: char| c.is_alphanumeric() || c == ',');
        let runs_on = runs_on || (listed && rows.get(index + 1).is_some_and(continues));
        wrapped = runs_on.then_some(row.paragraph);
    }
    lines
}

/// Whether a program, and not a person, seems to have written the line.
fn is_output(line: &str) -> bool {
    const OPENINGS: [&str; 21] = [
        "$ ",
        "> ",
        "===",
        "---",
        "+++",
        "@@",
        "//",
        "/*",
        "File \"",
        "Traceback",
        "npm ERR",
        "npm WARN",
        "error:",
        "error[",
        "warning:",
        "Error:",
        "Warning:",
        "fatal:",
        "panic:",
        "hint:",
        "remote:",
    ];
    let first = line.split(' ').next().unwrap_or(line);
    let digits = first.bytes().filter(u8::is_ascii_digit).count();
    let clocked =
        line.split(' ').take(5).any(|word| word.starts_with(char::is_numeric) && word.matches(':').count() == 2);
    let stamped = clocked || (first.starts_with(|c: char| c.is_ascii_digit() || c == '[') && digits >= 6);
    let located = first.ends_with(':') && first.contains('.') && digits > 0;
    let tagged = first.starts_with('[') && first.ends_with(']') && !first.contains("masked");
    let levelled = line.split([' ', '[', ']', ':']).take(5).any(|word| LEVELS.contains(&word));
    let code = line.ends_with(['{', '}']) || line.ends_with(");") || (first.starts_with('"') && first.ends_with("\":"));
    let letters = line.chars().filter(|c| c.is_alphabetic()).take(line.len() / 2 + 1).count();
    let symbols = line.len() > 24 && letters * 2 < line.chars().count() && !line.contains("://");
    let drawn = line.starts_with(['|', '{', '}', '<', '│', '├', '└', '⎿', '❯', '✓', '✗', '⏺']);
    let opens = OPENINGS.iter().any(|opening| line.starts_with(opening)) || line.starts_with("E  ");
    let frame = line.starts_with("at ") && line.ends_with(|c: char| c == ')' || c.is_ascii_digit());
    stamped || located || tagged || levelled || code || symbols || drawn || opens || frame
}

/// The stops in "Never. Ever. Push to main." and "Don't. Touch. Prod." are for stress.
fn is_staccato(before: &str, after: &str) -> bool {
    static STRESSED: Cues = Cues::new("never|ever|dont|do|not");
    if before.len() > 40 {
        return false;
    }
    let words = words::split(before);
    let clipped = before.split_whitespace().rev().nth(1).is_some_and(|word| word.ends_with('.'))
        && after.split_whitespace().next().is_some_and(|word| word.ends_with('.'));
    STRESSED.open(&words) && (STRESSED.skip(&words).is_empty() || clipped)
}

fn sentence_end(text: &str) -> usize {
    let (mut in_code, mut depth) = (false, 0_u32);
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        if end > LONGEST {
            let head = &text[..at];
            let pause = head.rfind(", ").filter(|comma| *comma > LONGEST / 2).or_else(|| head.rfind(' '));
            return pause.map_or(at, |pause| pause + 1);
        }
        match c {
            '`' => in_code = !in_code,
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            '。' | '！' | '？' => return end,
            '.' | '!' | '?' if !in_code && depth == 0 && text[end..].starts_with(' ') => {
                let word = text[..at].rsplit(' ').next().unwrap_or_default();
                let short = word.len() < 2 || word.ends_with('.') || matches!(word, "e.g" | "i.e" | "vs" | "etc");
                if (c != '.' || !short) && !is_staccato(&text[..at], &text[end..]) {
                    return end;
                }
            }
            _ => {}
        }
    }
    text.len()
}
