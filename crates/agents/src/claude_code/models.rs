//! Looks a client and a model up in `models.toml`.

use std::sync::LazyLock;

use freeboard_core::event::Tokens;
use serde::Deserialize;

use crate::transcript::version;

/// The model of a session that has not named one yet.
pub const DEFAULT: &str = "claude-opus-5-6";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    since: Option<String>,
    before: Option<String>,
    models: Option<Vec<String>>,
    #[serde(default)]
    suffix: bool,
    pub model_window: Tokens,
    pub window: Option<Tokens>,
    pub reserve: Option<Tokens>,
    #[serde(default)]
    pub reactive: bool,
    #[serde(default)]
    pub assumed: bool,
    #[serde(default)]
    pub may_be_1m: bool,
}

#[derive(Deserialize)]
struct Table {
    row: Vec<Row>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("models.toml")).expect("the tests parse models.toml")
});

impl Row {
    /// Whether the row is for models that the client does not know.
    pub fn is_for_unknown_models(&self) -> bool {
        self.models.is_none() && self.assumed && self.since.is_some()
    }
}

pub fn row(client: Option<&str>, model: &str) -> &'static Row {
    let client = client.and_then(version).unwrap_or([u32::MAX; 3]);
    let name = bare(model);
    let fits = |row: &&Row| {
        row.since
            .as_deref()
            .and_then(version)
            .is_none_or(|since| client >= since)
            && row
                .before
                .as_deref()
                .and_then(version)
                .is_none_or(|before| client < before)
            && row
                .models
                .as_ref()
                .is_none_or(|models| models.iter().any(|known| is_variant(&name, known)))
            && (!row.suffix || model.ends_with("[1m]"))
    };
    TABLE
        .row
        .iter()
        .find(fits)
        .expect("the last row fits everything")
}

/// Whether `name` is the `known` model, perhaps with a word after it such as `-latest`. A further
/// number is another model.
fn is_variant(name: &str, known: &str) -> bool {
    let is_word = |rest: &str| rest.starts_with(char::is_alphabetic);
    name.strip_prefix(known)
        .is_some_and(|rest| rest.is_empty() || rest.strip_prefix('-').is_some_and(is_word))
}

/// `opus-4-5` from `claude-opus-4-5-20251101`, `claude-opus-4-5@20251101`,
/// `anthropic/claude-opus-4.5` or `us.anthropic.claude-opus-4-5-v1:0[1m]`.
pub fn bare(model: &str) -> String {
    let model = model.to_lowercase();
    let name = model
        .split_once("claude-")
        .map_or(&*model, |(_, name)| name);
    let end = ["[", "@", ":", "-20", "-v"]
        .iter()
        .filter_map(|mark| name.find(mark))
        .min();
    name[..end.unwrap_or(name.len())].replace('.', "-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_providers_wrapping_is_no_part_of_the_name() {
        for id in [
            "claude-opus-4-5-20251101",
            "claude-opus-4-5@20251101",
            "anthropic/Claude-Opus-4.5",
            "us.anthropic.claude-opus-4-5-v1:0[1m]",
        ] {
            assert_eq!(bare(id), "opus-4-5");
        }
    }
}
