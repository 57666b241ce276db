//! What became of the questions that the agent ended its turns with.

use freeboard_core::text::words;

use crate::extract::language::{Cue, Language};
use crate::extract::sentences::{clauses, closing_question, is_question, sentences};
use crate::extract::terms::{Terms, cues};
use crate::ledger::record::{Message, Occasion, Progress, Record};

/// A longer message, in bytes, may say anything.
const SHORT: usize = 200;

/// The index of the message whose turn ended with a question that has had no answer, and that question.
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
        if let Some(question) = asked(message).filter(|_| is_over) {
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
    let (answer, question) = (turns.next()?, asked(turns.next()?)?);
    is_bare_no(&answer.text).then_some(question)
}

/// Whether the user may ever have said yes: in words, by a button, or by an answer in a language with no lists.
pub fn may_have_assented(record: &Record) -> bool {
    answered(record).next().is_some()
        || record.messages.iter().any(|message| {
            let opening = &message.text[..message.text.floor_char_boundary(SHORT)];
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

/// An agent that went on to act took the message for an answer, however it was worded.
fn leaves_open(message: &Message, question: &str) -> bool {
    !message.acted && only_asks(&message.text, question)
}

fn asked(message: &Message) -> Option<&str> {
    closing_question(message.reply.as_deref()?)
}

fn is_bare_no(text: &str) -> bool {
    let terms = (text.len() <= SHORT).then(|| Terms::of(text, Language::of(text, None)));
    terms.is_some_and(|terms| {
        terms.negates() && terms.keys.is_empty() && !terms.cues.has(Cue::Assent)
    })
}

/// "OK, what is in that table?" leaves `question` open. "Yes, and why did it fail?" and "Can you push it?" do not.
fn only_asks(text: &str, question: &str) -> bool {
    if text.len() > SHORT || !is_question(text) {
        return false;
    }
    let language = Language::of(text, None);
    let answers = |words: &str| {
        let terms = Terms::of(words, language);
        (terms.cues.has(Cue::Assent) && !terms.cues.has(Cue::Acknowledgement))
            || (terms.negates() && terms.keys.is_empty())
    };
    let tells = |words: &str| !Terms::of(words, language).telling.is_empty();
    let asks = |sentence: &str| {
        if !is_question(sentence) {
            return !answers(sentence) && !tells(sentence);
        }
        let (terms, parts) = (
            Terms::of(sentence, language),
            clauses(sentence).collect::<Vec<_>>(),
        );
        let is_answer = |part: &&str| answers(part) || (words(part).count() == 1 && tells(part));
        let orders_it = terms.cues.has(Cue::Request) && {
            let request = Terms::of(parts[0], language);
            request.telling.is_empty()
                || Terms::of(question, language)
                    .keys
                    .contains(&request.keys[0])
        };
        let why_not = terms.negates() && terms.keys.is_empty();
        let opens_with_yes = words(sentence)
            .next()
            .is_some_and(|first| answers(first) && !terms.negates());
        !orders_it && !why_not && !opens_with_yes && !parts[..parts.len() - 1].iter().any(is_answer)
    };
    sentences(text, 0).into_iter().all(|span| asks(&text[span]))
}
