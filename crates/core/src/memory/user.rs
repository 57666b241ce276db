//! Turns the user's messages into items, and retires those that later words finish or reverse.

use super::intent::{self, Intent};
use super::item::{Kind, Speaker, Stage, Tracked};
use super::ledger::Ledger;
use super::lists::{self, Statement, TODOS};
use super::prose::{self, Sentence};
use super::reversal::{Effect, Reversal};
use super::words::{self, Cues, NEGATIONS, Word};
use crate::event::Via;
use crate::text::one_line;

/// A pasted plan has hundreds of sentences, and must not push the rest of the session out.
const MOST_SENTENCES: usize = 80;

static GOAL: Cues = Cues::new(
    "goal|the goal|our goal|my goal|objective|the objective|our objective|your task|the task is|new task|next task|\
     new goal|new objective",
);
static NEW_GOAL: Cues = Cues::new("new task|next task|new goal|new objective|different task|goal is now");
static LEADING_IN: Cues = Cues::new("a|the|your|our|my|heres|here is|on to|onto|time for|i have|for");
static CRITERIA: Cues = Cues::new(
    "acceptance criteria|done when|definition of done|success criteria|done means|is done if|requirements are",
);
static LABELS: Cues = Cues::new("acceptance|requirements");
static STILL_OPEN: Cues = Cues::new("still need to|still have to");
static MARKED_TODO: Cues = Cues::new("todo");
static UNSAY: Cues = Cues::new("scratch that|forget that|never mind that|ignore that|disregard that|cancel that");
static APPROVAL: Cues =
    Cues::new("yes|yeah|yep|yup|sure|ok|okay|go ahead|approved|i approve|do it|proceed|no|nope|dont");
static DEFERRING: Cues = Cues::new("you decide|up to you|your call|next|done|not sure|i dont know");
static DOUBTING: Cues = Cues::new("but|too|than|instead|against|rather|except|drop|skip|bad|worse|risky");
static POINTING: Cues = Cues::new("that|it|this|those|them|both|neither|the first|the second|the latter|the former");

/// The agent's words without which a sentence means nothing.
#[derive(Default)]
struct Context {
    question: Option<String>,
    /// The name of the option that the sentence picks; empty where the reply does not show it.
    pick: Option<String>,
    /// It speaks of the options, and which it takes is not sure.
    weighs: bool,
}

impl Ledger {
    pub(super) fn hear(&mut self, text: &str, via: &Via) {
        let mut read = lists::statements(prose::sentences(text));
        if read.len() > MOST_SENTENCES {
            read.drain(MOST_SENTENCES - 10..read.len() - 10);
        }
        let mut labels: Vec<char> = read.iter().take(4).flat_map(|said| named_labels(&said.claim)).collect();
        labels.dedup();
        self.retire(&read, via);

        let brief_message = read.len() <= 12;
        let mut setting_objective = via.starts_turn() && !self.shelf.iter().any(|old| old.is(Kind::Objective));
        let mut objective_sentences = 0;
        for (index, Statement { sentence, claim, words, intent, listed }) in read.iter().enumerate() {
            let stems = words::stems(words).len();
            let Context { question, pick, weighs } = (index < 4)
                .then(|| self.options(sentence, words, via, index == 0 && labels.len() == 1))
                .flatten()
                .unwrap_or_else(|| self.context(sentence, words, *intent, via, index == 0));
            if matches!(via, Via::Answer(_)) && words.len() <= 4 && DEFERRING.open(words) {
                continue;
            }
            let picks = pick.is_some() || weighs;
            let bare_heading = sentence.introduces && stems < 3 && *intent != Intent::Rule;
            if question.is_none() && (*intent == Intent::Assent || stems == 0 || bare_heading) {
                continue;
            }
            let (mut kind, mut weight, mut firm) = match intent {
                Intent::Rule => (Kind::Rule, 95, true),
                _ if picks => (Kind::Decision, 80, !weighs),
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
            let opens_work = matches!(intent, Intent::Task | Intent::Direction | Intent::Remark) && stems >= 2;
            if let Some(listed) = listed.filter(|_| kind != Kind::Rule) {
                (kind, weight, firm) = (listed, 88, true);
            } else if states_goal(sentence, claim, words, kind == Kind::Rule) {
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
                (weight, firm) = (weight - 15, firm && *intent == Intent::Rule && read.len() <= 40);
            }
            if sentence.doubtful && *intent != Intent::Rule {
                (kind, weight) = (Kind::Note, 30);
            }
            let mut new = Tracked::new(kind, Speaker::User, sentence.text.clone(), self.spot, weight).claiming(claim);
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

    fn retire(&mut self, read: &[Statement], via: &Via) {
        let approves = read.first().is_some_and(|first| APPROVAL.open(&first.words)) || matches!(via, Via::Answer(_));
        // A passing offer lapses when the user moves on; a stated wait for approval lasts until they give it.
        self.shelf.discard(|old| old.item.stage == Some(Stage::Awaiting) && (approves || !old.firm));
        if via.starts_turn() {
            self.close_turn();
            let carries_on = !read.is_empty() && read.iter().all(|said| said.intent == Intent::Assent);
            let answered = |old: &Tracked| old.item.stage == Some(Stage::Answered);
            if carries_on {
                self.shelf.discard(|old| answered(old) && !old.firm);
            } else {
                self.shelf.discard(answered);
            }
        }
        let previous = self.last_said;
        for Statement { claim, words, intent, .. } in read {
            if sets_new_goal(claim, words) {
                self.shelf.discard(|old| old.is(Kind::Objective));
            }
            if UNSAY.within(words) && words::stems(words).len() <= 2 {
                self.shelf.discard(|old| old.by_user() && old.item.line == previous && !old.is(Kind::Objective));
            }
            if let Some(reversal) = Reversal::in_sentence(claim, words, *intent) {
                self.shelf.retain(|old| {
                    let open_to_it = matches!(old.item.kind, Kind::Rule | Kind::Decision | Kind::Todo);
                    let effect =
                        open_to_it.then(|| reversal.effect(old.claim(), old.stems(), old.last_line == previous));
                    old.firm &= effect != Some(Effect::Doubt);
                    effect != Some(Effect::Cancel)
                });
            }
        }
    }

    /// The question with all its options, for a sentence that names one and may not be taking it.
    /// `alone` is whether the sentence opens a message that names no other option.
    fn options(&self, sentence: &Sentence, words: &[Word], via: &Via, alone: bool) -> Option<Context> {
        let answers = *via == Via::Prompt && self.replied && sentence.label.is_none();
        let named = *answers.then(|| named_labels(&sentence.text))?.first()?;
        if alone && !NEGATIONS.within(words) && !DOUBTING.within(words) {
            return None;
        }
        let (offer, labels) = (self.recent.last_reply(), if named.is_ascii_digit() { '1'..='6' } else { 'a'..='e' });
        let options: Vec<_> = labels.map_while(|label| option_line(offer, label)).collect();
        let asked = asked(offer).filter(|asked| !options.iter().all(|option| asked.contains(option.as_str())));
        let question = asked.into_iter().chain(options.iter().map(|option| one_line(option, 100)));
        let question = Some(question.collect::<Vec<_>>().join(" "));
        (options.len() > 1).then_some(Context { question, pick: None, weighs: true })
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
                    weighs: false,
                };
            }
            Via::Refusal if first => {
                return Context {
                    question: self.work.last_call().map(|call| format!("may I {call}?")),
                    ..Context::default()
                };
            }
            Via::Prompt if self.replied => self.recent.last_reply(),
            _ => return Context::default(),
        };
        let terse = words::stems(words).len() <= 2;
        let numbered = sentence.label.filter(|label| terse && label.is_ascii_digit());
        if !first && numbered.is_none() {
            return Context::default();
        }
        let label = named_labels(&sentence.text).first().copied().or(numbered);
        let pointing = terse && (words.len() <= 3 || POINTING.within(words));
        let asked = (label.is_some() || pointing).then(|| asked(offer)).flatten();
        let option = label.and_then(|label| option_line(offer, label));
        let name = option.as_deref().map(option_name).unwrap_or_default().to_owned();
        let question = match (option, asked) {
            (Some(option), Some(asked)) if !option.contains('?') => Some(format!("{asked} {option}")),
            (Some(option), _) => Some(option),
            (None, asked) => asked,
        };
        Context { pick: (label.is_some() && question.is_some()).then_some(name), question, weighs: false }
    }
}

fn asked(offer: &str) -> Option<String> {
    let asked = prose::sentences(offer).into_iter().rev().take(20).find(|said| prose::is_question(&said.text))?;
    Some(one_line(&asked.text.replace("**", ""), 140))
}

/// "New task: …", and not "never start a new task unasked".
fn sets_new_goal(sentence: &str, words: &[Word]) -> bool {
    static NOW: Cues = Cues::new("goal is now");
    let announces = |clause| NEW_GOAL.open(LEADING_IN.skip(intent::opening(&words::split(clause))));
    NEW_GOAL.within(words) && (NOW.within(words) || prose::clauses(sentence).any(announces))
}

/// A rule outlives the task, so it is taken for a part of the goal only under a label, and never where it is an order.
fn states_goal(sentence: &Sentence, claim: &str, words: &[Word], rule: bool) -> bool {
    static STATED: Cues = Cues::new("goal is|objective is|task is");
    let label = claim.split_once(": ").map(|(label, _)| words::split(label)).filter(|label| label.len() <= 4);
    let labelled = label.is_some_and(|label| [&GOAL, &CRITERIA, &LABELS].iter().any(|cues| cues.open(&label)));
    let criterion = CRITERIA.within(words) && !sentence.introduces;
    if rule {
        let opens = (GOAL.open(words) && STATED.within(words)) || sets_new_goal(claim, words);
        (labelled || opens) && !prose::clauses(claim).any(|clause| intent::orders(&words::split(clause)))
    } else {
        labelled || criterion || GOAL.open(words) || sets_new_goal(claim, words)
    }
}

/// "Update the changelog when you are done."
fn is_owed(words: &[Word]) -> bool {
    static DEFERRED: Cues = Cues::new("later|at the end|when youre done|when you are done|when done|before you finish");
    DEFERRED.within(words) && super::agent::WRITE_UPS.within(words)
}

/// The options that "B", "a) is fine" or "let's go with option 2, not the first one" speak of.
fn named_labels(sentence: &str) -> Vec<char> {
    const AFTER_A: [&str; 12] =
        ["is", "isn't", "was", "would", "won't", "seems", "looks", "sounds", "has", "and", "or", "please"];
    let tokens: Vec<&str> = sentence.split(' ').take(24).collect();
    let bare = |index: usize| tokens.get(index).map_or("", |token| token.trim_matches(|c: char| !c.is_alphanumeric()));
    let is = |index: usize, cues: &[&str]| cues.iter().any(|cue| bare(index).eq_ignore_ascii_case(cue));
    let mut labels = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if index == 8 && labels.is_empty() && sentence.len() >= 60 {
            break;
        }
        let ordinal = ["first", "second", "third"].into_iter().zip('1'..).find(|(word, _)| is(index, &[word]));
        let counts = (is(index + 1, &["one", "option"]) && sentence.len() < 60) || !labels.is_empty();
        labels.extend(ordinal.filter(|_| counts).map(|(_, label)| label));
        let [letter @ (b'a'..=b'e' | b'A'..=b'E' | b'1'..=b'6')] = *bare(index).as_bytes() else { continue };
        let set_off = token.len() > 1 || tokens.len() == 1;
        let named = index > 0 && is(index - 1, &["option", "with", "approach", "not", "take", "pick", "avoid"]);
        let capital = letter.is_ascii_uppercase() && (index > 0 || letter != b'A');
        let subject = index == 0 && is(1, &AFTER_A);
        if capital || subject || (index == 0 && set_off) || (named && (letter != b'a' || set_off)) {
            labels.push(char::from(letter.to_ascii_lowercase()));
        }
    }
    labels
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
