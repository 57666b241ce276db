//! Why a remote cannot be followed, in words that say what to do, and when it is worth trying again.

use std::fmt::{self, Display};
use std::time::Duration;

use freeboard_core::text::one_line;

use super::protocol::SERVE;

const FIRST_RETRY: Duration = Duration::from_secs(2);
const LAST_RETRY: Duration = Duration::from_secs(120);
/// Servers ban an address after a few refused logins in ten minutes.
const RETRY_A_LOGIN: Duration = Duration::from_secs(600);

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// The program, and the system's reason.
    CannotStart(String, String),
    /// It ended before Freeboard spoke, with this last line.
    Ended(String),
    /// It ended after Freeboard spoke, with this last line.
    Closed(String),
    Silent(Duration),
    Login(String),
    UnknownKey,
    NotInstalled,
    Older,
    /// Its version.
    Newer(String),
    /// Its version.
    Unreadable(String),
}

impl Fault {
    /// From what a command wrote to stderr before it ended.
    pub fn ended(complaint: &str) -> Self {
        let (last, lower) = (last_line(complaint), complaint.to_lowercase());
        if lower.contains(&format!("'{SERVE}'")) && lower.contains("usage: freeboard") {
            Self::Older
        } else if lower.contains("host key verification failed") {
            Self::UnknownKey
        } else if ["permission denied (", "password", "passphrase"]
            .iter()
            .any(|words| lower.contains(words))
        {
            Self::Login(last)
        } else if last.contains("freeboard")
            && ["not found", "no such file"]
                .iter()
                .any(|words| lower.contains(words))
        {
            Self::NotInstalled
        } else {
            Self::Ended(last)
        }
    }

    /// From what a command that is still running has written.
    pub fn silent(complaint: &str, waited: Duration) -> Self {
        Some(Self::ended(complaint))
            .filter(|fault| matches!(fault, Self::Login(_)))
            .unwrap_or(Self::Silent(waited))
    }

    pub fn closed(complaint: &str) -> Self {
        Self::Closed(last_line(complaint))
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
    one_line(
        text.lines()
            .rfind(|line| !line.trim().is_empty())
            .unwrap_or_default(),
        200,
    )
}

impl Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CannotStart(program, why) => write!(out, "`{program}` cannot be started: {why}"),
            Self::Ended(last) if last.is_empty() => write!(
                out,
                "Its command ended without starting Freeboard. It must end in `freeboard`, as `ssh build freeboard` does."
            ),
            Self::Ended(last) => write!(out, "It cannot be reached: {last}"),
            Self::Closed(last) if last.is_empty() => {
                write!(
                    out,
                    "The connection closed. If that happens at once, the command must pass stdin on, as `docker exec -i` does."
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
                    "It wants a password, or refused the key. Set up a login that asks for nothing: {last}"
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
                    "`freeboard` was not found there. Install it, or put its full path in the command."
                )
            }
            Self::Older => write!(
                out,
                "Its Freeboard is too old for this one. Update it there."
            ),
            Self::Newer(version) => {
                write!(
                    out,
                    "Its Freeboard, {}, is too new for this one. Update it here.",
                    one_line(version, 40)
                )
            }
            Self::Unreadable(version) => {
                write!(
                    out,
                    "Its Freeboard, {}, sent something that this one cannot read. Use the same version on both.",
                    one_line(version, 40)
                )
            }
        }
    }
}

impl std::error::Error for Fault {}

#[test]
fn retries_slow_down_to_a_limit_and_a_refused_login_waits_longest() {
    let down = Fault::ended("ssh: connect to host build port 22: Connection refused\n");
    assert_eq!(
        [1, 2, 3, 7, 4_000].map(|failures| down.back_off(failures).as_secs()),
        [2, 4, 8, 120, 120]
    );
    assert_eq!(
        Fault::ended("dev@build: Permission denied (password).\n").back_off(1),
        RETRY_A_LOGIN
    );
}

#[test]
fn a_command_that_ends_in_silence_gets_an_example() {
    assert!(
        Fault::ended("\n")
            .to_string()
            .contains("`ssh build freeboard`")
    );
}
