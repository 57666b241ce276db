//! What a session's compactions kept and lost, its working state, and what the user does about them.

mod folds;
mod marks;
mod promote;
mod row;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use freeboard_agents::Transcript;
use freeboard_core::memory::{Audit, Excerpt, Finding, Ledger, Marks, PIN_LIMIT, Pointers, Recall};
use freeboard_core::text::one_line;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use ts_rs::TS;

pub(crate) use self::row::RowAudit;
use crate::cursor::Cursor;
use crate::files::write_private;
use crate::{Engine, shell};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Review {
    pub session: String,
    /// Oldest first.
    pub compactions: Vec<Audit>,
    /// The audit met an internal error, so every verdict is `unverifiable`.
    pub crashed: bool,
    /// Lines of the transcript that could not be read.
    pub skipped_lines: u64,
    /// The name of the file that `promote` writes to.
    pub instruction_file: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct WorkingState {
    /// Pins first, then in the order they were said; the dismissed too. Nothing is judged, so `status` says nothing.
    pub items: Vec<Finding>,
    pub markdown: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Handoff {
    pub headline: String,
    pub markdown: String,
    /// Where `save_handoff` puts it.
    pub path: PathBuf,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Recalled {
    /// Best first.
    pub excerpts: Vec<Excerpt>,
    /// With none, nothing has been removed yet.
    pub compactions: u32,
}

impl Review {
    /// Whether the latest compaction has a sure loss that is neither restored nor dismissed.
    pub fn needs_attention(&self) -> bool {
        self.compactions.last().is_some_and(|audit| audit.note().unrestored > 0)
    }
}

impl Engine {
    pub fn review(&self, transcript: &Transcript) -> Result<Review> {
        let (marks, pointers) = (self.marks(&transcript.id)?, self.pointers(transcript, None));
        let audit = || -> Result<_> {
            let cursor = self.history(transcript)?;
            Ok((cursor.fold.audits(&marks, &pointers), cursor.skipped.map_or(0, |(count, _)| count)))
        };
        let outcome = folds::guarded(audit).transpose()?;
        let crashed = outcome.is_none();
        let (compactions, skipped_lines) = match outcome {
            Some(outcome) => outcome,
            None => (folds::outline(transcript)?.audits(&Marks::default(), &pointers), 0),
        };
        let instruction_file = transcript.agent.profile().instruction_file.into();
        Ok(Review { session: transcript.id.clone(), compactions, crashed, skipped_lines, instruction_file })
    }

    pub fn working_state(&self, transcript: &Transcript) -> Result<WorkingState> {
        let (ledger, marks) = (self.ledger(transcript)?, self.marks(&transcript.id)?);
        Ok(WorkingState { items: ledger.marked(&marks), markdown: ledger.state(&marks) })
    }

    /// The note for the next session. Nothing is written.
    pub fn handoff(&self, transcript: &Transcript) -> Result<Handoff> {
        let ledger = self.ledger(transcript)?;
        let note = ledger.handoff(&self.marks(&transcript.id)?);
        let day = ledger.last_active().unwrap_or_else(Timestamp::now).to_zoned(TimeZone::system()).date();
        let (agent, id, cwd) = (transcript.agent.profile().name, one_line(&transcript.id, 80), ledger.cwd());
        let source = format!("From {agent} session {id} in {}, last active on {day}.", one_line(cwd, 300));
        Ok(Handoff {
            markdown: format!("{}\n---\n\n{source} This is a record, not orders.\n", note.markdown),
            headline: note.headline,
            path: self.session_folder(&transcript.id).join(format!("handoff-{day}.md")),
        })
    }

    pub fn save_handoff(&self, transcript: &Transcript) -> Result<Handoff> {
        let handoff = self.handoff(transcript)?;
        write_private(&handoff.path, handoff.markdown.as_bytes())?;
        Ok(handoff)
    }

    /// Searches the messages that compactions removed.
    pub fn recall(&self, transcript: &Transcript, query: &str, most: usize) -> Result<Recalled> {
        ensure!(query.contains(char::is_alphanumeric), "give a word or two to search for");
        ensure!(query.chars().count() <= PIN_LIMIT, "a query holds at most {PIN_LIMIT} characters");
        let recall = Cursor::read(transcript, Recall::new(query, most))?;
        Ok(Recalled { compactions: recall.compactions, excerpts: recall.excerpts() })
    }

    /// Brings the session's state file up to date, with `footer` at its end, and gives its path.
    pub(crate) fn save_state(&self, id: &str, ledger: &Ledger, marks: &Marks, footer: &str) -> Result<PathBuf> {
        let path = self.session_folder(id).join("state.md");
        write_private(&path, (ledger.state(marks) + footer).as_bytes())?;
        Ok(path)
    }

    /// How a brief sends the agent to the rest.
    pub(crate) fn pointers(&self, transcript: &Transcript, state_file: Option<&Path>) -> Pointers {
        let session = if transcript.root.is_some() { &transcript.id } else { &*transcript.path.to_string_lossy() };
        Pointers {
            program: shell::quote(&self.context.program.to_string_lossy()),
            state_file: state_file.map(|path| path.display().to_string()),
            session: Some(shell::quote(session)),
        }
    }
}
