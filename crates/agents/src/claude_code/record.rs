//! One transcript line, split into the parts that matter in a single pass, none of them decoded.

use freeboard_core::event::Tokens;

use crate::json::{Json, Scan};

#[derive(Default)]
pub struct RawRecord<'a> {
    pub kind: &'a [u8],
    pub subtype: &'a [u8],
    pub uuid: &'a [u8],
    pub parent: Json<'a>,
    pub timestamp: &'a [u8],
    pub cwd: Json<'a>,
    pub branch: Json<'a>,
    pub version: Json<'a>,
    pub entrypoint: &'a [u8],
    /// The session that this record's process began with.
    pub first_session: Json<'a>,
    pub sidechain: bool,
    pub meta: bool,
    pub summary: bool,
    pub api_error: bool,
    /// A plugin wrote it into a compaction's result.
    pub built: bool,
    /// The uuid of the record that it repeats, in a compaction that a plugin has changed.
    pub copy_of: &'a [u8],
    pub origin: Json<'a>,
    pub prompt_source: &'a [u8],
    pub requested_model: Json<'a>,
    pub content: Json<'a>,
    pub rendered: Json<'a>,
    pub attachment: Json<'a>,
    pub result: Json<'a>,
    /// Whether the call was allowed, and by whom. Older clients do not record it.
    pub permission: Json<'a>,
    /// The id of the logged request that a reply answers, and the cache lifetime that it asked for.
    pub request: &'a [u8],
    pub cache_requested: &'a [u8],
    pub reply_id: &'a [u8],
    pub model: Json<'a>,
    pub stop_reason: &'a [u8],
    pub usage: Usage,
    pub blocks: Vec<Block<'a>>,
}

/// A part of a message. Content that is a plain string is one `text` block.
#[derive(Default)]
pub struct Block<'a> {
    pub kind: &'a [u8],
    pub text: Json<'a>,
    pub id: Json<'a>,
    pub name: Json<'a>,
    pub input: Json<'a>,
    pub content: Json<'a>,
    pub is_error: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub input: Tokens,
    pub output: Tokens,
    /// The part of `input` that was written to the prompt cache.
    pub cache_written: Tokens,
    pub iterations: u32,
    /// The lifetime, in minutes, of what the API says that it cached.
    pub cache_minutes: Option<i64>,
}

impl<'a> RawRecord<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let mut record = Self::default();
        let mut scan = Scan::new(line);
        (scan.peek()? == b'{').then_some(())?;
        let whole = scan.fields(|key, scan| {
            if key == b"message" {
                return record.message(scan);
            }
            let value = scan.value()?;
            match key {
                b"type" => record.kind = value.raw(),
                b"subtype" => record.subtype = value.raw(),
                b"uuid" => record.uuid = value.raw(),
                b"parentUuid" => record.parent = value,
                b"timestamp" => record.timestamp = value.raw(),
                b"cwd" => record.cwd = value,
                b"gitBranch" => record.branch = value,
                b"version" => record.version = value,
                b"entrypoint" => record.entrypoint = value.raw(),
                b"session_id" => record.first_session = value,
                b"isSidechain" => record.sidechain = value.is_true(),
                b"isMeta" => record.meta = value.is_true(),
                b"isCompactSummary" => record.summary = value.is_true(),
                b"isApiErrorMessage" => record.api_error = value.is_true(),
                b"requestRef" => record.request = value.raw(),
                b"promptCacheRequested" => record.cache_requested = value.raw(),
                b"rowSource" => record.built = value.raw() == b"hook",
                b"copyOf" => record.copy_of = value.raw(),
                b"promptSource" => record.prompt_source = value.raw(),
                b"origin" => record.origin = value,
                b"requestedModel" => record.requested_model = value,
                b"content" => record.content = value,
                b"rendered" => record.rendered = value,
                b"attachment" => record.attachment = value,
                b"permissionDecision" => record.permission = value,
                b"toolUseResult" => record.result = value,
                _ => {}
            }
            (!record.is_bulk()).then_some(())
        });
        (whole.is_some() || record.is_bulk()).then_some(record)
    }

    /// Request logs repeat the conversation and say nothing new, so they are left as soon as their
    /// type is known.
    fn is_bulk(&self) -> bool {
        self.kind.starts_with(b"api-") || self.kind.starts_with(b"file-history-")
    }

    fn message(&mut self, scan: &mut Scan<'a>) -> Option<()> {
        scan.fields(|key, scan| {
            match key {
                b"id" => self.reply_id = scan.value()?.raw(),
                b"model" => self.model = scan.value()?,
                b"stop_reason" => self.stop_reason = scan.value()?.raw(),
                b"usage" => self.usage = Usage::parse(scan, true)?,
                b"content" if scan.peek()? == b'"' => {
                    self.blocks.push(Block {
                        kind: b"text",
                        text: scan.value()?,
                        ..Block::default()
                    });
                }
                b"content" => {
                    scan.items(|scan| Block::parse(scan).map(|block| self.blocks.push(block)))?
                }
                _ => {}
            }
            Some(())
        })
    }
}

impl<'a> Block<'a> {
    fn parse(scan: &mut Scan<'a>) -> Option<Self> {
        let mut block = Self::default();
        scan.fields(|key, scan| {
            let value = scan.value()?;
            match key {
                b"type" => block.kind = value.raw(),
                b"text" => block.text = value,
                b"id" | b"tool_use_id" => block.id = value,
                b"name" => block.name = value,
                b"input" => block.input = value,
                b"content" => block.content = value,
                b"is_error" => block.is_error = value.is_true(),
                _ => {}
            }
            Some(())
        })?;
        Some(block)
    }
}

impl Usage {
    /// A reply of several iterations sums them at the top; the context is that of the last.
    fn parse(scan: &mut Scan, outermost: bool) -> Option<Self> {
        let mut usage = Self::default();
        let mut last = None::<Self>;
        scan.fields(|key, scan| {
            match key {
                b"cache_creation_input_tokens" => {
                    usage.cache_written = scan.value()?.number().unwrap_or(0);
                    usage.input += usage.cache_written;
                }
                b"input_tokens" | b"cache_read_input_tokens" => {
                    usage.input += scan.value()?.number().unwrap_or(0);
                }
                b"cache_creation" => scan.fields(|key, scan| {
                    let minutes = if key == b"ephemeral_1h_input_tokens" {
                        60
                    } else {
                        5
                    };
                    let written = scan.value()?.number().is_some_and(|tokens| tokens > 0);
                    usage.cache_minutes = usage
                        .cache_minutes
                        .into_iter()
                        .chain(written.then_some(minutes))
                        .min();
                    Some(())
                })?,
                b"output_tokens" => usage.output = scan.value()?.number().unwrap_or(0),
                b"iterations" if outermost => scan.items(|scan| {
                    let iterations = last.map_or(1, |last| last.iterations + 1);
                    Self::parse(scan, false).map(|one| last = Some(Self { iterations, ..one }))
                })?,
                _ => {}
            }
            Some(())
        })?;
        Some(last.unwrap_or(usage))
    }
}
