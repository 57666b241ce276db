//! The file from which a client loads a project's rules.

use std::path::{Path, PathBuf};

/// A client in a project, as far as that decides which file it loads.
#[derive(Clone, Copy, Debug)]
pub struct ClientInProject<'a> {
    /// The client's config folder.
    pub root: Option<&'a Path>,
    /// The client's version. Left out, it is taken for the newest.
    pub version: Option<&'a str>,
    /// The top of the worktree.
    pub top: &'a Path,
    /// The folder in which the client started.
    pub cwd: &'a Path,
}

/// Where a rule must be written so that the client loads it, and goes on loading the rules that the
/// project has.
#[derive(Clone, Debug, PartialEq)]
pub struct InstructionFile {
    /// The file, which may not exist yet.
    pub path: PathBuf,
    /// What a new file must begin with.
    pub opening: String,
    /// How many bytes the client loads, with the setting that says so, where it has a limit.
    pub limit: Option<(u64, &'static str)>,
}

impl InstructionFile {
    pub(crate) fn at(path: PathBuf) -> Self {
        Self {
            path,
            opening: String::new(),
            limit: None,
        }
    }

    /// The first of `names` that is a file in `top`, or else the first of them all.
    pub(crate) fn first_of(top: &Path, names: &[&str]) -> Self {
        let mut paths = names.iter().map(|name| top.join(name));
        let found = paths.find(|path| path.is_file());
        Self::at(found.unwrap_or_else(|| top.join(names[0])))
    }

    /// The file's name, without its folder.
    pub fn name(&self) -> String {
        let name = self.path.file_name().unwrap_or_default();
        name.to_string_lossy().into()
    }
}
