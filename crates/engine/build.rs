//! Hashes the source of the readers and folds, so that a cursor cached by other code is never read
//! back.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // Every library crate is hashed whole, so that no list of files has to be kept up to date.
    for name in sorted_names(Path::new(".."))? {
        let source = Path::new("..").join(name).join("src");
        if source.join("lib.rs").exists() {
            println!("cargo::rerun-if-changed={}", source.display());
            hash_tree(&source, &mut hasher)?;
        }
    }
    println!(
        "cargo::rustc-env=FREEBOARD_SOURCE_HASH={:016x}",
        hasher.finish()
    );
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        return sorted_names(path)?
            .iter()
            .try_for_each(|name| hash_tree(&path.join(name), hasher));
    }
    fs::read(path).map(|bytes| bytes.hash(hasher))
}

/// Hidden files, such as an editor's locks, are left out.
fn sorted_names(folder: &Path) -> io::Result<Vec<std::ffi::OsString>> {
    let mut names = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.file_name()))
        .collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    Ok(names)
}
