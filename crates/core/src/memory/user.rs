//! Turns the user's messages into items, and retires those that later words finish or reverse.

use super::intent::{self, Intent};
use super::item::{Kind, Speaker, Stage, Tracked};
use super::ledger::Ledger;
use super::prose::{self, Sentence};
use super::reversal::Reversal;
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
static TODOS: Cues = Cues::new("todo|todos|to do|remind me|later we|afterwards|after that");
static STILL_OPEN: Cues = Cues::new("still need to|still have to");
static MARKED_TODO: Cues = Cues::new("todo");
static UNSAY: Cues = Cues::new("scratch that|forget that|never mind that|ignore that|disregard that|cancel that");
static APPROVAL: Cues =
    Cues::new("yes|yeah|yep|yup|sure|ok|okay|go ahead|approved|i approve|do it|proceed|no|nope|dont");
static DEFERRING: Cues = Cues::new("you decide|up to you|your call|next|done|not sure|i dont know");
static POINTING: Cues = Cues::new("that|it|this|those|them|both|neither|the first|the second|the latter|the former");

/// The agent's words without which a sentence means nothing.
#[derive(Default)]
struct Context {
    question: Option<String>,
    /// The name of the option that the sentence picks; empty where the reply does not show it.
    pick: Option<String>,
}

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
            let Context { question, pick } = self.context(sentence, words, *intent, via, index == 0);
            if matches!(via, Via::Answer(_)) && words.len() <= 4 && DEFERRING.open(words) {
                continue;
            }
            let picks = pick.is_some();
            let bare_heading = sentence.introduces && stems < 3 && *intent != Intent::Rule;
            if question.is_none() && (*intent == Intent::Assent || stems == 0 || bare_heading) {
                continue;
            }
            let (mut kind, mut weight, mut firm) = match intent {
                Intent::Rule => (Kind::Rule, 95, true),
                _ if picks => (Kind::Decision, 80, true),
                Intent::Constraint => (Kind::Rule, 80, true),
                Intent::Choice => (Kind::Decision, 78, stems >= 2),
                // A correction says how the work should be, even where it is worded as a task.
                Intent::Direction | Intent::Task if *via == Via::Refusal => {
                    (Kind::Decision, 78, stems >= 3 && !prose::is_question(&sentence.text))
                }
                Intent::Direction => (Kind::Decision, 60, false),
                Intent::Task => (Kind::Request, 85, true),
                Intent::Chore if *via == Via::Refusal => (Kind::Note, 60, false),
                Intent::Chore | Intent::Question | Intent::Assent => (Kind::Request, 75, false),
                Intent::Remark if matches!(via, Via::Command(_)) => (Kind::Request, 75, false),
                Intent::Remark => (Kind::Note, if *via == Via::Prompt { 50 } else { 60 }, false),
            };
            let states_goal =
                GOAL.open(words) || NEW_GOAL.within(words) || CRITERIA.within(words) && !sentence.introduces;
            let opens_work = matches!(intent, Intent::Task | Intent::Direction | Intent::Remark) && stems >= 2;
            if let Some(listed) = list_kind.filter(|_| sentence.label.is_some() && kind != Kind::Rule) {
                (kind, weight, firm) = (listed, 88, true);
            } else if states_goal {
                (kind, weight, firm) = (Kind::Objective, 92, true);
            } else if setting_objective && opens_work && !picks && !sentence.doubtful {
                let states_work = *intent != Intent::Remark || sentence.label.is_some();
                (kind, weight, firm) = (Kind::Objective, 88, states_work && (index == 0 || stems >= 3));
                objective_sentences += 1;
                setting_objective = objective_sentences < 3;
            } else if kind != Kind::Rule && (TODOS.open(words) || STILL_OPEN.within(words) || is_owed(words)) {
                (kind, weight, firm) = (Kind::Todo, 80, MARKED_TODO.open(words));
            }
            if !brief_message && kind != Kind::Objective {
                (weight, firm) = (weight - 15, firm && *intent == Intent::Rule && sentences.len() <= 40);
            }
            if sentence.doubtful && *intent != Intent::Rule {
                (kind, weight) = (Kind::Note, 30);
            }
            let mut new = Tracked::new(kind, Speaker::User, sentence.text.clone(), self.spot, weight);
            // What a colon leads up to is in the lines after it.
            new.firm = firm && !sentence.doubtful && (!sentence.introduces || *intent == Intent::Rule);
            new.key = pick.filter(|_| kind == Kind::Decision);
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
                self.shelf.discard(|old| {
                    open_to_it(old) && reversal.cancels(&old.item.text, old.stems(), old.last_line == previous)
                });
            }
        }
    }

    fn context(&self, sentence: &Sentence, words: &[Word], intent: Intent, via: &Via, first: bool) -> Context {
        let offer = match via {
            Via::Answer(question) if first => {
                let settles = !prose::is_question(&sentence.text);
                let name = sentence.text.trim_end_matches("(Recommended)");
                let name = if intent == Intent::Assent { "" } else { name };
                return Context {
                    question: Some(one_line(&super::mask(question), 300)),
                    pick: settles.then(|| name.into()),
                };
            }
            Via::Refusal if first => {
                return Context { question: self.work.last_call().map(|call| format!("may I {call}?")), pick: None };
            }
            Via::Prompt if self.replied => self.recent.last_reply(),
            _ => return Context::default(),
        };
        let terse = words::stems(words).len() <= 2;
        let numbered = sentence.label.filter(|label| terse && *label != '-');
        if !first && numbered.is_none() {
            return Context::default();
        }
        let asked = prose::sentences(offer).into_iter().rev().take(20).find(|said| prose::is_question(&said.text));
        let asked = asked.map(|asked| one_line(&asked.text.replace("**", ""), 140));
        let label = picked_label(&sentence.text).or(numbered);
        let option = label.and_then(|label| option_line(offer, label));
        let name = option.as_deref().map(option_name).unwrap_or_default().to_owned();
        let question = match (option, asked) {
            (Some(option), Some(asked)) if !option.contains('?') => Some(format!("{asked} {option}")),
            (Some(option), _) => Some(option),
            (None, asked) => asked.filter(|_| label.is_some() || terse && (words.len() <= 3 || POINTING.within(words))),
        };
        Context { pick: (label.is_some() && question.is_some()).then_some(name), question }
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
    let lower = sentence.to_ascii_lowercase();
    let counted = |ordinal: &str| ["one", "option"].iter().any(|noun| lower.contains(&format!("{ordinal} {noun}")));
    if let Some((_, label)) =
        [("first", '1'), ("second", '2'), ("third", '3')].into_iter().find(|(word, _)| counted(word))
    {
        return Some(label).filter(|_| sentence.len() < 60);
    }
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
    let lettered = |mark: char| [format!("{mark})"), format!("{mark}. "), format!("{mark}: "), format!("{mark} - ")];
    let [upper, lower] = [upper, label].map(lettered);
    let opens = |line: &&str| {
        let bare = line.trim_start_matches(['(', '|', ' ']);
        let bare = bare.strip_prefix("Option ").or(bare.strip_prefix("Approach ")).unwrap_or(bare);
        upper.iter().chain(&lower).any(|mark| bare.starts_with(mark))
    };
    let own_line = plain.lines().rev().map(|line| line.trim_start_matches([' ', '-'])).find(opens);
    let inline = || {
        let at = [&upper[0], &lower[0]]
            .iter()
            .find_map(|mark| plain.rfind(&format!(" {mark}")).or(plain.rfind(&format!("({mark}"))))?;
        let rest = plain[at + 1..].lines().next()?;
        [", or ", " or (", "; "].iter().filter_map(|end| rest.split(end).next()).min_by_key(|option| option.len())
    };
    own_line.or_else(inline).map(|line| one_line(&line.trim_matches(['|', ' ']).replace(" | ", ": "), 140))
}

/// `B) Nested options (simpler) - keeps the file flat` is known as `Nested options`.
fn option_name(option: &str) -> &str {
    let name = option.split_once([')', '.', ':', '-']).map_or(option, |(_, name)| name);
    prose::clauses(name).find(|clause| !clause.trim().is_empty()).unwrap_or(name).trim()
}
