//! Finds what is worth keeping in the agent's prose: dead ends, open problems, findings, choices and promises.

use super::item::{Kind, Speaker, Stage, Tracked};
use super::ledger::Ledger;
use super::prose;
use super::words::{self, Cues, NEGATIONS, Word};

pub(super) static WRITE_UPS: Cues =
    Cues::new("changelog|readme|docs|documentation|memory|release notes|notes file|runbook|adr");

static PROMISE: Cues = Cues::new("ill|i will|need to|needs|should|must|still|remember to|todo|have to|not yet|havent");
static WAITING: Cues = Cues::new(
    "your approval|your go ahead|your confirmation|your sign off|you approve|you confirm|awaiting approval|\
     waiting for your|wait for your|your permission",
);
static OFFER: Cues = Cues::new("shall i|should i|want me to|like me to|may i|can i|ok to|okay to|ready to");
static TRIED: Cues = Cues::new(
    "didnt work|did not work|doesnt work|does not work|wont work|will not work|cant work|didnt help|did not help|\
     doesnt help|wont help|didnt fix|did not fix|dead end|ruled out|red herring|no effect|made no difference|\
     fails because|failed because|fail because|not supported|doesnt support|does not support|isnt supported|\
     not available|isnt available|arent available|not possible|i tried|we tried|was wrong|gave up|abandoned",
);
static UNABLE: Cues = Cues::new("cant|cannot|unable to|impossible|reverted|incompatible|false positive");
static OPEN: Cues = Cues::new(
    "blocked|blocker|still fails|still failing|still broken|unresolved|not yet|pre existing|preexisting|known issue|\
     known bug|limitation|deferred|follow up|wont compile|doesnt compile|wont build|gap|caveat|not fixed|\
     not implemented|untested|not tested|havent|never called|out of scope|flaky|workaround|breaking change",
);
static TROUBLE: Cues = Cues::new(
    "fails|failing|failed|broken|breaks|bug|missing|doesnt|does not|didnt|did not|isnt|wasnt|wont|never|theres no|\
     there is no|instead of|incorrect|incorrectly|wrong|race|leak|crash|crashes|hardcoded|ignored|ignores|cycle|\
     conflict|conflicts|mismatch|regression|silently|times out|hangs|rejected|denied|is still|are still",
);
static FINDING: Cues = Cues::new(
    "root cause|the cause|caused by|the issue is|the problem is|the bug is|the real issue|the actual issue|turns out|\
     turned out|key finding|the culprit|i found that|discovered|happens because|the reason",
);
static CHOICE: Cues = Cues::new(
    "decided|decision|i chose|we chose|going with|ill go with|opted|settled on|ill use|well use|i went with|i picked",
);
static REASON: Cues = Cues::new("because|since|instead of|rather than|so that|over|decided|decision");
static SETTLED: Cues = Cues::new(
    "fixed|resolved|now passes|now pass|now works|works now|is done|are done|implemented|completed|finished|no longer|\
     added|unblocked",
);
static REMAINING: Cues = Cues::new("next steps|remaining|still to do|left to do|todo|todos|open items|outstanding");
static STILL_TO_DO: Cues = Cues::new("still need to|still needs|still have to|remains to|left to do");
static NARRATION: Cues = Cues::new("lets|now|first|if|but if|even if|wait|actually|hmm|added|changed|updated|maybe");
static MUSING: Cues = Cues::new("let me|need to check|no wait|ill check|ill investigate|ill look");

impl Ledger {
    pub(super) fn listen(&mut self, text: &str) {
        let sentences = prose::sentences(text);
        let mut listing_todos = false;
        for (index, sentence) in sentences.iter().enumerate() {
            let words = words::split(&sentence.text);
            if sentence.label.is_none() {
                listing_todos = sentence.introduces && words.len() <= 6 && REMAINING.within(&words);
                if listing_todos {
                    self.shelf.discard(|old| old.is(Kind::Todo) && !old.by_user() && old.key.is_none());
                    continue;
                }
            }
            let stems = words::stems(&words);
            if !listing_todos && SETTLED.within(&words) && !OPEN.within(&words) && !NEGATIONS.within(&words) {
                self.settle(&stems);
                continue;
            }
            let closing = index + 2 >= sentences.len();
            let found = match prose::is_question(&sentence.text) {
                _ if WAITING.within(&words) => Some((Kind::Blocker, 90, Some(Stage::Awaiting))),
                true => (closing && OFFER.within(&words)).then_some((Kind::Blocker, 80, Some(Stage::Awaiting))),
                false if listing_todos => Some((Kind::Todo, 58, None)),
                false => classify(&words).filter(|(kind, ..)| {
                    stems.len() >= 3 && !(*kind == Kind::Note && sentence.introduces && stems.len() < 6)
                }),
            };
            if let Some((kind, weight, stage)) = found {
                // Stress marks what the agent wanted the user to notice; a very long sentence costs two short ones.
                let weight =
                    weight + 4 * u8::from(sentence.text.contains("**")) - 6 * u8::from(sentence.text.len() > 220);
                let mut new = Tracked::new(kind, Speaker::Agent, sentence.text.replace("**", ""), self.spot, weight);
                new.firm = WAITING.within(&words);
                let echoes = |old: &Tracked| {
                    old.is(kind)
                        && !old.by_user()
                        && old.weight >= weight
                        && stage.is_none()
                        && says_the_same(old.stems(), &stems)
                };
                if !self.shelf.iter().any(echoes) {
                    self.shelf.put(new.staged(stage));
                }
            }
        }
    }

    /// Drops the open problems and loose todos that a sentence reporting success is about.
    fn settle(&mut self, stems: &[words::Stem]) {
        self.shelf.discard(|old| {
            let open = matches!(old.item.kind, Kind::Blocker | Kind::Todo) && old.key.is_none() && !old.firm;
            let common = if open { words::shared(old.stems(), stems) } else { 0 };
            common >= 2 && common * 2 >= old.stems().len()
        });
    }
}

fn says_the_same(a: &[words::Stem], b: &[words::Stem]) -> bool {
    let (fewer, more) = (a.len().min(b.len()), a.len().max(b.len()));
    fewer * 4 >= more * 3 && words::shared(a, b) * 4 >= more * 3
}

/// Whether a reply says that the work it was asked for is done.
pub(super) fn reports_done(reply: &str) -> bool {
    static DONE: Cues = Cues::new("done|complete|committed|pushed|merged|created|updated|renamed|removed|pass|passes");
    let sentences = prose::sentences(reply);
    let done = |sentence: &prose::Sentence| {
        let words = words::split(&sentence.text);
        (DONE.within(&words) || SETTLED.within(&words)) && !NEGATIONS.within(&words)
    };
    sentences.iter().take(3).any(done) && !sentences.last().is_some_and(|last| prose::is_question(&last.text))
}

fn classify(words: &[Word]) -> Option<(Kind, u8, Option<Stage>)> {
    if MUSING.within(words) {
        return None;
    }
    if WRITE_UPS.within(words) && PROMISE.within(words) {
        return Some((Kind::Note, 66, Some(Stage::Owed)));
    }
    let (kind, weight) = if TRIED.within(words) {
        (Kind::DeadEnd, 64)
    } else if NARRATION.open(words) {
        return None;
    } else if STILL_TO_DO.within(words) {
        (Kind::Todo, 58)
    } else if OPEN.within(words) {
        (Kind::Blocker, 58)
    } else if UNABLE.within(words) {
        (Kind::DeadEnd, 54)
    } else if CHOICE.within(words) && REASON.within(words) {
        (Kind::Decision, 54)
    } else if FINDING.within(words) {
        (Kind::Note, 48)
    } else if TROUBLE.within(words) {
        (Kind::Note, 28)
    } else {
        return None;
    };
    Some((kind, weight, None))
}
