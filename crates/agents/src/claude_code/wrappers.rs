//! Takes off what the client, an editor or a channel puts around a person's words.

/// Blocks that stand before or after the words, and were written by a program.
const ADDED_BLOCKS: &[&str] = &[
    "system-reminder",
    "system_instruction",
    "system-instruction",
    "ide_selection",
    "ide_opened_file",
    "ide_diagnostics",
    "terminal name=",
    "browser tabGroupId=",
    "browser_instruction",
    "uploaded_files",
    "local-command-caveat",
    "local-command-stdout",
    "local-command-stderr",
    "user-prompt-submit-hook",
    "session-start-hook",
    "task-notification",
];

/// Text that opens with one of these is a program's or another agent's from end to end.
const FOREIGN_OPENINGS: &[&str] = &[
    "<task-notification",
    "<agent-notification",
    "Unknown skill: ",
    "[Freeboard] ",
    "[Image source: ",
    "<local-command-",
    "<bash-std",
    "<ide_",
    "<system-reminder",
    "<scheduled-task",
    "<tick>",
    "<fork-boilerplate",
    "Caveat: The messages below",
    "Stop hook feedback:",
    "Operation stopped by hook:",
    "Base directory for this skill:",
    "Another Claude session sent a message",
    "A peer session sent a message",
    "The coordinator sent a message",
    "Activity was observed in the bound conversation",
    "Your background observer (",
    "{\"task_id\":",
    "Read the output file to retrieve the result: ",
    "Tool loaded.",
    "[Image: ",
    "[Request interrupted by user",
];

/// Another agent's message, which may follow one sentence of the client's.
pub const AGENT_TAGS: [&str; 3] = [
    "<teammate-message",
    "<cross-session-message",
    "<agent-message",
];

const MID_TURN_OPENING: &str = "The user sent a new message while you were working:\n";
const MID_TURN_CLOSING: &str = "\nIMPORTANT: After completing your current task";
/// The client adds this to an approved plan that it sends as the first prompt of a cleared session.
const PLAN_CLOSING: &str = "\nIf you need specific details from before exiting plan mode";

/// What a person wrote in `text`. `None` where no person wrote any of it.
pub fn typed(text: &str) -> Option<String> {
    let mut text = without_added_blocks(text);
    let from_agent = |line: &str| AGENT_TAGS.iter().any(|tag| line.starts_with(tag));
    if FOREIGN_OPENINGS
        .iter()
        .any(|opening| text.starts_with(opening) && !only_mentions(text, opening))
        || text
            .lines()
            .filter(|line| !line.is_empty())
            .take(2)
            .any(from_agent)
    {
        return None;
    }
    if let Some(rest) = text.strip_prefix(MID_TURN_OPENING) {
        text = rest
            .rsplit_once(MID_TURN_CLOSING)
            .map_or(rest, |(words, _)| words);
    }
    let end = memchr::memmem::rfind(text.as_bytes(), PLAN_CLOSING.as_bytes()).unwrap_or(text.len());
    Some(without_paste_tags(&text[..end])).filter(|text| !text.is_empty())
}

/// A person who asks about one of the client's phrases goes on in words of their own, where the
/// client would not.
fn only_mentions(text: &str, opening: &str) -> bool {
    let goes_on = |mark: &str| {
        text.split_once(mark)
            .is_some_and(|(_, rest)| rest.starts_with(' '))
    };
    match opening {
        "[Image: " => !text.ends_with(']') && goes_on("]"),
        "Unknown skill: " => {
            text[opening.len()..].trim().contains(char::is_whitespace)
                && !text.contains("Did you mean")
        }
        "Tool loaded." | "Stop hook feedback:" => goes_on(opening),
        _ => opening.starts_with('<') && goes_on(">") && !text.contains("</"),
    }
}

/// A block counts only at either end, so that a tag which the user mentions or quotes stays in
/// their words.
fn without_added_blocks(mut text: &str) -> &str {
    loop {
        text = text.trim();
        if !text.starts_with('<') && !text.ends_with('>') {
            return text;
        }
        // The client may go on after a notice's closing tag, so a text that opens with one is left
        // for what it is.
        if text.starts_with("<task-notification>") {
            return text;
        }
        let shorter = ADDED_BLOCKS.iter().find_map(|tag| {
            let open = format!("<{tag}");
            let close = format!("</{}>", tag.split(' ').next()?);
            let after = if text.starts_with(&open) {
                text.split_once(&close).map(|(_, rest)| rest)
            } else {
                None
            };
            after.or_else(|| {
                Some(
                    text.strip_suffix(&close)?
                        .rsplit_once(&format!("\n{open}"))?
                        .0,
                )
            })
        });
        match shorter {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

/// Both tags of a paste carry its id: `<pasted_content id="1a2b">…</pasted_content id="1a2b">`.
fn without_paste_tags(text: &str) -> String {
    let mut words = String::new();
    let mut rest = text;
    while let Some(start) = memchr::memmem::find(rest.as_bytes(), b"<pasted_content") {
        let Some((tag, inside)) = rest[start + 1..].split_once('>') else {
            break;
        };
        let closed = inside
            .split_once(&format!("</{tag}>"))
            .or_else(|| inside.split_once("</pasted_content>"));
        let Some((pasted, after)) = closed else { break };
        words.extend([&rest[..start], pasted.trim_matches('\n')]);
        rest = after;
    }
    (words + rest).trim().into()
}

/// The source and the words of a chat message. A channel also carries alerts and webhooks, which
/// name no chat or sender.
pub fn channel_message(text: &str) -> Option<(String, String)> {
    let start = text
        .find("<channel ")
        .filter(|start| text[..*start].lines().count() <= 1)?;
    let (tag, rest) = text[start..].split_once('>')?;
    let attribute = |name: &str| Some(tag.split_once(&format!(" {name}=\""))?.1.split_once('"')?.0);
    let source = attribute("source")?.rsplit(':').next()?;
    let source = match ["user", "sender", "from"].into_iter().find_map(attribute) {
        Some(sender) => format!("{source} as {sender}"),
        None => attribute("chat_id")
            .or_else(|| attribute("message_id"))
            .map(|_| source.to_owned())?,
    };
    Some((source, rest.rsplit_once("</channel>")?.0.trim().into()))
}
