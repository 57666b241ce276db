//! The user's messages, whole and in order, each with the end of the agent's turn. It reads no words.

use freeboard_core::event::{Line, Via};
use freeboard_core::secret::mask;
use freeboard_core::text::{one_line, printable};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The most that is held of one message, in bytes. It is over three times what any record can give of it.
const LONGEST: usize = 100_000;
/// Past `FULL` bytes or messages the record is trimmed to `TRIMMED`, so that trimming is rare. More messages
/// would fit in what the agent gets only if they averaged under 30 characters.
const FULL: (usize, usize) = (400_000, 700);
const TRIMMED: (usize, usize) = (300_000, 600);
/// The latest messages, which trimming leaves alone.
const LATEST: usize = 3;
/// How much of the end of a reply is held, in bytes.
const REPLY_END: usize = 900;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Occasion {
    Typed(Via),
    /// The user turned this call down. The text is their reason, if they gave one.
    Refusal(String),
    /// The user approved the plan with this title, by its button.
    Approval(String),
    Goal,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub line: Line,
    pub at: Option<Timestamp>,
    pub occasion: Occasion,
    pub text: String,
    /// The end of the agent's last words before the next turn, on one line.
    pub reply: Option<String>,
    /// The lines of that reply whose letter or number the next message names.
    pub options: Vec<String>,
    /// After it, the agent changed a file or something outside the working copy.
    pub acted: bool,
    /// How its turn stands, for the last message of a turn.
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Progress {
    #[default]
    Working,
    Finished,
    Interrupted,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub messages: Vec<Message>,
    /// How many messages after the first were let go for room.
    pub dropped: usize,
    /// The transcript may lack some of the user's words, as a fork's does from before its first compaction.
    pub has_gaps: bool,
    bytes: usize,
}

impl Message {
    pub fn new(line: Line, at: Option<Timestamp>, occasion: Occasion, text: &str) -> Self {
        // Cut generously first, so that a huge paste is not masked whole, and exactly once it is masked.
        let text = both_ends(
            &mask(&printable(&both_ends(text.trim(), 2 * LONGEST))),
            LONGEST,
        );
        Self {
            line,
            at,
            occasion,
            text,
            reply: None,
            options: Vec::new(),
            acted: false,
            progress: Progress::Working,
        }
    }

    pub fn starts_turn(&self) -> bool {
        matches!(&self.occasion, Occasion::Typed(via) if via.starts_turn())
            || self.occasion == Occasion::Goal
    }

    /// A command that the client carried out is no part of any turn.
    pub fn is_aside(&self) -> bool {
        matches!(self.occasion, Occasion::Typed(Via::Local(_)))
    }

    /// Whether `kept` is this message, whole or with its middle cut.
    fn is(&self, kept: &Self) -> bool {
        let opening = &kept.text[..kept.text.floor_char_boundary(200)];
        self.text == kept.text || (kept.text.len() > 200 && self.text.starts_with(opening))
    }
}

impl Record {
    pub fn push(&mut self, message: Message) {
        self.bytes += message.text.len();
        self.messages.push(message);
        if self.bytes > FULL.0 || self.messages.len() > FULL.1 {
            self.trim();
        }
    }

    /// The last message of the present turn.
    pub fn current(&mut self) -> Option<&mut Message> {
        self.messages
            .iter_mut()
            .rev()
            .find(|message| !message.is_aside())
    }

    pub fn end_turn(&mut self, last_words: Option<&str>, progress: Progress) {
        if let Some(message) = self.current() {
            message.progress = progress;
            message.reply = last_words
                .map(reply_end)
                .filter(|end| !end.is_empty())
                .or(message.reply.take());
        }
    }

    /// Takes note of the messages that a compaction carried over, and gives the lines of those that it kept whole.
    /// Any before the first that is known were in a part of the transcript that has since been rewritten.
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

    /// The longest lose their middles first. Only then do the oldest go, but never the first.
    fn trim(&mut self) {
        let older = self.messages.len().saturating_sub(LATEST);
        for most in [30_000, 8_000, 2_000, 1_000] {
            for message in self.messages[..older]
                .iter_mut()
                .filter(|message| message.text.len() > most)
            {
                if self.bytes > TRIMMED.0 {
                    let shorter = both_ends(&message.text, most);
                    self.bytes = self.bytes - message.text.len() + shorter.len();
                    message.text = shorter;
                }
            }
        }
        let mut end = 1;
        while end < older && (self.bytes > TRIMMED.0 || self.messages.len() - end > TRIMMED.1) {
            self.bytes -= self.messages[end].text.len();
            end += 1;
        }
        self.dropped += self.messages.drain(1..end).count();
    }
}

/// At most `most` bytes.
fn both_ends(text: &str, most: usize) -> String {
    const CUT: &str = "\n[… the middle of this message is left out …]\n";
    if text.len() <= most {
        return text.into();
    }
    let room = most - CUT.len();
    let (head, tail) = (
        text.floor_char_boundary(room * 2 / 3),
        text.ceil_char_boundary(text.len() - room / 3),
    );
    [&text[..head], CUT, &text[tail..]].concat()
}

/// On one line, so that nothing in it can pass for the start of a message of the user's.
fn reply_end(text: &str) -> String {
    let text = mask(&text[text.ceil_char_boundary(text.len().saturating_sub(2 * REPLY_END))..]);
    let start = text.ceil_char_boundary(text.len().saturating_sub(REPLY_END));
    let cut = if start > 0 { "…" } else { "" };
    format!(
        "{cut}{}",
        one_line(&text[start..].replace("**", ""), REPLY_END)
    )
}
