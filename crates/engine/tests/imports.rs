//! No top-level module of a crate imports itself by way of others.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

type Imports = BTreeMap<String, BTreeSet<String>>;

/// A module's source without its tests and comments.
fn source(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .map(|entry| source(&entry.unwrap().path()))
            .collect();
    }
    let is_code =
        path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs");
    let text = if is_code {
        fs::read_to_string(path).unwrap()
    } else {
        String::new()
    };
    let lines = text
        .lines()
        .take_while(|line| !["#[cfg(test)]", "#[test]"].contains(line));
    lines
        .filter(|line| !line.trim().starts_with("//"))
        .map(|line| format!("{line}\n"))
        .collect()
}

/// The names that follow `crate::`, alone or in braces.
fn imported(source: &str) -> BTreeSet<String> {
    let first_word = |path: &str| {
        path.trim()
            .chars()
            .take_while(|c| c.is_alphanumeric() || *c == '_')
            .collect()
    };
    let paths = source
        .split("crate::")
        .skip(1)
        .flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => list.split(';').next().unwrap().split(',').collect(),
            None => vec![rest],
        });
    paths.map(first_word).collect()
}

/// Removes the modules that import no remaining module, or that none imports, until only circles
/// are left.
fn circles(mut imports: Imports) -> Vec<String> {
    loop {
        let before = imports.clone();
        imports.retain(|name, used| {
            used.iter()
                .any(|other| other != name && before.contains_key(other))
                && before
                    .iter()
                    .any(|(other, used)| other != name && used.contains(name))
        });
        if imports.len() == before.len() {
            return imports.into_keys().collect();
        }
    }
}

#[test]
fn no_crate_has_an_import_circle() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let crates = fs::read_dir(checkout.join("crates"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    // The list of agents names each adapter, and each adapter's transcripts name their agent.
    for folder in crates
        .filter(|folder| !folder.ends_with("agents"))
        .chain([checkout.join("src-tauri")])
    {
        let module = |entry: std::io::Result<fs::DirEntry>| {
            let path = entry.unwrap().path();
            (
                path.file_stem().unwrap().to_str().unwrap().to_owned(),
                imported(&source(&path)),
            )
        };
        let imports = fs::read_dir(folder.join("src"))
            .unwrap()
            .map(module)
            .collect();
        assert_eq!(circles(imports), [""; 0], "in {}", folder.display());
    }
}

#[test]
fn a_circle_is_found() {
    let modules = [
        ("a", "use crate::{b, d};"),
        ("b", "crate::c::run()"),
        ("c", "use crate::a::A;"),
        ("d", ""),
    ];
    assert_eq!(
        circles(
            modules
                .map(|(name, text)| (name.into(), imported(text)))
                .into()
        ),
        ["a", "b", "c"]
    );
}
