//! Tells which commands only get the surroundings ready. No other is passed on as a step before the
//! one that failed, since an unknown command may destroy something or belong to one occasion.

use freeboard_core::advice::shell::{purpose, steps};
use freeboard_core::text::{file_name, words};

use super::safeguard;

/// Programs that change only the shell's own state, or make something that was missing.
const PROGRAMS: [&str; 10] = [
    ".", "source", "export", "set", "unset", "mkdir", "touch", "cp", "chmod", "createdb",
];
/// A step gets things ready if its program or one of its first arguments has one of these words.
const VERBS: [&str; 28] = [
    "activate",
    "add",
    "allow",
    "bootstrap",
    "build",
    "ci",
    "codegen",
    "download",
    "enable",
    "fetch",
    "fmt",
    "format",
    "generate",
    "get",
    "i",
    "init",
    "install",
    "login",
    "migrate",
    "rebuild",
    "restart",
    "setup",
    "start",
    "sync",
    "tidy",
    "trust",
    "up",
    "use",
];
/// A step that also has one of these words throws something away, as `migrate reset` does.
const DISCARDING: [&str; 9] = [
    "clean", "delete", "destroy", "down", "drop", "fresh", "prune", "reset", "rm",
];
/// The verb is among this many words of a step, as in `python -m pip install`.
const VERB_REACH: usize = 4;

/// What a command that ran between a failure and its success has to do with the mend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// It got the surroundings ready, and is part of the mend.
    Prepares,
    /// It committed, pushed or ran other tests, which mends nothing.
    Aside,
    /// It may have been the mend, and cannot be passed on.
    Unknown,
}

impl Part {
    /// The part that `command` has in mending `failed`.
    pub fn of(command: &str, failed: &str) -> Self {
        let does = purpose(command, |_| false);
        if does.commits || does.tests || command.contains("git push") {
            return Self::Aside;
        }
        let is_ready_step = |step: &Vec<String>| gets_ready(step, failed);
        if steps(command).iter().all(is_ready_step) && !safeguard::is_overridden(command) {
            Self::Prepares
        } else {
            Self::Unknown
        }
    }
}

fn gets_ready(step: &[String], failed: &str) -> bool {
    let program = file_name(&step[0]);
    let has = |known: &[&str], reach: usize| {
        let typed = step
            .iter()
            .take(reach)
            .filter(|word| !word.starts_with('-'));
        let mut found = typed
            .flat_map(|word| words(word))
            .flat_map(|word| word.split('_'));
        found.any(|word| known.contains(&word))
    };
    match (program, step.get(1).map(String::as_str)) {
        // Other people's commits mend a push. To a failing test they are a change of the code.
        ("git", Some("pull" | "rebase")) => failed.contains("git push"),
        ("git", Some("submodule")) => true,
        _ if PROGRAMS.contains(&program) => true,
        _ => has(&VERBS, VERB_REACH) && !has(&DISCARDING, step.len()),
    }
}
