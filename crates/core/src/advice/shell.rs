//! What a shell command is for, and what its output says happened.

use serde::{Deserialize, Serialize};

use crate::event::{Ending, Outcome};

const TEST_RUNNERS: &[&str] = &[
    "pytest",
    "unittest",
    "tox",
    "nox",
    "jest",
    "vitest",
    "mocha",
    "ava",
    "rspec",
    "phpunit",
    "pest",
    "ctest",
    "bats",
    "gotestsum",
];
/// Programs that run the task or program named after them.
const LAUNCHERS: &[&str] = &[
    "cargo",
    "go",
    "npm",
    "npx",
    "pnpm",
    "yarn",
    "bun",
    "bunx",
    "deno",
    "node",
    "make",
    "just",
    "task",
    "mise",
    "mix",
    "uv",
    "uvx",
    "poetry",
    "pdm",
    "hatch",
    "python",
    "python3",
    "bundle",
    "rake",
    "rails",
    "dotnet",
    "swift",
    "mvn",
    "mvnw",
    "gradle",
    "gradlew",
    "sbt",
    "bazel",
    "zig",
    "dart",
    "flutter",
    "composer",
    "php",
    "cabal",
    "stack",
    "turbo",
    "nx",
    "playwright",
    "xcodebuild",
    "bash",
    "sh",
];
const PREFIXES: &[&str] = &["env", "time", "timeout", "sudo", "nice", "command", "do", "then"];
const READERS: &[&str] = &["cat", "head", "tail", "sed", "nl", "grep", "rg", "find", "fd", "ls", "tree"];

/// A command line can do several of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Purpose {
    pub tests: bool,
    pub commits: bool,
    /// Throws the agent's own changes away.
    pub reverts: bool,
    /// Starts by reading or searching files.
    pub looks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TestRun {
    Passed,
    Failed,
}

/// `edited` says whether the agent has changed a file or folder of this name.
pub fn purpose(command: &str, edited: impl Fn(&str) -> bool) -> Purpose {
    let bare = without_quoted_text(command);
    let mut purpose = Purpose::default();
    let mut first = true;
    for step in bare.split(['&', '|', ';', '\n', '(', ')']) {
        let setting = |word: &&str| word.contains('=') || word.starts_with(|c: char| c.is_ascii_digit());
        let mut words = step.split_whitespace().skip_while(|word| setting(word) || PREFIXES.contains(word));
        let Some(program) = words.next().map(crate::text::file_name).filter(|program| *program != "cd") else {
            continue;
        };
        let arguments: Vec<_> = words.collect();
        purpose.looks |= std::mem::take(&mut first) && READERS.contains(&program) && !arguments.contains(&"-i");
        purpose.tests |= runs_tests(program, &arguments);
        if program == "git" {
            git(&arguments, &edited, &mut purpose);
        }
    }
    purpose
}

/// A commit message or a script's text is not a command. Each quoted stretch becomes `_`, and here-documents go.
fn without_quoted_text(command: &str) -> String {
    let mut bare = String::new();
    let (mut quote, mut document_end) = (None, None);
    for line in command.lines() {
        if let Some(end) = document_end {
            document_end = (line.trim() != end).then_some(end);
            continue;
        }
        let word = |c: char| c.is_alphanumeric() || c == '_';
        document_end = line
            .split_once("<<")
            .and_then(|(_, rest)| rest.trim_start_matches(['-', ' ', '\'', '"']).split(|c| !word(c)).next())
            .filter(|end| end.starts_with(char::is_alphabetic));
        let mut chars = line.chars();
        while let Some(c) = chars.next() {
            match (quote, c) {
                (None | Some('"'), '\\') => drop(chars.next()),
                (None, '"' | '\'') => {
                    quote = Some(c);
                    bare.push('_');
                }
                (None, _) => bare.push(c),
                (Some(open), _) => quote = quote.filter(|_| c != open),
            }
        }
        if quote.is_none() && !line.ends_with('\\') {
            bare.push('\n');
        }
    }
    bare
}

fn runs_tests(program: &str, arguments: &[&str]) -> bool {
    let names_tests = |word: &str| {
        let stem = word.split([':', '.']).next().unwrap_or(word);
        TEST_RUNNERS.contains(&word)
            || matches!(stem, "test" | "tests" | "nextest" | "--test" | "run_tests" | "run-tests")
    };
    let idle = ["install", "add", "--no-run", "--list", "--collect-only", "--help", "--version"];
    let launched = LAUNCHERS.contains(&program) && arguments.iter().take(5).any(|word| names_tests(word));
    // A bare `test` is the shell's own condition.
    (launched || (program != "test" && names_tests(program))) && !arguments.iter().any(|word| idle.contains(word))
}

fn git(mut arguments: &[&str], edited: impl Fn(&str) -> bool, purpose: &mut Purpose) {
    while let ["-C" | "-c", _, rest @ ..] | ["--no-pager", rest @ ..] = arguments {
        arguments = rest;
    }
    let has = |flag| arguments.contains(&flag);
    // Putting back other files is tidying up after a formatter.
    let ours = has(".") || arguments.iter().any(|path| edited(crate::text::file_name(path)));
    match arguments.first().copied() {
        Some("commit") => purpose.commits |= !has("--dry-run"),
        Some("reset") => purpose.reverts |= has("--hard"),
        Some("checkout") => purpose.reverts |= ours && (has("--") || has(".")) && !has("--theirs") && !has("--ours"),
        Some("restore") => purpose.reverts |= ours && !has("--staged"),
        Some("revert") => purpose.reverts = true,
        _ => {}
    }
}

/// Agents pipe most test runs through `tail`, which hides the exit status, so the output decides.
/// `None` where it does not say, as for a run sent to the background.
pub fn test_run(outcome: &Outcome) -> Option<TestRun> {
    let said = |words: fn(&str) -> bool| outcome.text.lines().map(str::trim).any(words);
    match outcome.ending {
        Ending::Refused => None,
        Ending::Failed => Some(TestRun::Failed),
        Ending::Succeeded if said(tells_of_failure) => Some(TestRun::Failed),
        Ending::Succeeded => said(tells_of_success).then_some(TestRun::Passed),
    }
}

fn tells_of_failure(line: &str) -> bool {
    let starts = ["FAIL", "--- FAIL", "not ok ", "panic:", "error[", "error: could not compile", "Failed!", "** ("];
    starts.iter().any(|start| line.starts_with(start))
        || ["BUILD FAIL", "result: FAILED", "ELIFECYCLE", "Exit status 1"].iter().any(|words| line.contains(words))
        || tallies(line, &["failed", "fail", "failing", "failure", "failures", "error", "errors"])
}

fn tells_of_success(line: &str) -> bool {
    let starts = ["ok ", "ok\t", "PASS", "--- PASS", "OK", "Passed!", "All tests passed", "BUILD SUCCESS"];
    (starts.iter().any(|start| line.starts_with(start)) && !line.contains("no tests to run"))
        || [" 0 failures", "100% tests passed"].iter().any(|words| line.contains(words))
        || tallies(line, &["passed", "pass", "passing"])
}

/// Whether the line counts one or more of any of `nouns`, as in `3 failed` or `# fail 3`.
fn tallies(line: &str, nouns: &[&str]) -> bool {
    let some = |word: &str| word.parse::<u32>().is_ok_and(|count| count > 0);
    let words: Vec<_> = line.split([' ', ',', ';', '.']).filter(|word| !word.is_empty()).collect();
    matches!(words[..], ["#" | "ℹ", noun, count] if nouns.contains(&noun) && some(count))
        || words.windows(2).any(|pair| some(pair[0]) && nouns.contains(&pair[1]))
}

/// Git's own `[branch 1a2b3c4]` line shows a commit even where a later step of the command failed.
pub fn committed(outcome: &Outcome) -> bool {
    let receipt = |line: &str| {
        let inside = line.strip_prefix('[').and_then(|rest| rest.split_once("] "));
        let id = inside.and_then(|(inside, _)| inside.rsplit_once(' '));
        id.is_some_and(|(_, id)| id.len() >= 7 && id.chars().all(|c| c.is_ascii_hexdigit()))
    };
    let refused = ["nothing to commit", "no changes added", "error", "fatal:", "Failed", "in background"];
    outcome.text.lines().any(receipt)
        || (outcome.ending == Ending::Succeeded && !refused.iter().any(|words| outcome.text.contains(words)))
}
