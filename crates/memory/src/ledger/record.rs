//! The user's messages, whole and in order, each with the end of the agent's turn. It reads no
//! words.

use std::sync::Arc;

use freeboard_core::event::{Line, Via};
use freeboard_core::text::{head, one_line, tail};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::text::{both_ends, held, short};

/// The most that is held of one message, in bytes. It is over three times what any record can give
/// of it.
const LONGEST: usize = 100_000;
/// Past either `FULL` figure the list is trimmed to both `TRIMMED` ones, so that trimming is rare.
const FULL_BYTES: usize = 400_000;
const FULL_COUNT: usize = 700;
const TRIMMED_BYTES: usize = 300_000;
const TRIMMED_COUNT: usize = 600;
/// The sizes, in bytes, to which trimming cuts long messages before it drops any.
const TRIMMED_LENGTHS: [usize; 4] = [30_000, 8_000, 2_000, 1_000];
/// A session's rules are mostly set in its first messages, so this many of them are never dropped.
pub const FIRST_KEPT: usize = 5;
/// The latest messages, which trimming leaves alone.
const LATEST: usize = 3;
/// How much of the end of a reply is held, in bytes.
const REPLY_END: usize = 900;
/// A message that a compaction has cut is known by this many of its first bytes.
const RECOGNISED_BY: usize = 200;
/// How many images are held for one message, and how many characters of the path of each.
const IMAGES_KEPT: usize = 8;
const LONGEST_PATH: usize = 300;

/// How a message of the user's came about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Occasion {
    Typed(Via),
    /// The user turned this call down. The text is their reason, if they gave one.
    Refusal(String),
    /// The user approved the plan with this title, by its button.
    Approval(String),
    Goal,
}

/// One message of the user's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// Where it stands in the transcript.
    pub line: Line,
    /// When it was sent, where that is known.
    pub at: Option<Timestamp>,
    /// How it came about.
    pub occasion: Occasion,
    /// Its words, masked. Each compaction keeps a copy of the messages, so the text is shared.
    pub text: Arc<str>,
    /// The paths of the client's copies of the images that came with it.
    pub images: Vec<String>,
    /// The end of the agent's last words before the next turn, on one line.
    pub reply: Option<Arc<str>>,
    /// The lines of that reply whose letter or number the next message names.
    pub options: Vec<String>,
    /// After it, the agent changed a file or something outside the working copy.
    pub acted: bool,
    /// How its turn stands, for the last message of a turn.
    pub progress: Progress,
}

/// How a turn stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Progress {
    #[default]
    Working,
    Finished,
    Interrupted,
}

/// The user's side of the record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub messages: Vec<Message>,
    /// How many messages after the first `FIRST_KEPT` were let go for room.
    pub dropped: usize,
    /// The transcript may lack some of the user's words, as a fork's does from before its first
    /// compaction.
    pub has_gaps: bool,
    /// What it lacks is the session's start.
    pub starts_late: bool,
    bytes: usize,
}

impl Message {
    /// A message whose turn has only begun. Its text is masked, and a huge one loses its middle.
    pub fn new(line: Line, at: Option<Timestamp>, occasion: Occasion, text: &str) -> Self {
        Self {
            line,
            at,
            occasion,
            text: held(text, LONGEST).into(),
            images: Vec::new(),
            reply: None,
            options: Vec::new(),
            acted: false,
            progress: Progress::Working,
        }
    }

    /// At most this many bytes from its start.
    pub(crate) fn opening(&self, bytes: usize) -> &str {
        head(&self.text, bytes)
    }

    /// Whether it begins a new turn of the agent's.
    pub fn starts_turn(&self) -> bool {
        matches!(&self.occasion, Occasion::Typed(via) if via.starts_turn())
            || self.occasion == Occasion::Goal
    }

    /// Whether it is a command that the client carried out, which is no part of any turn.
    pub fn is_aside(&self) -> bool {
        matches!(self.occasion, Occasion::Typed(Via::Local(_)))
    }

    /// Whether it is a prompt with exactly these words.
    pub fn is_prompt(&self, typed: &str) -> bool {
        self.starts_turn() && !typed.is_empty() && *self.text == held(typed, LONGEST)
    }

    /// Whether a subagent's parent wrote it, and not the user.
    pub fn is_from_parent(&self) -> bool {
        self.occasion == Occasion::Typed(Via::Parent)
    }

    /// Whether `kept` is this message, whole or with its middle cut.
    fn is(&self, kept: &Self) -> bool {
        let opening = kept.opening(RECOGNISED_BY);
        self.text == kept.text
            || (kept.text.len() > RECOGNISED_BY && self.text.starts_with(opening))
    }
}

impl Record {
    pub fn push(&mut self, message: Message) {
        self.bytes += message.text.len();
        self.messages.push(message);
        if self.bytes > FULL_BYTES || self.messages.len() > FULL_COUNT {
            self.trim();
        }
    }

    /// The last message of the present turn.
    pub fn latest(&self) -> Option<&Message> {
        self.messages.iter().rfind(|message| !message.is_aside())
    }

    /// The same, to change.
    pub fn current(&mut self) -> Option<&mut Message> {
        self.messages
            .iter_mut()
            .rev()
            .find(|message| !message.is_aside())
    }

    /// Notes an image that came with the present message.
    pub fn attach_image(&mut self, path: &str) {
        if let Some(message) = self.current()
            && message.images.len() < IMAGES_KEPT
        {
            message.images.push(short(path, LONGEST_PATH));
        }
    }

    /// Notes how the present turn ended, and the end of the agent's last words in it.
    pub fn end_turn(&mut self, last_words: Option<&str>, progress: Progress) {
        if let Some(message) = self.current() {
            message.progress = progress;
            message.reply = last_words
                .map(reply_end)
                .filter(|end| !end.is_empty())
                .map(Arc::from)
                .or(message.reply.take());
        }
    }

    /// Takes note of the messages that a compaction carried over, and gives the lines of those that
    /// it kept whole. Any before the first that is known were in a part of the transcript that has
    /// since been rewritten.
    pub fn carry_over(&mut self, kept: Vec<Message>) -> Vec<Line> {
        let known = |kept: &Message| self.messages.iter().any(|message| message.is(kept));
        let unknown = if self.dropped > 0 {
            0
        } else {
            kept.iter().take_while(|kept| !known(kept)).count()
        };
        self.bytes += kept[..unknown]
            .iter()
            .map(|message| message.text.len())
            .sum::<usize>();
        self.messages.splice(..0, kept[..unknown].iter().cloned());
        let mut earlier = self.messages.iter().rev();
        let whole = kept
            .iter()
            .rev()
            .map_while(|kept| earlier.find(|message| message.text == kept.text));
        whole.map(|message| message.line).collect()
    }

    /// Notes that some of the user's words may be missing here.
    pub fn note_gap(&mut self) {
        self.has_gaps = true;
        self.starts_late |= self.messages.is_empty();
    }

    /// The number under which the record gives the message at this index.
    pub fn number(&self, index: usize) -> usize {
        let dropped_before = if index < FIRST_KEPT { 0 } else { self.dropped };
        index + 1 + dropped_before
    }

    /// The longest lose their middles first. Only then do the oldest go, but never the first few.
    fn trim(&mut self) {
        let older = self.messages.len().saturating_sub(LATEST);
        for most in TRIMMED_LENGTHS {
            for message in &mut self.messages[..older] {
                if self.bytes > TRIMMED_BYTES && message.text.len() > most {
                    let shorter = both_ends(&message.text, most);
                    self.bytes = self.bytes - message.text.len() + shorter.len();
                    message.text = shorter.into();
                }
            }
        }
        let first = FIRST_KEPT.min(older);
        let mut end = first;
        while end < older
            && (self.bytes > TRIMMED_BYTES || self.messages.len() - end > TRIMMED_COUNT)
        {
            self.bytes -= self.messages[end].text.len();
            end += 1;
        }
        self.dropped += self.messages.drain(first..end).count();
    }
}

/// On one line, so that nothing in it can pass for the start of a message of the user's.
fn reply_end(text: &str) -> String {
    let end = tail(text, REPLY_END);
    let cut = if end.len() < text.len() { "…" } else { "" };
    format!("{cut}{}", one_line(&end.replace("**", ""), REPLY_END))
}
