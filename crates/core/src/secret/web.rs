//! Secrets that their place in an address or an HTTP header gives away.

use super::value::{Value, is_stand_in, is_wordy};
use super::{Span, Word, head};

/// How far an address or a header is read, in bytes.
const LONGEST_LINE: usize = 2_000;
/// A shorter name before an `@` is a user's, and not a token.
const SHORTEST_TOKEN: usize = 20;
/// The shortest credential that follows `Bearer` or `Basic`.
const SHORTEST_CREDENTIAL: usize = 12;

/// The credential that follows this word, which is an address's scheme or host, or a word of a
/// header.
pub fn credential_after(word: &Word) -> Option<Span> {
    if word.after().starts_with("://") {
        return login(word.text, word.end + "://".len());
    }
    match word.spelling {
        "hooks.slack.com" => webhook(word, &["/services/", "/workflows/", "/triggers/"]),
        "discord.com" | "discordapp.com" => webhook(word, &["/api/webhooks/"]),
        "Cookie" | "cookie" | "Set-Cookie" | "set-cookie" => cookies(word),
        "Bearer" | "bearer" | "Basic" => authorization(word),
        _ => None,
    }
}

/// The secret before the `@` of an address: a password, which may hold a `/`, or a token in the
/// place of a name.
fn login(text: &str, start: usize) -> Option<Span> {
    let rest = head(&text[start..], LONGEST_LINE);
    let address = rest
        .split(|c: char| c.is_whitespace() || "\"'`".contains(c))
        .next()?;
    let login = &address[..address.rfind('@')?];
    let end = start + login.len();
    let Some((name, password)) = login.split_once(':') else {
        let is_token = login.len() >= SHORTEST_TOKEN && !login.contains('/') && !is_wordy(login);
        return is_token.then_some(start..end);
    };
    let is_port = password
        .split_once(['/', '?'])
        .is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    let is_example = name.starts_with("user") && matches!(password, "pass" | "password");
    if name.contains('/')
        || is_example
        || is_port
        || is_stand_in(password)
        || is_stand_in_name(name)
    {
        return None;
    }
    Some(end - password.len()..end)
}

/// In `${USER:-app}:${PASSWORD}`, the first colon is the shell's.
fn is_stand_in_name(name: &str) -> bool {
    name.starts_with("${") && !name.ends_with('}')
}

/// All that follows one of `paths` on a webhook's host is its credential.
fn webhook(host: &Word, paths: &[&str]) -> Option<Span> {
    let path = paths.iter().find(|path| host.after().starts_with(*path))?;
    let value = Value::at(host.text, host.end + path.len())?;
    (!is_stand_in(value.text)).then_some(value.span)
}

/// All of a cookie header after the first cookie's name.
fn cookies(header: &Word) -> Option<Span> {
    let pairs = header.after().strip_prefix(':')?.trim_start_matches(' ');
    let start = header.text.len() - pairs.len();
    let line = head(pairs, LONGEST_LINE)
        .split(['\n', '"', '\'', '`'])
        .next()?;
    let length = line
        .split_inclusive(' ')
        .take_while(|pair| pair.contains('='))
        .map(str::len)
        .sum();
    let (name, values) = line[..length].trim_end().split_once('=')?;
    let start = start + name.len() + 1;
    values
        .starts_with(char::is_alphanumeric)
        .then_some(start..start + values.len())
}

/// What follows the scheme of an `Authorization` header.
fn authorization(scheme: &Word) -> Option<Span> {
    scheme.after().strip_prefix(' ')?;
    let value = Value::at(scheme.text, scheme.end + 1)?;
    let is_header = scheme.before().ends_with("uthorization: ");
    let is_random = !is_wordy(value.text) || value.text.ends_with(|c: char| c.is_ascii_digit());
    let is_credential = (is_header || is_random) && value.text.len() >= SHORTEST_CREDENTIAL;
    (is_credential && !is_stand_in(value.text)).then_some(value.span)
}
