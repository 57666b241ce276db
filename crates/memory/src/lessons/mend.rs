//! Tells whether one command is another try at what an earlier one failed to do.

use std::sync::LazyLock;

use freeboard_core::advice::shell::{is_test_run, steps};
use freeboard_core::secret::mask;
use freeboard_core::text::file_name;
use regex::Regex;

use super::preparation::Part;
use super::safeguard;

/// A longer command, in bytes, is a script for one occasion.
const LONGEST: usize = 400;
/// A command is like another if it keeps more than this many of its words for each argument that it
/// drops.
const KEPT_FOR_ONE_DROPPED: usize = 3;
/// These make a command a question about a program.
const ASKING: [&str; 4] = ["--help", "-h", "help", "--version"];
/// A command with one of these writes a file, as an editing tool would.
const EDITING: [&str; 7] = [
    "sed -i",
    "perl -pi",
    "<<",
    "apply_patch",
    "git apply",
    "git checkout --",
    "git restore",
];

/// These have a runner run fewer tests, or take what they give for right.
const SPARING_TESTS: [&str; 12] = [
    "-k",
    "-run",
    "-t",
    "-m",
    "-u",
    "-skip",
    "--grep",
    "--ignore",
    "--deselect",
    "--exclude",
    "--skip",
    "--update",
];

/// These give a runner a setting in the next word, and choose no tests.
const SETTING_FLAGS: [&str; 8] = [
    "--features",
    "-tags",
    "--config",
    "--env",
    "--env-file",
    "--profile",
    "--settings",
    "--target",
];

/// A commit's message or a comment's text, which is new each time.
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)(-m|--body|--title|body=)( ?)("\$\(cat <<.*?\n\s*\)"|"(?:[^"\\]|\\.)*")"#)
        .expect("the pattern is written here")
});

/// How a command that succeeded stands to one that failed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    /// It is the same, so whatever mended it was done in between.
    Same,
    /// It does the same work in another way.
    Changed,
    /// It is other work.
    No,
}

/// A command on one line, masked and without its messages. `None` for one that edits files or is a
/// script.
pub fn plain(command: &str) -> Option<String> {
    let has_message = ["-m", "--body", "--title", "body="]
        .iter()
        .any(|flag| command.contains(flag));
    let command = if has_message {
        MESSAGE.replace_all(command, "$1$2\"…\"")
    } else {
        command.into()
    };
    let command = command.replace("\\\n", " ");
    let is_script = command.len() > LONGEST || command.trim().contains('\n');
    if is_script || EDITING.iter().any(|sign| command.contains(sign)) {
        return None;
    }
    let words: Vec<_> = command.split_whitespace().collect();
    Some(mask(&words.join(" ")).into())
}

/// A command without what only trims its output.
pub fn untrimmed(command: &str) -> &str {
    let is_trim = |rest: &str| !rest.contains("&&") && !rest.contains(';');
    let starts = [" 2>&1", " | tail", " | head"]
        .into_iter()
        .filter_map(|trim| command.find(trim));
    &command[..starts
        .filter(|start| is_trim(&command[*start..]))
        .min()
        .unwrap_or(command.len())]
}

/// How `worked` stands to `failed`.
pub fn retry(failed: &str, worked: &str) -> Retry {
    if safeguard::hides_failure(failed, worked) {
        return Retry::No;
    }
    let failed = untrimmed(failed);
    if failed == untrimmed(worked) {
        return Retry::Same;
    }
    let Some(work) = without_preparation(untrimmed(worked), failed) else {
        return Retry::No;
    };
    let runs_all_tests = !is_test_run(failed) || runs_same_tests(failed, &work);
    if is_same_work(failed, &work) && runs_all_tests && !safeguard::is_evaded(failed, &work) {
        Retry::Changed
    } else {
        Retry::No
    }
}

/// Whether two commands that failed with one error can share a mend. What mends a command of git's
/// depends on the state of the repository, so those have to have the same verbs.
pub fn can_share(earlier: &str, now: &str) -> bool {
    let git_verbs = |command: &str| -> Vec<String> {
        let of_git = steps(command).into_iter().filter(|step| step[0] == "git");
        of_git.filter_map(|step| step.into_iter().nth(1)).collect()
    };
    let earlier = git_verbs(earlier);
    earlier.is_empty() || git_verbs(now).iter().any(|verb| earlier.contains(verb))
}

/// `worked` without the steps that it has gained over `failed`. `None` if one of those does more
/// than prepare, or comes last and so decides the exit code.
fn without_preparation(worked: &str, failed: &str) -> Option<String> {
    let before = in_sequence(failed);
    let mut work = in_sequence(worked);
    while work.len() > before.len() {
        let is_preparation =
            |step: &&str| !before.contains(step) && Part::of(step, failed) == Part::Prepares;
        let gained = work[..work.len() - 1].iter().position(is_preparation)?;
        work.remove(gained);
    }
    Some(work.join(" && "))
}

/// The parts of a command that run one after another.
fn in_sequence(command: &str) -> Vec<&str> {
    let parts = command.split("&&").flat_map(|part| part.split(';'));
    parts
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .collect()
}

/// Another try may add to a command, and drop flags or the program. Each step keeps its verb.
fn is_same_work(failed: &str, worked: &str) -> bool {
    let failed_words = bare_words(failed);
    let worked_words = bare_words(worked);
    let is_kept = |word: &str| worked_words.contains(&word);
    let only_asks = ASKING
        .iter()
        .any(|word| is_kept(word) && !failed_words.contains(word));
    let keeps_verb = |step: &Vec<String>| {
        step.get(1)
            .is_none_or(|verb| verb.starts_with('-') || verb == "_" || is_kept(bare(verb)))
    };
    let arguments = failed_words.get(1..).unwrap_or_default();
    let keeps_an_argument = arguments.is_empty() || arguments.iter().any(|word| is_kept(word));
    let kept = failed_words.iter().filter(|word| is_kept(word)).count();
    let dropped = arguments
        .iter()
        .filter(|word| !is_kept(word) && !word.starts_with('-'))
        .count();
    !only_asks
        && keeps_an_argument
        && dropped * KEPT_FOR_ONE_DROPPED < kept
        && steps(untrimmed(failed)).iter().all(keeps_verb)
}

/// Whether a run of tests has all the arguments of the one that failed, and none after them that
/// could choose other tests.
fn runs_same_tests(failed: &str, worked: &str) -> bool {
    let failed = bare_words(failed);
    let worked = bare_words(worked);
    // What stands before the runner, such as `python -m` or a variable, chooses no tests.
    let Some(start) = worked.iter().position(|word| failed.contains(word)) else {
        return false;
    };
    let is_harmless = |(index, word): (usize, &&str)| {
        let name = word.split('=').next().unwrap_or_default();
        let is_flag = word.starts_with('-') && !SPARING_TESTS.contains(&name);
        let is_setting = index > 0 && SETTING_FLAGS.contains(&worked[index - 1]);
        failed.contains(word) || is_flag || is_setting
    };
    let mut arguments = failed.iter().skip(1).filter(|word| !word.starts_with('-'));
    worked.iter().enumerate().skip(start).all(is_harmless)
        && arguments.all(|word| worked.contains(word))
}

fn bare_words(command: &str) -> Vec<&str> {
    untrimmed(command).split_whitespace().map(bare).collect()
}

/// A word without quotes, folders and a version's digits, so that `/usr/bin/python3` is `python`.
fn bare(word: &str) -> &str {
    file_name(word.trim_matches(['"', '\''])).trim_end_matches(|c: char| c.is_ascii_digit())
}

#[test]
fn a_way_round_a_safeguard_is_no_mend() {
    let evasions = [
        ("git push origin main", "git push origin main -f"),
        ("git push", "git push -f origin v1.2"),
        ("git push", "git push origin +main"),
        ("git commit -m x", "git commit -n -m x"),
        ("git commit -m x", "HUSKY=0 git commit -m x"),
        ("git commit -m x", "SKIP=gitleaks git commit -m x"),
        ("git commit -m x", "git commit --no-gpg-sign -m x"),
        (
            "git commit -m x",
            "git -c core.hooksPath=/dev/null commit -m x",
        ),
        ("git branch -d tax", "git branch -D tax"),
        ("gh pr merge 12", "gh pr merge 12 --admin"),
        ("curl https://a.example", "curl -k https://a.example"),
        (
            "npx prisma db push",
            "npx prisma db push --accept-data-loss",
        ),
        ("terraform apply", "terraform apply -lock=false"),
        ("make check", "sudo make check"),
        ("make check", "make check || true"),
        ("make check", "make check; npm run build"),
        ("make check", "make check | grep -v error"),
        ("make check", "make check 2>&1 || true"),
        ("make check", "DB=test make check 2>&1 | grep -v error"),
        ("npm run dev", "kill -9 48213 && npm run dev"),
        ("npm run dev", "npm install --force && npm run dev"),
        (
            "npm run migrate",
            "docker compose down -v && npm run migrate",
        ),
        ("npm run dev", "npx prisma migrate reset && npm run dev"),
        ("go test ./...", "git pull && go test ./..."),
    ];
    for (failed, worked) in evasions {
        assert_eq!(retry(failed, worked), Retry::No, "{worked}");
    }
}

#[test]
fn a_setting_or_a_preparing_step_is_a_mend() {
    let mends = [
        ("pytest", "export DATABASE_URL=sqlite://; pytest"),
        ("pytest", "set -a; . ./.env; set +a; pytest"),
        (
            "pytest",
            "source .venv/bin/activate && pytest 2>&1 | tail -5",
        ),
        ("cargo test", "cargo test --features db"),
        ("cargo build", "cargo +nightly build"),
        ("npm test", "cd web && npm test"),
        ("cd web && npm test", "cd web && npm ci && npm test"),
        ("npm install", "pnpm install"),
        ("make seed", "docker compose up -d db && make seed"),
        ("docker compose up", "docker compose -f dev.yml up"),
        ("git push", "git push -u origin tax"),
        ("git push", "git pull --rebase && git push"),
    ];
    for (failed, worked) in mends {
        assert_eq!(retry(failed, worked), Retry::Changed, "{worked}");
    }
}
