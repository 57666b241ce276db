//! Masks anything shaped like a credential.

use std::borrow::Cow;
use std::ops::Range;

const MASK: &str = "[masked]";

const PREFIXES: &str = "sk- sk_live_ sk_test_ rk_live_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp- \
                        xoxa- xapp- AKIA ASIA AIza ya29. npm_ pypi- hf_ dop_v1_ SG. eyJ";

const NAMES: [&str; 8] = ["password", "passwd", "passphrase", "secret", "token", "apikey", "credential", "credentials"];

/// The sorts of key that open something. Others, such as `sort_key`, mostly name something.
const KEYS: [&str; 10] =
    ["api", "secret", "private", "access", "signing", "encryption", "master", "license", "auth", "service"];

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
    let mut copied = 0;
    let mut before: [Range<usize>; 2] = [0..0, 0..0];
    let mut position = 0;
    while let Some(token) = next_token(text, position) {
        position = token.end;
        if let Some(secret) = secret_at(text, &token, &before) {
            masked.push_str(&text[copied..secret.start]);
            masked.push_str(MASK);
            (copied, position) = (secret.end, secret.end.max(position));
        }
        before = [before[1].clone(), token.start..position];
    }
    if copied == 0 { text.into() } else { (masked + &text[copied..]).into() }
}

fn next_token(text: &str, from: usize) -> Option<Range<usize>> {
    let inside = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'+');
    let start = from + text.as_bytes()[from..].iter().position(inside)?;
    Some(start..start + text.as_bytes()[start..].iter().take_while(|byte| inside(byte)).count())
}

fn secret_at(text: &str, token: &Range<usize>, [earlier, last]: &[Range<usize>; 2]) -> Option<Range<usize>> {
    let word = text[token.clone()].trim_end_matches('.');
    let rest = &text[token.start..];
    if word == "-----BEGIN" && rest.lines().next().is_some_and(|line| line.contains("PRIVATE KEY")) {
        let close = rest.find("-----END").and_then(|end| Some(end + 8 + rest[end + 8..].find("-----")? + 5));
        return Some(token.start..token.start + close.unwrap_or(rest.len()));
    }
    let gap = &text[last.end..token.start];
    if gap.starts_with("://") {
        let (start, address) = (last.end + 3, &text[last.end + 3..]);
        let authority = &address[..address.find(|c: char| c.is_whitespace() || c == '/').unwrap_or(address.len())];
        if let Some((colon, at)) = authority.find(':').zip(authority.rfind('@')).filter(|(colon, at)| colon + 1 < *at) {
            return Some(start + colon + 1..start + at);
        }
    }
    if let Some(hook) = WEBHOOKS.iter().find(|hook| rest.starts_with(*hook)) {
        return value_at(text, token.start + hook.len());
    }
    if let Some(argument) = word.starts_with('-').then(|| password_argument(text, token)).flatten() {
        return Some(argument);
    }
    if word.len() >= 16 && (has_known_prefix(word) || looks_random(word)) {
        return Some(token.start..token.start + word.len());
    }
    let sign = gap.find(['=', ':']).filter(|_| gap.len() <= 6 && !gap.contains('\n'));
    if gap == "::" {
        return None;
    }
    let name = match &text[last.clone()] {
        "Bearer" | "bearer" | "Basic" => Some(Name::Secret).filter(|_| gap == " " && word.len() >= 12),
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
    let secret = match name {
        Name::Password => odd || stated,
        Name::Secret => (odd || gap.starts_with('=') || (quoted && stated && value.contains(' '))) && !count,
        Name::Perhaps => (stated || &text[last.clone()] == "is") && !is_wordy(value),
    };
    (value.len() >= 6 && secret).then_some(range)
}

/// Up to its closing quote, or else to a space. A variable's name is no value.
fn value_at(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..text.floor_char_boundary(start + 4_000)];
    let inside = rest.trim_start_matches(['"', '\'']);
    let closed =
        rest.chars().next().filter(|_| inside.len() < rest.len()).and_then(|quote| inside.lines().next()?.find(quote));
    let bare = || inside.split(|c: char| c.is_whitespace() || "\"'`,;)".contains(c)).next().unwrap_or_default();
    let value = closed.map_or_else(|| bare().trim_end_matches('.'), |end| &inside[..end]);
    let variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
            || name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    });
    let start = start + rest.len() - inside.len();
    (!value.is_empty() && !variable).then_some(start..start + value.len())
}

/// `curl -u name:password`, `mysql -pPASSWORD`.
fn password_argument(text: &str, flag: &Range<usize>) -> Option<Range<usize>> {
    let before = &text[text.ceil_char_boundary(flag.start.saturating_sub(300))..flag.start];
    let command = || before.rsplit(['|', ';', '&', '`']).next().unwrap_or(before);
    let own = |program: &str| {
        command().rsplit_once(program).is_some_and(|(_, since)| !since.replace("\\\n", "").contains('\n'))
    };
    let (program, name) = FLAGS.iter().find(|(program, name)| text[flag.clone()].starts_with(name) && own(program))?;
    let after = flag.start + name.len();
    // After a space, MySQL's next word is the database.
    let joined = matches!(*program, "mysql" | "mariadb");
    let value =
        value_at(text, if joined { after } else { text[after..].starts_with([' ', '=']).then_some(after + 1)? })?;
    let name = if *program == "curl" { text[value.clone()].find(':')? + 1 } else { 0 };
    let secret = value.start + name..value.end;
    value_at(&text[..secret.end], secret.start)
        .filter(|_| !text[secret.start..].starts_with(['<', '[']))
        .and(Some(secret))
}

fn has_known_prefix(word: &str) -> bool {
    let unwordly = word.bytes().skip(2).any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    (unwordly || word.len() >= 32) && PREFIXES.split(' ').any(|prefix| word.starts_with(prefix))
}

fn name_of(name: &str) -> Option<Name> {
    let ends = |text: &str, end: &str| {
        text.len() >= end.len() && text.as_bytes()[text.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
    };
    if let Some(index) = NAMES.iter().position(|end| ends(name, end)) {
        return Some(if index < 3 { Name::Password } else { Name::Secret });
    }
    if ends(name, "key") {
        let sort = name[..name.len() - 3].trim_end_matches(['_', '-']);
        return Some(if KEYS.iter().any(|key| ends(sort, key)) { Name::Secret } else { Name::Perhaps });
    }
    let last = &name[name.bytes().rposition(|byte| matches!(byte, b'_' | b'-'))? + 1..];
    let lower = name.to_ascii_lowercase();
    match last {
        "PASS" | "PWD" | "PW" => Some(Name::Password),
        "pass" | "pwd" => Some(if lower.contains("db") { Name::Password } else { Name::Perhaps }),
        _ if lower.ends_with("secret_key_base") => Some(Name::Secret),
        _ => ["secret", "password", "token", "_key_"].iter().any(|part| lower.contains(part)).then_some(Name::Perhaps),
    }
}

/// Made of short words, each with a number at most: `user_v2_profile`.
fn is_wordy(value: &str) -> bool {
    value.split(|c: char| !c.is_alphanumeric()).all(|part| {
        let bytes = part.as_bytes();
        let changes = bytes.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
        part.len() <= 20 && (changes <= 1 || (changes == 2 && part.len() <= 5))
    })
}

/// Long, and changing between digits and the two cases far more often than a name does. Hashes have one case.
fn looks_random(word: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let bytes = word.as_bytes();
    let changes = bytes.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    let mixed = bytes.iter().filter(|byte| byte.is_ascii_uppercase()).count() >= 5
        && bytes.iter().any(u8::is_ascii_lowercase)
        && bytes.iter().any(u8::is_ascii_digit);
    // A branch or a file has plain words between its dashes, and no long run.
    let parts = || word.split(['-', '_', '.']).map(str::as_bytes);
    let plain = |part: &&[u8]| part.len() >= 3 && part[1..].iter().all(|byte| class(byte) == class(&part[1]));
    let named = || parts().filter(plain).count() >= 2 && parts().all(|part| part.len() < 24);
    bytes.len() >= 28 && mixed && changes * 2 >= bytes.len() && !named()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_masked() {
        let key = format!("use {}{} here.", "ghp_", "a1B2".repeat(9));
        let pem = format!("a\n-----BEGIN RSA {0}-----\nMIIE\n-----END RSA {0}-----\nb", "PRIVATE KEY");
        for (text, masked) in [
            (key.as_str(), "use [masked] here."),
            (&pem, "a\n[masked]\nb"),
            ("DB_PASSWORD=swordfish make run", "DB_PASSWORD=[masked] make run"),
            (r#"{"api_key": "abc123/def"}"#, r#"{"api_key": "[masked]"}"#),
            ("the password is hunter2!x.", "the password is [masked]."),
            ("deploy --token f00dfeed99", "deploy --token [masked]"),
            ("postgres://app:p4ss@db:5432/shop", "postgres://app:[masked]@db:5432/shop"),
            ("Authorization: Bearer abcdef123456789", "Authorization: Bearer [masked]"),
            ("DB_PASS=swordfish SMTP_PWD=letmein", "DB_PASS=[masked] SMTP_PWD=[masked]"),
            ("SECRET_KEY_BASE=changeme MAPS_KEY=9f8e7d6c5b", "SECRET_KEY_BASE=[masked] MAPS_KEY=[masked]"),
            ("the API key is 9f8e7d6c5b.", "the API key is [masked]."),
            ("redis://:swordfish@cache:6379", "redis://:[masked]@cache:6379"),
            ("curl -s -u admin:swordfish host", "curl -s -u admin:[masked] host"),
            ("curl --user 'admin:two words' host", "curl --user 'admin:[masked]' host"),
            ("mysqldump -u root -pswordfish shop", "mysqldump -u root -p[masked] shop"),
            ("sshpass -p 'a b c' ssh host", "sshpass -p '[masked]' ssh host"),
            ("PASSWORD=$up3rSecret ./run", "PASSWORD=[masked] ./run"),
            ("password: \"correct horse battery\" and on", "password: \"[masked]\" and on"),
            ("my password is 'correct horse'.", "my password is '[masked]'."),
            ("https://hooks.slack.com/services/T01/B02/abc now", "https://hooks.slack.com/services/[masked] now"),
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
            "Use SigningKey::generate(&mut OsRng)",
            "The cache key is user_v2_profile",
            "branch feature/JIRA-1234-AddOAuth2ToAPIv3UI",
            "PASSWORD=${DB_PASSWORD} PASSWORD=\"$(cat file)\" PASSWORD_FILE=/run/secrets/db first_pass=result",
            "mysql -u root -p shop; mkdir -p build; docker run -u 1000:1000 app; curl -u me:$TOKEN host",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
