//! Whether a later sentence of the user's takes back an earlier one. In doubt both stay, in the order they were said.

use super::intent::{self, Intent};
use super::prose;
use super::rivals::Pick;
use super::words::{self, Cues, NEGATIONS, Stem, Word};

static RECANTS: Cues = Cues::new("changed my mind|after all|change of plan|second thought|second thoughts");
static DROPS: Cues = Cues::new("forget|scratch|never mind|disregard|take back|i take back|cancel");
/// These take something back only together with a word of `SPEECH`.
static WAIVES: Cues = Cues::new("ignore|drop|lift|lifted|lifting|no longer applies|doesnt apply|does not apply");
static SPEECH: Cues = Cues::new("i said|i told you|rule|ban|restriction|instruction|earlier|previous");
static SWAPS: Cues = Cues::new("instead|switch to|switch back|change of plan|second thought|second thoughts");
static LASTING: Cues = Cues::new("from now on|going forward|always");
static CORRECTS: Cues = Cues::new("actually");
static ADDS: Cues = Cues::new("also|too|as well");
static PERMITS: Cues = Cues::new(
    "you can|you may|we can|feel free|go ahead|fine to|ok to|okay to|youre allowed|you are allowed|youre free|\
     you are free|now allowed|is fine|are fine|is ok|are ok|is okay|are okay|is allowed|are allowed|now fine|now ok|\
     now okay|i approve",
);
static RELEASES: Cues = Cues::new(
    "dont need|dont have to|do not need|do not have to|no need|no longer need|no longer have to|neednt|\
     no longer required|no longer needed",
);
/// Words that leave the subject as it is.
static LIGHT: Cues = Cues::new("use|using|new|directly|straight|anymore|any more|from now on|going forward|ahead");
static ONCE: Cues = Cues::new(
    "this once|this time|just this|just for|for now|today|except|everything but|anything but|all but|other than|\
     apart from",
);
static HEDGES: Cues = Cues::new(
    "if|once|when|unless|until|only|but|provided|as long as|maybe|whether|why|who|how|where|do you|think|for me",
);
static REJECTING: Cues = Cues::new("instead of|rather than");
const REASONS: &[&str] = &[" because ", " since ", " - ", " — "];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    None,
    /// It may no longer hold as it was said, so it is restored but raises no alarm.
    Doubt,
    Cancel,
}

/// What a clause does to its subject.
#[derive(Clone, Copy, PartialEq)]
enum Move {
    /// "Forget the cache."
    Drop,
    /// "Forget what I said about the cache."
    Unsay,
    Permit,
    Order,
    /// Forbids it, or says that it is not needed.
    Refuse,
}

pub(super) struct Reversal {
    stems: Vec<Stem>,
    /// Those that it speaks for, without what follows "instead of".
    favoured: Vec<Stem>,
    moves: Vec<(Move, Vec<Stem>)>,
    /// A lasting choice among rivals.
    pick: Option<Pick>,
    hedged: bool,
    recants: bool,
    swaps: bool,
    corrects: bool,
}

impl Reversal {
    pub fn in_sentence(sentence: &str, words: &[Word], intent: Intent) -> Option<Self> {
        let cued = [&DROPS, &WAIVES, &SWAPS, &CORRECTS, &PERMITS, &RELEASES].iter().any(|cues| cues.within(words));
        if !(cued || intent == Intent::Rule) || intent == Intent::Question || ONCE.within(words) {
            return None;
        }
        let favoured = favoured(words);
        let (asks, swaps, adds) = (prose::is_question(sentence), SWAPS.within(words), ADDS.within(words));
        let lasts = !asks && !adds && (swaps || LASTING.within(words));
        let chooses = !matches!(intent, Intent::Remark | Intent::Chore) && !NEGATIONS.within(favoured);
        let clauses = prose::clauses(sentence).filter(|_| !asks);
        let permits = |clause: &&str| PERMITS.within(&words::split(clause));
        // "After the review, you can push", "we can push, you cannot".
        let qualified = PERMITS.within(words) && {
            let parts: Vec<_> = prose::clauses(sentence).collect();
            let mut before = parts[..parts.iter().rposition(permits).unwrap_or(0)].iter();
            NEGATIONS.within(words) || before.any(|part| !subject(intent::opening(&words::split(part))).is_empty())
        };
        let stems = |words: &[Word]| words::stems(&SWAPS.without(words));
        Some(Self {
            stems: stems(words),
            favoured: stems(favoured),
            moves: clauses.filter_map(|clause| clause_move(&words::split(clause), intent)).collect(),
            pick: if lasts { Pick::among(words, favoured) } else { None },
            hedged: qualified || HEDGES.within(words),
            recants: RECANTS.within(words),
            swaps: chooses && swaps,
            corrects: chooses && CORRECTS.within(words) && !adds,
        })
    }

    /// Only a sentence that is taken back whole goes: one that also holds another order must stay.
    /// `just_said` is whether it was in the user's message before this one.
    pub fn effect(&self, old: &str, old_stems: &[Stem], just_said: bool) -> Effect {
        let by_name = words::shared(old_stems, &self.stems) > 0;
        self.displaces(old).max(if by_name { self.takes_back(old, just_said) } else { Effect::None })
    }

    /// "Use npm from now on" ends "always use pnpm", and casts doubt on "use pnpm for the site".
    fn displaces(&self, old: &str) -> Effect {
        let Some(new) = &self.pick else { return Effect::None };
        let order = before(old, REASONS);
        let words = words::split(order);
        let Some(earlier) = Pick::among(&words, favoured(&words)).filter(|earlier| earlier.rivals(new)) else {
            return Effect::None;
        };
        let goes_on = prose::clauses(&old[order.len()..]).any(|clause| intent::orders(&words::split(clause)));
        let scope = |pick: &Pick| subject(&SWAPS.without(&REJECTING.without(&pick.rest)));
        if scope(new) == scope(&earlier) && !self.hedged && !goes_on {
            Effect::Cancel
        } else if scope(new).is_empty() && prose::clauses(old).count() == 1 {
            Effect::Doubt
        } else {
            Effect::None
        }
    }

    fn takes_back(&self, old: &str, just_said: bool) -> Effect {
        let order = before(old, REASONS);
        let words = words::split(order);
        let (prohibits, all) = (NEGATIONS.within(&words), subject(&words));
        let core = subject(&words::split(before(order, &[" in ", " for "])));

        let moved = self.moves.iter().map(|(made, new)| {
            // A word that the old sentence lacks changes the subject: "you can read them" does not allow editing.
            let (nothing_else, whole) = (within(new, &all), within(&all, new));
            let opposes = if prohibits { matches!(made, Move::Permit | Move::Order) } else { *made == Move::Refuse };
            match made {
                Move::Unsay if nothing_else => Effect::Cancel,
                Move::Drop if nothing_else && !prohibits => Effect::Cancel,
                _ if !opposes => Effect::None,
                _ if nothing_else && !self.hedged && (whole || (self.recants && within(&core, new))) => Effect::Cancel,
                Move::Permit if whole => Effect::Doubt,
                _ if nothing_else && (whole || self.recants || within(&core, new)) => Effect::Doubt,
                _ => Effect::None,
            }
        });
        let replaced = match !prohibits && self.chooses_otherwise(order, &words::stems(&words), just_said) {
            true if self.swaps || (self.corrects && !intent::orders(&words)) => Effect::Cancel,
            true if self.corrects => Effect::Doubt,
            _ => Effect::None,
        };
        let untouched = |clause: &str| {
            let words = words::split(clause);
            intent::orders(&words) && words::shared(&words::stems(&words), &self.stems) == 0
        };
        match moved.fold(replaced, Effect::max) {
            Effect::Cancel if prose::clauses(old).any(untouched) => Effect::None,
            effect => effect,
        }
    }

    fn chooses_otherwise(&self, old: &str, all: &[Stem], just_said: bool) -> bool {
        let purpose = || old.split_once(" for ").map(|(_, purpose)| words::stems(&words::split(purpose)));
        let one_word_differs = words::shared(all, &self.stems) + 1 == all.len() && (all.len() > 2 || just_said);
        (self.swaps || self.corrects)
            && !within(all, &self.favoured)
            && (within(all, &self.stems) || one_word_differs || purpose().is_some_and(|end| within(&end, &self.stems)))
    }
}

fn before<'a>(text: &'a str, ends: &[&str]) -> &'a str {
    ends.iter().fold(text, |text, end| text.split(end).next().unwrap_or(text))
}

fn favoured(words: &[Word]) -> &[Word] {
    &words[..(0..words.len()).find(|at| REJECTING.open(&words[*at..])).unwrap_or(words.len())]
}

fn clause_move(words: &[Word], intent: Intent) -> Option<(Move, Vec<Stem>)> {
    let opening = intent::opening(words);
    let rest = [&RECANTS, &DROPS, &WAIVES, &RELEASES].iter().fold(words.to_vec(), |rest, cues| cues.without(&rest));
    let negative = NEGATIONS.within(&rest);
    let made = if SPEECH.within(words) && (DROPS.open(opening) || WAIVES.within(words)) && !negative {
        return Some((Move::Unsay, subject(&SPEECH.without(&rest))));
    } else if DROPS.open(opening) && !negative {
        Move::Drop
    } else if RELEASES.within(words) && !negative {
        Move::Refuse
    } else if PERMITS.within(words) && !NEGATIONS.within(words) {
        // In "add a page where you can delete it" nobody is given leave.
        let cue = (0..words.len()).find(|at| PERMITS.open(&words[*at..]))?;
        let framed = subject(&words[..cue]).is_empty() || subject(&PERMITS.without(&words[cue..])).is_empty();
        Some(Move::Permit).filter(|_| framed)?
    } else if intent == Intent::Rule && intent::orders(words) && rest.len() == words.len() {
        if negative { Move::Refuse } else { Move::Order }
    } else {
        return None;
    };
    Some((made, subject(&PERMITS.without(&rest))))
}

fn subject(words: &[Word]) -> Vec<Stem> {
    words::stems(&NEGATIONS.without(&LIGHT.without(&RECANTS.without(words))))
}

fn within(part: &[Stem], whole: &[Stem]) -> bool {
    !part.is_empty() && words::shared(part, whole) == part.len()
}
