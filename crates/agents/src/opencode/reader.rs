//! Turns the lines of a session, as `lines` makes them, into events.

use std::collections::VecDeque;

use freeboard_core::event::{
    Boundary, Cause, Detail, Entry, Event, Line, Place, Reply, Said, Tokens, Via,
};
use freeboard_core::queue::push_bounded;
use freeboard_core::text::stable_hash;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{lines, tools};
use crate::json::Json;
use crate::output::Output;
use crate::prompt_cache::{Counts, PromptCache};

/// A subagent's prompts are told from the user's by the session's own line.
pub const CONTEXT_MARKS: &[&str] = &[r#""type":"session""#];
/// The tail that a compaction keeps holds at most 15,000 tokens unless a setting says otherwise.
const MESSAGES_KEPT: usize = 400;
/// How the client names a session until it has generated a title.
const UNTITLED: [&str; 2] = ["New session - ", "Child session - "];

/// Turns the lines of one of OpenCode's sessions into events.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reader {
    is_exact: bool,
    is_delegated: bool,
    title: String,
    model: String,
    /// The count at the last reply.
    tokens: Tokens,
    /// The last reply had no count in the form that is known.
    lacks_count: bool,
    cache: PromptCache,
    /// A turn is under way.
    is_working: bool,
    /// The last prompt, by a hash of its words.
    last_prompt: u64,
    /// The API refused a request as too long. After the compaction the client stores that prompt a
    /// second time.
    repeats_prompt: bool,
    /// For an exact reader, the latest messages by a hash of their ids, each with its first line.
    messages: VecDeque<(u64, Line)>,
}

impl crate::adapter::Shortcuts for Reader {
    fn lacks_count(&self) -> bool {
        self.lacks_count
    }
}

impl Reader {
    pub(super) fn new(is_exact: bool) -> Self {
        Self {
            is_exact,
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
        let record = Json::unchecked(bytes);
        let out = &mut Output {
            line,
            at: time_of(record),
            detail,
            entries,
        };
        match record.get("type").raw() {
            b"session" => self.open(record, out),
            b"prompt" if record.get("role").raw() == b"user" => {
                self.note_message(record, line);
                self.hear(record, out);
            }
            b"call" => {
                self.note_message(record, line);
                if out.full() {
                    speak(record, out);
                    tools::call(record, out);
                }
            }
            b"step" => {
                self.note_message(record, line);
                self.step(record, out);
            }
            b"shell" => {
                self.note_message(record, line);
                tools::run_by_user(record, out);
            }
            b"shell_result" => {
                tools::shown_to_user(record, out);
                self.pause(out);
            }
            _ => return false,
        }
        true
    }

    fn note_message(&mut self, record: Json, line: Line) {
        let id = stable_hash(record.get("id").raw());
        if !self.is_exact || self.messages.back().is_some_and(|(last, _)| *last == id) {
            return;
        }
        push_bounded(&mut self.messages, (id, line), MESSAGES_KEPT);
    }

    fn open(&mut self, session: Json, out: &mut Output) {
        self.is_delegated = session.get("delegated").is_true();
        out.push(Event::Place(Place {
            cwd: session.get("directory").string(),
            version: session.get("version").some_text(),
            headless: self.is_delegated || session.get("scripted").is_true(),
            delegated: self.is_delegated,
            ..Place::default()
        }));
        self.entitle(session, out);
    }

    fn entitle(&mut self, record: Json, out: &mut Output) {
        let title = record.get("title").text();
        if title != self.title && !UNTITLED.iter().any(|start| title.starts_with(start)) {
            self.title = title.into();
            // The client does not record whether the user chose it. Either way the latest one
            // holds.
            out.push(Event::Title {
                text: self.title.clone(),
                named: true,
            });
        }
    }

    /// The client's own texts also go under the user's role, marked as synthetic.
    fn hear(&mut self, prompt: Json, out: &mut Output) {
        let mut parts = prompt.get("parts").items();
        parts.retain(|part| !part.get("ignored").is_true() && !lines::announces_shell(*part));
        if parts.is_empty() {
            return;
        }
        let mut typed = Vec::new();
        for part in &parts {
            if lines::kind(*part) == b"subtask" {
                typed.push(part.get("prompt").string());
            } else if !part.get("synthetic").is_true() {
                typed.push(part.get("text").string());
            } else if out.full() && part.get("metadata").get("freeboard").is_true() {
                out.push(Event::Injected(part.get("text").string()));
            }
        }
        let text = typed.join("\n").trim().to_owned();
        let hash = stable_hash(text.as_bytes());
        let is_repeat = std::mem::take(&mut self.repeats_prompt) && hash == self.last_prompt;
        if text.is_empty() || is_repeat {
            out.push(Event::Resumed);
        } else {
            self.last_prompt = hash;
            let via = if self.is_delegated {
                Via::Parent
            } else if self.is_working {
                Via::MidTurn
            } else {
                Via::Prompt
            };
            out.push(Event::Said(Said { text, via }));
        }
        self.is_working = true;
        out.push(Event::Added {
            bytes: parts.iter().map(|part| part.get("text").size()).sum(),
            message: true,
        });
    }

    fn step(&mut self, step: Json, out: &mut Output) {
        let message = step.within("message");
        self.lacks_count = message.get("tokens").get("input").number().is_none();
        self.entitle(step, out);
        let error = message.get("error");
        let is_completed = message.get("time").get("completed").exists();
        let has_finished = message.get("finish").is_text();
        if message.get("summary").is_true() {
            if has_finished && !error.exists() {
                self.compacted(step, out);
            } else {
                self.cut_short(error, out);
            }
            return;
        }
        self.count(message, has_finished, out);
        let results = step.get("results").items();
        for result in &results {
            tools::result(*result, out);
        }
        if out.full() {
            speak(step, out);
        }
        let goes_on = has_finished && !results.is_empty() && !results.iter().any(tools::ends_turn);
        if error.get("name").raw() == b"ContextOverflowError" {
            out.push(Event::Overflow);
            self.cut_short(error, out);
        } else if error.exists() || !is_completed {
            self.cut_short(error, out);
        } else if goes_on {
            self.is_working = true;
        } else {
            self.pause(out);
        }
    }

    /// A reply that was cut short before its request was counted has only zeros.
    fn count(&mut self, message: Json, has_finished: bool, out: &mut Output) {
        let tokens = message.get("tokens");
        let number = |value: Json| value.number().unwrap_or(0);
        let cache = tokens.get("cache");
        let input =
            number(tokens.get("input")) + number(cache.get("read")) + number(cache.get("write"));
        if self.lacks_count || (input == 0 && !has_finished) {
            return;
        }
        let provider = message.get("providerID").text();
        let model = format!("{provider}/{}", message.get("modelID").text());
        if model != self.model {
            self.model.clone_from(&model);
            out.push(Event::Model(model));
        }
        self.tokens = match number(tokens.get("total")) {
            0 => input + number(tokens.get("output")),
            total => total,
        };
        out.push(Event::Reply(Reply {
            tokens: self.tokens,
            input,
            continues: false,
            iterated: false,
        }));
        let counts = Counts {
            input,
            read: number(cache.get("read")),
            written: number(cache.get("write")),
        };
        self.cache.take(counts, out);
    }

    fn cut_short(&mut self, error: Json, out: &mut Output) {
        if error.exists() && error.get("name").raw() != b"MessageAbortedError" {
            let words = error.get("data").get("message").some_text();
            let words = words.unwrap_or_else(|| error.get("name").string());
            out.push(Event::ApiError(words));
        }
        out.push(Event::Interrupted);
        self.pause(out);
    }

    fn pause(&mut self, out: &mut Output) {
        self.is_working = false;
        out.push(Event::Pause);
    }

    /// A summary's tokens are those of its own request, and say nothing of the new context.
    fn compacted(&mut self, step: Json, out: &mut Output) {
        let compaction = step.get("compaction");
        let message = step.within("message");
        self.repeats_prompt = compaction.get("overflow").is_true();
        let first_kept = stable_hash(compaction.get("tail_start_id").raw());
        let tail = self.messages.iter().find(|(id, _)| *id == first_kept);
        out.push(Event::Compacted(Boundary {
            // A fork gives every message a new id, and keeps its time.
            id: boundary_id(message.get("time").get("created")),
            cause: if compaction.get("auto").is_true() {
                Cause::Auto
            } else {
                Cause::Manual
            },
            pre_tokens: Some(self.tokens).filter(|tokens| *tokens > 0),
            post_tokens: message.get("tokens").get("output").number(),
            preserved: tail.map_or(Vec::new(), |(_, first)| (*first..out.line).collect()),
        }));
        if out.full() {
            out.push(Event::Summary(step.get("words").prose()));
        }
    }
}

/// The id of the compaction whose summary was begun at this time.
pub fn boundary_id(created: Json) -> String {
    format!("summary-{}", created.source())
}

/// When a line's reply ended, or else when its message was made.
pub fn time_of(record: Json) -> Option<Timestamp> {
    let completed = match record.get("type").raw() {
        b"step" => record
            .within("message")
            .get("time")
            .get("completed")
            .number(),
        _ => None,
    };
    let milliseconds = completed.or(record.get("time").number())?;
    Timestamp::from_millisecond(milliseconds as i64).ok()
}

fn speak(record: Json, out: &mut Output) {
    let words = record.get("words").prose();
    if !words.trim().is_empty() {
        out.push(Event::Text(words));
    }
}
