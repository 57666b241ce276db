//! Records to events. File order rules: real parent chains are broken too often to walk.

use freeboard_core::event::{
    Attachment, AttachmentKind, Boundary, Cause, Detail, Entry, Event, Line, Place, Reply, Said,
    Tokens, Via, estimate_tokens,
};
use freeboard_core::secret::mask;
use freeboard_core::text::stable_hash;
use serde::{Deserialize, Serialize};

use super::cache::PromptCache;
use super::chain::Chain;
use super::instant::KeptTurns;
use super::record::RawRecord;
use super::user::{self, Speech};
use super::{discover, overflow, relayed, tools, wrappers};
use crate::Transcript;
use crate::adapter::Shortcuts;
use crate::json::Json;
use crate::output::{Output, parse_time};

const QUEUED_KEPT: usize = 32;
/// Counts fall by up to 25,000 between prompts for other reasons, and a compaction takes well over
/// a third.
const LARGE_FALL: Tokens = 30_000;

/// Turns the lines of one of Claude Code's transcripts into events.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reader {
    chain: Chain,
    /// In a subagent's own file its records are the conversation; anywhere else they are skipped.
    subagent: bool,
    place: Place,
    model: String,
    reply_id: u64,
    tokens: Tokens,
    first_tokens: Tokens,
    last_prompt: Line,
    /// A record of the chain has been read.
    begun: bool,
    began_with_clear: bool,
    has_boundaries: bool,
    awaits_summary: bool,
    /// A prompt that hangs on nothing, until the next reply shows what that meant.
    chain_break: Option<Break>,
    /// Typed while the agent worked, and not yet handed to it. Older clients record it nowhere
    /// else. It is masked, since a reader is cached on disk.
    queued: Vec<(Line, Said)>,
    open_calls: tools::OpenCalls,
    cache: PromptCache,
    kept: KeptTurns,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Break {
    line: Line,
    id: String,
    typed: bool,
}

impl Shortcuts for Reader {
    fn is_only_tool_output(&self, line: &[u8]) -> bool {
        RawRecord::parse(line).is_some_and(|record| tools::is_only_output(&record))
    }

    fn forget_old(&mut self) {
        self.chain.forget_old();
    }

    fn needs_what_it_forgot(&self) -> bool {
        self.chain.in_doubt
    }
}

impl Reader {
    pub(crate) fn new(transcript: &Transcript, exact: bool) -> Self {
        Self {
            chain: Chain::new(exact),
            subagent: discover::is_subagent(transcript),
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
        let boundary = record.subtype == b"compact_boundary";
        let at = (!record.timestamp.is_empty()).then(|| parse_time(record.timestamp));
        if (record.sidechain && !self.subagent)
            || (!record.uuid.is_empty()
                && !self
                    .chain
                    .add(record.uuid, line, at.flatten(), boundary || record.summary))
        {
            return true;
        }
        if !record.uuid.is_empty()
            && self
                .kept
                .is_copy(line, at.flatten(), record.kind == b"user")
        {
            return true;
        }
        if !record.copy_of.is_empty()
            && (self.chain.line_of(record.copy_of).is_some() || !self.chain.is_whole())
        {
            return true;
        }
        let out = &mut Output {
            line,
            at: at.flatten(),
            detail,
            entries,
        };
        let field = |key| Json::parse(bytes).get(key);
        if boundary {
            self.kept.note_boundary(line);
        } else if !record.uuid.is_empty() {
            self.kept.note_time(out.at);
        }
        if boundary && out.full() && self.follows_unwritten(field("logicalParentUuid")) {
            out.push(Event::Gap);
        }
        if !record.uuid.is_empty()
            && !std::mem::replace(&mut self.begun, true)
            && record.parent.is_text()
            && out.full()
        {
            out.push(Event::Gap);
        }
        self.locate(&record, out);
        match (record.kind, record.subtype) {
            (b"assistant", _) if record.model.raw() == b"<synthetic>" => {
                if overflow::is_overflow(Json::parse(bytes)) {
                    out.push(Event::Overflow);
                }
                if record.api_error {
                    out.push(Event::ApiError(field("message").get("content").prose()));
                    out.push(Event::Interrupted);
                }
                out.push(Event::Pause);
            }
            (b"assistant", _) => self.reply(&record, out),
            (b"user", _) => self.user(&record, out),
            (b"attachment", _) => self.attachment(&record, out),
            (b"system", _) if boundary => self.boundary(&record, field("compactMetadata"), out),
            (b"system", b"turn_duration" | b"stop_hook_summary") => {
                out.extend([Event::Pause, Event::TurnClosed])
            }
            (b"system", b"informational" | b"local_command") => {
                let exact = field("contextUsage")
                    .get("raw_max_tokens")
                    .number()
                    .filter(|tokens| *tokens > 0);
                let exact = exact.map(|tokens| Event::Window {
                    tokens,
                    lasting: false,
                });
                let text = record.content.text();
                let stated = exact
                    .or_else(|| user::stated_window(&text))
                    .or_else(|| user::stated_goal(&text));
                out.extend(stated);
            }
            (b"api-request", _) => {
                self.cache
                    .request(field("id").raw(), parse_time(field("timestamp").raw()));
            }
            (b"ai-title", _) => out.push(Event::Title {
                text: field("aiTitle").string(),
                named: false,
            }),
            (b"custom-title", _) => out.push(Event::Title {
                text: field("customTitle").string(),
                named: true,
            }),
            (b"pr-link", _) if out.full() => out.push(Event::Link(field("prUrl").string())),
            (b"queue-operation", _) if out.full() => {
                self.queue(field("operation").raw(), record.content, out)
            }
            _ => {}
        }
        true
    }

    /// Whether a boundary hangs on a record that is not in the file. Older clients leave out a
    /// queued message that sets a compaction off.
    fn follows_unwritten(&self, parent: Json) -> bool {
        parent.is_text() && self.chain.never_saw(parent.raw())
    }

    fn locate(&mut self, record: &RawRecord, out: &mut Output) {
        if !matches!(record.kind, b"user" | b"assistant") || !record.cwd.exists() {
            return;
        }
        let same = |json: Json, held: &str| json.raw() == held.as_bytes() || json.text() == held;
        let branch = if record.branch.raw() == b"HEAD" {
            Json::default()
        } else {
            record.branch
        };
        let headless = record.entrypoint.starts_with(b"sdk");
        let embedded = !matches!(record.entrypoint, b"cli" | b"sdk-cli");
        let succeeds = self.began_with_clear
            && self.place.succeeds.is_none()
            && record.first_session.is_text();
        let held = &self.place;
        if same(record.cwd, &held.cwd)
            && same(branch, held.branch.as_deref().unwrap_or_default())
            && same(record.version, held.version.as_deref().unwrap_or_default())
            && (headless, embedded, succeeds) == (held.headless, held.embedded, false)
        {
            return;
        }
        let succeeds = if succeeds {
            record.first_session.some_text()
        } else {
            self.place.succeeds.take()
        };
        let cwd = record.cwd.string();
        let branch = branch.some_text();
        let version = record.version.some_text();
        self.place = Place {
            cwd,
            branch,
            version,
            headless,
            embedded,
            succeeds,
            delegated: false,
        };
        out.push(Event::Place(self.place.clone()));
    }

    fn use_model(&mut self, model: &str, out: &mut Output) {
        if !model.is_empty() && model != self.model {
            self.model = model.into();
            out.push(Event::Model(model.into()));
        }
    }

    fn reply(&mut self, record: &RawRecord, out: &mut Output) {
        // A fork copies preserved replies with their usage zeroed: they are words without a count.
        let tokens = record.usage.input + record.usage.output;
        if tokens > 0 {
            // Only `requestedModel` and the model attachment keep the `[1m]` that sets the window.
            if record.requested_model.is_text() {
                self.use_model(&record.requested_model.text(), out);
            } else if record.model.raw()
                != self
                    .model
                    .strip_suffix("[1m]")
                    .unwrap_or(&self.model)
                    .as_bytes()
                && super::models::bare(&record.model.text()) != super::models::bare(&self.model)
            {
                self.use_model(&record.model.text(), out);
            }
            // A proxy that counts no input would make every broken chain look like a fall.
            if record.usage.input > 0 {
                self.settle_break(tokens, out);
            }
            let id = stable_hash(record.reply_id);
            let continues =
                std::mem::replace(&mut self.reply_id, id) == id && !record.reply_id.is_empty();
            let iterated = record.usage.iterations > 1;
            out.push(Event::Reply(Reply {
                tokens,
                input: record.usage.input,
                continues,
                iterated,
            }));
            if !continues {
                if out.full() && record.usage.cache_written > 0 {
                    out.push(Event::CacheWritten(record.usage.cache_written));
                }
                out.extend(self.cache.reply(record));
            }
            self.tokens = tokens;
            self.awaits_summary = false;
            if self.first_tokens == 0 {
                self.first_tokens = tokens;
            }
        }
        let mut spoke = false;
        for block in &record.blocks {
            spoke |= block.kind == b"text";
            match block.kind {
                b"text" if out.full() => out.push(Event::Text(block.text.string())),
                b"tool_use" if out.full() => tools::call(block, &mut self.open_calls, out),
                _ => {}
            }
        }
        if spoke && record.stop_reason == b"end_turn" {
            out.push(Event::Pause);
        }
    }

    /// A break with a fall to an empty session's size is a rewind to the start. With any other
    /// large fall it is a compaction, in a transcript that does not mark them. Without a fall it is
    /// only a broken chain.
    fn settle_break(&mut self, tokens: Tokens, out: &mut Output) {
        let Some(Break { line, id, typed }) = self.chain_break.take() else {
            return;
        };
        if typed && tokens < self.tokens && tokens <= self.first_tokens + self.first_tokens / 10 {
            out.push(Event::Rewind {
                after: 0,
                before: line,
            });
        } else if !self.has_boundaries && tokens + LARGE_FALL.max(self.tokens / 3) <= self.tokens {
            let event = Event::Compacted(self.unmarked(id, None));
            out.on_line(line).push(event);
        }
    }

    fn unmarked(&self, id: String, post_tokens: Option<Tokens>) -> Boundary {
        let pre_tokens = Some(self.tokens).filter(|tokens| *tokens > 0);
        Boundary {
            id,
            cause: Cause::Unknown,
            pre_tokens,
            post_tokens,
            preserved: Vec::new(),
        }
    }

    fn boundary(&mut self, record: &RawRecord, metadata: Json, out: &mut Output) {
        self.has_boundaries = true;
        self.awaits_summary = true;
        self.chain_break = None;
        let preserved = metadata.get("preservedMessages").get("uuids").items();
        out.push(Event::Compacted(Boundary {
            id: String::from_utf8_lossy(record.uuid).into(),
            cause: match metadata.get("trigger").raw() {
                b"auto" => Cause::Auto,
                b"manual" => Cause::Manual,
                _ => Cause::Unknown,
            },
            pre_tokens: metadata.get("preTokens").number(),
            post_tokens: metadata.get("postTokens").number(),
            preserved: preserved
                .iter()
                .filter_map(|uuid| self.chain.line_of(uuid.raw()))
                .collect(),
        }));
        // Older clients give no size for what is left, so the summary's own is added when it comes.
        self.tokens = metadata.get("postTokens").number().unwrap_or(0);
    }

    fn user(&mut self, record: &RawRecord, out: &mut Output) {
        let bytes = record.blocks.iter().map(user::weight).sum();
        self.cache.last_input = out.at;
        let speech = user::speech(record);
        if self.awaits_summary
            && let Some(text) = user::instant_record(record)
        {
            return self.instant(text, out);
        }
        // A summary that a plugin has edited is a built message like any other, but the first after
        // the boundary.
        if speech == Speech::Summary || (record.built && self.awaits_summary) {
            return self.summary(record, bytes, out);
        }
        let is_prompt = matches!(speech, Speech::Prompt(_) | Speech::Aside(_));
        match speech {
            Speech::Prompt(said) => {
                self.follow_parent(record, out);
                self.last_prompt = out.line;
                self.kept.note_prompt(out.line, out.at);
                self.unqueue(&said.text);
                out.push(self.heard(said));
            }
            Speech::Aside(said) if out.full() => out.push(Event::Said(said)),
            Speech::Results => {
                record
                    .blocks
                    .iter()
                    .for_each(|block| tools::outcome(block, record, &mut self.open_calls, out));
                if out.full() {
                    user::beside_results(record).for_each(|said| out.push(Event::Said(said)));
                }
            }
            Speech::Interrupt => out.extend([Event::Interrupted, Event::Pause, Event::TurnClosed]),
            Speech::Clear => self.began_with_clear |= self.first_tokens == 0,
            Speech::Printed(text) => {
                out.extend(user::stated_window(&text).or_else(|| user::stated_goal(&text)));
            }
            Speech::Summary | Speech::Harness | Speech::Aside(_) => {}
        }
        if out.full() {
            relay(record, is_prompt, out);
        }
        out.push(Event::Added {
            bytes,
            message: user::is_message(record),
        });
    }

    /// In a subagent's file, its parent writes under the user's role.
    fn heard(&self, mut said: Said) -> Event {
        if self.subagent {
            said.via = Via::Parent;
        }
        Event::Said(said)
    }

    fn follow_parent(&mut self, record: &RawRecord, out: &mut Output) {
        let parent = if record.parent.is_text() {
            self.chain.line_of(record.parent.raw())
        } else {
            None
        };
        let loose = record.parent.is_null() || (record.parent.is_text() && self.chain.is_whole());
        if let Some((after, before)) = parent.and_then(|after| self.kept.undone_originals(after)) {
            out.push(Event::Rewind { after, before });
        }
        match parent {
            Some(after) if after < self.last_prompt => out.push(Event::Rewind {
                after,
                before: out.line,
            }),
            None if loose && self.last_prompt > 0 && !self.awaits_summary => {
                let id = String::from_utf8_lossy(record.uuid).into();
                let typed = record.parent.is_null() && record.origin.exists();
                self.chain_break = Some(Break {
                    line: out.line,
                    id,
                    typed,
                });
            }
            _ => {}
        }
    }

    fn instant(&mut self, record: String, out: &mut Output) {
        self.awaits_summary = false;
        self.kept.start_copying();
        out.push(Event::Instant);
        if out.full() {
            out.push(Event::Injected(record));
        }
    }

    fn summary(&mut self, record: &RawRecord, bytes: u64, out: &mut Output) {
        if !self.awaits_summary {
            let id = String::from_utf8_lossy(record.uuid).into();
            out.push(Event::Compacted(
                self.unmarked(id, Some(estimate_tokens(bytes))),
            ));
        } else if self.tokens == 0 {
            out.push(Event::Added {
                bytes,
                message: false,
            });
        }
        self.awaits_summary = false;
        self.chain_break = None;
        self.tokens = 0;
        if out.full()
            && let Some(text) = user::summary(record)
        {
            out.push(Event::Summary(text));
        }
    }

    /// The queue also carries the client's own notices, and its records do not say which entry they
    /// take. So only the user's entries are held: one that becomes a prompt leaves then, and any
    /// `remove` hands over the oldest.
    fn queue(&mut self, operation: &[u8], content: Json, out: &mut Output) {
        match operation {
            b"enqueue" => {
                let text = content.prose();
                out.extend(relayed::finished(&text));
                if self.queued.len() < QUEUED_KEPT {
                    self.queued
                        .extend(user::queued(&mask(&text)).map(|said| (out.line, said)));
                }
            }
            b"popAll" => self.queued.clear(),
            // A client that names what it removes also writes it as an attachment.
            b"remove" if content.exists() => self.unqueue(&content.prose()),
            b"remove" if !self.queued.is_empty() => {
                let (line, said) = self.queued.remove(0);
                out.on_line(line).push(Event::Said(said));
            }
            _ => {}
        }
    }

    fn unqueue(&mut self, handed_over: &str) {
        self.queued
            .retain(|(_, queued)| !mask(handed_over).contains(&queued.text));
    }

    fn attachment(&mut self, record: &RawRecord, out: &mut Output) {
        let field = |key| record.attachment.get(key);
        let attached = |kind, path: Json, text: Json| {
            Event::Attached(Attachment {
                kind,
                path: path.string(),
                text: text.string(),
            })
        };
        match field("type").raw() {
            b"model" => self.use_model(&field("identity").get("modelId").text(), out),
            _ if !out.full() => {}
            b"queued_command" => {
                let text = field("prompt").prose();
                let origin = field("origin");
                let typed = user::is_human(origin) && !field("isMeta").is_true();
                let said = match origin.get("kind").raw() {
                    b"channel" => user::from_channel(&text),
                    _ if typed && field("commandMode").raw() != b"task-notification" => {
                        user::mid_turn(&text)
                    }
                    _ => None,
                };
                self.unqueue(&text);
                match said {
                    Some(said) => out.push(self.heard(said)),
                    None => out.extend(relayed::events(&text)),
                }
            }
            b"goal_status" if field("met").is_true() => out.push(Event::Goal(None)),
            b"hook_additional_context" => out.push(Event::Injected(field("content").prose())),
            b"hook_success" if !field("content").raw().is_empty() => {
                out.push(Event::Injected(field("content").string()))
            }
            b"hook_blocking_error" => out.push(Event::Injected(
                field("blockingError").get("blockingError").string(),
            )),
            b"instructions" => field("files").items().into_iter().for_each(|file| {
                out.push(attached(
                    AttachmentKind::Instructions,
                    file.get("path"),
                    file.get("content"),
                ));
            }),
            b"plan_file_reference" => {
                out.push(attached(
                    AttachmentKind::Plan,
                    field("planFilePath"),
                    field("planContent"),
                ));
            }
            b"compact_file_reference" | b"file" => {
                out.push(attached(
                    AttachmentKind::File,
                    field("filename"),
                    field("content").get("file").get("content"),
                ));
            }
            _ => {}
        }
        if record.rendered.exists() {
            out.push(Event::Added {
                bytes: record.rendered.size(),
                message: false,
            });
        }
    }
}

/// Adds what others than the user wrote in a user record. What a prompt's own words quote is never
/// taken for that.
fn relay(record: &RawRecord, is_prompt: bool, out: &mut Output) {
    if record.built {
        return;
    }
    for block in record.blocks.iter().filter(|block| block.kind == b"text") {
        let text = block.text.text();
        out.extend(relayed::host_instructions(&text));
        if !is_prompt || wrappers::typed(&text).is_none() {
            out.extend(relayed::events(&text));
        }
    }
}
