//! Reads a list with its headings: under "Never:", the bullet "use force push" alone would say the opposite.

use super::intent::{self, Intent};
use super::item::Kind;
use super::polarity;
use super::prose::{self, Sentence};
use super::words::{self, Cues, NEGATIONS, Word};

static CRITERIA: Cues =
    Cues::new("acceptance|done when|definition of done|success criteria|done means|is done if|requirements");
pub(super) static RULES: Cues = Cues::new("rule|rules|constraints|conventions|guidelines");
pub(super) static TODOS: Cues = Cues::new("todo|todos|to do|remind me|later we|afterwards|after that");
static POINTING: Cues = Cues::new("these|the following|below|of this");
static RESTRICTING: Cues = Cues::new("only|unless|if|when|before|except|skip|ignore|remove|delete|bad|wrong|rejected");

/// The most words of a heading that are repeated with each entry, and the most where the entries do not depend on it.
const LONG: usize = 24;
const SHORT: usize = 4;

/// An entry stops growing at this many bytes.
const JOINED: usize = 400;

/// One sentence of the user's, ready to stand alone.
pub(super) struct Statement {
    /// Its text starts with its headings.
    pub sentence: Sentence,
    /// What it says, as a summary would put it. `words` are those of this.
    pub claim: String,
    pub words: Vec<Word>,
    pub intent: Intent,
    /// What its list is a list of.
    pub listed: Option<Kind>,
}

struct Heading {
    label: Option<char>,
    indent: usize,
    paragraph: usize,
    /// Empty where the entries say all without it.
    text: String,
    bans: bool,
    orders: bool,
    kind: Option<Kind>,
    bulleted: bool,
}

impl Heading {
    fn of(sentence: &Sentence, words: &[Word], intent: Intent) -> Option<Self> {
        let unfinished = words.len() <= 5 && !sentence.text.ends_with(['.', '!', '?']);
        let implied = || {
            let bare = unfinished && (words::stems(words).len() <= 1 || polarity::names_a_ban(words));
            let sweeping = POINTING.within(words) && NEGATIONS.within(words);
            sweeping || (bare && (intent == Intent::Rule || polarity::bans(words)))
        };
        if !sentence.introduces && !implied() {
            return None;
        }
        let whole = sentence.text.trim_matches(['*', '_', '<', '>', ':', '.', ' ']);
        let text = if words.len() <= LONG { whole } else { prose::clauses(whole).last().unwrap_or(whole) };
        let words = words::split(text);
        let bans = polarity::bans(&words);
        let orders = bans || (intent == Intent::Rule && words.len() <= 8 && !RULES.within(&words));
        let kinds = [(&CRITERIA, Kind::Objective), (&RULES, Kind::Rule), (&TODOS, Kind::Todo)];
        let kind = kinds.into_iter().find(|(cues, _)| cues.within(&words)).map(|(_, kind)| kind);
        let governs = orders || NEGATIONS.within(&words) || RESTRICTING.within(&words);
        // With next to no English filler, it may be a ban in another language.
        let stems = words::stems(&words).len();
        let foreign = stems * 10 >= words.len() * 8;
        let scopes = (words.len() <= SHORT + 2 || foreign) && stems > 2 * usize::from(kind.is_some());
        let repeated = governs || (scopes && sentence.text.trim_end_matches('*').ends_with(':'));
        let Sentence { label, indent, paragraph, .. } = *sentence;
        let text = if repeated { format!("{}: ", text.replace("**", "")) } else { String::new() };
        Some(Self { label, indent, paragraph, text, bans, orders, kind, bulleted: false })
    }

    fn covers(&self, entry: &Sentence) -> bool {
        match (self.label, entry.label) {
            (None, Some(_)) => true,
            (Some(own), Some(label)) => entry.indent > self.indent || (own != '-' && label == '-'),
            _ if entry.indent > self.indent => true,
            // People also write a list with no bullets.
            (None, None) => self.orders && !self.bulleted && !entry.introduces && entry.paragraph == self.paragraph,
            (Some(_), None) => false,
        }
    }
}

pub(super) fn statements(sentences: Vec<Sentence>) -> Vec<Statement> {
    let mut found: Vec<Statement> = Vec::new();
    let mut headings: Vec<Heading> = Vec::new();
    let mut sentences = sentences.into_iter().peekable();
    while let Some(mut sentence) = sentences.next() {
        if sentence.opens_line {
            headings.truncate(headings.iter().take_while(|heading| heading.covers(&sentence)).count());
            headings.iter_mut().for_each(|heading| heading.bulleted |= sentence.label.is_some());
        }
        // Which sentences of such an entry are banned cannot be told, so they stay together.
        while headings.iter().any(|heading| heading.bans)
            && let Some(next) = sentences.next_if(|next| !next.opens_line && !next.introduces)
        {
            sentence.text = format!("{} {}", sentence.text, next.text);
            if sentence.text.len() > JOINED {
                break;
            }
        }
        let mut claim = sentence.text.clone();
        let mut words = words::split(&claim);
        let mut intent = intent::of(&claim, &words);
        let heading = sentences.peek().filter(|next| next.opens_line).and_then(|next| {
            let mut heading = Heading::of(&sentence, &words, intent)?;
            if words::stems(&words).len() <= 1 || sentence.text.ends_with(':') {
                heading.paragraph = next.paragraph.min(heading.paragraph + 1);
            }
            Some(heading).filter(|heading| heading.covers(next))
        });
        if sentence.opens_line {
            // An entry that is an order by itself is not turned round by its heading.
            let stands_alone = intent::orders(&words);
            if !stands_alone && headings.iter().any(|heading| heading.bans) {
                claim = format!("Never {claim}");
                words = words::split(&claim);
            }
            if headings.iter().any(|heading| heading.orders) && !prose::is_question(&claim) {
                intent = Intent::Rule;
            }
            sentence.text.insert_str(0, &headings.iter().map(|heading| heading.text.as_str()).collect::<String>());
        }
        let listed = headings.iter().rev().find_map(|heading| heading.kind).filter(|_| sentence.label.is_some());
        let carried = heading.as_ref().is_some_and(|heading| !heading.text.is_empty());
        let says_more = words::stems(&words).len() > SHORT;
        if headings.len() < 4 {
            headings.extend(heading);
        }
        if !carried || says_more {
            found.push(Statement { sentence, claim, words, intent, listed });
        }
    }
    found
}

/// Whether `text` has `rule` as a whole sentence, under no heading that changes it.
pub fn states(text: &str, rule: &str) -> bool {
    let plain = |text: &str| {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.map(str::to_lowercase).collect::<Vec<_>>()
    };
    let rule = plain(rule);
    statements(prose::sentences(text)).iter().any(|statement| plain(&statement.sentence.text) == rule)
}
