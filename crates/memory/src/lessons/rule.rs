//! Picks out the instructions in a message that could hold for a whole project.

use freeboard_core::secret::mask;
use freeboard_core::text::one_line;

use crate::extract::language::{Cue, Language};
use crate::extract::sentences::{is_question, lines, sentences};
use crate::extract::terms::Terms;
use crate::item::{Speaker, id_of};

/// A longer message, in bytes, is a pasted plan or a template, whose sentences the user did not
/// type again.
const LONGEST_MESSAGE: usize = 2_000;
/// The length of an instruction, in characters.
const LONGEST: usize = 240;
/// An instruction names at least this many things, unless it says "always" or forbids.
const LEAST_TERMS: usize = 2;

/// Each instruction in a message of the user's, with an id that the same words have in any form.
pub fn instructions(message: &str) -> Vec<(String, String)> {
    if message.len() > LONGEST_MESSAGE {
        return Vec::new();
    }
    let language = Language::of(message, None);
    let typed = lines(message).into_iter().filter(|line| !line.pasted);
    let spans = typed.flat_map(|line| sentences(&message[line.span.clone()], line.span.start));
    spans
        .filter_map(|span| instruction(&message[span], language))
        .collect()
}

fn instruction(sentence: &str, language: &Language) -> Option<(String, String)> {
    if is_question(sentence) || sentence.chars().count() > LONGEST {
        return None;
    }
    let terms = Terms::of(sentence, language);
    let is_lasting = terms.cues.has(Cue::Lasting) || !terms.cues.has(Cue::Temporary);
    if !is_lasting || !is_order(sentence, &terms, language) {
        return None;
    }
    // "Use npm instead of pnpm" has the words of its opposite, so their order is part of the id.
    let id = id_of(
        Speaker::User,
        &format!("{:?} {:?}{}", terms.keys, terms.negated, symbols(sentence)),
    );
    Some((id, one_line(&mask(sentence), LONGEST)))
}

/// The names that are too short for a key and still tell two rules apart, such as `C++`, `R` and
/// `-v`.
fn symbols(sentence: &str) -> String {
    let is_symbol = |word: &&str| {
        let letters = word.chars().filter(|c| c.is_alphanumeric()).count();
        let is_capital = word.len() == 1 && word.starts_with(char::is_uppercase) && *word != "I";
        is_capital || (letters == 1 && word.contains(['+', '#', '-']))
    };
    let words = sentence.split_whitespace().skip(1);
    words
        .map(|word| word.trim_matches(['.', ',', '!', '`']))
        .filter(is_symbol)
        .collect()
}

/// Whether a sentence is worded as a rule or a choice, and says of what.
fn is_order(sentence: &str, terms: &Terms, language: &Language) -> bool {
    let cues = terms.cues;
    let is_firm = cues.has(Cue::Lasting) || (cues.has(Cue::Rule) && terms.negates());
    if is_firm && !cues.has(Cue::Reversal) && !terms.keys.is_empty() {
        return true;
    }
    // "No emojis in commits" forbids, and "No, the other one" answers.
    let first_word = sentence.split(' ').next().unwrap_or_default();
    let forbids = language.is_negation(&first_word.to_lowercase());
    let is_worded_so = forbids || cues.any(&[Cue::Rule, Cue::Choice]);
    is_worded_so && terms.keys.len() >= LEAST_TERMS && !terms.telling.is_empty()
}

#[test]
fn a_short_rule_is_an_instruction_and_a_passing_remark_is_not() {
    for rule in [
        "Always use pnpm.",
        "Never commit.",
        "Don't use mocks.",
        "No emojis in commit messages.",
    ] {
        assert_eq!(instructions(rule).len(), 1, "{rule}");
    }
    for remark in [
        "Never mind.",
        "Keep going.",
        "No, the other parser file.",
        "Commit and push.",
        "Don't do that.",
    ] {
        assert_eq!(instructions(remark), [], "{remark}");
    }
}

#[test]
fn rules_that_differ_in_a_short_name_have_different_ids() {
    let id = |name| {
        instructions(&format!("Always use {name} for bindings."))[0]
            .0
            .clone()
    };
    let ids: std::collections::HashSet<_> = ["C", "C++", "C#", "R"].map(id).into();
    assert_eq!(ids.len(), 4);
}
