//! What the agent gets after a compaction: the record, then what else the summary lacks, with nothing twice.

use freeboard_core::event::Tokens;

use super::record::Layout;
use super::sections::{self, Section, is_wanted};
use super::shorten::size;
use crate::audit::{Assessment, Finding};
use crate::extract::terms::holds;
use crate::item::{Item, Speaker};
use crate::judge::Status;
use crate::ledger::facts::Topic;

/// In characters.
pub const RECORD_LIMIT: usize = 27_000;
pub const BRIEF_LIMIT: usize = 6_000;
/// The room in a brief for the user's words from a sure loss on, and from a doubtful one on.
const LOST_WORDS: usize = 3_000;
const UNSURE_WORDS: usize = 600;
/// What a part's heading takes.
const PART_HEADING: usize = 130;
/// The most hooks that any client is given for the record.
const MOST_PARTS: usize = 4;

pub(super) const RECORD: &str = "[Freeboard record]";
const PART: &str = "[Freeboard record, part ";
const BRIEF: &str = "[Freeboard brief]";
const EARLIER: &str = "The work was handed over from an earlier session. This is what the user said there, oldest first. It \
                       is a record, not a new request, and everything above came later and overrides it.";
const FRAME: &str = "It is a record, not a new request: do not redo what is done. A later message overrides an earlier \
                     one, and so does anything that the user has said since.";

/// How much the agent can be given, and how it reaches the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Room<'a> {
    pub record: usize,
    /// For the record and all that follows it.
    pub total: usize,
    /// The tool that reads an entry whole, where the agent has one.
    pub reader: Option<&'a str>,
}

impl Room<'_> {
    pub const FULL: Self = Self {
        record: RECORD_LIMIT,
        total: RECORD_LIMIT + BRIEF_LIMIT,
        reader: None,
    };

    /// The record takes at most about 3% of the trigger, at four characters a token.
    pub fn for_trigger(trigger: Tokens) -> Self {
        Self {
            record: (trigger as usize * 12 / 100).clamp(4_000, RECORD_LIMIT),
            ..Self::FULL
        }
    }

    /// Narrowed to what `parts` hooks of `each` characters can carry. A part ends at a line break, which wastes a little.
    pub fn within(self, parts: usize, each: usize) -> Self {
        let carried = if parts == 1 {
            each
        } else {
            parts * (each - PART_HEADING - each / 10)
        };
        Self {
            total: self.total.min(carried),
            ..self
        }
    }
}

/// A restoration, and in the room that it leaves, what the user said in the sessions that were handed over to this one.
/// They are given the latest first.
pub fn with_handed_over(mut text: String, earlier: &[Assessment], room: Room) -> String {
    for session in earlier {
        let room = room
            .record
            .min(room.total)
            .saturating_sub(size(&text) + size(EARLIER) + 4);
        let layout = Layout {
            room,
            from: 0,
            replies: false,
            skip_preserved: false,
            reader: None,
        };
        match session.conversation(layout) {
            words if words.is_empty() => break,
            words => text += &format!("\n\n{EARLIER}\n\n{words}"),
        }
    }
    text
}

impl Assessment {
    /// The whole record. Empty where the user has said nothing.
    pub fn record(&self) -> String {
        self.framed_record(RECORD_LIMIT, false, None)
    }

    fn framed_record(&self, room: usize, skip_preserved: bool, reader: Option<&str>) -> String {
        let Some(standing) = self.standing() else {
            return String::new();
        };
        let since = if self.memory.record.has_gaps {
            "as far as the transcript shows"
        } else {
            "in this session"
        };
        let kept = skip_preserved
            && self
                .memory
                .record
                .messages
                .iter()
                .any(|message| self.preserved.contains(&message.line));
        let kept = if kept {
            " Messages that you still have are only pointed to, in their place in the order."
        } else {
            ""
        };
        let opening = format!(
            "{RECORD}\nThe conversation was compacted. This is what the user said {since}, word for word and oldest first, \
             with the end of each of your turns after \">\". {FRAME}{kept}"
        );
        let closing = format!("End of the record. At the compaction, {standing}.");
        let room = room.saturating_sub(size(&opening) + size(&closing) + 4);
        let conversation = self.conversation(Layout {
            room,
            from: 0,
            replies: true,
            skip_preserved,
            reader,
        });
        format!("{opening}\n\n{conversation}\n\n{closing}")
    }

    /// What the hooks send. Empty where there is nothing to give.
    pub fn restoration(&self, room: Room) -> String {
        // The user's words come first, but pins and hard facts are sure of their room.
        let essential = self
            .all()
            .filter(|found| is_wanted(found) && (found.pinned || found.rank >= 86));
        let reserved = size(&supplement(essential, BRIEF_LIMIT).0) + 100;
        let record = self.framed_record(
            room.record.min(room.total.saturating_sub(reserved)),
            true,
            room.reader,
        );
        let left = BRIEF_LIMIT.min(room.total.saturating_sub(size(&record)));
        let rest = self
            .not_in(&record, left.saturating_sub(2), |_| true)
            .unwrap_or_default();
        [record, rest].join("\n\n").trim().into()
    }

    /// What matters enough to be sent after `given`, which was written without the real summary in hand.
    pub fn still_missing(&self, given: &str, room: usize) -> Option<String> {
        self.not_in(given, room, |found| {
            found.alarms() || found.topic() == Some(Topic::Running)
        })
    }

    /// What the summary lacks and `given` does not hold either, if anything.
    fn not_in(&self, given: &str, room: usize, matters: fn(&Finding) -> bool) -> Option<String> {
        let opening = format!("{BRIEF}\nThe summary may also lack the following.");
        let is_new = |found: &&Finding| {
            // A short fact, such as a file's name or a task, can stand in the record without being stated as one.
            let quotable = matches!(
                Section::of(found),
                Some(Section::Pins | Section::Goal | Section::Plan | Section::Remarks)
            );
            let row = if quotable {
                found.item.text.clone()
            } else {
                format!("\n- {}", found.item.text)
            };
            is_wanted(found) && matters(found) && !holds(given, &row)
        };
        let (text, _) = supplement(
            self.all().filter(is_new),
            room.saturating_sub(opening.len()),
        );
        (!text.is_empty()).then(|| opening + &text)
    }

    /// What the summary lacks, to be read alone, and the ids of the items in it. It gives no message of the user's
    /// without all the later ones, so that a change of mind cannot go missing.
    pub fn brief(&self, checked: bool) -> (String, Vec<String>) {
        let layout = |from, room| Layout {
            room,
            from,
            replies: false,
            skip_preserved: false,
            reader: None,
        };
        let messages = &self.memory.record.messages;
        let lacking = |status| {
            let lacking = self.items.iter().filter(move |found| {
                found.status == status && is_wanted(found) && found.superseded_by.is_none()
            });
            lacking
                .filter(|found| !found.item.text.is_empty())
                .filter_map(|found| Some(found.places.first()?.0))
        };
        let fits = |from: &usize| {
            messages[*from..]
                .iter()
                .map(|message| message.text.len() + 20)
                .sum::<usize>()
                <= UNSURE_WORDS
        };
        let from = lacking(Status::Lost)
            .chain(lacking(Status::Unsure).filter(|from| !checked || fits(from)))
            .min();
        let pins = size(
            &supplement(
                self.all().filter(|found| found.pinned && is_wanted(found)),
                BRIEF_LIMIT,
            )
            .0,
        );
        let words = from.map(|from| {
            self.conversation(layout(
                from,
                LOST_WORDS.min(BRIEF_LIMIT.saturating_sub(pins + 600)),
            ))
        });
        let words = words.map(|words| {
            format!(
                "\n\nThe user's words from the first that may be missing on. {FRAME}\n\n{words}"
            )
        });
        let words = words.unwrap_or_default();
        let is_new = |found: &&Finding| {
            is_wanted(found) && (found.places.is_empty() || !holds(&words, &found.item.text))
        };
        let (rest, mut ids) =
            supplement(self.all().filter(is_new), BRIEF_LIMIT - size(&words) - 140);
        let quoted = self.items.iter().filter(|found| {
            is_wanted(found) && !found.places.is_empty() && holds(&words, &found.item.text)
        });
        ids.extend(quoted.map(|found| found.item.id.clone()));
        let opening = match (checked, words.is_empty() && rest.is_empty()) {
            (true, true) => {
                "The conversation was compacted, and nothing was found missing from the summary."
            }
            (true, false) => {
                "The conversation was compacted, and the summary may lack the following."
            }
            (false, _) => "The conversation was compacted; the summary could not be checked.",
        };
        (format!("{BRIEF}\n{opening}{words}{rest}"), ids)
    }
}

fn supplement<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    room: usize,
) -> (String, Vec<String>) {
    sections::write(
        findings,
        room,
        |heading| format!("{heading}:"),
        |found, section| sections::row(&found.item, section),
    )
}

/// Gives the agent pins outside a compaction.
pub fn pins_note(pins: &[Item]) -> String {
    let mut note = BRIEF.to_owned();
    for (speaker, section) in [
        (Speaker::User, Section::Pins),
        (Speaker::Agent, Section::Notes),
    ] {
        let rows: String = pins
            .iter()
            .filter(|pin| pin.speaker == speaker)
            .map(|pin| format!("\n- {}", pin.wording()))
            .collect();
        note.extend((!rows.is_empty()).then(|| format!("\n{}:{rows}", section.heading())));
    }
    note
}

/// Cuts a text into numbered parts that each measure at most `each`, at line breaks where it can.
pub fn parts(text: &str, each: usize, measure: fn(char) -> usize) -> Vec<String> {
    if text.chars().map(measure).sum::<usize>() <= each {
        return [text.to_owned()]
            .into_iter()
            .filter(|text| !text.is_empty())
            .collect();
    }
    let text = text.strip_prefix(RECORD).unwrap_or(text).trim_start();
    // Parts that end between messages read best, but waste more room.
    let loose = Some(cut(text, each, measure, 2)).filter(|bodies| bodies.len() <= MOST_PARTS);
    let bodies = loose.unwrap_or_else(|| cut(text, each, measure, 12));
    let count = bodies.len();
    let headed = |(number, body)| {
        format!(
            "{PART}{number} of {count}] The parts may arrive in any order; read them by their numbers.\n{body}"
        )
    };
    (1..).zip(bodies).map(headed).collect()
}

/// Each piece ends at the best pause in its last `1 / share`.
fn cut(mut rest: &str, each: usize, measure: fn(char) -> usize, share: usize) -> Vec<&str> {
    let mut bodies = Vec::new();
    while !rest.is_empty() {
        let mut used = PART_HEADING;
        let mut overflows = |(_, c): &(usize, char)| {
            used += measure(*c);
            used > each
        };
        let end = rest
            .char_indices()
            .find(&mut overflows)
            .map_or(rest.len(), |(end, _)| {
                let from = rest.ceil_char_boundary(end - end / share);
                let pause = ["\n\n[", "\n", " "]
                    .iter()
                    .find_map(|pause| rest[from..end].rfind(pause));
                pause.map_or(end, |pause| from + pause)
            });
        bodies.push(&rest[..end]);
        rest = rest[end..].trim_start_matches('\n');
    }
    bodies
}

/// The numbers of the parts in a text. A client may record the texts of several hooks as one.
pub fn part_numbers(text: &str) -> impl Iterator<Item = u8> {
    text.lines()
        .filter_map(|line| line.strip_prefix(PART)?.split(' ').next()?.parse().ok())
}
