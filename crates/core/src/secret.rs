//! Masks anything shaped like a credential.
//!
//! The `leakguard` crate knows the formats of vendors' keys. The rules here add the secrets that only their place gives
//! away: the value of a telling name, a password in an address or on a command line, and long random strings.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use leakguard::{Kind, Redactor};

const MASK: &str = "[masked]";

static FORMATS: LazyLock<Redactor> = LazyLock::new(|| {
    // Personal details, such as mail addresses, are the user's words and stay.
    let personal = [
        Kind::Email,
        Kind::CreditCard,
        Kind::IpV4,
        Kind::IpV6,
        Kind::UsSsn,
        Kind::MacAddress,
        Kind::Iban,
    ];
    let others = [
        Kind::PhoneNumber,
        Kind::UrlCredentials,
        Kind::AzureConnectionString,
    ];
    personal
        .iter()
        .chain(&others)
        .fold(Redactor::new(), |formats, kind| formats.without(kind))
});

/// Keys that `leakguard` does not know, and the looser forms of some that it does.
const PREFIXES: &str =
    "sk- whsec_ glpat- xapp- ya29. npm_ pypi- hf_ dop_v1_ SG. eyJ shpat_ ghp_ xox AKIA AIza";

/// A line with none of these and no long word has no secret, and is skipped.
static SIGNS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let signs = "pass pwd _pw secret token key credential bearer basic :// cookie sig= signature session hooks curl mysql \
                 mariadb login redis-cli -p -u kennwort senha";
    AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .prefilter(false)
        .build(signs.split(' '))
        .ok()
});

/// The shortest word that can be a key by its look alone.
const LONG_WORD: usize = 16;

const PASSWORDS: [&str; 6] = [
    "password",
    "passwd",
    "passphrase",
    "passwort",
    "kennwort",
    "senha",
];
const SECRETS: [&str; 5] = ["secret", "token", "apikey", "credential", "credentials"];
const NO_VALUES: &str =
    "string boolean number required optional undefined argon2 sha256 sha512 base64 pbkdf2 oauth2";

/// The sorts of key that open something. Others, such as `sort_key`, mostly name something.
const KEYS: [&str; 11] = [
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
];

/// Programs that take a password on their command line, each with its flag.
const FLAGS: [(&str, &str); 7] = [
    ("curl", "-u"),
    ("curl", "--user"),
    ("mysql", "-p"),
    ("mariadb", "-p"),
    ("sshpass", "-p"),
    (" login", "-p"),
    ("redis-cli", "-a"),
];

/// The rest of such an address is the credential.
const WEBHOOKS: [&str; 4] = [
    "hooks.slack.com/services/",
    "hooks.slack.com/workflows/",
    "hooks.slack.com/triggers/",
    "discord.com/api/webhooks/",
];

#[derive(Clone, Copy, PartialEq)]
enum Name {
    Password,
    Secret,
    /// It stands for a secret only where the value is no ordinary name.
    Perhaps,
}

pub fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = String::new();
    let (mut copied, mut position) = (0, 0);
    while position < text.len() {
        let end = text[position..]
            .find('\n')
            .map_or(text.len(), |at| position + at + 1);
        let line = &text[position..end];
        let signed = SIGNS.as_ref().is_none_or(|signs| signs.is_match(line));
        if signed || has_long_word(line) {
            let mut before: [Range<usize>; 2] = [position..position, position..position];
            while let Some(token) = next_token(text, position).filter(|token| token.start < end) {
                position = token.end;
                let secret = (signed || token.len() >= LONG_WORD / 2)
                    .then(|| secret_at(text, &token, &before));
                if let Some(secret) = secret.flatten().filter(|secret| secret.start >= copied) {
                    masked.push_str(&text[copied..secret.start]);
                    masked.push_str(MASK);
                    (copied, position) = (secret.end, secret.end.max(position));
                }
                before = [before[1].clone(), token.start..position];
            }
        }
        position = position.max(end);
    }
    if copied == 0 {
        text.into()
    } else {
        (masked + &text[copied..]).into()
    }
}

fn in_token(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'+')
}

fn has_long_word(line: &str) -> bool {
    // Looking back from the end of each window skips most bytes.
    let mut start = 0;
    while let Some(window) = line.as_bytes().get(start..start + LONG_WORD) {
        let Some(gap) = window.iter().rposition(|byte| !(b'!'..0x80).contains(byte)) else {
            return true;
        };
        start += gap + 1;
    }
    false
}

fn next_token(text: &str, from: usize) -> Option<Range<usize>> {
    let start = from + text.as_bytes()[from..].iter().position(in_token)?;
    Some(
        start
            ..start
                + text.as_bytes()[start..]
                    .iter()
                    .take_while(|byte| in_token(byte))
                    .count(),
    )
}

fn secret_at(
    text: &str,
    token: &Range<usize>,
    [earlier, last]: &[Range<usize>; 2],
) -> Option<Range<usize>> {
    let word = text[token.clone()].trim_end_matches('.');
    let rest = &text[token.start..];
    if word == "-----BEGIN"
        && rest
            .lines()
            .next()
            .is_some_and(|line| line.contains("PRIVATE KEY"))
    {
        let close = rest
            .find("-----END")
            .and_then(|end| Some(end + 8 + rest[end + 8..].find("-----")? + 5));
        return close
            .or_else(|| cut_key_length(rest))
            .map(|length| token.start..token.start + length);
    }
    let gap = &text[last.end..token.start];
    if let Some(login) = gap
        .starts_with("://")
        .then(|| login_at(text, last.end + 3))
        .flatten()
    {
        return Some(login);
    }
    if gap.starts_with(':')
        && text[last.clone()].to_ascii_lowercase().ends_with("cookie")
        && is_assigned(text, token)
    {
        let line = rest.split(['\n', '"', '\'', '`']).next().unwrap_or(rest);
        let pairs = line
            .split_inclusive(' ')
            .take_while(|pair| pair.contains('='))
            .map(str::len)
            .sum();
        return Some(token.end + 1..token.start + line[..pairs].trim_end().len());
    }
    if let Some(hook) = WEBHOOKS.iter().find(|hook| rest.starts_with(*hook)) {
        return value_at(text, token.start + hook.len());
    }
    if let Some(argument) = word
        .starts_with('-')
        .then(|| password_argument(text, token))
        .flatten()
    {
        return Some(argument);
    }
    if let Some(length) = key_length(word, rest) {
        return Some(token.start..token.start + length);
    }
    let sign = gap
        .find(['=', ':'])
        .filter(|_| gap.len() <= 6 && !gap.contains('\n'));
    if gap == "::" {
        return None;
    }
    let name = match &text[last.clone()] {
        "Bearer" | "bearer" | "Basic" => {
            Some(Name::Secret).filter(|_| gap == " " && word.len() >= 12)
        }
        "sig" | "sessionid" | "SharedAccessSignature" | "X-Amz-Signature" if gap == "=" => {
            Some(Name::Secret)
        }
        "Pwd" | "pwd" if gap == "=" => Some(Name::Password),
        "is" if gap.len() <= 3 => name_of(&text[earlier.clone()]),
        name if sign.is_some() || (gap.len() <= 2 && !gap.contains(['/', '\n'])) => name_of(name),
        _ => None,
    }?;
    let lead = gap[sign.map_or(0, |sign| sign + 1)..].trim_start_matches([' ', '=', '>', '*', '`']);
    let quoted = lead.starts_with(['"', '\'']) && !lead.contains(' ');
    let opens_value = quoted || lead.chars().all(|c| "$!@#%^&~".contains(c));
    if gap.ends_with(['{', '<', '[']) || gap.ends_with("$(") {
        return None;
    }
    let range = value_at(text, token.start - if opens_value { lead.len() } else { 0 })?;
    let value = &text[range.clone()];
    // Prose also has "the token is missing" and "token: string"; a bare word counts only in `NAME=value`.
    let odd = value.contains(|c: char| c.is_ascii_digit() || "!@#%^&".contains(c));
    let count = value.bytes().all(|byte| byte.is_ascii_digit());
    let stated = sign.is_some() || (quoted && &text[last.clone()] == "is");
    // "Never store the password: hash it" goes on as a sentence, which a value does not.
    let runs_on = !quoted && gap.ends_with(": ") && is_sentence(&text[range.end..]);
    let secret = match name {
        Name::Password => odd || (stated && !runs_on),
        Name::Secret => {
            (odd || gap.starts_with('=') || (quoted && stated && value.contains(' '))) && !count
        }
        Name::Perhaps => (stated || &text[last.clone()] == "is") && !is_wordy(value),
    };
    let is_prose = !quoted
        && gap.ends_with(' ')
        && is_no_value(&text[last.clone()], gap, value, &text[range.end..]);
    (value.len() >= 6 && secret && !is_prose).then_some(range)
}

/// The length of a private key that has no end, up to its last line. `None` where its first line is only mentioned.
fn cut_key_length(text: &str) -> Option<usize> {
    // The room for the first line, or for a line break with its number.
    const GAP: usize = 150;
    let is_header = |line: &&str| {
        ["Version:", "Comment:", "Proc-Type:", "DEK-Info:"]
            .iter()
            .any(|name| line.starts_with(name))
    };
    let headers = text
        .split_inclusive('\n')
        .skip(1)
        .take_while(is_header)
        .map(str::len)
        .sum();
    let (mut end, mut position) = (None, 0);
    for run in text
        .as_bytes()
        .split(|byte| !byte.is_ascii_alphanumeric() && !b"+/=".contains(byte))
    {
        if position > end.unwrap_or(0).max(headers) + GAP {
            break;
        }
        end = (run.len() >= 32).then_some(position + run.len()).or(end);
        position += run.len() + 1;
    }
    end
}

/// Whether a word in lower case comes next, perhaps after a number.
fn is_sentence(rest: &str) -> bool {
    let Some(rest) = rest.strip_prefix(' ') else {
        return false;
    };
    let counted = rest
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .strip_prefix(' ');
    counted.unwrap_or(rest).starts_with(char::is_lowercase)
}

/// A type, an expression or the name of a method, which code and prose put where a secret could stand.
fn is_no_value(before: &str, gap: &str, value: &str, after: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_path = value
        .chars()
        .all(|c| c.is_ascii_alphabetic() || "._(".contains(c));
    let is_field = |(_, field): (&str, &str)| after.starts_with(';') || name_of(field).is_some();
    let is_code = gap.contains('=')
        && is_path
        && (value.contains('(') || value.rsplit_once('.').is_some_and(is_field));
    let is_listed = |word: &str| {
        lower
            .strip_prefix(word)
            .is_some_and(|rest| ["", "id", "!", "-encoded"].contains(&rest))
    };
    // "The secret prod-db-v2" names one, and "a password 8-character minimum" describes one.
    let is_measure = |(count, unit): (&str, &str)| {
        count.parse::<u8>().is_ok() && unit.chars().all(char::is_lowercase)
    };
    let is_name = name_of(before) == Some(Name::Secret) && value.contains('-') && is_wordy(value);
    let is_told = gap == " "
        && !before.starts_with('-')
        && (is_name || value.split_once('-').is_some_and(is_measure));
    is_code || NO_VALUES.split(' ').any(is_listed) || is_told
}

fn is_assigned(text: &str, name: &Range<usize>) -> bool {
    text[name.end..]
        .strip_prefix('=')
        .is_some_and(|value| value.starts_with(char::is_alphanumeric))
}

/// The secret before the `@` of an address: a password, which may hold a `/`, or a token in the place of a name.
fn login_at(text: &str, start: usize) -> Option<Range<usize>> {
    let address = text[start..text.floor_char_boundary(start + 1_000)]
        .split_whitespace()
        .next()?;
    let login = &address[..address.rfind('@')?];
    match login.split_once(':') {
        Some((name, password)) => {
            let is_port = password
                .split_once(['/', '?'])
                .is_some_and(|(port, _)| port.parse::<u16>().is_ok());
            (!name.contains('/') && !is_port && !password.is_empty())
                .then(|| start + name.len() + 1..start + login.len())
        }
        None => (login.len() >= 20 && !login.contains('/') && !is_wordy(login))
            .then(|| start..start + login.len()),
    }
}

/// The length of the key that `rest` starts with. `word` is its first token; base64 and some formats go on past that.
fn key_length(word: &str, rest: &str) -> Option<usize> {
    if word.len() >= LONG_WORD && (has_known_prefix(word) || looks_random(word)) {
        let base64 = rest
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte))
            .count();
        return Some(if rest[..base64].ends_with('=') {
            base64.max(word.len())
        } else {
            word.len()
        });
    }
    let numbered = word.len() >= 8 && rest[word.len()..].starts_with(':');
    let unspaced = (word.len() >= LONG_WORD || numbered).then(|| {
        rest[..rest.floor_char_boundary(4_000)]
            .split_whitespace()
            .next()
    })??;
    FORMATS
        .find(unspaced)
        .first()
        .filter(|found| found.start == 0)
        .map(|found| found.end)
}

/// Up to its closing quote, or else to a space. A variable's name is no value.
fn value_at(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..text.floor_char_boundary(start + 4_000)];
    let inside = rest.trim_start_matches(['"', '\'']);
    let closed = rest
        .chars()
        .next()
        .filter(|_| inside.len() < rest.len())
        .and_then(|quote| inside.lines().next()?.find(quote));
    let bare = || {
        inside
            .split(|c: char| c.is_whitespace() || "\"'`,;)".contains(c))
            .next()
            .unwrap_or_default()
    };
    let value = closed.map_or_else(|| bare().trim_end_matches('.'), |end| &inside[..end]);
    let variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name
                .bytes()
                .all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
            || name
                .bytes()
                .all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    });
    let start = start + rest.len() - inside.len();
    (!value.is_empty() && !variable).then_some(start..start + value.len())
}

/// `curl -u name:password`, `mysql -pPASSWORD`.
fn password_argument(text: &str, flag: &Range<usize>) -> Option<Range<usize>> {
    let before = &text[text.ceil_char_boundary(flag.start.saturating_sub(300))..flag.start];
    let command = || before.rsplit(['|', ';', '&', '`']).next().unwrap_or(before);
    let own = |program: &str| {
        command()
            .rsplit_once(program)
            .is_some_and(|(_, since)| !since.replace("\\\n", "").contains('\n'))
    };
    let (program, name) = FLAGS
        .iter()
        .find(|(program, name)| text[flag.clone()].starts_with(name) && own(program))?;
    let after = flag.start + name.len();
    // After a space, MySQL's next word is the database.
    let joined = matches!(*program, "mysql" | "mariadb");
    let value = value_at(
        text,
        if joined {
            after
        } else {
            text[after..].starts_with([' ', '=']).then_some(after + 1)?
        },
    )?;
    let name = if *program == "curl" {
        text[value.clone()].find(':')? + 1
    } else {
        0
    };
    let secret = value.start + name..value.end;
    value_at(&text[..secret.end], secret.start)
        .filter(|_| !text[secret.start..].starts_with(['<', '[']))
        .and(Some(secret))
}

fn has_known_prefix(word: &str) -> bool {
    let unwordly = word
        .bytes()
        .skip(2)
        .any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    (unwordly || word.len() >= 32) && PREFIXES.split(' ').any(|prefix| word.starts_with(prefix))
}

fn name_of(name: &str) -> Option<Name> {
    let ends = |text: &str, end: &str| {
        text.len() >= end.len()
            && text.as_bytes()[text.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
    };
    if PASSWORDS.iter().any(|end| ends(name, end)) {
        return Some(Name::Password);
    }
    if SECRETS.iter().any(|end| ends(name, end)) {
        return Some(Name::Secret);
    }
    if ends(name, "key") {
        let sort = name[..name.len() - 3].trim_end_matches(['_', '-']);
        return Some(if KEYS.iter().any(|key| ends(sort, key)) {
            Name::Secret
        } else {
            Name::Perhaps
        });
    }
    let last = &name[name.bytes().rposition(|byte| matches!(byte, b'_' | b'-'))? + 1..];
    let lower = name.to_ascii_lowercase();
    match last {
        "PASS" | "PWD" | "PW" => Some(Name::Password),
        "pass" | "pwd" => Some(if lower.contains("db") {
            Name::Password
        } else {
            Name::Perhaps
        }),
        _ if lower.ends_with("secret_key_base") => Some(Name::Secret),
        _ => ["secret", "password", "token", "_key_"]
            .iter()
            .any(|part| lower.contains(part))
            .then_some(Name::Perhaps),
    }
}

/// Made of short words, each with a number at most: `user_v2_profile`.
fn is_wordy(value: &str) -> bool {
    value.split(|c: char| !c.is_alphanumeric()).all(|part| {
        let bytes = part.as_bytes();
        let changes = bytes
            .windows(2)
            .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit())
            .count();
        part.len() <= 20 && (changes <= 1 || (changes == 2 && part.len() <= 5))
    })
}

/// Long, and changing between digits and the two cases far more often than a name does. Hashes have one case.
fn looks_random(word: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let bytes = word.as_bytes();
    let changes = bytes
        .windows(2)
        .filter(|pair| class(&pair[0]) != class(&pair[1]))
        .count();
    let mixed = bytes
        .iter()
        .filter(|byte| byte.is_ascii_uppercase())
        .count()
        >= 5
        && bytes.iter().any(u8::is_ascii_lowercase)
        && bytes.iter().any(u8::is_ascii_digit);
    // A branch or a file has plain words between its dashes, and no long run.
    let parts = || word.split(['-', '_', '.']).map(str::as_bytes);
    let plain = |part: &&[u8]| {
        part.len() >= 3 && part[1..].iter().all(|byte| class(byte) == class(&part[1]))
    };
    let named = || parts().filter(plain).count() >= 2 && parts().all(|part| part.len() < 24);
    bytes.len() >= 28 && mixed && changes * 2 >= bytes.len() && !named()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_masked() {
        let key = format!("use {}{} here.", "ghp_", "a1B2".repeat(9));
        let pem = format!(
            "a\n-----BEGIN RSA {0}-----\nMIIE\n-----END RSA {0}-----\nb",
            "PRIVATE KEY"
        );
        for (text, masked) in [
            (key.as_str(), "use [masked] here."),
            (&pem, "a\n[masked]\nb"),
            (
                &format!(
                    "-----BEGIN {}-----\n{1}\n{1}\nWhy?",
                    "PRIVATE KEY",
                    "abcd".repeat(16)
                ),
                "[masked]\nWhy?",
            ),
            (
                &format!(
                    "-----BEGIN PGP {} BLOCK-----\n{}\n{}",
                    "PRIVATE KEY",
                    "Comment: Made here\n".repeat(12),
                    "ab".repeat(32)
                ),
                "[masked]",
            ),
            ("Passwort: Sommer2024!", "Passwort: [masked]"),
            (
                "Authorization: Bearer dev-token-12345",
                "Authorization: Bearer [masked]",
            ),
            (
                "log in with password Summer-2024",
                "log in with password [masked]",
            ),
            (
                "password: opensesame 10.0.0.5",
                "password: [masked] 10.0.0.5",
            ),
            (
                "db_password = Correct.Horse.Battery",
                "db_password = [masked]",
            ),
            (
                "log in with password hunter22 on staging",
                "log in with password [masked] on staging",
            ),
            (
                "the password is correct-horse-9",
                "the password is [masked]",
            ),
            (
                "deploy --password correct-horse-9",
                "deploy --password [masked]",
            ),
            (
                "DB_PASSWORD=swordfish make run",
                "DB_PASSWORD=[masked] make run",
            ),
            (r#"{"api_key": "abc123/def"}"#, r#"{"api_key": "[masked]"}"#),
            ("the password is hunter2!x.", "the password is [masked]."),
            ("deploy --token f00dfeed99", "deploy --token [masked]"),
            (
                "postgres://app:p4ss@db:5432/shop",
                "postgres://app:[masked]@db:5432/shop",
            ),
            (
                "Authorization: Bearer abcdef123456789",
                "Authorization: Bearer [masked]",
            ),
            (
                "DB_PASS=swordfish SMTP_PWD=letmein",
                "DB_PASS=[masked] SMTP_PWD=[masked]",
            ),
            (
                "SECRET_KEY_BASE=changeme MAPS_KEY=9f8e7d6c5b",
                "SECRET_KEY_BASE=[masked] MAPS_KEY=[masked]",
            ),
            ("the API key is 9f8e7d6c5b.", "the API key is [masked]."),
            (
                "redis://:swordfish@cache:6379",
                "redis://:[masked]@cache:6379",
            ),
            (
                "curl -s -u admin:swordfish host",
                "curl -s -u admin:[masked] host",
            ),
            (
                "curl --user 'admin:two words' host",
                "curl --user 'admin:[masked]' host",
            ),
            (
                "mysqldump -u root -pswordfish shop",
                "mysqldump -u root -p[masked] shop",
            ),
            (
                "sshpass -p 'a b c' ssh host",
                "sshpass -p '[masked]' ssh host",
            ),
            ("PASSWORD=$up3rSecret ./run", "PASSWORD=[masked] ./run"),
            (
                "password: \"correct horse battery\" and on",
                "password: \"[masked]\" and on",
            ),
            (
                "my password is 'correct horse'.",
                "my password is '[masked]'.",
            ),
            (
                &format!("https://{}@host/a.git", "9f8e7d6c5b".repeat(4)),
                "https://[masked]@host/a.git",
            ),
            (
                "Server=db;Uid=app;Pwd=swordfish;",
                "Server=db;Uid=app;Pwd=[masked];",
            ),
            (
                "amqp://app:ab/cd+ef@queue/shop",
                "amqp://app:[masked]@queue/shop",
            ),
            (
                "https://host/blob?sv=1&sig=Ab3%2Fcd9",
                "https://host/blob?sv=1&sig=[masked]",
            ),
            (
                "Cookie: sessionid=abc123; csrf=def456 and on",
                "Cookie: sessionid=[masked] and on",
            ),
            (
                "AccountKey=ab12/cd34+EF56/gh78==;Suffix=net",
                "AccountKey=[masked];Suffix=net",
            ),
            (
                &format!("bot 1234567890:AA{} ok", "abcdefghijk".repeat(3)),
                "bot [masked] ok",
            ),
            (
                &format!("{}_live_{} ok", "sk", "a1".repeat(12)),
                "[masked] ok",
            ),
            (
                "https://hooks.slack.com/services/T01/B02/abc now",
                "https://hooks.slack.com/services/[masked] now",
            ),
        ] {
            assert_eq!(mask(text), masked);
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in [
            "the token is missing, and token: string is its type",
            "commit 72a7142b655090da456035181f15211ef2f11dca on http://localhost:3000/a@b",
            "TestCheckout_AppliesTwoDiscountCodes2 needs API_TOKEN=$CI_TOKEN",
            "primary_key=order_id, sort_key=created_at, partitionKey: 'tenant-42'",
            "Never store the password: hash it. Never log the password: redact it first.",
            "3116dc2c-de37-4a34-938a-73c846a0ffdf in /home/dev/src/billing/RoundingRules2/cart.py",
            "ssh://git@host/a.git and https://host/@scope/name",
            "Use SigningKey::generate(&mut OsRng)",
            "The cache key is user_v2_profile",
            &format!(
                "It chokes on -----BEGIN RSA {}----- lines.\nNever touch the payments table.",
                "PRIVATE KEY"
            ),
            "Password: minimum 12 characters. Make the password 8-character minimum. The password is required!",
            "function login(password: string) { const password = req.body.password; const token = getToken(); }",
            "Use the secret prod-db-v2 and the password argon2id hasher. The password is base64-encoded.",
            "branch feature/JIRA-1234-AddOAuth2ToAPIv3UI",
            "PASSWORD=${DB_PASSWORD} PASSWORD=\"$(cat file)\" PASSWORD_FILE=/run/secrets/db first_pass=result",
            "mysql -u root -p shop; mkdir -p build; docker run -u 1000:1000 app; curl -u me:$TOKEN host",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
