//! Picks the agent's findings, open problems and reasons for giving something up out of its prose, in its own words.

use freeboard_core::event::Line;
use freeboard_core::secret::mask;
use freeboard_core::text::one_line;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::language::{Cue, Cues, Language};
use super::sentences::{TextLine, is_question, lines, sentences};
use super::terms::cues;
use crate::item::Kind;

/// A finding comes with the sentences around it, up to this many bytes, since its reason is often in the next one.
const CONTEXT: usize = 240;
/// A shorter sentence, in bytes, says too little by itself.
const SHORTEST: usize = 30;
/// The most that are taken from one reply.
const MOST: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub kind: Kind,
    pub text: String,
    /// From 0 to 100: how much it deserves room.
    pub weight: u8,
    pub line: Line,
    pub at: Option<Timestamp>,
}

/// A `report` is the reply that ended a turn, which outweighs what the agent says as it works.
pub fn remarks(
    prose: &str,
    language: &Language,
    report: bool,
    line: Line,
    at: Option<Timestamp>,
) -> Vec<Remark> {
    let prose = mask(prose);
    let mut found = Vec::new();
    // A heading or a table's row means little away from what stands around it.
    let is_part = |written: &TextLine| {
        prose[written.span.clone()]
            .trim_start()
            .starts_with(['#', '|'])
    };
    for written in lines(&prose)
        .into_iter()
        .filter(|written| !written.pasted && !is_part(written))
    {
        let spans = sentences(&prose[written.span.clone()], written.span.start);
        let cues: Vec<Cues> = spans
            .iter()
            .map(|span| cues(&prose[span.clone()], language))
            .collect();
        let states = |index: usize| {
            !cues[index].has(Cue::Narration) && !is_question(&prose[spans[index].clone()])
        };
        let mut free = 0;
        for index in 0..spans.len() {
            let Some((kind, weight)) =
                weigh(&prose[spans[index].clone()], cues[index]).filter(|_| index >= free)
            else {
                continue;
            };
            let (mut first, mut last) = (index, index);
            let fits = |first: usize, last: usize| spans[last].end - spans[first].start <= CONTEXT;
            while last + 1 < spans.len() && states(last + 1) && fits(first, last + 1) {
                last += 1;
            }
            while first > free && states(first - 1) && fits(first - 1, last) {
                first -= 1;
            }
            let words = &prose[spans[first].start..spans[last].end];
            let weights =
                (index..=last).filter_map(|other| weigh(&prose[spans[other].clone()], cues[other]));
            let (kind, weight) = weights
                .max_by_key(|(_, weight)| *weight)
                .unwrap_or((kind, weight));
            // What a colon leads up to is in the lines after it.
            if words.len() >= SHORTEST
                && !(first == last && words.ends_with(':') && words.len() < 2 * SHORTEST + 20)
            {
                let weight = weight + 8 * u8::from(report) + 4 * u8::from(words.contains("**"));
                found.push(Remark {
                    kind,
                    text: one_line(&words.replace("**", ""), 2_000),
                    weight,
                    line,
                    at,
                });
                free = last + 1;
            }
        }
    }
    keep_best(&mut found, MOST, |remark| remark.weight.into());
    found
}

fn weigh(sentence: &str, cues: Cues) -> Option<(Kind, u8)> {
    let names = || sentence.contains(['`', '#', '/']);
    match () {
        () if is_question(sentence) => None,
        () if cues.has(Cue::Narration) && !cues.has(Cue::DeadEnd) => None,
        () if cues.has(Cue::DeadEnd) => Some((Kind::DeadEnd, 60)),
        () if cues.has(Cue::Open) => Some((Kind::Blocker, 56)),
        () if cues.has(Cue::Finding) => Some((Kind::Note, 48)),
        () if cues.has(Cue::Trouble) => Some((Kind::Note, 40)),
        () if cues.has(Cue::Identifier) && names() => Some((Kind::Identifier, 34)),
        () => None,
    }
}

/// Keeps the `most` that rank highest, in their order. Of equals, the later stay.
pub fn keep_best(remarks: &mut Vec<Remark>, most: usize, rank: impl Fn(&Remark) -> i64) {
    let mut ranked: Vec<_> = remarks.drain(..).enumerate().collect();
    ranked.sort_by_key(|(index, remark)| std::cmp::Reverse((rank(remark), *index)));
    ranked.truncate(most);
    ranked.sort_by_key(|(index, _)| *index);
    remarks.extend(ranked.into_iter().map(|(_, remark)| remark));
}
