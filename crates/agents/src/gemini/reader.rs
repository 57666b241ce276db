//! Turns a session's log into events. The client writes a message again, under the same id, each
//! time that it changes.

use std::collections::VecDeque;
use std::path::PathBuf;

use freeboard_core::event::{
    Boundary, Cause, Detail, Entry, Event, Line, Place, Reply, Said, Tokens, Via, estimate_tokens,
};
use freeboard_core::queue::push_bounded;
use freeboard_core::text::stable_hash;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::compaction::{self, ACKNOWLEDGEMENT, Compaction, Pattern};
use super::prompt::Prompt;
use super::{discover, tools};
use crate::Transcript;
use crate::json::{Json, is_complete};
use crate::output::{Output, tagged};
use crate::prompt_cache::{Counts, PromptCache};

/// The lines that make up the pattern of a compaction, and the first, which tells a subagent's
/// file.
pub const CONTEXT_MARKS: &[&str] = &[
    r#""sessionId""#,
    r#""lastUpdated""#,
    "Thanks for the additional context",
];
/// How many prompts back a rewind or a kept tail can reach.
const PROMPTS_KEPT: usize = 200;
/// How many of the latest messages of any kind are known by their ids.
const MESSAGES_KEPT: usize = 16;
/// A kept tail is taken to have at most this many lines.
const LONGEST_TAIL: Line = 5_000;
const CANCELLED: &[u8] = b"Request cancelled.";

/// Turns the lines of one of Gemini CLI's sessions into events.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reader {
    is_exact: bool,
    /// The file that names the session's folder, which the log does not.
    folder_file: Option<PathBuf>,
    is_delegated: bool,
    model: String,
    /// The count at the last reply.
    tokens: Tokens,
    cache: PromptCache,
    turn: Turn,
    reply: LatestReply,
    pattern: Pattern,
    /// The latest prompts that are still in the context.
    prompts: VecDeque<Known>,
    messages: VecDeque<Known>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Turn {
    #[default]
    Over,
    Working,
    /// The last reply has words and no call. That ends the turn, unless the reply is written again
    /// with calls.
    Answered(Option<Timestamp>),
}

/// What has been taken of the reply that may be written again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct LatestReply {
    id: u64,
    is_counted: bool,
    has_spoken: bool,
    calls: tools::Calls,
}

/// A message that a rewind can name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Known {
    /// A hash of its id.
    id: u64,
    line: Line,
    /// For a prompt that a compaction kept, the lines of that summary and of the prompt's copy.
    copied: Option<(Line, Line)>,
}

impl crate::adapter::Shortcuts for Reader {
    fn at_end(&mut self, line: Line, entries: &mut Vec<Entry>) {
        self.end_answered_turn(&mut Output {
            line,
            at: None,
            detail: Detail::Counts,
            entries,
        });
    }
}

impl Reader {
    pub(super) fn new(transcript: &Transcript, is_exact: bool) -> Self {
        Self {
            is_exact,
            folder_file: discover::folder_file(transcript),
            ..Self::default()
        }
    }

    pub(crate) fn read(
        &mut self,
        line: Line,
        bytes: &[u8],
        detail: Detail,
        entries: &mut Vec<Entry>,
    ) -> bool {
        if !is_complete(bytes) {
            return false;
        }
        let record = Json::unchecked(bytes);
        let out = &mut Output {
            line,
            at: None,
            detail,
            entries,
        };
        if !self.follow_pattern(record, out) {
            self.take(record, out);
        }
        true
    }

    fn take(&mut self, record: Json, out: &mut Output) {
        if record.begins_with_key("$set") {
            return self.set(record.get("$set"), out);
        }
        if record.begins_with_key("$rewindTo") {
            return self.rewind(record.get("$rewindTo"), out);
        }
        if record.begins_with_key("sessionId") {
            return self.open(record, out);
        }
        out.at = tools::time_of(record);
        match record.get("type").raw() {
            b"user" => self.hear(record, out),
            // One with no model is the client's own, or a copy.
            b"gemini" if record.get("model").is_text() => self.reply(record, out),
            b"info" if record.get("content").raw() == CANCELLED => self.cut_short(out),
            b"error" if self.turn == Turn::Working => {
                out.push(Event::ApiError(record.get("content").prose()));
                self.cut_short(out);
            }
            _ => {}
        }
    }

    fn open(&mut self, header: Json, out: &mut Output) {
        self.is_delegated = header.get("kind").raw() == b"subagent";
        let cwd = self.folder_file.as_deref().map(discover::folder_in);
        out.push(Event::Place(Place {
            cwd: cwd.unwrap_or_default(),
            headless: self.is_delegated,
            delegated: self.is_delegated,
            ..Place::default()
        }));
    }

    fn set(&mut self, fields: Json, out: &mut Output) {
        if fields.get("sessionId").exists() {
            self.end_answered_turn(out);
            self.pattern = Pattern::Reopened(out.line);
        }
        if !self.is_delegated
            && let Some(text) = fields.get("summary").some_text()
        {
            out.push(Event::Title { text, named: false });
        }
    }

    /// True if the record is part of a compaction, or may be, and so is no message of its own.
    fn follow_pattern(&mut self, record: Json, out: &mut Output) -> bool {
        let pattern = std::mem::take(&mut self.pattern);
        if pattern == Pattern::None {
            return false;
        }
        let kind = record.get("type").raw();
        let content = record.get("content");
        self.pattern = match pattern {
            Pattern::Reopened(line) if kind == b"user" && out.line == line + 1 => {
                Pattern::Doubtful {
                    line: out.line,
                    record: record.source(),
                }
            }
            Pattern::Doubtful { line, record: held } => {
                let held = Json::unchecked(held.as_bytes());
                if kind != b"gemini" || content.prose() != ACKNOWLEDGEMENT {
                    self.take(held, &mut out.on_line(line));
                    return false;
                }
                let summary = held.get("content").prose();
                let id = held.get("id").string() + &compaction::mark(&summary);
                Pattern::Copying(Compaction {
                    line,
                    id,
                    summary,
                    copied_prompts: Vec::new(),
                    copied_bytes: 0,
                })
            }
            Pattern::Copying(compaction) if record.begins_with_key("$set") => {
                Pattern::Written(compaction)
            }
            Pattern::Copying(mut compaction) => {
                compaction.copied_bytes += content.size();
                if kind == b"user" && Prompt::of(record).typed.is_some() {
                    compaction.copied_prompts.push((id_of(record), out.line));
                }
                Pattern::Copying(compaction)
            }
            Pattern::Written(compaction) => {
                out.at = tools::time_of(record);
                let cause = compaction::cause(kind, content.bytes());
                self.compacted(&compaction, cause, &mut out.on_line(compaction.line));
                return false;
            }
            Pattern::None | Pattern::Reopened(_) => return false,
        };
        true
    }

    fn compacted(&mut self, compaction: &Compaction, cause: Cause, out: &mut Output) {
        let dropped = self
            .prompts
            .len()
            .saturating_sub(compaction.copied_prompts.len());
        self.prompts.drain(..dropped);
        self.messages.clear();
        let copies = compaction.copied_prompts.iter().rev();
        for (prompt, (id, copy)) in self.prompts.iter_mut().rev().zip(copies) {
            prompt.id = *id;
            prompt.copied = Some((compaction.line, *copy));
        }
        let first_kept = self
            .prompts
            .front()
            .map_or(compaction.line, |prompt| prompt.line);
        let first_kept = first_kept.max(compaction.line.saturating_sub(LONGEST_TAIL));
        let summary = &compaction.summary;
        out.push(Event::Compacted(Boundary {
            id: compaction.id.clone(),
            cause,
            pre_tokens: Some(self.tokens).filter(|tokens| *tokens > 0),
            post_tokens: Some(estimate_tokens(
                summary.len() as u64 + compaction.copied_bytes,
            )),
            preserved: (first_kept..compaction.line).collect(),
        }));
        if out.full() {
            let text = tagged(summary, "state_snapshot").unwrap_or(summary);
            out.push(Event::Summary(text.into()));
        }
    }

    fn note(&mut self, record: Json, line: Line) -> Known {
        let known = Known {
            id: id_of(record),
            line,
            copied: None,
        };
        push_bounded(&mut self.messages, known, MESSAGES_KEPT);
        known
    }

    fn hear(&mut self, message: Json, out: &mut Output) {
        self.end_answered_turn(out);
        let known = self.note(message, out.line);
        let prompt = Prompt::of(message);
        let is_turn = prompt.typed.is_some() || prompt.continues_turn;
        if let Some(text) = prompt.typed {
            push_bounded(&mut self.prompts, known, PROMPTS_KEPT);
            self.turn = Turn::Working;
            let via = if self.is_delegated {
                Via::Parent
            } else {
                Via::Prompt
            };
            out.push(Event::Said(Said { text, via }));
        }
        if out.full() {
            out.extend(prompt.others);
        }
        out.push(Event::Added {
            bytes: tools::weight(message.get("content")),
            message: is_turn,
        });
    }

    fn reply(&mut self, message: Json, out: &mut Output) {
        let id = id_of(message);
        if id != self.reply.id {
            self.end_answered_turn(out);
            self.note(message, out.line);
            self.reply = LatestReply {
                id,
                ..LatestReply::default()
            };
            self.turn = Turn::Working;
        }
        if !self.reply.is_counted
            && let Some(input) = message.get("tokens").get("input").number()
        {
            self.reply.is_counted = true;
            self.count(message, input, out);
        }
        let content = message.get("content");
        if !self.reply.has_spoken && !content.raw().is_empty() {
            self.reply.has_spoken = true;
            self.turn = Turn::Answered(out.at);
            if out.full() {
                out.push(Event::Text(content.string()));
            }
        }
        let calls = message.get("toolCalls").items();
        if self.reply.calls.has_new(&calls) {
            if self.turn == Turn::Over {
                out.push(Event::Resumed);
            }
            self.turn = Turn::Working;
        }
        self.reply.calls.take(&calls, out);
        if !calls.is_empty() && calls.iter().all(tools::is_cancelled) {
            self.cut_short(out);
        }
    }

    /// The client holds only a request's size against its trigger, so the reply's own output is not
    /// counted.
    fn count(&mut self, message: Json, input: Tokens, out: &mut Output) {
        let model = message.get("model").text();
        if model != self.model {
            self.model = model.into();
            out.push(Event::Model(self.model.clone()));
        }
        self.tokens = input;
        out.push(Event::Reply(Reply {
            tokens: input,
            input,
            continues: false,
            iterated: false,
        }));
        let read = message.get("tokens").get("cached").number().unwrap_or(0);
        self.cache.take(
            Counts {
                input,
                read,
                written: 0,
            },
            out,
        );
    }

    fn end_answered_turn(&mut self, out: &mut Output) {
        if let Turn::Answered(at) = self.turn {
            self.turn = Turn::Over;
            Output {
                at,
                ..out.on_line(out.line)
            }
            .push(Event::Pause);
        }
    }

    fn cut_short(&mut self, out: &mut Output) {
        self.turn = Turn::Over;
        out.extend([Event::Interrupted, Event::Pause]);
    }

    fn rewind(&mut self, id: Json, out: &mut Output) {
        self.end_answered_turn(out);
        let id = stable_hash(id.raw());
        let mut known = self.prompts.iter().chain(&self.messages);
        let Some(first) = known.find(|known| known.id == id).copied() else {
            return;
        };
        self.prompts.retain(|prompt| prompt.line < first.line);
        let mut from = first.line;
        // The compaction that kept this prompt still stands, between the prompt and its copy.
        if let Some((summary, copy)) = first.copied {
            if self.is_exact {
                out.push(Event::Rewind {
                    after: from - 1,
                    before: summary,
                });
            }
            from = copy;
        }
        out.push(Event::Rewind {
            after: from - 1,
            before: out.line,
        });
    }
}

fn id_of(message: Json) -> u64 {
    stable_hash(message.get("id").raw())
}
