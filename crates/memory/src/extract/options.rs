//! Finds what the "B" or the "2" of an answer stands for, in the reply that it answers.

use freeboard_core::secret::mask;
use freeboard_core::text::{one_line, tail, words};

/// A label is looked for in this many of the answer's first words.
const OPENING: usize = 6;
/// The reply has to ask something within this many bytes of its end.
const ENDING: usize = 600;
/// The most options that one answer is taken to name.
const MOST_NAMED: usize = 3;
/// The most characters that are kept of an option.
const LONGEST: usize = 200;

/// For each label in the answer, the reply's last line that has it.
pub fn named_options(reply: &str, answer: &str) -> Vec<String> {
    if !tail(reply, ENDING).contains(['?', '？']) {
        return Vec::new();
    }
    let opening: Vec<&str> = words(answer).take(OPENING).collect();
    let named = |label: &&str| {
        opening.contains(label)
            || answer
                .trim_end_matches(['.', ')'])
                .eq_ignore_ascii_case(label)
    };
    let labels = "A B C D E 1 2 3 4 5 6".split(' ').filter(named);
    let lines = labels.filter_map(|label| reply.lines().rfind(|line| has_label(line, label)));
    lines
        .take(MOST_NAMED)
        .map(|line| {
            one_line(
                mask(line)
                    .replace("**", "")
                    .trim_matches(['#', '|', '-', ' ']),
                LONGEST,
            )
        })
        .collect()
}

/// Whether a line offers the option with this label: `B. Nest it`, `| **B** | Nest it |`, `###
/// Option 2: Redis`.
fn has_label(line: &str, label: &str) -> bool {
    let line = line.trim_start_matches(['#', '|', '-', '*', '(', ' ']);
    let after_noun = line
        .split_once(' ')
        .filter(|(noun, _)| noun.starts_with(char::is_uppercase))
        .map(|(_, rest)| rest);
    let rest = line
        .strip_prefix(label)
        .or_else(|| after_noun?.strip_prefix(label));
    let marks = [". ", ".*", ")", ":", " |", " -", " –", " —", " ("];
    rest.is_some_and(|rest| {
        marks
            .iter()
            .any(|mark| rest.trim_start_matches('*').starts_with(mark))
    })
}
