//! Rollout records to events, in both history formats.

use freeboard_core::event::{
    Attachment, AttachmentKind, Boundary, Cause, Detail, Entry, Event, Line, Place, Relayed, Said,
    Sender, Tokens, Via,
};
use freeboard_core::secret::mask;
use freeboard_core::text::{clip, file_name};
use serde::{Deserialize, Serialize};

use super::tools::{self, Tools};
use super::usage::Usage;
use super::wrappers;
use crate::json::{Json, Scan};
use crate::output::{Output, parse_time, report};

/// An image costs at most about 1,800 tokens, however long its base64 is.
const IMAGE_BYTES: u64 = 7_200;
const PLAN_CHARS: usize = 8_000;
/// How many turns back a roll-back can reach.
const TURNS_KEPT: usize = 200;
/// What the client's button sends to approve a plan.
const APPROVAL: &str = "Implement the plan";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reader {
    place: Place,
    model: String,
    window: Option<Tokens>,
    /// The line of the latest `session_meta`. One that follows it directly belongs to a copied
    /// history.
    opened: Option<Line>,
    /// In a subagent's file, the ordinal from which the records are its own.
    subagent: Option<u64>,
    turn: Turn,
    /// This client says of each prompted turn what started it.
    attributes_turns: bool,
    proposed_plan: Option<String>,
    /// The lines of the latest prompts.
    prompts: Vec<Line>,
    usage: Usage,
    tools: Tools,
}

/// How far the present turn shows itself to be the user's prompt, and not a `/compact`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Turn {
    #[default]
    Bare,
    Attributed,
    Prompted,
}

#[derive(Default)]
struct RawRecord<'a> {
    timestamp: Json<'a>,
    ordinal: Json<'a>,
    kind: Json<'a>,
    payload: Json<'a>,
}

impl<'a> RawRecord<'a> {
    /// The payload comes last but for some metadata, and most are never needed, so its end is not
    /// looked for.
    fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut scan = Scan::new(bytes);
        let mut record = Self::default();
        (scan.peek()? == b'{' && bytes.trim_ascii_end().ends_with(b"}")).then_some(())?;
        let mut enough = false;
        let whole = scan.fields(|key, scan| {
            match key {
                b"timestamp" => record.timestamp = scan.value()?,
                b"ordinal" => record.ordinal = scan.value()?,
                b"type" => record.kind = scan.value()?,
                b"payload" => {
                    record.payload = scan.rest();
                    enough = record.kind.exists() && record.timestamp.exists();
                }
                _ => {}
            }
            (!enough).then_some(())
        });
        (enough || whole.is_some()).then_some(record)
    }
}

impl crate::adapter::Shortcuts for Reader {}

impl Reader {
    pub(crate) fn read(
        &mut self,
        line: Line,
        bytes: &[u8],
        detail: Detail,
        entries: &mut Vec<Entry>,
    ) -> bool {
        let Some(RawRecord {
            timestamp,
            ordinal,
            kind,
            payload,
        }) = RawRecord::parse(bytes)
        else {
            return false;
        };
        if self
            .subagent
            .zip(ordinal.number())
            .is_some_and(|(own_from, ordinal)| ordinal < own_from)
        {
            return true;
        }
        let at = parse_time(timestamp.raw());
        let out = &mut Output {
            line,
            at,
            detail,
            entries,
        };
        match kind.raw() {
            b"session_meta" => self.open(payload, out),
            b"turn_context" => self.settle_in(payload, out),
            b"event_msg" => self.event(payload, out),
            b"response_item" => self.item(payload, bytes, out),
            b"token_usage_record" => self.usage.record(payload.within("usage"), out),
            b"compacted" => self.compacted(payload, timestamp, out),
            b"retained_context"
                if out.full() && payload.get("type").raw() == b"verified_answer" =>
            {
                tools::answers(payload, out);
            }
            _ => {}
        }
        true
    }

    fn open(&mut self, meta: Json, out: &mut Output) {
        if self.opened.replace(out.line) == Some(out.line - 1) {
            return;
        }
        let source = meta.get("source");
        self.tools.paginated = meta.get("history_mode").raw() == b"paginated";
        self.subagent = source.get("subagent").exists().then(|| {
            meta.get("subagent_history_start_ordinal")
                .number()
                .unwrap_or(0)
        });
        self.place = Place {
            cwd: meta.get("cwd").string(),
            branch: meta.get("git").get("branch").some_text(),
            version: meta.get("cli_version").some_text(),
            headless: self.subagent.is_some() || source.raw() == b"exec",
            delegated: self.subagent.is_some(),
            ..Place::default()
        };
        out.push(Event::Place(self.place.clone()));
        if self.subagent.is_some() {
            let text = format!("Subagent {}", file_name(&meta.get("agent_path").text()));
            out.push(Event::Title { text, named: true });
        }
    }

    fn settle_in(&mut self, context: Json, out: &mut Output) {
        if let Some(cwd) = context
            .get("cwd")
            .some_text()
            .filter(|cwd| *cwd != self.place.cwd)
        {
            self.place.cwd = cwd;
            out.push(Event::Place(self.place.clone()));
        }
        if let Some(model) = context
            .get("model")
            .some_text()
            .filter(|model| *model != self.model)
        {
            self.model.clone_from(&model);
            out.push(Event::Model(model));
            // The turn stated the new model's window before it named the model.
            self.window.into_iter().for_each(|tokens| {
                out.push(Event::Window {
                    tokens,
                    lasting: true,
                })
            });
        }
    }

    fn state_window(&mut self, holder: Json, out: &mut Output) {
        let stated = holder
            .get("model_context_window")
            .number()
            .filter(|tokens| *tokens > 0);
        if let Some(tokens) = stated
            && stated != self.window
        {
            self.window = stated;
            out.push(Event::Window {
                tokens,
                lasting: true,
            });
        }
    }

    fn event(&mut self, event: Json, out: &mut Output) {
        match event.get("type").raw() {
            b"task_started" => {
                let attributed = event.get("turn_attribution").exists();
                self.attributes_turns |= attributed;
                self.turn = if attributed {
                    Turn::Attributed
                } else {
                    Turn::Bare
                };
                self.usage.start_turn();
                self.state_window(event, out);
                out.push(Event::Resumed);
            }
            b"thread_rolled_back" => {
                let turns = event.get("num_turns").number().unwrap_or(0) as usize;
                if let Some(first) = self
                    .prompts
                    .split_off(self.prompts.len().saturating_sub(turns))
                    .first()
                {
                    out.push(Event::Rewind {
                        after: first - 1,
                        before: out.line,
                    });
                }
            }
            b"thread_goal_updated" if out.full() => {
                let goal = event.get("goal");
                let open = goal.get("status").raw() != b"complete";
                out.push(Event::Goal(if open {
                    goal.get("objective").some_text()
                } else {
                    None
                }));
            }
            b"thread_goal_cleared" if out.full() => out.push(Event::Goal(None)),
            ending @ (b"task_complete" | b"turn_aborted") => {
                self.turn = Turn::Bare;
                let error = event.get("error").get("message");
                out.extend(error.some_text().map(Event::ApiError));
                if ending == b"turn_aborted" || error.is_text() {
                    out.push(Event::Interrupted);
                }
                out.push(Event::Pause);
            }
            b"token_count" => {
                let info = event.within("info");
                self.state_window(info, out);
                self.usage.count(info, out);
            }
            b"user_message" => self.hear(event.get("message"), out),
            b"agent_message" => self.speak(event.get("message"), out),
            b"patch_apply_end" if out.full() => tools::patch(event, out),
            b"item_completed" => {
                let item = event.within("item");
                match item.get("type").raw() {
                    b"UserMessage" => self.hear(item.get("content"), out),
                    b"AgentMessage" => self.speak(item.get("content"), out),
                    _ if !out.full() => {}
                    b"CommandExecution" => tools::command(item, &self.place.cwd, out),
                    b"FileChange" => tools::patch(item, out),
                    b"Plan" => {
                        self.proposed_plan =
                            Some(clip(&mask(&item.get("text").text()), PLAN_CHARS).into());
                        self.speak(item.get("text"), out);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// The client's own texts also go to the model under the user's role, but only what was typed
    /// has an event.
    fn hear(&mut self, message: Json, out: &mut Output) {
        let via = if self.turn == Turn::Prompted {
            Via::MidTurn
        } else {
            Via::Prompt
        };
        self.turn = Turn::Prompted;
        self.usage.hear_user();
        if via == Via::Prompt {
            self.prompts
                .drain(..self.prompts.len().saturating_sub(TURNS_KEPT));
            self.prompts.push(out.line);
        }
        let via = if self.subagent.is_some() {
            Via::Parent
        } else {
            via
        };
        if let Some(text) = wrappers::typed(&message.prose()) {
            let proposed = self.proposed_plan.take();
            out.push(Event::Said(Said {
                text: text.into(),
                via,
            }));
            if let Some(plan) = proposed
                && text.starts_with(APPROVAL)
            {
                out.push(Event::Plan {
                    text: plan,
                    path: None,
                });
            }
        }
        out.push(Event::Added {
            bytes: 0,
            message: true,
        });
    }

    fn speak(&mut self, message: Json, out: &mut Output) {
        self.usage.respond(out.line);
        if out.full() {
            out.push(Event::Text(message.prose()));
        }
    }

    fn item(&mut self, item: Json, record: &[u8], out: &mut Output) {
        match item.get("type").raw() {
            b"message" if item.get("role").raw() == b"assistant" => {
                if Scan::new(record)
                    .rest()
                    .within("metadata")
                    .get("compaction_output")
                    .is_true()
                {
                    self.usage.summarise();
                } else {
                    self.usage.respond(out.line);
                }
            }
            b"message" | b"agent_message" => {
                out.push(Event::Added {
                    bytes: weight(item.get("content")),
                    message: false,
                });
                if out.full() {
                    out.extend(parts(item).filter_map(|(kind, text)| given(kind, text)));
                    out.extend(from_another_agent(item));
                }
            }
            b"reasoning" => {
                self.usage.respond(out.line);
                self.usage.reason(item.get("encrypted_content"));
            }
            b"function_call" | b"custom_tool_call" => {
                self.usage.respond(out.line);
                if out.full() {
                    self.tools.call(item, out);
                }
            }
            b"function_call_output" | b"custom_tool_call_output" => {
                let bytes = weight(item.get("output"));
                self.usage.add_output(bytes);
                if out.full() {
                    self.tools.output(item, out);
                }
                out.push(Event::Added {
                    bytes,
                    message: true,
                });
            }
            _ => {}
        }
    }

    fn compacted(&mut self, record: Json, timestamp: Json, out: &mut Output) {
        out.push(Event::Compacted(Boundary {
            id: record
                .get("window_id")
                .some_text()
                .unwrap_or_else(|| timestamp.string()),
            cause: match self.turn {
                Turn::Attributed | Turn::Prompted => Cause::Auto,
                Turn::Bare if self.attributes_turns => Cause::Manual,
                Turn::Bare => Cause::Unknown,
            },
            pre_tokens: Some(self.usage.tokens).filter(|tokens| *tokens > 0),
            post_tokens: None,
            preserved: Vec::new(),
        }));
        self.usage.compact();
        if !out.full() {
            return;
        }
        // A local summary follows one line of the client's. A remote one is encrypted, and leaves
        // this empty.
        if let Some((_, summary)) = record.get("message").text().split_once('\n') {
            out.push(Event::Summary(summary.into()));
        }
        let mut kept = Vec::new();
        for message in record.get("replacement_history").items() {
            let (typed, others): (Vec<_>, Vec<_>) =
                parts(message).partition(|(kind, _)| *kind == b"user.text");
            out.extend(
                others
                    .into_iter()
                    .filter_map(|(kind, text)| given(kind, text)),
            );
            let texts = typed
                .iter()
                .filter_map(|(_, text)| wrappers::typed(&text.text()).map(String::from));
            kept.extend(
                Some(texts.collect::<Vec<_>>().join("\n").trim().to_owned())
                    .filter(|text| !text.is_empty()),
            );
        }
        // Where origins are not named, the summary is one more message under the user's role.
        kept.retain(|text| *text != record.get("message").text().trim());
        if self.subagent.is_none() {
            out.push(Event::Kept(kept));
        }
    }
}

/// A message's texts, each with the client's name for its origin. Older clients name none.
fn parts<'a>(message: Json<'a>) -> impl Iterator<Item = (&'a [u8], Json<'a>)> {
    let kinds = message
        .get("internal_chat_message_metadata_passthrough")
        .get("content_item_kinds")
        .items();
    let unnamed: &[u8] = if message.get("role").raw() == b"user" {
        b"user.text"
    } else {
        b""
    };
    let named = move |(index, part): (usize, Json<'a>)| {
        (
            kinds.get(index).map_or(unnamed, |kind| kind.raw()),
            part.get("text"),
        )
    };
    message
        .get("content")
        .items()
        .into_iter()
        .enumerate()
        .map(named)
}

/// A message from a subagent or a parent. Its words follow a header, unless they are encrypted.
fn from_another_agent(item: Json) -> Option<Event> {
    let author = item.get("author").some_text()?;
    let content = item.get("content").prose();
    let (_, words) = content.split_once("Payload:\n")?;
    let text = report(words.trim().into());
    let from = Sender::Agent(file_name(&author).into());
    (!text.is_empty()).then_some(Event::Relayed(Relayed { from, text }))
}

fn given(kind: &[u8], text: Json) -> Option<Event> {
    match kind {
        b"hooks.additional_context" => Some(Event::Injected(text.string())),
        b"agents_md.instructions" => {
            let path = super::PROFILE.instruction_file.into();
            Some(Event::Attached(Attachment {
                kind: AttachmentKind::Instructions,
                path,
                text: text.string(),
            }))
        }
        _ => None,
    }
}

/// The bytes that a string or a list of parts adds to the context.
fn weight(content: Json) -> u64 {
    let part = |part: Json| {
        if part.get("type").raw() == b"input_image" {
            IMAGE_BYTES
        } else {
            part.get("text").size()
        }
    };
    if content.is_text() {
        content.size()
    } else {
        content.items().into_iter().map(part).sum()
    }
}
