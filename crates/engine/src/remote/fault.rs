//! Why a remote cannot be followed, in words that say what to do, and when it is worth trying
//! again.

use std::fmt::{self, Display};
use std::time::Duration;

use freeboard_core::text::one_line;

use super::protocol::{LINE_MIB, SERVE};

const FIRST_RETRY: Duration = Duration::from_secs(2);
const LAST_RETRY: Duration = Duration::from_secs(120);
/// Servers ban an address after a few refused logins in ten minutes.
const RETRY_A_LOGIN: Duration = Duration::from_secs(600);
/// The most characters that are shown of a line that the command printed.
const SHOWN_LINE: usize = 200;
/// The most characters that are shown of the other machine's version.
const SHOWN_VERSION: usize = 40;

/// How ssh and sudo say, in lower case, that a login was refused. A banner may well have the bare
/// word "password".
const REFUSALS: [&str; 4] = [
    "permission denied (",
    "too many authentication failures",
    "a password is required",
    "required to read the password",
];

/// Why a remote cannot be followed.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// The system could not start the command's program.
    CannotStart { program: String, reason: String },
    /// The command ended before Freeboard spoke, with this last line.
    Ended(String),
    /// The command ended after Freeboard spoke, with this last line.
    Closed(String),
    /// No answer came in this time.
    Silent(Duration),
    /// The login was refused, or asks for a password, in this line.
    Login(String),
    /// ssh does not know the host's key.
    UnknownKey,
    /// The other machine has no `freeboard` where the command looks.
    NotInstalled,
    /// The other machine speaks an earlier protocol, or none.
    Older,
    /// The other machine speaks a later protocol.
    Newer { version: String },
    /// An answer had the wrong shape.
    Unreadable { version: String },
    /// A line was longer than the protocol allows.
    TooLong,
    /// The other machine could not list its sessions, for this reason.
    NoSnapshot(String),
}

impl Fault {
    /// The fault of a command that ended before Freeboard spoke. Docker reports a missing program
    /// on stdout.
    pub fn ended(stderr: &str, stdout: &str) -> Self {
        let lower = stderr.to_lowercase();
        if lower.contains(&format!("'{SERVE}'")) && lower.contains("usage: freeboard") {
            Self::Older
        } else if lower.contains("host key verification failed") {
            Self::UnknownKey
        } else if misses_freeboard(stderr) || misses_freeboard(stdout) {
            Self::NotInstalled
        } else {
            refused_login(stderr).unwrap_or_else(|| Self::Ended(last_line(stderr)))
        }
    }

    /// The fault of a command that is still running, and has not answered.
    pub fn silent(stderr: &str, waited: Duration) -> Self {
        refused_login(stderr).unwrap_or(Self::Silent(waited))
    }

    /// The fault of a command that ended after Freeboard spoke.
    pub fn closed(stderr: &str) -> Self {
        Self::Closed(last_line(stderr))
    }

    /// How long to wait after this many failures in a row.
    pub fn back_off(&self, failures: u32) -> Duration {
        match self {
            Self::Login(_) => RETRY_A_LOGIN,
            _ => FIRST_RETRY
                .saturating_mul(2u32.saturating_pow(failures.saturating_sub(1)))
                .min(LAST_RETRY),
        }
    }
}

fn last_line(text: &str) -> String {
    let last = text.lines().rfind(|line| !line.trim().is_empty());
    one_line(last.unwrap_or_default(), SHOWN_LINE)
}

/// Whether the output ends by saying that there is no program called `freeboard`.
fn misses_freeboard(output: &str) -> bool {
    let last = output
        .trim_end()
        .lines()
        .next_back()
        .unwrap_or_default()
        .to_lowercase();
    last.contains("freeboard") && (last.contains("not found") || last.contains("no such file"))
}

/// The fault, if stderr has a refusal of the login or ends with a prompt for a password.
fn refused_login(stderr: &str) -> Option<Fault> {
    let is_refusal = |line: &&str| {
        let line = line.to_lowercase();
        REFUSALS.iter().any(|words| line.contains(words))
    };
    if let Some(line) = stderr.lines().rfind(is_refusal) {
        return Some(Fault::Login(one_line(line, SHOWN_LINE)));
    }
    let last = last_line(stderr);
    let lower = last.to_lowercase();
    let is_prompt =
        last.ends_with(':') && (lower.contains("password") || lower.contains("passphrase"));
    is_prompt.then_some(Fault::Login(last))
}

impl Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CannotStart { program, reason } => {
                write!(out, "`{program}` cannot be started: {reason}")
            }
            Self::Ended(last) if last.is_empty() => write!(
                out,
                "Its command ended without starting Freeboard. It must end in `freeboard`, as `ssh \
                 build freeboard` does."
            ),
            Self::Ended(last) => write!(out, "It cannot be reached: {last}"),
            Self::Closed(last) if last.is_empty() => {
                write!(
                    out,
                    "The connection closed. If that happens at once, the command must pass stdin \
                     on, as `docker exec -i` does."
                )
            }
            Self::Closed(last) => write!(out, "The connection closed: {last}"),
            Self::Silent(waited) => write!(
                out,
                "It did not answer within {} seconds.",
                waited.as_secs()
            ),
            Self::Login(last) => {
                write!(
                    out,
                    "It wants a password, or refused the key. Set up a login that asks for \
                     nothing: {last}"
                )
            }
            Self::UnknownKey => {
                write!(
                    out,
                    "Its host key is new or has changed. Connect once in a terminal to check it."
                )
            }
            Self::NotInstalled => {
                write!(
                    out,
                    "`freeboard` was not found there. Install it, or put its full path in the \
                     command."
                )
            }
            Self::Older => write!(
                out,
                "Its Freeboard is too old for this one. Update it there."
            ),
            Self::TooLong => write!(
                out,
                "It sent a line of over {LINE_MIB} MiB, which Freeboard never does. Check what its \
                 command runs."
            ),
            Self::NoSnapshot(reason) => write!(
                out,
                "It could not list its sessions: {}",
                one_line(reason, SHOWN_LINE)
            ),
            Self::Newer { version } => {
                write!(
                    out,
                    "Its Freeboard, {}, is too new for this one. Update it here.",
                    one_line(version, SHOWN_VERSION)
                )
            }
            Self::Unreadable { version } => {
                write!(
                    out,
                    "Its Freeboard, {}, sent something that this one cannot read. Use the same \
                     version on both.",
                    one_line(version, SHOWN_VERSION)
                )
            }
        }
    }
}

impl std::error::Error for Fault {}

#[test]
fn retries_slow_down_to_a_limit_and_a_refused_login_waits_longest() {
    let down = Fault::ended(
        "ssh: connect to host build port 22: Connection refused\n",
        "",
    );
    assert_eq!(
        [1, 2, 3, 7, 4_000].map(|failures| down.back_off(failures).as_secs()),
        [2, 4, 8, 120, 120]
    );
    assert_eq!(
        Fault::ended("dev@build: Permission denied (password).\n", "").back_off(1),
        RETRY_A_LOGIN
    );
}

#[test]
fn a_command_that_ends_in_silence_gets_an_example() {
    assert!(
        Fault::ended("\n", "Welcome")
            .to_string()
            .contains("`ssh build freeboard`")
    );
}

#[test]
fn too_many_keys_is_a_refused_login() {
    let stderr = "Received disconnect from 10.0.0.7 port 22:2: Too many authentication failures\r\n\
                  Disconnected from 10.0.0.7 port 22\r\n";
    assert_eq!(Fault::ended(stderr, "").back_off(1), RETRY_A_LOGIN);
}

#[test]
fn a_banner_about_passwords_does_not_hide_the_real_failure() {
    let banner = "Never share your password or passphrase.\n";
    let missing = format!("{banner}bash: line 1: freeboard: command not found\n");
    assert_eq!(Fault::ended(&missing, ""), Fault::NotInstalled);
    let full = format!("{banner}No space left on device\n");
    assert_eq!(
        Fault::ended(&full, ""),
        Fault::Ended("No space left on device".into())
    );
    assert_eq!(
        Fault::silent(banner, FIRST_RETRY),
        Fault::Silent(FIRST_RETRY)
    );
}
