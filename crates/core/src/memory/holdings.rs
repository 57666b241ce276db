//! What the agent still has after a compaction, and whether an item is in it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::item::{Kind, Stage, Tracked};
use super::words::{self, Cues, NEGATIONS, Stem};
use super::{intent, polarity, prose};
use crate::text::file_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Kept,
    Lost,
    Unsure,
}

/// Words that nearly every task and summary has, so that finding them proves nothing.
static COMMONPLACE: Cues = Cues::new(
    "add|adding|write|create|update|implement|fix|run|build|finish|verify|check|task|step|phase|new|unit|support|\
     handle|set|ask|asking|use|using|user|change|changes|work|file|files|code|keep|touch|modify|edit",
);

/// The longest passage, in words.
const WIDEST: u32 = 200;

pub(super) struct Holdings {
    lower: String,
    /// Where each word stands, in alphabetical order. Lines lie far apart, so that no passage spans two.
    places: BTreeMap<Stem, Vec<u32>>,
    negations: Vec<u32>,
    /// The places of the words that a negation applies to.
    denied: Vec<u32>,
}

/// How much of a text's meaning-bearing words is there.
#[derive(Clone, Copy, Debug)]
struct Cover {
    words: usize,
    anywhere: usize,
    /// In the one passage that has most of them.
    together: usize,
    /// Such a passage also says "not".
    negated: bool,
}

impl Cover {
    fn at_least(self, percent: usize) -> bool {
        self.together * 100 >= self.words * percent
    }

    /// No passage comes near it, and half of its words are nowhere at all.
    fn is_gone(self) -> bool {
        !self.at_least(40) && self.anywhere * 2 <= self.words
    }
}

impl Holdings {
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut holdings =
            Self { lower: String::new(), places: BTreeMap::new(), negations: Vec::new(), denied: Vec::new() };
        let mut place = 0;
        for text in texts {
            holdings.lower.extend([&text.to_lowercase(), "\n"]);
            // The indent of the heading of a list of what not to do, and whether it is itself in a list.
            let mut ban: Option<(usize, bool)> = None;
            for line in text.lines().filter(|line| !line.trim().is_empty()) {
                let indent = line.len() - line.trim_start().len();
                let (label, entry) = prose::list_label(line.trim_start());
                let listed = label.is_some();
                ban = ban.filter(|(above, nested)| indent > *above || (listed && !nested));
                let (words, denied): (Vec<_>, Vec<_>) = polarity::read(entry, ban.is_some()).into_iter().unzip();
                let heads = line.starts_with('#') || line.trim_end_matches(['*', ' ']).ends_with(':');
                if heads && words.len() <= 8 && polarity::bans(&words) {
                    ban = ban.or(Some((indent, listed)));
                }
                for (index, word) in words.iter().enumerate() {
                    place += 1;
                    holdings.denied.extend(denied[index].then_some(place));
                    if NEGATIONS.open(&words[index..]) {
                        holdings.negations.push(place);
                    }
                    holdings.places.entry(word.stem.swap_bytes()).or_default().push(place);
                }
                place += WIDEST;
            }
        }
        holdings
    }

    pub fn judge(&self, tracked: &Tracked) -> Status {
        let key = tracked.key.as_deref().unwrap_or_default();
        let sure = |present: bool| if present { Status::Kept } else { Status::Lost };
        let doubt = |present: bool| if present { Status::Kept } else { Status::Unsure };
        match tracked.item.kind {
            Kind::Identifier if !key.is_empty() => sure(self.names(file_name(key).trim_start_matches('#'))),
            Kind::File => {
                let folder = file_name(key.strip_suffix(file_name(key)).unwrap_or_default());
                sure(self.names(file_name(&tracked.item.text)) || (!folder.is_empty() && self.names(folder)))
            }
            Kind::TestResult if tracked.item.stage == Some(Stage::Failing) => doubt(self.lower.contains("fail")),
            Kind::TestResult => doubt(self.lower.contains("test")),
            Kind::DeadEnd | Kind::Blocker if !key.is_empty() => {
                let mut commands = tracked.item.text.split('`').skip(1).step_by(2);
                let (failed, worked) = (commands.next(), commands.last().filter(|_| tracked.is(Kind::DeadEnd)));
                doubt(failed.into_iter().chain(worked).all(|command| self.cover_of(command).at_least(100)))
            }
            Kind::Todo if !tracked.by_user() => self.judge_task(tracked),
            _ => self.judge_words(tracked),
        }
    }

    fn judge_task(&self, task: &Tracked) -> Status {
        let text = task.item.text.as_str();
        let numbered = text.split_once(": ").filter(|(label, _)| label.len() < 10 && label.ends_with(char::is_numeric));
        let cover = self.telling_cover(numbered.map_or(text, |(_, rest)| rest));
        if self.quotes(text) || (cover.words > 0 && cover.at_least(60)) {
            Status::Kept
        } else if task.firm && cover.anywhere < cover.words && cover.anywhere * 2 <= cover.words {
            Status::Lost
        } else {
            Status::Unsure
        }
    }

    fn judge_words(&self, tracked: &Tracked) -> Status {
        let (item, claim) = (&tracked.item, tracked.claim());
        let directs = tracked.by_user() && matches!(item.kind, Kind::Rule | Kind::Decision);
        let agrees = || !directs || self.agrees(claim);
        if item.question.is_none() && self.quotes(claim) && agrees() {
            return Status::Kept;
        }
        let own = self.cover(tracked.stems());
        let clauses_kept = || prose::clauses(claim).all(|clause| self.keeps_clause(clause)) && agrees();
        let (kept, gone) = match (&item.question, &tracked.key) {
            (Some(question), Some(pick)) => {
                let asked = question.split_inclusive('?').next().unwrap_or(question);
                let (pick, topic) = (self.cover_of(pick), self.cover_of(&format!("{asked} {pick}")));
                let kept = pick.at_least(70) && topic.at_least(50) && (own.words <= 2 || clauses_kept());
                (kept, pick.words > 0 && !pick.at_least(50) && topic.is_gone() && (own.words < 2 || own.is_gone()))
            }
            (Some(_), None) if own.words <= 2 => {
                let whole = self.cover_of(&item.wording());
                (whole.at_least(60) && own.at_least(100), own.words == 2 && whole.is_gone() && own.is_gone())
            }
            _ if tracked.by_user() && own.at_least(50) && clauses_kept() => (true, false),
            _ if tracked.by_user() => {
                let is_order = |clause: &&str| item.kind == Kind::Rule && intent::orders(&words::split(clause));
                let mut parts = prose::clauses(claim).filter(is_order).chain([claim]);
                (false, tracked.firm && parts.any(|part| self.has_dropped(part, item.kind)))
            }
            _ => (own.at_least(75), own.words >= 2 && own.is_gone()),
        };
        // A summary of a summary loses rules and decisions ten times as often as a first one, so less proof will do.
        let carried = tracked.kept_by.is_some() && matches!(item.kind, Kind::Rule | Kind::Decision);
        let gone = gone || (carried && own.words >= 4 && !own.at_least(40));
        match (kept, gone && tracked.firm && item.stage != Some(Stage::Answered)) {
            (true, _) => Status::Kept,
            (_, true) => Status::Lost,
            _ => Status::Unsure,
        }
    }

    fn has_dropped(&self, text: &str, kind: Kind) -> bool {
        let (words, telling) = (words::split(text), self.telling_cover(text));
        // A summary that only mentions the database has not kept "do not change the database schema".
        let ban_unsaid = kind == Kind::Rule && NEGATIONS.within(&words) && !telling.negated;
        let half_absent = telling.words > 0 && telling.anywhere * 2 <= telling.words;
        words::stems(&words).len() >= 2 && (telling.is_gone() || (ban_unsaid && half_absent))
    }

    fn keeps_clause(&self, clause: &str) -> bool {
        let mut numbers = clause.split(|c: char| !c.is_ascii_digit()).filter(|digits| digits.len() > 1);
        self.cover_of(clause).at_least(80) && numbers.all(|digits| self.lower.contains(digits))
    }

    /// Whether each clause is still as near when a word counts only with the "not" that it has in `text`.
    /// "Never push to main" is not kept by "pushed to main", nor "use pnpm, not npm" by "use npm, not pnpm".
    fn agrees(&self, text: &str) -> bool {
        let said = polarity::read(text, false);
        let alike = |stem, place| {
            let denied = self.denied.binary_search(&place).is_ok();
            said.iter().any(|(word, negated)| word.stem == stem && *negated == denied)
        };
        prose::clauses(text).all(|clause| {
            let stems = words::stems(&NEGATIONS.without(&words::split(clause)));
            self.cover_where(&stems, alike).together == self.cover(&stems).together
        })
    }

    fn quotes(&self, text: &str) -> bool {
        let text = text.trim_end_matches(['.', '!', '?']);
        text.len() >= 12 && self.lower.contains(&text.to_lowercase())
    }

    /// Whether `name` stands as a whole word.
    fn names(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.lower.match_indices(&name).any(|(at, _)| {
            !self.lower[..at].ends_with(char::is_alphanumeric)
                && !self.lower[at + name.len()..].starts_with(char::is_alphanumeric)
        })
    }

    fn telling_cover(&self, text: &str) -> Cover {
        self.cover(&words::stems(&COMMONPLACE.without(&words::split(text))))
    }

    fn cover_of(&self, text: &str) -> Cover {
        self.cover(&words::stems(&words::split(text)))
    }

    fn cover(&self, stems: &[Stem]) -> Cover {
        self.cover_where(stems, |_, _| true)
    }

    fn cover_where(&self, stems: &[Stem], counts_at: impl Fn(Stem, u32) -> bool) -> Cover {
        let mut cover = Cover { words: stems.len(), anywhere: 0, together: 0, negated: false };
        let mut hits: Vec<(u32, usize)> = Vec::new();
        for (index, stem) in stems.iter().enumerate() {
            let key = stem.swap_bytes();
            let mut same_initial = self.places.range(key & !(u64::MAX >> 8)..=key | u64::MAX >> 8);
            let slipped = || same_initial.find(|(held, _)| words::one_slip_apart(*stem, held.swap_bytes()));
            if let Some((_, places)) = self.places.get_key_value(&key).or_else(slipped) {
                cover.anywhere += 1;
                hits.extend(places.iter().filter(|place| counts_at(*stem, **place)).map(|place| (*place, index)));
            }
        }
        hits.sort_unstable();
        let width = (16 + 5 * stems.len() as u32).min(WIDEST);
        let mut counts = vec![0_u32; stems.len()];
        let (mut first, mut distinct) = (0, 0);
        for &(place, index) in &hits {
            distinct += usize::from(counts[index] == 0);
            counts[index] += 1;
            while hits[first].0 + width < place || counts[hits[first].1] > 1 {
                counts[hits[first].1] -= 1;
                distinct -= usize::from(counts[hits[first].1] == 0);
                first += 1;
            }
            if distinct >= cover.together {
                let from = self.negations.partition_point(|negation| negation + 8 < hits[first].0);
                let negated = self.negations.get(from).is_some_and(|negation| *negation <= place + 8);
                cover.negated = negated || (cover.negated && distinct == cover.together);
                cover.together = distinct;
            }
        }
        cover
    }
}
