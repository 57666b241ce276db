//! Tells what the user really said from all else that the client files under their role.

use freeboard_core::event::{Event, Said, Via};

use super::knobs::parse_count;
use super::record::{Block, Record};
use crate::json::Json;
use crate::output::tagged;

pub const INTERRUPT: &str = "[Request interrupted by user";
const SUMMARY_OPENING: &str = "This session is being continued from a previous conversation";
const SUMMARY_CLOSINGS: [&str; 3] = [
    "\nIf you need specific details from before compaction",
    "\nPlease continue the conversation from where we left",
    "\nThe messages after this summary are",
];
/// The client adds this to an approved plan that it sends as the first prompt of a cleared session.
const PLAN_CLOSING: &str = "\nIf you need specific details from before exiting plan mode";
/// Text that opens with one of these was written by the client.
const HARNESS_OPENINGS: [&str; 15] = [
    "<system-reminder",
    "<task-notification",
    "<local-command-",
    "<bash-",
    "<ide_",
    "<user-prompt-submit-hook",
    "<teammate-message",
    "<cross-session-message",
    "<user-memory-input",
    "Caveat: The messages below",
    "Stop hook feedback:",
    "Operation stopped by hook:",
    "{\"task_id\":",
    "Tool loaded.",
    "[Image",
];
/// An image costs at most about 1,600 tokens, however long its base64 is.
const IMAGE_BYTES: u64 = 6_400;

#[derive(PartialEq)]
pub enum Speech {
    Prompt(Said),
    Results,
    Summary,
    Interrupt,
    Clear,
    /// A built-in command's output.
    Printed(String),
    Harness,
}

pub fn is_human(origin: Json) -> bool {
    !origin.exists() || origin.is_null() || origin.get("kind").raw() == b"human"
}

pub fn is_message(record: &Record) -> bool {
    let opening = record.blocks.first().map_or(&[][..], |block| block.text.raw());
    !record.meta && !opening.starts_with(b"<local-command-") && !opening.starts_with(b"<command-name>")
}

fn is_harness(text: &str) -> bool {
    HARNESS_OPENINGS.iter().any(|opening| text.trim_start().starts_with(opening) && !is_captioned_image(text))
}

/// `[Image #1] what is wrong here?` is the user's; `[Image: source: …]` is the client's.
fn is_captioned_image(text: &str) -> bool {
    text.trim_start().starts_with("[Image #")
}

pub fn speech(record: &Record) -> Speech {
    if record.blocks.iter().any(|block| block.kind == b"tool_result") {
        return Speech::Results;
    }
    let opening = record.blocks.first().map_or(&[][..], |block| block.text.raw());
    if record.summary || (opening.starts_with(SUMMARY_OPENING.as_bytes()) && !record.origin.exists()) {
        return Speech::Summary;
    }
    if opening.starts_with(b"<local-command-stdout>") {
        return Speech::Printed(record.blocks[0].text.string());
    }
    if record.meta || !is_human(record.origin) {
        return Speech::Harness;
    }
    if opening.starts_with(INTERRUPT.as_bytes()) {
        return Speech::Interrupt;
    }
    let parts =
        record.blocks.iter().map(|block| block.text.text()).filter(|text| !text.is_empty() && !is_harness(text));
    let mut text = parts.collect::<Vec<_>>().join("\n");
    text.truncate(memchr::memmem::rfind(text.as_bytes(), PLAN_CLOSING.as_bytes()).unwrap_or(text.len()));
    // A built-in command opens with its name and starts no turn; a skill or custom command opens with its message.
    if text.starts_with("<command-name>") {
        return if tagged(&text, "command-name") == Some("/clear") { Speech::Clear } else { Speech::Harness };
    }
    if text.starts_with("<command-message>") {
        let [name, arguments] = ["command-name", "command-args"].map(|tag| tagged(&text, tag).unwrap_or_default());
        return Speech::Prompt(Said { text: arguments.into(), via: Via::Command(name.into()) });
    }
    if text.is_empty() && record.blocks.iter().all(|block| block.kind == b"text") {
        return Speech::Harness;
    }
    Speech::Prompt(Said { text, via: Via::Prompt })
}

pub fn mid_turn(text: &str) -> Option<Said> {
    let command =
        text.strip_prefix('/').is_some_and(|rest| !rest.split(' ').next().unwrap_or(rest).contains(['/', '.']));
    (!text.trim().is_empty() && !is_harness(text) && !command && !text.starts_with(INTERRUPT))
        .then(|| Said { text: text.into(), via: Via::MidTurn })
}

/// What the user typed when allowing a tool call.
pub fn beside_results(record: &Record) -> impl Iterator<Item = Said> {
    let typed = record.blocks.iter().filter(|block| block.kind == b"text" && !record.meta);
    typed.filter_map(|block| mid_turn(&block.text.text()))
}

pub fn summary(record: &Record) -> Option<String> {
    let whole = record.blocks.iter().map(|block| block.text.text()).collect::<Vec<_>>().join("\n");
    let mut text = whole.as_str();
    if let Some(rest) = text.strip_prefix(SUMMARY_OPENING) {
        text = rest.split_once('\n').map_or(rest, |(_, body)| body).trim_start();
    }
    if let Some((_, rest)) = text.split_once("</system-reminder>").filter(|_| text.starts_with("<system-reminder>")) {
        text = rest.trim_start();
    }
    let end = SUMMARY_CLOSINGS.iter().filter_map(|closing| text.rfind(closing)).min().unwrap_or(text.len());
    Some(text[..end].trim_start_matches("Summary:").trim().to_owned()).filter(|text| !text.is_empty())
}

/// The bytes that a block of a user record adds to the context.
pub fn weight(block: &Block) -> u64 {
    let nested = |item: Json| match item.get("type").raw() {
        b"image" | b"document" => IMAGE_BYTES,
        _ => item.get("text").size(),
    };
    match block.kind {
        b"image" | b"document" => IMAGE_BYTES,
        b"tool_result" if block.content.is_text() => block.content.size(),
        b"tool_result" => block.content.items().into_iter().map(nested).sum(),
        _ => block.text.size(),
    }
}

/// The window in one of the client's own notices.
pub fn stated_window(text: &str) -> Option<Event> {
    let (rest, lasting) = if let Some((_, rest)) = text.split_once("Auto-compact window") {
        (rest.split_once(" set to ")?.1, true)
    } else if let Some((_, rest)) = text.split_once("auto-compact window from ") {
        (rest.split_once(" to ")?.1, false)
    } else {
        (text.split_once("autocompacts near ")?.1, false)
    };
    let tokens = parse_count(rest.split([' ', '<']).next()?)?;
    Some(Event::Window { tokens, lasting })
}
