//! Which words of a line a "not" applies to.

use super::intent;
use super::words::{self, Cues, NEGATIONS, Word};

static REJECTING: Cues = Cues::new("instead of|rather than");
/// These also apply to the words before them.
static PASSIVE: Cues = Cues::new(
    "forbidden|prohibited|banned|disallowed|off limits|untouched|unchanged|alone|not allowed|not permitted|not be|\
     never be|not to be|never to be|cant be|cannot be|mustnt be|shouldnt be|be avoided|isnt allowed|arent allowed",
);
static BANNED: Cues = Cues::new(
    "forbidden|prohibited|banned|disallowed|off limits|not allowed|not permitted|to avoid|not to|must never|must not|\
     should never|should not|shouldnt|mustnt|may not|to never|out of scope|not in scope|non goals|donts|no nos|\
     anti patterns|antipatterns|hands off|dont want|do not want",
);
static URGING: Cues = Cues::new("forget|break|violate|ignore|dos|do s");

pub fn names_a_ban(heading: &[Word]) -> bool {
    BANNED.within(heading)
}

/// Whether what is listed under a heading is not to be done. After "Don't forget to:" it is.
pub fn bans(heading: &[Word]) -> bool {
    let ordered = || (0..heading.len()).any(|at| NEGATIONS.open(&heading[at..]) && intent::orders(&heading[at..]));
    let negative = NEGATIONS.within(heading) && (intent::orders(heading) || (heading.len() <= 3 && ordered()));
    let bare = matches!(heading, [_]) && NEGATIONS.open(heading);
    (negative || bare || names_a_ban(heading)) && !URGING.within(heading)
}

/// The words of `line`, each with whether it is negated. `banned` is for an entry in a list of what not to do.
pub fn read(line: &str, banned: bool) -> Vec<(Word, bool)> {
    let mut read = Vec::with_capacity(line.len() / 5);
    let (mut negated, mut listing) = (banned, banned);
    let mut rest = line;
    while !rest.is_empty() {
        let (part, joint, after) = next_part(rest);
        let words = words::split(part);
        negated |= PASSIVE.within(&words);
        for (at, word) in words.iter().enumerate() {
            negated |= NEGATIONS.open(&words[at..]) || REJECTING.open(&words[at..]);
            read.push((*word, negated));
        }
        // "Never push, merge or tag" is one ban; "don't push, merge" is not.
        let alternatives = || {
            let sentence = after[..after.floor_char_boundary(200)].split(". ").next().unwrap_or_default();
            sentence.starts_with("or ") || sentence.contains(" or ") || sentence.contains(" nor ")
        };
        negated = match joint {
            ", " | " and " => negated && (listing || alternatives()),
            ": " | ":*" => bans(&words) || (negated && listing),
            _ => false,
        };
        (listing, rest) = (negated, after);
    }
    read
}

fn next_part(text: &str) -> (&str, &'static str, &str) {
    const JOINTS: [&str; 18] = [
        ", ", ": ", ":*", ". ", ".\"", ".*", "! ", "? ", ";", "(", ")", "—", "→", " and ", " but ", " so ", " - ",
        " | ",
    ];
    let bytes = text.as_bytes();
    let starts = |at: usize, joint: &str| joint.as_bytes()[0] == bytes[at] && bytes[at..].starts_with(joint.as_bytes());
    let mut candidates = (0..bytes.len()).filter(|at| !bytes[*at].is_ascii_alphanumeric());
    let found = candidates.find_map(|at| Some((at, JOINTS.into_iter().find(|joint| starts(at, joint))?)));
    found.map_or((text, "", ""), |(at, joint)| (&text[..at], joint, &text[at + joint.len()..]))
}
