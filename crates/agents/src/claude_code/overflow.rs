//! Recognises the error that the client records when a request is refused as too long.

use crate::json::Json;

/// Gateways word it in many ways. These are matched in lower case, without spaces or underscores.
const WORDINGS: [&str; 7] = [
    "contextwindow",
    "contextlength",
    "contextlimit",
    "istoolong",
    "toomanytokens",
    "tokensexceed",
    "tokencountexceed",
];

/// Client 2.1.358 marks it. Client 2.1.235 records a gateway's own words, as it does for any other
/// error.
pub fn is_overflow(record: Json) -> bool {
    if record.get("apiError").raw() == b"prompt_too_long" {
        return true;
    }
    // A rate limit speaks of tokens too, but has another status.
    let bad_request = record
        .get("apiErrorStatus")
        .number()
        .is_none_or(|status| matches!(status, 400 | 413));
    let text = record
        .get("message")
        .get("content")
        .prose()
        .to_lowercase()
        .replace([' ', '_'], "");
    record.get("isApiErrorMessage").is_true()
        && bad_request
        && WORDINGS.iter().any(|words| text.contains(words))
}
