//! What other agents, a host app and the user's shell put into the conversation under the user's
//! role.

use freeboard_core::event::{Event, Relayed, Sender};

use super::wrappers::AGENT_TAGS;
use crate::json::Json;
use crate::output::{self, tagged};

/// The tags of the client's notice that a background task has ended.
const NOTICE_TAGS: [&str; 2] = ["task-notification", "agent-notification"];
/// The tags in which a host app gives its standing orders.
const HOST_TAGS: [&str; 2] = ["system_instruction", "system-instruction"];
/// The attributes that may name the sender of another agent's message.
const NAME_ATTRIBUTES: [&str; 4] = ["teammate_id", "from-name", "from", "name"];

/// The events in a text that no person wrote.
pub fn events(text: &str) -> Vec<Event> {
    let mut events = notice(text);
    events.extend(agent_messages(text));
    events.extend(shell_output(text));
    events.extend(image(text));
    events
}

fn relayed(from: Sender, text: &str) -> Option<Event> {
    let text = output::report(text.trim().into());
    (!text.is_empty()).then_some(Event::Relayed(Relayed { from, text }))
}

/// The result of a background task, if it has one, and then its end.
fn notice(text: &str) -> Vec<Event> {
    let Some(task) = notice_field(text, &["task-id", "agent-id"]) else {
        return Vec::new();
    };
    let result = tagged(text, "result").and_then(|result| relayed(Sender::Agent(task), result));
    result.into_iter().chain(finished(text)).collect()
}

/// The end of a background task, from the client's notice of it.
pub fn finished(text: &str) -> Option<Event> {
    Some(Event::Finished {
        task: notice_field(text, &["task-id", "agent-id"])?,
        status: notice_field(text, &["status"])?,
    })
}

/// The first value in a notice under any of these tags.
fn notice_field(text: &str, tags: &[&str]) -> Option<String> {
    let after = |text: &'_ str, tag: &str| Some(text.find(&format!("<{tag}>"))? + tag.len() + 2);
    let inside = &text[NOTICE_TAGS.iter().find_map(|tag| after(text, tag))?..];
    let value = &inside[tags.iter().find_map(|tag| after(inside, tag))?..];
    Some(value.split_once('<')?.0.into())
}

/// Several teammates' messages can arrive in one record.
fn agent_messages(text: &str) -> Vec<Event> {
    let mut events = Vec::new();
    for opening in AGENT_TAGS {
        let closing = format!("</{}>", &opening[1..]);
        for message in text.split(opening).skip(1) {
            let Some((attributes, rest)) = message.split_once('>') else {
                continue;
            };
            let body = rest.rsplit_once(&closing).map_or(rest, |(body, _)| body);
            // The client's own notices of a teammate's state are JSON objects.
            if !Json::parse(body.trim().as_bytes()).get("type").is_text() {
                events.extend(relayed(Sender::Agent(sender(attributes)), body));
            }
        }
    }
    events
}

fn sender(attributes: &str) -> String {
    let value = |name: &&str| {
        let (_, rest) = attributes.split_once(&format!(" {name}=\""))?;
        Some(rest.split_once('"')?.0)
    };
    NAME_ATTRIBUTES
        .iter()
        .find_map(value)
        .unwrap_or_default()
        .into()
}

fn shell_output(text: &str) -> Option<Event> {
    if !text.starts_with("<bash-std") {
        return None;
    }
    let streams = ["bash-stdout", "bash-stderr"].map(|tag| tagged(text, tag).unwrap_or_default());
    relayed(Sender::Shell, &streams.join("\n"))
}

/// After a prompt with a pasted image, the client says where its copy is.
fn image(text: &str) -> Option<Event> {
    let openings = ["[Image: source: ", "[Image source: "];
    let rest = openings
        .iter()
        .find_map(|opening| text.strip_prefix(opening))?;
    let path = rest.strip_suffix(']')?;
    let path = path
        .split_once(", original ")
        .map_or(path, |(path, _)| path);
    Some(Event::Image(path.into()))
}

/// The orders that a host app puts before a prompt.
pub fn host_instructions(text: &str) -> Vec<Event> {
    let mut events = Vec::new();
    let mut rest = text.trim_start();
    while let Some((instruction, after)) = HOST_TAGS.iter().find_map(|tag| {
        let inside = rest
            .strip_prefix('<')?
            .strip_prefix(tag)?
            .strip_prefix('>')?;
        inside.split_once(&format!("</{tag}>"))
    }) {
        events.extend(relayed(Sender::Host, instruction));
        rest = after.trim_start();
    }
    events
}

/// The report of a background agent that the agent waited for. `result` is the record's
/// `toolUseResult`.
pub fn awaited_report(result: Json) -> Option<Event> {
    if !result.begins_with_key("retrieval_status") {
        return None;
    }
    let task = result.get("task");
    let sender = Sender::Agent(task.get("task_id").string());
    relayed(sender, &task.get("result").text())
}

/// A subagent's report without the count of tokens that the client adds to it.
pub fn without_usage(mut report: String) -> String {
    if let Some(start) = report.rfind("\n<usage>")
        && report.trim_end().ends_with("</usage>")
    {
        report.truncate(start);
    }
    report
}
