//! What a command's exit code and output show that it did. Nothing here draws a conclusion.

use freeboard_core::advice::shell::{self, TestRun};
use freeboard_core::event::{Ending, Outcome};
use freeboard_core::secret::mask;
use freeboard_core::text::{head, one_line};
use serde::{Deserialize, Serialize};

use super::effects::{among, has_effect};
use super::output;

/// Programs that only look around or tidy up. Their failure is an answer, and their success is no
/// news.
const LOOKERS: &str = "ls cat grep rg find fd head tail wc which echo printf pwd sed awk diff test \
                       [ sleep stat file tree ps lsof jq sort uniq cut nl mkdir true for if fi \
                       done du date xargs tr while read else pgrep";
const GIT_LOOKERS: &str =
    "status diff log show branch add cat-file ls-files ls-tree rev-parse grep blame remote fetch";
/// How many characters of a command stand for it.
const SHOWN: usize = 140;
/// How many bytes of a command are read for its steps.
const LONGEST_READ: usize = 8_000;
/// The exit codes of `timeout`, and of a process that was interrupted, killed or terminated.
const TIMED_OUT: i64 = 124;
const KILLED: [i64; 4] = [TIMED_OUT, 130, 137, 143];
/// A runner's totals are among this many of its last lines.
const CLOSING_LINES: usize = 24;
/// How many bytes of a command, and of a line of output, are masked before they are cut to size.
const MASKED_COMMAND: usize = 2_000;
const MASKED_LINE: usize = 1_000;
/// How many characters of a line of output are quoted.
const EXCERPT: usize = 100;
/// What is said of a command whose ending nothing shows.
const HIDDEN: &str = "ran, but a pipe or later step hid its exit code";

/// A command line, as much of it as its outcome needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    /// Without what only prepares it or trims its output, so that two runs of it compare equal.
    pub shown: String,
    pub tests: bool,
    pub commits: bool,
    /// The steps that change something outside the working copy.
    pub effect: Option<String>,
    /// A later step decides its exit code.
    pub hidden: bool,
}

/// How a command ended.
pub struct Ended {
    /// In words that follow the command.
    pub text: String,
    pub failed: bool,
    /// Nothing shows how it ended.
    pub unknown: bool,
    /// Its exit code is hidden, and it printed an error.
    pub doubtful: bool,
}

/// What a command prints, as far as its first step shows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Prints {
    /// The contents of files.
    Contents,
    /// The lines that a search found.
    Matches,
    Other,
}

impl Prints {
    pub fn of(line: &str) -> Self {
        let steps = shell::steps(head(line, LONGEST_READ));
        // An `echo` before it only prints a heading.
        let first = steps.iter().find(|step| step[0] != "echo");
        match first.map(Vec::as_slice) {
            Some([git, verb, rest @ ..]) if git == "git" && among("diff show blame", verb) => {
                let summarises = rest
                    .iter()
                    .any(|word| word.starts_with("--stat") || word.starts_with("--name"));
                if summarises {
                    Self::Other
                } else {
                    Self::Contents
                }
            }
            Some([git, verb, ..]) if git == "git" && verb == "grep" => Self::Matches,
            Some([program, ..]) if among("grep rg", program) => Self::Matches,
            Some([program, rest @ ..]) if among("cat head tail sed nl bat", program) => {
                let writes = rest
                    .iter()
                    .any(|word| word.starts_with(['>', '<']) || word == "-i");
                if writes { Self::Other } else { Self::Contents }
            }
            _ => Self::Other,
        }
    }
}

impl Command {
    /// `None` for one that only looks around.
    pub fn of(line: &str) -> Option<Self> {
        let line = head(line, LONGEST_READ);
        let steps = shell::steps(line);
        let looks = |step: &Vec<String>| match &step[..] {
            [git, verb, ..] if git == "git" => among(GIT_LOOKERS, verb),
            [gh, _, verb, ..] if gh == "gh" => among("view list diff checks", verb),
            words => words.first().is_none_or(|program| among(LOOKERS, program)),
        };
        if steps.iter().all(looks) {
            return None;
        }
        let purpose = shell::purpose(line, |_| false);
        let shown = tidy(line);
        let effects: Vec<_> = steps
            .iter()
            .filter(|step| !looks(step) && has_effect(step))
            .map(|step| step.join(" "))
            .collect();
        let whole = !shown.ends_with('…') && !purpose.commits && !purpose.tests;
        let steps_shown = || one_line(&mask(&effects.join("; ").replace(" _", " …")), SHOWN);
        let effect =
            (!effects.is_empty()).then(|| if whole { shown.clone() } else { steps_shown() });
        Some(Self {
            shown,
            tests: purpose.tests,
            commits: purpose.commits,
            effect,
            hidden: purpose.hides_exit,
        })
    }

    /// What its tests came to, if it ran any and the output says.
    pub fn test_run(&self, outcome: &Outcome) -> Option<TestRun> {
        if self.tests {
            shell::test_run(outcome, self.hidden)
        } else {
            None
        }
    }

    /// The runner's line of totals, in brackets.
    fn tally(&self, outcome: &Outcome, run: Option<TestRun>) -> Option<String> {
        let is_tally = |line: &&str| {
            self.tests
                && shell::is_tally(line)
                && (run != Some(TestRun::Failed) || line.contains("fail"))
        };
        let line = outcome
            .text
            .lines()
            .rev()
            .take(CLOSING_LINES)
            .find(is_tally)?;
        Some(format!(" ({})", excerpt(line.trim_matches(['=', ' ']))))
    }

    /// Whether a pipe hides its exit code and it printed an error. `run` is its [`Self::test_run`].
    pub fn is_doubtful(&self, outcome: &Outcome, run: Option<TestRun>) -> bool {
        self.hidden && run.is_none() && outcome.text.lines().any(is_error_line)
    }

    /// How it ended, by its exit code and its output.
    pub fn ended(&self, outcome: &Outcome) -> Ended {
        let run = self.test_run(outcome);
        let tally = self.tally(outcome, run);
        let exit = outcome
            .exit
            .map(|code| format!(" (exit {code})"))
            .unwrap_or_default();
        let error = error_line(&outcome.text);
        let doubtful = self.is_doubtful(outcome, run);
        let failed = outcome.ending == Ending::Failed || run == Some(TestRun::Failed);
        let text = if let Some(killed) = killed(outcome) {
            format!("was {killed} before it finished{exit}")
        } else if failed {
            let detail = tally.or(error.map(|line| format!(": {line}")));
            format!("failed{}{exit}", detail.unwrap_or_default())
        } else if run == Some(TestRun::Passed) && (tally.is_some() || !self.hidden) {
            format!("passed{}", tally.unwrap_or_default())
        } else if !self.hidden {
            "succeeded".into()
        } else if self.tests && outcome.text.contains(char::is_alphanumeric) {
            format!("ran, and ended with: {}", output::last_lines(&outcome.text))
        } else {
            let printed = error.map(|line| format!("; it printed: {line}"));
            format!("{HIDDEN}{}", printed.unwrap_or_default())
        };
        Ended {
            unknown: text == HIDDEN,
            text,
            failed,
            doubtful,
        }
    }

    /// How its steps other than tests ended, where it did not fail.
    pub fn rest_ended(&self) -> &'static str {
        if self.hidden { HIDDEN } else { "succeeded" }
    }
}

/// A command on one line, without what only prepares it or trims its output.
pub fn tidy(line: &str) -> String {
    let mut line = head(line, MASKED_COMMAND).trim();
    let prepares = |(first, _): &(&str, &str)| {
        ["cd /", "cd \"/", "git add "]
            .iter()
            .any(|start| first.starts_with(start))
    };
    while let Some((_, rest)) = line.split_once("&&").filter(prepares) {
        line = rest.trim_start();
    }
    let end = [" 2>&1", " | tail", " | head"]
        .iter()
        .filter_map(|trim| line.find(trim))
        .min();
    let end = end.filter(|end| !line[*end..].contains("&&") && !line[*end..].contains([';', '\n']));
    one_line(&mask(&line[..end.unwrap_or(line.len())]), SHOWN)
}

/// The address of what a call made, where its output gives one.
pub fn address(output: &str) -> Option<String> {
    let start = output.find("https://")?;
    let url = output[start..]
        .split(|c: char| c.is_whitespace() || "\"'\\)".contains(c))
        .next()?;
    Some(excerpt(url))
        .filter(|url| url.contains(|c: char| c.is_ascii_digit()) && !url.contains("/new/"))
}

/// Words for a command that was stopped from outside.
pub fn killed(outcome: &Outcome) -> Option<&'static str> {
    let code = outcome.exit.filter(|code| KILLED.contains(code))?;
    let timed_out = code == TIMED_OUT || outcome.text.contains("timed out");
    Some(if timed_out {
        "killed at its time-out"
    } else {
        "killed"
    })
}

/// Whether a line of output has one of the marks that programs put on an error.
pub fn is_error_line(line: &str) -> bool {
    const SIGNS: [&str; 11] = [
        "Error:",
        "error:",
        "error[",
        "error TS",
        "FAIL",
        "ERR",
        "fatal",
        "panicked at",
        "not found",
        "denied",
        "No such",
    ];
    SIGNS.iter().any(|sign| line.contains(sign))
}

fn error_line(output: &str) -> Option<String> {
    output.lines().find(|line| is_error_line(line)).map(excerpt)
}

/// The start of one line of output, masked.
pub fn excerpt(line: &str) -> String {
    one_line(&mask(head(line, MASKED_LINE)), EXCERPT)
}
