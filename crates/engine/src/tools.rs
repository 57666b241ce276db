//! The agent's tools. They need no prompt because they are confined: they read only the calling
//! session's repository, and write only the agent's notes.

use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use freeboard_agents::Transcript;
use freeboard_core::event::Line;
use freeboard_core::text::{counted, grouped};
use freeboard_memory::{Kind, Speaker};

use crate::context::Context;
use crate::conversation::Conversations;
use crate::memory::{Items, Memory};
use crate::projects::Projects;
use crate::search::{Filter, Hit, OPENING, Scope, Search};
use crate::sessions::{Flags, Intent, Sessions};

/// The most hits that one search gives.
const HITS: usize = 8;
/// The most bytes that one answer takes. Codex cuts the middle out of a longer one.
const PIECE: usize = 9_000;

/// What says which session is calling.
#[derive(Clone)]
pub enum Caller {
    /// The client named it, where the model cannot.
    Stated(String),
    /// An argument names it. A hook adds that, but without the hook the model could.
    Claimed(String),
    /// Nothing names it, so the session is found as a command would find it.
    Unnamed,
}

/// The service behind `freeboard mcp`. Each public method is one tool.
#[derive(Clone)]
pub struct AgentTools {
    pub(crate) context: Arc<Context>,
    pub(crate) sessions: Sessions,
    pub(crate) memory: Memory,
    pub(crate) items: Items,
    pub(crate) conversations: Conversations,
    pub(crate) search: Search,
    pub(crate) projects: Projects,
}

impl AgentTools {
    /// The text of one line of a transcript, from byte `offset`. `from` names another session of
    /// the repository by its id or the start of that. With `following`, the rest of the line's turn
    /// comes after it.
    pub fn read(
        &self,
        caller: &Caller,
        line: Line,
        from: Option<String>,
        following: bool,
        offset: usize,
    ) -> Result<String> {
        let session = self.sibling(self.own_session(caller)?, from)?;
        piece(
            &self
                .conversations
                .entry_markdown(&session, line, following)?,
            offset,
        )
    }

    /// What a handoff of the session would hold, from byte `offset`. `from` is as for
    /// [`Self::read`].
    pub fn state(&self, caller: &Caller, from: Option<String>, offset: usize) -> Result<String> {
        let session = self.sibling(self.own_session(caller)?, from)?;
        piece(&self.memory.handoff(&session)?.markdown, offset)
    }

    /// Pins a note of the agent's to its own session.
    pub fn note(&self, caller: &Caller, text: &str) -> Result<String> {
        let own = self.own_session(caller)?;
        let note = self.items.pin(&own, text, Kind::Note, Speaker::Agent)?;
        Ok(format!(
            "Kept as your note {}. It comes back after each compaction.",
            note.id
        ))
    }

    fn own_session(&self, caller: &Caller) -> Result<Transcript> {
        match caller {
            Caller::Stated(id) => self.sessions.with_whole_id(id),
            Caller::Claimed(id) => {
                let first = self.sessions.calling_id();
                let first = first.and_then(|id| self.sessions.with_whole_id(id).ok());
                let here = [
                    Some(self.projects.at(&self.context.cwd).key()),
                    first.as_ref().and_then(|first| self.projects.key_of(first)),
                ];
                let is_here = |transcript: &Transcript| {
                    self.projects
                        .key_of(transcript)
                        .is_some_and(|key| here.contains(&Some(key)))
                };
                let found = self
                    .sessions
                    .with_id(id, |transcript| transcript.id == *id && is_here(transcript));
                found
                    .ok()
                    .context("the calling session has no transcript in this repository yet")
            }
            Caller::Unnamed => self.sessions.locate(None, Intent::Write),
        }
    }

    fn sibling(&self, own: Transcript, name: Option<String>) -> Result<Transcript> {
        let Some(name) = name.filter(|name| !name.trim().is_empty()) else {
            return Ok(own);
        };
        let repository = self.projects.key_of(&own);
        let found = self.sessions.with_id(name.trim(), |other| {
            repository.is_some() && self.projects.key_of(other) == repository
        });
        found.context("only this repository's sessions can be read")
    }

    /// Searches the caller's session. With `project` or a file, or where that session has no hit,
    /// it searches the repository's.
    pub fn search(
        &self,
        caller: &Caller,
        query: &str,
        filter: &Filter,
        project: bool,
    ) -> Result<String> {
        let own = self.own_session(caller)?;
        let mut hits = Vec::new();
        if !project && filter.file.is_none() {
            let found = self
                .search
                .find(&Scope::Session(own.clone()), query, filter, HITS)?;
            hits = found
                .excerpts
                .into_iter()
                .chain(found.present)
                .take(HITS)
                .collect();
        }
        if hits.is_empty() {
            let repository = self
                .projects
                .key_of(&own)
                .context("this session has no repository")?;
            hits = self
                .search
                .find(&Scope::Repository(repository.into()), query, filter, HITS)?
                .excerpts;
        }
        if hits.is_empty() {
            return Ok("Nothing in this repository's sessions has those words.".into());
        }
        let row = |hit: &Hit| {
            let from = if hit.session == own.id {
                String::new()
            } else {
                format!(", from {}", hit.session)
            };
            let answer = hit.answer.as_ref().map(|answer| {
                format!("\n  Its turn ended (line {}): {}", answer.line, answer.text)
            });
            format!(
                "- {}{from}: {}{}",
                hit.source(),
                hit.excerpt.text,
                answer.unwrap_or_default()
            )
        };
        let rows: Vec<_> = hits.iter().map(row).collect();
        Ok(format!(
            "{OPENING} `read` gives a line whole.\n{}",
            rows.join("\n")
        ))
    }

    /// Says how full the caller's context is.
    pub fn fullness(&self, caller: &Caller) -> Result<String> {
        let own = self.own_session(caller)?;
        let (session, _) = self.sessions.current(&own, Flags::default())?;
        session.ensure_counted()?;
        let view = session.view;
        let used = view.tokens + view.pending;
        let about = if view.estimated { "About " } else { "" };
        let forecast = view
            .forecast
            .map(|forecast| format!(" ({})", forecast.text))
            .unwrap_or_default();
        Ok(format!(
            "{about}{} tokens are in use: {}% of the trigger, {}. {} are left{forecast}. {} so \
             far.",
            grouped(used),
            view.percent,
            grouped(view.trigger),
            grouped(view.trigger.saturating_sub(used)),
            counted(view.compactions as usize, "compaction"),
        ))
    }
}

fn piece(text: &str, offset: usize) -> Result<String> {
    ensure!(
        offset < text.len(),
        "the text ends at offset {}",
        text.len()
    );
    let start = text.floor_char_boundary(offset);
    let mut end = text.floor_char_boundary(start + PIECE);
    if end == text.len() {
        return Ok(format!("{OPENING}\n{}", &text[start..]));
    }
    end = text[start..end]
        .rfind('\n')
        .filter(|at| *at > PIECE / 2)
        .map_or(end, |at| start + at + 1);
    Ok(format!(
        "{OPENING}\n{}\n[Call again with offset {end} for the rest, up to {}.]",
        &text[start..end],
        text.len()
    ))
}
