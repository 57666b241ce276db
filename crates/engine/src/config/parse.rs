//! Lays a TOML file over some settings one key at a time, so that any fault has a key and a line.

use std::fmt::{self, Display};

use anyhow::{Result, anyhow, ensure};
use freeboard_core::text::one_line;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde_json::Value;
use toml_edit::{Document, Item, TableLike};

use super::bounds::{above, below};
use super::values::{Config, Thresholds};

/// A project's file comes from anyone, so it never sets a path or a command.
const PROJECT_TABLES: [&str; 3] = ["thresholds", "advice", "validation"];
/// The settings that are lists. A mistake in one entry costs only that entry.
const LISTS: [&str; 2] = ["roots", "remotes"];
/// The keys of one entry of `remotes`.
const REMOTE_KEYS: [&str; 2] = ["name", "command"];
/// The most characters that an error shows of a line that is not TOML.
const SHOWN_LINE: usize = 60;

/// One value of a file.
struct Setting {
    /// The names of its tables, and then its own.
    key: Vec<String>,
    line: usize,
    value: Value,
    /// Whether the value is one entry of the list that `key` names.
    is_entry: bool,
}

/// A setting that cannot be used.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// Its dotted name.
    pub key: String,
    line: usize,
    /// What is wrong with it.
    pub cause: String,
}

/// The settings that are sound, and the faults of the rest, each of which keeps its value in
/// `before`. It is an error only where the text is not TOML.
pub fn user(text: &str, before: &Config) -> Result<(Config, Vec<Fault>)> {
    overlay(&Config::default(), &settings(text)?, before)
}

/// Lays a project's file over `config`. A setting that is wrong, or that a project may not make, is
/// an error, but the others still apply.
pub fn project(text: &str, config: &mut Config) -> Result<()> {
    let (allowed, refused): (Vec<_>, Vec<_>) = settings(text)?
        .into_iter()
        .partition(|setting| PROJECT_TABLES.contains(&setting.key[0].as_str()));
    let refused = refused
        .first()
        .map(|setting| setting.fault("a project sets only thresholds, advice and validation"));
    let (laid, faults) = overlay(config, &allowed, config)?;
    *config = laid;
    match faults.into_iter().next().or(refused) {
        Some(fault) => Err(anyhow!(fault)),
        None => Ok(()),
    }
}

impl Setting {
    /// A fault that names this setting and its line.
    fn fault(&self, cause: impl Display) -> Fault {
        Fault {
            key: self.key.join("."),
            line: self.line,
            cause: cause.to_string(),
        }
    }
}

impl Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "line {}, `{}`: {}",
            self.line, self.key, self.cause
        )
    }
}

fn settings(text: &str) -> Result<Vec<Setting>> {
    let document = Document::parse(text).map_err(|error| {
        let line = line_at(text, error.span());
        let words = one_line(text.lines().nth(line - 1).unwrap_or_default(), SHOWN_LINE);
        anyhow!("line {line}, `{words}`: {}", error.message())
    })?;
    let mut found = Vec::new();
    gather(text, document.as_table(), &[], &mut found);
    Ok(found)
}

/// Adds the settings of a table, and of the tables in it, to `found`. `above` is the table's own
/// key.
fn gather(text: &str, table: &dyn TableLike, above: &[String], found: &mut Vec<Setting>) {
    for (name, item) in table.iter() {
        let key = [above, &[name.to_owned()]].concat();
        let is_list = item.is_array() || item.is_array_of_tables();
        if let Some(inner) = item.as_table_like() {
            gather(text, inner, &key, found);
        } else if is_list && above.is_empty() && LISTS.contains(&name) {
            let entries = (0..).map_while(|index: usize| item.get(index));
            found.extend(entries.map(|entry| Setting {
                key: key.clone(),
                line: line_at(text, unknown_key(entry).unwrap_or(entry).span()),
                value: to_json(entry),
                is_entry: true,
            }));
        } else {
            found.push(Setting {
                key,
                line: line_at(text, item.span()),
                value: to_json(item),
                is_entry: false,
            });
        }
    }
}

/// The value of a misspelt key in a remote's table, so that its own line is blamed.
fn unknown_key(entry: &Item) -> Option<&Item> {
    let (_, value) = entry
        .as_table_like()?
        .iter()
        .find(|(name, _)| !REMOTE_KEYS.contains(name))?;
    Some(value)
}

/// TOML has no null. What JSON cannot hold becomes text, so that it does not pass for an unset
/// value.
fn to_json(item: &Item) -> Value {
    let value = item.clone().into_value().ok();
    match value.and_then(|value| Value::deserialize(value.into_deserializer()).ok()) {
        None | Some(Value::Null) => item.to_string().trim().into(),
        Some(value) => value,
    }
}

fn line_at(text: &str, span: Option<std::ops::Range<usize>>) -> usize {
    1 + text
        .bytes()
        .take(span.map_or(0, |span| span.start))
        .filter(|byte| *byte == b'\n')
        .count()
}

/// Lays settings over `base`. One that has a fault takes its value from `before`.
fn overlay(base: &Config, settings: &[Setting], before: &Config) -> Result<(Config, Vec<Fault>)> {
    let mut config = base.clone();
    let mut faults = Vec::new();
    for setting in settings {
        match with(&config, setting, &setting.value) {
            Ok(changed) => config = changed,
            Err(cause) => {
                faults.push(setting.fault(cause));
                if let Some(held) = value_in(&serde_json::to_value(before)?, setting)
                    && let Ok(kept) = with(&config, setting, held)
                {
                    config = kept;
                }
            }
        }
    }
    faults.extend(order_thresholds(&mut config.thresholds, settings, before));
    Ok((config, faults))
}

/// The value that a setting has in other settings, which are given as JSON. An entry of a list is
/// known by its name.
fn value_in<'a>(tree: &'a Value, setting: &Setting) -> Option<&'a Value> {
    let held = setting
        .key
        .iter()
        .try_fold(tree, |tree, name| tree.get(name))?;
    if !setting.is_entry {
        return Some(held);
    }
    let name = setting.value.get("name")?;
    held.as_array()?
        .iter()
        .find(|entry| entry.get("name") == Some(name))
}

/// Keeps the warning level from being above the critical one. A level that the file sets moves one
/// that it does not, and where it sets both, both are at fault.
fn order_thresholds(levels: &mut Thresholds, settings: &[Setting], before: &Config) -> Vec<Fault> {
    if levels.warning <= levels.critical {
        return Vec::new();
    }
    let given = |name: &str| {
        settings
            .iter()
            .find(|setting| setting.key == ["thresholds", name])
    };
    let mut faults = Vec::new();
    match (given("warning"), given("critical")) {
        (Some(warning), Some(critical)) => {
            faults.push(warning.fault(above(levels.critical)));
            faults.push(critical.fault(below(levels.warning)));
            *levels = before.thresholds;
        }
        (Some(_), None) => levels.critical = levels.warning,
        (None, _) => levels.warning = levels.critical,
    }
    faults
}

/// The settings with one value changed, or what is wrong with that value.
fn with(config: &Config, setting: &Setting, value: &Value) -> Result<Config> {
    let key = &setting.key[..];
    let mut tree = serde_json::to_value(config)?;
    let any_name = key.starts_with(&["limits".into(), "models".into()]);
    let mut slot = &mut tree;
    for name in key {
        ensure!(
            slot.get(name).is_some() || (any_name && (slot.is_object() || slot.is_null())),
            "there is no such setting"
        );
        slot = &mut slot[name];
    }
    match (&mut *slot, value) {
        (Value::Array(list), _) if setting.is_entry => list.push(value.clone()),
        (_, Value::String(choice)) if key == ["validation", "severity"] => {
            *slot = choice.to_lowercase().into()
        }
        _ => *slot = value.clone(),
    }
    let changed = slot.clone();
    let config = Config::deserialize(&tree)
        .map_err(|error| anyhow!(plainly(&error.to_string(), &changed)))?;
    match config.out_of_bounds() {
        Some(expected) => Err(anyhow!(expecting(expected, &changed))),
        None => Ok(config),
    }
}

/// Serde's message without Rust's names for types.
fn plainly(message: &str, value: &Value) -> String {
    let expected = match message.rsplit_once(", expected ") {
        Some((_, expected)) if message.starts_with("invalid") => expected,
        _ => return message.into(),
    };
    let is_huge = value
        .as_f64()
        .is_some_and(|number| number > u32::MAX.into());
    let expected = match expected {
        "f64" => "a number",
        "u64" | "u32" | "usize" if is_huge => "a smaller number",
        "u64" | "u32" | "usize" => "a whole number that is not negative",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        "a string" => "text in quotes",
        other if other.starts_with("struct") => "a table",
        other => other,
    };
    expecting(expected, value)
}

fn expecting(expected: &str, value: &Value) -> String {
    if value.is_array() {
        format!("expected {expected}")
    } else {
        format!("expected {expected}, not {value}")
    }
}
