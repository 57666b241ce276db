//! Turns the user's messages into items, and retires those that later words finish or reverse.

use super::intent::{self, Intent, Reversal};
use super::item::{Kind, Speaker, Stage, Tracked};
use super::ledger::Ledger;
use super::prose::{self, Sentence};
use super::words::{self, Cues, Word};
use crate::event::Via;
use crate::text::one_line;

/// A pasted plan has hundreds of sentences, and must not push the rest of the session out.
const MOST_SENTENCES: usize = 80;

static GOAL: Cues = Cues::new(
    "goal|the goal|our goal|my goal|objective|the objective|our objective|your task|the task is|new task|next task|\
     new goal|new objective",
);
static NEW_GOAL: Cues = Cues::new("new task|next task|new goal|new objective|different task|goal is now");
static CRITERIA: Cues =
    Cues::new("acceptance|done when|definition of done|success criteria|done means|is done if|requirements");
static RULES: Cues = Cues::new("rules|constraints|conventions|guidelines");
static TODOS: Cues = Cues::new("todo|todos|to do|remind me|later we|still need to|afterwards|after that");
static UNSAY: Cues = Cues::new("scratch that|forget that|never mind that|ignore that|disregard that|cancel that");
static APPROVAL: Cues =
    Cues::new("yes|yeah|yep|yup|sure|ok|okay|go ahead|approved|i approve|do it|proceed|no|nope|dont");
static POINTING: Cues = Cues::new("that|it|this|those|them|both|neither|the first|the second|the latter|the former");

impl Ledger {
    pub(super) fn hear(&mut self, text: &str, via: &Via) {
        let mut sentences = prose::sentences(text);
        if sentences.len() > MOST_SENTENCES {
            sentences.drain(MOST_SENTENCES - 10..sentences.len() - 10);
        }
        let read: Vec<(Vec<Word>, Intent)> = sentences
            .iter()
            .map(|sentence| {
                let words = words::split(&sentence.text);
                let intent = intent::of(&sentence.text, &words);
                (words, intent)
            })
            .collect();
        self.retire(&read, via);

        let brief_message = sentences.len() <= 12;
        let mut setting_objective = via.starts_turn() && !self.shelf.iter().any(|old| old.is(Kind::Objective));
        let (mut objective_sentences, mut list_kind) = (0, None);
        for (index, (sentence, (words, intent))) in sentences.iter().zip(&read).enumerate() {
            if sentence.label.is_none() {
                list_kind = sentence.introduces.then(|| heading_kind(words)).flatten();
            }
            let stems = words::stems(words).len();
            let (question, picks) = self.context(sentence, words, via, index == 0);
            if question.is_none()
                && (*intent == Intent::Assent
                    || stems == 0
                    || (list_kind.is_some() && stems < 3 && sentence.introduces))
            {
                continue;
            }
            let (mut kind, mut weight, mut firm) = match intent {
                Intent::Rule => (Kind::Rule, 95, true),
                _ if picks => (Kind::Decision, 80, true),
                Intent::Constraint => (Kind::Rule, 80, true),
                Intent::Choice => (Kind::Decision, 78, true),
                _ if *via == Via::Refusal => (Kind::Decision, 78, true),
                Intent::Direction => (Kind::Decision, 60, false),
                Intent::Task => (Kind::Request, 85, true),
                Intent::Chore | Intent::Question | Intent::Assent => (Kind::Request, 75, false),
                Intent::Remark if matches!(via, Via::Command(_)) => (Kind::Request, 75, false),
                Intent::Remark => (Kind::Note, 50, false),
            };
            let states_goal =
                GOAL.open(words) || NEW_GOAL.within(words) || CRITERIA.within(words) && !sentence.introduces;
            let opens_work = matches!(intent, Intent::Task | Intent::Direction | Intent::Remark) && stems >= 2;
            if let Some(listed) = list_kind.filter(|_| sentence.label.is_some() && kind != Kind::Rule) {
                (kind, weight, firm) = (listed, 88, true);
            } else if states_goal {
                (kind, weight, firm) = (Kind::Objective, 92, true);
            } else if setting_objective && opens_work && !picks {
                (kind, weight, firm) = (Kind::Objective, 88, *intent != Intent::Remark || sentence.label.is_some());
                objective_sentences += 1;
                setting_objective = objective_sentences < 3;
            } else if kind != Kind::Rule && (TODOS.open(words) || is_owed(words)) {
                (kind, weight, firm) = (Kind::Todo, 80, false);
            }
            if !brief_message && kind != Kind::Objective {
                (weight, firm) = (weight - 15, firm && *intent == Intent::Rule && sentences.len() <= 40);
            }
            let mut new = Tracked::new(kind, Speaker::User, sentence.text.clone(), self.spot, weight);
            new.firm = firm;
            if kind == Kind::Todo && is_owed(words) {
                new.item.stage = Some(Stage::Owed);
            }
            self.shelf.put(new.answering(question));
        }
        if !read.is_empty() {
            self.last_said = self.spot.line;
        }
    }

    fn retire(&mut self, read: &[(Vec<Word>, Intent)], via: &Via) {
        let approves = read.first().is_some_and(|(words, _)| APPROVAL.open(words)) || matches!(via, Via::Answer(_));
        // A passing offer lapses when the user moves on; a stated wait for approval lasts until they give it.
        self.shelf.discard(|old| old.item.stage == Some(Stage::Awaiting) && (approves || !old.firm));
        if via.starts_turn() {
            self.close_turn();
            let carries_on = !read.is_empty() && read.iter().all(|(_, intent)| *intent == Intent::Assent);
            let answered = |old: &Tracked| old.item.stage == Some(Stage::Answered);
            if carries_on {
                self.shelf.discard(|old| answered(old) && !old.firm);
            } else {
                self.shelf.discard(answered);
            }
        }
        let previous = self.last_said;
        for (words, intent) in read {
            if NEW_GOAL.within(words) {
                self.shelf.discard(|old| old.is(Kind::Objective));
            }
            if UNSAY.within(words) && words::stems(words).len() <= 2 {
                self.shelf.discard(|old| old.by_user() && old.item.line == previous && !old.is(Kind::Objective));
            }
            if let Some(reversal) = Reversal::in_sentence(words, *intent) {
                let open_to_it = |old: &Tracked| matches!(old.item.kind, Kind::Rule | Kind::Decision | Kind::Todo);
                self.shelf.discard(|old| open_to_it(old) && reversal.cancels(&old.item.text, old.stems()));
            }
        }
    }

    /// The agent's words without which the sentence means nothing, and whether it picks among options.
    fn context(&self, sentence: &Sentence, words: &[Word], via: &Via, first: bool) -> (Option<String>, bool) {
        let offer = match via {
            Via::Answer(question) => return (Some(one_line(&super::mask(question), 200)), first),
            Via::Refusal => {
                return (self.work.last_call().filter(|_| first).map(|call| format!("may I {call}?")), false);
            }
            Via::Prompt if self.replied => self.recent.last_reply(),
            _ => return (None, false),
        };
        let terse = words::stems(words).len() <= 2;
        if !first && !(terse && sentence.label.is_some_and(|label| label != '-')) {
            return (None, false);
        }
        let asked = prose::sentences(offer).into_iter().rev().take(20).find(|said| prose::is_question(&said.text));
        let asked = asked.map(|asked| one_line(&asked.text, 140));
        let label = picked_label(&sentence.text).or(sentence.label.filter(|label| terse && *label != '-'));
        match (label.and_then(|label| option_line(offer, label)), asked) {
            (Some(option), Some(asked)) if !option.contains('?') => (Some(format!("{asked} {option}")), true),
            (Some(option), _) => (Some(option), true),
            (None, Some(asked)) if label.is_some() => (Some(asked), true),
            (None, asked) => (asked.filter(|_| terse && (words.len() <= 3 || POINTING.within(words))), false),
        }
    }
}

fn heading_kind(words: &[Word]) -> Option<Kind> {
    let kinds = [(&CRITERIA, Kind::Objective), (&RULES, Kind::Rule), (&TODOS, Kind::Todo)];
    kinds.into_iter().find(|(cues, _)| cues.within(words)).map(|(_, kind)| kind)
}

/// "Update the changelog when you are done."
fn is_owed(words: &[Word]) -> bool {
    static DEFERRED: Cues = Cues::new("later|at the end|when youre done|when you are done|when done|before you finish");
    DEFERRED.within(words) && super::agent::WRITE_UPS.within(words)
}

/// The option that "B", "a) is fine" or "let's go with option 2" picks.
fn picked_label(sentence: &str) -> Option<char> {
    let tokens: Vec<&str> = sentence.split(' ').take(8).collect();
    tokens.iter().enumerate().find_map(|(index, token)| {
        let bare = token.trim_matches(|c: char| !c.is_alphanumeric());
        let label =
            bare.chars().next().filter(|c| bare.len() == 1 && matches!(c, 'a'..='e' | 'A'..='E' | '1'..='6'))?;
        let set_off = bare.len() < token.len() || tokens.len() == 1;
        let named =
            index > 0 && ["option", "with", "approach"].iter().any(|cue| tokens[index - 1].eq_ignore_ascii_case(cue));
        let capital = label.is_ascii_uppercase() && (index > 0 || label != 'A');
        (capital || (index == 0 && set_off) || (named && label != 'a')).then(|| label.to_ascii_lowercase())
    })
}

/// The agent's words for one option, whether it has a line of its own or stands inside a sentence.
fn option_line(offer: &str, label: char) -> Option<String> {
    let plain = offer.replace(['*', '#'], "");
    let upper = label.to_ascii_uppercase();
    let marks = [
        format!("ption {upper}"),
        format!("{upper})"),
        format!("{label})"),
        format!("{upper}. "),
        format!("{upper}: "),
    ];
    marks.iter().find_map(|mark| {
        plain.lines().rev().find_map(|line| {
            let at = line.find(mark.as_str())?;
            let before = line[..at].trim_end_matches(['O', 'o', '(']);
            let leads = before.trim_matches([' ', '-']).is_empty();
            (leads || (mark.ends_with(')') && before.ends_with(' '))).then(|| one_line(&line[before.len()..], 120))
        })
    })
}
