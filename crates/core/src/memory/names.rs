//! Identifiers that the session came across: branches, pull requests, tickets, columns, flags and notes files.

use super::item::{Kind, Speaker, Tracked};
use super::ledger::Ledger;

const TRUNKS: [&str; 5] = ["main", "master", "HEAD", "trunk", "develop"];
const TRACKED: [&str; 5] = ["issue", "ticket", "task", "epic", "story"];
const STANDARDS: [&str; 12] = ["UTF", "SHA", "ISO", "RFC", "AES", "GPT", "RSA", "TLS", "HTTP", "IEEE", "CRC", "ECMA"];

/// What a name in backticks is, by the word beside it, and how much such a name matters.
const NOUNS: [(&str, u8); 10] = [
    ("branch", 56),
    ("column", 60),
    ("flag", 50),
    ("table", 54),
    ("variable", 40),
    ("endpoint", 46),
    ("bucket", 56),
    ("database", 54),
    ("migration", 50),
    ("script", 50),
];

impl Ledger {
    pub(super) fn name(&mut self, what: &str, key: &str, speaker: Speaker, weight: u8) {
        if !key.is_empty() && key.len() <= 200 && !key.contains(['<', '$', '*', '[']) {
            let text = crate::text::one_line(&format!("{what} {key}"), 240);
            self.shelf.put(Tracked::new(Kind::Identifier, speaker, text, self.spot, weight).keyed(key));
        }
    }

    pub(super) fn name_branch(&mut self, branch: &str, weight: u8) {
        if !TRUNKS.contains(&branch.trim_start_matches("origin/")) && !branch.starts_with('-') {
            self.name("branch", branch, Speaker::Agent, weight);
        }
    }

    /// Looks through prose or a command.
    pub(super) fn find_names(&mut self, text: &str, speaker: Speaker) {
        let text = &text[..text.floor_char_boundary(20_000)];
        let mut before = [""; 3];
        for raw in text.split([' ', '\n', '\r', '\t', ']']).filter(|raw| !raw.is_empty()) {
            if matches!(raw, "is" | "called" | "named") {
                continue;
            }
            if before[1..].iter().chain([&raw]).all(|word| is_plain(word)) {
                before = [before[1], before[2], raw];
                continue;
            }
            let token = bare(raw);
            let number = !token.is_empty() && token.len() <= 7 && token.bytes().all(|byte| byte.is_ascii_digit());
            let last = bare(before[2]);
            if token.contains("://") {
                self.name_link(token, speaker);
            } else if number && (last == "PR" || last == "MR" || (before[0] == "gh" && before[1] == "pr")) {
                self.name("PR", &format!("#{token}"), speaker, 66);
            } else if number && raw.contains('#') && last.eq_ignore_ascii_case("issue") && token.len() > 1 {
                self.name("issue", &format!("#{token}"), speaker, 56);
            } else if is_ticket(token) {
                self.name("ticket", token, speaker, 60);
            } else if is_commit(token) && (raw.contains('`') || last.to_ascii_lowercase().starts_with("commit")) {
                self.name("commit", token, speaker, 26);
            } else if token.contains('-') && token.contains(char::is_numeric) && TRACKED.contains(&last) {
                self.name("ticket", token, speaker, 56);
            } else if matches!(before[1..], ["checkout", "-b"] | ["switch", "-c"] | [_, "--branch"]) {
                self.name_branch(token, 66);
            } else if is_notes_file(token) && token.contains('/') {
                self.name("notes file", &self.relative(token), speaker, 48);
            } else {
                self.name_described(last, raw, speaker);
                self.name_described(token, before[2], speaker);
            }
            before = [before[1], before[2], raw];
        }
    }

    pub(super) fn name_link(&mut self, url: &str, speaker: Speaker) {
        let url = url.rfind("http").map_or(url, |start| &url[start..]);
        let Some((path, number)) = url.rsplit_once('/').filter(|(_, last)| last.parse::<u32>().is_ok()) else { return };
        let what = match path.rsplit('/').next() {
            Some("pull" | "merge_requests" | "pull-requests") => "PR",
            Some("issues") => "issue",
            _ => return,
        };
        let key = format!("#{number}");
        let text = crate::text::one_line(&format!("{what} {url}"), 240);
        self.shelf.discard(|old| old.key.as_ref() == Some(&key) && !old.item.text.contains("://"));
        self.shelf.put(Tracked::new(Kind::Identifier, speaker, text, self.spot, 74).keyed(key));
    }

    /// "the column `net_total`", "the `--dry-run` flag".
    fn name_described(&mut self, noun: &str, raw: &str, speaker: Speaker) {
        if !raw.bytes().any(|byte| matches!(byte, b'`' | b'_' | b'-')) {
            return;
        }
        let name = bare(raw);
        if name.len() < 4 || !(raw.matches('`').count() == 2 || name.contains('_') || name.starts_with("--")) {
            return;
        }
        let singular = noun.trim_end_matches("es").trim_end_matches('s');
        match NOUNS.iter().find(|(known, _)| known.eq_ignore_ascii_case(noun) || known.eq_ignore_ascii_case(singular)) {
            Some(("branch", weight)) => self.name_branch(name, *weight),
            Some((what, weight)) => self.name(what, name, speaker, *weight),
            None => {}
        }
    }
}

pub(super) fn is_notes_file(path: &str) -> bool {
    const TELLING: [&str; 8] = ["note", "plan", "todo", "design", "handoff", "finding", "progress", "scratch"];
    (path.ends_with(".md") || path.ends_with(".txt")) && {
        let lower = path.to_ascii_lowercase();
        TELLING.iter().any(|word| lower.contains(word))
    }
}

fn is_plain(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_alphabetic())
}

fn bare(token: &str) -> &str {
    let token = token.trim_start_matches(['`', '*', '(', '[', '"', '\'', '#', '<']);
    token.trim_end_matches(|c: char| !c.is_alphanumeric())
}

fn is_commit(token: &str) -> bool {
    let has = |class: fn(&u8) -> bool| token.as_bytes().iter().any(class);
    matches!(token.len(), 7..=10 | 40)
        && !has(|byte| !byte.is_ascii_hexdigit())
        && has(u8::is_ascii_digit)
        && has(u8::is_ascii_lowercase)
}

fn is_ticket(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_uppercase())
        && token.split_once('-').is_some_and(|(project, number)| {
            let lettered = (2..=10).contains(&project.len()) && project.bytes().all(|byte| byte.is_ascii_uppercase());
            lettered && !STANDARDS.contains(&project) && !number.starts_with('0') && number.parse::<u32>().is_ok()
        })
}
