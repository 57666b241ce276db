//! Codex runs a hook only once the user has approved it, which `config.toml` records. This only
//! ever reads that record.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use toml_edit::Item;

use crate::hook_command::WINDOWS_KEY;
use crate::{Consent, HookFile};

const FILE_KEYS: [&str; 2] = ["hooks", "description"];
/// The keys that Freeboard writes in a handler.
const HANDLER_KEYS: [&str; 5] = [
    "type",
    "command",
    WINDOWS_KEY,
    "timeout",
    "additionalContextLimit",
];

pub fn consent(file: &HookFile, path: &Path, root: &Path) -> Consent {
    if let Some(key) = file.keys().find(|key| !FILE_KEYS.contains(key)) {
        return Consent::Refused(format!(
            "Codex ignores this whole file because of its key `{key}`. Remove that."
        ));
    }
    let Ok(settings) = super::plugin::settings(root) else {
        return Consent::Refused("Codex's config.toml is not valid TOML. Correct it.".into());
    };
    let state = settings.get("hooks").and_then(|hooks| hooks.get("state"));
    let records: Vec<_> = state
        .and_then(Item::as_table_like)
        .iter()
        .flat_map(|all| all.iter())
        .collect();
    let is_this_file = |named: &str| {
        fs::canonicalize(named)
            .is_ok_and(|named| fs::canonicalize(path).is_ok_and(|path| path == named))
    };
    let mut consent = Consent::Given;
    for ((group, place), hook) in file.entries() {
        let event = snake_case(&hook.event);
        let position = format!(":{event}:{group}:{place}");
        let record = records
            .iter()
            .find(|(key, _)| key.strip_suffix(&position).is_some_and(is_this_file));
        let field = |name| record.and_then(|(_, record)| record.get(name));
        if field("enabled").and_then(Item::as_bool) == Some(false) {
            return Consent::Refused(format!(
                "The {} hook is switched off. Use /hooks in Codex.",
                hook.event
            ));
        }
        let expected = hash(&event, file.group(&hook.event, group), place);
        let approved = field("trusted_hash").and_then(Item::as_str);
        if approved.is_none_or(|approved| expected.is_some_and(|expected| expected != approved)) {
            consent = Consent::Awaited;
        }
    }
    consent
}

/// As the client works it out. It tidies other keys first, so an entry that the user has added to
/// gives `None`.
fn hash(event: &str, group: &Value, place: usize) -> Option<String> {
    let handler = &group["hooks"][place];
    let command = match handler.get(WINDOWS_KEY) {
        Some(command) if cfg!(windows) => command,
        _ => &handler["command"],
    };
    let timeout = &handler["timeout"];
    let limit = handler.get("additionalContextLimit");
    let has_only_our_keys = handler
        .as_object()?
        .keys()
        .all(|key| HANDLER_KEYS.contains(&key.as_str()));
    if group.as_object()?.len() > 1 || !has_only_our_keys || !timeout.is_u64() {
        return None;
    }
    // The keys are in alphabetical order.
    let mut handler = json!({
        "additionalContextLimit": limit,
        "async": false,
        "command": command,
        "timeout": timeout,
        "type": "command",
    });
    handler.as_object_mut()?.retain(|_, value| !value.is_null());
    let digest = Sha256::digest(json!({"event_name": event, "hooks": [handler]}).to_string());
    Some(
        digest
            .iter()
            .fold("sha256:".into(), |text, byte| format!("{text}{byte:02x}")),
    )
}

fn snake_case(name: &str) -> String {
    let parted = name
        .char_indices()
        .flat_map(|(at, c)| [(at > 0 && c.is_uppercase()).then_some('_'), Some(c)]);
    parted.flatten().collect::<String>().to_lowercase()
}
