//! A conversation, or one entry of it, as Markdown.

use freeboard_core::event::{Cause, Line};
use freeboard_core::text::{counted, short_tokens};
use freeboard_memory::Origin;
use jiff::Timestamp;

use super::lines::Passage;
use super::rows::{Row, ToolCall};
use crate::context::local_time;

/// `2026-03-02 09:14, line 57`.
pub fn when_and_where(at: Option<Timestamp>, line: Line) -> String {
    match at {
        Some(at) => format!("{}, line {line}", local_time(at)),
        None => format!("line {line}"),
    }
}

pub fn row(row: &Row) -> String {
    match row {
        Row::Speech(said) => passage(said),
        Row::Calls { calls, .. } => {
            let list: Vec<_> = calls.iter().map(call).collect();
            let count = counted(calls.len(), "tool call");
            format!(
                "<details><summary>{count}</summary>\n\n{}\n\n</details>",
                list.join("\n")
            )
        }
        Row::Compaction {
            line,
            at,
            cause,
            pre_tokens,
        } => {
            let how = match cause {
                Cause::Auto => " automatically",
                Cause::Manual => " on request",
                Cause::Unknown => "",
            };
            let size = pre_tokens
                .map(|tokens| format!(" at {} tokens", short_tokens(tokens)))
                .unwrap_or_default();
            format!(
                "---\n\n## Compacted{how}{size} ({})",
                when_and_where(*at, *line)
            )
        }
    }
}

pub fn passage(passage: &Passage) -> String {
    let Passage {
        line,
        at,
        origin,
        speaker,
        about,
        text,
    } = passage;
    let (who, body) = match origin {
        _ if speaker.is_some() => (speaker.as_deref().unwrap_or_default(), quoted(text)),
        Origin::User => ("User", quoted(text)),
        Origin::Agent => ("Agent", quoted(text)),
        Origin::Summary => ("Summary", quoted(text)),
        Origin::Command => ("Tool call", fenced(text)),
        Origin::Tool => ("Tool output", fenced(text)),
    };
    let about = about
        .as_ref()
        .map(|about| format!(", {about}"))
        .unwrap_or_default();
    format!(
        "### {who}{about} ({})\n\n{body}",
        when_and_where(*at, *line)
    )
}

fn call(call: &ToolCall) -> String {
    let ticks = ticks(&call.subject, 1);
    let gap = if ticks.len() > 1 { " " } else { "" };
    let subject = if call.subject.is_empty() {
        String::new()
    } else {
        format!(" {ticks}{gap}{}{gap}{ticks}", call.subject)
    };
    let result = call
        .result_line
        .filter(|line| *line != call.line)
        .map(|line| format!(", output {line}"));
    let failed = if call.failed { ", failed" } else { "" };
    format!(
        "- {}{subject} (line {}{}{failed}){}{}",
        call.tool,
        call.line,
        result.unwrap_or_default(),
        in_item("Input", &call.input),
        in_item("Result", &call.result)
    )
}

/// A labelled block inside an item of a list. It is empty where there is no text.
fn in_item(label: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    format!("\n{label}:\n{}", fenced(text)).replace('\n', "\n  ")
}

/// In a quotation, a message's own headings and unclosed fences cannot pass for another speaker's
/// or swallow the rest.
fn quoted(text: &str) -> String {
    text.lines()
        .map(|line| {
            if line.is_empty() {
                ">".into()
            } else {
                format!("> {line}")
            }
        })
        .collect::<Vec<_>>()
        .join("\n")
}

fn fenced(text: &str) -> String {
    let fence = ticks(text, "```".len());
    format!("{fence}\n{text}\n{fence}")
}

/// A run of backticks longer than any in `text`.
fn ticks(text: &str, least: usize) -> String {
    "`".repeat(
        text.split(|c| c != '`')
            .map(|run| run.len() + 1)
            .fold(least, usize::max),
    )
}
