//! Lays a TOML file over some settings one key at a time, so that any fault has a key and a line.

use std::fmt::{self, Display};

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde_json::Value;
use toml_edit::{Document, TableLike};

use super::values::{Config, above, below};

/// A project's file comes from anyone, so it never sets a path or a command.
const PROJECT_TABLES: [&str; 3] = ["thresholds", "advice", "validation"];

struct Setting {
    key: Vec<String>,
    line: usize,
    value: Value,
}

/// A setting that cannot be used.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub key: String,
    line: usize,
    pub cause: String,
}

/// The settings that are sound, and the faults of the rest, each of which keeps its value in `before`. It is an error
/// only where the text is not TOML.
pub fn user(text: &str, before: &Config) -> Result<(Config, Vec<Fault>)> {
    overlay(&Config::default(), &settings(text)?, before)
}

/// A setting that is wrong, or that a project may not make, is an error, but the others still apply.
pub fn project(text: &str, config: &mut Config) -> Result<()> {
    let (allowed, refused): (Vec<_>, Vec<_>) = settings(text)?
        .into_iter()
        .partition(|setting| PROJECT_TABLES.contains(&setting.key[0].as_str()));
    let refused = refused
        .first()
        .map(|setting| setting.fault("a project sets only thresholds, advice and validation"));
    let (laid, faults) = overlay(config, &allowed, config)?;
    *config = laid;
    faults
        .into_iter()
        .chain(refused)
        .next()
        .map_or(Ok(()), |fault| Err(anyhow!(fault)))
}

impl Setting {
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
        let words =
            freeboard_core::text::one_line(text.lines().nth(line - 1).unwrap_or_default(), 60);
        anyhow!("line {line}, `{words}`: {}", error.message())
    })?;
    let mut found = Vec::new();
    gather(text, document.as_table(), &[], &mut found);
    Ok(found)
}

fn gather(text: &str, table: &dyn TableLike, above: &[String], found: &mut Vec<Setting>) {
    for (name, item) in table.iter() {
        let key = [above, &[name.to_owned()]].concat();
        match item.as_table_like() {
            Some(inner) => gather(text, inner, &key, found),
            None => {
                let value = item
                    .clone()
                    .into_value()
                    .ok()
                    .and_then(|value| Value::deserialize(value.into_deserializer()).ok());
                // TOML has no null, so whatever JSON cannot hold must not pass for an unset value.
                let value = value
                    .filter(|value| !value.is_null())
                    .unwrap_or_else(|| item.to_string().trim().into());
                found.push(Setting {
                    key,
                    line: line_at(text, item.span()),
                    value,
                });
            }
        }
    }
}

fn line_at(text: &str, span: Option<std::ops::Range<usize>>) -> usize {
    1 + text
        .bytes()
        .take(span.map_or(0, |span| span.start))
        .filter(|byte| *byte == b'\n')
        .count()
}

fn overlay(base: &Config, settings: &[Setting], before: &Config) -> Result<(Config, Vec<Fault>)> {
    let (mut config, mut faults) = (base.clone(), Vec::new());
    for setting in settings {
        match with(&config, &setting.key, &setting.value) {
            Ok(changed) => config = changed,
            Err(cause) => {
                faults.push(setting.fault(cause));
                let before = serde_json::to_value(before)?;
                let held = setting
                    .key
                    .iter()
                    .try_fold(&before, |tree, name| tree.get(name));
                config = held
                    .and_then(|held| with(&config, &setting.key, held).ok())
                    .unwrap_or(config);
            }
        }
    }
    let given = |name: &str| {
        settings
            .iter()
            .find(|setting| setting.key == ["thresholds", name])
    };
    let limits = &mut config.thresholds;
    match (given("warning"), given("critical")) {
        _ if limits.warning <= limits.critical => {}
        (Some(warning), Some(critical)) => {
            faults.extend([
                warning.fault(above(limits.critical)),
                critical.fault(below(limits.warning)),
            ]);
            *limits = before.thresholds;
        }
        (Some(_), None) => limits.critical = limits.warning,
        (None, _) => limits.warning = limits.critical,
    }
    Ok((config, faults))
}

/// The settings with one value changed, or what is wrong with that value.
fn with(config: &Config, key: &[String], value: &Value) -> Result<Config> {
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
    *slot = match value {
        Value::String(choice) if key == ["validation", "severity"] => choice.to_lowercase().into(),
        _ => value.clone(),
    };
    let config =
        Config::deserialize(&tree).map_err(|error| anyhow!(plainly(&error.to_string(), value)))?;
    config.out_of_bounds().map_or(Ok(config), |expected| {
        Err(anyhow!(expecting(expected, value)))
    })
}

/// Serde's message without Rust's names for types.
fn plainly(message: &str, value: &Value) -> String {
    let Some((_, expected)) = message
        .rsplit_once(", expected ")
        .filter(|_| message.starts_with("invalid"))
    else {
        return message.into();
    };
    let expected = match expected {
        "f64" => "a number",
        "u64" | "u32" | "usize"
            if value
                .as_f64()
                .is_some_and(|number| number > u32::MAX.into()) =>
        {
            "a smaller number"
        }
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
