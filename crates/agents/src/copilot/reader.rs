//! Turns a session's events into Freeboard's.

use freeboard_core::event::{
    Boundary, Cause, Detail, Entry, Event, Line, Place, Reply, Said, Tokens, Via,
};
use serde::{Deserialize, Serialize};

use super::tools::{self, OpenCalls};
use super::{KEPT_PROMPTS, discover};
use crate::Transcript;
use crate::hook::slash_command;
use crate::json::{Json, Scan};
use crate::output::{Output, parse_time};
use crate::prompt_cache::{Counts, PromptCache};

/// The answer to a question is told from any other result by the call that asked it.
pub const CONTEXT_MARKS: &[&str] = &[r#""toolName":"ask_user""#];

/// Turns the lines of one of Copilot CLI's sessions into events.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reader {
    /// The subagent whose events are read. With `None` they are the session's own.
    subagent: Option<String>,
    place: Place,
    model: String,
    window: Option<Tokens>,
    /// The count at the last reply.
    tokens: Tokens,
    cache: PromptCache,
    /// The compaction under way: the line on which it began, and the count then.
    compacting: Option<(Line, Tokens)>,
    /// The lines of the first prompts, and the size of them all.
    prompts: Vec<Line>,
    prompt_bytes: u64,
    calls: OpenCalls,
}

/// One line. A subagent's has its id in `agent`.
#[derive(Default)]
pub struct RawRecord<'a> {
    pub kind: Json<'a>,
    pub data: Json<'a>,
    pub timestamp: Json<'a>,
    pub agent: Json<'a>,
    id: Json<'a>,
}

impl<'a> RawRecord<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut record = Self::default();
        Scan::new(bytes).fields(|key, scan| {
            match key {
                b"type" => record.kind = scan.value()?,
                b"data" => record.data = scan.value()?,
                b"timestamp" => record.timestamp = scan.value()?,
                b"agentId" => record.agent = scan.value()?,
                b"id" => record.id = scan.value()?,
                _ => {}
            }
            Some(())
        })?;
        record.kind.is_text().then_some(record)
    }
}

impl crate::adapter::Shortcuts for Reader {}

impl Reader {
    pub(super) fn new(transcript: &Transcript) -> Self {
        Self {
            subagent: discover::subagent_of(transcript).map(String::from),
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
        let Some(record) = RawRecord::parse(bytes) else {
            return false;
        };
        let kind = record.kind.raw();
        let is_own = record.agent.raw() == self.subagent.as_deref().unwrap_or_default().as_bytes();
        if !is_own && kind != b"session.start" {
            return true;
        }
        let at = parse_time(record.timestamp.raw());
        let out = &mut Output {
            line,
            at,
            detail,
            entries,
        };
        let data = record.data;
        match kind {
            b"session.start" => {
                self.place.version = data.get("copilotVersion").some_text();
                self.settle_in(data.get("context"), out);
            }
            b"session.resume" => {
                self.settle_in(data.get("context"), out);
                self.compacting = None;
            }
            b"session.context_changed" => self.settle_in(data, out),
            b"user.message" => self.hear(data, out),
            b"session.usage_record" => self.count(data.get("usage"), out),
            b"assistant.message" => speak(data, out),
            b"tool.execution_start" => self.calls.begin(data, out),
            b"tool.execution_complete" => self.calls.end(data, out),
            b"tool.user_requested" => tools::run_by_user(data, out),
            b"system.notification" => self.calls.notified(data, out),
            b"hook.end" => self.hook_ended(data, out),
            b"session.task_complete" if !data.get("success").is_false() => out.push(Event::Pause),
            b"abort" => out.extend([Event::Interrupted, Event::Pause]),
            b"session.error" => fail(data, out),
            b"session.compaction_start" => self.begin_compaction(data, out),
            b"session.compaction_complete" => self.end_compaction(data, record.id, out),
            _ => {}
        }
        true
    }

    fn settle_in(&mut self, context: Json, out: &mut Output) {
        let Some(cwd) = context.get("cwd").some_text() else {
            return;
        };
        self.place.cwd = cwd;
        self.place.branch = context.get("branch").some_text();
        self.place.delegated = self.subagent.is_some();
        self.place.headless = self.subagent.is_some();
        out.push(Event::Place(self.place.clone()));
    }

    /// A message with a `source` comes from a skill, a schedule or another agent.
    fn hear(&mut self, message: Json, out: &mut Output) {
        let content = message.get("content");
        if self.prompts.len() <= KEPT_PROMPTS.count {
            self.prompts.push(out.line);
        }
        self.prompt_bytes += content.size();
        // A hook answers this, and no turn begins.
        if slash_command(content).is_some() {
            return;
        }
        let is_typed = matches!(message.get("source").raw(), b"" | b"user")
            && !message.get("isAutopilotContinuation").is_true();
        let said = |via| {
            Event::Said(Said {
                text: content.string(),
                via,
            })
        };
        out.push(match message.get("delivery").raw() {
            _ if self.subagent.is_some() => said(Via::Parent),
            _ if !is_typed => Event::Resumed,
            b"steering" => said(Via::MidTurn),
            _ => said(Via::Prompt),
        });
        let bytes = message.get("transformedContent").size().max(content.size());
        out.push(Event::Added {
            bytes,
            message: true,
        });
    }

    fn count(&mut self, usage: Json, out: &mut Output) {
        let purpose = usage.get("interactionType").raw();
        if self.subagent.is_none()
            && !matches!(purpose, b"" | b"conversation-agent" | b"conversation-user")
        {
            return;
        }
        let model = usage.get("model").text();
        if model != self.model {
            self.model = model.into();
            self.window = None;
            out.push(Event::Model(self.model.clone()));
        }
        if let Some(tokens) = usage.get("maxPromptTokens").number()
            && tokens > 0
            && self.window.replace(tokens) != Some(tokens)
        {
            out.push(Event::Window {
                tokens,
                lasting: true,
            });
        }
        let number = |key| usage.get(key).number().unwrap_or(0);
        let input = number("inputTokens");
        self.tokens = input + number("outputTokens");
        out.push(Event::Reply(Reply {
            tokens: self.tokens,
            input,
            continues: false,
            iterated: false,
        }));
        let counts = Counts {
            input,
            read: number("cacheReadTokens"),
            written: number("cacheWriteTokens"),
        };
        self.cache.take(counts, out);
    }

    /// A text that comes while a summary is written belongs to the next context, and would be
    /// counted to the last.
    fn hook_ended(&self, hook: Json, out: &mut Output) {
        if hook.get("hookType").raw() == b"agentStop" {
            out.push(Event::TurnClosed);
        }
        if out.full() && self.compacting.is_none() {
            let added = hook.get("output").get("additionalContext").some_text();
            out.extend(added.map(Event::Injected));
        }
    }

    /// At its trigger the client also counts what has come since the last reply.
    fn begin_compaction(&mut self, start: Json, out: &mut Output) {
        self.compacting = Some((out.line, self.tokens));
        let counted = start.get("currentTokens").number().unwrap_or(0);
        if start.get("trigger").raw() == b"threshold" && counted > self.tokens {
            out.push(Event::Estimate(counted));
        }
    }

    /// All that came since the compaction began stays in the context, and so do the user's prompts
    /// while they are few.
    fn end_compaction(&mut self, end: Json, id: Json, out: &mut Output) {
        let (began, tokens) = self.compacting.take().unwrap_or((out.line, self.tokens));
        let summary = end.get("summaryContent");
        if !end.get("success").is_true() || !summary.is_text() {
            return out.push(Event::CompactionFailed);
        }
        let mut preserved = Vec::new();
        if KEPT_PROMPTS.holds(self.prompts.len(), self.prompt_bytes) {
            preserved.extend(self.prompts.iter().filter(|line| **line < began));
        }
        preserved.extend(began..out.line);
        out.push(Event::Compacted(Boundary {
            id: id.string(),
            cause: match end.get("trigger").raw() {
                b"manual" => Cause::Manual,
                b"" => Cause::Unknown,
                _ => Cause::Auto,
            },
            pre_tokens: Some(tokens).filter(|tokens| *tokens > 0),
            post_tokens: end.get("conversationTokens").number(),
            preserved,
        }));
        if out.full() {
            out.push(Event::Summary(summary.string()));
        }
    }
}

/// A message with no turn is a hook's answer to a command. A long reply comes in chunks.
fn speak(message: Json, out: &mut Output) {
    if !message.get("turnId").exists()
        && !message.get("apiCallId").exists()
        && !message.get("outputTokens").exists()
    {
        return;
    }
    if out.full() {
        out.extend(message.get("content").some_text().map(Event::Text));
    }
    let next_chunk = message.get("chunkIndex").number().map(|index| index + 1);
    let goes_on = next_chunk < message.get("chunkCount").number()
        || message.get("phase").raw() == b"commentary"
        || !message.get("toolRequests").first_items(1).is_empty();
    if !goes_on {
        out.push(Event::Pause);
    }
}

fn fail(error: Json, out: &mut Output) {
    let words = error.get("message").string();
    let code = error.get("errorCode").text();
    if [words.as_str(), &code]
        .iter()
        .any(|text| text.contains("context_length_exceeded"))
    {
        out.push(Event::Overflow);
    }
    out.extend([Event::ApiError(words), Event::Interrupted, Event::Pause]);
}
