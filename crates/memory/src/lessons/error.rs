//! Picks out the line by which an error is known again, where it is not an ordinary failing test or
//! compile error.

use std::sync::LazyLock;

use freeboard_core::secret::mask;
use freeboard_core::text::one_line;
use regex::bytes::Regex;

use crate::item::{Speaker, id_of};

/// The length of an error's line, in characters. A shorter one than the least says nothing of its
/// cause.
const LONGEST: usize = 200;
const SHORTEST: usize = 12;
/// An output of so few lines is all error, in whatever language.
const FEW_LINES: usize = 3;
/// So many bytes of each end of an output are looked at, which is what every reader keeps.
const EACH_END: usize = 1_500;

/// The patterns read bytes and know no Unicode, since a hook has to build them at every failed
/// command.
fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is written here")
}

/// A line that says that something went wrong.
static REPORTS_FAULT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)error|exception|fatal|panic|failed|cannot|can't|could not|couldn't|unable to|not found|no such|no module|denied|refused|rejected|not set|not defined|not installed|not trusted|not allowed|missing|required|must be|unknown|unrecognized|invalid|are ignored",
    )
});
/// A line of a compiler's, a linter's or an assertion's. Those are mended in the code, and are the
/// work itself.
static IS_ABOUT_CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?-u)\.[a-zA-Z]+(:\d+:\d+|\(\d+,\d+\))|error\[E|error (TS|CS)\d|\.[a-zA-Z]+:\d+: error|could not compile|SyntaxError|IndentationError|[Aa]ssert|[Ee]xpected:|[Ee]xpected .* to |expect\(|\[build failed\]",
    )
});
/// A line that only says that something else failed, or that shows code.
static SAYS_NOTHING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i-u)^[^a-z0-9]*(fail\b|failed\b[^a-z]*(\S+::|$)|failures?\b|errors?\b[^a-z]*(collecting|at setup|$)|traceback|at |file "|raise |throw |return |if |except|warn|hint|note|usage|test |tests?:|ok\b|pass)|exit (code|status)|exited with|\d+ (failed|errors?)($|[^:s])|\] error \d+|failed to push some refs|task failed|command failed|elifecycle|complete log|while importing test|<tool_use_error>|panicked at|test failed|^npm (error|err!) (code|errno|syscall|path) "#,
    )
});
/// What differs between two meetings with one error. A port or an HTTP status does not.
static VARIES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?-u)branch [!-~]+|[!-~]+ -> [!-~]+( \((fetch first|non-fast-forward)\))?|(/private)?/(tmp|var/folders)/[!-~]*|\b[0-9a-f]{7,}\b|\d+\.\d+m?s\b|\d+ ?ms\b|\b\d{1,2}\b|\d{6,}",
    )
});

/// An error, as it is known from one session to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct KnownError {
    /// The same wherever the error is met.
    pub id: String,
    /// Its telling line, masked.
    pub line: String,
}

impl KnownError {
    /// The error in what a failed command printed in the folder `cwd`. `None` for one that teaches
    /// nothing.
    pub fn of(output: &str, cwd: &str) -> Option<Self> {
        let lines = lines(output);
        let faults = || {
            lines.iter().filter(|line| {
                REPORTS_FAULT.is_match(line.as_bytes()) && !SAYS_NOTHING.is_match(line.as_bytes())
            })
        };
        // A traceback shows code on its way to the cause, which comes last.
        let is_traceback = lines
            .iter()
            .any(|line| line.starts_with("Traceback") || line.starts_with("E  "));
        let line = match (is_traceback, lines.len() <= FEW_LINES) {
            (true, _) => faults().next_back(),
            (false, true) => faults().next().or(lines
                .first()
                .filter(|line| !SAYS_NOTHING.is_match(line.as_bytes()))),
            (false, false) => faults().next(),
        }?;
        let first_about_code = lines
            .iter()
            .position(|line| is_about_code(line) && !line.starts_with("at "));
        let place = lines.iter().position(|other| other == line);
        if is_about_code(line)
            || (!is_traceback && first_about_code.is_some() && first_about_code < place)
        {
            return None;
        }
        let line = line.strip_prefix("E  ").unwrap_or(line);
        let line = if cwd.len() > 1 {
            line.replace(cwd, ".")
        } else {
            line.into()
        };
        let line = one_line(&mask(&line), LONGEST);
        let steady =
            String::from_utf8_lossy(&VARIES.replace_all(line.as_bytes(), b"0")).to_lowercase();
        (line.chars().count() >= SHORTEST).then(|| Self {
            id: id_of(Speaker::Agent, &steady),
            line,
        })
    }
}

/// A panic's place says nothing of its cause, and a compiler or an assertion may also report a
/// missing package or variable.
fn is_about_code(line: &str) -> bool {
    const ELSEWHERE: [&str; 6] = [
        "must be set",
        "is not set",
        "panicked at",
        "go.sum",
        "no required module",
        "Cannot find module",
    ];
    IS_ABOUT_CODE.is_match(line.as_bytes()) && !ELSEWHERE.iter().any(|words| line.contains(words))
}

/// The lines at the two ends of an output, without the client's own line for the exit code.
fn lines(output: &str) -> Vec<&str> {
    let head = output.floor_char_boundary(EACH_END);
    let tail = output.floor_char_boundary(output.len().saturating_sub(EACH_END));
    let ends = if head < tail {
        [&output[..head], &output[tail..]]
    } else {
        [output, ""]
    };
    let all = ends.into_iter().flat_map(str::lines).map(str::trim);
    all.filter(|line| line.contains(char::is_alphabetic) && !line.starts_with("Exit code "))
        .collect()
}

#[test]
fn an_error_of_the_surroundings_is_known_and_one_of_the_code_is_not() {
    let line = |output| KnownError::of(output, "/shop").map(|error| error.line);
    let traceback = "Traceback (most recent call last):\n  File \"/shop/db.py\", line 3\n    raise \
                     KeyError(key)\nKeyError: 'DATABASE_URL'";
    let known = [
        (traceback, "KeyError: 'DATABASE_URL'"),
        (
            "psql: error: port 5432 failed: Connection refused",
            "psql: error: port 5432 failed: Connection refused",
        ),
        (
            "thread 'a' panicked at tests/db.rs:5:40:\nDATABASE_URL must be set\n\nfailures:\nerror: test failed",
            "DATABASE_URL must be set",
        ),
        (
            "== ERRORS ==\nE   KeyError: 'DATABASE_URL'\nERROR collecting a.py\n1 error in 0.2s",
            "KeyError: 'DATABASE_URL'",
        ),
        (
            "Exit code 127\nbash: python: command not found",
            "bash: python: command not found",
        ),
        (
            "bash: pnpm: Befehl nicht gefunden",
            "bash: pnpm: Befehl nicht gefunden",
        ),
        (
            "mise ERROR Config file /shop/mise.toml is not trusted.",
            "mise ERROR Config file ./mise.toml is not trusted.",
        ),
    ];
    for (output, expected) in known {
        assert_eq!(line(output).as_deref(), Some(expected));
    }
    let ordinary = [
        "error[E0308]: mismatched types\n --> src/a.rs:3:5\nerror: could not compile `a`",
        "./cart.go:12:3: undefined: tax\nFAIL shop [build failed]",
        "def test_total():\nE   AssertionError: assert 3 == 4\nFAILED test_cart.py::test_total\n1 \
         failed",
        "--- FAIL: TestTotal (0.00s)\nFAIL\nexit status 1",
        "src/a.ts(3,5): error TS2322: Type 'string' is not assignable",
        "cart.py:3: error: Incompatible return value type",
        "thread 'a' panicked at src/a.rs:5:9:\nassertion `left == right` failed\nerror: test failed",
        "Exit code 1",
    ];
    let id = |port| {
        KnownError::of(&format!("Error: connect ECONNREFUSED 127.0.0.1:{port}"), "")
            .unwrap()
            .id
    };
    assert_ne!(id(5432), id(6379));
    for output in ordinary {
        assert_eq!(line(output), None, "{output}");
    }
}
