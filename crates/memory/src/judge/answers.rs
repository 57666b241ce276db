//! What became of the questions that the agent ended its turns with.

use freeboard_core::text::words;

use crate::extract::language::{Cue, Language};
use crate::extract::sentences::{clauses, closing_question, is_question, sentences};
use crate::extract::terms::{Terms, cues};
use crate::ledger::record::{Message, Occasion, Progress, Record};

/// A longer message, in bytes, may say anything.
const SHORT: usize = 200;

/// The index of the message whose turn ended with a question that has had no answer, and that
/// question.
pub fn unanswered(record: &Record) -> Option<(usize, &str)> {
    let mut since: Vec<&Message> = Vec::new();
    for (index, message) in record
        .messages
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, message)| !message.is_aside())
    {
        let is_over = message.progress == Progress::Finished || index + 1 == record.messages.len();
        if is_over && let Some(question) = asked(message) {
            return since
                .iter()
                .all(|later| leaves_open(later, question))
                .then_some((index, question));
        }
        if !is_question(&message.text) {
            return None;
        }
        since.push(message);
    }
    None
}

/// The question that the user's last message answers with a bare no.
pub fn refused(record: &Record) -> Option<&str> {
    let mut turns = record
        .messages
        .iter()
        .rev()
        .filter(|message| !message.is_aside());
    let answer = turns.next()?;
    let question = asked(turns.next()?)?;
    is_bare_no(&answer.text).then_some(question)
}

/// Whether the user may ever have said yes: in words, by a button, or by an answer in a language
/// with no lists.
pub fn may_have_assented(record: &Record) -> bool {
    answered(record).next().is_some()
        || record.messages.iter().any(|message| {
            let opening = message.opening(SHORT);
            matches!(message.occasion, Occasion::Approval(_))
                || (!is_question(opening)
                    && cues(opening, Language::of(opening, None)).has(Cue::Assent))
        })
}

/// The questions whose answer may have been a yes.
pub fn answered(record: &Record) -> impl Iterator<Item = &str> {
    record.messages.windows(2).filter_map(|pair| {
        asked(&pair[0])
            .filter(|question| !leaves_open(&pair[1], question) && !is_bare_no(&pair[1].text))
    })
}

/// Whether a message leaves the question unanswered. An agent that went on to act took the message
/// for an answer, however it was worded.
fn leaves_open(message: &Message, question: &str) -> bool {
    !message.acted && only_asks(&message.text, question)
}

fn asked(message: &Message) -> Option<&str> {
    closing_question(message.reply.as_deref()?)
}

fn is_bare_no(text: &str) -> bool {
    if text.len() > SHORT {
        return false;
    }
    let terms = Terms::of(text, Language::of(text, None));
    terms.negates() && terms.keys.is_empty() && !terms.cues.has(Cue::Assent)
}

/// Whether a text does nothing but ask. "OK, what is in that table?" leaves `question` open. "Yes,
/// and why did it fail?" and "Can you push it?" do not.
fn only_asks(text: &str, question: &str) -> bool {
    if text.len() > SHORT || !is_question(text) {
        return false;
    }
    let language = Language::of(text, None);
    sentences(text, 0)
        .into_iter()
        .map(|span| &text[span])
        .all(|sentence| {
            if is_question(sentence) {
                !answers_by_asking(sentence, question, language)
            } else {
                !says_yes_or_no(sentence, language) && !tells_something(sentence, language)
            }
        })
}

fn says_yes_or_no(words: &str, language: &Language) -> bool {
    let terms = Terms::of(words, language);
    let is_yes = terms.cues.has(Cue::Assent) && !terms.cues.has(Cue::Acknowledgement);
    let is_no = terms.negates() && terms.keys.is_empty();
    is_yes || is_no
}

fn tells_something(words: &str, language: &Language) -> bool {
    !Terms::of(words, language).telling.is_empty()
}

/// Whether a sentence in the form of a question is an answer to `question` all the same.
fn answers_by_asking(sentence: &str, question: &str, language: &Language) -> bool {
    let terms = Terms::of(sentence, language);
    let parts: Vec<_> = clauses(sentence).collect();
    let orders_it = terms.cues.has(Cue::Request) && {
        let request = Terms::of(parts[0], language);
        request.telling.is_empty()
            || Terms::of(question, language)
                .keys
                .contains(&request.keys[0])
    };
    let is_why_not = terms.negates() && terms.keys.is_empty();
    let opens_with_yes = !terms.negates()
        && words(sentence)
            .next()
            .is_some_and(|first| says_yes_or_no(first, language));
    let is_answer = |part: &&str| {
        says_yes_or_no(part, language)
            || (words(part).count() == 1 && tells_something(part, language))
    };
    orders_it || is_why_not || opens_with_yes || parts[..parts.len() - 1].iter().any(is_answer)
}
