//! What one sentence of the user's is for, judged by its English wording. Other languages come out as `Remark`.

use super::prose;
use super::words::{self, Cues, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Intent {
    /// Worded as a standing order: "never push to main".
    Rule,
    /// A requirement in softer words: "it has to work offline".
    Constraint,
    /// "Let's go with SQLite."
    Choice,
    /// Says how the work should be, which outlasts the doing: "sort them by date".
    Direction,
    /// Asks for work that is then done.
    Task,
    /// A routine action that must not be repeated: "commit and push".
    Chore,
    Question,
    /// "Yes", "carry on".
    Assent,
    Remark,
}

static PREAMBLE: Cues = Cues::new(
    "ok|okay|yes|yeah|yep|yup|sure|right|great|good|cool|nice|perfect|thanks|thank you|hmm|oh|ah|well|so|and|but|also|\
     then|now|first|next|finally|please|just|actually|maybe|btw|by the way|wait|hey|hi|important|note|remember|\
     one more thing|q|question|go ahead and|again|warning|caution|critical|urgent|reminder|nb",
);
static ASKING: Cues = Cues::new(
    "can you|could you|would you|will you|can we|could we|shall we|lets|let us|i want you to|i need you to|help me|\
     id like you to|id like to|i want to|i would like to|we need to|you need to|please|just|also|now|maybe|first",
);
static PROPOSING: Cues =
    Cues::new("can we|could we|should we|shall we|lets|we need|id like|i want|what about|how about|what if");
static SUGGESTING: Cues = Cues::new("what if|what about|how about|should we");
static ORDER: Cues = Cues::new(
    "never|always|dont|do not|avoid|under no circumstances|only use|only ever|stop using|stop adding|stick to|\
     stick with|prefer|no more|you must|we must|you should never|you should always|we never|we always|you may not|\
     you cant|you cannot|you shouldnt|you should not|ask me|ask before|check with me|wait for my|wait for me|wait until|\
     hold off|i dont want|i do not want|we dont want|i never want|rule|constraint",
);
static NOT_AN_ORDER: Cues = Cues::new(
    "never mind|dont know|dont think|dont see|dont understand|dont worry|dont get|dont bother|never seen|\
     never received|never got|never returned|never reached",
);
/// After "and" or a comma these are often the end of a description: "that is simpler and avoids a lock".
static MILD_ORDER: Cues = Cues::new("avoid|prefer|always|no more");
/// Here a later "don't" has a subject already: "the case where we stage it but don't commit".
static NARRATING: Cues = Cues::new("where we|where they|where i|when we|when they");
static SHRUGGING: Cues = Cues::new("not worry|dont worry|doesnt matter|dont mind|dont care|not bother");
static POLITE_ORDER: Cues = Cues::new(
    "can you not|could you not|can you please not|can you stop|could you stop|can you avoid|could you avoid|\
     can you always|could you always|can you make sure never|could you make sure never",
);
static GUESSING: Cues =
    Cues::new("this must be the|that must be|it must have|this must have|i must have|you must have|must be the");
static NEEDING: Cues = Cues::new("need|needs|should");
static STANDING: Cues = Cues::new(
    "please dont|please do not|please never|so dont|so do not|so never|one rule|ground rule|youre not to|\
     you are not to|sure never|sure not to|sure you never|sure you dont|\
     from now on|going forward|at all times|must|mustnt|not allowed|forbidden|off limits|without asking|without my|\
     until i|unless i|my approval|should never|should always|you to never|you to always|\
     remember to always|sure to always|sure to never|no matter what|rest of this session",
);
static LIMITING: Cues = Cues::new(
    "make sure|ensure|be sure|has to|have to|needs to|should not|shouldnt|only|do not|avoid|requirement|required|\
     every time|whenever|myself|manually|at most|at least|no new|did not say|didnt say|didnt ask|i told you|remember to|\
     before every|after every|before each|after each|before committing|before pushing",
);
static CHOOSING: Cues = Cues::new(
    "go with|going with|went with|go for|decided|decision|decide on|settled on|i chose|i choose|i prefer|id rather|\
     lets use|well use|we will use|we are using|were using|lets keep|lets not|lets stick|switch to|instead|rather than|\
     for now|agreed",
);
static LEANING: Cues = Cues::new("should|i think|option|we want|i like|better|we can|we could|is fine|thats fine");
static SHAPING: Cues = Cues::new(
    "use|keep|leave|change|make|move|sort|include|exclude|put|swap|store|name|call|prefix|group|remove|drop|skip|\
     replace|treat|follow|limit|default|set|split|defer|return|let|allow|support|ignore|stop|switch|simplify|no|not",
);
static WORKING: Cues = Cues::new(
    "add|implement|build|create|write|fix|update|refactor|rename|migrate|port|convert|improve|work|debug|investigate|\
     design|rewrite|extract|handle|address|document|clean|finish|wire|generate|draft|do|start|tackle|upgrade|delete|\
     apply|resolve|enable|disable|reduce|speed|optimise|optimize|plan|prepare|edit|correct|make a|make an",
);
static ROUTINE: Cues = Cues::new(
    "run|rerun|commit|push|pull|merge|rebase|deploy|release|publish|install|check|look|have a look|take a look|review|\
     read|show|explain|tell|list|find|search|open|test|try|verify|revert|stage|respond|reply|send|bump|restart|print|\
     summarise|summarize|mark|create a pr|create a draft|make a commit|make a pr|raise|double check|give|describe|\
     continue",
);
static QUALIFYING: Cues =
    Cues::new("so that|so we|so it|so its|because|instead|without|but|not|only|dont|no|always|each|every");
/// Words that make a sentence someone's wish. Without one, "only" or "instead" may just describe what the code does.
static WISHING: Cues = Cues::new(
    "i|id|im|ill|we|well|were|weve|you|your|me|my|our|us|lets|please|must|should|shouldnt|has to|have to|needs to|\
     need to|make sure|be sure|decided|decision|agreed|required|requirement|for now|at most|at least",
);
static ASKS: Cues =
    Cues::new("what|whats|why|how|where|wheres|which|who|is|are|was|were|does|did|has|do we|do you|do the|do they");
static ASSENT: Cues = Cues::new(
    "yes|yeah|yep|yup|y|ok|okay|sure|please|go|go ahead|go on|go for it|do it|do that|continue|proceed|carry on|\
     keep going|lets|looks good|sounds good|lgtm|approved|thanks|thank you|great|good|perfect|nice|cool|fine|right|\
     correct|exactly|and|then|next|done|hi|hello|hey|retry|try again|resume|that|this|looks|works|awesome|job",
);

pub(super) fn of(sentence: &str, words: &[Word]) -> Intent {
    if ASSENT.skip(words).is_empty() && words.len() > usize::from(!sentence.is_ascii()) {
        return Intent::Assent;
    }
    let question = prose::is_question(sentence);
    let opening = PREAMBLE.skip(words);
    let verb = ASKING.skip(opening);
    let commands = [&SHAPING, &WORKING, &ROUTINE, &LIMITING, &CHOOSING].iter().any(|verbs| verbs.open(verb));
    let wishes = !question && (commands || words.len() <= 10 || WISHING.within(words));
    let narrates = NARRATING.within(words);
    let clause_orders = |(index, clause): (usize, &str)| {
        let words = words::split(clause);
        orders(&words) && (index == 0 || (!narrates && (wishes || !MILD_ORDER.open(PREAMBLE.skip(&words)))))
    };
    if is_for_this_turn(words) {
        return Intent::Chore;
    }
    let stated = || {
        (STANDING.within(words) && !GUESSING.open(opening)) || prose::clauses(sentence).enumerate().any(clause_orders)
    };
    if POLITE_ORDER.open(opening) || (!question && stated()) {
        return Intent::Rule;
    }
    let qualified = QUALIFYING.within(verb);
    if SHRUGGING.within(words) {
        Intent::Remark
    } else if ASKS.open(opening) && !PROPOSING.open(opening) && question {
        if qualified || LEANING.within(words) { Intent::Remark } else { Intent::Question }
    } else if wishes && CHOOSING.within(words) {
        Intent::Choice
    } else if wishes && (LIMITING.within(words) || is_preference(words, opening) || is_ban(sentence, words)) {
        Intent::Constraint
    } else if ROUTINE.open(verb) && !NEEDING.within(&verb[..verb.len().min(4)]) {
        let goes_on = |verbs: &Cues| prose::clauses(sentence).skip(1).any(|clause| verbs.open(&words::split(clause)));
        if (qualified && verb.len() > 5) || goes_on(&SHAPING) {
            Intent::Direction
        } else if goes_on(&WORKING) {
            Intent::Task
        } else {
            Intent::Chore
        }
    } else if (SHAPING.open(verb) && !WORKING.open(verb)) || LEANING.within(words) || SUGGESTING.open(opening) {
        Intent::Direction
    } else if WORKING.open(verb) || verb.len() < opening.len() {
        let detailed = verb.len() > if PROPOSING.open(opening) { 7 } else { 14 };
        if qualified || detailed || sentence.trim_end_matches('.').ends_with(" first") {
            Intent::Direction
        } else {
            Intent::Task
        }
    } else if words::stems(words).len() < 5 && (question || sentence.split(' ').any(is_slash_command)) {
        if question { Intent::Question } else { Intent::Chore }
    } else {
        Intent::Remark
    }
}

fn is_slash_command(word: &str) -> bool {
    word.strip_prefix('/').is_some_and(|name| !name.is_empty() && !name.contains(['/', '.']))
}

/// "Don't fix anything, just tell me what is wrong" is spent with the answer.
fn is_for_this_turn(words: &[Word]) -> bool {
    static HOLDING: Cues = Cues::new("fix anything|change anything|edit anything|do anything|implement anything");
    static LOOKING: Cues = Cues::new("just|only");
    HOLDING.within(words) && LOOKING.within(words) && !STANDING.within(words)
}

/// "No emojis in commit messages", and not "no, revert that" or "no idea".
fn is_ban(sentence: &str, words: &[Word]) -> bool {
    static OTHER: Cues = Cues::new("idea|problem|worries|luck|change|difference|errors|error|output|wait");
    let rest = words.get(1..).unwrap_or_default();
    let names_a_thing = rest.first().is_some_and(|word| !word.is_filler())
        && ![&OTHER, &SHAPING, &WORKING, &ROUTINE].iter().any(|cues| cues.open(rest));
    (sentence.starts_with("No ") || sentence.starts_with("no ")) && words.len() <= 8 && names_a_thing
}

/// "Please use tabs", "use pnpm, not npm", "keep it local".
fn is_preference(words: &[Word], opening: &[Word]) -> bool {
    static HABIT: Cues = Cues::new("use|keep|leave|follow");
    static SWEEPING: Cues = Cues::new("all|every");
    static POLITE: Cues = Cues::new("please use|please keep|please leave|please follow");
    HABIT.open(opening) || POLITE.within(words) || (SWEEPING.open(opening) && NEEDING.within(words))
}

/// What follows "OK, so" and the like.
pub(super) fn opening(words: &[Word]) -> &[Word] {
    PREAMBLE.skip(words)
}

/// Whether a clause opens as an order does.
pub(super) fn orders(words: &[Word]) -> bool {
    let opening = PREAMBLE.skip(words);
    ORDER.open(opening) && !NOT_AN_ORDER.open(opening)
}
