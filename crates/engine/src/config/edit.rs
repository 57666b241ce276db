//! Changes one setting in `config.toml`, keeping the user's comments and layout.

use anyhow::{Context as _, Result, anyhow};
use serde::Serialize;
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::lists::{REMOTES, add_remote, remove_remote, rewrite};
use super::{Config, ConfigFiles, Remote, parse};
use crate::files::{Change, write_private};

const TEMPLATE: &str = include_str!("config.toml");

impl ConfigFiles {
    /// Writes the commented file, with every setting at its default, if there is none.
    pub fn create(&self) -> Result<()> {
        let path = &self.path;
        if path.symlink_metadata().is_ok() {
            Ok(())
        } else {
            write_private(path, TEMPLATE.as_bytes())
        }
    }

    /// `key` is dotted, as in `thresholds.warning`; null removes it. A bad value is refused and nothing is written.
    pub fn set(&self, key: &str, value: &serde_json::Value) -> Result<()> {
        let (other, level) = match key {
            "thresholds.warning" => ("thresholds.critical", self.in_force().thresholds.critical),
            "thresholds.critical" => ("thresholds.warning", self.in_force().thresholds.warning),
            _ => return self.edit(key, |text| set(text, key, value)),
        };
        let level = if level.fract() == 0.0 {
            (level as u64).into()
        } else {
            level.into()
        };
        self.edit(key, |text| {
            // A threshold is held against the other one in force, which replaces a value that the file has wrong.
            let (_, faults) = parse::user(text, &Config::default())?;
            let is_wrong = faults.iter().any(|fault| fault.key == other);
            set(
                &if is_wrong {
                    set(text, other, &level)?
                } else {
                    text.into()
                },
                key,
                value,
            )
        })
    }

    /// `command` is a line as a shell would take it.
    pub fn add_remote(&self, name: &str, command: &str) -> Result<()> {
        let command =
            shlex::split(command).context("the command has a quote that is not closed")?;
        self.edit(REMOTES, |text| {
            add_remote(
                text,
                &Remote {
                    name: name.trim().into(),
                    command,
                },
            )
        })
    }

    pub fn remove_remote(&self, name: &str) -> Result<()> {
        self.edit(REMOTES, |text| remove_remote(text, name))
    }

    /// Only a fault in `key` refuses the change, so that one mistake in the file does not lock every setting.
    fn edit(&self, key: &str, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        self.create()?;
        let edit = |text: &str| {
            parse::user(text, &Config::default()).context("mend the file first")?;
            let text = change(text)?;
            let (config, faults) = parse::user(&text, &Config::default())?;
            let fault = faults
                .into_iter()
                .find(|fault| fault.key == key)
                .map(|fault| fault.cause);
            fault
                .or_else(|| config.objection(key))
                .map_or(Ok(text), |cause| Err(anyhow!(cause)))
        };
        Change::plan(&self.path, edit)?.apply()?;
        // A second write can leave the size and the time as they were.
        self.loaded().user.stamps = [None; 2];
        Ok(())
    }
}

fn set(text: &str, key: &str, value: &serde_json::Value) -> Result<String> {
    let (section, name) = key.rsplit_once('.').unwrap_or(("", key));
    // The template shows each setting as a comment under its explanation, which is where its value belongs.
    let uncommented = swap_start(text, section, &format!("# {name} ="), &format!("{name} ="));
    let in_place = uncommented.parse().ok().filter(|_| !value.is_null());
    let mut document: DocumentMut = in_place.map_or_else(|| text.parse(), Ok)?;
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for part in section.split('.').filter(|part| !part.is_empty()) {
        let mut new = Table::new();
        new.set_implicit(true);
        let item = table.entry(part).or_insert(Item::Table(new));
        table = item
            .as_table_like_mut()
            .with_context(|| format!("`{part}` is not a table"))?;
    }
    if value.is_null() {
        // Comments above a key belong to it, so they are kept by turning its line into one more.
        let commented = swap_start(text, section, &format!("{name} ="), &format!("# {name} ="));
        table.remove(name);
        let sound = commented != text && commented.parse::<DocumentMut>().is_ok();
        return Ok(if sound {
            commented
        } else {
            document.to_string()
        });
    }
    let mut new = value.serialize(toml_edit::ser::ValueSerializer::new())?;
    match (table.get_mut(name).and_then(Item::as_value_mut), &new) {
        (Some(Value::Array(old)), Value::Array(new)) => rewrite(old, new),
        (Some(old), _) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (None, _) => drop(table.insert(name, Item::Value(new))),
    }
    Ok(document.to_string())
}

fn swap_start(text: &str, section: &str, old: &str, new: &str) -> String {
    let mut within = section.is_empty();
    let swap = |line: &str| {
        if line.starts_with('[') {
            within = line.starts_with(&format!("[{section}]"));
        }
        line.strip_prefix(old)
            .filter(|_| within)
            .map_or_else(|| line.into(), |rest| format!("{new}{rest}"))
    };
    text.split_inclusive('\n').map(swap).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn sound(text: &str) -> Config {
        let (config, faults) = parse::user(text, &Config::default()).unwrap();
        assert_eq!(faults, []);
        config
    }

    #[test]
    fn the_template_shows_the_defaults() {
        let examples = [
            "roots",
            "window",
            "trigger",
            "seconds",
            "threshold",
            "name",
            "command",
        ];
        let shown = TEMPLATE.lines().map(|line| match line.strip_prefix("# ") {
            Some(setting) if setting.split(' ').nth(1) == Some("=") => {
                if examples.contains(&setting.split(' ').next().unwrap()) {
                    ""
                } else {
                    setting
                }
            }
            _ => line,
        });
        assert_eq!(
            sound(&shown.collect::<Vec<_>>().join("\n")),
            Config::default()
        );
    }

    #[test]
    fn a_value_takes_the_place_of_its_example_and_can_leave_again() {
        let set_once = set(TEMPLATE, "thresholds.warning", &json!(70)).unwrap();
        assert_eq!(set_once, TEMPLATE.replace("# warning = 80", "warning = 70"));
        let unset = set(&set_once, "thresholds.warning", &json!(null)).unwrap();
        assert_eq!(sound(&unset), Config::default());
        assert!(
            TEMPLATE
                .lines()
                .filter(|line| !line.contains("warning = 80"))
                .all(|line| unset.contains(line))
        );
    }

    #[test]
    fn comments_stay() {
        let text = "# mine\n[thresholds]\n# why\nwarning = 70 # early\n";
        assert_eq!(
            set(text, "thresholds.warning", &json!(75)).unwrap(),
            text.replace("70", "75")
        );
    }
}
