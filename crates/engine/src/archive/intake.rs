//! The fold that turns a transcript's events into the archive's lines, as one compressed frame.

use std::io::{self, Write};
use std::path::PathBuf;

use freeboard_agents::ParentsPart;
use freeboard_agents::archived::{ArchiveOrigin, ArchivedLine};
use freeboard_core::event::{Entry, Event, Line};
use freeboard_core::secret::mask;
use freeboard_memory::Abridger;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::earlier;
use crate::cursor::{Cached, Fold};

/// Zstandard's own default. A higher level saves little on these lines, and a hook has to wait for
/// it.
const LEVEL: i32 = 3;

/// How far a session has been taken in, and the lines that are not yet in its file.
#[derive(Default, Serialize, Deserialize)]
pub struct Intake {
    /// The size of the file that holds the lines so far. It is 0 where the session is taken in from
    /// its start.
    pub stored_bytes: u64,
    /// How many lines there are so far.
    pub lines: Line,
    /// The agent's config folder.
    #[serde(skip)]
    pub root: Option<PathBuf>,
    /// What the session begins with, if it is a fork.
    pub parents_part: Option<ParentsPart>,
    /// The time of the user's first words.
    pub began: Option<Timestamp>,
    /// What happened up to this time, in seconds, was deleted by the user.
    #[serde(skip)]
    pub deleted_at: Option<i64>,
    pub abridger: Abridger,
    /// The line that is being gathered. It is number `lines`.
    #[serde(skip)]
    open: Option<ArchivedLine>,
    #[serde(skip)]
    frame: Frame,
}

/// New lines on their way through the compressor. The first failure is kept for the end, since a
/// fold cannot fail.
#[derive(Default)]
struct Frame {
    encoder: Option<zstd::Encoder<'static, Vec<u8>>>,
    failure: Option<io::Error>,
}

impl Frame {
    fn add(&mut self, line: Option<&ArchivedLine>) {
        if let Err(error) = self.try_add(line) {
            self.failure.get_or_insert(error);
        }
    }

    fn try_add(&mut self, line: Option<&ArchivedLine>) -> io::Result<()> {
        let encoder = match &mut self.encoder {
            Some(encoder) => encoder,
            none => none.insert(zstd::Encoder::new(Vec::new(), LEVEL)?),
        };
        if let Some(line) = line {
            let mut json = serde_json::to_value(line)?;
            mask_strings(&mut json);
            encoder.write_all(&serde_json::to_vec(&json)?)?;
        }
        encoder.write_all(b"\n")
    }

    fn finish(self) -> io::Result<Vec<u8>> {
        match (self.failure, self.encoder) {
            (Some(error), _) => Err(error),
            (None, Some(encoder)) => encoder.finish(),
            (None, None) => Ok(Vec::new()),
        }
    }
}

/// Masks every text of every event, so that a new kind of event cannot be missed.
fn mask_strings(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let std::borrow::Cow::Owned(masked) = mask(text) {
                *text = masked;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(mask_strings),
        Value::Object(fields) => fields.values_mut().for_each(mask_strings),
        _ => {}
    }
}

impl Intake {
    /// The new lines, compressed. It is empty where there are none.
    pub fn take_frame(&mut self) -> io::Result<Vec<u8>> {
        self.close_line();
        std::mem::take(&mut self.frame).finish()
    }

    fn close_line(&mut self) {
        if let Some(line) = self.open.take() {
            self.frame.add(Some(&line));
        }
    }

    /// The line that is being gathered, after moving on to line `wanted` if that is a later one.
    fn line_for(&mut self, wanted: Line) -> &mut ArchivedLine {
        if self.lines == 0 {
            let origin = Some(ArchiveOrigin {
                root: self.root.clone(),
                parents_part: self.parents_part.clone(),
            });
            self.open = Some(ArchivedLine {
                origin,
                ..ArchivedLine::default()
            });
            self.lines = 1;
        }
        if wanted > self.lines || self.open.is_none() {
            self.close_line();
            self.lines += 1;
            while self.lines < wanted {
                self.frame.add(None);
                self.lines += 1;
            }
        }
        self.open.get_or_insert_default()
    }

    fn was_deleted(&self, entry: &Entry) -> bool {
        let at = entry.at.map(|at| at.as_second());
        self.deleted_at.is_some()
            && at <= self.deleted_at
            && !matches!(entry.event, Event::Place(_) | Event::Model(_))
    }
}

impl Fold for Intake {
    const EXACT: bool = true;

    fn afresh(&self) -> Self {
        let mut abridger = Abridger::default();
        abridger.was_handed_over = self.abridger.was_handed_over;
        Self {
            root: self.root.clone(),
            parents_part: self.parents_part.clone(),
            deleted_at: self.deleted_at,
            abridger,
            ..Self::default()
        }
    }

    fn apply(&mut self, entry: &Entry) {
        // The lines that a rewind abandoned never reach this fold.
        if matches!(entry.event, Event::Rewind { .. }) {
            return;
        }
        let event = match &entry.event {
            Event::Said(_) if self.was_deleted(entry) => Event::Gap,
            _ if self.was_deleted(entry) => return,
            event => self.abridger.abridge(event.clone()),
        };
        let is_late = entry.line < self.lines || (entry.line == self.lines && self.open.is_none());
        let line = self.line_for(entry.line);
        if is_late {
            line.late.push((entry.line, event));
        } else {
            line.at = line.at.or(entry.at);
            line.events.push(event);
            let said_at = earlier::said_at(line);
            self.began = self.began.or(said_at);
        }
    }
}

impl Cached for Intake {
    const NAME: &'static str = "archive";
}
