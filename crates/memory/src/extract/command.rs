//! What a command's exit code and output show that it did. Nothing here draws a conclusion.

use freeboard_core::advice::shell::{self, TestRun};
use freeboard_core::event::{Ending, Outcome};
use freeboard_core::secret::mask;
use freeboard_core::text::one_line;
use serde::{Deserialize, Serialize};

use super::effects::{among, has_effect};

/// Programs that only look around or tidy up. Their failure is an answer, and their success is no news.
const LOOKERS: &str = "ls cat grep rg find fd head tail wc which echo printf pwd sed awk diff test [ sleep stat file tree \
                       ps lsof jq sort uniq cut nl mkdir true for if fi done du date xargs tr while read else pgrep";
const GIT_LOOKERS: &str =
    "status diff log show branch add cat-file ls-files ls-tree rev-parse grep blame remote fetch";
const SHOWN: usize = 140;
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
    hidden: bool,
}

pub struct Result {
    pub text: String,
    pub failed: bool,
    /// Nothing shows how it ended.
    pub unknown: bool,
    /// Its exit code is hidden, and it printed an error.
    pub doubtful: bool,
}

impl Command {
    /// `None` for one that only looks around.
    pub fn of(line: &str) -> Option<Self> {
        let line = &line[..line.floor_char_boundary(8_000)];
        let steps = shell::steps(line);
        let looks = |step: &Vec<String>| match &step[..] {
            [git, verb, ..] if git == "git" => among(GIT_LOOKERS, verb),
            [gh, _, verb, ..] if gh == "gh" => among("view list diff checks", verb),
            words => words.first().is_none_or(|program| among(LOOKERS, program)),
        };
        if steps.iter().all(looks) {
            return None;
        }
        let (purpose, shown) = (shell::purpose(line, |_| false), tidy(line));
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

    /// How it ended, as words that follow the command.
    pub fn result(&self, outcome: &Outcome) -> Result {
        let run = self
            .tests
            .then(|| shell::test_run(outcome, self.hidden))
            .flatten();
        let tally = outcome.text.lines().rev().take(24).find(|line| {
            self.tests
                && shell::is_tally(line)
                && (run != Some(TestRun::Failed) || line.contains("fail"))
        });
        let tally = tally
            .map(|line| format!(" ({})", excerpt(line.trim_matches(['=', ' ']))))
            .unwrap_or_default();
        let exit = outcome
            .exit
            .map(|code| format!(" (exit {code})"))
            .unwrap_or_default();
        let error = error_line(&outcome.text);
        let doubtful = self.hidden && run.is_none() && error.is_some();
        let (text, failed) = match (outcome.ending, run) {
            (Ending::Failed, _) if matches!(outcome.exit, Some(124 | 130 | 137 | 143)) => {
                let timed_out = outcome.exit == Some(124) || outcome.text.contains("timed out");
                (
                    format!(
                        "was {} before it finished{exit}",
                        if timed_out {
                            "killed at its time-out"
                        } else {
                            "killed"
                        }
                    ),
                    true,
                )
            }
            (Ending::Failed, _) | (_, Some(TestRun::Failed)) if !tally.is_empty() => {
                (format!("failed{tally}{exit}"), true)
            }
            (Ending::Failed, _) | (_, Some(TestRun::Failed)) => (
                format!(
                    "failed{}{exit}",
                    error.map(|line| format!(": {line}")).unwrap_or_default()
                ),
                true,
            ),
            (_, Some(TestRun::Passed)) if !tally.is_empty() || !self.hidden => {
                (format!("passed{tally}"), false)
            }
            _ if self.hidden => {
                let printed = error
                    .map(|line| format!("; it printed: {line}"))
                    .unwrap_or_default();
                (format!("{HIDDEN}{printed}"), false)
            }
            _ => ("succeeded".into(), false),
        };
        Result {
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

pub fn tidy(line: &str) -> String {
    let mut line = line[..line.floor_char_boundary(2_000)].trim();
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

fn error_line(output: &str) -> Option<String> {
    const SIGNS: [&str; 9] = [
        "Error:",
        "error:",
        "error[",
        "FAIL",
        "ERR",
        "fatal",
        "not found",
        "denied",
        "No such",
    ];
    output
        .lines()
        .find(|line| SIGNS.iter().any(|sign| line.contains(sign)))
        .map(excerpt)
}

pub fn excerpt(line: &str) -> String {
    one_line(&mask(&line[..line.floor_char_boundary(1_000)]), 100)
}
