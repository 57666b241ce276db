//! Changes a list in `config.toml`, keeping the comments among its entries.

use anyhow::Result;
use serde::Serialize;
use toml_edit::ser::ValueSerializer;
use toml_edit::{Array, Document, DocumentMut, Item, RawString, Value};

use super::Remote;

/// The key of the list of remotes.
pub const REMOTES: &str = "remotes";

/// Makes a list of strings hold the same as `new`. Entries that stay are not touched.
pub fn rewrite(list: &mut Array, new: &Array) {
    let holds =
        |list: &Array, entry: &Value| list.iter().any(|other| other.as_str() == entry.as_str());
    for entry in new
        .iter()
        .filter(|entry| !holds(list, entry))
        .cloned()
        .collect::<Vec<_>>()
    {
        push(list, entry);
    }
    retain(list, |entry| holds(new, entry));
}

/// Appends an entry. TOML's parser gives a comment at the end of a line to whatever comes next, so
/// that is moved ahead of the new entry.
fn push(list: &mut Array, mut entry: Value) {
    let mut end = text(Some(list.trailing()));
    if let Some(last) = list.iter_mut().last() {
        end.insert_str(0, &text(last.decor().suffix()));
        last.decor_mut().set_suffix("");
    }
    let Some((comments, indent)) = end.rsplit_once('\n') else {
        return list.push(entry);
    };
    let before_last = list
        .iter()
        .last()
        .map(|last| text(last.decor().prefix()))
        .unwrap_or_default();
    entry.decor_mut().set_prefix(format!(
        "{comments}\n{}",
        before_last
            .rsplit_once('\n')
            .map_or("  ", |(_, indent)| indent)
    ));
    list.set_trailing(format!("\n{indent}"));
    list.push_formatted(entry);
}

/// Removes the entries that `keep` refuses. The comments around one that goes pass to what follows
/// it.
fn retain(list: &mut Array, keep: impl Fn(&Value) -> bool) {
    loop {
        let Some(index) = list.iter().position(|entry| !keep(entry)) else {
            return;
        };
        let gone = list.remove(index);
        let around = text(gone.decor().prefix()) + &text(gone.decor().suffix());
        let after = text(
            list.get(index)
                .map_or(Some(list.trailing()), |next| next.decor().prefix()),
        );
        let joined = match around.trim_end() {
            "" if !after.contains('\n') => continue,
            "" => after,
            comments
                if after
                    .trim_start_matches([' ', '\t', '\r'])
                    .starts_with('\n') =>
            {
                format!("{comments}{after}")
            }
            comments => format!("{comments}\n{after}"),
        };
        match list.get_mut(index) {
            Some(next) => next.decor_mut().set_prefix(joined),
            None => list.set_trailing(joined),
        }
    }
}

fn text(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or_default().into()
}

/// The file with one more remote. A table is added as text, because the editor would put it above
/// the comments that end the file.
pub fn add_remote(text: &str, remote: &Remote) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    if let Some(list) = document.get_mut(REMOTES).and_then(Item::as_array_mut) {
        push(list, remote.serialize(ValueSerializer::new())?);
        return Ok(document.to_string());
    }
    let name = Value::from(&remote.name);
    let command = Value::from_iter(&remote.command);
    Ok(format!(
        "{}\n\n[[{REMOTES}]]\nname = {name}\ncommand = {command}\n",
        text.trim_end()
    ))
}

/// The file without this remote. A table is cut from the text, because the editor would take the
/// comments above it along.
pub fn remove_remote(text: &str, name: &str) -> Result<String> {
    let parsed = Document::parse(text)?;
    let tables = parsed.get(REMOTES).and_then(Item::as_array_of_tables);
    if let Some(table) = tables.and_then(|tables| {
        tables
            .iter()
            .find(|table| table.get("name").and_then(Item::as_str) == Some(name))
    }) {
        let header = table.span().unwrap_or_default();
        let end = table
            .iter()
            .filter_map(|(_, item)| item.span())
            .fold(header.end, |end, span| end.max(span.end));
        return Ok(format!(
            "{}{}",
            text[..header.start].trim_end(),
            &text[end..]
        ));
    }
    let mut document = parsed.into_mut();
    if let Some(list) = document.get_mut(REMOTES).and_then(Item::as_array_mut) {
        retain(list, |entry| {
            entry
                .as_inline_table()
                .and_then(|table| table.get("name")?.as_str())
                != Some(name)
        });
    }
    Ok(document.to_string())
}
