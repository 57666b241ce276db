//! Lays a TOML file over some settings one key at a time, so that any fault has a key and a line.

use anyhow::{Error, Result, anyhow, bail};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde_json::Value;
use toml_edit::{Document, TableLike};

use super::Config;

/// A project's file comes from anyone, so it never sets a path or a command.
const PROJECT_TABLES: [&str; 3] = ["thresholds", "advice", "validation"];

struct Setting {
    key: Vec<String>,
    line: usize,
    value: Value,
}

pub fn user(text: &str) -> Result<Config> {
    overlay(&Config::default(), &settings(text)?)
}

/// A setting that a project may not make is an error, but the others still apply.
pub fn project(text: &str, config: &mut Config) -> Result<()> {
    let (allowed, refused): (Vec<_>, Vec<_>) =
        settings(text)?.into_iter().partition(|setting| PROJECT_TABLES.contains(&setting.key[0].as_str()));
    let refused = refused.first().map(|setting| setting.fault("a project sets only thresholds, advice and validation"));
    *config = overlay(config, &allowed)?;
    refused.map_or(Ok(()), Err)
}

impl Setting {
    fn fault(&self, cause: impl std::fmt::Display) -> Error {
        anyhow!("line {}, `{}`: {cause}", self.line, self.key.join("."))
    }
}

fn settings(text: &str) -> Result<Vec<Setting>> {
    let document = Document::parse(text).map_err(|error| {
        let line = line_at(text, error.span());
        let words = freeboard_core::text::one_line(text.lines().nth(line - 1).unwrap_or_default(), 60);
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
                let value =
                    item.as_value().and_then(|value| Value::deserialize(value.clone().into_deserializer()).ok());
                // TOML has no null, so whatever JSON cannot hold must not pass for an unset value.
                let value = value.filter(|value| !value.is_null()).unwrap_or_else(|| item.to_string().trim().into());
                found.push(Setting { key, line: line_at(text, item.span()), value });
            }
        }
    }
}

fn line_at(text: &str, span: Option<std::ops::Range<usize>>) -> usize {
    1 + text.bytes().take(span.map_or(0, |span| span.start)).filter(|byte| *byte == b'\n').count()
}

fn overlay(base: &Config, settings: &[Setting]) -> Result<Config> {
    let mut config = base.clone();
    if settings.is_empty() {
        return Ok(config);
    }
    let mut tree = serde_json::to_value(base)?;
    for setting in settings {
        let any_name = setting.key.starts_with(&["limits".into(), "models".into()]);
        let mut slot = &mut tree;
        for name in &setting.key {
            if slot.get(name).is_none() && !(any_name && (slot.is_object() || slot.is_null())) {
                return Err(setting.fault("there is no such setting"));
            }
            slot = &mut slot[name];
        }
        *slot = setting.value.clone();
        config = Config::deserialize(&tree).map_err(|error| setting.fault(plainly(&error.to_string())))?;
        if let Some(expected) = config.out_of_bounds() {
            return Err(setting.fault(format!("expected {expected}, not {}", setting.value)));
        }
    }
    let given = |name: &str| settings.iter().find(|setting| setting.key == ["thresholds", name]);
    let limits = &mut config.thresholds;
    match (given("warning"), given("critical")) {
        _ if limits.warning <= limits.critical => {}
        (Some(warning), Some(_)) => bail!(warning.fault(format!("it is above `critical`, {}", limits.critical))),
        (Some(_), None) => limits.critical = limits.warning,
        (None, _) => limits.warning = limits.critical,
    }
    Ok(config)
}

fn plainly(message: &str) -> String {
    let types = [("f64", "a number"), ("u64", "a whole number"), ("u32", "a whole number"), ("a sequence", "a list")];
    types.iter().fold(message.into(), |text, (name, words)| {
        text.replace(&format!("expected {name}"), &format!("expected {words}"))
    })
}
