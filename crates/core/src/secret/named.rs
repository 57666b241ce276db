//! Secrets that the name before them gives away: `DB_PASSWORD=…`, `"apiKey": "…"`, `--token …`,
//! "the password is …".
//!
//! Code and prose use the same names for variables, types and talk about secrets. So what counts as
//! a secret depends on how sure the name is, and on what joins it to the value.

use super::value::{Value, is_stand_in, is_wordy};
use super::{Span, Word};

/// A shorter value is a count, a flag or an ordinary word far more often than a secret.
const SHORTEST_SECRET: usize = 6;
/// The shortest key that a name which may mean anything, or a mere space, is enough to give away.
const SHORTEST_KEY: usize = 10;

const PASSWORD_NAMES: [&str; 6] = [
    "password",
    "passwd",
    "passphrase",
    "passwort",
    "kennwort",
    "senha",
];
const SECRET_NAMES: [&str; 5] = [
    "secret",
    "token",
    "credential",
    "credentials",
    "secret_key_base",
];
/// The sorts of key that open something. Others, such as `sort_key`, mostly name something.
const KEY_SORTS: [&str; 12] = [
    "api",
    "secret",
    "private",
    "access",
    "signing",
    "encryption",
    "master",
    "license",
    "auth",
    "service",
    "account",
    "subscription",
];
/// Types and adjectives that follow a name in code and prose.
const DESCRIPTIONS: [&str; 14] = [
    "string",
    "boolean",
    "number",
    "required",
    "optional",
    "undefined",
    "argon2",
    "argon2id",
    "sha256",
    "sha512",
    "base64",
    "base64-encoded",
    "pbkdf2",
    "oauth2",
];

/// What a name says of its value.
#[derive(Clone, Copy, PartialEq)]
enum Name {
    /// It is a password, which may be an ordinary word.
    Password,
    /// It is a key or a token.
    Secret,
    /// It is a secret only if it looks like one.
    Perhaps,
}

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq)]
enum Joint {
    /// `NAME=value` or `<name>value`, as shells, addresses and settings files have it.
    Tight,
    /// `name: value` or `name = value`, as settings files have it, and code too.
    Spaced,
    /// `--name value`.
    Flag,
    /// "name is value", or `"NAME", "value"`.
    Told,
    /// Only a space.
    Space,
}

/// The value after this word, if the word is a name that makes it a secret.
pub fn value_after(word: &Word) -> Option<Span> {
    let name = name_of(word)?;
    let (joint, rest) = joint_after(word)?;
    let mut value = Value::at(word.text, word.text.len() - rest.len())?;
    if word.before().ends_with(['?', '&']) {
        // In an address, the next parameter ends the value.
        value.text = value.text.split('&').next()?;
        value.span.end = value.span.start + value.text.len();
    }
    let pair = Pair {
        word,
        name,
        joint,
        value,
    };
    pair.is_secret().then_some(pair.value.span)
}

fn name_of(word: &Word) -> Option<Name> {
    let spelling = word.spelling;
    if let Some(name) = name_by_ending(spelling) {
        return Some(name);
    }
    let after = word.after();
    match spelling {
        // SQL has `IDENTIFIED BY 'password'`.
        "BY" | "by" if ends_with(word.before(), "identified ") => Some(Name::Password),
        "--pass" | "--pw" | "-pass" | "-storepass" | "-keypass" | "requirepass"
        | "--requirepass" => Some(Name::Password),
        _ if !after.starts_with(['=', ':', '"']) => None,
        "Pwd" | "pwd" | "pass" | "PASS" if after.starts_with('=') => Some(Name::Password),
        "sig" | "sessionid" | "SharedAccessSignature" | "X-Amz-Signature" | "_auth"
            if after.starts_with('=') =>
        {
            Some(Name::Secret)
        }
        "auth" | "Authorization" => Some(Name::Perhaps),
        _ if ["secret", "password", "token", "_key_"]
            .iter()
            .any(|part| contains(spelling, part)) =>
        {
            Some(Name::Perhaps)
        }
        _ => None,
    }
}

fn name_by_ending(name: &str) -> Option<Name> {
    // Every word of the text comes here, and most can be ruled out by their last two letters.
    let [.., second_last, last] = name.as_bytes() else {
        return None;
    };
    let letters = [second_last.to_ascii_lowercase(), last.to_ascii_lowercase()];
    if !matches!(
        &letters,
        b"rd"
            | b"wd"
            | b"se"
            | b"rt"
            | b"ha"
            | b"et"
            | b"en"
            | b"al"
            | b"ls"
            | b"ey"
            | b"ss"
            | b"pw"
            | b"th"
            | b"at"
    ) {
        return None;
    }
    if PASSWORD_NAMES.iter().any(|ending| ends_with(name, ending)) {
        Some(Name::Password)
    } else if SECRET_NAMES.iter().any(|ending| ends_with(name, ending)) {
        Some(Name::Secret)
    } else if ends_with(name, "key") {
        let sort = name[..name.len() - "key".len()].trim_end_matches(['_', '-']);
        if ends_with(sort, "pub") || ends_with(sort, "public") {
            return None;
        }
        let opens = KEY_SORTS.iter().any(|known| ends_with(sort, known));
        Some(if opens { Name::Secret } else { Name::Perhaps })
    } else if ["_PASS", "_PWD", "_PW", "SSHPASS", "db_pass", "db_pwd"]
        .iter()
        .any(|ending| name.ends_with(ending))
    {
        Some(Name::Password)
    } else if ["_AUTH", "_PAT"]
        .iter()
        .any(|ending| name.ends_with(ending))
    {
        Some(Name::Secret)
    } else if ["_pass", "_pwd"]
        .iter()
        .any(|ending| name.ends_with(ending))
    {
        Some(Name::Perhaps)
    } else {
        None
    }
}

/// Whether `text` ends with `ending`, in any case.
fn ends_with(text: &str, ending: &str) -> bool {
    let mut pairs = text.bytes().rev().zip(ending.bytes().rev());
    text.len() >= ending.len() && pairs.all(|(byte, wanted)| byte.to_ascii_lowercase() == wanted)
}

/// Whether `text` holds `part`, in any case.
fn contains(text: &str, part: &str) -> bool {
    text.as_bytes()
        .windows(part.len())
        .any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

/// What joins the name to a value, and the text from that value on.
fn joint_after<'a>(name: &Word<'a>) -> Option<(Joint, &'a str)> {
    let after = name.after();
    if name.before().ends_with('<') {
        return Some((Joint::Tight, after.strip_prefix('>')?));
    }
    // The name may be quoted, an index, or bold.
    let closed = after.trim_start_matches(['"', '\'', '\\', '`', ']', '*']);
    let spaced = closed.trim_start_matches([' ', '\t']);
    if spaced.starts_with("::") || spaced.starts_with("==") {
        return None;
    }
    // `${NAME:-default}` gives a value too, and `${NAME:?message}` does not.
    if name.before().ends_with("${") {
        return Some((Joint::Tight, after.strip_prefix(":-")?));
    }
    if let Some(rest) = [":=", "=>", "=", ":"]
        .iter()
        .find_map(|sign| spaced.strip_prefix(sign))
    {
        let value = rest
            .strip_prefix("** ")
            .unwrap_or(rest)
            .trim_start_matches([' ', '\t']);
        let is_tight = after.starts_with('=') && value.len() == rest.len();
        return Some((
            if is_tight {
                Joint::Tight
            } else {
                Joint::Spaced
            },
            value,
        ));
    }
    if let Some(rest) = closed.strip_prefix(" is ") {
        return Some((Joint::Told, rest));
    }
    if let Some(rest) = after.strip_prefix("\", ") {
        let is_variable =
            !name.spelling.contains(char::is_lowercase) || name.spelling.starts_with('-');
        return (is_variable && rest.starts_with('"')).then_some((Joint::Told, rest));
    }
    let rest = after.strip_prefix(' ')?;
    let is_flag = name.spelling.starts_with('-');
    Some((if is_flag { Joint::Flag } else { Joint::Space }, rest))
}

/// A telling name and the value after it.
struct Pair<'a> {
    word: &'a Word<'a>,
    name: Name,
    joint: Joint,
    value: Value<'a>,
}

impl Pair<'_> {
    fn is_secret(&self) -> bool {
        let value = self.value.text;
        if value.len() < SHORTEST_SECRET
            || is_stand_in(value)
            || self.is_description()
            || self.is_code()
        {
            return false;
        }
        let is_count = value
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b"_.".contains(&byte));
        let is_random = !is_wordy(value) && !value.contains(' ');
        let is_odd =
            is_random || value.contains(|c: char| c.is_ascii_digit() || "!@#%^&".contains(c));
        let is_key = is_random && value.len() >= SHORTEST_KEY;
        match (self.name, self.joint) {
            (Name::Password, Joint::Tight) => true,
            (Name::Password, Joint::Spaced) => {
                is_odd || self.value.quoted || !self.goes_on_as_a_sentence()
            }
            (Name::Password, Joint::Flag) => {
                is_odd || self.value.quoted || !self.is_talk_of_a_flag()
            }
            (Name::Password, Joint::Told) => is_odd || self.is_in_plain_quotes(),
            (Name::Password, Joint::Space) => {
                (is_odd && !self.is_branch_or_file()) || self.is_in_single_quotes()
            }
            (Name::Secret, _) if is_count => false,
            (Name::Secret, Joint::Tight) => true,
            (Name::Secret, Joint::Spaced) => is_odd || (self.value.quoted && self.is_setting()),
            (Name::Secret, Joint::Flag | Joint::Told) => is_odd,
            (Name::Secret, Joint::Space) => is_key && !self.is_branch_or_file(),
            (Name::Perhaps, Joint::Space) => false,
            (Name::Perhaps, _) => is_key && !value.contains(['/', ':']),
        }
    }

    /// The text after the value and its closing quote.
    fn rest(&self) -> &str {
        let rest = &self.word.text[self.value.span.end..];
        if self.value.quoted { &rest[1..] } else { rest }
    }

    fn is_in_single_quotes(&self) -> bool {
        self.value.quoted
            && self.word.text[self.value.span.end..].starts_with('\'')
            && !self.value.text.starts_with(' ')
    }

    /// Backticks mark code, and the other quotes mark a text.
    fn is_in_plain_quotes(&self) -> bool {
        self.value.quoted
            && !self.word.text[self.value.span.end..].starts_with('`')
            && name_by_ending(self.value.text).is_none()
    }

    /// Whether the name is a variable of the environment, such as `JWT_SECRET`, or the value is a
    /// phrase.
    fn is_setting(&self) -> bool {
        let is_constant = !self.value.text.contains(char::is_lowercase);
        !is_constant
            && (!self.word.spelling.contains(char::is_lowercase) || self.value.text.contains(' '))
    }

    /// `fix/auth-token 1f26dab` is a branch and its commit.
    fn is_branch_or_file(&self) -> bool {
        let name = self.word.spelling;
        !name.contains(['_', '.']) && (name.contains('-') || self.word.before().ends_with('/'))
    }

    /// "Never store the password: hash it" goes on with a word in lower case, perhaps after a
    /// number.
    fn goes_on_as_a_sentence(&self) -> bool {
        let Some(rest) = self.rest().strip_prefix(' ') else {
            return false;
        };
        let after_number = rest
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .strip_prefix(' ');
        after_number.unwrap_or(rest).starts_with(char::is_lowercase)
    }

    /// "The --password option" talks of the flag.
    fn is_talk_of_a_flag(&self) -> bool {
        ["option", "argument", "parameter", "switch"]
            .iter()
            .any(|word| self.value.text.starts_with(word))
    }

    /// Whether the value says what the secret is like or where it is kept: `string`, `8-character`,
    /// `/run/secrets/db`.
    fn is_description(&self) -> bool {
        let value = self.value.text;
        let word = value.trim_end_matches(['!', '?', ':']);
        let is_measure = value.split_once('-').is_some_and(|(count, unit)| {
            count.parse::<u8>().is_ok() && unit.starts_with(char::is_lowercase)
        });
        let is_place = ["/", "./", "../", "~/", "http://", "https://", "--"]
            .iter()
            .any(|start| value.starts_with(start));
        DESCRIPTIONS
            .iter()
            .any(|known| word.eq_ignore_ascii_case(known))
            || word.eq_ignore_ascii_case(self.word.spelling) && self.joint == Joint::Spaced
            || ((is_measure || is_place) && is_wordy(value))
    }

    /// Whether the value is an expression or a type: `config.key`, `getToken()`, `Uint8Array`,
    /// `token,`.
    fn is_code(&self) -> bool {
        if self.value.quoted {
            return false;
        }
        let value = self.value.text.trim_start_matches(['&', '*', '!']);
        let end = value.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let (first, tail) = value.split_at(end.unwrap_or(value.len()));
        if !first.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            return false;
        }
        // Only a shell or a settings file has `NAME=value` with a name in capitals.
        let may_be_code =
            self.joint != Joint::Tight || self.word.spelling.contains(char::is_lowercase);
        let after_path = value.trim_start_matches(|c: char| {
            c.is_ascii_lowercase() || c.is_ascii_digit() || "_.".contains(c)
        });
        if may_be_code && after_path.starts_with('(') {
            return true;
        }
        if !is_wordy(value) {
            return false;
        }
        let is_call = ["(", "[", "<", "::", "->"]
            .iter()
            .any(|sign| tail.contains(sign));
        let is_field = ["?.", "!.", "."].iter().any(|dot| tail.starts_with(dot))
            && (!first.starts_with(char::is_uppercase) || name_by_ending(value).is_some());
        if may_be_code && (is_call || is_field) {
            return true;
        }
        // People end their passwords with digits, and seldom their variables.
        if !tail.is_empty() || first.ends_with(|c: char| c.is_ascii_digit()) {
            return false;
        }
        let is_argument = self.rest().starts_with([',', ')']);
        let is_camel_case =
            first[1..].contains(char::is_uppercase) && first.contains(char::is_lowercase);
        match self.joint {
            Joint::Tight => may_be_code && (is_argument || name_by_ending(first).is_some()),
            Joint::Spaced => {
                is_argument
                    || is_camel_case
                    || self.rest().starts_with(';')
                    || name_by_ending(first).is_some()
            }
            Joint::Flag => !first.contains(char::is_lowercase),
            Joint::Told | Joint::Space => is_camel_case,
        }
    }
}
