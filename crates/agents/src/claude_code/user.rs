//! Tells what the user really said from all else that the client files under their role.

use freeboard_core::advice::{INSTANT_ARGUMENT, INSTANT_OPENING, KEEP_OPENING};
use freeboard_core::event::{Event, Said, Via};

use super::knobs::parse_count;
use super::record::{Block, RawRecord};
use super::wrappers;
use crate::json::Json;
use crate::output::tagged;

pub const INTERRUPT: &str = "[Request interrupted by user";
const SUMMARY_OPENING: &str = "This session is being continued from a previous conversation";
const SUMMARY_CLOSINGS: [&str; 3] = [
    "\nIf you need specific details from before compaction",
    "\nPlease continue the conversation from where we left",
    "\nThe messages after this summary are",
];
/// Built-in commands whose arguments are addressed to the client, and say nothing about the work.
const CLIENT_COMMANDS: &str = "/autocompact /model /effort /rename /resume /config /export /theme \
                               /color /mcp /plugin /context /fast /login /permissions /btw";
/// An image costs at most about 1,600 tokens, however long its base64 is.
const IMAGE_BYTES: u64 = 6_400;

#[derive(PartialEq)]
pub enum Speech {
    Prompt(Said),
    /// Words that start no turn.
    Aside(Said),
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

pub fn is_message(record: &RawRecord) -> bool {
    let opening = record
        .blocks
        .first()
        .map_or(&[][..], |block| block.text.raw());
    !record.meta
        && !opening.starts_with(b"<local-command-")
        && !opening.starts_with(b"<command-name>")
}

pub fn speech(record: &RawRecord) -> Speech {
    if record
        .blocks
        .iter()
        .any(|block| block.kind == b"tool_result")
    {
        return Speech::Results;
    }
    let opening = record
        .blocks
        .first()
        .map_or(&[][..], |block| block.text.raw());
    if record.summary
        || (opening.starts_with(SUMMARY_OPENING.as_bytes()) && !record.origin.exists())
    {
        return Speech::Summary;
    }
    if opening.starts_with(b"<local-command-stdout>") {
        return Speech::Printed(record.blocks[0].text.string());
    }
    if opening.starts_with(INTERRUPT.as_bytes()) && record.blocks.len() == 1 {
        return Speech::Interrupt;
    }
    let texts = || record.blocks.iter().map(|block| block.text.text());
    if record.origin.get("kind").raw() == b"channel" || opening.starts_with(b"<channel ") {
        return texts()
            .find_map(|text| from_channel(&text))
            .map_or(Speech::Harness, Speech::Prompt);
    }
    if record.meta || record.built || record.prompt_source == b"system" || !is_human(record.origin)
    {
        return Speech::Harness;
    }
    let text = texts()
        .filter_map(|text| wrappers::typed(&text))
        .collect::<Vec<_>>()
        .join("\n");
    if text.starts_with('<')
        && let Some(speech) = command(&text)
    {
        return speech;
    }
    // Client 2.1.287 also writes a plugin's command down as if it had been typed. A search reads
    // the record out of its place.
    if text.strip_prefix("/compact ").is_some_and(is_freeboards)
        || text.starts_with(INSTANT_OPENING)
    {
        return Speech::Harness;
    }
    if text.is_empty() && record.blocks.iter().all(|block| block.kind == b"text") {
        return Speech::Harness;
    }
    Speech::Prompt(Said {
        text,
        via: Via::Prompt,
    })
}

/// Whether Freeboard wrote these arguments of `/compact`.
fn is_freeboards(arguments: &str) -> bool {
    arguments.starts_with(KEEP_OPENING) || arguments == INSTANT_ARGUMENT
}

/// The text of a record that stands in place of a summary.
pub fn instant_record(record: &RawRecord) -> Option<String> {
    let text = record.blocks.first()?.text.text();
    text.starts_with(INSTANT_OPENING).then(|| text.into())
}

/// A built-in command opens with its name and starts no turn; a skill or custom command opens with
/// its message.
fn command(text: &str) -> Option<Speech> {
    let [name, arguments] =
        ["command-name", "command-args"].map(|tag| tagged(text, tag).unwrap_or_default());
    let local = |name: &str, text: &str| {
        Speech::Aside(Said {
            text: text.into(),
            via: Via::Local(name.into()),
        })
    };
    Some(match text[1..].split_once('>')?.0 {
        // Freeboard's own commands are addressed to Freeboard.
        "command-name" | "command-message" if name.starts_with("/freeboard") => Speech::Harness,
        "command-message" => Speech::Prompt(Said {
            text: wrappers::typed(arguments).unwrap_or_default(),
            via: Via::Command(name.into()),
        }),
        "command-name" if name == "/compact" && is_freeboards(arguments) => Speech::Harness,
        "command-name" if name == "/clear" => Speech::Clear,
        "command-name"
            if arguments.is_empty() || CLIENT_COMMANDS.split(' ').any(|own| own == name) =>
        {
            Speech::Harness
        }
        "command-name" => local(name, arguments),
        "bash-input" => local("!", tagged(text, "bash-input")?),
        "user-memory-input" => local("#", tagged(text, "user-memory-input")?),
        _ => return None,
    })
}

pub fn from_channel(text: &str) -> Option<Said> {
    wrappers::channel_message(text).map(|(source, text)| Said {
        text,
        via: Via::Channel(source),
    })
}

pub fn mid_turn(text: &str) -> Option<Said> {
    if text.starts_with("<channel ") {
        return None;
    }
    let text = wrappers::typed(text)?;
    Some(Said {
        text,
        via: Via::MidTurn,
    })
}

/// A slash command in the queue is recorded again when it runs.
pub fn queued(text: &str) -> Option<Said> {
    let command = text
        .strip_prefix('/')
        .is_some_and(|rest| !rest.split(' ').next().unwrap_or(rest).contains(['/', '.']));
    if command { None } else { mid_turn(text) }
}

/// What the client prints for `/goal`.
pub fn stated_goal(printed: &str) -> Option<Event> {
    let text = tagged(printed, "local-command-stdout")?;
    let set = text
        .strip_prefix("Goal set: ")
        .map(|goal| Event::Goal(Some(goal.into())));
    set.or_else(|| {
        text.starts_with("Goal cleared")
            .then_some(Event::Goal(None))
    })
}

/// What the user typed when allowing a tool call.
pub fn beside_results(record: &RawRecord) -> impl Iterator<Item = Said> {
    let typed = record
        .blocks
        .iter()
        .filter(|block| block.kind == b"text" && !record.meta);
    typed.filter_map(|block| mid_turn(&block.text.text()))
}

pub fn summary(record: &RawRecord) -> Option<String> {
    let whole = record
        .blocks
        .iter()
        .map(|block| block.text.text())
        .collect::<Vec<_>>()
        .join("\n");
    let mut text = whole.as_str();
    if let Some(rest) = text.strip_prefix(SUMMARY_OPENING) {
        text = rest
            .split_once('\n')
            .map_or(rest, |(_, body)| body)
            .trim_start();
    }
    if text.starts_with("<system-reminder>")
        && let Some((_, rest)) = text.split_once("</system-reminder>")
    {
        text = rest.trim_start();
    }
    let end = SUMMARY_CLOSINGS
        .iter()
        .filter_map(|closing| text.rfind(closing))
        .min()
        .unwrap_or(text.len());
    Some(text[..end].trim_start_matches("Summary:").trim().to_owned())
        .filter(|text| !text.is_empty())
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
