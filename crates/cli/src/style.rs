//! How text reaches the terminal. Colour follows the terminal and `NO_COLOR`.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use freeboard_core::snapshot::Risk;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

static READER_GONE: AtomicBool = AtomicBool::new(false);

pub fn of_risk(risk: Risk) -> Style {
    match risk {
        Risk::Ok => GOOD,
        Risk::Warning => WARN,
        Risk::Critical => BAD,
    }
}

/// Prints a line. A reader that has gone, such as `head`, is no error.
pub fn say(text: impl Display) -> Result<()> {
    print(anstream::stdout(), &format!("{text}\n"))
}

fn print(mut out: impl Write, text: &str) -> Result<()> {
    match out.write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => {
            READER_GONE.store(true, Ordering::Relaxed)
        }
        outcome => outcome?,
    }
    Ok(())
}

pub fn reader_has_gone() -> bool {
    READER_GONE.load(Ordering::Relaxed)
}

pub fn say_json(value: &impl Serialize) -> Result<()> {
    // JSON has no colour to take out.
    print(
        std::io::stdout(),
        &(serde_json::to_string_pretty(value)? + "\n"),
    )
}

/// A unified diff, which may quote a user's file.
pub fn say_diff(diff: &str) -> Result<()> {
    diff.lines().try_for_each(|line| {
        let style = match line.as_bytes().first() {
            Some(b'+') => GOOD,
            Some(b'-') => BAD,
            _ => DIM,
        };
        say(format_args!(
            "{style}{}{style:#}",
            line.replace(|c: char| c.is_control() && c != '\t', " ")
        ))
    })
}

pub fn warn(text: impl Display) {
    writeln!(anstream::stderr(), "freeboard: {text}").ok();
}

/// Aligned columns under a header. A title that starts with `>` aligns its column to the right.
pub fn table<const N: usize>(titles: [&str; N], rows: &[[(Style, String); N]]) -> String {
    let header = titles.map(|title| (DIM, title.trim_start_matches('>').to_owned()));
    let rows = || [&header].into_iter().chain(rows);
    let widths: [usize; N] =
        std::array::from_fn(|column| rows().map(|row| row[column].1.width()).max().unwrap_or(0));
    let line = |row: &[(Style, String); N]| {
        let cells = row
            .iter()
            .enumerate()
            .filter(|(column, _)| widths[*column] > 0)
            .map(|(column, (style, text))| {
                let gap = " ".repeat(widths[column] - text.width());
                let text = if text.is_empty() {
                    String::new()
                } else {
                    format!("{style}{text}{style:#}")
                };
                if titles[column].starts_with('>') {
                    gap + &text
                } else {
                    text + &gap
                }
            });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows().map(line).collect::<Vec<_>>().join("\n")
}

/// A callback that shows how many of how many are done, on one line of a terminal that it clears at
/// the end.
pub fn progress(doing: &'static str) -> impl Fn(usize, usize) {
    /// Fewer than this are done before anyone could read the line.
    const WORTH_SHOWING: usize = 10;
    let is_terminal = std::io::IsTerminal::is_terminal(&std::io::stderr());
    move |done, total| {
        if is_terminal && total >= WORTH_SHOWING {
            eprint!("\r\x1b[K");
            if done < total {
                eprint!("{doing}: {done} of {total}");
            }
        }
    }
}
