//! Writes the record: the user's messages in order, each with the end of the agent's turn, within a given room.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use freeboard_core::event::Via;
use freeboard_core::text::{clip, counted, one_line};

use super::shorten::{Pieces, size};
use crate::audit::{Assessment, Dismissal};
use crate::judge::answers::unanswered;
use crate::ledger::record::{Message, Occasion, Progress};

/// A message this short, in characters, leans on the words before it, as "yes" and "B" do.
const TERSE: usize = 80;
/// How much of the end of a turn is given, in characters: usually, and before a terse message or at the very end.
const REPLY: usize = 280;
const NEEDED_REPLY: usize = 640;
/// The first message and the latest few keep this many times the room of another.
const FAVOUR: usize = 4;
const LATEST: usize = 3;
/// The least that a message or its pasted lines are shortened to, in characters.
const LEAST: usize = 280;

/// How to write it.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub room: usize,
    /// The index of the first message to give. All later ones follow.
    pub from: usize,
    /// Give the end of each turn, and not only those that a terse message needs.
    pub replies: bool,
    /// Only point to the messages that the agent still has.
    pub skip_preserved: bool,
    /// The tool that reads an entry whole, where the agent has one.
    pub reader: Option<&'a str>,
}

/// How far each thing is cut. The fields give way from the first to the last.
#[derive(Clone, Copy)]
struct Cuts {
    reply: usize,
    needed_reply: usize,
    repeats: bool,
    pasted: usize,
    message: usize,
    /// How many messages after the first are left out.
    oldest: usize,
}

struct Entry<'a> {
    number: usize,
    message: &'a Message,
    /// With the marks of what the user has withdrawn.
    text: String,
    size: usize,
    ranked: Vec<(Range<usize>, u8)>,
    pieces: OnceCell<Pieces>,
    favoured: bool,
    reply_needed: bool,
    repeats: Option<usize>,
    preserved: bool,
}

impl Assessment {
    /// The messages alone, with no opening or closing.
    pub(super) fn conversation(&self, layout: Layout) -> String {
        let entries = self.entries(layout);
        let write = |cuts| write(&entries, cuts, self.memory.record.dropped, layout);
        let (reply, all) = (if layout.replies { REPLY } else { 0 }, usize::MAX / FAVOUR);
        let mut cuts = Cuts {
            reply,
            needed_reply: NEEDED_REPLY,
            repeats: true,
            pasted: all,
            message: all,
            oldest: 0,
        };
        let longest = entries
            .iter()
            .map(|entry| entry.size)
            .max()
            .unwrap_or(0)
            .clamp(LEAST, layout.room.max(LEAST));
        type Stage = (usize, usize, fn(&mut Cuts, usize));
        let stages: [Stage; 7] = [
            (reply, 0, |cuts, most| cuts.reply = most),
            (NEEDED_REPLY, 200, |cuts, most| cuts.needed_reply = most),
            (0, 0, |cuts, _| cuts.repeats = false),
            (longest, LEAST, |cuts, most| cuts.pasted = most),
            (longest, LEAST, |cuts, most| cuts.message = most),
            (200, 0, |cuts, most| cuts.needed_reply = most),
            (entries.len(), 1, |cuts, most| cuts.oldest = most),
        ];
        for (index, (mut high, mut low, set)) in stages.into_iter().enumerate() {
            // The last stage counts the messages that stay.
            let with = |value: usize| {
                let mut cuts = cuts;
                set(
                    &mut cuts,
                    if index == stages.len() - 1 {
                        entries.len().saturating_sub(value + 1)
                    } else {
                        value
                    },
                );
                cuts
            };
            if let Some(text) = write(with(high)) {
                return text;
            }
            let Some(mut best) = write(with(low)) else {
                cuts = with(low);
                continue;
            };
            while high - low > 1 + low / 32 {
                match write(with(low.midpoint(high))) {
                    Some(text) => (best, low) = (text, low.midpoint(high)),
                    None => high = low.midpoint(high),
                }
            }
            return best;
        }
        String::new()
    }

    fn entries(&self, layout: Layout) -> Vec<Entry<'_>> {
        let record = &self.memory.record;
        let mut first_said: HashMap<&str, usize> = HashMap::new();
        let mut entries: Vec<Entry> = Vec::new();
        for (index, message) in record.messages.iter().enumerate().skip(layout.from) {
            let number = self.number(index);
            let next = record.messages[index + 1..]
                .iter()
                .find(|next| !next.is_aside());
            entries.push(Entry {
                number,
                message,
                text: message.text.clone(),
                size: 0,
                ranked: Vec::new(),
                pieces: OnceCell::new(),
                favoured: index == 0 || index + LATEST >= record.messages.len(),
                reply_needed: next.map_or(layout.replies, |next| {
                    next.text.chars().nth(TERSE).is_none()
                }),
                repeats: Some(*first_said.entry(&message.text).or_insert(number))
                    .filter(|first| *first != number),
                preserved: layout.skip_preserved && self.preserved.contains(&message.line),
            });
        }
        let mut places: Vec<_> = self
            .items
            .iter()
            .flat_map(|found| found.places.iter().map(move |place| (place, found)))
            .collect();
        places.sort_by_key(|((index, span), _)| std::cmp::Reverse((*index, span.start)));
        for ((index, span), found) in places {
            let Some(entry) = index
                .checked_sub(layout.from)
                .map(|index| &mut entries[index])
            else {
                continue;
            };
            let mark = match found.dismissed {
                Some(Dismissal::Done) => " [the user has since marked this as done]",
                Some(_) => " [since withdrawn by the user]",
                None => "",
            };
            entry.text.insert_str(span.end, mark);
            entry
                .ranked
                .iter_mut()
                .for_each(|(later, _)| *later = later.start + mark.len()..later.end + mark.len());
            let rank = if found.pinned || found.alarms() || !mark.is_empty() {
                u8::MAX
            } else {
                found.rank
            };
            entry
                .ranked
                .extend((rank >= 58).then(|| (span.start..span.end + mark.len(), rank)));
            entry.favoured |= found.pinned || found.alarms();
            entry.preserved &= mark.is_empty();
        }
        entries
            .iter_mut()
            .for_each(|entry| entry.size = size(&entry.text));
        entries
    }

    fn number(&self, index: usize) -> usize {
        index
            + 1
            + if index > 0 {
                self.memory.record.dropped
            } else {
                0
            }
    }

    /// How the conversation stood at its end, as a clause.
    pub(super) fn standing(&self) -> Option<String> {
        let record = &self.memory.record;
        let last = record
            .messages
            .iter()
            .rfind(|message| !message.is_aside())?;
        let current = self.number(
            record
                .messages
                .iter()
                .rposition(Message::starts_turn)
                .unwrap_or(0),
        );
        let state = match last.progress {
            Progress::Working => format!("you were working on message {current}"),
            Progress::Finished => format!("you had finished your turn on message {current}"),
            Progress::Interrupted => format!("your work on message {current} had been interrupted"),
        };
        Some(
            match unanswered(record)
                .map(|(index, question)| (&record.messages[index], one_line(question, 200)))
            {
                Some((asked, _))
                    if std::ptr::eq(asked, last) && last.progress != Progress::Finished =>
                {
                    state
                }
                Some((asked, question)) if std::ptr::eq(asked, last) => {
                    format!("{state}, and the user had not answered your question: “{question}”")
                }
                Some((_, question)) => format!(
                    "{state}. Since you asked “{question}” the user has only asked questions, so it is still unanswered unless those say otherwise"
                ),
                None => state,
            },
        )
    }
}

/// `None` where it does not fit.
fn write(entries: &[Entry], cuts: Cuts, dropped: usize, layout: Layout) -> Option<String> {
    let (mut page, mut used) = (String::new(), 0);
    for (index, entry) in entries
        .iter()
        .enumerate()
        .filter(|(index, _)| *index == 0 || *index > cuts.oldest)
    {
        let mut block = entry.write(cuts, layout.reader);
        let missing = cuts.oldest + if layout.from == 0 { dropped } else { 0 };
        if index == 0 && missing > 0 {
            let pointer = layout
                .reader
                .map(|_| " Freeboard's `search` tool finds them.");
            block += &format!(
                "\n\n[… {} left out here for room. They may have changed the one above.{}]",
                counted(missing, "message"),
                pointer.unwrap_or_default()
            );
        }
        used += size(&block) + 2;
        if used > layout.room {
            return None;
        }
        page.extend([if page.is_empty() { "" } else { "\n\n" }, &block]);
    }
    Some(page)
}

impl Entry<'_> {
    fn write(&self, cuts: Cuts, reader: Option<&str>) -> String {
        let Self {
            number,
            message,
            text,
            ..
        } = self;
        let favour = if self.favoured { FAVOUR } else { 1 };
        let words = match self.repeats {
            _ if self.preserved && self.size > 12 => {
                format!(
                    "[still in your context; it begins “{}”]",
                    clip(&one_line(text, 60), (self.size / 2).min(30))
                )
            }
            Some(first) if !cuts.repeats && self.size > TERSE => {
                format!("[the same words as message {first}]")
            }
            _ if self.size <= cuts.pasted.min(cuts.message * favour) => text.clone(),
            _ => {
                let whole = reader
                    .map(|tool| format!("; {tool} gives line {} whole", message.line))
                    .unwrap_or_default();
                let pieces = self.pieces.get_or_init(|| Pieces::of(text, &self.ranked));
                pieces.shorten(text, cuts.message * favour, cuts.pasted, &whole)
            }
        };
        let mut block = match (&words[..], words.contains('\n')) {
            ("", _) => format!("[{number}] {}.", heading(message)),
            (_, true) => format!("[{number}] {}:\n{words}", heading(message)),
            (_, false) => format!("[{number}] {}: {words}", heading(message)),
        };
        let room = if self.reply_needed {
            cuts.needed_reply
        } else {
            cuts.reply
        };
        let reply = message
            .reply
            .as_deref()
            .filter(|_| room >= 60)
            .map(|reply| ending(reply, room));
        let lead = match message.progress {
            Progress::Finished => "You ended your turn with",
            Progress::Interrupted => "You were interrupted after saying",
            Progress::Working => "You had last said",
        };
        let is_cut = |option: &&String| {
            cuts.needed_reply > 0
                && reply
                    .as_ref()
                    .is_none_or(|reply| !reply.contains(option.trim_end_matches('…')))
        };
        block.extend(
            message
                .options
                .iter()
                .filter(is_cut)
                .map(|option| format!("\n> You had listed: {option}")),
        );
        block.extend(reply.map(|reply| format!("\n> {lead}: {reply}")));
        block
    }
}

/// Who spoke, and on what occasion.
pub fn heading(message: &Message) -> String {
    let silent = message.text.is_empty();
    match &message.occasion {
        Occasion::Typed(Via::Prompt) if silent => "User sent an attachment".into(),
        Occasion::Typed(Via::Prompt | Via::Refusal) => "User".into(),
        Occasion::Typed(Via::MidTurn) => "User, while you worked".into(),
        Occasion::Typed(Via::Command(name)) => format!("User ran {name}"),
        Occasion::Typed(Via::Local(name)) if name == "!" => "User ran in their own shell".into(),
        Occasion::Typed(Via::Local(name)) if name == "#" => "User saved a note".into(),
        Occasion::Typed(Via::Local(name)) => format!("User ran {name}"),
        Occasion::Typed(Via::Channel(source)) => format!("User, on {source}"),
        Occasion::Typed(Via::Answer(question)) => format!("User was asked “{question}” Answer"),
        Occasion::Refusal(call) => format!("User turned down {call}"),
        Occasion::Approval(title) => format!("User approved your plan “{title}”"),
        Occasion::Goal => "User set the goal".into(),
    }
}

/// The last `most` characters or fewer, from the start of a sentence where one is near.
fn ending(reply: &str, most: usize) -> String {
    let cut = reply
        .char_indices()
        .rev()
        .nth(most)
        .map(|(at, c)| at + c.len_utf8());
    let Some(start) = cut.or(reply.starts_with('…').then_some('…'.len_utf8())) else {
        return reply.into();
    };
    let rest = &reply[start..];
    let near = &rest[..rest.floor_char_boundary(rest.len() / 3)];
    let skipped = near
        .find(". ")
        .map(|at| at + 2)
        .or_else(|| near.find(' ').map(|at| at + 1));
    format!("… {}", &rest[skipped.unwrap_or(0)..])
}
