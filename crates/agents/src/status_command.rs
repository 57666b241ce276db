//! A status line command that runs the user's own and then Freeboard's, each on the client's input.
//! It is plain shell, so that theirs goes on working where Freeboard is missing, and it holds their
//! command, so that nothing else has to.

const BEFORE: &str = r#"input=$(cat); own=$(printf '%s\n' "$input" | (eval "#;
const BETWEEN: &str = r#")); [ -z "$own" ] || printf '%s\n' "$own"; printf '%s\n' "$input" | ("#;
/// The client shows nothing for a command that fails.
const AFTER: &str = ") || true";

pub(crate) fn join(own: &str, ours: &str) -> String {
    format!(
        "{BEFORE}'{}'{BETWEEN}{ours}{AFTER}",
        own.replace('\'', r"'\''")
    )
}

/// The user's command, if this one was made by `join`.
pub(crate) fn own_part(command: &str) -> Option<String> {
    let (quoted, _) = command
        .strip_prefix(BEFORE)?
        .strip_suffix(AFTER)?
        .rsplit_once(BETWEEN)?;
    let [own] = shlex::split(quoted)?.try_into().ok()?;
    Some(own)
}
