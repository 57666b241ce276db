//! The agent's latest prose, held until a compaction makes it worth reading.

use std::collections::VecDeque;

use freeboard_core::event::Line;
use freeboard_core::secret::mask;
use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};

use crate::extract::language::Language;
use crate::extract::remarks::{Remark, remarks};

/// In bytes. Between two compactions a real session writes about a third of this.
const HELD: usize = 96_000;
const LONGEST: usize = 24_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Prose {
    replies: VecDeque<Reply>,
    bytes: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Reply {
    line: Line,
    at: Option<Timestamp>,
    /// It is masked only when it is read or stored, since most of a long session's prose never is.
    #[serde(serialize_with = "masked")]
    text: String,
    /// Its length before masking.
    bytes: usize,
    ended_turn: bool,
}

fn masked<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&mask(text))
}

impl Prose {
    pub fn push(&mut self, line: Line, at: Option<Timestamp>, text: &str) {
        let text = if text.len() > LONGEST {
            mask(text)
        } else {
            text.into()
        };
        let text = text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST))..].to_owned();
        self.bytes += text.len();
        self.replies.push_back(Reply {
            line,
            at,
            bytes: text.len(),
            text,
            ended_turn: false,
        });
        while self.bytes > HELD {
            self.bytes -= self
                .replies
                .pop_front()
                .map_or(self.bytes, |reply| reply.bytes);
        }
    }

    /// The latest text after this line, not yet masked.
    pub fn last_after(&self, line: Line) -> Option<&str> {
        self.replies
            .back()
            .filter(|reply| reply.line > line)
            .map(|reply| reply.text.as_str())
    }

    pub fn end_turn(&mut self) {
        self.replies
            .back_mut()
            .into_iter()
            .for_each(|reply| reply.ended_turn = true);
    }

    pub fn remarks(&self) -> impl Iterator<Item = Remark> {
        let sample: Vec<&str> = self
            .replies
            .iter()
            .rev()
            .take(12)
            .map(|reply| &reply.text[..reply.text.floor_char_boundary(300)])
            .collect();
        let language = Language::of(&sample.join(" "), None);
        self.replies.iter().flat_map(move |reply| {
            remarks(
                &reply.text,
                language,
                reply.ended_turn,
                reply.line,
                reply.at,
            )
        })
    }
}
