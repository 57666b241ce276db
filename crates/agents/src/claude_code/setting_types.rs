//! The client ignores a settings file, hooks and all, in which a setting has the wrong type. These
//! are the common ones, each seen to have that effect on 2.1.235 and 2.1.358.

use serde_json::Value;

use crate::HookFile;

type Shape = (&'static str, fn(&Value) -> bool, &'static str);

const SHAPES: [Shape; 4] = [
    (
        "a number, whole and at least 1",
        is_count,
        "cleanupPeriodDays",
    ),
    ("text", Value::is_string, "model outputStyle apiKeyHelper"),
    (
        "an object",
        Value::is_object,
        "env permissions enabledPlugins statusLine",
    ),
    (
        "true or false",
        Value::is_boolean,
        "includeCoAuthoredBy alwaysThinkingEnabled disableAllHooks enableAllProjectMcpServers",
    ),
];

fn is_count(value: &Value) -> bool {
    value
        .as_f64()
        .is_some_and(|number| number >= 1.0 && number.fract() == 0.0)
}

/// The first setting for which the client would ignore the file, and how to correct it.
pub fn fault(file: &HookFile) -> Option<String> {
    SHAPES.iter().find_map(|(shape, fits, keys)| {
        let key = keys
            .split(' ')
            .find(|key| file.setting(key).is_some_and(|value| !fits(value)))?;
        Some(format!(
            "`{key}` must be {shape}, or the client ignores this whole file. Correct it."
        ))
    })
}
