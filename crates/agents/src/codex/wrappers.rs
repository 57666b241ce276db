//! Takes off what Codex and its editor extension put around a person's words.

use crate::output::tagged;

/// The editor extension puts open files and the selection first, and what the user typed after
/// this.
const REQUEST_HEADING: &str = "\n## My request for Codex:";

/// Text that opens with one of these is the client's own, though it stands under the user's role.
const FOREIGN_OPENINGS: [&str; 15] = [
    "<environment_context",
    "<user_instructions",
    "<codex_internal_context",
    "<goal_context",
    "<turn_aborted",
    "<subagent_notification",
    "<user_shell_command",
    "<hook_prompt",
    "<skill>",
    "<heartbeat",
    "<user_action",
    "<image name=",
    "</image>",
    "# AGENTS.md instructions",
    "Another language model started to solve",
];

/// What a person wrote in `text`, which is empty for an image alone. `None` where it is the
/// client's own.
pub fn typed(text: &str) -> Option<&str> {
    let text = text.trim();
    if FOREIGN_OPENINGS
        .iter()
        .any(|opening| text.starts_with(opening))
    {
        return None;
    }
    let inside = match text.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
        Some(("realtime_delegation", _)) => tagged(text, "input"),
        Some((tag @ "send_user_message_question_reply", _)) => tagged(text, tag),
        _ => text
            .rsplit_once(REQUEST_HEADING)
            .map(|(_, request)| request.trim()),
    };
    inside.or(Some(text))
}
