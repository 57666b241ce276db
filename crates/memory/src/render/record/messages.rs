//! The user's messages as entries of the record.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use freeboard_core::event::{Line, Via};
use freeboard_core::text::{clip, one_line};

use super::steps::quoted;
use super::{Layout, Preserved};
use crate::audit::{Assessment, Dismissal, Finding};
use crate::judge::weight::{self, Weight};
use crate::ledger::record::{FIRST_KEPT, Message, Occasion};
use crate::render::room::Room;
use crate::render::shorten::{Pieces, size};

/// This many of the latest messages are favoured.
const LATEST: usize = 3;
/// A message this short, in characters, costs less than a pointer to it.
const NOT_WORTH_A_POINTER: usize = 12;
/// The same for a note that it repeats an earlier message.
const NOT_WORTH_A_REPEAT: usize = 80;
/// How many characters of a message's start a pointer quotes.
const POINTER: usize = 30;

/// One message, and its present text in the draft.
pub struct MessageEntry<'a> {
    pub number: usize,
    /// It is among the first or the latest, or it holds what is pinned or flagged.
    pub favoured: bool,
    message: &'a Message,
    /// Its words, with the marks of what the user has withdrawn.
    words: String,
    /// The sentences that most deserve room, each with its rank.
    ranked: Vec<(Range<usize>, Weight)>,
    pieces: OnceCell<Pieces>,
    /// The number of an earlier message with the same words.
    repeats: Option<usize>,
    /// The most that may be given of its words, and of the pasted lines among them.
    word_room: usize,
    paste_room: usize,
    /// The text is empty once the message is left out.
    text: String,
    size: usize,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Whole,
    /// The agent has the words elsewhere, so they are only pointed to.
    Pointer,
    Shortened,
    LeftOut,
}

/// The messages that the layout asks for, each one whole.
pub fn entries<'a>(assessment: &'a Assessment, layout: Layout) -> Vec<MessageEntry<'a>> {
    let record = &assessment.memory.record;
    let mut first_said: HashMap<&str, usize> = HashMap::new();
    let mut entries = Vec::new();
    for (index, message) in record.messages.iter().enumerate().skip(layout.from) {
        let number = record.number(index);
        let first = *first_said.entry(&message.text).or_insert(number);
        let preserved = layout.omits(assessment, message.line);
        entries.push(MessageEntry {
            number,
            favoured: index < FIRST_KEPT || index + LATEST >= record.messages.len(),
            message,
            words: message.text.to_string(),
            ranked: Vec::new(),
            pieces: OnceCell::new(),
            repeats: (first != number).then_some(first),
            word_room: usize::MAX,
            paste_room: usize::MAX,
            text: String::new(),
            size: 0,
            state: if preserved {
                State::Pointer
            } else {
                State::Whole
            },
        });
    }
    // Later sentences are marked first, so that a mark does not move those still to come.
    let mut places: Vec<_> = assessment
        .items
        .iter()
        .flat_map(|found| {
            found
                .places
                .iter()
                .map(move |(index, span)| (*index, span, found))
        })
        .filter(|(index, ..)| *index >= layout.from)
        .collect();
    places.sort_by_key(|(index, span, _)| Reverse((*index, span.start)));
    for (index, span, found) in places {
        entries[index - layout.from].note(span.clone(), found);
    }
    if layout.preserved == Preserved::Following {
        while entries
            .pop_if(|entry| entry.state == State::Pointer)
            .is_some()
        {}
    }
    for entry in &mut entries {
        entry.begin(layout.room);
    }
    entries
}

impl MessageEntry<'_> {
    /// Takes note of what the audit found in one sentence.
    fn note(&mut self, mut span: Range<usize>, found: &Finding) {
        let flagged = found.pinned || found.alarms();
        self.favoured |= flagged || found.lasting;
        if let Some(dismissal) = found.dismissed {
            let (opening, closing) = marks(dismissal);
            // A mark at the end alone could be read as covering the sentences before it.
            let opening = if span.start > 0 { opening } else { "" };
            self.words.insert_str(span.end, closing);
            self.words.insert_str(span.start, opening);
            let added = opening.len() + closing.len();
            span.end += added;
            for (later, _) in &mut self.ranked {
                *later = later.start + added..later.end + added;
            }
            self.state = State::Whole;
        }
        if flagged || found.dismissed.is_some() {
            self.ranked.push((span, Weight::MAX));
        } else if found.rank >= weight::TELLING_FROM {
            self.ranked.push((span, found.rank));
        }
    }

    fn begin(&mut self, room: Room) {
        let length = size(&self.words);
        if self.state == State::Pointer && length > NOT_WORTH_A_POINTER {
            let start = one_line(&self.words, 2 * POINTER);
            let start = clip(&start, POINTER.min(length / 2));
            self.give(
                &format!("[still in your context; it begins “{start}”]"),
                room,
            );
        } else {
            self.state = State::Whole;
            self.give(&self.words.clone(), room);
        }
    }

    fn give(&mut self, words: &str, room: Room) {
        let start = format!("[{}] {}", self.number, heading(self.message));
        self.text = if words.is_empty() {
            format!("{start}.")
        } else if self.message.is_from_parent() {
            format!("{start}: {}", quoted(words))
        } else if words.contains('\n') {
            format!("{start}:\n{words}")
        } else {
            format!("{start}: {words}")
        };
        for path in self
            .message
            .images
            .iter()
            .filter(|path| (room.file_exists)(path))
        {
            self.text += &format!("\n  image: {}", quoted(path));
        }
        self.size = size(&self.text) + "\n\n".len();
    }

    pub fn line(&self) -> Line {
        self.message.line
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn is_cut(&self) -> bool {
        matches!(self.state, State::Shortened | State::LeftOut)
    }

    pub fn is_left_out(&self) -> bool {
        self.state == State::LeftOut
    }

    /// Points to the earlier message with the same words, if there is one.
    pub fn point_to_repeat(&mut self, room: Room) {
        if let Some(first) = self.repeats
            && self.state == State::Whole
            && size(&self.words) > NOT_WORTH_A_REPEAT
        {
            self.state = State::Pointer;
            self.give(&format!("[the same words as message {first}]"), room);
        }
    }

    /// How many characters of pasted lines it gives at present.
    pub fn pasted(&self) -> usize {
        match self.state {
            State::Pointer | State::LeftOut => 0,
            _ => self.pieces().pasted().min(self.paste_room),
        }
    }

    /// Gives at most this much of its pasted lines.
    pub fn shorten_paste(&mut self, most: usize, room: Room) {
        self.paste_room = most;
        self.shorten(self.word_room, room);
    }

    /// Gives at most this much of its words.
    pub fn shorten(&mut self, most: usize, room: Room) {
        if matches!(self.state, State::Pointer | State::LeftOut) {
            return;
        }
        self.word_room = self.word_room.min(most);
        let whole = room
            .reader
            .map(|tool| format!("; {tool} gives line {} whole", self.message.line));
        let whole = whole.unwrap_or_default();
        let words = self
            .pieces()
            .shorten(&self.words, self.word_room, self.paste_room, &whole);
        if words.len() < self.words.len() {
            self.state = State::Shortened;
            self.give(&words, room);
        }
    }

    pub fn leave_out(&mut self) {
        self.state = State::LeftOut;
        self.text.clear();
        self.size = 0;
    }

    fn pieces(&self) -> &Pieces {
        self.pieces
            .get_or_init(|| Pieces::of(&self.words, &self.ranked))
    }
}

/// What stands before and after a sentence that the user has dismissed.
fn marks(dismissal: Dismissal) -> (&'static str, &'static str) {
    match dismissal {
        Dismissal::Done => (
            "[only the next sentence is done:] ",
            " [the user has since marked this as done]",
        ),
        _ => (
            "[only the next sentence is withdrawn:] ",
            " [since withdrawn by the user]",
        ),
    }
}

/// Who spoke, and on what occasion. The agent's own words in it are quoted like any others.
pub fn heading(message: &Message) -> String {
    match &message.occasion {
        Occasion::Typed(Via::Prompt) if message.text.is_empty() => "User sent an attachment".into(),
        Occasion::Typed(Via::Prompt | Via::Refusal) => "User".into(),
        Occasion::Typed(Via::Parent) => "The agent that started you".into(),
        Occasion::Typed(Via::MidTurn) => "User, while you worked".into(),
        Occasion::Typed(Via::Local(name)) if name == "!" => "User ran in their own shell".into(),
        Occasion::Typed(Via::Local(name)) if name == "#" => "User saved a note".into(),
        Occasion::Typed(Via::Command(name) | Via::Local(name)) => format!("User ran {name}"),
        Occasion::Typed(Via::Channel(source)) => format!("User, on {}", quoted(source)),
        Occasion::Typed(Via::Answer(question)) => {
            format!("User was asked “{}” Answer", inside_quotes(question))
        }
        Occasion::Refusal(call) => format!("User turned down {}", quoted(call)),
        Occasion::Approval(title) => format!("User approved your plan “{}”", inside_quotes(title)),
        Occasion::Goal => "User set the goal".into(),
    }
}

/// The agent's words on a line of the user's, with nothing in them that could close the quotation.
fn inside_quotes(text: &str) -> String {
    quoted(text).replace(['“', '”'], "\"")
}
