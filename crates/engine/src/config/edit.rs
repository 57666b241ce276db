//! Changes one setting in `config.toml`, keeping the user's comments and layout.

use anyhow::{Context as _, Result};
use serde::Serialize;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::parse;
use crate::Engine;
use crate::files::{Change, write_private};

const TEMPLATE: &str = include_str!("config.toml");

impl Engine {
    /// Writes the commented file, with every setting at its default, if there is none.
    pub fn create_config(&self) -> Result<()> {
        let path = &self.context.config_file;
        if path.symlink_metadata().is_ok() { Ok(()) } else { write_private(path, TEMPLATE.as_bytes()) }
    }

    /// `key` is dotted, as in `thresholds.warning`; null removes it. A bad value is refused and nothing is written.
    pub fn set_config(&self, key: &str, value: &serde_json::Value) -> Result<()> {
        self.create_config()?;
        let edit = |text: &str| {
            let text = set(text, key, value)?;
            parse::user(&text).map(|_| text)
        };
        Change::plan(&self.context.config_file, edit)?.apply()?;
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
        table = item.as_table_like_mut().with_context(|| format!("`{part}` is not a table"))?;
    }
    if value.is_null() {
        // Comments above a key belong to it, so they are kept by turning its line into one more.
        let commented = swap_start(text, section, &format!("{name} ="), &format!("# {name} ="));
        table.remove(name);
        let sound = commented != text && commented.parse::<DocumentMut>().is_ok();
        return Ok(if sound { commented } else { document.to_string() });
    }
    let mut new = value.serialize(toml_edit::ser::ValueSerializer::new())?;
    match table.get_mut(name).and_then(Item::as_value_mut) {
        Some(old) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        None => drop(table.insert(name, Item::Value(new))),
    }
    Ok(document.to_string())
}

fn swap_start(text: &str, section: &str, old: &str, new: &str) -> String {
    let mut within = section.is_empty();
    let swap = |line: &str| {
        if line.starts_with('[') {
            within = line.starts_with(&format!("[{section}]"));
        }
        line.strip_prefix(old).filter(|_| within).map_or_else(|| line.into(), |rest| format!("{new}{rest}"))
    };
    text.split_inclusive('\n').map(swap).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Config;

    #[test]
    fn the_template_shows_the_defaults() {
        let examples = ["roots", "window", "trigger", "seconds", "threshold"];
        let shown = TEMPLATE.lines().map(|line| match line.strip_prefix("# ") {
            Some(setting) if setting.split(' ').nth(1) == Some("=") => {
                if examples.contains(&setting.split(' ').next().unwrap()) { "" } else { setting }
            }
            _ => line,
        });
        assert_eq!(parse::user(&shown.collect::<Vec<_>>().join("\n")).unwrap(), Config::default());
    }

    #[test]
    fn a_value_takes_the_place_of_its_example_and_can_leave_again() {
        let set_once = set(TEMPLATE, "thresholds.warning", &json!(70)).unwrap();
        assert_eq!(set_once, TEMPLATE.replace("# warning = 80", "warning = 70"));
        let unset = set(&set_once, "thresholds.warning", &json!(null)).unwrap();
        assert_eq!(parse::user(&unset).unwrap(), Config::default());
        assert!(TEMPLATE.lines().filter(|line| !line.contains("warning = 80")).all(|line| unset.contains(line)));
    }

    #[test]
    fn comments_stay() {
        let text = "# mine\n[thresholds]\n# why\nwarning = 70 # early\n";
        assert_eq!(set(text, "thresholds.warning", &json!(75)).unwrap(), text.replace("70", "75"));
    }
}
