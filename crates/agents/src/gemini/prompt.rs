//! Tells the user's words from the other texts that the client logs under the user's role.

use freeboard_core::event::{Event, Relayed, Said, Sender, Via};

use crate::json::Json;
use crate::output::{tagged, tool_output};

const HOOK_OPENING: &str = "<hook_context>";
const HOOK_CLOSING: &str = "</hook_context>";
/// After this part come the files that a prompt names with `@`.
const REFERENCES: &str = "--- Content from referenced files ---";
const STEERING: &str = "User steering update:";
const SHELL_OPENING: &str = "I ran the following shell command:\n```sh\n";
const SHELL_MIDDLE: &str = "\n```\n\nThis produced the following result:\n```\n";
/// How the client's own prompts begin.
const OWN: [&str; 5] = [
    "<session_context>",
    "System: Potential loop detected. Details: ",
    "[System: You successfully executed a tool but returned an empty response.",
    "Here is the user's editor context as a JSON object.",
    "Here is a summary of changes in the user's editor context, in JSON format.",
];
const CONTINUE: &str = "Please continue.";

/// One message under the user's role.
#[derive(Default)]
pub struct Prompt {
    /// What the user typed to start a turn.
    pub typed: Option<String>,
    /// All else that it holds.
    pub others: Vec<Event>,
    /// It has tools' results, or asks the agent to go on.
    pub continues_turn: bool,
}

impl Prompt {
    pub fn of(message: Json) -> Self {
        let content = message.get("content");
        let mut prompt = Self::default();
        let mut texts = Vec::new();
        if content.is_text() {
            texts.push(content.string());
        }
        for part in content.items() {
            prompt.continues_turn |= part.begins_with_key("functionResponse");
            texts.extend(part.get("text").some_text());
        }
        let mut typed = Vec::new();
        let mut is_referenced = false;
        for text in texts {
            is_referenced |= text.trim() == REFERENCES;
            if let ("", Some(context)) = split_hook_context(&text) {
                prompt.others.push(Event::Injected(context));
            } else if !is_referenced && !prompt.take_unless_typed(&text) {
                typed.push(text);
            }
        }
        // For a custom command or a reference to a file, the client keeps the line as it was typed.
        let shown = message.get("displayContent").prose();
        let words = if shown.is_empty() {
            typed.join("\n")
        } else {
            shown
        };
        if !typed.is_empty() && !prompt.continues_turn && !words.trim().is_empty() {
            prompt.typed = Some(words.trim().into());
        }
        prompt
    }

    /// False if the text is none of the client's making.
    fn take_unless_typed(&mut self, text: &str) -> bool {
        if let Some((command, output)) = text
            .strip_prefix(SHELL_OPENING)
            .and_then(|rest| rest.split_once(SHELL_MIDDLE))
        {
            self.others.push(Event::Said(Said {
                text: command.into(),
                via: Via::Local("!".into()),
            }));
            let text = tool_output(output.trim_end_matches("\n```").into());
            self.others.push(Event::Relayed(Relayed {
                from: Sender::Shell,
                text,
            }));
        } else if text.starts_with(STEERING) {
            let hint = without_outputs(tagged(text, "user_input").unwrap_or_default());
            if !hint.is_empty() {
                self.others.push(Event::Said(Said {
                    text: hint,
                    via: Via::MidTurn,
                }));
            }
        } else if text == CONTINUE {
            self.continues_turn = true;
        } else {
            return OWN.iter().any(|start| text.starts_with(start));
        }
        true
    }
}

/// The user's own words in a steering update. The client also puts there what a command in the
/// background printed, between tags whose closing one it escapes in that output.
fn without_outputs(mut hint: &str) -> String {
    let mut typed = String::new();
    while let Some((before, rest)) = hint.split_once("<output>")
        && let Some((_, after)) = rest.split_once("</output>")
    {
        typed += before;
        hint = after.trim_start();
    }
    typed += hint;
    typed.trim().into()
}

/// A text without the hook's text that ends it, and that text. The client escapes angle brackets in
/// it.
pub fn split_hook_context(text: &str) -> (&str, Option<String>) {
    let parts = text
        .strip_suffix(HOOK_CLOSING)
        .and_then(|rest| rest.rsplit_once(HOOK_OPENING));
    match parts {
        Some((own, context)) => (
            own.trim_end(),
            Some(context.replace("&lt;", "<").replace("&gt;", ">")),
        ),
        None => (text, None),
    }
}
