//! Secrets that their own shape gives away.

use super::value::{has_words, is_wordy};
use super::{Span, Word, head};
use crate::text::tail;

/// The hexadecimal digits in a key of Twilio's or Mailchimp's.
const HEX_KEY_DIGITS: usize = 32;
/// The length of an AWS access key's id.
const AWS_KEY_LENGTH: usize = 20;

/// The fewest characters that follow a provider's prefix in a key.
const SHORTEST_BODY: usize = 16;
/// The shortest string that is taken for a key only because it looks random.
const SHORTEST_RANDOM: usize = 28;
/// A run of letters and digits that is this long is no word of a name.
const LONG_RUN: usize = 24;

/// How providers' keys begin. What follows must look random too, since `npm_config_prefix` and
/// `hf_hub_download` are names.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    // Models: OpenAI, Anthropic and others that use `sk-`; Groq, xAI, Perplexity, Replicate,
    // Hugging Face, Fireworks, Cerebras, NVIDIA, LangSmith, Pinecone, Tavily.
    "sk-", "gsk_", "xai-", "pplx-", "r8_", "hf_", "fw_", "csk-", "nvapi-", "lsv2_", "pcsk_", "tvly-",
    // Code and packages: GitHub, GitLab, Atlassian, npm, PyPI, RubyGems, Docker, CircleCI,
    // Buildkite, Sonar.
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glptt-", "glrt-", "gldt-", "ATATT", "ATBB",
    "npm_", "pypi-", "rubygems_", "dckr_pat_", "CCIPAT_", "bkua_", "sqp_", "squ_", "sqa_",
    // Clouds: Google, DigitalOcean, Alibaba, Heroku, Fly, Netlify, Render, Vercel, Supabase,
    // PlanetScale, Neon, Databricks.
    "AIza", "ya29.", "GOCSPX-", "dop_v1_", "doo_v1_", "dor_v1_", "LTAI", "HRKU-", "fo1_", "fm2_", "nfp_", "rnd_", "vcp_",
    "sbp_", "sb_secret_", "pscale_", "napi_", "dapi",
    // Infrastructure: Vault, Doppler, 1Password, age, Tailscale, Pulumi, Grafana, New Relic,
    // Sentry, PostHog, Postman.
    "hvs.", "hvb.", "dp.pt.", "dp.st.", "ops_", "AGE-SECRET-KEY-", "tskey-", "pul-", "glsa_", "glc_", "NRAK-", "sntrys_",
    "sntryu_", "phx_", "PMAK-",
    // Payments and shops: Stripe, Square, Shopify.
    "sk_", "rk_live_", "rk_test_", "whsec_", "sq0atp-", "sq0csp-", "shpat_", "shpss_", "shpca_", "shppa_",
    // Messages and documents: Slack, SendGrid, Mailgun, Brevo, Resend, Notion, Linear, Figma.
    "xox", "xapp-", "SG.", "key-", "xkeysib-", "re_", "ntn_", "secret_", "lin_api_", "figd_",
    // A JSON Web Token.
    "eyJ",
];

/// How the ids of API objects and checksums begin. They are random, and open nothing.
const PUBLIC_PREFIXES: [&str; 8] = [
    "toolu_",
    "srvtoolu_",
    "msg_",
    "req_",
    "call_",
    "chatcmpl-",
    "sha512-",
    "sha256-",
];

/// The key that starts with this word.
pub fn starting_at(word: &Word) -> Option<Span> {
    let spelling = word.spelling.trim_end_matches('.');
    let rest = &word.text[word.start..];
    let length = if spelling.ends_with("-----BEGIN") {
        // In a JSON string the word begins with the `n` of the line break before it.
        private_key_length(rest)?
    } else if spelling.len() < SHORTEST_BODY {
        return None;
    } else if is_telegram_token(word) {
        let bot = word.before()[..word.start - 1].trim_end_matches(|c: char| c.is_ascii_digit());
        return Some(bot.len()..word.start + spelling.len());
    } else if is_providers(spelling) || (looks_random(spelling) && !is_public(word)) {
        // Base64 goes on past a slash, which ends a word.
        let base64 = head(rest, LONGEST_BASE64)
            .bytes()
            .take_while(is_base64)
            .count();
        if rest[..base64].ends_with('=') {
            base64.max(spelling.len())
        } else {
            spelling.len()
        }
    } else {
        return None;
    };
    Some(word.start..word.start + length)
}

/// The longest key in base64 whose end is looked for, in bytes.
const LONGEST_BASE64: usize = 1_000;

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(byte)
}

fn is_providers(word: &str) -> bool {
    let is_hex = |text: &str| {
        text.len() == HEX_KEY_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let is_aws = (word.starts_with("AKIA") || word.starts_with("ASIA"))
        && word.len() == AWS_KEY_LENGTH
        && word
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    let is_twilio = word.strip_prefix("SK").is_some_and(is_hex);
    let is_mailchimp = word.split_once("-us").is_some_and(|(key, _)| is_hex(key));
    // A Discord token has three parts of these lengths.
    let mut lengths = word.split('.').map(str::len);
    let is_discord = matches!(
        [lengths.next(), lengths.next(), lengths.next()],
        [Some(24..=28), Some(6), Some(27..)]
    ) && !is_wordy(word);
    let first = word.as_bytes()[0];
    let has_prefix = PREFIXES
        .iter()
        .filter(|prefix| prefix.as_bytes()[0] == first)
        .filter_map(|prefix| word.strip_prefix(prefix))
        .any(|body| body.len() >= SHORTEST_BODY && (!is_wordy(body) || has_both_cases(body)));
    is_aws || is_twilio || is_mailchimp || is_discord || has_prefix
}

/// Whether the text has lower case and several capitals, as most keys have and a name in snake case
/// has not.
fn has_both_cases(text: &str) -> bool {
    const FEWEST_CAPITALS: usize = 3;
    text.bytes().filter(u8::is_ascii_uppercase).count() >= FEWEST_CAPITALS
        && text.contains(|c: char| c.is_ascii_lowercase())
}

/// A bot's number and a colon come before this word.
fn is_telegram_token(word: &Word) -> bool {
    let bot = word.before().strip_suffix(':');
    word.spelling.starts_with("AA")
        && word.spelling.len() >= SHORTEST_RANDOM
        && bot.is_some_and(|bot| bot.ends_with(|c: char| c.is_ascii_digit()))
}

/// Whether the word is an id or a part of a checksum. Go writes its checksums after `h1:`, and ssh
/// after `SHA256:`.
fn is_public(word: &Word) -> bool {
    let near = tail(word.before(), LONGEST_CHECKSUM);
    let lead = near.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "+/".contains(c));
    PUBLIC_PREFIXES
        .iter()
        .any(|prefix| word.spelling.starts_with(prefix))
        || ["h1:", "SHA256:", "sha512-", "sha256-"]
            .iter()
            .any(|mark| lead.ends_with(mark))
}

/// The length of a SHA-512 checksum in base64, with its label.
const LONGEST_CHECKSUM: usize = 100;

/// Whether the word is long, and changes between digits and the two cases far more often than a
/// name does. A hash has one case.
fn looks_random(word: &str) -> bool {
    if word.len() < SHORTEST_RANDOM
        || !has_both_cases(word)
        || !word.contains(|c: char| c.is_ascii_digit())
    {
        return false;
    }
    let is_random_run =
        |run: &str| run.len() >= SHORTEST_RANDOM && has_both_cases(run) && !has_words(run);
    if word.split(['-', '_', '.']).any(is_random_run) {
        return true;
    }
    let bytes = word.as_bytes();
    let changes = bytes.chunk_by(is_same_class).count() - 1;
    changes * 2 >= bytes.len() && !has_plain_words(word)
}

fn is_same_class(one: &u8, other: &u8) -> bool {
    one.is_ascii_digit() == other.is_ascii_digit()
        && one.is_ascii_uppercase() == other.is_ascii_uppercase()
}

/// A branch or a file has plain words between its dashes, and no long run.
fn has_plain_words(name: &str) -> bool {
    let parts = || name.split(['-', '_', '.']).map(str::as_bytes);
    let is_plain = |part: &&[u8]| {
        part.len() >= 3 && part[1..].iter().all(|byte| is_same_class(byte, &part[1]))
    };
    parts().filter(is_plain).count() >= 2 && parts().all(|part| part.len() < LONG_RUN)
}

/// The length of the private key's block that `text` starts with. `None` for another block, such as
/// a certificate, and where the first line is only mentioned.
fn private_key_length(text: &str) -> Option<usize> {
    /// A block's first and last lines are shorter than this, in bytes.
    const FRAME_LINE: usize = 60;
    /// A longer block is masked for as long as its base64 goes on.
    const LONGEST_BLOCK: usize = 20_000;
    const END: &str = "-----END";
    const DASHES: &str = "-----";

    if !head(text, FRAME_LINE)
        .lines()
        .next()?
        .contains("PRIVATE KEY")
    {
        return None;
    }
    let Some(end) = head(text, LONGEST_BLOCK).find(END) else {
        return unended_key_length(text);
    };
    let label = end + END.len();
    match head(&text[label..], FRAME_LINE).find(DASHES) {
        Some(dashes) => Some(label + dashes + DASHES.len()),
        None => unended_key_length(text),
    }
}

/// The length of a private key that has been cut short, up to its last line of base64.
fn unended_key_length(text: &str) -> Option<usize> {
    /// The room for the first line, or for a line break with the next line's number.
    const GAP: usize = 150;
    const SHORTEST_LINE: usize = 32;
    const HEADERS: [&str; 4] = ["Version:", "Comment:", "Proc-Type:", "DEK-Info:"];

    let header_bytes = text
        .split_inclusive('\n')
        .skip(1)
        .take_while(|line| HEADERS.iter().any(|name| line.starts_with(name)))
        .map(str::len)
        .sum();
    let mut end = None;
    let mut position = 0;
    for run in text.as_bytes().split(|byte| !is_base64(byte)) {
        if position > end.unwrap_or(0).max(header_bytes) + GAP {
            break;
        }
        if run.len() >= SHORTEST_LINE {
            end = Some(position + run.len());
        }
        position += run.len() + 1;
    }
    end
}
