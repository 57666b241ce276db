//! Masks anything shaped like a credential.

use std::borrow::Cow;
use std::ops::Range;

const MASK: &str = "[masked]";

const PREFIXES: &str = "sk- sk_live_ sk_test_ rk_live_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp- \
                        xoxa- xapp- AKIA ASIA AIza ya29. npm_ pypi- hf_ dop_v1_ SG. eyJ";

const NAMES: [&str; 10] =
    ["password", "passwd", "passphrase", "secret", "token", "apikey", "_key", "-key", "credential", "credentials"];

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
    if gap == "://" {
        let authority = &rest[..rest.find(|c: char| c.is_whitespace() || c == '/').unwrap_or(rest.len())];
        if let Some((colon, at)) = authority.find(':').zip(authority.rfind('@')).filter(|(colon, at)| colon < at) {
            return Some(token.start + colon + 1..token.start + at);
        }
    }
    if word.len() >= 16 && (has_known_prefix(word) || looks_random(word)) {
        return Some(token.start..token.start + word.len());
    }
    let (name, assigned) = (&text[last.clone()], gap.len() <= 6 && gap.contains(['=', ':']) && !gap.contains('\n'));
    let named = match name {
        "Bearer" | "bearer" | "Basic" => gap == " " && word.len() >= 12,
        "is" => gap.len() <= 3 && (names_secret(&text[earlier.clone()]) || &text[earlier.clone()] == "key"),
        _ => (assigned || (gap.len() <= 2 && !gap.contains(['/', '\n']))) && names_secret(name),
    };
    if !named || gap.ends_with(['$', '{', '<', '[']) {
        return None;
    }
    let end = rest.find(|c: char| c.is_whitespace() || "\"'`,;)".contains(c)).unwrap_or(rest.len());
    let value = rest[..end].trim_end_matches('.');
    // Prose also has "the token is missing" and "token: string"; a bare word counts only in `NAME=value`.
    let odd = value.contains(|c: char| c.is_ascii_digit() || "!@#%^&".contains(c));
    let set = gap.starts_with('=') || (assigned && name.to_ascii_lowercase().contains("pass"));
    let count = value.bytes().all(|byte| byte.is_ascii_digit()) && !name.to_ascii_lowercase().contains("pass");
    (value.len() >= 6 && (odd || set) && !count).then(|| token.start..token.start + value.len())
}

fn has_known_prefix(word: &str) -> bool {
    let unwordly = word.bytes().skip(2).any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    (unwordly || word.len() >= 32) && PREFIXES.split(' ').any(|prefix| word.starts_with(prefix))
}

fn names_secret(name: &str) -> bool {
    let name = name.as_bytes();
    NAMES
        .iter()
        .any(|end| name.len() >= end.len() && name[name.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes()))
}

/// Long, and changing between digits and the two cases far more often than a name does. Hashes have one case.
fn looks_random(word: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let bytes = word.as_bytes();
    let changes = bytes.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    let mixed = bytes.iter().filter(|byte| byte.is_ascii_uppercase()).count() >= 5
        && bytes.iter().any(u8::is_ascii_lowercase)
        && bytes.iter().any(u8::is_ascii_digit);
    bytes.len() >= 28 && mixed && changes * 2 >= bytes.len()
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
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
