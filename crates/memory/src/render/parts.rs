//! Cuts a record into numbered parts, for a client that limits what one hook may say.

/// How a whole record begins.
pub(super) const RECORD: &str = "[Freeboard record]";
const PART: &str = "[Freeboard record, part ";
/// What a part's heading takes.
const PART_HEADING: usize = 130;
/// The most hooks that any client is given for the record.
const MOST_PARTS: usize = 4;
/// A part ends at a pause in its last half where there is room to spare, and otherwise in its last
/// twelfth.
const LOOSE: usize = 2;
const TIGHT: usize = 12;

/// About how many characters `parts` hooks can carry, where each may say `each`.
pub fn capacity(parts: usize, each: usize) -> usize {
    if parts == 1 {
        each
    } else {
        parts * (each - PART_HEADING - each / TIGHT / 2)
    }
}

/// Cuts a text into numbered parts that each measure at most `each`, at line breaks where it can.
pub fn parts(text: &str, each: usize, measure: fn(char) -> usize) -> Vec<String> {
    if text.is_empty() {
        return Vec::new();
    }
    if text.chars().map(measure).sum::<usize>() <= each {
        return vec![text.into()];
    }
    let text = text.strip_prefix(RECORD).unwrap_or(text).trim_start();
    let mut bodies = cut(text, each, measure, LOOSE);
    if bodies.len() > MOST_PARTS {
        bodies = cut(text, each, measure, TIGHT);
    }
    let count = bodies.len();
    let headed = |(number, body)| {
        format!(
            "{PART}{number} of {count}] The parts may arrive in any order; read them by their \
             numbers.\n{body}"
        )
    };
    (1..).zip(bodies).map(headed).collect()
}

/// Each piece ends at the best pause in its last `1 / share`.
fn cut(mut rest: &str, each: usize, measure: fn(char) -> usize, share: usize) -> Vec<&str> {
    let mut bodies = Vec::new();
    while !rest.is_empty() {
        let end = match overflow(rest, each - PART_HEADING, measure) {
            Some(end) => {
                let from = rest.ceil_char_boundary(end - end / share);
                let pause = ["\n\n[", "\n", " "]
                    .iter()
                    .find_map(|pause| rest[from..end].rfind(pause));
                pause.map_or(end, |pause| from + pause)
            }
            None => rest.len(),
        };
        bodies.push(&rest[..end]);
        rest = rest[end..].trim_start_matches('\n');
    }
    bodies
}

/// Where the text grows past `room`, if it does.
fn overflow(text: &str, room: usize, measure: fn(char) -> usize) -> Option<usize> {
    let mut used = 0;
    for (at, character) in text.char_indices() {
        used += measure(character);
        if used > room {
            return Some(at);
        }
    }
    None
}

/// The numbers of the parts in a text. A client may record the texts of several hooks as one.
pub fn part_numbers(text: &str) -> impl Iterator<Item = u8> {
    text.lines()
        .filter_map(|line| line.strip_prefix(PART)?.split(' ').next()?.parse().ok())
}
