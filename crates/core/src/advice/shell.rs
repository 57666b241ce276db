//! What a shell command is for, and what its output says happened.

use serde::{Deserialize, Serialize};

use crate::event::{Ending, Outcome};

/// A launcher names what it runs within this many arguments.
const LAUNCHER_REACH: usize = 5;
/// Git shortens a commit's id to no fewer digits than this.
const SHORTEST_COMMIT_ID: usize = 7;

/// Programs that do nothing but run tests.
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
/// Words that may stand before a step's program.
const PREFIXES: &[&str] = &[
    "env", "time", "timeout", "sudo", "nice", "command", "do", "then",
];
/// The words with which a runner counts its failures.
const FAILED: &[&str] = &[
    "failed", "fail", "failing", "failure", "failures", "error", "errors",
];
const PASSED: &[&str] = &["passed", "pass", "passing"];
/// The words that may follow a count of tests, as in `3 failed in 0.2s`.
const AFTER_A_COUNT: &[&str] = &[
    "in",
    "and",
    "of",
    "out",
    "test",
    "tests",
    "during",
    "occurred",
    "found",
    "generated",
];
/// Programs that read or search files.
const READERS: &[&str] = &[
    "cat", "head", "tail", "sed", "nl", "grep", "rg", "find", "fd", "ls", "tree",
];

/// What a command line does. One line can do several of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Purpose {
    /// It runs tests.
    pub tests: bool,
    /// It makes a commit.
    pub commits: bool,
    /// Throws the agent's own changes away.
    pub reverts: bool,
    /// Starts by reading or searching files.
    pub looks: bool,
    /// A pipe or a later step decides the exit code, so that a failure can pass for a success.
    pub hides_exit: bool,
}

/// How a run of tests came out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TestRun {
    /// No test failed.
    Passed,
    /// A test failed, or the tests did not build.
    Failed,
}

/// Reads what a command line does. `edited` says whether the agent has changed a file or folder of
/// this name.
pub fn purpose(command: &str, edited: impl Fn(&str) -> bool) -> Purpose {
    let mut purpose = Purpose {
        hides_exit: hides_exit(command),
        ..Purpose::default()
    };
    for (index, step) in steps(command).into_iter().enumerate() {
        let program = crate::text::file_name(&step[0]);
        let arguments = step[1..].iter().map(String::as_str).collect::<Vec<_>>();
        // A bare `test` is the shell's own condition, but `scripts/test` is not.
        let is_condition = step[0] == "test";
        purpose.looks |= index == 0 && READERS.contains(&program) && !arguments.contains(&"-i");
        purpose.tests |= !is_condition && runs_tests(program, &arguments);
        if program == "git" {
            git(&arguments, &edited, &mut purpose);
        }
    }
    purpose
}

/// Each step of a command line as its program and arguments, with quoted text as `_`. A `cd` is no
/// step, and git's verb comes first.
pub fn steps(command: &str) -> Vec<Vec<String>> {
    let setting = |word: &&str| {
        word.contains('=') || word.starts_with(|c: char| c.is_ascii_digit() || c == '#')
    };
    let step = |step: &str| {
        let mut words = step
            .split_whitespace()
            .skip_while(|word| setting(word) || PREFIXES.contains(word));
        let program = words.next().filter(|program| *program != "cd")?;
        let arguments: Vec<_> = words.collect();
        let mut arguments = &arguments[..];
        while let ("git", ["-C" | "-c", _, rest @ ..] | ["--no-pager", rest @ ..]) =
            (program, arguments)
        {
            arguments = rest;
        }
        Some(
            [&program]
                .into_iter()
                .chain(arguments)
                .copied()
                .map(String::from)
                .collect(),
        )
    };
    let bare = without_quoted_text(command).replace("2>&1", "");
    bare.split(['&', '|', ';', '\n', '(', ')'])
        .filter(|step| !step.trim_start().starts_with('#'))
        .filter_map(step)
        .collect()
}

fn hides_exit(command: &str) -> bool {
    let bare = without_quoted_text(command);
    let commands = bare
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with(['#', ')']));
    let line = bare.trim_end_matches([';', '\n', ' ']);
    commands.count() > 1 || line.contains(['|', ';']) || line.ends_with('&')
}

/// A command line without the variables that are set at its start, as in `CI=1 make`.
pub fn without_variables(command: &str) -> &str {
    let mut rest = command.trim();
    while let Some((word, after)) = rest.split_once(' ')
        && word.contains('=')
    {
        rest = after.trim_start();
    }
    rest
}

/// Whether any step of a command line runs tests.
pub fn is_test_run(command: &str) -> bool {
    purpose(command, |_| false).tests
}

/// A commit message or a script's text is not a command. Each quoted stretch becomes `_`, and
/// here-documents go.
fn without_quoted_text(command: &str) -> String {
    let mut bare = String::new();
    let mut quote = None;
    let mut document_end = None;
    for line in command.lines() {
        if let Some(end) = document_end {
            document_end = (line.trim() != end).then_some(end);
            continue;
        }
        let word = |c: char| c.is_alphanumeric() || c == '_';
        document_end = line
            .split_once("<<")
            .and_then(|(_, rest)| {
                rest.trim_start_matches(['-', ' ', '\'', '"'])
                    .split(|c| !word(c))
                    .next()
            })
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
                (Some(open), _) if c == open => quote = None,
                (Some(_), _) => {}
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
            || matches!(
                stem,
                "test" | "tests" | "nextest" | "--test" | "run_tests" | "run-tests"
            )
    };
    let idle = [
        "install",
        "add",
        "--no-run",
        "--list",
        "--collect-only",
        "--help",
        "--version",
    ];
    let launched = LAUNCHERS.contains(&program)
        && arguments
            .iter()
            .take(LAUNCHER_REACH)
            .any(|word| names_tests(word));
    (launched || names_tests(program)) && !arguments.iter().any(|word| idle.contains(word))
}

fn git(arguments: &[&str], edited: impl Fn(&str) -> bool, purpose: &mut Purpose) {
    let has = |flag| arguments.contains(&flag);
    // Putting back other files is tidying up after a formatter.
    let ours = has(".")
        || arguments
            .iter()
            .any(|path| edited(crate::text::file_name(path)));
    match arguments.first().copied() {
        Some("commit") => purpose.commits |= !has("--dry-run"),
        Some("reset") => purpose.reverts |= has("--hard"),
        Some("checkout") => {
            purpose.reverts |= ours && (has("--") || has(".")) && !has("--theirs") && !has("--ours")
        }
        Some("restore") => purpose.reverts |= ours && !has("--staged"),
        Some("revert") => purpose.reverts = true,
        _ => {}
    }
}

/// How a run of tests came out. `None` where its output does not say, as for a run sent to the
/// background. Agents pipe most runs through `tail`, which hides the exit code, so there any line
/// that tells of a failure decides. Otherwise only the last line on the matter does, since tests
/// print failures of their own.
pub fn test_run(outcome: &Outcome, hides_exit: bool) -> Option<TestRun> {
    let lines = || outcome.text.lines().map(str::trim);
    let told = |line| {
        if tells_of_failure(line) {
            Some(TestRun::Failed)
        } else {
            tells_of_success(line).then_some(TestRun::Passed)
        }
    };
    match outcome.ending {
        Ending::Refused => None,
        Ending::Failed => Some(TestRun::Failed),
        Ending::Succeeded if hides_exit && lines().any(tells_of_failure) => Some(TestRun::Failed),
        Ending::Succeeded => lines().rev().find_map(told),
    }
}

fn tells_of_failure(line: &str) -> bool {
    let starts = [
        "FAIL",
        "--- FAIL",
        "not ok ",
        "panic:",
        "error[",
        "error: could not compile",
        "Failed!",
        "** (",
    ];
    starts.iter().any(|start| line.starts_with(start))
        || [
            "BUILD FAIL",
            "result: FAILED",
            "ELIFECYCLE",
            "Exit status 1",
        ]
        .iter()
        .any(|words| line.contains(words))
        || tallies(line, FAILED)
}

fn tells_of_success(line: &str) -> bool {
    let starts = [
        "ok ",
        "ok\t",
        "PASS",
        "--- PASS",
        "OK",
        "Passed!",
        "All tests passed",
        "BUILD SUCCESS",
    ];
    (starts.iter().any(|start| line.starts_with(start)) && !line.contains("no tests to run"))
        || [" 0 failures", "100% tests passed"]
            .iter()
            .any(|words| line.contains(words))
        || tallies(line, PASSED)
}

/// Whether the line is a count of tests that passed or failed.
pub fn is_tally(line: &str) -> bool {
    tallies(line, FAILED) || tallies(line, PASSED) || line.contains(", 0 failures")
}

/// Whether the line counts one or more of any of `nouns`, as in `3 failed` or `# fail 3`. A test's
/// name or a log, with its `3 failed logins` or `503 error`, does not.
fn tallies(line: &str, nouns: &[&str]) -> bool {
    let count = |word: &str| word.parse::<u32>().unwrap_or(0);
    let counts = |words: &[&str]| {
        let ends =
            |next: &&str| !next.starts_with(char::is_lowercase) || AFTER_A_COUNT.contains(next);
        let most = if words[1] == "error" { 1 } else { u32::MAX };
        nouns.contains(&words[1])
            && (1..=most).contains(&count(words[0]))
            && words.get(2).is_none_or(ends)
    };
    let part_counts = |part: &str| {
        let words: Vec<_> = part.split(' ').filter(|word| !word.is_empty()).collect();
        matches!(words[..], ["#" | "ℹ", noun, number] if nouns.contains(&noun) && count(number) > 0)
            || (2..=words.len()).any(|end| counts(&words[end - 2..]))
    };
    nouns.iter().any(|noun| line.contains(noun)) && line.split([',', ';', '.']).any(part_counts)
}

/// The id in git's own `[branch 1a2b3c4] Subject` line.
pub fn commit_id(line: &str) -> Option<&str> {
    let (_, id) = line
        .strip_prefix('[')?
        .split_once("] ")?
        .0
        .rsplit_once(' ')?;
    (id.len() >= SHORTEST_COMMIT_ID && id.chars().all(|c| c.is_ascii_hexdigit())).then_some(id)
}

/// Whether a command that commits did make a commit. Git's own line shows a commit even where a
/// later step of the command failed.
pub fn committed(outcome: &Outcome) -> bool {
    let refused = [
        "nothing to commit",
        "no changes added",
        "error",
        "fatal:",
        "Failed",
        "in background",
    ];
    outcome.text.lines().any(|line| commit_id(line).is_some())
        || (outcome.ending == Ending::Succeeded
            && !refused.iter().any(|words| outcome.text.contains(words)))
}

#[test]
fn a_command_that_only_mentions_tests_is_no_test_run() {
    for command in [
        "cargo test -p shop | tail",
        "cd api && CI=1 npm run test:unit",
        "./scripts/test",
        "pytest -x",
    ] {
        assert!(is_test_run(command), "{command}");
    }
    for command in [
        "docker build -t test .",
        "git commit -m 'cargo test'",
        "test -f a",
        "ls tests",
        "npm add jest",
    ] {
        assert!(!is_test_run(command), "{command}");
    }
}
