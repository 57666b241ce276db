//! Changes one setting in `config.toml`, keeping the user's comments and layout.

use anyhow::{Context as _, Result, bail};
use serde::Serialize;
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::lists::{REMOTES, add_remote, remove_remote, rewrite};
use super::{Config, ConfigFiles, Remote, Seen, command_line, parse};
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

    /// Sets one setting. `key` is dotted, as in `thresholds.warning`, and null gives it its default
    /// again. A bad value is refused and nothing is written.
    pub fn set(&self, key: &str, value: &serde_json::Value) -> Result<()> {
        let levels = self.in_force().thresholds;
        let (partner, level) = match key {
            "thresholds.warning" => ("thresholds.critical", levels.critical),
            "thresholds.critical" => ("thresholds.warning", levels.warning),
            _ => return self.edit(key, |text| set(text, key, value)),
        };
        self.edit(key, |text| {
            // A threshold is held against the other one in force, which replaces a value that the
            // file has wrong.
            if causes(text, partner)?.is_empty() {
                return set(text, key, value);
            }
            let is_whole = level.fract() == 0.0;
            let level = if is_whole {
                (level as u64).into()
            } else {
                level.into()
            };
            set(&set(text, partner, &level)?, key, value)
        })
    }

    /// Adds a remote. `command` is a line as the user's shell would take it.
    pub fn add_remote(&self, name: &str, command: &str) -> Result<()> {
        let remote = Remote {
            name: name.trim().into(),
            command: command_line::split(command)
                .context("the command has a quote that is not closed")?,
        };
        self.edit(REMOTES, |text| add_remote(text, &remote))
    }

    /// Removes the remote of that name, if there is one.
    pub fn remove_remote(&self, name: &str) -> Result<()> {
        self.edit(REMOTES, |text| remove_remote(text, name))
    }

    /// Changes the file. Only a fault in what is changed refuses that, so that one mistake does not
    /// lock every setting.
    fn edit(&self, key: &str, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        self.create()?;
        let checked_change = |text: &str| {
            let causes_before = causes(text, key).context("mend the file first")?;
            // The other remotes stay as they are, mistakes and all, and a new one comes after them.
            let untouched = if key == REMOTES {
                causes_before.len()
            } else {
                0
            };
            let text = change(text)?;
            let (config, _) = parse::user(&text, &Config::default())?;
            let cause = causes(&text, key)?.into_iter().nth(untouched);
            if let Some(cause) = cause.or_else(|| config.objection(key)) {
                bail!(cause);
            }
            Ok(text)
        };
        Change::plan(&self.path, checked_change)?.apply()?;
        // A second write can leave the size and the time as they were.
        self.loaded().user_file = Seen::Unknown;
        Ok(())
    }
}

/// What is wrong with one setting in the text of a file.
fn causes(text: &str, key: &str) -> Result<Vec<String>> {
    let (_, faults) = parse::user(text, &Config::default())?;
    let own = faults.into_iter().filter(|fault| fault.key == key);
    Ok(own.map(|fault| fault.cause).collect())
}

/// The text of a file with one setting changed, or removed for null.
fn set(text: &str, key: &str, value: &serde_json::Value) -> Result<String> {
    let (section, name) = key.rsplit_once('.').unwrap_or(("", key));
    if value.is_null() {
        return unset(text, section, name);
    }
    // The template shows each setting as a comment under its explanation, which is where its value
    // belongs.
    let uncommented = replace_lines(text, section, &format!("# {name} ="), |line| {
        line["# ".len()..].into()
    });
    let mut document: DocumentMut = uncommented.parse().or_else(|_| text.parse())?;
    let table = table_of(&mut document, section)?;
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

/// Removes a setting. Its line becomes the template's again, which shows the default and keeps the
/// comments around it.
fn unset(text: &str, section: &str, name: &str) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let removed = table_of(&mut document, section)?.remove(name);
    let own_comment = removed
        .as_ref()
        .and_then(|item| item.as_value()?.decor().suffix()?.as_str())
        .unwrap_or_default();

    let shown = format!("# {name} =");
    let default = lines_by_section(TEMPLATE)
        .find(|(within, line)| *within == section && line.starts_with(&shown))
        .map_or("", |(_, line)| line.trim_end());
    let commented = replace_lines(text, section, &format!("{name} ="), |line| {
        let line_end = &line[line.trim_end().len()..];
        format!("{default}{}{line_end}", own_comment.trim_end())
    });
    // A value of several lines, or one in an inline table, has no line of its own.
    let is_sound = commented != text && commented.parse::<DocumentMut>().is_ok();
    Ok(if is_sound {
        commented
    } else {
        document.to_string()
    })
}

/// The table with this dotted name, which is made if the document lacks it.
fn table_of<'a>(document: &'a mut DocumentMut, section: &str) -> Result<&'a mut dyn TableLike> {
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for part in section.split('.').filter(|part| !part.is_empty()) {
        let mut new = Table::new();
        new.set_implicit(true);
        let item = table.entry(part).or_insert(Item::Table(new));
        table = item
            .as_table_like_mut()
            .with_context(|| format!("`{part}` is not a table"))?;
    }
    Ok(table)
}

/// Each line with its line break, and the name of the section that it is in.
fn lines_by_section(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split_inclusive('\n').scan("", |section, line| {
        if let Some(header) = line.strip_prefix('[') {
            *section = header.split(']').next().unwrap_or(header);
        }
        Some((*section, line))
    })
}

/// Replaces the lines of one section that begin with `start`.
fn replace_lines(
    text: &str,
    section: &str,
    start: &str,
    replace: impl Fn(&str) -> String,
) -> String {
    lines_by_section(text)
        .map(|(within, line)| {
            if within == section && line.starts_with(start) {
                replace(line)
            } else {
                line.into()
            }
        })
        .collect()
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
        assert_eq!(unset, TEMPLATE);
    }

    #[test]
    fn a_cleared_setting_shows_its_default_and_keeps_its_comments() {
        let text = "[thresholds]\r\n# why\r\nwarning = 70 # early\r\n";
        assert_eq!(
            set(text, "thresholds.warning", &json!(null)).unwrap(),
            text.replace("warning = 70", "# warning = 80")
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
