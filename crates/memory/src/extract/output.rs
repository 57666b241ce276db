//! How much of a call's output the record holds: the ends of it, on one line, and never a file's
//! contents.

use freeboard_core::secret::mask;
use freeboard_core::text::{clip, one_line};

use super::command::is_error_line;

/// Stands between two lines of output.
const LINE_BREAK: &str = " ⏎ ";
/// The sizes below are in characters. An output this short is held whole.
const SHORT: usize = 240;
/// How much is held of the start of a longer one, and of its last line.
const START: usize = 140;
const LAST_LINE: usize = 100;
/// An error this short is held whole.
const SHORT_ERROR: usize = 400;
/// How much is held of the start of a longer one.
const ERROR_START: usize = 240;
/// How much is held of a test runner's closing lines.
const CLOSING: usize = 240;
/// How much is held of the places that a search found.
const PLACES: usize = 200;

/// The lines that are not empty, masked, and with their runs of spaces closed up.
fn lines(output: &str) -> Vec<String> {
    mask(output)
        .lines()
        .map(|line| one_line(line, SHORT_ERROR))
        .filter(|line| line.contains(char::is_alphanumeric))
        .collect()
}

fn length(lines: &[String]) -> usize {
    lines.iter().map(|line| line.chars().count()).sum()
}

/// How many of the lines fit in `room`. One always does.
fn fitting<'a>(lines: impl Iterator<Item = &'a String>, room: usize) -> usize {
    let mut used = 0;
    let fits = |line: &&String| {
        used += line.chars().count();
        used <= room
    };
    lines.take_while(fits).count().max(1)
}

/// Whether an output is short enough to be held whole.
pub fn is_short(output: &str) -> bool {
    output.len() <= SHORT
}

/// A short output whole, or the start and the last line of a long one.
pub fn of_success(output: &str) -> String {
    let lines = lines(output);
    match &lines[..] {
        _ if length(&lines) <= SHORT => lines.join(LINE_BREAK),
        [start @ .., last] if !start.is_empty() => {
            let start = start.join(LINE_BREAK);
            format!(
                "{}{LINE_BREAK}{}",
                clip(&start, START),
                clip(last, LAST_LINE)
            )
        }
        _ => clip(&lines.concat(), SHORT).into(),
    }
}

/// An error's first lines and its last, since a traceback ends with its cause.
pub fn of_failure(output: &str) -> String {
    // The exit code is given apart from the output.
    let output = match output.strip_prefix("Exit code ") {
        Some(rest) => rest.trim_start_matches(|c: char| c.is_ascii_digit()),
        None => output,
    };
    let lines = lines(output);
    if length(&lines) <= SHORT_ERROR {
        return lines.join(LINE_BREAK);
    }
    // A build prints its progress before its error.
    let first = lines
        .iter()
        .position(|line| is_error_line(line))
        .unwrap_or(0);
    let from_error = &lines[first..];
    let (start, rest) = from_error.split_at(fitting(from_error.iter(), ERROR_START));
    let mut held = start.join(LINE_BREAK);
    if let Some(last) = rest.last() {
        let gap = if rest.len() > 1 { " … " } else { LINE_BREAK };
        held = format!("{held}{gap}{}", clip(last, LAST_LINE));
    }
    held
}

/// A test runner's closing lines, which hold its totals. A failed run also gives its first error.
pub fn of_tests(output: &str, failed: bool) -> String {
    let lines = lines(output);
    let count = fitting(lines.iter().rev(), CLOSING).min(lines.len());
    let (earlier, closing) = lines.split_at(lines.len() - count);
    let closing = match closing {
        [code, rest @ ..] if code.starts_with("Exit code ") => rest.join(LINE_BREAK),
        _ => closing.join(LINE_BREAK),
    };
    match earlier.iter().find(|line| failed && is_error_line(line)) {
        Some(error) => format!("{} … {closing}", clip(error, ERROR_START)),
        None => closing,
    }
}

/// As many of an output's last lines as go on one short line.
pub fn last_lines(output: &str) -> String {
    let lines = lines(output);
    let count = fitting(lines.iter().rev(), LAST_LINE).min(lines.len());
    lines[lines.len() - count..].join(LINE_BREAK)
}

/// Where a search found something, as `cart.py:12,40 tax.py:7`, without the text that it found
/// there.
pub fn places(output: &str, folder: &str) -> String {
    let mut list = String::new();
    let mut last_path = None;
    for (path, number) in mask(output).lines().filter_map(place) {
        if list.len() > PLACES {
            list += " …";
            break;
        }
        let is_new = last_path.replace(path) != Some(path);
        if is_new {
            list.extend([" ", relative(path, folder)]);
        }
        if let Some(number) = number {
            list.extend([if is_new { ":" } else { "," }, number]);
        }
    }
    one_line(&list, 2 * PLACES)
}

/// The path and the line number that a line of a search's output starts with. A search of one file
/// gives no path.
fn place(line: &str) -> Option<(&str, Option<&str>)> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_path =
        |text: &str| text.contains(['/', '\\', '.']) && !text.contains([' ', '\t', '(', '=', '"']);
    // The colon after a Windows drive is part of the path.
    let drive = if line.get(1..3) == Some(":\\") { 2 } else { 0 };
    let end = line[drive..].find(':').map_or(line.len(), |at| drive + at);
    let (first, rest) = line.split_at(end);
    if is_number(first) && !rest.is_empty() {
        return Some(("", Some(first)));
    }
    let second = rest.split(':').nth(1).filter(|second| is_number(second));
    is_path(first).then_some((first, second))
}

/// A path without the folder that it lies in.
pub fn relative<'a>(path: &'a str, folder: &str) -> &'a str {
    match path.strip_prefix(folder) {
        Some(rest) if !folder.is_empty() => rest.strip_prefix(['/', '\\']).unwrap_or(path),
        _ => path,
    }
}
