//! Whether a later sentence of the user's takes back an earlier one. In doubt both stay, in the order they were said.

use super::intent::{self, Intent};
use super::prose;
use super::words::{self, Cues, NEGATIONS, Stem, Word};

static RETRACTS: Cues = Cues::new(
    "no longer|anymore|any more|forget|scratch|never mind|disregard|ignore what|ignore my|ignore the rule|\
     changed my mind|after all|take back|take that back|lifted|drop the rule|drop that rule",
);
static SWAPS: Cues = Cues::new("instead|switch to|switch back|change of plan|second thought|second thoughts|actually");
static PERMITS: Cues = Cues::new(
    "you can|you may|we can|feel free|go ahead|fine to|ok to|okay to|is fine|are fine|is allowed|are allowed|\
     i approve|approved",
);
static ONCE: Cues = Cues::new("this once|this time|just this|just for|except|dont forget|do not forget");
static REJECTING: Cues = Cues::new("instead of|rather than");

pub(super) struct Reversal {
    stems: Vec<Stem>,
    /// Those that it speaks for, without what follows "instead of".
    favoured: Vec<Stem>,
    negative: bool,
    retracts: bool,
    swaps: bool,
    permits: bool,
}

impl Reversal {
    pub fn in_sentence(words: &[Word], intent: Intent) -> Option<Self> {
        let [retracts, swaps, permits] = [&RETRACTS, &SWAPS, &PERMITS].map(|cues| cues.within(words));
        let swaps = swaps && !matches!(intent, Intent::Remark | Intent::Chore);
        let decisive = (retracts || swaps || permits || intent == Intent::Rule) && intent != Intent::Question;
        (decisive && !ONCE.within(words)).then(|| {
            let subject = |words: &[Word]| words::stems(&SWAPS.without(&PERMITS.without(&RETRACTS.without(words))));
            let rejected = (0..words.len()).find(|at| REJECTING.open(&words[*at..])).unwrap_or(words.len());
            let negative = NEGATIONS.within(words);
            Self { stems: subject(words), favoured: subject(&words[..rejected]), negative, retracts, swaps, permits }
        })
    }

    /// Only a sentence that is taken back whole goes: one that also holds another order must stay.
    /// `just_said` is whether it was in the user's message before this one.
    pub fn cancels(&self, old: &str, old_stems: &[Stem], just_said: bool) -> bool {
        if words::shared(old_stems, &self.stems) == 0 {
            return false;
        }
        let reasons = [" because ", " since ", " - ", " — "];
        let mut order = words::split(reasons.iter().fold(old, |old, why| old.split(why).next().unwrap_or(old)));
        let prohibits = NEGATIONS.within(&order);
        order.retain(|word| !word.is_filler());
        let (all, object) = (words::stems(&order), words::stems(order.get(1..).unwrap_or_default()));

        // "Use a mock instead of writing to the table" upholds "never write to the table".
        let new = if prohibits { &self.favoured } else { &self.stems };
        let within = |part: &[Stem], whole: &[Stem]| !part.is_empty() && words::shared(part, whole) == part.len();
        // People reword the verb, but "the orders table" does not speak of "the payments table".
        let reworded = (within(&object, new) && (object.len() > 1 || new.len() == 1 || self.retracts))
            || (within(new, &all) && (new.len() > 1 || self.retracts));
        let same_subject = within(&all, new) || (reworded && (self.retracts || self.permits));
        let reversed = same_subject && (self.retracts || prohibits != self.negative);

        let purpose = old.split_once(" for ").map(|(_, purpose)| words::stems(&words::split(purpose)));
        let one_word_differs = words::shared(&all, new) + 1 == all.len() && (all.len() > 2 || just_said);
        let other_choice = !within(&all, &self.favoured)
            && (within(&all, new) || one_word_differs || purpose.is_some_and(|purpose| within(&purpose, new)));
        let replaced = self.swaps && !prohibits && other_choice;

        let untouched = |clause: &str| {
            let words = words::split(clause);
            intent::orders(&words) && words::shared(&words::stems(&words), &self.stems) == 0
        };
        (reversed || replaced) && !prose::clauses(old).any(untouched)
    }
}
